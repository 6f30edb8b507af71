package grouped

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// Members reads tests of the values that a group's column holds as the aggregates that they are, so that a filter on
// their result can be proved.
type Members struct {
	Py   *interp.Interpreter
	Host interp.Host
	// TypeOf gives the type of a value that is a Series.
	TypeOf func(interp.Value) (pipeline.Type, bool)
}

// question asks something about the values of a Series, or returns nil.
type question func(series interp.Value, t pipeline.Type) interp.Value

// Eval runs `x in values`, values.count(x), or a test of values against a fixed set. It returns nil for other code.
// With truth set, only the truth of the result is used.
func (m *Members) Eval(code python.Expr, truth bool) interp.Value {
	switch e := code.(type) {
	case *python.Compare:
		if len(e.Ops) == 1 {
			return m.compare(e.Left, e.Ops[0], e.Comparators[0])
		}
	case *python.BinOp:
		if truth && e.Op == "&" {
			return m.overlap(e.Left, e.Right, false, "any")
		}
	case *python.Call:
		if len(e.Args) == 1 && len(e.Keywords) == 0 && !python.IsStarred(e.Args[0]) {
			return m.call(e, truth)
		}
	}
	return nil
}

func (m *Members) compare(left python.Expr, operator string, right python.Expr) interp.Value {
	switch operator {
	case "in":
		return m.try(right, false, m.matches(left, "any"))
	case "not in":
		return m.not(m.compare(left, "in", right))
	case "<=":
		return m.try(right, false, m.includes(left, false))
	case ">=":
		return m.try(left, false, m.includes(right, false))
	}
	return nil
}

func (m *Members) call(e *python.Call, truth bool) interp.Value {
	receiver, name, _ := method(e)
	switch arg := e.Args[0]; {
	case name == "count":
		return m.try(receiver, false, m.counts(receiver, arg))
	case name == "isdisjoint":
		return m.not(m.overlap(receiver, arg, true, "any"))
	case name == "intersection" && truth:
		return m.overlap(receiver, arg, true, "any")
	case name == "issubset":
		return m.try(arg, true, m.includes(receiver, false))
	case name == "issuperset":
		return m.try(receiver, false, m.includes(arg, true))
	case m.libraryOf(e.Func) == "builtins.bool":
		return m.Eval(arg, true)
	case m.libraryOf(e.Func) == "builtins.len":
		if both, ok := arg.(*python.BinOp); ok && both.Op == "&" {
			return m.overlap(both.Left, both.Right, false, "nunique")
		} else if receiver, name, call := method(arg); name == "intersection" && len(call.Args) == 1 {
			return m.overlap(receiver, call.Args[0], true, "nunique")
		}
	}
	return nil
}

func (m *Members) not(found interp.Value) interp.Value {
	if found == nil {
		return nil
	}
	return scalar.Not(m.Py.Truth(found))
}

// matches aggregates the mask of the values that equal an item.
func (m *Members) matches(code python.Expr, aggregate string) question {
	return func(series interp.Value, t pipeline.Type) interp.Value {
		if item := m.Py.Argument(code); isOfKind(item.Value, t) {
			return m.method(m.Py.Compare("==", interp.Argument{Value: series}, item), aggregate)
		}
		return nil
	}
}

// counts is matches for list.count, unless the list may have lost its repeats.
func (m *Members) counts(list, item python.Expr) question {
	inner, _ := m.unwrap(list)
	if deeper, _ := m.unwrap(inner); inner == list || deeper != inner {
		return func(interp.Value, pipeline.Type) interp.Value { return nil }
	}
	return m.matches(item, "sum")
}

// overlap tells whether two sets share a value or, with "nunique", how many. With anyIterable, the second need not be a set.
func (m *Members) overlap(first, second python.Expr, anyIterable bool, aggregate string) interp.Value {
	against := func(code python.Expr, anyIterable bool) question {
		return func(series interp.Value, t pipeline.Type) interp.Value {
			set, items := m.fixedSet(code, anyIterable, t)
			if items == nil {
				return nil
			}
			mask := m.method(series, "isin", set)
			if aggregate == "nunique" {
				mask = m.Host.Item(series, interp.Argument{Value: mask}, nil)
			}
			return m.method(mask, aggregate)
		}
	}
	if result := m.try(first, false, against(second, anyIterable)); result != nil {
		return result
	}
	return m.try(second, anyIterable, against(first, false))
}

// includes asks for every item of a set that is written out. A named one may come to have other items, or none.
func (m *Members) includes(code python.Expr, anyIterable bool) question {
	return func(series interp.Value, t pipeline.Type) interp.Value {
		set, items := m.fixedSet(code, anyIterable, t)
		if items == nil || set.Value.(*interp.List).Named {
			return nil
		}
		all := pipeline.True
		for _, item := range items {
			equal := m.Py.Compare("==", interp.Argument{Value: series}, interp.Argument{Value: item})
			all = scalar.And(all, m.Py.Truth(m.method(equal, "any")))
		}
		return all
	}
}

// fixedSet evaluates a set of constants that a column's cells compare with. It gives no items for anything else.
func (m *Members) fixedSet(code python.Expr, anyIterable bool, t pipeline.Type) (interp.Argument, []interp.Value) {
	inner, _ := m.unwrapped(code)
	if !isLookup(inner) || m.listingOf(inner) != nil {
		return interp.Argument{}, nil
	}
	set := m.Py.Argument(inner)
	items, known := m.Py.KnownItems(set.Value)
	if !known || slices.ContainsFunc(items, func(item interp.Value) bool { return !isOfKind(item, t) }) {
		return set, nil
	}
	if call, ok := code.(*python.Call); anyIterable || inner == code && set.Value.(*interp.List).Kind == "set" ||
		ok && strings.HasSuffix(m.libraryOf(call.Func), "set") {
		return set, items
	}
	return set, nil
}

