package pipeline_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os/exec"
	"slices"
	"testing"

	"magicpush/internal/testenv"
	"magicpush/pipeline"
)

// observation is what testdata/aggregates.py saw one aggregate do with a column of one dtype.
type observation struct {
	Function, Input string
	// Call is "groups" or "series".
	Call   string
	Raises bool
	// Dtype is that of a grouped result. Text is "str".
	Dtype                         string
	HasNull, SeesOrder, PicksRows bool
	// OfNulls is "null" or "value" for a group of nulls, and "" if the dtype has none.
	OfNulls string
}

func observe(t *testing.T, python string) (observations []observation) {
	names, err := json.Marshal(map[string][]string{
		"groups": slices.Sorted(maps.Keys(pipeline.Aggregates)), "series": pipeline.OfSeries.Names(),
	})
	if err != nil {
		t.Fatal(err)
	}
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), python, "testdata/aggregates.py", string(names))
	command.Stderr = &complaints
	out, err := command.Output()
	if err == nil {
		err = json.Unmarshal(out, &observations)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, &complaints)
	}
	return observations
}

// disagreements lists the claims of the table that an observation refutes.
func disagreements(o observation) (claims []string) {
	aggregate, input := pipeline.Aggregates[o.Function], pipeline.TypeOfDtype(o.Input)
	claim := func(name string, refuted bool) {
		if refuted {
			claims = append(claims, name)
		}
	}
	claim("TakesAnyKind", aggregate.TakesAnyKind && o.Raises)
	claim("takes numbers", input.Kind.Numeric() && input.Logic == pipeline.NaNLogic && o.Raises)
	claim("OrderFree", aggregate.OrderFree && o.SeesOrder)
	if o.Raises || o.Call != "groups" {
		return claims
	}
	said, real := aggregate.Result(input), pipeline.TypeOfDtype(o.Dtype)
	claim("kind "+said.Kind.String(), said.Kind != pipeline.Unknown && said.Kind != real.Kind && (said.Kind != pipeline.Number || !real.Kind.Numeric()))
	claim("dtype "+said.Dtype, said.Dtype != "" && said.Dtype != o.Dtype)
	claim("the kind of null", said.Logic != pipeline.EitherLogic && said.Logic != real.Logic)
	claim("NotNull", said.NotNull && o.HasNull)
	claim("Counts", aggregate.Counts && (real.Kind != pipeline.Int || o.HasNull))
	claim("PicksRow", aggregate.PicksRow && !o.PicksRows)
	claim("GivesValue", aggregate.OfNulls == pipeline.GivesValue && o.OfNulls == "null")
	claim("GivesNull", aggregate.OfNulls == pipeline.GivesNull && o.OfNulls == "value")
	return claims
}

func TestAggregatesAgreeWithPandas(t *testing.T) {
	for name, python := range map[string]string{"pandas2": testenv.Python2(t), "pandas3": testenv.Python3(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ran, seesOrder := map[string]bool{}, map[string]bool{}
			for _, o := range observe(t, python) {
				ran[o.Function] = ran[o.Function] || !o.Raises
				seesOrder[o.Function] = seesOrder[o.Function] || o.SeesOrder
				if claims := disagreements(o); claims != nil {
					t.Errorf("the table says %q, but pandas gives %+v", claims, o)
				}
			}
			for function := range pipeline.Aggregates {
				if !ran[function] {
					t.Errorf("%s ran on no column", function)
				}
			}
			if !seesOrder["first"] || !seesOrder["sum"] {
				t.Error("the data no longer shows that first, and a sum of floats, see the order of the rows")
			}
		})
	}
}
