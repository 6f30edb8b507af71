package rules

import (
	"testing"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// The steps of a function in another file all stand at its call, and come again each time that it runs.
func TestStepsThatRunTwiceCountOnce(t *testing.T) {
	var nodes []*pipeline.Node
	merge := &ops.Join{}
	merge.How = "inner"
	for _, op := range []pipeline.Op{merge, &ops.Aggregate{}, merge, &ops.Aggregate{}} {
		nodes = append(nodes, &pipeline.Node{Op: op, Pos: pipeline.Position{Line: 5, Col: 1}})
	}
	if got := Steps(nodes); got != "the merge on line 5 and the groupby on line 5" {
		t.Errorf("got %q", got)
	}
}
