package pipeline

import (
	"math"
	"slices"
	"strings"
)

// Functions holds every row-local pandas operation that is modelled, by name.
var Functions = map[string]*Function{}

// Aliases gives the name in Functions of each method that has another there.
var Aliases = map[string]string{
	"isnull": "isna", "notnull": "notna", "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=",
	"add": "+", "sub": "-", "subtract": "-", "mul": "*", "multiply": "*", "div": "/", "divide": "/", "truediv": "/",
	"floordiv": "//", "mod": "%", "pow": "**",
}

func define(function Function, names string) {
	for name := range strings.FieldsSeq(names) {
		Functions[name] = &function
	}
}

func always(safety Safety) func(*Expr, []Type) Safety {
	return func(*Expr, []Type) Safety { return safety }
}

func gives(t Type) func(*Expr, []Type) Type { return func(*Expr, []Type) Type { return t } }

// given accepts the calls that have an argument for a parameter.
func given(param string) func(*Expr) bool { return func(e *Expr) bool { return e.Arg(param) != nil } }

func fillsValue(e *Expr) bool { return !e.Args[1].IsNull() }
func namesDtype(e *Expr) bool { return DtypeOf(e.Arg("dtype")) != "" }

func looksUp(e *Expr) bool {
	return len(e.Args) == 2 && e.Args[1].Form == Collection && e.Args[1].Name == "dict"
}

func namesReplacement(e *Expr) bool {
	return e.Arg("to_replace") != nil && (e.Arg("value") != nil || e.Arg("to_replace").Name == "dict")
}

func firstType(_ *Expr, args []Type) Type { return args[0] }

// safeOn is the safety of a function that accepts every value of the given kinds as its first argument.
func safeOn(kinds ...Kind) func(*Expr, []Type) Safety {
	return func(_ *Expr, args []Type) Safety {
		switch {
		case slices.Contains(kinds, args[0].Kind):
			return Safe
		case args[0].Plain:
			return SafeIfRun
		}
		return Unsafe
	}
}

func onNumbers(e *Expr, args []Type) Safety {
	if args[0].MayBeNones {
		return Unsafe
	}
	return safeOn(Number, Int, Float)(e, args)
}

// roundSafety allows for the largest ints, which overflow with a warning when they are rounded to tens.
func roundSafety(e *Expr, args []Type) Safety {
	if decimals := e.Arg("decimals"); decimals != nil && args[0].Kind != Float {
		if places, known := decimals.Today().Number(); known && places < 0 {
			return Unsafe
		}
	}
	return onNumbers(e, args)
}

