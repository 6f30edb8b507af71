package edit

import (
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// onColumns writes the column expression that every run asks for.
func (s *Spot) onColumns(w *writer, op *ops.OnColumns) (text string, ok bool) {
	for i, run := range op.Runs {
		own, ok := s.twin(w, s.At[i], run, op.Twins[i])
		if !ok || i > 0 && own != text {
			return "", false
		}
		text = own
	}
	return text, !w.holdsComment(s.Whole.Range())
}

func (s *Spot) twin(w *writer, at Place, run ops.SpotRun, twin *pipeline.Expr) (string, bool) {
	source := pycode.Code{Text: w.Doc.Slice(s.Source.Outer()), Binds: pycode.Atom}
	printer := w.printer(at, source.Text, run.Over.Schema)
	uses := 0
	spell := printer.Spell
	printer.Spell = func(e *pipeline.Expr) (pycode.Code, bool) {
		if run.Call.OfRows() && e.Form == pipeline.ColumnRef {
			uses++
		} else if !run.Call.OfRows() && e.Equal(run.Call.Args[0]) {
			uses++
			return source, true
		}
		return spell(e)
	}
	var code pycode.Code
	switch {
	case at.Library("builtins.abs") == "":
		return "", false
	case s.InPlace:
		code = printer.Print(twin)
	case s.ByCall && !twin.Any(func(part *pipeline.Expr) bool { _, _, _, chooses := part.Choice(); return chooses }):
		argument := run.Call.Args[0]
		if asFloats := pipeline.AsFloats(argument); twin.Any(asFloats.Equal) {
			argument = asFloats
		}
		function, _ := AppliedFunction(s.Call)
		code.Binds, code.Text = pycode.Atom, w.Doc.Slice(function.Range())+"("+printer.Print(argument).Text+")"
	default:
		return "", false
	}
	return s.placed(w, code), printer.Err == nil && (uses == 1 || isLookUp(s.Source))
}

// placed gives new code the parentheses that it needs in place of the spot.
func (s *Spot) placed(w *writer, code pycode.Code) string {
	standsAlone := s.Whole.Outer() != s.Whole.Range()
	python.Walk(w.Doc.Module, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Assign:
			standsAlone = standsAlone || n.Value == s.Whole
		case *python.Keyword:
			standsAlone = standsAlone || n.Value == s.Whole
		case *python.Return:
			standsAlone = standsAlone || n.Value == s.Whole
		}
		return true
	})
	if standsAlone {
		return code.Text
	}
	return code.At(pycode.Atom)
}

// isLookUp reports whether code only names a table or a column, and so may be written several times.
func isLookUp(code python.Expr) bool {
	if item, ok := code.(*python.Subscript); ok {
		_, isLiteral := item.Index.(*python.Constant)
		return isLookUp(item.Value) && (isLiteral || python.IsDotted(item.Index))
	}
	return python.IsDotted(code)
}

// AppliedFunction returns the code of the function in a call of apply or map, or nil, and counts the other arguments.
func AppliedFunction(call *python.Call) (function python.Expr, options int) {
	if len(call.Args) == 1 {
		return call.Args[0], len(call.Keywords)
	}
	for _, keyword := range call.Keywords {
		if keyword.Name == "func" && len(call.Args) == 0 {
			return keyword.Value, len(call.Keywords) - 1
		}
	}
	return nil, 0
}
