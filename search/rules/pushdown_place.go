package rules

import (
	"cmp"
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/demand"
	"magicpush/smt"
	"magicpush/symexec"
)

// placer is the forward pass. It fills each slot with the part of its demand that spares work
// and that no filter above has made already, so a test lands as early as it can and only once.
type placer struct {
	*Analysis
	rows             *demand.Pass
	decisions        []*Decision
	hopeful, certain *symexec.Facts
	// next lists the consumers of each node.
	next [][]*pipeline.Node
	// thinned lists, for each node, the origins of the new filters that its rows have passed.
	thinned [][]*pipeline.Node
	// forked lists, for each filter, the tests from which a placed one follows only with those of other consumers,
	// and alone those from which one follows by itself.
	forked, alone map[*pipeline.Node][]*pipeline.Expr
	// share guesses what part of its rows each node still has, or is 0 for a node not reached yet.
	share []float64
	// settled holds the tests that are known to be made above a node.
	settled map[settlement]bool
	made    []*madeTests
	// pinned holds the date formats that are guessed before a filter.
	pinned map[*pipeline.Expr]bool
	// nullable is set when a reader gives nullable dtypes, which any column of unknown type may then have.
	nullable bool
}

// maxThinned bounds the origins that are listed for one node.
const maxThinned = 2 * demand.MaxConjuncts

// pushDown places the tests that the demand pass has proved, as one change.
func pushDown(a *Analysis) {
	size, rows := a.Plan.Size, a.Rows()
	pl := &placer{
		Analysis: a, rows: rows, next: a.Plan.Consumers(),
		hopeful: &symexec.Facts{Prover: a.Prover, Hopeful: true}, certain: &symexec.Facts{Prover: a.Prover},
		thinned: make([][]*pipeline.Node, size), share: make([]float64, size), made: make([]*madeTests, size),
		settled: map[settlement]bool{}, pinned: map[*pipeline.Expr]bool{},
		forked: map[*pipeline.Node][]*pipeline.Expr{}, alone: map[*pipeline.Node][]*pipeline.Expr{},
		nullable: slices.ContainsFunc(a.Plan.Nodes, ops.ReadsNullable),
	}
	pl.certain.Lemmas = func(n *pipeline.Node) []*pipeline.Expr { return pipeline.Conjuncts(rows.Of(n).Mask()) }
	// Each step is judged by the filters that are placed above it, so they are tried out in the plan.
	change := a.Draft(pl.visit)
	for _, stop := range rows.Stops {
		a.Stop(LateFilter, stop)
	}
	change.Decisions, change.Indispensable = pl.decisions, true
	a.Offer(change)
}

// decision finds or adds the decision of a kind about a step.
func (pl *placer) decision(kind Kind, n *pipeline.Node) *Decision {
	for _, d := range slices.Backward(pl.decisions) {
		if d.Kind == kind && d.Node.ID == n.ID {
			return d
		}
	}
	d := &Decision{Kind: kind, Node: n}
	pl.decisions = append(pl.decisions, d)
	return d
}

func (pl *placer) visit(n *pipeline.Node) {
	pl.share[n.ID] = 1
	for i, input := range n.Inputs {
		if i == 0 {
			pl.thinned[n.ID] = pl.thinned[input.ID]
		} else {
			pl.thinned[n.ID] = pipeline.Union(pl.thinned[n.ID], pl.thinned[input.ID]...)
		}
		pl.share[n.ID] *= pl.share[input.ID]
	}
	if extra := len(pl.thinned[n.ID]) - maxThinned; extra > 0 {
		pl.thinned[n.ID] = pl.thinned[n.ID][extra:]
	}
	var made *pipeline.Expr
	pl.made[n.ID] = pl.inherited(n)
	switch op := n.Op.(type) {
	case *ops.Slot:
		if made = pl.fill(n, op); made != nil {
			pl.made[n.ID] = pl.made[n.ID].with(n.Op.(*ops.Slot).Strict(), pipeline.Conjuncts(made)...)
		}
	case *ops.Read:
		if op.Applies != nil {
			pl.share[n.ID] *= pl.selectivity(op.Applies)
		}
		made = pl.filterReader(n, op)
	case *ops.Filter:
		if made = pl.trim(n, op); !made.Equal(pipeline.True) {
			// Where a test may give NaN, the solver tells apart masks that differ only in their brackets.
			pl.made[n.ID] = pl.made[n.ID].with(true, pipeline.Conjuncts(made)...).with(false, pipeline.Conjuncts(pipeline.Normal(made))...)
		}
	case *ops.Melt:
		pl.narrowMelt(n, op)
	case *ops.Compute:
		pl.fix(n, op)
	case *ops.Join:
		pl.avoidAccidents(n, op)
	case *ops.Concat, *ops.Choice:
		pl.share[n.ID] = 0
		for _, input := range n.Inputs {
			pl.share[n.ID] = max(pl.share[n.ID], pl.share[input.ID])
		}
	}
	if made != nil {
		pl.share[n.ID] = max(pl.share[n.ID]*pl.selectivity(made), 1e-9)
	}

}

