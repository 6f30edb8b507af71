package demand

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/symexec"
)

// Setting is what a pass works under.
type Setting struct {
	Plan    *pipeline.Plan
	Context pipeline.Context
	Prover  *symexec.Prover
	// Allow lists the properties of printed and written tables that may change.
	Allow []pipeline.Property
	// LowestPandas is the oldest release under which the result must be right.
	LowestPandas pipeline.Version
	// Explain also follows tests where nothing could be gained, to find why they stop.
	Explain bool
	// EditsText is set when the plan goes back into a script, which can test its frames as it runs.
	EditsText bool
	// Asked holds the IDs of the steps up to which tests and keys are followed, whatever could be gained.
	Asked map[int]bool
	// Ignored reports whether a filter's tests, or a join's keys, must not be demanded above it.
	// KeepsPlace reports whether a filter may at most go into a reader.
	Ignored, KeepsPlace func(*pipeline.Node) bool
}

// Heeded leaves out the hazards that the user's pandas does not have, or that the user allows.
func (s Setting) Heeded(hazards []pipeline.Hazard) []pipeline.Hazard {
	return slices.DeleteFunc(hazards, func(h pipeline.Hazard) bool {
		return h.Before != pipeline.Version{} && s.LowestPandas.Compare(h.Before) >= 0 ||
			h.Property == pipeline.Rounding && slices.Contains(s.Allow, pipeline.Rounding)
	})
}

// Pass is one backward walk over the plan.
type Pass struct {
	Setting
	// edges collects what each consumer demands of a node, and demands holds the result.
	edges   [][]*Demand
	demands []*Demand
	// visit may replace a step's operator once its demand is known.
	visit func(*pipeline.Node, pipeline.Required)

	// The rest is used only when rows are demanded.
	prospects []prospect
	Stops     []Stop
	// Fixes are the edits that a step needs if it gets fewer rows.
	Fixes map[int][]*pipeline.Repair
	// Exposures holds what each merge must avoid if it gets fewer rows.
	Exposures map[int]Exposure
	// Narrowed has the cases of a step that still give a row that matters, where others do not.
	Narrowed map[int]Narrowing
	// Opaque marks the computed columns that stop a filter which reads them.
	Opaque map[int]bool
	proved map[passage]bool
}

func newPass(s Setting) *Pass {
	return &Pass{Setting: s, edges: make([][]*Demand, s.Plan.Size), demands: make([]*Demand, s.Plan.Size)}
}

// Columns runs the pass with every row demanded. visit, unless nil, gets each step before the pass goes above it.
func Columns(s Setting, visit func(*pipeline.Node, pipeline.Required)) *Pass {
	p := newPass(s)
	p.visit = visit
	p.walk(s.Plan.Nodes)
	return p
}

// Rows runs the pass with only those rows demanded that are proved to matter.
func Rows(s Setting) *Pass {
	p := newPass(s)
	p.Fixes, p.Narrowed, p.Opaque = map[int][]*pipeline.Repair{}, map[int]Narrowing{}, map[int]bool{}
	p.proved, p.Exposures = map[passage]bool{}, map[int]Exposure{}
	p.prospects = make([]prospect, s.Plan.Size)
	p.survey(s.Plan.Nodes)
	p.walk(s.Plan.Nodes)
	return p
}

// Of is the demand on a step's result.
func (p *Pass) Of(n *pipeline.Node) *Demand { return p.demands[n.ID] }

func (p *Pass) walk(nodes []*pipeline.Node) {
	for _, n := range slices.Backward(nodes) {
		d := p.demandOf(n)
		p.demands[n.ID] = d
		d.Required = p.Context.OfResult(n, d.Required)
		if p.visit != nil {
			p.visit(n, d.Required)
		}
		inputs := make([]*Demand, len(n.Inputs))
		requirements := p.requires(n, d.Required)
		p.Context.OfInputs(n, d.by, d.Required, requirements)
		for i, required := range requirements {
			if n.Guarded || n.Branch != n.Inputs[i].Branch {
				required = required.Map(pipeline.Seen.Unsure) // the script may succeed without what this step needs
			}
			inputs[i] = &Demand{Required: required.Within(n.Inputs[i].Schema), by: n}
			if n.Is(pipeline.HoldsFilter) {
				inputs[i].by = d.by
			}
		}
		var inner *Demand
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
func (p *Pass) demandOf(n *pipeline.Node) *Demand {
	edges := p.edges[n.ID]
	p.edges[n.ID] = nil
	user := slices.IndexFunc(edges, func(edge *Demand) bool { return !edge.by.Is(pipeline.Display) })
	switch {
	case user >= 0 || n.Is(pipeline.HoldsFilter) && len(edges) > 0:
		d := p.joined(n, edges)
		if user >= 0 && d.by.Is(pipeline.Display) {
			d.by = edges[user].by
		}
		return d
	case n.Is(pipeline.NeedsNoRow):
		return &Demand{none: true, by: n}
	case n.Is(pipeline.FromCaller):
		return &Demand{by: n}
	}
	return &Demand{Required: pipeline.Everything(n), by: n}
}

// requires is Op.Requires, for a step whose errors may be caught and whose output the user may let change.
func (p *Pass) requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	switch {
	case !n.Guarded:
	case !n.Is(pipeline.IgnoresOtherValues):
		out = pipeline.Everything(n) // any column could be the one that raises
	case !n.Is(pipeline.IgnoresOtherNames):
		out = out.Union(pipeline.Required{Rest: pipeline.Seen{Use: pipeline.UsePresence, By: n}}) // or any name that clashes
	}
	requirements := n.Op.Requires(n, out)
	if n.Is(pipeline.JustRows) {
		for i := range requirements {
			requirements[i] = p.relaxed(requirements[i])
		}
	}
	return requirements
}

// relaxed leaves out what the user allows to change.
func (p *Pass) relaxed(required pipeline.Required) pipeline.Required {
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
func (p *Pass) enter(n *pipeline.Node, f *pipeline.Func, d, input *Demand) *Demand {
	if len(f.Body) == 0 {
		return nil
	}
	if n.Is(pipeline.StacksResults) {
		result := &Demand{Required: d.Required.Map(pipeline.Seen.Mixed), by: n}
		if len(d.Repairs) == 0 && !n.Guarded {
			result.rejectsNewRows = d.rejectsNewRows
			for _, c := range d.Rows {
				result.add(c.with(pipeline.Weaken(c.Mask, func(literal *pipeline.Expr) bool {
					return !c.KeyOnly && !slices.ContainsFunc(literal.Columns(), pipeline.Name.IsLevel)
				}), true))
			}
		}
		p.edges[f.Table.ID] = append(p.edges[f.Table.ID], result)
	} else if f.Table != nil {
		p.edges[f.Table.ID] = append(p.edges[f.Table.ID], &Demand{Required: pipeline.Everything(n), by: n})
	}
	visit := p.visit
	p.visit = nil // a body is never edited
	p.walk(f.Body)
	p.visit = visit
	if f.Param == nil {
		return nil
	}
	inner := p.demands[f.Param.ID]
	seen := inner.Required
	if f.Given != nil {
		seen = pipeline.Required{Labels: inner.Required.Labels}
		for _, name := range f.Given {
			if f.Param.Schema.Series {
				seen.Add(name, inner.Required.Of(pipeline.Values))
			} else {
				seen.Add(name, inner.Required.Of(name))
			}
		}
	}
	seen.Order = n
	input.Required = input.Required.Union(seen)
	return inner
}
