package pandas

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// A setting is a constant that the script reads through a name: a variable, a parameter, a field or an item of those.
// The user may edit it and a caller may pass another, so no proof rests on its value and no edit copies it.
// Its value still finds files and columns.
type setting struct {
	// calls are the runs of functions that it came into as a parameter.
	calls []*activation
	// steady is set where a branch may go by its value, since the script itself decides that.
	steady bool
	// home is the module's variable that holds it, if that is another file.
	home *variable
	// list is the named list that it was taken from, or nil.
	list *list
	// parts are the settings that it was computed from, with nil for each object or container.
	parts []*pipeline.Expr
}

// overridable reports whether a caller outside the script may pass another value.
func (s *setting) overridable() bool {
	return slices.ContainsFunc(s.calls, func(call *activation) bool { return !call.isHelper })
}

// variable is one name of a scope.
type variable struct {
	scope *scope
	name  string
}

func settingOf(v value) *setting {
	if e, ok := v.(*pipeline.Expr); ok && e != nil && e.IsNamed() {
		if spelling, ok := e.Origin.(*written); ok {
			return spelling.setting
		}
	}
	return nil
}

// settingKey is one part of what a setting is made of. Equal parts give one ID, wherever they are written.
type settingKey struct {
	before int
	part   any
}

func (in *interpreter) settingID(before int, part any) int {
	key := settingKey{before, part}
	if in.facts.settings[key] == 0 {
		in.facts.settings[key] = len(in.facts.settings) + 1
	}
	return in.facts.settings[key]
}

// named makes a setting of a constant. It has no spelling until it is read.
func named(e *pipeline.Expr, id int, s setting) *pipeline.Expr {
	return e.Named(id, s.overridable()).WithOrigin(&written{setting: &s})
}

// withSetting is a setting of which more is known, spelt as before.
func withSetting(e *pipeline.Expr, change func(*setting)) *pipeline.Expr {
	before := e.Origin.(*written)
	s := *before.setting
	change(&s)
	return e.Named(e.ID, s.overridable()).WithOrigin(&written{setting: &s, before: before})
}

// assigned is a value as a variable or a field of that name holds it.
func (in *interpreter) assigned(name string, v value) value {
	if in.CopiesConstants || in.udf != nil {
		return v // a function's own variables are its code
	}
	var home *variable
	if s := in.frame.scope; s.parent == nil && s.doc != in.doc {
		home = &variable{s, name}
	}
	switch e := scalar.AsConstant(v); {
	case e != nil && !e.IsNamed():
		return named(e, in.settingID(0, new(int)), setting{steady: in.isReassigned(name), home: home})
	case e != nil && home != nil:
		return withSetting(e, func(s *setting) { s.home = home })
	}
	if l, ok := v.(*list); ok && l.home == nil {
		l.home = home
	}
	return v
}

// isReassigned reports whether the running file assigns a name more than once, as a counter or a flag of a loop.
func (in *interpreter) isReassigned(name string) bool {
	doc := in.frame.scope.doc
	if in.facts.assignments[doc] == nil {
		counts := map[string]int{}
		python.Walk(doc.Module, func(n python.Node) bool {
			var targets []python.Expr
			switch n := n.(type) {
			case *python.Assign:
				targets = n.Targets
			case *python.AugAssign:
				targets = []python.Expr{n.Target, n.Target}
			}
			for _, target := range targets {
				if variable, ok := target.(*python.Name); ok {
					counts[variable.ID]++
				}
			}
			return true
		})
		in.facts.assignments[doc] = counts
	}
	return in.facts.assignments[doc][name] > 1
}

// passed is a value as a parameter of the running function holds it.
func (in *interpreter) passed(v value, isDefault bool) value {
	e := scalar.AsConstant(v)
	switch {
	case in.CopiesConstants || e == nil:
		return v
	case isDefault:
		// Whatever name the default has, a caller may pass something else.
		return named(e, in.settingID(0, new(int)), setting{steady: in.udf != nil})
	case e.IsNamed():
		return v
	case in.frame.isHelper:
		// It is as good as written in the caller, and so may be repeated there.
		before, _ := e.Origin.(*written)
		return e.WithOrigin(&written{passedTo: in.frame, before: before})
	}
	return named(e, in.settingID(0, new(int)), setting{})
}

// maxSettingReads bounds the work for a value that a long computation gave. It counts as a setting of its own.
const maxSettingReads = 40

// throughNames marks what an expression gave as a setting if it read names for that, from the given read on.
func (in *interpreter) throughNames(code python.Expr, v value, since int) value {
	e := scalar.AsConstant(v)
	if in.CopiesConstants || since >= len(in.reads) || e == nil && !isContainer(v) || python.IsDisplay(code) {
		return v
	}
	id, derived, reads := 0, setting{steady: true}, in.reads[since:]
	if len(reads) > maxSettingReads {
		id, derived, reads = in.settingID(0, new(int)), setting{parts: []*pipeline.Expr{nil}}, reads[:maxSettingReads]
	}
	for _, r := range reads {
		derived.calls = withCalls(derived.calls, r.cell.calls)
		switch s := settingOf(r.value); {
		case s != nil:
			part := r.value.(*pipeline.Expr)
			id, derived.parts = in.settingID(id, part.ID), append(derived.parts, part)
			derived.calls, derived.steady = withCalls(derived.calls, s.calls), derived.steady && s.steady
		case r.name != "" && in.holdsSettings(r.value):
			_, isList := r.value.(*list)
			derived.parts = append(derived.parts, nil)
			id, derived.steady = in.settingID(id, r.value), derived.steady && isList
		}
	}
	switch container := v.(type) {
	case *list:
		container.named, container.calls = container.named || id != 0, withCalls(container.calls, derived.calls)
	case *dict:
		container.named = container.named || id != 0
	default:
		_, calls := code.(*python.Call)
		if e.IsNamed() {
			return withSetting(e, func(s *setting) { s.calls = withCalls(s.calls, derived.calls) })
		} else if id != 0 && (in.udf == nil || !calls) {
			return named(e, in.settingID(id, in.textOf(code)), derived)
		}
	}
	return v
}

