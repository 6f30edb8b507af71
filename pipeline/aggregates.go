package pipeline

import (
	"slices"
	"strings"
)

// AggregateType is the type of a built-in aggregate of a column, and whether the aggregate is known.
func AggregateType(function string, input Type) (Type, bool) {
	numeric := input.Kind.Numeric() || input.Kind == Bool
	switch function {
	case "size", "count", "nunique", "cumcount":
		t := TypeOf(Int)
		if input.Logic != NaNLogic {
			t.Dtype, t.Logic = "", EitherLogic
		}
		return t, true
	case "any", "all":
		return maskType(nil, []Type{input}), true
	case "min", "max", "first", "last", "cummin", "cummax":
		return input, true
	case "sum", "prod", "cumsum", "cumprod":
		if input.Kind == Bool && input.NotNull {
			return TypeOf(Int), true
		}
		if !numeric {
			return Type{}, true
		}
		if !strings.HasSuffix(input.Dtype, "64") {
			input.Dtype = ""
		}
		return input, true
	case "mean", "median", "std", "var", "sem", "rank", "diff", "pct_change", "quantile", "skew":
		if function == "rank" || numeric && (function != "diff" || input.Kind != Bool) || input.Plain && input.Guessed && input.Kind == Unknown {
			return floatType(nil, []Type{input}), true
		}
		return Type{}, true
	}
	return Type{}, false
}

// widening is the hazard of a grouped sum or product of narrow ints. Unless it widens, later arithmetic wraps.
func widening(function string, input Type, seen Seen) []Hazard {
	if !input.Narrow || !slices.Contains([]string{"sum", "prod", "cumsum", "cumprod"}, function) {
		return nil
	}
	return drift(seen, UseWidth|UseDtype, "a sum of narrow ints widens if any group overflows", nil)
}

// Windows are the grouped methods that give one value for each row, beside transform.
var Windows = []string{"cumsum", "cumprod", "cummin", "cummax", "cumcount", "rank", "shift", "diff", "pct_change", "ffill", "bfill"}

func windowType(e *Expr, input Type) Type {
	if e.Func != nil {
		switch {
		case e.Func.Table != nil && e.Func.Table.Schema.Series:
			return e.Func.Table.Schema.Type(Values).Padded()
		case e.Func.Result != nil:
			return resultType(e.Func.Result.PyTypes).Padded().mappedFrom(input)
		}
		return Type{}
	}
	return wholeType(e, []Type{input}).Padded()
}

func wholeType(e *Expr, args []Type) Type {
	if len(args) == 0 {
		return Type{}
	}
	switch name := strings.TrimPrefix(e.Name, "transform."); {
	case name == "duplicated":
		return TypeOf(Bool)
	case name == "shift" || name == "ffill" || name == "bfill":
		if e.Keyword("fill_value") != nil {
			return Type{}
		}
		return args[0].Padded()
	case strings.HasPrefix(name, "rolling."), e.Args[0].Form == Whole && slices.Contains([]string{"rolling", "expanding", "ewm"}, e.Args[0].Name):
		return TypeOf(Float)
	default:
		t, _ := AggregateType(name, args[0])
		return t
	}
}

// SeesFloatWindow reports whether a test can tell that transform gives large ints as floats if any key is missing.
func (e *Expr) SeesFloatWindow(schema *Schema) (sees bool) {
	t := newTyper(schema)
	t.trace(e, Seen{Use: UseRead}, nil, func(part *Expr, seen Seen) {
		if part.Form == Window && seen.Use&UseDigits != 0 && slices.Contains([]string{"transform.sum", "transform.min", "transform.max"}, part.Name) {
			sees = sees || t.of(part.Args[0]).Kind != Float && len((&Grouping{Keys: part.Keys}).Grouped(schema)) > 0
		}
	})
	return sees
}

func windowHazards(e *Expr, input Type, schema *Schema, seen Seen) []Hazard {
	var nullable []Name
	for _, key := range e.Keys {
		if !schema.Type(key).NotNull {
			nullable = append(nullable, key)
		}
	}
	grouped := nullTests("notna", nullable)
	const why = "the result is float if any key is missing"
	if e.Func != nil {
		hazards := needsRow("with no group, transform gives another result", grouped...)
		if windowType(e, input).Kind != Float {
			hazards = append(hazards, drift(seen, UseRepresentation, "the dtype of what "+e.Func.Name+" returns depends on the groups that it gets", nil)...)
		}
		return hazards
	}
	if strings.HasPrefix(e.Name, "rolling.") {
		return needsRow("with no group, rolling gives other labels", grouped...)
	}
	hazards := drift(seen, UseDtype, "with no group, the result has another dtype", anyRow(grouped...))
	function := strings.TrimPrefix(e.Name, "transform.")
	if (e.Name == "diff" || e.Name == "pct_change") && !input.Kind.Numeric() && input.Kind != Time {
		hazards = append(hazards, needsRow("with no rows, "+e.Name+" of bools raises", grouped...)...)
	}
	hazards = append(hazards, widening(function, input, seen)...)
	if Rounds(function, input) {
		hazards = append(hazards, (&Grouping{Keys: e.Keys}).roundingHazards(schema, e.Args[:1], function == "mean", seen.By)...)
	}
	switch t := wholeType(e, []Type{input}); {
	case t.Kind == Float:
	case t.Kind == Text:
		hazards = append(hazards, drift(seen, UseForm|UseKind|UseDtype, "the dtype depends on whether any text is left", nil)...)
		if e.Name == "ffill" || e.Name == "bfill" {
			hazards = append(hazards, decidesValues("filling a column with no text left warns", nil)...)
		}
	case e.Name == "shift" && t.Kind.Numeric() && len(e.Args) == 1:
	case e.Name == "shift" || t.Kind == Unknown:
		hazards = append(hazards, drift(seen, UseRepresentation, "the dtype depends on the rows", nil)...)
	case len(nullable) > 0:
		disturbs := UseRepresentation
		if t.Kind.Numeric() {
			disturbs = UseDigits | UseDtype
		}
		hazards = append(hazards, drift(seen, disturbs, why, distinct(nullTests("isna", nullable)...))...)
	}
	return hazards
}
