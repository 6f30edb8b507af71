package counterexample

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"testing"

	"magicpush/internal/plantest"
	"magicpush/internal/testenv"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

const columns = "k:text x:number y:number s:text n:int64 b:bool"

type frame = plantest.Table

func then(ops ...pipeline.Op) func(*frame) *frame {
	return func(t *frame) *frame {
		for _, op := range ops {
			t = t.Then(op)
		}
		return t
	}
}

func agg(outputs string) func(*frame) *frame {
	return func(t *frame) *frame { return t.Agg("k", outputs) }
}

func merge(how, right string) func(*frame) *frame {
	return func(t *frame) *frame { return t.Merge(plantest.CSV(t.Plan, right), how, "k") }
}

func grouped(name string) *pipeline.Expr {
	return pipeline.New(pipeline.Expr{Form: pipeline.Window, Name: name, Args: pipeline.Cols(plantest.Names("x")), Keys: plantest.Names("k")})
}

func compute(e *pipeline.Expr) func(*frame) *frame {
	return then(&ops.Compute{Name: "w", Expr: e})
}

func dedupe(keep string) func(*frame) *frame {
	return then(&ops.Dedupe{Subset: plantest.Names("k"), Keep: keep})
}

var (
	byX   = pipeline.SortKey{Column: "x", Descending: true}
	three = pipeline.Const(int64(3))
)

func find(build func(*frame) *frame, test string) *Example {
	result := build(plantest.CSV(&pipeline.Plan{}, columns))
	return Find(result.Step, result.Expr(test))
}

