package pipeline

import (
	"maps"
	"slices"
	"strings"
)

// free is embedded by operators that cost nothing worth sparing.
type free struct{}

func (free) Cost() int { return 0 }

// steady is embedded by operators in which dropped rows decide nothing.
type steady struct{}

func (steady) Hazards(*Node, Required) []Hazard { return nil }

// Compute sets one column.
type Compute struct {
	Name Name
	Expr *Expr
	// Last moves the column to the end.
	Last bool
	// Follows is the step of the statement just before this one, if both only set a column of one variable.
	Follows *Node
	// Maskable is set when the source could compute the column for some rows only.
	Maskable bool
	// Lifted is set by a rewrite to the step that this one was moved up from.
	Lifted *Node
	// Dead is set by a rewrite when nothing reads the column.
	Dead bool
	// Only is set by a rewrite to the mask of the rows whose value is read. The others get a filler.
	Only *Expr
	// Fixes are the repairs that a rewrite makes to the calls in Expr.
	Fixes []*Repair
}

func (c *Compute) Exprs() []*Expr {
	if c.Dead {
		return nil
	}
	return []*Expr{c.Expr}
}

func (c *Compute) Title() string {
	title := "computed column " + c.Name.String()
	c.Expr.Each(func(part *Expr) {
		if part.Func != nil {
			title = "apply of " + part.Func.Name
		}
	})
	return title
}

func (c *Compute) Cost() int {
	if c.Dead {
		return 0
	}
	return c.Expr.Cost()
}

func (c *Compute) Derive(in []*Schema) *Schema {
	if c.Dead {
		return in[0]
	}
	t := storedType(c.Expr, in[0])
	if c.Last {
		return in[0].Without(c.Name).With(c.Name, t)
	}
	return in[0].With(c.Name, t)
}

// storedType is the type of a column that an expression fills.
func storedType(e *Expr, in *Schema) Type {
	t := e.TypeIn(in)
	keepsKinds := e.Form == ColumnRef || strings.HasPrefix(e.Name, "str.") || strings.HasPrefix(e.Name, "dt.") ||
		slices.ContainsFunc([]string{"+", "-", "*", "/", "//", "%"}, e.Is)
	t.MayBeObjects = t.MayBeObjects || t.Kind == Unknown && !t.Plain && !keepsKinds
	return t
}

func (c *Compute) Requires(n *Node, out Required) []Required {
	if c.Dead {
		return []Required{out}
	}
	required := out.Clone()
	overwritten := Seen{}
	if out.Rest.Use != 0 {
		overwritten = out.Of(c.Name).Only(UsePresence) // it decides the column's place
	}
	required.Set(c.Name, overwritten)
	if c.Expr.Is("store") && c.Expr.Args[2].Fixed() {
		required.Add(c.Name, Seen{UsePresence, n})
	}
	c.Expr.Observe(n.In(), out.Of(c.Name), n, &required)
	if c.Only != nil {
		c.Only.Observe(n.In(), Seen{}, n, &required)
	}
	return []Required{required}
}

func (c *Compute) Class(n *Node) Class {
	if c.Dead {
		return eachRow(Col)
	}
	value := c.Expr
	if value.Has(Window, Whole) || c.Only != nil {
		value = nil
	}
	cell := func(name Name) *Expr {
		if name == c.Name {
			return value
		}
		return Col(name)
	}
	if class := crossRowClass(c.Expr, n.In(), cell, true); class != nil {
		return class
	}
	return eachRow(cell)
}

func (c *Compute) Hazards(n *Node, out Required) []Hazard {
	if c.Dead {
		return nil
	}
	return c.Expr.hazardsIn(n, n.In(), out.Of(c.Name))
}

// Each applies one function to every column. In Expr, the column Values stands for each.
type Each struct{ Expr *Expr }

func (e *Each) Title() string { return e.Expr.Name }
func (e *Each) Cost() int     { return e.Expr.Cost() }

func (e *Each) on(name Name) *Expr {
	if name.IsLevel() {
		return Col(name)
	}
	return e.Expr.Substitute(func(Name) *Expr { return Col(name) })
}

func (e *Each) Derive(in []*Schema) *Schema {
	out := in[0].Clone()
	out.Columns, out.Rest, out.SortedBy = nil, Type{}, nil
	for _, column := range in[0].Columns {
		out.Columns = append(out.Columns, &Column{Name: column.Name, Type: storedType(e.on(column.Name), in[0]), Unsure: column.Unsure})
	}
	return out
}

func (e *Each) Requires(n *Node, out Required) []Required {
	required := out.Map(func(seen Seen) Seen {
		if seen.Use&UseValue == 0 {
			return seen
		}
		return seen.Plus(Seen{UseTyped, n})
	})
	required.Labels = out.Labels
	return []Required{required}
}

