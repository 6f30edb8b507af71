package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Pivot spreads the values of one column into columns: pivot_table or, with no Function, pivot.
type Pivot struct {
	Index           []pipeline.Name
	Columns, Values pipeline.Name
	Function        string
	// Fill is fill_value, or nil.
	Fill *pipeline.Expr
}

func (p *Pivot) Title() string {
	if p.Function == "" {
		return "pivot"
	}
	return "pivot_table"
}

func (*Pivot) Traits(*pipeline.Node) pipeline.Traits { return byName | pipeline.AcceptsPartOfGroup }

func (p *Pivot) Exprs() []*pipeline.Expr { return present(p.Fill) }

func (*Pivot) Cost() int { return 2 * pipeline.CostReshape }

func (p *Pivot) grouping() *pipeline.Grouping {
	return &pipeline.Grouping{Keys: p.Index, KeepsNulls: p.Function == ""}
}

func (p *Pivot) cellType(in *pipeline.Schema) pipeline.Type {
	if p.Function == "" {
		return in.Type(p.Values)
	}
	t, _ := pipeline.AggregateType(p.Function, in.Type(p.Values))
	return t
}

func (p *Pivot) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := keyed(p.grouping(), in[0])
	out.Open, out.Rest = true, p.cellType(in[0]).Padded()
	return out
}

func (p *Pivot) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := pipeline.Required{Order: n}
	seeKeys(p.grouping(), n, out, &required)
	required.Require(pipeline.UseAll, n, p.Columns, p.Values)
	return []pipeline.Required{required}
}

func (p *Pivot) Class(n *pipeline.Node) pipeline.Class {
	if listsUnobserved((&pipeline.Grouping{Keys: append([]pipeline.Name{p.Columns}, p.Index...)}), n.In()) {
		return pipeline.Barrier{Why: unobservedCategories}
	}
	return pipeline.PerGroup{Keys: p.Index, Cell: keyCell(p.grouping(), n.In()), Summarizes: true}
}

func (p *Pivot) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	const why = "the columns come from the rows"
	grouped := p.grouping().Grouped(n.In())
	deciding := append([]*pipeline.Expr{pipeline.Col(p.Columns)}, grouped...)
	switch ofNulls := pipeline.Aggregates[p.Function].OfNulls; {
	case p.Function == "", ofNulls == pipeline.GivesValue:
	case ofNulls == pipeline.GivesNull:
		deciding = append(deciding, pipeline.Fn("notna", pipeline.Col(p.Values))) // a column of nulls alone is left out
	default:
		return []pipeline.Hazard{{Property: pipeline.DataColumns, Why: why, Input: pipeline.AnyInput}}
	}
	hazards := []pipeline.Hazard{{Property: pipeline.DataColumns, Why: why, Input: pipeline.AnyInput, Repair: &pipeline.Repair{Kind: pipeline.KeepDistinct, Exprs: deciding, Why: why}}}
	hazards = append(hazards, pipeline.Widening(p.Function, n.In().Type(p.Values), out.Any())...)
	hazards = append(hazards, inferredLevels(p.Index, n.In(), out.Labels)...)
	if pipeline.Rounds(p.Function, n.In().Type(p.Values)) {
		cells := &pipeline.Grouping{Keys: append(slices.Clip(p.Index), p.Columns)}
		hazards = append(hazards, cells.RoundingHazards(n.In(), []*pipeline.Expr{pipeline.Col(p.Values)}, pipeline.Aggregates[p.Function].Averages, false, out.Any().By)...)
	}
	if t := p.cellType(n.In()); !t.HoldsNull() && (p.Fill == nil || p.Fill.PyTypes != pipeline.PyInt) {
		cells := pipeline.Witness(pipeline.Cols(append([]pipeline.Name{p.Columns}, p.Index...))...)
		hazards = append(hazards, pipeline.DtypeHazard(out.Any(), pipeline.UseDigits|pipeline.UseForm|pipeline.UseDtype, "one empty cell makes the ints float", cells)...)
	}
	return hazards
}
