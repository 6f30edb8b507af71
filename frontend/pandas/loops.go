package pandas

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// sequence is what a loop runs over.
type sequence struct {
	// values is the items in order, if they are known.
	values []value
	known  bool
	// next makes an arbitrary item.
	next func() value
	// rows are the rows of tables that the items come from.
	rows []*row
	// mixed is set when the items also come from something else.
	mixed bool
}

func (s *sequence) any(in *interpreter) value {
	if !s.known {
		return s.next()
	}
	return in.anyOf(s.values)
}

// finish records what was read of the tables.
func (s *sequence) finish(in *interpreter) {
	for _, r := range s.rows {
		in.readRows(r)
	}
}

// anyOf is one of some values, not known which.
func (in *interpreter) anyOf(values []value) value {
	if len(values) == 1 {
		if _, isScalar := values[0].(*pipeline.Expr); !isScalar && in.asData(values[0]) == nil {
			return in.decided(values[0])
		}
	}
	if d := in.asData(&list{kind: "tuple", content: &cell{value: &items{values: values}}}); d != nil && !slices.ContainsFunc(values, in.changeable) {
		return in.itemOf(d)
	}
	return in.decided(&either{values: values})
}

// changeable reports whether v holds a list or dict that the interpreter follows.
func (in *interpreter) changeable(v value) bool {
	l, isList := v.(*list)
	return isContainer(v) && (!isList || l.kind != "tuple" || slices.ContainsFunc(in.parts(v), in.changeable))
}

func (in *interpreter) iterate(v value) *sequence {
	switch v := v.(type) {
	case *sequence:
		return v
	case *list:
		content := in.items(v)
		if v.growing > 0 {
			in.escape(v, "a loop")
			break
		}
		if !content.open && (v.kind != "set" || len(content.values) < 2) && len(content.values) <= MaxUnrolled {
			return &sequence{values: in.settingsIn(v, content.values), known: true}
		}
		return &sequence{next: func() value { return in.anyOf(content.values) }}
	case *dict:
		if content := in.entries(v); !content.open {
			return &sequence{values: in.keysOf(v), known: true}
		}
		return &sequence{next: func() value { return in.fresh(pipeline.PyOther) }}
	case *data:
		return &sequence{next: func() value {
			if v.kind == "dict" {
				return in.fresh(pipeline.PyOther)
			}
			return in.itemOf(v)
		}}
	case *pipeline.Expr:
		in.consume(v)
		return &sequence{next: func() value {
			if v.PyTypes.Within(pipeline.PyText | pipeline.PyMissing) {
				return in.fresh(pipeline.PyText)
			}
			return in.newData("", 0)
		}}
	case *table:
		return in.iterateTable(v)
	case *header:
		in.readHeader(v)
		return &sequence{next: func() value { return in.fresh(pipeline.PyOther) }}
	case *groups:
		return in.iterateGroups(v)
	case *unknown:
		in.runUnknown("a loop over " + v.title())
		return &sequence{next: func() value { return in.partOf(v, "") }}
	default:
		in.escape(v, "a loop")
	}
	in.runUnknown("a loop")
	return &sequence{next: func() value { return &unknown{} }}
}

func (s *sequence) held() []value {
	values := slices.Clone(s.values)
	for _, r := range s.rows {
		values = append(values, r.table)
	}
	return values
}

func asValues[T any](typed []T) []value {
	values := make([]value, len(typed))
	for i, v := range typed {
		values[i] = v
	}
	return values
}

func (in *interpreter) forLoop(s *python.For) bool {
	source := in.eval(s.Iter)
	var content value
	if l, ok := source.(*list); ok {
		content = l.content.value
	}
	continues := in.loop(in.iterate(source), func(item value) bool {
		in.bindItem(s.Target, item)
		return in.block(s.Body)
	}, func() bool { return in.block(s.Else) })
	if l, ok := source.(*list); ok && l.content.value != content {
		in.refuse("a list changes while a loop runs over it")
	}
	return continues
}

func (in *interpreter) whileLoop(s *python.While) bool {
	return in.loop(&sequence{next: func() value { return nil }}, func(value) bool {
		in.truth(in.eval(s.Test))
		return in.block(s.Body)
	}, func() bool { in.truth(in.eval(s.Test)); return in.block(s.Else) })
}