func (e *Each) Class(n *Node) Class {
	return eachRow(func(name Name) *Expr {
		// A frame's round skips the columns that hold no numbers, on which that of a Series may raise.
		switch t := n.In().Type(name); {
		case !e.Expr.Is("round") || t.Kind.Numeric() && !t.MayBeNones && !t.Guessed:
			return e.on(name)
		case t.Kind == Text:
			return Col(name)
		}
		return nil
	})
}

func (e *Each) Hazards(n *Node, out Required) []Hazard {
	if n.In().Open {
		return decidesValues(e.Expr.Name+" picks dtypes by the values that it finds in columns of unknown kind", nil)
	}
	var hazards []Hazard
	for _, name := range n.In().Names() {
		hazards = append(hazards, e.on(name).hazardsIn(n, n.In(), out.Of(name))...)
	}
	return hazards
}

// ToSeries makes a Series of an expression.
type ToSeries struct {
	Expr *Expr
	// Name is as Schema.SeriesName.
	Name *Name
}

func (*ToSeries) Title() string    { return "Series" }
func (s *ToSeries) Cost() int      { return s.Expr.Cost() }
func (s *ToSeries) Exprs() []*Expr { return []*Expr{s.Expr} }

func (s *ToSeries) Derive(in []*Schema) *Schema {
	out := SeriesOf(s.Expr.TypeIn(in[0]))
	out.Index, out.UniqueLabels, out.SeriesName = in[0].Index, in[0].UniqueLabels, s.Name
	if sorted := in[0].SortedBy; sorted != nil && s.Expr.Equal(Col(sorted.Column)) {
		out.SortedBy = &SortKey{Column: Values, Descending: sorted.Descending, NullsFirst: sorted.NullsFirst}
	}
	return out
}

func (s *ToSeries) Requires(n *Node, out Required) []Required {
	required := Required{Labels: out.Labels, Order: out.Order}
	s.Expr.Observe(n.In(), out.Of(Values), n, &required)
	return []Required{required}
}

func (s *ToSeries) Class(n *Node) Class { return (&Compute{Name: Values, Expr: s.Expr}).Class(n) }

func (s *ToSeries) Hazards(n *Node, out Required) []Hazard {
	return s.Expr.hazardsIn(n, n.In(), out.Of(Values))
}

// Select keeps the named columns, in the order given.
type Select struct {
	free
	steady
	Names []Name
	// Named is set when the list is a setting of the script, to which the user may add another column.
	Named bool
}

// MayComeToSelect reports whether a list that is a setting passes over a column of that name.
func (p *Plan) MayComeToSelect(name Name) bool {
	return slices.ContainsFunc(p.Nodes, func(n *Node) bool {
		s, ok := n.Op.(*Select)
		return ok && s.Named && n.In().Has(name) && !slices.Contains(s.Names, name)
	})
}

func (*Select) Title() string     { return "selection of columns" }
func (*Select) Class(*Node) Class { return eachRow(Col) }

func (s *Select) Derive(in []*Schema) *Schema {
	out := in[0].Clone()
	out.Columns, out.Open = nil, false
	for _, name := range s.Names {
		out.Columns = append(out.Columns, &Column{Name: name, Type: in[0].Type(name)})
	}
	if out.SortedBy != nil && !slices.Contains(s.Names, out.SortedBy.Column) {
		out.SortedBy = nil
	}
	return out
}

func (s *Select) Requires(n *Node, out Required) []Required {
	required := Required{Labels: out.Labels, Order: out.Order}
	for _, name := range s.Names {
		required.Add(name, out.Of(name).Plus(Seen{UsePresence | UseRequired, n}))
	}
	return []Required{required}
}

// Drop removes the named columns.
type Drop struct {
	free
	steady
	Names []Name
	// Lenient is errors="ignore".
	Lenient bool
}

func (*Drop) Title() string                 { return "drop" }
func (*Drop) Class(*Node) Class             { return eachRow(Col) }
func (d *Drop) Derive(in []*Schema) *Schema { return in[0].Without(d.Names...) }

func (d *Drop) Requires(n *Node, out Required) []Required {
	required := out.Clone()
	for _, name := range d.Names {
		required.Set(name, Seen{})
		if !d.Lenient && (n.Frozen || n.Guarded) {
			required.Require(0, n, name)
		}
	}
	return []Required{required}
}

// Rename gives columns other names. A Series becomes a frame when Values is renamed.
type Rename struct {
	free
	steady
	To map[Name]Name
}

func (*Rename) Title() string { return "rename" }

func (r *Rename) Derive(in []*Schema) *Schema {
	out := in[0].Clone()
	out.Columns, out.SortedBy, out.Series = slices.Clone(out.Columns), nil, false
	for i, column := range out.Columns {
		if to, ok := r.To[column.Name]; ok {
			out.Columns[i] = &Column{Name: to, Type: column.Type, Unsure: column.Unsure}
		}
	}
	return out
}

