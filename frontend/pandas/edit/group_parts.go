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
	use := pycode.PartsToValue
	if s.Split.Records != nil {
		use = pycode.PartsToRecord
	}
	for _, part := range s.Split.Parts {
		use |= pycode.PartUses[part.How]
	}
	for _, step := range s.Split.Steps {
		if len(step.Args)+len(step.Keywords) > 0 {
			use |= pycode.PartSorted
		} else {
			use |= pycode.PartStep
		}
	}
	if s.Split.Wide {
		use |= pycode.PartEnds
	}
	helper, ok := w.useHelper(pycode.ApplyInParts[use], s.Call)
	_, method := s.parts()
	edits := []python.Edit{{Span: method, Text: "pipe"}, w.prependArgument(s.Call, helper)}
	split := &splitWriter{writer: w, Split: s.Split}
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
	return append(edits, body), ok
}

// asArguments writes the end of each(x, "method", arguments) for x.method(arguments).
func (w *writer) asArguments(call *python.Call) string {
	text := ", " + w.quote(call.Func.(*python.Attribute).Attr)
	for _, arg := range call.Args {
		text += ", " + w.Doc.Slice(arg.Range())
	}
	for _, keyword := range call.Keywords {
		text += ", " + w.Doc.Slice(keyword.Span)
	}
	return text + ")"
}

// keepShared rules out the split of a function that other code may call, and says why.
func (s *GroupCall) keepShared(script *Script) {
	var function python.Node
	if s.Transform != nil {
		function = s.Transform.Function
	} else if s.Split != nil {
		function = s.Split.Function
	}
	if definition, ok := function.(*python.FunctionDef); ok {
		if why := script.otherUse(definition); why != "" {
			s.Functions[0].Splits, s.Functions[0].Stays = false, why
		}
	}
}

// otherUse says what beside one call can get hold of a function, or is "".
func (s *Script) otherUse(definition *python.FunctionDef) string {
	uses := 0
	python.Walk(s.Doc.Module, func(n python.Node) bool {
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
	switch {
	case uses != 1:
		return "other code in this file names " + definition.Name + " too"
	case s.OthersMayName(definition.Name) && slices.Contains(s.Doc.Module.Body, python.Stmt(definition)):
		return "other files may call " + definition.Name
	case s.ListsNames:
		return "the script lists its variables, and so may reach " + definition.Name
	}
	return ""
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
		closing := python.Edit{Span: tail, Text: w.asArguments(step)}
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

func (w *splitWriter) lambda(lambda *python.Lambda) python.Edit {
	names, values := w.arguments()
	body := lambda.Body.Outer()
	finish := "lambda " + names + ": " + w.edited(body, w.second)
	return python.Edit{Span: body, Text: "(" + finish + ", " + strings.Join(values, ", ") + ")"}
}

// definition rewrites the statements of a function, each with the comments that lead up to it.
func (w *splitWriter) definition(definition *python.FunctionDef) (python.Edit, bool) {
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
	result := enclosed(w.Finish + ", " + strings.Join(values, ", "))
	text := first + newline + indent + "def " + w.Finish + "(" + names + "):" +
		w.indented(newline+strings.TrimLeft(second, "\r\n"), start) + newline + newline + indent + "return " + result
	return python.Edit{Span: python.Span{Start: from, End: at}, Text: text}, true
}
