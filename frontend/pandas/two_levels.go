package pandas

import (
	"cmp"
	"slices"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// agg with several functions for a column gives labels of two levels, which scripts soon replace by plain names.
// Until then the table counts as one that is not modelled, though its steps are, with spare names for its columns.

// withTwoLevels is reset_index or round of such a table, or nil.
func (an *analyzer) withTwoLevels(t *tables.Table, method string, c *interp.Call) *tables.Table {
	v := an.CachedView(t)
	labels := an.twoLevels[v.Node]
	if labels == nil || v.Kind != tables.Other {
		return nil
	}
	var step pipeline.Op
	if names, known := ops.LevelNames(v.Node.Schema); method == "reset_index" && len(c.Values()) == 0 && known {
		for _, name := range slices.Backward(names) {
			if !name.IsText() || v.Node.Schema.Has(name) {
				return nil
			}
			labels = slices.Concat([][2]string{{string(name), ""}}, labels)
		}
		step = &ops.ResetIndex{Names: names}
	} else if method == "round" && an.scalarArguments(c) && an.rowCall(method, tables.ValuesColumn, nil, c) != nil {
		step = &ops.Each{Expr: an.rowCall(method, tables.ValuesColumn, nil, c)}
	} else {
		return nil
	}
	return an.ofTwoLevels(an.Add(step, an.NodeOf(t)), labels)
}

func (an *analyzer) ofTwoLevels(n *pipeline.Node, labels [][2]string) *tables.Table {
	an.Py.Gap("columns of two levels are not part of a plan")
	an.twoLevels[n] = labels
	return an.NewTable(tables.View{Kind: tables.Other, Node: n})
}

// flatten runs table.columns = names on such a table, and reports whether it could.
func (an *analyzer) flatten(t *tables.Table, arg interp.Argument) bool {
	n := an.CachedView(t).Node
	names, ok := an.Labels(arg.Value)
	if !ok || an.twoLevels[n] == nil || !interp.IsContainer(arg.Value) || len(names) != len(n.Schema.Columns) {
		return false
	}
	an.Change(t, tables.ViewOf(an.renamed(n, names)), false)
	return true
}

// pairs is the columns of such a table. A second part that is unnamedFunction is not known.
type pairs struct {
	of     *tables.Table
	labels [][2]string
}

const unnamedFunction = "<lambda>"

func (p *pairs) Parts() []interp.Value { return []interp.Value{p.of} }

func (p *pairs) attribute(_ *analyzer, name string) interp.Value {
	if name == "values" {
		return p
	}
	return &interp.Method{Receiver: p, Name: name}
}

func (p *pairs) iterate(an *analyzer) *interp.Sequence {
	over := &interp.Sequence{Known: true}
	for _, label := range p.labels {
		second := pipeline.Const(label[1])
		if label[1] == unnamedFunction {
			second = an.Py.Fresh(pipeline.PyText)
		}
		over.Values = append(over.Values, an.Py.NewList("tuple", pipeline.Const(label[0]), second))
	}
	return over
}

func (p *pairs) call(an *analyzer, method string, c *interp.Call) interp.Value {
	statement, _ := an.Py.Statement().Node.(*python.Assign)
	switch {
	case words.In(method, "to_flat_index ravel tolist") && len(c.Values()) == 0:
		return p
	case method != "map" || len(c.Values()) != 1 || statement == nil || statement.Value != python.Expr(c.Node):
		return nil
	}
	if target, ok := statement.Targets[0].(*python.Attribute); !ok || target.Attr != "columns" {
		return nil // its Index is no list
	}
	var names []interp.Value
	for _, label := range p.iterate(an).Values {
		names = append(names, an.Py.Invoke(c.First(), interp.CallWith(label)))
	}
	return an.Py.NewList("list", names...)
}

// wantedInPairs reads agg's argument if that gives columns of two levels, or returns nil.
func (g *groups) wantedInPairs(an *analyzer, c *interp.Call) (outputs []wanted, labels [][2]string) {
	var inputs, lists []interp.Value
	if mapping, ok := c.First().(*interp.Dict); ok && !an.Py.Entries(mapping).Open {
		inputs, lists = interp.AsValues(an.Py.Entries(mapping).Keys), an.Py.Entries(mapping).Values
	} else {
		for _, name := range g.selected {
			inputs, lists = append(inputs, name.Label()), append(lists, c.First())
		}
	}
	if g.single || g.Flat || g.namesColumn || len(c.Positional) != 1 || len(c.Values()) > 1 ||
		!slices.ContainsFunc(lists, interp.IsContainer) || tables.IsNamedList(c.First()) {
		return nil, nil
	}
	for i, input := range inputs {
		functions, isList := an.Py.KnownItems(lists[i])
		column, isText := interp.ConstantText(input)
		if !isText || interp.IsContainer(lists[i]) && (!isList || lists[i].(*interp.List).Kind != "list" || tables.IsNamedList(lists[i])) {
			return nil, nil
		} else if !isList {
			functions = lists[i : i+1]
		}
		for _, function := range functions {
			labels = append(labels, [2]string{column, cmp.Or(interp.OptionalText(function), unnamedFunction)})
			outputs = append(outputs, wanted{tables.Spare(len(outputs)), pipeline.Name(column), function})
		}
	}
	return outputs, labels
}
