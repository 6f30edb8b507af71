package interp

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/python/symtable"
	"magicpush/pipeline"
)

// Sequence is what a loop runs over.
type Sequence struct {
	// Values is the items in order, if they are known.
	Values []Value
	Known  bool
	// mayGrow is set when they are those of a named container.
	mayGrow bool
	// Next makes an arbitrary item.
	Next func() Value
	// Rows are the rows of tables that the items come from.
	Rows []Row
	// Mixed is set when the items also come from something else.
	Mixed bool
}

// AnyItem is one of the items of a sequence, not known which.
func (in *Interpreter) AnyItem(s *Sequence) Value {
	if !s.Known {
		return s.Next()
	}
	return in.AnyOf(s.Values)
}

// Finish records what was read of the tables.
func (s *Sequence) Finish() {
	for _, r := range s.Rows {
		r.EndLoop()
	}
}

// AnyOf is one of some values, not known which.
func (in *Interpreter) AnyOf(values []Value) Value {
	if len(values) == 1 {
		if _, isScalar := values[0].(*pipeline.Expr); !isScalar && in.AsData(values[0]) == nil {
			return in.Resolve(values[0])
		}
	}
	if d := in.AsData(&List{Kind: "tuple", Content: &Cell{Value: &Items{Values: values}}}); d != nil && !slices.ContainsFunc(values, in.changeable) {
		return in.ItemOf(d)
	}
	return in.Resolve(&Either{Values: values})
}

// changeable reports whether v holds a list or dict that the interpreter follows.
func (in *Interpreter) changeable(v Value) bool {
	l, isList := v.(*List)
	return IsContainer(v) && (!isList || l.Kind != "tuple" || slices.ContainsFunc(in.Parts(v), in.changeable))
}

// Iterate is iter(v).
func (in *Interpreter) Iterate(v Value) *Sequence {
	switch v := v.(type) {
	case *Sequence:
		return v
	case *List:
		content := in.Items(v)
		if v.Growing > 0 {
			in.Escape(v, "a loop")
			break
		}
		if !content.Open && (v.Kind != "set" || len(content.Values) < 2) && len(content.Values) <= MaxUnrolled {
			return in.itemsOf(v, in.SettingsIn(v, content.Values))
		}
		return &Sequence{Next: func() Value { return in.AnyOf(content.Values) }}
	case *Dict:
		if content := in.Entries(v); !content.Open {
			return in.itemsOf(v, in.KeysOf(v))
		}
		return &Sequence{Next: func() Value { return in.Fresh(pipeline.PyOther) }}
	case *Data:
		return &Sequence{Next: func() Value {
			if v.Kind == "dict" {
				return in.Fresh(pipeline.PyOther)
			}
			if v.Each != 0 {
				return in.Fresh(v.Each)
			}
			return in.ItemOf(v)
		}}
	case *pipeline.Expr:
		in.Consume(v)
		return &Sequence{Next: func() Value {
			if v.PyTypes.Within(pipeline.PyText | pipeline.PyMissing) {
				return in.Fresh(pipeline.PyText)
			}
			return in.NewData("", 0)
		}}
	case Object:
		if over := in.host.Iterate(v); over != nil {
			return over
		}
		in.Escape(v, "a loop")
	case *Unknown:
		in.RunUnknown("a loop over " + v.Title())
		return &Sequence{Next: func() Value { return in.partOf(v, "") }}
	default:
		in.Escape(v, "a loop")
	}
	in.RunUnknown("a loop")
	return &Sequence{Next: func() Value { return &Unknown{} }}
}

// AsValues converts a list of one type.
func AsValues[T any](typed []T) []Value {
	values := make([]Value, len(typed))
	for i, v := range typed {
		values[i] = v
	}
	return values
}

func (in *Interpreter) forLoop(s *python.For) bool {
	source := in.Eval(s.Iter)
	var content Value
	if l, ok := source.(*List); ok {
		content = l.Content.Value
	}
	over := in.Iterate(source)
	defer func(outer int) { in.nestTurns = outer }(in.nestTurns)
	in.nestTurns = min(max(in.nestTurns, 1)*max(len(over.Values), 1), MaxUnrolled+1)
	if values := over.Values; over.Known && !in.isWorthUnrolling(s, len(values)) {
		over = &Sequence{Next: func() Value { return in.AnyOf(values) }}
	}
	continues := in.Loop(over, func(item Value) bool {
		in.bindItem(s.Target, item)
		return in.block(s.Body)
	}, func() bool { return in.block(s.Else) })
	if l, ok := source.(*List); ok && l.Content.Value != content {
		in.Refuse("a list changes while a loop runs over it")
	}
	return continues
}

