package ops

import (
	"slices"

	"magicpush/pipeline"
)

// With no rows, frame[mask] takes a mask of another dtype than bool for a list of columns, and gives a frame with none.

// MayPickColumns reports whether that can happen to a mask over the result of n.
func MayPickColumns(mask *pipeline.Expr, n *pipeline.Node) bool {
	test, _ := pipeline.Atom(mask)
	t := test.TypeIn(n.Schema)
	switch {
	case t.Logic == pipeline.NALogic, test.Is("astype"), test.Form == pipeline.Call && !pipeline.Functions[test.Name].Passes, test.Form == pipeline.Whole, test.Fixed():
		return false
	case test.Form == pipeline.Apply, test.Is("map"):
		return true
	case test.Form != pipeline.ColumnRef:
		return t.Dtype != "bool"
	}
	for {
		cell, input := n.CellOf(pipeline.Name(test.Name))
		switch _, reads := n.Op.(*Read); {
		case reads:
			return t.Dtype != "bool"
		case cell == nil:
			return t.Dtype != "bool" || len(n.Funcs()) > 0
		case cell.Form != pipeline.ColumnRef:
			return t.Dtype != "bool" && t.Logic == pipeline.NaNLogic || MayPickColumns(cell, input)
		}
		test, n = cell, input
	}
}

// Filter keeps the rows that pass all its Tests.
type Filter struct {
	// Tests are the parts that the source joins with &, each of which can be removed by itself.
	Tests []*pipeline.Expr
	// Brackets is set for frame[mask] where MayPickColumns holds. Any other filter keeps the columns.
	Brackets bool
}

// NewFilter keeps the rows that pass all masks.
func NewFilter(masks ...*pipeline.Expr) *Filter { return &Filter{Tests: slices.Clone(masks)} }

func (f *Filter) Exprs() []*pipeline.Expr { return f.Tests }

// Mask is the whole condition.
func (f *Filter) Mask() *pipeline.Expr { return pipeline.And(f.Exprs()...) }

func (*Filter) Title() string { return "filter" }

func (*Filter) Traits(*pipeline.Node) pipeline.Traits {
	return inPlace | pipeline.Evaluates | pipeline.Filters
}

func (f *Filter) Cost() int { return f.Mask().Cost() }

func (f *Filter) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := in[0].Clone()
	for _, test := range pipeline.Conjuncts(f.Mask()) {
		if !test.Is("notna") {
			continue
		}
		if name, ok := test.Args[0].Column(); ok && !name.IsLevel() && out.Has(name) {
			t, sorted := out.Type(name), out.SortedBy
			t.NotNull = true
			out = out.With(name, t)
			out.SortedBy = sorted
		}
	}
	return out
}

func (f *Filter) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	for _, mask := range f.Exprs() {
		mask.Observe(n.In(), pipeline.Seen{Use: pipeline.MaskUse(mask), By: n}, n, &required)
	}
	return []pipeline.Required{required}
}

func (f *Filter) Class(n *pipeline.Node) pipeline.Class {
	if class := crossRowClass(f.Mask(), n.In(), pipeline.Col, false); class != nil {
		return class
	}
	return pipeline.RowLocal{Cases: []pipeline.Case{{When: f.Mask(), Cell: pipeline.Col}}, Drops: true}
}

func (f *Filter) Hazards(n *pipeline.Node, _ pipeline.Required) []pipeline.Hazard {
	var hazards []pipeline.Hazard
	for _, mask := range f.Exprs() {
		hazards = append(hazards, mask.HazardsIn(n, n.In(), pipeline.Seen{Use: pipeline.MaskUse(mask), By: n})...)
	}
	if f.Brackets && f.Mask().TypeIn(n.In()).Dtype != "bool" {
		hazards = append(hazards, pipeline.NeedsRow("with no rows, a mask of objects picks no columns")...)
	}
	return hazards
}
