package pipeline

import "slices"

// Across names the function whose Func makes each value from the cells of some columns, in a way that is not followed.
// It stands for a row function on a selection of columns, and for a comprehension. No plan holds it.
const Across = "across"

func init() {
	Functions[Across] = &Function{ColumnArgs: true, Needs: UseAll, Result: acrossType, Drift: acrossDrift}
}

// AcrossOf applies a pure function with a Result to some columns.
func AcrossOf(f *Func, columns ...*Expr) *Expr {
	return New(Expr{Form: Call, Name: Across, Func: f, Args: columns})
}

func acrossType(e *Expr, _ []Type) Type {
	return ResultType(e.Func.Result.PyTypes).InPlaceOf(Type{})
}

func acrossDrift(e *Expr, args []Type, seen Seen) []Hazard {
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
