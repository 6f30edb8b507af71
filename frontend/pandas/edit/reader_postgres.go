package edit

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pandas/reader"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// serverEdit wraps the query of one call, whose arguments each get a line.
type serverEdit struct {
	*Reader
	w       *writer
	printer *pycode.Printer
	// outer starts a line of the statement, and inner one of an argument.
	outer, inner string
	// params are the entries that the call's parameters gain, and bound their names.
	params, bound []string
	failed        bool
}

func (s *Reader) wrapServerQuery(w *writer, read *ops.Read) ([]python.Edit, bool) {
	line := w.Doc.Line(s.Call.Start)
	e := &serverEdit{Reader: s, w: w, printer: w.printer(s.At, "", read.Loads)}
	e.outer = w.Doc.Newline(line.Start) + w.Doc.Indent(line.Start)
	e.inner = e.outer + w.step(line.Start)
	kept := s.keptNames(w, e.printer, read)
	if read.Columns != nil && (kept.items != nil || kept.unspelt) {
		return nil, false // SQL text cannot read the name
	}
	wrapper := pycode.PostgresWrapper{Read: read, Bind: e.bind, Width: w.Style.Width - len(e.inner) - len(w.step(line.Start))}
	before, after := wrapper.Lines()
	edits := e.breakArguments()
	var added []string
	mark := ""
	if read.Filter != nil {
		mark = w.markAt(s.Call)
	}
	if s.Reader.OfTable() {
		edits = append(edits, python.Edit{Span: s.Call.Func.Outer(), Text: e.helper(pycode.ReadTablePart)})
		added = []string{mark + "query=" + e.block(slices.Concat(before, []string{"SELECT * FROM " + catalog.TableMark}, after))}
		added = append(added, e.tableDates(read, wrapper.Loaded())...)
	} else {
		edits = append(edits, e.wrap(mark+e.block(before), e.block(after))...)
	}
	if own, given := s.Written["params"]; e.params != nil && !given {
		added = append(added, "params={"+strings.Join(e.params, ", ")+"}")
	} else if e.params != nil && own == nil {
		return nil, false
	} else if _, isDisplay := own.(*python.Dict); e.params != nil && isDisplay {
		edits = append(edits, insertion(own.Range().Start+1, strings.Join(e.params, ", ")+", "))
	} else if e.params != nil {
		opening, closing := "{**", ", "+strings.Join(e.params, ", ")+"}"
		if !python.IsPrimary(own) {
			opening, closing = opening+"(", ")"+closing
		}
		edits = append(edits, insertion(own.Outer().Start, opening), insertion(own.Outer().End, closing))
	}
	edits = append(edits, e.close(added)...)
	encodable := w.Doc.CanEncode(strings.Join(slices.Concat(before, after), ""))
	return joinInsertions(edits), !e.failed && e.printer.Err == nil && encodable
}

// joinInsertions makes one edit of those that insert at the same place, in their order.
func joinInsertions(edits []python.Edit) (joined []python.Edit) {
	for _, edit := range edits {
		if i := slices.IndexFunc(joined, func(other python.Edit) bool { return other.Span == edit.Span }); i >= 0 {
			joined[i].Text += edit.Text
		} else {
			joined = append(joined, edit)
		}
	}
	return joined
}

func (e *serverEdit) arguments() (spans []python.Span) {
	for _, arg := range e.Call.Args {
		spans = append(spans, arg.Outer())
	}
	for _, keyword := range e.Call.Keywords {
		spans = append(spans, keyword.Span)
	}
	slices.SortFunc(spans, func(a, b python.Span) int { return a.Start - b.Start })
	return spans
}

// breakArguments starts a line before each argument that does not start one.
func (e *serverEdit) breakArguments() (edits []python.Edit) {
	for _, span := range e.arguments() {
		start := e.w.Doc.Line(span.Start).Start
		if before := strings.TrimRight(e.w.Doc.Text[start:span.Start], " \t"); before != "" {
			gap := python.Span{Start: start + len(before), End: span.Start}
			edits = append(edits, python.Edit{Span: gap, Text: e.inner})
		}
	}
	return edits
}

