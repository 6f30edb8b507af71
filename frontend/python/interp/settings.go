package interp

import (
	"cmp"
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/python/symtable"
	"magicpush/pipeline"
)

// Setting is a constant that the script reads through a name: a variable, a parameter, a field or an item of those.
// The user may edit it and a caller may pass another, so no proof rests on its value and no edit copies it.
// Its value still finds files and columns.
type Setting struct {
	// Calls are the runs of functions that it came into as a parameter.
	Calls []*Frame
	// steady is set where a branch may go by its value, since the script itself decides that.
	steady bool
	// pins counts the times that it or another item of a named container has decided what a step is. It is nil for no item.
	pins *int
	// Home is the module's variable that holds it, if that is another file.
	Home *Variable
	// List is the named list that it was taken from, or nil.
	List *List
	// Parts are the settings that it was computed from, with nil for each object or container.
	Parts []*pipeline.Expr
}

// overridable reports whether a caller outside the script may pass another value.
func (s *Setting) overridable() bool {
	return slices.ContainsFunc(s.Calls, func(call *Frame) bool { return !call.IsHelper })
}

// Variable is one name of a scope.
type Variable struct {
	Scope *Scope
	Name  string
}

// SettingOf returns the setting that v is, or nil.
func SettingOf(v Value) *Setting {
	if e, ok := v.(*pipeline.Expr); ok && e != nil && e.IsNamed() {
		if spelling, ok := e.Origin.(*Spelling); ok {
			return spelling.Setting
		}
	}
	return nil
}

// settingKey is one part of what a setting is made of. Equal parts give one ID, wherever they are written.
type settingKey struct {
	before int
	part   any
}

// SettingID numbers a setting that is made of the one with the ID before, and one more part.
func (in *Interpreter) SettingID(before int, part any) int {
	key := settingKey{before, part}
	if in.facts.settings[key] == 0 {
		in.facts.settings[key] = len(in.facts.settings) + 1
	}
	return in.facts.settings[key]
}

// NewSetting makes a setting of a constant. It has no spelling until it is read.
func NewSetting(e *pipeline.Expr, id int, s Setting) *pipeline.Expr {
	return e.Named(id, s.overridable()).WithOrigin(&Spelling{Setting: &s})
}

// WithSetting is a setting of which more is known, spelt as before.
func WithSetting(e *pipeline.Expr, change func(*Setting)) *pipeline.Expr {
	before := e.Origin.(*Spelling)
	s := *before.Setting
	change(&s)
	return e.Named(e.ID, s.overridable()).WithOrigin(&Spelling{Setting: &s, Before: before})
}

// assigned is a value as a variable or a field of that name holds it.
func (in *Interpreter) assigned(name string, v Value) Value {
	if in.options.CopiesConstants || in.callback != nil {
		return v // a function's own variables are its code
	}
	var home *Variable
	if s := in.frame.scope; s.parent == nil && s.Doc != in.doc {
		home = &Variable{s, name}
	}
	switch e := scalar.AsConstant(v); {
	case e != nil && !e.IsNamed():
		return NewSetting(e, in.newSettingID(), Setting{steady: in.isReassigned(name), Home: home})
	case SettingOf(e) != nil && computesWithLiteral(e):
		s := *SettingOf(e)
		s.Home = home
		return NewSetting(e, in.newSettingID(), s)
	case e != nil && home != nil:
		return WithSetting(e, func(s *Setting) { s.Home = home })
	}
	if l, ok := v.(*List); ok && l.Home == nil {
		l.Home = home
	}
	return in.asNamedFormula(v, in.newSettingID, Setting{steady: true})
}

// isReassigned reports whether the running file assigns a name more than once, as a counter or a flag of a loop.
func (in *Interpreter) isReassigned(name string) bool {
	doc := in.frame.scope.Doc
	if in.facts.assignments[doc] == nil {
		in.facts.assignments[doc] = symtable.Assignments(doc.Module)
	}
	return in.facts.assignments[doc][name] > 1
}

// passed is a value as a parameter of the running function holds it.
func (in *Interpreter) passed(v Value, isDefault bool) Value {
	e := scalar.AsConstant(v)
	switch {
	case in.options.CopiesConstants:
		return v
	case e == nil && isDefault && in.callback == nil:
		return in.asNamedFormula(v, in.newSettingID, Setting{steady: true})
	case e == nil:
		return v
	case isDefault:
		// Whatever name the default has, a caller may pass something else.
		return NewSetting(e, in.newSettingID(), Setting{steady: in.callback != nil})
	case e.IsNamed():
		return v
	case in.frame.IsHelper:
		// It is as good as written in the caller, and so may be repeated there.
		before, _ := e.Origin.(*Spelling)
		return e.WithOrigin(&Spelling{PassedTo: in.frame, Before: before})
	}
	return NewSetting(e, in.newSettingID(), Setting{})
}

