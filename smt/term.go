// Package smt decides formulas over Booleans, Reals and uninterpreted functions.
// It knows nothing of tables or pandas.
//
// Only Proved licenses a rewrite. A spent budget or a failed solver is Unknown, the zero
// Verdict, so a forgotten case leaves the script as it is.
package smt

import "math/big"

type termKind uint8

const (
	builtin termKind = iota
	symbol
	number
	text
)

// Term is an immutable formula or value. Terms may be shared, and are printed once.
type Term struct {
	kind    termKind
	boolean bool
	name    string
	value   *big.Rat
	args    []*Term
}

// The constants that most formulas need.
var (
	True  = &Term{boolean: true, name: "true"}
	False = &Term{boolean: true, name: "false"}
	Zero  = Int(0)
	One   = Int(1)
)

// Bool returns True or False.
func Bool(value bool) *Term {
	if value {
		return True
	}
	return False
}

// Int is an exact number.
func Int(value int64) *Term { return Rat(new(big.Rat).SetInt64(value)) }

// Rat is an exact number.
func Rat(value *big.Rat) *Term { return &Term{kind: number, value: value} }

// Text is a Real that is ordered among the other texts of its query as its bytes are.
// Nothing is assumed of how it compares with a number.
func Text(value string) *Term { return &Term{kind: text, name: value} }

// Real is an unknown number or, with arguments, an uninterpreted function. Equal names are one symbol.
func Real(name string, args ...*Term) *Term { return &Term{kind: symbol, name: name, args: args} }

// Flag is Real for a Boolean result.
func Flag(name string, args ...*Term) *Term {
	return &Term{kind: symbol, boolean: true, name: name, args: args}
}

func formula(name string, args ...*Term) *Term { return &Term{boolean: true, name: name, args: args} }

func (t *Term) is(name string) bool { return t.kind == builtin && t.name == name }

// Not negates t.
func Not(t *Term) *Term {
	switch {
	case t == True:
		return False
	case t == False:
		return True
	case t.is("not"):
		return t.args[0]
	}
	return formula("not", t)
}

// And holds when all terms do.
func And(terms ...*Term) *Term { return connect("and", True, False, terms) }

// Or holds when any term does.
func Or(terms ...*Term) *Term { return connect("or", False, True, terms) }

func connect(name string, neutral, decisive *Term, terms []*Term) *Term {
	kept := make([]*Term, 0, len(terms))
	for _, t := range terms {
		if t == decisive {
			return decisive
		}
		if t != neutral {
			kept = append(kept, t)
		}
	}
	switch len(kept) {
	case 0:
		return neutral
	case 1:
		return kept[0]
	}
	return formula(name, kept...)
}

// Implies holds unless premise holds and conclusion does not.
func Implies(premise, conclusion *Term) *Term { return Or(Not(premise), conclusion) }

// Ite is then if condition holds, else otherwise.
func Ite(condition, then, otherwise *Term) *Term {
	switch {
	case condition == True || Same(then, otherwise):
		return then
	case condition == False:
		return otherwise
	case then == True || then == False && otherwise == True:
		return Or(And(condition, then), And(Not(condition), otherwise))
	}
	return &Term{boolean: then.boolean, name: "ite", args: []*Term{condition, then, otherwise}}
}

// Same reports whether a and b are evidently one term.
func Same(a, b *Term) bool {
	if a == b {
		return true
	}
	if a.kind != b.kind || a.boolean != b.boolean || len(a.args)+len(b.args) > 0 {
		return false
	}
	if a.kind == number {
		return a.value.Cmp(b.value) == 0
	}
	return a.name == b.name
}

// Eq compares two terms of one sort.
func Eq(a, b *Term) *Term {
	switch {
	case Same(a, b):
		return True
	case a.kind == b.kind && (a.kind == number || a.kind == text):
		return False
	case a.is("ite") && (b.kind == number || b.kind == text) && (a.args[1].kind == b.kind || a.args[2].kind == b.kind):
		// A chain of branches that give constants then needs no arithmetic. One arm folds, so it stays a chain.
		return Ite(a.args[0], Eq(a.args[1], b), Eq(a.args[2], b))
	}
	return formula("=", a, b)
}

// Less is a < b.
func Less(a, b *Term) *Term {
	if a.kind == number && b.kind == number {
		return Bool(a.value.Cmp(b.value) < 0)
	}
	return formula("<", a, b)
}

// AtMost is a <= b.
func AtMost(a, b *Term) *Term { return Not(Less(b, a)) }

// Add is exact addition.
func Add(a, b *Term) *Term { return &Term{name: "+", args: []*Term{a, b}} }

// Neg is exact negation.
func Neg(a *Term) *Term {
	if a.kind == number {
		return Rat(new(big.Rat).Neg(a.value))
	}
	return &Term{name: "-", args: []*Term{a}}
}

// Abs is the exact magnitude.
func Abs(a *Term) *Term { return Ite(Less(a, Zero), Neg(a), a) }

// Symbols calls visit with the name of each unknown without arguments in t, skipping terms in seen.
func (t *Term) Symbols(seen map[*Term]bool, visit func(name string)) {
	if seen[t] {
		return
	}
	seen[t] = true
	if t.kind == symbol && len(t.args) == 0 {
		visit(t.name)
	}
	for _, arg := range t.args {
		arg.Symbols(seen, visit)
	}
}

// Text returns the value of a term made by the function Text.
func (t *Term) Text() (string, bool) { return t.name, t.kind == text }
