package pipeline

import (
	"slices"
	"strings"
)

// DtypeOf returns the pandas dtype that an argument such as astype's names, or "".
func DtypeOf(e *Expr) string {
	name, ok := e.Text()
	if e != nil && e.Form == Symbol {
		name, ok = strings.TrimPrefix(strings.TrimPrefix(e.Name, "numpy."), "builtins."), true
	}
	if !ok || TypeOfDtype(name).Kind == Unknown {
		return ""
	}
	return name
}

func castType(e *Expr, args []Type) Type {
	t := TypeOfDtype(DtypeOf(e.Arg("dtype")))
	if t.Kind == Category {
		t.Element = args[0].Kind
	}
	t.NotNull = t.NotNull || args[0].NotNull && t.Kind == Text
	return t
}

func castSafety(e *Expr, args []Type) Safety {
	from, to := args[0], castType(e, args)
	switch {
	case to.Kind == Text && to.Dtype == "str" && (from.Plain && from.Kind != Time && from.Kind != Duration),
		to.Dtype == "float64" && (from.Kind.Numeric() || from.Kind == Bool),
		to.Kind == Int && (from.Kind == Bool || from.Kind == Int && to.Dtype == "int64") && from.NotNull:
		return Safe
	}
	return Unsafe
}

func castDrift(e *Expr, args []Type, seen Seen) []Hazard {
	from, to := args[0], castType(e, args)
	switch {
	case to.Kind == Category && from.Kind != Category:
		return foundCategories(e, from, seen)
	case to.Kind == Text && e.Args[0].Is("dt.to_period"):
		return nil // the frequency alone says how a period is written
	case to.Kind == Text && (from.Kind == Time || from.Kind == Duration || from.Kind == Unknown && (!from.Plain || !from.Guessed)):
		return DecidesValues("as text, timestamps leave out the time if all rows are at midnight", nil)
	case to.Kind == Text && from.nullMakesFloats():
		return DecidesValues("as text, ints may look like floats if any row is missing", Witness(Fn("isna", e.Args[0])))
	case to.Kind == Unknown || to.Kind == Time || to.Kind == Duration:
		return DecidesValues("this conversion looks at all rows", nil)
	}
	return nil
}

// lookupSorts is what a dict literal maps to.
func lookupSorts(table *Expr) PyTypes {
	if table.Form != Collection || table.Name != "dict" || len(table.Args) == 0 {
		return PyOther
	}
	pyTypes := table.Args[1].PyTypes
	for i := 3; i < len(table.Args); i += 2 {
		pyTypes = pyTypes.Union(table.Args[i].PyTypes)
	}
	return pyTypes
}

func lookupType(e *Expr, args []Type) Type {
	if !args[0].Plain {
		return Type{}
	}
	pyTypes := lookupSorts(e.Args[1])
	if pyTypes.Within(PyNumeric) && pyTypes&(PyFloat|PyNaN) != 0 {
		return TypeOf(Float).MappedFrom(args[0])
	}
	return ResultType(pyTypes | PyNaN).MappedFrom(args[0])
}

func lookupSafety(e *Expr, args []Type) Safety {
	if args[0].Plain && args[0].Kind != List && e.Args[1].Form == Collection {
		return Safe
	}
	return Unsafe
}

func lookupDrift(e *Expr, args []Type, seen Seen) []Hazard {
	const why = "the dtype of map's result depends on whether every row is found"
	switch t := lookupType(e, args); {
	case t.Kind == Text && args[0].Kind == Text:
		return nil
	case t.Kind == Text || t.Kind == Float:
		return DtypeHazard(seen, UseClass|UseKind|UseDtype, "with no rows, map keeps the dtype of its input", Guard())
	case t.Kind == Number:
		return DtypeHazard(seen, UseDigits|UseClass|UseKind|UseDtype, why, Witness(Fn("isna", e)))
	}
	return DtypeHazard(seen, UseRepresentation, why, Witness(e.Args[0]))
}

