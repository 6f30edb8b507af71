package pipeline

import "slices"

// Source skips the steps above n that do nothing.
func (n *Node) Source() *Node {
	for n.Is(Idle | HoldsFilter) {
		n = n.Inputs[0]
	}
	return n
}

// CellOf gives a column of n in terms of one of its inputs, or nil.
func (n *Node) CellOf(name Name) (*Expr, *Node) {
	switch class := n.Op.Class(n).(type) {
	case RowLocal:
		if len(class.Cases) == 1 {
			return class.Cases[0].Cell(name), n.Inputs[0]
		}
	case PerGroup:
		return class.Cell(name), n.Inputs[0]
	case *Pairing:
		if side, column, ok := class.Source(n.Sides(), name); ok {
			return Col(column), n.Inputs[side]
		}
	case Barrier:
		if n.Is(HoldsFilter) {
			return Col(name), n.Inputs[0]
		}
	}
	return nil, nil
}

// Sides gives the schemas of the two inputs of a join.
func (n *Node) Sides() [2]*Schema { return [2]*Schema{n.Inputs[Left].Schema, n.Inputs[Right].Schema} }

// SideCell maps the columns of a join's result to one side. With acrossKeys, a key of the other side maps too.
func (j *Pairing) SideCell(n *Node, side int, acrossKeys bool) func(Name) *Expr {
	in := n.Sides()
	return func(name Name) *Expr {
		source, column, ok := j.Source(in, name)
		if ok && (source == side || j.Shared(name) && j.Preserves(side)) {
			return Col(column)
		}
		if i := slices.Index(j.Keys[source], column); ok && acrossKeys && i >= 0 {
			return Col(j.Keys[side][i])
		}
		return nil
	}
}

// CopiesFrom is the input whose column of the same name every result row of a step has, or -1.
func (n *Node) CopiesFrom(class Class, name Name) int {
	switch class := class.(type) {
	case *Pairing:
		side, column, ok := class.Source(n.Sides(), name)
		if ok && column == name && !class.Preserves(1-side) && !slices.Contains(class.Keys[side], name) {
			return side
		}
	case RowLocal:
		if len(class.Cases) == 1 && !class.Stacks {
			if cell := class.Cases[0].Cell(name); cell != nil && cell.Form == ColumnRef && cell.Name == string(name) {
				return 0
			}
		}
	}
	return -1
}

// ColumnAt is a column of one step's result.
type ColumnAt struct {
	Node *Node
	Name Name
}

// above lists the columns that a column is copied from, each of which has all its values.
func (k ColumnAt) above() (columns []ColumnAt) {
	join, ok := k.Node.Op.Class(k.Node).(*Pairing)
	if !ok {
		if source, input := k.Node.CellOf(k.Name); source != nil && source.Form == ColumnRef {
			columns = append(columns, ColumnAt{input, Name(source.Name)})
		}
		return columns
	}
	for side, input := range k.Node.Inputs {
		cell := join.SideCell(k.Node, side, join.How == "inner")(k.Name)
		if cell == nil || join.Preserves(1-side) {
			continue
		}
		own, t := join.SideCell(k.Node, side, false)(k.Name) != nil, input.Schema.Type(Name(cell.Name))
		if own || SameDtype(t, k.Node.Schema.Type(k.Name)) && (t.NotNull || t.NeverNone) {
			columns = append(columns, ColumnAt{input, Name(cell.Name)})
		}
	}
	return columns
}

const maxLineage = 200

// Lineage lists a column and all that it is copied from, the nearest first.
func (k ColumnAt) Lineage() []ColumnAt {
	columns := []ColumnAt{k}
	for i := 0; i < len(columns) && i < maxLineage; i++ {
		for _, source := range columns[i].above() {
			if !slices.Contains(columns, source) {
				columns = append(columns, source)
			}
		}
	}
	return columns
}

// FormerNames lists the other names that a column has had, before a rename or the suffix of a join.
func (k ColumnAt) FormerNames() (names []Name) {
	columns := []ColumnAt{k}
	for i := 0; i < len(columns) && i < maxLineage; i++ {
		at := columns[i]
		if at.Name != k.Name {
			names = Union(names, at.Name)
		}
		join, ok := at.Node.Op.Class(at.Node).(*Pairing)
		if !ok {
			columns = Union(columns, at.above()...)
			continue
		}
		for side, input := range at.Node.Inputs { // a side that may be padded counts too
			if cell := join.SideCell(at.Node, side, false)(at.Name); cell != nil {
				columns = Union(columns, ColumnAt{input, Name(cell.Name)})
			}
		}
	}
	return names
}

// Union appends the items that list lacks, without changing what list shares with others.
func Union[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}
