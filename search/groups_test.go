package search

import (
	"slices"
	"strings"
	"testing"

	"magicpush/internal/plantest"
	"magicpush/internal/testenv"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/rules"
)

const countsForGroup = "refused: no proof was found that the rows which fail it do not count"

// keepColumns leaves pruning to its own tests.
var keepColumns = Options{Skip: func(kind rules.Kind, _ *pipeline.Node) bool { return kind == rules.UnusedColumns }}

func grouped(name, outputs, mask, outcome, change string, loops ...plantest.Loop) scenario {
	if change != "" {
		change = "after read_csv: " + change
	}
	return scenario{name: name, options: keepColumns, outcome: outcome, changes: change, build: func(p *pipeline.Plan) {
		plantest.CSV(p, columns).Agg("k", outputs, loops...).Filter(mask).Write()
	}}
}

func TestThroughGroups(t *testing.T) {
	byX := pipeline.SortKey{Column: "x", Descending: true}
	after := func(mask string, ops ...pipeline.Op) func(*pipeline.Plan) {
		return func(p *pipeline.Plan) {
			rows := plantest.CSV(p, columns)
			for _, op := range ops {
				rows = rows.Then(op)
			}
			rows.Filter(mask).Write()
		}
	}
	dedupe, sorted := &ops.Dedupe{Subset: plantest.Names("k"), Keep: "first"}, &ops.Sort{Keys: []pipeline.SortKey{byX}, Stable: true}
	three := &ops.Head{Count: pipeline.Const(int64(3))}
	check(t, []scenario{
		grouped("key", "v=max(x)", "k == 'a'", "exact", "k == 'a'"),
		grouped("key, with a sum that may round", "v=sum(x)", "k == 'a'", "superset", "k == 'a' +guard +witness"),
		grouped("key and sum", "v=sum(x)", "(k != 'a') & (v > 5)", "superset", "k != 'a' +guard"),
		grouped("key or sum", "v=sum(x)", "(k == 'a') | (v > 5)", countsForGroup, ""),
		grouped("sum", "v=sum(x)", "v > 5", countsForGroup, ""),
		grouped("count", "n=count(x)", "n >= 3", countsForGroup, ""),
		grouped("size", "n=size(x)", "n >= 3", countsForGroup, ""),
		grouped("max above", "v=max(x)", "v > 5", "exact", "x > 5"),
		grouped("max below", "v=max(x)", "v < 5", countsForGroup, ""),
		grouped("max equal", "v=max(x)", "v == 5", "superset", "x >= 5"),
		grouped("min below", "v=min(x)", "v <= 5", "exact", "x <= 5"),
		grouped("min in a range", "v=min(x)", "(v > 1) & (v < 5)", "superset", "x < 5"),
		grouped("min and max", "v=min(x) w=max(y)", "(v < 1) & (w > 5)", "superset", "(x < 1) | (y > 5)"),
		grouped("min and max of one column", "v=min(x) w=max(x)", "(v < 1) & (w > 5)", "superset", "(x < 1) | (x > 5)"),
		grouped("max of two columns", "v=max(x) w=max(y)", "(v > 1) & (w > 5)", "superset", "(x > 1) | (y > 5)"),
		grouped("three aggregates", "u=min(x) v=max(x) w=max(y)", "(u < 0) & (v > 9) & (w > 5)", "superset", "(x < 0) | (x > 9) | (y > 5)"),
		grouped("max of text", "v=max(s)", "v > 'm'", "refused: dtypes", ""),
		grouped("first", "v=first(x)", "v > 5", countsForGroup, ""),
		grouped("max beside a sum", "v=max(x) w=sum(y)", "v > 5", countsForGroup, ""),
		{name: "drop_duplicates, key", build: after("k == 'a'", dedupe), outcome: "exact", changes: "after read_csv: k == 'a'"},
		{name: "drop_duplicates, other column", build: after("x > 5", dedupe), outcome: countsForGroup},
		{name: "best of each key", build: after("x > 5", sorted, dedupe), outcome: "exact", changes: "after read_csv: x > 5"},
		{name: "top, with the order", build: after("x > 5", sorted, three), outcome: "exact", changes: "after read_csv: x > 5"},
		{name: "top, against the order", build: after("x < 5", sorted, three), outcome: "refused: other rows could take the place"},
		{name: "unstable sort", build: after("x > 5", &ops.Sort{Keys: []pipeline.SortKey{byX}}), outcome: "refused: order"},
		{name: "unobserved categories", options: keepColumns, outcome: "refused: a category with no rows", build: func(p *pipeline.Plan) {
			plantest.CSV(p, "k:category x:number").Agg("k", "v=max(x)").Filter("v > 5").Write()
		}},
		{name: "sub-pipeline", options: keepColumns, outcome: "superset", changes: "after read_csv: x > 5 +guard", build: func(p *pipeline.Plan) {
			plantest.CSV(p, columns).GroupApply("k", "x y", func(g *table) *table { return g.Then(sorted).Then(three) }).Filter("x > 5").Write()
		}},
	})
}

