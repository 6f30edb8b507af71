package pandas

import (
	"strings"

	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// parser is an argparse.ArgumentParser. It knows the options that take a single value.
type parser struct {
	singles words.Set
	// open is set once any option may have got a default that we did not see.
	open bool
}

// newParser takes over the options of its parents. A default for all options may be anything.
func newParser(in *interpreter, c *call) *parser {
	p := &parser{singles: words.Set{}, open: len(c.spread) > 0 || len(c.positional) > 4 || !isSingle(c.keyword("argument_default"))}
	if parents := c.keyword("parents"); parents != nil {
		p.open = p.open || !isContainer(parents)
		for _, part := range in.parts(parents) {
			parent, ok := part.(*parser)
			if p.open = p.open || !ok || parent.open; ok {
				for name, single := range parent.singles {
					p.note(name, single)
				}
			}
		}
	}
	return p
}

// note records one of the ways in which a name gets its value.
func (p *parser) note(name string, single bool) {
	before, known := p.singles[name]
	p.singles[name] = single && (before || !known)
}

func (*parser) held() []value { return nil }

func (p *parser) attribute(_ *interpreter, name string) value { return &parserMethod{p, name} }

type parserMethod struct {
	*parser
	name string
}

func (m *parserMethod) call(in *interpreter, c *call) value {
	result := in.callTame("argparse", c, false)
	switch m.name {
	case "exit":
		in.mayExit()
	case "add_argument":
		m.add(c)
	case "set_defaults":
		for _, arg := range c.keywords {
			m.note(arg.name, isSingle(arg.value))
		}
		m.open = m.open || len(c.spread) > 0
	case "add_argument_group", "add_mutually_exclusive_group":
		m.open = m.open || len(c.spread) > 0 || !isSingle(c.keyword("argument_default"))
		return m.parser
	case "add_subparsers", "register":
		m.open = true
	case "parse_args":
		in.mayExit() // for --help
		namespace := &instance{fields: map[string]*cell{}, born: in.now()}
		for _, name := range sortedKeys(m.singles) {
			if m.singles[name] && !m.open && len(c.positional) < 2 && c.keyword("namespace") == nil {
				in.set(namespace.cell(name), in.fresh(pipeline.PyOther))
			}
		}
		return namespace
	}
	return result
}

// add notes whether an option holds a single value. So must every other option that sets the same name.
func (p *parser) add(c *call) {
	kind, _ := c.keyword("type").(library)
	action, _ := constantText(c.keyword("action"))
	single := c.keyword("nargs") == nil && len(c.spread) == 0 && isSingle(c.keyword("default")) && isSingle(c.keyword("const")) &&
		(c.keyword("action") == nil || strings.HasPrefix(action, "store")) &&
		(c.keyword("type") == nil || words.In(string(kind), "builtins.int builtins.float builtins.str pathlib.Path"))
	names := (&call{positional: c.positional}).values()
	if dest := c.keyword("dest"); dest != nil {
		names = []value{dest}
	}
	for _, v := range names {
		if flag, ok := constantText(v); ok {
			p.note(strings.ReplaceAll(strings.TrimLeft(flag, "-"), "-", "_"), single)
		} else if !single {
			p.open = true
		}
	}
}

// isSingle reports whether an argument is left out, or sure to be no array or container.
func isSingle(v value) bool {
	switch v := v.(type) {
	case nil, filePath, workingPath:
		return true
	case *pipeline.Expr:
		return v.Form != pipeline.Collection && v.PyTypes&pipeline.PyList == 0
	}
	return false
}
