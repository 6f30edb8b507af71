package ops

import (
	"maps"
	"slices"

	"magicpush/pipeline"
)

// Context holds the quirks of pandas by which one step sees how another, far above it, stored or typed a table.
type Context struct {
	plan *pipeline.Plan
	// splits and layouts give, by ID, the sum that sees how a step splits a block or lays it out.
	splits, layouts map[int]*pipeline.Node
	// measured gives the step that shows the size of what a step makes.
	measured map[int]*pipeline.Node
	// pruned has the steps by ID as they will be once the readers load only what is required, or is nil.
	pruned []*pipeline.Node
	// movesRows tells a search for rows from one for columns.
	movesRows bool
}

// NewContext surveys a plan. With rounds set, the last digits of sums may change.
func NewContext(plan *pipeline.Plan, rounds bool) *Context {
	c := &Context{plan: plan, measured: stepsBetween(plan, func(*pipeline.Node) bool { return true }, ShowsArrowBytes)}
	if !rounds {
		// Where a block splits depends on all of its columns, so none of them can be pruned.
		nodes := plan.ByID()
		c.splits = stepsBetween(plan, MayJoinBlocks, SeesBlocks)
		maps.DeleteFunc(c.splits, func(id int, _ *pipeline.Node) bool { return !SplitsBlocks(nodes[id]) })
		c.layouts = stepsBetween(plan, MayStoreByRows, SeesLayout)
	}
	return c
}

// Fixed reports whether a step must stay as it is, since a later one can tell how it stores its result.
func (c *Context) Fixed(n *pipeline.Node) bool {
	return c.measured[n.ID] != nil || c.layouts[n.ID] != nil
}

// NeedsPruned reports whether it matters which columns reach a step although nothing reads them.
func (c *Context) NeedsPruned() bool {
	return slices.ContainsFunc(c.plan.Nodes, func(n *pipeline.Node) bool { _, ok := n.Op.(*Concat); return ok })
}

// Pruned is the context for a search for rows or for columns, given the plan as pruning will leave it.
func (c *Context) Pruned(plan *pipeline.Plan, movesRows bool) *Context {
	pruned := *c
	pruned.pruned, pruned.movesRows = plan.ByID(), movesRows
	return &pruned
}

// OfResult adds to what the consumers of a step require of it.
func (c *Context) OfResult(n *pipeline.Node, out pipeline.Required) pipeline.Required {
	if sum := c.splits[n.ID]; sum != nil {
		return withFloats(out, n.Schema, sum)
	}
	return out
}

// OfInputs adds to what a step requires of each input.
func (c *Context) OfInputs(n, consumer *pipeline.Node, out pipeline.Required, in []pipeline.Required) {
	if n.ID < len(c.pruned) && c.pruned[n.ID] != nil {
		c.seeLeftovers(n, c.pruned[n.ID], in)
	}
	if sum := c.splits[n.ID]; sum != nil {
		for i, input := range n.Inputs {
			in[i] = withFloats(in[i], input.Schema, sum)
		}
	}
	if c.movesRows && len(in) > 0 {
		seeUnselected(n, out, &in[0])
	}
	if appliesToAllColumns(n) {
		in[0] = in[0].Union(seenWithNoGroup(n, consumer, out))
	}
}

// seeLeftovers covers the columns that reach a step although nothing reads them.
//
// pandas 2 warns if a part of a concat has a column without values, in another dtype than the other parts. So a
// concat sees the dtype of each column that reaches it. And a column that is pruned from just some parts gets another
// dtype, on which a step that works on every column may warn or raise.
func (c *Context) seeLeftovers(n, pruned *pipeline.Node, in []pipeline.Required) {
	_, concatenates := n.Op.(*Concat)
	switch {
	case c.movesRows && concatenates:
		seeParts(n, pruned, in)
	case !c.movesRows && len(in) > 0 && !n.Is(pipeline.SkipsOtherColumns):
		in[0] = in[0].Clone()
		for _, name := range pruned.In().Names() {
			in[0].Add(name, pipeline.Seen{Use: pipeline.UsePresence, By: n})
		}
	}
}

// Hazards adds to those of a step's operator.
func (c *Context) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	return slices.Concat(LevelHazards(n, out), c.layoutHazards(n), c.ambiguousKeys(n))
}

