package pipeline

import "slices"

const unobservedCategories = "a category with no rows is a group too, unless observed=True"

// Grouping is the arguments of groupby.
type Grouping struct {
	Keys []Name
	// Unsorted is sort=False, KeepsNulls is dropna=False and Flat is as_index=False.
	Unsorted, KeepsNulls, Flat bool
	// Observed is the argument of that name, or nil.
	Observed *bool
}

// Grouped is the masks that a row must pass to be in a group.
func (g *Grouping) Grouped(in *Schema) []*Expr {
	if g.KeepsNulls {
		return nil
	}
	return nullTests("notna", slices.DeleteFunc(slices.Clone(g.Keys), func(key Name) bool { return in.Type(key).NotNull }))
}

// GroupsAsByDefault reports whether groupby with the keys alone finds the same groups, and warns no more.
func (g *Grouping) GroupsAsByDefault(in *Schema) bool {
	return !slices.ContainsFunc(g.Keys, func(key Name) bool {
		return g.KeepsNulls && !in.Type(key).NotNull || g.Observed != nil && in.Type(key).mayBeCategory()
	})
}

// keyed is the schema of a table with one row for each group and no other columns yet.
func (g *Grouping) keyed(in *Schema) *Schema {
	var keys []*Column
	for _, key := range g.Keys {
		column := in.keyColumn(key)
		column.Type.NotNull = column.Type.NotNull || !g.KeepsNulls
		keys = append(keys, column)
	}
	out := &Schema{Index: keys, UniqueLabels: true}
	if g.Flat {
		out.Index, out.Columns = Positions(), keys
	}
	return out
}

// keyCell maps the result's key columns or levels back to the input.
func (g *Grouping) keyCell(in *Schema) func(Name) *Expr {
	return func(name Name) *Expr {
		for i, key := range g.Keys {
			if g.Flat && name == in.keyColumn(key).Name || !g.Flat && name == Level(i) {
				if g.KeepsNulls {
					return levelOf(key, in)
				}
				return Col(key)
			}
		}
		return nil
	}
}

func (g *Grouping) seeKeys(n *Node, out Required, required *Required) {
	observeKeys(g.Keys, n.In(), n, required)
	for _, key := range g.Keys {
		seen := out.Labels.Only(UseAll)
		if g.Flat {
			seen = out.Of(n.In().keyColumn(key).Name)
		}
		if !g.KeepsNulls {
			seen = seen.Only(^UseForm) // no null is left to have a form
		}
		required.Add(key, seen)
	}
	if g.Unsorted && (out.Order != nil || g.Flat && out.Labels.Use != 0) {
		required.SeeOrder(n)
	}
}

// listsUnobserved reports whether a group may exist that has no row.
func (g *Grouping) listsUnobserved(in *Schema) bool {
	return (g.Observed == nil || !*g.Observed) && slices.ContainsFunc(g.Keys, func(key Name) bool {
		t := in.Type(key)
		return t.Kind == Category || t.Kind == Unknown && !t.Plain && t.Logic != NaNLogic
	})
}

func (g *Grouping) hazards(n *Node, out Required) []Hazard {
	var hazards []Hazard
	if g.Flat {
		hazards = renumbers(out, "groupby with as_index=False")
	}
	seen := out.Labels
	if g.Flat {
		seen = out.Any()
	}
	hazards = append(hazards, inferredLevels(g.Keys, n.In(), seen)...)
	if g.KeepsNulls {
		hazards = append(hazards, drift(seen, UseClass|UseKind|UseDtype, "a null key alone has another dtype", distinct(nullTests("isna", g.Keys)...))...)
	}
	const why = "with no group, the result has other dtypes"
	return append(hazards, drift(out.Any().Plus(out.Labels), UseDtype, why, anyRow(g.Grouped(n.In())...))...)
}

// Aggregation is one result column of a grouping.
type Aggregation struct {
	Name Name
	// Function is a built-in aggregate of Input, unless Func is set.
	Function string
	Input    Name
	Func     *Func
	// Value is what Func computes for this column.
	Value *Expr
}