// replacements is what replace puts in.
func replacements(e *Expr) PyTypes {
	value := e.Arg("value")
	switch {
	case value == nil && e.Arg("to_replace") != nil:
		return lookupSorts(e.Arg("to_replace"))
	case value == nil || value.Form == Collection:
		return PyOther
	}
	return value.PyTypes
}

func replaceType(e *Expr, args []Type) Type {
	t, put := args[0], replacements(e)
	switch {
	case fits(ResultType(put), t) && put&PyMissing == 0:
		return t
	case t.Kind.Numeric() && put.Within(PyNumeric), t.Kind == Text && put.Within(PyText|PyNaN):
		return t.Padded()
	}
	return Type{}
}

func replaceDrift(e *Expr, args []Type, seen Seen) []Hazard {
	const why = "replace picks a dtype by the values that it finds"
	switch t, put := args[0], replacements(e); {
	case t.Kind.Numeric() && fits(ResultType(put), t) && put&PyNone == 0:
		return nil
	case t.Kind.Numeric() && put.Within(PyNumeric):
		return DtypeHazard(seen, UseDigits|UseDtype, why, Witness(e.Args[0]))
	case t.Kind == Text && put == PyText:
		return DecidesValues(why, Witness(Fn("isna", e.Args[0])))
	}
	return DecidesValues(why, Witness(e.Args[0]))
}

// keepsBadColumns is the hazard of errors="ignore".
func keepsBadColumns(e *Expr) []Hazard {
	if mode := e.Arg("errors"); mode == nil || mode.Value == "coerce" || mode.Value == "raise" {
		return nil
	}
	return DecidesValues("with this errors=, one bad row leaves the whole column as it is", nil)
}

func numberType(e *Expr, _ []Type) Type {
	if keepsBadColumns(e) != nil {
		return Type{}
	}
	return Type{Kind: Number}
}

func numberDrift(e *Expr, args []Type, seen Seen) []Hazard {
	if hazards := keepsBadColumns(e); hazards != nil {
		return hazards
	}
	if args[0].Kind.Numeric() && !args[0].Guessed {
		return DtypeHazard(seen, UseDtype, "with no rows, to_numeric may give another dtype", Guard())
	}
	return DtypeHazard(seen, UseDigits|UseDtype, "to_numeric gives ints only if every row holds one", nil)
}

// NotATime lists the texts that to_datetime reads as a missing time.
var NotATime = []string{"", "NaT", "nat", "NAT", "nan", "NaN", "NAN"}

func parsedTimeType(e *Expr, args []Type) Type {
	if args[0].Kind == Time && e.Arg("utc") == nil {
		return args[0]
	}
	if keepsBadColumns(e) != nil {
		return Type{}
	}
	t := TypeOf(Time)
	if format, ok := e.Arg("format").Text(); !ok || !strings.Contains(format, "%") || strings.Contains(strings.ToLower(format), "%z") || e.Arg("utc") != nil {
		t.Zone = "?"
	}
	return t
}

