package pipeline

import "slices"

// And is the mask that all parts pass. Like Or and Not, it holds under three-valued logic too.
func And(parts ...*Expr) *Expr { return connect("&", "|", True, False, parts) }

// Or is the mask that any part passes.
func Or(parts ...*Expr) *Expr { return connect("|", "&", False, True, parts) }

func connect(name, dual string, neutral, decisive *Expr, parts []*Expr) *Expr {
	var kept []*Expr
	for _, whole := range parts {
		for _, part := range split(name, whole) {
			if part.Equal(decisive) {
				return decisive
			}
			if !part.Equal(neutral) && !slices.ContainsFunc(kept, part.Equal) {
				kept = append(kept, part)
			}
		}
	}
	// a | (a & b) is a.
	all := slices.Clone(kept)
	kept = slices.DeleteFunc(kept, func(part *Expr) bool {
		return part.Is(dual) && slices.ContainsFunc(part.Args, func(arg *Expr) bool { return slices.ContainsFunc(all, arg.Equal) })
	})
	switch len(kept) {
	case 0:
		return neutral
	case 1:
		return kept[0]
	}
	return Fn(name, kept...)
}

func split(name string, e *Expr) []*Expr {
	if !e.Is(name) {
		return []*Expr{e}
	}
	var parts []*Expr
	for _, arg := range e.Args {
		parts = append(parts, split(name, arg)...)
	}
	return parts
}

// Conjuncts returns the masks that e joins with &. True has none.
func Conjuncts(e *Expr) []*Expr {
	if e.Equal(True) {
		return nil
	}
	return split("&", e)
}

// Disjuncts returns the masks that e joins with |.
func Disjuncts(e *Expr) []*Expr { return split("|", e) }

var opposites = map[string]string{"==": "!=", "!=": "==", "isna": "notna", "notna": "isna"}

// Not negates a mask. It leaves ~(x < 1) alone, which NaN tells from x >= 1.
func Not(e *Expr) *Expr {
	if value, ok := e.Truth(); ok {
		return Const(!value)
	}
	if e.Is("~") {
		return e.Args[0]
	}
	if opposite, ok := opposites[e.Name]; ok && e.Form == Call {
		return Fn(opposite, e.Args...)
	}
	return Fn("~", e)
}

// MapLiterals rebuilds a mask from what change makes of each test in it, with all negations moved
// onto the tests. If change only weakens a test, the result keeps every row that e keeps.
func MapLiterals(e *Expr, change func(literal *Expr) *Expr) *Expr {
	return mapLiterals(e, false, change)
}

func mapLiterals(e *Expr, negated bool, change func(*Expr) *Expr) *Expr {
	switch {
	case e.Is("~"):
		return mapLiterals(e.Args[0], !negated, change)
	case e.Is("&"), e.Is("|"):
		parts := make([]*Expr, len(e.Args))
		for i, arg := range e.Args {
			parts[i] = mapLiterals(arg, negated, change)
		}
		if e.Is("&") != negated {
			return And(parts...)
		}
		return Or(parts...)
	case negated:
		e = Not(e)
	}
	if _, decided := e.Truth(); decided {
		return e
	}
	return change(e)
}

// Normal is a mask with its & and | flattened, and its negations on the tests.
func Normal(e *Expr) *Expr { return MapLiterals(e, func(literal *Expr) *Expr { return literal }) }

// Weaken replaces each test of a mask that fails keep by true.
func Weaken(e *Expr, keep func(literal *Expr) bool) *Expr {
	return MapLiterals(e, func(literal *Expr) *Expr {
		if keep(literal) {
			return literal
		}
		return True
	})
}

// Literals lists the distinct tests of a mask, each with its negation if it has one.
func Literals(e *Expr) []*Expr {
	var literals []*Expr
	MapLiterals(e, func(literal *Expr) *Expr {
		if !slices.ContainsFunc(literals, literal.Equal) {
			literals = append(literals, literal)
		}
		return literal
	})
	return literals
}

// Atom splits a literal into its test and whether that is negated.
func Atom(literal *Expr) (test *Expr, negated bool) {
	if literal.Is("~") {
		return literal.Args[0], true
	}
	return literal, false
}

// Mirrored maps each comparison to the one that holds with its sides swapped.
var Mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// Oriented turns a comparison such as 5 < x round, so that its fixed value comes last.
func (e *Expr) Oriented() *Expr {
	if e.IsComparison() && e.Args[0].Fixed() && !e.Args[1].Fixed() {
		return Fn(Mirrored[e.Name], e.Args[1], e.Args[0])
	}
	return e
}

// IsComparison reports whether e compares two columns or values.
func (e *Expr) IsComparison() bool { return e.Form == Call && Mirrored[e.Name] != "" }

// DNF writes a mask as alternatives that each list tests, or returns nil if that takes more than limit.
func DNF(e *Expr, limit int) [][]*Expr {
	switch {
	case e.Is("|"):
		var all [][]*Expr
		for _, arg := range e.Args {
			part := DNF(arg, limit)
			if all = append(all, part...); part == nil || len(all) > limit {
				return nil
			}
		}
		return all
	case e.Is("&"):
		all := [][]*Expr{nil}
		for _, arg := range e.Args {
			part := DNF(arg, limit)
			if part == nil || len(all)*len(part) > limit {
				return nil
			}
			var product [][]*Expr
			for _, left := range all {
				for _, right := range part {
					product = append(product, slices.Concat(left, right))
				}
			}
			all = product
		}
		return all
	}
	return [][]*Expr{{e}}
}
