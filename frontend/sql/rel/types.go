// Package rel is a SQL query as relational algebra, between the binding of its names and its plan.
//
// A column is an identity and not a name, so no rewrite can capture one. Nodes and expressions are immutable,
// and a node may have several consumers. The package knows nothing of SQL's syntax or of pandas.
package rel

import "fmt"

// Kind is a SQL type without its scale. Among numbers, and among times, each converts to the later ones by itself.
type Kind uint8

// The kinds. Unknown is that of NULL and of a quoted literal, until their use decides.
const (
	Unknown Kind = iota
	Int
	BigInt
	Numeric
	Float
	Date
	Timestamp
	Interval
	Bool
	Text
	// Rows is what a function gives for RETURNS TABLE, or a tuple.
	Rows
)

var kindNames = [...]string{
	"unknown", "integer", "bigint", "numeric", "double precision", "date", "timestamp", "interval", "boolean", "text",
	"record",
}

func (k Kind) String() string { return kindNames[k] }

// IsNumber reports whether the kind is one of the four numeric ones.
func (k Kind) IsNumber() bool { return k >= Int && k <= Float }

// IsTime reports whether it is Date or Timestamp.
func (k Kind) IsTime() bool { return k == Date || k == Timestamp }

// Type is a SQL type.
type Type struct {
	Kind Kind
	// Scale is the number of decimals of a Numeric, or AnyScale. With none it is held as an int, and else as a double.
	// That of an Interval is its form.
	Scale int
	// Ragged marks a Numeric whose Scale is only the most decimals that a value has, as in coalesce(price, 0).
	Ragged bool
	// Foreign names a type of a source that is held as Text but is none, or that is Unknown here.
	Foreign string
}

// The Foreign of a uuid, and the start of that of an enum.
const UUID, Enum = "uuid", "enum "

// PostgreSQL keeps the days of an interval apart from its hours, and a column holds just their sum.
// The form of an Interval says what is known of the two.
const (
	// Justified has less than 24 hours, with the sign of its days.
	Justified = iota
	HoursOnly
	DaysOnly
	AnyForm = AnyScale
)

// Written is the Scale by which values are written, or 0 where they have no one scale.
func (t Type) Written() int {
	if t.Ragged {
		return 0
	}
	return max(t.Scale, 0)
}

const (
	// AnyScale is the scale of a quotient.
	AnyScale = -1
	// MaxScale is the most decimals that a double is rounded to.
	MaxScale = 15
)

// Of is the type of a kind.
func Of(kind Kind) Type {
	if kind == Numeric {
		return Decimals(AnyScale)
	}
	return Type{Kind: kind}
}

// Decimals is the Numeric of a scale.
func Decimals(scale int) Type {
	if scale > MaxScale {
		scale = AnyScale
	}
	return Type{Kind: Numeric, Scale: scale}
}

// Whole reports whether values are held as ints.
func (t Type) Whole() bool { return t.Kind == Int || t.Kind == BigInt || t == Decimals(0) }

// Stored is the plan's name of the type.
func (t Type) Stored() string {
	switch {
	case t.Whole():
		return "bigint"
	case t.Kind.IsNumber():
		return "double"
	case t.Kind == Unknown:
		return "text"
	case t.Kind == Rows:
		return "rows"
	}
	return t.Kind.String()
}

var typeNames = map[string]Kind{
	"int2": Int, "int4": Int, "smallint": Int, "int": Int, "integer": Int, "int8": BigInt, "bigint": BigInt,
	"numeric": Numeric, "decimal": Numeric, "float4": Float, "float8": Float, "float": Float, "real": Float,
	"double": Float, "double precision": Float, "date": Date, "timestamp": Timestamp, "interval": Interval,
	"bool": Bool, "boolean": Bool, "text": Text, "varchar": Text,
}

// ParseType reads a type's name, such as "int8" or "numeric(12,2)". It gives Unknown for any other.
func ParseType(name string) Type {
	var precision, scale int
	for _, word := range []string{"numeric", "decimal"} {
		if count, _ := fmt.Sscanf(name, word+"(%d,%d)", &precision, &scale); count > 0 && scale >= 0 {
			return Decimals(scale)
		}
	}
	return Of(typeNames[name])
}

// Span is the value of an Interval. Only a constant can have months.
type Span struct{ Months, Micros int64 }

// Day is the length of a day, in microseconds.
const Day = 24 * 60 * 60 * 1e6
