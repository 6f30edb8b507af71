package pycode

import (
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// MergeHelperName is what the function that MergeHelper defines is called, unless the name is taken.
const MergeHelperName = "merge_filtered"

// MergeHelperBuiltins are the builtins that it may call.
var MergeHelperBuiltins = []string{"len", "range", "sorted", "set", "list", "ValueError"}

// MergeHelper is a function that does what pandas.merge does, but for some of its accidents.
type MergeHelper struct {
	Avoids pipeline.Accidents
	// Natural is set when a call may name no keys.
	Natural bool
}

// With is the helper that also serves a merge.
func (h MergeHelper) With(join *ops.Join) MergeHelper {
	return MergeHelper{Avoids: h.Avoids | join.Avoids, Natural: h.Natural || join.Natural}
}

// Lines writes the definition, with one tab for each level of indentation.
func (h MergeHelper) Lines(name string) []string {
	code := "def " + name + `(left, right, **options):
	"""Merge two tables as pandas would have before they were filtered."""
	keys = options.get("right_on", options.get("on"))
`
	if h.Natural {
		code += `	if keys is None:
		keys = list(left.columns.intersection(right.columns))
`
	}
	if h.Avoids&pipeline.UntypedKeys == 0 {
		code += "\tmerged = left.merge(right, **options)\n"
	} else {
		code += `	try:
		merged = left.merge(right, **options)
	except ValueError:
		if len(left) or len(right):
			raise
		# Only two empty tables reject the keys of a file without rows.
		right = right.copy()
		right[keys] = left[options.get("left_on", keys)]
		merged = left.merge(right, **options)
`
	}
	if h.Avoids&pipeline.Reordering != 0 {
		if h.Avoids != pipeline.Reordering {
			code += `	if options.get("how", "inner") != "inner":
		return merged
`
		}
		code += `	if len(merged) == len(left) and right.duplicated(keys).any():
		# Before pandas 3.1, rows without a match may have changed the order.
		rows = left.assign(_row=range(len(left))).merge(right, **options)["_row"]
		merged = left.iloc[sorted(set(rows))].merge(right, **options)
`
	}
	return strings.Split(code+"\treturn merged", "\n")
}
