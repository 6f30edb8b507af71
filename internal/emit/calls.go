package emit

import (
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func isFunction(name string) bool {
	return strings.HasPrefix(name, "pandas.") || strings.HasPrefix(name, "numpy.")
}

// builtinForms are the special methods that read better as a builtin.
var builtinForms = map[string]string{"__len__": "len", "__str__": "str", "__repr__": "repr", "__float__": "float", "__int__": "int", "__abs__": "abs"}

// method writes a call that the plan holds by name.
func (p printer) method(name string, args []pipeline.Parameter) string {
	attribute, isAttribute := strings.CutPrefix(name, "@")
	switch {
	case isFunction(name):
		codes := mapped(args, func(arg pipeline.Parameter) namedCode { return namedCode{arg.Name, p.code(arg.Value)} })
		return p.libraryCall(name, &readerCall{args: codes})
	case len(p.n.Inputs) == 0:
		p.w.refuse(name + " has no table to work on")
	case name == "__getitem__" && len(args) == 1:
		return p.Frame + "[" + p.code(args[0].Value) + "]"
	case builtinForms[name] != "" && len(args) == 0:
		return p.Name("builtins."+builtinForms[name]) + "(" + p.Frame + ")"
	}
	p.identifiers(strings.Split(attribute, ".")...)
	if isAttribute {
		return p.Frame + "." + attribute
	}
	return call(p.Frame+"."+name, p.arguments(args)...)
}

// fileParameters are the names that pandas' readers have for their file.
var fileParameters = []string{"", "filepath_or_buffer", "path", "path_or_buf", "path_or_buffer", "io"}

// libraryCall writes a call of a function of pandas or numpy, which may be a reader.
func (p printer) libraryCall(name string, given *readerCall) string {
	at := slices.IndexFunc(given.args, func(arg namedCode) bool { return slices.Contains(fileParameters, arg.name) })
	if at >= 0 && strings.HasPrefix(name, "pandas.read_") && !strings.HasPrefix(name, "pandas.read_sql") {
		given.args[at].code = p.w.input(given.args[at].code)
	}
	return call(p.Name(name), p.written(given)...)
}

func (p printer) output(op *ops.Output, target string) []string {
	if target != "" {
		target += " = "
	}
	switch {
	case !op.Callable:
		p.w.refuse("a plan cannot hold what the table is handed to: " + op.Name)
		return nil
	case op.Name == "print":
		return []string{target + call(p.Name("builtins.print"), p.arguments(op.Args)...)}
	case op.Name == "display":
		return mapped(op.Args, func(arg pipeline.Parameter) string { return call(p.Name("sys.displayhook"), p.code(arg.Value)) })
	case op.Name == "call" && len(op.Args) == 1:
		return []string{target + p.code(op.Args[0].Value)}
	}
	return []string{target + p.method(op.Name, op.Args)}
}
