package demand

import (
	"slices"

	"magicpush/pipeline"
)

// crossing is the row part of a demand on its way through one step to one input.
type crossing struct {
	*Pass
	n     *pipeline.Node
	input int
	// out is the demand on the step's result, and in the demand on the input that is being built.
	out, in *Demand
	// own are the tests that the step itself adds: those of a filter.
	own []Conjunct
	// copied holds the type of each column that the step copies from this input, and foreign marks those from the other.
	copied  map[pipeline.Name]*pipeline.Type
	foreign map[pipeline.Name]bool
}

func (x *crossing) from() *pipeline.Node { return x.n.Inputs[x.input] }

// cross turns the rows demanded of a step into the rows demanded of its inputs.
func (p *Pass) cross(n *pipeline.Node, out *Demand, inputs []*Demand, inner *Demand) {
	if n.Is(pipeline.ListsValues) {
		p.passKeysToSet(n, inputs[0])
		return
	}
	own := p.ownTests(n)
	if out.allRows() && len(own) == 0 && len(inputs) != 2 {
		return
	}
	class := n.Op.Class(n)
	j, passesKeys := class.(*pipeline.Pairing)
	if out.allRows() && len(own) == 0 && !passesKeys {
		return
	}
	if barrier, ok := class.(pipeline.Barrier); ok {
		p.Stop(slices.Concat(out.Rows, own), Stop{At: n, Why: barrier.Why, Property: barrier.Property})
		return
	}
	if _, groups := class.(pipeline.PerGroup); groups && n.KeysMayChange {
		p.Stop(slices.Concat(out.Rows, own), Stop{At: n, Why: "a setting names its keys, and may come to name others"})
		return
	}
	if n.Guarded && !neverRaises(n) {
		p.Stop(slices.Concat(out.Rows, own), Stop{At: n, Property: pipeline.Raising, Why: Caught})
		return
	}
	hazards := p.Heeded(slices.Concat(n.Op.Hazards(n, out.Required), p.Context.Hazards(n, out.Required)))
	if passesKeys {
		accidents, avoided := avoidable(hazards)
		defer p.noteExposure(n, accidents, inputs)
		// A key set leaves the matches as they are, but it may empty a side, which changes the labels of an inner DataFrame.join.
		passesKeys = avoided && !n.KeysMayChange && (!j.KeepsLabels || j.How == "left" || len(hazards) == 0)
	}
	for i, in := range inputs {
		if rows, ok := class.(pipeline.RowLocal); ok && len(casesOf(rows, i)) == 0 {
			continue // the step looks things up in it, and so needs every row
		}
		x := &crossing{Pass: p, n: n, input: i, out: out, in: in, own: own}
		if x.admit(class, hazards) {
			switch class := class.(type) {
			case pipeline.RowLocal:
				x.throughRows(class)
			case pipeline.PerGroup:
				x.throughGroups(class, inner)
			case *pipeline.Pairing:
				x.throughJoin(class)
			}
		}
		if passesKeys {
			x.passKeys(j, inputs[1-i])
		}
		x.finish(len(hazards) > 0)
	}
	if passesKeys && !inputs[pipeline.Right].allRows() {
		x := &crossing{Pass: p, n: n, input: pipeline.Left, out: out, in: inputs[pipeline.Left]}
		x.passKeys(j, inputs[pipeline.Right])
		x.finish(false)
	}
}

func neverRaises(n *pipeline.Node) bool {
	mayRaise := func(e *pipeline.Expr) bool {
		return !tolerant(e, n.In()) || e.SafetyIn(n.In()) != pipeline.Safe || len(e.Guesses(n.In())) > 0
	}
	return n.Is(pipeline.NeverRaises) || n.Is(pipeline.Evaluates) && !slices.ContainsFunc(n.Op.Exprs(), mayRaise)
}

func (p *Pass) ownTests(n *pipeline.Node) []Conjunct {
	if !n.Is(pipeline.Filters) || p.Ignored(n) {
		return nil
	}
	written := pipeline.Conjuncts(pipeline.And(n.Op.Exprs()...))
	usable := slices.DeleteFunc(slices.Clone(written), func(test *pipeline.Expr) bool { return negatesNaN(test, n.In()) })
	tests := slices.Clone(pipeline.Conjuncts(pipeline.Normal(pipeline.And(usable...))))
	for i, test := range tests {
		if len(written) == 1 && len(tests) == 1 || !HoldsNaN(test, n.In()) {
			continue
		}
		// Split off an &, it must pick rows by itself.
		if tests[i] = withoutNaN(test, n.In()); test.TypeIn(n.In()).Kind != pipeline.Bool || HoldsNaN(tests[i], n.In()) {
			tests[i] = pipeline.True
		}
	}
	own := &Demand{}
	own.add(Conjunct{Mask: pipeline.And(tests...), Origins: []*pipeline.Node{n}})
	for i, c := range own.Rows {
		own.Rows[i].Written = []*pipeline.Expr{c.Mask}
	}
	return own.Rows
}

