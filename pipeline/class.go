package pipeline

// Aggregation is one result column of a grouping.
type Aggregation struct {
	Name Name
	// Function is a built-in aggregate of Input, unless Func is set.
	Function string
	Input    Name
	Func     *Func
	// Value is what Func computes for this column.
	Value *Expr
}

// SortKey is one key of an order.
type SortKey struct {
	Column     Name
	Descending bool
	NullsFirst bool
}

// Class is a proof class with what its obligations need: Barrier, RowLocal, PerGroup or *Pairing.
type Class interface{ isClass() }

// Barrier lets no filter pass.
type Barrier struct {
	Why string
	// Property is set when the cause is one of those.
	Property Property
}

// RowLocal makes each result row from one input row, by one of its cases.
type RowLocal struct {
	Cases []Case
	// Drops is set when an input row may give no result row.
	Drops bool
	// Stacks is set when the rows of the inputs are put together, and so take their dtypes from all.
	Stacks bool
	// Picks is set when only one of the cases runs.
	Picks bool
	// Selector is set if cases can be left out. It is the result column that tells them apart.
	Selector Name
}

// Case is one way in which an input row gives a result row.
type Case struct {
	Input int
	// When is the mask of the rows that it applies to, or nil for all.
	When *Expr
	// Cell gives a result column in terms of the input row, or nil when that is not known.
	Cell func(Name) *Expr
}

// PerGroup makes the result rows of each group from that group's rows alone.
type PerGroup struct {
	// Keys is empty when all rows are one group.
	Keys []Name
	// Cell gives a result column that is copied from a row of the group, or nil.
	Cell func(Name) *Expr
	// Summarizes is set when a group gives one row, and not some of its own.
	Summarizes bool
	// KeepsAll is set when every input row gives one result row.
	KeepsAll bool
	// Top is the order of which the operator keeps a prefix in each group, if it does.
	Top *SortKey
	// Outputs are the result columns that are computed from the group, if all of them are known.
	Outputs []Aggregation
	// Body is the function whose result table is a group's result.
	Body *Func
	// Grouping is set for groupby with a function or aggregates.
	Grouping *Grouping
}

func (Barrier) isClass() {}

func (RowLocal) isClass() {}

func (PerGroup) isClass() {}
