package ops

import (
	"magicpush/pipeline"
)

// Touch evaluates expressions whose values nothing sees, or sees only through other steps.
// It needs their columns, and no row.
type Touch struct {
	free
	Values []*pipeline.Expr
	// Present are columns whose presence is tested.
	Present []pipeline.Name
	// Header is set when the names of all columns are read.
	Header bool
	// IndexType is set when the labels are shown as an Index, with its type.
	IndexType bool
	// Display is set for a look at the table that the user lets change, if anything else uses the table.
	Display bool
}

func (*Touch) Title() string { return "expression" }

func (t *Touch) Traits(*pipeline.Node) pipeline.Traits {
	return inPlace | pipeline.Evaluates | pipeline.NeedsNoRow | pipeline.Display.When(t.Display)
}

func (t *Touch) Exprs() []*pipeline.Expr { return t.Values }

func (*Touch) Derive(in []*pipeline.Schema) *pipeline.Schema { return in[0] }

func (t *Touch) Requires(n *pipeline.Node, _ pipeline.Required) []pipeline.Required {
	var required pipeline.Required
	for _, e := range t.Values {
		e.Observe(n.In(), pipeline.Seen{}, n, &required)
	}
	for _, name := range t.Present {
		required.Add(name, pipeline.Seen{Use: pipeline.UseRead, By: n})
	}
	if t.Header {
		required.AddAll(pipeline.Seen{Use: pipeline.UsePresence, By: n})
	}
	return []pipeline.Required{required}
}

func (t *Touch) Class(n *pipeline.Node) pipeline.Class {
	for _, e := range t.Values {
		if !e.Pure() || e.Any(func(part *pipeline.Expr) bool {
			return part.Form == pipeline.Whole || part.Form == pipeline.Window && part.Func != nil
		}) {
			return pipeline.Barrier{Why: "it looks at other rows, or has effects"}
		}
	}
	return pipeline.RowLocal{Cases: []pipeline.Case{{When: pipeline.False, Cell: pipeline.Col}}, Drops: true}
}

func (t *Touch) Hazards(n *pipeline.Node, _ pipeline.Required) []pipeline.Hazard {
	var hazards []pipeline.Hazard
	for _, e := range t.Values {
		for _, hazard := range e.HazardsIn(n, n.In(), pipeline.Seen{}) {
			if hazard.Repair != nil && hazard.Repair.Kind == pipeline.PinFormat {
				hazard.Repair = nil
			}
			hazards = append(hazards, hazard)
		}
	}
	return hazards
}
