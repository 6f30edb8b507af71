package loops

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/pipeline/ops"
)

// scan is table[mask] or table.loc[mask, columns], where the mask compares some of the table's columns with keys.
type scan struct {
	code  *python.Subscript
	table python.Expr
	keys  []key
	// others are the remaining conjuncts.
	others []python.Expr
	byLoc  bool
	// columns is nil if all are taken.
	columns python.Expr
}

// key is column == value, where column is table[label] or table.label.
type key struct{ column, value python.Expr }

// rowsOf is the part of a subscript that picks rows.
func rowsOf(code *python.Subscript) python.Expr {
	if pair, ok := code.Index.(*python.Tuple); ok && len(pair.Elts) == 2 {
		return pair.Elts[0]
	}
	return code.Index
}

func conjuncts(mask python.Expr) []python.Expr {
	if both, ok := mask.(*python.BinOp); ok && both.Op == "&" {
		return append(conjuncts(both.Left), conjuncts(both.Right)...)
	}
	return []python.Expr{mask}
}

func isEquality(code python.Expr) bool {
	test, ok := code.(*python.Compare)
	return ok && slices.Equal(test.Ops, []string{"=="})
}

// label is the name of the key's column, if the script spells it out.
func (k key) label() (string, bool) {
	if attribute, ok := k.column.(*python.Attribute); ok {
		return attribute.Attr, true
	}
	return textOf(k.column.(*python.Subscript).Index)
}

func (f *file) isColumnOf(code, table python.Expr) bool {
	switch code := code.(type) {
	case *python.Attribute:
		return f.text(code.Value) == f.text(table) && !f.IsPandas(code.Attr) && python.IsASCII(f.text(code))
	case *python.Subscript:
		_, isText := textOf(code.Index)
		return f.text(code.Value) == f.text(table) && (isText || python.IsDotted(code.Index))
	}
	return false
}

// parseScan also gives what keeps a scan from being rewritten. It is nil for other subscripts.
func (f *file) parseScan(code *python.Subscript) (s *scan, why string) {
	s = &scan{code: code, table: code.Value}
	if lastName(code.Value) == "loc" && is[*python.Attribute](code.Value) {
		s.table, s.byLoc = code.Value.(*python.Attribute).Value, true
	}
	if pair, ok := code.Index.(*python.Tuple); ok {
		if !s.byLoc {
			return nil, ""
		}
		s.columns = pair.Elts[1]
	}
	if column, ok := s.table.(*python.Subscript); ok && f.isColumnOf(column, column.Value) {
		s.table, why = column.Value, "the mask selects from one column; select with .loc[mask, column] instead"
	}
	if !python.IsDotted(s.table) {
		return nil, ""
	}
	for _, test := range conjuncts(rowsOf(code)) {
		if k, ok := f.parseKey(test, s); ok {
			s.keys = append(s.keys, k)
		} else if s.others = append(s.others, test); !f.testsRows(test, s.table) {
			why = "another of its tests may not have the table's rows"
		}
	}
	part, isSlice := s.columns.(*python.Slice)
	switch {
	case len(s.keys) == 0:
		return nil, ""
	case isSlice && part.Lower == nil && part.Upper == nil && part.Step == nil:
		s.columns = nil
	case isSlice || s.columns != nil && (python.IsStarred(s.columns) || f.text(s.columns) == "None"):
		why = "its columns are not picked by name"
	}
	if f.holdsComment(code) || holds(code, always[*python.NamedExpr]) || f.isBoundToItsText(s) {
		why = noRoom
	}
	return s, why
}

// fieldsAround lists the fields of f-strings that hold code.
func (f *file) fieldsAround(code python.Node) (fields []*python.FormattedValue) {
	for ; !is[python.Stmt](code); code = f.parent[code] {
		if field, ok := code.(*python.FormattedValue); ok {
			fields = append(fields, field)
		}
	}
	return fields
}

// isBoundToItsText reports whether a scan stands in an f-string that shows its source, or that new quotes could end.
func (f *file) isBoundToItsText(s *scan) bool {
	return slices.ContainsFunc(f.fieldsAround(s.code), func(field *python.FormattedValue) bool {
		return strings.HasPrefix(strings.TrimSpace(f.doc.Text[field.Value.Outer().End:]), "=") ||
			slices.ContainsFunc(s.keys, func(k key) bool { return is[*python.Attribute](k.column) })
	})
}

