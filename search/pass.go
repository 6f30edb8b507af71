package search

import (
	"slices"

	"magicpush/pipeline"
)

// pass is one backward walk over the plan.
type pass struct {
	*optimizer
	// edges collects what each consumer demands of a node, and demands holds the result.
	edges   [][]*demand
	demands []*demand
	// visit may replace a step's operator once its demand is known.
	visit func(*pipeline.Node, pipeline.Required)
	// kept gives, by ID, columns of a step's input that must stay though nothing sees them.
	kept map[int][]pipeline.Name

	// The rest is used only when rows are demanded.
	prospects []prospect
	stops     []Stop
	// fixes are the edits that a step needs if it gets fewer rows.
	fixes map[int][]*pipeline.Repair
	// exposures holds what each merge must avoid if it gets fewer rows.
	exposures map[int]exposure
	// melts are the columns that a melt still has to turn into rows.
	melts map[int]narrowing
	// opaque marks the computed columns that stop a filter which reads them.
	opaque map[int]bool
	proved map[passage]bool
	// pruned is afterPruning, in a pass that moves rows.
	pruned []*pipeline.Node
}

func (o *optimizer) newPass() *pass {
	return &pass{optimizer: o, edges: make([][]*demand, o.Plan.Size), demands: make([]*demand, o.Plan.Size)}
}

// demandColumns runs the pass with every row demanded.
func (o *optimizer) demandColumns(visit func(*pipeline.Node, pipeline.Required)) *pass {
	p := o.newPass()
	p.visit = visit
	p.walk(o.Plan.Nodes)
	return p
}

func (o *optimizer) demandRows() *pass {
	p := o.newPass()
	p.fixes, p.melts, p.opaque = map[int][]*pipeline.Repair{}, map[int]narrowing{}, map[int]bool{}
	p.proved, p.pruned, p.exposures = map[passage]bool{}, o.afterPruning(), map[int]exposure{}
	p.prospects = make([]prospect, o.Plan.Size)
	p.survey(o.Plan.Nodes)
	p.walk(o.Plan.Nodes)
	return p
}

func (p *pass) walk(nodes []*pipeline.Node) {
	for _, n := range slices.Backward(nodes) {
		d := p.demandOf(n)
		p.demands[n.ID] = d
		sum := p.splits[n.ID]
		if sum != nil {
			d.required = withFloats(d.required, n.Schema, sum)
		}
		if p.visit != nil {
			p.visit(n, d.required)
		}
		inputs := make([]*demand, len(n.Inputs))
		for i, required := range p.sees(n, d.required) {
			if sum != nil {
				required = withFloats(required, n.Inputs[i].Schema, sum)
			}
			if n.Guarded || n.Branch != n.Inputs[i].Branch {
				required = required.Map(pipeline.Seen.Unsure) // the script may succeed without what this step needs
			}
			inputs[i] = &demand{required: required.Within(n.Inputs[i].Schema), by: n}
			if _, passive := n.Op.(*pipeline.Slot); passive {
				inputs[i].by = d.by
			}
		}
		if appliesToAllColumns(n) {
			inputs[0].required = inputs[0].required.Union(seenWithNoGroup(n, d))
		}
		var inner *demand
		for _, f := range n.Funcs() {
			inner = p.enter(n, f, d, inputs[0])
		}
		if p.prospects != nil && len(inputs) > 0 {
			p.cross(n, d, inputs, inner)
		}
		for i, input := range n.Inputs {
			p.edges[input.ID] = append(p.edges[input.ID], inputs[i])
		}
	}
}

// demandOf joins what the consumers of n need. A table that nothing reads is an output.
func (p *pass) demandOf(n *pipeline.Node) *demand {
	edges := p.edges[n.ID]
	p.edges[n.ID] = nil
	used := slices.ContainsFunc(edges, func(edge *demand) bool {
		touch, ok := edge.by.Op.(*pipeline.Touch)
		return !ok || !touch.Display
	})
	_, passive := n.Op.(*pipeline.Slot)
	if used || passive && len(edges) > 0 {
		d := p.joined(n, edges)
		if i := slices.IndexFunc(edges, func(edge *demand) bool { return !displays(edge.by) }); i >= 0 && displays(d.by) {
			d.by = edges[i].by
		}
		return d
	}
	switch n.Op.(type) {
	case *pipeline.Touch:
		return &demand{none: true, by: n}
	case *pipeline.Param:
		return &demand{by: n}
	}
	return &demand{required: pipeline.Everything(n), by: n}
}

func displays(n *pipeline.Node) bool {
	touch, ok := n.Op.(*pipeline.Touch)
	return ok && touch.Display
}

func (p *pass) sees(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	if n.Guarded {
		switch n.Op.(type) {
		case *pipeline.Each, *pipeline.Method, *pipeline.Aggregate, *pipeline.Concat:
			out = pipeline.Everything(n) // any column could be the one that raises
		case *pipeline.Join, *pipeline.ResetIndex, *pipeline.Melt:
			out = out.Union(pipeline.Required{Rest: pipeline.Seen{Use: pipeline.UsePresence, By: n}}) // or any name that clashes
		}
	}
	requirements := n.Op.Requires(n, out)
	if kept := p.kept[n.ID]; kept != nil {
		requirements[0] = requirements[0].Clone()
		for _, name := range kept {
			requirements[0].Add(name, pipeline.Seen{Use: pipeline.UsePresence, By: n})
		}
	}
	if p.pruned != nil && isConcat(n) && p.pruned[n.ID] != nil {
		seeParts(n, p.pruned[n.ID], requirements)
	}
	if output, ok := n.Op.(*pipeline.Output); ok && output.Whole {
		for i := range requirements {
			requirements[i] = p.relaxed(requirements[i])
		}
	}
	return requirements
}

