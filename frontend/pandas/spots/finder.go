// Package spots finds the code of a script that works value by value, and adds it to the plan as ops.Spot.
//
// It watches calls, and does not need to know the table that they are made on: the helper that a rewrite writes
// checks that when it runs. It answers for the rest, which is that the functions have no effects, and that the
// arguments are the same for every row.
package spots

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Finder follows one run of a script.
type Finder struct {
	*tables.Tracker
	// Probe runs a function on a single value of unknown type, with the other arguments of its apply. It may give nil.
	Probe func(function interp.Value, rest *interp.Call) (*pipeline.Func, interp.Value)

	links []*link
	// wrapped counts the calls of a helper that are running.
	wrapped int
}

// link is one run of one call that works value by value.
type link struct {
	code *python.Call
	// step is as in ops.Spot, and source the code of the column or frame that it works on.
	step   string
	source python.Expr
	at     edit.Place
	pos    pipeline.Position
	run    ops.SpotRun
	// function is the user's, if the step is an apply, and rest the other arguments of that.
	function interp.Value
	rest     *interp.Call
	obstacle string
	// steps is the size of the plan when it ran.
	steps                                         int
	ofRows, containers, measured, guarded, frozen bool
}

// Watch makes a call, and notes it if it works value by value.
func (f *Finder) Watch(
	code *python.Call, callee interp.Value, c *interp.Call, invoke func() interp.Value,
) interp.Value {
	f.noteMeasuring(code)
	f.noteHashing(callee)
	if f.Py.File() != f.Doc || f.Py.Callback() != nil || len(c.Spread) > 0 {
		return invoke()
	}
	l := f.linkOf(code, callee, c)
	if l == nil {
		return invoke()
	}
	l.code, l.at, l.pos, l.steps, l.guarded = code, f.Here(), f.Py.Position(), f.Plan.Size, f.Py.Context().Guarded
	l.frozen = c.Node == nil || !f.Py.Editable() || f.Py.InClassBody() || f.wrapped > 0
	result := invoke()
	if t, ok := result.(*tables.Table); ok && f.CachedView(t).Expr != nil {
		v := f.CachedView(t)
		if origin, ok := v.Expr.Origin.(*edit.Call); ok && origin.Node == code {
			l.run.Call, l.run.Over = v.Expr, v.Node
		}
	}
	if l.step == "apply" && l.run.Funcs == nil && l.obstacle == "" && !f.takeFunction(l) {
		return result
	}
	f.links = append(f.links, l)
	return result
}

// noteMeasuring marks the links so far if a call shows the size of a table. Arrow's depends on how a column was made.
func (f *Finder) noteMeasuring(code *python.Call) {
	method, ok := code.Func.(*python.Attribute)
	if ok && (method.Attr == "memory_usage" || method.Attr == "info" && len(code.Args) == 0) {
		for _, l := range f.links {
			l.measured = true
		}
	}
}

// noteHashing marks the functions so far that may put NaNs among objects, if a call gathers distinct objects.
// Each new NaN is a member of its own there.
func (f *Finder) noteHashing(callee interp.Value) {
	name, _ := callee.(interp.Library)
	if !words.In(string(name), "builtins.set builtins.frozenset builtins.dict.fromkeys collections.Counter") {
		return
	}
	for _, l := range f.links {
		if len(l.run.Funcs) == 0 || l.obstacle != "" {
			continue
		}
		if f := l.run.Funcs[0]; f.Fields != nil || f.Result != nil && mixesNaNs(f.Result.PyTypes) {
			l.obstacle = "equal rows would share one NaN, which a later set would count once"
		}
	}
}

// linkOf describes a call that is about to be made, or returns nil.
func (f *Finder) linkOf(code *python.Call, callee interp.Value, c *interp.Call) *link {
	if callee == interp.Library("pandas.to_datetime") {
		return f.parsing(code, c)
	}
	method, ok := code.Func.(*python.Attribute)
	if !ok {
		return nil
	}
	var receiver interp.Value
	switch callee := callee.(type) {
	case *interp.Method:
		receiver = callee.Receiver
	case *interp.Unknown, *tables.Table:
	default:
		return nil
	}
	l := &link{source: method.Value}
	accessor, _ := method.Value.(*python.Attribute)
	switch {
	case method.Attr == "apply" || method.Attr == "map":
		return f.applying(l, receiver, method.Attr, c)
	case method.Attr == "astype" && len(c.Values()) == 1 &&
		(c.First() == interp.Library("builtins.str") || scalar.Is(c.First(), "str")):
		if l.step = "astype(str)"; f.noteInput(l, receiver).Kind == pipeline.Time {
			return l
		}
	case accessor != nil && accessorSteps[accessor.Attr+"."+method.Attr] && f.sameForEveryRow(c):
		l.source, l.step = accessor.Value, accessor.Attr+"."+method.Attr
		if o, ok := receiver.(interp.Object); ok && len(o.Parts()) == 1 {
			f.noteInput(l, o.Parts()[0])
		}
		l.containers = listSteps[l.step] && !scalar.Is(c.Keyword("expand"), true) ||
			words.In(l.step, "str.partition str.rpartition") && c.Keyword("expand") != nil
		if l.step == "str.replace" && !scalar.Is(c.Keyword("regex"), true) {
			l.step = "str.replace of plain text"
		}
		return l
	}
	return nil
}

