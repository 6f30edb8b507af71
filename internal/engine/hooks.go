package engine

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/internal/emit"
)

// hook is the name through which a script offers Dask a call: f(x) becomes hook(label, f, x)(). The runtime looks at
// the values. If it declines, the second call is f(x) itself, made from the script's own frame.
const hook = emit.Hook

// rowHelperKind names, in a label, the calls of the helper that stands for apply(axis=1).
const rowHelperKind = "apply(axis=1)"

var (
	takeFunctions = words.Of("apply map agg aggregate transform filter")
	readers       = words.Of("read_csv read_parquet read_json")
)

// hookEdits has a rewritten file offer each call that may be costly. Every line keeps its number.
func hookEdits(doc *python.Document, lines *lineMap) (edits []python.Edit) {
	rowHelpers := words.Set{}
	for _, stmt := range doc.Module.Body {
		if f, ok := stmt.(*python.FunctionDef); ok && isRowHelper(doc, f) {
			rowHelpers[f.Name] = true
		}
	}
	python.Walk(doc.Module, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.JoinedStr, *python.TemplateStr:
			return false
		case *python.FunctionDef:
			return !rowHelpers[n.Name] && !lines.isHelper(n) && !strings.Contains(n.Name, "_on_dask")
		case *python.Try:
			if try, _ := edit.RegionOf(n); try != nil {
				edits = append(edits, asBranches(doc, try)...)
			}
		case *python.Call:
			open := n.Func.Range().End
			if kind := kindOf(n, rowHelpers); kind != "" && doc.Text[open] == '(' {
				label := python.Quote(lines.where(open)+": "+kind, '"')
				edits = append(edits, insertion(n.Start, hook+"("+label+", "), insertion(n.End, "()"),
					python.Edit{Span: python.Span{Start: open, End: open + 1}, Text: ", "})
			}
		}
		return true
	})
	return edits
}

// asBranches has the statements of a region that Dask declines run outside any handler, where an error of theirs is
// chained to none of ours.
func asBranches(doc *python.Document, try *python.Try) []python.Edit {
	const result = "__dask_result__"
	call := try.Body[0].(*python.Assign).Value.(*python.Call)
	arguments := []string{doc.Slice(call.Func.Range())}
	for _, arg := range call.Args {
		arguments = append(arguments, doc.Slice(arg.Range()))
	}
	header := func(start int, text string) python.Edit {
		return python.Edit{Span: python.Span{Start: start, End: doc.Line(start).End}, Text: text}
	}
	handler := try.Handlers[0].Range()
	edits := []python.Edit{
		header(try.Start, "if "+result+" := "+hook+".attempt("+strings.Join(arguments, ", ")+"):"),
		{Span: call.Span, Text: result + "(" + strings.Repeat("\n", strings.Count(doc.Slice(call.Span), "\n")) + ")"},
		header(handler.Start, "else:"),
	}
	if len(try.Else) > 0 {
		start := strings.LastIndex(doc.Text[:try.Else[0].Range().Start], "\n"+doc.Indent(try.Start)+"else:")
		edits = append(edits, header(start+1+len(doc.Indent(try.Start)), "if "+result+":"))
	}
	return edits
}

func insertion(at int, text string) python.Edit {
	return python.Edit{Span: python.Span{Start: at, End: at}, Text: text}
}

func isRowHelper(doc *python.Document, f *python.FunctionDef) bool {
	return slices.ContainsFunc(pycode.ApplyRows, func(helper *pycode.Helper) bool {
		return strings.Contains(f.Name, helper.Name) &&
			(edit.MatchHelper(doc, f, helper, true) || edit.MatchHelper(doc, f, helper, false))
	})
}

// kindOf names a call that Dask may know, or gives "".
func kindOf(call *python.Call, rowHelpers words.Set) string {
	name, isMethod := "", false
	switch callee := call.Func.(type) {
	case *python.Name:
		name = callee.ID
	case *python.Attribute:
		name, isMethod = callee.Attr, true
	}
	arguments := slices.Clone(call.Args)
	for _, keyword := range call.Keywords {
		arguments = append(arguments, keyword.Value)
	}
	switch {
	case slices.ContainsFunc(call.Args, func(arg python.Expr) bool { return arg.Range().End == call.End }):
		return "" // a generator that shares the call's parentheses
	case !isMethod && rowHelpers[name]:
		return rowHelperKind
	case readers[name] && len(call.Args) == 1,
		name == "to_csv" && slices.ContainsFunc(call.Keywords, func(k *python.Keyword) bool { return k.Name == "mode" }),
		isMethod && takeFunctions[name] && slices.ContainsFunc(arguments, mayHoldFunction):
		return name
	}
	return ""
}

func mayHoldFunction(argument python.Expr) (found bool) {
	python.Walk(argument, func(n python.Node) bool {
		switch n.(type) {
		case *python.Lambda, *python.Name:
			found = true
		}
		return !found
	})
	return found
}

// hookAsGlobal copies the hook from the builtins into a file's own names, so that it travels with a function that a
// library sends to another process. A file that lists its names gets none.
func hookAsGlobal(doc *python.Document) []python.Edit {
	const assignment = hook + " = " + hook
	for _, listing := range []string{"dir()", "globals()", "locals()", "vars()"} {
		if strings.Contains(doc.Text, listing) {
			return nil
		}
	}
	for _, stmt := range doc.Module.Body {
		from, isFrom := stmt.(*python.ImportFrom)
		if _, imports := stmt.(*python.Import); imports || isFrom && from.Module != "__future__" {
			return []python.Edit{insertion(stmt.Range().End, "; "+assignment)}
		}
	}
	return []python.Edit{insertion(len(doc.Text), "\n"+assignment+"\n")}
}
