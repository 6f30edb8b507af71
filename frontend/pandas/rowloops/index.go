package rowloops

import (
	"slices"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline/ops"
)

// index judges a for statement or a comprehension that counts through the rows of a frame and looks cells up in it.
// It gives nil for any other.
func (f *finder) index(node python.Node, over python.Expr) *Loop {
	frame := f.main.countedFrame(over)
	if frame == nil {
		return nil
	}
	in, loop := f.main, &Loop{Form: ops.IndexLoop, Node: node}
	owner, isFrame := in.owner(frame.ID, frame), false
	for _, read := range in.reads(frame.ID, owner) {
		if attribute, ok := in.parent(read).(*python.Attribute); ok && frameAttributes[attribute.Attr] {
			isFrame = true
		}
		if !node.Range().Contains(read.Span) || over.Range().Contains(read.Span) || f.claimed[read] ||
			in.outlives(read, in.scopeOf(node)) {
			continue
		}
		if use, first := f.lookUp(read, node); use != 0 {
			loop.Use, loop.Frames, loop.LookUps = loop.Use|uint16(use), append(loop.Frames, read),
				append(loop.LookUps, first)
			// The length of a dict of lists is not that of its lists.
			column, isSubscript := first.(*python.Subscript)
			_, measuredWhole := in.parent(frame).(*python.Call)
			isFrame = isFrame || f.IsFrame(first) || measuredWhole && isSubscript && isText(column.Index)
		}
	}
	if loop.Frames == nil || !isFrame {
		return nil
	}
	if loop.Why = f.whyFrameMayChange(node, frame); loop.Why == "" {
		for _, read := range loop.Frames {
			f.claimed[read] = true
		}
	}
	return loop
}

// frameAttributes tell a frame from the lists, dicts and arrays that loops also count through.
var frameAttributes = words.Of("loc iloc at iat columns iterrows groupby to_csv head reset_index sort_values")

// countedFrame is the variable whose rows a loop counts through, as in range(1, len(df)) and df.index, or nil.
func (f *file) countedFrame(over python.Expr) (frame *python.Name) {
	switch over := over.(type) {
	case *python.Attribute:
		if over.Attr == "index" || over.Attr == "values" && attributeName(over.Value) == "index" {
			return rootOf(over)
		}
	case *python.Subscript:
		if _, isSlice := over.Index.(*python.Slice); isSlice && attributeName(over.Value) == "index" {
			return rootOf(over)
		}
	case *python.Call:
		switch {
		case calleeName(over) == "range":
			for _, bound := range over.Args {
				if frame = f.measured(bound, true); frame != nil {
					break
				}
			}
		case words.In(calleeName(over), "tqdm enumerate reversed list") && len(over.Args) > 0:
			return f.countedFrame(over.Args[0])
		}
	}
	return frame
}

func attributeName(e python.Expr) string {
	if attribute, ok := e.(*python.Attribute); ok {
		return attribute.Attr
	}
	return ""
}

// measured is the variable whose length a number is computed from, or nil.
func (f *file) measured(e python.Expr, followsNames bool) *python.Name {
	switch e := e.(type) {
	case *python.Call:
		if len(e.Args) == 1 && calleeName(e) == "len" && attributeName(e.Args[0]) != "columns" {
			return rootOf(e.Args[0])
		}
	case *python.Subscript:
		if attributeName(e.Value) == "shape" && f.Slice(e.Index.Range()) == "0" {
			return rootOf(e)
		}
	case *python.BinOp:
		return f.measured(e.Left, followsNames)
	case *python.Name:
		if binders := f.bindersOf(e); followsNames && len(binders) == 1 && f.scopeOf(binders[0]) == f.scopeOf(e) {
			return f.measured(f.assigned(binders[0]), false)
		}
	}
	return nil
}

