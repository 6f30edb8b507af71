package pipeline

import "slices"

// Slot is a place where the source can take a filter. Until it is filled it does nothing.
type Slot struct {
	free
	steady
	// Inline is set for a place inside an expression, which serves one consumer.
	Inline bool
	// Knows reports whether a value of the script can be named here. Nil knows none.
	Knows func(value *Expr) bool
	// Filter is nil while no filter is placed.
	Filter *Expr
	// Repairs travel with Filter.
	Repairs []*Repair
}

func (*Slot) Title() string { return "filter" }

func (s *Slot) Derive(in []*Schema) *Schema {
	if s.Filter == nil {
		return in[0]
	}
	return NewFilter(s.Filter).Derive(in)
}

// Source skips the slots above n that do nothing.
func (n *Node) Source() *Node {
	for {
		if slot, ok := n.Op.(*Slot); !ok || slot.Filter != nil {
			return n
		}
		n = n.Inputs[0]
	}
}

// MembersOf is the set of values in a column of n.
func MembersOf(n *Node, column Name) *Expr {
	return New(Expr{Form: Members, Node: n, Name: string(column), PyTypes: PyList})
}

// HasNoWitness reports whether the slot's mask is Filter alone, with no witness beside it.
func (s *Slot) HasNoWitness() bool {
	return !slices.ContainsFunc(s.Repairs, func(r *Repair) bool { return r.Kind == KeepDistinct })
}

// Strict reports whether every row that leaves the slot passes Filter.
func (s *Slot) Strict() bool {
	return s.Filter != nil && !slices.ContainsFunc(s.Repairs, func(r *Repair) bool { return r.Kind != PinFormat })
}

func (s *Slot) Requires(n *Node, out Required) []Required {
	if s.Filter == nil {
		return []Required{out}
	}
	required := out.Clone()
	s.Filter.Observe(n.In(), Seen{maskUse(s.Filter), n}, n, &required)
	for _, repair := range s.Repairs {
		for _, e := range slices.Concat(repair.Exprs, repair.Sums.Exprs()) {
			e.Observe(n.In(), Seen{UseShown, n}, n, &required)
		}
		if repair.Kind == KeepDistinct || repair.Sums != nil {
			required.SeeOrder(n)
		}
	}
	return []Required{required}
}

func (s *Slot) Class(*Node) Class {
	if s.Filter == nil {
		return eachRow(Col)
	}
	if !s.Strict() {
		return Barrier{Why: "a filter that keeps some other rows too"}
	}
	return RowLocal{Cases: []Case{{When: s.Filter, Cell: Col}}, Drops: true}
}

// Filter keeps the rows that pass all its Tests.
type Filter struct {
	// Tests are the parts that the source joins with &, each of which can be removed by itself.
	Tests []Test
	// Brackets is set for frame[mask] where MayPickColumns holds. Any other filter keeps the columns.
	Brackets bool
}

// Test is one part of a filter.
type Test struct {
	Mask *Expr
	// Redundant is set by a rewrite when every row that arrives passes Mask.
	Redundant bool
}

// NewFilter keeps the rows that pass all masks.
func NewFilter(masks ...*Expr) *Filter {
	f := &Filter{}
	for _, mask := range masks {
		f.Tests = append(f.Tests, Test{Mask: mask})
	}
	return f
}

// Exprs lists the tests that are still made.
func (f *Filter) Exprs() []*Expr {
	var masks []*Expr
	for _, test := range f.Tests {
		if !test.Redundant {
			masks = append(masks, test.Mask)
		}
	}
	return masks
}

// Mask is the whole condition.
func (f *Filter) Mask() *Expr { return And(f.Exprs()...) }

func (*Filter) Title() string { return "filter" }
func (f *Filter) Cost() int   { return f.Mask().Cost() }

