package session

import (
	"path/filepath"
	"slices"

	"magicpush/frontend/pandas"
	"magicpush/frontend/pandas/derived"
	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/frontend/python/layout"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search"
	"magicpush/search/rules"
	"magicpush/smt"
)

// This file proves the marked filters again, from the code below them as it is now.

// standing is what is known of a marked filter. The greater of two readings of a file counts.
type standing uint8

const (
	unreached standing = iota
	unanswered
	stale
	implied
)

// Doubt is a mark that can be neither proved nor refuted, so that no fix is known to be right.
type Doubt struct {
	Pos  pipeline.Position
	Text string
}

// Doubts lists those that nothing silences. It is complete once the script has been optimized.
func (s *Script) Doubts() (doubts []Doubt) {
	add := func(offset int, text string) {
		at := pipeline.Position(s.Doc.Position(offset))
		if !s.options.AsPlan && !s.Selection.Omits(rules.StaleFilter) && !s.ignores.cover(rules.StaleFilter, at) {
			doubts = append(doubts, Doubt{at, text})
		}
	}
	for _, stray := range s.strays {
		add(stray.Start, "no filter that magicpush can check stands right below this mark; "+
			"put it back there, or delete the mark")
	}
	for i, standing := range s.standings {
		why := "magicpush does not see it run on a table that it follows"
		if refusal := s.Analysis.Refusal; refusal != nil {
			why = refusal.Text
		}
		if standing == unanswered {
			why = "the solver has given no answer"
		}
		if standing == unreached || standing == unanswered {
			add(s.marks[i].Start, "this derived filter can no longer be checked, since "+why+
				"; remove it, or delete its mark to keep it as your own")
		}
	}
	return doubts
}

// noteDoubts tells the user of a rewrite what it cannot mend.
func (s *Script) noteDoubts(doubts []Doubt) {
	for _, doubt := range doubts {
		s.Notes = pipeline.Union(s.Notes, pandas.Note{Pos: doubt.Pos, Text: doubt.Text})
	}
}

// mend is the round that removes the stale filters, or nil if there is none. Where this run has written the file
// itself they are right, and only lose their marks.
func (s *Script) mend(solver *smt.Solver, skip func(rules.Kind, *pipeline.Node) bool) (*Round, error) {
	if s.options.marksProved || s.options.AsPlan || len(s.marks) == 0 {
		return nil, nil
	}
	if s.standings == nil {
		s.standings = s.standingsIn(s.Doc, solver)
	}
	round := s.unchanged()
	for i, mark := range s.marks {
		step := &pipeline.Node{Op: ops.NewFilter(), Schema: pipeline.Unmodelled(),
			Pos: pipeline.Position(s.Doc.Position(mark.Start))}
		switch {
		case s.standings[i] != stale || s.Selection.Omits(rules.StaleFilter) || skip(rules.StaleFilter, step):
		case s.options.mended:
			round.Edits = append(round.Edits, unmarking(s.Doc, mark.Comments)...)
		default:
			decision := &rules.Decision{Kind: rules.StaleFilter, Node: step, Users: s.usersOf(i, solver)}
			// The engine's code has the filter too, so its region goes first.
			if whole := edit.WithoutRegion(s.Doc, mark.Start); whole != nil {
				round.Edits, round.Result.Decisions = whole, []*rules.Decision{decision}
				return round, s.apply(round)
			}
			round.Edits = append(round.Edits, mark.Removal...)
			round.Result.Decisions = append(round.Result.Decisions, decision)
		}
	}
	if round.Edits == nil {
		return nil, solver.Err()
	}
	return round, s.apply(round)
}

// usersOf names the code that needs the rows of a stale mark, or is "" if no other file has a part in that.
func (s *Script) usersOf(mark int, solver *smt.Solver) string {
	files := s.Importers("")
	if files == "" {
		return ""
	}
	alone := *s
	alone.options.withoutImporters = true
	if standings := alone.probe(s.Doc, false, solver); standings != nil && standings[mark] == implied {
		return "code in " + files + ", which can read this file's variables,"
	}
	return "the code below, or that in " + files + ","
}

// StepOfMark is where the filter or reader stands whose marked code starts at a position.
func (s *Script) StepOfMark(start pipeline.Position) pipeline.Position {
	for _, mark := range s.marks {
		if mark.Step >= 0 && pipeline.Position(s.Doc.Position(mark.Start)) == start {
			return pipeline.Position(s.Doc.Position(mark.Step))
		}
	}
	return start
}

func unmarking(doc *python.Document, comments []python.Span) (edits []python.Edit) {
	for _, comment := range comments {
		edits = append(edits, python.Edit{Span: derived.WholeComment(doc, comment), Text: derived.Unchecked})
	}
	return edits
}

