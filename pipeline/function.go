package pipeline

import (
	"slices"
	"strings"
)

// Safety says when an expression can raise or warn.
type Safety uint8

// Unsafe is the zero Safety.
const (
	// Unsafe may fail on a row that the script never showed to it.
	Unsafe Safety = iota
	// SafeIfRun fails for a dtype or not at all, so it is safe wherever the script is sure to run it too.
	SafeIfRun
	// Safe never fails.
	Safe
)

// Function describes a pandas operation that treats each row by itself. Its name says how it is
// written: an operator, a method ("fillna", "str.upper"), a Property, or a library function ("numpy.log").
type Function struct {
	// Params are the arguments that may follow the first, in order. Any other is not modelled.
	Params []string
	// They are single values. With ColumnArgs they may be columns too, and none may be left out but the last,
	// if that has a Default. With ObjectArgs they may be lists, dicts and names from libraries too.
	ColumnArgs, ObjectArgs bool
	Default                *Expr
	// Accepts is nil unless it is modelled only for some arguments.
	Accepts  func(e *Expr) bool
	Property bool
	// Strict is set when a null first argument gives null, and Total when nothing else does.
	Strict, Total bool
	// Needs is what it sees of each argument. With Passes, it also sees what is seen of its result.
	Needs  Use
	Passes bool
	// Converts is set when its result may keep the width or unit of an argument that is not text.
	Converts bool
	Cost     int
	Result   func(e *Expr, args []Type) Type
	// Safety is nil for a function that is Unsafe.
	Safety func(e *Expr, args []Type) Safety
	// Drift lists what other rows decide about the result.
	Drift func(e *Expr, args []Type, seen Seen) []Hazard
}

// Covers reports whether a call has the arguments that the model of its function reads.
func (f *Function) Covers(e *Expr) bool {
	return (!f.ColumnArgs || len(e.Args) == len(f.Params)+1) && (f.Accepts == nil || f.Accepts(e))
}

// Arg returns the argument of a Call for one of its function's Params, or nil.
func (e *Expr) Arg(param string) *Expr {
	if i := slices.Index(Functions[e.Name].Params, param) + 1; i > 0 && i < len(e.Positional()) {
		return e.Args[i]
	}
	return e.Keyword(param)
}

// typer finds the types of the parts of expressions over one table.
type typer struct {
	schema *Schema
	known  map[*Expr]Type
}

func newTyper(schema *Schema) *typer { return &typer{schema: schema} }

// TypeIn is the type of e over a table.
func (e *Expr) TypeIn(schema *Schema) Type { return newTyper(schema).of(e) }

func (t *typer) args(e *Expr) []Type {
	types := make([]Type, len(e.Args))
	for i, arg := range e.Args {
		types[i] = t.of(arg)
	}
	return types
}

func (t *typer) of(e *Expr) Type {
	if name, ok := e.Column(); ok {
		return t.schema.Type(name)
	}
	if known, ok := t.known[e]; ok {
		return known
	}
	var result Type
	switch e.Form {
	case Call:
		result = Functions[e.Name].Result(e, t.args(e))
	case Apply:
		if e.OfCells() {
			return SQLType(e.Func.Returns)
		}
		if e.Func.Result != nil && (e.OfRows() || t.of(e.Args[0]).Kind != Category) {
			result = ResultType(e.Func.Result.PyTypes)
			if !e.OfRows() && result.Kind != List {
				result = result.MappedFrom(t.of(e.Args[0]))
			}
			input := TypeOf(Float)
			if !e.OfRows() {
				input = t.of(e.Args[0])
			}
			if result = result.InPlaceOf(input); result.Kind == List {
				result.Element, result.NeverNone = e.Func.Items, e.Func.Result.PyTypes&PyNone == 0
			}
		}
	case Window:
		result = windowType(e, t.of(e.Args[0]))
	case Whole:
		result = wholeType(e, t.args(e))
	default:
		result = ScalarType(e)
	}
	t.inherit(e, &result)
	if t.known == nil {
		t.known = map[*Expr]Type{}
	}
	t.known[e] = result
	return result
}

