// Package tables follows a script's frames, Series and arrays as objects: their content, their aliases, the memory
// that they share and their changes in place. It adds the steps that those call for to the plan, and the slots
// where a filter could stand. It models none of pandas' methods.
package tables

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Limits on one script, beside the interpreter's. Past one it is left as it is.
const (
	MaxNodes   = 50_000
	maxColumns = 10_000
)

// Tracker follows the tables of one script, and builds its plan.
type Tracker struct {
	// Catchers names, by the ID of each Guarded step, what may catch its errors.
	Catchers map[int]string
	// Py runs the script, whose own file is Doc.
	Py   *interp.Interpreter
	Doc  *python.Document
	Plan *pipeline.Plan
	// HandedOver is set once unknown code that may change a frame is given one.
	HandedOver bool

	// hasNewColumns is set once a step has made a column that its file need not have.
	hasNewColumns bool
	// joined are the tables that the running join of branches has made.
	joined []*Table
	// atEnd fills in what a site says of the rest of the run.
	atEnd []func()
	// sliced marks the steps from whose result rows or columns were picked that the script then changed in place.
	sliced      map[*pipeline.Node]bool
	namedLabels []namedLabels
	watches     map[python.Stmt][]*Watch
}

// NewTracker starts on a script. Py must be set before it is used.
func NewTracker(doc *python.Document, plan *pipeline.Plan) *Tracker {
	return &Tracker{Doc: doc, Plan: plan, sliced: map[*pipeline.Node]bool{}}
}

// Finish completes the plan and its sites once the script has run.
func (tr *Tracker) Finish() {
	tr.dropJoinsOfLocals()
	tr.dropUnusedPlaces()
	tr.markChangingKeys()
	for _, complete := range tr.atEnd {
		complete()
	}
}

// dropUnusedPlaces removes the slots and joins of branches that nothing reads, so that a table
// with no consumer really is one that nothing reads.
func (tr *Tracker) dropUnusedPlaces() {
	used := make([]bool, tr.Plan.Size)
	walked := map[*pipeline.Func]bool{}
	var sweep func([]*pipeline.Node) []*pipeline.Node
	sweep = func(nodes []*pipeline.Node) []*pipeline.Node {
		var kept []*pipeline.Node
		for _, n := range slices.Backward(nodes) {
			switch n.Op.(type) {
			case *ops.Slot, *ops.Choice:
				if !used[n.ID] {
					continue
				}
			}
			kept = append(kept, n)
			for _, input := range n.Inputs {
				used[input.ID] = true
			}
			for _, f := range n.Funcs() {
				if f.Table != nil {
					used[f.Table.ID] = true
				}
				if !walked[f] {
					walked[f], f.Body = true, sweep(f.Body)
				}
			}
		}
		slices.Reverse(kept)
		return kept
	}
	tr.Plan.Nodes = sweep(tr.Plan.Nodes)
}

// Add appends a step to the plan.
func (tr *Tracker) Add(op pipeline.Op, inputs ...*pipeline.Node) *pipeline.Node {
	if tr.Plan.Size >= MaxNodes {
		tr.Py.Refuse("the script has more than %d table operations", MaxNodes)
	}
	n := tr.Plan.Add(op, inputs...)
	if n.Schema != nil && len(n.Schema.Columns) > maxColumns {
		tr.Py.Refuse("a table has more than %d columns", maxColumns)
	}
	tr.hasNewColumns = tr.hasNewColumns || makesColumns(op)
	context := tr.Py.Context()
	n.Pos, n.Branch, n.Stretch = tr.Py.Position(), context.Branch, context.Stretch
	n.Guarded, n.Repeated, n.Frozen = context.Guarded, context.Repeated, !tr.Py.Editable()
	if n.Guarded {
		if tr.Catchers == nil {
			tr.Catchers = map[int]string{}
		}
		tr.Catchers[n.ID] = tr.Py.Catcher()
	}
	return n
}

// Everything is all that can be seen of a table, for a step that does not exist yet.
func Everything() pipeline.Required { return pipeline.Everything(ops.Ordered) }

// Steps counts those of the plan.
func (tr *Tracker) Steps() int { return tr.Plan.Size }

// Checkpoint returns a function that takes back all later steps.
func (tr *Tracker) Checkpoint() (restore func()) {
	nodes, size := len(tr.Plan.Nodes), tr.Plan.Size
	return func() { tr.Plan.Nodes, tr.Plan.Size = tr.Plan.Nodes[:nodes], size }
}

// Freeze leaves alone the steps of a pinned call, but for the columns of its readers, which go by name.
func (tr *Tracker) Freeze(firstStep int) {
	for _, n := range slices.Backward(tr.Plan.Nodes) {
		if n.ID < firstStep {
			break
		}
		if read, ok := n.Op.(*ops.Read); ok {
			read.NoFiltering = "a parameter decides which steps follow it"
		} else {
			n.Frozen = true
		}
	}
}

// Settle records the Series that a statement computed and put in no step.
func (tr *Tracker) Settle(temporaries []interp.Table) {
	for _, temporary := range temporaries {
		t := temporary.(*Table)
		if t.Pending != nil && !t.Used {
			tr.RefreshView(t)
		}
		if v := tr.CachedView(t); t.IsUnread() {
			tr.Add(&ops.Touch{Values: []*pipeline.Expr{v.Expr}}, v.Node)
			if !v.Expr.Pure() {
				tr.Py.Gap("a Series with effects is computed before it is used")
			}
		}
	}
}

// Reading is what a step sees that reads all of some columns, and the order of the rows.
func Reading(names ...pipeline.Name) pipeline.Required {
	required := pipeline.Required{Order: ops.Ordered}
	required.Require(pipeline.UseAll, nil, names...)
	return required
}

// ReadingKeys is Reading for names that may also be index levels, of a step that reads the labels.
func ReadingKeys(schema *pipeline.Schema, names ...pipeline.Name) pipeline.Required {
	required := Reading(pipeline.Level(0))
	for _, name := range names {
		if resolved, ok := schema.Resolve(name); ok {
			required.Require(pipeline.UseAll, nil, resolved)
		} else {
			required.Add(name, pipeline.Seen{Use: pipeline.UseAll})
		}
	}
	return required
}
