package interp

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/symtable"
	"magicpush/pipeline"
)

// serves reports whether a name that holds one setting here also holds another's value for every caller.
// It does not if that one is a parameter of a running function, and this one only what its caller passes today.
func (p Place) serves(held, wanted *Setting) bool {
	return wanted == nil || held != nil && p.coversCalls(held.Calls, wanted.Calls)
}

func (p Place) coversCalls(held, wanted []*Frame) bool {
	return !slices.ContainsFunc(wanted, func(call *Frame) bool { return p.frame.within(call) && !slices.Contains(held, call) })
}

// isParameterHolding reports whether the name of a read is a parameter here that holds the same object, as self does.
func (p Place) isParameterHolding(r read) bool {
	c := p.scope.Cell(r.name)
	_, isObject := r.value.(*Instance)
	_, isDict := r.value.(*Dict)
	return (isObject || isDict) && len(c.calls) > 0 && len(r.cell.calls) > 0 && c.surelyAt(p.Time) == r.value
}

// spellSetting finds another name for a setting or a named list. It may be one that a statement must import first.
func (p Place) spellSetting(e *pipeline.Expr) (code string, from *python.ImportFrom, found bool) {
	spelling, _ := e.Origin.(*Spelling)
	var home *variable
	var calls []*Frame
	var holds func(Value) bool
	switch s := SettingOf(e); {
	case s != nil:
		home, calls = s.Home, s.Calls
		holds = func(v Value) bool { return SettingOf(v) != nil && SameValue(v, e) }
	case spelling != nil && spelling.list != nil && spelling.list.Named && !spelling.list.escaped:
		l := spelling.list
		home, calls = l.Home, l.Calls
		holds = func(v Value) bool { return v == Value(l) && len(l.Content.history) == 1 }
	default:
		return "", nil, false
	}
	if p.Variables(func(name string, v Value) bool {
		held := p.scope.Cell(name).calls
		if s := SettingOf(v); s != nil {
			held = WithCalls(held, s.Calls)
		}
		code = name
		return holds(v) && p.coversCalls(held, calls) && p.isOwnName(name, e)
	}) {
		return code, nil, true
	}
	if home == nil || !p.coversCalls(nil, calls) {
		return "", nil, false
	}
	if c := home.scope.Cell(home.name); c.volatile || len(c.history) > 1 || !p.mayRead(c, nil) ||
		!holds(c.surelyAt(p.Time)) {
		return "", nil, false
	}
	return p.spellImported(home)
}

// isOwnName rules out a variable that only copies a setting, which may be edited by itself.
func (p Place) isOwnName(name string, e *pipeline.Expr) bool {
	definition, assigned := p.scope.Owner(name).Definitions[name].(*python.Assign)
	return !assigned || !python.IsDotted(definition.Value) || e.Origin.(*Spelling).text == name
}

// spellImported names a variable of another file.
func (p Place) spellImported(home *variable) (code string, from *python.ImportFrom, found bool) {
	if p.Variables(func(name string, v Value) bool {
		m, ok := v.(*module)
		code = name + "." + home.name
		return ok && m.scope == home.scope
	}) {
		return code, nil, true
	}
	i := slices.IndexFunc(p.in.facts.imports, func(statement *fromImport) bool { return statement.scope == home.scope && statement.time <= p.Time })
	if i < 0 || p.in.facts.listsNames || symtable.Builtins[home.name] || p.scope.Module().Shadowed != nil ||
		p.in.doc.Mentions(home.name) {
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
	scope *Scope
	time  int
}
