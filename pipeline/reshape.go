package pipeline

import (
	"slices"
	"strings"
)

// Melt turns columns into rows.
type Melt struct {
	IDs []Name
	// Values are the columns that become rows, or nil for all others.
	Values               []Name
	Variable, ValueLabel Name
}

func (*Melt) Title() string { return "melt" }
func (*Melt) Cost() int     { return CostReshape }

// Melted lists the columns that become rows, if they are known.
func (m *Melt) Melted(in *Schema) ([]Name, bool) {
	if m.Values != nil {
		return m.Values, true
	}
	return in.Without(m.IDs...).Names(), !in.Open
}

// commonType is the type of one column that holds the values of all the named ones.
func commonType(in *Schema, names []Name) Type {
	if len(names) == 0 {
		return Type{}
	}
	t := in.Type(names[0])
	for _, name := range names {
		t = Common(t, in.Type(name))
	}
	return t
}

func labelType(names []Name, known bool) Type {
	if !known || slices.ContainsFunc(names, func(name Name) bool { return !name.IsText() }) {
		return Type{}
	}
	t := TypeOf(Text)
	t.NotNull = true
	return t
}

func (m *Melt) Derive(in []*Schema) *Schema {
	out := (&Select{Names: m.IDs}).Derive(in).Renumbered()
	melted, known := m.Melted(in[0])
	value := Type{}
	if known {
		value = commonType(in[0], melted)
	}
	out.SortedBy = nil
	return out.With(m.Variable, labelType(melted, known)).With(m.ValueLabel, value)
}

func (m *Melt) Requires(n *Node, out Required) []Required {
	required := Required{Order: out.Order}
	values := out.Of(m.ValueLabel).Mixed().Plus(Seen{UsePresence, n})
	if m.Values == nil {
		required.Rest = values.Unsure()
	}
	for _, name := range m.Values {
		required.Add(name, values.Plus(Seen{UseRequired, n}))
	}
	for _, name := range m.IDs {
		required.Set(name, out.Of(name).Plus(Seen{UsePresence | UseRequired, n}))
	}
	if out.Labels.Use&UseValue != 0 {
		required.SeeOrder(out.Labels.By)
	}
	return []Required{required}
}

// spread is the class of melt and stack, which give one row for each of the columns.
func spread(n *Node, columns []Name, known bool, variable, value Name, carried func(Name) *Expr) RowLocal {
	var class RowLocal
	if labelType(columns, known).Kind != Text {
		return RowLocal{Cases: []Case{{Cell: carried}}}
	}
	for _, column := range columns {
		class.Cases = append(class.Cases, Case{Cell: func(name Name) *Expr {
			switch name {
			case variable:
				return Const(string(column))
			case value:
				return CastTo(Col(column), n.In().Type(column), n.Schema.Type(value))
			}
			return carried(name)
		}})
	}
	return class
}

func (m *Melt) Class(n *Node) Class {
	melted, known := m.Melted(n.In())
	return spread(n, melted, known, m.Variable, m.ValueLabel, func(name Name) *Expr {
		if slices.Contains(m.IDs, name) {
			return Col(name)
		}
		return nil
	})
}

func (m *Melt) Hazards(n *Node, out Required) []Hazard {
	return append(renumbers(out, "melt"), mixingHazards(n, out.Of(m.ValueLabel))...)
}

func mixingHazards(n *Node, seen Seen) []Hazard {
	if t := n.Schema.Columns[len(n.Schema.Columns)-1].Type; t.Kind == Unknown {
		return drift(seen, UseRepresentation, "the dtype of mixed values depends on the rows", nil)
	} else if t.Dtype == "" {
		return drift(seen, UseDtype, "with no rows, the values have another dtype", anyRow())
	}
	return nil
}

// Stack turns the columns into the last level of a Series' labels.
type Stack struct{}

func (*Stack) Title() string { return "stack" }
func (*Stack) Cost() int     { return CostReshape }

func (*Stack) Derive(in []*Schema) *Schema {
	out := SeriesOf(commonType(in[0], in[0].Names()))
	out.Index = append(slices.Clip(in[0].Index), &Column{Type: labelType(in[0].Names(), true)})
	out.SeriesName = new(Name)
	return out
}

func (*Stack) Requires(n *Node, out Required) []Required {
	return []Required{{Rest: out.Of(Values).Mixed().Plus(Seen{UseRead, n}).Unsure(), Labels: out.Labels, Order: out.Order}}
}

func (*Stack) Class(n *Node) Class {
	last := Level(len(n.In().Index))
	class := spread(n, n.In().Names(), true, last, Values, func(name Name) *Expr {
		if name.IsLevel() && name != last {
			return levelOf(name, n.In())
		}
		return nil
	})
	class.Drops = true // pandas 2 leaves out missing values
	return class
}

