package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Aggregate gives one row for each group.
type Aggregate struct {
	noExprs
	pipeline.Grouping
	Outputs []pipeline.Aggregation
	// Rest is the aggregate of every column that is not a key, if there is one.
	Rest string
	// Method is how the script calls its functions: "agg" or "apply".
	Method string
	// Selected are the columns that a function on whole groups is given, or nil for all.
	Selected []pipeline.Name
	// SeriesName is set when the result is a Series, whose one output is Values.
	SeriesName *pipeline.Name
	// AnyOrder is set when built-in aggregates may take a group's rows in any order, as in SQL, and so round either way.
	AnyOrder bool
	// Counts is set for value_counts, whose groups pandas 2 sorts and pandas 3 lists as they first appear.
	Counts bool
}

func (a *Aggregate) Title() string { return "groupby" }

func (a *Aggregate) Traits(n *pipeline.Node) pipeline.Traits {
	mayRaise := func(output pipeline.Aggregation) bool {
		return !n.In().Type(output.Input).Kind.Numeric() && !pipeline.Aggregates[output.Function].TakesAnyKind
	}
	accepts := pipeline.AcceptsNewRows.When(!slices.ContainsFunc(a.Outputs, mayRaise))
	return (pipeline.SkipsOtherColumns | accepts).When(a.Rest == "") | pipeline.OrderVaries.When(a.Counts)
}

func (a *Aggregate) Funcs() []*pipeline.Func {
	var funcs []*pipeline.Func
	for _, output := range a.Outputs {
		if output.Func != nil && !slices.Contains(funcs, output.Func) {
			funcs = append(funcs, output.Func)
		}
	}
	return funcs
}

func (a *Aggregate) Cost() int { return pipeline.CostReshape + pipeline.CostUDF*len(a.Funcs()) }

// outputs lists Outputs and the known columns that Rest stands for.
func (a *Aggregate) outputs(in *pipeline.Schema) []pipeline.Aggregation {
	outputs := slices.Clone(a.Outputs)
	for _, name := range in.Names() {
		if a.Rest != "" && !slices.Contains(a.Keys, name) {
			outputs = append(outputs, pipeline.Aggregation{Name: name, Function: a.Rest, Input: name})
		}
	}
	return outputs
}

func (a *Aggregate) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := keyed(&a.Grouping, in[0])
	out.Open = a.Rest != "" && in[0].Open
	out.Series, out.SeriesName = a.SeriesName != nil, a.SeriesName
	for _, output := range a.outputs(in[0]) {
		t, _ := pipeline.AggregateType(output.Function, in[0].Type(output.Input))
		if output.Func != nil {
			t = pipeline.ResultType(output.Value.PyTypes)
			if a.Method == "apply" && len(a.Outputs) > 1 {
				t = a.fieldType(output)
			} else if a.Method != "apply" {
				t = t.MappedFrom(in[0].Type(output.Input)).InPlaceOf(in[0].Type(output.Input))
			}
		} else if output.Function == "size" {
			t = pipeline.TypeOf(pipeline.Int)
		}
		if listsUnobserved(&a.Grouping, in[0]) {
			t = t.Padded()
		}
		out.Columns = append(slices.Clip(out.Columns), &pipeline.Column{Name: output.Name, Type: t, Unsure: !in[0].Has(output.Input) && a.Rest != ""})
	}
	return out
}

// fieldType allows for pd.Series({...}) turning its ints into floats when all its entries are numbers.
func (a *Aggregate) fieldType(output pipeline.Aggregation) pipeline.Type {
	t := pipeline.ResultType(output.Value.PyTypes)
	if t.Kind.Numeric() && t.Kind != pipeline.Float {
		t.Kind, t.Dtype = pipeline.Number, ""
	}
	return t
}

// Requires leaves out what the functions see of their groups, which their bodies say.
func (a *Aggregate) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	var required pipeline.Required
	if a.Rest != "" {
		required = out.Map(func(seen pipeline.Seen) pipeline.Seen {
			if seen.Use&pipeline.UseValue == 0 {
				return seen
			}
			seen, _ = pipeline.AggregateUse(a.Rest, pipeline.Type{}, seen.Plus(pipeline.Seen{By: n}))
			return seen
		})
		required.Labels, required.Order = pipeline.Seen{}, nil
		if !pipeline.Aggregates[a.Rest].OrderFree {
			required.Order = n
		}
		seeSummedTogether(a.Rest, n, &required)
	}
	required.Require(0, n, a.Selected...)
	for _, output := range a.Outputs {
		seen, ordered := pipeline.AggregateUse(output.Function, n.In().Type(output.Input), pipeline.Seen{Use: pipeline.UseRequired, By: n}.Plus(out.Of(output.Name)))
		if output.Input != "" {
			required.Add(output.Input, seen.Plus(pipeline.Seen{Use: pipeline.UseRequired, By: n}))
		}
		if ordered && (!a.AnyOrder || output.Func != nil) {
			required.SeeOrder(n)
		}
	}
	seeKeys(&a.Grouping, n, out, &required)
	return []pipeline.Required{required}
}