func init() {
	other := []string{"other"}
	define(Function{Params: other, ColumnArgs: true, Result: maskType, Safety: equalitySafety, Drift: sizeDrift}, "== !=")
	define(Function{Params: other, ColumnArgs: true, Needs: UseClass, Result: maskType, Safety: orderSafety, Drift: sizeDrift}, "< <= > >=")
	define(Function{Params: other, ColumnArgs: true, Result: logicType, Safety: logicSafety}, "& | ~")
	define(Function{Result: gives(TypeOf(Bool)), Safety: always(Safe)}, "isna notna")
	define(Function{Params: []string{"values"}, ObjectArgs: true, Result: membershipType, Safety: always(Safe)}, "isin")
	arithmetic := Function{Params: other, ColumnArgs: true, Needs: UseTyped | UseWidth, Passes: true, Result: arithmeticType, Safety: arithmeticSafety, Drift: sizeDrift}
	define(arithmetic, "- * / **")
	arithmetic.Drift = additionDrift
	define(arithmetic, "+")
	arithmetic.Drift = zeroDivisorDrift
	define(arithmetic, "// %")
	define(Function{Strict: true, Total: true, Needs: UseTyped | UseWidth, Passes: true, Result: firstType, Safety: onNumbers}, "neg abs numpy.abs")
	define(Function{Params: []string{"decimals"}, Strict: true, Needs: UseTyped, Passes: true, Result: roundedType, Safety: roundSafety}, "round numpy.round")
	define(Function{Strict: true, Needs: UseTyped, Passes: true, Result: floatType},
		"numpy.log numpy.log1p numpy.log2 numpy.log10 numpy.exp numpy.sqrt numpy.sin numpy.cos numpy.tan numpy.radians numpy.degrees")
	define(*Functions["numpy.log"], "numpy.expm1 numpy.arcsin numpy.arccos numpy.arctan numpy.deg2rad numpy.rad2deg")
	define(Function{Params: []string{"x2"}, ColumnArgs: true, Needs: UseTyped, Passes: true, Result: pairType},
		"numpy.arctan2 numpy.hypot")
	define(Function{Strict: true, Total: true, Needs: UseTyped, Passes: true, Result: wholeNumberType, Safety: onNumbers, Drift: wholeNumberDrift}, "numpy.floor numpy.ceil numpy.sign")
	define(Function{Params: []string{"lower", "upper"}, Strict: true, Total: true, Needs: UseTyped, Passes: true, Result: clipType, Safety: onNumbers, Drift: clipDrift}, "clip")
	// cast is the change of dtype that concat, melt and merge make without being asked.
	define(Function{Strict: true, Total: true, Passes: true, Result: firstType, Safety: always(Safe)}, "cast")

	define(Function{Params: []string{"value"}, ColumnArgs: true, Accepts: fillsValue, Needs: UseTyped, Passes: true, Cost: CostLight, Result: fillType, Safety: fillSafety, Drift: downcasting(fillDrift)}, "fillna")
	choice := Function{Params: []string{"cond", "other"}, ColumnArgs: true, Default: Missing, Needs: UseTyped, Passes: true, Result: choiceType, Drift: downcasting(choiceDrift)}
	define(choice, "where mask")
	// store is df.loc[mask, column] = value, as store(mask, value, what the column held).
	choice.Params, choice.Default, choice.Drift = []string{"value", "old"}, nil, choiceDrift
	define(choice, "store")
	define(Function{Params: []string{"x", "y"}, ColumnArgs: true, Needs: UseTyped | UseWidth, Passes: true, Result: choiceType, Safety: arrayChoiceSafety, Drift: arrayChoiceDrift}, "numpy.where")

	define(Function{Params: []string{"dtype"}, ObjectArgs: true, Accepts: namesDtype, Needs: UseShown, Passes: true, Cost: CostLight, Result: castType, Safety: castSafety, Drift: castDrift}, "astype")
	define(Function{Params: []string{"arg"}, ObjectArgs: true, Accepts: looksUp, Needs: UseShown, Passes: true, Cost: CostLight, Result: lookupType, Safety: lookupSafety, Drift: lookupDrift}, "map")
	define(Function{Params: []string{"to_replace", "value", "regex"}, ObjectArgs: true, Accepts: namesReplacement, Needs: UseTyped, Passes: true, Cost: CostText, Result: replaceType, Drift: replaceDrift}, "replace")
	define(Function{Params: []string{"errors"}, ObjectArgs: true, Strict: true, Needs: UseShown, Converts: true, Cost: CostText, Result: numberType, Drift: numberDrift}, "pandas.to_numeric")
	define(Function{Params: []string{"errors", "dayfirst", "yearfirst", "utc", "format"}, ObjectArgs: true, Strict: true, Needs: UseTyped, Converts: true, Cost: CostText, Result: parsedTimeType, Drift: parsedTimeDrift}, "pandas.to_datetime")
	define(Function{Params: []string{"categories", "ordered"}, ObjectArgs: true, Strict: true, Needs: UseShown, Converts: true, Result: categoryType, Drift: categoryDrift}, "pandas.Categorical")
	define(Function{Params: []string{"bins", "right", "labels", "include_lowest"}, ObjectArgs: true, Strict: true, Needs: UseTyped, Converts: true, Cost: CostLight, Result: binType, Safety: binSafety, Drift: binDrift}, "pandas.cut")
}