// loop runs body for each item, then afterwards unless it broke off. It reports whether control goes on.
func (in *interpreter) loop(over *sequence, body func(value) bool, afterwards func() bool) bool {
	frame, start := in.frame, in.now()
	frame.inFlight = append(frame.inFlight, &sequence{rows: over.rows, values: over.values})
	defer func() { frame.inFlight = frame.inFlight[:len(frame.inFlight)-1] }()
	var paths []outcome
	continues, finished := true, pipeline.True
	if over.known {
		for i := 0; continues && i < len(over.values); i++ {
			var broken []outcome
			continues, broken = in.turn(func() bool { return body(in.decided(over.values[i])) })
			paths = append(paths, broken...)
			for _, exit := range broken {
				frame.skipped = append(frame.skipped, exit.condition)
			}
		}
		defer func(length int) { frame.skipped = frame.skipped[:length] }(len(frame.skipped) - len(paths))
	} else if stopped := in.fold(over, body); stopped != nil {
		if !stopped.Equal(pipeline.False) {
			paths, finished = append(paths, outcome{time: in.now(), condition: stopped}), scalar.Not(stopped)
		}
	} else if in.repeat(func() bool { return body(over.next()) }) {
		paths = append(paths, outcome{time: in.now(), condition: in.fresh(pipeline.PyBool)})
	}
	over.finish(in)
	if continues && len(paths) == 0 {
		return afterwards()
	}
	if continues && in.arm(finished, afterwards) {
		paths = append(paths, in.leave(nil))
	}
	if len(paths) > 0 {
		in.join(start, paths)
	}
	return len(paths) > 0
}

// turn runs a loop's body once. It reports whether the loop goes on, and the paths that break off.
func (in *interpreter) turn(body func() bool) (continues bool, broken []outcome) {
	frame, outer, start, skipped := in.frame, in.frame.loop, in.now(), len(in.frame.skipped)
	current := &turn{}
	frame.loop = current
	reached := body()
	frame.loop = outer
	frame.skipped = frame.skipped[:skipped]
	var onward []outcome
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
		in.join(start, onward)
	}
	return len(onward) > 0, broken
}

// checkpoint is all that a trial run of a loop's body must take back.
type checkpoint struct {
	time, nodes, size, gaps, executed, returns, steps, branch int
}

func (in *interpreter) checkpoint() checkpoint {
	c := checkpoint{in.now(), len(in.plan.Nodes), in.plan.Size, len(in.plan.Gaps), len(in.executed), len(in.frame.returns), 0, in.branch}
	if in.udf != nil {
		c.steps = len(in.udf.steps)
	}
	return c
}

func (in *interpreter) restore(c checkpoint) {
	in.forget(c.time)
	in.plan.Nodes, in.plan.Size, in.plan.Gaps = in.plan.Nodes[:c.nodes], c.size, in.plan.Gaps[:c.gaps]
	in.executed, in.frame.returns, in.branch = in.executed[:c.executed], in.frame.returns[:c.returns], c.branch
	if in.udf != nil {
		in.udf.steps = in.udf.steps[:c.steps]
	}
	for name, m := range in.modules {
		if m != nil && m.loaded > c.time {
			delete(in.modules, name)
		}
	}
	in.functions = slices.DeleteFunc(in.functions, func(f *function) bool { return f.scope.born >= c.time && f.scope.doc != in.doc })
}

