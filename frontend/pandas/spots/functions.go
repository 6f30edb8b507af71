package spots

import (
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

const (
	hasEffects = "its function may print, draw random numbers, change something or call unknown code"
	isUnknown  = "magicpush cannot see its function"
	spreads    = "its function may return an object that is neither a plain value nor a Series of such"
)

// applying is the link of apply or map with a function, or nil. receiver is nil if it is not known.
func (f *Finder) applying(l *link, receiver interp.Value, method string, c *interp.Call) *link {
	given, rest := c.FirstArgument("func")
	l.step, l.function = "apply", given.Value
	t, _ := receiver.(*tables.Table)
	if t != nil && f.CachedView(t).Kind == tables.Frame && method == "apply" {
		l.ofRows = true
		return l
	}
	if !f.mayBeColumn(receiver, l.source) || c.Keyword("axis") != nil {
		return nil
	}
	f.noteInput(l, receiver)
	switch function := given.Value.(type) {
	case *interp.Function, *interp.BoundFunction, *interp.Method:
	case interp.Library:
		// Builtins cost less than finding the distinct values does, and a ufunc is given the whole column.
		root, _, _ := strings.Cut(string(function), ".")
		if words.In(root, "builtins numpy") || function == "pandas.Series" {
			return nil
		}
	case *interp.Unknown:
		if method == "map" {
			return nil // it may be a dict
		}
	default:
		return nil
	}
	if l.rest = rest; l.run.Input != nil && c.Keyword("na_action") == nil {
		return l // the model of apply runs the function
	}
	if !f.probe(l) {
		return nil
	}
	return l
}

// probe completes the link of an apply whose result the model does not follow. It fails if it cannot run the function.
func (f *Finder) probe(l *link) bool {
	function, result := f.Probe(l.function, l.rest)
	if function == nil {
		return false
	}
	l.run.Funcs = []*pipeline.Func{function}
	_, isScalar := result.(*pipeline.Expr)
	_, isRecord := result.(*tables.Record) // pandas copies its values into the columns of a frame
	switch l.containers = !isScalar && !isRecord; {
	case !function.Pure || len(function.Body) > 0:
		l.obstacle = hasEffects
	case l.containers && f.Py.AsData(result) == nil:
		l.obstacle = spreads
	}
	return true
}

// takeFunction completes the link of an apply that the model has run, and reports whether it is worth keeping.
func (f *Finder) takeFunction(l *link) bool {
	if l.run.Call == nil || l.run.Call.Form != pipeline.Apply {
		if l.obstacle = spreads; !interp.IsCallable(l.function) {
			l.obstacle = isUnknown
		} else if !l.ofRows && f.givesRecord(l) {
			l.obstacle = ""
		}
		return !l.ofRows
	}
	function := l.run.Call.Func
	l.run.Funcs = []*pipeline.Func{function}
	l.containers = function.Result == nil || function.Result.PyTypes&pipeline.PyList != 0
	if !function.Pure {
		l.obstacle = hasEffects
	}
	return true
}

// givesRecord runs a link's function once more, and leaves no trace of that.
func (f *Finder) givesRecord(l *link) bool {
	trial, probed := f.Py.Checkpoint(), &link{function: l.function, rest: l.rest}
	ok := f.probe(probed) && probed.obstacle == "" && probed.run.Funcs[0].Fields != nil
	if f.Py.Restore(trial); ok {
		l.run.Funcs = probed.run.Funcs
	}
	return ok
}

// arithmetic describes how the source of a link's function can work on columns.
func (l *link) arithmetic() (inPlace, byCall bool) {
	function, ok := l.function.(*interp.Function)
	code, options := edit.AppliedFunction(l.code)
	if !ok || code == nil {
		return false, false
	}
	if lambda, ok := code.(*python.Lambda); ok {
		return len(lambda.Params) == 1 && lambda.Params[0].Default == nil && onlyComputes(lambda.Body, true), false
	}
	if l.ofRows || function.Decorated || options > 0 || !python.IsDotted(code) {
		return false, false
	}
	if lambda, ok := function.Node.(*python.Lambda); ok {
		return false, onlyComputes(lambda.Body, false)
	}
	for _, stmt := range function.Body {
		switch stmt := stmt.(type) {
		case *python.ExprStmt:
			_, ok = stmt.Value.(*python.Constant)
		case *python.Assign:
			ok = len(stmt.Targets) == 1 && python.IsName(stmt.Targets[0]) && onlyComputes(stmt.Value, false)
		case *python.Return:
			ok = stmt.Value != nil && onlyComputes(stmt.Value, false)
		default:
			ok = false
		}
		if !ok {
			return false, false
		}
	}
	return false, true
}

// onlyComputes reports whether code does nothing but arithmetic, which means the same for a column as for a float.
// If it is to be written anew, it may also choose, test and look up, but it must hide no named function.
func onlyComputes(code python.Expr, anew bool) bool {
	ok := true
	python.Walk(code, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Name, *python.Constant:
		case *python.BinOp:
			ok = ok && words.In(n.Op, "+ - * /")
		case *python.UnaryOp:
			ok = ok && (n.Op == "-" || anew && n.Op == "not")
		case *python.Call:
			name, isName := n.Func.(*python.Name)
			ok = ok && isName && name.ID == "abs"
		case *python.IfExp, *python.Compare, *python.BoolOp, *python.Subscript, *python.Attribute:
			ok = ok && anew
		default:
			ok = false
		}
		return ok
	})
	return ok
}
