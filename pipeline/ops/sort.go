package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Sort orders the rows.
type Sort struct {
	noExprs
	Keys []pipeline.SortKey
	// Stable is set when the script asks for a stable algorithm.
	Stable bool
	// AnyTies is set when rows that tie may come in any order, as in SQL.
	AnyTies bool
}

func (*Sort) Title() string { return "sort" }

func (*Sort) Traits(*pipeline.Node) pipeline.Traits {
	return tame | pipeline.NoRepeats | pipeline.CopiesCells
}

func (*Sort) Cost() int { return pipeline.CostReshape }

func (*Sort) Class(*pipeline.Node) pipeline.Class { return eachRow(pipeline.Col) }

func (s *Sort) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := in[0].Clone()
	out.SortedBy = &s.Keys[0]
	return out
}

// total reports whether no two rows of the input can tie.
func (s *Sort) total(input *pipeline.Node) bool {
	var keys []pipeline.Name
	for _, key := range s.Keys {
		keys = append(keys, key.Column)
	}
	return tellRowsApart(keys, input)
}

// tellRowsApart reports whether no two rows agree in some columns, since those are unique labels or a grouping's keys.
func tellRowsApart(columns []pipeline.Name, n *pipeline.Node) bool {
	lacks := func(name pipeline.Name) bool { return !slices.Contains(columns, name) }
	var levels []pipeline.Name
	for i := range n.Schema.Index {
		levels = append(levels, pipeline.Level(i))
	}
	if n.Schema.UniqueLabels && levels != nil && !slices.ContainsFunc(levels, lacks) {
		return true
	}
	if a, ok := n.Op.(*Aggregate); ok {
		return a.Flat && !slices.ContainsFunc(a.Keys, lacks)
	}
	if len(n.Inputs) != 1 || !n.Is(pipeline.NoRepeats) {
		return false
	}
	var sources []pipeline.Name
	for _, name := range columns {
		if cell, _ := n.CellOf(name); cell != nil && cell.Form == pipeline.ColumnRef {
			sources = append(sources, pipeline.Name(cell.Name))
		}
	}
	return sources != nil && tellRowsApart(sources, n.Inputs[0])
}

func (s *Sort) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	for _, key := range s.Keys {
		// The dtype picks the algorithm, and with it the order of ties.
		required.Require(pipeline.UseShown, n, key.Column)
	}
	if s.AnyTies || s.total(n.Inputs[0]) {
		required.Order = nil
	}
	return []pipeline.Required{required}
}

func (s *Sort) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	if s.Stable || s.AnyTies || len(s.Keys) > 1 || s.total(n.Inputs[0]) {
		return nil
	}
	return tieHazards(n, out, s.Keys[0].Column, "a sort on one key is unstable, so other rows decide the order of ties")
}

// tieHazards covers an order in which rows with an equal key may trade places.
func tieHazards(n *pipeline.Node, out pipeline.Required, key pipeline.Name, why string) []pipeline.Hazard {
	others := out.Clone()
	if kind := n.In().Type(key).Kind; !key.IsLevel() && kind != pipeline.Unknown && kind != pipeline.List {
		others.Set(key, pipeline.Seen{})
	}
	if out.Order == nil || (others.Any().Use|others.Labels.Use)&pipeline.UseValue == 0 {
		return nil
	}
	return []pipeline.Hazard{{Property: pipeline.Order, Why: why, SeenBy: out.Order, Input: pipeline.AnyInput}}
}