// Aggregate gives one row for each group.
type Aggregate struct {
	Grouping
	Outputs []Aggregation
	// Rest is the aggregate of every column that is not a key, if there is one.
	Rest string
	// Method is how the script calls its functions: "agg" or "apply".
	Method string
	// Selected are the columns that a function on whole groups is given, or nil for all.
	Selected []Name
	// SeriesName is set when the result is a Series, whose one output is Values.
	SeriesName *Name
}

func (a *Aggregate) Title() string { return "groupby" }

func (a *Aggregate) Funcs() []*Func {
	var funcs []*Func
	for _, output := range a.Outputs {
		if output.Func != nil && !slices.Contains(funcs, output.Func) {
			funcs = append(funcs, output.Func)
		}
	}
	return funcs
}

func (a *Aggregate) Cost() int { return CostReshape + CostUDF*len(a.Funcs()) }

// outputs lists Outputs and the known columns that Rest stands for.
func (a *Aggregate) outputs(in *Schema) []Aggregation {
	outputs := slices.Clone(a.Outputs)
	for _, name := range in.Names() {
		if a.Rest != "" && !slices.Contains(a.Keys, name) {
			outputs = append(outputs, Aggregation{Name: name, Function: a.Rest, Input: name})
		}
	}
	return outputs
}

func (a *Aggregate) Derive(in []*Schema) *Schema {
	out := a.keyed(in[0])
	out.Open = a.Rest != "" && in[0].Open
	out.Series, out.SeriesName = a.SeriesName != nil, a.SeriesName
	for _, output := range a.outputs(in[0]) {
		t, _ := AggregateType(output.Function, in[0].Type(output.Input))
		if output.Func != nil {
			t = resultType(output.Value.PyTypes)
			if a.Method == "apply" && len(a.Outputs) > 1 {
				t = a.fieldType(output)
			} else if a.Method != "apply" {
				t = t.mappedFrom(in[0].Type(output.Input))
			}
		} else if output.Function == "size" {
			t = TypeOf(Int)
		}
		if a.listsUnobserved(in[0]) {
			t = t.Padded()
		}
		out.Columns = append(slices.Clip(out.Columns), &Column{Name: output.Name, Type: t, Unsure: !in[0].Has(output.Input) && a.Rest != ""})
	}
	return out
}

// fieldType allows for pd.Series({...}) turning its ints into floats when all its entries are numbers.
func (a *Aggregate) fieldType(output Aggregation) Type {
	t := resultType(output.Value.PyTypes)
	if t.Kind.Numeric() && t.Kind != Float {
		t.Kind, t.Dtype = Number, ""
	}
	return t
}

// orderFree lists the aggregates that any order of rows gives alike.
var orderFree = []string{"size", "count", "nunique", "min", "max", "any", "all", "median"}

// AggregateUse is what a built-in aggregate sees of its column, and whether it sees the order of the rows.
func AggregateUse(function string, input Type, result Seen) (Seen, bool) {
	ordered := !slices.Contains(orderFree, function) && (function != "sum" || input.Kind != Int && input.Kind != Bool)
	switch function {
	case "size":
		return Seen{UsePresence, result.By}, false
	case "count":
		return Seen{UseRead, result.By}, false
	case "nunique":
		return Seen{UseWritten, result.By}, false
	}
	return result.Plus(Seen{UseTyped, result.By}), ordered
}

// Requires leaves out what the functions see of their groups, which their bodies say.
func (a *Aggregate) Requires(n *Node, out Required) []Required {
	var required Required
	if a.Rest != "" {
		required = out.Map(func(seen Seen) Seen {
			if seen.Use&UseValue == 0 {
				return seen
			}
			seen, _ = AggregateUse(a.Rest, Type{}, seen.Plus(Seen{By: n}))
			return seen
		})
		required.Labels, required.Order = Seen{}, nil
		if !slices.Contains(orderFree, a.Rest) {
			required.Order = n
		}
		seeSummedTogether(a.Rest, n, &required)
	}
	required.Require(0, n, a.Selected...)
	for _, output := range a.Outputs {
		seen, ordered := AggregateUse(output.Function, n.In().Type(output.Input), Seen{UseRequired, n}.Plus(out.Of(output.Name)))
		if output.Input != "" {
			required.Add(output.Input, seen.Plus(Seen{UseRequired, n}))
		}
		if ordered {
			required.SeeOrder(n)
		}
	}
	a.seeKeys(n, out, &required)
	return []Required{required}
}

