package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// place is a moment of the run at which new code could stand. It finds what the script calls a value there.
type place struct {
	in           *interpreter
	scope        *scope
	time, branch int
	frame        *activation
}

func (in *interpreter) here() place { return place{in, in.frame.scope, in.now(), in.branch, in.frame} }

// variables visits the names that can be read, with their values, until visit returns true.
func (p place) variables(visit func(name string, v value) bool) bool {
	for s := p.scope; s != nil; s = s.parent {
		for _, name := range s.names() {
			c := s.cells[name]
			if v := c.surelyAt(p.time); v != nil && !c.volatile && p.scope.owner(name) == s && visit(name, v) {
				return true
			}
		}
	}
	return false
}

func (p place) knows(e *pipeline.Expr) bool {
	_, ok := p.spell(e, nil)
	return ok
}

// spell writes a value as the script does. Of the steps of a rewritten plan, only the IDs count.
func (p place) spell(e *pipeline.Expr, printer *pycode.Printer) (pycode.Code, bool) {
	if e.Form == pipeline.Members {
		return p.spellMembers(e, printer)
	}
	spelling, _ := e.Origin.(*written)
	for ; spelling != nil; spelling = spelling.before {
		_, isLiteral := spelling.node.(*python.Constant)
		byName := !e.Literal() || len(spelling.reads) > 0 && (python.IsDotted(spelling.node) || e.Any((*pipeline.Expr).IsNamed))
		if spelling.node != nil && !isLiteral && byName && p.holds(spelling) && p.serves(spelling.setting, settingOf(e)) {
			return codeOf(spelling), true
		}
		if spelling.passedTo != nil && p.frame.within(spelling.passedTo) && printer != nil {
			return printer.Fail("the name of a parameter"), true
		}
	}
	if code, ok := p.spellSetting(e, printer != nil); ok {
		return pycode.Code{Text: code, Binds: pycode.Atom}, true
	}
	var code pycode.Code
	switch e.Form {
	case pipeline.Symbol:
		code = pycode.Code{Text: p.library(e.Name), Binds: pycode.Atom}
		return code, code.Text != ""
	case pipeline.Variable, pipeline.Result, pipeline.Python:
		return code, p.variables(func(name string, v value) bool {
			code = pycode.Code{Text: name, Binds: pycode.Atom}
			return sameValue(v, e)
		}) && code.Text != ""
	}
	return code, false
}

func codeOf(spelling *written) pycode.Code {
	switch spelling.node.(type) {
	case *python.Name, *python.Attribute, *python.Call, *python.Subscript, *python.List, *python.Set, *python.Dict, *python.JoinedStr:
		return pycode.Code{Text: spelling.text, Binds: pycode.Atom}
	}
	return pycode.Code{Text: "(" + spelling.text + ")", Binds: pycode.Atom}
}

// holds reports whether a spelling would read here all that it read where it stands.
func (p place) holds(spelling *written) bool {
	if d := spelling.of; d != nil && (d.changedAt > p.time || d.born > p.time) {
		return false
	}
	return !slices.ContainsFunc(spelling.reads, func(r read) bool {
		if r.name != "" && p.isParameterHolding(r) {
			return false
		}
		if r.name != "" && p.scope.cell(r.name) != r.cell || r.cell.volatile || r.cell.list != nil && r.cell.list.escaped {
			return true
		}
		_, isTable := r.value.(*table)
		// What an expression builds for itself, it builds again.
		return r.cell.born < spelling.began && (isTable || !sameValue(r.cell.surelyAt(p.time), r.value))
	})
}

func (p place) spellMembers(e *pipeline.Expr, printer *pycode.Printer) (code pycode.Code, found bool) {
	name := pipeline.Name(e.Name)
	holders, written := e.Origin.([]*pipeline.Node)
	if !written {
		holders = []*pipeline.Node{e.Node}
	}
	if e.Node.Repeated && e.Node.Branch != p.branch {
		return code, false // the name holds the table of one turn only
	}
	found = p.variables(func(variable string, v value) bool {
		t, ok := v.(*table)
		if !ok || t.escaped || t.optional || len(t.leaked) > 0 {
			return false
		}
		content, ok := t.state.at(p.time).(view)
		if !ok || !slices.ContainsFunc(holders, func(n *pipeline.Node) bool { return n.ID == content.node.ID }) {
			return false
		}
		code = pycode.Code{Text: variable, Binds: pycode.Atom}
		if content.kind == frameView && printer != nil {
			code.Text += "[" + printer.Label(name) + "]"
		}
		return content.kind == frameView || content.kind == seriesView && content.expr.Equal(pipeline.Col(name))
	})
	return code, found
}

// library writes a dotted name through the script's own imports, or returns "".
func (p place) library(dotted string) string {
	if name, ok := strings.CutPrefix(dotted, "builtins."); ok {
		root, _, _ := strings.Cut(name, ".")
		shadowed := p.scope.module().shadowed
		if p.scope.owner(root).parent != nil || len(p.scope.cell(root).history) > 0 || shadowed != nil && shadowed(root) {
			return ""
		}
		return name
	}
	best, longest := "", 0
	p.variables(func(name string, v value) bool {
		imported, _ := v.(library)
		if rest, ok := strings.CutPrefix(dotted+".", string(imported)+"."); ok && len(imported) > longest {
			best, longest = strings.TrimSuffix(name+"."+rest, "."), len(imported)
		}
		return false
	})
	return best
}

// printer writes expressions over the table that frame gives, in the script's own style.
func (p place) printer(frame string, schema *pipeline.Schema) *pycode.Printer {
	printer := &pycode.Printer{Frame: frame, Schema: schema, Quote: p.in.quote, Library: p.library}
	printer.Spell = func(e *pipeline.Expr) (pycode.Code, bool) {
		if !e.Fixed() {
			return pycode.Code{}, false
		}
		return p.spell(e, printer)
	}
	printer.SpellLabels = func(names []pipeline.Name, asList bool) (string, bool) { return p.spellLabels(printer, names, asList) }
	printer.AsAttribute = func(name pipeline.Name) bool {
		text := string(name)
		return p.in.facts.byAttribute > p.in.facts.bySubscript && schema.Has(name) && python.IsIdentifier(text) && python.IsASCII(text) && !isAttribute(text)
	}
	return printer
}

func isAttribute(name string) bool {
	return frameAPI[name] || addedAPI[name] || strings.HasPrefix(name, "_")
}

func (in *interpreter) quote(text string) string {
	mark := byte('"')
	if in.facts.singleQuotes > in.facts.doubleQuotes {
		mark = '\''
	}
	if !in.doc.CanEncode(text) {
		return python.QuoteASCII(text, mark)
	}
	return python.Quote(text, mark)
}
