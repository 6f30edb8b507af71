package pipeline

import "slices"

// Traits are what a step is known to do, or not to do. The empty set is the cautious answer.
type Traits uint32

// What a step is.
const (
	// Idle gives its input as it is.
	Idle Traits = 1 << iota
	// Evaluates computes its Exprs over the rows of its first input, and nothing else in it can raise.
	Evaluates
	// StoresResult puts the value of its one expression into a column.
	StoresResult
	// Filters keeps the rows that pass all its Exprs.
	Filters
	// HoldsFilter is a Place, with or without a filter in it.
	HoldsFilter
	// StacksResults concatenates the tables that its function returns.
	StacksResults
	// FromCaller is a table that a function is given. It is no output when nothing reads it.
	FromCaller
	// NeedsNoRow only evaluates expressions whose values nothing sees.
	NeedsNoRow
	// CountsRows gives the number of its input's rows.
	CountsRows
	// ListsValues gives the set of a column's values, for isin.
	ListsValues
	// Display is a look at a table that the user lets change, if anything else uses the table.
	Display
	// JustRows is an output of nothing but the rows, so that the user can let their order or labels change.
	JustRows
	// Remote is a source that loads each row at such a cost that any table's keys are worth sending to it.
	Remote

	// Declares is a source of a SQL query. The steps below it give every column its declared dtype.
	Declares
	// NeverRaises on any input.
	NeverRaises
	// AcceptsNewRows is safe, its Exprs and functions aside, on rows that the original never made.
	AcceptsNewRows
	// AcceptsPartOfGroup only regroups its rows, so that any part of them is as safe as all.
	AcceptsPartOfGroup
	// IgnoresOtherValues cannot raise on the values of a column that it does not name.
	IgnoresOtherValues
	// IgnoresOtherNames cannot raise on the name of such a column either.
	IgnoresOtherNames
	// SkipsOtherColumns does no work on such a column, for which its dtype could matter.
	SkipsOtherColumns

	// KeepsOrder leaves the rows of each input in their order.
	KeepsOrder
	// NoRepeats gives no input row twice in one case.
	NoRepeats
	// CopiesCells makes no value of its own.
	CopiesCells
	// StopsGuards may drop the row that a guard above it has found.
	StopsGuards
	// OrderVaries with the release of pandas, so that no other engine can give it.
	OrderVaries
)

// Is reports whether a step has all the given traits.
func (n *Node) Is(traits Traits) bool { return n.Op.Traits(n)&traits == traits }

// When is t if a condition holds, and else empty.
func (t Traits) When(holds bool) Traits {
	if holds {
		return t
	}
	return 0
}

// Place is an operator at which the source can take a filter.
type Place interface {
	// CanName reports whether an expression can be written there.
	CanName(e *Expr) bool
}

// FilteringSource is a reader that may be able to skip rows.
type FilteringSource interface {
	// CanFilter reports whether it can, and Filtered whether its own arguments do.
	CanFilter() bool
	Filtered() bool
	// Test returns a form of a test that the reader makes exactly as pandas does, or true.
	Test(literal *Expr) *Expr
}

// Context is what the model says of a step only in view of the whole plan.
type Context interface {
	// OfResult adds to what the consumers of a step require of it.
	OfResult(n *Node, out Required) Required
	// OfInputs adds to what it requires of each input. consumer is a step that uses its result.
	OfInputs(n, consumer *Node, out Required, in []Required)
	// Hazards adds to its hazards.
	Hazards(n *Node, out Required) []Hazard
}

// Nameable reports whether an expression needs only those values of the script that a place knows. Nil knows none.
func Nameable(e *Expr, knows func(*Expr) bool) bool {
	if e.Form == Constant && !e.IsNamed() || e.Form == Symbol && knows == nil {
		return true
	}
	if label, ok := e.Origin.(*Expr); ok && e.Form == ColumnRef {
		return Nameable(label, knows)
	}
	if e.Fixed() && knows != nil && knows(e) {
		return true
	}
	switch e.Form {
	case Constant, Variable, Result, Members, Python, Symbol:
		return false
	case Scalar:
		// Its library may be imported further down.
		if knows != nil && !knows(New(Expr{Form: Symbol, Name: e.Name, PyTypes: PyOther})) {
			return false
		}
	}
	return !slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !Nameable(arg, knows) })
}
