package tables

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
)

// Sharing records that t may be a view of the memory of base.
func (t *Table) Sharing(base *Table) *Table {
	t.Base = base
	return t
}

func (t *Table) shares(other *Table) bool {
	for ; t != nil; t = t.Base {
		if t == other {
			return true
		}
	}
	return false
}

// MarkChanged records a change in place, also for the tables that t may be.
func (t *Table) MarkChanged(time int) {
	if t.changedAt != time {
		t.changedAt = time
		for _, source := range t.TakenFrom {
			source.MarkChanged(time)
		}
	}
}

func (t *Table) mayBe(other *Table, seen map[*Table]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	return t == other || slices.ContainsFunc(t.Twins, func(twin *Table) bool { return twin.mayBe(other, seen) })
}

// Table is a DataFrame, a Series or an array. Its cell holds a view.
type Table struct {
	State *interp.Cell
	// Escaped is set once unknown code may hold it, and Epoch is when its content was last known.
	Escaped bool
	Epoch   int
	// Base is the table whose memory it may share, and Column the one that it shows.
	Base   *Table
	Column pipeline.Name
	// TakenAt is what base was when the column was taken.
	TakenAt *pipeline.Node
	// selection is the step that picked its columns, once it has been changed in place.
	selection *pipeline.Node
	// slice is the step that may have made it a slice of another table, once it has been changed in place.
	slice *pipeline.Node
	// Twins may be the same object.
	Twins []*Table
	// Leaked are the columns whose memory unknown code may hold.
	Leaked []pipeline.Name
	// Pending is set for a result that is not in the plan yet, since what follows may give it a better model.
	Pending pendingResult
	// TakenFrom are the tables that it may be.
	TakenFrom []*Table
	// changedAt is when it was last changed in place. 0 is never.
	changedAt int
	// Optional is set when the variable that holds it may hold None.
	Optional bool
	// Used is set once a Series has gone into a step or another Series.
	Used bool
	// ByAttribute is set for a column that was written as an attribute.
	ByAttribute bool
	// Attribute is the name under which it was taken from a table that is not modelled.
	Attribute string
	// LabelsOf is the table whose index it is.
	LabelsOf *Table
	// ListsLabels is set for a Series of row labels that is not modelled.
	ListsLabels bool
}

// Parts is empty, since a table holds no other object.
func (*Table) Parts() []interp.Value { return nil }

// MayBeNone implements interp.Table.
func (t *Table) MayBeNone() bool { return t.Optional }

// IsColumn implements interp.Table.
func (t *Table) IsColumn() bool { return t.Base != nil && t.Column != "" }

// IsUnread implements interp.Table.
func (t *Table) IsUnread() bool {
	v, _ := t.State.Value.(View)
	return !t.Used && v.Expr != nil && !v.Whole()
}

// pendingResult is the content of a table that is not in the plan yet.
type pendingResult interface {
	// Unmodelled adds it as a step of which little is known.
	Unmodelled() View
}
