package symexec

import (
	"fmt"
	"slices"
	"strings"

	"magicpush/internal/plantest"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/smt"
)

type table = plantest.Table

func then(ops ...pipeline.Op) func(t, _ *table) *table {
	return func(t, _ *table) *table {
		for _, op := range ops {
			t = t.Then(op)
		}
		return t
	}
}

// product lists every row that takes one value from each list.
func product(first string, rest ...string) (rows []string) {
	if len(rest) == 0 {
		return strings.Split(first, ", ")
	}
	for value := range strings.SplitSeq(first, ", ") {
		for _, tail := range product(rest[0], rest[1:]...) {
			rows = append(rows, value+", "+tail)
		}
	}
	return rows
}

func trials() []*trial {
	return slices.Concat(rowLocalTrials(), joinTrials(), keySetTrials(), groupTrials(), foldTrials(), topTrials())
}

func rowLocalTrials() []*trial {
	const gs = "False; x > 1; x > 3; ~(x > 1); x <= 1; x.isna() | (x <= 1); x.notna(); (x > 1) | (y > 1); (x > 1) & (y > 1); y > 1; x + y > 3"
	wide := []domain{{"x:float64 y:float64", product("0, 1, 2, 4, nan", "0, 4, nan"), gs}}
	const fs = "z > 1; z == 0; z != 0; z.isna(); z > 3; (z > 1) & (y > 1)"
	compute := func(value, code string) *trial {
		return &trial{
			class: "row-local", Inputs: wide, Size: 1, fs: fs, Operator: "t.assign(z=" + code + ")",
			build: func(t, _ *table) *table { return t.Compute("z", value) },
		}
	}
	narrow := func(dtype string, rows ...string) domain {
		return domain{"x:" + dtype, rows, "False; x > 1; ~(x > 1); x.notna(); x >= 9007199254740992; x == 9007199254740992"}
	}
	return []*trial{
		compute("x.apply(lambda v: 2.0 if v > 1 else 0.0)", "t.x.apply(lambda v: 2.0 if v > 1 else 0.0)"),
		compute("x.fillna(0)", "t.x.fillna(0)"),
		compute("x.where(y > 1, 0.0)", "t.x.where(t.y > 1, 0.0)"),
		compute("rows(lambda x, y: max(x, y))", "[max(x, y) for x, y in zip(t.x, t.y)]"),
		{
			class: "row-local", Inputs: []domain{{wide[0].Columns, product("0, 2, nan", "0, 4"), gs}}, Size: 2,
			Operator: "t.melt(value_vars=['x', 'y'], var_name='m', value_name='z')", fs: "z > 1; (m == 'x') & (z > 1); (m != 'x') & (z > 1); m == 'z'; z != 0",
			build: then(&ops.Melt{Values: plantest.Names("x y"), Variable: "m", ValueLabel: "z"}),
		},
		{
			// The second table makes floats of the first one's ints, so 2**53 + 1 passes x == 2**53.
			class: "row-local", Inputs: []domain{narrow("int64", "0", "2", "2**53 + 1"), narrow("float64", "0.5", "2.0**53", "nan")}, Size: 1,
			Operator: "pd.concat([t, u])", fs: "x > 1; x > 2; ~(x > 0); x == 9007199254740992",
			build: func(t, u *table) *table { return t.Then(&ops.Concat{}, u) },
		},
	}
}

func joinTrials() (all []*trial) {
	sides := []domain{
		{"k:text x:number", []string{"'a', 0", "'a', 2", "'b', 2", "nan, 0"}, "False; x > 1; ~(x > 1); k == 'a'; k != 'a'; k.notna()"},
		{"k:text y:float64", []string{"'a', 0", "'a', 2", "'b', nan", "nan, 2"}, "False; y > 1; y != 0; y.isna(); k == 'a'; k != 'a'; k.notna()"},
	}
	for _, how := range []string{"inner", "left", "right", "outer"} {
		c := &trial{
			class: "outer join", Inputs: sides, Size: 2, Operator: fmt.Sprintf("t.merge(u, how=%q, on='k')", how),
			fs:    "x > 1; y > 1; y != 0; y.isna(); ~(x > 1); k == 'a'; k != 'a'; k.isna(); (x > 1) & (y > 1); (x > 1) | (y > 1); (k == 'a') & (y != 0)",
			build: func(t, u *table) *table { return t.Merge(u, how, "k") },
		}
		switch how {
		case "inner":
			c.class = "inner join"
		case "left":
			c.deceptive, c.small = pair{"y != 0", "y != 0", pipeline.Right}, 1
		}
		all = append(all, c)
	}
	return append(all, &trial{
		class: "outer join", Inputs: sides, Size: 1, Operator: "t.merge(u, how='left', on='k', indicator='m')",
		fs: "m == 'left_only'; (m == 'both') & (y != 0); (m == 'left_only') & (x > 1); (m == 'left_only') & (k == 'a'); m == 'right_only'",
		build: func(t, u *table) *table {
			return t.Then(&ops.Join{Pairing: pipeline.Pairing{How: "left", Keys: [2][]pipeline.Name{{"k"}, {"k"}}, Suffixes: [2]string{"_x", "_y"}, Indicator: "m"}}, u)
		},
	})
}

