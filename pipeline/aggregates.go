package pipeline

import (
	"maps"
	"slices"
	"strings"
)

// AggregateCall is a set of the calls that take a built-in aggregate.
type AggregateCall uint8

// The members of AggregateCall.
const (
	// OfGroups is a method of groupby, and a name for its agg and transform.
	OfGroups AggregateCall = 1 << iota
	OfSeries
	OfRolling
	OfPivot

	ofAll = OfGroups | OfSeries | OfRolling | OfPivot
)

// Aggregate describes a function of all the values of a column. The zero of each field is the cautious answer.
type Aggregate struct {
	Calls  AggregateCall
	Result func(input Type) Type
	// Needs is all that it sees of its column, if that is less than its values, its dtype and what is seen of its result.
	Needs Use
	// OrderFree is set when any order of the rows gives the same.
	OrderFree bool
	// TakesAnyKind is set when it cannot raise on a column that holds no numbers.
	TakesAnyKind bool
	// Counts is set when it gives a count, and PicksRow when it gives the value of one of the rows.
	Counts, PicksRow bool
	// Cheap is set when it costs little to compute it twice.
	Cheap bool
	// OfNulls says what it gives for a group that has only nulls.
	OfNulls NullGroup
	// Accumulates is set when it adds or multiplies in the column's own dtype, and Averages when it adds floats.
	Accumulates, Averages bool
}

// NullGroup is what an aggregate gives for nulls alone, and so whether pivot_table has a column for them.
type NullGroup uint8

// With the zero NullGroup, other groups may give null too.
const (
	GivesValue NullGroup = iota + 1
	GivesNull
)

// Aggregates holds the built-in aggregates, and the grouped windows that take their type in the same way.
var Aggregates = map[string]Aggregate{
	"size":     {Calls: OfGroups, Result: tallyType, Needs: UsePresence, OrderFree: true, TakesAnyKind: true, Counts: true, Cheap: true, OfNulls: GivesValue},
	"count":    {Calls: ofAll, Result: tallyType, Needs: UseRead, OrderFree: true, TakesAnyKind: true, Counts: true, Cheap: true, OfNulls: GivesValue},
	"nunique":  {Calls: ofAll &^ OfRolling, Result: tallyType, Needs: UseWritten, OrderFree: true, TakesAnyKind: true, Counts: true, Cheap: true, OfNulls: GivesValue},
	"any":      {Calls: OfGroups | OfSeries, Result: truthType, OrderFree: true},
	"all":      {Calls: OfGroups | OfSeries, Result: truthType, OrderFree: true},
	"min":      {Calls: ofAll, Result: ownType, OrderFree: true, PicksRow: true, Cheap: true, OfNulls: GivesNull},
	"max":      {Calls: ofAll, Result: ownType, OrderFree: true, PicksRow: true, Cheap: true, OfNulls: GivesNull},
	"first":    {Calls: OfGroups | OfPivot, Result: ownType, TakesAnyKind: true, PicksRow: true, OfNulls: GivesNull},
	"last":     {Calls: OfGroups | OfPivot, Result: ownType, TakesAnyKind: true, PicksRow: true, OfNulls: GivesNull},
	"sum":      {Calls: ofAll, Result: totalType, Cheap: true, OfNulls: GivesValue, Accumulates: true},
	"prod":     {Calls: OfGroups | OfSeries, Result: totalType, Accumulates: true},
	"mean":     {Calls: ofAll, Result: statisticType, Cheap: true, OfNulls: GivesNull, Averages: true},
	"median":   {Calls: ofAll, Result: statisticType, OrderFree: true, Cheap: true, OfNulls: GivesNull},
	"std":      {Calls: ofAll, Result: statisticType},
	"var":      {Calls: ofAll, Result: statisticType},
	"sem":      {Calls: OfGroups | OfSeries, Result: statisticType},
	"skew":     {Calls: OfGroups | OfSeries, Result: statisticType},
	"quantile": {Result: statisticType},

	"cumcount":   {Result: tallyType},
	"cummin":     {Result: ownType},
	"cummax":     {Result: ownType},
	"cumsum":     {Result: totalType, Accumulates: true},
	"cumprod":    {Result: totalType, Accumulates: true},
	"pct_change": {Result: statisticType},
	"rank":       {Result: func(input Type) Type { return floatType(nil, []Type{input}) }},
	"diff":       {Result: differenceType},
}

// Takes reports whether a call takes the named aggregate.
func (call AggregateCall) Takes(name string) bool { return Aggregates[name].Calls&call != 0 }

// Names lists the aggregates that a call takes.
func (call AggregateCall) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(Aggregates)), func(name string) bool { return !call.Takes(name) })
}

func tallyType(input Type) Type {
	t := TypeOf(Int)
	if input.Logic != NaNLogic {
		t.Dtype, t.Logic = "", EitherLogic
	}
	return t
}

func truthType(input Type) Type { return maskType(nil, []Type{input}) }

func ownType(input Type) Type { return input }

func totalType(input Type) Type {
	switch {
	case input.Kind == Bool && input.NotNull:
		return TypeOf(Int)
	case input.Kind == Bool:
		input.Kind, input.Dtype = Number, ""
	case !input.Kind.Numeric():
		return Type{}
	case !strings.HasSuffix(input.Dtype, "64"):
		input.Dtype = ""
	}
	return input
}

func statisticType(input Type) Type {
	if input.Kind.Numeric() || input.Kind == Bool || input.Plain && input.Guessed && input.Kind == Unknown {
		return floatType(nil, []Type{input})
	}
	return Type{}
}

func differenceType(input Type) Type {
	if input.Kind == Bool {
		return Type{}
	}
	t := statisticType(input)
	if t.Kind == Float && input.Kind != Float && input.Logic != NaNLogic {
		t.Kind = Number // nullable ints stay ints
	}
	return t
}

// AggregateType is the type of a built-in aggregate of a column, and whether the aggregate is known.
func AggregateType(function string, input Type) (Type, bool) {
	aggregate, known := Aggregates[function]
	if !known {
		return Type{}, false
	}
	return aggregate.Result(input), true
}

// AggregateUse is what a built-in aggregate sees of its column, and whether it sees the order of the rows.
func AggregateUse(function string, input Type, result Seen) (Seen, bool) {
	aggregate := Aggregates[function]
	if aggregate.Needs != 0 {
		return Seen{aggregate.Needs, result.By}, !aggregate.OrderFree
	}
	exact := function == "sum" && (input.Kind == Int || input.Kind == Bool)
	return result.Plus(Seen{UseTyped, result.By}), !aggregate.OrderFree && !exact
}

// Widening is the hazard of a grouped sum or product of narrow ints. Unless it widens, later arithmetic wraps.
func Widening(function string, input Type, seen Seen) []Hazard {
	if !input.Narrow || !Aggregates[function].Accumulates {
		return nil
	}
	return DtypeHazard(seen, UseWidth|UseDtype, "a sum of narrow ints widens if any group overflows", nil)
}
