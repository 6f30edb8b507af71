package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Melt turns columns into rows.
type Melt struct {
	noExprs
	IDs []pipeline.Name
	// Values are the columns that become rows, or nil for all others.
	Values               []pipeline.Name
	Variable, ValueLabel pipeline.Name
}

func (*Melt) Title() string { return "melt" }

func (*Melt) Traits(*pipeline.Node) pipeline.Traits { return inPlace &^ pipeline.IgnoresOtherNames }

func (*Melt) Cost() int { return pipeline.CostReshape }

// Melted lists the columns that become rows, if they are known.
func (m *Melt) Melted(in *pipeline.Schema) ([]pipeline.Name, bool) {
	if m.Values != nil {
		return m.Values, true
	}
	return in.Without(m.IDs...).Names(), !in.Open
}

// commonType is the type of one column that holds the values of all the named ones.
func commonType(in *pipeline.Schema, names []pipeline.Name) pipeline.Type {
	if len(names) == 0 {
		return pipeline.Type{}
	}
	t := in.Type(names[0])
	for _, name := range names {
		t = pipeline.Common(t, in.Type(name))
	}
	return t
}

func labelType(names []pipeline.Name, known bool) pipeline.Type {
	if !known || slices.ContainsFunc(names, func(name pipeline.Name) bool { return !name.IsText() }) {
		return pipeline.Type{}
	}
	t := pipeline.TypeOf(pipeline.Text)
	t.NotNull = true
	return t
}

func (m *Melt) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := (&Select{Names: m.IDs}).Derive(in).Renumbered()
	melted, known := m.Melted(in[0])
	value := pipeline.Type{}
	if known {
		value = commonType(in[0], melted)
	}
	out.SortedBy = nil
	return out.With(m.Variable, labelType(melted, known)).With(m.ValueLabel, value)
}

func (m *Melt) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := pipeline.Required{Order: out.Order}
	values := out.Of(m.ValueLabel).Mixed().Plus(pipeline.Seen{Use: pipeline.UsePresence, By: n})
	if m.Values == nil {
		required.Rest = values.Unsure()
	}
	for _, name := range m.Values {
		required.Add(name, values.Plus(pipeline.Seen{Use: pipeline.UseRequired, By: n}))
	}
	for _, name := range m.IDs {
		required.Set(name, out.Of(name).Plus(pipeline.Seen{Use: pipeline.UsePresence | pipeline.UseRequired, By: n}))
	}
	if out.Labels.Use&pipeline.UseValue != 0 {
		required.SeeOrder(out.Labels.By)
	}
	return []pipeline.Required{required}
}

// spread is the class of melt and stack, which give one row for each of the columns.
func spread(n *pipeline.Node, columns []pipeline.Name, known bool, variable, value pipeline.Name, carried func(pipeline.Name) *pipeline.Expr) pipeline.RowLocal {
	var class pipeline.RowLocal
	if labelType(columns, known).Kind != pipeline.Text {
		return pipeline.RowLocal{Cases: []pipeline.Case{{Cell: carried}}}
	}
	for _, column := range columns {
		class.Cases = append(class.Cases, pipeline.Case{Cell: func(name pipeline.Name) *pipeline.Expr {
			switch name {
			case variable:
				return pipeline.Const(string(column))
			case value:
				return pipeline.CastTo(pipeline.Col(column), n.In().Type(column), n.Schema.Type(value))
			}
			return carried(name)
		}})
	}
	return class
}

func (m *Melt) Class(n *pipeline.Node) pipeline.Class {
	melted, known := m.Melted(n.In())
	class := spread(n, melted, known, m.Variable, m.ValueLabel, func(name pipeline.Name) *pipeline.Expr {
		if slices.Contains(m.IDs, name) {
			return pipeline.Col(name)
		}
		return nil
	})
	// Leaving out a column must not change the dtype of the values.
	value := n.Schema.Type(m.ValueLabel)
	differs := func(name pipeline.Name) bool { return !pipeline.SameDtype(n.In().Type(name), value) }
	// A nullable column makes the others nullable too, which a later file may not have stored so.
	isPlain := value.Dtype != "" && value.Logic == pipeline.NaNLogic
	if len(class.Cases) == len(m.Values) && isPlain && !slices.ContainsFunc(m.Values, differs) {
		class.Selector = m.Variable
	}
	return class
}

func (m *Melt) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	melted, _ := m.Melted(n.In())
	return append(renumbers(out, "melt"), mixingHazards(n, melted, out.Of(m.ValueLabel))...)
}

// mixingHazards covers the one column that is made of several. pandas may make it of objects, and infer its dtype.
func mixingHazards(n *pipeline.Node, columns []pipeline.Name, seen pipeline.Seen) []pipeline.Hazard {
	switch t := n.Schema.Columns[len(n.Schema.Columns)-1].Type; {
	case t.Kind == pipeline.Unknown:
		return pipeline.DtypeHazard(seen, pipeline.UseRepresentation, "the dtype of mixed values depends on the rows", nil)
	case t.Kind == pipeline.Text && t.Dtype == "" || t.Zone != "":
		const why = "nulls alone, or no rows, give the values another dtype"
		return pipeline.DtypeHazard(seen, pipeline.OnlyNulls(t), why, pipeline.Witness(pipeline.NullTests("isna", columns)...))
	case t.Dtype == "" || t.Logic != pipeline.NaNLogic:
		return pipeline.DtypeHazard(seen, pipeline.UseDtype, "with no rows, the values have another dtype", pipeline.Guard())
	}
	return nil
}
