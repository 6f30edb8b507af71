// Package plan reads and writes pipelines as JSON plans. docs/plans.md defines the format.
//
// A plan says what each step does, and which columns its sources have. All else that a proof
// rests on is derived again: schemas, what an output shows, and the meaning and purity of functions.
package plan

import (
	"fmt"

	"magicpush/pipeline"
)

// Version is the newest format that this release reads, and the one that it writes.
const Version = 1

// Limits on one plan.
const (
	MaxBytes = 16 << 20
	// MaxDepth bounds the nesting of arrays and objects.
	MaxDepth = 300
	MaxSteps = 5000
	// MaxColumns bounds the columns of a table, and any list of names or inputs.
	MaxColumns = 10_000
	// MaxExprSize bounds the parts of one expression.
	MaxExprSize = 50_000
	// MaxOperands bounds the operands of one & or |.
	MaxOperands = 1000
	// MaxLevels bounds the levels of an index.
	MaxLevels = 64
)

// Error is a fault in a plan.
type Error struct {
	File string
	Pos  pipeline.Position
	// Path leads to the faulty value, as in $.steps[2].where.
	Path    string
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%s: %s: %s", e.File, e.Pos, e.Path, e.Message) }

// note is what a plan says of a step beside what it does. It is the Origin of a decoded node.
type note struct {
	id, text string
	// pos is the step's place in the script that the plan was made from.
	pos pipeline.Position
}

// StepName returns the id that a decoded plan gives to a step, or "".
func StepName(n *pipeline.Node) string {
	written, _ := n.Origin.(note)
	return written.id
}
