package demand

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
	"magicpush/symexec"
)

// This file has the hazards of what a function gives for whole groups, which a proof or a guard can lift.

// unresolved drops the hazards that no row which matters can show, and finds guards for those of missing results.
func (x *crossing) unresolved(class pipeline.Class, hazards []pipeline.Hazard) (left []pipeline.Hazard) {
	var sets *pipeline.Expr
	for _, hazard := range hazards {
		if hazard.Unless != nil && x.Prover.Implies(x.n, x.out.Mask(), hazard.Unless) == smt.Proved {
			continue
		}
		groups, _ := class.(pipeline.PerGroup)
		if hazard.OfNoValue && sets == nil {
			sets = x.settingRows(groups)
		}
		if hazard.OfNoValue && sets != nil {
			schema := x.from().Schema
			if guesses := sets.Guesses(schema); guesses != nil {
				hazard.Repair = &pipeline.Repair{Kind: pipeline.CheckKinds, Exprs: pipeline.Cols(guesses), Why: hazard.Why}
				left = append(left, hazard)
			}
			hazard.Repair = pipeline.Guard(append(groups.Grouping.Grouped(schema), pipeline.Conjuncts(sets)...)...)
			hazard.Repair.Why = hazard.Why
		}
		left = append(left, hazard)
	}
	return left
}

// settingRows is a mask of rows of which one is enough for its group to get a value, or nil.
func (x *crossing) settingRows(class pipeline.PerGroup) *pipeline.Expr {
	machine := symexec.NewMachine(x.n, class, func(pipeline.Name) bool { return false })
	if machine == nil {
		return nil
	}
	schema := x.from().Schema
	texts := slices.DeleteFunc(machine.Reads(), func(name pipeline.Name) bool {
		return schema.Type(name).Kind != pipeline.Text || name.IsLevel()
	})
	hasTexts := pipeline.And(pipeline.NullTests("notna", texts)...)
	for _, atom := range foldAtoms(machine, x.out.Mask(), schema) {
		for _, mask := range []*pipeline.Expr{atom, pipeline.And(atom, hasTexts)} {
			if x.Prover.GivesValue(machine, mask) == smt.Proved {
				return mask
			}
		}
	}
	return nil
}

// throughCompleteFolds is throughFolds under a guard that no cell is missing. A least value that starts at None
// needs that: a NaN in the first row stays, so dropping any row can change the result.
func (x *crossing) throughCompleteFolds(class pipeline.PerGroup, conjuncts []Conjunct) bool {
	machine := x.machine(class)
	if machine == nil || len(x.in.Rows) > 0 {
		return false // the guard would hold other tests back too
	}
	columns := machine.AssumeComplete()
	if columns == nil || !x.searchFolds(machine, conjuncts) {
		return false
	}
	x.in.Repairs = append(x.in.Repairs, &pipeline.Repair{
		Kind: pipeline.CheckKinds, Asks: pipeline.Complete, Exprs: pipeline.Cols(columns), Node: x.n,
		Why: "a missing value in a group's first row would decide its result",
	})
	return true
}

// carryWholeCheck is carry for a test of whole columns, which must hold all values that reach the step below.
func carryWholeCheck(n *pipeline.Node, input int, class pipeline.Class, repair *pipeline.Repair) *pipeline.Repair {
	var cell func(pipeline.Name) *pipeline.Expr
	switch class := class.(type) {
	case pipeline.RowLocal:
		if cases := casesOf(class, input); len(cases) == 1 && !class.Stacks {
			cell = cases[0].Cell
		}
	case *pipeline.Pairing:
		if !class.Preserves(1 - input) {
			cell = class.SideCell(n, input, false)
		}
	case pipeline.PerGroup:
		if class.KeepsAll {
			cell = class.Cell
		}
	}
	if cell == nil {
		return nil
	}
	carried := *repair
	carried.Exprs = nil
	for _, e := range repair.Exprs {
		if e = e.Substitute(cell); e == nil || e.Form != pipeline.ColumnRef || pipeline.Name(e.Name).IsLevel() {
			return nil
		}
		carried.Exprs = append(carried.Exprs, e)
	}
	return &carried
}