func keySetTrials() (all []*trial) {
	const plain = "k.isin(other.k); k.isin(other.k) | k.isna()"
	for _, c := range []struct{ how, dtype, gs, left, right string }{
		{"inner", "object", plain, "'a', 'b', None, nan", "'a', None, nan"},
		{"left", "text", plain, "'a', 'b', nan", "'a', 'c', nan"},
		{"right", "number", "k.isin(other.k); k.isin(other.k) | (k.abs() >= 2**53)", "0, 1, 2**53 + 1", "-0.0, 2.0**53, nan"},
	} {
		trial := &trial{
			class: "key set", Inputs: []domain{{"k:" + c.dtype, product(c.left), c.gs}, {"k:" + c.dtype, product(c.right), c.gs}}, Size: 2, fs: "True",
			Operator: fmt.Sprintf("t.merge(u, how=%q, on='k')", c.how), build: func(t, u *table) *table { return t.Merge(u, c.how, "k") },
			prove: func(p *Prover, n *pipeline.Node, pair pair) smt.Verdict {
				keep := KeyExceptions{Nulls: strings.Contains(pair.G, "isna"), Large: strings.Contains(pair.G, "abs")}
				return p.ThroughKeys(n, &n.Op.(*ops.Join).Pairing, pair.Side, 0, keep)
			},
		}
		if c.dtype == "object" {
			// These objects are what pandas 2 holds text in, and pandas 3 when it is asked to.
			trial.build = func(t, u *table) *table {
				return plantest.CSV(t.Plan, "k:str").Merge(plantest.CSV(t.Plan, "k:str"), c.how, "k")
			}
		}
		all = append(all, trial)
	}
	return all
}

var keyed = []string{"'a', 0", "'a', 2", "'a', 4", "'b', 2", "nan, 2"}

func groupTrials() []*trial {
	input := []domain{{"k:text x:float64", keyed, "False; k == 'a'; k != 'a'; k.notna(); k.isin(['a', 'b']); x > 1; (k == 'a') & (x > 1)"}}
	const fs = "k == 'a'; k != 'a'; k == 'b'; x > 1; (k == 'a') & (x > 1); (k == 'a') | (x > 1)"
	return []*trial{
		{
			class: "per group", Inputs: input, Size: 3, fs: fs, Operator: "t.groupby('k', as_index=False).x.mean()",
			build: func(t, _ *table) *table { return t.Agg("k", "x=mean(x)") }, deceptive: pair{F: "x > 1", G: "x > 1"}, small: 1,
		},
		{
			class: "per group", Inputs: input, Size: 3, fs: fs, Operator: "t.drop_duplicates('k')",
			build: then(&ops.Dedupe{Subset: plantest.Names("k"), Keep: "first"}), deceptive: pair{F: "x > 1", G: "x > 1"}, small: 1,
		},
		{
			class: "per group", Inputs: input, Size: 3, fs: fs, Operator: "t.assign(v=t.groupby('k').x.cumsum())", deceptive: pair{F: "x > 3", G: "x > 3"}, small: 1,
			build: then(&ops.Compute{Name: "v", Expr: pipeline.New(pipeline.Expr{
				Form: pipeline.Window, Name: "cumsum", Keys: plantest.Names("k"), Args: pipeline.Cols(plantest.Names("x")),
			})}),
		},
	}
}

