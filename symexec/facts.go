package symexec

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/smt"
)

// maxVisits bounds how much of the plan one question about its rows looks at.
// A step that adds terms to the claim counts as mergeVisits.
const (
	maxVisits   = 4000
	mergeVisits = 100
)

// Facts answers what the filters of a plan establish about the rows after them.
type Facts struct {
	Prover *Prover
	// Hopeful also counts filters that a guard or a witness may let other rows through.
	// That is right for asking whether a filter is there already, and for nothing else.
	Hopeful bool
	// Lemmas gives masks that may hold for every result of a user's fold.
	Lemmas func(*pipeline.Node) []*pipeline.Expr
}

// Hold reports whether every row of n is proved to pass mask. A move is exact when this holds of F.
func (f *Facts) Hold(n *pipeline.Node, mask *pipeline.Expr) bool {
	b := &builder{Facts: f, run: &run{}, turns: 1}
	goal := smt.True
	for ; b.turn < b.turns; b.turn++ {
		w := b.row(n, mask.Columns())
		holds := smt.Implies(w.exists, b.passes(mask, w))
		if w.exists == smt.True && holds != smt.True {
			return false
		}
		goal = smt.And(goal, holds)
	}
	return f.Prover.decide("every row passes already", n, b.run, goal).Verdict == smt.Proved
}

// builder makes a row that stands for any row of a node, with the facts that bear on some columns.
type builder struct {
	*Facts
	*run
	visits int
	// The cases of one melt are taken in turns, so that its variable is a constant in each.
	melt                 *pipeline.Node
	turn, turns, visited int
}

func (b *builder) row(n *pipeline.Node, wanted []pipeline.Name) *row {
	if b.visits++; b.visits > maxVisits || len(wanted) == 0 {
		return b.anyRow(n)
	}
	switch op := n.Op.(type) {
	case *ops.Aggregate, *ops.Join, *ops.Concat, *ops.Choice, *ops.Each:
		b.visits += mergeVisits
	case *ops.Compute:
		if slices.Contains(wanted, op.Name) {
			b.visits += mergeVisits
		}
	}
	switch op := n.Op.(type) {
	case *ops.Read:
		if !b.Hopeful && !op.AlwaysFilters() {
			return b.filtered(b.anyRow(n), wanted)
		}
		return b.filtered(b.anyRow(n), wanted, op.Applies, b.readerFact(op))
	case *ops.Slot:
		if !b.Hopeful && !op.Strict() {
			return b.row(n.Inputs[0], wanted)
		}
		return b.filtered(b.row(n.Inputs[0], wanted), wanted, op.Filter)
	case *ops.Filter:
		return b.filtered(b.row(n.Inputs[0], wanted), wanted, op.Mask())
	case *ops.Join:
		return b.joinRow(n, &op.Pairing, wanted)
	case *ops.Choice:
		if filtered := GuardedInput(n); b.Hopeful && filtered != nil {
			return b.row(filtered, wanted)
		}
	}
	switch class := n.Op.Class(n).(type) {
	case pipeline.RowLocal:
		if _, ok := n.Op.(*ops.Melt); ok && b.turns > 0 && (b.melt == nil || b.melt == n && b.visited < b.turn) {
			b.melt, b.turns, b.visited = n, len(class.Cases), b.turn
			return b.caseRow(n, class.Cases[b.turn:b.turn+1], wanted)
		}
		return b.caseRow(n, class.Cases, wanted)
	case pipeline.PerGroup:
		if class.Summarizes {
			return b.groupRow(n, class, wanted)
		}
		return b.caseRow(n, []pipeline.Case{{Cell: class.Cell}}, wanted)
	}
	return b.anyRow(n)
}

func (b *builder) readerFact(read *ops.Read) *pipeline.Expr {
	if read.SQL() && !b.Hopeful {
		return nil // a database may hold a value of any type in any column
	}
	return read.Filter
}

func branches(n *pipeline.Node) bool {
	_, ok := n.Op.(*ops.Choice)
	return ok
}

// GuardedInput finds the filtered arm of `if keep.any(): df = df[keep]`.
func GuardedInput(choice *pipeline.Node) *pipeline.Node {
	for _, input := range choice.Inputs {
		for n := input; (len(n.Inputs) == 1 || branches(n)) && n.Branch != choice.Branch; n = n.Inputs[0] {
			if _, ok := n.Op.(*ops.Filter); ok && len(choice.Inputs) == 2 &&
				slices.ContainsFunc(choice.Inputs, func(other *pipeline.Node) bool { return other.Branch == choice.Branch || other.ID < n.Inputs[0].ID+1 }) {
				return input
			}
		}
	}
	return nil
}

func (b *builder) filtered(input *row, wanted []pipeline.Name, masks ...*pipeline.Expr) *row {
	out := *input
	out.make, out.cells, out.values = input.cell, nil, nil
	for _, mask := range masks {
		if mask == nil {
			continue
		}
		for _, part := range pipeline.Conjuncts(mask) {
			if b.Hopeful {
				part = withoutWitnesses(part)
			}
			if slices.ContainsFunc(part.Columns(), func(name pipeline.Name) bool { return slices.Contains(wanted, name) }) {
				out.exists = smt.And(out.exists, b.passes(part, input))
			}
		}
	}
	return &out
}

