package pycode

import (
	"cmp"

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
func (h MergeHelper) Lines(name string) []string { return h.Helper().Lines(name, true) }

// mergeUse holds the accidents that a variant avoids, and naturalKeys.
type mergeUse uint16

const (
	allAccidents = mergeUse(pipeline.Reordering | pipeline.UntypedKeys)
	naturalKeys  = allAccidents + 1
)

var mergeHelpers = Variants(2*naturalKeys, mergeFiltered)

// Helper is the variant that h stands for.
func (h MergeHelper) Helper() *Helper {
	if h.Natural {
		return mergeHelpers[mergeUse(h.Avoids)|naturalKeys]
	}
	return mergeHelpers[h.Avoids]
}

// ForSharing is the variant to put in a module. A call of the merge helper names no variant, and the rewrite of one
// file cannot widen that of another, so it avoids every accident from the start.
func ForSharing(helper *Helper) *Helper {
	return cmp.Or(helper.With(mergeHelpers[allAccidents]), helper)
}

func mergeFiltered(use mergeUse) Helper {
	avoids := pipeline.Accidents(use & allAccidents)
	merge := `
merged = left.merge(right, **options)`
	if avoids&pipeline.UntypedKeys != 0 {
		merge = `
try:
	merged = left.merge(right, **options)
except ValueError:
	if len(left) or len(right):
		raise
	# Only two empty tables reject the keys of a file without rows.
	right = right.copy()
	right[keys] = left[options.get("left_on", keys)]
	merged = left.merge(right, **options)`
	}
	return Helper{
		Name: MergeHelperName, Parameters: "left, right, **options",
		Doc: "Merge two tables as pandas would have before they were filtered.",
		Details: "This is left.merge(right, **options), but for two accidents that fewer rows can bring about: " +
			"an inner merge may lose the order of the left table, and two empty tables may reject each other's keys.",
		Body: `
keys = options.get("right_on", options.get("on"))` + When(use&naturalKeys != 0, `
if keys is None:
	keys = list(left.columns.intersection(right.columns))`) + merge + When(use&allAccidents == allAccidents, `
if options.get("how", "inner") != "inner":
	return merged`) + When(avoids&pipeline.Reordering != 0, `
if len(merged) == len(left) and right.duplicated(keys).any():
	# Before pandas 3.1, rows without a match may have changed the order.
	# So merge again without them.
	rows = left.assign(_row=range(len(left))).merge(right, **options)["_row"]
	merged = left.iloc[sorted(set(rows))].merge(right, **options)`) + `
return merged`,
	}
}
