package pipeline

import "slices"

// OnRows names the function of a mask and an apply that runs the apply on those rows alone. The others get a filler.
const OnRows = "on rows"

func init() {
	Functions[OnRows] = &Function{ColumnArgs: true, Passes: true, Result: func(_ *Expr, args []Type) Type { return args[1] }}
}

// Filler is the Python literal that OnRows gives the other rows, or "" for NaN.
func Filler(call *Expr) string {
	return map[string]string{"int": "0", "bool": "False"}[PinnedDtype(call)]
}

// Pinned casts what an apply returns to the dtype that it has when there are rows.
func Pinned(call *Expr) *Expr {
	return Fn("astype", call, New(Expr{Form: Symbol, Name: "builtins." + PinnedDtype(call), PyTypes: PyOther}))
}

// Unpinned is the inverse of Pinned. It returns any other expression as it is.
func Unpinned(e *Expr) (call *Expr, pinned bool) {
	if e.Is("astype") && e.Origin == nil && e.Args[0].Form == Apply && e.Equal(Pinned(e.Args[0])) {
		return e.Args[0], true
	}
	return e, false
}

// Flattened is an apply to rows that is called with result_type="reduce".
func Flattened(call *Expr) *Expr {
	flat, f := *call, *call.Func
	f.Flatten, flat.Func = true, &f
	return &flat
}

// Repaired is e with the given repairs of its calls.
func (e *Expr) Repaired(repairs []*Repair) *Expr {
	return e.Rewrite(func(part *Expr) *Expr {
		needs := func(kind RepairKind) bool {
			return slices.ContainsFunc(repairs, func(r *Repair) bool { return r.Kind == kind && r.Call.Equal(part) })
		}
		pins := needs(PinDtype)
		if needs(Flatten) {
			part = Flattened(part)
		}
		if pins {
			part = Pinned(part)
		}
		return part
	})
}

// AsFloats casts a column to float64.
func AsFloats(column *Expr) *Expr {
	return Fn("astype", column, New(Expr{Form: Symbol, Name: "builtins.float", PyTypes: PyOther}))
}
