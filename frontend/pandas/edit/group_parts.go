package edit

import (
	"cmp"
	"slices"
	"strings"

	"magicpush/frontend/pandas/grouped"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
)

// inParts has a helper run the function of an apply, and splits that function where it stands.
func (s *GroupCall) inParts(w *writer) ([]python.Edit, bool) {
	helper, ok := w.useHelper(pycode.ApplyInParts, s.Call)
	_, method := s.parts()
	edits := []python.Edit{{Span: method, Text: "pipe"}, w.prependArgument(s.Call, helper)}
	split := &splitWriter{writer: w, Split: s.Split}
	_, isLambda := s.Split.Function.(*python.Lambda)
	if !isLambda && w.onOneLine(s.Call) && w.overflows(s.Call.End, edits, 0) {
		edits[1].Text = w.lineBreak(s.Call.End, 1) + edits[1].Text
		edits = append(edits, insertion(s.Call.End-1, w.lineBreak(s.Call.End, 0)))
	}
	if !ok || !split.prepare() {
		return nil, false
	}
	edits = append(edits, insertion(s.Split.Param.End, ", "+s.Split.Each))
	if lambda, ok := s.Split.Function.(*python.Lambda); ok {
		return append(edits, split.lambda(lambda)), true
	}
	definition := s.Split.Function.(*python.FunctionDef)
	if definition.Returns != nil {
		edits = append(edits, python.Edit{Span: definition.Returns.Range(), Text: "tuple"})
	}
	body, ok := split.definition(definition)
	return append(edits, body), ok && w.hasOneUse(definition)
}

// hasOneUse reports whether nothing but one call can get hold of a function.
func (w *writer) hasOneUse(definition *python.FunctionDef) bool {
	uses := 0
	python.Walk(w.Doc.Module, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Name:
			if n.ID == definition.Name {
				uses++
			}
		case *python.Attribute:
			if n.Attr == definition.Name {
				uses++
			}
		case *python.Magic:
			uses += strings.Count(n.Args, definition.Name)
		}
		return true
	})
	shared := w.Imported && slices.Contains(w.Doc.Module.Body, python.Stmt(definition))
	return uses == 1 && !shared && !w.ListsNames
}

// splitWriter writes the two stages of a function.
type splitWriter struct {
	*writer
	*grouped.Split
	// first and second hold the edits within the code of each stage.
	first, second []python.Edit
}

// prepare lists the small edits. It fails if a comment would be lost, or a text indented.
func (w *splitWriter) prepare() (ok bool) {
	var dropped []python.Span
	for _, step := range w.Steps {
		method := step.Func.(*python.Attribute)
		tail := python.Span{Start: method.Value.Outer().End, End: step.End}
		dropped = append(dropped, tail)
		closing := python.Edit{Span: tail, Text: ", " + w.quote(method.Attr) + ")"}
		w.first = append(w.first, insertion(step.Start, w.Each+"("), closing)
	}
	for _, part := range w.Parts {
		for _, use := range part.Uses {
			dropped = append(dropped, use.Range())
			w.second = append(w.second, python.Edit{Span: use.Range(), Text: part.Name})
		}
	}
	for _, record := range w.Records {
		mapping := record.Args[0].Range()
		around := []python.Span{{Start: record.Start, End: mapping.Start}, {Start: mapping.End, End: record.End}}
		dropped = append(dropped, around...)
		w.second = append(w.second, python.Edit{Span: around[0]}, python.Edit{Span: around[1]})
	}
	ok = !slices.ContainsFunc(dropped, w.holdsComment)
	python.Walk(w.Function, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.ExprStmt:
			return false
		case *python.Constant, *python.JoinedStr:
			ok = ok && !strings.ContainsAny(w.Doc.Slice(n.Range()), "\r\n")
		}
		return true
	})
	return ok
}

// edited is the text of a span with those of some edits that lie in it.
func (w *splitWriter) edited(span python.Span, edits []python.Edit) string {
	edits = slices.DeleteFunc(slices.Clone(edits), func(edit python.Edit) bool { return !span.Contains(edit.Span) })
	slices.SortStableFunc(edits, func(a, b python.Edit) int {
		return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Span.End, b.Span.End))
	})
	var text strings.Builder
	at := span.Start
	for _, edit := range edits {
		text.WriteString(w.Doc.Text[at:edit.Span.Start] + edit.Text)
		at = edit.Span.End
	}
	return text.String() + w.Doc.Text[at:span.End]
}

// arguments gives the names of the parts, and the code that computes them.
func (w *splitWriter) arguments() (names string, values []string) {
	for _, part := range w.Parts {
		names += ", " + part.Name
		values = append(values, w.Each+"("+w.edited(part.Of.Range(), w.first)+", "+w.quote(part.How)+")")
	}
	return names[len(", "):], values
}

