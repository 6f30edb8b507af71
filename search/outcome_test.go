package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"magicpush/frontend/pycode"
	"magicpush/internal/plantest"
	"magicpush/internal/testenv"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/rules"
	"magicpush/smt"
)

type table = plantest.Table

// scenario is a plan and what the search must make of it.
type scenario struct {
	name    string
	build   func(*pipeline.Plan)
	options Options
	// outcome is "exact", "superset", "key set", "unchanged", or "refused: " and a part of the reason.
	outcome string
	// changes lists the edits to the plan, as changes writes them.
	changes string
}

func (s scenario) optimize(t testing.TB, solver *smt.Solver) *Result {
	plan := &pipeline.Plan{}
	s.build(plan)
	before := changes(plan, plan)
	result, err := Optimize(plan, solver, s.options)
	if err != nil {
		t.Fatal(err)
	}
	if after := changes(plan, plan); after != before {
		t.Errorf("the given plan was changed: %s", after)
	}
	return result
}

func (s scenario) changesIn(result *Result) string {
	original := &pipeline.Plan{}
	s.build(original)
	return changes(result.Plan, original)
}

func check(t *testing.T, scenarios []scenario) {
	for version, path := range map[string]string{"newest": testenv.Z3(t), "oldest": testenv.OldestZ3(t)} {
		solver := plantest.Solver(t, path)
		for _, s := range scenarios {
			t.Run(version+"/"+s.name, func(t *testing.T) {
				result := s.optimize(t, solver)
				if strings.HasPrefix(s.outcome, "refused") {
					s.options.Explain = true
					explained := s.optimize(t, solver)
					if got, want := s.changesIn(explained), s.changesIn(result); got != want {
						t.Errorf("asking for reasons gives %q in place of %q", got, want)
					}
					result = explained
				}
				got := outcomeOf(result)
				if why, refused := strings.CutPrefix(s.outcome, "refused: "); got != s.outcome && (!refused || !strings.Contains(got, why)) {
					t.Errorf("outcome\n got: %s\nwant: %s", got, s.outcome)
				}
				if got := s.changesIn(result); got != s.changes {
					t.Errorf("changes\n got: %s\nwant: %s", got, s.changes)
				}
			})
		}
	}
}

func outcomeOf(result *Result) string {
	var words []string
	for _, d := range result.Decisions {
		switch {
		case d.Kind == rules.KeySet:
			words = pipeline.Union(words, "key set")
		case d.Kind != rules.LateFilter && d.Kind != rules.ReaderFilter:
		case d.Exact:
			words = pipeline.Union(words, "exact")
		default:
			words = pipeline.Union(words, "superset")
		}
	}
	if words != nil {
		return strings.Join(words, ", ")
	}
	for _, stop := range result.Stops {
		if stop.Kind == rules.LateFilter {
			words = pipeline.Union(words, strings.TrimPrefix(fmt.Sprint(stop.Property, ": ", stop.Why), ": "))
		}
	}
	if words != nil {
		return "refused: " + strings.Join(words, "; ")
	}
	return "unchanged"
}

// label names a step by its title and, from the second of that title on, by its count.
func label(plan *pipeline.Plan, step *pipeline.Node) string {
	for isSlot(step) {
		step = step.Inputs[0]
	}
	count := 0
	for _, n := range plan.Nodes {
		if n.ID <= step.ID && !isSlot(n) && n.Op.Title() == step.Op.Title() {
			count++
		}
	}
	if count > 1 {
		return fmt.Sprint(step.Op.Title(), " ", count)
	}
	return step.Op.Title()
}

func isSlot(n *pipeline.Node) bool {
	_, ok := n.Op.(*ops.Slot)
	return ok
}

var repairNames = map[pipeline.RepairKind]string{
	pipeline.KeepAny: "guard", pipeline.KeepDistinct: "witness", pipeline.PinFormat: "format", pipeline.Flatten: "flatten", pipeline.PinDtype: "dtype",
	pipeline.CheckKinds: "kinds",
}

// changes writes all that a rewrite has set in a plan, but for the tests that it drops.
func changes(rewritten, original *pipeline.Plan) string {
	// A removed step goes by what it was.
	plan, was, removed := rewritten.Clone(), original.ByID(), map[int]bool{}
	for _, n := range plan.Nodes {
		if _, removed[n.ID] = n.Op.(*ops.Identity); removed[n.ID] {
			n.Op = was[n.ID].Op
		}
	}
	printer := &pycode.Printer{Spell: func(e *pipeline.Expr) (pycode.Code, bool) {
		name := e.Name
		if e.Form == pipeline.Members {
			name += " of " + label(plan, e.Node)
		}
		return pycode.Code{Text: name, Binds: pycode.Atom}, e.Form == pipeline.ColumnRef || e.Form == pipeline.Members
	}}
	var lines []string
	for _, n := range plan.Nodes {
		add := func(changed bool, format string, mask *pipeline.Expr, repairs []*pipeline.Repair) {
			if !changed {
				return
			}
			line := fmt.Sprintf(format, label(plan, n))
			if mask != nil {
				line += ": " + printer.Print(mask).Text
			}
			for _, repair := range repairs {
				line += " +" + repairNames[repair.Kind]
			}
			lines = append(lines, strings.ReplaceAll(line, `"`, "'"))
		}
		switch op := n.Op.(type) {
		case *ops.Slot:
			add(op.Filter != nil, "after %s", op.Filter, op.Repairs)
		case *ops.Read:
			add(op.Filter != nil, "in %s", op.Filter, nil)
			add(op.Columns != nil && !op.Except, "%s loads", pipeline.ListOf(pipeline.Cols(op.Columns)...), nil)
			add(op.Columns != nil && op.Except, "%s skips", pipeline.ListOf(pipeline.Cols(op.Columns)...), nil)
		case *ops.Compute:
			add(removed[n.ID], "no %s", nil, nil)
			add(n.ID >= len(was), "early %s", nil, nil)
			var rows *pipeline.Expr
			var fixes []*pipeline.Repair
			op.Expr.Each(func(part *pipeline.Expr) {
				if _, pinned := pipeline.Unpinned(part); pinned {
					fixes = append(fixes, &pipeline.Repair{Kind: pipeline.PinDtype})
				} else if part.OfRows() && part.Func.Flatten {
					fixes = append(fixes, &pipeline.Repair{Kind: pipeline.Flatten})
				} else if part.Is(pipeline.OnRows) {
					rows = part.Args[0]
				}
			})
			add(rows != nil || fixes != nil, "%s", rows, fixes)
		case *ops.Melt:
			add(!slices.Equal(op.Values, melted), "%s takes", pipeline.ListOf(pipeline.Cols(op.Values)...), nil)
		}
	}
	return strings.Join(lines, "; ")
}
