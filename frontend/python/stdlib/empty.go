package stdlib

import (
	"strings"

	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// allowingForEmpty makes a call, and says what it gives when the container that a fold has filled is empty.
// That is all that a proof needs, since the groups that keep a row keep their whole container.
func allowingForEmpty(in *interp.Interpreter, callee interp.Value, c *interp.Call, call func() interp.Value) interp.Value {
	library, _ := callee.(interp.Library)
	name, source, rest := strings.TrimPrefix(string(library), "builtins."), c.First(), len(c.Values())-1
	if m, ok := callee.(*interp.Method); ok {
		if name = "." + m.Name; m.Name != "join" {
			source, rest = m.Receiver, len(c.Values())
		}
	}
	empty, result := in.EmptyWhen(source), call()
	if empty == nil || result == nil || len(c.Spread) > 0 {
		return result
	}
	var fallback interp.Value
	switch {
	case words.In(name, "sorted list set tuple frozenset .keys .values .items .copy"):
		in.NoteEmpty(result, empty)
	case name == "len", name == ".count", name == "sum" && rest == 0:
		fallback = pipeline.Const(int64(0))
	case name == "any", name == "all":
		fallback = pipeline.Const(name == "all")
	case name == ".join" && isText(callee.(*interp.Method).Receiver):
		fallback = pipeline.Const("")
	case name == ".get" && rest > 0:
		fallback = append(c.Values(), scalar.None)[1]
	case name == "min", name == "max":
		fallback = c.Keyword("default")
	}
	// A sum of numbers from one column has that column's type.
	if d := in.AsData(source); d != nil && (name == "sum" && rest == 0 || fallback != nil && words.In(name, "min max") && rest == 1) &&
		d.Kind == "list" && (d.Item == pipeline.PyNumber || d.Item == pipeline.PyFloat) {
		result = in.Fresh(d.Item)
	}
	otherwise, isScalar := result.(*pipeline.Expr)
	if then, ok := fallback.(*pipeline.Expr); ok && isScalar {
		return pipeline.If(empty, then, otherwise)
	}
	return result
}

func isText(v interp.Value) bool {
	e, ok := v.(*pipeline.Expr)
	return ok && e.PyTypes == pipeline.PyText
}