// withProvedMarks unmarks the filters that a round has left right, but beyond the reach of a proof. So no rewrite
// of ours is ever reported as stale.
func (s *Script) withProvedMarks(round *Round, solver *smt.Solver) error {
	if round.Doc == s.Doc || s.options.AsPlan {
		return nil
	}
	marks := derived.Find(round.Doc)
	var edits []python.Edit
	if s.strays == nil {
		edits = unmarking(round.Doc, derived.Strays(round.Doc, marks))
	}
	// A mark that the user has silenced, or that was out of reach before, stays.
	unproved := map[string]int{}
	for i, standing := range s.standings {
		if standing != implied {
			unproved[firstLineOf(s.Doc, s.marks[i])]++
		}
	}
	for i, standing := range s.standingsIn(round.Doc, solver) {
		if line := firstLineOf(round.Doc, marks[i]); standing != implied {
			if unproved[line]--; unproved[line] < 0 {
				edits = append(edits, unmarking(round.Doc, marks[i].Comments)...)
			}
		}
	}
	marked := round.Doc
	if err := s.revise(round, edits); err != nil || edits == nil {
		return err
	}
	if err := s.revise(round, layout.Tidy(marked, round.Doc, s.style)); err != nil {
		return err
	}
	// A filter that has lost its mark is now code that the others must follow from.
	return s.withProvedMarks(round, solver)
}

func firstLineOf(doc *python.Document, mark *derived.Mark) string {
	return doc.Slice(doc.Line(mark.Start))
}

// standingsIn judges the marks of a form of the script: by itself and, if need be, as its callers use it.
func (s *Script) standingsIn(doc *python.Document, solver *smt.Solver) []standing {
	standings := make([]standing, len(derived.Find(doc)))
	absolute, _ := filepath.Abs(s.Path) // loading it has done the same
	for _, withCallers := range []bool{s.options.WithCallers, !s.options.WithCallers} {
		open := slices.ContainsFunc(standings, func(s standing) bool { return s != implied })
		if !open || withCallers && !s.options.Workspace.importsOf(absolute).imported {
			continue
		}
		for i, standing := range s.probe(doc, withCallers, solver) {
			standings[i] = max(standings[i], standing)
		}
	}
	for i, standing := range standings {
		if standing == stale && (solver.Failure() != nil || solver.Err() != nil) {
			standings[i] = unanswered
		}
	}
	return standings
}

// probes holds the files of a program with their marked filters spelt as plain steps.
type probes struct {
	docs  map[*python.Document]*python.Document
	marks map[*python.Document][]derived.Probed
}

// of is the probed form of a file. A nil receiver gives the file itself.
func (p *probes) of(doc *python.Document) *python.Document {
	if p == nil || doc == nil {
		return doc
	}
	if p.docs[doc] == nil {
		if probed, marks, err := derived.Probe(doc); err != nil {
			p.docs[doc] = doc // its marks overlap, so none is reached
		} else {
			p.docs[doc], p.marks[probed] = probed, marks
		}
	}
	return p.docs[doc]
}

func (s *Script) probe(doc *python.Document, withCallers bool, solver *smt.Solver) []standing {
	all := &probes{map[*python.Document]*python.Document{}, map[*python.Document][]derived.Probed{}}
	probe := &Script{Path: s.Path, Doc: all.of(doc), options: s.options}
	own := all.marks[probe.Doc]
	probe.options.WithCallers, probe.options.probes = withCallers, all
	for _, mark := range own {
		probe.options.Allow = slices.Concat(probe.options.Allow, mark.Allow)
	}
	if err := probe.analyze(); err != nil || len(own) == 0 {
		return nil
	}
	plan, claims := probe.Analysis.Plan, map[*derived.Mark][]claim{}
	for probed, marks := range all.marks {
		for _, mark := range marks {
			claims[mark.Mark] = takeOut(plan, mark, func(offset int) pipeline.Position {
				at := pipeline.Position(probed.Position(offset))
				if probed != probe.Doc {
					at.File = probed.Name
				}
				return at
			})
		}
	}
	asked := map[int]bool{}
	for _, mark := range own {
		for _, c := range claims[mark.Mark] {
			asked[c.step.ID] = true
		}
	}
	needs := rules.NewNeeds(plan, asked, solver, probe.SearchOptions())
	standings := make([]standing, len(own))
	for i, mark := range own {
		if slices.ContainsFunc(claims[mark.Mark], func(c claim) bool { return !c.holds(needs, mark.Mark) }) {
			standings[i] = stale
		} else if claims[mark.Mark] != nil {
			standings[i] = implied
		}
	}
	return standings
}

