package symexec

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
)

// Prover states the obligations of each proof class and has a solver decide them.
//
// Each of its Through methods proves a superset: with G applied to the operator's input, the
// rows of the result that pass F are the same, for tables of any size.
type Prover struct {
	Solver *smt.Solver
	// Minimize asks for the shortest invariants, which costs more queries.
	Minimize bool
}

func (p *Prover) decide(what string, n *pipeline.Node, r *run, goal *smt.Term, watch ...*smt.Term) smt.Answer {
	return p.Solver.Prove(what+", at the "+n.Op.Title()+" on "+n.Pos.Where(), r.claim(goal), watch...)
}

// Implies proves that every row of n that passes f passes g.
func (p *Prover) Implies(n *pipeline.Node, f, g *pipeline.Expr) smt.Verdict {
	r := &run{}
	w := r.anyRow(n)
	return p.decide("one mask implies another", n, r, smt.Implies(r.passes(f, w), r.passes(g, w))).Verdict
}

// ThroughRows is for an operator that makes each result row from one input row. A row that fails G
// gives no row that passes F, and no other row notices that it is gone.
func (p *Prover) ThroughRows(n *pipeline.Node, cases []pipeline.Case, f, g *pipeline.Expr) smt.Verdict {
	r := &run{}
	input := r.anyRow(n.Inputs[cases[0].Input])
	var reaches []*smt.Term
	for _, c := range cases {
		reaches = append(reaches, r.passes(f, r.mapped(n, input, c.Cell)))
	}
	return p.decide("a dropped row gives no row that passes", n, r, smt.Implies(smt.Or(reaches...), r.passes(g, input))).Verdict
}

// sameKey is how merge and groupby compare keys: a null matches a null.
func (r *run) sameKey(a, b cell) *smt.Term {
	x, y := a.value, b.value
	if !smt.Same(a.dtype, b.dtype) {
		x, y = r.between(a, b, false)
	}
	return smt.And(smt.Eq(a.null, b.null), smt.Or(a.null, smt.Eq(x, y)))
}

// joined is the result row of two input rows. A nil side is padding.
func (r *run) joined(n *pipeline.Node, j *pipeline.Pairing, sides [2]*row) *row {
	in := [2]*pipeline.Schema{n.Inputs[pipeline.Left].Schema, n.Inputs[pipeline.Right].Schema}
	free := r.anyRow(n)
	return newRow(n.Schema, func(name pipeline.Name) cell {
		t := n.Schema.Type(name)
		if name == j.Indicator && name != "" {
			c := free.cell(name)
			switch {
			case sides[pipeline.Right] == nil:
				c.value = smt.Text("left_only")
			case sides[pipeline.Left] == nil:
				c.value = smt.Text("right_only")
			default:
				c.value = smt.Text("both")
			}
			return c
		}
		side, source, ok := j.Source(in, name)
		if j.Shared(name) && sides[side] == nil {
			side = pipeline.Right
		}
		switch {
		case !ok:
			return free.cell(name)
		case sides[side] == nil:
			c := free.cell(name)
			c.null, c.none = smt.True, smt.Flag("padded with none "+string(name))
			return c
		case t == in[side].Type(source) && (!j.Shared(name) || !j.Preserves(pipeline.Right)) && (t.Kind != pipeline.Unknown || !j.Preserves(1-side)) && (t.Kind != pipeline.Number || !j.Preserves(1-side)):
			return sides[side].cell(source)
		}
		return r.cast(sides[side].cell(source), columnID(n, name), t)
	})
}

func (r *run) matches(j *pipeline.Pairing, sides [2]*row) *smt.Term {
	var equal []*smt.Term
	for i, key := range j.Keys[pipeline.Left] {
		equal = append(equal, r.sameKey(sides[pipeline.Left].cell(key), sides[pipeline.Right].cell(j.Keys[pipeline.Right][i])))
	}
	return smt.And(equal...)
}

// ThroughJoin is for G on one side of a join. Each result row comes from one pair or from one
// unmatched row, so three kinds of row cover tables of any size. Without the last obligation,
// y != "a" after a left merge would gain the padded row of a key whose only match holds "a".
func (p *Prover) ThroughJoin(n *pipeline.Node, j *pipeline.Pairing, side int, f, g *pipeline.Expr) smt.Verdict {
	r := &run{}
	sides := [2]*row{r.anyRow(n.Inputs[pipeline.Left]), r.anyRow(n.Inputs[pipeline.Right])}
	alone := func(s int) *smt.Term {
		var one [2]*row
		one[s] = sides[s]
		return r.passes(f, r.joined(n, j, one))
	}
	match := r.matches(j, sides)
	needed := []*smt.Term{smt.And(match, r.passes(f, r.joined(n, j, sides)))}
	if j.Preserves(side) {
		needed = append(needed, alone(side))
	}
	if j.Preserves(1 - side) {
		needed = append(needed, smt.And(match, alone(1-side)))
	}
	return p.decide("a dropped row is in no pair that passes", n, r, smt.Implies(smt.Or(needed...), r.passes(g, sides[side]))).Verdict
}

// KeyExceptions are the rows that a key set keeps without finding their key in it.
type KeyExceptions struct {
	Nulls bool
	// Large keeps the keys from 2**53 up. Where ints meet floats, merge rounds them and the isin of pandas 3 does not.
	Large bool
}

