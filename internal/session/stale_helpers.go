package session

import (
	"path/filepath"
	"slices"

	"magicpush/frontend/pandas/helpercalls"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/rules"
)

// mendHelpers is the round that puts the plain form in place of stale calls of helpers, or nil if there is none.
// Every round starts with it, so a rewrite that has settled has no such call.
func (s *Script) mendHelpers(skip func(rules.Kind, *pipeline.Node) bool) (*Round, error) {
	if s.options.AsPlan || s.Selection.Omits(rules.StaleHelper) {
		return nil, nil
	}
	stepOf := func(c *helpercalls.Stale) *pipeline.Node {
		return &pipeline.Node{Op: &ops.RowLoop{Form: ops.LoopForm(c.Name())}, Schema: pipeline.Unmodelled(),
			Pos: pipeline.Position(s.Doc.Position(c.Offset()))}
	}
	calls := s.asCallersRunThem(slices.DeleteFunc(slices.Clone(s.Analysis.StaleCalls), func(c *helpercalls.Stale) bool {
		return skip(rules.StaleHelper, stepOf(c))
	}))
	if len(calls) == 0 {
		return nil, nil
	}
	round := s.unchanged()
	round.Edits, calls = helpercalls.Unwrap(s.Doc, calls)
	for _, c := range calls {
		round.Result.Decisions = append(round.Result.Decisions,
			&rules.Decision{Kind: rules.StaleHelper, Node: stepOf(c), Misfit: c.Why})
	}
	return round, s.apply(round)
}

// asCallersRunThem drops the calls whose functions only seem to have effects while a module is read by itself.
func (s *Script) asCallersRunThem(calls []*helpercalls.Stale) []*helpercalls.Stale {
	absolute, _ := filepath.Abs(s.Path) // loading it has done the same
	if s.options.WithCallers || !slices.ContainsFunc(calls, func(c *helpercalls.Stale) bool { return c.ByEffects }) ||
		!s.options.Workspace.importsOf(absolute).imported {
		return calls
	}
	used := &Script{Path: s.Path, Doc: s.Doc, options: s.options}
	if used.options.WithCallers = true; used.analyze() != nil || len(used.Analysis.Plan.Nodes) == 0 {
		return calls
	}
	return slices.DeleteFunc(calls, func(c *helpercalls.Stale) bool {
		isSame := func(other *helpercalls.Stale) bool { return other.Call == c.Call }
		return c.ByEffects && !slices.ContainsFunc(used.Analysis.StaleCalls, isSame)
	})
}
