package ops

import (
	"slices"

	"magicpush/pipeline"
)

// With no group, groupby.apply gives an empty frame that has the columns of its input, whatever the function returns.

func appliesToAllColumns(n *pipeline.Node) bool {
	switch op := n.Op.(type) {
	case *Aggregate:
		return op.Method == "apply" && op.Selected == nil
	case *GroupApply:
		return op.Selected == nil
	}
	return false
}

// MayLackColumns reports whether a table comes from such an apply, and so may not have the columns of its schema.
func MayLackColumns(n *pipeline.Node) bool {
	for !appliesToAllColumns(n) && len(n.Inputs) > 0 {
		n = n.Inputs[0]
	}
	return appliesToAllColumns(n)
}

// seenWithNoGroup is what the script sees of the input of such an apply, given what it requires of the result.
func seenWithNoGroup(n, consumer *pipeline.Node, out pipeline.Required) (required pipeline.Required) {
	present := pipeline.Seen{Use: pipeline.UsePresence, By: n}
	switch {
	case raisesWithNoGroup(n, consumer, out):
	case n.Schema.Series, out.Rest.Use != 0:
		required.Rest = present
	default:
		for name, seen := range out.Columns {
			if seen.Use != 0 {
				required.Add(name, present)
			}
		}
	}
	return required
}

// raisesWithNoGroup reports whether the script is sure to fail on that frame.
func raisesWithNoGroup(n, consumer *pipeline.Node, out pipeline.Required) bool {
	if !n.Schema.Series {
		return slices.ContainsFunc(out.Names(), func(name pipeline.Name) bool {
			return out.Of(name).Use&pipeline.UseRequired != 0 && !n.In().MayHave(name)
		})
	}
	if consumer.Guarded || consumer.Branch != n.Branch || consumer.Stretch != n.Stretch {
		return false
	}
	named := func(name pipeline.Name) bool { return name != "" && name.IsText() }
	switch op := consumer.Op.(type) {
	case *Rename: // to_frame or reset_index, with a name
		return named(op.To[pipeline.Values])
	case *ToSeries:
		return op.Name != nil && named(*op.Name)
	case *Sort:
		return op.Keys[0].Column == pipeline.Values
	case *TopK:
		return true
	}
	return false
}