func (in *interpreter) textOf(code python.Expr) string {
	if in.query != nil {
		return ""
	}
	return python.WithoutLayout(in.frame.scope.doc.Slice(code.Range()))
}

// holdsSettings reports whether the constants in a value are settings once it has a name.
func (in *interpreter) holdsSettings(v value) bool {
	switch v := v.(type) {
	case *list:
		return in.udf == nil || v.content.born < in.udf.born
	case *dict:
		return in.udf == nil || v.content.born < in.udf.born
	case *instance, *class, *module:
		return true
	}
	return false
}

func withCalls(calls, more []*activation) []*activation {
	if len(calls) == 0 {
		return more
	}
	calls = slices.Clip(calls)
	for _, call := range more {
		// Of the runs that have ended, it only matters whether there is one that was no helper's.
		needless := call.ended && (call.isHelper || slices.ContainsFunc(calls, func(other *activation) bool { return !other.isHelper }))
		if !needless && !slices.Contains(calls, call) {
			calls = append(calls, call)
		}
	}
	return calls
}

// settingsIn marks the constants among the parts of a named list or dict.
func (in *interpreter) settingsIn(container value, parts []value) []value {
	from := setting{steady: true}
	switch container := container.(type) {
	case *list:
		if from.calls, from.list = container.calls, container; !container.named {
			return parts
		}
	case *dict:
		if !container.named {
			return parts
		}
	default:
		return parts
	}
	marked := slices.Clone(parts)
	for i, part := range parts {
		switch part := part.(type) {
		case *list:
			part.named = true
		case *dict:
			part.named = true
		}
		if e := scalar.AsConstant(part); e != nil && !e.IsNamed() {
			marked[i] = named(e, in.settingID(in.settingID(i, container), e.Key()), from)
		}
	}
	return marked
}

// asOption is an argument that decides what a step is. A setting may come to decide otherwise, and so is not known.
func asOption(v value) value {
	if s := settingOf(v); s != nil && (!s.steady || s.overridable()) {
		return &unknown{tame: true}
	}
	return v
}

// pin records that a value decides what the steps of the script are, as a column's label or an option does.
// If it is a parameter, a caller may pass another, so nothing is changed within that function.
func pin(v value) {
	var calls []*activation
	if s := settingOf(v); s != nil {
		calls = s.calls
	} else if l, ok := v.(*list); ok {
		calls = l.calls
	}
	for _, call := range calls {
		call.pinned = call.pinned || !call.isHelper
	}
}

// freezePinned leaves alone the steps of a pinned call, but for the columns of its readers, which go by name.
func (in *interpreter) freezePinned(call *activation) {
	for _, n := range slices.Backward(in.plan.Nodes) {
		if n.ID < call.firstStep {
			break
		}
		if read, ok := n.Op.(*ops.Read); ok {
			read.NoFiltering = "a parameter decides which steps follow it"
		} else {
			n.Frozen = true
		}
	}
}

// undecided is a test of values that a branch must not take for granted, or else its outcome today.
func (in *interpreter) undecided(today *pipeline.Expr, name string, args ...*pipeline.Expr) *pipeline.Expr {
	mayChange := func(e *pipeline.Expr) bool {
		s := settingOf(e)
		return s != nil && (!s.steady || in.udf != nil && s.list == nil && len(s.calls) == 0)
	}
	if in.listing > 0 || !pipeline.ListOf(args...).Any(mayChange) {
		return today
	}
	test := in.compute(name, pipeline.PyBool, args...)
	in.facts.today[test.Key()] = today.IsBool(true)
	return test
}

// today is the outcome of a condition for the settings as they are.
func (in *interpreter) today(condition *pipeline.Expr) (holds, known bool) {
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
func (in *interpreter) takenToday(paths []outcome) value {
	if in.udf != nil {
		return nil
	}
	var s setting
	var taken value
	for i, path := range paths {
		holds, known := in.today(path.condition)
		if _, isPath := path.result.(filePath); !known || !isPath && scalar.AsConstant(path.result) == nil {
			return nil
		}
		pipeline.ListOf(path.condition).Each(func(part *pipeline.Expr) {
			if deciding := settingOf(part); deciding != nil {
				s.calls = withCalls(s.calls, deciding.calls)
			}
		})
		if taken == nil && (holds || i == len(paths)-1) {
			taken = path.result
		}
	}
	if e := scalar.AsConstant(taken); e != nil {
		if own := settingOf(e); own != nil {
			s.calls = withCalls(s.calls, own.calls)
		}
		return named(e, in.settingID(0, new(int)), s)
	}
	return taken
}

// readsHelperParameter reports whether a mask tests what the running helper was given. Its caller may come to
// make that test early, but the helper must go on doing what its parameters say.
func (in *interpreter) readsHelperParameter(mask *pipeline.Expr) bool {
	return in.frame.isHelper && mask.Any(func(part *pipeline.Expr) bool {
		spelling, ok := part.Origin.(*written)
		return ok && slices.ContainsFunc(spelling.reads, func(r read) bool { return slices.Contains(r.cell.calls, in.frame) && !isTable(r.value) })
	})
}
