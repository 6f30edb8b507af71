package pipeline

import (
	"slices"
	"strings"
)

// Windows are the grouped methods that give one value for each row, beside transform.
var Windows = []string{"cumsum", "cumprod", "cummin", "cummax", "cumcount", "rank", "shift", "diff", "pct_change", "ffill", "bfill"}

// SharesKey is the Window that tells whether some row with the same key passes a mask. Only a rewrite makes it.
const SharesKey = "shares key"

// SharesKey reports whether e is that Window.
func (e *Expr) SharesKey() bool { return e.Form == Window && e.Name == SharesKey }

func windowType(e *Expr, input Type) Type {
	if e.SharesKey() {
		return TypeOf(Bool)
	}
	if e.Func != nil {
		switch {
		case e.Func.Table != nil && e.Func.Table.Schema.Series:
			return e.Func.Table.Schema.Type(Values).Padded()
		case e.Func.Result != nil && e.Func.Result.PyTypes&PyList == 0:
			return ResultType(e.Func.Result.PyTypes).Padded().MappedFrom(input)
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
	if e.SharesKey() {
		return nil
	}
	var nullable []Name
	for _, key := range e.Keys {
		if !schema.Type(key).NotNull {
			nullable = append(nullable, key)
		}
	}
	grouped := NullTests("notna", nullable)
	const why = "the result is float if any key is missing"
	if e.Func != nil {
		hazards := NeedsRow("with no group, transform gives another result", grouped...)
		if windowType(e, input).Kind != Float {
			hazards = append(hazards, DtypeHazard(seen, UseRepresentation, "the dtype of what "+e.Func.Name+" returns depends on the groups that it gets", nil)...)
		}
		return hazards
	}
	if strings.HasPrefix(e.Name, "rolling.") {
		return NeedsRow("with no group, rolling gives other labels", grouped...)
	}
	hazards := DtypeHazard(seen, UseDtype, "with no group, the result has another dtype", Guard(grouped...))
	function := strings.TrimPrefix(e.Name, "transform.")
	if (e.Name == "diff" || e.Name == "pct_change") && !input.Kind.Numeric() && input.Kind != Time {
		hazards = append(hazards, NeedsRow("with no rows, "+e.Name+" of bools raises", grouped...)...)
	}
	hazards = append(hazards, Widening(function, input, seen)...)
	if Rounds(function, input) {
		hazards = append(hazards, (&Grouping{Keys: e.Keys}).RoundingHazards(schema, e.Args[:1], Aggregates[function].Averages, true, seen.By)...)
	}
	switch t := wholeType(e, []Type{input}); {
	case t.Kind == Float:
	case t.Kind == Text:
		hazards = append(hazards, DtypeHazard(seen, UseForm|UseKind|UseDtype, "the dtype depends on whether any text is left", nil)...)
	case e.Name == "shift" && t.Kind.Numeric() && len(e.Args) == 1:
	case e.Name == "shift" || t.Kind == Unknown:
		hazards = append(hazards, DtypeHazard(seen, UseRepresentation, "the dtype depends on the rows", nil)...)
	case len(nullable) > 0:
		disturbs := UseRepresentation
		if t.Kind.Numeric() {
			disturbs = UseDigits | UseDtype
		}
		hazards = append(hazards, DtypeHazard(seen, disturbs, why, Witness(NullTests("isna", nullable)...))...)
	}
	return hazards
}
