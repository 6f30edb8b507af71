package rules

import (
	"maps"
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/demand"
)

// madeTests holds, by key, the tests that are made above a node on columns that have only been copied since.
// Nodes share one until a step changes it.
type madeTests struct {
	tests   map[uint64]madeTest
	columns []pipeline.Name
}

type madeTest struct {
	mask *pipeline.Expr
	// strict is set when no guard or witness lets other rows through.
	strict bool
}

func (m *madeTests) find(mask *pipeline.Expr) (test madeTest, ok bool) {
	if m != nil {
		test, ok = m.tests[mask.Key()]
	}
	return test, ok
}

func (m *madeTests) with(strict bool, masks ...*pipeline.Expr) *madeTests {
	more := &madeTests{tests: map[uint64]madeTest{}}
	if m != nil {
		more.tests, more.columns = maps.Clone(m.tests), m.columns
	}
	for _, mask := range masks {
		// A test of no column would outlast every step, also one that brings in other rows.
		if len(more.tests) < 2*demand.MaxConjuncts && len(mask.Columns()) > 0 &&
			!mask.Has(pipeline.Window, pipeline.Whole, pipeline.Apply) {
			more.tests[mask.Key()] = madeTest{mask, strict || more.tests[mask.Key()].strict}
			more.columns = pipeline.Union(more.columns, mask.Columns()...)
		}
	}
	return more
}

// only keeps the tests of the columns that stay.
func (m *madeTests) only(stays func(pipeline.Name) bool) *madeTests {
	if m == nil {
		return nil
	}
	lost := slices.DeleteFunc(slices.Clone(m.columns), stays)
	if len(lost) == 0 {
		return m
	}
	fewer := &madeTests{tests: maps.Clone(m.tests), columns: slices.DeleteFunc(slices.Clone(m.columns), func(name pipeline.Name) bool { return slices.Contains(lost, name) })}
	maps.DeleteFunc(fewer.tests, func(_ uint64, test madeTest) bool {
		return slices.ContainsFunc(test.mask.Columns(), func(name pipeline.Name) bool { return slices.Contains(lost, name) })
	})
	return fewer
}

// inherited is what a step's result keeps of the tests made on its inputs.
func (pl *placer) inherited(n *pipeline.Node) *madeTests {
	switch n.Op.(type) {
	case *ops.Slot, *ops.Filter:
		return pl.made[n.Inputs[0].ID]
	}
	var all *madeTests
	for i, input := range n.Inputs {
		if pl.made[input.ID] == nil {
			continue
		}
		class := n.Op.Class(n)
		kept := pl.made[input.ID].only(func(name pipeline.Name) bool {
			return n.CopiesFrom(class, name) == i && n.Schema.Type(name) == input.Schema.Type(name)
		})
		if all == nil || len(kept.tests) > len(all.tests) {
			all = kept
		}
	}
	return all
}

// certainlyMade reports whether every row of a node is known to pass a mask.
func (pl *placer) certainlyMade(n *pipeline.Node, mask *pipeline.Expr) bool {
	return !slices.ContainsFunc(pipeline.Conjuncts(mask), func(part *pipeline.Expr) bool {
		test, _ := pl.made[n.ID].find(part)
		return !test.strict
	}) || pl.certain.Hold(n, mask)
}
