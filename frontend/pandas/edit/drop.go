package edit

import (
	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// Drop is a call of drop, which may have to allow for columns that are gone.
type Drop struct{ Call *python.Call }

func (s *Drop) key() siteKey { return siteKey{s.Call, "drop"} }

func (s *Drop) edits(w *writer, _, _ *pipeline.Node) ([]python.Edit, bool) {
	// It is right for the runs that lose no column too.
	edit, ok := w.addArguments(s.Call, "errors="+w.quote("ignore"))
	return []python.Edit{edit}, ok
}