// ThroughKeys is for keeping the rows of one side whose key, in column key, is among those of the
// other side. That set is only known to hold the key of the row that this one would match.
func (p *Prover) ThroughKeys(n *pipeline.Node, j *pipeline.Pairing, side, key int, keep KeyExceptions) smt.Verdict {
	r := &run{}
	sides := [2]*row{r.anyRow(n.Inputs[pipeline.Left]), r.anyRow(n.Inputs[pipeline.Right])}
	own, member := sides[side].cell(j.Keys[side][key]), sides[1-side].cell(j.Keys[1-side][key])
	x, y := r.between(own, member, false)
	equal := smt.Eq(x, y)
	if MayRound(own.t, member.t) {
		equal = smt.And(equal, smt.Eq(own.value, member.value))
	}
	large := smt.And(smt.Bool(keep.Large && own.t.Kind.Numeric()), smt.AtMost(exactLimit, smt.Abs(own.value)))
	// isin finds a null only if it is spelt as the one in the set is.
	nullFound := smt.And(member.null, smt.Eq(own.none, member.none), smt.Eq(own.na, member.na))
	kept := smt.Ite(own.null, smt.Or(nullFound, smt.Bool(keep.Nulls)), smt.Or(large, smt.And(smt.Not(member.null), equal)))
	needed := smt.Or(r.matches(j, sides), smt.Bool(j.Preserves(side)))
	return p.decide("a row that matches has its key in the set", n, r, smt.Implies(needed, kept)).Verdict
}

// MayRound reports whether two key columns may be numbers of different dtypes.
func MayRound(a, b pipeline.Type) bool {
	numeric := func(t pipeline.Type) bool { return t.Kind.Numeric() || t.Kind == pipeline.Unknown }
	return numeric(a) && numeric(b) && !pipeline.SameDtype(a, b) && !BothInt64(a, b)
}

// BothInt64 reports whether two columns hold ints of 64 bits, with a mask or without.
func BothInt64(a, b pipeline.Type) bool {
	return (a.Dtype == "int64" || a.Dtype == "Int64") && (b.Dtype == "int64" || b.Dtype == "Int64")
}

// groupMates returns two arbitrary rows and the condition that they are in one group.
func (r *run) groupMates(input *pipeline.Node, keys []pipeline.Name) (a, b *row, together *smt.Term) {
	a, free := r.anyRow(input), r.anyRow(input)
	b = newRow(input.Schema, func(name pipeline.Name) cell {
		c := free.cell(name)
		if kind := c.t.Kind; slices.Contains(keys, name) && (kind == pipeline.Float || kind == pipeline.Number || kind == pipeline.Unknown) {
			c.form = smt.Ite(smt.Eq(c.value, smt.Zero), smt.Real("other zero "+string(name)), c.form)
		}
		return c
	})
	var equal []*smt.Term
	for _, key := range keys {
		equal = append(equal, r.sameKey(a.cell(key), b.cell(key)))
	}
	return a, b, smt.And(equal...)
}

// ThroughGroups is for an operator whose groups do not affect each other. G keeps or drops each group
// whole, and a dropped group gives no row that passes F. Without the first half, x > 5 would pass
// above a running sum, because the rows that fail it give no row that passes.
func (p *Prover) ThroughGroups(n *pipeline.Node, class pipeline.PerGroup, f, g *pipeline.Expr) smt.Verdict {
	r := &run{}
	a, b, together := r.groupMates(n.Inputs[0], class.Keys)
	r.groupKeys = class.Keys
	whole := smt.Eq(r.passes(g, a), r.passes(g, b))
	harmless := smt.Implies(r.passes(f, r.mapped(n, b, class.Cell)), r.passes(g, a))
	return p.decide("whole groups go, and none that passes", n, r, smt.Implies(together, smt.And(whole, harmless))).Verdict
}

// ThroughTop holds when G keeps a prefix of each sorted group that includes every row passing F.
// The first k rows of that prefix are then the first k of the group, for any k and any size.
// Without the prefix rule, x = [1, 9], the smallest row, then x > 5 would gain the 9.
func (p *Prover) ThroughTop(n *pipeline.Node, class pipeline.PerGroup, f, g *pipeline.Expr) smt.Verdict {
	r := &run{}
	a, b, together := r.groupMates(n.Inputs[0], class.Keys)
	x, y := a.cell(class.Top.Column), b.cell(class.Top.Column)
	before := smt.AtMost(x.value, y.value)
	if class.Top.Descending {
		before = smt.AtMost(y.value, x.value)
	}
	// Masked and Arrow floats may hold a NaN that is not missing, and that can rank anywhere.
	hidesNaN := x.t.Logic != pipeline.NaNLogic && (x.t.Kind == pipeline.Float || x.t.Kind == pipeline.Number || x.t.Kind == pipeline.Unknown)
	if !x.t.Plain || hidesNaN {
		before = smt.True
	}
	first, last := x.null, y.null
	if !class.Top.NullsFirst {
		first, last = last, first
	}
	mayPrecede := smt.Or(first, smt.And(smt.Not(last), before))
	keepsPassing := smt.Implies(r.passes(f, r.mapped(n, a, class.Cell)), r.passes(g, a))
	keepsPrefix := smt.Implies(smt.And(together, mayPrecede, r.passes(g, b)), r.passes(g, a))
	return p.decide("a prefix of the order stays", n, r, smt.And(keepsPassing, keepsPrefix)).Verdict
}

// Obligation is a claim that a change rests on.
type Obligation func(*Prover) smt.Verdict
