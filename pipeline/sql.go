package pipeline

import (
	"slices"
	"strings"
)

// A plan of a SQL query gives each column one dtype, whatever the rows are. Its readers and the functions
// below see to that, so dropped rows decide nothing. docs/sql.md has the meaning of each function.

// sqlDtypes gives the dtype of each SQL type. A date is a timestamp at midnight.
var sqlDtypes = map[string]string{
	"bigint": "Int64", "double": "float64", "boolean": "boolean", "text": "str",
	"date": "datetime64[us]", "timestamp": "datetime64[us]", "interval": "timedelta64[us]",
}

// SQLTypes lists the types that a column of a query's source or result can have.
var SQLTypes = []string{"bigint", "double", "boolean", "text", "date", "timestamp", "interval"}

// SQLRows is the type of the list of tuples that a function gives for RETURNS TABLE.
const SQLRows = "rows"

// SQLType is the type of a computed column of a SQL type.
func SQLType(name string) Type {
	if name == SQLRows {
		return Type{Kind: List, Logic: NaNLogic, Plain: true}
	}
	t := TypeOfDtype(sqlDtypes[name])
	t.NeverNone = t.Kind != Unknown
	return t
}

// Declared is a column of a SQL type.
type Declared struct {
	Name Name
	Type string
	// Required rules out nulls, so that ints and bools need no mask. A float can still be NaN, which counts as null.
	Required bool
	// Guessed is set where the type comes from a sample of text, so that a later cell must fit it as it is written.
	Guessed bool
}

// DeclaredSchema is the schema of a table with just these columns.
func DeclaredSchema(columns []Declared) *Schema {
	schema := &Schema{Index: Positions(), UniqueLabels: true}
	for _, column := range columns {
		t := SQLType(column.Type)
		if column.Required && t.Logic == NALogic {
			t = TypeOf(t.Kind)
		}
		t.NotNull = column.Required && t.Kind != Float
		schema.Columns = append(schema.Columns, &Column{Name: column.Name, Type: t})
	}
	return schema
}

// The Names of an Apply whose Func gets one Python value for each of Args, and None for a null. The keyword
// argument "when" picks the rows, and the others give null. With Served, the Source describes a function server.
const (
	Cells  = "cells"
	Served = "remote"
)

// OfCells reports whether e calls a function of a SQL query.
func (e *Expr) OfCells() bool { return e.Form == Apply && (e.Name == Cells || e.Name == Served) }

// SQLPyTypes is what such a function finds in an argument of a SQL type.
func SQLPyTypes(name string) PyTypes {
	pyTypes, known := map[string]PyTypes{
		"bigint": PyInt, "double": PyFloat, "boolean": PyBool, "text": PyText,
		"date": PyDate, "timestamp": PyTime, "interval": PyDuration,
	}[name]
	if !known {
		return PyOther
	}
	return pyTypes | PyNone
}

// IsSQL reports whether e calls one of the functions that have SQL's meaning.
func (e *Expr) IsSQL() bool { return e.Form == Call && strings.HasPrefix(e.Name, "sql.") }

// NullOnlyWithArguments reports whether a SQL function gives null exactly where one of its arguments is null.
func (e *Expr) NullOnlyWithArguments() bool { return e.IsSQL() && sqlStrict[e.Name] }

var sqlStrict = map[string]bool{}

// The results of SQL functions that have no one type.
const (
	likeFirst = ""      // that of the first argument
	likeLast  = "last"  // that of the last argument
	asNamed   = "named" // the one that the last argument names
	asMask    = "mask"  // bools without nulls
)

// maxSQLOperands bounds the functions that take any number of them.
const maxSQLOperands = 100