var userFolds = []scenario{
	grouped("runner-up", "", "v > 800", "superset", "x > 800 +kinds", plantest.RunnerUp),
	grouped("low and high", "", "(v < 10) & (w > 190)", "superset", "(x < 10) | (y > 190) +kinds", plantest.LowAndHigh),
	grouped("conditional sum", "", "v > 90", "superset", "x < 0 +kinds", plantest.Refunds),
	grouped("conditional count", "", "n >= 3", "superset", "y > 5 +kinds", plantest.CountAbove),
	grouped("count in a range", "", "(n >= 1) & (n <= 2)", "superset", "y > 5 +kinds", plantest.CountAbove),
	grouped("a count of zero passes", "", "n <= 2", countsForGroup, "", plantest.CountAbove),
	grouped("highest", "", "v > 125", "superset", "x > 125 +kinds", plantest.Highest),
	{name: "highest of sure floats", options: keepColumns, outcome: "exact", changes: "after read_csv: x > 125", build: func(p *pipeline.Plan) {
		plantest.CSV(p, "k:text x:float64").Agg("k", "", plantest.Highest).Filter("v > 125").Write()
	}},
	grouped("last match", "", "v > 90", "superset", "x > 2 +kinds", plantest.LastAbove),
	grouped("first match", "", "v <= 20", "superset", "s == 'a' +guard", plantest.FirstMatch),
	grouped("record holder", "", "(v >= 85) & (who != 'bot')", "superset", "x >= 85 +guard +kinds", plantest.RecordHolder),
	grouped("two flags", "", "who == 'left'", "superset", "(s == 'a') | (s == 'b')", plantest.TwoFlags),
	grouped("two folds", "", "v > 125", "superset", "(y > 5) | (x > 125) +kinds", plantest.Highest, plantest.CountAbove),
	grouped("a part of a group divides by zero", "", "v > 125", countsForGroup, "", plantest.Loop{
		Over: "x", Vars: "top", Init: "0.0", Step: plantest.Highest.Step, Outputs: "v", Returns: "top if 1 / top > 0 else top + 1.0",
	}),
}

// reducing is a function that returns an aggregate of x over the rows of its group that pass a mask.
func reducing(function, rows, mask string) func(*pipeline.Plan) {
	return func(p *pipeline.Plan) { plantest.CSV(p, columns).AggSome("k", function, rows).Filter(mask).Write() }
}

func TestThroughOtherGroupings(t *testing.T) {
	flags := func(function, mask string) func(*pipeline.Plan) {
		return func(p *pipeline.Plan) {
			plantest.CSV(p, "k:text b:bool").Agg("k", "v="+function+"(b)").Filter(mask).Write()
		}
	}
	window := func(mask string) func(*pipeline.Plan) {
		return func(p *pipeline.Plan) {
			total := pipeline.New(pipeline.Expr{Form: pipeline.Window, Name: "cumsum", Keys: plantest.Names("k"), Args: pipeline.Cols(plantest.Names("x"))})
			plantest.CSV(p, "k:text x:float64").Then(&ops.Compute{Name: "v", Expr: total}).Filter(mask).Write()
		}
	}
	check(t, []scenario{
		{name: "any", build: flags("any", "v"), outcome: "superset", changes: "after read_csv: b +guard"},
		{name: "not all", build: flags("all", "~v"), outcome: "superset", changes: "after read_csv: ~b +guard"},
		{name: "all", build: flags("all", "v"), outcome: countsForGroup},
		{name: "count of true", build: flags("sum", "v >= 2"), outcome: "superset", changes: "after read_csv: b"},
		{name: "running sum, key", build: window("k == 'a'"), outcome: "exact", changes: "after read_csv: k == 'a'"},
		{name: "running sum, value", build: window("x > 1"), outcome: countsForGroup},
		{name: "sum of some rows", build: reducing("sum", "y > 5", "v > 1"), options: keepColumns, outcome: "superset", changes: "after read_csv: y > 5 +kinds"},
		{name: "an empty sum passes", build: reducing("sum", "y > 5", "v < 1"), options: keepColumns, outcome: countsForGroup},
		{name: "max of some rows", build: reducing("max", "y > 5", "v > 1"), options: keepColumns, outcome: "superset", changes: "after read_csv: (y > 5) & (x > 1) +kinds"},
		grouped("a cheap aggregate spares a function", "m=size(x)", "m >= 3", "superset", ".groupby('k')['x'].transform('size') >= 3", plantest.Highest),
		{name: "max of a nullable column", outcome: "exact", changes: "after read_csv: x > 5", build: func(p *pipeline.Plan) {
			plantest.CSV(p, "k:text x:Int64").Agg("k", "v=max(x)").Filter("v > 5").Write()
		}},
		{name: "latest time", outcome: "exact", changes: "after read_csv: x >= '2020-01-01'", build: func(p *pipeline.Plan) {
			plantest.CSV(p, "k:text x:datetime64[ns]").Agg("k", "v=max(x)").Filter("v >= '2020-01-01'").Write()
		}},
	})
}

func TestThroughUserFolds(t *testing.T) { check(t, userFolds) }

func TestInvariantIsInTheFunctionsOwnNames(t *testing.T) {
	s := userFolds[0]
	s.options.Explain = true
	invariant := s.optimize(t, plantest.Solver(t, testenv.Z3(t))).Decisions[0].Invariant
	if len(invariant) == 0 || !slices.ContainsFunc(invariant, func(line string) bool { return strings.Contains(line, "first > 800") }) {
		t.Errorf("got %q", invariant)
	}
}

// BenchmarkUserFolds includes the start of Z3, as a run of the command does.
func BenchmarkUserFolds(b *testing.B) {
	for _, s := range userFolds {
		b.Run(s.name, func(b *testing.B) {
			for b.Loop() {
				solver := plantest.Solver(b, testenv.Z3(b))
				s.optimize(b, solver)
				solver.Close()
			}
		})
	}
}