// claim says that only the rows which pass a mask matter, of a step or of the column that it computes.
type claim struct {
	step *pipeline.Node
	mask *pipeline.Expr
}

// takeOut leaves a plan as it would be without a marked filter, and returns what each run of that claims.
func takeOut(plan *pipeline.Plan, mark derived.Probed, at func(offset int) pipeline.Position) (claims []claim) {
	within := func(n *pipeline.Node, span python.Span) bool {
		from, to := at(span.Start), at(span.End)
		return n.Pos.File == from.File && from.Compare(n.Pos) <= 0 && n.Pos.Compare(to) < 0
	}
	gone, place := map[*pipeline.Node]bool{}, at(mark.Step)
	var mask *pipeline.Expr
	for _, n := range plan.Nodes {
		gone[n] = slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool { return gone[input] })
		// The keys that a reader is given are no use of their table.
		if len(n.Inputs) > 0 && mark.Tuples != nil && !n.Is(pipeline.HoldsFilter) && n.Inputs[0].Source().Pos != place {
			gone[n] = gone[n] || n.Pos == place || within(n, mark.Code)
		}
		switch op := n.Op.(type) {
		case *ops.Read:
			if n.Pos == place && op.Applies != nil {
				claims = append(claims, claim{n, op.Applies})
			}
		case *ops.Filter:
			if n.Pos == place && mark.Columns != nil {
				mask, gone[n] = op.Mask(), true
			} else if n.Pos == place {
				claims, n.Op = append(claims, claim{n, op.Mask()}), &ops.Slot{}
			} else if mark.Tuples == nil && within(n, mark.Code) {
				gone[n] = true // the rows whose keys it looks up
			}
		case *ops.Compute:
			if mask != nil &&
				slices.ContainsFunc(mark.Columns, func(span python.Span) bool { return within(n, span) }) {
				claims = append(claims, claim{n, mask})
			}
		case *ops.Reduce:
			gone[n] = gone[n] || op.Function == "values" && within(n, mark.Code) // the keys that it looks up
		}
	}
	plan.Nodes = slices.DeleteFunc(plan.Nodes, func(n *pipeline.Node) bool { return gone[n] })
	return claims
}

func (c claim) holds(needs *rules.Needs, mark *derived.Mark) bool {
	if _, computes := c.step.Op.(*ops.Compute); computes {
		return needs.ImplyOfColumn(c.step, c.mask)
	}
	if !needs.Imply(c.step, c.mask) || mark.InReader && !needs.LetReaderFilter(c.step) {
		return false
	}
	return !slices.ContainsFunc(needs.Repairs(c.step), func(repair *pipeline.Repair) bool {
		switch repair.Kind {
		case pipeline.KeepAny:
			return !mark.HasGuard && !mark.HasWitness
		case pipeline.CheckKinds:
			return !mark.HasCheck
		case pipeline.KeepDistinct:
			return !mark.HasWitness || lacksColumnOf(repair, mark)
		}
		return repair.Kind == pipeline.PinFormat
	})
}

// lacksColumnOf reports whether the witnesses of a mark are about other columns than a repair now asks for.
func lacksColumnOf(repair *pipeline.Repair, mark *derived.Mark) bool {
	return slices.ContainsFunc(repair.Exprs, func(e *pipeline.Expr) bool {
		return slices.ContainsFunc(e.Columns(), func(name pipeline.Name) bool {
			return name.IsText() && !mark.Witnesses(string(name), e.Form == pipeline.ColumnRef)
		})
	})
}

// IsDerived reports whether a step is a marked filter. It is no test of the script's own, so it does not move.
func (s *Script) IsDerived(n *pipeline.Node) bool {
	return n.Is(pipeline.Filters) && slices.ContainsFunc(s.marks, func(mark *derived.Mark) bool {
		return mark.Step >= 0 && n.Pos == pipeline.Position(s.Doc.Position(mark.Step))
	})
}

// mendAll removes the stale filters of a group's files, which other files' code may have implied.
func (g *group) mendAll() error {
	options := g.options
	options.onlyMends = true
	return search.Settle(func() (changed bool, err error) {
		for i, outcome := range g.outcomes {
			if outcome == nil || len(outcome.Script.marks)+len(outcome.Script.strays)+
				len(outcome.Script.Analysis.StaleCalls) == 0 {
				continue
			}
			more, err := Rewrite(g.paths[i], outcome.output, g.solver, options)
			if err != nil {
				return false, g.fail(i, err)
			}
			if more.Changed() {
				g.take(i, more)
				changed = true
			} else {
				outcome.Script.noteDoubts(more.Script.Doubts())
			}
		}
		return changed, nil
	})
}