func parsedTimeDrift(e *Expr, args []Type, seen Seen) []Hazard {
	if args[0].Kind == Time {
		return nil
	}
	hazards := keepsBadColumns(e)
	if hazards != nil {
		return hazards
	}
	if format := e.Arg("format"); format == nil || format.PyTypes != PyText {
		var repair *Repair
		if args[0].Kind == Text && format == nil {
			repair = &Repair{Kind: PinFormat, Exprs: e.Args[:1]}
		}
		hazards = DecidesValues("to_datetime guesses the format from the first date", repair)
	}
	var repair *Repair
	format, _ := e.Arg("format").Text()
	if parsedTimeType(e, args).Zone != "" && e.Arg("utc") == nil && (args[0].FineTimes || strings.Contains(strings.ToLower(format), "%z")) {
		hazards = append(hazards, DtypeHazard(seen, UseForm, "in pandas 2, times with two UTC offsets are objects", nil)...)
	}
	if args[0].FineTimes && (!strings.Contains(format, "%") || strings.Contains(format, "%f")) {
		hazards = append(hazards, DecidesValues("in pandas 3, one row with nanoseconds narrows the range of all times", nil)...)
	}
	if parsedTimeType(e, args).Zone == "" && !strings.Contains(format, "%f") {
		repair = Witness(Fn("isna", e))
	}
	disturbs := UseDtype
	if parsedTimeType(e, args).Zone != "" && e.Arg("utc") == nil {
		disturbs |= UseClass // with no date at all there is no zone, and zones decide what compares
	}
	found := DtypeHazard(seen, disturbs, "the unit and zone of to_datetime's result come from the rows", repair)
	if repair == nil && seen.Use&UseDtype == 0 && len(found) > 0 {
		found[0].Repair = &Repair{Kind: KeepDistinct, Exprs: []*Expr{Fn("isna", e)}, Why: found[0].Why}
	}
	return append(hazards, found...)
}

// BlankTest returns a cheap test of which rows of a to_datetime call give a missing time, or nil.
func BlankTest(call *Expr) *Expr {
	if mode := call.Arg("errors"); mode != nil && mode.Value != "raise" {
		return nil
	}
	words := make([]*Expr, len(NotATime))
	for i, word := range NotATime {
		words[i] = Const(word)
	}
	return Or(Fn("isna", call.Args[0]), Fn("isin", call.Args[0], ListOf(words...)))
}

func categoryType(e *Expr, args []Type) Type {
	t := TypeOf(Category)
	listed := e.Arg("categories")
	if args[0].Kind == Text && (listed == nil || listsTexts(listed)) {
		t.Element = Text
	}
	return t
}

func categoryDrift(e *Expr, args []Type, seen Seen) []Hazard {
	if listed := e.Arg("categories"); listed != nil && !listed.IsNull() {
		return nil
	}
	return foundCategories(e, args[0], seen)
}

func foundCategories(e *Expr, input Type, seen Seen) []Hazard {
	disturbs := UseCategories
	if input.Kind != Text && input.Kind != Int {
		disturbs |= UseDigits // of 0.0 and -0.0, or of 1 and 1.0 as objects, the first stands for both
	}
	return DtypeHazard(seen, disturbs, "the categories come from the rows", Witness(e.Args[0]))
}

func binType(e *Expr, _ []Type) Type {
	if labels := e.Arg("labels"); labels.IsBool(false) {
		return TypeOf(Number)
	}
	t := TypeOf(Category)
	if labels := e.Arg("labels"); labels != nil && listsTexts(labels) {
		t.Element = Text
	}
	return t
}

func listsTexts(e *Expr) bool {
	return e.Form == Collection && !slices.ContainsFunc(e.Args, func(item *Expr) bool { return item.PyTypes != PyText })
}

func binSafety(e *Expr, args []Type) Safety {
	if bins := e.Arg("bins"); bins != nil && bins.Form == Collection && args[0].Kind.Numeric() {
		return SafeIfRun
	}
	return Unsafe
}

func binDrift(e *Expr, args []Type, seen Seen) []Hazard {
	if bins := e.Arg("bins"); bins == nil || bins.Form != Collection {
		return DecidesValues("cut takes its edges from the least and greatest value", nil)
	}
	if binType(e, args).Kind == Number {
		return DtypeHazard(seen, UseDigits|UseDtype, "cut gives floats if any row is outside the bins", Witness(Fn("isna", e)))
	}
	return nil
}

// CastTo is a cell of one type as it arrives in a column of another, or nil when that is not known.
func CastTo(cell *Expr, from, to Type) *Expr {
	switch {
	case SameDtype(from, to) && from.Kind != Category:
		return cell
	case from.Kind != Unknown && from.Plain && to.Plain && (from.Kind == to.Kind || from.Kind.Numeric() && to.Kind.Numeric()):
		return Fn("cast", cell)
	}
	return nil
}