// lookUp tells how a frame is read for one cell in a turn of a loop, or gives 0. It also returns the first subscript.
func (f *finder) lookUp(frame *python.Name, loop python.Node) (pycode.CellUse, python.Node) {
	in := f.main
	switch user := in.parent(frame).(type) {
	case *python.Subscript:
		if user.Value == python.Expr(frame) && in.mayNameColumn(user.Index) && in.readsCellOf(user, loop) {
			return in.columnUse(user), user
		}
	case *python.Attribute:
		use := indexers[user.Attr]
		if use == 0 {
			if !f.IsFrameAttribute(user.Attr) && in.readsCellOf(user, loop) {
				return in.columnUse(user) | pycode.CellByAttribute, user
			}
			break
		}
		cell := in.subscriptOf(user)
		if cell == nil {
			break
		}
		if pair, ok := cell.Index.(*python.Tuple); ok && len(pair.Elts) == 2 && in.isRowNumber(pair.Elts[0], loop) {
			_, isConstant := pair.Elts[1].(*python.Constant)
			if isConstant || python.IsName(pair.Elts[1]) && user.Attr[0] == 'i' ||
				!in.namesNoColumn(pair.Elts[1]) {
				return use, cell
			}
		} else if words.In(user.Attr, "loc iloc") && in.isRowNumber(cell.Index, loop) {
			if ofRow := f.rowLookUps(cell, loop); ofRow != 0 {
				return use | ofRow, cell
			}
		}
	}
	return 0, nil
}

var indexers = map[string]pycode.CellUse{
	"loc": pycode.CellByLoc, "at": pycode.CellByAt, "iloc": pycode.CellByIloc, "iat": pycode.CellByIat,
}

func (f *file) columnUse(column python.Expr) pycode.CellUse {
	if _, byIndexer := f.parent(column).(*python.Attribute); byIndexer {
		return pycode.CellOfColumn | pycode.CellByIndexer
	}
	return pycode.CellOfColumn
}

// mayNameColumn reports whether a key is a text, or a variable that is not known to hold anything else.
func (f *file) mayNameColumn(key python.Expr) bool {
	return isText(key) || python.IsDotted(key) && !f.namesNoColumn(key)
}

// subscriptOf is the subscript that reads an item of some code, or nil.
func (f *file) subscriptOf(e python.Expr) *python.Subscript {
	if item, ok := f.parent(e).(*python.Subscript); ok && item.Value == e && !f.isTarget(item) {
		return item
	}
	return nil
}

func (f *file) readsCellOf(column python.Expr, loop python.Node) bool {
	if indexer, ok := f.parent(column).(*python.Attribute); ok && words.In(indexer.Attr, "loc iloc") {
		column = indexer
	}
	cell := f.subscriptOf(column)
	return cell != nil && f.isRowNumber(cell.Index, loop)
}

// rowLookUps tells how the cells of a row are read, at once or through a variable, or gives 0 if more is.
func (f *finder) rowLookUps(row *python.Subscript, loop python.Node) pycode.CellUse {
	in, check := f.main, &rowCheck{finder: f}
	switch user := in.parent(row).(type) {
	case *python.Attribute:
		check.attribute(in, user)
	case *python.Subscript:
		if check.cell(in, user); user.Value != python.Expr(row) {
			return 0
		}
	case *python.Assign:
		name, isName := user.Targets[0].(*python.Name)
		stmt, isFor := loop.(*python.For)
		if !isName || !isFor || len(user.Targets) > 1 || f.isKept(name) || in.owner(name.ID, name) != in.scopeOf(stmt) {
			return 0
		}
		scope := in.scopeOf(stmt)
		reads := slices.DeleteFunc(in.reads(name.ID, scope), func(read *python.Name) bool {
			return !in.mayReach(stmt, read)
		})
		// Its cells are fetched when asked for, so no code may ask after the loop, or in a later run of it.
		if slices.ContainsFunc(reads, func(read *python.Name) bool {
			return !stmt.Contains(read.Span) || !in.hides(name, stmt, read)
		}) {
			return 0
		}
		check.variable(in, name.ID, scope, reads)
	default:
		return 0
	}
	switch {
	case check.why != "" || check.use&^(pycode.RowKey|pycode.RowAttribute) != 0:
		return 0
	case check.use&pycode.RowAttribute != 0:
		return pycode.CellOfRow | pycode.CellByAttribute
	}
	return pycode.CellOfRow
}

// isRowNumber reports whether a key is a variable of a loop, or that plus or minus something.
func (f *file) isRowNumber(key python.Expr, loop python.Node) bool {
	switch key := key.(type) {
	case *python.BinOp:
		return (key.Op == "+" || key.Op == "-") && (f.isRowNumber(key.Left, loop) || f.isRowNumber(key.Right, loop))
	case *python.Name:
		return slices.ContainsFunc(f.bindersOf(key), func(binder python.Node) bool {
			stmt := f.parent(binder)
			if pair, ok := stmt.(*python.Tuple); ok {
				stmt = f.parent(pair)
			}
			switch stmt.(type) {
			case *python.For, *python.Clause:
				return loop.Range().Contains(binder.Range())
			}
			return false
		})
	}
	return false
}
