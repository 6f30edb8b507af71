package pipeline

import (
	"math"
)

// PyTypes is a set of Python types.
type PyTypes uint16

// The members of PyTypes. The empty set means that nothing is known, as does PyOther.
const (
	PyInt PyTypes = 1 << iota
	PyFloat
	// PyNumber is an int or a float as a column's dtype decides, and so the same for every row.
	PyNumber
	PyBool
	PyText
	PyTime
	PyDate
	PyDuration
	PyList
	PyNone
	PyNaN
	PyOther

	PyNumeric = PyInt | PyFloat | PyNumber | PyNaN
	PyMissing = PyNone | PyNaN
)

// Within reports whether s is known and has no member outside allowed.
func (s PyTypes) Within(allowed PyTypes) bool { return s != 0 && s&^allowed == 0 }

// Union keeps an unknown set unknown.
func (s PyTypes) Union(other PyTypes) PyTypes {
	if s == 0 || other == 0 {
		return PyOther
	}
	return s | other
}

var sortKinds = map[PyTypes]Kind{
	PyInt: Int, PyFloat: Float, PyNumber: Number, PyBool: Bool, PyText: Text,
	PyTime: Time, PyDate: Date, PyDuration: Duration, PyList: List,
}

// Kind is the one kind of all values in s that are not missing, or Unknown.
func (s PyTypes) Kind() Kind {
	if s == PyNaN {
		return Float
	}
	return sortKinds[s&^PyMissing]
}

// PyTypesOf is what Python finds in the cells of a column.
func PyTypesOf(t Type) PyTypes {
	for pyTypes, kind := range sortKinds {
		switch {
		case kind != t.Kind:
		case t.NotNull || kind.Numeric() && t.Logic == NaNLogic:
			return pyTypes
		case t.Logic != NaNLogic:
			return PyOther // pd.NA, or floats in place of ints
		case kind == Time || kind == Duration:
			return pyTypes | PyNaN
		default:
			return pyTypes | PyMissing
		}
	}
	return PyOther
}

func pyTypesOfConstant(value any) PyTypes {
	switch value := value.(type) {
	case bool:
		return PyBool
	case int64:
		return PyInt
	case float64:
		if math.IsNaN(value) {
			return PyNaN
		}
		return PyFloat
	case string:
		return PyText
	}
	return PyNone
}

// Func is one use of a user's function on cells, rows or groups.
type Func struct {
	ID int
	// Name is for messages.
	Name string
	// Source is a Python expression that gives the function once Support has run.
	Source string
	// Support holds the imports, constants and definitions that Source needs, in order.
	Support []string
	// Pure rules out state, randomness and output.
	Pure bool
	// Result is the value returned, over Argument, Folded and Result leaves. It is nil when the
	// function returns Fields or Table.
	Result *Expr
	// Outcomes says more of a Result that is a number or None, or is nil.
	Outcomes *Outcomes
	// Items is the kind of the items of a returned list.
	Items Kind
	// Fields are the entries of a returned pd.Series({...}).
	Fields []Field
	// Table is the returned frame or Series.
	Table *Node
	// Param stands for the group that the function is given.
	Param *Node
	// Given names the input columns that Param has, or is nil for all.
	Given []Name
	// Body holds the operators that the function runs, on Param or on other tables.
	Body []*Node
	// Steps are all the values that a group function computes outside its loops, each of which may raise.
	Steps []*Expr
	// UsedByKind lists the cells on which it raises, on every path, unless they are of their own kind.
	UsedByKind []int
	// Builtin is set when it stands for pandas' own method of its Name.
	Builtin bool
	// WholeRow is set when a row function may read any column.
	WholeRow bool
	// Flatten is set once a row function is called with result_type="reduce".
	Flatten bool
	// Takes and Returns are the SQL types of a function of Cells. Immutable is its author's word that it is pure.
	Takes     []string
	Returns   string
	Immutable bool
}

// Outcomes tells apart the numbers that a function of groups can return.
type Outcomes struct {
	// Ints are the constants among them that are ints, such as the 0 with which a sum starts. Others covers the rest.
	Ints   []*Expr
	Others PyTypes
	// Columns are those of the grouped table that decide whether the rest are floats. It is nil if no list does.
	Columns []Name
}

// Field is one named value.
type Field struct {
	Name  Name
	Value *Expr
}

// Fold is a loop over the rows of a group. Its Argument leaves are the cells that its Reduce lists.
type Fold struct {
	ID int
	// Names are the variables that the loop carries, as the script spells them.
	Names []string
	Init  []*Expr
	Step  []*Expr
	// HasRow is set when it is sure to meet a row.
	HasRow bool
	// Steps are all the values that one step computes, each of which may raise.
	Steps []*Expr
}

