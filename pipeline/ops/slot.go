package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Slot is a place where the source can take a filter. Until it is filled it does nothing.
type Slot struct {
	free
	steady
	// Inline is set for a place inside an expression, which serves one consumer.
	Inline bool
	// Knows reports whether a value of the script can be named here. Nil knows none.
	Knows func(value *pipeline.Expr) bool
	// Filter is nil while no filter is placed.
	Filter *pipeline.Expr
	// Repairs travel with Filter.
	Repairs []*pipeline.Repair
}

func (*Slot) Title() string { return "filter" }

func (s *Slot) Traits(*pipeline.Node) pipeline.Traits {
	return copying | pipeline.HoldsFilter | pipeline.Idle.When(s.Filter == nil)
}

func (s *Slot) Derive(in []*pipeline.Schema) *pipeline.Schema {
	if !s.Strict() {
		return in[0]
	}
	return NewFilter(s.Filter).Derive(in)
}

// HasNoWitness reports whether the slot's mask is Filter alone, with no witness beside it.
func (s *Slot) HasNoWitness() bool {
	return !slices.ContainsFunc(s.Repairs, func(r *pipeline.Repair) bool { return r.Kind == pipeline.KeepDistinct })
}

// Asks reports whether the slot filters only if a column passes a check. With a nil column, any will do.
func (s *Slot) Asks(check pipeline.Check, column *pipeline.Expr) bool {
	return slices.ContainsFunc(s.Repairs, func(r *pipeline.Repair) bool {
		return r.Kind == pipeline.CheckKinds && r.Asks == check && (column == nil || slices.ContainsFunc(r.Exprs, column.Equal))
	})
}

// Strict reports whether every row that leaves the slot passes Filter.
func (s *Slot) Strict() bool {
	return s.Filter != nil && !slices.ContainsFunc(s.Repairs, func(r *pipeline.Repair) bool { return r.Kind != pipeline.PinFormat })
}

func (s *Slot) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	if s.Filter == nil {
		return []pipeline.Required{out}
	}
	required := out.Clone()
	s.Filter.Observe(n.In(), pipeline.Seen{Use: pipeline.MaskUse(s.Filter), By: n}, n, &required)
	for _, repair := range s.Repairs {
		for _, e := range slices.Concat(repair.Exprs, repair.Sums.Exprs()) {
			e.Observe(n.In(), pipeline.Seen{Use: pipeline.UseShown, By: n}, n, &required)
		}
		if repair.Kind == pipeline.KeepDistinct || repair.Sums != nil {
			required.SeeOrder(n)
		}
	}
	return []pipeline.Required{required}
}

func (s *Slot) Class(*pipeline.Node) pipeline.Class {
	if s.Filter == nil {
		return eachRow(pipeline.Col)
	}
	if !s.Strict() {
		return pipeline.Barrier{Why: "a filter that keeps some other rows too"}
	}
	return pipeline.RowLocal{Cases: []pipeline.Case{{When: s.Filter, Cell: pipeline.Col}}, Drops: true}
}

func (s *Slot) Exprs() []*pipeline.Expr {
	exprs := present(s.Filter)
	for _, repair := range s.Repairs {
		exprs = slices.Concat(exprs, repair.Exprs, repair.Sums.Exprs())
	}
	return exprs
}

// CanName reports whether an expression can be written here.
func (s *Slot) CanName(e *pipeline.Expr) bool { return pipeline.Nameable(e, s.Knows) }
