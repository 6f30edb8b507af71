package pipeline

import (
	"math"
	"slices"
)

// Where numexpr is installed, pandas hands it each query, and any operator on more than a million rows.
// It has its own rules for narrow dtypes, and its own shortcuts.

func (t Type) isFloat32() bool { return t.Kind == Float && !t.Plain && !t.MayBeNones }

func (t Type) mayBeInt32() bool { return t.Dtype == "int32" || t.Narrow && t.Dtype == "" }

// numexprWidens reports whether numexpr may work in float64 where numpy works in float32, or the reverse.
func numexprWidens(e *Expr, args []Type) bool {
	for i, other := range e.Args {
		switch {
		case !args[1-i].isFloat32() || e.Args[1-i].Fixed():
		case e.IsComparison():
			if other.Fixed() && !fitsFloat32(other) {
				return true
			}
		case other.Fixed() && other.PyTypes != PyInt, !other.Fixed() && args[i].Kind != Float:
			return true
		}
	}
	return false
}

// sizeDrift is what an operator's result owes to the number of rows.
func sizeDrift(e *Expr, args []Type, seen Seen) []Hazard {
	const why = "from a million rows on, pandas may use numexpr, which widens "
	switch {
	case numexprWidens(e, args):
		return DecidesValues(why+"float32", nil)
	case !e.IsComparison() && e.Name != "/" && slices.ContainsFunc(e.Args, (*Expr).Fixed) && slices.ContainsFunc(args, Type.mayBeInt32):
		return DtypeHazard(seen, UseDtype, why+"int32", nil)
	}
	return nil
}

// DiffersInQuery reports whether an operator may give other values in a query than between columns.
// named is set if its right side is a variable there.
func (e *Expr) DiffersInQuery(schema *Schema, named bool) bool {
	if e.IsComparison() || e.Is("&") || e.Is("|") {
		return false
	}
	args, right := newTyper(schema).args(e), e.Args[1]
	if slices.ContainsFunc(args, func(t Type) bool { return t.Narrow && t.Dtype != "int32" }) || numexprWidens(e, args) {
		return true
	}
	number, _ := right.Number()
	fraction, _ := math.Frexp(math.Abs(number))
	powerOfTwo := fraction == 0.5
	switch e.Name {
	case "/": // it multiplies floats by the inverse of a float literal
		return right.Fixed() && !named && right.PyTypes != PyInt && args[0].Kind != Int && !powerOfTwo
	case "//", "%":
		return right.PyTypes != PyInt || number == 0 || args[0].Kind != Int && (e.Name == "//" || !powerOfTwo)
	case "**":
		return !right.Equal(Const(int64(2)))
	}
	return false
}
