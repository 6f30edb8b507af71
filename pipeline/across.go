package pipeline

import "slices"

// Across names the function whose Func makes each value from the cells of some columns, in a way that is not followed.
// It stands for a row function on a selection of columns, a comprehension, a summary of each row and a look-up.
// No plan holds it.
const Across = "across"

func init() {
	Functions[Across] = &Function{ColumnArgs: true, Needs: UseAll, Result: acrossType, Drift: acrossDrift}
}

// AcrossOf applies a pure function with a Result to some columns.
func AcrossOf(f *Func, columns ...*Expr) *Expr {
	return New(Expr{Form: Call, Name: Across, Func: f, Args: columns})
}

// pairwiseFrom is the count of floats from which numpy adds a row pairwise, unless other rows lie between its cells.
// A NaN in any row, or a table of one row, decides that.
const pairwiseFrom = 8

// RowSummary is a method with axis=1 over some columns, or nil if other rows may decide its values. With mayGrow,
// the user may add columns.
func RowSummary(method string, id int, names []Name, mayGrow bool, schema *Schema) *Expr {
	for _, name := range names {
		t := schema.Type(name)
		if !t.Kind.Numeric() && t.Kind != Bool || !t.Plain || t.Logic != NaNLogic || t.Narrow || t.Rounded ||
			t.MayBeObjects || t.MayBeNones || (t.Kind == Bool) != (schema.Type(names[0]).Kind == Bool) ||
			t.Kind == Bool && !t.NotNull {
			return nil
		}
	}
	adds := (method == "sum" || method == "mean") && len(names) > 0 && schema.Type(names[0]).Kind != Bool
	if len(names) == 0 || adds && (mayGrow || len(names) >= pairwiseFrom) {
		return nil
	}
	result := New(Expr{Form: Opaque, ID: id, PyTypes: PyOther})
	return AcrossOf(&Func{ID: id, Name: method, Pure: true, Result: result, Builtin: true}, Cols(names)...)
}

// LookUp is Series.map with a dict or a Series whose entries only the running script knows.
func LookUp(id int, keys *Expr) *Expr {
	result := New(Expr{Form: Opaque, ID: id, PyTypes: PyOther})
	return AcrossOf(&Func{ID: id, Name: "map", Pure: true, Result: result, Builtin: true}, keys)
}

// AddsCells reports whether an expression sums the cells of each row.
func (e *Expr) AddsCells() bool {
	return e.Is(Across) && e.Func.Builtin && (e.Func.Name == "sum" || e.Func.Name == "mean")
}

func builtinType(method string, args []Type) Type {
	switch {
	case method == "map":
		return Type{}
	case method == "any" || method == "all":
		return TypeOf(Bool)
	case method == "mean":
		return TypeOf(Float)
	case method == "count" || method == "sum" && args[0].Kind == Bool:
		return TypeOf(Int)
	case args[0].Kind == Bool:
		return TypeOf(Bool)
	}
	guessed := slices.ContainsFunc(args, func(t Type) bool { return t.Guessed })
	return Type{Kind: Number, Logic: NaNLogic, Plain: true, Guessed: guessed}
}

func acrossType(e *Expr, args []Type) Type {
	if e.Func.Builtin {
		return builtinType(e.Func.Name, args)
	}
	return ResultType(e.Func.Result.PyTypes).InPlaceOf(Type{})
}

func acrossDrift(e *Expr, args []Type, seen Seen) []Hazard {
	if e.Func.Builtin && e.Func.Name == "map" {
		return DecidesValues("the dtype of map's result depends on which keys it is given", Witness(e.Args[0]))
	} else if e.Func.Builtin {
		return NeedsRow("with no rows, the result has another dtype")
	}
	disturbs := ResultDrift(e.Func.Result.PyTypes)
	if mayExceedInt64(e.Func.Result) {
		disturbs |= UseWidth | UseDtype
	}
	why := "the dtype of what " + e.Func.Name + " returns depends on the rows that it gets"
	hazards := slices.Concat(NeedsRow("with no rows, the result has another shape or dtype"),
		DtypeHazard(seen, disturbs, why, nil))
	for i, arg := range args {
		if arg.nullMakesFloats() {
			const why = "a function may get floats if any row is missing"
			hazards = append(hazards, DecidesValues(why, Witness(Fn("isna", e.Args[i])))...)
		}
	}
	return hazards
}