func (a *Aggregate) Class(n *Node) Class {
	if a.listsUnobserved(n.In()) {
		return Barrier{Why: unobservedCategories}
	}
	for _, f := range a.Funcs() {
		if !f.Pure {
			return impure(f)
		}
	}
	class := PerGroup{Keys: a.Keys, Cell: a.keyCell(n.In()), Summarizes: true}
	if a.Rest == "" || !n.In().Open {
		class.Outputs = a.outputs(n.In())
	}
	return class
}

func (a *Aggregate) Hazards(n *Node, out Required) []Hazard {
	hazards := a.hazards(n, out)
	grouped := a.Grouped(n.In())
	var summed []*Expr
	var seenBy *Node
	means := false
	if n.In().Open && Rounds(a.Rest, n.In().Rest) {
		summed = append(summed, nil)
	}
	for _, output := range a.outputs(n.In()) {
		seen, input := out.Of(output.Name), n.In().Type(output.Input)
		if seen.Use&UseValue != 0 && Rounds(output.Function, input) {
			summed, seenBy, means = append(summed, Col(output.Input)), seen.By, means || output.Function == "mean"
		}
		hazards = append(hazards, widening(output.Function, input, seen)...)
		switch t, _ := AggregateType(output.Function, input); {
		case output.Func == nil && (t.Kind == Unknown && !input.Plain || t.Kind == Text && !input.NotNull):
			hazards = append(hazards, drift(seen, UseClass|UseKind|UseDtype, "the dtype of "+output.Function+" depends on the groups", nil)...)
		case output.Func != nil:
			why := "the dtype of what " + output.Func.Name + " returns depends on the groups that it gets"
			hazards = append(hazards, drift(seen, resultDrift(output.Value.PyTypes), why, nil)...)
			if a.Method == "apply" {
				if len(a.Outputs) > 1 && resultDrift(output.Value.PyTypes) != 0 {
					hazards = append(hazards, drift(out.Any(), UseRepresentation, why, nil)...)
				}
				if output.Value.PyTypes&PyNone != 0 && len(a.Outputs) == 1 {
					hazards = append(hazards, Hazard{Property: EmptyFrame, Why: "if every group gives None, apply gives a result of another shape", Input: AnyInput})
				}
				hazards = append(hazards, needsRow("with no group, apply gives a result of another shape", grouped...)...)
				continue
			}
			if input.Logic != NaNLogic || !input.Plain || input.Narrow {
				// pandas casts the results back to such a dtype if they all fit.
				hazards = append(hazards, drift(seen, UseRepresentation, why, nil)...)
			}
			hazards = append(hazards, emptyResultHazards(output.Func, input, output.Value.PyTypes, seen, grouped...)...)
		}
	}
	return append(hazards, a.roundingHazards(n.In(), summed, means, seenBy)...)
}

// GroupApply runs a function that returns a table on each group, and stacks the results under the keys.
type GroupApply struct {
	Grouping
	Func *Func
	// Selected is as in Aggregate. With Series set, its one column is given as a Series.
	Selected []Name
	Series   bool
}

func (*GroupApply) Title() string    { return "groupby.apply" }
func (*GroupApply) Cost() int        { return CostReshape + CostUDF }
func (g *GroupApply) Funcs() []*Func { return []*Func{g.Func} }

func (g *GroupApply) Derive(in []*Schema) *Schema {
	out := g.Func.Table.Schema.Clone()
	out.UniqueLabels, out.SortedBy, out.SeriesName = false, nil, nil
	if out.Index != nil {
		out.Index = append(g.keyed(in[0]).Index, out.Index...)
	}
	return out
}

// Requires leaves out what the function sees of its group, which its body says.
func (g *GroupApply) Requires(n *Node, out Required) []Required {
	var required Required
	required.Require(0, n, g.Selected...)
	g.seeKeys(n, out, &required)
	return []Required{required}
}

