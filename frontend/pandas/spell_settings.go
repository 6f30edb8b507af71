package pandas

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// serves reports whether a name that holds one setting here also holds another's value for every caller.
// It does not if that one is a parameter of a running function, and this one only what its caller passes today.
func (p place) serves(held, wanted *setting) bool {
	return wanted == nil || held != nil && p.coversCalls(held.calls, wanted.calls)
}

func (p place) coversCalls(held, wanted []*activation) bool {
	return !slices.ContainsFunc(wanted, func(call *activation) bool { return p.frame.within(call) && !slices.Contains(held, call) })
}

// isParameterHolding reports whether the name of a read is a parameter here that holds the same object, as self does.
func (p place) isParameterHolding(r read) bool {
	c := p.scope.cell(r.name)
	_, isObject := r.value.(*instance)
	_, isDict := r.value.(*dict)
	return (isObject || isDict) && len(c.calls) > 0 && len(r.cell.calls) > 0 && c.surelyAt(p.time) == r.value
}

// spellSetting finds another name for a setting or a named list. It may be one that a statement must import first.
func (p place) spellSetting(e *pipeline.Expr) (code string, from *python.ImportFrom, found bool) {
	spelling, _ := e.Origin.(*written)
	var home *variable
	var calls []*activation
	var holds func(value) bool
	switch s := settingOf(e); {
	case s != nil:
		home, calls = s.home, s.calls
		holds = func(v value) bool { return settingOf(v) != nil && sameValue(v, e) }
	case spelling != nil && spelling.list != nil && spelling.list.named && !spelling.list.escaped:
		l := spelling.list
		home, calls = l.home, l.calls
		holds = func(v value) bool { return v == value(l) && len(l.content.history) == 1 }
	default:
		return "", nil, false
	}
	if p.variables(func(name string, v value) bool {
		held := p.scope.cell(name).calls
		if s := settingOf(v); s != nil {
			held = withCalls(held, s.calls)
		}
		code = name
		return holds(v) && p.coversCalls(held, calls) && p.isOwnName(name, e)
	}) {
		return code, nil, true
	}
	if home == nil || !p.coversCalls(nil, calls) {
		return "", nil, false
	}
	if c := home.scope.cell(home.name); c.volatile || len(c.history) > 1 || !holds(c.surelyAt(p.time)) {
		return "", nil, false
	}
	return p.spellImported(home)
}

// isOwnName rules out a variable that only copies a setting, which may be edited by itself.
func (p place) isOwnName(name string, e *pipeline.Expr) bool {
	definition, assigned := p.scope.owner(name).definitions[name].(*python.Assign)
	return !assigned || !python.IsDotted(definition.Value) || e.Origin.(*written).text == name
}

// spellImported names a variable of another file.
func (p place) spellImported(home *variable) (code string, from *python.ImportFrom, found bool) {
	if p.variables(func(name string, v value) bool {
		m, ok := v.(*module)
		code = name + "." + home.name
		return ok && m.scope == home.scope
	}) {
		return code, nil, true
	}
	i := slices.IndexFunc(p.in.facts.imports, func(statement *fromImport) bool { return statement.scope == home.scope && statement.time <= p.time })
	if i < 0 || p.in.facts.listsNames || builtins[home.name] || p.in.main.shadowed != nil || p.in.doc.Mentions(home.name) {
		return "", nil, false
	}
	// Two modules may have a constant of one name.
	if slices.ContainsFunc(p.in.facts.imports, func(other *fromImport) bool { return other.scope != home.scope && other.scope.cells[home.name] != nil }) {
		return "", nil, false
	}
	return home.name, p.in.facts.imports[i].stmt, true
}

// fromImport is a statement that imports names from one of the user's modules.
type fromImport struct {
	stmt  *python.ImportFrom
	scope *scope
	time  int
}
