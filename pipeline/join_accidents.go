package pipeline

import "slices"

// Accidents is a set of the things that pandas' merge does for some sizes of its inputs only.
type Accidents uint8

const (
	// Reordering: before 3.1, an inner merge loses the order of the left rows if its result is as long
	// as they are, though one has no match. That takes a key which the right side repeats.
	Reordering Accidents = 1 << iota
	// UntypedKeys: a source without rows gives keys of objects. merge rejects those beside floats
	// if both sides are empty, and does not look if just one is.
	UntypedKeys
)

// AccidentHazards lists the accidents that dropping rows could cause.
func (j *Join) AccidentHazards(n *Node, out Required) (hazards []Hazard) {
	avoiding := func(accident Accidents) *Repair {
		if n.Frozen || j.KeepsLabels {
			return nil
		}
		return &Repair{Kind: AvoidAccidents, Accidents: accident, Node: n}
	}
	if j.How == "inner" && !j.Sort && out.Order != nil && j.Avoids&Reordering == 0 && !n.Inputs[Right].uniqueOn(j.Keys[Right]) {
		hazards = append(hazards, Hazard{
			Property: Order, SeenBy: out.Order, Input: AnyInput, Before: Version{3, 1}, Repair: avoiding(Reordering),
			Why: "before pandas 3.1, the number of rows can decide the order of an inner merge",
		})
	}
	for i, key := range j.Keys[Left] {
		other := j.Keys[Right][i]
		if j.Avoids&UntypedKeys != 0 || !mayMeetUntyped(n.In().Type(key), n.Inputs[Right].Schema.Type(other)) {
			continue
		}
		hazard := needsRow("if a file has no rows and the other side none either, merge may reject the key " + key.String())[0]
		// Avoiding it gives the right key the dtype of the left one.
		if repair := avoiding(UntypedKeys); repair != nil && (j.Shared(key) || out.Of(other).Use&UseDtype == 0) {
			hazard.Repair = repair
		}
		hazards = append(hazards, hazard)
	}
	return hazards
}

func mayMeetUntyped(a, b Type) bool {
	mayBeFloat := func(t Type) bool { return t.Kind == Number || t.Kind == Float || t.Kind == Unknown }
	return a.Guessed && mayBeFloat(b) || b.Guessed && mayBeFloat(a)
}

// uniqueOn reports whether no two rows of n can agree on all the named columns.
func (n *Node) uniqueOn(names []Name) bool {
	var keys []Name
	switch op := n.Op.(type) {
	case *Aggregate:
		keys = op.Keys
	case *ValueCounts:
		keys = []Name{Values}
	case *Dedupe:
		if keys = op.Subset; keys == nil && !n.In().Open {
			keys = n.In().Names()
		}
	case *Slot, *Filter, *Copy, *Select, *Drop, *Rename, *Compute, *Sort, *SetIndex, *ResetIndex, *RenameAxis, *ToSeries:
	default:
		return false
	}
	var sources []Name
	for _, name := range names {
		if cell, _ := n.cellOf(name); cell != nil && cell.Form == ColumnRef {
			sources = append(sources, Name(cell.Name))
		}
	}
	if keys != nil {
		return !slices.ContainsFunc(keys, func(key Name) bool { return !slices.Contains(sources, key) })
	}
	return sources != nil && n.Inputs[0].uniqueOn(sources)
}
