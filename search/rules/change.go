package rules

import (
	"magicpush/pipeline"
	"magicpush/symexec"
)

// Change is a proposed edit of the plan, in ordinary operators. The driver applies it only if nothing requires
// what it disturbs, its proofs hold and the target can write it.
type Change struct {
	Decisions []*Decision
	// Replace gives steps other operators. ops.Identity removes one.
	Replace []Replacement
	Insert  []Insertion
	Reroute []Rerouting
	// Region hands some steps, as they are, to another engine.
	Region   *pipeline.Region
	Disturbs Effects
	Proofs   []symexec.Obligation
	// MinShare is the part of the script's estimated time that the step at Disturbs.At must take, for a change
	// whose helper or guard would not be worth reading otherwise.
	MinShare float64
	// Indispensable is set when the search must start again without the step at fault, if the target cannot write it.
	Indispensable bool
}

// Replacement is another operator for a step.
type Replacement struct {
	Node *pipeline.Node
	Op   pipeline.Op
}

// Insertion is a new step.
type Insertion struct {
	Op pipeline.Op
	// Above is the step whose first input it takes over, and Like the one whose source and place in the file it has.
	Above, Like *pipeline.Node
}

// Rerouting gives a step another first input, which comes earlier in the plan.
type Rerouting struct{ Node, Input *pipeline.Node }

// Effects is what a change does not keep.
type Effects struct {
	// At is the step whose result or work changes.
	At *pipeline.Node
	// Result is what may differ in that result.
	Result pipeline.Required
	// Calls is set when its functions no longer run once for each row, in order.
	Calls bool
	// Errors is set when it may no longer raise where it did.
	Errors bool
}

// OfColumn is the Result of a change that may disturb some uses of one column.
func OfColumn(name pipeline.Name, use pipeline.Use) (result pipeline.Required) {
	result.Set(name, pipeline.Seen{Use: use})
	return result
}

// sharePerLine is the part of the script's time that pays for one line of a helper, which a reviewer must read.
const sharePerLine = 0.003

func paysForHelper(share float64, lines int) bool { return share >= sharePerLine*float64(lines) }
