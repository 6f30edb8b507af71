package pandas

import (
	"slices"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// header is frame.columns, or a list of its names. It reads only the names that the script asks for.
type header struct {
	of   *tables.Table
	node *pipeline.Node
	// names holds what the script has made of each known name, or is nil for the names themselves.
	names []pipeline.Name
	// stale is set once it may have changed.
	stale bool
	// sorted is set for the names in another order.
	sorted bool
}

func (*header) Parts() []interp.Value { return nil }

func (an *analyzer) headerOf(t *tables.Table) *header {
	return &header{of: t, node: an.RefreshView(t).Node}
}

func (an *analyzer) readHeader(h *header) {
	an.Py.Gap("the names of the columns are not part of a plan")
	h.stale = true
	an.Add(&ops.Touch{Header: true}, h.node)
}

func (an *analyzer) hasColumn(h *header, item interp.Value) *pipeline.Expr {
	name, ok := tables.Label(item)
	if !ok || h.names != nil || h.stale {
		an.Py.Consume(item)
		an.readHeader(h)
		return an.Py.Fresh(pipeline.PyBool)
	}
	an.NoteLabels(item, name)
	an.Add(&ops.Touch{Present: []pipeline.Name{name}}, h.node)
	if h.node.Schema.Has(name) {
		return pipeline.True
	}
	return an.Py.Fresh(pipeline.PyBool)
}

// asksFor records a question that only concerns whether the names in a set are there, and reports whether it is one.
func (an *analyzer) asksFor(h *header, wanted interp.Value) bool {
	values, ok := an.Py.KnownItems(wanted)
	names, named := an.Labels(an.Py.NewList("list", values...))
	if !ok || !named || wanted.(*interp.List).Kind != "set" || h.names != nil || h.stale {
		return false
	}
	an.Py.Gap("the names of the columns are not part of a plan")
	an.Add(&ops.Touch{Present: names}, h.node)
	return true
}

// mapped is the header after a function of each name alone, or nil if that gives no constant.
func (h *header) mapped(an *analyzer, change func(name *pipeline.Expr) interp.Value) *header {
	schema := h.node.Schema
	if h.stale || h.sorted || schema.Open || len(schema.Columns) > scalar.MaxLength/16 {
		return nil
	}
	names := h.names
	if names == nil {
		names = schema.Names()
	}
	defer an.Py.TrustSettings()()
	trial, effects := an.Py.Checkpoint(), an.Py.Effects()
	result := &header{of: h.of, node: h.node, names: []pipeline.Name{}}
	for _, name := range names {
		changed, ok := tables.Label(change(name.Label()))
		if !ok || slices.Contains(result.names, changed) || an.Py.Effects() != effects || an.Py.ChangedSince(trial.Time) {
			an.Py.Restore(trial)
			return nil
		}
		result.names = append(result.names, changed)
	}
	return result
}

// mapHeader reads [f(name) for name in frame.columns], or returns nil.
func (an *analyzer) mapHeader(h *header, e *python.Comprehension) interp.Value {
	if e.Kind != python.ListComp || e.Unpacks() || len(e.Clauses) > 1 || len(e.Clauses[0].Ifs) > 0 {
		return nil
	}
	result := h.mapped(an, func(name *pipeline.Expr) (changed interp.Value) {
		an.Py.RunClauses(e, &interp.Sequence{Values: []interp.Value{name}, Known: true}, func() { changed = an.Py.Eval(e.Elt) })
		return changed
	})
	if result == nil {
		return nil
	}
	return result
}

// headerText is header.str.
type headerText struct {
	of     *header
	method string
}

func (h *header) attribute(an *analyzer, name string) interp.Value {
	switch {
	case name == "str":
		return &headerText{of: h}
	case properties[name]:
		an.readHeader(h)
		return &interp.Unknown{Tame: true}
	}
	return &interp.Method{Receiver: h, Name: name}
}

func (h *header) subscript(an *analyzer, index interp.Argument, _ *python.Subscript) interp.Value {
	an.Py.Consume(index.Value)
	an.readHeader(h)
	return an.Py.NewData("", 0)
}

func (t *headerText) Parts() []interp.Value { return []interp.Value{t.of} }

func (t *headerText) attribute(_ *analyzer, name string) interp.Value { return &headerText{t.of, name} }

func (t *headerText) call(an *analyzer, c *interp.Call) interp.Value {
	if name := "str." + t.method; pipeline.Functions[name] != nil {
		result := t.of.mapped(an, func(text *pipeline.Expr) interp.Value {
			if e := an.rowCall(name, text, nil, c); e != nil {
				if changed := pipeline.Evaluate(e.Today()); changed != nil {
					return changed
				}
			}
			return scalar.None
		})
		if result != nil {
			return result
		}
	}
	return an.callHeader(t.of, "str."+t.method, c)
}

func (an *analyzer) callHeader(h *header, name string, c *interp.Call) interp.Value {
	if (name == "tolist" || name == "to_list") && len(c.Values()) == 0 {
		copied := *h
		return &copied
	}
	an.readHeader(h)
	if c.Keyword("inplace") != nil {
		an.ForgetContent(h.of)
	}
	return an.Py.CallTame("."+name, c, false)
}

// setHeader is frame.columns = names.
func (an *analyzer) setHeader(t *tables.Table, arg interp.Argument) {
	n := an.RefreshView(t).Node
	if h, ok := arg.Value.(*header); ok && !h.stale && h.names != nil && h.node.Source() == n.Source() {
		an.Change(t, tables.ViewOf(an.renamed(n, h.names)), false)
		return
	}
	names, ok := an.Labels(arg.Value)
	switch {
	case !ok:
		an.Py.Reveal(arg.Value, "the names of the columns")
		an.Show(t, "names that magicpush cannot follow")
		lost := an.OpaqueView(an.CachedView(t))
		if _, isHeader := arg.Value.(*header); !isHeader && an.Py.AsData(arg.Value) == nil {
			lost.Kind = tables.Other // the columns may have several levels
		} else if !an.CopiesConstants {
			lost.Node.Op.(*ops.Method).Result = tables.UnderOtherNames(n.Schema)
			lost.Node.Derive()
		}
		an.Change(t, lost, false)
	case n.Schema.Open || len(names) != len(n.Schema.Columns) || an.unordered:
		result := &pipeline.Schema{Index: n.Schema.Index}
		for _, name := range names {
			result.Columns = append(result.Columns, &pipeline.Column{Name: name})
		}
		c := interp.CallWith(arg.Value)
		c.Keywords = []interp.Argument{{Name: "axis", Value: pipeline.Const(int64(1))}}
		an.Change(t, tables.ViewOf(an.AddMethod(ops.Method{Name: "set_axis", Result: result}, n, c)), false)
	default:
		an.Add(&ops.Touch{Header: true}, n) // the names bind by position
		an.Change(t, tables.ViewOf(an.renamed(n, names)), false)
	}
}

// renamed gives the known columns the names, in order.
func (an *analyzer) renamed(n *pipeline.Node, names []pipeline.Name) *pipeline.Node {
	to := map[pipeline.Name]pipeline.Name{}
	for i, column := range n.Schema.Columns {
		if column.Name != names[i] {
			to[column.Name] = names[i]
		}
	}
	return an.Add(&ops.Rename{To: to}, n)
}

// reordered is frame[sorted(frame.columns)], or nil if the key is something else.
func (an *analyzer) reordered(t *tables.Table, key interp.Value) *tables.Table {
	h, ok := key.(*header)
	if v := an.RefreshView(t); !ok || !h.sorted || h.stale || v.Kind != tables.Frame || h.node.Source() != v.Node.Source() {
		return nil
	}
	return an.inAnyOrder(an.NodeOf(t))
}

// inAnyOrder is a frame with the same columns in another order.
func (an *analyzer) inAnyOrder(n *pipeline.Node) *tables.Table {
	an.Py.Gap("this order of the columns is not part of a plan")
	an.unordered = true
	return an.TableOf(&ops.Reorder{}, n)
}
