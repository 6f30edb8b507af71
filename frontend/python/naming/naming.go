// Package naming finds the code by which a script can name a value at some place of its run. An edit reads that
// name, and so follows when the value changes.
package naming

import (
	"maps"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
)

// Place is a point of a run at which new code could stand.
type Place struct{ interp.Place }

// Reference is code that gives a value at some place.
type Reference struct {
	// Code needs no parentheses.
	Code string
	// From is the statement that must import code too, or nil.
	From *python.ImportFrom
	// HidesParameter is set when a running helper was given the value, and so should name its parameter.
	HidesParameter bool
}

// Spell writes a value as the script does.
func (p Place) Spell(e *pipeline.Expr) (ref Reference, found bool) {
	spelling, _ := e.Origin.(*interp.Spelling)
	for ; spelling != nil; spelling = spelling.Before {
		if isByName(spelling, e) && p.holds(spelling) && p.serves(spelling.Setting, interp.SettingOf(e)) {
			ref.Code = operand(spelling)
			return ref, true
		}
		ref.HidesParameter = ref.HidesParameter || spelling.PassedTo != nil && p.Frame.Within(spelling.PassedTo)
	}
	if ref.Code, ref.From, found = p.spellSetting(e); found {
		return ref, true
	}
	switch e.Form {
	case pipeline.Symbol:
		ref.Code = p.Library(e.Name)
		found = ref.Code != ""
	case pipeline.Variable, pipeline.Result, pipeline.Python:
		found = p.Variables(func(name string, v interp.Value) bool {
			ref.Code = name
			if d, ok := v.(*interp.Data); ok && d.Expr != nil && d.ChangedAt == 0 &&
				(d.Fields != nil || e.Form == pipeline.Variable) {
				v = d.Expr
			}
			return interp.SameValue(v, e)
		})
	}
	return ref, found
}

// isByName reports whether the code says more than printing its value e would.
func isByName(spelling *interp.Spelling, e *pipeline.Expr) bool {
	if _, isLiteral := spelling.Node.(*python.Constant); isLiteral || spelling.Node == nil {
		return false
	}
	return !e.Literal() || len(spelling.Reads) > 0 && (python.IsDotted(spelling.Node) || e.HasSetting())
}

// operand is the code in a form that any operator can follow.
func operand(spelling *interp.Spelling) string {
	switch spelling.Node.(type) {
	case *python.Name, *python.Attribute, *python.Call, *python.Subscript, *python.List, *python.Set, *python.Dict, *python.JoinedStr:
		return spelling.Text
	}
	return "(" + spelling.Text + ")"
}

// holds reports whether a spelling would read here all that it read where it stands.
func (p Place) holds(spelling *interp.Spelling) bool {
	if d := spelling.Of; d != nil && (d.ChangedAt > p.Time || d.Born > p.Time) {
		return false
	}
	return !slices.ContainsFunc(spelling.Reads, func(r interp.Read) bool {
		if r.Name != "" && spelling.Scope != p.Scope && !p.MayRead(r.Cell, r.Value) {
			return true
		}
		if r.Name != "" && p.isParameterHolding(r) {
			return false
		}
		if r.Name != "" && p.Scope.Cell(r.Name) != r.Cell || r.Cell.Volatile || r.Cell.Notes.List != nil && r.Cell.Notes.List.Escaped {
			return true
		}
		// What an expression builds for itself, it builds again.
		return r.Cell.Born < spelling.Began && (interp.IsTable(r.Value) || !interp.SameValue(r.Cell.SurelyAt(p.Time), r.Value))
	})
}

// PathTo finds a variable or a field of one that holds a value here, whichever file this is.
func (p Place) PathTo(wanted interp.Value) (code string, found bool) {
	var search func(string, interp.Value) bool
	search = func(path string, v interp.Value) bool {
		code = path
		object, ok := v.(*interp.Instance)
		return interp.SameValue(v, wanted) || ok && !object.Escaped && strings.Count(path, ".") < 2 &&
			slices.ContainsFunc(slices.Sorted(maps.Keys(object.Fields)), func(name string) bool {
				return search(path+"."+name, object.Fields[name].SurelyAt(p.Time))
			})
	}
	found = p.Variables(search)
	return code, found
}