// close adds arguments, and gives the closing parenthesis a line if it has none.
func (e *serverEdit) close(added []string) []python.Edit {
	spans := e.arguments()
	end, text := spans[len(spans)-1].End, ""
	for _, argument := range added {
		text += "," + e.inner + argument
	}
	if end == e.Call.End-1 {
		text += "," + e.outer
	}
	if text == "" {
		return nil
	}
	return []python.Edit{insertion(end, text)}
}

// block writes lines of SQL as one string, which starts and ends with a line break.
func (e *serverEdit) block(lines []string) string {
	text := strings.ReplaceAll(strings.Join(lines, "\n"), `\`, `\\`)
	return `"""` + strings.ReplaceAll("\n"+text+"\n", "\n", e.inner) + `"""`
}

// wrap puts two strings around the script's own query.
func (e *serverEdit) wrap(before, after string) []python.Edit {
	code := e.Written["sql"]
	if code == nil {
		e.failed = true
		return nil
	}
	query, inText, _ := e.Reader.Reader.Query()
	var open, suffix, shut string
	call, ok := code.(*python.Call)
	if inText && ok && len(call.Args) == 1 && isTextFunction(e.w.Doc.Slice(call.Func.Range())) {
		code = call.Args[0]
	} else if inText {
		open, suffix, shut = e.printer.Name(reader.TextFunction)+"(", ".text", ")"
	}
	if strings.HasSuffix(strings.TrimSpace(query), ";") {
		suffix += ".rstrip(" + e.w.quote("; \t\r\n") + ")"
	}
	before, after = open+before+e.inner+"+ ", suffix+e.inner+"+ "+after+shut
	if _, starred := code.(*python.Starred); starred {
		e.failed = true
	} else if !python.IsPrimary(code) {
		before, after = before+"(", ")"+after
	}
	return []python.Edit{insertion(code.Outer().Start, before), insertion(code.Outer().End, after)}
}

var isTextFunction = regexp.MustCompile(`^(\w+\.)*text$`).MatchString

func (e *serverEdit) helper(helper *pycode.Helper) string {
	name, ok := e.w.useHelper(helper, e.Call)
	e.failed = e.failed || !ok
	return name
}

var notInParameterName = regexp.MustCompile(`\W`)

// bind adds a parameter that is named after its column.
func (e *serverEdit) bind(column pipeline.Name, value *pipeline.Expr, helpers ...*pycode.Helper) string {
	query, inText, _ := e.Reader.Reader.Query()
	own := e.Reader.Reader.Args["params"]
	isTaken := func(name string) bool {
		return slices.Contains(e.bound, name) || strings.Contains(query, ":"+name) ||
			own != nil && own.Any(func(part *pipeline.Expr) bool { return part.Value == name })
	}
	stem := notInParameterName.ReplaceAllString(string(column), "_")
	name := stem
	for i := 2; isTaken(name); i++ {
		name = stem + "_" + strconv.Itoa(i)
	}
	code := e.printer.Print(value).Text
	for _, helper := range helpers[1:] {
		code += ", " + e.helper(helper)
	}
	e.bound = append(e.bound, name)
	e.params = append(e.params, e.w.quote(name)+": "+e.helper(helpers[0])+"("+code+")")
	if inText {
		return ":" + name
	}
	return "%(" + name + ")s"
}

// tableDates writes the argument by which a query converts times as read_sql_table does.
func (e *serverEdit) tableDates(read *ops.Read, columns []catalog.Column) []string {
	e.failed = e.failed || !e.Reader.Reader.OnlyNamesTable()
	var entries []string
	for _, column := range columns {
		// The search has let only unused columns of other types stand beside a filter.
		e.failed = e.failed || !read.Stored[pipeline.Name(column.Name)].Witnessed && read.Filter == nil
		if column.Zone != "" {
			utc := "{" + e.w.quote("utc") + ": True, " + e.w.quote("errors") + ": " + e.w.quote("coerce") + "}"
			entries = append(entries, e.w.quote(column.Name)+": "+utc)
		} else if column.Kind == pipeline.Time {
			entries = append(entries, e.w.quote(column.Name)+": None")
		}
	}
	if entries == nil {
		return nil
	}
	return []string{"parse_dates={" + strings.Join(entries, ", ") + "}"}
}
