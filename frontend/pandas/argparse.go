package pandas

import (
	"strings"

	"magicpush/pipeline"
)

// parser is an argparse.ArgumentParser. It knows the options that take a single value.
type parser struct{ singles set }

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
			m.singles[arg.name] = m.singles[arg.name] && isSingle(arg.value)
		}
		if len(c.spread) > 0 {
			clear(m.singles)
		}
	case "parse_args":
		in.mayExit() // for --help
		namespace := &instance{fields: map[string]*cell{}, born: in.now()}
		for _, name := range sortedKeys(m.singles) {
			if m.singles[name] {
				in.set(namespace.cell(name), in.fresh(sortOther))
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
		(c.keyword("type") == nil || words("builtins.int builtins.float builtins.str pathlib.Path")[string(kind)])
	names := (&call{positional: c.positional}).values()
	if dest := c.keyword("dest"); dest != nil {
		names = []value{dest}
	}
	for _, v := range names {
		if flag, ok := constantText(v); ok {
			name := strings.ReplaceAll(strings.TrimLeft(flag, "-"), "-", "_")
			before, known := p.singles[name]
			p.singles[name] = single && (before || !known)
		}
	}
}

// isSingle reports whether an argument is left out, or sure to be no array or container.
func isSingle(v value) bool {
	switch v := v.(type) {
	case nil, filePath, workingPath:
		return true
	case *pipeline.Expr:
		return v.Form != pipeline.Collection && v.Sorts&pipeline.SortList == 0
	}
	return false
}
