package pipeline

import "slices"

// SortKey is one key of an order.
type SortKey struct {
	Column     Name
	Descending bool
	NullsFirst bool
}

// Sort orders the rows.
type Sort struct {
	Keys []SortKey
	// Stable is set when the script asks for a stable algorithm.
	Stable bool
}

func (*Sort) Title() string     { return "sort" }
func (*Sort) Cost() int         { return CostReshape }
func (*Sort) Class(*Node) Class { return eachRow(Col) }

func (s *Sort) Derive(in []*Schema) *Schema {
	out := in[0].Clone()
	out.SortedBy = &s.Keys[0]
	return out
}

// total reports whether no two rows can tie.
func (s *Sort) total(in *Schema) bool {
	for i := range in.Index {
		if !slices.ContainsFunc(s.Keys, func(key SortKey) bool { return key.Column == Level(i) }) {
			return false
		}
	}
	return in.UniqueLabels && in.Index != nil
}

func (s *Sort) Requires(n *Node, out Required) []Required {
	required := out.Clone()
	for _, key := range s.Keys {
		// The dtype picks the algorithm, and with it the order of ties.
		required.Require(UseShown, n, key.Column)
	}
	if s.total(n.In()) {
		required.Order = nil
	}
	return []Required{required}
}

func (s *Sort) Hazards(n *Node, out Required) []Hazard {
	if s.Stable || len(s.Keys) > 1 || s.total(n.In()) {
		return nil
	}
	return tieHazards(n, out, s.Keys[0].Column, "a sort on one key is unstable, so other rows decide the order of ties")
}

// tieHazards covers an order in which rows with an equal key may trade places.
func tieHazards(n *Node, out Required, key Name, why string) []Hazard {
	others := out.Clone()
	if kind := n.In().Type(key).Kind; !key.IsLevel() && kind != Unknown && kind != List {
		others.Set(key, Seen{})
	}
	if out.Order == nil || (others.Any().Use|others.Labels.Use)&UseValue == 0 {
		return nil
	}
	return []Hazard{{Property: Order, Why: why, SeenBy: out.Order, Input: AnyInput}}
}

// Head keeps the first rows of the table or of each group.
type Head struct {
	steady
	Count *Expr
	Keys  []Name
	// Observed is as in Grouping.
	Observed *bool
}

func (*Head) Title() string { return "head" }

func (h *Head) Cost() int { return min(len(h.Keys), 1) * CostReshape }

func (h *Head) Derive(in []*Schema) *Schema { return in[0] }

func (h *Head) Requires(n *Node, out Required) []Required {
	required := out.Clone()
	observeKeys(h.Keys, n.In(), n, &required)
	required.Order = n
	return []Required{required}
}

func (h *Head) Class(n *Node) Class {
	class := PerGroup{Keys: h.Keys, Cell: Col}
	if count, ok := h.Count.Value.(int64); ok && count >= 0 {
		class.Top = n.In().SortedBy
	}
	return class
}

// TopK is nlargest or nsmallest.
type TopK struct {
	Count *Expr
	Key   SortKey
}

func (t *TopK) Title() string {
	if t.Key.Descending {
		return "nlargest"
	}
	return "nsmallest"
}

func (*TopK) Cost() int           { return CostReshape }
func (t *TopK) Class(*Node) Class { return PerGroup{Cell: Col, Top: &t.Key} }

func (t *TopK) Derive(in []*Schema) *Schema {
	out := in[0].Clone()
	out.SortedBy = &t.Key
	return out
}

func (t *TopK) Requires(n *Node, out Required) []Required {
	required := out.Clone()
	required.Require(UseTyped, n, t.Key.Column)
	required.Order = n
	return []Required{required}
}

func (t *TopK) Hazards(n *Node, out Required) []Hazard {
	return tieHazards(n, out, t.Key.Column, t.Title()+" orders ties in another way once few rows are left")
}

// DropNulls is dropna on all columns, those added to a file later too.
type DropNulls struct {
	steady
	// All is how="all".
	All bool
}

func (*DropNulls) Title() string               { return "dropna" }
func (*DropNulls) Cost() int                   { return 0 }
func (*DropNulls) Derive(in []*Schema) *Schema { return in[0] }
func (*DropNulls) Class(*Node) Class           { return RowLocal{Cases: []Case{{Cell: Col}}, Drops: true} }

func (*DropNulls) Requires(n *Node, out Required) []Required {
	required := out.Clone()
	required.AddAll(Seen{UseRead, n})
	return []Required{required}
}

// Dedupe is drop_duplicates.
type Dedupe struct {
	steady
	// Subset is nil for all columns.
	Subset []Name
	// Keep is "first", "last" or "none".
	Keep string
}

func (*Dedupe) Title() string               { return "drop_duplicates" }
func (*Dedupe) Cost() int                   { return CostReshape }
func (*Dedupe) Derive(in []*Schema) *Schema { return in[0] }

func (d *Dedupe) Requires(n *Node, out Required) []Required {
	required := out.Clone()
	if d.Subset == nil {
		required.AddAll(Seen{UseShown, n})
	} else {
		required.Require(UseShown, n, d.Subset...)
	}
	if d.Keep != "none" && (d.Subset != nil || out.Labels.Use != 0) {
		required.Order = n
	}
	return []Required{required}
}

func (d *Dedupe) Class(n *Node) Class {
	class := PerGroup{Keys: d.Subset, Cell: Col}
	if d.Subset == nil {
		class.Keys = n.In().Names()
	}
	if d.Keep == "first" {
		class.Top = n.In().SortedBy
	}
	return class
}
