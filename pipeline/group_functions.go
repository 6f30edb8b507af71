package pipeline

import "slices"

// DtypesVary reports whether the tables in a function of a group may have other dtypes for one group than for the next.
func (f *Func) DtypesVary(seen Required) bool {
	return slices.ContainsFunc(f.Body, func(step *Node) bool {
		hazards := step.Op.Hazards(step, seen)
		switch op := step.Op.(type) {
		case *Choice:
			return !step.picksAmong(func(a, b *Column) bool { return a == b || SameDtype(a.Type, b.Type) && a.Type.Kind != Category })
		case *Method:
			return op.Passes || op.Result.Series || f.Table != nil
		case *Reduce:
			for _, e := range op.Exprs() {
				hazards = append(hazards, e.hazardsIn(step, step.In(), seen.Any())...)
			}
		}
		return slices.ContainsFunc(hazards, func(h Hazard) bool { return h.Property == Dtypes })
	})
}

// columnsVary reports whether a function may return other columns or levels for one group than for the next.
func (f *Func) columnsVary() bool {
	sources := map[*Node]bool{f.Table: true}
	for _, step := range slices.Backward(f.Body) {
		if !sources[step] {
			continue
		}
		switch op := step.Op.(type) {

		case *Choice:
			if !step.picksAmong(func(a, b *Column) bool { return a.Name == b.Name }) {
				return true
			}
		case *Method:
			if !op.Passes && !step.Schema.Series {
				return true
			}
		case *Pivot, *Unstack, *Dummies:
			return true
		}
		for _, input := range step.Inputs {
			sources[input] = true
		}
	}
	return false
}

// picksAmong reports whether the inputs of a Choice agree, column by column and level by level.
func (n *Node) picksAmong(agree func(a, b *Column) bool) bool {
	first := n.In()
	return !slices.ContainsFunc(n.Inputs[1:], func(input *Node) bool {
		other := input.Schema
		return !slices.EqualFunc(first.Columns, other.Columns, agree) || !slices.EqualFunc(first.Index, other.Index, agree)
	})
}
