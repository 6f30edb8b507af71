package rel

import (
	"math/big"
	"reflect"
	"slices"
	"strings"

	"magicpush/pipeline"
)

// Column is one column of one relation. Its Name is only a hint.
type Column struct {
	Name string
	Type Type
}

// The operators that are no function of a plan. Any other Op is the name of one, or of a comparison.
// Those give null for a null, but for the plan's greatest, least and row.
const (
	Constant  = "constant"
	Reference = "column"
	// Same is its argument under another type that is held alike.
	Same     = "same"
	And      = "and"
	Or       = "or"
	Not      = "not"
	IsNull   = "is null"
	IsTrue   = "is true"
	Coalesce = "coalesce"
	// Case has a condition, its value and the value for all other rows.
	Case = "case"
	// NotDistinct is = that takes two nulls for equal.
	NotDistinct = "not distinct"
	// In looks its first argument up among the others, which are constants and not null.
	In = "in"
	// Member is true if its argument is in the one column of Query, and else false.
	Member = "member"
	// Call runs Routine.
	Call = "call"
	// Aggregation and WindowCall have a Name.
	Aggregation = "aggregate"
	WindowCall  = "window"
	// These are subqueries. Any compares its arguments with the columns of Query, by the operator Name.
	Scalar = "scalar"
	Exists = "exists"
	Any    = "any"
)

// Expr is an expression with SQL's three-valued logic.
type Expr struct {
	Op   string
	Type Type
	Args []*Expr
	// Value is nil, bool, int64 for a whole number, *big.Rat for another Numeric, float64, string, time.Time or Span.
	Value   any
	Column  *Column
	Name    string
	Query   *Node
	Routine *Routine
	Window  *Window
	// Site tells apart the calls of a function that may give another value each time.
	Site int
	At   pipeline.Position
}

// Window is what follows OVER. The expressions of its partition and then of its order are the last of Args.
type Window struct {
	Partition int
	Order     []Direction
	Unit      string
	// Start and End are an int64 or a float64, negative before the current row, or nil for no bound.
	Start, End any
	// Count is the number that lag, ntile and nth_value take.
	Count int64
}

// Direction is how one key sorts.
type Direction struct{ Descending, NullsFirst bool }

// Routine is a function that Python or a server runs.
type Routine struct {
	Name, Source string
	Support      []string
	Immutable    bool
	Remote       bool
	// Empty gives the value of an aggregate for no rows, if that may be other than null.
	Empty *Routine
}

// The constants of logic.
var (
	True  = Const(true, Of(Bool))
	False = Const(false, Of(Bool))
)

// Const is a constant.
func Const(value any, t Type) *Expr { return &Expr{Op: Constant, Type: t, Value: value} }

// Integer is a constant of the type bigint.
func Integer(value int64) *Expr { return Const(value, Of(BigInt)) }

// Word is a constant of the type text.
func Word(value string) *Expr { return Const(value, Of(Text)) }

// Null is the null of a type.
func Null(t Type) *Expr { return Const(nil, t) }

// Ref reads a column.
func Ref(column *Column) *Expr { return &Expr{Op: Reference, Type: column.Type, Column: column} }

// Refs is Ref for each column.
func Refs(columns []*Column) []*Expr { return Map(columns, Ref) }

// Apply builds an expression.
func Apply(op string, t Type, args ...*Expr) *Expr { return &Expr{Op: op, Type: t, Args: args} }

// Test builds an expression of the type boolean.
func Test(op string, args ...*Expr) *Expr { return Apply(op, Of(Bool), args...) }

// All joins tests by AND.
func All(tests ...*Expr) *Expr { return connect(And, True, tests) }

// Either joins tests by OR.
func Either(tests ...*Expr) *Expr { return connect(Or, False, tests) }

func connect(op string, neutral *Expr, tests []*Expr) *Expr {
	var kept []*Expr
	for _, test := range tests {
		for _, part := range test.Parts(op) {
			if part.Op == Constant && part.Value == !neutral.Value.(bool) {
				return part
			}
			if !part.Equal(neutral) && !slices.ContainsFunc(kept, part.Equal) {
				kept = append(kept, part)
			}
		}
	}
	if len(kept) > 1 {
		return Test(op, kept...)
	}
	return append(kept, neutral)[0]
}

