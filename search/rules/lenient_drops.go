package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// lenientDrops keeps a drop from raising on a column that another change has removed.
var lenientDrops = Rule{Propose: func(a *Analysis) {
	narrowed := make([]bool, a.Plan.Size)
	for _, n := range a.Plan.Nodes {
		narrowed[n.ID] = slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool { return narrowed[input.ID] })
		switch op := n.Op.(type) {
		case *ops.Read:
			narrowed[n.ID] = op.Columns != nil || op.Skipped != nil
		case *ops.Identity, *ops.Melt:
			narrowed[n.ID] = true
		case *ops.Drop:
			if _, inserted := n.Origin.(statementSource); inserted {
				narrowed[n.ID] = true
			}
			lacks := slices.ContainsFunc(op.Names, func(name pipeline.Name) bool { return !n.In().Has(name) })
			// A drop that cannot be changed, or whose error is caught, has required its columns.
			if narrowed[n.ID] && lacks && !op.Lenient && !n.Frozen && !n.Guarded {
				a.Offer(Change{Replace: []Replacement{{n, &ops.Drop{Names: op.Names, Lenient: true, Named: op.Named}}}, Indispensable: true})
			}
		}
	}
}}
