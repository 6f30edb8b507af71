package edit

import (
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
)

// transformInParts has a helper run the function of a transform, and routes its calls across rows through each.
func (s *GroupCall) transformInParts(w *writer) ([]python.Edit, bool) {
	t := s.Transform
	helper, ok := w.useHelper(pycode.TransformInParts, s.Call)
	inner := []python.Edit{insertion(t.Param.End, ", "+t.Each)}
	for _, call := range t.Calls {
		tail := python.Span{Start: call.Of.Outer().End, End: call.Whole.End}
		inner, ok = append(inner, insertion(call.Whole.Start, t.Each+"(")), ok && !w.holdsComment(tail)
		if call.Steps {
			inner = append(inner, insertion(tail.Start, ", lambda "+t.Part+": "+t.Part), insertion(tail.End, ")"))
		} else {
			inner = append(inner, python.Edit{Span: tail, Text: w.asArguments(call.Whole)})
		}
	}
	_, method := s.parts()
	function := python.Edit{Span: t.Function.Range()}
	function.Text = (&splitWriter{writer: w}).edited(function.Span, inner)
	edits := []python.Edit{{Span: method, Text: "pipe"}, w.prependArgument(s.Call, helper)}
	if definition, isNamed := t.Function.(*python.FunctionDef); isNamed {
		ok = ok && w.otherUse(definition) == ""
	}
	return append(edits, function), ok
}
