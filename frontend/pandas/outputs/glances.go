package outputs

import (
	"slices"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// glances are the attributes by which people look at a table, and at what they have so far.
var (
	glances        = words.Of("head tail info shape dtypes columns index size isna isnull notna notnull count nunique memory_usage")
	furtherGlances = words.Of("sum mean any tolist to_list to_string T values round transpose value_counts")
)

// LooksAt runs an expression that only takes a look at a table, and reports whether it is one.
func (m Model) LooksAt(e python.Expr) bool {
	constants := func(args ...python.Expr) bool {
		return !slices.ContainsFunc(args, func(arg python.Expr) bool { _, ok := arg.(*python.Constant); return !ok })
	}
	switch e := e.(type) {
	case *python.Call:
		if name, _ := m.Py.LibraryName(e.Func); len(e.Args) == 1 && len(e.Keywords) == 0 && words.In(name, "builtins.len builtins.list builtins.str") {
			table, isName := e.Args[0].(*python.Name)
			return isName && name == "builtins.len" && m.glance(table) || m.LooksAt(e.Args[0])
		}
		if method, ok := e.Func.(*python.Attribute); ok && method.Attr == "describe" {
			return m.describes(method.Value, e)
		}
		return constants(e.Args...) && !slices.ContainsFunc(e.Keywords, func(k *python.Keyword) bool { return !constants(k.Value) }) && m.LooksAt(e.Func)
	case *python.Subscript:
		if part, ok := e.Index.(*python.Slice); ok && python.IsName(e.Value) {
			return part.Lower == nil && part.Step == nil && part.Upper != nil && constants(part.Upper) && m.glance(e.Value.(*python.Name))
		}
		attribute, ok := e.Value.(*python.Attribute)
		return ok && attribute.Attr == "shape" && constants(e.Index) && m.LooksAt(e.Value)
	case *python.Attribute:
		if name, ok := e.Value.(*python.Name); ok {
			return glances[e.Attr] && m.glance(name)
		}
		return furtherGlances[e.Attr] && m.LooksAt(e.Value)
	}
	return false
}

// describes is glance for describe, which raises once no column of the kind that it is asked for is left.
func (m Model) describes(frame python.Expr, call *python.Call) bool {
	name, ok := frame.(*python.Name)
	if !ok || len(call.Args)+len(call.Keywords) > 0 {
		return false
	}
	t, ok := m.Py.Variable(name.ID).(*tables.Table)
	if ok && m.RefreshView(t).Kind == tables.Frame && !isLoaded(m.CachedView(t).Node) {
		m.KeepColumn(m.CachedView(t).Node)
	}
	return m.glance(name)
}

// isLoaded reports whether a frame has all the columns of its reader, which always loads one.
func isLoaded(n *pipeline.Node) bool {
	for ; len(n.Inputs) > 0; n = n.Inputs[0] {
		switch n.Op.(type) {
		case *ops.Slot, *ops.Compute, *ops.Filter, *ops.Copy, *ops.Rename, *ops.Join, *ops.Sort, *ops.Select:
		default:
			return false
		}
	}
	return true
}

// glance records a look at the table in a variable, whose outcome the user lets change.
func (m Model) glance(name *python.Name) bool {
	t, ok := m.Py.Variable(name.ID).(*tables.Table)
	if !ok || m.RefreshView(t).Kind != tables.Frame {
		return false
	}
	m.Py.NoteEffect()
	m.Py.Gap("a display is not part of a plan")
	m.Add(&ops.Touch{Display: true}, m.CachedView(t).Node)
	return true
}