// try asks a question of the Series whose values some code lists. With bare set, that may be the Series itself, in
// which `in` would look at the labels. It leaves no trace if there is no answer.
func (m *Members) try(values python.Expr, bare bool, ask question) interp.Value {
	code, _ := m.unwrapped(values)
	series := m.listingOf(code)
	if series == nil && (code == values && !bare || !isLookup(code)) {
		return nil
	}
	trial := m.Py.Checkpoint()
	if series == nil {
		series = m.Py.Eval(code)
	}
	if t, ok := m.TypeOf(series); ok && t.Plain && t.Logic == pipeline.NaNLogic && !t.Narrow {
		if result := ask(series, t); result != nil {
			return result
		}
	}
	m.Py.Restore(trial)
	return nil
}

// wrapper puts the same values in another container.
type wrapper func(interp.Value) interp.Value

// unwrap strips one such call, or returns the code as it is.
func (m *Members) unwrap(code python.Expr) (python.Expr, wrapper) {
	if attribute, ok := code.(*python.Attribute); ok && attribute.Attr == "values" {
		return attribute.Value, func(v interp.Value) interp.Value { return v }
	}
	if receiver, name := bareMethod(code); words.In(name, "tolist to_list to_numpy unique") {
		return receiver, func(v interp.Value) interp.Value { return m.method(v, name) }
	}
	if call, ok := code.(*python.Call); ok && len(call.Args) == 1 && len(call.Keywords) == 0 {
		if name := m.libraryOf(call.Func); words.In(name, "builtins.set builtins.frozenset builtins.list pandas.unique") {
			return call.Args[0], func(v interp.Value) interp.Value { return m.Py.Invoke(interp.Library(name), interp.CallWith(v)) }
		}
	}
	return code, nil
}

// unwrapped strips them all, and lists them from the inside out.
func (m *Members) unwrapped(code python.Expr) (python.Expr, []wrapper) {
	inner, outermost := m.unwrap(code)
	if outermost == nil {
		return code, nil
	}
	inner, wrappers := m.unwrapped(inner)
	return inner, append(wrappers, outermost)
}

func (m *Members) libraryOf(code python.Expr) string {
	if name, ok := m.Py.LibraryName(code); ok {
		return name
	}
	return ""
}

// listingOf is the Series whose values a variable of Bind holds, or nil.
func (m *Members) listingOf(code python.Expr) interp.Value {
	if name, ok := code.(*python.Name); ok {
		if lazy, ok := m.Py.PrivateVariable(name.ID).(*interp.Lazy); ok {
			return lazy.Of
		}
	}
	return nil
}

// Bind runs `seen = set(series)` or the like, if the rest of its block only asks what it holds. The set is then made
// only if such a question turns out not to be modelled. snapshot gives a Series that later changes leave alone.
func (m *Members) Bind(s *python.Assign, snapshot func(interp.Value) interp.Value) bool {
	target, isName := s.Targets[0].(*python.Name)
	code, wrappers := m.unwrapped(s.Value)
	_, isAttribute := s.Value.(*python.Attribute)
	if _, name := bareMethod(s.Value); !isName || len(wrappers) != 1 || isAttribute || name == "to_numpy" ||
		!isLookup(code) || !m.Py.RunsOncePerGroup() || !onlyAsked(target, m.Py.Statement().Block) {
		return false
	}
	trial := m.Py.Checkpoint()
	series := m.Py.Eval(code)
	if _, ok := m.TypeOf(series); !ok {
		m.Py.Restore(trial)
		return false
	}
	lazy := &interp.Lazy{Of: snapshot(series)}
	m.Py.BindName(target.ID, lazy)
	lazy.Force = func() interp.Value {
		made := wrappers[0](lazy.Of)
		if m.Py.PrivateVariable(target.ID) == interp.Value(lazy) {
			m.Py.BindName(target.ID, made) // later code sees its changes
		}
		return made
	}
	return true
}

// onlyAsked reports whether a variable appears in a block only where Eval may answer.
func onlyAsked(variable *python.Name, block []python.Stmt) bool {
	asked := map[python.Expr]bool{variable: true}
	return !slices.ContainsFunc(block, func(stmt python.Stmt) bool {
		return contains(stmt, func(n python.Node) bool {
			switch e := n.(type) {
			case *python.Compare:
				asked[e.Left], asked[e.Comparators[0]] = true, true
			case *python.BinOp:
				asked[e.Left], asked[e.Right] = e.Op == "&", e.Op == "&"
			case *python.Call:
				if receiver, name, _ := method(e); words.In(name, "isdisjoint intersection issubset issuperset") && len(e.Args) == 1 {
					asked[receiver], asked[e.Args[0]] = true, true
				}
			case *python.Name:
				return e.ID == variable.ID && !asked[e]
			}
			return false
		})
	})
}

func (m *Members) method(receiver interp.Value, name string, args ...interp.Argument) interp.Value {
	return m.Py.Invoke(&interp.Method{Receiver: receiver, Name: name}, &interp.Call{Positional: args})
}

// isOfKind reports whether a value is a constant that Python and pandas compare alike with a column's cells.
func isOfKind(v interp.Value, t pipeline.Type) bool {
	e, ok := v.(*pipeline.Expr)
	return ok && e.Form == pipeline.Constant && ComparesAlike(e, t)
}

// ComparesAlike reports whether a look-up and == find a value in the same cells of a column.
func ComparesAlike(e *pipeline.Expr, t pipeline.Type) bool {
	return t.Kind == pipeline.Text && e.PyTypes == pipeline.PyText || t.Kind.Numeric() && e.PyTypes == pipeline.PyInt
}