func (g *GroupApply) Class(n *Node) Class {
	switch {
	case g.listsUnobserved(n.In()):
		return Barrier{Why: unobservedCategories}
	case !g.Func.Pure:
		return impure(g.Func)
	}
	return PerGroup{Keys: g.Keys, Cell: g.keyCell(n.In()), Summarizes: true, Body: g.Func}
}

func (g *GroupApply) Hazards(n *Node, out Required) []Hazard {
	hazards := needsRow("with no group, apply gives a result of another shape", g.Grouped(n.In())...)
	hazards = slices.Concat(hazards, inferredLevels(g.Keys, n.In(), out.Labels), nestedLabels(g.Func.Table.Schema.Index, out.Labels))
	if g.Func.columnsVary() {
		hazards = append(hazards, Hazard{Property: DataColumns, Why: "the columns that " + g.Func.Name + " returns depend on the groups that it gets", Input: AnyInput})
	}
	// The stacked result takes the widest of the groups' dtypes.
	if g.Func.DtypesVary(out.Map(Seen.Mixed)) {
		hazards = append(hazards, drift(out.Any(), UseRepresentation, "the dtypes that "+g.Func.Name+" returns depend on the groups that it gets", nil)...)
	}
	return hazards
}

// GroupFilter keeps the groups for which a function is true.
type GroupFilter struct {
	steady
	Grouping
	Func *Func
}

func (*GroupFilter) Title() string               { return "groupby.filter" }
func (*GroupFilter) Cost() int                   { return CostReshape + CostUDF }
func (g *GroupFilter) Funcs() []*Func            { return []*Func{g.Func} }
func (*GroupFilter) Derive(in []*Schema) *Schema { return in[0] }

func (g *GroupFilter) Requires(n *Node, out Required) []Required {
	required := out.Clone()
	observeKeys(g.Keys, n.In(), n, &required)
	return []Required{required}
}

func (g *GroupFilter) Class(n *Node) Class {
	if g.KeepsNulls && !g.GroupsAsByDefault(n.In()) {
		return Barrier{Why: "pandas 2 loses the group of missing keys if it is the only one"}
	}
	if !g.Func.Pure {
		return impure(g.Func)
	}
	return PerGroup{Keys: g.Keys, Cell: Col}
}

// ValueCounts counts the values of a Series, the commonest first.
type ValueCounts struct{}

func (*ValueCounts) Title() string { return "value_counts" }
func (*ValueCounts) Cost() int     { return CostReshape }

func (*ValueCounts) Derive(in []*Schema) *Schema {
	out, name := SeriesOf(in[0].Type(Values).withoutDtype()), Name("count")
	out.Columns[0].Type, _ = AggregateType("count", in[0].Type(Values))
	out.SeriesName, out.UniqueLabels = &name, true
	if in[0].SeriesName != nil {
		out.Index = []*Column{{Name: *in[0].SeriesName, Type: in[0].Type(Values)}}
	}
	return out
}

func (*ValueCounts) Requires(n *Node, out Required) []Required {
	required := Required{Order: out.Order}
	observeKeys([]Name{Values}, n.In(), n, &required)
	required.Add(Values, out.Labels)
	return []Required{required}
}

func (*ValueCounts) Class(n *Node) Class {
	g := &Grouping{Keys: []Name{Values}}
	if g.listsUnobserved(n.In()) {
		return Barrier{Why: "value_counts also lists the categories that have no rows"}
	}
	return PerGroup{Keys: g.Keys, Cell: g.keyCell(n.In()), Summarizes: true}
}

func (*ValueCounts) Hazards(n *Node, out Required) []Hazard {
	hazards := drift(out.Labels, UseDtype, "with no rows, the labels have another dtype", anyRow(Fn("notna", Col(Values))))
	if out.Order != nil {
		const why = "other values decide the order of equal counts"
		hazards = append(hazards, Hazard{Property: Order, Why: why, SeenBy: out.Order, Input: AnyInput})
	}
	return hazards
}
