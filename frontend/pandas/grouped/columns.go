package grouped

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// column is code that gives the same values on the whole table as on each group, once its steps across rows go
// through each. It is a Series, or with frame set some rows of the group.
type column struct {
	frame bool
	// rows is the same for two that have the same rows in the same order. It is "" for those of the group.
	rows string
	// name is a word for it.
	name string
	// masked is set when a group may have no row in it.
	masked bool
	isMask bool
	// plain rules out dtypes in which arithmetic on a long Series may be done in another way.
	plain bool
	// numbers is set when it is sure to hold numbers or bools, so that no aggregate of it raises.
	numbers bool
	// signed is set when it may hold -0.0, which min, max and sorting need not tell from 0.0.
	signed bool
	// padded is set when every group has a null in it.
	padded bool
	// times is set when it is known to hold those.
	times bool
}

func columnOfType(name string, t pipeline.Type) *column {
	return &column{
		name: name, isMask: t.Kind == pipeline.Bool && t.NotNull, signed: t.Rounded, times: t.Kind == pipeline.Time,
		plain: t.Plain && !t.MayBeObjects, numbers: t.Kind.Numeric() && !t.Guessed && !t.MayBeObjects && !t.MayBeNones,
	}
}

// columnOf reads such code, or returns nil.
func (s *splitter) columnOf(code python.Expr) *column {
	switch code := code.(type) {
	case *python.Name:
		if known := s.columns[code.ID]; known != nil {
			return new(*known)
		}
	case *python.Attribute:
		if accessor, ok := code.Value.(*python.Attribute); ok && accessor.Attr == "dt" && code.Attr == "days" {
			// Without a null, a group's days are ints.
			if of := s.seriesOf(accessor.Value); of != nil && of.padded {
				of.plain, of.numbers = true, true
				return of
			}
		}
		return s.selected(s.columnOf(code.Value), code)
	case *python.Subscript:
		return s.subscripted(code)
	case *python.UnaryOp:
		if of := s.seriesOf(code.Operand); of != nil && code.Op == "~" && of.isMask {
			return of
		}
	case *python.Compare:
		if len(code.Ops) == 1 && (mirrored[code.Ops[0]] != "" || code.Ops[0] == "!=") {
			return asMask(s.combined(code.Left, code.Comparators[0]))
		}
	case *python.BinOp:
		of := s.combined(code.Left, code.Right)
		switch {
		case of == nil:
		case words.In(code.Op, "& |") && of.isMask:
			return of
		case words.In(code.Op, "+ - * /") && of.plain:
			of.isMask, of.signed = false, of.signed || code.Op == "*" || code.Op == "/"
			return of
		}
	case *python.Call:
		return s.called(code)
	}
	return nil
}

func (s *splitter) seriesOf(code python.Expr) *column {
	if of := s.columnOf(code); of != nil && !of.frame {
		return of
	}
	return nil
}

func asMask(of *column) *column {
	if of == nil {
		return nil
	}
	return &column{rows: of.rows, name: of.name, masked: of.masked, isMask: true, plain: true, numbers: true}
}

// selected is a column of a frame, named by code.
func (s *splitter) selected(frame *column, code python.Expr) *column {
	if frame == nil || !frame.frame {
		return nil
	}
	t, ok := s.Column(code)
	if !ok {
		return nil
	}
	name := "column"
	if attribute, ok := code.(*python.Attribute); ok {
		name = attribute.Attr
	} else if text, ok := code.(*python.Subscript).Index.(*python.Constant); ok {
		name = text.Text
	}
	of := columnOfType(name, t)
	of.rows, of.masked = frame.rows, frame.masked
	return of
}

// subscripted reads x[column], x[mask], x.loc[mask] and x.loc[mask, column].
func (s *splitter) subscripted(code *python.Subscript) *column {
	table, rows := code.Value, code.Index
	var label python.Expr
	if loc, ok := table.(*python.Attribute); ok && loc.Attr == "loc" {
		table = loc.Value
		if pair, ok := rows.(*python.Tuple); ok && len(pair.Elts) == 2 {
			rows, label = pair.Elts[0], &python.Subscript{Index: pair.Elts[1]}
		}
	} else if of := s.selected(s.columnOf(table), code); of != nil {
		return of
	}
	of, mask := s.columnOf(table), s.seriesOf(rows)
	if of == nil || mask == nil || !mask.isMask || mask.rows != of.rows {
		return nil
	}
	of.rows, of.masked, of.padded = of.rows+"["+s.Doc.Slice(rows.Range())+"]", true, false
	if label != nil {
		return s.selected(of, label)
	}
	return of
}