func maskType(_ *Expr, args []Type) Type {
	t := TypeOf(Bool)
	for _, arg := range args {
		if arg.Logic == NALogic {
			return TypeOfDtype("boolean").WithoutDtype()
		}
		if arg.Logic == EitherLogic && !arg.NotNull {
			t = Type{Kind: Bool, Plain: true}
		}
	}
	return t
}

func (t Type) WithoutDtype() Type {
	t.Dtype = ""
	return t
}

func logicType(e *Expr, args []Type) Type {
	if slices.ContainsFunc(args, func(arg Type) bool { return arg.Kind != Bool }) {
		return Type{}
	}
	return maskType(e, args)
}

func membershipType(_ *Expr, args []Type) Type {
	t := TypeOf(Bool)
	if args[0].Logic != NaNLogic {
		t.Dtype, t.Logic = "", args[0].Logic
	}
	return t
}

func logicSafety(_ *Expr, args []Type) Safety {
	if slices.ContainsFunc(args, func(arg Type) bool { return arg.Kind != Bool }) {
		return Unsafe
	}
	return Safe
}

// alike reports whether values of the two types can be ordered.
func alike(a, b Type) bool {
	return a.Kind.Numeric() && b.Kind.Numeric() || a.Kind == b.Kind && (a.Kind == Text || a.Kind == Bool || a.Kind == Duration)
}

func equalitySafety(e *Expr, args []Type) Safety {
	if alike(args[0], args[1]) || (e.Args[0].Fixed() || e.Args[1].Fixed()) && args[0].Logic != NALogic {
		return Safe
	}
	return SafeIfRun
}

func orderSafety(e *Expr, args []Type) Safety {
	if alike(args[0], args[1]) {
		return Safe
	}
	for i, arg := range args {
		if !arg.Plain && arg.Kind == Unknown && !e.Args[i].Fixed() {
			return Unsafe
		}
		if arg.Kind == Text && args[1-i].Kind.Numeric() {
			return Unsafe // the script runs only while no row reaches this test
		}
	}
	return SafeIfRun
}

// ExactLimit is where floats stop holding every int.
const ExactLimit = 1 << 53

// exactComparison reports whether a comparison has one outcome whether its columns hold ints or floats.
func exactComparison(e *Expr, args []Type) bool {
	for i, arg := range e.Args {
		number, isNumber := arg.Number()
		if isNumber && math.Abs(number) < ExactLimit && (args[1-i].Plain || fitsFloat32(arg)) || args[i].Kind != Unknown && !args[i].Kind.Numeric() {
			return true
		}
	}
	return false
}

// exactMembership is exactComparison for isin.
func exactMembership(e *Expr, column Type) bool {
	return column.Kind != Unknown && !column.Kind.Numeric() || e.Args[1].Literal() && !e.Args[1].Any(func(item *Expr) bool {
		number, _ := item.Number()
		return math.Abs(number) >= ExactLimit
	})
}

func fitsFloat32(e *Expr) bool {
	number, ok := e.Number()
	return ok && float64(float32(number)) == number
}

func arithmeticType(e *Expr, args []Type) Type {
	a, b := args[0], args[1]
	if a.Kind == Bool && b.Kind.Numeric() {
		a.Kind, a.Dtype = Int, ""
	} else if b.Kind == Bool && a.Kind.Numeric() {
		b.Kind, b.Dtype = Int, ""
	}
	t := Common(a, b)
	switch {
	case t.Kind == Text && e.Name == "+":
		return t
	case a.Kind == Time && b.Kind == Time && e.Name == "-":
		return TypeOf(Duration)
	case a.Kind == Time && b.Kind == Duration:
		return Type{Kind: Time, Zone: a.Zone, Logic: t.Logic, Plain: true}
	case !t.Kind.Numeric():
		if a.Plain && b.Plain && a.Logic == NaNLogic && b.Logic == NaNLogic && (a.Kind.Numeric() || b.Kind.Numeric()) && e.Name != "*" {
			return Type{Plain: true, Logic: NaNLogic}
		}
		return Type{}
	case e.Name == "/":
		t.Kind, t.Dtype = Float, ""
		if t.Plain && t.Logic == NaNLogic {
			t.Dtype = "float64"
		}
	case a.isFloat32() || b.isFloat32():
		t.Kind = Float
	case t.Kind == Int && (e.Name == "//" || e.Name == "%") && !nonZero(e.Args[1]):
		t.Kind, t.Dtype = Number, ""
	}
	t.NotNull = t.NotNull && t.Kind == Int
	return t
}