// isWorthUnrolling is false for a loop in a nest of more than MaxUnrolled turns whose items name no column or file.
// A plan that stands by itself needs every turn, and so does the result of a function that a library calls.
func (in *Interpreter) isWorthUnrolling(s *python.For, turns int) bool {
	const trialRuns = 2 // what a loop that is not unrolled takes at least
	if turns <= trialRuns || in.options.CopiesConstants || in.callback != nil {
		return true
	}
	length := func(name string) int { return len(in.Parts(in.Variable(name))) }
	return in.nestTurns*symtable.TurnsWithin(s, in.LibraryName, length, MaxUnrolled) <= MaxUnrolled || !symtable.OnlyTested(s)
}

func (in *Interpreter) whileLoop(s *python.While) bool {
	return in.Loop(&Sequence{Next: func() Value { return nil }}, func(Value) bool {
		in.Truth(in.Eval(s.Test))
		return in.block(s.Body)
	}, func() bool { in.Truth(in.Eval(s.Test)); return in.block(s.Else) })
}

// Loop runs body for each item, then afterwards unless it broke off. It reports whether control goes on.
func (in *Interpreter) Loop(over *Sequence, body func(Value) bool, afterwards func() bool) bool {
	frame, start, pins := in.frame, in.Now(), in.pins
	frame.inFlight = append(frame.inFlight, &Sequence{Rows: over.Rows, Values: over.Values})
	defer func() { frame.inFlight = frame.inFlight[:len(frame.inFlight)-1] }()
	var paths []Path
	continues, finished := true, pipeline.True
	if over.Known {
		for i := 0; continues && i < len(over.Values); i++ {
			var broken []Path
			continues, broken = in.Turn(func() bool { return body(in.Resolve(over.Values[i])) })
			paths = append(paths, broken...)
			for _, exit := range broken {
				frame.skipped = append(frame.skipped, exit.Condition)
			}
		}
		defer func(length int) { frame.skipped = frame.skipped[:length] }(len(frame.skipped) - len(paths))
		// Items that name columns or options are code.
		if continues && (in.pins == pins || in.callback != nil) && in.furtherTurns(over, start, body) {
			paths = append(paths, Path{Time: in.Now(), Condition: in.Fresh(pipeline.PyBool)})
		}
	} else if stopped := in.host.Fold(over, body); stopped != nil {
		if !stopped.Equal(pipeline.False) {
			paths, finished = append(paths, Path{Time: in.Now(), Condition: stopped}), scalar.Not(stopped)
		}
	} else if in.repeat(func() bool { return body(over.Next()) }) {
		paths = append(paths, Path{Time: in.Now(), Condition: in.Fresh(pipeline.PyBool)})
	}
	over.Finish()
	if continues && len(paths) == 0 {
		return afterwards()
	}
	if continues && in.arm(finished, afterwards) {
		paths = append(paths, in.leave(nil))
	}
	if len(paths) > 0 {
		in.Join(start, paths)
	}
	return len(paths) > 0
}

// Turn runs a loop's body once. It reports whether the loop goes on, and the paths that break off.
func (in *Interpreter) Turn(body func() bool) (continues bool, broken []Path) {
	frame, outer, start, skipped := in.frame, in.frame.loop, in.Now(), len(in.frame.skipped)
	current := &turn{}
	frame.loop = current
	reached := body()
	frame.loop = outer
	frame.skipped = frame.skipped[:skipped]
	var onward []Path
	for i, exit := range current.exits {
		if current.breaks[i] {
			broken = append(broken, exit)
		} else {
			onward = append(onward, exit)
		}
	}
	if reached {
		onward = append(onward, in.leave(nil))
	}
	if len(onward) > 0 {
		in.Join(start, onward)
	}
	return len(onward) > 0, broken
}

// checkpoint is all that a trial run of a loop's body must take back.
type checkpoint struct {
	Time, size, gaps, executed, returns, steps, branch int
	restoreHost                                        func()
}

