package derived

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
)

// statementAt finds the block in which a statement starts at an offset.
func (f *finder) statementAt(offset int) (block []python.Stmt, i int) {
	python.Walk(f.Module, func(n python.Node) bool {
		for _, body := range python.Blocks(n) {
			if at := slices.IndexFunc(body, func(s python.Stmt) bool { return s.Range().Start == offset }); at >= 0 {
				block, i = body, at
			}
		}
		return block == nil && n.Range().Start <= offset && offset < n.Range().End
	})
	return block, i
}

// assignment takes `name = value` apart.
func assignment(stmt python.Stmt) (name, value python.Expr) {
	if assign, ok := stmt.(*python.Assign); ok && len(assign.Targets) == 1 && python.IsDotted(assign.Targets[0]) {
		return assign.Targets[0], assign.Value
	}
	return nil, nil
}

// method takes `receiver.name(...)` apart.
func method(e python.Expr) (receiver python.Expr, name string) {
	if call, ok := e.(*python.Call); ok {
		if attribute, ok := call.Func.(*python.Attribute); ok {
			return attribute.Value, attribute.Attr
		}
	}
	return nil, ""
}

// narrowing is `frame = frame[mask]`, perhaps with loc, with a copy and under guards.
type narrowing struct {
	filter *python.Subscript
	mask   python.Expr
	// copy is the code behind the brackets, and length counts its statements.
	copy   string
	length int
}

// narrowingAt reads the first statements of a block. Its filter is nil if they are something else.
func (f *finder) narrowingAt(block []python.Stmt) (n narrowing) {
	if check, ok := block[0].(*python.If); ok && check.Else == nil {
		if n = f.narrowingAt(check.Body); n.length == len(check.Body) {
			f.HasCheck = true
			return narrowing{n.filter, n.mask, n.copy, 1}
		}
		return narrowing{}
	}
	name, value := assignment(block[0])
	if name == nil {
		return n
	}
	filtered, copies := value, ""
	if receiver, call := method(value); call == "copy" || call == "assign" {
		if copying := value.(*python.Call); len(copying.Args)+len(copying.Keywords) == 0 {
			filtered, copies = receiver, "."+call+"()"
		}
	}
	if filter, ok := filtered.(*python.Subscript); ok && f.isSameName(name, indexed(filter)) && mayBeMask(filter.Index) {
		return narrowing{filter, filter.Index, copies, 1}
	}
	if len(block) > 1 {
		if _, isGuard := block[1].(*python.If); isGuard {
			if n = f.narrowingAt(block[1:2]); n.filter != nil && f.isSameName(name, n.mask) {
				f.HasGuard = true
				return narrowing{n.filter, value, n.copy, 2}
			}
		}
	}
	return narrowing{}
}

func mayBeMask(index python.Expr) bool {
	switch index.(type) {
	case *python.Constant, *python.List, *python.Slice, *python.Tuple:
		return false
	}
	return true
}

func (f *finder) statements(block []python.Stmt, i int) bool {
	n := f.narrowingAt(block[i:])
	if n.filter == nil {
		return f.columnRows(block, i)
	}
	last := block[i+n.length-1]
	frame := f.code(indexed(n.filter))
	start := frame + " = " + frame + ".loc"
	f.probe = []python.Edit{replacement(f.Start, last.Range().End, start+"["+f.withoutWitnesses(n.mask)+"]"+n.copy)}
	f.Step, f.at = stepOf(n.filter), len(start)
	f.Removal = []python.Edit{f.withoutStatements(block, i, n.length)}
	return f.StandsAlone(last) && f.StartsLine(block[i])
}

// withoutStatements deletes the lines from the mark to the end of some statements, but for the user's comments.
func (f *finder) withoutStatements(block []python.Stmt, i, length int) python.Edit {
	comment, end := f.Mark.Comments[0], f.Line(block[i+length-1].Range().End).End
	start, cell := f.Line(comment.Start).Start, f.CellAt(end)
	endsCell := cell != nil && (i+length == len(block) || block[i+length].Range().Start > cell.End)
	isShown := false // in a notebook, an expression that comes to end its cell
	if endsCell && i > 0 {
		_, isShown = block[i-1].(*python.ExprStmt)
	}
	var lines []string
	for _, own := range usersComments(f.Document, python.Span{Start: WholeComment(f.Document, comment).End, End: end}) {
		lines = append(lines, f.Indent(f.Start)+own)
	}
	if length == len(block) || isShown {
		lines = append(lines, f.Indent(f.Start)+"pass")
	}
	switch {
	case lines != nil:
		return replacement(start, end, strings.Join(lines, f.Newline(start)))
	case cell != nil && end == cell.End && start > cell.Start:
		return replacement(f.Line(start-1).End, end, "")
	case end == len(f.Text) || cell != nil && end == cell.End:
		return replacement(start, end, "")
	}
	return replacement(start, end+len(f.Newline(end)), "")
}

// columnRows reads `needed = mask`, above the columns that are computed from `frame.loc[needed]`.
func (f *finder) columnRows(block []python.Stmt, i int) bool {
	name, mask := assignment(block[i])
	if name == nil || !f.StandsAlone(block[i]) {
		return false
	}
	frame := ""
	for _, stmt := range block[i+1:] {
		assign, ok := stmt.(*python.Assign)
		if !ok {
			break
		}
		own, edits := f.onAllRows(assign.Value, name)
		if edits == nil {
			break
		}
		frame, f.Removal, f.columns = own, append(f.Removal, edits...), append(f.columns, assign.Span)
	}
	start := f.code(name) + " = " + frame + ".loc"
	f.probe = append([]python.Edit{{Span: block[i].Range(), Text: start + "[" + f.code(mask) + "]"}}, f.Removal...)
	f.Step, f.at, f.Removal = -1, len(start), append(f.Removal, f.withoutStatements(block, i, 1))
	return frame != ""
}

// onAllRows takes the rows of a name out of a value, and the call that fills the others in.
func (f *finder) onAllRows(value, rows python.Expr) (frame string, edits []python.Edit) {
	python.Walk(value, func(n python.Node) bool {
		part, ok := n.(*python.Subscript)
		if !ok || indexed(part) == part.Value {
			return true
		}
		index, column := part.Index, ""
		if pair, ok := index.(*python.Tuple); ok && len(pair.Elts) == 2 {
			index, column = pair.Elts[0], "["+f.code(pair.Elts[1])+"]"
		}
		if f.isSameName(rows, index) {
			frame, edits = f.code(indexed(part)), append(edits, replacement(indexed(part).Outer().End, part.End,
				column))
		}
		return true
	})
	if receiver, call := method(value); edits != nil && call == "reindex" {
		edits = append(edits, replacement(receiver.Outer().End, value.Range().End, ""))
	}
	return frame, edits
}