func (f *file) parseKey(code python.Expr, s *scan) (key, bool) {
	if !isEquality(code) {
		return key{}, false
	}
	test := code.(*python.Compare)
	k := key{test.Left, test.Comparators[0]}
	if !f.isColumnOf(k.column, s.table) {
		k = key{k.value, k.column}
	}
	if !f.isColumnOf(k.column, s.table) || f.isColumnOf(k.value, s.table) {
		return k, false
	}
	// The keys go into a dict, so their labels must be known to differ.
	label, spelt := k.label()
	return k, all(s.keys, func(earlier key) bool {
		other, ok := earlier.label()
		return spelt && ok && other != label
	})
}

// testsRows reports whether code gives a truth value for each row of a table, in order.
func (f *file) testsRows(code, table python.Expr) bool {
	switch code := code.(type) {
	case *python.BinOp:
		return (code.Op == "&" || code.Op == "|") && f.testsRows(code.Left, table) && f.testsRows(code.Right, table)
	case *python.UnaryOp:
		// ~ makes -1 and -2 of the objects that a text method may give.
		return code.Op == "~" && f.testsRows(code.Operand, table) && !holds(code, func(c *python.Call) bool {
			method, ok := c.Func.(*python.Attribute)
			return ok && lastName(method.Value) == "str" && keyword(c, "na") == nil
		})
	case *python.Compare:
		return len(code.Ops) == 1 && strings.ContainsAny(code.Ops[0], "<>=") &&
			(f.hasRowsOf(code.Left, table) || f.hasRowsOf(code.Comparators[0], table))
	case *python.Call:
		method, ok := code.Func.(*python.Attribute)
		// The methods that compare would align a Series.
		return ok && testMethods[method.Attr] && len(method.Attr) > 2 && f.hasRowsOf(method.Value, table)
	}
	return false
}

// hasRowsOf reports whether code is a column of a table, or a part of each of its values.
func (f *file) hasRowsOf(code, table python.Expr) bool {
	if part, ok := code.(*python.Attribute); ok && !f.isColumnOf(code, table) {
		if inner, ok := part.Value.(*python.Attribute); ok && inner.Attr == "dt" {
			return f.isColumnOf(inner.Value, table)
		}
		return part.Attr == "str" && f.isColumnOf(part.Value, table)
	}
	return f.isColumnOf(code, table)
}

// isStoredInto reports whether code is the target of a store, or leads to one.
func (f *file) isStoredInto(code python.Expr) bool {
	e := &effects{}
	switch stmt := f.statementOf(code).(type) {
	case *python.Assign:
		e.store(stmt.Targets...)
	case *python.Delete:
		e.store(stmt.Targets...)
	case *python.AugAssign:
		e.store(stmt.Target)
	case *python.AnnAssign:
		e.store(stmt.Target)
	case *python.For:
		e.store(stmt.Target)
	}
	return slices.ContainsFunc(e.changes, func(c change) bool {
		return c.at.Range().Start == code.Range().Start && c.at.Range().Contains(code.Range())
	})
}

// sharing is the scans that one index serves.
type sharing struct {
	scans []*scan
	work  ops.Work
	lifetime
}

func (f *file) scans(filters []*python.Subscript) (found []Finding) {
	var groups []*sharing
	for _, code := range filters {
		s, why := f.parseScan(code)
		if s == nil {
			continue
		}
		life, work, unsteady := f.lifetimeOf(s)
		switch {
		case work == "":
			continue
		case f.isStoredInto(code):
			why = "it stores into the rows that it finds"
		case unsteady != "":
			why = unsteady
		}
		nested := slices.ContainsFunc(groups, func(g *sharing) bool {
			return slices.ContainsFunc(g.scans, func(outer *scan) bool { return outer.code.Contains(code.Span) })
		})
		at := slices.IndexFunc(groups, func(g *sharing) bool {
			return g.function == life.function && slices.Equal(g.starts, life.starts) &&
				f.indexName(g.scans[0]) == f.indexName(s)
		})
		switch {
		case why != "":
			found = append(found, advice(work, code, why))
		case nested: // the next round comes to it
		case at >= 0:
			groups[at].scans = append(groups[at].scans, s)
		default:
			groups = append(groups, &sharing{[]*scan{s}, work, life})
		}
	}
	for _, g := range groups {
		found = append(found, fixable(g.work, f.indexSite(g)))
	}
	return found
}

