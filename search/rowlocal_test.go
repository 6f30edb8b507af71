package search

import (
	"errors"
	"testing"

	"magicpush/internal/plantest"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/rules"
	"magicpush/smt"
)

const columns = "k:text s:text x:number y:number"

// costlyStep is work that a filter can spare.
func costlyStep(t *table) *table { return t.Compute("u", "s.str.upper()") }

func computed(value, mask string) func(*pipeline.Plan) {
	return func(p *pipeline.Plan) { costlyStep(plantest.CSV(p, columns)).Compute("z", value).Filter(mask).Write() }
}

func TestThroughCompute(t *testing.T) {
	const grade = "x.apply(lambda v: 'high' if v > 8 else 'mid' if v > 3 else 'low')"
	check(t, []scenario{
		{name: "another column", build: computed(grade, "y > 1"), outcome: "exact", changes: "after read_csv: y > 1"},
		{name: "arithmetic", build: computed("x * y", "z > 1"), outcome: "exact", changes: "after read_csv: x * y > 1"},
		{name: "first branch", build: computed(grade, "z == 'high'"), outcome: "exact", changes: "after read_csv: x > 8"},
		{name: "middle branch", build: computed(grade, "z == 'mid'"), outcome: "exact", changes: "after read_csv: ~(x > 8) & (x > 3)"},
		{name: "last branch takes NaN", build: computed(grade, "z == 'low'"), outcome: "exact", changes: "after read_csv: ~(x > 3)"},
		{name: "two branches", build: computed(grade, "z != 'low'"), outcome: "exact", changes: "after read_csv: x > 3"},
		{name: "row function", build: computed("rows(lambda k, x: 'yes' if k == 'a' and x > 3 else 'no')", "z == 'yes'"),
			outcome: "superset", changes: "after read_csv: (k == 'a') & (x > 3) +kinds; apply of f +flatten"},
		{name: "a branch that is not modelled", build: computed("x.apply(lambda v: float(len(str(v))) if v > 3 else 0.0)", "z > 2"),
			outcome: "superset", changes: "after read_csv: x > 3"},
		{name: "nothing is modelled", build: computed("x.apply(lambda v: float(len(str(v))))", "z > 2"), outcome: "refused: it tests values that this step makes"},
		{name: "two columns", build: computed("rows(lambda k, x, y: 'over' if x > y else 'under')", "z == 'over'"),
			outcome: "superset", changes: "after read_csv: x >= y +kinds; apply of f +flatten"},
		{name: "float arithmetic", build: computed("x.apply(lambda v: v * 0.5 if v > 0 else 0.0)", "z > 2"), outcome: "exact", changes: "after read_csv: (x > 0) & (x * 0.5 > 2)"},
		{name: "truth of a number", build: computed("x.apply(lambda v: 'set' if v else 'unset')", "z == 'set'"), outcome: "exact", changes: "after read_csv: x != 0"},
		{name: "text tests", build: computed("s.apply(lambda v: 'url' if isinstance(v, str) and v.startswith('http') else 'other')", "z == 'url'"),
			outcome: "superset", changes: "after read_csv: s.str.startswith('http', na=False) +kinds"},
		{name: "a list of words", build: computed("s.apply(lambda v: 'yes' if v in ['a', 'b'] else 'no')", "z == 'no'"), outcome: "exact", changes: "after read_csv: ~s.isin(['a', 'b'])"},
		{name: "a function that returns its test", build: computed("x.apply(lambda v: v > 3 and v < 9)", "z == True"), outcome: "exact", changes: "after read_csv: (x > 3) & (x < 9)"},
		{name: "a comparison of a choice", build: computed("x.apply(lambda v: 'a' if (0 if pd.isna(v) else v) < 3 else 'b')", "z == 'a'"),
			outcome: "superset", changes: "after read_csv: x.isna() | (x < 3) +kinds"},
		{name: "a function of a function", outcome: "exact", changes: "after read_csv: x > 8", build: func(p *pipeline.Plan) {
			plantest.CSV(p, columns).Compute("z", grade).Compute("w", "z.apply(lambda v: 'call' if v == 'high' else 'wait')").Filter("w == 'call'").Write()
		}},
		{name: "np.where", build: computed("np.where(x > 3, 'high', 'low')", "z == 'high'"), outcome: "exact", changes: "after read_csv: x > 3"},
		{name: "map", build: computed("k.map({'a': 'north', 'b': 'south', 'c': 'north'})", "z == 'north'"), outcome: "exact", changes: "after read_csv: k.isin(['a', 'c'])"},
		{name: "fillna", build: computed("x.fillna(0)", "z < 3"), outcome: "exact", changes: "after read_csv: x.isna() | (x < 3)"},
		{name: "overwritten column", outcome: "exact", changes: "after read_csv: x - 1 > 0", build: func(p *pipeline.Plan) {
			costlyStep(plantest.CSV(p, columns)).Compute("x", "x - 1").Filter("x > 0").Write()
		}},
		{name: "impure function", outcome: "refused: purity", build: func(p *pipeline.Plan) {
			graded := plantest.CSV(p, columns).Compute("z", grade)
			graded.Step.Funcs()[0].Pure = false
			graded.Filter("y > 1").Write()
		}},
		{name: "errors are caught", outcome: "refused: raising", build: func(p *pipeline.Plan) {
			graded := plantest.CSV(p, columns).Compute("z", grade)
			graded.Step.Guarded = true
			graded.Filter("y > 1").Write()
		}},
		{name: "ints or floats by the rows", build: computed("x.apply(lambda v: 1 if v > 3 else 0.5)", "y > 1"), outcome: "refused: dtypes"},
		{name: "nothing to spare", outcome: "unchanged", build: func(p *pipeline.Plan) { plantest.CSV(p, columns).Compute("z", "x + 1").Filter("y > 1").Write() }},
		{name: "skipped", build: computed(grade, "y > 1"), outcome: "unchanged", options: Options{Skip: func(rules.Kind, *pipeline.Node) bool { return true }}},
	})
}

