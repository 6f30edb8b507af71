package interp

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// passingManagers are known to swallow no error.
var passingManagers = words.Of(`contextlib.closing() sqlite3.connect() psycopg2.connect() duckdb.connect()
	gzip.open() zipfile.ZipFile() tempfile.TemporaryDirectory() tempfile.NamedTemporaryFile()`)

func (in *Interpreter) with(s *python.With, items []*python.WithItem) bool {
	if len(items) == 0 {
		return in.block(s.Body)
	}
	letsPass := in.isPassingGenerator(items[0].Context)
	context := in.Eval(items[0].Context)
	letsPass = letsPass || isPassingObject(context)
	if _, ok := context.(interface{ EntersAsItself() }); ok && items[0].Target != nil {
		in.assign(items[0].Target, Argument{Value: context})
		return in.with(s, items[1:])
	}
	u, isUnknown := context.(*Unknown)
	_, passes := context.(*Connection)
	if _, isLibrary := context.(Library); isLibrary {
		passes = !in.host.MayCatch(context)
	}
	if !passes && !isUnknown {
		in.Escape(context, "a with statement")
		context = &Unknown{}
	}
	if items[0].Target != nil {
		in.assign(items[0].Target, Argument{Value: context})
	}
	rest := func() bool { return in.with(s, items[1:]) }
	if passes || isUnknown && (u.Tame || passingManagers[u.Name]) {
		return rest()
	}
	if letsPass {
		in.RunUnknown("a with statement")
		defer in.RunUnknown("a with statement")
		return rest()
	}
	// It may swallow errors, as contextlib.suppress does.
	proceed := func() bool { return true }
	continues := in.attempt("with block", rest, proceed, []func() bool{proceed}, true)
	in.RunUnknown("a with statement")
	return continues
}

// isPassingGenerator reports whether code calls a function under contextmanager that swallows no error at its yield.
func (in *Interpreter) isPassingGenerator(code python.Expr) bool {
	call, calls := code.(*python.Call)
	if !calls || !python.IsName(call.Func) {
		return false
	}
	made, _ := in.Variable(call.Func.(*python.Name).ID).(*Unknown)
	if made == nil || made.Of != "contextlib.contextmanager" {
		return false
	}
	return made.Decorated != nil && !hasNode(made.Decorated.Node, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.With, *python.Return, *python.Break, *python.Continue:
			return true
		case *python.FunctionDef:
			return len(n.Decorators) > 1
		case *python.Yield:
			return n.From
		case *python.Try:
			return slices.ContainsFunc(n.Handlers, func(handler *python.Handler) bool {
				raise, raises := handler.Body[len(handler.Body)-1].(*python.Raise)
				return !raises || raise.Exc != nil
			})
		}
		return replacesError(n)
	})
}

// replacesError reports whether code in a manager may end the program, or raise another error than the block has.
func replacesError(n python.Node) bool {
	switch n := n.(type) {
	case *python.Raise:
		return n.Exc != nil
	case *python.Name:
		return words.In(n.ID, "exit quit")
	case *python.Attribute:
		return words.In(n.Attr, "exit _exit")
	}
	return false
}

// isPassingObject reports whether a value is of a class of the script whose __exit__ at most logs an error.
func isPassingObject(v Value) bool {
	object, isObject := v.(*Instance)
	if !isObject || object.class == nil || object.Escaped {
		return false
	}
	exit, isFunction := object.class.member("__exit__").Value.(*Function)
	if !isFunction || exit.Body == nil || exit.opaque || exit.Decorated {
		return false
	}
	looksAtError := hasNode(exit.Node, func(n python.Node) bool {
		name, isName := n.(*python.Name)
		return isName && slices.IndexFunc(exit.params, func(p *python.Param) bool { return p.Name == name.ID }) > 0
	})
	return !hasNode(exit.Node, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Return:
			return n.Value != nil && !words.In(exit.Scope.Doc.Slice(n.Value.Range()), "None False")
		case *python.Call:
			_, callee := SplitDotted("." + exit.Scope.Doc.Slice(n.Func.Range()))
			return looksAtError && !words.In(callee, "print debug info warning error exception time perf_counter")
		}
		return replacesError(n)
	})
}

func hasNode(code python.Node, matches func(python.Node) bool) (found bool) {
	python.Walk(code, func(n python.Node) bool {
		found = found || matches(n)
		return !found
	})
	return found
}
