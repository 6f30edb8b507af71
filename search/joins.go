package search

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
)

// sideCell maps the columns of a join's result to one side. With acrossKeys, a key of the other side maps too.
func sideCell(n *pipeline.Node, j *pipeline.Pairing, side int, acrossKeys bool) func(pipeline.Name) *pipeline.Expr {
	in := [2]*pipeline.Schema{n.Inputs[pipeline.Left].Schema, n.Inputs[pipeline.Right].Schema}
	return func(name pipeline.Name) *pipeline.Expr {
		source, column, ok := j.Source(in, name)
		if ok && (source == side || j.Shared(name) && j.Preserves(side)) {
			return pipeline.Col(column)
		}
		if i := slices.Index(j.Keys[source], column); ok && acrossKeys && i >= 0 {
			return pipeline.Col(j.Keys[side][i])
		}
		return nil
	}
}

func (x *crossing) throughJoin(j *pipeline.Pairing) {
	side := x.input
	x.in.none = x.out.none && !j.Preserves(1-side)
	for _, c := range x.pending(x.out.rows, x.n.Op.Cost()) {
		if x.passesAgain(c, j, x.n.Op.Cost()) || x.comesFromOtherSide(c, j) {
			continue
		}
		f := c.mask
		if j.Preserves(1 - side) {
			f = x.out.mask() // any part of it may be what rejects a padded row
		}
		var tried []*pipeline.Expr
		verdict := smt.Unknown
		for _, acrossKeys := range []bool{true, false} {
			g := restate(c.mask, sideCell(x.n, j, side, acrossKeys), x.from().Schema, verbatim, true)
			g = pipeline.Weaken(g, func(literal *pipeline.Expr) bool { return isPlainTest(literal) || !x.changesBackend(j, literal) })
			if g.Equal(pipeline.True) || g.Has(pipeline.Window) || slices.ContainsFunc(tried, g.Equal) {
				continue
			}
			tried = append(tried, g)
			if j.Preserves(1-side) && x.out.fragile != nil {
				x.stop([]conjunct{c}, Stop{At: x.n, Property: pipeline.Raising, SeenBy: x.out.fragile, Why: "rows that lose their match would be padded with nulls, on which later code could raise"})
				break
			}
			if verdict = x.prover.ThroughJoin(x.n, j, side, f, g); verdict == smt.Proved {
				x.remember(c, j, g)
				x.accept(c.with(g, true), x.n.Op.Cost())
				break
			}
		}
		x.explainJoin(j, c, verdict)
	}
}

// changesBackend reports whether a test reads a key that the join may convert, as from Arrow text to objects.
// Functions take other arguments there, and give other values.
func (x *crossing) changesBackend(j *pipeline.Pairing, test *pipeline.Expr) bool {
	for i, key := range j.Keys[x.input] {
		own, other := x.from().Schema.Type(key), x.n.Inputs[1-x.input].Schema.Type(j.Keys[1-x.input][i])
		if slices.Contains(test.Columns(), key) && (own.Logic != other.Logic || own.Logic == pipeline.NALogic && own.Dtype != other.Dtype) {
			return true
		}
	}
	return false
}

// explainJoin records a stop for a test that is about this side alone, or about both.
func (x *crossing) explainJoin(j *pipeline.Pairing, c conjunct, verdict smt.Verdict) {
	mine := c.mask.Substitute(sideCell(x.n, j, x.input, false)) != nil
	theirs := c.mask.Substitute(sideCell(x.n, j, 1-x.input, false)) != nil
	switch {
	case verdict == smt.Proved:
	case mine && verdict == smt.Refuted && j.Preserves(1-x.input):
		x.refuse(c, true, "a row that loses its match would be padded with nulls, and pass")
	case mine && !tolerant(c.mask, x.n.Schema):
		x.stop([]conjunct{c}, Stop{At: x.n, Property: pipeline.Raising, Why: couldRaise})
	case mine && verdict == smt.Refuted:
		x.refuse(c, false, "the merge may change the values that it tests")
	case !mine && !theirs && x.input == pipeline.Left && x.n.Schema.Open:
		x.refuse(c, false, "without the columns of the data, it is not known which side it tests")
	case !mine && !theirs && x.input == pipeline.Left:
		x.refuse(c, false, "it tests both sides")
	}
}

// ambiguousKeys is the hazard of a later step that looks a key of DataFrame.join up among both columns and labels.
// A Required cannot carry it, since it follows the name and not the column.
func (p *pass) ambiguousKeys(n *pipeline.Node, j *pipeline.Pairing) []pipeline.Hazard {
	if !j.KeepsLabels || j.How == "left" {
		return nil
	}
	for _, later := range p.Plan.Nodes[slices.Index(p.Plan.Nodes, n)+1:] {
		if slices.ContainsFunc(keysOf(later), func(key pipeline.Name) bool { return slices.Contains(j.Keys[pipeline.Left], key) }) {
			const why = "with no match, join names the labels after its key, which makes that name ambiguous"
			return []pipeline.Hazard{{Property: pipeline.Raising, Input: pipeline.AnyInput, SeenBy: later, Why: why}}
		}
	}
	return nil
}

func keysOf(n *pipeline.Node) (keys []pipeline.Name) {
	switch op := n.Op.(type) {
	case *pipeline.Join:
		return slices.Concat(op.Keys[:]...)
	case *pipeline.Sort:
		for _, key := range op.Keys {
			keys = append(keys, key.Column)
		}
	}
	if class, ok := n.Op.Class(n).(pipeline.PerGroup); ok {
		return class.Keys
	}
	return keys
}
