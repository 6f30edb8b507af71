package search

import (
	"testing"

	"magicpush/internal/plantest"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func TestReaderFilters(t *testing.T) {
	read := func(mask string, output func(*table)) func(*pipeline.Plan) {
		return func(p *pipeline.Plan) { output(plantest.Parquet(p, "s:str i:int64 f:float64").Filter(mask)) }
	}
	write := (*table).Write
	check(t, []scenario{
		{name: "two tests", build: read("(s == 'a') & (f > 1)", write), outcome: "exact", changes: "in read_parquet: (s == 'a') & (f > 1)"},
		{name: "alternatives", build: read("s.isin(['a', 'b']) | (i < 3)", write), outcome: "exact", changes: "in read_parquet: s.isin(['a', 'b']) | (i < 3)"},
		{name: "one test of two", build: read("(i > 1) & (f * f > 1)", write), outcome: "superset", changes: "in read_parquet: i > 1"},
		{name: "ints against a float", build: read("i >= 1.5", write), outcome: "superset", changes: "in read_parquet: i >= 1"},
		{name: "negation on ints", build: read("~(i > 1)", write), outcome: "exact", changes: "in read_parquet: i <= 1"},
		{name: "NaN would pass", build: read("f != 1", write), outcome: "unchanged"},
		{name: "labels are printed", build: read("i > 1", (*table).Print), outcome: "refused: labels"},
		{name: "through a grouping", outcome: "exact", changes: "in read_parquet: f > 1; read_parquet loads: [s, f]", build: func(p *pipeline.Plan) {
			plantest.Parquet(p, "s:str i:int64 f:float64").Agg("s", "v=max(f)").Filter("v > 1").Write()
		}},
		{name: "nulls decide a dtype", outcome: "refused: dtypes", build: func(p *pipeline.Plan) {
			rows := plantest.Parquet(p, "s:str n:number")
			rows.Step.Op.(*ops.Read).Stored["n"] = ops.Stored{Drifts: true}
			rows.Filter("s == 'a'").Write()
		}},
	})
}

func TestPruning(t *testing.T) {
	only := func(names string) pipeline.Op { return &ops.Select{Names: plantest.Names(names)} }
	pruned := func(name, changes string, build func(*table) *table) scenario {
		return scenario{name: name, outcome: "unchanged", changes: changes, build: func(p *pipeline.Plan) { build(plantest.CSV(p, columns)).Write() }}
	}
	check(t, []scenario{
		pruned("all are written", "", func(t *table) *table { return t }),
		pruned("in the file's order", "read_csv loads: [k, y]", func(t *table) *table { return t.Then(only("y k")) }),
		pruned("a filter's column", "read_csv loads: [k, x]", func(t *table) *table { return t.Filter("x > 1").Then(only("k")) }),
		pruned("all but these", "read_csv skips: [s]", func(t *table) *table { return t.Then(&ops.Drop{Names: plantest.Names("s")}) }),
		pruned("a grouping", "read_csv loads: [k, y]", func(t *table) *table { return t.Agg("k", "v=sum(y)") }),
		pruned("a loop", "read_csv loads: [k, x, y]", func(t *table) *table { return t.Agg("k", "", plantest.LowAndHigh) }),
		pruned("renamed", "read_csv loads: [x]", func(t *table) *table {
			return t.Then(&ops.Rename{To: map[pipeline.Name]pipeline.Name{"x": "price"}}).Then(only("price"))
		}),
		pruned("a dead column", "read_csv loads: [k]; no computed column 'u'", func(t *table) *table { return costlyStep(t).Then(only("k")) }),
		pruned("any column may be the text that keeps a row's ints", "", func(t *table) *table {
			return t.Compute("z", "rows(lambda x: str(x))").Then(only("z"))
		}),
		{name: "a sure text column keeps a row's ints", outcome: "unchanged", changes: "read_csv loads: [k, x]", build: func(p *pipeline.Plan) {
			plantest.CSV(p, "k:str x:number y:number").Compute("z", "rows(lambda x: str(x))").Then(only("z")).Write()
		}},
		pruned("whole rows are compared", "", func(t *table) *table { return t.Then(&ops.Dedupe{Keep: "first"}).Then(only("k")) }),
		pruned("errors are caught, and pruning keeps them", "read_csv loads: [k]", func(t *table) *table {
			t.Step.Guarded = true
			return t.Then(only("k"))
		}),
		pruned("both sides of a merge", "read_csv loads: [k, x]; read_csv 2 loads: [k, a]", func(t *table) *table {
			return t.Merge(plantest.CSV(t.Plan, "k:text a:text b:text"), "inner", "k").Then(only("x a"))
		}),
	})
}