// inherit passes on what the values of any argument may bring into a result.
func (t *typer) inherit(e *Expr, result *Type) {
	text := result.Kind == Text || result.Kind == Unknown || result.Kind == List || result.Kind == Category
	floats := result.Kind == Float || result.Kind == Number || result.Kind == Unknown
	for _, arg := range e.Args {
		result.FineTimes = result.FineTimes || text && t.of(arg).FineTimes
		result.Rounded = result.Rounded || floats && t.of(arg).Rounded
		result.MayBeObjects = result.MayBeObjects || result.Kind == Unknown && t.of(arg).MayBeObjects
		if e.Form == Call && Functions[e.Name].Passes && !e.Is("astype") {
			result.NeedsRow, result.MayMix = result.NeedsRow || t.of(arg).NeedsRow, result.MayMix || t.of(arg).MayMix
		}
	}
	switch {
	case e.Is("abs") || e.Is("numpy.abs"):
		result.Rounded = false
	case e.Is("str.slice") && result.Kind == Text && cutsOffTime(e):
		result.FineTimes = false
	case floats && e.Form == Apply && e.Func.Result != nil:
		result.Rounded = result.Rounded || t.rounds(e)
	}
}

// rounds reports whether an applied function may round, be it by writing a number as text and reading that back.
func (t *typer) rounds(apply *Expr) bool {
	ofText := !apply.OfRows() && t.of(apply.Args[0]).Kind == Text
	return apply.Func.Result.Any(func(part *Expr) bool {
		return part.IsPy("round") || part.IsPy("float") && part.Args[0].PyTypes == PyText && !ofText
	})
}

// cutsOffTime reports whether a slice of text ends before a zone could begin.
func cutsOffTime(slice *Expr) bool {
	if slice.Arg("stop") == nil {
		return false
	}
	stop, known := slice.Arg("stop").Number()
	return known && stop >= 0 && stop <= float64(len("2024-01-31"))
}

// ScalarType is the type of a column filled with one value.
func ScalarType(e *Expr) Type {
	t := ResultType(e.PyTypes)
	if e.Form == Constant && !e.IsNull() {
		t.NotNull = true
	}
	if e.Form != Constant {
		t.Dtype = "" // it may be a numpy scalar of any width
	}
	return t
}

// SafetyIn says when e can raise or warn on the rows of a table.
func (e *Expr) SafetyIn(schema *Schema) Safety {
	t, least := newTyper(schema), Safe
	e.Each(func(part *Expr) {
		safety := Safe
		switch part.Form {
		case ColumnRef:
			if !schema.Has(Name(part.Name)) {
				safety = SafeIfRun
			}
		case Constant:
			if part.Overridable {
				safety = SafeIfRun
			}
		case Variable, Result, Members, Scalar, Python:
			safety = SafeIfRun
		case Call:
			safety = Unsafe
			if class := Functions[part.Name].Safety; class != nil {
				safety = class(part, t.args(part))
			}
			if part.failsOnAnyRow() {
				safety = Unsafe
			} else if !part.takesItsArguments() {
				safety = min(safety, SafeIfRun)
			}
		case Window:
			if part.Func != nil || !t.of(part.Args[0]).Kind.Numeric() {
				safety = Unsafe
			}
		case Apply, Whole:
			safety = Unsafe
		}
		least = min(least, safety)
	})
	return least
}

// Cost is the work of e for one row.
func (e *Expr) Cost() int {
	cost := 0
	e.Each(func(part *Expr) {
		switch {
		case part.Func != nil:
			cost += CostUDF
		case part.Form == Window:
			cost += CostReshape
		case part.Form == Call:
			cost += Functions[part.Name].Cost
		}
	})
	return cost
}

// Pure reports whether e is known to have no state, randomness or output.
func (e *Expr) Pure() bool {
	return !e.Any(func(part *Expr) bool {
		return part.Func != nil && !part.Func.Pure || part.Form == Whole && part.Name == ""
	})
}

// trace visits each part of e with what is seen of it.
func (t *typer) trace(e *Expr, seen Seen, by *Node, visit func(*Expr, Seen)) {
	visited := map[*Expr]Use{}
	var walk func(*Expr, Seen)
	walk = func(part *Expr, seen Seen) {
		if before, ok := visited[part]; ok && before|seen.Use == before {
			return
		}
		visited[part] |= seen.Use
		visit(part, seen)
		for i, arg := range part.Args {
			walk(arg, t.argumentUse(part, i, seen, by))
		}
	}
	walk(e, seen)
}