// stepsOfASetting is its weight towards MaxSteps, which so bounds memory too: a setting keeps its parts alive.
const stepsOfASetting = 2

// maxSettingReads bounds the work for a value that a long computation gave. It counts as a setting of its own.
const maxSettingReads = 40

// throughNames marks what an expression gave as a setting if it read names for that, from the given read on.
func (in *Interpreter) throughNames(code python.Expr, v Value, since int) Value {
	e := scalar.AsConstant(v)
	if _, isItem := code.(*python.Subscript); isItem && e == nil && !in.options.CopiesConstants && since < len(in.Reads) {
		container := in.Reads[since].Value
		if in.holdsSettings(container) {
			v = in.asNamedFormula(v, func() int { return in.SettingID(in.SettingID(0, container), in.textOf(code)) }, Setting{steady: true})
		}
	}
	if in.options.CopiesConstants || since >= len(in.Reads) || e == nil && !IsContainer(v) || python.IsDisplay(code) {
		return v
	}
	in.steps += stepsOfASetting
	id, derived, reads := 0, Setting{steady: true}, in.Reads[since:]
	long := len(reads) > maxSettingReads
	if long {
		id, derived, reads = in.newSettingID(), Setting{Parts: []*pipeline.Expr{nil}}, reads[:maxSettingReads]
	}
	for _, r := range reads {
		derived.Calls = WithCalls(derived.Calls, r.Cell.Notes.Calls)
		switch s := SettingOf(r.Value); {
		case long && s != nil:
			derived.Calls = WithCalls(derived.Calls, s.Calls)
		case long:
		case s != nil:
			part := r.Value.(*pipeline.Expr)
			id, derived.Parts = in.SettingID(id, part.ID), append(derived.Parts, part)
			derived.Calls, derived.steady = WithCalls(derived.Calls, s.Calls), derived.steady && s.steady
			derived.pins = cmp.Or(derived.pins, s.pins)
		case r.Name != "" && in.holdsSettings(r.Value):
			_, isList := r.Value.(*List)
			derived.Parts = append(derived.Parts, nil)
			id, derived.steady = in.SettingID(id, r.Value), derived.steady && isList
			derived.pins = &in.pins
		}
	}
	switch container := v.(type) {
	case *List:
		container.Named, container.Calls = container.Named || id != 0, WithCalls(container.Calls, derived.Calls)
	case *Dict:
		container.Named = container.Named || id != 0
	default:
		_, calls := code.(*python.Call)
		if own := SettingOf(e); own != nil && includesCalls(own.Calls, derived.Calls) {
			return e
		} else if e.IsNamed() {
			return WithSetting(e, func(s *Setting) { s.Calls = WithCalls(s.Calls, derived.Calls) })
		} else if id != 0 && (in.callback == nil || !calls) {
			return NewSetting(e, in.SettingID(id, in.textOf(code)), derived)
		}
	}
	return v
}

func (in *Interpreter) textOf(code python.Expr) string {
	if in.dialect != nil {
		return ""
	}
	if in.facts.texts[code] == "" {
		in.facts.texts[code] = python.WithoutLayout(in.File().Slice(code.Range()))
	}
	return in.facts.texts[code]
}

// holdsSettings reports whether the constants in a value are settings once it has a name.
func (in *Interpreter) holdsSettings(v Value) bool {
	switch v := v.(type) {
	case *List:
		return in.callback == nil || v.Content.Born < in.callback.Born
	case *Dict:
		return in.callback == nil || v.Content.Born < in.callback.Born
	case *Instance, *class, *module:
		return true
	}
	return false
}

// WithCalls unites two lists of runs. It returns one of them where it can, since every value holds such a list.
func WithCalls(calls, more []*Frame) []*Frame {
	switch {
	case len(calls) == 0:
		return more
	case includesCalls(calls, more):
		return calls
	case includesCalls(more, calls):
		return more
	}
	united := slices.Clone(calls)
	for _, call := range more {
		if !includesCall(united, call) {
			united = append(united, call)
		}
	}
	return united
}

func includesCalls(calls, others []*Frame) bool {
	return !slices.ContainsFunc(others, func(call *Frame) bool { return !includesCall(calls, call) })
}

// includesCall asks of a run that has ended only whether there is one that was no helper's.
func includesCall(calls []*Frame, call *Frame) bool {
	if call.ended {
		return call.IsHelper || slices.ContainsFunc(calls, func(other *Frame) bool { return !other.IsHelper })
	}
	return slices.Contains(calls, call)
}

