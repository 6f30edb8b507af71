package pipeline

import (
	"strings"
)

// TextTests are the .str methods that give a mask.
const TextTests = "str.contains str.startswith str.endswith str.match str.fullmatch"

// IsTextTest reports whether e calls one of TextTests.
func (e *Expr) IsTextTest() bool {
	return e.Form == Call && Functions[e.Name].Params != nil && strings.Contains(TextTests+" ", e.Name+" ") && strings.HasPrefix(e.Name, "str.")
}

func init() {
	text := func(result func(*Expr, []Type) Type, drift func(*Expr, []Type, Seen) []Hazard, names string, params ...string) {
		define(Function{
			Params: params, ObjectArgs: true, Strict: true, Needs: UseClass | UseKind, Cost: CostText,
			Result: result, Safety: safeOn(Text), Drift: drift,
		}, names)
	}
	text(textType, nil, "str.lower str.upper str.title str.capitalize str.casefold str.swapcase")
	text(textType, nil, "str.strip str.lstrip str.rstrip", "to_strip")
	text(textType, nil, "str.replace", "pat", "repl", "n", "case", "flags", "regex")
	text(textType, nil, "str.removeprefix", "prefix")
	text(textType, nil, "str.removesuffix", "suffix")
	text(textType, nil, "str.zfill", "width")
	text(textType, nil, "str.ljust str.rjust str.center", "width", "fillchar")
	text(textType, nil, "str.pad", "width", "side", "fillchar")
	text(textType, nil, "str.normalize", "form")
	text(partType, partDrift, "str.slice", "start", "stop", "step")
	text(partType, partDrift, "str.get", "i")
	Functions["str.get"].Accepts = given("i")
	// str.extract is one group of the pattern: Series.str.extract(pat)[group].
	text(extractedType, nil, "str.extract", "pat", "group")
	text(piecesType, piecesDrift, "str.split str.rsplit", "pat", "n", "regex")
	text(piecesType, piecesDrift, "str.findall", "pat", "flags")
	text(countType, countDrift, "str.len")
	text(countType, countDrift, "str.count", "pat", "flags")
	text(countType, countDrift, "str.find str.rfind", "sub")
	// These give false for a missing text in pandas 3.
	define(Function{Needs: UseClass | UseKind, Cost: CostText, Result: gives(Type{}), Safety: safeOn(Text), Drift: testDrift},
		"str.isdigit str.isnumeric str.isalpha str.isalnum str.isupper str.islower str.isspace str.istitle")
	for name := range strings.FieldsSeq("str.lower str.upper str.title str.capitalize str.casefold str.swapcase str.strip str.lstrip str.rstrip str.replace str.zfill str.len") {
		total := *Functions[name]
		total.Total = true
		Functions[name] = &total
	}

	test := Function{ObjectArgs: true, Accepts: given("pat"), Needs: UseClass | UseKind, Cost: CostLight, Result: testType, Safety: safeOn(Text), Drift: testDrift}
	test.Params = []string{"pat", "case", "flags", "na", "regex"}
	define(test, "str.contains")
	test.Params = []string{"pat", "case", "flags", "na"}
	define(test, "str.match str.fullmatch")
	test.Params = []string{"pat", "na"}
	define(test, "str.startswith str.endswith")

	onTimes := safeOn(Time)
	part := Function{Property: true, Strict: true, Total: true, Needs: UseClass | UseKind, Result: countType, Safety: onTimes, Drift: countDrift}
	define(part, "dt.year dt.month dt.day dt.hour dt.minute dt.second dt.quarter dt.dayofweek dt.weekday dt.day_of_week dt.dayofyear dt.day_of_year dt.days_in_month")
	define(Function{Property: true, Strict: true, Total: true, Needs: UseClass | UseKind, Result: gives(Type{}), Safety: onTimes},
		"dt.isocalendar().year dt.isocalendar().week dt.isocalendar().day") // masked ints, or Arrow's
	part.Safety = safeOn(Duration)
	define(part, "dt.days dt.seconds")
	part.Result, part.Safety, part.Drift = gives(TypeOf(Date)), nil, dateDrift
	define(part, "dt.date")
	method := Function{ObjectArgs: true, Strict: true, Total: true, Needs: UseClass | UseKind, Cost: CostText, Result: textType, Safety: onTimes}
	define(method, "dt.day_name dt.month_name")
	method.Params, method.Safety = []string{"date_format"}, nil
	define(method, "dt.strftime")
	method.Params, method.Result = []string{"freq"}, gives(Type{Logic: NaNLogic})
	define(method, "dt.to_period")
	method.Result, method.Passes, method.Cost = firstType, true, CostLight
	define(method, "dt.floor dt.ceil dt.normalize")
	method.Params, method.Accepts, method.Result, method.Cost = []string{"tz"}, given("tz"), rezonedType, 0
	define(method, "dt.tz_convert dt.tz_localize")
	define(Function{Property: true, Needs: UseClass | UseKind, Result: flagType, Safety: onTimes},
		"dt.is_month_start dt.is_month_end dt.is_quarter_start dt.is_quarter_end dt.is_year_start dt.is_year_end")
	define(Function{Strict: true, Total: true, Needs: UseClass | UseKind, Result: floatType, Safety: safeOn(Duration)}, "dt.total_seconds")
}

func textType(_ *Expr, args []Type) Type {
	t := TypeOf(Text)
	switch input := args[0]; {
	case input.Kind == Text:
		t = input
		t.Guessed = false
	case input.Logic != NaNLogic:
		t.Dtype, t.Logic = "", EitherLogic
	}
	return t
}

