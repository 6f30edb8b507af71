package grouped

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// Members reads tests of the values that a group's column holds as the aggregates that they are, so that a filter on
// their result can be proved.
type Members struct {
	Py   *interp.Interpreter
	Host interp.Host
	// TypeOf gives the type of a value that is a Series.
	TypeOf func(interp.Value) (pipeline.Type, bool)
}

// Call runs `x in values`, or len or bool of an overlap with a fixed set, or returns nil.
func (m *Members) Call(callee string, e *python.Call) (result interp.Value) {
	if !m.Py.InGroupCallback() || len(e.Keywords) > 0 {
		return nil
	}
	switch {
	case callee == "operator.contains" && len(e.Args) == 2:
		return m.try(e.Args[0], func(series interp.Value, t pipeline.Type) interp.Value {
			if item := m.Py.Argument(e.Args[1]); isOfKind(item.Value, t) {
				return m.method(m.Py.Compare("==", interp.Argument{Value: series}, item), "any")
			}
			return nil
		})
	case (callee == "builtins.len" || callee == "builtins.bool") && len(e.Args) == 1:
		left, right := intersected(e.Args[0])
		for _, sides := range [][2]python.Expr{{left, right}, {right, left}} {
			if result == nil && left != nil {
				result = m.overlap(sides[0], sides[1], callee == "builtins.len")
			}
		}
	}
	return result
}

// intersected finds the operands of a & b and a.intersection(b), where a is written as a set.
func intersected(code python.Expr) (left, right python.Expr) {
	if both, ok := code.(*python.BinOp); ok && both.Op == "&" {
		left, right = both.Left, both.Right
	} else if receiver, name, call := method(code); name == "intersection" && len(call.Args) == 1 {
		left, right = receiver, call.Args[0]
	}
	_, isDisplay := left.(*python.Set)
	if call, ok := left.(*python.Call); isDisplay || ok && isNamed(call.Func, "set") {
		return left, right
	}
	return nil, nil
}

func (m *Members) overlap(values, fixed python.Expr, counts bool) interp.Value {
	return m.try(values, func(series interp.Value, t pipeline.Type) interp.Value {
		set := m.Py.Argument(m.unwrapped(fixed))
		items, known := m.Py.KnownItems(set.Value)
		if !known || slices.ContainsFunc(items, func(item interp.Value) bool { return !isOfKind(item, t) }) {
			return nil
		}
		mask := m.method(series, "isin", set)
		if !counts {
			return m.method(mask, "any")
		}
		return m.method(m.Host.Item(series, interp.Argument{Value: mask}, nil), "nunique")
	})
}

// try hands on the Series whose values some code lists. It leaves no trace if there is none, or use returns nil.
func (m *Members) try(values python.Expr, use func(interp.Value, pipeline.Type) interp.Value) interp.Value {
	// `in` looks at the labels of a Series itself.
	code := m.unwrapped(values)
	if code == values || !isLookup(code) {
		return nil
	}
	trial := m.Py.Checkpoint()
	series := m.Py.Eval(code)
	if t, ok := m.TypeOf(series); ok && t.Plain && t.Logic == pipeline.NaNLogic && !t.Narrow {
		if result := use(series, t); result != nil {
			return result
		}
	}
	m.Py.Restore(trial)
	return nil
}

// unwrapped strips the calls that only put the same values in another container.
func (m *Members) unwrapped(code python.Expr) python.Expr {
	if attribute, ok := code.(*python.Attribute); ok && attribute.Attr == "values" {
		return m.unwrapped(attribute.Value)
	}
	if receiver, name := bareMethod(code); words.In(name, "tolist to_list to_numpy unique") {
		return m.unwrapped(receiver)
	}
	if call, ok := code.(*python.Call); ok && len(call.Args) == 1 && len(call.Keywords) == 0 {
		written := m.Py.File().Slice(call.Func.Range())
		for _, name := range []string{"builtins.set", "builtins.frozenset", "builtins.list", "pandas.unique"} {
			if written == m.Py.Here().Library(name) {
				return m.unwrapped(call.Args[0])
			}
		}
	}
	return code
}

func (m *Members) method(receiver interp.Value, name string, args ...interp.Argument) interp.Value {
	return m.Py.Invoke(&interp.Method{Receiver: receiver, Name: name}, &interp.Call{Positional: args})
}

// isOfKind reports whether a value is a constant that Python and pandas compare alike with a column's cells.
func isOfKind(v interp.Value, t pipeline.Type) bool {
	e, ok := v.(*pipeline.Expr)
	return ok && e.Form == pipeline.Constant && ComparesAlike(e, t)
}

// ComparesAlike reports whether a look-up and == find a value in the same cells of a column.
func ComparesAlike(e *pipeline.Expr, t pipeline.Type) bool {
	return t.Kind == pipeline.Text && e.PyTypes == pipeline.PyText || t.Kind.Numeric() && e.PyTypes == pipeline.PyInt
}
