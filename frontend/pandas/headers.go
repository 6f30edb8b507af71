package pandas

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// header is frame.columns, or a list of its names. It reads only the names that the script asks for.
type header struct {
	of   *table
	node *pipeline.Node
	// names holds what the script has made of each known name, or is nil for the names themselves.
	names []pipeline.Name
	// stale is set once it may have changed.
	stale bool
}

func (in *interpreter) headerOf(t *table) *header {
	return &header{of: t, node: in.refreshView(t).node}
}

func (in *interpreter) readHeader(h *header) {
	in.gap("the names of the columns are not part of a plan")
	h.stale = true
	in.add(&ops.Touch{Header: true}, h.node)
}

func (in *interpreter) hasColumn(h *header, item value) *pipeline.Expr {
	name, ok := label(item)
	if !ok || h.names != nil || h.stale {
		in.consume(item)
		in.readHeader(h)
		return in.fresh(pipeline.PyBool)
	}
	in.noteLabels(item, name)
	in.add(&ops.Touch{Present: []pipeline.Name{name}}, h.node)
	if h.node.Schema.Has(name) {
		return pipeline.True
	}
	return in.fresh(pipeline.PyBool)
}

// asksFor records a question that only concerns whether the names in a set are there, and reports whether it is one.
func (in *interpreter) asksFor(h *header, wanted value) bool {
	values, ok := in.known(wanted)
	names, named := in.labels(in.newList("list", values...))
	if !ok || !named || wanted.(*list).kind != "set" || h.names != nil || h.stale {
		return false
	}
	in.gap("the names of the columns are not part of a plan")
	in.add(&ops.Touch{Present: names}, h.node)
	return true
}

// mapped is the header after a function of each name alone, or nil if that gives no constant.
func (h *header) mapped(in *interpreter, change func(name *pipeline.Expr) value) *header {
	schema := h.node.Schema
	if h.stale || schema.Open || len(schema.Columns) > scalar.MaxLength/16 {
		return nil
	}
	names := h.names
	if names == nil {
		names = schema.Names()
	}
	in.listing++
	defer func() { in.listing-- }()
	trial, effects := in.checkpoint(), in.effects
	result := &header{of: h.of, node: h.node, names: []pipeline.Name{}}
	for _, name := range names {
		changed, ok := label(change(name.Label()))
		if !ok || slices.Contains(result.names, changed) || in.effects != effects || in.changedSince(trial.time) {
			in.restore(trial)
			return nil
		}
		result.names = append(result.names, changed)
	}
	return result
}

// changedSince reports whether anything that existed at a time has changed.
func (in *interpreter) changedSince(time int) bool {
	return slices.ContainsFunc(in.log[time:], func(c *cell) bool { return c.born < time })
}

// mapHeader reads [f(name) for name in frame.columns], or returns nil.
func (in *interpreter) mapHeader(h *header, e *python.Comprehension) value {
	if e.Kind != python.ListComp || e.Unpacks() || len(e.Clauses) > 1 || len(e.Clauses[0].Ifs) > 0 {
		return nil
	}
	result := h.mapped(in, func(name *pipeline.Expr) (changed value) {
		in.runClauses(e, &sequence{values: []value{name}, known: true}, func() { changed = in.eval(e.Elt) })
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

func (h *header) attribute(in *interpreter, name string) value {
	switch {
	case name == "str":
		return &headerText{of: h}
	case properties[name]:
		in.readHeader(h)
		return &unknown{tame: true}
	}
	return &method{receiver: h, name: name}
}

func (h *header) subscript(in *interpreter, index argument, _ *python.Subscript) value {
	in.consume(index.value)
	in.readHeader(h)
	return in.newData("", 0)
}

func (t *headerText) held() []value { return []value{t.of} }

func (t *headerText) attribute(_ *interpreter, name string) value { return &headerText{t.of, name} }

func (t *headerText) call(in *interpreter, c *call) value {
	if name := "str." + t.method; pipeline.Functions[name] != nil {
		result := t.of.mapped(in, func(text *pipeline.Expr) value {
			if e := in.rowCall(name, text, nil, c); e != nil {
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
	return in.callHeader(t.of, "str."+t.method, c)
}

func (in *interpreter) callHeader(h *header, name string, c *call) value {
	if (name == "tolist" || name == "to_list") && len(c.values()) == 0 {
		copied := *h
		return &copied
	}
	in.readHeader(h)
	if c.keyword("inplace") != nil {
		in.forgetContent(h.of)
	}
	return in.callTame("."+name, c, false)
}

// setHeader is frame.columns = names.
func (in *interpreter) setHeader(t *table, arg argument) {
	n := in.refreshView(t).node
	if h, ok := arg.value.(*header); ok && !h.stale && h.names != nil && h.node.Source() == n.Source() {
		in.change(t, viewOf(in.renamed(n, h.names)), false)
		return
	}
	names, ok := in.labels(arg.value)
	switch {
	case !ok:
		in.reveal(arg.value, "the names of the columns")
		in.show(t, "names that magicpush cannot follow")
		lost := in.opaqueView(in.cachedView(t))
		if _, isHeader := arg.value.(*header); !isHeader && in.asData(arg.value) == nil {
			lost.kind = otherView // the columns may have several levels
		}
		in.change(t, lost, false)
	case n.Schema.Open || len(names) != len(n.Schema.Columns) || in.facts.unordered:
		result := &pipeline.Schema{Index: n.Schema.Index}
		for _, name := range names {
			result.Columns = append(result.Columns, &pipeline.Column{Name: name})
		}
		c := callWith(arg.value)
		c.keywords = []argument{{name: "axis", value: pipeline.Const(int64(1))}}
		in.change(t, viewOf(in.method(ops.Method{Name: "set_axis", Result: result}, n, c)), false)
	default:
		in.add(&ops.Touch{Header: true}, n) // the names bind by position
		in.change(t, viewOf(in.renamed(n, names)), false)
	}
}

// renamed gives the known columns the names, in order.
func (in *interpreter) renamed(n *pipeline.Node, names []pipeline.Name) *pipeline.Node {
	to := map[pipeline.Name]pipeline.Name{}
	for i, column := range n.Schema.Columns {
		if column.Name != names[i] {
			to[column.Name] = names[i]
		}
	}
	return in.add(&ops.Rename{To: to}, n)
}