// combined is what two operands have in common. One may be the same value for every group.
func (s *splitter) combined(left, right python.Expr) *column {
	a, b := s.seriesOf(left), s.seriesOf(right)
	switch {
	case a != nil && b != nil && a.rows == b.rows:
		a.isMask, a.plain, a.numbers = a.isMask && b.isMask, a.plain && b.plain, a.numbers && b.numbers
		a.signed, a.padded = a.signed || b.signed, false
		return a
	case a == nil && b != nil && s.isConstant(left):
		a = b
	case a == nil || !s.isConstant(right):
		return nil
	}
	a.isMask, a.padded = false, false
	return a
}

func (s *splitter) isConstant(code python.Expr) bool {
	switch code := code.(type) {
	case *python.Constant:
		return true
	case *python.Name:
		return s.bound[code.ID] == 0 && s.IsScalar(code.ID)
	case *python.UnaryOp:
		return s.isConstant(code.Operand)
	case *python.BinOp:
		return s.isConstant(code.Left) && s.isConstant(code.Right)
	}
	return false
}

// acrossRows lists the methods that go through each and give a Series.
var acrossRows = words.Of("sort_values diff shift")

// KeepsRows reports whether each gives a Series for a method, and not one value for each group.
func KeepsRows(method string) bool { return acrossRows[method] }

// sortedFrame finds x in x.sort_values(by), where by names columns, or is nil. It may also take ascending.
func sortedFrame(code python.Expr) python.Expr {
	receiver, name, call := method(code)
	if name != "sort_values" {
		return nil
	}
	by := slices.Clone(call.Args)
	for _, keyword := range call.Keywords {
		if flag, ok := keyword.Value.(*python.Constant); keyword.Name == "by" {
			by = append(by, keyword.Value)
		} else if keyword.Name != "ascending" || !ok || flag.Kind != python.BoolConstant {
			return nil
		}
	}
	if len(by) != 1 {
		return nil
	}
	if list, ok := by[0].(*python.List); ok {
		by = list.Elts
	}
	names := words.Set{}
	for _, key := range by {
		if text, ok := key.(*python.Constant); ok && text.Kind == python.TextConstant {
			names[text.Text] = true
		}
	}
	if len(names) != len(by) || len(by) == 0 {
		return nil
	}
	return receiver
}

func (s *splitter) called(code *python.Call) *column {
	if frame := sortedFrame(code); frame != nil {
		of := s.columnOf(frame)
		if of == nil || !of.frame || of.masked {
			return nil
		}
		of.rows = s.Doc.Slice(code.Range())
		return of
	}
	receiver, name, _ := method(code)
	if accessor, ok := receiver.(*python.Attribute); ok && accessor.Attr == "dt" && name == "total_seconds" {
		receiver = accessor.Value
	} else if name == "total_seconds" {
		return nil
	}
	of := s.seriesOf(receiver)
	if of == nil || len(code.Keywords) > 0 {
		return nil
	}
	varies := func(arg python.Expr) bool { return !s.isConstant(arg) }
	if len(code.Args) > 0 {
		list, isList := code.Args[0].(*python.List)
		if name == "isin" && isList && len(code.Args) == 1 && !slices.ContainsFunc(list.Elts, varies) ||
			words.In(name, "eq ne lt le gt ge between") && !slices.ContainsFunc(code.Args, varies) {
			return asMask(of)
		}
		return nil
	}
	switch {
	case words.In(name, "isna isnull notna notnull"):
		return asMask(of)
	case name == "abs" && of.plain:
		of.signed = false
	case name == "total_seconds":
		of.plain, of.numbers = true, true
	case name == "dropna":
		of.rows, of.masked, of.padded = s.Doc.Slice(code.Range()), true, false
	case !acrossRows[name] || of.masked || of.isMask:
		return nil
	case name != "sort_values":
		of.padded = true
	case of.signed:
		return nil
	default:
		of.rows = s.Doc.Slice(code.Range())
	}
	return of
}
