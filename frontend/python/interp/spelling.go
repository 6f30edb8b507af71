package interp

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// Place is a point of the run at which new code could stand. It finds what the script calls a value there.
type Place struct {
	in    *Interpreter
	scope *Scope
	frame *Frame
	// Time is on the clock of the heap, and Branch is as in Context.
	Time, Branch int
}

// Here is the present one.
func (in *Interpreter) Here() Place {
	return Place{in, in.frame.scope, in.frame, in.Now(), in.branch}
}

// SameScope reports whether two places have the same variables.
func (p Place) SameScope(other Place) bool { return p.scope == other.scope }

// Within reports whether a place can read the variables of another.
func (p Place) Within(outer Place) bool {
	s := p.scope
	for s != nil && s != outer.scope {
		s = s.parent
	}
	return s != nil
}

// Variables visits the names that can be read, with their values, until visit returns true.
func (p Place) Variables(visit func(name string, v Value) bool) bool {
	for s := p.scope; s != nil; s = s.parent {
		for _, name := range s.names() {
			c := s.cells[name]
			if v := c.surelyAt(p.Time); v != nil && !c.volatile && p.scope.Owner(name) == s && p.mayRead(c, v) &&
				visit(name, v) {
				return true
			}
		}
	}
	return false
}

// mayRead reports whether new code may read a variable, which it must not from within a sealed function.
func (p Place) mayRead(c *Cell, v Value) bool {
	for frame := p.frame; frame != nil && !All[Library]([]Value{v}); frame = frame.caller {
		if frame.function != nil && frame.function.Sealed && c.Born < frame.scope.born {
			return false
		}
	}
	return true
}

// IsOverridable reports whether one of some calls is running here, and could have other arguments from outside.
func (p Place) IsOverridable(calls []*Frame) bool {
	return slices.ContainsFunc(calls, func(call *Frame) bool { return p.frame.within(call) && !call.IsHelper })
}

// reference is code that gives a value at some place.
type reference struct {
	// Code needs no parentheses.
	Code string
	// From is the statement that must import code too, or nil.
	From *python.ImportFrom
	// HidesParameter is set when a running helper was given the value, and so should name its parameter.
	HidesParameter bool
}

// Spell writes a value as the script does.
func (p Place) Spell(e *pipeline.Expr) (ref reference, found bool) {
	spelling, _ := e.Origin.(*Spelling)
	for ; spelling != nil; spelling = spelling.before {
		if spelling.isByName(e) && p.holds(spelling) && p.serves(spelling.setting, SettingOf(e)) {
			ref.Code = spelling.operand()
			return ref, true
		}
		ref.HidesParameter = ref.HidesParameter || spelling.passedTo != nil && p.frame.within(spelling.passedTo)
	}
	if ref.Code, ref.From, found = p.spellSetting(e); found {
		return ref, true
	}
	switch e.Form {
	case pipeline.Symbol:
		ref.Code = p.Library(e.Name)
		found = ref.Code != ""
	case pipeline.Variable, pipeline.Result, pipeline.Python:
		found = p.Variables(func(name string, v Value) bool {
			ref.Code = name
			if d, ok := v.(*Data); ok && d.Expr != nil && d.changedAt == 0 &&
				(d.Fields != nil || e.Form == pipeline.Variable) {
				v = d.Expr
			}
			return SameValue(v, e)
		})
	}
	return ref, found
}

// isByName reports whether the code says more than printing its value e would.
func (spelling *Spelling) isByName(e *pipeline.Expr) bool {
	if _, isLiteral := spelling.Node.(*python.Constant); isLiteral || spelling.Node == nil {
		return false
	}
	return !e.Literal() || len(spelling.reads) > 0 && (python.IsDotted(spelling.Node) || e.Any((*pipeline.Expr).IsNamed))
}

// operand is the code in a form that any operator can follow.
func (spelling *Spelling) operand() string {
	switch spelling.Node.(type) {
	case *python.Name, *python.Attribute, *python.Call, *python.Subscript, *python.List, *python.Set, *python.Dict, *python.JoinedStr:
		return spelling.text
	}
	return "(" + spelling.text + ")"
}

// holds reports whether a spelling would read here all that it read where it stands.
func (p Place) holds(spelling *Spelling) bool {
	if d := spelling.of; d != nil && (d.changedAt > p.Time || d.Born > p.Time) {
		return false
	}
	return !slices.ContainsFunc(spelling.reads, func(r read) bool {
		if r.name != "" && spelling.scope != p.scope && !p.mayRead(r.cell, r.value) {
			return true
		}
		if r.name != "" && p.isParameterHolding(r) {
			return false
		}
		if r.name != "" && p.scope.Cell(r.name) != r.cell || r.cell.volatile || r.cell.list != nil && r.cell.list.escaped {
			return true
		}
		// What an expression builds for itself, it builds again.
		return r.cell.Born < spelling.began && (IsTable(r.value) || !SameValue(r.cell.surelyAt(p.Time), r.value))
	})
}

// Library writes a dotted name through the script's own imports, or returns "".
func (p Place) Library(dotted string) string {
	if name, ok := strings.CutPrefix(dotted, "builtins."); ok {
		root, _, _ := strings.Cut(name, ".")
		shadowed := p.scope.Module().Shadowed
		if p.scope.Owner(root).parent != nil || len(p.scope.Cell(root).history) > 0 || shadowed != nil && shadowed(root) {
			return ""
		}
		return name
	}
	best, longest := "", 0
	p.Variables(func(name string, v Value) bool {
		imported, _ := v.(Library)
		if rest, ok := strings.CutPrefix(dotted+".", string(imported)+"."); ok && len(imported) > longest {
			best, longest = strings.TrimSuffix(name+"."+rest, "."), len(imported)
		}
		return false
	})
	return best
}

// Spelling is how a value was spelt, and what that spelling read.
type Spelling struct {
	Node  python.Expr
	text  string
	scope *Scope
	reads []read
	// began is when its evaluation did.
	began int
	// before is how the value was spelt when it was stored.
	before *Spelling
	// of is the container whose content the value is.
	of *Data
	// list is the list that the value is, and setting is set for a named constant.
	list    *List
	setting *Setting
	// passedTo is the run of a helper that was given the value as a literal.
	passedTo *Frame
}

// SpeltAs notes that e is the content of the data, which an argument gave.
func (d *Data) SpeltAs(e *pipeline.Expr, arg Argument) *pipeline.Expr {
	spelling := Spelling{}
	if arg.Spelling != nil {
		spelling = *arg.Spelling
	}
	spelling.of = d
	return e.WithOrigin(&spelling)
}