// admit checks that the step may get fewer rows, and gathers the repairs that this takes.
func (x *crossing) admit(class pipeline.Class, hazards []pipeline.Hazard) bool {
	var travelling, fixes []*pipeline.Repair
	for _, hazard := range x.unresolved(class, hazards) {
		if hazard.Input != pipeline.AnyInput && hazard.Input != x.input {
			continue
		}
		repair := x.usable(hazard)
		switch {
		case repair == nil:
			x.Stop(slices.Concat(x.out.Rows, x.own), Stop{At: x.n, Property: hazard.Property, Why: hazard.Why, SeenBy: hazard.SeenBy})
			return false
		case repair.Travels():
			travelling = append(travelling, repair)
		default:
			fixes = append(fixes, repair)
		}
	}
	for _, repair := range x.out.Repairs {
		carried := carry(x.n, x.input, class, repair)
		if carried == nil || repair.Sums != nil && x.ownFitsReader() {
			x.Stop(x.out.Rows, Stop{At: x.n, Property: RepairedProperty(repair), Why: "the rows that must stay cannot be picked above it, and " + repair.Why, SeenBy: repair.Node})
			x.out = &Demand{Required: x.out.Required}
			x.in.Repairs = nil
			break
		}
		x.in.Repairs = append(x.in.Repairs, carried)
	}
	for _, repair := range travelling {
		if !slices.ContainsFunc(x.in.Repairs, func(other *pipeline.Repair) bool { return SameRepair(repair, other) }) {
			x.in.Repairs = append(x.in.Repairs, repair)
		}
	}
	if len(fixes) > 0 {
		x.Fixes[x.n.ID] = fixes
	}
	return true
}

// ownFitsReader reports whether the step is a filter right below a reader that can make one of its tests.
// A guard would keep that test out of the reader.
func (x *crossing) ownFitsReader() bool {
	source := x.from().Source()
	read, ok := source.Op.(pipeline.FilteringSource)
	return ok && x.prospects[source.ID].gain && slices.ContainsFunc(x.own, func(c Conjunct) bool { return !read.Test(c.Mask).Fixed() })
}

// usable returns the repair to make for a hazard, or nil.
func (x *crossing) usable(hazard pipeline.Hazard) *pipeline.Repair {
	repair := hazard.Repair
	if repair == nil || !repair.Travels() {
		return repair
	}
	if repair.Sums != nil && repair.Sums.Full != nil && x.EditsText {
		// No unsorted rows could stay.
		repair = &pipeline.Repair{
			Kind: pipeline.CheckKinds, Asks: pipeline.Complete, Exprs: repair.Sums.Full, Why: pipeline.SortedSums,
		}
	}
	if repair.Kind == pipeline.CheckKinds && !x.EditsText {
		return nil
	}
	if repair.Node == nil {
		repair.Node = x.n
	}
	if x.n.Is(pipeline.StoresResult) && repair.Kind == pipeline.KeepAny && x.n.Op.Exprs()[0] == repair.Call && pipeline.PinnedDtype(repair.Call) != "" &&
		hazard.Pinnable && !x.n.Frozen && x.prospects[x.from().ID].guardStops {
		return &pipeline.Repair{Kind: pipeline.PinDtype, Node: x.n, Call: repair.Call, Why: repair.Why}
	}
	return cheapened(repair, x.from().Schema)
}

// finish applies what holds for every class.
func (x *crossing) finish(hazardous bool) {
	in := x.in
	if leavesBranch := x.n.Branch != x.from().Branch; leavesBranch || x.n.Stretch != x.from().Stretch {
		// The filter will now run even if the step does not.
		rows := in.Rows
		in.Rows = nil
		for _, c := range rows {
			c = c.with(pipeline.Weaken(c.Mask, func(literal *pipeline.Expr) bool { return safeAnywhere(literal, x.from().Schema) }), true)
			if leavesBranch {
				c = relyingOnGuesses(c, x.from().Schema)
			}
			in.add(c)
		}
		if slices.ContainsFunc(in.Repairs, func(repair *pipeline.Repair) bool {
			return repair.Kind == pipeline.PinFormat || !safeAnywhere(Reads(repair), x.from().Schema)
		}) {
			in.Rows, in.none = nil, false
		}
		if leavesBranch {
			in.Repairs = withKindsChecked(in.Repairs, x.from().Schema)
		}
	}
	if x.n.Repeated && !x.from().Repeated {
		for i := range in.Rows {
			in.Rows[i] = in.Rows[i].above(x.n, pipeline.CostUDF)
		}
	}
	for i, c := range in.Rows {
		if c.reliance == vouchedByRows && !x.n.KeepsRows() && !slices.Contains(c.Origins, x.n) {
			in.Rows[i].reliance = guessed
		}
	}
	if !x.out.allRows() {
		in.rejectsNewRows = x.out.rejectsNewRows
	}
	if hazardous && slices.ContainsFunc(in.Repairs, func(repair *pipeline.Repair) bool { return repair.Sums == nil }) || !toleratesNewRows(x.n) {
		in.rejectsNewRows = x.n
	}
	in.settle()
}

// toleratesNewRows reports whether a step is safe on rows that the original never made.
func toleratesNewRows(n *pipeline.Node) bool {
	mayRaise := func(e *pipeline.Expr) bool { return !tolerant(e, n.In()) }
	return n.Is(pipeline.AcceptsNewRows) && len(n.Funcs()) == 0 && (!n.Is(pipeline.Evaluates) || !slices.ContainsFunc(n.Op.Exprs(), mayRaise))
}

// accept adds a proved conjunct.
func (x *crossing) accept(c Conjunct, cost int) { x.in.add(c.above(x.n, cost)) }

// pending lists the conjuncts whose move could end in a change.
func (x *crossing) pending(conjuncts []Conjunct, cost int) []Conjunct {
	if x.n.Repeated && !x.from().Repeated {
		cost += pipeline.CostUDF
	}
	return slices.DeleteFunc(slices.Clone(conjuncts), func(c Conjunct) bool { return !x.worthwhile(c.above(x.n, cost), x.from()) })
}

// refuse records that no candidate was proved.
func (x *crossing) refuse(c Conjunct, refuted bool, why string) {
	x.Stop([]Conjunct{c}, Stop{At: x.n, Why: why, Refuted: refuted})
}
