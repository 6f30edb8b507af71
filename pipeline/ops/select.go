package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Select keeps the named columns, in the order given.
type Select struct {
	noExprs
	free
	steady
	Names []pipeline.Name
	// Named is set when the list is a setting of the script, to which the user may add another column.
	Named bool
}

// MayComeToSelect reports whether a list that is a setting passes over a column of that name.
func MayComeToSelect(p *pipeline.Plan, name pipeline.Name) bool {
	return slices.ContainsFunc(p.Nodes, func(n *pipeline.Node) bool {
		if drop, ok := n.Op.(*Drop); ok {
			return drop.Named && slices.Contains(drop.Names, name)
		}
		s, ok := n.Op.(*Select)
		return ok && s.Named && n.In().Has(name) && !slices.Contains(s.Names, name)
	})
}

func (*Select) Title() string { return "selection of columns" }

func (*Select) Traits(*pipeline.Node) pipeline.Traits { return copying }

func (*Select) Class(*pipeline.Node) pipeline.Class { return eachRow(pipeline.Col) }

func (s *Select) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := in[0].Clone()
	out.Columns, out.Open = nil, false
	for _, name := range s.Names {
		out.Columns = append(out.Columns, &pipeline.Column{Name: name, Type: in[0].Type(name)})
	}
	if out.SortedBy != nil && !slices.Contains(s.Names, out.SortedBy.Column) {
		out.SortedBy = nil
	}
	return out
}

func (s *Select) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := pipeline.Required{Labels: out.Labels, Order: out.Order}
	for _, name := range s.Names {
		required.Add(name, out.Of(name).Plus(pipeline.Seen{Use: pipeline.UsePresence | pipeline.UseRequired, By: n}))
	}
	return []pipeline.Required{required}
}