func nonZero(e *Expr) bool {
	number, ok := e.Number()
	return ok && number != 0
}

func arithmeticSafety(e *Expr, args []Type) Safety {
	least := Safe
	for i, arg := range args {
		switch {
		case arg.Logic == NALogic && !strings.HasPrefix(strings.ToLower(arg.Dtype), "float"), // Arrow checks for overflow
			arg.Kind == Time, arg.Kind == Duration, arg.Kind == Date,
			arg.Kind == Unknown && !arg.Plain && !e.Args[i].Fixed():
			return Unsafe
		case !arg.Kind.Numeric(), arg.Narrow: // a constant may not fit
			least = SafeIfRun
		}
	}
	if exponent, ok := e.Args[1].Number(); e.Name == "**" && (!ok || exponent < 0) {
		return Unsafe
	}
	return least
}

func additionDrift(e *Expr, args []Type, seen Seen) []Hazard {
	var objects []*Expr
	for i, arg := range args {
		if args[1-i].Kind == Text && !e.Args[1-i].Fixed() && arg.Dtype == "" && (arg.Kind == Text || !arg.Plain) {
			objects = append(objects, nullTestsOf(e.Args[i:i+1])...)
		}
	}
	if objects == nil {
		return sizeDrift(e, args, seen)
	}
	return DecidesValues("in pandas 3, adding text to objects raises if none of them is text", Witness(objects...))
}

func zeroDivisorDrift(e *Expr, args []Type, seen Seen) []Hazard {
	if dividend := args[0]; dividend.Kind == Duration || dividend.Kind == Unknown && !dividend.Plain && !args[1].Kind.Numeric() {
		return DtypeHazard(seen, UseDigits|UseDtype, "the result is float if any duration is missing", Witness(Fn("isna", e)))
	}
	if nonZero(e.Args[1]) || e.Args[1].Fixed() || args[0].Kind == Float || args[1].Kind == Float {
		return nil
	}
	return DtypeHazard(seen, UseDigits|UseDtype, "the result is float if any divisor is 0", Witness(Fn("==", e.Args[1], Const(int64(0)))))
}

func floatType(_ *Expr, args []Type) Type {
	if args[0].Plain && args[0].Logic == NaNLogic && (args[0].Dtype == "" || strings.HasSuffix(args[0].Dtype, "64")) {
		return TypeOf(Float)
	}
	return Type{Kind: Float}
}

func pairType(e *Expr, args []Type) Type {
	if t := floatType(e, args); t == floatType(e, args[1:]) {
		return t
	}
	return Type{Kind: Float}
}

func roundedType(_ *Expr, args []Type) Type {
	t := args[0]
	t.Rounded = t.Kind != Text
	return t
}

func wholeNumberType(e *Expr, args []Type) Type {
	t := Type{Kind: Number, Logic: args[0].Logic, Plain: args[0].Plain, Narrow: args[0].Narrow}
	if args[0].Kind == Float {
		t = args[0]
	}
	t.Rounded = e.Name == "numpy.ceil"
	if args[0].MayBeArrow() { // pandas 2 gives a numpy dtype
		t.Dtype, t.Logic = "", EitherLogic
	}
	return t
}

func wholeNumberDrift(e *Expr, args []Type, seen Seen) []Hazard {
	if args[0].Kind == Float || args[0].NotNull || !args[0].MayBeArrow() {
		return nil
	}
	return DtypeHazard(seen, UseDigits|UseDtype, e.Name+" of Arrow ints gives floats if any row is missing", Witness(Fn("isna", e.Args[0])))
}

