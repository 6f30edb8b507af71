package ops

import (
	"slices"

	"magicpush/pipeline"
)

// GroupApply runs a function that returns a table on each group, and stacks the results under the keys.
type GroupApply struct {
	noExprs
	pipeline.Grouping
	Func *pipeline.Func
	// Selected is as in Aggregate. With Series set, its one column is given as a Series.
	Selected []pipeline.Name
	Series   bool
}

func (*GroupApply) Title() string { return "groupby.apply" }

func (*GroupApply) Traits(*pipeline.Node) pipeline.Traits { return tame | pipeline.StacksResults }

func (*GroupApply) Cost() int { return pipeline.CostReshape + pipeline.CostUDF }

func (g *GroupApply) Funcs() []*pipeline.Func { return []*pipeline.Func{g.Func} }

func (g *GroupApply) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := g.Func.Table.Schema.Clone()
	out.UniqueLabels, out.SortedBy, out.SeriesName = false, nil, nil
	if out.Index != nil {
		out.Index = append(keyed(&g.Grouping, in[0]).Index, out.Index...)
	}
	return out
}

// Requires leaves out what the function sees of its group, which its body says.
func (g *GroupApply) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	var required pipeline.Required
	required.Require(0, n, g.Selected...)
	seeKeys(&g.Grouping, n, out, &required)
	return []pipeline.Required{required}
}

func (g *GroupApply) Class(n *pipeline.Node) pipeline.Class {
	switch {
	case listsUnobserved(&g.Grouping, n.In()):
		return pipeline.Barrier{Why: unobservedCategories}
	case !g.Func.Pure:
		return impure(g.Func)
	}
	return pipeline.PerGroup{Keys: g.Keys, Cell: keyCell(&g.Grouping, n.In()), Summarizes: true, Body: g.Func, Grouping: &g.Grouping}
}

func (g *GroupApply) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	hazards := pipeline.NeedsRow("with no group, apply gives a result of another shape", g.Grouped(n.In())...)
	hazards = slices.Concat(hazards, inferredLevels(g.Keys, n.In(), out.Labels), nestedLabels(g.Func.Table.Schema.Index, out.Labels))
	if columnsVary(g.Func) {
		hazards = append(hazards, pipeline.Hazard{Property: pipeline.DataColumns, Why: "the columns that " + g.Func.Name + " returns depend on the groups that it gets", Input: pipeline.AnyInput})
	}
	// The stacked result takes the widest of the groups' dtypes.
	if DtypesVary(g.Func, out.Map(pipeline.Seen.Mixed)) {
		hazards = append(hazards, pipeline.DtypeHazard(out.Any(), pipeline.UseRepresentation, "the dtypes that "+g.Func.Name+" returns depend on the groups that it gets", nil)...)
	}
	return hazards
}

// DtypesVary reports whether the tables in a function of a group may have other dtypes for one group than for the next.
func DtypesVary(f *pipeline.Func, seen pipeline.Required) bool {
	return slices.ContainsFunc(f.Body, func(step *pipeline.Node) bool {
		hazards := step.Op.Hazards(step, seen)
		switch op := step.Op.(type) {
		case *Choice:
			return !picksAmong(step, func(a, b *pipeline.Column) bool {
				return a == b || pipeline.SameDtype(a.Type, b.Type) && a.Type.Kind != pipeline.Category
			})
		case *Method:
			return op.Passes || op.Result.Series || f.Table != nil
		case *Reduce:
			for _, e := range op.Exprs() {
				hazards = append(hazards, e.HazardsIn(step, step.In(), seen.Any())...)
			}
		}
		return slices.ContainsFunc(hazards, func(h pipeline.Hazard) bool { return h.Property == pipeline.Dtypes })
	})
}

// columnsVary reports whether a function may return other columns or levels for one group than for the next.
func columnsVary(f *pipeline.Func) bool {
	sources := map[*pipeline.Node]bool{f.Table: true}
	for _, step := range slices.Backward(f.Body) {
		if !sources[step] {
			continue
		}
		switch op := step.Op.(type) {

		case *Choice:
			if !picksAmong(step, func(a, b *pipeline.Column) bool { return a.Name == b.Name }) {
				return true
			}
		case *Method:
			if !op.Passes && !step.Schema.Series {
				return true
			}
		case *Pivot, *Unstack, *Dummies:
			return true
		}
		for _, input := range step.Inputs {
			sources[input] = true
		}
	}
	return false
}

// picksAmong reports whether the inputs of a Choice agree, column by column and level by level.
func picksAmong(n *pipeline.Node, agree func(a, b *pipeline.Column) bool) bool {
	first := n.In()
	return !slices.ContainsFunc(n.Inputs[1:], func(input *pipeline.Node) bool {
		other := input.Schema
		return !slices.EqualFunc(first.Columns, other.Columns, agree) || !slices.EqualFunc(first.Index, other.Index, agree)
	})
}
