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
		return fmt.Sprintf("this %s copies %s that %s no longer used", d.Node.Op.Title(), Count(d.Dropped, "column"),
			map[bool]string{true: "is", false: "are"}[d.Dropped == 1])
	},
	Outcome: func(d *Decision) string { return fmt.Sprintf("now gets %d of %d columns", d.Total-d.Dropped, d.Total) },
}}}

const (
	// minSpent columns, and half of all, make up for the copy that drop itself makes in pandas 2.
	minSpent = 4
	// Text counts as that many columns, if the step that copies it takes textShare of the time.
	textShare = 0.25
)

func dropSpent(a *Analysis) {
	// A concat sees the dtypes of columns that nothing reads, and a sum may see where a drop has split a block.
	watched := map[*pipeline.Node]bool{}
	for _, n := range slices.Backward(a.Plan.Nodes) {
		_, concatenates := n.Op.(*ops.Concat)
		for _, input := range n.Inputs {
			watched[input] = watched[input] || watched[n] || concatenates || ops.SeesBlocks(n) || ops.SeesLayout(n)
		}
	}
	for _, n := range slices.Clone(a.Plan.Nodes) {
		if _, ok := n.Origin.(statementSource); !ok || n.Frozen || n.Guarded || watched[n] || n.In().Open ||
			!slices.ContainsFunc(n.In().Columns, isText) && len(n.In().Columns) <= minSpent {
			continue
		}
		required, total := n.Op.Requires(n, a.Required(n))[0], len(n.In().Columns)
		spent := slices.DeleteFunc(n.In().Names(), func(name pipeline.Name) bool {
			return required.Of(name).Use != 0 || !name.IsText()
		})
		if len(spent) == 0 || len(spent) == total {
			continue
		}
		copier := nextCopy(n, n, a.Plan.Consumers())
		if copier == nil {
			continue
		}
		outweigh := func(text int) bool {
			weight := weigh(n.In(), spent, text)
			return weight >= minSpent && 2*weight >= weigh(n.In(), n.In().Names(), text)
		}
		if outweigh(1) || outweigh(minSpent) && a.Cost().Share(copier) >= textShare {
			a.Offer(Change{
				Decisions: []*Decision{{Kind: SpentColumns, Node: copier, Dropped: len(spent), Total: total}},
				Insert:    []Insertion{{Op: &ops.Drop{Names: spent, Lenient: true}, Above: n, Like: n}},
			})
		}
	}
}

func isText(column *pipeline.Column) bool { return column.Type.Kind == pipeline.Text }

// weigh counts some columns, each of text as several.
func weigh(schema *pipeline.Schema, names []pipeline.Name, text int) (weight int) {
	for _, name := range names {
		if weight++; isText(schema.Find(name)) {
			weight += text - 1
		}
	}
	return weight
}

// nextCopy is the merge, sort or filter in a loop that gets a slot's table with all its columns, or nil.
func nextCopy(slot, n *pipeline.Node, consumers [][]*pipeline.Node) *pipeline.Node {
	for _, consumer := range consumers[n.ID] {
		switch consumer.Op.(type) {
		case *ops.Join, *ops.AsOf, *ops.Sort, *ops.Explode:
			return consumer
		case *ops.Slot, *ops.Compute, *ops.Filter, *ops.Copy, *ops.Identity:
			if consumer.Is(pipeline.Filters) && consumer.Repeated && !slot.Repeated {
				return consumer
			}
			if copier := nextCopy(slot, consumer, consumers); copier != nil {
				return copier
			}
		}
	}
	return nil
}