// nameable returns a conjunct's mask with true for each test that needs a value which a place cannot name.
func (pl *placer) nameable(n *pipeline.Node, c demand.Conjunct, knows func(*pipeline.Expr) bool) *pipeline.Expr {
	named := pipeline.MapLiterals(c.Mask, func(literal *pipeline.Expr) *pipeline.Expr {
		if test, _ := pipeline.Atom(literal); test.Is("isin") && demand.Proposed(test.Args[1]) {
			if test != literal {
				return pipeline.True
			}
			if resolved := pl.resolveKeys(n, c, test, knows); resolved != nil {
				return resolved
			}
			return cmp.Or(pl.ownKeys(n, c, test, knows), pipeline.True)
		}
		if !demand.Writable(literal) || !pipeline.Nameable(literal, knows) {
			return pipeline.True
		}
		// Under |, a missing entry of a bare column would drop a row that another test keeps.
		if test, _ := pipeline.Atom(literal); test.Form == pipeline.ColumnRef && c.Mask.Any(func(part *pipeline.Expr) bool { return part.Is("|") }) {
			return demand.Exposed(literal, n.Schema)
		}
		return literal
	})
	return demand.Factored(demand.WithKeysOfMatches(named))
}

func (pl *placer) wanted(kind Kind, c demand.Conjunct) bool {
	return !slices.ContainsFunc(c.Origins, func(origin *pipeline.Node) bool {
		return origin.Is(pipeline.Filters) && pl.Skips(kind, origin)
	})
}

// fill returns the mask that it places in a slot, or nil.
func (pl *placer) fill(n *pipeline.Node, slot *ops.Slot) *pipeline.Expr {
	d := pl.rows.Of(n)
	if n.Frozen || slot.Filter != nil || pl.Plain && len(d.Repairs) > 0 || slices.ContainsFunc(d.Repairs, func(repair *pipeline.Repair) bool {
		return !pipeline.Nameable(demand.Reads(repair), slot.Knows) || repair.Kind == pipeline.PinFormat && slot.Inline && !pl.pinned[repair.Call]
	}) {
		return nil
	}
	filled := *slot
	var placed []demand.Conjunct
	var implied []*pipeline.Expr
	for _, c := range d.Rows {
		if _, made := pl.made[n.ID].find(c.Mask); made || c.Saving == 0 || !pl.wanted(LateFilter, c) {
			continue
		}
		mask := pl.nameable(n, c, slot.Knows)
		if mask.Fixed() || !pays(c, mask, d.Repairs) || hidesLabelTest(mask, d.Repairs) || pl.joinsBadly(n.Schema, mask, c, placed) || pl.madeNext(n, mask) {
			continue
		}
		if len(d.Repairs) > 0 && pl.selectivity(mask) >= nearlyAll && followsRepairedFilter(n) {
			continue
		}
		if pl.Plain && demand.KindGuard([]demand.Conjunct{c}, mask, n.Schema) != nil {
			continue
		}
		if pl.madeAbove(n, mask) || pl.onlyRepeatsReader(n, mask, c) {
			implied = append(implied, mask)
			continue
		}
		if pl.isNotWorthHelper(c) {
			continue
		}
		asked := mask
		if c.Derived {
			mask = pl.simplified(n, mask)
		}
		// An earlier rewrite may have made it in the form that this one would write.
		if written := inBrackets(mask, n); mask.Equal(pipeline.True) || !written.Equal(asked) && pl.madeAbove(n, written) {
			continue
		}
		if filled.Filter != nil {
			mask = pipeline.And(filled.Filter, mask)
		}
		filled.Filter, n.Op = mask, &filled
		placed = append(placed, c)
	}
	if implied != nil {
		pl.made[n.ID] = pl.made[n.ID].with(false, implied...)
	}
	if filled.Filter == nil {
		return nil
	}
	if hidesLabelTest(filled.Filter, d.Repairs) {
		n.Op = slot
		return nil
	}
	if len(placed) > 1 && slices.ContainsFunc(placed, func(c demand.Conjunct) bool { return c.Derived }) {
		filled.Filter = pl.simplified(n, filled.Filter)
	}
	filled.Filter = inBrackets(filled.Filter, n)
	filled.Repairs = withLeadingRows(pl.neededRepairs(d.Repairs), filled.Filter, placed)
	if guard := demand.KindGuard(placed, filled.Filter, n.Schema); guard != nil {
		filled.Repairs = append(filled.Repairs, guard)
	}
	pl.record(LateFilter, n, filled.Filter, placed)
	return filled.Filter
}

