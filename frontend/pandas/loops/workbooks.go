package loops

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline/ops"
)

// opening is the reads of one workbook by some statements of one block, from the first of those to the last.
type opening struct {
	reads []*python.Call
	block []python.Stmt
}

func (f *file) workbooks(calls []*python.Call) (found []Finding) {
	calls = slices.DeleteFunc(slices.Clone(calls), func(call *python.Call) bool {
		return f.library(call.Func) != "pandas.read_excel" || !is[*python.Attribute](call.Func) ||
			len(call.Args) == 0 ||
			!f.isPath(call.Args[0], 0) || strings.ContainsAny(f.text(call.Args[0]), "\r\n") ||
			f.fieldsAround(call) != nil ||
			slices.ContainsFunc(call.Keywords, func(k *python.Keyword) bool {
				return k.Name == "" || words.In(k.Name, "storage_options engine_kwargs") ||
					k.Name == "engine" && !is[*python.Constant](k.Value)
			})
	})
	for len(calls) > 0 {
		call := calls[0]
		if book := f.openBookFor(call); book != nil {
			found, calls = append(found, fixable(ops.Openings, f.reuseSite(call, book))), calls[1:]
			continue
		}
		o, why := f.openingFrom(call, calls)
		switch {
		case why != "":
			found = append(found, advice(ops.Openings, call, why))
		case len(o.reads) > 1 || len(f.samePathLoops(call)) > 0:
			found = append(found, fixable(ops.Openings, f.openSite(o)))
		}
		calls = slices.DeleteFunc(calls, func(other *python.Call) bool { return slices.Contains(o.reads, other) })
	}
	return found
}

var pathMakers = words.Of("os.path.join os.path.abspath os.path.expanduser pathlib.Path builtins.str")

// isPath reports whether code names a file, and gives the same each time as long as its variables do.
func (f *file) isPath(code python.Expr, depth int) bool {
	switch code := code.(type) {
	case *python.Constant:
		return code.Kind == python.TextConstant
	case *python.JoinedStr, *python.BinOp:
		return !holds(code, func(call *python.Call) bool { return !pathMakers[f.library(call.Func)] }) &&
			!holds(code, always[*python.Subscript]) && python.Repeatable(code)
	case *python.Call:
		return pathMakers[f.library(code.Func)] && all(code.Args, func(arg python.Expr) bool {
			return python.IsDotted(arg) || f.isPath(arg, depth)
		})
	case *python.Name:
		if value := f.onlyValue(code); value != nil && depth < maxDepth && f.isPath(value, depth+1) {
			return true
		}
	}
	// Whatever else it is, it must not be an open workbook.
	return python.IsDotted(code) && !f.comesFromOthers(code) && !holds(f.doc.Module, func(call *python.Call) bool {
		return words.In(lastName(call.Func), "ExcelFile load_workbook open_workbook") &&
			!f.isOpenedApartFrom(call, code)
	})
}

// comesFromOthers reports whether another file may have given some code its value, as an argument or by an import.
func (f *file) comesFromOthers(code python.Expr) bool {
	outer := f.functionOf(code)
	for !is[*python.Module](outer) && !is[*python.Module](f.scopeOf(outer)) {
		outer = f.scopeOf(outer)
	}
	def, isFunction := outer.(*python.FunctionDef)
	class, isClass := outer.(*python.ClassDef)
	return isFunction && f.IsKept(def.Name) || isClass && f.IsKept(class.Name) || f.library(code) != ""
}

// isOpenedApartFrom reports whether the workbook that a call opens is not the value of some code.
func (f *file) isOpenedApartFrom(call *python.Call, code python.Expr) bool {
	return len(call.Args) > 0 && f.text(call.Args[0]) == f.text(code) && !slices.ContainsFunc(
		f.bindings[f.variableOf(rootOf(code).(*python.Name))],
		func(b binding) bool { return b.at.Range().Contains(call.Span) },
	)
}

func (f *file) engineOf(call *python.Call) string {
	if engine := keyword(call, "engine"); engine != nil {
		return ", engine=" + f.text(engine)
	}
	return ""
}

func (f *file) opensSame(a, b *python.Call) bool {
	same := f.text(a.Args[0]) == f.text(b.Args[0])
	if path, ok := textOf(a.Args[0]); ok {
		other, _ := textOf(b.Args[0])
		same = path == other
	}
	return same && f.engineOf(a) == f.engineOf(b) && f.functionOf(a) == f.functionOf(b) &&
		!holds(b.Args[0], func(name *python.Name) bool {
			return f.variableOf(name) != f.resolve(f.statementOf(a), name.ID)
		})
}

