package pandas

import (
	"strings"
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
		kind, _ := c.keyword("type").(library)
		action, _ := constantText(c.keyword("action"))
		fallback := c.keyword("default")
		if c.keyword("nargs") != nil || c.keyword("dest") != nil || c.keyword("action") != nil && !strings.HasPrefix(action, "store_") ||
			c.keyword("type") != nil && !words("builtins.int builtins.float builtins.str pathlib.Path")[string(kind)] || isContainer(fallback) {
			break
		}
		for _, arg := range c.positional {
			if flag, ok := constantText(arg.value); ok {
				m.singles[strings.ReplaceAll(strings.TrimLeft(flag, "-"), "-", "_")] = true
			}
		}
	case "parse_args":
		in.mayExit() // for --help
		namespace := &instance{fields: map[string]*cell{}, born: in.now()}
		for _, name := range sortedKeys(m.singles) {
			in.set(namespace.cell(name), in.fresh(sortOther))
		}
		return namespace
	}
	return result
}
