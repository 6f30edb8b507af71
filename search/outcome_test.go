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
	before := changes(plan)
	result, err := Optimize(plan, solver, s.options)
	if err != nil {
		t.Fatal(err)
	}
	if after := changes(plan); after != before {
		t.Errorf("the given plan was changed: %s", after)
	}
	return result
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
					if got, want := changes(explained.Plan), changes(result.Plan); got != want {
						t.Errorf("asking for reasons gives %q in place of %q", got, want)
					}
					result = explained
				}
				got := outcomeOf(result)
				if why, refused := strings.CutPrefix(s.outcome, "refused: "); got != s.outcome && (!refused || !strings.Contains(got, why)) {
					t.Errorf("outcome\n got: %s\nwant: %s", got, s.outcome)
				}
				if got := changes(result.Plan); got != s.changes {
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
		case d.Kind == KeySet:
			words = union(words, "key set")
		case d.Kind != LateFilter && d.Kind != ReaderFilter:
		case d.Exact:
			words = union(words, "exact")
		default:
			words = union(words, "superset")
		}
	}
	if words != nil {
		return strings.Join(words, ", ")
	}
	for _, stop := range result.Stops {
		if stop.Kind == LateFilter {
			words = union(words, strings.TrimPrefix(fmt.Sprint(stop.Property, ": ", stop.Why), ": "))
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
	_, ok := n.Op.(*pipeline.Slot)
	return ok
}

var repairNames = map[pipeline.RepairKind]string{
	pipeline.KeepAny: "guard", pipeline.KeepDistinct: "witness", pipeline.PinFormat: "format", pipeline.Flatten: "flatten", pipeline.PinDtype: "dtype",
	pipeline.CheckKinds: "kinds",
}

// changes writes all that a rewrite has set in a plan, but for the tests that it drops.
func changes(plan *pipeline.Plan) string {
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
		case *pipeline.Slot:
			add(op.Filter != nil, "after %s", op.Filter, op.Repairs)
		case *pipeline.Read:
			add(op.Filter != nil, "in %s", op.Filter, nil)
			add(op.Columns != nil && !op.Except, "%s loads", pipeline.ListOf(pipeline.Cols(op.Columns)...), nil)
			add(op.Columns != nil && op.Except, "%s skips", pipeline.ListOf(pipeline.Cols(op.Columns)...), nil)
		case *pipeline.Compute:
			add(op.Dead, "no %s", nil, nil)
			add(op.Lifted != nil, "early %s", nil, nil)
			add(op.Only != nil || op.Fixes != nil, "%s", op.Only, op.Fixes)
		case *pipeline.Melt:
			add(!slices.Equal(op.Values, melted), "%s takes", pipeline.ListOf(pipeline.Cols(op.Values)...), nil)
		}
	}
	return strings.Join(lines, "; ")
}
