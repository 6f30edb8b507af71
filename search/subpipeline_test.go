package search

import (
	"fmt"
	"strings"
	"testing"

	"magicpush/frontend/pycode"
	"magicpush/internal/plantest"
	"magicpush/internal/testenv"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/smt"
)

// body is a function of a group, as steps and as pandas code over g.
type body struct {
	code  string
	build func(*table) *table
	// deceptive may go first on every table of up to small rows, and on no larger one.
	deceptive string
	small     int
}

func bodies() []body {
	descending := &ops.Sort{Keys: []pipeline.SortKey{{Column: "x", Descending: true}}, Stable: true}
	two := &ops.Head{Count: pipeline.Const(int64(2))}
	return []body{
		{"g.sort_values('x', ascending=False, kind='stable').head(2)", func(g *table) *table { return g.Then(descending).Then(two) }, "x < 3", 2},
		{"g.assign(x=g.x - g.y)[g.y > 0]", func(g *table) *table { return g.Compute("x", "x - y").Filter("y > 0") }, "", 0},
		{"g.drop_duplicates('y')", func(g *table) *table { return g.Then(&ops.Dedupe{Subset: plantest.Names("y"), Keep: "first"}) }, "x > 1", 1},
	}
}

// placed returns the filter that the search puts before the groupby.apply, or "".
func (b body) placed(t *testing.T, solver *smt.Solver, columns, mask string) string {
	result := scenario{build: func(p *pipeline.Plan) {
		plantest.CSV(p, columns).GroupApply("k", "x y", b.build).Filter(mask).Write()
	}}.optimize(t, solver)
	filter := result.Plan.Nodes[1].Op.(*ops.Slot).Filter
	if filter == nil {
		return ""
	}
	return (&pycode.Printer{Spell: func(e *pipeline.Expr) (pycode.Code, bool) {
		return pycode.Code{Text: e.Name, Binds: pycode.Atom}, e.Form == pipeline.ColumnRef
	}}).Print(filter).Text
}

// A sub-pipeline has no obligation of its own: the search composes those of its steps.
func TestSubPipelinesOnAllSmallTables(t *testing.T) {
	const columns = "k:text x:float64 y:float64"
	masks := strings.Split("x > 1; x < 3; y > 0; (x > 1) & (y > 0); (x > 3) | (y < 1); x.isna()", "; ")
	rows := []string{"'a', 0, 0", "'a', 2, 1", "'a', 4, 1", "'a', nan, 1", "'b', 2, 0"}
	solver := plantest.Solver(t, testenv.Z3(t))
	var jobs []map[string]any
	var found [][]string
	for i, b := range bodies() {
		var pairs []map[string]any
		found = append(found, nil)
		for _, f := range masks {
			g := b.placed(t, solver, columns, f)
			if found[i] = append(found[i], g); g == "" {
				g = f // the move that was refused
			}
			pairs = append(pairs, map[string]any{"F": f, "G": g, "Side": 0})
		}
		jobs = append(jobs, map[string]any{
			"Inputs": []any{map[string]any{"Columns": columns, "Rows": rows}}, "Size": 3, "Pairs": pairs,
			"Operator": fmt.Sprintf("t.groupby('k')[['x', 'y']].apply(lambda g: %s).reset_index(level=0) if len(t) else t", b.code),
		})
	}
	plantest.AskPandas(t, "supersets", jobs, func(t *testing.T, smallestCounterexamples [][]int) {
		for i, b := range bodies() {
			moved := 0
			for j, f := range masks {
				switch g, rows := found[i][j], smallestCounterexamples[i][j]; {
				case g != "" && rows > 0:
					t.Errorf("%s: %s went first for %s, which fails on %d rows", b.code, g, f, rows)
				case f == b.deceptive && (g != "" || rows <= b.small):
					t.Errorf("%s: %s should hold on %d rows and stay; %q went first, and it fails on %d", b.code, f, b.small, g, rows)
				case g != "":
					moved++
				case rows == 0:
					t.Errorf("%s: %s stays, though no small table forbids the move", b.code, f)
				}
			}
			if moved < 2 {
				t.Errorf("%s: %d filters moved", b.code, moved)
			}
		}
	})
}
