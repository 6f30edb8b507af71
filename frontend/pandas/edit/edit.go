// Package edit writes a rewritten plan as edits of the script that it came from. It runs no code of the script:
// it sees the [Script]'s facts, and the site that the front end has left as the Origin of each step.
//
// Source that runs several times is edited only if every run asks for the same text. A step that cannot be written
// is refused, never approximated. A new kind of edit is one file, with a record that implements site.
package edit

import (
	"cmp"
	"slices"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/layout"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Options say how edits are written.
type Options struct {
	// Style has the file's own indentation. Package layout breaks the lines, so an edit may be of any length.
	Style layout.Style
	// Plain refuses every edit that needs a helper.
	Plain bool
	// IsDerived, unless nil, reports whether a test at a place follows from the code below, and so gets the Mark.
	IsDerived func(place *pipeline.Node, test *pipeline.Expr) bool
	Mark      string
}

// Script is all that the editor knows of a script beside its sites.
type Script struct {
	*Options
	Doc  *python.Document
	Plan *pipeline.Plan
	// Runs counts the runs of each statement, call and subscript, and Unseen is the code that may also run in
	// ways that were not followed.
	Runs   map[python.Node]int
	Unseen []python.Span
	// TopLevel is a place in the module's own scope.
	TopLevel Place
	// MergeHelper is the one that the script defines at its top level, or nil.
	MergeHelper *MergeHelper
	// Helpers are the others that it defines there.
	Helpers map[*pycode.Helper]*python.FunctionDef
	// PdFrom finds the offset from which pd means pandas for good, or 0.
	PdFrom func() int
	// SettingNames are the variables that have held a constant or a list.
	SettingNames words.Set
	// LowestPandas is the oldest release under which the edits must be right.
	LowestPandas pipeline.Version
	// Imported is set when other files import the script, and ListsNames when it may list its variables.
	// Either would see a new one.
	Imported, ListsNames bool
	// OthersMayName reports whether another file may use a name of the script.
	OthersMayName func(name string) bool
	// HandsOverFrames is set when unknown code that may change a frame is given one.
	HandsOverFrames bool
	// SingleQuotes is set when the script mostly uses those.
	SingleQuotes bool
	// AsAttribute reports whether the script would write a column as frame.name.
	AsAttribute func(name string) bool

	variables map[string]bool
}

// site is a piece of source that a step comes from, and that a rewrite may edit.
type site interface {
	// key is the same for all runs of that piece.
	key() siteKey
	// edits writes the difference between a step and its rewrite, or fails.
	edits(w *writer, before, after *pipeline.Node) ([]python.Edit, bool)
}

// sharedSite is a site whose runs may ask for different edits, of which it can make one that serves all.
type sharedSite interface {
	// reconcile adjusts the rewritten steps, and returns the runs whose edits must then agree.
	reconcile(w *writer, steps []*pipeline.Node) []*pipeline.Node
}

// siteKey tells the sites apart. Each run of node makes one step for the site.
type siteKey struct {
	node   python.Node
	detail string
}

// sites groups the steps by the source that they come from, in the order of the plan.
func (s *Script) sites() (keys []siteKey, steps map[siteKey][]*pipeline.Node) {
	steps = map[siteKey][]*pipeline.Node{}
	for _, n := range s.Plan.Nodes {
		if at, ok := n.Origin.(site); ok {
			if steps[at.key()] == nil {
				keys = append(keys, at.key())
			}
			steps[at.key()] = append(steps[at.key()], n)
		}
	}
	return keys, steps
}

// Freeze marks the steps that cannot be edited: those without a site, and those whose source also runs without
// making the same step.
func (s *Script) Freeze() {
	for _, n := range s.Plan.Nodes {
		if _, ok := n.Origin.(site); !ok {
			n.Frozen = true
		}
		if call, ok := n.Origin.(*GroupCall); ok {
			call.keepShared(s)
		}
	}
	keys, steps := s.sites()
	for _, key := range keys {
		if _, ok := steps[key][0].Origin.(interface{ everyRun() }); ok {
			continue
		}
		runsUnseen := slices.ContainsFunc(s.Unseen, func(span python.Span) bool { return span.Contains(key.node.Range()) })
		anyFrozen := slices.ContainsFunc(steps[key], func(n *pipeline.Node) bool { return n.Frozen })
		if len(steps[key]) != s.Runs[key.node] || runsUnseen || anyFrozen {
			for _, n := range steps[key] {
				n.Frozen = true
			}
		}
	}
}

// Accepts reports whether the source of one step can be edited to give its form in a rewrite of s.Plan.
func (s *Script) Accepts(rewritten *pipeline.Plan, before, after *pipeline.Node) bool {
	at, ok := before.Origin.(site)
	if ok {
		_, ok = at.edits(s.newWriter(rewritten), before, after)
	}
	return ok
}

// Edits writes a rewrite of s.Plan as edits of the script, or lists the steps for which it cannot.
func (s *Script) Edits(rewritten *pipeline.Plan) (edits []python.Edit, refused []*pipeline.Node) {
	w := s.newWriter(rewritten)
	w.blocksSeen = w.HandsOverFrames || slices.ContainsFunc(rewritten.Nodes, ops.SeesBlocks)
	keys, steps := w.sites()
	w.runs = steps
	w.countsBeforeSlots(keys, steps)
	w.pairRemarks(keys, steps)
	var owners []siteKey
	for _, key := range keys {
		own, agreed := w.agreedEdits(steps[key])
		if w.ListsNames && len(w.names) > 0 {
			agreed, w.names = false, map[string]string{}
		}
		if !agreed || givesWay(steps[key][0], own, edits) {
			refused = append(refused, steps[key]...)
		}
		// Two operands of one statement may ask for the same comment above it.
		own = slices.DeleteFunc(own, func(edit python.Edit) bool {
			return isCommentLine(edit) && slices.Contains(edits, edit)
		})
		edits = append(edits, own...)
		owners = append(owners, slices.Repeat([]siteKey{key}, len(own))...)
	}
	edits, clash := withoutNested(edits)
	if refused == nil && clash < 0 {
		edits, refused = w.withSpots(edits)
	}
	for _, region := range rewritten.Regions {
		own, refusal := w.regionEdits(region)
		if edits = append(edits, own...); refusal != nil {
			refused = append(refused, region.Steps...)
		}
	}
	top, written := w.preambleEdits()
	switch {
	case refused != nil:
		return nil, refused
	case clash >= 0:
		return nil, steps[owners[clash]]
	case !written:
		return nil, w.Plan.Nodes
	}
	return append(top, edits...), nil
}

// agreedEdits are the edits that are right for every run of a site.
func (w *writer) agreedEdits(steps []*pipeline.Node) (agreed []python.Edit, ok bool) {
	if !slices.ContainsFunc(steps, w.differs) {
		return nil, true
	}
	if shared, ok := steps[0].Origin.(sharedSite); ok && len(steps) > 1 {
		steps = shared.reconcile(w, steps)
	}
	for i, n := range steps {
		edits, ok := n.Origin.(site).edits(w, n, w.rewritten[n.ID])
		if !ok || i > 0 && !slices.Equal(edits, agreed) {
			return nil, false
		}
		agreed = edits
	}
	return agreed, true
}

func (w *writer) differs(n *pipeline.Node) bool {
	after := w.rewritten[n.ID]
	return after.Op != n.Op || len(n.Inputs) > 0 && after.Inputs[0].ID != n.Inputs[0].ID
}

// withoutNested drops the edits inside removed code. It also returns an edit that overlaps another, or -1.
func withoutNested(edits []python.Edit) (kept []python.Edit, clash int) {
	order := make([]int, len(edits))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := edits[i].Span, edits[j].Span
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(min(a.End-a.Start, 1), min(b.End-b.Start, 1)), cmp.Compare(b.End, a.End))
	})
	end := 0
	for _, i := range order {
		if edit := edits[i]; edit.Span.Start >= end {
			kept, end = append(kept, edit), edit.Span.End
		} else if edit.Span.End > end || edit.Text != "" {
			return nil, i
		}
	}
	return kept, -1
}
