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

func (*Sort) Title() string   { return "sort" }
func (*Sort) Cost() int       { return CostReshape }
func (*Sort) Rule(*Node) Rule { return eachRow(Col) }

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

func (s *Sort) Sees(n *Node, out Sight) []Sight {
	sight := out.Clone()
	for _, key := range s.Keys {
		// The dtype picks the algorithm, and with it the order of ties.
		sight.Require(UseShown, n, key.Column)
	}
	if s.total(n.In()) {
		sight.Order = nil
	}
	return []Sight{sight}
}

func (s *Sort) Hazards(n *Node, out Sight) []Hazard {
	if s.Stable || len(s.Keys) > 1 || s.total(n.In()) {
		return nil
	}
	return tieHazards(n, out, s.Keys[0].Column, "a sort on one key is unstable, so other rows decide the order of ties")
}

// tieHazards covers an order in which rows with an equal key may trade places.
func tieHazards(n *Node, out Sight, key Name, why string) []Hazard {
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

func (h *Head) Sees(n *Node, out Sight) []Sight {
	sight := out.Clone()
	observeKeys(h.Keys, n.In(), n, &sight)
	sight.Order = n
	return []Sight{sight}
}

func (h *Head) Rule(n *Node) Rule {
	rule := PerGroup{Keys: h.Keys, Cell: Col}
	if count, ok := h.Count.Value.(int64); ok && count >= 0 {
		rule.Top = n.In().SortedBy
	}
	return rule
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

func (*TopK) Cost() int         { return CostReshape }
func (t *TopK) Rule(*Node) Rule { return PerGroup{Cell: Col, Top: &t.Key} }

func (t *TopK) Derive(in []*Schema) *Schema {
	out := in[0].Clone()
	out.SortedBy = &t.Key
	return out
}

func (t *TopK) Sees(n *Node, out Sight) []Sight {
	sight := out.Clone()
	sight.Require(UseTyped, n, t.Key.Column)
	sight.Order = n
	return []Sight{sight}
}

func (t *TopK) Hazards(n *Node, out Sight) []Hazard {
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
func (*DropNulls) Rule(*Node) Rule             { return RowLocal{Cases: []Case{{Cell: Col}}, Drops: true} }

func (*DropNulls) Sees(n *Node, out Sight) []Sight {
	sight := out.Clone()
	sight.AddAll(Seen{UseRead, n})
	return []Sight{sight}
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

func (d *Dedupe) Sees(n *Node, out Sight) []Sight {
	sight := out.Clone()
	if d.Subset == nil {
		sight.AddAll(Seen{UseShown, n})
	} else {
		sight.Require(UseShown, n, d.Subset...)
	}
	if d.Keep != "none" && (d.Subset != nil || out.Labels.Use != 0) {
		sight.Order = n
	}
	return []Sight{sight}
}

func (d *Dedupe) Rule(n *Node) Rule {
	rule := PerGroup{Keys: d.Subset, Cell: Col}
	if d.Subset == nil {
		rule.Keys = n.In().Names()
	}
	if d.Keep == "first" {
		rule.Top = n.In().SortedBy
	}
	return rule
}