// relaxed leaves out what the user allows to change.
func (p *pass) relaxed(required pipeline.Required) pipeline.Required {
	for _, property := range p.Allow {
		switch property {
		case pipeline.Labels:
			required.Labels = required.Labels.Only(^pipeline.UseValue)
		case pipeline.Order:
			required.Order = nil
		case pipeline.Dtypes:
			required = required.Map(func(seen pipeline.Seen) pipeline.Seen { return seen.Only(^pipeline.UseRepresentation) })
		}
	}
	return required
}

// enter walks the body of a user's function, adds what it sees of its group to input, and returns
// what it demands of that group.
func (p *pass) enter(n *pipeline.Node, f *pipeline.Func, d, input *demand) *demand {
	if len(f.Body) == 0 {
		return nil
	}
	if _, stacked := n.Op.(*pipeline.GroupApply); stacked {
		result := &demand{required: d.required.Map(pipeline.Seen.Mixed), by: n}
		if len(d.repairs) == 0 && !n.Guarded {
			result.fragile = d.fragile
			for _, c := range d.rows {
				result.add(c.with(pipeline.Weaken(c.mask, func(literal *pipeline.Expr) bool {
					return !c.whole && !slices.ContainsFunc(literal.Columns(), pipeline.Name.IsLevel)
				}), true))
			}
		}
		p.edges[f.Table.ID] = append(p.edges[f.Table.ID], result)
	} else if f.Table != nil {
		p.edges[f.Table.ID] = append(p.edges[f.Table.ID], &demand{required: pipeline.Everything(n), by: n})
	}
	visit := p.visit
	p.visit = nil // a body is never edited
	p.walk(f.Body)
	p.visit = visit
	if f.Param == nil {
		return nil
	}
	inner := p.demands[f.Param.ID]
	seen := inner.required
	if f.Given != nil {
		seen = pipeline.Required{Labels: inner.required.Labels}
		for _, name := range f.Given {
			if f.Param.Schema.Series {
				seen.Add(name, inner.required.Of(pipeline.Values))
			} else {
				seen.Add(name, inner.required.Of(name))
			}
		}
	}
	seen.Order = n
	input.required = input.required.Union(seen)
	return inner
}

// prospect is what a filter could gain by moving above a node's result.
type prospect struct {
	// slot is set when there is a place for a filter at or above the node, and gain when
	// there is also work in between, or a reader that filters.
	slot, gain bool
	// filtered is set when the script already drops rows on the way here.
	filtered bool
	// guardStops is set when a filter could go further up than a guard can.
	guardStops bool
	// blocked is set when a step above lets no filter pass.
	blocked bool
}

func (p *pass) survey(nodes []*pipeline.Node) {
	for _, n := range nodes {
		for _, f := range n.Funcs() {
			p.survey(f.Body)
		}
		var here prospect
		_, barrier := n.Op.Class(n).(pipeline.Barrier)
		for _, input := range n.Inputs {
			above := p.prospects[input.ID]
			here.filtered = here.filtered || above.filtered
			here.blocked = here.blocked || above.blocked || barrier
			if !barrier {
				here.slot, here.guardStops = here.slot || above.slot, here.guardStops || above.guardStops
				here.gain = here.gain || above.gain || above.slot && (n.Op.Cost() > 0 || n.Repeated && !input.Repeated)
			}
		}
		switch op := n.Op.(type) {
		case *pipeline.Slot:
			here.slot = here.slot || !n.Frozen
		case *pipeline.Filter:
			here.filtered = true
		case *pipeline.Read:
			here.gain = op.NoFiltering == "" && !n.Frozen && !n.Guarded
			here.guardStops, here.filtered = here.gain, op.Applies != nil
		case *pipeline.Join, *pipeline.Dedupe, *pipeline.Head, *pipeline.TopK, *pipeline.GroupFilter:
			here.guardStops = here.slot
		case *pipeline.Param:
			here.slot, here.gain = n.Repeated, n.Repeated
		case *pipeline.Melt:
			here.gain = true
		}
		p.prospects[n.ID] = here
	}
}

// worthwhile reports whether carrying c up to an input could end in a change, or in a reason that is asked for.
func (p *pass) worthwhile(c conjunct, input *pipeline.Node) bool {
	above := p.prospects[input.ID]
	return above.gain || above.slot && c.spares > 0 || p.Explain && above.blocked
}

// stop records why conjuncts go no further.
func (p *pass) stop(conjuncts []conjunct, reason Stop) {
	for _, c := range conjuncts {
		for _, origin := range c.origins {
			if _, ok := origin.Op.(*pipeline.Filter); ok && len(p.stops) < maxStops {
				reason.Kind, reason.Node, reason.Test = LateFilter, origin, c.mask
				p.stops = append(p.stops, reason)
			}
		}
	}
}

const maxStops = 2000