func flagType(_ *Expr, args []Type) Type {
	if args[0].Logic == NaNLogic {
		return TypeOf(Bool) // a missing time gives false
	}
	return Type{Kind: Bool, Logic: args[0].Logic}
}

func rezonedType(_ *Expr, args []Type) Type {
	t := args[0]
	t.Dtype, t.Zone = "", "?"
	return t
}

func extractedType(e *Expr, args []Type) Type { return textType(e, args).Padded() }

func partType(e *Expr, args []Type) Type {
	switch input := args[0]; {
	case input.Kind == List && e.Name == "str.slice":
		return input
	case input.Kind == List && input.Element == Text:
		// It stays an object column in every version.
		return Type{Kind: Text, Logic: input.Logic, Plain: true, NeverNone: input.NeverNone, NotNull: input.NotNull && takesFirstPiece(e)}
	case input.Kind == Text && e.Name == "str.slice":
		return textType(e, args)
	case input.Kind == Text || input.Plain && input.Guessed:
		t := extractedType(e, args)
		if e.Name == "str.get" {
			t.Dtype = "" // in pandas 2, missing letters alone give floats
		}
		return t
	}
	return Type{}
}

func takesAnEnd(e *Expr) bool {
	position, ok := e.Args[len(e.Args)-1].Number()
	return ok && e.Name == "str.get" && (position == 0 || position == -1)
}

// takesFirstPiece reports whether e picks an end of a split at a separator, which always exists.
func takesFirstPiece(e *Expr) bool {
	pieces := e.Args[0]
	if !takesAnEnd(e) || !pieces.Is("str.split") && !pieces.Is("str.rsplit") {
		return false
	}
	_, separated := pieces.Arg("pat").Text()
	return separated
}

func partDrift(e *Expr, args []Type, seen Seen) []Hazard {
	const why = "the dtype depends on whether any row has this part"
	switch t := partType(e, args); {
	case t.Kind == Unknown:
		return DtypeHazard(seen, UseRepresentation, why, nil)
	case args[0].Kind != List && e.Name == "str.get" && takesAnEnd(e):
		return DtypeHazard(seen, OnlyNulls(args[0]), why, Witness(Fn("isna", e.Args[0]), Fn("==", e.Args[0], Const(""))))
	case args[0].Kind != List && e.Name == "str.slice" || t.NotNull:
		return nil
	case takesFirstPiece(e):
		return nil // it is missing only where the split is, whose own hazard covers that
	}
	return DtypeHazard(seen, OnlyNulls(args[0]), why, nil)
}

func piecesType(e *Expr, args []Type) Type {
	t := Type{Kind: List, Logic: args[0].Logic, Plain: true, NeverNone: args[0].NeverNone, NotNull: args[0].NotNull && args[0].Kind == Text}
	if e.Name != "str.findall" {
		t.Element = Text
	}
	return t
}

func piecesDrift(e *Expr, args []Type, seen Seen) []Hazard {
	if args[0].NotNull {
		return nil
	}
	return DtypeHazard(seen, OnlyNulls(args[0]), "a split of nulls alone gives floats", Witness(Fn("isna", e.Args[0])))
}

// OnlyNulls is what changes when a column is left with nulls alone, and so turns float.
func OnlyNulls(t Type) Use {
	if t.NeverNone {
		return UseClass | UseKind | UseDtype
	}
	return UseForm | UseClass | UseKind | UseDtype
}

func countType(e *Expr, args []Type) Type {
	t := Type{Kind: Number, Logic: args[0].Logic, Plain: true, NotNull: args[0].NotNull, Narrow: Functions[e.Name].Property && e.Name != "dt.days"}
	if t.NotNull {
		t.Kind = Int
	}
	return t
}

func countDrift(e *Expr, args []Type, seen Seen) []Hazard {
	if args[0].NotNull || args[0].Logic == NALogic {
		return nil
	}
	disturbs := UseDigits | UseDtype
	if strings.HasPrefix(e.Name, "str.") {
		disturbs |= UseForm // None alone stays None
	}
	return DtypeHazard(seen, disturbs, "one missing value makes "+e.Name+" float", Witness(Fn("isna", e.Args[0])))
}

func dateDrift(e *Expr, args []Type, seen Seen) []Hazard {
	if args[0].NotNull {
		return nil
	}
	return DtypeHazard(seen, UseClass|UseKind|UseDtype, "missing times alone give no dates", Witness(Fn("isna", e.Args[0])))
}

// FillsNulls reports whether a text test says what a missing text gives.
func (e *Expr) FillsNulls() bool {
	na := e.Arg("na")
	return na != nil && na.PyTypes == PyBool
}

func testType(e *Expr, args []Type) Type {
	t := Type{Kind: Bool, Logic: args[0].Logic, Plain: true, NotNull: args[0].NotNull && args[0].Kind == Text || e.FillsNulls()}
	if t.NotNull && t.Logic == NaNLogic {
		return TypeOf(Bool)
	}
	return t
}

func testDrift(e *Expr, args []Type, seen Seen) []Hazard {
	if args[0].NotNull || e.FillsNulls() {
		return nil
	}
	return DtypeHazard(seen, UseForm|UseClass|UseKind|UseDtype, "one missing text makes "+e.Name+" give objects", Witness(Fn("isna", e.Args[0])))
}