func foldTrials() []*trial {
	oneColumn := func(gs string) []domain { return []domain{{"k:text x:number", product("'a'", "-2, 1, 3, 6, nan"), gs}} }
	twoColumns := func(gs string) []domain {
		return []domain{{"k:text x:number y:number", product("'a'", "0, 3, nan", "0, 6"), gs}}
	}
	withText := func(gs string) []domain {
		return []domain{{"k:text s:text x:number", []string{"'a', 'a', 1", "'a', 'a', 6", "'a', 'b', 6", "'a', nan, 3", "'a', 'a', nan"}, gs}}
	}
	builtin := func(function, fs, gs string) *trial {
		return &trial{
			class: "fold", Inputs: oneColumn(gs), Size: 3, fs: fs, prove: byInduction,
			Operator: fmt.Sprintf("t.groupby('k').x.%s().reset_index(name='v')", function),
			build:    func(t, _ *table) *table { return t.Agg("k", "v="+function+"(x)") },
		}
	}
	user := func(loop plantest.Loop, inputs []domain, fs string) *trial {
		return &trial{
			class: "fold", Inputs: inputs, Size: 3, fs: fs, prove: byInduction,
			Operator: fmt.Sprintf("fold(t, %q, %q.split(', '))", loop.Source(), loop.Outputs),
			build:    func(t, _ *table) *table { return t.Agg("k", "", loop) },
		}
	}
	count, runnerUp := builtin("count", "v >= 2; v < 2", "x.notna(); x > 2"), user(plantest.RunnerUp, oneColumn("x > 2; x > 5; x.notna()"), "v > 2; v < 2")
	count.deceptive, count.small = pair{F: "v >= 3", G: "False"}, 2
	runnerUp.deceptive, runnerUp.small = pair{F: "v > 0", G: "False"}, 1
	counter := user(plantest.CountAbove, twoColumns("y > 5; x > 2"), "n >= 1; n <= 1")
	counter.deceptive, counter.small = pair{F: "n >= 3", G: "False"}, 2
	return []*trial{
		builtin("max", "v > 2; v == 3; v < 2; v.isna()", "x > 2; x >= 3; x < 2; x.notna()"),
		builtin("min", "v < 2; (v > 0) & (v < 2); ~(v > 2)", "x < 2; x > 0; ~(x > 2)"),
		builtin("first", "v > 2; v != 1", "x > 2; x.notna()"),
		builtin("last", "v > 2; v != 1", "x > 2; x.notna()"),
		count, runnerUp, counter,
		user(plantest.LowAndHigh, twoColumns("(x < 2) | (y > 5); x < 2; (x < 2) & (y > 5)"), "(v < 2) & (w > 5)"),
		user(plantest.Refunds, oneColumn("x < 0; x < -3; x < 2"), "v > 3; v < 3"),
		user(plantest.LastAbove, oneColumn("x > 2; x > 5"), "v > 5; v < 5"),
		user(plantest.FirstMatch, withText("s == 'a'; (s == 'a') & (x < 2); (s == 'a') & x.notna()"), "v < 2; v != 1"),
		user(plantest.RecordHolder, withText("x > 5; (x > 5) & (s != 'a')"), "(v > 5) & (who != 'a'); who == 'b'"),
		user(plantest.TwoFlags, withText("s.isin(['a', 'b']); s == 'a'"), "who == 'left'; who == 'other'"),
	}
}

func topTrials() []*trial {
	const masks = "x > 1; x < 3; x == 2; ~(x < 1); x.isna() | (x > 1); x.notna(); k == 'a'"
	input := []domain{{"k:text x:float64", []string{"'a', 0", "'a', 2", "'b', 2", "'a', 4", "'a', nan"}, masks}}
	down, two := pipeline.SortKey{Column: "x", Descending: true}, pipeline.Const(int64(2))
	sorted := func(key pipeline.SortKey) pipeline.Op {
		return &ops.Sort{Keys: []pipeline.SortKey{key}, Stable: true}
	}
	top := func(operator string, ops ...pipeline.Op) *trial {
		return &trial{class: "top-k", Inputs: input, Size: 3, fs: masks, Operator: operator, build: then(ops...)}
	}
	smallest := top("t.sort_values('x', kind='stable').head(2)", sorted(pipeline.SortKey{Column: "x"}), &ops.Head{Count: two})
	smallest.deceptive, smallest.small = pair{F: "x > 1", G: "x > 1"}, 2
	return []*trial{
		smallest,
		top("t.nlargest(2, 'x').sort_values(['x', 'k'])", &ops.TopK{Count: two, Key: down}),
		top("t.sort_values('x', ascending=False, na_position='first', kind='stable').groupby('k').head(1)",
			sorted(pipeline.SortKey{Column: "x", Descending: true, NullsFirst: true}), &ops.Head{Count: pipeline.Const(int64(1)), Keys: plantest.Names("k")}),
	}
}
