package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// DeadColumn is a column that is made and never read.
const DeadColumn Kind = "dead-column"

// deadColumns removes the pure computed columns, and the columns of a melt, that nothing reads.
var deadColumns = Rule{Propose: func(a *Analysis) {
	a.Walk(func(n *pipeline.Node, required pipeline.Required) {
		switch op := n.Op.(type) {
		case *ops.Compute:
			dropComputed(a, n, op)
		case *ops.Melt:
			dropMelted(a, n, op, required)
		}
	})
}, Reports: []*Info{{
	Kind: DeadColumn, Short: "A column is computed and never read",
	Full:    "Nothing reads this column, and computing it has no other effect.",
	Summary: [3]string{"dropped", "unused computation", ""},
	Finding: func(d *Decision) string {
		if compute, ok := d.Node.Op.(*ops.Compute); ok {
			return "nothing reads the column " + compute.Name.String()
		}
		return "this " + d.Node.Op.Title() + " carries columns that nothing reads"
	},
	Outcome: func(d *Decision) string {
		if d.Node.Is(pipeline.StoresResult) {
			return "removed, since nothing reads it"
		}
		return "no longer carries the columns that nothing reads"
	},
}}}

func dropComputed(a *Analysis, n *pipeline.Node, compute *ops.Compute) {
	// A masked store may also change a view of the column, and a Series from elsewhere may add rows.
	if a.Required(n).Of(compute.Name).Use != 0 || compute.Last || compute.Expr.Is("store") || usesTables(n) || ops.MayComeToSelect(a.Plan, compute.Name) {
		return
	}
	decision := &Decision{Kind: DeadColumn, Node: n}
	if compute.Cost() > 0 {
		decision.Spares = []*pipeline.Node{n}
	}
	a.Offer(Change{
		Decisions: []*Decision{decision}, Replace: []Replacement{{n, &ops.Identity{}}},
		Disturbs: Effects{At: n, Result: OfColumn(compute.Name, pipeline.UseAll), Calls: true, Errors: true},
	})
}

func dropMelted(a *Analysis, n *pipeline.Node, melt *ops.Melt, required pipeline.Required) {
	narrowed, disturbs := *melt, Effects{At: n, Errors: true}
	narrowed.IDs = []pipeline.Name{}
	for _, name := range melt.IDs {
		if required.Of(name).Use != 0 {
			narrowed.IDs = append(narrowed.IDs, name)
		} else {
			disturbs.Result.Set(name, pipeline.Seen{Use: pipeline.UseAll})
		}
	}
	if melt.Values != nil && len(narrowed.IDs) < len(melt.IDs) {
		a.Offer(Change{Decisions: []*Decision{{Kind: DeadColumn, Node: n}}, Replace: []Replacement{{n, &narrowed}}, Disturbs: disturbs})
	}
}

// usesTables reports whether a step's functions read other tables, which would be left with no reader.
func usesTables(n *pipeline.Node) bool {
	return slices.ContainsFunc(n.Funcs(), func(f *pipeline.Func) bool { return f.Param == nil && len(f.Body) > 0 })
}