// indexName is the same for scans of the same columns of one table.
func (f *file) indexName(s *scan) string {
	name := f.text(s.table)
	for _, k := range s.keys {
		if label, ok := k.label(); ok {
			name += "\x00" + label
		} else {
			name += "\x01" + f.text(k.column)
		}
	}
	return name
}

func (f *file) indexSite(g *sharing) *edit.Repeat {
	s := g.scans[0]
	var use lookUpUse
	for _, s := range g.scans {
		use |= s.use()
	}
	site := &edit.Repeat{
		At: s.code, Helper: RowsWhere[use], Variable: strings.TrimLeft(lastName(s.table), "_") + "_index",
		Write: func(names edit.Names) (edits []python.Edit, lines []edit.Line) {
			const note = "  # caches where each key is; keys must not change"
			for _, start := range g.starts {
				if g.resets {
					lines = append(lines, edit.Line{Stmt: start, Text: names.Variable + ".clear()"})
				} else {
					lines = append(lines, edit.Line{Stmt: start, Text: names.Variable + " = {}" + note})
				}
			}
			if g.resets {
				lines = append(lines, edit.Line{Stmt: g.function, Text: names.Variable + " = {}" + note, Apart: true})
			}
			for _, s := range g.scans {
				edits = append(edits, f.lookUp(s, names)...)
			}
			return edits, lines
		},
	}
	if g.function != nil {
		site.Bound, site.Within = g.function.Name, f.doc.Module.Span // a call elsewhere would find no index
	}
	return site
}

func (s *scan) use() (use lookUpUse) {
	if len(s.keys) > 1 {
		use |= severalKeys
	}
	if s.others != nil {
		use |= otherTests
	}
	if s.byLoc {
		use |= someColumns
	}
	return use
}

// lookUp writes a scan as a call of the helper.
func (f *file) lookUp(s *scan, names edit.Names) []python.Edit {
	var parts []python.Span
	texts := []string{names.Helper + "(" + f.text(s.table) + ", {"}
	write := func(text string) { texts[len(texts)-1] += text }
	keep := func(span python.Span) { parts, texts = append(parts, span), append(texts, "") }
	for i, k := range s.keys {
		if i > 0 {
			write(", ")
		}
		if column, ok := k.column.(*python.Subscript); ok {
			write(f.text(column.Index) + ": ")
		} else {
			write(names.Quote(lastName(k.column)) + ": ")
		}
		keep(k.value.Outer())
	}
	write("}, " + names.Variable)
	for i, test := range s.others {
		if i == 0 {
			write(", also=")
		} else {
			write(" & ")
		}
		if len(s.others) == 1 {
			keep(test.Range())
		} else {
			keep(test.Outer())
		}
	}
	if s.columns != nil {
		write(", loc=")
		keep(s.columns.Outer())
	} else if s.byLoc {
		write(", loc=...")
	}
	write(")")
	return f.around(s.code.Span, parts, texts)
}

// queries names each query that a loop runs for another key.
func (f *file) queries(calls []*python.Call) (found []Finding) {
	for _, call := range calls {
		method, isMethod := call.Func.(*python.Attribute)
		nest := f.loopsAround(call)
		if !isMethod || !python.IsDotted(method.Value) || len(call.Args) == 0 || len(nest) == 0 ||
			f.turnsOf(nest) <= fewTurns {
			continue
		}
		text := f.text(call.Args[0])
		varies := strings.Contains(text, "@") || f.variesIn(call.Args[0], nest[0])
		if varies && strings.Contains(text, "==") && !f.variesIn(method.Value, nest[0]) &&
			f.library(method.Value) == "" {
			found = append(found, advice(f.workOf(nest), call,
				"query parses its test from text; write it as a mask instead"))
		}
	}
	return found
}

func (f *file) workOf(nest []python.Node) ops.Work {
	if slices.ContainsFunc(nest, f.goesByRow) {
		return ops.LookUps
	}
	return ops.KeyFilters
}
