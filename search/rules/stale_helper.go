package rules

import "slices"

// StaleHelper is a call of a helper around code that has been edited, and that the helper may now run wrongly.
const StaleHelper Kind = "stale-helper"

// StaleCodes are those of a result that may be wrong. They count unless they are ignored by name.
var StaleCodes = []string{string(StaleFilter), string(StaleHelper)}

// IsStale reports whether a kind is one of StaleCodes.
func (k Kind) IsStale() bool { return slices.Contains(StaleCodes, string(k)) }

// staleHelper belongs to no rule, since its fix is meant to change the output.
var staleHelper = &Info{
	Kind: StaleHelper, Short: "A helper no longer fits the code that it runs",
	Full: "An earlier rewrite handed this code to a helper, and the code has changed since. " +
		"The helper may now give another result than plain pandas.",
	Summary: [3]string{"undid", "stale helper call", ""},
	Finding: func(d *Decision) string {
		return "this " + d.Node.Op.Title() + " may no longer give what plain pandas does: " + d.Misfit
	},
	Outcome: func(d *Decision) string { return "is plain pandas again, since " + d.Misfit },
}
