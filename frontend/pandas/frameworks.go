package pandas

import (
	"slices"

	"magicpush/frontend/pandas/reader"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/frameworks"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// This file has the frames that come from code which is not followed, and asks package frameworks about the rest.

func (an *analyzer) Decorate(f *interp.Function, v interp.Value, decorator python.Expr) interp.Value {
	return an.frameworks.Decorate(an.Py, f, v, decorator)
}

func (an *analyzer) MayCatch(v interp.Value) bool {
	if f, ok := v.(*interp.Function); ok {
		return an.frameworks.MayCatch(f)
	}
	return !frameworks.IsContainer(v)
}

func (an *analyzer) Parameter(f *interp.Function, param *python.Param, fallback interp.Value) interp.Value {
	if declared, ok := an.Surroundings.Parameter(f.Name, param.Name); ok {
		return an.foreignFrame(param.Name, reader.DeclaredSchema(declared))
	}
	isOne := param.Kind != python.VarPositional && param.Kind != python.VarKeyword
	annotation, _ := an.Py.LibraryName(param.Annotation)
	untyped := param.Annotation == nil && fallback == nil && param.Name != "self"
	if isOne && (annotation == "pandas.DataFrame" || untyped &&
		frameworks.IsUsedAsFrame(f.Scope.Doc, param.Name, f.Body)) {
		return an.foreignFrame(param.Name, pipeline.Unmodelled())
	}
	return an.frameworks.Argument(an.Py, f, param, fallback)
}

func (an *analyzer) Recognize(name string, u *interp.Unknown) interp.Value {
	run := an.Py.Statement()
	if at := slices.Index(run.Block, run.Node); len(u.Holds) == 0 && an.Py.Callback() == nil && at >= 0 &&
		frameworks.IsUsedAsFrame(an.Py.File(), name, run.Block[at+1:]) {
		return an.foreignFrame(name, pipeline.Unmodelled())
	}
	return u
}

// foreignFrame is one that other code holds too.
func (an *analyzer) foreignFrame(name string, schema *pipeline.Schema) *tables.Table {
	t := an.TableOf(&ops.Param{Name: name, Schema: schema})
	t.Escaped, t.Epoch = true, an.Py.Epoch()
	return t
}

// callFramework makes a call that a framework answers, or returns nil.
func (an *analyzer) callFramework(callee interp.Value, c *interp.Call) interp.Value {
	if method, ok := callee.(*interp.Unknown); ok && frameworks.Fetches(method, c) {
		an.Py.RunUnknown(method.Name)
		schema := pipeline.Unmodelled()
		if frameworks.NumbersRows(method.Name) {
			schema = schema.Renumbered()
		}
		return an.TableOf(&ops.Param{Name: method.Name + "()", Schema: schema})
	}
	if result := an.CallLearner(callee, c); result != nil {
		return result
	}
	return an.frameworks.Call(an.Py, callee, c)
}