// repeat runs a body that stands for any number of turns, and reports whether one may break off.
// Trial runs find the cells that a turn changes, which then start from a value that covers every turn.
func (in *interpreter) repeat(body func() bool) (breaks bool) {
	if in.udf == nil {
		in.gap("only the running script decides how often this loop runs")
	}
	pending := in.statement.series
	in.statement.series = nil
	defer func() { in.statement.series = pending }()
	entry := in.now()
	widened := map[*cell]value{}
	var growing []*list
	defer func() {
		for _, l := range growing {
			l.growing--
		}
	}()
	for pass := 0; ; pass++ {
		trial, epoch, escapes := in.checkpoint(), in.epoch, len(in.escapes)
		ends := in.oneOfManyTurns(body, &breaks)
		var unsettled []*cell
		for _, c := range in.touched(trial.time) {
			if c.born < entry && slices.ContainsFunc(ends, func(end outcome) bool { return !covers(widened[c], c.at(trial.time), c.at(end.time)) }) {
				unsettled = append(unsettled, c)
			}
		}
		// What unknown code got hold of in this turn, it may have changed by the next.
		handedOver := pass == 0 && in.epoch != epoch || slices.ContainsFunc(in.escapes[escapes:], func(born int) bool { return born < entry })
		if len(unsettled) == 0 && !handedOver {
			in.leaveLoop(trial.time, ends, widened)
			return breaks
		}
		if pass == maxLoopPasses {
			in.refuse("the values in this loop do not settle")
		}
		pyTypes := make([]pipeline.PyTypes, len(unsettled))
		for i, c := range unsettled {
			pyTypes[i] = typesOver(c, append(ends, outcome{time: trial.time}))
		}
		in.restore(trial)
		for i, c := range unsettled {
			widened[c] = in.widen(c, pyTypes[i], pass)
			in.setMaybe(c, widened[c], c.surelyAt(in.now()) == nil)
			if c.list != nil {
				c.list.growing++
				growing = append(growing, c.list)
			}
		}
	}
}

// oneOfManyTurns runs a body once and returns the paths that reach its end or break off.
func (in *interpreter) oneOfManyTurns(body func() bool, breaks *bool) (ends []outcome) {
	in.steps += in.repeated * in.repeated // each level of loops doubles the turns, and lengthens their conditions
	in.repeated++
	defer func() { in.repeated-- }()
	returns := len(in.frame.returns)
	in.arm(in.fresh(pipeline.PyBool), func() bool {
		continues, broken := in.turn(body)
		if ends, *breaks = broken, len(broken) > 0; continues {
			ends = append(ends, in.leave(nil))
		}
		return len(in.frame.returns) == returns
	})
	return ends
}

// covers reports whether the value that a turn started from also stands for the one that it ended with.
func covers(widened, start, end value) bool {
	if sameValue(start, end) {
		return true
	}
	if single, ok := widened.(*pipeline.Expr); ok {
		after, isScalar := end.(*pipeline.Expr)
		return isScalar && single.PyTypes.Union(after.PyTypes)|single.PyTypes == single.PyTypes || isScalar && single.PyTypes&pipeline.PyOther != 0
	}
	return widened != nil
}

