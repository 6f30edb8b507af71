package pandas

import (
	"slices"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// removal is what decides, once the script has run, whether a removed step must leave a copy.
type removal struct {
	source, result *table
	time           int
	// outlives is set when something may hold the source after the statement.
	outlives bool
	sliced   map[*pipeline.Node]bool
}

// removal describes the running step, which makes result of source, for an edit that removes it.
func (in *interpreter) removal(source, result *table) *edit.Removal {
	holders := in.holders(source)
	if assign, ok := in.statement.node.(*python.Assign); ok && len(assign.Targets) == 1 {
		if target, ok := assign.Targets[0].(*python.Name); ok && in.frame.scope.cell(target.ID).value == value(source) {
			holders--
		}
	}
	r := removal{source, result, in.now(), holders > 0, in.facts.sliced}
	site := &edit.Removal{Stmt: in.statement.node, Block: in.statement.block, Frame: in.cachedView(source).kind == frameView}
	in.atEnd = append(in.atEnd, func() { site.Copies = r.needsCopy() })
	return site
}

// hasChangedSlice reports whether a slice of the result is changed in place.
func (r removal) hasChangedSlice() bool {
	return slices.ContainsFunc(r.result.state.history, func(s stamp) bool {
		v, ok := s.value.(view)
		return ok && r.sliced[v.node.Source()]
	})
}

// needsCopy reports whether anything could tell the result from its source.
func (r removal) needsCopy() bool {
	return r.source.changedAt >= r.time || r.result.changedAt >= r.time || r.source.escaped || r.source.base != nil || r.result.escaped ||
		r.outlives && r.hasChangedSlice()
}

// removable lets a rewrite remove a call that only filters.
func (tc *tableCall) removable(filter *pipeline.Node, result *table) {
	if tc.node != nil && tc.receiver != nil && !tc.inPlace && tc.quiet() && !tc.readsHelperParameter(filter.Op.(*ops.Filter).Mask()) {
		filter.Origin = &edit.Filter{Whole: tc.node, Receiver: tc.receiver, Removal: tc.removal(tc.t, result)}
	}
}