// accessorSteps make each result from one value, and keep the labels.
var accessorSteps = words.Of(`dt.strftime str.lower str.upper str.title str.capitalize str.casefold str.swapcase str.strip
	str.lstrip str.rstrip str.replace str.removeprefix str.removesuffix str.zfill str.ljust str.rjust str.center str.pad
	str.normalize str.slice str.slice_replace str.get str.extract str.split str.rsplit str.findall str.partition
	str.rpartition str.len str.count str.find str.rfind str.join str.translate str.wrap str.encode str.decode str.contains
	str.startswith str.endswith str.match str.fullmatch str.isdigit str.isnumeric str.isalpha str.isalnum str.isupper
	str.islower str.isspace`)

var listSteps = words.Of("str.split str.rsplit str.findall")

// sameForEveryRow reports whether no argument of a call is a table or may be code.
func (f *Finder) sameForEveryRow(c *interp.Call) bool {
	return f.Py.PlainArguments(c) && !slices.ContainsFunc(c.Values(), func(v interp.Value) bool {
		name, isLibrary := v.(interp.Library)
		outer, _ := interp.SplitDotted(string(name))
		return isLibrary && outer != "re"
	})
}

// noteInput records the column that a link starts from, if it is known, and returns its type.
func (f *Finder) noteInput(l *link, input interp.Value) pipeline.Type {
	t, ok := input.(*tables.Table)
	if !ok || f.CachedView(t).Kind != tables.Series || f.CachedView(t).Node == nil {
		return pipeline.Type{}
	}
	v := f.CachedView(t)
	l.run.Input, l.run.Over = v.Expr, v.Node
	return v.ColumnType()
}

// parsing is the link of pandas.to_datetime on what may be a column of text, or nil.
func (f *Finder) parsing(code *python.Call, c *interp.Call) *link {
	if len(c.Positional) != 1 || len(code.Args) != 1 || python.IsStarred(code.Args[0]) {
		return nil
	}
	first, rest := c.FirstArgument("")
	_, known := rest.Bind("* format dayfirst yearfirst utc errors exact")
	l := &link{step: "pandas.to_datetime", source: code.Args[0]}
	kind := f.noteInput(l, first.Value).Kind
	if !known || !f.sameForEveryRow(rest) || !f.mayBeColumn(first.Value, l.source) || kind == pipeline.Time ||
		kind.Numeric() && c.Keyword("format") == nil ||
		c.Keyword("errors") != nil && !words.In(interp.OptionalText(c.Keyword("errors")), "raise coerce") {
		return nil
	}
	return l
}

// mayBeColumn reports whether a value is a Series, or is not known and is spelt as a column is. v may be nil.
func (f *Finder) mayBeColumn(v interp.Value, code python.Expr) bool {
	switch v := v.(type) {
	case *tables.Table:
		if kind := f.CachedView(v).Kind; kind != tables.Other {
			return kind == tables.Series
		}
	case nil, *interp.Unknown:
	default:
		return false
	}
	return looksLikeColumn(code)
}

// CallHelper follows a call of a helper as the step that it is given, or returns nil.
func (f *Finder) CallHelper(helper *pycode.Helper, c *interp.Call) interp.Value {
	count := strings.Count(helper.Parameters, ",") + 1
	if len(c.Positional) != count || len(c.Keywords) > 0 {
		return nil
	}
	f.wrapped++
	defer func() { f.wrapped-- }()
	if t, ok := c.First().(*tables.Table); ok && helper == pycode.PerDistinctRow {
		names, known := f.Labels(c.Positional[1].Value)
		if !known || f.RefreshView(t).Kind != tables.Frame {
			return nil
		}
		f.Add(&ops.Touch{Values: pipeline.Cols(names)}, f.CachedView(t).Node)
	}
	return f.Py.Invoke(c.Positional[count-1].Value, &interp.Call{Positional: c.Positional[:1]})
}

// Checkpoint returns a function that takes back all later links.
func (f *Finder) Checkpoint() (restore func()) {
	count := len(f.links)
	return func() { f.links = f.links[:min(count, len(f.links))] }
}

// Freeze leaves alone the links from a step on, since a caller may give them another function.
func (f *Finder) Freeze(firstStep int) {
	for _, l := range f.links {
		l.frozen = l.frozen || l.steps >= firstStep
	}
}

func mixesNaNs(gives pipeline.PyTypes) bool {
	const floats = pipeline.PyFloat | pipeline.PyNaN
	return gives&floats != 0 && !gives.Within(floats|pipeline.PyInt)
}