// Checkpoint marks the state that Restore goes back to.
func (in *Interpreter) Checkpoint() checkpoint {
	c := checkpoint{in.Now(), in.host.Steps(), len(in.gaps), len(in.executed), len(in.frame.returns), 0, in.branch, in.host.Checkpoint()}
	if in.callback != nil {
		c.steps = len(in.callback.Steps)
	}
	return c
}

// AddedSteps reports whether the host has made a step since a checkpoint.
func (in *Interpreter) AddedSteps(since checkpoint) bool { return in.host.Steps() != since.size }

// Restore takes back all that has happened since a checkpoint, but for escapes and effects.
func (in *Interpreter) Restore(c checkpoint) {
	in.Forget(c.Time)
	c.restoreHost()
	in.gaps = in.gaps[:c.gaps]
	in.executed, in.frame.returns, in.branch = in.executed[:c.executed], in.frame.returns[:c.returns], c.branch
	if in.callback != nil {
		in.callback.Steps = in.callback.Steps[:c.steps]
	}
	for name, m := range in.modules {
		if m != nil && m.loaded > c.Time {
			delete(in.modules, name)
		}
	}
	in.functions = slices.DeleteFunc(in.functions, func(f *Function) bool {
		return f.Scope.born >= c.Time && f.Scope.Module() != in.main
	})
}

// repeat runs a body that stands for any number of turns, and reports whether one may break off.
// Trial runs find the cells that a turn changes, which then start from a value that covers every turn.
func (in *Interpreter) repeat(body func() bool) (breaks bool) {
	if in.callback == nil {
		in.Gap("only the running script decides how often this loop runs")
	}
	defer in.KeepTemporaries()()
	in.statement.temporaries = nil
	entry := in.Now()
	widened := map[*Cell]Value{}
	var growing []*List
	defer func() {
		for _, l := range growing {
			l.Growing--
		}
	}()
	for pass := 0; ; pass++ {
		trial, epoch, escapes := in.Checkpoint(), in.epoch, len(in.escapes)
		ends := in.oneOfManyTurns(body, &breaks)
		var unsettled []*Cell
		for _, c := range in.Touched(trial.Time) {
			if c.Born < entry && slices.ContainsFunc(ends, func(end Path) bool { return !covers(widened[c], c.At(trial.Time), c.At(end.Time)) }) {
				unsettled = append(unsettled, c)
			}
		}
		// What unknown code got hold of in this turn, it may have changed by the next.
		handedOver := pass == 0 && in.epoch != epoch || slices.ContainsFunc(in.escapes[escapes:], func(born int) bool { return born < entry })
		if len(unsettled) == 0 && !handedOver {
			in.leaveLoop(trial.Time, ends, widened)
			return breaks
		}
		if pass == maxLoopPasses {
			in.Refuse("the values in this loop do not settle")
		}
		pyTypes := make([]pipeline.PyTypes, len(unsettled))
		for i, c := range unsettled {
			pyTypes[i] = typesOver(c, append(ends, Path{Time: trial.Time}))
		}
		in.Restore(trial)
		for i, c := range unsettled {
			widened[c] = in.widen(c, pyTypes[i], pass)
			in.SetMaybe(c, widened[c], c.SurelyAt(in.Now()) == nil)
			if c.Notes.List != nil {
				c.Notes.List.Growing++
				growing = append(growing, c.Notes.List)
			}
		}
	}
}

// oneOfManyTurns runs a body once and returns the paths that reach its end or break off.
func (in *Interpreter) oneOfManyTurns(body func() bool, breaks *bool) (ends []Path) {
	in.steps += in.repeated * in.repeated // each level of loops doubles the turns, and lengthens their conditions
	in.repeated++
	defer func() { in.repeated-- }()
	returns := len(in.frame.returns)
	in.arm(in.Fresh(pipeline.PyBool), func() bool {
		continues, broken := in.Turn(body)
		if ends, *breaks = broken, len(broken) > 0; continues {
			ends = append(ends, in.leave(nil))
		}
		return len(in.frame.returns) == returns
	})
	return ends
}

