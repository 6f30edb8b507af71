package tables

import (
	"path"
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// ArgumentWriter writes the arguments of a call that is kept as it is.
type ArgumentWriter struct {
	*Tracker
	Name   string
	Inputs []*pipeline.Node
	// Whole is cleared by an argument that a plan cannot hold, and runsCode is set by one that may be called.
	Whole, runsCode bool
}

// Arguments writes those of a call, or returns nil if a plan cannot hold them.
func (p *ArgumentWriter) Arguments(c *interp.Call) []pipeline.Parameter {
	var args []pipeline.Parameter
	for _, arg := range slices.Concat(c.Positional, c.Keywords) {
		args = append(args, pipeline.Parameter{Name: arg.Name, Value: p.Value(arg.Value, 0)})
	}
	for _, v := range c.Spread {
		p.Value(v, 0)
		p.Whole = false
	}
	if p.runsCode {
		p.Py.RunUnknown(p.Name)
	}
	if !p.Whole {
		p.Py.Gap("an argument of " + p.Name + " is not part of a plan")
		return nil
	}
	return args
}

// Value writes one argument, or a part of one at some depth.
func (p *ArgumentWriter) Value(v interp.Value, depth int) *pipeline.Expr {
	if e := p.Py.ToExpr(v); e != nil {
		p.Whole = p.Whole && !e.Has(pipeline.Variable)
		return e
	}
	collection := pipeline.Expr{Form: pipeline.Collection, PyTypes: pipeline.PyOther}
	var parts []interp.Value
	switch v := v.(type) {
	case *Table:
		if p.RefreshView(v).Kind == Array {
			p.KeepIndexType(p.CachedView(v).Node)
		}
		n := p.NodeOf(v)
		p.Inputs = append(p.Inputs, n)
		return ResultOf(n, pipeline.PyOther)
	case interp.WorkingPath:
		return pipeline.Const(path.Clean(string(v)))
	case *interp.Connection:
		if v.Server != nil {
			p.runsCode = true
			break
		}
		return pipeline.New(pipeline.Expr{Form: pipeline.Scalar, Name: "sqlite3.connect", Args: []*pipeline.Expr{pipeline.Const(v.Path)}, PyTypes: pipeline.PyOther})
	case *interp.SliceValue:
		collection.Form, collection.Name, parts = pipeline.Scalar, "builtins.slice", p.Py.Parts(v)
	case *interp.List:
		if values, ok := p.Py.KnownItems(v); ok {
			collection.Name, parts = v.Kind, values
		}
	case *interp.Dict:
		if content := p.Py.Entries(v); !content.Open {
			collection.Name = "dict"
			for i, key := range content.Keys {
				parts = append(parts, key, content.Values[i])
			}
		}
	}
	if collection.Name == "" || depth > interp.MaxCallDepth {
		p.Py.Reveal(v, p.Name)
		p.Whole, p.runsCode = false, p.runsCode || p.Py.MayRun(v, 0)
		return scalar.None
	}
	for _, part := range parts {
		collection.Args = append(collection.Args, p.Value(part, depth+1))
	}
	return pipeline.New(collection)
}
