package search

import (
	"slices"

	"magicpush/pipeline"
)

// crossing is the row part of a demand on its way through one step to one input.
type crossing struct {
	*pass
	n     *pipeline.Node
	input int
	// out is the demand on the step's result, and in the demand on the input that is being built.
	out, in *demand
	// own are the tests that the step itself adds: those of a filter.
	own []conjunct
	// copied holds the type of each column that the step copies from this input, and foreign marks those from the other.
	copied  map[pipeline.Name]*pipeline.Type
	foreign map[pipeline.Name]bool
}

func (x *crossing) from() *pipeline.Node { return x.n.Inputs[x.input] }

// cross turns the rows demanded of a step into the rows demanded of its inputs.
func (p *pass) cross(n *pipeline.Node, out *demand, inputs []*demand, inner *demand) {
	own := p.ownTests(n)
	_, joins := n.Op.(*pipeline.Join)
	if out.allRows() && len(own) == 0 && !joins {
		return
	}
	class := n.Op.Class(n)
	if barrier, ok := class.(pipeline.Barrier); ok {
		p.stop(slices.Concat(out.rows, own), Stop{At: n, Why: barrier.Why, Property: barrier.Property})
		return
	}
	if n.Guarded && !neverRaises(n) {
		p.stop(slices.Concat(out.rows, own), Stop{At: n, Property: pipeline.Raising, Why: "the script catches its errors, so a dropped row could decide what runs next"})
		return
	}
	hazards := p.heeded(slices.Concat(n.Op.Hazards(n, out.required), n.LevelHazards(out.required), p.layoutHazards(n)))
	j, passesKeys := class.(*pipeline.Pairing)
	if passesKeys {
		hazards = append(hazards, p.ambiguousKeys(n, j)...)
		accidents, avoided := avoidable(p.heeded(n.Op.(*pipeline.Join).AccidentHazards(n, out.required)))
		defer p.noteExposure(n, accidents, inputs)
		// A key set leaves the matches as they are, but it may empty a side. That changes keys of two dtypes, and the labels of an inner DataFrame.join.
		passesKeys = avoided && len(n.Op.(*pipeline.Join).KeyHazards(n, out.required)) == 0 && (!j.KeepsLabels || j.How == "left" || len(hazards) == 0)
	}
	for i, in := range inputs {
		x := &crossing{pass: p, n: n, input: i, out: out, in: in, own: own}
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
		x := &crossing{pass: p, n: n, input: pipeline.Left, out: out, in: inputs[pipeline.Left]}
		x.passKeys(j, inputs[pipeline.Right])
		x.finish(false)
	}
}

func neverRaises(n *pipeline.Node) bool {
	switch op := n.Op.(type) {
	case *pipeline.Slot, *pipeline.Copy, *pipeline.Choice, *pipeline.Rename, *pipeline.Select, *pipeline.Drop:
		return true
	case pipeline.Evaluator:
		return !slices.ContainsFunc(op.Exprs(), func(e *pipeline.Expr) bool {
			return !tolerant(e, n.In()) || e.SafetyIn(n.In()) != pipeline.Safe || len(e.Guesses(n.In())) > 0
		})
	}
	return false
}

func (p *pass) ownTests(n *pipeline.Node) []conjunct {
	filter, ok := n.Op.(*pipeline.Filter)
	if !ok || p.skips(LateFilter, n) && p.skips(ReaderFilter, n) {
		return nil
	}
	written := pipeline.Conjuncts(filter.Mask())
	usable := slices.DeleteFunc(slices.Clone(written), func(test *pipeline.Expr) bool { return negatesNaN(test, n.In()) })
	tests := slices.Clone(pipeline.Conjuncts(pipeline.Normal(pipeline.And(usable...))))
	for i, test := range tests {
		if len(written) == 1 && len(tests) == 1 || !holdsNaN(test, n.In()) {
			continue
		}
		// Split off an &, it must pick rows by itself.
		if tests[i] = withoutNaN(test, n.In()); test.TypeIn(n.In()).Kind != pipeline.Bool || holdsNaN(tests[i], n.In()) {
			tests[i] = pipeline.True
		}
	}
	own := &demand{}
	own.add(conjunct{mask: pipeline.And(tests...), origins: []*pipeline.Node{n}})
	return own.rows
}