func (a *Aggregate) Class(n *pipeline.Node) pipeline.Class {
	if listsUnobserved(&a.Grouping, n.In()) {
		return pipeline.Barrier{Why: unobservedCategories}
	}
	for _, f := range a.Funcs() {
		if !f.Pure {
			return impure(f)
		}
	}
	class := pipeline.PerGroup{Keys: a.Keys, Cell: keyCell(&a.Grouping, n.In()), Summarizes: true, Grouping: &a.Grouping}
	if a.Rest == "" || !n.In().Open {
		class.Outputs = a.outputs(n.In())
	}
	return class
}

func (a *Aggregate) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	if a.AnyOrder && declared(n) {
		return numberedGroups(&a.Grouping, out)
	}
	hazards := groupingHazards(&a.Grouping, n, out)
	grouped := a.Grouped(n.In())
	var summed []*pipeline.Expr
	var seenBy *pipeline.Node
	means := false
	if n.In().Open && pipeline.Rounds(a.Rest, n.In().Rest) {
		summed = append(summed, nil)
	}
	for _, output := range a.outputs(n.In()) {
		seen, input := out.Of(output.Name), n.In().Type(output.Input)
		if seen.Use&pipeline.UseValue != 0 && pipeline.Rounds(output.Function, input) {
			summed, seenBy, means = append(summed, pipeline.Col(output.Input)), seen.By, means || pipeline.Aggregates[output.Function].Averages
		}
		hazards = append(hazards, pipeline.Widening(output.Function, input, seen)...)
		switch t, _ := pipeline.AggregateType(output.Function, input); {
		case output.Func == nil && (t.Kind == pipeline.Unknown && !input.Plain || t.Kind == pipeline.Text && !input.NotNull):
			hazards = append(hazards, pipeline.DtypeHazard(seen, pipeline.UseClass|pipeline.UseKind|pipeline.UseDtype, "the dtype of "+output.Function+" depends on the groups", nil)...)
		case output.Func != nil:
			why := "the dtype of what " + output.Func.Name + " returns depends on the groups that it gets"
			hazards = append(hazards, a.resultHazards(n, output, seen, why)...)
			if a.Method == "apply" {
				if len(a.Outputs) > 1 && pipeline.ResultDrift(output.Value.PyTypes) != 0 {
					hazards = append(hazards, pipeline.DtypeHazard(out.Any(), pipeline.UseRepresentation, why, nil)...)
				}
				if output.Value.PyTypes&pipeline.PyNone != 0 && len(a.Outputs) == 1 {
					hazards = append(hazards, pipeline.Hazard{
						Property: pipeline.EmptyFrame, Input: pipeline.AnyInput, OfNoValue: true,
						Why: "if every group gives None, apply gives a result of another shape",
					})
				}
				hazards = append(hazards, pipeline.NeedsRow("with no group, apply gives a result of another shape", grouped...)...)
				continue
			}
			if input.Logic != pipeline.NaNLogic || !input.Plain || input.Narrow {
				// pandas casts the results back to such a dtype if they all fit.
				hazards = append(hazards, pipeline.DtypeHazard(seen, pipeline.UseRepresentation, why, nil)...)
			}
			hazards = append(hazards, pipeline.EmptyResultHazards(output.Func, input, output.Value.PyTypes, seen, grouped...)...)
		}
	}
	apart := a.Rest == "" && (len(a.Outputs) == 1 || a.Method == "agg")
	return append(hazards, a.RoundingHazards(n.In(), summed, means, apart, seenBy)...)
}

// seeSummedTogether keeps all floats of a frame whose every column is summed: a NaN in one decides how the others are.
func seeSummedTogether(function string, n *pipeline.Node, required *pipeline.Required) {
	for _, column := range n.In().Columns {
		if pipeline.Rounds(function, column.Type) {
			required.Add(column.Name, pipeline.Seen{Use: pipeline.UseWritten, By: n})
		}
	}
	if n.In().Open && pipeline.Rounds(function, n.In().Rest) {
		required.AddAll(pipeline.Seen{Use: pipeline.UseWritten, By: n})
	}
}

// Together reports whether one call aggregates several columns, as groupby(k)[["x", "y"]].max() does.
// pandas then stores them in one block, which a later sum can tell.
func (a *Aggregate) Together() bool {
	differs := func(output pipeline.Aggregation) bool {
		return output.Name != output.Input || output.Func != nil || output.Function != a.Outputs[0].Function
	}
	return a.Method == "" && len(a.Outputs) > 1 && !slices.ContainsFunc(a.Outputs, differs)
}
