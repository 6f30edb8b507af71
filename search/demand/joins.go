package demand

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
	"magicpush/symexec"
)

// Exposure is the accidents that a merge must avoid once a test that crossed it is placed.
type Exposure struct {
	Accidents pipeline.Accidents
	// Origins lists, for each side, where those tests come from.
	Origins [2][]*pipeline.Node
}

// avoidable sums up the accidents that a repair of the merge itself avoids. It fails if an empty side has another hazard.
func avoidable(hazards []pipeline.Hazard) (accidents pipeline.Accidents, all bool) {
	all = true
	for _, hazard := range hazards {
		if hazard.Repair != nil && hazard.Repair.Kind == pipeline.AvoidAccidents {
			accidents |= hazard.Repair.Accidents
		} else if hazard.OfEmptySide {
			all = false
		}
	}
	return accidents, all
}

func (p *Pass) noteExposure(n *pipeline.Node, accidents pipeline.Accidents, inputs []*Demand) {
	found := Exposure{Accidents: accidents}
	for side, in := range inputs {
		for _, c := range in.Rows {
			found.Origins[side] = pipeline.Union(found.Origins[side], c.Origins...)
		}
	}
	p.Exposures[n.ID] = found
}

func (x *crossing) throughJoin(j *pipeline.Pairing) {
	side := x.input
	x.in.none = x.out.none && !j.Preserves(1-side)
	for _, c := range x.pending(x.out.Rows, x.n.Op.Cost()) {
		if x.passesAgain(c, j, x.n.Op.Cost()) || x.comesFromOtherSide(c, j) {
			continue
		}
		f := c.Mask
		if j.Preserves(1 - side) {
			f = x.out.Mask() // any part of it may be what rejects a padded row
		}
		var tried []*pipeline.Expr
		verdict := smt.Unknown
		for _, acrossKeys := range []bool{true, false} {
			g := restate(c.Mask, j.SideCell(x.n, side, acrossKeys && !x.n.KeysMayChange), x.from().Schema, verbatim, true)
			g = pipeline.Weaken(g, func(literal *pipeline.Expr) bool { return IsPlainTest(literal) || !x.changesBackend(j, literal) })
			if g.Equal(pipeline.True) || g.Has(pipeline.Window) || slices.ContainsFunc(tried, g.Equal) {
				continue
			}
			tried = append(tried, g)
			if j.Preserves(1-side) && x.out.rejectsNewRows != nil {
				x.Stop([]Conjunct{c}, Stop{At: x.n, Property: pipeline.Raising, SeenBy: x.out.rejectsNewRows, Why: "rows that lose their match would be padded with nulls, on which later code could raise"})
				break
			}
			if verdict = x.Prover.ThroughJoin(x.n, j, side, f, g); verdict == smt.Proved {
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
func (x *crossing) explainJoin(j *pipeline.Pairing, c Conjunct, verdict smt.Verdict) {
	mine := c.Mask.Substitute(j.SideCell(x.n, x.input, false)) != nil
	theirs := c.Mask.Substitute(j.SideCell(x.n, 1-x.input, false)) != nil
	switch {
	case verdict == smt.Proved:
	case mine && verdict == smt.Refuted && j.Preserves(1-x.input):
		x.refuse(c, true, "a row that loses its match would be padded with nulls, and pass")
	case mine && !tolerant(c.Mask, x.n.Schema):
		x.Stop([]Conjunct{c}, Stop{At: x.n, Property: pipeline.Raising, Why: couldRaise})
	case mine && verdict == smt.Refuted:
		x.refuse(c, false, "the merge may change the values that it tests")
	case !mine && !theirs && x.input == pipeline.Left && x.n.Schema.Open:
		x.refuse(c, false, "the columns of its tables are not all known, so it could test either side")
	case !mine && !theirs && x.input == pipeline.Left:
		x.refuse(c, false, "it tests both sides")
	}
}

// passKeys demands of one side of a join only the rows whose key the other side has. The join's result
// is then the same, so nothing that sees it matters. Until it is placed, the set is that of the join's input.
func (x *crossing) passKeys(j *pipeline.Pairing, other *Demand) {
	side := x.input
	source := x.n.Inputs[1-side]
	narrows := !other.allRows() || x.prospects[source.ID].filtered || x.IsRemote(x.from()) && !x.IsRemote(source)
	if j.Preserves(side) || x.Ignored(x.n) || !x.prospects[x.from().ID].gain || !narrows {
		return
	}
	for i := range j.Keys[side] {
		if g := x.keySet(x.n, j, side, i); g != nil && x.in.find(g) < 0 {
			x.in.add(Conjunct{Mask: g, Origins: []*pipeline.Node{x.n}})
		}
	}
}

// keySet is a test that every row of one side passes whose i-th key has a match, or nil.
func (p *Pass) keySet(n *pipeline.Node, j *pipeline.Pairing, side, i int) *pipeline.Expr {
	key, source := j.Keys[side][i], n.Inputs[1-side]
	own, member := n.Inputs[side].Schema.Type(key), source.Schema.Type(j.Keys[1-side][i])
	// The program of a query takes the nulls out of a set of masked ints, beside which isin would round them.
	masked := own.Logic != pipeline.NaNLogic || member.Logic != pipeline.NaNLogic
	if key.IsLevel() || !own.Plain || !member.Plain ||
		masked && (!p.prospects[n.ID].declared || !symexec.BothInt64(own, member)) {
		return nil
	}
	g := pipeline.Fn("isin", pipeline.Col(key), pipeline.MembersOf(source, j.Keys[1-side][i]))
	spelt := func(t pipeline.Type) bool {
		if t.Kind.Numeric() {
			return t.Guessed // a later file that stores its dtypes may have pd.NA, which isin does not find
		}
		return t.NeverNone || t.Kind == pipeline.Time
	}
	keep := symexec.KeyExceptions{
		Nulls: !own.NotNull && !member.NotNull && (masked || !spelt(own) || !spelt(member)),
		Large: symexec.MayRound(own, member),
	}
	if keep.Nulls {
		g = pipeline.Or(g, pipeline.Fn("isna", pipeline.Col(key)))
	}
	if keep.Large {
		limit := pipeline.Const(int64(pipeline.ExactLimit))
		g = pipeline.Or(g, pipeline.Fn(">=", pipeline.Fn("abs", pipeline.Col(key)), limit))
	}
	if p.Prover.ThroughKeys(n, j, side, i, keep) != smt.Proved {
		return nil
	}
	return g
}

// keepsLargeKeys reports whether a test is that part of a key set. It cannot be written on labels, but may pass them
// on its way from a reset_index to the key of a grouping.
func keepsLargeKeys(test *pipeline.Expr) bool {
	return test.Is(">=") && test.Args[0].Is("abs") && test.Args[0].Args[0].Form == pipeline.ColumnRef &&
		test.Args[1].Equal(pipeline.Const(int64(pipeline.ExactLimit)))
}

// Proposed reports whether a set was proposed by passKeys, and not written by the user.
func Proposed(set *pipeline.Expr) bool { return set.Form == pipeline.Members && set.Origin == nil }

// TestsKeys reports whether a mask looks a column up in another table.
func TestsKeys(name pipeline.Name, mask *pipeline.Expr) bool {
	return mask.Any(func(part *pipeline.Expr) bool {
		return part.Is("isin") && part.Args[0].Equal(pipeline.Col(name)) && part.Args[1].Form == pipeline.Members ||
			part.SharesKey() && part.Keys[0] == name
	})
}