func clipType(_ *Expr, args []Type) Type {
	if slices.ContainsFunc(args[1:], func(bound Type) bool { return !fits(bound, args[0]) }) {
		return args[0].Padded()
	}
	return args[0]
}

func clipDrift(_ *Expr, args []Type, seen Seen) []Hazard {
	if slices.ContainsFunc(args[1:], func(bound Type) bool { return !fits(bound, args[0]) }) {
		return DtypeHazard(seen, UseDigits|UseDtype, "clip gives floats only if a row takes the bound", nil)
	}
	return nil
}

// fits reports whether storing values of one type leaves a column's dtype alone.
func fits(value, column Type) bool {
	switch column.Kind {
	case Float:
		return value.Kind.Numeric() && column.Plain && value.Logic == NaNLogic
	case Number, Int:
		return value.Kind == Int && value.NotNull && (column.Dtype == "" || strings.EqualFold(column.Dtype, "int64"))
	case Text, Bool:
		return value.Kind == column.Kind && (value.NotNull || column.Kind == Text)
	}
	return false
}

func fillType(_ *Expr, args []Type) Type {
	t := args[0]
	switch {
	case t.NotNull:
	case fits(args[1], t), t.Kind.Numeric() && args[1].Kind.Numeric(), t.Kind == Category:
		t.NotNull, t.NeverNone = args[1].NotNull, false
	default:
		t = Type{NotNull: args[1].NotNull}
	}
	return t
}

func fillSafety(_ *Expr, args []Type) Safety {
	if args[0].Logic == NaNLogic && alike(args[0], args[1]) {
		return Safe
	}
	return Unsafe
}

func fillDrift(e *Expr, args []Type, seen Seen) []Hazard {
	if args[0].Kind.Numeric() && args[1].Kind.Numeric() && !args[0].Plain && !args[0].MayBeNones && !fitsFloat32(e.Args[1]) {
		return DtypeHazard(seen, UseDigits|UseDtype, "fillna widens float32 only if it fills a row", nil)
	}
	if args[0].Kind.Numeric() && args[1].Kind.Numeric() || args[0].NotNull && args[0].Kind != Unknown ||
		args[0].Kind == Text && args[1].Kind == Text && args[1].NotNull {
		return nil
	}
	return DecidesValues("fillna picks a dtype by the values that it finds", Witness(nullTestsOf(e.Args)...))
}

// downcasting adds to the drift of a method after which pandas 2 turns objects into numbers if no word is among them.
func downcasting(drift func(*Expr, []Type, Seen) []Hazard) func(*Expr, []Type, Seen) []Hazard {
	return func(e *Expr, args []Type, seen Seen) []Hazard {
		hazards := drift(e, args, seen)
		if t := args[0]; !t.MayMix && (t.Kind != Unknown || t.Plain) {
			return hazards
		}
		why := "pandas 2 warns if " + e.Name + " leaves only numbers among objects"
		found := DecidesValues(why, &Repair{Kind: CheckKinds, Asks: Unmixed, Exprs: e.Args[:1]})
		found[0].Before = Version{Major: 3}
		return append(hazards, found...)
	}
}

func nullTestsOf(exprs []*Expr) []*Expr {
	var tests []*Expr
	for _, e := range exprs {
		if !e.Fixed() {
			tests = append(tests, Fn("isna", e))
		}
	}
	return tests
}

// Choice returns the mask and the two values of where, mask, store and numpy.where.
func (e *Expr) Choice() (mask, then, otherwise *Expr, ok bool) {
	if e.Form != Call {
		return nil, nil, nil, false
	}
	switch e.Name {
	case "store", "numpy.where":
		return e.Args[0], e.Args[1], e.Args[2], true
	case "sql.case":
		if len(e.Args) == 3 {
			return e.Args[0], e.Args[1], e.Args[2], true
		}
	case "where":
		return e.Args[1], e.Args[0], e.Args[2], true
	case "mask":
		return e.Args[1], e.Args[2], e.Args[0], true
	}
	return nil, nil, nil, false
}