func withoutWitnesses(mask *pipeline.Expr) *pipeline.Expr {
	parts := slices.DeleteFunc(pipeline.Disjuncts(mask), func(part *pipeline.Expr) bool {
		return part.Has(pipeline.Whole) || part.Is("isin") && part.Args[0].Equal(pipeline.Col(pipeline.Level(0))) && part.Args[1].Form == pipeline.Variable
	})
	if len(parts) == 0 {
		return mask
	}
	return pipeline.Or(parts...)
}

func sourcesOf(wanted []pipeline.Name, source func(pipeline.Name) *pipeline.Expr) []pipeline.Name {
	var names []pipeline.Name
	for _, name := range wanted {
		if e := source(name); e != nil {
			names = append(names, e.Columns()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// either is a row that is one of the given ones.
func (b *builder) either(n *pipeline.Node, rows []*row) *row {
	out := rows[0]
	for _, other := range rows[1:] {
		chosen, previous := smt.Flag(b.name("case")), out
		out = newRow(n.Schema, func(name pipeline.Name) cell {
			c := pick(chosen, other.cell(name), previous.cell(name))
			c.t = n.Schema.Type(name)
			return c
		})
		out.exists = smt.Ite(chosen, other.exists, previous.exists)
	}
	return out
}

func (b *builder) caseRow(n *pipeline.Node, cases []pipeline.Case, wanted []pipeline.Name) *row {
	inputs := make([]*row, len(n.Inputs))
	var rows []*row
	for _, c := range cases {
		if inputs[c.Input] == nil {
			var needed []pipeline.Name
			for _, sibling := range cases {
				if sibling.Input == c.Input {
					needed = append(needed, sourcesOf(wanted, sibling.Cell)...)
				}
			}
			inputs[c.Input] = b.row(n.Inputs[c.Input], needed)
		}
		rows = append(rows, b.mapped(n, inputs[c.Input], c.Cell))
	}
	if len(rows) == 0 {
		return b.anyRow(n)
	}
	return b.either(n, rows)
}

func (b *builder) joinRow(n *pipeline.Node, j *pipeline.Pairing, wanted []pipeline.Name) *row {
	in := [2]*pipeline.Schema{n.Inputs[pipeline.Left].Schema, n.Inputs[pipeline.Right].Schema}
	var needed [2][]pipeline.Name
	for _, name := range wanted {
		if side, source, ok := j.Source(in, name); ok {
			needed[side] = append(needed[side], source)
			if i := slices.Index(j.Keys[side], source); i >= 0 {
				needed[1-side] = append(needed[1-side], j.Keys[1-side][i])
			}
		}
	}
	sides := [2]*row{b.row(n.Inputs[pipeline.Left], needed[pipeline.Left]), b.row(n.Inputs[pipeline.Right], needed[pipeline.Right])}
	pair := b.joined(n, j, sides)
	pair.exists = smt.And(sides[pipeline.Left].exists, sides[pipeline.Right].exists)
	if len(needed[pipeline.Left]) > 0 && len(needed[pipeline.Right]) > 0 && pair.exists != smt.True {
		pair.exists = smt.And(pair.exists, b.matches(j, sides))
	}
	rows := []*row{pair}
	for side := range sides {
		if j.Preserves(side) {
			var one [2]*row
			one[side] = sides[side]
			padded := b.joined(n, j, one)
			padded.exists = sides[side].exists
			rows = append(rows, padded)
		}
	}
	return b.either(n, rows)
}

// groupRow knows that the keys, and aggregates such as max, are the cells of some row of the group.
func (b *builder) groupRow(n *pipeline.Node, class pipeline.PerGroup, wanted []pipeline.Name) *row {
	keyed := b.mapped(n, b.row(n.Inputs[0], sourcesOf(wanted, class.Cell)), class.Cell)
	out := newRow(n.Schema, keyed.cell)
	out.exists, out.cells = keyed.exists, map[pipeline.Name]cell{}
	folds := false
	for _, output := range class.Outputs {
		if !slices.Contains(wanted, output.Name) {
			continue
		}
		t := n.In().Type(output.Input)
		picksRow := pipeline.Aggregates[output.Function].PicksRow ||
			(output.Function == "any" || output.Function == "all") && t.Kind == pipeline.Bool && t.NotNull
		if picksRow && t.Plain {
			holder := b.row(n.Inputs[0], []pipeline.Name{output.Input})
			out.cells[output.Name], out.exists = holder.cell(output.Input), smt.And(out.exists, holder.exists)
		}
		folds = folds || output.Func != nil
	}
	if folds && b.Lemmas != nil && !b.Hopeful {
		for _, lemma := range b.Lemmas(n) {
			if b.alwaysAfterFold(n, class, lemma) {
				out.exists = smt.And(out.exists, b.passes(lemma, out))
			}
		}
	}
	return out
}

// alwaysAfterFold proves by induction that a mask holds after the first row of a group and after each later one.
func (f *Facts) alwaysAfterFold(n *pipeline.Node, class pipeline.PerGroup, mask *pipeline.Expr) bool {
	m := NewMachine(n, class, func(name pipeline.Name) bool { return slices.Contains(mask.Columns(), name) })
	if m == nil {
		return false
	}
	b := &builder{Facts: f, run: &run{}}
	next := b.row(n.Inputs[0], m.Reads())
	x := m.start(b.run)
	before := x.arbitrary("state")
	holds := func(s state) *smt.Term { return b.passes(mask, x.result(s)) }
	first, _ := x.step(x.initial(), next)
	later, _ := x.step(before, next)
	goal := smt.Implies(next.exists, smt.And(holds(first), smt.Implies(holds(before), holds(later))))
	return f.Prover.decide("every group passes already", n, b.run, goal).Verdict == smt.Proved
}
