package search

import (
	"slices"

	"magicpush/pipeline"
)

// pandas 2 warns if a part of a concat has a column without values, in another dtype than the other parts.
// So a concat sees the dtype of each column that reaches it, even of one that nothing reads.

func isConcat(n *pipeline.Node) bool {
	_, ok := n.Op.(*pipeline.Concat)
	return ok
}

// afterPruning gives the steps by ID as they will be once the readers load only what is demanded.
func (o *optimizer) afterPruning() []*pipeline.Node {
	if !slices.ContainsFunc(o.Plan.Nodes, isConcat) {
		return nil
	}
	trial := &optimizer{Options: o.Options, splits: o.splits}
	trial.Plan = o.Plan.Clone()
	trial.index()
	trial.pruneReaders(nil)
	return trial.nodes
}

// seeParts adds what a concat sees to what is required of its inputs.
func seeParts(n, pruned *pipeline.Node, requirements []pipeline.Required) {
	dtype := pipeline.Seen{Use: pipeline.UsePresence | pipeline.UseClass | pipeline.UseKind | pipeline.UseDtype, By: n}
	for i, part := range pruned.Inputs {
		if part.Schema.Open {
			requirements[i].AddAll(dtype)
		}
		for _, name := range part.Schema.Names() {
			requirements[i].Add(name, dtype)
		}
	}
}

// leftovers gives, by ID, the columns that still reach a step which works on every column.
// If one were pruned from just some parts of a concat, it would get another dtype, on which that step may warn or raise.
func (o *optimizer) leftovers() map[int][]pipeline.Name {
	if !slices.ContainsFunc(o.Plan.Nodes, worksOnEveryColumn) {
		return nil
	}
	names := map[int][]pipeline.Name{}
	for _, n := range o.afterPruning() {
		if n != nil && worksOnEveryColumn(n) {
			names[n.ID] = n.In().Names()
		}
	}
	return names
}

func worksOnEveryColumn(n *pipeline.Node) bool {
	switch op := n.Op.(type) {
	case *pipeline.Each:
		return true
	case *pipeline.Aggregate:
		return op.Rest != ""
	case *pipeline.Method:
		return op.Passes
	}
	return false
}
