package tables

import (
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
)

// removal is what decides, once the script has run, whether a removed step must leave a copy.
type removal struct {
	source, result *Table
	time           int
	// outlives is set when something may hold the source after the statement.
	outlives bool
	sliced   map[*pipeline.Node]bool
}

// Removal describes the running step, which makes result of source, for an edit that removes it.
func (tr *Tracker) Removal(source, result *Table) *edit.Removal {
	holders := tr.Holders(source)
	// query and eval take a snapshot of a function's variables, which keeps the old value of each alive.
	text := tr.Py.File().Text
	snapshots := strings.Contains(text, ".query(") || strings.Contains(text, ".eval(")
	if assign, ok := tr.Py.Statement().Node.(*python.Assign); ok && len(assign.Targets) == 1 && !snapshots {
		if target, ok := assign.Targets[0].(*python.Name); ok && tr.Py.Variable(target.ID) == interp.Value(source) {
			holders--
		}
	}
	r := removal{source, result, tr.Py.Now(), holders > 0 || len(source.Twins) > 0, tr.sliced}
	site := &edit.Removal{Stmt: tr.Py.Statement().Node, Block: tr.Py.Statement().Block, Frame: tr.CachedView(source).Kind == Frame}
	tr.atEnd = append(tr.atEnd, func() { site.Copies = r.needsCopy() })
	return site
}

// hasChangedSlice reports whether a slice of the result is changed in place.
func (r removal) hasChangedSlice() bool {
	return r.result.State.EverHeld(func(content interp.Value) bool {
		v, ok := content.(View)
		return ok && r.sliced[v.Node.Source()]
	})
}

// needsCopy reports whether anything could tell the result from its source.
func (r removal) needsCopy() bool {
	changed := max(r.source.changedAt, r.result.changedAt) >= r.time
	shared := r.source.Escaped || r.result.Escaped || r.source.Base != nil
	return changed || shared || r.outlives && r.hasChangedSlice()
}