func (t *typer) argumentUse(e *Expr, i int, seen Seen, by *Node) Seen {
	switch e.Form {
	case Call:
		function := Functions[e.Name]
		if isMaskArgument(e, i) {
			return Seen{MaskUse(e.Args[i]), by}
		}
		needs := Seen{function.Needs | UseRead | t.furtherUse(e, i), by}
		if function.Passes {
			return needs.Plus(seen)
		}
		if function.Converts && t.of(e.Args[i]).Kind != Text {
			return needs.Plus(seen.Only(UseWidth | UseDtype))
		}
		return needs
	case Apply:
		if e.OfCells() {
			return Seen{UseTyped, by}
		}
		if !e.OfRows() && t.of(e.Args[i]).MayBeCategory() {
			return Seen{UseShown | UseClass, by}.Plus(seen) // the function gets each category, and not each row
		}
		// With no rows the result takes the dtype of the input.
		return Seen{UseShown, by}.Plus(seen.Only(UseClass | UseKind | UseDtype))
	case Window:
		return Seen{UseTyped, by}.Plus(seen)
	}
	return Seen{UseAll, by}
}

// furtherUse is what a call sees of its i-th argument for some types or values only.
func (t *typer) furtherUse(e *Expr, i int) (use Use) {
	arg := t.of(e.Args[i])
	if e.IsComparison() && !exactComparison(e, t.args(e)) || e.Is("isin") && !exactMembership(e, arg) {
		use |= UseDigits
	}
	if e.IsComparison() && arg.MayBeCategory() && !e.Args[0].Fixed() && !e.Args[1].Fixed() {
		use |= UseClass
	}
	if !arg.NotNull && (e.Is("isin") && i == 0 && (!e.Args[1].Literal() || e.Args[1].Any((*Expr).IsNull)) ||
		e.IsComparison() && !e.Args[1-i].Fixed() && t.of(e.Args[1-i]).Logic != NaNLogic) {
		use |= UseForm | UseClass | UseKind // the dtype decides what a null matches
	}
	if arg.Kind == Date && !e.Is("isna") && !e.Is("notna") {
		use |= UseClass // missing dates alone are times
	}
	if (e.Is("astype") || e.Is("pandas.to_numeric")) && (arg.Kind == Time || arg.Kind == Duration) && t.of(e).Kind.Numeric() {
		use |= UseDtype // it counts in the column's unit
	}
	return use
}

func isMaskArgument(e *Expr, i int) bool {
	switch e.Name {
	case "&", "|", "~":
		return true
	case "numpy.where", "store", OnRows, "sql.case", "sql.when":
		return i == 0
	case "where", "mask":
		return i == 1
	}
	return false
}

// MaskUse is what is seen of a value that serves as a mask. A test gives a usable mask on any rows.
func MaskUse(mask *Expr) Use {
	if mask.Form == Call && !Functions[mask.Name].Passes {
		return UseRead
	}
	return UseAll
}

// Observe adds to required what evaluating e over a table lets the script see, given what is seen of the result.
func (e *Expr) Observe(schema *Schema, seen Seen, by *Node, required *Required) {
	t := newTyper(schema)
	t.trace(e, seen.Plus(Seen{UseRead, by}), by, func(part *Expr, seen Seen) {
		if name, ok := part.Column(); ok {
			if !schema.Has(name) && e.Any(func(call *Expr) bool { return call.OfRows() && call.Form == Apply }) {
				required.Add(name, seen.Unsure()) // the function may read it on some paths only
			} else {
				required.Add(name, seen.Plus(Seen{UseRequired, by}))
			}
		}
		switch {
		case part.OfRows():
			trusted := part.Confirms()
			if part.Func.ignoresRowDtype() {
				trusted = schema.Names()
			}
			observeRow(part.Func.WholeRow, part.Columns(), trusted, schema, by, required)
			if !part.Func.Flatten && by.keepsResultApart() {
				required.AddAll(Seen{UsePresence, by}) // with no rows, apply(axis=1) may return the frame itself
			}
		case part.Form == Window:
			ObserveKeys(part.Keys, schema, by, required)
			required.SeeOrder(by)
		case part.Form == Whole || part.Form == Call && part.Name == "pandas.to_datetime":
			required.SeeOrder(by)
		}
		if part.Func != nil && !part.Func.Pure {
			required.SeeOrder(by)
		}
	})
}

