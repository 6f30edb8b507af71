package pandas

import (
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pandas/reader"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// readerSite is a call of a reader.
type readerSite struct {
	place
	call   *python.Call
	reader *reader.Call
	// written holds the code of each argument, which is nil for one that comes from * or **.
	written map[string]python.Expr
	// quiet is set when computing the arguments has no effect, so that one can be replaced.
	quiet bool
}

func (s *readerSite) key() siteKey { return siteKey{s.call, "reader"} }

// uniteColumns has a call that loads several files keep every column that any of them needs.
func (w *writer) uniteColumns(steps []*pipeline.Node) {
	var names, unused []pipeline.Name
	same := true
	for _, n := range steps {
		read := w.rewritten[n.ID].Op.(*ops.Read)
		if reader := n.Origin.(*readerSite).reader; read.Columns == nil || read.Except || read.SQL() || reader.Given(reader.Columns) {
			return
		}
		same = same && (names == nil || slices.Equal(names, read.Columns))
		names, unused = withNames(names, read.Columns), withNames(unused, read.Unused())
	}
	unused = slices.DeleteFunc(unused, func(name pipeline.Name) bool { return slices.Contains(names, name) })
	if slices.ContainsFunc(steps, func(n *pipeline.Node) bool {
		read := n.Op.(*ops.Read)
		return !read.Lenient && slices.ContainsFunc(names, func(name pipeline.Name) bool { return !read.Loads.Has(name) })
	}) {
		return
	}
	for _, n := range steps {
		step, united := *w.rewritten[n.ID], *w.rewritten[n.ID].Op.(*ops.Read)
		switch {
		case united.Pruning() != ops.Listing && !united.Loads.Open && !united.OneDtype && len(unused) > 0:
			united.Columns, united.Except = unused, true
		case !same:
			united.Columns, united.MayLack = names, true
		}
		step.Op, w.rewritten[n.ID] = &united, &step
	}
}

// withNames appends the names that a list lacks.
func withNames(list, names []pipeline.Name) []pipeline.Name {
	return append(list, slices.DeleteFunc(slices.Clone(names), func(name pipeline.Name) bool { return slices.Contains(list, name) })...)
}

func (s *readerSite) edits(w *writer, _, after *pipeline.Node) (edits []python.Edit, ok bool) {
	read := after.Op.(*ops.Read)
	if read.Columns == nil && read.Filter == nil {
		return nil, true
	}
	if read.SQL() {
		return s.wrapQuery(w, read)
	}
	printer := s.printer("", read.Loads)
	switch read.Pruning() {
	case ops.Skipping:
		return s.skipColumns(w, printer, read)
	case ops.Dropping:
		return s.dropColumns(w, printer, read)
	}
	var added []string
	set := func(parameter, code string) {
		if written, given := s.written[parameter]; !given {
			added = append(added, parameter+"="+code)
		} else if written != nil && s.quiet && python.Repeatable(written) && !w.holdsComment(written.Range()) {
			edits = append(edits, python.Edit{Span: written.Outer(), Text: w.wrappedAt(written.Range().Start, code)})
		} else {
			ok = false
		}
	}
	ok = true
	if read.Columns != nil {
		code, written := s.columns(printer, read)
		set(s.reader.Columns, code)
		ok = ok && written
	}
	if read.Filter != nil {
		code, written := s.filters(w, printer, read)
		set("filters", code)
		if !scalar.Is(s.reader.Args["engine"], "pyarrow") {
			set("engine", w.quote("pyarrow")) // the filters of fastparquet only skip row groups
		}
		edits, ok = append(edits, s.explainFilters(w, read)...), ok && written
	}
	if added != nil {
		more, written := s.append(w, added, 0)
		edits, ok = append(edits, more...), ok && written
	}
	return edits, ok && printer.Err == nil
}

// append adds arguments, and gives each argument its own line if the call gets long with what follows it.
func (s *readerSite) append(w *writer, added []string, following int) ([]python.Edit, bool) {
	edit, ok := w.addArguments(s.call, added...)
	line := w.doc.Line(s.call.Start)
	if last := w.doc.Line(edit.Span.Start); ok && last != line && (edit.Span.Start-last.Start+len(edit.Text) > maxLine || strings.ContainsAny(edit.Text, "\r\n")) {
		newline := w.doc.Newline(last.Start) + w.doc.Indent(last.Start)
		for i, argument := range added {
			added[i] = wrapped(argument, newline, w.step(last.Start))
		}
		return []python.Edit{insertion(edit.Span.Start, ","+newline+strings.Join(added, ","+newline))}, true
	}
	opening := s.call.Func.Outer().End + 1
	if !ok || line.End < s.call.End || line.End-line.Start+len(edit.Text)+following <= maxLine || edit.Span.Start != s.call.End-1 || w.doc.Text[opening-1] != '(' {
		return []python.Edit{edit}, ok
	}
	outer := w.doc.Newline(line.Start) + w.doc.Indent(line.Start)
	inner := outer + w.step(line.Start)
	for i, argument := range added {
		added[i] = wrapped(argument, inner, w.step(line.Start))
	}
	return []python.Edit{insertion(opening, inner), insertion(edit.Span.Start, ","+inner+strings.Join(added, ","+inner)+","+outer)}, true
}

// wrappedAt is wrapped for code on the line of an offset.
func (w *writer) wrappedAt(offset int, code string) string {
	start := w.doc.Line(offset).Start
	return wrapped(code, w.doc.Newline(start)+w.doc.Indent(start), w.step(start))
}

// itemBreak marks the places between the items of a long list at which a line may end.
const itemBreak = ", "

// listInComprehension cuts `[c for c in [...] if c in ...]` after its opening and before its condition.
var listInComprehension = regexp.MustCompile(`^([^\[]*\[)(c_* for c_* in \[.*\]) (if c_* (?:not )?in .*)\]$`)

// wrapped breaks `name=[...]` between its items. Only what the printer wrote outside quotes is split.
func wrapped(argument, newline, step string) string {
	open := strings.IndexAny(argument, "[{")
	if len(newline)+len(argument) <= maxLine || open < 0 || strings.ContainsAny(argument, "\r\n") {
		return argument
	}
	if match := listInComprehension.FindStringSubmatch(argument); match != nil {
		return match[1] + newline + step + wrapped(match[2], newline+step, step) + newline + step + match[3] + newline + "]"
	}
	var lines []string
	line, depth, quote := "", 0, byte(0)
	body := argument[open+1 : len(argument)-1]
	for start, i := 0, 0; i <= len(body); i++ {
		switch {
		case i == len(body) || quote == 0 && depth == 0 && strings.HasPrefix(body[i:], itemBreak):
			item := strings.TrimSpace(body[start:i]) + ","
			if line != "" && len(newline+step+line+item) >= maxLine {
				lines, line = append(lines, line), ""
			}
			line, start = strings.TrimPrefix(line+" "+item, " "), i+1
		case quote != 0 && body[i] == '\\':
			i++
		case quote != 0:
			if body[i] == quote {
				quote = 0
			}
		case body[i] == '"' || body[i] == '\'':
			quote = body[i]
		case strings.IndexByte("([{", body[i]) >= 0:
			depth++
		case strings.IndexByte(")]}", body[i]) >= 0:
			depth--
		}
	}
	return argument[:open+1] + newline + step + strings.Join(append(lines, line), newline+step) + newline + argument[len(argument)-1:]
}

func (s *readerSite) columns(printer *pycode.Printer, read *ops.Read) (string, bool) {
	names, c := slices.Concat(read.IndexColumns, read.Columns), s.in.loopVariable()
	numbered := slices.ContainsFunc(names, func(name pipeline.Name) bool { return !name.IsText() })
	// In a list an int counts columns. Only Excel's reader hands a function the int labels themselves.
	tested := !numbered || s.reader.Format == catalog.Excel && !s.reader.Headerless()
	own := s.reader.Given(s.reader.Columns)
	switch {
	case own && !python.IsDisplay(s.written[s.reader.Columns]):
		return "", false // the list has a name
	case read.Except && own:
		list, ok := s.exactList(printer, read, slices.Concat(read.IndexColumns, read.Derive(nil).Names()))
		return list, ok && !numbered && !read.Loads.Open
	case read.Except:
		list, ok := s.unusedList(printer, read)
		return "lambda " + c + ": " + c + " not in " + list, ok && tested
	case numbered && s.reader.Format == catalog.CSV && s.reader.Headerless() && !s.reader.Given("names") && !read.MayLack:
	case numbered, read.Lenient && (read.MayLack || read.Loads.Open || !own && s.keptNames(printer, read).items != nil):
		// A list of all of a file's names would misread rows that start with an index.
		list, ok := s.keptList(printer, read, names)
		return "lambda " + c + ": " + c + " in " + list, ok && tested && !own
	}
	return s.exactList(printer, read, names)
}

// explainFilters comments on the spellings that would puzzle a reader.
func (s *readerSite) explainFilters(w *writer, read *ops.Read) []python.Edit {
	var lines []string
	for _, literal := range pipeline.Literals(read.Filter) {
		var line string
		if test, _ := pipeline.Atom(literal); test.Is("isna") {
			line = "# The rows with a null are loaded too, since they decide the dtype of their column."
		} else if pycode.ListsBytes(read, test) {
			line = "# Bytes match text, and unlike text they do not raise on a column without values."
			if test.Args[1].Form == pipeline.Collection && test.Args[1].Any((*pipeline.Expr).IsNamed) {
				line += ` \xff matches none.`
			}
		}
		if line != "" && !slices.Contains(lines, line) && !strings.Contains(w.doc.Text, line) {
			lines = append(lines, line)
		}
	}
	if stmt := w.statementAround(s.call); stmt != nil && lines != nil {
		return []python.Edit{w.linesAt(stmt, false, lines)}
	}
	return nil
}

func (s *readerSite) filters(w *writer, printer *pycode.Printer, read *ops.Read) (string, bool) {
	own := [][]string{nil}
	if s.reader.Given("filters") {
		display, ok := s.written["filters"].(*python.List)
		if !ok {
			return "", false
		}
		lists := display.Elts
		if _, nested := lists[0].(*python.List); !nested {
			lists = []python.Expr{display}
		}
		own = nil
		for _, tests := range lists {
			tuples, ok := tests.(*python.List)
			if !ok || slices.ContainsFunc(tuples.Elts, func(e python.Expr) bool { _, ok := e.(*python.Tuple); return !ok }) {
				return "", false
			}
			own = append(own, nil)
			for _, tuple := range tuples.Elts {
				own[len(own)-1] = append(own[len(own)-1], w.doc.Slice(tuple.Range()))
			}
		}
	}
	var lists []string
	for _, theirs := range own {
		for _, ours := range printer.ParquetFilters(read) {
			ours = slices.DeleteFunc(ours, func(tuple string) bool { return slices.Contains(theirs, tuple) })
			lists = append(lists, "["+strings.Join(slices.Concat(theirs, ours), ", ")+"]")
		}
	}
	if len(lists) == 1 {
		return lists[0], true
	}
	return "[" + strings.Join(lists, ", ") + "]", len(lists) <= MaxUnrolled
}

func (s *readerSite) wrapQuery(w *writer, read *ops.Read) ([]python.Edit, bool) {
	code := s.written["sql"]
	query, _ := s.reader.Args["sql"].Text()
	if code == nil {
		return nil, false
	}
	selecting := *read
	if kept := s.keptNames(s.printer("", nil), read); read.Columns != nil && (kept.items != nil || kept.unspelt) {
		return nil, false
	}
	if read.Columns != nil {
		selecting.Columns = slices.Concat(read.IndexColumns, read.Columns)
	}
	span, before, after := code.Outer(), w.quote(catalog.SQLPrefix)+" + ", " + "+w.quote(pycode.SQLSuffix(&selecting))
	if !python.IsPrimary(code) {
		before, after = before+"(", ")"+after
	}
	if trimmed := strings.TrimRight(query, "; \t\r\n"); strings.Contains(query[len(trimmed):], ";") {
		query = trimmed
		after = strings.Replace(after, " + ", ".rstrip("+w.quote("; \t\r\n")+") + ", 1)
	}
	return []python.Edit{insertion(span.Start, before), insertion(span.End, after)}, !strings.Contains(query, ";") && !strings.Contains(query, "/*")
}
