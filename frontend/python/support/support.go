// Package support gathers the code that a function needs in order to run outside its script.
package support

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/symtable"
)

type extractor struct {
	Py      *interp.Interpreter
	support []string
	bound   map[string]interp.Value
	failed  bool
}

// Of returns an expression for a function of one argument and the statements that it needs, or "".
func Of(in *interp.Interpreter, f interp.Value, extra *interp.Call) (string, []string) {
	if in.Callback() != nil {
		return "", nil
	}
	x := &extractor{Py: in, bound: map[string]interp.Value{}}
	defer in.Unrecorded()()
	source := x.callee(f)
	if len(extra.Values()) > 0 {
		args := []string{"_"}
		for _, arg := range slices.Concat(extra.Positional, extra.Keywords) {
			args = append(args, strings.TrimPrefix(arg.Name+"=", "=")+x.literal(arg.Value))
		}
		source = "lambda _: (" + source + ")(" + strings.Join(args, ", ") + ")"
	}
	if x.failed || len(extra.Spread) > 0 {
		return "", nil
	}
	return source, x.support
}

func (x *extractor) callee(v interp.Value) string {
	switch v := v.(type) {
	case *interp.Function:
		if v.Body != nil {
			x.bind(v.Name, v, v.Scope)
			return v.Name
		}
		x.needs(v.Node, v.Scope)
		return enclosed(v.Scope.Doc.Slice(v.Node.Range()))
	case *interp.Method:
		return x.literal(v.Receiver) + "." + v.Name
	}
	return x.literal(v)
}

func enclosed(code string) string {
	if strings.ContainsAny(code, "\r\n") {
		return "(" + code + ")"
	}
	return code
}

func (x *extractor) add(statement string) {
	if !slices.Contains(x.support, statement) {
		x.support = append(x.support, statement)
	}
}

func (x *extractor) literal(v interp.Value) string {
	e := x.Py.ToExpr(v)
	if _, isPath := v.(interp.FilePath); e == nil || isPath {
		x.failed = true
		return ""
	}
	printer := &pycode.Printer{Library: func(dotted string) string {
		root, rest, _ := strings.Cut(dotted, ".")
		if root == "builtins" {
			return rest
		}
		x.bind(root, interp.Library(root), nil)
		return dotted
	}}
	code := printer.Print(e).At(pycode.Atom)
	x.failed = x.failed || printer.Err != nil
	return code
}

// needs binds the names that a piece of code takes from a scope.
func (x *extractor) needs(node python.Node, s *interp.Scope) {
	for _, name := range x.Py.FreeNames(node) {
		if c := s.Cell(name); c.Value != nil {
			x.bind(name, c.Value, s.Owner(name))
		} else if !symtable.Builtins[name] || s.Module().Shadowed != nil {
			x.failed = true
		}
	}
}

func (x *extractor) bind(name string, v interp.Value, owner *interp.Scope) {
	if known, ok := x.bound[name]; ok {
		x.failed = x.failed || !interp.SameValue(known, v)
		return
	}
	x.bound[name] = v
	switch v := v.(type) {
	case interp.Library:
		x.add(importOf(string(v), name))
	case *interp.Function:
		code := v.Scope.Doc.Slice(v.Node.Range())
		x.needs(v.Node, v.Scope)
		x.failed = x.failed || v.Decorated || v.Body != nil && v.Name != name
		if v.Body == nil {
			code = name + " = " + enclosed(code)
		} else if indent := v.Scope.Doc.Text[v.Scope.Doc.Line(v.Node.Range().Start).Start:v.Node.Range().Start]; indent != "" {
			code = "if True:\n" + indent + code // as it stands, since a text in it may span lines
		}
		x.add(strings.ReplaceAll(code, "\r\n", "\n"))
	case *interp.Data:
		definition, ok := owner.Definitions[name].(*python.Assign)
		if !ok || v.Kind != "pattern" || len(definition.Targets) > 1 || !python.IsName(definition.Targets[0]) {
			x.failed = true
			return
		}
		x.needs(definition, owner)
		x.add(owner.Doc.Slice(definition.Range()))
	default:
		x.add(name + " = " + x.literal(v))
	}
}

func importOf(dotted, name string) string {
	outer, last := interp.SplitDotted(dotted)
	statement := "import " + dotted
	if outer != "" {
		statement = "from " + outer + " import " + last
	}
	if last != name {
		statement += " as " + name
	}
	if dotted == "urllib" {
		return "import urllib.parse"
	}
	return statement
}
