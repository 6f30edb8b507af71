package pipeline

import (
	"regexp"
	"strings"
)

// Kind is the sort of value that a column holds.
type Kind uint8

// The kinds. Unknown is the zero Kind, so a forgotten case assumes nothing.
const (
	Unknown Kind = iota
	Number       // int or float throughout, but unknown which
	Int
	Float
	Bool
	Text
	Time
	Date
	Duration
	Category
	List
)

var kindNames = [...]string{"unknown", "number", "int", "float", "bool", "text", "time", "date", "duration", "category", "list"}

func (k Kind) String() string { return kindNames[k] }

// ParseKind is the inverse of Kind.String.
func ParseKind(name string) (Kind, bool) {
	for kind, known := range kindNames {
		if known == name {
			return Kind(kind), true
		}
	}
	return Unknown, false
}

// Numeric reports whether values of the kind are ints or floats.
func (k Kind) Numeric() bool { return k == Number || k == Int || k == Float }

// Logic is how a column's missing values compare.
type Logic uint8

// NaN compares as false, and as true under !=. pd.NA compares as pd.NA, which a mask drops.
const (
	EitherLogic Logic = iota
	NaNLogic
	NALogic
)

// Type is what is known of a column for every input that the promise covers.
type Type struct {
	Kind Kind
	// Dtype is set when the rows cannot change it. "str" is pandas' default dtype for text.
	Dtype string
	Logic Logic
	// Plain rules out categories, float32 and values of mixed kinds, even when Kind is Unknown.
	Plain   bool
	NotNull bool
	// NoCategory rules out only categories, where nothing else is known.
	NoCategory bool
	// NeverNone is set when every null is NaN, as in a CSV file.
	NeverNone bool
	// Narrow is set when it may hold ints of another dtype than int64.
	Narrow bool
	// MayBeNones is set for numbers from a function that can return None. If it always does, the column holds objects.
	MayBeNones bool
	// MayBeObjects is set where the script or the file may have stored numbers or times as objects, or mixed them with text.
	MayBeObjects bool
	// Rounded is set for numbers that the script has rounded, which makes -0.0 of small negative ones.
	Rounded bool
	// FineTimes is set for text that is known to hold times with a UTC offset or with more than six decimals.
	FineTimes bool
	// Guessed marks a kind taken from a sample, which a later row can overturn.
	Guessed bool
	// NeedsRow marks the kind of a function's results. With no rows it is never called, and the column has another.
	NeedsRow bool
	// MayMix is set where one word among numbers leaves the others as they are, in a column of objects.
	MayMix bool
	Zone   string
	// Element is the kind of a List's items or a Category's values.
	Element Kind
}

// TypeOf is the type of a column of kind with pandas' default dtype.
func TypeOf(kind Kind) Type {
	t := Type{Kind: kind, Logic: NaNLogic, Plain: kind != Unknown && kind != Category}
	switch kind {
	case Unknown:
		t.Logic = EitherLogic
	case Int:
		t.Dtype, t.NotNull = "int64", true
	case Float:
		t.Dtype = "float64"
	case Bool:
		t.Dtype, t.NotNull = "bool", true
	case Text:
		t.Dtype = "str"
	}
	return t
}

// TypeOfDtype is the type of a column with the given pandas dtype.
func TypeOfDtype(dtype string) Type {
	base, arrow := strings.CutSuffix(dtype, "[pyarrow]")
	lower := strings.ToLower(base)
	t := Type{Dtype: dtype, Logic: NaNLogic, Plain: true}
	if arrow || lower != base && !strings.HasPrefix(lower, "datetime") || base == "boolean" || base == "string" {
		t.Logic = NALogic
	}
	switch {
	case lower == "int":
		return TypeOf(Int)
	case dtype == "float":
		return TypeOf(Float)
	case intDtype.MatchString(lower):
		t.Kind, t.NotNull, t.Narrow = Int, t.Logic == NaNLogic, lower != "int64"
	case lower == "float64" || lower == "double":
		t.Kind = Float
	case lower == "float32" || lower == "float16" || lower == "float":
		t.Kind, t.Plain = Float, false
	case base == "bool" || base == "boolean":
		t.Kind, t.NotNull = Bool, t.Logic == NaNLogic
	case base == "str" || base == "string" || base == "large_string":
		t.Kind = Text
	case strings.HasPrefix(base, "datetime64") || strings.HasPrefix(base, "timestamp["):
		t.Kind = Time
		_, zone, _ := strings.Cut(strings.TrimSuffix(base, "]"), ", ")
		t.Zone = strings.TrimPrefix(zone, "tz=")
	case strings.HasPrefix(base, "timedelta64"):
		t.Kind = Duration
	case base == "category":
		return TypeOf(Category)
	default:
		return Type{}
	}
	return t
}