func (f *Filter) Derive(in []*Schema) *Schema {
	out := in[0].Clone()
	for _, test := range Conjuncts(f.Mask()) {
		if !test.Is("notna") {
			continue
		}
		if name, ok := test.Args[0].Column(); ok && !name.IsLevel() && out.Has(name) {
			t, sorted := out.Type(name), out.SortedBy
			t.NotNull = true
			out = out.With(name, t)
			out.SortedBy = sorted
		}
	}
	return out
}

func (f *Filter) Requires(n *Node, out Required) []Required {
	required := out.Clone()
	for _, mask := range f.Exprs() {
		mask.Observe(n.In(), Seen{maskUse(mask), n}, n, &required)
	}
	return []Required{required}
}

func (f *Filter) Class(n *Node) Class {
	if class := crossRowClass(f.Mask(), n.In(), Col, false); class != nil {
		return class
	}
	return RowLocal{Cases: []Case{{When: f.Mask(), Cell: Col}}, Drops: true}
}

func (f *Filter) Hazards(n *Node, _ Required) []Hazard {
	var hazards []Hazard
	for _, mask := range f.Exprs() {
		hazards = append(hazards, mask.hazardsIn(n, n.In(), Seen{maskUse(mask), n})...)
	}
	if f.Brackets && f.Mask().TypeIn(n.In()).Dtype != "bool" {
		hazards = append(hazards, needsRow("with no rows, a mask of objects picks no columns")...)
	}
	return hazards
}

// crossRowClass is the class of a step whose expression looks beyond its own row, or else nil.
func crossRowClass(e *Expr, schema *Schema, cell func(Name) *Expr, keepsAll bool) Class {
	var barrier Barrier
	var keys []Name
	grouped := false
	e.Each(func(part *Expr) {
		switch {
		case part.Func != nil && !part.Func.Pure:
			barrier = impure(part.Func)
		case part.Form == Whole && part.Name == "":
			barrier.Why = "it uses a value that magicpush cannot follow"
		case part.Form == Whole:
			barrier.Why = part.Name + " looks at other rows"
		case part.Form == Window && grouped:
			keys = slices.DeleteFunc(slices.Clone(keys), func(key Name) bool { return !slices.Contains(part.Keys, key) })
		case part.Form == Window:
			keys, grouped = part.Keys, true
		}
	})
	switch {
	case barrier.Why != "":
		return barrier
	case !grouped:
		return nil
	case slices.ContainsFunc(keys, func(key Name) bool { return schema.Type(key).Kind == Category }):
		return Barrier{Why: unobservedCategories}
	}
	return PerGroup{Keys: keys, Cell: cell, KeepsAll: keepsAll}
}

// Selectivity guesses the share of rows that pass a mask.
func Selectivity(mask *Expr) float64 {
	return SelectivityWith(mask, func(*Expr) float64 { return 0.1 })
}

// SelectivityWith is Selectivity, given the share of rows whose value is in each table's set.
func SelectivityWith(mask *Expr, inSet func(*Expr) float64) float64 {
	switch {
	case mask.Is("isin") && mask.Args[1].Form == Members:
		return inSet(mask.Args[1])
	case mask.Size() > MaxExprSize && (mask.Is("&") || mask.Is("|")):
		return 0.45 // shared parts would be walked once for each path to them
	case mask.Is("&"):
		share := 1.0
		for _, arg := range mask.Args {
			share *= SelectivityWith(arg, inSet)
		}
		return share
	case mask.Is("|"):
		share := 0.0
		for _, arg := range mask.Args {
			share += SelectivityWith(arg, inSet)
		}
		return min(share, 1)
	case mask.Is("~"):
		return 1 - SelectivityWith(mask.Args[0], inSet)
	case mask.Is("isin") && mask.Args[1].Form == Collection:
		return min(0.1*float64(len(mask.Args[1].Args)), 0.5)
	case mask.Is("=="), mask.Is("isna"), mask.IsTextTest(), mask.Is("isin"):
		return 0.1
	case mask.Is("!="), mask.Is("notna"):
		return 0.9
	case mask.Is(">=") && mask.Args[1].Equal(Const(int64(ExactLimit))):
		return 0
	case mask.Equal(True):
		return 1
	}
	return 0.45
}