// seeUnselected covers the columns that a list passes over. Once the user edits it, they are seen as the others are.
func seeUnselected(n *pipeline.Node, out pipeline.Required, in *pipeline.Required) {
	selection, selects := n.Op.(*Select)
	drop, drops := n.Op.(*Drop)
	if (!selects || !selection.Named) && (!drops || !drop.Named) {
		return
	}
	seen := out.Any().Unsure()
	*in = in.Clone()
	for _, name := range n.In().Names() {
		if !n.Schema.Has(name) {
			in.Add(name, seen)
		}
	}
}

// seeParts adds what a concat sees to what is required of its inputs.
func seeParts(n, pruned *pipeline.Node, requirements []pipeline.Required) {
	dtype := pipeline.Seen{Use: pipeline.UsePresence | pipeline.UseClass | pipeline.UseKind | pipeline.UseDtype, By: n}
	for i, part := range pruned.Inputs {
		if part.Schema.Open {
			requirements[i].AddAll(dtype)
		}
		for _, name := range part.Schema.Names() {
			requirements[i].Add(name, dtype)
		}
	}
}

// stepsBetween finds the steps that lie below one that starts and above one that sees, and gives the latter for each by ID.
func stepsBetween(plan *pipeline.Plan, starts, sees func(*pipeline.Node) bool) map[int]*pipeline.Node {
	seenBy := make([]*pipeline.Node, plan.Size)
	for _, n := range slices.Backward(plan.Nodes) {
		sum := seenBy[n.ID]
		if sees(n) {
			sum = n
		}
		for _, input := range n.Inputs {
			if sum != nil {
				seenBy[input.ID] = sum
			}
		}
	}
	between, started := map[int]*pipeline.Node{}, make([]bool, plan.Size)
	for _, n := range plan.Nodes {
		above := slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool { return started[input.ID] })
		started[n.ID] = above || starts(n)
		if above && seenBy[n.ID] != nil {
			between[n.ID] = seenBy[n.ID]
		}
	}
	return between
}

// layoutHazards keeps the rows of a filter whose way of storing them a later step can tell.
func (c *Context) layoutHazards(n *pipeline.Node) []pipeline.Hazard {
	switch _, filters := n.Op.(*Filter); {
	case filters && c.measured[n.ID] != nil:
		const why = "the memory that text takes depends on whether a dropped row had none"
		return []pipeline.Hazard{{Property: pipeline.Dtypes, Why: why, SeenBy: c.measured[n.ID], Input: pipeline.AnyInput}}
	case !filters || c.layouts[n.ID] == nil:
		return nil
	}
	const why = "in pandas 2, a mask that keeps every row stores the frame otherwise, which changes how its floats are added"
	return []pipeline.Hazard{{Property: pipeline.Rounding, Why: why, SeenBy: c.layouts[n.ID], Input: pipeline.AnyInput}}
}

// withFloats adds to what is required that a sum sees which float columns a table has.
func withFloats(required pipeline.Required, schema *pipeline.Schema, sum *pipeline.Node) pipeline.Required {
	var floats pipeline.Required
	seen := pipeline.Seen{Use: pipeline.UsePresence, By: sum}
	for _, name := range Floats(schema) {
		floats.Add(name, seen)
	}
	if schema.Open {
		floats.Rest = seen
	}
	return required.Union(floats)
}

// ambiguousKeys is the hazard of a later step that looks a key of DataFrame.join up among both columns and labels.
// Required cannot carry it, since it follows the name and not the column.
func (c *Context) ambiguousKeys(n *pipeline.Node) []pipeline.Hazard {
	j, ok := n.Op.(*Join)
	if !ok || !j.KeepsLabels || j.How == "left" {
		return nil
	}
	for _, later := range c.plan.Nodes[slices.Index(c.plan.Nodes, n)+1:] {
		if slices.ContainsFunc(KeysOf(later), func(key pipeline.Name) bool { return slices.Contains(j.Keys[pipeline.Left], key) }) {
			const why = "with no match, join names the labels after its key, which makes that name ambiguous"
			return []pipeline.Hazard{{Property: pipeline.Raising, Input: pipeline.AnyInput, SeenBy: later, Why: why}}
		}
	}
	return nil
}

// KeysOf lists the columns by which a step groups, joins or sorts.
func KeysOf(n *pipeline.Node) (keys []pipeline.Name) {
	switch op := n.Op.(type) {
	case *Join:
		return slices.Concat(op.Keys[:]...)
	case *AsOf:
		return slices.Concat(op.Join.Keys[:]...)
	case *Sort:
		for _, key := range op.Keys {
			keys = append(keys, key.Column)
		}
	}
	if class, ok := n.Op.Class(n).(pipeline.PerGroup); ok {
		return class.Keys
	}
	return keys
}