// covers reports whether the value that a turn started from also stands for the one that it ended with.
func covers(widened, start, end Value) bool {
	if SameValue(start, end) {
		return true
	}
	if single, ok := widened.(*pipeline.Expr); ok {
		after, isScalar := end.(*pipeline.Expr)
		return isScalar && single.PyTypes.Union(after.PyTypes)|single.PyTypes == single.PyTypes || isScalar && single.PyTypes&pipeline.PyOther != 0
	}
	if content, ok := widened.(*Entries); ok && typesOfEntries(content) != 0 {
		return typesOfEntries(content, end) == typesOfEntries(content)
	}
	return widened != nil
}

// typesOfEntries is the types of the values in the contents of a dict, if all are single values, or else 0.
func typesOfEntries(contents ...Value) (pyTypes pipeline.PyTypes) {
	for _, v := range contents {
		content, ok := v.(*Entries)
		if !ok || content == nil || !All[*pipeline.Expr](content.Values) {
			return 0
		}
		for _, value := range content.Values {
			pyTypes |= value.(*pipeline.Expr).PyTypes.Union(value.(*pipeline.Expr).PyTypes)
		}
	}
	if pyTypes&pipeline.PyNumber != 0 {
		pyTypes |= pipeline.PyInt | pipeline.PyFloat
	}
	return pyTypes
}

// typesOver is the types of a variable, or of a dict's values, where those are scalars on all paths, or else 0.
func typesOver(c *Cell, paths []Path) pipeline.PyTypes {
	if _, isDict := c.At(paths[len(paths)-1].Time).(*Entries); isDict {
		contents := make([]Value, len(paths))
		for i, path := range paths {
			contents[i] = c.At(path.Time)
		}
		return typesOfEntries(contents...)
	}
	var joined *pipeline.Expr
	for _, path := range paths {
		switch v := c.At(path.Time).(type) {
		case nil:
		case *pipeline.Expr:
			if joined != nil && !joined.Equal(v) {
				v = &pipeline.Expr{PyTypes: joined.PyTypes.Union(v.PyTypes)}
			}
			joined = v
		default:
			return 0
		}
	}
	if joined == nil {
		return 0
	}
	if joined.PyTypes&pipeline.PyNumber != 0 {
		return joined.PyTypes | pipeline.PyInt | pipeline.PyFloat
	}
	return joined.PyTypes.Union(joined.PyTypes)
}

// widen is a value that stands for what a cell holds at the start of any turn.
func (in *Interpreter) widen(c *Cell, pyTypes pipeline.PyTypes, pass int) Value {
	switch v := c.Value.(type) {
	case Content:
		in.host.Carry(v)
		return in.host.Widen(v)
	case *Items:
		return &Items{Values: v.Values, Open: true}
	case *Entries:
		if pyTypes != 0 && pass <= maxLoopPasses/2 {
			return &Entries{Keys: []*pipeline.Expr{scalar.None}, Values: []Value{in.Fresh(pyTypes)}, Open: true}
		}
		for _, held := range v.Values {
			in.Escape(held, "a loop")
		}
		return &Entries{Keys: []*pipeline.Expr{scalar.None}, Values: []Value{&Unknown{}}, Open: true}
	}
	if pyTypes == 0 {
		return &Either{Values: []Value{c.Value}}
	}
	if pass > maxLoopPasses/2 {
		pyTypes = pipeline.PyOther
	}
	return in.Fresh(pyTypes)
}

// leaveLoop hands on to the next turn what this one made, and continues after any number of them.
func (in *Interpreter) leaveLoop(start int, ends []Path, widened map[*Cell]Value) {
	for _, end := range ends {
		in.Undo(end.Time)
		for _, c := range in.Touched(start) {
			switch first := widened[c].(type) {
			case Content:
				if last, ok := c.Value.(Content); ok && last != first {
					in.host.Carry(last)
				}
			case *Either:
				if first.read && c.Value != Value(first) {
					in.Escape(c.Value, "a loop")
				}
			case *Entries:
				for _, held := range c.Value.(*Entries).Values {
					in.Escape(held, "a loop")
				}
			}
		}
	}
	paths := []Path{{Time: start, Condition: in.Fresh(pipeline.PyBool)}}
	for _, end := range ends {
		paths = append(paths, Path{Time: end.Time, Condition: in.Fresh(pipeline.PyBool)})
	}
	in.Join(start, paths)
	for _, c := range in.Touched(start) {
		if v, ok := widened[c].(*pipeline.Expr); ok {
			in.SetMaybe(c, in.Fresh(v.PyTypes), c.SurelyAt(in.Now()) == nil)
		}
	}
}
