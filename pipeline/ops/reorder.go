package ops

import "magicpush/pipeline"

// Reorder puts the columns in an order that their names decide. No plan holds it, and its schema keeps the old order.
type Reorder struct{ Copy }

func (*Reorder) Title() string { return "reordering of columns" }

// Traits leaves out NeverRaises, since a text and a number cannot be sorted.
func (*Reorder) Traits(*pipeline.Node) pipeline.Traits {
	return (inPlace | pipeline.CopiesCells) &^ pipeline.IgnoresOtherNames
}
