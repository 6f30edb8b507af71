package search

import (
	"testing"

	"magicpush/internal/plantest"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func merged(p *pipeline.Plan, how, right string) *table {
	return plantest.CSV(p, "k:text x:number").Merge(plantest.CSV(p, "k:text "+right), how, "k")
}

func TestThroughJoins(t *testing.T) {
	join := func(how, mask string) func(*pipeline.Plan) {
		return func(p *pipeline.Plan) { merged(p, how, "s:text y:float64").Filter(mask).Write() }
	}
	printed := func(p *pipeline.Plan) { merged(p, "inner", "s:text").Filter("x > 1").Print() }
	const padded = "refused: would be padded with nulls"
	check(t, []scenario{
		{name: "inner, left side", build: join("inner", "x > 1"), outcome: "exact", changes: "after read_csv: x > 1"},
		{name: "inner, both sides", build: join("inner", "(x > 1) & (y > 2)"), outcome: "exact", changes: "after read_csv: x > 1; after read_csv 2: y > 2"},
		{name: "inner, key", build: join("inner", "k == 'a'"), outcome: "exact", changes: "after read_csv: k == 'a'; after read_csv 2: k == 'a'"},
		{name: "inner, alternatives", build: join("inner", "(x > 1) & (y > 2) | (x < 0) & (y < 0)"),
			outcome: "superset", changes: "after read_csv: (x > 1) | (x < 0); after read_csv 2: (y > 2) | (y < 0)"},
		{name: "inner, across", build: join("inner", "x > y"), outcome: "refused: it tests both sides"},
		{name: "left, kept side", build: join("left", "x > 1"), outcome: "exact", changes: "after read_csv: x > 1"},
		{name: "left, padding fails", build: join("left", "y > 2"), outcome: "superset", changes: "after read_csv 2: y > 2"},
		{name: "left, padding passes", build: join("left", "s != 'a'"), outcome: padded},
		{name: "left, anti-join", build: join("left", "y.isna()"), outcome: padded},
		{name: "left, another test rejects padding", build: join("left", "(s != 'a') & (y > 2)"), outcome: "superset", changes: "after read_csv 2: (s != 'a') & (y > 2)"},
		{name: "left, key", build: join("left", "k == 'a'"), outcome: "exact", changes: "after read_csv: k == 'a'; after read_csv 2: k == 'a'"},
		{name: "right, padding passes", build: join("right", "~(x > 1)"), outcome: padded},
		{name: "outer", build: join("outer", "x > 1"), outcome: "superset", changes: "after read_csv: x > 1 +witness"},
		{name: "left, ints may turn float", outcome: "superset", changes: "after read_csv: x > 1 +witness", build: func(p *pipeline.Plan) {
			merged(p, "left", "y:number").Filter("x > 1").Write()
		}},
		{name: "left, padding meets a function", outcome: "refused: raising", build: func(p *pipeline.Plan) {
			merged(p, "left", "s:text y:float64").Filter("y.astype('int64') > 2").Write()
		}},
		{name: "labels are printed", build: printed, outcome: "refused: labels"},
		{name: "labels may change", build: printed, options: Options{Allow: []pipeline.Property{pipeline.Labels}}, outcome: "exact", changes: "after read_csv: x > 1"},
		{name: "validate", outcome: "refused: validate= checks every row", build: func(p *pipeline.Plan) {
			both := merged(p, "inner", "s:text")
			both.Step.Op.(*ops.Join).Validate = "1:1"
			both.Filter("x > 1").Write()
		}},
		{name: "validate of this side", outcome: "refused: raising", build: func(p *pipeline.Plan) {
			both := merged(p, "inner", "s:text")
			both.Step.Op.(*ops.Join).Validate = "one_to_many"
			both.Filter("x > 1").Write()
		}},
		{name: "validate of the other side", outcome: "exact", changes: "after read_csv: x > 1", build: func(p *pipeline.Plan) {
			both := merged(p, "inner", "s:text")
			both.Step.Op.(*ops.Join).Validate = "m:1"
			both.Filter("x > 1").Write()
		}},
	})
}

func TestKeySets(t *testing.T) {
	lookup := func(key, how, mask string) func(*pipeline.Plan) {
		return func(p *pipeline.Plan) {
			few := plantest.CSV(p, "region:text k:"+key).Filter(mask)
			costlyStep(plantest.CSV(p, "s:text k:"+key)).Merge(few, how, "k").Write()
		}
	}
	keyedBy := func(key string) func(*pipeline.Plan) { return lookup(key, "inner", "region == 'a'") }
	check(t, []scenario{
		{name: "few keys", build: lookup("text", "inner", "region == 'a'"), outcome: "key set", changes: "after read_csv 2: k.isin(k of filter)"},
		{name: "most keys", build: lookup("text", "inner", "region != 'a'"), outcome: "unchanged"},
		{name: "unmatched rows stay", build: lookup("text", "left", "region == 'a'"), outcome: "unchanged"},
		{name: "from a moved filter", outcome: "key set, exact", changes: "after read_csv: region == 'a'; after read_csv 2: k.isin(k of read_csv)", build: func(p *pipeline.Plan) {
			regions := plantest.CSV(p, "k:text region:text")
			costlyStep(plantest.CSV(p, "k:text s:text")).Merge(regions, "inner", "k").Filter("region == 'a'").Write()
		}},
		{name: "None may match NaN", outcome: "key set", changes: "after read_csv 2: k.isin(k of filter) | k.isna()", build: keyedBy("str")},
		{name: "ints may meet floats", outcome: "key set", changes: "after read_csv 2: k.isin(k of filter) | (k.abs() >= 2**53)", build: keyedBy("number")},
		{name: "ints on both sides", outcome: "key set", changes: "after read_csv 2: k.isin(k of filter)", build: keyedBy("int64")},
		{name: "the set does not exist yet", outcome: "unchanged", build: func(p *pipeline.Plan) {
			costlyStep(plantest.CSV(p, "k:text s:text")).Merge(plantest.CSV(p, "k:text region:text").Filter("region == 'a'"), "inner", "k").Write()
		}},
	})
}