func (*Stack) Hazards(n *Node, out Required) []Hazard {
	return slices.Concat(mixingHazards(n, out.Of(Values)), nestedLabels(n.In().Index, out.Labels),
		drift(out.Labels, UseDtype, "with no rows, the labels have another dtype", anyRow()))
}

// Explode gives one row for each item of a column of lists.
type Explode struct{ Column Name }

func (*Explode) Title() string { return "explode" }
func (*Explode) Cost() int     { return CostReshape }

func (e *Explode) Derive(in []*Schema) *Schema {
	t := Type{Logic: in[0].Type(e.Column).Logic}
	if lists := in[0].Type(e.Column); lists.Kind == List && lists.Element == Text {
		t.Kind, t.Plain, t.NeverNone = Text, true, lists.NeverNone
	} else if lists.Kind == List {
		t.Logic = NaNLogic
	}
	out := in[0].With(e.Column, t)
	out.UniqueLabels = false
	return out
}

func (e *Explode) Requires(n *Node, out Required) []Required {
	required := out.Clone()
	required.Require(UseRead, n, e.Column)
	return []Required{required}
}

func (e *Explode) Class(*Node) Class {
	return eachRow(func(name Name) *Expr {
		if name == e.Column {
			return nil
		}
		return Col(name)
	})
}

func (e *Explode) Hazards(n *Node, out Required) []Hazard {
	disturbs := UseForm | UseClass | UseKind | UseDtype
	if t := n.Schema.Type(e.Column); t.Kind == Text {
		disturbs = onlyNulls(t)
	}
	return drift(out.Of(e.Column), disturbs, "explode infers a dtype from the items that it finds", nil)
}

// Pivot spreads the values of one column into columns: pivot_table or, with no Function, pivot.
type Pivot struct {
	Index           []Name
	Columns, Values Name
	Function        string
	// Fill is fill_value, or nil.
	Fill *Expr
}

func (p *Pivot) Title() string {
	if p.Function == "" {
		return "pivot"
	}
	return "pivot_table"
}

func (*Pivot) Cost() int { return 2 * CostReshape }

func (p *Pivot) grouping() *Grouping { return &Grouping{Keys: p.Index, KeepsNulls: p.Function == ""} }

func (p *Pivot) cellType(in *Schema) Type {
	if p.Function == "" {
		return in.Type(p.Values)
	}
	t, _ := AggregateType(p.Function, in.Type(p.Values))
	return t
}

func (p *Pivot) Derive(in []*Schema) *Schema {
	out := p.grouping().keyed(in[0])
	out.Open, out.Rest = true, p.cellType(in[0]).Padded()
	return out
}

func (p *Pivot) Requires(n *Node, out Required) []Required {
	required := Required{Order: n}
	p.grouping().seeKeys(n, out, &required)
	required.Require(UseAll, n, p.Columns, p.Values)
	return []Required{required}
}

func (p *Pivot) Class(n *Node) Class {
	if (&Grouping{Keys: append([]Name{p.Columns}, p.Index...)}).listsUnobserved(n.In()) {
		return Barrier{Why: unobservedCategories}
	}
	return PerGroup{Keys: p.Index, Cell: p.grouping().keyCell(n.In()), Summarizes: true}
}

func (p *Pivot) Hazards(n *Node, out Required) []Hazard {
	const why = "the columns come from the rows"
	grouped := p.grouping().Grouped(n.In())
	deciding := append([]*Expr{Col(p.Columns)}, grouped...)
	switch p.Function {
	case "", "count", "size", "nunique", "sum":
	case "mean", "median", "min", "max", "first", "last":
		deciding = append(deciding, Fn("notna", Col(p.Values))) // a column of nulls alone is left out
	default:
		return []Hazard{{Property: DataColumns, Why: why, Input: AnyInput}}
	}
	hazards := []Hazard{{Property: DataColumns, Why: why, Input: AnyInput, Repair: &Repair{Kind: KeepDistinct, Exprs: deciding, Why: why}}}
	hazards = append(hazards, widening(p.Function, n.In().Type(p.Values), out.Any())...)
	hazards = append(hazards, inferredLevels(p.Index, n.In(), out.Labels)...)
	if Rounds(p.Function, n.In().Type(p.Values)) {
		cells := &Grouping{Keys: append(slices.Clip(p.Index), p.Columns)}
		hazards = append(hazards, cells.roundingHazards(n.In(), []*Expr{Col(p.Values)}, p.Function == "mean", out.Any().By)...)
	}
	if t := p.cellType(n.In()); !t.HoldsNull() && (p.Fill == nil || p.Fill.PyTypes != PyInt) {
		cells := distinct(Cols(append([]Name{p.Columns}, p.Index...))...)
		hazards = append(hazards, drift(out.Any(), UseDigits|UseForm|UseDtype, "one empty cell makes the ints float", cells)...)
	}
	return hazards
}

