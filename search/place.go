package search

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
	"magicpush/symexec"
)

// placer is the forward pass. It fills each slot with the part of its demand that spares work
// and that no filter above has made already, so a test lands as early as it can and only once.
type placer struct {
	*pass
	hopeful, certain *symexec.Facts
	// next lists the consumers of each node.
	next [][]*pipeline.Node
	// thinned lists, for each node, the origins of the new filters that its rows have passed.
	thinned [][]*pipeline.Node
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
const maxThinned = 2 * maxConjuncts

// place reports whether it changed anything.
func (o *optimizer) place(rows *pass) bool {
	size := o.Plan.Size
	pl := &placer{
		pass: rows, next: o.consumers(), hopeful: &symexec.Facts{Prover: o.prover, Hopeful: true}, certain: &symexec.Facts{Prover: o.prover},
		thinned: make([][]*pipeline.Node, size), share: make([]float64, size), settled: map[settlement]bool{}, made: make([]*madeTests, size), pinned: map[*pipeline.Expr]bool{},
	}
	pl.nullable = slices.ContainsFunc(o.Plan.Nodes, readsNullable)
	pl.certain.Lemmas = func(n *pipeline.Node) []*pipeline.Expr { return pipeline.Conjuncts(rows.demands[n.ID].mask()) }
	before := len(o.Decisions)
	for _, n := range o.Plan.Nodes {
		pl.visit(n)
	}
	return len(o.Decisions) > before
}

func (pl *placer) visit(n *pipeline.Node) {
	pl.share[n.ID] = 1
	for i, input := range n.Inputs {
		if i == 0 {
			pl.thinned[n.ID] = pl.thinned[input.ID]
		} else {
			pl.thinned[n.ID] = union(pl.thinned[n.ID], pl.thinned[input.ID]...)
		}
		pl.share[n.ID] *= pl.share[input.ID]
	}
	if extra := len(pl.thinned[n.ID]) - maxThinned; extra > 0 {
		pl.thinned[n.ID] = pl.thinned[n.ID][extra:]
	}
	var made *pipeline.Expr
	pl.made[n.ID] = pl.inherited(n)
	switch op := n.Op.(type) {
	case *pipeline.Slot:
		if made = pl.fill(n, op); made != nil {
			pl.made[n.ID] = pl.made[n.ID].with(n.Op.(*pipeline.Slot).Strict(), pipeline.Conjuncts(made)...)
		}
	case *pipeline.Read:
		if op.Applies != nil {
			pl.share[n.ID] *= pl.selectivity(op.Applies)
		}
		made = pl.filterReader(n, op)
	case *pipeline.Filter:
		if made = pl.trim(n, op); !made.Equal(pipeline.True) {
			// Where a test may give NaN, the solver tells apart masks that differ only in their brackets.
			pl.made[n.ID] = pl.made[n.ID].with(true, pipeline.Conjuncts(made)...).with(false, pipeline.Conjuncts(pipeline.Normal(made))...)
		}
	case *pipeline.Melt:
		pl.narrowMelt(n, op)
	case *pipeline.Compute:
		pl.fix(n, op)
	case *pipeline.Join:
		pl.avoidAccidents(n, op)
	case *pipeline.Concat, *pipeline.Choice:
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
func (pl *placer) nameable(n *pipeline.Node, c conjunct, knows func(*pipeline.Expr) bool) *pipeline.Expr {
	return factored(pipeline.MapLiterals(c.mask, func(literal *pipeline.Expr) *pipeline.Expr {
		if test, _ := pipeline.Atom(literal); test.Is("isin") && proposed(test.Args[1]) {
			if resolved := pl.resolveKeys(n, c, test, knows); resolved != nil && test == literal {
				return resolved
			}
			return pipeline.True
		}
		if !writable(literal) || !canName(literal, knows) {
			return pipeline.True
		}
		// Under |, a missing entry of a bare column would drop a row that another test keeps.
		if test, _ := pipeline.Atom(literal); test.Form == pipeline.ColumnRef && c.mask.Any(func(part *pipeline.Expr) bool { return part.Is("|") }) {
			return exposed(literal, n.Schema)
		}
		return literal
	}))
}

func canName(e *pipeline.Expr, knows func(*pipeline.Expr) bool) bool {
	if e.Form == pipeline.Constant && !e.IsNamed() || e.Form == pipeline.Symbol && knows == nil {
		return true
	}
	if label, ok := e.Origin.(*pipeline.Expr); ok && e.Form == pipeline.ColumnRef {
		return canName(label, knows)
	}
	if e.Fixed() && knows != nil && knows(e) {
		return true
	}
	if e.IsNamed() || e.Form == pipeline.Variable || e.Form == pipeline.Result || e.Form == pipeline.Members || e.Form == pipeline.Python || e.Form == pipeline.Symbol {
		return false
	}
	return !slices.ContainsFunc(e.Args, func(arg *pipeline.Expr) bool { return !canName(arg, knows) })
}

func (pl *placer) wanted(kind Kind, c conjunct) bool {
	return !slices.ContainsFunc(c.origins, func(origin *pipeline.Node) bool {
		_, isFilter := origin.Op.(*pipeline.Filter)
		return isFilter && pl.skips(kind, origin)
	})
}

// fill returns the mask that it places in a slot, or nil.
func (pl *placer) fill(n *pipeline.Node, slot *pipeline.Slot) *pipeline.Expr {
	d := pl.demands[n.ID]
	if n.Frozen || slot.Filter != nil || slices.ContainsFunc(d.repairs, func(repair *pipeline.Repair) bool {
		return !canName(reads(repair), slot.Knows) || repair.Kind == pipeline.PinFormat && slot.Inline && !pl.pinned[repair.Call]
	}) {
		return nil
	}
	filled := *slot
	var placed []conjunct
	var implied []*pipeline.Expr
	for _, c := range d.rows {
		if _, made := pl.made[n.ID].find(c.mask); made || c.spares == 0 || !pl.wanted(LateFilter, c) {
			continue
		}
		mask := pl.nameable(n, c, slot.Knows)
		if mask.Fixed() || !pays(c, mask, d.repairs) || hidesLabelTest(mask, d.repairs) || pl.joinsBadly(n.Schema, mask, c, placed) || pl.madeNext(n, mask) {
			continue
		}
		if pl.madeAbove(n, mask) {
			implied = append(implied, mask)
			continue
		}
		asked := mask
		if c.derived {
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
	if hidesLabelTest(filled.Filter, d.repairs) {
		n.Op = slot
		return nil
	}
	if len(placed) > 1 && slices.ContainsFunc(placed, func(c conjunct) bool { return c.derived }) {
		filled.Filter = pl.simplified(n, filled.Filter)
	}
	filled.Filter = inBrackets(filled.Filter, n)
	filled.Repairs = withLeadingRows(pl.neededRepairs(d.repairs), filled.Filter, placed)
	if guard := kindGuard(placed, filled.Filter, n.Schema); guard != nil {
		filled.Repairs = append(filled.Repairs, guard)
	}
	pl.record(LateFilter, n, placed)
	return filled.Filter
}

// inBrackets writes a slot's mask so that it is of dtype bool even with no rows.
func inBrackets(mask *pipeline.Expr, slot *pipeline.Node) *pipeline.Expr {
	if test, negated := pipeline.Atom(mask); pipeline.MayPickColumns(test, slot.Inputs[0]) {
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
	return len(ofLabels) > 1 || !isPlainTest(ofLabels[0]) || slices.ContainsFunc(repairs, func(r *pipeline.Repair) bool { return r.Kind == pipeline.KeepDistinct })
}

// pays reports whether a mask drops enough rows to make up for the copy, and for finding witnesses.
func pays(c conjunct, mask *pipeline.Expr, repairs []*pipeline.Repair) bool {
	witnessed := slices.ContainsFunc(repairs, func(r *pipeline.Repair) bool { return r.Kind == pipeline.KeepDistinct })
	switch {
	case dropsOnlyNulls(mask) && (c.derived || c.spares < pipeline.CostReshape):
		return false
	case c.derived && mask.Is("|") && mask.Has(pipeline.Members) && len(c.origins) > 1:
		return c.spares >= pipeline.CostReshape
	case witnessed && (dropsOnlyNulls(mask) || mask.Is("!=")):
		return c.spares > pipeline.CostReshape
	}
	return true
}

// neededRepairs leaves out the formats that are pinned above, and guards that a witness makes needless.
func (pl *placer) neededRepairs(repairs []*pipeline.Repair) []*pipeline.Repair {
	witnessed := slices.ContainsFunc(repairs, func(repair *pipeline.Repair) bool { return repair.Kind == pipeline.KeepDistinct })
	var needed []*pipeline.Repair
	for _, repair := range repairs {
		switch {
		case slices.ContainsFunc(needed, func(other *pipeline.Repair) bool { return sameRepair(repair, other) }):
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
		return pl.testsAlready(keyColumn{n, mask.Columns()[0]}, func(_ pipeline.Name, made *pipeline.Expr) bool {
			return pipeline.Normal(made).Any(pipeline.Normal(mask).Equal)
		})
	}
	known := pl.isSettled(n, mask)
	pl.settled[settlement{n.ID, mask.Key()}] = true // if it is not made above, it is about to be made here
	return known || pl.hopeful.Hold(n, mask)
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
			return !unchanged(mask, c.Cell) || !pl.isSettled(n.Inputs[c.Input], mask)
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
		case *pipeline.Slot:
		case *pipeline.Filter:
			if made = pipeline.And(made, op.Mask()); shareColumns(op.Mask(), mask) && pl.prover.Implies(slot, made, mask) == smt.Proved {
				return true
			}
			if op.Cost() > mask.Cost() || len(pipeline.Conjuncts(made)) > maxListed {
				return false
			}
		default:
			return false
		}
	}
	return false
}

func shareColumns(a, b *pipeline.Expr) bool {
	names := b.Columns()
	return slices.ContainsFunc(a.Columns(), func(name pipeline.Name) bool { return slices.Contains(names, name) })
}

func (pl *placer) record(kind Kind, place *pipeline.Node, placed []conjunct) {
	for _, c := range placed {
		for _, origin := range c.origins {
			originKind := kind
			if _, ok := origin.Op.(*pipeline.Join); ok {
				originKind = KeySet
			}
			d := pl.decision(originKind, origin)
			d.Places, d.Spares, d.Invariant = union(d.Places, place), union(d.Spares, c.spared...), union(d.Invariant, c.invariant...)
			pl.thinned[place.ID] = union(pl.thinned[place.ID], origin)
		}
	}
}

// trim drops the tests of a filter that the filters really placed make redundant, and returns the others.
func (pl *placer) trim(n *pipeline.Node, filter *pipeline.Filter) *pipeline.Expr {
	if n.Guarded || filter.Brackets || !slices.Contains(pl.thinned[n.ID], n) {
		return filter.Mask()
	}
	trimmed := &pipeline.Filter{Tests: slices.Clone(filter.Tests)}
	for i, test := range trimmed.Tests {
		trimmed.Tests[i].Redundant = test.Mask.Pure() && !test.Mask.Has(pipeline.Whole) && pl.certainlyMade(n.Inputs[0], test.Mask)
	}
	if left := trimmed.Exprs(); len(left) == 1 && len(filter.Exprs()) > 1 && (holdsNaN(left[0], n.In()) || pipeline.MayPickColumns(left[0], n.Inputs[0])) {
		return filter.Mask()
	}
	if pl.mixesBackends(trimmed.Mask(), n.In(), false) {
		return filter.Mask() // another mask would come first
	}
	for _, d := range pl.Decisions {
		d.Exact = d.Exact || d.Node == n && len(trimmed.Exprs()) == 0
	}
	if !n.Frozen {
		n.Op = trimmed
	}
	return trimmed.Mask()
}

func (pl *placer) narrowMelt(n *pipeline.Node, melt *pipeline.Melt) {
	found, ok := pl.melts[n.ID]
	if !ok {
		return
	}
	narrowed := *melt
	narrowed.Values = found.values
	n.Op = &narrowed
	pl.record(LateFilter, n, []conjunct{{origins: found.origins, spared: []*pipeline.Node{n}}})
}

// fix makes the edits that a computed column needs once it gets fewer rows.
func (pl *placer) fix(n *pipeline.Node, compute *pipeline.Compute) {
	if fixes := pl.fixes[n.ID]; len(fixes) > 0 && len(pl.thinned[n.ID]) > 0 {
		fixed := *compute
		fixed.Fixes = fixes
		n.Op = &fixed
	}
}
