package search

import (
	"slices"

	"magicpush/pipeline"
)

// With no group, groupby.apply gives an empty frame that has the columns of its input, whatever the function returns.

func appliesToAllColumns(n *pipeline.Node) bool {
	switch op := n.Op.(type) {
	case *pipeline.Aggregate:
		return op.Method == "apply" && op.Selected == nil
	case *pipeline.GroupApply:
		return op.Selected == nil
	}
	return false
}

// seenWithNoGroup is what the script sees of the input of such an apply, given the demand for its result.
func seenWithNoGroup(n *pipeline.Node, d *demand) (required pipeline.Required) {
	present := pipeline.Seen{Use: pipeline.UsePresence, By: n}
	switch {
	case raisesWithNoGroup(n, d):
	case n.Schema.Series, d.required.Rest.Use != 0:
		required.Rest = present
	default:
		for name, seen := range d.required.Columns {
			if seen.Use != 0 {
				required.Add(name, present)
			}
		}
	}
	return required
}

// raisesWithNoGroup reports whether the script is sure to fail on that frame.
func raisesWithNoGroup(n *pipeline.Node, d *demand) bool {
	if !n.Schema.Series {
		return slices.ContainsFunc(d.required.Names(), func(name pipeline.Name) bool {
			return d.required.Of(name).Use&pipeline.UseRequired != 0 && !n.In().MayHave(name)
		})
	}
	if d.by.Guarded || d.by.Branch != n.Branch || d.by.Stretch != n.Stretch {
		return false
	}
	named := func(name pipeline.Name) bool { return name != "" && name.IsText() }
	switch op := d.by.Op.(type) {
	case *pipeline.Rename: // to_frame or reset_index, with a name
		return named(op.To[pipeline.Values])
	case *pipeline.ToSeries:
		return op.Name != nil && named(*op.Name)
	case *pipeline.Sort:
		return op.Keys[0].Column == pipeline.Values
	case *pipeline.TopK:
		return true
	}
	return false
}
