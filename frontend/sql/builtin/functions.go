package builtin

import (
	"math"
	"slices"
	"strings"
	"sync"

	"magicpush/frontend/sql/rel"
)

// overload is one form of a function. It gets its arguments cast to the kinds that it takes.
type overload struct {
	takes []rel.Kind
	build func(args []*rel.Expr) *rel.Expr
}

// letters spell the parameters of an overload. Any whole number will do for i.
var letters = map[rune]rel.Kind{
	'4': rel.Int, 'i': rel.BigInt, 'n': rel.Numeric, 'f': rel.Float, 't': rel.Text, 'b': rel.Bool,
	'd': rel.Date, 's': rel.Timestamp, 'v': rel.Interval,
}

type overloads map[string][]overload

// add gives each of some functions an overload for each of some signatures. The first that fits is taken.
func (o overloads) add(names, signatures string, build func(args []*rel.Expr) *rel.Expr) {
	for name := range strings.FieldsSeq(names) {
		for signature := range strings.SplitSeq(signatures, " ") {
			o[name] = append(o[name], overload{rel.Map([]rune(signature), func(r rune) rel.Kind {
				return letters[r]
			}), build})
		}
	}
}

func (o overloads) call(name string, args []*rel.Expr) *rel.Expr {
	for _, form := range o[name] {
		if slices.EqualFunc(args, form.takes, func(arg *rel.Expr, kind rel.Kind) bool {
			return Converts(arg.Type.Kind, kind)
		}) {
			args = slices.Clone(args)
			for i, kind := range form.takes {
				args[i] = Assign(args[i], kind)
			}
			return form.build(args)
		}
	}
	kinds := rel.Map(args, func(arg *rel.Expr) string { return arg.Type.Kind.String() })
	fail("function %s(%s) does not exist, or is not supported", name, strings.Join(kinds, ", "))
	return nil
}

// functions is filled at the first call, so that a run without SQL does not pay for it.
var functions func() overloads

func init() {
	functions = sync.OnceValue(func() overloads {
		o := overloads{}
		numberFunctions(o)
		textFunctions(o)
		timeFunctions(o)
		return o
	})
}

// Function calls a built-in function of single values.
func Function(name string, args ...*rel.Expr) *rel.Expr {
	switch {
	case name == "concat" && len(args) > 0:
		return concat(args)
	case name == "concat_ws" && len(args) > 1:
		return concatWith(args)
	}
	return functions().call(name, args)
}

// direct is a function of the plan, with the values that its last arguments have if they are left out.
func direct(function string, result rel.Type, arity int, defaults ...*rel.Expr) func([]*rel.Expr) *rel.Expr {
	return func(args []*rel.Expr) *rel.Expr {
		return strict("sql."+function, result, append(args, defaults[len(defaults)-(arity-len(args)):]...)...)
	}
}

func numberFunctions(o overloads) {
	for _, name := range []string{"abs", "sign"} {
		o.add(name, "4 i n f", func(args []*rel.Expr) *rel.Expr {
			if name == "sign" && args[0].Type.Kind != rel.Numeric {
				args[0] = Cast(args[0], double)
			}
			return strict("sql."+name, args[0].Type, args[0])
		})
	}
	// PostgreSQL gives a double for an int, and keeps a numeric.
	inexact := func(names, function string, arity int) {
		signatures := map[int]string{1: "i n f", 2: "ii nn ff"}[arity]
		o.add(names, signatures, func(args []*rel.Expr) *rel.Expr {
			result := strict("sql."+function, double, rel.Map(args, func(arg *rel.Expr) *rel.Expr {
				return Cast(arg, double)
			})...)
			switch {
			case args[0].Type.Kind != rel.Numeric:
				return result
			case function == "floor" || function == "ceil":
				return Cast(result, whole)
			}
			return Cast(result, numeric)
		})
	}
	for _, name := range []string{"floor", "ceil", "sqrt", "ln", "log10", "exp"} {
		inexact(name, name, 1)
	}
	inexact("ceiling", "ceil", 1)
	inexact("log", "log10", 1)
	inexact("power pow", "power", 2)
	o.add("log", "nn", func(args []*rel.Expr) *rel.Expr {
		return significant(Operator("/", Function("ln", Cast(args[1], double)), Function("ln", Cast(args[0], double))))
	})
	o.add("div", "nn", func(args []*rel.Expr) *rel.Expr {
		if args[0].Type.Whole() && args[1].Type.Whole() {
			return Cast(Operator("/", Cast(args[0], bigint), Cast(args[1], bigint)), whole)
		}
		return Function("trunc", Operator("/", args[0], args[1]))
	})
	for _, name := range []string{"sin", "cos", "tan", "asin", "acos", "atan"} {
		o.add(name, "f", direct(name, double, 1))
	}
	o.add("atan2", "ff", direct("atan2", double, 2))
	o.add("pi", "", func([]*rel.Expr) *rel.Expr { return rel.Const(math.Pi, double) })
	degree := rel.Const(math.Pi/180, double)
	o.add("radians", "f", func(args []*rel.Expr) *rel.Expr { return Operator("*", args[0], degree) })
	o.add("degrees", "f", func(args []*rel.Expr) *rel.Expr { return Operator("/", args[0], degree) })
	o.add("mod", "44 ii nn", func(args []*rel.Expr) *rel.Expr { return Operator("%", args[0], args[1]) })
	for _, name := range []string{"round", "trunc"} {
		o.add(name, "i n f ni fi", func(args []*rel.Expr) *rel.Expr { return rounded(name, args) })
	}
}