// Parts lists what an expression joins by And or by Or.
func (e *Expr) Parts(op string) []*Expr {
	if e.Op == op {
		return e.Args
	}
	return []*Expr{e}
}

// Negate is NOT.
func Negate(test *Expr) *Expr {
	if value, known := test.Value.(bool); known {
		return Const(!value, test.Type)
	}
	if test.Op == Not {
		return test.Args[0]
	}
	return Test(Not, test)
}

// Known is IS NOT NULL.
func Known(e *Expr) *Expr { return Negate(Test(IsNull, e)) }

// Only is a value where a test is true, and else null.
func Only(test, value *Expr) *Expr { return Apply(Case, value.Type, test, value, Null(value.Type)) }

// IsNull reports whether e is the constant NULL.
func (e *Expr) IsNull() bool { return e.Op == Constant && e.Value == nil }

// IsSubquery reports whether e is one that no plan can hold yet.
func (e *Expr) IsSubquery() bool { return e.Query != nil && e.Op != Member }

// Equal reports whether two expressions are sure to have one value.
func (e *Expr) Equal(other *Expr) bool {
	if e == other {
		return true
	}
	sameValue := e.Value == other.Value
	if a, ok := e.Value.(*big.Rat); ok {
		b, ok := other.Value.(*big.Rat)
		sameValue = ok && a.Cmp(b) == 0
	}
	return sameValue && e.Op == other.Op && e.Type == other.Type && e.Column == other.Column && e.Name == other.Name &&
		e.Query == other.Query && e.Routine == other.Routine && e.Site == other.Site &&
		(e.Window == other.Window || reflect.DeepEqual(e.Window, other.Window)) &&
		slices.EqualFunc(e.Args, other.Args, (*Expr).Equal)
}

// Has reports whether a test holds for e or a part of it. It does not enter subqueries.
func (e *Expr) Has(test func(*Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Has(test) })
}

// HasOp reports whether a part of e has one of the operators.
func (e *Expr) HasOp(ops ...string) bool {
	return e.Has(func(part *Expr) bool { return slices.Contains(ops, part.Op) })
}

// MayFail reports whether the operator of e itself can raise on some values, or is a user's function.
func (e *Expr) MayFail() bool {
	if !strings.HasPrefix(e.Op, "sql.") {
		return e.Op == Call || e.Op == Scalar
	}
	last := pipeline.Col("")
	if value, ok := e.Args[len(e.Args)-1].Value.(int64); ok {
		last = pipeline.Const(value)
	}
	return pipeline.Functions[e.Op].Safety(pipeline.Fn(e.Op, last), nil) == pipeline.Unsafe
}

// Replace rebuilds e from the top. Where change gives nil, it goes on with the arguments.
func (e *Expr) Replace(change func(*Expr) *Expr) *Expr {
	if changed := change(e); changed != nil {
		return changed
	}
	args := Map(e.Args, func(arg *Expr) *Expr { return arg.Replace(change) })
	if slices.Equal(args, e.Args) {
		return e
	}
	return e.WithArgs(args...)
}

// WithArgs is e applied to other arguments.
func (e *Expr) WithArgs(args ...*Expr) *Expr {
	changed := *e
	changed.Args = args
	return &changed
}

// Rename is e over other columns, where it has any of those that a map lists.
func (e *Expr) Rename(to map[*Column]*Column) *Expr {
	return e.Replace(func(part *Expr) *Expr {
		if other := to[part.Column]; other != nil {
			return Ref(other)
		}
		return nil
	})
}

// Reads lists the columns that expressions name, with those that their subqueries take from outside.
func Reads(exprs ...*Expr) (columns []*Column) {
	for _, e := range exprs {
		e.Has(func(part *Expr) bool {
			if part.Column != nil {
				columns = pipeline.Union(columns, part.Column)
			}
			if part.Query != nil {
				columns = pipeline.Union(columns, part.Query.Free()...)
			}
			return false
		})
	}
	return columns
}

// Map applies a function to each item.
func Map[T, U any](items []T, change func(T) U) []U {
	changed := make([]U, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

// Among lists the columns that are in a set too.
func Among(columns, set []*Column) []*Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool { return !slices.Contains(set, c) })
}

// Outside lists the columns that are not in a set.
func Outside(columns, set []*Column) []*Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool { return slices.Contains(set, c) })
}