// keepsResultApart reports whether a step hands on what it computes by itself, and not as a column or a mask.
func (n *Node) keepsResultApart() bool {
	return n != nil && n.Op.Traits(n)&(StoresResult|Filters|HoldsFilter) == 0
}

// ObserveRow adds what code sees that takes whole rows as Series and reads the named cells of them.
func ObserveRow(whole bool, read []Name, schema *Schema, required *Required) {
	for _, name := range read {
		required.Add(name, Seen{Use: UseShown})
	}
	observeRow(whole, read, nil, schema, nil, required)
}

// observeRow keeps the dtype of a row: without a column that forces objects, ints arrive as floats.
// A column whose kind is a guess may be empty another day, and so forces nothing unless it is trusted.
func observeRow(whole bool, read, trusted []Name, schema *Schema, by *Node, required *Required) {
	if whole {
		*required = required.Union(Everything(by))
		return
	}
	readsNumber := slices.ContainsFunc(read, func(name Name) bool { return schema.Type(name).Kind.Numeric() })
	forcesObjects := func(name Name) bool {
		t := schema.Type(name)
		sure := !t.Guessed || !readsNumber || slices.Contains(trusted, name)
		return sure && schema.Has(name) && !name.IsLevel() && (t.Kind == Text || t.Kind == Time && readsNumber)
	}
	if slices.ContainsFunc(schema.Columns, func(c *Column) bool {
		return c.Type.Kind == Text && slices.ContainsFunc(read, func(name Name) bool {
			return schema.Type(name).Kind == Text && schema.Type(name).Logic != c.Type.Logic
		})
	}) {
		required.AddAll(Seen{UsePresence, by}) // a row of texts alone has one dtype, and so one kind of null
	}
	wanted := slices.DeleteFunc(schema.Names(), func(name Name) bool { return required.Of(name).Use == 0 })
	for _, name := range slices.Concat(read, wanted, schema.Names()) {
		if forcesObjects(name) {
			required.Add(name, Seen{UsePresence, by})
			return
		}
	}
	required.AddAll(Seen{UsePresence | UseDigits | UseForm, by})
}

func ObserveKeys(keys []Name, schema *Schema, by *Node, required *Required) {
	for _, key := range keys {
		use := UseWritten
		if t := schema.Type(key); t.Kind == Category {
			use = UseAll
		} else if t.MayBeCategory() {
			use |= UseClass
		}
		if !schema.IsColumnOrLevel(key) {
			required.Add(key, Seen{UseAll, by})
			required.Add(Level(0), Seen{UseAll, by})
			continue
		}
		required.Require(use, by, key)
	}
}

// HazardsIn lists what dropped rows decide about e, given what is seen of its result.
func (e *Expr) HazardsIn(n *Node, schema *Schema, seen Seen) []Hazard {
	var hazards []Hazard
	t := newTyper(schema)
	t.trace(e, seen.Plus(Seen{UseRead, n}), n, func(part *Expr, seen Seen) {
		var found []Hazard
		switch part.Form {
		case Call:
			if class := Functions[part.Name].Drift; class != nil {
				found = class(part, t.args(part), seen)
			}
			if input := t.of(part.Args[0]); strings.HasPrefix(part.Name, "str.") && input.Kind == Unknown && !input.Plain {
				found = append(found, DecidesValues(".str raises on a column of mixed values once no text is left in it",
					TypeCheck(part.Args[0], false))...)
			}
		case Apply:
			found = applyHazards(n, part, t.args(part), seen, part == e)
		case Window:
			found = windowHazards(part, t.of(part.Args[0]), schema, seen)
		}
		for _, hazard := range found {
			if repair := hazard.Repair; repair != nil {
				repair.Node, repair.Call = n, part
				if repair.Kind == PinFormat && n.Frozen {
					hazard.Repair = nil
				}
			}
			hazards = append(hazards, hazard)
		}
	})
	return hazards
}

// SteadyIn reports whether a mask gives each row one answer, whatever other rows the table has.
func (e *Expr) SteadyIn(schema *Schema) bool {
	return len(e.HazardsIn(&Node{Frozen: true}, schema, Seen{Use: MaskUse(e)})) == 0
}