// sources lists the input columns that may end up under name.
func (r *Rename) sources(name Name, in *Schema) []Name {
	var names []Name
	for _, from := range slices.Sorted(maps.Keys(r.To)) {
		if r.To[from] == name && in.MayHave(from) {
			names = append(names, from)
		}
	}
	if _, renamed := r.To[name]; !renamed && in.MayHave(name) {
		names = append(names, name)
	}
	return names
}

func (r *Rename) Requires(n *Node, out Required) []Required {
	required := out.Clone()
	for from, to := range r.To {
		required.Set(from, out.Of(to))
		if !n.In().MayHave(from) {
			required.Set(from, out.Of(to).Only(UsePresence))
		}
	}
	for _, to := range r.To {
		if !n.In().MayHave(to) {
			required.Set(to, required.Of(to).Only(UsePresence))
		}
		if sources := r.sources(to, n.In()); len(sources) > 1 {
			for _, name := range sources {
				required.Set(name, required.Of(name).Unsure())
			}
		}
	}
	return []Required{required}
}

func (r *Rename) Class(n *Node) Class {
	return eachRow(func(name Name) *Expr {
		sources := r.sources(name, n.In())
		// Two columns of one name cannot be used as one, so a source that is sure to exist is the only one.
		if i := slices.IndexFunc(sources, n.In().Has); i >= 0 {
			return Col(sources[i])
		}
		if len(sources) == 1 {
			return Col(sources[0])
		}
		return nil
	})
}

// Copy is a new frame with the same content.
type Copy struct {
	free
	steady
}

func (*Copy) Title() string                             { return "copy" }
func (*Copy) Derive(in []*Schema) *Schema               { return in[0] }
func (*Copy) Requires(_ *Node, out Required) []Required { return []Required{out} }
func (*Copy) Class(*Node) Class                         { return eachRow(Col) }

// Choice is whichever of its inputs the running script picks.
type Choice struct {
	free
	steady
}

func (*Choice) Title() string { return "branch" }

func (*Choice) Derive(in []*Schema) *Schema {
	out := unite(in, func(t Type) Type { return t })
	for i, column := range out.Columns {
		if column.Type.Kind == Float && slices.ContainsFunc(in, func(s *Schema) bool { return s.Type(column.Name).Kind != Float }) {
			column.Type.Kind, column.Type.Dtype = Number, "" // the ints of one arm meet no floats
		}
		if slices.ContainsFunc(in, func(s *Schema) bool { return !s.Has(column.Name) }) {
			out.Columns[i] = &Column{Name: column.Name, Type: column.Type, Unsure: true}
			out.Open = true
		}
	}
	out.UniqueLabels = !slices.ContainsFunc(in, func(s *Schema) bool { return !s.UniqueLabels })
	return out
}

func (*Choice) Requires(n *Node, out Required) []Required {
	return slices.Repeat([]Required{out.Map(Seen.Unsure)}, len(n.Inputs))
}

func (*Choice) Class(n *Node) Class {
	var class RowLocal
	for i, input := range n.Inputs {
		class.Cases = append(class.Cases, Case{Input: i, Cell: func(name Name) *Expr {
			if input.Schema.Has(name) || input.Schema.Open && !slices.ContainsFunc(n.Inputs, func(other *Node) bool { return other.Schema.Has(name) }) {
				return Col(name)
			}
			return nil
		}})
	}
	return class
}

// unite describes the columns that any of the schemas has. absent adjusts the type of one that some lack.
func unite(in []*Schema, absent func(Type) Type) *Schema {
	out := &Schema{Series: in[0].Series, SeriesName: in[0].SeriesName, Index: in[0].Index, Rest: in[0].Rest}
	seen := map[Name]bool{}
	for _, schema := range in {
		out.Open = out.Open || schema.Open
		if schema.Rest != out.Rest {
			out.Rest = Type{}
		}
		if out.SeriesName != nil && (schema.SeriesName == nil || *schema.SeriesName != *out.SeriesName) {
			out.SeriesName = nil
		}
		out.Index = uniteIndex(out.Index, schema.Index)
		for _, column := range schema.Columns {
			if seen[column.Name] {
				continue
			}
			seen[column.Name] = true
			united := &Column{Name: column.Name, Type: column.Type, Unsure: true}
			for _, other := range in {
				united.Unsure = united.Unsure && !other.Has(column.Name)
				if t := other.Type(column.Name); other.MayHave(column.Name) && (t != united.Type || t.Kind == Category) {
					united.Type = Common(united.Type, t)
				}
				if !other.Has(column.Name) {
					united.Type = absent(united.Type)
				}
			}
			out.Columns = append(out.Columns, united)
		}
	}
	return out
}

func uniteIndex(a, b []*Column) []*Column {
	if len(a) != len(b) {
		return nil
	}
	var index []*Column
	for i := range a {
		if a[i].Name != b[i].Name {
			return nil
		}
		index = append(index, &Column{Name: a[i].Name, Type: Common(a[i].Type, b[i].Type)})
	}
	return index
}
