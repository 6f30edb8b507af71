package pipeline

import (
	"slices"
	"strings"
)

// Sums is what a guard needs to know of the float sums of a grouping.
//
// From 3.1 on, pandas adds a group's values pairwise if all rows are sorted by key and none is NaN,
// and with compensation otherwise. The two differ in the last digits, so rows of other groups decide a sum.
// Both runs compensate if the rows that stay are unsorted, and neither rounds if the values are ints.
type Sums struct {
	// Keys are those of the grouping. They are nil where the order of the rows says nothing of it.
	Keys []*Expr
	// Values are the summed columns, or nil unless all may be ints.
	Values []*Expr
	// Small is set if a mean is taken. It adds ints as floats, which round once their sum reaches 2**53.
	Small bool
}

// SmallInt bounds ints so that 500 million of them add up to an exact float.
const SmallInt = "2**24"

// Exprs lists all that the guard may read.
func (s *Sums) Exprs() []*Expr {
	switch {
	case s == nil:
		return nil
	case s.Keys != nil:
		return s.Keys
	}
	return s.Values
}

// Rounds reports whether an aggregate of a column depends on how its values are added.
// The two ways also pick another of 0.0 and -0.0 as the least or greatest.
func Rounds(function string, input Type) bool {
	wide := function == "mean" && (input.Dtype == "" || strings.HasSuffix(input.Dtype, "64"))
	exact := input.Kind == Int && input.NotNull && !wide || input.Kind == Bool || input.Kind != Unknown && !input.Kind.Numeric()
	picksZero := (function == "min" || function == "max") && input.Rounded
	return (function == "sum" || function == "mean" || function == "prod" || picksZero) && !exact && input.Logic != NALogic
}

// seeSummedTogether keeps all floats of a frame whose every column is summed: a NaN in one decides how the others are.
func seeSummedTogether(function string, n *Node, required *Required) {
	for _, column := range n.In().Columns {
		if Rounds(function, column.Type) {
			required.Add(column.Name, Seen{UseWritten, n})
		}
	}
	if n.In().Open && Rounds(function, n.In().Rest) {
		required.AddAll(Seen{UseWritten, n})
	}
}

// roundingHazards covers the seen sums of the given values.
func (g *Grouping) roundingHazards(in *Schema, values []*Expr, means bool, seenBy *Node) []Hazard {
	if len(values) == 0 {
		return nil
	}
	const why = "pandas 3.1 rounds a group's sum differently if the rows are sorted by key"
	sums := &Sums{Small: means}
	if !g.Unsorted && !slices.ContainsFunc(g.Keys, Name.IsLevel) {
		sums.Keys = Cols(g.Keys)
	}
	if !slices.ContainsFunc(values, func(e *Expr) bool { return e == nil || e.TypeIn(in).Kind == Float }) {
		sums.Values = values
	}
	hazard := Hazard{Property: Rounding, Why: why, SeenBy: seenBy, Input: AnyInput}
	switch {
	case sums.Keys != nil:
		hazard.Repair = &Repair{Kind: KeepAny, Exprs: (&Grouping{Keys: g.Keys}).Grouped(in), Sums: sums, Why: why}
	case sums.Values != nil:
		hazard.Repair = &Repair{Kind: KeepAny, Sums: sums, Why: why}
	}
	return []Hazard{hazard}
}
