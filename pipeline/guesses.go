package pipeline

import (
	"slices"
	"strings"
)

// The kind of a column of a text file is a guess. Tomorrow it may be empty, and so floats, or hold a word among its numbers.

// Guesses lists the columns on which e raises if their kind is guessed wrong, or if they have no row to get it from.
func (e *Expr) Guesses(schema *Schema) (names []Name) {
	e.Each(func(part *Expr) {
		if part.Form != Call || !part.needsKinds() {
			return
		}
		for _, arg := range part.Args {
			// A filled or cast column of numbers holds the words that it held before.
			for (arg.Is("fillna") || arg.Is("cast")) && arg.Args[0].TypeIn(schema).Kind.Numeric() {
				arg = arg.Args[0]
			}
			name, ok := arg.Column()
			if t := schema.Type(name); ok && (t.Guessed || t.NeedsRow) && t.Kind != Unknown {
				names = Union(names, name)
			}
		}
	})
	return names
}

// needsKinds reports whether a call takes only some kinds of column.
func (e *Expr) needsKinds() bool {
	return !slices.Contains([]string{"==", "!=", "isin", "isna", "notna", "cast", "fillna", "astype", "map", "replace", "&", "|", "~"}, e.Name) &&
		!strings.HasPrefix(e.Name, "pandas.to_") && !e.chooses()
}

func (e *Expr) chooses() bool {
	_, _, _, ok := e.Choice()
	return ok
}

// Confirms lists the columns for which an applied function raises on any row, unless they are of their guessed kind.
func (e *Expr) Confirms() (names []Name) {
	if e.Form != Apply {
		return nil
	}
	for _, id := range Union(e.Func.UsedByKind, UsedByKind([]*Expr{e.Func.Result})...) {
		if name, ok := e.Args[id].Column(); ok {
			names = append(names, name)
		}
	}
	return names
}

// UsedByKind lists the cells that the computing of some values, which may be nil, uses as only their kind can be.
func UsedByKind(values []*Expr) (ids []int) {
	for _, e := range values {
		if e != nil && e.Size() <= MaxExprSize {
			ids = Union(ids, alwaysUsedByKind(e)...)
		}
	}
	return ids
}

// textOnly are methods that no number has.
var textOnly = strings.Fields(".lower .upper .title .strip .lstrip .rstrip .startswith .endswith .split .replace .find .isdigit")

// alwaysUsedByKind lists the cells that Python code uses, on every path, as only their own kind can be used.
func alwaysUsedByKind(e *Expr) (ids []int) {
	if e.IsPy("if") {
		otherwise := alwaysUsedByKind(e.Args[2])
		both := slices.DeleteFunc(alwaysUsedByKind(e.Args[1]), func(id int) bool { return !slices.Contains(otherwise, id) })
		return append(alwaysUsedByKind(e.Args[0]), both...)
	}
	for i, arg := range e.Args {
		ids = append(ids, alwaysUsedByKind(arg)...)
		if arg.Form != Argument || e.Form != Python {
			continue
		}
		orders := slices.Contains([]string{"<", "<=", ">", ">="}, e.Name) && e.Args[1-i].Form != Argument
		computes := slices.Contains([]string{"-", "/", "neg", "abs"}, e.Name) ||
			e.Name == "*" && e.Args[1-i].Form == Constant && e.Args[1-i].PyTypes == PyFloat
		if orders || computes || i == 0 && slices.Contains(textOnly, e.Name) || e.Name == "in" && i == 1 {
			ids = append(ids, arg.ID)
		}
	}
	return ids
}

// exposure is what a Python value shows of whether a row holds objects or numpy's floats.
type exposure uint8

const (
	showsNothing exposure = iota
	// showsClass is for one value as either Python's or numpy's scalar, which a column holds alike.
	showsClass
	// showsDigits is for an int or the float that equals it.
	showsDigits
	showsAnything
)

// ignoresRowDtype reports whether a function of rows gives the same for numbers that arrive as numpy's floats.
func (f *Func) ignoresRowDtype() bool {
	return f.Result != nil && f.Result.Size() <= MaxExprSize && exposureOf(f.Result) <= showsClass
}

func exposureOf(e *Expr) exposure {
	most := showsNothing
	for _, arg := range e.Args {
		most = max(most, exposureOf(arg))
	}
	switch {
	case e.Form == Opaque || most == showsAnything:
		return showsAnything
	case e.Form == Argument && !e.PyTypes.Within(PyText|PyMissing):
		return showsDigits
	case most == showsNothing, e.Form == Collection:
		return most
	case e.IsPy("if"):
		return max(exposureOf(e.Args[1]), exposureOf(e.Args[2]))
	case e.IsPy("float"), e.IsPy("int"), e.IsPy("truth"), e.IsPy("not"), e.IsPy("isna"), e.IsPy("in"), e.Form == Scalar && strings.HasPrefix(e.Name, "math."):
		return showsNothing
	case e.Form != Python || e.PyTypes&PyOther != 0:
	case Mirrored[e.Name] != "", e.Name == "/":
		return showsClass
	case slices.Contains([]string{"+", "-", "*", "neg", "abs"}, e.Name):
		if e.PyTypes == PyFloat {
			return showsClass
		}
		return most
	}
	return showsAnything
}

// KeepsRows reports whether each row of the one input gives a row of the result.
func (n *Node) KeepsRows() bool {
	switch class := n.Op.Class(n).(type) {
	case RowLocal:
		return !class.Drops && len(n.Inputs) == 1
	case PerGroup:
		return class.KeepsAll
	}
	return false
}