// SettingsIn marks the constants among the parts of a named list or dict.
func (in *Interpreter) SettingsIn(container Value, parts []Value) []Value {
	from := Setting{steady: true, pins: &in.pins}
	switch container := container.(type) {
	case *List:
		if from.Calls, from.List = container.Calls, container; !container.Named {
			return parts
		}
	case *Dict:
		if !container.Named {
			return parts
		}
	default:
		return parts
	}
	marked := slices.Clone(parts)
	for i, part := range parts {
		switch part := part.(type) {
		case *List:
			part.Named = true
		case *Dict:
			part.Named = true
		}
		if e := scalar.AsConstant(part); e != nil && !e.IsNamed() {
			marked[i] = NewSetting(e, in.SettingID(in.SettingID(i, container), e.Key()), from)
		} else {
			marked[i] = in.asNamedFormula(part, func() int { return in.SettingID(i, container) }, from)
		}
	}
	return marked
}

// AsOption is an argument that decides what a step is. A setting may come to decide otherwise, and so is not known.
func AsOption(v Value) Value {
	if s := SettingOf(v); s != nil && (!s.steady || s.overridable()) {
		return &Unknown{Tame: true}
	}
	return v
}

// Pin records that a value decides what the steps of the script are, as a column's label or an option does.
// If it is a parameter, a caller may pass another, so nothing is changed within that function.
func Pin(v Value) {
	var calls []*Frame
	if s := SettingOf(v); s != nil {
		if calls = s.Calls; s.pins != nil {
			*s.pins++
		}
	} else if l, ok := v.(*List); ok {
		calls = l.Calls
	}
	for _, call := range calls {
		call.pinned = call.pinned || !call.IsHelper
	}
}

// Undecided is a test of values that a branch must not take for granted, or else its outcome today.
func (in *Interpreter) Undecided(today *pipeline.Expr, name string, args ...*pipeline.Expr) *pipeline.Expr {
	mayChange := func(e *pipeline.Expr) bool {
		s := SettingOf(e)
		return e.MayGrow() || s != nil && (!s.steady || s.pins != nil || in.callback != nil && s.List == nil && len(s.Calls) == 0)
	}
	if in.listing > 0 || !pipeline.ListOf(args...).Any(mayChange) {
		return today
	}
	test := in.Compute(name, pipeline.PyBool, args...)
	in.facts.today[test.Key()] = today.IsBool(true)
	return test
}

// today is the outcome of a condition for the settings as they are.
func (in *Interpreter) today(condition *pipeline.Expr) (holds, known bool) {
	switch {
	case condition.Form == pipeline.Constant:
		return condition.IsBool(true), true
	case condition.Size() > pipeline.MaxExprSize:
	case condition.IsPy("not"):
		holds, known = in.today(condition.Args[0])
		return !holds, known
	case condition.IsPy("if"):
		if holds, known = in.today(condition.Args[0]); !known {
			return false, false
		} else if holds {
			return in.today(condition.Args[1])
		}
		return in.today(condition.Args[2])
	}
	holds, known = in.facts.today[condition.Key()]
	return holds, known
}

// takenToday joins the constants or paths of branches that settings decide into a setting, or returns nil.
func (in *Interpreter) takenToday(paths []Path) Value {
	if in.callback != nil {
		return nil
	}
	var s Setting
	var taken Value
	for i, path := range paths {
		holds, known := in.today(path.Condition)
		if _, isPath := path.Result.(FilePath); !known || !isPath && scalar.AsConstant(path.Result) == nil {
			return nil
		}
		pipeline.ListOf(path.Condition).Each(func(part *pipeline.Expr) {
			if deciding := SettingOf(part); deciding != nil {
				s.Calls = WithCalls(s.Calls, deciding.Calls)
			}
		})
		if taken == nil && (holds || i == len(paths)-1) {
			taken = path.Result
		}
	}
	if e := scalar.AsConstant(taken); e != nil {
		if own := SettingOf(e); own != nil {
			s.Calls = WithCalls(s.Calls, own.Calls)
		}
		return NewSetting(e, in.newSettingID(), s)
	}
	return taken
}

// ReadsHelperParameter reports whether a mask tests what the running helper was given. Its caller may come to
// make that test early, but the helper must go on doing what its parameters say.
func (in *Interpreter) ReadsHelperParameter(mask *pipeline.Expr) bool {
	return in.frame.IsHelper && mask.Any(func(part *pipeline.Expr) bool {
		spelling, ok := part.Origin.(*Spelling)
		return ok && slices.ContainsFunc(spelling.Reads, func(r Read) bool { return slices.Contains(r.Cell.Notes.Calls, in.frame) && !IsTable(r.Value) })
	})
}

// TrustSettings lets branches go by today's values, until the returned function runs.
func (in *Interpreter) TrustSettings() (end func()) {
	in.listing++
	return func() { in.listing-- }
}
