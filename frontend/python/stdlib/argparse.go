package stdlib

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// parser is an argparse.ArgumentParser. It knows the options that take a single value.
type parser struct {
	singles words.Set
	// values makes the value of each name that only one option sets. It holds nil for any other.
	values map[string]func(*interp.Interpreter) interp.Value
	// open is set once any option may have got a default that we did not see.
	open bool
}

// newParser takes over the options of its parents. A default for all options may be anything.
func newParser(in *interp.Interpreter, c *interp.Call) *parser {
	p := &parser{singles: words.Set{}, values: map[string]func(*interp.Interpreter) interp.Value{}}
	p.open = len(c.Spread) > 0 || len(c.Positional) > 4 || !isSingle(c.Keyword("argument_default"))
	if parents := c.Keyword("parents"); parents != nil {
		p.open = p.open || !interp.IsContainer(parents)
		for _, part := range in.Parts(parents) {
			parent, ok := part.(*parser)
			if p.open = p.open || !ok || parent.open; ok {
				for name, single := range parent.singles {
					p.note(name, single, parent.values[name])
				}
			}
		}
	}
	return p
}

func (*parser) Parts() []interp.Value { return nil }

// note records one of the ways in which a name gets its value.
func (p *parser) note(name string, single bool, value func(*interp.Interpreter) interp.Value) {
	before, known := p.singles[name]
	if p.values[name] = value; known {
		p.values[name] = nil
	}
	p.singles[name] = single && (before || !known)
}

func (p *parser) call(in *interp.Interpreter, method string, c *interp.Call) interp.Value {
	result := in.CallTame("argparse", c, false)
	switch method {
	case "exit":
		in.MayExit()
	case "add_argument":
		p.add(c)
	case "set_defaults":
		for _, arg := range c.Keywords {
			p.note(arg.Name, isSingle(arg.Value), nil)
		}
		p.open = p.open || len(c.Spread) > 0
	case "add_argument_group", "add_mutually_exclusive_group":
		p.open = p.open || len(c.Spread) > 0 || !isSingle(c.Keyword("argument_default"))
		return p
	case "add_subparsers", "register":
		p.open = true
	case "parse_args":
		in.MayExit() // for --help
		namespace := &interp.Instance{Fields: map[string]*interp.Cell{}, Born: in.Now()}
		for _, name := range slices.Sorted(maps.Keys(p.singles)) {
			if p.open || len(c.Positional) >= 2 || c.Keyword("namespace") != nil {
				break
			} else if value := p.values[name]; value != nil {
				in.Set(namespace.Cell(name), value(in))
			} else if p.singles[name] {
				in.Set(namespace.Cell(name), in.Fresh(pipeline.PyOther))
			}
		}
		return namespace
	}
	return result
}

// add notes whether an option holds a single value. So must every other option that sets the same name.
func (p *parser) add(c *interp.Call) {
	kind, _ := c.Keyword("type").(interp.Library)
	action, _ := interp.ConstantText(c.Keyword("action"))
	storesOne := c.Keyword("nargs") == nil && (c.Keyword("action") == nil || strings.HasPrefix(action, "store"))
	plainType := c.Keyword("type") == nil ||
		words.In(string(kind), "builtins.int builtins.float builtins.str pathlib.Path") ||
		words.In(string(kind), "pandas.Timestamp datetime.date.fromisoformat datetime.datetime.fromisoformat")
	plainDefaults := len(c.Spread) == 0 && isSingle(c.Keyword("default")) && isSingle(c.Keyword("const"))
	single := storesOne && plainType && plainDefaults
	var value func(*interp.Interpreter) interp.Value
	nargs, fallback := interp.OptionalText(c.Keyword("nargs")), c.Keyword("default")
	switch {
	case c.Keyword("action") != nil || !plainType || len(c.Spread) > 0:
	case single:
		converted := cmp.Or(Converters[string(kind)], pipeline.PyText)
		flag, isText := interp.ConstantText(c.First())
		required := scalar.Is(interp.AsOption(c.Keyword("required")), true) || isText && python.IsIdentifier(flag)
		value = func(in *interp.Interpreter) interp.Value { return Option(in, converted, fallback, required) }
	case (nargs == "+" || nargs == "*") && (fallback == nil || isLiteralList(c)):
		value = func(in *interp.Interpreter) interp.Value { return OptionList(in) }
	}
	names := (&interp.Call{Positional: c.Positional}).Values()
	if dest := c.Keyword("dest"); dest != nil {
		names = []interp.Value{dest}
	}
	for _, v := range names {
		if flag, ok := interp.ConstantText(v); ok {
			p.note(strings.ReplaceAll(strings.TrimLeft(flag, "-"), "-", "_"), single, value)
		} else if !single {
			p.open = true
		}
	}
}

// isLiteralList reports whether the default of an option is a list that has no other name.
func isLiteralList(c *interp.Call) bool {
	return slices.ContainsFunc(c.Keywords, func(arg interp.Argument) bool {
		_, isList := arg.Node.(*python.List)
		return arg.Name == "default" && isList
	})
}

// isSingle reports whether an argument is left out, or sure to be no array or container.
func isSingle(v interp.Value) bool {
	switch v := v.(type) {
	case nil, interp.FilePath, interp.WorkingPath:
		return true
	case *pipeline.Expr:
		return v.Form != pipeline.Collection && v.PyTypes&pipeline.PyList == 0
	}
	return false
}