var intDtype = regexp.MustCompile(`^u?int(8|16|32|64)$`)

// SameDtype reports whether columns of the two types always have one dtype.
func SameDtype(a, b Type) bool { return a.Dtype != "" && a.Dtype == b.Dtype }

// MayTurnFloat reports whether a column of pieces of text holds floats if they are all missing.
func (t Type) MayTurnFloat() bool {
	return t.Kind == Text && t.Dtype == "" && !t.NotNull && t.Logic == NaNLogic
}

func (t Type) MayBeCategory() bool {
	return t.Kind == Category || t.Kind == Unknown && !t.Plain && !t.NoCategory
}

func (t Type) MayBeArrow() bool {
	return t.Logic != NaNLogic && (t.Dtype == "" || strings.HasSuffix(t.Dtype, "[pyarrow]"))
}

func (t Type) MayHoldNone() bool {
	return !t.NotNull && !t.NeverNone && (t.MayBeNones || !t.Kind.Numeric() && t.Kind != Time)
}

// nullMakesFloats reports whether numpy gets the column's ints as floats once any row is missing.
func (t Type) nullMakesFloats() bool {
	mayBeInts := func(kind Kind) bool { return kind == Unknown || kind.Numeric() || kind == Bool }
	return !t.NotNull && (t.Logic != NaNLogic && mayBeInts(t.Kind) || t.Kind == Category && mayBeInts(t.Element))
}

// HoldsNull reports whether a missing value fits in without a change of dtype.
func (t Type) HoldsNull() bool {
	switch t.Kind {
	case Float, Text, Time, Date, Duration, Category, List:
		return true
	}
	return t.Logic == NALogic
}

// Padded is the type after missing values may have been added.
func (t Type) Padded() Type {
	t.NotNull = false
	switch {
	case t.HoldsNull():
	case t.Kind.Numeric():
		t.Kind, t.Dtype = Number, ""
	default:
		t = Type{Logic: t.Logic, MayBeObjects: t.MayBeObjects}
	}
	return t
}

// Common is the type of a column that holds the values of both.
func Common(a, b Type) Type {
	t := Type{Plain: a.Plain && b.Plain, NotNull: a.NotNull && b.NotNull, Guessed: a.Guessed || b.Guessed, NeverNone: a.NeverNone && b.NeverNone}
	t.MayBeNones, t.Narrow = a.MayBeNones || b.MayBeNones, a.Narrow || b.Narrow
	t.NeedsRow, t.MayMix = a.NeedsRow || b.NeedsRow, a.MayMix || b.MayMix
	t.Rounded, t.FineTimes = a.Rounded || b.Rounded, a.FineTimes || b.FineTimes
	if a.Logic == b.Logic {
		t.Logic = a.Logic
	}
	switch {
	case a.Kind == b.Kind && a.Zone == b.Zone && a.Kind != Category && a.Kind != Unknown:
		t.Kind, t.Zone = a.Kind, a.Zone
		if a.Element == b.Element {
			t.Element = a.Element
		}
		if SameDtype(a, b) {
			t.Dtype = a.Dtype
		} else if a.Kind == Int {
			t.Kind = Number // int64 with uint64 gives float64
		}
	case a.Kind.Numeric() && b.Kind.Numeric():
		t.Kind = Number
		if t.Plain && t.Logic == NaNLogic && (a.Kind == Float || b.Kind == Float) {
			t.Kind, t.Dtype = Float, "float64"
		}
	default:
		return Type{MayBeObjects: a.Kind != b.Kind || a.MayBeObjects || b.MayBeObjects}
	}
	return t
}