func applyHazards(n *Node, e *Expr, args []Type, seen Seen, stored bool) []Hazard {
	if e.OfCells() {
		return nil
	}
	pyTypes := PyOther
	if e.Func.Result != nil {
		pyTypes = e.Func.Result.PyTypes
	}
	hazards := DtypeHazard(seen, ResultDrift(pyTypes), "the dtype of what "+e.Func.Name+" returns depends on the rows that it gets", nil)
	if e.Func.Result != nil && mayExceedInt64(e.Func.Result) {
		hazards = append(hazards, DtypeHazard(seen, UseWidth|UseDtype, "one int from 2**63 up changes the dtype of what "+e.Func.Name+" returns", nil)...)
	}
	input := TypeOf(Float)
	if !e.OfRows() {
		input = args[0]
		if input.nullMakesFloats() {
			hazards = append(hazards, DecidesValues(e.Func.Name+" gets floats if any row is missing", Witness(Fn("isna", e.Args[0])))...)
		}
	} else if !e.Func.Flatten {
		reshaped := NeedsRow("with no rows, apply(axis=1) may return a frame")
		if n.Op != nil && n.Is(StoresResult) && stored && !n.Frozen && pyTypes.Kind() != Unknown && seen.Use&UseDtype == 0 {
			reshaped[0].Repair.Kind = Flatten
		}
		hazards = append(hazards, reshaped...)
	}
	if input.Guessed && input.Kind == Text && e.Confirms() == nil {
		input.Kind = Unknown // a file or a chunk without a text gives floats, and the function takes those too
	}
	// With no rows the result has the input's dtype. A column without a text has another, but raises here.
	if input.Dtype == "str" && !input.Guessed && pyTypes == PyText && e.Confirms() != nil {
		return hazards
	}
	return append(hazards, EmptyResultHazards(e.Func, input, pyTypes, seen)...)
}

// EmptyResultHazards covers a function that is never called, so that its result keeps the input's dtype.
func EmptyResultHazards(f *Func, input Type, pyTypes PyTypes, seen Seen, passing ...*Expr) []Hazard {
	disturbs := UseDtype | UseClass | UseKind
	if sameClass(pyTypes.Kind(), input.Kind) {
		disturbs = UseDtype
	}
	hazards := DtypeHazard(seen, disturbs, "with no rows, the result of "+f.Name+" has another dtype", Guard(passing...))
	keepsNulls := input.Logic == NaNLogic || input.Logic == EitherLogic && pyTypes&(PyMissing|PyFloat|PyNumber) == 0
	for i := range hazards {
		hazards[i].Property, hazards[i].Pinnable = EmptyFrame, seen.Use&UseDtype == 0 && keepsNulls
	}
	return hazards
}

// PinnedDtype is the dtype that a PinDtype repair of the call would give, or "" if there is none.
func PinnedDtype(call *Expr) string {
	if call.Form != Apply || call.OfCells() || call.Func.Result == nil {
		return ""
	}
	switch call.Func.Result.PyTypes {
	case PyText:
		return "str"
	case PyBool:
		return "bool"
	case PyInt:
		counts := call.Func.Result.Rewrite(func(part *Expr) *Expr {
			if part.IsPy("len") {
				return Const(int64(0))
			}
			return part
		})
		if !counts.Any(func(part *Expr) bool {
			return part.IsPy("*") || part.IsPy("**") || part.IsPy("int") || part.Form == Opaque
		}) {
			return "int" // it fits in 64 bits
		}
	case PyFloat, PyFloat | PyNaN:
		return "float"
	}
	return ""
}

// DecidesValues is a hazard that no option lifts: other rows decide values, or whether pandas warns.
func DecidesValues(why string, repair *Repair) []Hazard {
	return DtypeHazard(Seen{Use: UseValue}, UseValue, why, repair)
}

func sameClass(a, b Kind) bool { return a != Unknown && a == b || a.Numeric() && b.Numeric() }

// InPlaceOf allows for a function's result keeping the dtype of its input if there is no row.
func (t Type) InPlaceOf(input Type) Type {
	t.NeedsRow = input.NeedsRow || !sameClass(t.Kind, input.Kind)
	return t
}
