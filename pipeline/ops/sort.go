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

// total reports whether no two rows can tie.
func (s *Sort) total(in *pipeline.Schema) bool {
	for i := range in.Index {
		if !slices.ContainsFunc(s.Keys, func(key pipeline.SortKey) bool { return key.Column == pipeline.Level(i) }) {
			return false
		}
	}
	return in.UniqueLabels && in.Index != nil
}

func (s *Sort) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	for _, key := range s.Keys {
		// The dtype picks the algorithm, and with it the order of ties.
		required.Require(pipeline.UseShown, n, key.Column)
	}
	if s.total(n.In()) {
		required.Order = nil
	}
	return []pipeline.Required{required}
}

func (s *Sort) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	if s.Stable || len(s.Keys) > 1 || s.total(n.In()) {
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
