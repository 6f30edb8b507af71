package plan

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

func (e *encoder) exprs(exprs []*pipeline.Expr) []any { return each(exprs, e.expr) }

// optional adds an expression that may be nil.
func (e *encoder) optional(o object, key string, expr *pipeline.Expr) object {
	if expr == nil {
		return o
	}
	return o.with(key, e.expr(expr))
}

func (e *encoder) expr(x *pipeline.Expr) any {
	if x.Size() > MaxExprSize {
		panic(unwritable("an expression this large"))
	}
	switch x.Form {
	case pipeline.Constant:
		return constantJSON(x.Value)
	case pipeline.ColumnRef:
		return object{{"col", nameJSON(pipeline.Name(x.Name))}}
	case pipeline.Symbol:
		return object{{"symbol", x.Name}}
	case pipeline.Collection:
		return e.collection(x)
	case pipeline.Variable:
		return object{{"unknown", x.ID}}
	case pipeline.Result, pipeline.Members:
		return e.result(x)
	case pipeline.Scalar:
		return e.arguments(object{{"call", x.Name}}, x, 0)
	case pipeline.Python:
		if isPythonOperation(x.Name) {
			return e.arguments(object{{"python", x.Name}}, x, 0)
		}
	case pipeline.Call:
		if call, pinned := pipeline.Unpinned(x); pinned {
			return object{{"astype", []any{e.apply(call), pipeline.PinnedDtype(call)}}}
		}
		return e.call(x)
	case pipeline.Apply:
		return e.apply(x)
	case pipeline.Window:
		return e.window(x)
	case pipeline.Whole:
		if x.Name != "" {
			return e.arguments(object{{"whole", x.Name}}, x, 0)
		}
	}
	panic(unwritable("a value that magicpush cannot follow"))
}

// constantJSON spells out the numbers that a JSON library could round, or turn from a float into an int.
func constantJSON(value any) any {
	switch value := value.(type) {
	case int64:
		if value >= pipeline.ExactLimit || value <= -pipeline.ExactLimit {
			return object{{"int", strconv.FormatInt(value, 10)}}
		}
	case float64:
		text := python.FormatFloat(value)
		switch {
		case math.IsNaN(value) || math.IsInf(value, 0):
			return object{{"float", text}}
		case value == 0 && math.Signbit(value):
			return object{{"float", "-0"}}
		case value == math.Trunc(value):
			return object{{"float", json.Number(text)}}
		}
		return json.Number(text)
	}
	return value
}

func (e *encoder) collection(x *pipeline.Expr) any {
	items := e.exprs(x.Args)
	switch x.Name {
	case "list":
		return items
	case "dict":
		return object{{"dict", each(slices.Collect(slices.Chunk(items, 2)), same)}}
	}
	return object{{x.Name, items}}
}

func (e *encoder) result(x *pipeline.Expr) any {
	switch {
	case x.Form == pipeline.Members:
		return object{{"values", nameJSON(pipeline.Name(x.Name))}, {"of", e.reference(x.Node)}}
	case e.opaques[x.Node.ID] && e.values[x.Node.ID]:
		panic(unwritable("a value that only the running script knows"))
	}
	return object{{"result", e.reference(x.Node)}}
}

func (e *encoder) options(x *pipeline.Expr) (options object) {
	for _, keyword := range x.Keywords {
		options = append(options, member{keyword, e.expr(x.Keyword(keyword))})
	}
	return options
}

// arguments adds those of x from the given one on.
func (e *encoder) arguments(o object, x *pipeline.Expr, from int) object {
	return o.list("args", e.exprs(x.Positional()[from:])).unless(len(x.Keywords) == 0, "options", e.options(x))
}

func (e *encoder) call(x *pipeline.Expr) any {
	switch {
	case x.Is("cast"):
		return e.expr(x.Args[0])
	case !isFunction(x.Name) || len(x.Args) > MaxOperands:
		panic(unwritable("this use of " + x.Name))
	}
	positional, options := x.Positional(), e.options(x)
	if slices.Contains(positionalOnly, x.Name) && options != nil {
		positional, options = x.Args[:1:1], nil
		for _, param := range pipeline.Functions[x.Name].Params {
			positional = append(positional, x.Arg(param))
		}
	}
	if format := e.formats[x]; format != "" {
		options = append(options, member{"format", object{{"result", format}}})
	}
	var operands any = e.exprs(positional)
	if len(positional) == 1 {
		operands = operands.([]any)[0]
	}
	return object{{x.Name, operands}}.unless(options == nil, "options", options)
}

func (e *encoder) apply(x *pipeline.Expr) object {
	if x.OfCells() {
		return e.applyToCells(x)
	}
	if x.OfRows() {
		return object{{"apply_rows", e.function(x.Func)}}.flag("reduce", x.Func.Flatten)
	}
	return object{{"apply", e.function(x.Func)}, {"to", e.expr(x.Args[0])}}
}

func (e *encoder) window(x *pipeline.Expr) object {
	column, bare := x.Args[0].Column()
	if !bare {
		panic(unwritable("a window over a computed value"))
	}
	name := x.Name
	if x.Func != nil {
		name = "transform"
	}
	window := object{{"window", name}, {"column", nameJSON(column)}, {"by", namesJSON(x.Keys)}}.observed(x.Observed)
	if x.Func != nil {
		return window.with("function", e.function(x.Func))
	}
	return e.arguments(window, x, 1)
}
