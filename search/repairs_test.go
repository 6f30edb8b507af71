package search

import (
	"fmt"
	"testing"

	"magicpush/internal/plantest"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func TestRepairs(t *testing.T) {
	after := func(mask string, build func(*table) *table) func(*pipeline.Plan) {
		return func(p *pipeline.Plan) { build(plantest.CSV(p, columns)).Filter(mask).Write() }
	}
	parse := func(t *table) *table {
		return t.Then(&ops.Compute{Name: "day", Expr: pipeline.Fn("pandas.to_datetime", pipeline.Col("s"))})
	}
	label := func(t *table) *table {
		return t.Compute("z", "x.apply(lambda v: str(v))").Compute("z", "z.str.upper()")
	}
	pivot := func(t *table) *table {
		wide := t.Then(&ops.Pivot{Index: plantest.Names("k"), Columns: "s", Values: "x", Function: "mean"})
		return wide.Then(&ops.ResetIndex{Names: plantest.Names("k")})
	}
	dummies := func(t *table) *table { return t.Then(&ops.Dummies{Columns: plantest.Names("s")}) }
	check(t, []scenario{
		{name: "date format", build: after("x > 1", parse), outcome: "exact", changes: "after read_csv: x > 1 +format"},
		{name: "no rows give no text", build: after("y > 1", label), outcome: "superset", changes: "after read_csv: y > 1 +guard"},
		{name: "a cast in place of a guard", outcome: "exact", changes: "after read_csv: y > 1; apply of f +dtype", build: after("y > 1", func(t *table) *table {
			return label(t.Merge(plantest.CSV(t.Plan, "k:text"), "inner", "k"))
		})},
		{name: "pivot", build: after("k == 'a'", pivot), options: keepColumns, outcome: "superset", changes: "after read_csv: k == 'a' +witness +guard"},
		{name: "get_dummies", build: after("s_a", dummies), outcome: "superset", changes: "after read_csv: s == 'a' +witness"},
		{name: "a guard above a grouping", options: keepColumns, outcome: "superset", changes: "after read_csv: k == 'a' +guard", build: after("k == 'a'", func(t *table) *table {
			return label(t.Agg("k", "x=max(x)"))
		})},
		{name: "a guard above a filter", outcome: "superset", changes: "after read_csv: (y > 1) & (k == 'a') +guard", build: after("y > 1", func(t *table) *table {
			return label(costlyStep(t).Filter("k == 'a'"))
		})},
	})
}

func TestLiftsAnOpaqueColumn(t *testing.T) {
	check(t, []scenario{{name: "above a costly one", outcome: "exact", changes: "early apply of f 2; after apply of f 2: z > 2; no apply of f", build: func(p *pipeline.Plan) {
		first := costlyStep(plantest.CSV(p, columns))
		second := first.Then(&ops.Compute{Name: "z", Expr: first.Expr("x.apply(lambda v: float(len(str(v))))"), Follows: first.Step})
		second.Filter("z > 2").Then(&ops.Select{Names: plantest.Names("k s x y u z")}).Write()
	}}})
}

func TestAcrossBranches(t *testing.T) {
	inBranch := func(mask string) func(*pipeline.Plan) {
		return func(p *pipeline.Plan) {
			kept := costlyStep(plantest.CSV(p, columns)).Filter(mask)
			kept.Write()
			for _, n := range p.Nodes[kept.Step.ID:] {
				n.Branch = 1
			}
		}
	}
	check(t, []scenario{
		{name: "a safe test leaves its branch", build: inBranch("x > 1"), outcome: "superset", changes: "after read_csv: x > 1 +kinds"},
		{name: "one that may raise does not", build: inBranch("s > 1"), outcome: "unchanged"},
		{name: "both arms", outcome: "exact", changes: "after read_csv: y > 1", build: func(p *pipeline.Plan) {
			rows := costlyStep(plantest.CSV(p, columns))
			rows.Compute("x", "x * 2").Then(&ops.Choice{}, rows).Filter("y > 1").Write()
		}},
	})
}

func TestExponentialShapesEnd(t *testing.T) {
	branches := "'none'"
	for bound := range 150 {
		branches = fmt.Sprintf("'c%d' if v > %d else %s", bound, bound, branches)
	}
	check(t, []scenario{
		{name: "concatenated with itself", outcome: "superset", changes: "after read_csv: x > 1", build: func(p *pipeline.Plan) {
			rows := plantest.CSV(p, "x:float64")
			for range 100 {
				rows = rows.Then(&ops.Concat{}, rows)
			}
			rows.Filter("x > 1").Write()
		}},
		{name: "squared again and again", outcome: "exact", changes: "after read_csv: y > 1", build: func(p *pipeline.Plan) {
			rows := costlyStep(plantest.CSV(p, columns))
			for range 100 {
				rows = rows.Compute("x", "x * x")
			}
			rows.Filter("y > 1").Write()
		}},
		{name: "many branches", build: computed("x.apply(lambda v: "+branches+")", "z == 'c149'"), outcome: "exact", changes: "after read_csv: x > 149"},
	})
}
