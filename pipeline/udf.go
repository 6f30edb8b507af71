package pipeline

import "math"

// Sorts is a set of Python types.
type Sorts uint16

// The members of Sorts. The empty set means that nothing is known, as does SortOther.
const (
	SortInt Sorts = 1 << iota
	SortFloat
	// SortNumber is an int or a float as a column's dtype decides, and so the same for every row.
	SortNumber
	SortBool
	SortText
	SortTime
	SortDate
	SortDuration
	SortList
	SortNone
	SortNaN
	SortOther

	SortNumeric = SortInt | SortFloat | SortNumber | SortNaN
	SortMissing = SortNone | SortNaN
)

// Within reports whether s is known and has no member outside allowed.
func (s Sorts) Within(allowed Sorts) bool { return s != 0 && s&^allowed == 0 }

// Union keeps an unknown set unknown.
func (s Sorts) Union(other Sorts) Sorts {
	if s == 0 || other == 0 {
		return SortOther
	}
	return s | other
}

var sortKinds = map[Sorts]Kind{
	SortInt: Int, SortFloat: Float, SortNumber: Number, SortBool: Bool, SortText: Text,
	SortTime: Time, SortDate: Date, SortDuration: Duration, SortList: List,
}

// Kind is the one kind of all values in s that are not missing, or Unknown.
func (s Sorts) Kind() Kind {
	if s == SortNaN {
		return Float
	}
	return sortKinds[s&^SortMissing]
}

// SortsOf is what Python finds in the cells of a column.
func SortsOf(t Type) Sorts {
	for sorts, kind := range sortKinds {
		switch {
		case kind != t.Kind:
		case t.NotNull || kind.Numeric() && t.Logic == NaNLogic:
			return sorts
		case t.Logic != NaNLogic:
			return SortOther // pd.NA, or floats in place of ints
		case kind == Time || kind == Duration:
			return sorts | SortNaN
		default:
			return sorts | SortMissing
		}
	}
	return SortOther
}

func sortOfConstant(value any) Sorts {
	switch value := value.(type) {
	case bool:
		return SortBool
	case int64:
		return SortInt
	case float64:
		if math.IsNaN(value) {
			return SortNaN
		}
		return SortFloat
	case string:
		return SortText
	}
	return SortNone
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
	// WholeRow is set when a row function may read any column.
	WholeRow bool
	// Flatten is set once a row function is called with result_type="reduce".
	Flatten bool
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
	// Steps are all the values that one step computes, each of which may raise.
	Steps []*Expr
}

// Py applies one of Python's own operations: "if", "not", "truth", "is None", "in", "isinstance",
// a comparison, an arithmetic operator, a builtin, or ".name" for a method or attribute.
func Py(name string, sorts Sorts, args ...*Expr) *Expr {
	return New(Expr{Form: Python, Name: name, Sorts: sorts, Args: args})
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
	if test.IsPy("is None") && test.Args[0].Equal(*present) && (*present).Sorts&^SortNone != 0 {
		known := **present
		known.Sorts &^= SortNone
		*present = &known
	}
	return Py("if", EitherSorts(then, otherwise), condition, arms[0], arms[1])
}

// EitherSorts is the sorts of a value that is a or b. Numbers from two columns may be an int and a float.
func EitherSorts(a, b *Expr) Sorts {
	sorts := a.Sorts.Union(b.Sorts)
	if a.Sorts&b.Sorts&SortNumber != 0 && (numberSource(a) == nil || numberSource(b) == nil || !numberSource(a).Equal(numberSource(b))) {
		sorts |= SortInt | SortFloat
	}
	return sorts
}

// numberSource is the one value whose type decides that of e, or nil.
func numberSource(e *Expr) *Expr {
	for e.Form == Python {
		var next *Expr
		for i, arg := range e.Args {
			if arg.Sorts&SortNumber == 0 || e.Name == "if" && (i == 0 || next != nil) {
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

// mappedFrom allows for pandas casting what a function gives for a nullable column to a nullable dtype.
func (t Type) mappedFrom(input Type) Type {
	if input.Logic != NaNLogic {
		t.Dtype, t.Logic = "", EitherLogic
	}
	return t
}

// resultType is the type of a column of the values that a function returns.
func resultType(sorts Sorts) Type {
	kind := sorts.Kind()
	missing := sorts&SortMissing != 0
	switch {
	case kind == Unknown && sorts.Within(SortNumeric), missing && (kind == Int || kind == Number):
		return Type{Kind: Number, Logic: NaNLogic, Plain: sorts&SortNone == 0, MayBeNones: sorts&SortNone != 0}
	case kind == Unknown, kind == Bool && missing:
		return Type{}
	}
	t := TypeOf(kind)
	t.MayBeNones = kind == Float && sorts&SortNone != 0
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
	return result.Sorts&SortInt != 0 && result.Any(func(part *Expr) bool {
		return part.IsPy("**") || part.IsPy("int") && !part.Args[0].Sorts.Within(SortNumeric|SortBool|SortNone)
	})
}

// resultDrift is what the choice of rows changes in a column of such values, when there is a row.
func resultDrift(sorts Sorts) Use {
	kind := sorts.Kind()
	switch {
	case kind == Time || kind == Duration:
		return UseForm | UseClass | UseKind | UseDtype | UseDigits // zones and units come from the values
	case kind == Unknown:
	case sorts&SortMissing == 0, kind == Float && sorts&SortNone == 0:
		return 0
	case kind == Text, kind == Float, kind == List, kind == Date:
		return UseForm | UseClass | UseKind | UseDtype // a column of nulls alone has another dtype
	}
	if sorts.Within(SortNumeric) {
		return UseDigits | UseDtype
	}
	return UseDigits | UseForm | UseClass | UseKind | UseDtype
}
