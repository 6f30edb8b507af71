package plantest

import (
	"math"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

func parse(source string) python.Expr {
	e, err := python.ParseExpr(source)
	if err != nil {
		panic("plantest: " + source + ": " + err.Error())
	}
	return e
}

// Expr reads a pandas expression in which a bare name is a column and `index` is the row labels.
// `rows(lambda a, b: ...)` is apply(axis=1) on the columns that the parameters name.
func Expr(schema *pipeline.Schema, source string) *pipeline.Expr {
	return (&columnReader{schema: schema, source: source}).read(parse(source))
}

type columnReader struct {
	schema *pipeline.Schema
	source string
}

func (r *columnReader) read(node python.Expr) *pipeline.Expr {
	if value := literal(node); value != nil {
		return value
	}
	switch e := node.(type) {
	case *python.Name:
		if e.ID == "index" {
			return pipeline.Col(pipeline.Level(0))
		}
		return pipeline.Col(pipeline.Name(e.ID))
	case *python.Compare:
		return pipeline.Fn(e.Ops[0], r.read(e.Left), r.read(e.Comparators[0]))
	case *python.BinOp:
		return pipeline.Fn(e.Op, r.read(e.Left), r.read(e.Right))
	case *python.UnaryOp:
		return pipeline.Fn(strings.Replace(e.Op, "-", "neg", 1), r.read(e.Operand))
	case *python.Attribute:
		receiver, name := accessor(e)
		return pipeline.Fn(name, r.read(receiver))
	case *python.Call:
		return r.call(e)
	}
	panic("plantest: cannot read " + r.source)
}

// accessor splits x.str.lower into x and "str.lower".
func accessor(e *python.Attribute) (python.Expr, string) {
	if inner, ok := e.Value.(*python.Attribute); ok && (inner.Attr == "str" || inner.Attr == "dt") {
		return inner.Value, inner.Attr + "." + e.Attr
	}
	if call, ok := e.Value.(*python.Call); ok {
		if method, isMethod := call.Func.(*python.Attribute); isMethod && method.Attr == "isocalendar" {
			receiver, name := accessor(method)
			return receiver, name + "()." + e.Attr
		}
	}
	return e.Value, e.Attr
}

func (r *columnReader) call(e *python.Call) *pipeline.Expr {
	method, ok := e.Func.(*python.Attribute)
	if !ok {
		lambda := e.Args[0].(*python.Lambda)
		var cells []*pipeline.Expr
		for _, param := range lambda.Params {
			cells = append(cells, pipeline.Col(pipeline.Name(param.Name)))
		}
		return r.apply(pipeline.Rows, lambda, cells...)
	}
	receiver, name := accessor(method)
	if name == "apply" {
		return r.apply("", e.Args[0].(*python.Lambda), r.read(receiver))
	}
	var args []*pipeline.Expr
	if module, ok := receiver.(*python.Name); ok && module.ID == "np" {
		name = "numpy." + name
	} else if ok && module.ID == "pd" {
		name = "pandas." + name
	} else {
		args = append(args, r.read(receiver))
	}
	for _, arg := range e.Args {
		args = append(args, r.read(arg))
	}
	result := pipeline.Fn(name, args...)
	for _, keyword := range e.Keywords {
		result = result.WithKeyword(keyword.Name, r.read(keyword.Value))
	}
	return result
}

func (r *columnReader) apply(name string, lambda *python.Lambda, cells ...*pipeline.Expr) *pipeline.Expr {
	names := scope{}
	for i, param := range lambda.Params {
		names[param.Name] = argument(i, cells[i].TypeIn(r.schema))
	}
	f := newFunc("f")
	f.Result = names.read(lambda.Body)
	return pipeline.New(pipeline.Expr{Form: pipeline.Apply, Name: name, Func: f, Args: cells})
}

func argument(i int, t pipeline.Type) *pipeline.Expr {
	return pipeline.New(pipeline.Expr{Form: pipeline.Argument, ID: i, PyTypes: pipeline.PyTypesOf(t)})
}

// literal reads a constant, `nan`, `inf` or a display of those, and returns nil for anything else.
func literal(node python.Expr) *pipeline.Expr {
	switch e := node.(type) {
	case *python.Constant:
		switch e.Kind {
		case python.BoolConstant:
			return pipeline.Const(e.Bool)
		case python.IntConstant:
			return pipeline.Const(e.Int.Int64())
		case python.FloatConstant:
			return pipeline.Const(e.Float)
		case python.TextConstant:
			return pipeline.Const(e.Text)
		}
		return pipeline.Const(nil)
	case *python.Name:
		return map[string]*pipeline.Expr{"nan": pipeline.Missing, "inf": pipeline.Const(math.Inf(1))}[e.ID]
	case *python.UnaryOp:
		if operand := literal(e.Operand); operand != nil && e.Op == "-" {
			if whole, ok := operand.Value.(int64); ok {
				return pipeline.Const(-whole)
			}
			return pipeline.Const(-operand.Value.(float64))
		}
	case *python.List:
		var items []*pipeline.Expr
		for _, item := range e.Elts {
			items = append(items, literal(item))
		}
		return pipeline.ListOf(items...)
	case *python.Dict:
		table := pipeline.Expr{Form: pipeline.Collection, Name: "dict", PyTypes: pipeline.PyOther}
		for i, key := range e.Keys {
			table.Args = append(table.Args, literal(key), literal(e.Values[i]))
		}
		return pipeline.New(table)
	}
	return nil
}
