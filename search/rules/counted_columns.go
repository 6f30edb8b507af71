package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// countedColumns prunes a CSV reader whose columns are counted, as by print(df.shape). It reads one byte of each
// unused cell, and drops those columns only once they have been counted.
var countedColumns = Rule{Propose: func(a *Analysis) {
	for _, n := range slices.Clone(a.Plan.Nodes) {
		read, ok := n.Op.(*ops.Read)
		if ok && read.CanSkip && !read.OneDtype && read.Columns == nil && read.Skipped == nil && !read.Loads.Open &&
			!n.Frozen && !n.Guarded && !a.Skips(UnusedColumns, n) {
			skipCounted(a, n, read)
		}
	}
}}

// widthSource is the source of a look at the number of columns.
type widthSource interface{ SeesOnlyWidth() }

// statementSource is the source of a slot that can take a statement of any kind.
type statementSource interface{ TakesStatements() }

func skipCounted(a *Analysis, n *pipeline.Node, read *ops.Read) {
	slot, widths, set := slotBelowWidths(n, a.Plan.Consumers())
	if slot == nil {
		return
	}
	trial := a.trial()
	trial.Allow = slices.DeleteFunc(slices.Clone(a.Allow), func(p pipeline.Property) bool { return p == pipeline.Errors })
	for _, width := range widths {
		trial.Node(width.ID).Op = &ops.Touch{}
	}
	pruneReaders(trial, trial.afterPruning(false))
	pruned := trial.Node(n.ID).Op.(*ops.Read)
	if pruned.Columns == nil || pruned.Pruning() != ops.Skipping {
		return
	}
	unused := pruned.Unused()
	// The drop must not take a column that the script has set since.
	if slices.ContainsFunc(unused, func(name pipeline.Name) bool { return slices.Contains(set, name) }) {
		return
	}
	skipping := *read
	skipping.Skipped = unused
	a.Offer(Change{
		Decisions: []*Decision{{Kind: UnusedColumns, Node: n, Dropped: len(unused), Total: len(read.Loads.Columns)}},
		Replace:   []Replacement{{n, &skipping}},
		Insert:    []Insertion{{Op: &ops.Drop{Names: unused, Lenient: true}, Above: slot, Like: n}},
	})
}

// slotBelowWidths follows a table through steps that leave its other columns alone, to the first slot below the last
// look at its width. It also returns those looks, and the columns that are set on the way.
func slotBelowWidths(n *pipeline.Node, consumers [][]*pipeline.Node) (slot *pipeline.Node, widths []*pipeline.Node, set []pipeline.Name) {
	var seen []*pipeline.Node
	var stored []pipeline.Name
	for {
		var next []*pipeline.Node
		for _, consumer := range consumers[n.ID] {
			if _, ok := consumer.Origin.(widthSource); ok {
				seen = append(seen, consumer)
			} else if !consumer.Is(pipeline.CountsRows) && !consumer.Is(pipeline.NeedsNoRow) ||
				ops.CopiesWholeRows(consumer) {
				next = append(next, consumer)
			}
		}
		if len(next) != 1 || next[0].Guarded {
			return slot, widths, set
		}
		switch n = next[0]; op := n.Op.(type) {
		case *ops.Slot:
			if _, ok := n.Origin.(statementSource); ok && !n.Frozen && len(seen) > len(widths) {
				slot, widths, set = n, seen, stored
			}
		case *ops.Compute:
			if stored = append(stored, op.Name); ops.CopiesWholeRows(n) {
				return slot, widths, set
			}
		case *ops.Sort, *ops.Copy, *ops.Identity:
		case *ops.Filter:
			if ops.CopiesWholeRows(n) {
				return slot, widths, set
			}
		default:
			return slot, widths, set
		}
	}
}