// samePathLoops lists the loops in all of whose turns a read has the same path.
func (f *file) samePathLoops(call *python.Call) []python.Node {
	nest := f.loopsAround(call)
	if at := slices.IndexFunc(nest, func(loop python.Node) bool {
		return f.variesIn(call.Args[0], loop) || sourcesOf(loop) == nil
	}); at >= 0 {
		return nest[:at]
	}
	return nest
}

// mayReplace says how running a statement may change which file a path means, or its content.
func (f *file) mayReplace(stmt python.Stmt, path python.Expr) string {
	e := f.effectsOf(stmt)
	switch {
	case e.writes != nil:
		return f.line(e.writes) + " may write the file between two reads"
	case e.unknown != nil:
		return f.line(e.unknown) + " runs code that may write the file between two reads"
	case f.variesIn(path, stmt) || slices.ContainsFunc(e.changes, func(c change) bool {
		field, ok := c.at.(*python.Attribute)
		return ok && holds(path, func(a *python.Attribute) bool { return a.Attr == field.Attr })
	}):
		return "the path may change between two reads"
	}
	return ""
}

// openingFrom takes as many of the later reads as can share the workbook of a first one.
func (f *file) openingFrom(call *python.Call, calls []*python.Call) (o opening, why string) {
	start, path := f.statementOf(call), call.Args[0]
	o = opening{reads: []*python.Call{call}, block: []python.Stmt{start}}
	nest := f.samePathLoops(call)
	if len(nest) > 0 {
		start = f.statementOf(nest[0])
		o.reads = slices.DeleteFunc(slices.Clone(calls), func(other *python.Call) bool {
			return other != call &&
				(!start.Range().Contains(other.Span) || !f.opensSame(call, other) || f.runsOutside(other, start))
		})
		if why = f.mayReplace(start, path); why == "" && !f.surelyRuns(call, start) {
			why = "the loop may never read it, and then the file need not exist"
		}
		if why == "" && (!f.takesLineAbove(start) || !f.takesLineBelow(start)) {
			why = noRoom
		}
		if o.block[0] = start; why != "" {
			return o, why
		}
	} else if !f.surelyRuns(call, start) || !f.takesLineAbove(start) || f.variesIn(path, start) {
		return o, ""
	}
	block, cell := f.blockOf(start), f.doc.CellAt(start.Range().Start)
	block = block[slices.Index(block, start):]
	for i, stmt := range block {
		if f.doc.CellAt(stmt.Range().Start) != cell || f.mayReplace(stmt, path) != "" || mayLeave(stmt) {
			break
		}
		more := slices.DeleteFunc(slices.Clone(calls), func(other *python.Call) bool {
			return !stmt.Range().Contains(other.Span) || slices.Contains(o.reads, other) ||
				!f.opensSame(call, other) || f.runsOutside(other, stmt)
		})
		if len(more) > 0 && f.takesLineBelow(stmt) {
			o.reads, o.block = append(o.reads, more...), block[:i+1]
		} else if len(more) > 0 {
			break
		}
	}
	return o, ""
}

// mayLeave reports whether control may pass over the statement that follows, other than by an error.
func mayLeave(stmt python.Stmt) bool {
	return holds(stmt, always[*python.Return]) ||
		!isLoop(stmt) && (holds(stmt, always[*python.Break]) || holds(stmt, always[*python.Continue]))
}

func (f *file) takesLineBelow(stmt python.Stmt) bool {
	shown, isExpression := stmt.(*python.ExprStmt)
	return f.doc.StandsAlone(stmt) && !mayLeave(stmt) && (!isExpression || !shown.Displayed)
}