var melted = plantest.Names("jan feb")

func TestThroughMeltAndConcat(t *testing.T) {
	melt := func(mask string, output func(*table)) func(*pipeline.Plan) {
		return func(p *pipeline.Plan) {
			wide := plantest.CSV(p, "k:text jan:float64 feb:float64")
			output(wide.Then(&ops.Melt{IDs: plantest.Names("k"), Values: melted, Variable: "month", ValueLabel: "v"}).Filter(mask))
		}
	}
	concat := func(first, second string) func(*pipeline.Plan) {
		return func(p *pipeline.Plan) {
			costlyStep(plantest.CSV(p, first)).Then(&ops.Concat{}, costlyStep(plantest.CSV(p, second))).Filter("x > 1").Write()
		}
	}
	write := (*table).Write
	check(t, []scenario{
		{name: "melt id", build: melt("k == 'a'", write), outcome: "exact", changes: "after read_csv: k == 'a'"},
		{name: "melt value", build: melt("v > 5", write), outcome: "superset", changes: "after read_csv: (jan > 5) | (feb > 5)"},
		{name: "melt variable", build: melt("month == 'jan'", write), outcome: "exact", changes: "read_csv loads: [k, jan]; melt takes: [jan]"},
		{name: "melt variable and value", build: melt("month.str.startswith('f') & (v > 5)", write),
			outcome: "exact", changes: "read_csv loads: [k, feb]; after read_csv: feb > 5; melt takes: [feb]"},
		{name: "melt labels", build: melt("k == 'a'", (*table).Print), outcome: "refused: labels"},
		{name: "concat", build: concat("s:text x:float64", "s:text x:float64"), outcome: "exact", changes: "after read_csv: x > 1; after read_csv 2: x > 1"},
		{name: "concat of unsettled dtypes", build: concat("s:text x:number", "s:text x:number"),
			outcome: "superset", changes: "after read_csv: x > 1 +witness; after read_csv 2: x > 1 +witness"},
	})
}

func TestAtForks(t *testing.T) {
	fork := func(masks ...string) func(*pipeline.Plan) {
		return func(p *pipeline.Plan) {
			shared := costlyStep(plantest.CSV(p, columns))
			for _, mask := range masks {
				shared.Filter(mask).Write()
			}
		}
	}
	check(t, []scenario{
		{name: "either filter", build: fork("x > 1", "k == 'a'"), outcome: "superset", changes: "after read_csv: (k == 'a') | (x > 1)"},
		{name: "one filter twice", build: fork("x > 1", "x > 1"), outcome: "exact", changes: "after read_csv: x > 1"},
		{name: "a common test", build: fork("(x > 1) & (y > 1)", "x > 1"), outcome: "superset, exact", changes: "after read_csv: x > 1"},
		{name: "all rows are used too", outcome: "refused: the unfiltered table is used too", build: func(p *pipeline.Plan) {
			shared := costlyStep(plantest.CSV(p, columns))
			shared.Filter("x > 1").Write()
			shared.Write()
		}},
		{name: "a column is read in some rows only", outcome: "refused: the unfiltered table is used too", changes: "apply of f: x > 1", build: func(p *pipeline.Plan) {
			read := plantest.CSV(p, columns)
			shared := read.Then(&ops.Compute{Name: "z", Expr: read.Expr("y.apply(lambda v: str(v))")})
			shared.Filter("x > 1").Write()
			shared.Then(&ops.Select{Names: plantest.Names("k x")}).Write()
		}},
	})
}

func TestWithoutASolverNothingMoves(t *testing.T) {
	t.Setenv("MAGICPUSH_Z3", t.TempDir())
	plan := &pipeline.Plan{}
	computed("x + 1", "y > 1")(plan)
	result, err := Optimize(plan, &smt.Solver{}, Options{})
	if got := changes(result.Plan, plan); !errors.Is(err, smt.ErrNoZ3) || got != "" {
		t.Errorf("got %q, %v", got, err)
	}
}