// Unstack moves the last level of a Series' labels into columns.
type Unstack struct {
	// Fill is fill_value, or nil.
	Fill *Expr
}

func (*Unstack) Title() string { return "unstack" }
func (*Unstack) Cost() int     { return CostReshape }

func (u *Unstack) pivot(in *Schema) *Pivot {
	p := &Pivot{Columns: Level(len(in.Index) - 1), Values: Values, Fill: u.Fill}
	for i := range len(in.Index) - 1 {
		p.Index = append(p.Index, Level(i))
	}
	return p
}

func (u *Unstack) Derive(in []*Schema) *Schema { return u.pivot(in[0]).Derive(in) }
func (u *Unstack) Class(n *Node) Class         { return u.pivot(n.In()).Class(n) }

func (u *Unstack) Requires(n *Node, out Required) []Required {
	requirements := u.pivot(n.In()).Requires(n, out)
	seeLevels(n, requirements)
	return requirements
}

func (u *Unstack) Hazards(n *Node, out Required) []Hazard {
	hazards := u.pivot(n.In()).Hazards(n, out)
	if out.Order != nil && !n.Inputs[0].sortedByFirstLevel() {
		const why = "once a label has no row left, unstack orders its rows by first appearance"
		hazards = append(hazards, Hazard{Property: Order, Why: why, SeenBy: out.Order, Input: AnyInput})
	}
	return hazards
}

// Reindex keeps the named columns, and makes those that are absent of NaN.
type Reindex struct {
	free
	steady
	Names []Name
}

func (*Reindex) Title() string { return "reindex" }

func (r *Reindex) Derive(in []*Schema) *Schema {
	out := (&Select{Names: r.Names}).Derive(in)
	for _, column := range out.Columns {
		if !in[0].Has(column.Name) {
			column.Type = Common(column.Type, TypeOf(Float))
		}
	}
	return out
}

func (r *Reindex) Requires(n *Node, out Required) []Required {
	required := Required{Labels: out.Labels, Order: out.Order}
	for _, name := range r.Names {
		required.Add(name, out.Of(name).Unsure())
	}
	return []Required{required}
}

func (r *Reindex) Class(n *Node) Class {
	return eachRow(func(name Name) *Expr {
		if name.IsLevel() || n.In().Has(name) {
			return Col(name)
		}
		return nil
	})
}

// Dummies is get_dummies on the named columns.
type Dummies struct {
	Columns []Name
	// Dtype is the dtype argument, or nil.
	Dtype               *Expr
	DropFirst, NullsToo bool
}

func (*Dummies) Title() string { return "get_dummies" }
func (*Dummies) Cost() int     { return CostReshape }

func (d *Dummies) Derive(in []*Schema) *Schema {
	out := in[0].Without(d.Columns...)
	out.Open, out.Rest = true, Type{}
	if !in[0].Open {
		out.Rest = TypeOf(Bool)
		if d.Dtype != nil {
			out.Rest = TypeOfDtype(DtypeOf(d.Dtype))
		}
	}
	return out
}

func (d *Dummies) Requires(n *Node, out Required) []Required {
	required := out.Map(Seen.Unsure)
	for _, name := range out.Names() {
		if !n.In().MayHave(name) {
			required.Set(name, Seen{})
		}
	}
	required.Require(UseAll, n, d.Columns...)
	return []Required{required}
}

func (d *Dummies) Class(n *Node) Class {
	return eachRow(func(name Name) *Expr {
		var tests []*Expr
		for _, column := range d.Columns {
			if value, ok := strings.CutPrefix(string(name), string(column)+"_"); ok {
				t := n.In().Type(column)
				if t.Kind != Text && t.Element != Text || t.Logic != NaNLogic || value == "nan" {
					return nil
				}
				tests = append(tests, Fn("==", Col(column), Const(value)))
			}
		}
		switch {
		case len(tests) == 0 || n.In().Has(name):
			return Col(name)
		case len(tests) > 1 || n.In().Open:
			return nil
		case d.Dtype == nil:
			return tests[0]
		}
		return Fn("numpy.where", tests[0], Const(int64(1)), Const(int64(0)))
	})
}

func (d *Dummies) Hazards(n *Node, _ Required) []Hazard {
	const why = "get_dummies makes a column for each value that it finds"
	var hazards []Hazard
	for _, column := range d.Columns {
		if n.In().Type(column).Kind != Category {
			hazards = append(hazards, Hazard{Property: DataColumns, Why: why, Input: AnyInput, Repair: &Repair{Kind: KeepDistinct, Exprs: []*Expr{Col(column)}, Why: why}})
		}
	}
	return hazards
}
