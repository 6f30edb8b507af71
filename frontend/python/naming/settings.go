package naming

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/symtable"
	"magicpush/pipeline"
)

// serves reports whether a name that holds one setting here also holds another's value for every caller.
// It does not if that one is a parameter of a running function, and this one only what its caller passes today.
func (p Place) serves(held, wanted *interp.Setting) bool {
	return wanted == nil || held != nil && p.coversCalls(held.Calls, wanted.Calls)
}

func (p Place) coversCalls(held, wanted []*interp.Frame) bool {
	return !slices.ContainsFunc(wanted, func(call *interp.Frame) bool { return p.Frame.Within(call) && !slices.Contains(held, call) })
}

// isParameterHolding reports whether the name of a read is a parameter here that holds the same object, as self does.
func (p Place) isParameterHolding(r interp.Read) bool {
	c := p.Scope.Cell(r.Name)
	_, isObject := r.Value.(*interp.Instance)
	_, isDict := r.Value.(*interp.Dict)
	return (isObject || isDict) && len(c.Notes.Calls) > 0 && len(r.Cell.Notes.Calls) > 0 && c.SurelyAt(p.Time) == r.Value
}

// spellSetting finds another name for a setting or a named list. It may be one that a statement must import first.
func (p Place) spellSetting(e *pipeline.Expr) (code string, from *python.ImportFrom, found bool) {
	spelling, _ := e.Origin.(*interp.Spelling)
	var home *interp.Variable
	var calls []*interp.Frame
	var holds func(interp.Value) bool
	switch s := interp.SettingOf(e); {
	case s != nil:
		home, calls = s.Home, s.Calls
		holds = func(v interp.Value) bool { return interp.SettingOf(v) != nil && interp.SameValue(v, e) }
	case spelling != nil && spelling.List != nil && spelling.List.Named && !spelling.List.Escaped:
		l := spelling.List
		home, calls = l.Home, l.Calls
		holds = func(v interp.Value) bool { return v == interp.Value(l) && len(l.Content.History) == 1 }
	default:
		return "", nil, false
	}
	if p.Variables(func(name string, v interp.Value) bool {
		held := p.Scope.Cell(name).Notes.Calls
		if s := interp.SettingOf(v); s != nil {
			held = interp.WithCalls(held, s.Calls)
		}
		code = name
		return holds(v) && p.coversCalls(held, calls) && p.isOwnName(name, e)
	}) {
		return code, nil, true
	}
	if home == nil || !p.coversCalls(nil, calls) {
		return "", nil, false
	}
	if c := home.Scope.Cell(home.Name); c.Volatile || len(c.History) > 1 || !p.MayRead(c, nil) ||
		!holds(c.SurelyAt(p.Time)) {
		return "", nil, false
	}
	return p.spellImported(home)
}

// isOwnName rules out a variable that only copies a setting, which may be edited by itself.
func (p Place) isOwnName(name string, e *pipeline.Expr) bool {
	definition, assigned := p.Scope.Owner(name).Definitions[name].(*python.Assign)
	return !assigned || !python.IsDotted(definition.Value) || e.Origin.(*interp.Spelling).Text == name
}

// spellImported names a variable of another file.
func (p Place) spellImported(home *interp.Variable) (code string, from *python.ImportFrom, found bool) {
	if p.Variables(func(name string, v interp.Value) bool {
		code = name + "." + home.Name
		return interp.ScopeOf(v) == home.Scope
	}) {
		return code, nil, true
	}
	imports := p.Imports()
	i := slices.IndexFunc(imports, func(statement *interp.FromImport) bool {
		return statement.Scope == home.Scope && statement.Time <= p.Time
	})
	if i < 0 || symtable.Builtins[home.Name] || p.Scope.Module().Shadowed != nil ||
		!p.MayAddName(home.Name) {
		return "", nil, false
	}
	// Two modules may have a constant of one name.
	if slices.ContainsFunc(imports, func(other *interp.FromImport) bool {
		return other.Scope != home.Scope && other.Scope.Knows(home.Name)
	}) {
		return "", nil, false
	}
	return home.Name, imports[i].Stmt, true
}