// typesOver is the types of a variable that holds a scalar on all paths, or else 0.
func typesOver(c *cell, paths []outcome) pipeline.PyTypes {
	var joined *pipeline.Expr
	for _, path := range paths {
		switch v := c.at(path.time).(type) {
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
func (in *interpreter) widen(c *cell, pyTypes pipeline.PyTypes, pass int) value {
	switch v := c.value.(type) {
	case view:
		in.add(&ops.Output{Name: "a loop", Reads: []pipeline.Required{everything()}}, in.materialize(v))
		return in.opaqueView(v)
	case *items:
		return &items{values: v.values, open: true}
	case *entries:
		for _, held := range v.values {
			in.escape(held, "a loop")
		}
		return &entries{keys: []*pipeline.Expr{scalar.None}, values: []value{&unknown{}}, open: true}
	}
	if pyTypes == 0 {
		return &either{values: []value{c.value}}
	}
	if pass > maxLoopPasses/2 {
		pyTypes = pipeline.PyOther
	}
	return in.fresh(pyTypes)
}

// leaveLoop hands on to the next turn what this one made, and continues after any number of them.
func (in *interpreter) leaveLoop(start int, ends []outcome, widened map[*cell]value) {
	for _, end := range ends {
		in.undo(end.time)
		for _, c := range in.touched(start) {
			switch first := widened[c].(type) {
			case view:
				if last, ok := c.value.(view); ok && last != first {
					in.add(&ops.Output{Name: "a loop", Reads: []pipeline.Required{everything()}}, in.materialize(last))
				}
			case *either:
				if first.read && c.value != value(first) {
					in.escape(c.value, "a loop")
				}
			case *entries:
				for _, held := range c.value.(*entries).values {
					in.escape(held, "a loop")
				}
			}
		}
	}
	paths := []outcome{{time: start, condition: in.fresh(pipeline.PyBool)}}
	for _, end := range ends {
		paths = append(paths, outcome{time: end.time, condition: in.fresh(pipeline.PyBool)})
	}
	in.join(start, paths)
	for _, c := range in.touched(start) {
		if v, ok := widened[c].(*pipeline.Expr); ok {
			in.setMaybe(c, in.fresh(v.PyTypes), c.surelyAt(in.now()) == nil)
		}
	}
}

// comprehension builds a list, set or dict. A generator is taken as a list.
func (in *interpreter) comprehension(e *python.Comprehension) value {
	if e.Kind == python.GeneratorExp && in.statement.consumed != e {
		// It runs whenever something asks for its next item.
		in.exposeFunction(&function{node: e, name: "of a generator", scope: in.frame.scope})
		return in.callUnknown("a generator", &call{})
	}
	source := in.eval(e.Clauses[0].Iter)
	if h, ok := source.(*header); ok {
		if renamed := in.mapHeader(h, e); renamed != nil {
			return renamed
		}
	}
	return in.collect(e, in.iterate(source))
}

func isGenerator(e python.Expr) bool {
	comprehension, ok := e.(*python.Comprehension)
	return ok && comprehension.Kind == python.GeneratorExp
}

// partlyRun evaluates a generator that may be left after any item.
func (in *interpreter) partlyRun(e python.Expr) (arg argument) {
	start := in.now()
	in.arm(in.fresh(pipeline.PyBool), func() bool { arg = in.argument(e); return true })
	if slices.ContainsFunc(in.touched(start), func(c *cell) bool { return c.born < start }) {
		in.gap("only the running script decides how far this generator runs")
		in.interrupted(start)
	}
	return arg
}

func (in *interpreter) collect(e *python.Comprehension, over *sequence) value {
	kind := "list"
	if e.Kind == python.SetComp {
		kind = "set"
	}
	result, table := in.newList(kind), in.newDict(&entries{})
	in.runClauses(e, over, func() {
		if e.Unpacks() {
			in.unpackInto(result, table, e.Elt)
		} else if e.Kind == python.DictComp {
			key := in.argument(e.Key)
			in.setItem(table, key, in.argument(e.Elt), nil)
		} else {
			in.append(result, in.argument(e.Elt).value)
		}
	})
	if e.Kind == python.DictComp {
		return table
	}
	return result
}

// unpackInto adds the items of *iterable to a list, or those of **mapping to a dict.
func (in *interpreter) unpackInto(l *list, d *dict, e python.Expr) {
	if star, ok := e.(*python.Starred); ok {
		in.extend(l, in.eval(star.Value))
	} else {
		in.set(d.content, in.withEntriesOf(in.entries(d), in.eval(e)))
	}
}

// runClauses calls emit, in the comprehension's own scope, for each item that passes its clauses.
func (in *interpreter) runClauses(e *python.Comprehension, first *sequence, emit func()) {
	frame, outer := in.frame, in.frame.scope
	frame.scope = in.innerScope(outer, in.bindingsOf(e))
	frame.inFlight = append(frame.inFlight, &class{scope: outer})
	defer func() { frame.scope, frame.inFlight = outer, frame.inFlight[:len(frame.inFlight)-1] }()
	proceed := func() bool { return true }
	var run func(clauses []*python.Clause, over *sequence)
	run = func(clauses []*python.Clause, over *sequence) {
		in.loop(over, func(item value) bool {
			in.bindItem(clauses[0].Target, item)
			var test func(conditions []python.Expr) bool
			test = func(conditions []python.Expr) bool {
				switch {
				case len(conditions) > 0:
					in.listing++
					condition := in.truth(in.eval(conditions[0]))
					in.listing--
					in.branches(condition, func() bool { return test(conditions[1:]) }, proceed)
				case len(clauses) > 1:
					run(clauses[1:], in.iterate(in.eval(clauses[1].Iter)))
				default:
					emit()
				}
				return true
			}
			return test(clauses[0].Ifs)
		}, proceed)
	}
	run(e.Clauses, first)
}
