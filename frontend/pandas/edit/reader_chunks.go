package edit

import (
	"magicpush/frontend/python"
	"magicpush/pipeline/ops"
)

// chunkVariable is the variable that gets each part of the file, or nil.
func (s *Reader) chunkVariable(w *writer) python.Expr {
	target, parts := s.Loop.Target, s.Loop.Iter
	if call, ok := parts.(*python.Call); ok && w.Doc.Slice(call.Func.Range()) == "enumerate" && len(call.Args) > 0 {
		pair, ok := target.(*python.Tuple)
		if !ok || len(pair.Elts) != 2 {
			return nil
		}
		target, parts = pair.Elts[1], call.Args[0]
	}
	if !python.IsName(target) || !python.IsName(parts) && parts != python.Expr(s.Call) {
		return nil
	}
	return target
}

// skipInChunks is skipColumns for a reader that gives parts. The loop over them drops the columns.
func (s *Reader) skipInChunks(w *writer, read *ops.Read) ([]python.Edit, bool) {
	chunk, first := s.chunkVariable(w), s.Loop.Body[0]
	if read.Pruning() != ops.Skipping || len(read.Skipped) > 0 || chunk == nil || !w.Doc.StartsLine(first) {
		return nil, false
	}
	edits, unused, ok := s.cutColumns(w, w.printer(s.At, "", read.Loads), read)
	name := w.Doc.Slice(chunk.Range())
	return append(edits, w.linesAt(first, false, []string{name + " = " + name + w.dropCall(unused)})), ok
}