func rounded(name string, args []*rel.Expr) *rel.Expr {
	value, exact := args[0], args[0].Type.Kind == rel.Numeric
	if len(args) == 1 && name == "round" && !exact {
		return strict("sql.rint", double, Cast(value, double))
	}
	digits := append(args, rel.Integer(0))[1]
	places, fixed := digits.Value.(int64)
	if exact && fixed && places >= 0 && value.Type.Scale >= 0 && int64(value.Type.Scale) <= places {
		return Cast(value, rel.Decimals(int(places)))
	}
	result := strict("sql."+name, double, Cast(value, double), digits)
	switch {
	case !exact:
		return result
	case !fixed:
		return retyped(result, numeric)
	case places <= 0:
		return strict("sql.cast", whole, result, rel.Word("bigint"))
	}
	return retyped(result, rel.Decimals(int(places)))
}

func textFunctions(o overloads) {
	for _, name := range []string{"upper", "lower", "initcap", "reverse", "md5"} {
		o.add(name, "t", direct(name, text, 1))
	}
	for _, name := range []string{"btrim", "ltrim", "rtrim"} {
		o.add(name, "t tt", direct(name, text, 2, rel.Word(" ")))
	}
	for _, name := range []string{"left", "right", "repeat"} {
		o.add(name, "ti", direct(name, text, 2))
	}
	for _, name := range []string{"lpad", "rpad"} {
		o.add(name, "ti tit", direct(name, text, 3, rel.Word(" ")))
	}
	o.add("length char_length character_length", "t", direct("length", integer, 1))
	o.add("octet_length", "t", direct("octet_length", integer, 1))
	o.add("ascii", "t", direct("ascii", integer, 1))
	o.add("chr", "i", direct("chr", text, 1))
	o.add("strpos position", "tt", direct("strpos", integer, 2))
	o.add("replace", "ttt", direct("replace", text, 3))
	o.add("translate", "ttt", direct("translate", text, 3))
	o.add("split_part", "tti", direct("split_part", text, 3))
	o.add("substring", "tt", func(args []*rel.Expr) *rel.Expr {
		return strict("sql.regexp_extract", text, args[0], regular(args[1], true))
	})
	o.add("substr substring", "ti tii", substr)
	o.add("starts_with", "tt", func(args []*rel.Expr) *rel.Expr {
		return Operator("=", Function("left", args[0], Function("length", args[1])), args[1])
	})
	o.add("like_escape", "tt", escaped)
	o.add("regexp_like", "tt", func(args []*rel.Expr) *rel.Expr { return Operator("~", args[0], args[1]) })
	o.add("regexp_replace", "ttt tttt", regexpReplace)
}

func timeFunctions(o overloads) {
	o.add("extract", "ts tv", extract)
	o.add("date_part", "ts tv", func(args []*rel.Expr) *rel.Expr { return Cast(extract(args), double) })
	o.add("justify_hours", "v", func(args []*rel.Expr) *rel.Expr { return Cast(Storable(args[0]), interval) })
	o.add("date_trunc", "ts", truncated)
	o.add("date", "d s t", func(args []*rel.Expr) *rel.Expr { return Cast(args[0], date) })
	o.add("make_date", "iii", direct("make_date", date, 3))
	o.add("now", "", func([]*rel.Expr) *rel.Expr { return Now() })
	o.add("to_char", "st", func(args []*rel.Expr) *rel.Expr {
		return strict("sql.to_char", text, args[0], layout(args[1]))
	})
	o.add("to_timestamp", "tt", parsedTime)
	o.add("to_date", "tt", func(args []*rel.Expr) *rel.Expr { return Cast(parsedTime(args), date) })
	o.add("to_timestamp", "f", func(args []*rel.Expr) *rel.Expr {
		return Operator("+", literal("1970-01-01", timestamp), Operator("*", Span("1", "second"), args[0]))
	})
}

// TableFunction calls a built-in function that gives rows of one column. It returns them, and that column's type.
func TableFunction(name string, args ...*rel.Expr) (rows *rel.Expr, column rel.Type) {
	o, one := overloads{}, rel.Integer(1)
	giving := func(function string, defaults ...*rel.Expr) func([]*rel.Expr) *rel.Expr {
		return func(args []*rel.Expr) *rel.Expr {
			column, args = args[0].Type, append(args, defaults...)
			return rel.Apply(function, rel.Of(rel.Rows), rel.Map(args[:2+len(defaults)], Storable)...)
		}
	}
	o.add("generate_series", "44 444 ii iii", giving("sql.series", one))
	o.add("generate_series", "ssv", func(args []*rel.Expr) *rel.Expr {
		if span, fixed := args[2].Value.(rel.Span); fixed && span.Months != 0 && span.Micros == 0 {
			return giving("sql.months", one)([]*rel.Expr{args[0], args[1], rel.Integer(span.Months)})
		}
		return giving("sql.series", one)(args)
	})
	o.add("string_to_table", "tt", giving("sql.split"))
	rows = o.call(name, args)
	return rows, column
}