// The pandas code of each case is written here, apart from the code that the example brings.
func TestPandasGivesTheTablesOfEachExample(t *testing.T) {
	const groups = "df.groupby('k', as_index=False)"
	cases := []struct {
		build      func(*frame) *frame
		test, step string
	}{
		{dedupe("first"), "x > 5", "df.drop_duplicates('k')"},
		{dedupe("last"), "s == 'paid'", "df.drop_duplicates('k', keep='last')"},
		{dedupe("none"), "n < 2.5", "df.drop_duplicates('k', keep=False)"},
		{dedupe("first"), "x.notna()", "df.drop_duplicates('k')"},
		{dedupe("first"), "b", "df.drop_duplicates('k')"},
		{dedupe("first"), "s.isin(['a', 'b']) | (x * 2 > 7)", "df.drop_duplicates('k')"},
		{dedupe("first"), "~(s == 'it\\'s \"so\"')", "df.drop_duplicates('k')"},
		{then(&ops.Head{Count: three}), "x > 5", "df.head(3)"},
		{then(&ops.Head{Count: three, Keys: plantest.Names("k")}), "s != 'a'", "df.groupby('k').head(3)"},
		{then(&ops.Sort{Keys: []pipeline.SortKey{byX}, Stable: true}, &ops.Head{Count: three}), "x < 5", "df.sort_values('x', ascending=False, kind='stable').head(3)"},
		{then(&ops.TopK{Count: three, Key: byX}), "s == 'a'", "df.nlargest(3, 'x')"},
		{then(&ops.TopK{Count: three, Key: pipeline.SortKey{Column: "x"}}), "x > 5", "df.nsmallest(3, 'x')"},
		{agg("v=sum(x)"), "v > 100", groups + ".agg(v=('x', 'sum'))"},
		{agg("v=mean(x)"), "v >= 2.5", groups + ".agg(v=('x', 'mean'))"},
		{agg("v=median(x)"), "v < 0", groups + ".agg(v=('x', 'median'))"},
		{agg("v=max(x)"), "v < 5", groups + ".agg(v=('x', 'max'))"},
		{agg("v=last(s)"), "v == 'done'", groups + ".agg(v=('s', 'last'))"},
		{agg("v=max(x) w=sum(y)"), "v > 5", groups + ".agg(v=('x', 'max'), w=('y', 'sum'))"},
		{agg("v=min(x) w=nunique(s)"), "v < 5", groups + ".agg(v=('x', 'min'), w=('s', 'nunique'))"},
		{merge("left", "k:text z:number"), "z != 1", "left.merge(right, how='left', on='k')"},
		{merge("left", "k:text z:text"), "z.isna()", "left.merge(right, how='left', on='k')"},
		{merge("right", "k:text x:number"), "~(x_x > 5)", "left.merge(right, how='right', on='k')"},
		{merge("outer", "k:text z:number"), "s != 'a'", "left.merge(right, how='outer', on='k')"},
		{compute(grouped("cumsum")), "y > 5", "df.assign(w=df.groupby('k').x.cumsum())"},
		{compute(grouped("cummax")), "x < 5", "df.assign(w=df.groupby('k').x.cummax())"},
		{compute(grouped("cumcount")), "s == 'a'", "df.assign(w=df.groupby('k').cumcount())"},
		{compute(grouped("shift")), "y > 5", "df.assign(w=df.groupby('k').x.shift())"},
		{compute(grouped("diff")), "y > 5", "df.assign(w=df.groupby('k').x.diff())"},
		{compute(grouped("rank")), "y > 5", "df.assign(w=df.groupby('k').x.rank())"},
		{compute(pipeline.Fn("/", pipeline.Col("x"), grouped("transform.sum"))), "y > 5", "df.assign(w=df.x / df.groupby('k').x.transform('sum'))"},
		{then(ops.NewFilter(pipeline.Fn("==", pipeline.Col("x"), grouped("transform.max")))), "y > 5", "df[df.x == df.groupby('k').x.transform('max')]"},
	}
	type replay struct {
		*Example
		Steps []string `json:"steps"`
	}
	var replays []replay
	for _, c := range cases {
		example := find(c.build, c.test)
		if example == nil {
			t.Errorf("no example for %s after %s", c.test, c.step)
			continue
		}
		replays = append(replays, replay{example, []string{example.Step, c.step}})
	}
	dated := plantest.CSV(&pipeline.Plan{}, "k:text day:text")
	dated.Node.Schema.Columns[1].Type = pipeline.TypeOf(pipeline.Time)
	dated = dedupe("first")(dated)
	if example := Find(dated.Step, dated.Expr("day >= '2024-03-01'")); example == nil || len(example.Inputs[0].Dates) != 1 {
		t.Errorf("got %+v for a date", example)
	} else {
		replays = append(replays, replay{example, []string{example.Step}})
	}
	input, err := json.Marshal(replays)
	if err != nil {
		t.Fatal(err)
	}
	for _, python := range []string{testenv.Python2(t), testenv.Python3(t)} {
		command := exec.CommandContext(t.Context(), python, "-B", "testdata/replay.py")
		command.Stdin = bytes.NewReader(input)
		if output, err := command.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", python, err, output)
		}
	}
}

func TestNoExampleWhereTheMoveIsRightOrCannotBeEvaluated(t *testing.T) {
	for name, example := range map[string]*Example{
		"a test of the key":        find(dedupe("first"), "k == 'a'"),
		"a bound on the maximum":   find(agg("v=max(x)"), "v > 5"),
		"a bound along the order":  find(then(&ops.TopK{Count: three, Key: byX}), "x > 5"),
		"a test that nulls fail":   find(merge("left", "k:text z:number"), "z > 1"),
		"a count":                  find(agg("v=count(x)"), "v > 5"),
		"a function with no model": find(dedupe("first"), "x.round() > 5"),
		"pd.NA":                    find(merge("left", "k:text z:Int64"), "z != 1"),
		"a window with no model":   find(compute(grouped("pct_change")), "y > 5"),
		"a test of the new column": find(compute(grouped("cumsum")), "w > 5"),
		"a huge top":               find(then(&ops.Head{Count: pipeline.Const(int64(1e6))}), "x > 5"),
	} {
		if example != nil {
			t.Errorf("%s: got %+v", name, example)
		}
	}
}