func init() {
	add := func(strict bool, safety Safety, cost int, result string, operands int, names string) {
		for name := range strings.FieldsSeq(names) {
			sqlStrict["sql."+name] = strict
			Functions["sql."+name] = &Function{
				Params: slices.Repeat([]string{"operand"}, operands-1), ColumnArgs: true, Needs: UseTyped, Cost: cost,
				Safety: always(safety), Result: func(e *Expr, args []Type) Type { return sqlResult(result, e, args) },
			}
		}
	}
	// A database may test any row of a table, so an overflow keeps no test from moving.
	add(true, Safe, 0, likeFirst, 2, "add subtract multiply round trunc add_months")
	add(true, Unsafe, 0, likeFirst, 2, "divide modulo bounded")
	add(true, Safe, 0, likeFirst, 1, "nullable abs sign")
	add(true, Safe, 0, "double", 1, "significant floor ceil rint sin cos tan atan")
	add(true, Safe, 0, "double", 2, "add_significant atan2 seconds")
	add(true, Unsafe, 0, "double", 1, "sqrt ln log10 exp asin acos")
	add(true, Unsafe, 0, "double", 2, "power")
	add(true, Unsafe, 0, "bigint", 2, "exact_sum")

	add(true, Safe, CostText, "text", 1, "upper lower initcap reverse md5")
	add(true, Safe, CostText, "text", 2, "concat btrim ltrim rtrim left right repeat to_char")
	add(true, Safe, CostText, "text", 3, "replace translate lpad rpad text slice")
	add(true, Safe, CostText, "text", 4, "regexp_replace")
	add(false, Safe, CostText, "text", 2, "regexp_extract")
	add(true, Unsafe, CostText, "text", 3, "substr split_part")
	add(true, Unsafe, CostText, "text", 1, "chr")
	add(true, Safe, CostLight, "bigint", 1, "length octet_length ascii")
	add(true, Safe, CostText, "bigint", 2, "strpos")
	add(false, Safe, CostText, asMask, 3, "like matches")

	add(true, Safe, CostLight, "bigint", 2, "extract")
	add(true, Safe, CostLight, "timestamp", 2, "date_trunc shift")
	add(true, Safe, 0, "interval", 2, "between stretch")
	add(true, Unsafe, CostText, "timestamp", 2, "to_timestamp")
	add(true, Unsafe, CostText, "date", 3, "make_date")
	add(false, Safe, 0, "timestamp", 1, "now")

	add(true, Safe, 0, asNamed, 2, "constant widen")
	add(true, Unsafe, CostLight, asNamed, 2, "cast")
	add(false, Unsafe, CostLight, asNamed, 2, "typed")
	add(false, Unsafe, CostLight, asNamed, 3, "field")
	add(false, Safe, 0, likeLast, 3, "case")
	add(false, Safe, 0, likeLast, 2, "when")
	add(false, Safe, 0, likeFirst, maxSQLOperands, "coalesce greatest least")
	add(false, Unsafe, 0, likeFirst, 2, "single")
	add(false, Safe, 0, "boolean", 2, "truth")
	add(false, Safe, 0, asMask, 1, "holds")
	add(false, Unsafe, CostText, SQLRows, maxSQLOperands, "row series months split")
	for _, name := range []string{"sql.divide", "sql.modulo"} {
		Functions[name].Safety = func(e *Expr, _ []Type) Safety {
			return map[bool]Safety{true: Safe, false: Unsafe}[nonZero(e.Args[len(e.Args)-1])]
		}
	}
	// These take Python's objects, in whatever dtype pandas has put them.
	Functions["sql.typed"].Needs, Functions["sql.field"].Needs = UseWritten, UseRead
}

func sqlResult(result string, e *Expr, args []Type) Type {
	last := len(args) - 1
	var t Type
	switch result {
	case asMask:
		return TypeOf(Bool)
	case asNamed:
		name, _ := e.Args[last].Text()
		t = SQLType(name)
	case likeFirst:
		t = computedAs(args[0].Kind)
	case likeLast:
		t = computedAs(args[last].Kind)
	default:
		t = SQLType(result)
	}
	mayBeNull := func(arg Type) bool { return !arg.NotNull }
	switch {
	case t.Kind == Float || t.Kind == Unknown:
	case e.Is("sql.case"):
		t.NotNull = !slices.ContainsFunc(args[min(1, last):], mayBeNull)
	case e.Is("sql.coalesce"):
		t.NotNull = args[last].NotNull
	case sqlStrict[e.Name]:
		t.NotNull = !slices.ContainsFunc(args, mayBeNull)
	}
	return t
}

func computedAs(kind Kind) Type {
	return SQLType(map[Kind]string{
		Int: "bigint", Float: "double", Bool: "boolean", Text: "text", Time: "timestamp", Duration: "interval",
	}[kind])
}