// Py applies one of Python's own operations: "if", "not", "truth", "is None", "in", "isinstance",
// a comparison, an arithmetic operator, a builtin, or ".name" for a method or attribute.
func Py(name string, pyTypes PyTypes, args ...*Expr) *Expr {
	return New(Expr{Form: Python, Name: name, PyTypes: pyTypes, Args: args})
}

// IsPy reports whether e is the named Python operation.
func (e *Expr) IsPy(name string) bool { return e.Form == Python && e.Name == name }

// If is Python's `then if condition else otherwise`.
func If(condition, then, otherwise *Expr) *Expr {
	if value, ok := condition.Truth(); ok && !value {
		return otherwise
	} else if ok || then.Equal(otherwise) {
		return then
	}
	test, present := condition, &otherwise
	if condition.IsPy("not") {
		test, present = condition.Args[0], &then
	}
	arms := []*Expr{then, otherwise}
	if test.IsPy("is None") && test.Args[0].Equal(*present) && (*present).PyTypes&^PyNone != 0 {
		known := **present
		known.PyTypes &^= PyNone
		*present = &known
	}
	return Py("if", EitherPyTypes(then, otherwise), condition, arms[0], arms[1])
}

// EitherPyTypes is the types of a value that is a or b. Numbers from two columns may be an int and a float.
func EitherPyTypes(a, b *Expr) PyTypes {
	pyTypes := a.PyTypes.Union(b.PyTypes)
	if a.PyTypes&b.PyTypes&PyNumber != 0 && (numberSource(a) == nil || numberSource(b) == nil || !numberSource(a).Equal(numberSource(b))) {
		pyTypes |= PyInt | PyFloat
	}
	return pyTypes
}

// numberSource is the one value whose type decides that of e, or nil.
func numberSource(e *Expr) *Expr {
	for e.Form == Python {
		var next *Expr
		for i, arg := range e.Args {
			if arg.PyTypes&PyNumber == 0 || e.Name == "if" && (i == 0 || next != nil) {
				continue
			}
			if next != nil && !next.Equal(arg) {
				return nil
			}
			next = arg
		}
		if e = next; e == nil {
			return nil
		}
	}
	return e
}

// MappedFrom allows for pandas casting what a function gives for a nullable column to a nullable dtype.
func (t Type) MappedFrom(input Type) Type {
	if input.Logic != NaNLogic {
		t.Dtype, t.Logic = "", EitherLogic
	}
	return t
}

// ResultType is the type of a column of the values that a function returns.
func ResultType(pyTypes PyTypes) Type {
	kind := pyTypes.Kind()
	missing := pyTypes&PyMissing != 0
	switch {
	case kind == Unknown && pyTypes.Within(PyNumeric), missing && (kind == Int || kind == Number):
		return Type{Kind: Number, Logic: NaNLogic, Plain: pyTypes&PyNone == 0, MayBeNones: pyTypes&PyNone != 0}
	case kind == Unknown, kind == Bool && missing:
		return Type{}
	}
	t := TypeOf(kind)
	t.MayBeNones = kind == Float && pyTypes&PyNone != 0
	if kind == Text {
		t.NotNull = !missing
	}
	if kind == Time {
		t.Zone = "?"
	}
	return t
}

// mayExceedInt64 reports whether a function may return a power, or an int that it reads from text, such as a long id.
func mayExceedInt64(result *Expr) bool {
	return result.PyTypes&PyInt != 0 && result.Any(func(part *Expr) bool {
		return part.IsPy("**") || part.IsPy("int") && !part.Args[0].PyTypes.Within(PyNumeric|PyBool|PyNone)
	})
}

// ResultDrift is what the choice of rows changes in a column of such values, when there is a row.
func ResultDrift(pyTypes PyTypes) Use {
	kind := pyTypes.Kind()
	switch {
	case kind == Time || kind == Duration:
		return UseForm | UseClass | UseKind | UseDtype | UseDigits // zones and units come from the values
	case kind == Unknown:
	case pyTypes&PyMissing == 0, kind == Float && pyTypes&PyNone == 0:
		return 0
	case kind == Text, kind == Float, kind == List, kind == Date:
		return UseForm | UseClass | UseKind | UseDtype // a column of nulls alone has another dtype
	}
	if pyTypes.Within(PyNumeric) {
		return UseDigits | UseDtype
	}
	return UseDigits | UseForm | UseClass | UseKind | UseDtype
}