// surelyRuns reports whether a statement makes a read whenever it runs, where its errors go to the same handlers.
func (f *file) surelyRuns(call *python.Call, stmt python.Stmt) bool {
	for inner := python.Node(call); inner != python.Node(stmt); inner = f.parent[inner] {
		switch outer := f.parent[inner].(type) {
		case *python.Attribute, *python.Subscript, *python.Call, *python.Keyword, *python.List, *python.Tuple,
			*python.Dict,
			*python.Assign, *python.AnnAssign, *python.ExprStmt:
		case *python.Comprehension:
			if len(outer.Clauses) > 1 || len(outer.Clauses[0].Ifs) > 0 || !f.hasItems(outer.Clauses[0].Iter, call) ||
				f.runsOutside(call, stmt) {
				return false
			}
		case *python.For:
			at := slices.IndexFunc(outer.Body, func(other python.Stmt) bool { return python.Node(other) == inner })
			if at < 0 || slices.ContainsFunc(outer.Body[:at], mayLeave) || !f.hasItems(outer.Iter, call) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// hasItems reports whether a loop has a turn, or runs over the sheets of the file that a read is about to open.
func (f *file) hasItems(source python.Expr, read *python.Call) bool {
	if count, known := f.lengthOf(source, 0); known {
		return count > 0
	}
	if value := f.onlyValue(source); value != nil {
		source = value
	}
	return holds(source, func(sheets *python.Attribute) bool {
		call, ok := sheets.Value.(*python.Call)
		return ok && sheets.Attr == "sheet_names" && len(call.Args) > 0 && f.opensSame(read, call)
	})
}

// openBookFor finds the variable that holds a read's workbook open already, or is nil.
func (f *file) openBookFor(read *python.Call) *python.Name {
	for n := python.Node(f.statementOf(read)); n != f.functionOf(read) && n != nil; n = f.parent[n] {
		stmt, ok := n.(python.Stmt)
		if !ok {
			continue
		}
		if f.mayReplace(stmt, read.Args[0]) != "" || f.runsOutside(read, stmt) {
			return nil
		}
		block := f.blockOf(stmt)
		for _, above := range slices.Backward(block[:slices.Index(block, stmt)+1]) {
			if book := f.bookOpenedBy(above, read, above == stmt); book != nil {
				return book
			}
			if f.mayReplace(above, read.Args[0]) != "" {
				return nil
			}
		}
	}
	return nil
}

// bookOpenedBy is the variable in which a statement above a read, or around it, puts the read's workbook for good.
func (f *file) bookOpenedBy(stmt python.Stmt, read *python.Call, around bool) *python.Name {
	var target, value python.Expr
	if with, ok := stmt.(*python.With); ok && around && len(with.Items) == 1 {
		target, value = with.Items[0].Target, with.Items[0].Context
	} else if assign, ok := stmt.(*python.Assign); ok && !around && len(assign.Targets) == 1 {
		target, value = assign.Targets[0], assign.Value
	}
	book, isName := target.(*python.Name)
	call, isCall := value.(*python.Call)
	if !isName || !isCall || f.library(call.Func) != "pandas.ExcelFile" || len(call.Args) != 1 ||
		!f.opensSame(call, read) ||
		!all(call.Keywords, func(k *python.Keyword) bool { return k.Name == "engine" }) {
		return nil
	}
	v, end := f.variableOf(book), read.End
	if nest := f.loopsAround(read); len(nest) > 0 {
		end = nest[len(nest)-1].Range().End
	}
	staysOpen := all(f.mentions[v], func(name *python.Name) bool {
		reader, isArgument := f.parent[name].(*python.Call)
		part, isAttribute := f.parent[name].(*python.Attribute)
		return name == book || name.Start > end && f.functionOf(name) == v.scope ||
			isAttribute && words.In(part.Attr, "sheet_names parse") ||
			isArgument && f.library(reader.Func) == "pandas.read_excel"
	})
	if !staysOpen || len(f.bindings[v]) != 1 || f.resolve(read, book.ID) != v || f.variesIn(read.Args[0], stmt) {
		return nil
	}
	return book
}

func (f *file) reuseSite(read *python.Call, book *python.Name) *edit.Repeat {
	return &edit.Repeat{At: read, Write: func(edit.Names) ([]python.Edit, []edit.Line) {
		return []python.Edit{{Span: read.Args[0].Outer(), Text: f.text(book)}}, nil
	}}
}

func (f *file) openSite(o opening) *edit.Repeat {
	read := o.reads[0]
	module, _ := strings.CutSuffix(f.text(read.Func), "read_excel")
	opens := module + "ExcelFile(" + f.text(read.Args[0]) + f.engineOf(read) + ")"
	write := func(names edit.Names) (edits []python.Edit, lines []edit.Line) {
		for _, read := range o.reads {
			edits = append(edits, python.Edit{Span: read.Args[0].Outer(), Text: names.Variable})
		}
		return edits, []edit.Line{
			{Stmt: o.block[0], Text: names.Variable + " = " + opens},
			{Stmt: o.block[len(o.block)-1], After: true, Text: names.Variable + ".close()"},
		}
	}
	return &edit.Repeat{At: read, Variable: "workbook", Write: write}
}
