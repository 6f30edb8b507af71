package symexec

import (
	"fmt"
	"slices"
	"strconv"

	"magicpush/pipeline"
	"magicpush/smt"
)

// Needed looks for a row that G drops and that changes the outcome of a group of up to four rows.
// When it finds one, it returns which of the atoms that row passes. This only prunes the search:
// finding none proves nothing about larger groups.
func (p *Prover) Needed(m *Machine, f, g *pipeline.Expr, atoms []*pipeline.Expr) (passed []bool, found bool) {
	x := m.start(&run{})
	input := m.node.Inputs[0]
	s := x.initial()
	for _, l := range m.loops {
		for i := range l.Init {
			if l.pyTypes(i) == pipeline.PyInt { // a count may be far along already
				head := smt.Real(x.name("counted"))
				x.assume(smt.Or(smt.Eq(head, smt.Zero), smt.AtMost(smt.One, head)))
				c := &s.variables[l.first+i]
				c.value, s.exists = smt.Add(c.value, head), smt.Or(s.exists, smt.Less(smt.Zero, head))
			}
		}
	}
	maybe := func(s state, w *row, present *smt.Term) state {
		next, _ := x.step(s, w)
		return choose(present, next, s)
	}
	s = maybe(s, x.anyRow(input), smt.Flag("has first"))
	dropped := x.anyRow(input)
	full, _ := x.step(s, dropped)
	for _, name := range []string{"has third", "has fourth"} {
		w := x.anyRow(input)
		full, s = maybe(full, w, smt.Flag(name)), maybe(s, w, smt.Flag(name))
	}
	watch := make([]*smt.Term, len(atoms))
	for i, atom := range atoms {
		watch[i] = x.passes(atom, dropped)
	}
	answer := p.decide("no dropped row matters to a small group", m.node, x.run, smt.Or(x.passes(g, dropped), x.agree(f, full, s)), watch...)
	for _, value := range answer.Values {
		passed = append(passed, value.Bool)
	}
	return passed, answer.Verdict == smt.Refuted
}

// relation is a claim about s, the state over all rows, and t, the state over the rows that pass G.
type relation struct {
	text  string
	holds func(s, t state) *smt.Term
}

// ThroughFold proves a superset by induction over the rows of a group. It starts from many
// relations between the two runs and drops those that a row can break (Houdini). What is left holds
// after any number of rows, and must imply that the runs agree and that the second raises nothing new.
// A check on small groups alone would accept G = false for count >= 3.
func (p *Prover) ThroughFold(m *Machine, f, g *pipeline.Expr) (invariant []string, verdict smt.Verdict) {
	for _, rich := range []bool{false, true} {
		x := m.start(&run{})
		proof := newInduction(p, x, f, g)
		relations := proof.strongest(x.relations(f, g, rich))
		if verdict = proof.concludes(relations); verdict != smt.Proved {
			continue
		}
		if p.Minimize {
			relations = proof.shortest(relations)
		}
		for _, kept := range relations {
			invariant = append(invariant, kept.text)
		}
		break
	}
	return invariant, verdict
}

// candidate is a relation at the start, before one more row, and after it.
type candidate struct {
	text                   string
	initial, before, after *smt.Term
}

type induction struct {
	prover             *Prover
	x                  *execution
	start, s, t, u, v  state
	originalRuns, goal *smt.Term
}

func newInduction(p *Prover, x *execution, f, g *pipeline.Expr) *induction {
	in := &induction{prover: p, x: x, start: x.initial(), s: x.arbitrary("all"), t: x.arbitrary("kept")}
	w := x.anyRow(x.node.Inputs[0])
	kept := x.passes(g, w)
	var sRaises, tRaises *smt.Term
	in.u, sRaises = x.step(in.s, w)
	in.v, tRaises = x.step(in.t, w)
	in.v, in.originalRuns = choose(kept, in.v, in.t), smt.Not(sRaises)
	in.goal = smt.And(
		smt.Implies(smt.And(kept, tRaises), sRaises),
		smt.Implies(smt.Not(x.fails(in.s)), smt.And(x.agree(f, in.s, in.t), smt.Not(smt.And(in.t.exists, x.fails(in.t))))),
	)
	return in
}

func terms(candidates []candidate, part func(candidate) *smt.Term) []*smt.Term {
	all := make([]*smt.Term, len(candidates))
	for i, c := range candidates {
		all[i] = part(c)
	}
	return all
}

func initially(c candidate) *smt.Term  { return c.initial }
func beforeRow(c candidate) *smt.Term  { return c.before }
func afterwards(c candidate) *smt.Term { return c.after }