// tuple writes items one to a line, for code on the line of an offset.
func (w *splitWriter) tuple(offset int, items []string) string {
	newline, inner := w.lineBreak(offset, 0), w.lineBreak(offset, 1)
	return "(" + inner + strings.Join(items, ","+inner) + "," + newline + ")"
}

// indented moves all lines of some code but the first one level in.
func (w *splitWriter) indented(code string, offset int) string {
	lines := strings.SplitAfter(code, "\n")
	for i, line := range lines[1:] {
		if strings.TrimSpace(line) != "" {
			lines[i+1] = w.step(offset) + line
		}
	}
	return strings.Join(lines, "")
}

// dedentRecords takes back the level that `pd.Series(` gave a dict on a line of its own.
func (w *splitWriter) dedentRecords() {
	for _, record := range w.Records {
		mapping := record.Args[0].Range()
		extra, isDeeper := strings.CutPrefix(w.Doc.Indent(mapping.Start), w.Doc.Indent(record.Start))
		for at := mapping.Start; isDeeper && extra != "" && w.Doc.Line(at).End < mapping.End; {
			at = w.Doc.Line(at).End + len(w.Doc.Newline(at))
			inUse := slices.ContainsFunc(w.second, func(edit python.Edit) bool {
				return edit.Span.Start < at && at < edit.Span.End
			})
			if !inUse && strings.HasPrefix(w.Doc.Text[at:], extra) {
				w.second = append(w.second, deletion(at, at+len(extra)))
			}
		}
	}
}

// breakRecord gives each entry of a dict a line, if all of them do not fit on one behind some other code.
func (w *splitWriter) breakRecord(record *python.Call, behind int) {
	mapping := record.Args[0].(*python.Dict)
	if code := w.edited(mapping.Span, w.second); behind+len(code) > maxLine && !strings.Contains(code, "\n") {
		var entries []python.Span
		for i, key := range mapping.Keys {
			entries = append(entries, python.Span{Start: key.Outer().Start, End: mapping.Values[i].Outer().End})
		}
		w.second = append(w.second, w.itemsToLines(mapping.Start+1, entries, mapping.End-1, 1)...)
	}
}

func (w *splitWriter) lambda(lambda *python.Lambda) python.Edit {
	w.dedentRecords()
	names, values := w.arguments()
	body := lambda.Body.Outer()
	finish := "lambda " + names + ": "
	if len(w.Records) == 1 && w.Records[0] == lambda.Body {
		w.breakRecord(w.Records[0], len(w.lineBreak(body.Start, 1)+finish))
	}
	finish += w.indented(w.edited(body, w.second), body.Start)
	return python.Edit{Span: body, Text: w.tuple(body.Start, slices.Insert(values, 0, finish))}
}

// definition rewrites the statements of a function, each with the comments that lead up to it.
func (w *splitWriter) definition(definition *python.FunctionDef) (python.Edit, bool) {
	w.dedentRecords()
	for _, record := range w.Records {
		w.breakRecord(record, len(w.lineBreak(record.Start, 1)+"return "))
	}
	body := definition.Body
	if grouped.IsDocstring(body[0]) {
		body = body[1:]
	}
	start := body[0].Range().Start
	newline, indent := w.Doc.Newline(start), w.Doc.Indent(start)
	from := w.Doc.Line(start).Start - len(w.Doc.Newline(w.Doc.Line(start).Start-1))
	at := from
	var first, second string
	for _, stmt := range body {
		if !w.Doc.StartsLine(stmt) {
			return python.Edit{}, false
		}
		lines := python.Span{Start: at, End: w.Doc.Line(stmt.Range().End).End}
		if at = lines.End; slices.Contains(w.Columns, stmt) {
			first += w.edited(lines, w.first)
		} else {
			second += w.edited(lines, w.second)
		}
	}
	if first != "" {
		first += newline
	}
	names, values := w.arguments()
	if len(indent+"def "+w.Finish+"("+names+"):") > maxLine {
		names = strings.Trim(w.tuple(start, strings.Split(names, ", ")), "()")
	}
	values = slices.Insert(values, 0, w.Finish)
	result := strings.Join(values, ", ")
	if len(indent+"return "+result) > maxLine || strings.Contains(result, "\n") {
		result = w.tuple(start, values)
	}
	text := first + newline + indent + "def " + w.Finish + "(" + names + "):" +
		w.indented(newline+strings.TrimLeft(second, "\r\n"), start) + newline + newline + indent + "return " + result
	return python.Edit{Span: python.Span{Start: from, End: at}, Text: text}, true
}