// choiceSides returns the types of the column that a choice starts from and of what it puts in.
func choiceSides(e *Expr, args []Type) (base, value Type, put *Expr) {
	if e.Name == "where" || e.Name == "mask" {
		return args[0], args[2], e.Args[2]
	}
	return args[2], args[1], e.Args[1]
}

func choiceType(e *Expr, args []Type) Type {
	base, value, put := choiceSides(e, args)
	_, then, otherwise, _ := e.Choice()
	switch {
	case e.Name == "numpy.where" && (base.Logic == NALogic || value.Logic == NALogic):
		return Type{}
	case e.Name == "numpy.where" && (then.IsNull() && otherwise.PyTypes != PyFloat || otherwise.IsNull() && then.PyTypes != PyFloat) && (!base.Kind.Numeric() || !value.Kind.Numeric()):
		return Type{} // numpy turns NaN beside text into "nan"
	case put.IsNull():
		base.NeverNone = false
		return base.Padded()
	case then.IsNull() || otherwise.IsNull():
		return value.Padded()
	case e.Name != "numpy.where" && fits(value, base):
		base.NotNull, base.NeverNone = base.NotNull && value.NotNull, base.NeverNone && value.NotNull
		return base
	}
	t := Common(base, value)
	if e.Name != "numpy.where" && t.Kind.Numeric() {
		t.Kind, t.Dtype = Number, ""
	}
	return t
}

func choiceDrift(e *Expr, args []Type, seen Seen) []Hazard {
	base, value, put := choiceSides(e, args)
	mask, _, _, _ := e.Choice()
	const why = "the dtype depends on whether any row takes the other value"
	var repair *Repair
	if put.Fixed() {
		repair = Witness(mask)
	}
	switch {
	case e.Name == "store" && e.Args[2].Fixed():
		if !put.Fixed() && value.Kind == Float {
			return nil // a column of floats keeps its dtype, with no rows too
		}
		return DecidesValues("setting a new column through loc needs the rows that decide its dtype", repair)
	case fits(value, base) && (base.Kind != Text || value.NotNull), put.IsNull() && base.Kind == Float:
		return nil
	case e.Name != "store" && !put.Fixed() && base.Kind != Float && value.Kind != Int:
		// pandas 2 warns if it can cast the result back to ints.
	case base.Kind.Numeric() && (value.Kind.Numeric() || put.IsNull()):
		return DtypeHazard(seen, UseDigits|UseDtype, why, repair)
	case repair != nil && base.Kind != Unknown:
		repair = Witness(append(nullTestsOf(e.Args[:1]), append(nullTestsOf(e.Args[2:]), mask)...)...)
	default:
		repair = nil
	}
	return DecidesValues(why, repair)
}

func arrayChoiceSafety(_ *Expr, args []Type) Safety {
	if args[0].Kind == Bool && args[0].NotNull && alike(args[1], args[2]) {
		return Safe
	}
	return Unsafe
}

// arrayChoiceDrift covers pandas inferring a dtype from an array of objects.
func arrayChoiceDrift(e *Expr, args []Type, seen Seen) []Hazard {
	for i, arg := range e.Args[1:] {
		if !arg.Fixed() && args[i+1].nullMakesFloats() {
			return DtypeHazard(seen, UseRepresentation, "np.where gets floats if any row is missing", Witness(append(nullTestsOf(e.Args[1:]), e.Args[0])...))
		}
	}
	t := choiceType(e, args)
	if t.Kind.Numeric() || t.Kind == Bool || t.Kind == Text && e.Args[1].Fixed() && e.Args[2].Fixed() {
		return nil
	}
	return DtypeHazard(seen, UseForm|UseClass|UseKind|UseDtype, "pandas infers the dtype from the values that np.where gives",
		Witness(append(nullTestsOf(e.Args[1:]), e.Args[0])...))
}
