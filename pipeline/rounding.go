package pipeline

import (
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
	// Full is set where the rows are known to be sorted by key. If these columns have no null, both runs add pairwise.
	Full []*Expr
}

// SortedSums is the reason for a guard on Sums.Full.
const SortedSums = "in pandas 3.1, any NaN changes how sorted rows are summed"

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
	aggregate := Aggregates[function]
	wide := aggregate.Averages && (input.Dtype == "" || strings.HasSuffix(input.Dtype, "64"))
	exact := input.Kind == Int && input.NotNull && !wide || input.Kind == Bool || input.Kind != Unknown && !input.Kind.Numeric()
	picksZero := (function == "min" || function == "max") && input.Rounded
	return (aggregate.Accumulates && aggregate.Calls != 0 || aggregate.Averages || picksZero) && !exact && input.Logic != NALogic
}
