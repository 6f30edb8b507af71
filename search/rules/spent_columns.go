package rules

import (
	"fmt"
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// SpentColumns is a step that copies columns after their last use.
const SpentColumns Kind = "spent-columns"

// spentColumns drops the columns that no reader could leave out, once they have been used, if a costly step copies them.
var spentColumns = Rule{Propose: dropSpent, Reports: []*Info{{
	Kind: SpentColumns, Short: "A step copies columns that are no longer used",
	Full:    "Most columns of this table have had their last use. They can be dropped before this step copies them.",
	Summary: [3]string{"dropped spent columns before", "step", ""},
	Finding: func(d *Decision) string {
		return fmt.Sprintf("this %s copies %d columns that are no longer used", d.Node.Op.Title(), d.Dropped)
	},
	Outcome: func(d *Decision) string { return fmt.Sprintf("now gets %d of %d columns", d.Total-d.Dropped, d.Total) },
}}}

// minSpent columns, and half of all, make up for the copy that drop itself makes in pandas 2.
const minSpent = 4

func dropSpent(a *Analysis) {
	// A concat sees the dtypes of columns that nothing reads, and a sum may see where a drop has split a block.
	if a.context.NeedsPruned() || slices.ContainsFunc(a.Plan.Nodes, func(n *pipeline.Node) bool {
		return ops.SeesBlocks(n) || ops.SeesLayout(n)
	}) {
		return
	}
	for _, n := range slices.Clone(a.Plan.Nodes) {
		if _, ok := n.Origin.(statementSource); !ok || n.Frozen || n.Guarded || n.In().Open ||
			len(n.In().Columns) <= minSpent {
			continue
		}
		required, total := n.Op.Requires(n, a.Required(n))[0], len(n.In().Columns)
		spent := slices.DeleteFunc(n.In().Names(), func(name pipeline.Name) bool {
			return required.Of(name).Use != 0 || !name.IsText()
		})
		if len(spent) < minSpent || 2*len(spent) < total || len(spent) == total {
			continue
		}
		if copier := nextCopy(n, a.Plan.Consumers()); copier != nil {
			a.Offer(Change{
				Decisions: []*Decision{{Kind: SpentColumns, Node: copier, Dropped: len(spent), Total: total}},
				Insert:    []Insertion{{Op: &ops.Drop{Names: spent, Lenient: true}, Above: n, Like: n}},
			})
		}
	}
}

// nextCopy is the merge or sort that gets a slot's table with all its columns, or nil.
func nextCopy(n *pipeline.Node, consumers [][]*pipeline.Node) *pipeline.Node {
	for _, consumer := range consumers[n.ID] {
		switch consumer.Op.(type) {
		case *ops.Join, *ops.AsOf, *ops.Sort, *ops.Explode:
			return consumer
		case *ops.Slot, *ops.Compute, *ops.Filter, *ops.Copy, *ops.Identity:
			if copier := nextCopy(consumer, consumers); copier != nil {
				return copier
			}
		}
	}
	return nil
}
