package ops

import (
	"slices"

	"magicpush/pipeline"
)

// accidentHazards lists the accidents that dropping rows could cause.
func (j *Join) accidentHazards(n *pipeline.Node, out pipeline.Required) (hazards []pipeline.Hazard) {
	avoiding := func(accident pipeline.Accidents) *pipeline.Repair {
		if n.Frozen || j.KeepsLabels {
			return nil
		}
		return &pipeline.Repair{Kind: pipeline.AvoidAccidents, Accidents: accident, Node: n}
	}
	if j.How == "inner" && !j.Sort && out.Order != nil && j.Avoids&pipeline.Reordering == 0 && !uniqueOn(n.Inputs[pipeline.Right], j.Keys[pipeline.Right]) {
		hazards = append(hazards, pipeline.Hazard{
			Property: pipeline.Order, SeenBy: out.Order, Input: pipeline.AnyInput, Before: pipeline.Version{Major: 3, Minor: 1}, Repair: avoiding(pipeline.Reordering),
			Why: "before pandas 3.1, the number of rows can decide the order of an inner merge",
		})
	}
	for i, key := range j.Keys[pipeline.Left] {
		other := j.Keys[pipeline.Right][i]
		left, right := n.In().Type(key), n.Inputs[pipeline.Right].Schema.Type(other)
		if j.Avoids&pipeline.UntypedKeys != 0 || !mayMeetUntyped(left, right) && !mayMeetBlankText(n, left, right) {
			continue
		}
		hazard := pipeline.NeedsRow("if a file has no rows and the other side none either, merge may reject the key " + key.String())[0]
		// Avoiding it gives the right key the dtype of the left one.
		if repair := avoiding(pipeline.UntypedKeys); repair != nil && (j.Shared(key) || out.Of(other).Use&pipeline.UseDtype == 0) {
			hazard.Repair = repair
		}
		hazards = append(hazards, hazard)
	}
	return hazards
}

func mayMeetUntyped(a, b pipeline.Type) bool {
	mayBeFloat := func(t pipeline.Type) bool {
		return t.Kind == pipeline.Number || t.Kind == pipeline.Float || t.Kind == pipeline.Unknown
	}
	return a.Guessed && mayBeFloat(b) || b.Guessed && mayBeFloat(a)
}

// mayMeetBlankText reports whether a text key may be a column without values, and so of floats. The script survives
// that only where one of its own filters has emptied a side.
func mayMeetBlankText(n *pipeline.Node, a, b pipeline.Type) bool {
	if a.Kind != pipeline.Text || b.Kind != pipeline.Text || !a.Guessed && !b.Guessed {
		return false
	}
	seen := map[*pipeline.Node]bool{}
	var isFiltered func(*pipeline.Node) bool
	isFiltered = func(step *pipeline.Node) bool {
		if seen[step] {
			return false
		}
		seen[step] = true
		_, dropsNulls := step.Op.(*DropNulls)
		return dropsNulls || step.Is(pipeline.Filters) || slices.ContainsFunc(step.Inputs, isFiltered)
	}
	return isFiltered(n)
}

// uniqueOn reports whether no two rows of n can agree on all the named columns.
func uniqueOn(n *pipeline.Node, names []pipeline.Name) bool {
	var keys []pipeline.Name
	switch op := n.Op.(type) {
	case *Aggregate:
		keys = op.Keys
	case *ValueCounts:
		keys = []pipeline.Name{pipeline.Values}
	case *Dedupe:
		if keys = op.Subset; keys == nil && !n.In().Open {
			keys = n.In().Names()
		}
	case *Slot, *Identity, *Filter, *Copy, *Select, *Drop, *Rename, *Compute, *Sort, *SetIndex, *ResetIndex, *RenameAxis, *ToSeries:
	default:
		return false
	}
	var sources []pipeline.Name
	for _, name := range names {
		if cell, _ := n.CellOf(name); cell != nil && cell.Form == pipeline.ColumnRef {
			sources = append(sources, pipeline.Name(cell.Name))
		}
	}
	if keys != nil {
		return !slices.ContainsFunc(keys, func(key pipeline.Name) bool { return !slices.Contains(sources, key) })
	}
	return sources != nil && uniqueOn(n.Inputs[0], sources)
}
