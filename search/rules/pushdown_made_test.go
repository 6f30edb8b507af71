package rules

import (
	"testing"

	"magicpush/internal/plantest"
	"magicpush/pipeline"
)

// Every row of an empty right side passes False, but the join still gives the rows of its left side.
func TestATestOfNoColumnEndsAtALeftJoin(t *testing.T) {
	p := &pipeline.Plan{}
	join := plantest.CSV(p, "k:text x:number").Merge(plantest.CSV(p, "k:text y:number"), "left", "k").Step
	pl := &placer{made: make([]*madeTests, p.Size)}
	right := join.Inputs[1].ID
	pl.made[right] = pl.made[right].with(true, pipeline.False)
	if _, holds := pl.inherited(join).find(pipeline.False); holds {
		t.Error("a filter after the join would be dropped")
	}
}
