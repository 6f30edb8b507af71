package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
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
	_, ok := p.Name(e)
	return ok
}

// Name finds code for a value. Of the steps of a rewritten plan, only the IDs count.
func (p place) Name(e *pipeline.Expr) (edit.Name, bool) {
	if e.Form == pipeline.Members {
		return p.nameOfMembers(e)
	}
	found, ok := p.spell(e)
	return edit.Name{Code: found.code, Import: found.from, HidesParameter: found.hidesParameter}, ok
}

// Sees reports whether code here can read a variable that is set at another place.
func (p place) Sees(other edit.Place) bool { return p.scope.within(other.(place).scope) }

// Labels lists the settings that name columns anywhere in the script.
func (p place) Labels() (settings []edit.LabelSetting) {
	for _, use := range p.in.facts.namedLabels {
		settings = append(settings, edit.LabelSetting{
			Value: use.value, Labels: use.labels, IsParameter: p.isOverridable(use.calls), IsVariable: use.isVariable(),
			IsImported: use.imported,
		})
	}
	return settings
}

// isOverridable reports whether one of some calls is running here, and could have other arguments from outside.
func (p place) isOverridable(calls []*activation) bool {
	return slices.ContainsFunc(calls, func(call *activation) bool { return p.frame.within(call) && !call.isHelper })
}

// reference is code that gives a value at some place.
type reference struct {
	// code needs no parentheses.
	code string
	// from is the statement that must import code too, or nil.
	from *python.ImportFrom
	// hidesParameter is set when a running helper was given the value, and so should name its parameter.
	hidesParameter bool
}

// spell writes a value as the script does.
func (p place) spell(e *pipeline.Expr) (ref reference, found bool) {
	spelling, _ := e.Origin.(*written)
	for ; spelling != nil; spelling = spelling.before {
		if spelling.isByName(e) && p.holds(spelling) && p.serves(spelling.setting, settingOf(e)) {
			ref.code = spelling.operand()
			return ref, true
		}
		ref.hidesParameter = ref.hidesParameter || spelling.passedTo != nil && p.frame.within(spelling.passedTo)
	}
	if ref.code, ref.from, found = p.spellSetting(e); found {
		return ref, true
	}
	switch e.Form {
	case pipeline.Symbol:
		ref.code = p.Library(e.Name)
		found = ref.code != ""
	case pipeline.Variable, pipeline.Result, pipeline.Python:
		found = p.variables(func(name string, v value) bool {
			ref.code = name
			return sameValue(v, e)
		})
	}
	return ref, found
}

// isByName reports whether the code says more than printing its value e would.
func (spelling *written) isByName(e *pipeline.Expr) bool {
	if _, isLiteral := spelling.node.(*python.Constant); isLiteral || spelling.node == nil {
		return false
	}
	return !e.Literal() || len(spelling.reads) > 0 && (python.IsDotted(spelling.node) || e.Any((*pipeline.Expr).IsNamed))
}

// operand is the code in a form that any operator can follow.
func (spelling *written) operand() string {
	switch spelling.node.(type) {
	case *python.Name, *python.Attribute, *python.Call, *python.Subscript, *python.List, *python.Set, *python.Dict, *python.JoinedStr:
		return spelling.text
	}
	return "(" + spelling.text + ")"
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

// nameOfMembers finds the variable whose table has the values that isin is given.
func (p place) nameOfMembers(e *pipeline.Expr) (code edit.Name, found bool) {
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
		code = edit.Name{Code: variable}
		if content.kind == frameView {
			code.Column = &name
		}
		return content.kind == frameView || content.kind == seriesView && content.expr.Equal(pipeline.Col(name))
	})
	return code, found
}

// Library writes a dotted name through the script's own imports, or returns "".
func (p place) Library(dotted string) string {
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

func isAttribute(name string) bool {
	return frameAPI[name] || addedAPI[name] || strings.HasPrefix(name, "_")
}

func (s *scope) within(outer *scope) bool {
	for ; s != nil; s = s.parent {
		if s == outer {
			return true
		}
	}
	return false
}