// strongest returns the largest inductive subset of the relations.
func (in *induction) strongest(relations []relation) []candidate {
	var alive []candidate
	for _, r := range relations {
		if c := (candidate{r.text, r.holds(in.start, in.start), r.holds(in.s, in.t), r.holds(in.u, in.v)}); c.initial != smt.False && c.before != smt.True {
			alive = append(alive, c)
		}
	}
	for phase, part := range []func(candidate) *smt.Term{initially, afterwards} {
		for len(alive) > 0 {
			watch := terms(alive, part)
			premise := smt.True
			if phase > 0 {
				premise = smt.And(in.originalRuns, smt.And(terms(alive, beforeRow)...))
			}
			answer := in.prover.decide("the candidate invariants survive", in.x.node, in.x.run, smt.Implies(premise, smt.And(watch...)), watch...)
			if answer.Verdict != smt.Refuted {
				break
			}
			var left []candidate
			for i, value := range answer.Values {
				if value.Bool {
					left = append(left, alive[i])
				}
			}
			if len(left) == len(alive) {
				return nil
			}
			alive = left
		}
	}
	return alive
}

// shortest drops relations, many at a time and then one by one, until the proof needs all that are left.
func (in *induction) shortest(invariant []candidate) []candidate {
	for size := max(len(invariant)/4, 1); ; size = max(size/2, 1) {
		before := len(invariant)
		for end := before; end > 0; end -= size {
			if fewer := slices.Delete(slices.Clone(invariant), max(end-size, 0), end); in.concludes(fewer) == smt.Proved {
				invariant = fewer
			}
		}
		if size == 1 && len(invariant) == before {
			return invariant
		}
	}
}

// concludes is the whole proof, which trusts nothing of how the invariant was found.
func (in *induction) concludes(invariant []candidate) smt.Verdict {
	step := smt.Implies(in.originalRuns, smt.And(terms(invariant, afterwards)...))
	proof := smt.And(smt.And(terms(invariant, initially)...), smt.Implies(smt.And(terms(invariant, beforeRow)...), smt.And(step, in.goal)))
	return in.prover.decide("the invariant is inductive and both runs agree", in.x.node, in.x.run, proof).Verdict
}

// property is a claim about one state.
type property struct {
	text  string
	holds func(state) *smt.Term
}

const (
	overAll  = "over all rows"
	overKept = "over the kept rows"
)

// relations proposes invariants. The plain ones say that the runs are equal; the rich ones that they
// are equal once a variable has passed one of the bounds that F and G mention.
func (x *execution) relations(f, g *pipeline.Expr, rich bool) []relation {
	initial := x.initial()
	started := relation{"a row was kept", func(_, t state) *smt.Term { return t.exists }}
	conclusions := []relation{started}
	relations := []relation{{"a kept row is a row", func(s, t state) *smt.Term { return smt.Implies(t.exists, s.exists) }}}
	var properties []property
	for _, l := range x.loops {
		for i, name := range l.Names {
			at := l.first + i
			equal := relation{name + " is the same in both runs", func(s, t state) *smt.Term { return identical(s.variables[at], t.variables[at]) }}
			conclusions, relations = append(conclusions, equal), append(relations, equal)
			properties = append(properties,
				property{name + " has changed", func(s state) *smt.Term { return smt.Not(identical(s.variables[at], initial.variables[at])) }},
				property{name + " is not missing", func(s state) *smt.Term { return smt.Not(s.variables[at].null) }})
			if rich && l.Init[i].PyTypes == pipeline.PyNone {
				relations = append(relations, relation{name + " is never NaN", func(s, t state) *smt.Term {
					a, b := s.variables[at], t.variables[at]
					return smt.And(smt.Eq(a.null, a.none), smt.Eq(b.null, b.none))
				}})
			}
			if rich {
				properties = append(properties, x.bounds(name, at, l.pyTypes(i), f, g)...)
				relations = append(relations, x.orders(l, i)...)
			}
		}
	}
	if rich {
		properties = append(properties, property{"the group passes", func(s state) *smt.Term { return smt.And(s.exists, x.passes(f, x.result(s))) }})
	}
	for _, p := range properties {
		onAll := relation{p.text + " " + overAll, func(s, _ state) *smt.Term { return p.holds(s) }}
		onKept := relation{p.text + " " + overKept, func(_, t state) *smt.Term { return p.holds(t) }}
		relations = append(relations, onAll, onKept, implication(onKept, started))
		if rich {
			relations = append(relations, implication(started, onKept), implication(onKept, onAll))
			for _, conclusion := range conclusions {
				relations = append(relations, implication(onAll, conclusion), implication(onKept, conclusion))
			}
		}
	}
	return relations
}

func implication(premise, conclusion relation) relation {
	return relation{"if " + premise.text + ", " + conclusion.text, func(s, t state) *smt.Term {
		return smt.Implies(premise.holds(s, t), conclusion.holds(s, t))
	}}
}