// admit checks that the step may get fewer rows, and gathers the repairs that this takes.
func (x *crossing) admit(class pipeline.Class, hazards []pipeline.Hazard) bool {
	var travelling, fixes []*pipeline.Repair
	for _, hazard := range hazards {
		if hazard.Input != pipeline.AnyInput && hazard.Input != x.input {
			continue
		}
		repair := x.usable(hazard)
		switch {
		case repair == nil:
			x.stop(slices.Concat(x.out.rows, x.own), Stop{At: x.n, Property: hazard.Property, Why: hazard.Why, SeenBy: hazard.SeenBy})
			return false
		case repair.Travels():
			travelling = append(travelling, repair)
		default:
			fixes = append(fixes, repair)
		}
	}
	for _, repair := range x.out.repairs {
		carried := carry(x.n, x.input, class, repair)
		if carried == nil || repair.Sums != nil && x.ownFitsReader() {
			x.stop(x.out.rows, Stop{At: x.n, Property: repairedProperty(repair), Why: "the rows that must stay cannot be picked above it, and " + repair.Why, SeenBy: repair.Node})
			x.out = &demand{required: x.out.required}
			x.in.repairs = nil
			break
		}
		x.in.repairs = append(x.in.repairs, carried)
	}
	for _, repair := range travelling {
		if !slices.ContainsFunc(x.in.repairs, func(other *pipeline.Repair) bool { return sameRepair(repair, other) }) {
			x.in.repairs = append(x.in.repairs, repair)
		}
	}
	if len(fixes) > 0 {
		x.fixes[x.n.ID] = fixes
	}
	return true
}

// ownFitsReader reports whether the step is a filter right below a reader that can make one of its tests.
// A guard would keep that test out of the reader.
func (x *crossing) ownFitsReader() bool {
	source := x.from().Source()
	read, ok := source.Op.(*pipeline.Read)
	return ok && x.prospects[source.ID].gain && slices.ContainsFunc(x.own, func(c conjunct) bool { return !readerTest(read, c.mask).Fixed() })
}

// usable returns the repair to make for a hazard, or nil.
func (x *crossing) usable(hazard pipeline.Hazard) *pipeline.Repair {
	repair := hazard.Repair
	if repair == nil || !repair.Travels() {
		return repair
	}
	if repair.Node == nil {
		repair.Node = x.n
	}
	compute, computes := x.n.Op.(*pipeline.Compute)
	if computes && repair.Kind == pipeline.KeepAny && compute.Expr == repair.Call && pipeline.PinnedDtype(repair.Call) != "" &&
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
		rows := in.rows
		in.rows = nil
		for _, c := range rows {
			c = c.with(pipeline.Weaken(c.mask, func(literal *pipeline.Expr) bool { return safeAnywhere(literal, x.from().Schema) }), true)
			if leavesBranch {
				c = relyingOnGuesses(c, x.from().Schema)
			}
			in.add(c)
		}
		if slices.ContainsFunc(in.repairs, func(repair *pipeline.Repair) bool {
			return repair.Kind == pipeline.PinFormat || !safeAnywhere(reads(repair), x.from().Schema)
		}) {
			in.rows, in.none = nil, false
		}
	}
	if x.n.Repeated && !x.from().Repeated {
		for i := range in.rows {
			in.rows[i] = in.rows[i].above(x.n, pipeline.CostUDF)
		}
	}
	for i, c := range in.rows {
		if c.reliance == vouchedByRows && !x.n.KeepsRows() && !slices.Contains(c.origins, x.n) {
			in.rows[i].reliance = guessed
		}
	}
	if !x.out.allRows() {
		in.fragile = x.out.fragile
	}
	if hazardous && slices.ContainsFunc(in.repairs, func(repair *pipeline.Repair) bool { return repair.Sums == nil }) || !toleratesNewRows(x.n) {
		in.fragile = x.n
	}
	in.settle()
}

// toleratesNewRows reports whether a step is safe on rows that the original never made.
func toleratesNewRows(n *pipeline.Node) bool {
	if len(n.Funcs()) > 0 {
		return false
	}
	switch op := n.Op.(type) {
	case pipeline.Evaluator:
		return !slices.ContainsFunc(op.Exprs(), func(e *pipeline.Expr) bool { return !tolerant(e, n.In()) })
	case *pipeline.Each, *pipeline.Pivot, *pipeline.Unstack:
		return false
	case *pipeline.Aggregate:
		return op.Rest == "" && !slices.ContainsFunc(op.Outputs, func(output pipeline.Aggregation) bool {
			return !n.In().Type(output.Input).Kind.Numeric() && !slices.Contains([]string{"size", "count", "nunique", "first", "last"}, output.Function)
		})
	}
	return true
}

// accept adds a proved conjunct.
func (x *crossing) accept(c conjunct, cost int) { x.in.add(c.above(x.n, cost)) }

// pending lists the conjuncts whose move could end in a change.
func (x *crossing) pending(conjuncts []conjunct, cost int) []conjunct {
	if x.n.Repeated && !x.from().Repeated {
		cost += pipeline.CostUDF
	}
	return slices.DeleteFunc(slices.Clone(conjuncts), func(c conjunct) bool { return !x.worthwhile(c.above(x.n, cost), x.from()) })
}

// refuse records that no candidate was proved.
func (x *crossing) refuse(c conjunct, refuted bool, why string) {
	x.stop([]conjunct{c}, Stop{At: x.n, Why: why, Refuted: refuted})
}