// nearlyAll is the share of rows from which a test is not worth a second copy of a filter's guards and witnesses.
const nearlyAll = 0.9

// followsRepairedFilter reports whether a filter with a guard or a witness stands right above a slot.
func followsRepairedFilter(slot *pipeline.Node) bool {
	above := slot.Inputs[0].Source()
	switch op := above.Op.(type) {
	case *ops.Slot:
		return !op.Strict()
	case *ops.Choice:
		return symexec.GuardedInput(above) != nil
	}
	return false
}

// inBrackets writes a slot's mask so that it is of dtype bool even with no rows.
func inBrackets(mask *pipeline.Expr, slot *pipeline.Node) *pipeline.Expr {
	if test, negated := pipeline.Atom(mask); ops.MayPickColumns(test, slot.Inputs[0]) {
		return pipeline.Fn("==", test, pipeline.Const(!negated))
	}
	return mask
}

// hidesLabelTest reports whether the next run could not tell that a repaired test of the labels is made.
// It reads back only a guard of one test that an Index has too.
func hidesLabelTest(mask *pipeline.Expr, repairs []*pipeline.Repair) bool {
	ofLabels := slices.DeleteFunc(pipeline.Literals(mask), func(literal *pipeline.Expr) bool {
		return !slices.ContainsFunc(literal.Columns(), pipeline.Name.IsLevel)
	})
	if len(ofLabels) == 0 || len(repairs) == 0 {
		return false
	}
	return len(ofLabels) > 1 || !demand.IsPlainTest(ofLabels[0]) || slices.ContainsFunc(repairs, func(r *pipeline.Repair) bool { return r.Kind == pipeline.KeepDistinct })
}

// pays reports whether a mask drops enough rows to make up for the copy, and for finding witnesses.
func pays(c demand.Conjunct, mask *pipeline.Expr, repairs []*pipeline.Repair) bool {
	witnessed := slices.ContainsFunc(repairs, func(r *pipeline.Repair) bool { return r.Kind == pipeline.KeepDistinct })
	switch {
	case dropsOnlyNulls(mask) && (c.Derived || c.Saving < pipeline.CostReshape):
		return false
	case c.Derived && mask.Is("|") && mask.Has(pipeline.Members) && len(c.Origins) > 1:
		return c.Saving >= pipeline.CostReshape
	case witnessed && (dropsOnlyNulls(mask) || mask.Is("!=")):
		return c.Saving > pipeline.CostReshape
	}
	return true
}

// neededRepairs leaves out the formats that are pinned above, and guards that a witness makes needless.
func (pl *placer) neededRepairs(repairs []*pipeline.Repair) []*pipeline.Repair {
	witnessed := slices.ContainsFunc(repairs, func(repair *pipeline.Repair) bool { return repair.Kind == pipeline.KeepDistinct })
	var needed []*pipeline.Repair
	for _, repair := range repairs {
		switch {
		case slices.ContainsFunc(needed, func(other *pipeline.Repair) bool { return demand.SameRepair(repair, other) }):
		case repair.Kind == pipeline.KeepAny && witnessed && len(repair.Exprs) == 0 && repair.Sums == nil:
		case repair.Kind == pipeline.PinFormat && pl.pinned[repair.Call]:
		default:
			pl.pinned[repair.Call] = pl.pinned[repair.Call] || repair.Kind == pipeline.PinFormat
			needed = append(needed, repair)
		}
	}
	return needed
}

// madeAbove reports whether a filter at or above n makes the test already.
func (pl *placer) madeAbove(n *pipeline.Node, mask *pipeline.Expr) bool {
	if mask.Has(pipeline.Window) {
		return pl.testsAlready(pipeline.ColumnAt{Node: n, Name: mask.Columns()[0]}, func(_ pipeline.Name, made *pipeline.Expr) bool {
			return pipeline.Normal(made).Any(pipeline.Normal(mask).Equal)
		})
	}
	known := pl.isSettled(n, mask)
	pl.settled[settlement{n.ID, mask.Key()}] = true // if it is not made above, it is about to be made here
	return known || pl.hopeful.Hold(n, mask)
}

