package demand

import (
	"magicpush/pipeline"
)

// Stop records why conjuncts go no further.
func (p *Pass) Stop(conjuncts []Conjunct, reason Stop) {
	for _, c := range conjuncts {
		for _, origin := range c.Origins {
			if origin.Is(pipeline.Filters) && len(p.Stops) < maxStops {
				reason.Node, reason.Test = origin, c.Mask
				p.Stops = append(p.Stops, reason)
			}
		}
	}
}

const maxStops = 2000

// The reasons that a caller who knows more can make more exact.
const (
	// Caught is for a step whose errors the script may see.
	Caught = "its errors may be caught, so a dropped row could decide what runs next"
	// Unproved is for a grouping, where the search has found neither a proof nor a table that refutes the move.
	Unproved = "it is not a test of the group's key, and no proof was found that the rows which fail it do not count"
)

// Stop says why a filter moves no further, or why another step stays as it is.
type Stop struct {
	// Node is the filter or the reader, and At the step that blocks it.
	Node, At *pipeline.Node
	// Test is the part of the filter that stops, over the result of At.
	Test *pipeline.Expr
	// Property is empty when the move is refuted or the step is not modelled.
	Property pipeline.Property
	Why      string
	// SeenBy is the step that sees the property, if that is another one.
	SeenBy *pipeline.Node
	// Refuted is set when the solver found a table on which moving Test changes the result.
	Refuted bool
}
