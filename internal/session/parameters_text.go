package session

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
)

// This file writes new parameters, their arguments, and the code that runs only when they are given.

// maxRepeated bounds the statements that stand twice, with and without the new parameters.
const maxRepeated = 2

// functionNamed is the one top-level definition of a name, or nil.
func functionNamed(doc *python.Document, name string) (found *python.FunctionDef) {
	for _, stmt := range doc.Module.Body {
		if f, ok := stmt.(*python.FunctionDef); ok && f.Name == name {
			if found != nil {
				return nil
			}
			found = f
		}
	}
	return found
}

func withParameters(doc *python.Document, f *python.FunctionDef, names []string) ([]python.Edit, bool) {
	if f == nil || !doc.StartsLine(f.Body[0]) {
		return nil, false
	}
	opening := f.Start + strings.IndexByte(doc.Slice(f.Span), '(') + 1
	end, added := opening, []string{"*"}
	for _, param := range f.Params {
		if end = param.End; param.Default != nil {
			end = param.Default.Outer().End
		}
		switch param.Kind {
		case python.VarKeyword, python.PositionalOnly:
			return nil, false
		case python.VarPositional, python.KeywordOnly:
			added = nil
		}
	}
	for _, name := range names {
		added = append(added, name+"=None")
	}
	return appended(doc, python.Span{Start: opening, End: end}, added),
		!strings.Contains(doc.Text[f.Start:opening], "[")
}

func withArguments(doc *python.Document, span python.Span, arguments []string) ([]python.Edit, bool) {
	var call *python.Call
	python.Walk(doc.Module, func(n python.Node) bool {
		if found, ok := n.(*python.Call); ok && found.Span == span {
			call = found
		}
		_, isText := n.(*python.JoinedStr)
		return call == nil && !isText
	})
	if call == nil || doc.Text[call.Func.Outer().End] != '(' {
		return nil, false
	}
	opening := call.Func.Outer().End + 1
	end := opening
	for _, arg := range call.Args {
		end = max(end, arg.Outer().End)
	}
	for _, keyword := range call.Keywords {
		end = max(end, keyword.End)
	}
	// A generator may share the call's parentheses.
	return appended(doc, python.Span{Start: opening, End: end}, arguments), end < call.End
}

// appended adds items to a list in parentheses, each on a line of its own if the last has one.
func appended(doc *python.Document, list python.Span, items []string) []python.Edit {
	end, separator := list.End, ", "
	if doc.Line(end).Start > list.Start && strings.HasPrefix(doc.Text[end:], ","+doc.Newline(end)) {
		separator = "," + doc.Newline(end) + doc.Indent(end)
	}
	text := strings.Join(items, separator)
	if end > list.Start {
		text = separator + text
	}
	return []python.Edit{{Span: python.Span{Start: end, End: end}, Text: text}}
}

// guardedChange is an edit of before that runs a function's changed statements when its new parameters are given,
// and the old ones when they are not. It fails if anything else differs.
func guardedChange(before, after *python.Document, function string, names []string, step string) (python.Edit, bool) {
	old, made := functionNamed(before, function).Body, functionNamed(after, function).Body
	same := func(a, b python.Stmt) bool { return before.Slice(a.Range()) == after.Slice(b.Range()) }
	indent, start := before.Indent(old[0].Range().Start), 0
	for start < min(len(before.Text), len(after.Text)) && before.Text[start] == after.Text[start] {
		start++
	}
	for len(old) > 0 && len(made) > 0 && same(old[0], made[0]) {
		old, made = old[1:], made[1:]
	}
	for len(old) > 0 && len(made) > 0 && same(old[len(old)-1], made[len(made)-1]) {
		old, made = old[:len(old)-1], made[:len(made)-1]
	}
	if len(made) == 0 || len(old) > maxRepeated || !after.StartsLine(made[0]) {
		return python.Edit{}, false
	}
	// The comments above the new code go with it.
	start = after.Line(min(start, made[0].Range().Start)).Start
	newline := after.Newline(start)
	if !strings.HasPrefix(after.Text[start:], indent) || !isOnlyComments(after.Text[start:made[0].Range().Start]) {
		start = after.Line(made[0].Range().Start).Start
		for above := after.Line(max(start-len(newline), 0)); isOnlyComments(after.Slice(above)) &&
			strings.Contains(after.Slice(above), "#"); {
			start, above = above.Start, after.Line(above.Start-len(newline))
		}
	}
	end := min(after.Line(made[len(made)-1].Range().End).End+len(newline), len(after.Text))
	oldEnd := len(before.Text) - (len(after.Text) - end)
	if oldEnd < start || before.Text[:start] != after.Text[:start] || before.Text[oldEnd:] != after.Text[end:] {
		return python.Edit{}, false
	}
	with, without := after.Text[start:end], before.Text[start:oldEnd]
	if slices.ContainsFunc([]string{`"""`, "'''", "\\\n", "\\\r"}, func(mark string) bool {
		return strings.Contains(with+without, mark)
	}) {
		return python.Edit{}, false // indenting could change a text
	}
	text := indent + "if " + strings.Join(names, " is not None and ") + " is not None:" + newline +
		indented(with, step, newline)
	if len(old) > 0 {
		text += indent + "else:" + newline + indented(without, step, newline)
	}
	return python.Edit{Span: python.Span{Start: start, End: oldEnd}, Text: text}, true
}

func isOnlyComments(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return false
		}
	}
	return true
}

func indented(block, step, newline string) string {
	var text strings.Builder
	for line := range strings.SplitSeq(strings.TrimSuffix(block, newline), newline) {
		if line != "" {
			text.WriteString(step)
		}
		text.WriteString(line + newline)
	}
	return text.String()
}