// onlyRepeatsReader reports whether the reader above a slot makes a test but for its rows with a null, and the late
// filter must stay in this file. A third copy there would spare next to nothing.
func (pl *placer) onlyRepeatsReader(slot *pipeline.Node, mask *pipeline.Expr, c demand.Conjunct) bool {
	read, ok := slot.Inputs[0].Op.(*ops.Read)
	mayLeave := func(origin *pipeline.Node) bool { return !origin.Frozen || origin.Pos.File != "" }
	if !ok || len(c.Origins) == 0 || slices.ContainsFunc(c.Origins, mayLeave) {
		return false
	}
	return slices.ContainsFunc([]*pipeline.Expr{read.Filter, read.Applies}, func(made *pipeline.Expr) bool {
		return made != nil && made.Is("|") &&
			pl.Prover.Implies(slot, pipeline.MapLiterals(made, unlessNull), mask) == smt.Proved
	})
}

func unlessNull(literal *pipeline.Expr) *pipeline.Expr {
	if test, negated := pipeline.Atom(literal); test.Is("isna") && !negated || test.Is("notna") && negated {
		return pipeline.False
	}
	return literal
}

// settlement is a node's ID and a mask's key.
type settlement struct {
	node int
	mask uint64
}

// isSettled follows a mask up through the steps that leave its columns alone, which needs no solver.
func (pl *placer) isSettled(n *pipeline.Node, mask *pipeline.Expr) bool {
	key := settlement{n.ID, mask.Key()}
	known, ok := pl.settled[key]
	if !ok {
		class, rowLocal := n.Op.Class(n).(pipeline.RowLocal)
		known = rowLocal && !slices.ContainsFunc(class.Cases, func(c pipeline.Case) bool {
			return !demand.Unchanged(mask, c.Cell) || !pl.isSettled(n.Inputs[c.Input], mask)
		})
		pl.settled[key] = known
	}
	return known
}

// madeNext reports whether the filters that directly follow a slot make the test, before any costlier one.
func (pl *placer) madeNext(slot *pipeline.Node, mask *pipeline.Expr) bool {
	made := pipeline.True
	for n := slot; len(pl.next[n.ID]) == 1; {
		if n = pl.next[n.ID][0]; n.Repeated != slot.Repeated {
			return false
		}
		switch op := n.Op.(type) {
		case *ops.Slot:
		case *ops.Filter:
			if made = pipeline.And(made, op.Mask()); demand.ShareColumns(op.Mask(), mask) && pl.Prover.Implies(slot, made, mask) == smt.Proved {
				return true
			}
			if op.Cost() > mask.Cost() || len(pipeline.Conjuncts(made)) > demand.MaxListed {
				return false
			}
		default:
			return false
		}
	}
	return false
}

// record notes that some conjuncts have given the mask at a place.
func (pl *placer) record(kind Kind, place *pipeline.Node, mask *pipeline.Expr, placed []demand.Conjunct) {
	for _, c := range placed {
		for _, origin := range pl.credited(c, mask) {
			originKind := kind
			if _, ok := origin.Op.(*ops.Join); ok {
				originKind = KeySet
			}
			d := pl.decision(originKind, origin)
			d.Places, d.Spares = pipeline.Union(d.Places, place), pipeline.Union(d.Spares, c.Spared...)
			d.Invariant = pipeline.Union(d.Invariant, c.Invariant...)
		}
		for _, origin := range c.Origins {
			pl.thinned[place.ID] = pipeline.Union(pl.thinned[place.ID], origin)
			if pl.forked[origin] = pipeline.Union(pl.forked[origin], c.Forked...); c.Forked == nil {
				pl.alone[origin] = pipeline.Union(pl.alone[origin], c.Written...)
			}
		}
	}
}