// bounds tests a variable against each value that the masks compare with.
func (x *execution) bounds(name string, at int, pyTypes pipeline.PyTypes, masks ...*pipeline.Expr) []property {
	var properties []property
	if pyTypes == pipeline.PyBool {
		return []property{{name + " is true", func(s state) *smt.Term { return s.variables[at].truthy() }}}
	}
	for _, literal := range pipeline.Literals(pipeline.And(masks...)) {
		test, _ := pipeline.Atom(literal)
		if test = test.Oriented(); !test.IsComparison() || !test.Args[1].Fixed() {
			continue
		}
		limit, shape := test.Args[1], x.shapeOf(test.Args[0])
		if limit.PyTypes.Within(numbers) != pyTypes.Within(numbers|pipeline.PyNone) && !pyTypes.Within(times) && pyTypes&pipeline.PyOther == 0 {
			continue
		}
		text := name + " " + test.Name + " " + spell(limit)
		if !slices.ContainsFunc(properties, func(p property) bool { return p.text == text }) {
			properties = append(properties, property{text, func(s state) *smt.Term {
				c := s.variables[at]
				c.dtype, c.t, c.na = shape.dtype, shape.t, smt.False
				return x.comparison(test.Name, test.Args[0], limit, c, fixed(limit)).truthy()
			}})
		}
	}
	return properties
}

// shapeOf returns a cell with the dtype of an operand of F or G.
func (x *execution) shapeOf(operand *pipeline.Expr) cell {
	if name, ok := operand.Column(); ok && x.values[name] != nil {
		return x.keys.cell(name)
	}
	return x.eval(operand, x.anyRow(x.node.Inputs[0]))
}

func spell(limit *pipeline.Expr) string {
	if text, ok := limit.Text(); ok {
		return strconv.Quote(text)
	}
	if limit.Form == pipeline.Constant {
		return fmt.Sprint(limit.Value)
	}
	return "its bound"
}

// orders compares a number with itself in the other run, and with the loop's other numbers.
func (x *execution) orders(l *loop, i int) []relation {
	atMost := func(a, b cell) *smt.Term { return smt.Or(a.null, b.null, smt.AtMost(a.value, b.value)) }
	numeric := func(i int) bool { return l.pyTypes(i).Within(pipeline.PyNumeric | pipeline.PyNone) }
	if !numeric(i) {
		return nil
	}
	name, at := l.Names[i], l.first+i
	relations := []relation{
		{name + " is no greater " + overKept, func(s, t state) *smt.Term { return atMost(t.variables[at], s.variables[at]) }},
		{name + " is no less " + overKept, func(s, t state) *smt.Term { return atMost(s.variables[at], t.variables[at]) }},
	}
	for j, other := range l.Names {
		if j != i && numeric(j) {
			relations = append(relations, relation{name + " <= " + other + " in both runs", func(s, t state) *smt.Term {
				return smt.And(atMost(s.variables[at], s.variables[l.first+j]), atMost(t.variables[at], t.variables[l.first+j]))
			}}, relation{other + " is missing while " + name + " is", func(s, t state) *smt.Term {
				return smt.And(smt.Implies(s.variables[at].null, s.variables[l.first+j].null), smt.Implies(t.variables[at].null, t.variables[l.first+j].null))
			}})
		}
	}
	return relations
}

// GivesValue proves that a group with a row that passes a mask gets a value from each function: a number, NaN
// included, or a text. Such a row sets the result, and no later row unsets it.
func (p *Prover) GivesValue(m *Machine, mask *pipeline.Expr) (verdict smt.Verdict) {
	for _, flagsMatter := range []bool{false, true} {
		x := m.start(&run{})
		initial, s, w := x.initial(), x.arbitrary("state"), x.anyRow(m.node.Inputs[0])
		for _, l := range m.loops {
			if l.ID < 0 && l.pyTypes(0) == pipeline.PyInt {
				x.assume(smt.AtMost(smt.Zero, s.variables[l.first].value)) // it is one of pandas' counts
			}
		}
		has := func(s state) *smt.Term {
			var all []*smt.Term
			for _, output := range m.outputs {
				c := x.finish(s).value(output.Value)
				if output.Func.Outcomes != nil && (output.Input == "" || m.node.In().Type(output.Input).Kind.Numeric()) {
					c.null = c.none
				}
				all = append(all, smt.Not(c.null))
			}
			return smt.And(all...)
		}
		// A loop that stops early must not have done so without a value.
		reachable := func(s state) *smt.Term {
			var unchanged []*smt.Term
			for i, first := range initial.variables {
				if flagsMatter && first.t.Kind == pipeline.Bool {
					unchanged = append(unchanged, smt.Eq(first.value, s.variables[i].value))
				}
			}
			return smt.Or(has(s), smt.And(unchanged...))
		}
		next, _ := x.step(s, w)
		step := smt.And(reachable(next), smt.Implies(smt.Or(has(s), x.passes(mask, w)), has(next)))
		verdict = p.decide("one such row gives its group a value", m.node, x.run, smt.Implies(reachable(s), step)).Verdict
		if verdict == smt.Proved {
			break
		}
	}
	return verdict
}
