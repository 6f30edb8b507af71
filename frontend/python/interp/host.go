package interp

import (
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// Host gives meaning to what Python itself does not define: the libraries and the objects that they make.
// It records what the script does with those as steps, which the interpreter never looks into.
type Host interface {
	Libraries
	Objects
	Flow
	Statements
}

// Libraries is what is known of code that is neither the user's nor Python's own.
type Libraries interface {
	// Traits describes a top-level package.
	Traits(root string) Traits
	// OnlyReads reports whether a function or method of this name leaves a list or dict as it is.
	OnlyReads(name string) bool
	// VariablesIn lists the variables that a text would read if a library ran it.
	VariablesIn(text string) []string
	// Parameter is what a caller outside the script passes for a parameter, or nil if that is not known.
	// fallback is the parameter's default, or nil.
	Parameter(f *Function, param *python.Param, fallback Value) Value
	// Receive hands a result to the framework that calls f, and reports whether there is one that takes it.
	Receive(f *Function, result Value) bool
	// Recognize is what a variable holds that is set to an unknown object, by the uses that follow.
	Recognize(name string, u *Unknown) Value
	// Decorate applies a decorator to v, which is f or what the decorators below have made of it.
	Decorate(f *Function, v Value, decorator python.Expr) Value
	// MayCatch reports whether a function's decorators, or a context manager, may swallow errors.
	MayCatch(v Value) bool
}

// Objects is Python's data model for the host's objects and for the names in its libraries.
// Where a method returns nil or false, the interpreter goes on as for an object that nothing is known of.
// An argument named code is nil where the source must not be edited.
type Objects interface {
	// Attribute is of.name, and code is that of of.
	Attribute(of Value, name string, code python.Expr) Value
	// SetAttribute is of.name = arg.
	SetAttribute(of Value, name string, arg Argument) bool
	// Item is of[index].
	Item(of Value, index Argument, code *python.Subscript) Value
	// SetItem is of[index] = arg.
	SetItem(of Object, index, arg Argument, code *python.Subscript) bool
	// Call is asked first about each call of an object, a method or a library's function. The builtins are a library.
	Call(callee Value, c *Call) Value
	// Operator applies a unary or binary operator to operands of which at least one is an object.
	// "in" and "del" take the container first, "*" alone gives the tuple that an assignment unpacks,
	// and "str", "repr" and "ascii" give the text of a table.
	Operator(operator string, operands ...Argument) Value
	// Update is t op= x, given the result of t op x. container holds t, or is nil for a variable.
	Update(t Table, container, result Value) Value
	// Iterate is iter(o).
	Iterate(o Object) *Sequence
	// Comprehend runs a whole comprehension whose first loop is over o, which may also be a Sequence.
	Comprehend(o Value, e *python.Comprehension) Value
	// Expose lets other code see all of o, and with changes also keep and change it. After false, its parts are exposed.
	Expose(o Object, by string, changes bool) bool
}

// Flow carries the host's objects and steps through branches, loops and calls.
type Flow interface {
	// Join makes one value of the different results of several paths, or returns nil.
	Join(paths []Path) Value
	// Joined is called once all cells hold their joined values.
	Joined()
	// Carry records that a turn of a loop hands some content to the next.
	Carry(Content)
	// Widen is content that stands for that of any turn.
	Widen(Content) Content
	// Fold runs a loop over unknown items as a fold. It gives the condition under which that breaks off, or nil if it is none.
	Fold(over *Sequence, body func(item Value) bool) *pipeline.Expr
	// FoldCall runs a call such as sum(x for x in rows) as a fold, before any argument is evaluated, or returns nil.
	FoldCall(callee string, e *python.Call) Value
	// Membership runs a test of which values a group has as an aggregate, before any operand is evaluated, or returns
	// nil. With truth set, only the truth of the result is used.
	Membership(e python.Expr, truth bool) Value
	// Steps counts the steps so far.
	Steps() int
	// Checkpoint returns a function that takes back all later steps.
	Checkpoint() (restore func())
	// Freeze rules out edits of the steps from one on, since a caller may make them others.
	Freeze(firstStep int)
}

// Statements lets the host follow the script statement by statement.
type Statements interface {
	// Before and After enclose each statement. After is left out if control does not reach its end.
	Before(python.Stmt)
	After(python.Stmt)
	// Idiom runs a statement that the host knows as a whole, and reports whether it is one.
	Idiom(python.Stmt) bool
	// Expression runs an expression that is a statement. With shown, the user sees its value.
	Expression(e python.Expr, shown bool)
	// Glance runs a printed expression whose text does not matter, and reports whether it is one.
	Glance(python.Expr) bool
	// Settle is given the temporaries of a statement, or of an arm of a branch, when that ends.
	Settle(temporaries []Table)
}

// Object is a value that the host has made.
type Object interface {
	// Parts lists the values that it keeps alive.
	Parts() []Value
}

// Table is an object that can change in place, and of which every use matters.
type Table interface {
	Object
	// MayBeNone reports whether the variable that holds it may hold None instead.
	MayBeNone() bool
	// IsColumn reports whether it is a named part of another table, so that its code can be written again.
	IsColumn() bool
	// IsUnread reports whether it has been computed, and no step says so yet.
	IsUnread() bool
}

// Content is what the cell of a table holds at one time. It is comparable.
type Content interface{ IsContent() }

// Row is an object that stands for each row of a table in turn. It holds plain values only.
type Row interface {
	Object
	// Table is the one that it is a row of.
	Table() Table
	// ReadAll notes that any of its cells may be read.
	ReadAll()
	// EndLoop records what a loop has read of it.
	EndLoop()
}

// Dialect is a language that a library runs from a text, and in which some of Python's forms mean something else.
type Dialect interface {
	// Eval gives the value of such a form, or nil for any other.
	Eval(python.Expr) Value
	// Variable is the script's variable that a name stands for, or "".
	Variable(name string) string
}

// Traits are what a library is known to do, or not to do. The empty set is the cautious answer.
type Traits uint8

// The traits of a library.
const (
	// Tame only reads the tables that it is given.
	Tame Traits = 1 << iota
	// KeepsNothing gives results that do not refer to its arguments.
	KeepsNothing
	// Constant holds no settings that a script would change.
	Constant
	// FindsByName finds a table by its variable's name, in SQL or in a formula.
	FindsByName
	// ShowsExpressions runs the script, and shows its bare expressions.
	ShowsExpressions
)

// libraryIs reports whether the library of a dotted name has a trait.
func (in *Interpreter) libraryIs(dotted string, trait Traits) bool {
	root, _, _ := strings.Cut(dotted, ".")
	return in.host.Traits(root)&trait != 0
}