// trim drops the tests of a filter that the filters really placed make redundant, and returns the others.
func (pl *placer) trim(n *pipeline.Node, filter *ops.Filter) *pipeline.Expr {
	if n.Guarded || filter.Brackets || !slices.Contains(pl.thinned[n.ID], n) {
		return filter.Mask()
	}
	trimmed := ops.NewFilter(filter.Tests...)
	trimmed.Tests = slices.DeleteFunc(trimmed.Tests, func(test *pipeline.Expr) bool {
		// Without such a test, one consumer would get other rows when the user edits the filter of another.
		forked := slices.ContainsFunc(pl.forked[n], func(written *pipeline.Expr) bool {
			return demand.ShareColumns(test, written) && !slices.Contains(pl.alone[n], written)
		})
		return !forked && !pl.mayMeetListedNulls(n, test) && test.Pure() && !test.Has(pipeline.Whole) && pl.certainlyMade(n.Inputs[0], test)
	})
	if left := trimmed.Exprs(); len(left) == 1 && len(filter.Exprs()) > 1 && (demand.HoldsNaN(left[0], n.In()) || ops.MayPickColumns(left[0], n.Inputs[0])) {
		return filter.Mask()
	}
	if pipeline.MixesBackends(trimmed.Mask(), n.In(), pl.nullable) {
		return filter.Mask() // another mask would come first
	}
	for _, d := range pl.decisions {
		d.Exact = d.Exact || d.Node == n && len(trimmed.Exprs()) == 0
	}
	if !n.Frozen {
		n.Op = trimmed
	}
	return trimmed.Mask()
}

// mayMeetListedNulls reports whether a test drops the nulls of a column that has been looked up in a named list.
// That list may come to hold None.
func (pl *placer) mayMeetListedNulls(n *pipeline.Node, test *pipeline.Expr) bool {
	looksUp := func(name pipeline.Name, mask *pipeline.Expr) bool {
		return mask.Any(func(part *pipeline.Expr) bool {
			return part.Is("isin") && part.Args[1].MayGrow() && part.Args[0].Equal(pipeline.Col(name))
		})
	}
	return test.Any(func(part *pipeline.Expr) bool {
		return (part.Is("notna") || part.Is("isna")) && part.Args[0].Form == pipeline.ColumnRef &&
			pl.testsAlready(pipeline.ColumnAt{Node: n.Inputs[0], Name: pipeline.Name(part.Args[0].Name)}, looksUp)
	})
}

func (pl *placer) narrowMelt(n *pipeline.Node, melt *ops.Melt) {
	found, ok := pl.rows.Narrowed[n.ID]
	if !ok {
		return
	}
	narrowed := *melt
	narrowed.Values = nil
	for _, i := range found.Cases {
		narrowed.Values = append(narrowed.Values, melt.Values[i])
	}
	n.Op = &narrowed
	pl.record(LateFilter, n, nil, []demand.Conjunct{{Origins: found.Origins, Spared: []*pipeline.Node{n}}})
}

// fix makes the edits that a computed column needs once it gets fewer rows.
func (pl *placer) fix(n *pipeline.Node, compute *ops.Compute) {
	if fixes := pl.rows.Fixes[n.ID]; len(fixes) > 0 && len(pl.thinned[n.ID]) > 0 {
		fixed := *compute
		fixed.Expr = compute.Expr.Repaired(fixes)
		n.Op = &fixed
	}
}

// joinsBadly reports whether one more test would give a slot masks that pandas cannot join.
func (pl *placer) joinsBadly(schema *pipeline.Schema, mask *pipeline.Expr, c demand.Conjunct, placed []demand.Conjunct) bool {
	origins := c.Origins
	for _, other := range placed {
		origins, mask = pipeline.Union(origins, other.Origins...), pipeline.And(mask, other.Mask)
	}
	return pipeline.MixesBackends(mask, schema, pl.nullable || len(origins) > 1)
}

// leadingRows is enough for the keys of nearly any unsorted table to show it.
const leadingRows = 8

// withLeadingRows adds a witness where a mask may leave a single group, whose rows would count as sorted.
func withLeadingRows(repairs []*pipeline.Repair, mask *pipeline.Expr, placed []demand.Conjunct) []*pipeline.Repair {
	i := slices.IndexFunc(repairs, func(repair *pipeline.Repair) bool {
		return repair.Sums != nil && repair.Sums.Keys != nil && !slices.ContainsFunc(repair.Sums.Keys, func(key *pipeline.Expr) bool {
			return !slices.ContainsFunc(pipeline.Conjuncts(mask), func(test *pipeline.Expr) bool {
				return (test.Is("==") || test.Is("isin") && len(test.Args[1].Args) == 1) && demand.ShareColumns(test, key)
			})
		})
	})
	if i < 0 || slices.ContainsFunc(placed, func(c demand.Conjunct) bool { return c.KeyOnly }) {
		return repairs
	}
	return append(repairs, &pipeline.Repair{Kind: pipeline.KeepDistinct, Leading: leadingRows, Why: repairs[i].Why})
}
