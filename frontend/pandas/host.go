package pandas

import (
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/outputs"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/stdlib"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// callable is a helper object of pandas that can be called.
type callable interface {
	call(an *analyzer, c *interp.Call) interp.Value
}

// This file routes the interpreter's requests, which interp.Host documents, to the models of pandas' objects.

// attributed is a helper object of pandas with attributes of its own.
type attributed interface {
	attribute(an *analyzer, name string) interp.Value
}

// indexed is a helper object of pandas that takes a subscript.
type indexed interface {
	subscript(an *analyzer, index interp.Argument, site *python.Subscript) interp.Value
}

func (an *analyzer) Attribute(of interp.Value, name string, code python.Expr) interp.Value {
	switch of := of.(type) {
	case *tables.Table:
		return an.tableAttribute(of, name, code)
	case attributed:
		return of.attribute(an, name)
	case interp.FilePath:
		return stdlib.PathAttribute(of, name)
	case interp.Library:
		return tables.LibraryValue(string(of) + "." + name)
	}
	return nil
}

func (an *analyzer) SetAttribute(of interp.Value, name string, arg interp.Argument) bool {
	switch of := of.(type) {
	case *tables.Table:
		an.setTableAttribute(of, name, arg)
		return true
	case *header:
		an.readHeader(of)
		an.Py.Escape(of.of, "a change of the labels")
	case interp.Library:
		if strings.HasPrefix(string(of), "pandas.options") {
			an.outputs().SetOption(strings.TrimPrefix(string(of), "pandas.options.")+"."+name, arg.Value)
			return true
		}
		if root, _, _ := strings.Cut(string(of), "."); root == "pandas" {
			an.Py.Refuse("the script changes pandas itself")
		}
	}
	return false
}

func (an *analyzer) Item(of interp.Value, index interp.Argument, code *python.Subscript) (item interp.Value) {
	if code != nil {
		an.noteReceiver(code, of)
		defer func() { an.passages.Gives(code, item) }()
	}
	switch of := of.(type) {
	case *tables.Table:
		an.describeSelection(of, index, code)
		return an.tableSubscript(of, index, code)
	case indexed:
		return of.subscript(an, index, code)
	case interp.Library:
		if of == "pandas.IndexSlice" {
			return index.Value
		}
	}
	return nil
}

func (an *analyzer) SetItem(of interp.Object, index, arg interp.Argument, code *python.Subscript) bool {
	switch of := of.(type) {
	case *tables.Table:
		an.storeColumns(of, index, arg, code)
	case *indexer:
		an.storeCells(of, index, arg)
	case *row:
		if of.callback == nil || of.callback != an.Py.Callback() {
			return false
		}
		of.dirty = true
		of.ReadAll()
		an.Py.Consume(arg.Value)
	default:
		return false
	}
	return true
}

func (an *analyzer) Call(callee interp.Value, c *interp.Call) interp.Value {
	if result := an.callModelled(callee, c); result != nil {
		an.passages.Gives(c.Node, result)
		return result
	}
	if result := an.callFramework(callee, c); result != nil {
		return result
	}
	return stdlib.Call(an.Py, callee, c)
}

// callModelled makes a call that concerns pandas, or returns nil.
func (an *analyzer) callModelled(callee interp.Value, c *interp.Call) interp.Value {
	switch callee := callee.(type) {
	case interp.Library:
		return an.callByName(string(callee), c)
	case *interp.Method:
		return an.callOn(callee, c)
	case callable:
		return callee.call(an, c)
	case *tables.Table:
		if callee.Attribute != "" {
			return an.callOther(callee, c)
		}
		if callee.ByAttribute {
			an.Py.Escape(callee.Base, "a method that a library has added")
		}
	}
	return nil
}

// callOn calls a method, or returns nil.
func (an *analyzer) callOn(m *interp.Method, c *interp.Call) interp.Value {
	switch receiver := m.Receiver.(type) {
	case *tables.Table:
		return an.callTable(receiver, m, c)
	case *accessor:
		return an.callAccessor(receiver, m.Name, c)
	case *groups:
		return an.callGroups(receiver, m.Name, c)
	case *window:
		return an.callWindow(receiver, m.Name, c)
	case *shape:
		return an.Py.Invoke(&interp.Method{Receiver: an.readShape(receiver), Name: m.Name}, c)
	case *header:
		return an.callHeader(receiver, m.Name, c)
	case *row:
		return an.callRow(receiver, m.Name, c)
	case *pairs:
		return receiver.call(an, m.Name, c)
	case *pipeline.Expr:
		if m.Name == "join" && len(c.Positional) == 1 {
			c.Positional[0].Value = an.itemsOf(c.Positional[0].Value)
		}
	case *interp.List:
		if len(c.Positional) != 1 || len(c.Values()) != 1 || !words.In(m.Name, "issubset difference isdisjoint") {
			return nil
		}
		if h, ok := c.First().(*header); ok && an.asksFor(h, receiver) {
			return an.Py.NewData("", 0)
		}
	}
	return nil
}

func (an *analyzer) Operator(operator string, operands ...interp.Argument) interp.Value {
	t, isTable := operands[0].Value.(*tables.Table)
	switch {
	case operator == "in":
		return an.hasItem(operands[0].Value, operands[1].Value)
	case operator == "del":
		return an.deleteColumn(operands[0].Value, operands[1].Value)
	case len(operands) == 2:
		return an.binaryOperator(operator, operands[0], operands[1])
	case operator == "*":
		if s, ok := operands[0].Value.(*shape); ok {
			return an.readShape(s)
		} else if r, ok := operands[0].Value.(*row); ok {
			return r.unpacked(an)
		}
		return nil
	case !isTable:
		return nil
	case words.In(operator, "str repr ascii"):
		return an.tableText(t, operator)
	}
	return an.tableUnary(operator, t)
}

func (an *analyzer) Iterate(o interp.Object) *interp.Sequence {
	switch o := o.(type) {
	case *tables.Table:
		return an.iterateTable(o)
	case *header:
		an.readHeader(o)
		return &interp.Sequence{Next: func() interp.Value { return an.Py.Fresh(pipeline.PyOther) }}
	case *groups:
		return an.iterateGroups(o)
	case *chunks:
		return o.iterate(an)
	case *pairs:
		return o.iterate(an)
	case *row:
		if o.boxed {
			return an.Py.Iterate(o.values())
		}
	}
	return nil
}

func (an *analyzer) Comprehend(o interp.Value, e *python.Comprehension) interp.Value {
	if h, ok := o.(*header); ok {
		return an.mapHeader(h, e)
	}
	return an.comprehendColumn(o, e)
}

func (an *analyzer) Expose(o interp.Object, by string, changes bool) bool {
	switch o := o.(type) {
	case *tables.Table:
		an.ExposeTable(o, by, changes)
	case *row:
		if o.ReadAll(); changes {
			o.mayChange(an)
		}
	case *header:
		an.readHeader(o)
	case *shape:
		an.readShape(o)
	case *groups:
		an.readGroups(o, by)
	case *chunks:
		o.expose()
	default:
		stdlib.Expose(o, changes)
		return false
	}
	return true
}

func (an *analyzer) Before(stmt python.Stmt) {
	an.Tracker.Before(stmt)
	an.passages.Before(stmt)
}

func (an *analyzer) After(stmt python.Stmt) {
	an.passages.After()
	an.Tracker.After(stmt)
}

func (an *analyzer) Idiom(stmt python.Stmt) bool {
	switch s := stmt.(type) {
	case *python.Assign:
		return len(s.Targets) == 1 &&
			(an.movesColumnLast(s.Targets[0], s.Value) || an.Py.InGroupCallback() && an.members().Bind(s, an.snapshot))
	case *python.FunctionDef:
		return an.definesMergeHelper(s) || an.definesHelper(s)
	case *python.Try:
		if try, _ := edit.RegionOf(s); try != nil && an.ThroughRegions {
			return an.Py.RunBlock(try.Handlers[0].Body)
		}
	}
	return false
}

func (an *analyzer) Expression(e python.Expr, shown bool) {
	if shown {
		an.outputs().Display(e)
	} else if t, ok := an.Py.Eval(e).(*tables.Table); ok && (an.RefreshView(t).Expr == nil || an.CachedView(t).Whole()) {
		an.Add(&ops.Touch{}, an.CachedView(t).Node) // a bare expression is no output
	}
}

func (an *analyzer) Glance(e python.Expr) bool { return an.LooseDisplays && an.outputs().LooksAt(e) }

func (an *analyzer) outputs() outputs.Model {
	return outputs.Model{Tracker: an.Tracker, LooseDisplays: an.LooseDisplays}
}
