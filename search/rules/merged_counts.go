package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// mergedCounts takes the count of a merge's rows from a merge of its keys alone, so that filters can pass the real one.
var mergedCounts = Rule{Propose: countFromKeys, Reports: earlyCounts.Reports}

// minMergedColumns is the width from which a smaller merge makes up for a second one of the keys.
const minMergedColumns = 8

// afterCounts has a rule that drops rows wait for the next reading, once a merge is counted from its keys.
// Only then does the plan hold that second merge, and so say which rows it needs.
func afterCounts(rule Rule) Rule {
	return Rule{Reports: rule.Reports, Propose: func(a *Analysis) {
		if !a.countsKeys {
			rule.Propose(a)
		}
	}}
}

// mergedCount is a count of a merge's rows, and the slots of its left side at which both sides' keys have names.
type mergedCount struct {
	count, merge *pipeline.Node
	slots        []*pipeline.Node
}

func countFromKeys(a *Analysis) {
	var found []mergedCount
	for _, n := range a.Plan.Nodes {
		if _, ok := n.Origin.(countSource); ok && a.EditsText && !n.Frozen && !a.Skips(EarlyCount, n) {
			if c := mergedCountOf(n); c.slots != nil && !decidesRows(a.Plan, n) {
				found = append(found, c)
			}
		}
	}
	if found == nil {
		return
	}
	trial := a.trial()
	for _, c := range found {
		trial.Node(c.count.ID).Inputs[0] = trial.Node(c.slots[len(c.slots)-1].ID).Inputs[0]
	}
	spared := map[int]bool{}
	trial.Offer = func(change Change) bool {
		for _, d := range change.Decisions {
			for _, n := range d.Spares {
				spared[n.ID] = spared[n.ID] || d.Kind == LateFilter
			}
		}
		return true
	}
	pushDown(trial)
	var change Change
	for _, c := range found {
		if slot, costly := c.place(a, spared); slot != nil {
			decision := &Decision{Kind: EarlyCount, Node: c.count, Spares: append(costly, c.merge)}
			change.Decisions = append(change.Decisions, decision)
			change.Reroute = append(change.Reroute, Rerouting{c.count, slot.Inputs[0]})
		}
	}
	a.countsKeys = a.Offer(change)
}

func mergedCountOf(count *pipeline.Node) mergedCount {
	merge := count.Inputs[0]
	for givesEachRowOnce(merge) {
		merge = merge.Inputs[0]
	}
	c := mergedCount{count: count, merge: merge}
	join, ok := merge.Op.(*ops.Join)
	if !ok || join.Natural || join.KeepsLabels || join.How == "cross" || join.Avoids != 0 ||
		merge.KeysMayChange || merge.Guarded {
		return c
	}
	right := keyHolders(merge.Inputs[pipeline.Right], join.Keys[pipeline.Right])
	for _, n := range keyHolders(merge.Inputs[pipeline.Left], join.Keys[pipeline.Left]) {
		slot, ok := n.Op.(*ops.Slot)
		// The keys are merged only where the tables are sure to be, since that may raise.
		if !ok || slot.Knows == nil || n.Branch != merge.Branch || n.Stretch != merge.Stretch ||
			!count.Origin.(countSource).CanCountAt(n) {
			continue
		}
		if slices.ContainsFunc(right, func(holder *pipeline.Node) bool {
			return slot.Knows(pipeline.MembersOf(holder, join.Keys[pipeline.Right][0]))
		}) {
			c.slots = append(c.slots, n)
		}
	}
	return c
}

// keyHolders lists a frame and those above it that have just its rows' keys, in columns of the same names.
func keyHolders(n *pipeline.Node, keys []pipeline.Name) (holders []*pipeline.Node) {
	lacks := func(key pipeline.Name) bool {
		return !key.IsText() || !n.Schema.Has(key) ||
			slices.ContainsFunc(n.Schema.Index, func(level *pipeline.Column) bool { return level.Name == key })
	}
	changes := func(key pipeline.Name) bool {
		cell, _ := n.CellOf(key)
		return cell == nil || !cell.Equal(pipeline.Col(key)) || n.Schema.Type(key) != n.In().Type(key)
	}
	repeats := len(pipeline.Union(nil, keys...)) < len(keys)
	for ; !repeats && !n.Schema.Series && n.Schema.Index != nil && !slices.ContainsFunc(keys, lacks); n = n.Inputs[0] {
		if holders = append(holders, n); !givesEachRowOnce(n) || slices.ContainsFunc(keys, changes) {
			break
		}
	}
	return holders
}

// place finds the nearest slot above the costly steps that a filter would spare, or nil if the move does not pay.
func (c mergedCount) place(a *Analysis, spared map[int]bool) (slot *pipeline.Node, costly []*pipeline.Node) {
	if !spared[c.merge.ID] {
		return nil, nil
	}
	required := a.Required(c.merge)
	isUnseen := func(name pipeline.Name) bool { return required.Of(name).Use == 0 }
	if len(slices.DeleteFunc(c.merge.Schema.Names(), isUnseen)) >= minMergedColumns {
		slot = c.slots[0]
	}
	var passed []*pipeline.Node
	for n := c.merge.Inputs[pipeline.Left]; n != c.slots[len(c.slots)-1].Inputs[0]; n = n.Inputs[0] {
		if spared[n.ID] && n.Op.Cost() >= pipeline.CostText {
			passed = append(passed, n)
		}
		if len(passed) > len(costly) && slices.Contains(c.slots, n) {
			slot, costly = n, slices.Clone(passed)
		}
	}
	return slot, costly
}
