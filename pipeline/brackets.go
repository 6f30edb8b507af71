package pipeline

// With no rows, frame[mask] takes a mask of another dtype than bool for a list of columns, and gives a frame with none.

// MayPickColumns reports whether that can happen to a mask over the result of n.
func MayPickColumns(mask *Expr, n *Node) bool {
	test, _ := Atom(mask)
	t := test.TypeIn(n.Schema)
	switch {
	case t.Logic == NALogic, test.Is("astype"), test.Form == Call && !Functions[test.Name].Passes, test.Form == Whole, test.Fixed():
		return false
	case test.Form == Apply, test.Is("map"):
		return true
	case test.Form != ColumnRef:
		return t.Dtype != "bool"
	}
	for {
		cell, input := n.cellOf(Name(test.Name))
		switch _, reads := n.Op.(*Read); {
		case reads:
			return t.Dtype != "bool"
		case cell == nil:
			return t.Dtype != "bool" || len(n.Funcs()) > 0
		case cell.Form != ColumnRef:
			return t.Dtype != "bool" && t.Logic == NaNLogic || MayPickColumns(cell, input)
		}
		test, n = cell, input
	}
}

// cellOf gives a column of n in terms of one of its inputs, or nil.
func (n *Node) cellOf(name Name) (*Expr, *Node) {
	switch class := n.Op.Class(n).(type) {
	case RowLocal:
		if len(class.Cases) == 1 {
			return class.Cases[0].Cell(name), n.Inputs[0]
		}
	case PerGroup:
		return class.Cell(name), n.Inputs[0]
	case *Pairing:
		if side, column, ok := class.Source([2]*Schema{n.Inputs[Left].Schema, n.Inputs[Right].Schema}, name); ok {
			return Col(column), n.Inputs[side]
		}
	case Barrier:
		if _, ok := n.Op.(*Slot); ok {
			return Col(name), n.Inputs[0]
		}
	}
	return nil, nil
}
