package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// HelpedMethod is a call of a method whose work a helper can do, given the receiver and the other arguments.
type HelpedMethod struct {
	Call   *python.Call
	Helper *pycode.Helper
	// Implied is the argument that the helper does not take, or nil.
	Implied python.Node
}

func (s *HelpedMethod) key() siteKey { return siteKey{s.Call, "helped method"} }

// everyRun marks the site as one whose edit is right however the source runs.
func (*HelpedMethod) everyRun() {}

func (s *HelpedMethod) edits(w *writer, _, _ *pipeline.Node) (edits []python.Edit, ok bool) {
	if w.editedByOthers(s.Call.Span) || w.ListsNames {
		return nil, false
	}
	name, ok := w.useHelper(s.Helper, s.Call)
	method := s.Call.Func.(*python.Attribute)
	receiver := method.Value.Outer()
	var arguments []python.Span
	for _, arg := range s.Call.Args {
		arguments = append(arguments, arg.Outer())
	}
	for _, keyword := range s.Call.Keywords {
		if arguments = append(arguments, keyword.Span); keyword.Name == "func" {
			edits = append(edits, deletion(keyword.Start, keyword.Value.Outer().Start))
		}
	}
	rest := s.Call.End - 1
	if s.Implied != nil {
		gone := s.Implied.Range()
		if i := slices.Index(arguments, gone); i > 0 {
			gone.Start = arguments[i-1].End
			edits, ok = append(edits, deletion(gone.Start, gone.End)), ok && !w.holdsComment(gone)
		} else {
			arguments = nil
		}
	}
	separator := ""
	if len(arguments) > 0 {
		rest, separator = arguments[0].Start, w.separatorAt(arguments[0].Start)
	}
	ok = ok && method.Outer() == method.Span && !w.isShownAsText(s.Call)
	attribute := python.Span{Start: method.End - len(method.Attr), End: method.End}
	opening := python.Span{Start: receiver.End, End: rest}
	switch {
	case strings.ContainsAny(w.Doc.Slice(method.Span), "\r\n") && len(arguments) > 0:
		return append(edits, python.Edit{Span: attribute, Text: "pipe"}, insertion(rest, name+separator)), ok
	case strings.ContainsAny(w.Doc.Slice(method.Span), "\r\n"):
		return append(edits, python.Edit{Span: python.Span{Start: attribute.Start, End: rest}, Text: "pipe(" + name}),
			ok && !w.holdsComment(python.Span{Start: attribute.Start, End: rest})
	case separator != "" && separator != ", ":
		return append(edits, python.Edit{Span: method.Span, Text: name}, insertion(rest,
			w.Doc.Slice(receiver)+separator)), ok
	}
	return append(edits, insertion(receiver.Start, name+"("), python.Edit{Span: opening, Text: separator}), ok &&
		!w.holdsComment(opening)
}

// receiverOf is the object whose method is called, by itself or through apply_rows. It is nil for another call.
func (w *writer) receiverOf(call *python.Call) python.Expr {
	switch callee := call.Func.(type) {
	case *python.Attribute:
		return callee.Value
	case *python.Name:
		if slices.ContainsFunc(pycode.ApplyRows, func(helper *pycode.Helper) bool {
			return w.Helpers[helper] != nil && w.Helpers[helper].Name == callee.ID && len(call.Args) > 0
		}) {
			return call.Args[0]
		}
	}
	return nil
}

// editedByOthers reports whether the rewrite of a step changes some source. The next round can still edit what is left.
// A keyword that is added to a call does not count.
func (w *writer) editedByOthers(code python.Span) bool {
	trial := w.newWriter(&pipeline.Plan{})
	trial.rewritten = w.rewritten
	for _, n := range w.Plan.Nodes {
		at, ok := n.Origin.(site)
		if _, isLoop := n.Op.(*ops.RowLoop); isLoop || !ok || !w.differs(n) || !touches(at.key().node.Range(), code) {
			continue
		}
		edits, _ := at.edits(trial, n, w.rewritten[n.ID])
		if slices.ContainsFunc(edits, func(edit python.Edit) bool {
			return touches(edit.Span, code) &&
				!strings.HasPrefix(strings.TrimLeft(edit.Text, ", \t\r\n"), "result_type=")
		}) {
			return true
		}
	}
	return false
}

func touches(a, b python.Span) bool { return a.Start <= b.End && b.Start <= a.End }
