package pandas

import (
	"slices"
	"strconv"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// carried is one place whose value a fold hands from row to row.
type carried struct {
	cell *cell
	name string
	// init holds one value, or the items of a tuple. optional is set for a tuple that may be None.
	init            []*pipeline.Expr
	pyTypes         []pipeline.PyTypes
	tuple, optional bool
}

// maybeTuple is a tuple of single values, or None.
type maybeTuple struct {
	absent *pipeline.Expr
	items  []*pipeline.Expr
}

// flattened gives the single values of a variable, and whether they are a tuple's. A tuple starts with whether it is None.
func (in *interpreter) flattened(v value) (parts []*pipeline.Expr, tuple bool) {
	switch v := v.(type) {
	case *pipeline.Expr:
		return []*pipeline.Expr{v}, false
	case *maybeTuple:
		return append([]*pipeline.Expr{v.absent}, v.items...), true
	case *list:
		content, _ := v.content.value.(*items)
		if v.kind != "tuple" || content == nil || content.open || len(content.values) == 0 || !all[*pipeline.Expr](content.values) {
			return nil, false
		}
		parts = []*pipeline.Expr{pipeline.False}
		for _, item := range content.values {
			parts = append(parts, item.(*pipeline.Expr))
		}
		return parts, true
	}
	return nil, false
}

// asTuple is flattened for a value that is a tuple of a given length, or None.
func (in *interpreter) asTuple(v value, like []*pipeline.Expr) []*pipeline.Expr {
	if scalar.Is(v, nil) {
		parts := []*pipeline.Expr{pipeline.True}
		for _, item := range like[1:] {
			parts = append(parts, scalar.Placeholder(item.PyTypes))
		}
		return parts
	}
	if parts, tuple := in.flattened(v); tuple && len(parts) == len(like) {
		return parts
	}
	return nil
}

// joinedTuples is the tuple, or None, of whichever path a function of a group takes. It is nil for other values.
func (j *joiner) joinedTuples(paths []outcome) value {
	var like []*pipeline.Expr
	for _, path := range paths {
		if parts, tuple := j.flattened(path.result); tuple {
			like = parts
		}
	}
	if like == nil || j.udf == nil {
		return nil
	}
	var joined []*pipeline.Expr
	for _, path := range slices.Backward(paths) {
		parts := j.asTuple(path.result, like)
		if parts == nil {
			return nil
		}
		for i := range joined {
			parts[i] = pipeline.If(path.condition, parts[i], joined[i])
		}
		joined = parts
	}
	return j.tupleOf(joined)
}

func (in *interpreter) tupleOf(parts []*pipeline.Expr) value {
	if parts[0].Equal(pipeline.False) {
		return in.newList("tuple", asValues(parts[1:])...)
	}
	return &maybeTuple{absent: parts[0], items: parts[1:]}
}

// present is the tuple for code that raises on None.
func (t *maybeTuple) present(in *interpreter) *list {
	in.mayFail(pipeline.If(t.absent, in.fresh(pipeline.PyOther), scalar.None))
	return in.newList("tuple", asValues(t.items)...)
}

func (t *maybeTuple) subscript(in *interpreter, index argument, _ *python.Subscript) value {
	return in.listItem(t.present(in), index.value)
}

// foldable returns the node whose rows a loop runs over, if the loop runs once for each group.
func (in *interpreter) foldable(over *sequence) *pipeline.Node {
	run := in.udf
	if run == nil || run.group == nil || run.folding || over.mixed || len(over.rows) == 0 {
		return nil
	}
	for frame := in.frame; frame != run.caller; frame = frame.caller {
		if len(frame.path)+len(frame.skipped)+len(frame.returns) > 0 || frame.loop != nil {
			return nil
		}
	}
	if slices.ContainsFunc(over.rows, func(r *row) bool { return r.node != over.rows[0].node || r.in != run || r.step != nil }) {
		return nil
	}
	return over.rows[0].node
}

// folder reads one loop as a fold.
type folder struct {
	*interpreter
	over      *sequence
	entry     int
	variables []*carried
	// returned and stopped are set once a return or a break is known to end the loop early.
	returned, stopped bool
	returns           pipeline.PyTypes
}

// fold runs a loop over the rows of a group as a fold. It returns the condition under which
// that breaks off, or nil if the loop is no fold.
func (in *interpreter) fold(over *sequence, body func(value) bool) *pipeline.Expr {
	source := in.foldable(over)
	if source == nil {
		return nil
	}
	f := &folder{interpreter: in, over: over, entry: in.now()}
	pending, effects := in.statement.series, in.effects
	in.udf.folding = true
	defer func() { in.udf.folding, in.statement.series = false, pending }()
	for range 2 * maxLoopPasses {
		trial, cells := in.checkpoint(), &rowCells{}
		for _, r := range over.rows {
			r.cells = cells
		}
		fold, settled := f.pass(body)
		for _, r := range over.rows {
			r.cells = nil
		}
		if fold == nil || in.effects != effects || in.plan.Size != trial.size || slices.ContainsFunc(over.rows, func(r *row) bool { return r.whole }) {
			in.restore(trial)
			return nil
		}
		temporaries := in.touched(trial.time)
		in.restore(trial)
		if settled {
			return f.finish(fold, source, cells, temporaries)
		}
	}
	return nil
}

// leaves sets each variable to its leaves of a form, and returns the leaves of the early ends.
func (f *folder) leaves(form pipeline.Form, fold *pipeline.Fold) (returned, result, stopped *pipeline.Expr) {
	count := 0
	leaf := func(pyTypes pipeline.PyTypes) *pipeline.Expr {
		count++
		return pipeline.New(pipeline.Expr{Form: form, ID: count - 1, Fold: fold, PyTypes: pyTypes})
	}
	for _, v := range f.variables {
		parts := []*pipeline.Expr{}
		for i, pyTypes := range v.pyTypes {
			if v.tuple && !v.optional && i == 0 {
				parts = append(parts, pipeline.False)
			} else {
				parts = append(parts, leaf(pyTypes))
			}
		}
		if v.tuple {
			f.set(v.cell, f.tupleOf(parts))
		} else {
			f.set(v.cell, parts[0])
		}
	}
	returned, stopped = pipeline.False, pipeline.False
	if f.returned {
		returned, result = leaf(pipeline.PyBool), leaf(f.returns)
	}
	if f.stopped {
		stopped = leaf(pipeline.PyBool)
	}
	return returned, result, stopped
}

// pass runs the body once on symbolic state. settled is set when that state covers all that it made.
func (f *folder) pass(body func(value) bool) (fold *pipeline.Fold, settled bool) {
	fold = &pipeline.Fold{ID: f.nextID()}
	returned, result, stopped := f.leaves(pipeline.State, fold)
	start, steps, frame := f.now(), len(f.udf.steps), f.frame
	continues, broken := f.turn(func() bool { return body(f.over.next()) })
	returns := frame.returns
	ends := slices.Concat(returns, broken)
	if continues {
		ends = append(ends, outcome{time: f.now(), condition: pipeline.True})
	}
	if len(ends) == 0 || !all[*pipeline.Expr](resultsOf(returns)) {
		return nil, false
	}
	settled = f.returned == (len(returns) > 0) && f.stopped == (len(broken) > 0)
	f.returned, f.stopped = len(returns) > 0, len(broken) > 0
	if grew, ok := f.discover(start, ends); !ok || grew || !settled {
		return map[bool]*pipeline.Fold{true: fold}[ok], false
	}
	done := pipeline.If(returned, pipeline.True, stopped)
	add := func(name string, init, state *pipeline.Expr, at func(i int, end outcome) *pipeline.Expr) pipeline.PyTypes {
		next := at(len(ends)-1, ends[len(ends)-1])
		for i, end := range slices.Backward(ends[:len(ends)-1]) {
			next = pipeline.If(end.condition, at(i, end), next)
		}
		fold.Names, fold.Init, fold.Step = append(fold.Names, name), append(fold.Init, init), append(fold.Step, pipeline.If(done, state, next))
		return next.PyTypes
	}
	for _, v := range f.variables {
		for part, init := range v.init {
			if v.tuple && !v.optional && part == 0 {
				continue
			}
			pyTypes := add(v.partName(part), init, f.partsOf(v, start)[part], func(_ int, end outcome) *pipeline.Expr { return f.partsOf(v, end.time)[part] })
			if widened := v.pyTypes[part].Union(pyTypes); widened != v.pyTypes[part] {
				v.pyTypes[part], settled = widened, false
			}
		}
	}
	if f.returned {
		add("it has returned", pipeline.False, returned, func(i int, _ outcome) *pipeline.Expr { return pipeline.Const(i < len(returns)) })
		pyTypes := pipeline.PyTypes(0)
		for _, exit := range returns {
			pyTypes |= exit.result.(*pipeline.Expr).PyTypes.Union(exit.result.(*pipeline.Expr).PyTypes)
		}
		settled, f.returns = settled && pyTypes == f.returns, pyTypes
		add("its result", scalar.Placeholder(pyTypes), result, func(i int, end outcome) *pipeline.Expr {
			if i < len(returns) {
				return end.result.(*pipeline.Expr)
			}
			return result
		})
	}
	if f.stopped {
		add("it has stopped", pipeline.False, stopped, func(i int, _ outcome) *pipeline.Expr {
			return pipeline.Const(i >= len(returns) && i < len(returns)+len(broken))
		})
	}
	for _, step := range f.udf.steps[steps:] {
		fold.Steps = append(fold.Steps, pipeline.If(done, scalar.None, step))
	}
	return fold, settled
}

func resultsOf(paths []outcome) (results []value) {
	for _, path := range paths {
		results = append(results, path.result)
	}
	return results
}

func (v *carried) partName(part int) string {
	switch {
	case !v.tuple:
		return v.name
	case part == 0:
		return v.name + " is None"
	}
	return v.name + "[" + strconv.Itoa(part-1) + "]"
}

func (f *folder) partsOf(v *carried, time int) []*pipeline.Expr {
	if v.tuple {
		return f.asTuple(v.cell.at(time), v.init)
	}
	if e, ok := v.cell.at(time).(*pipeline.Expr); ok {
		return []*pipeline.Expr{e}
	}
	return nil
}

// discover finds the variables that the body changes. It fails if one holds what a fold cannot carry.
func (f *folder) discover(start int, ends []outcome) (grew, ok bool) {
	for _, c := range f.touched(start) {
		before := c.at(f.entry)
		if _, undecided := before.(*either); c.born >= f.entry || before == nil || undecided {
			continue
		}
		i := slices.IndexFunc(f.variables, func(v *carried) bool { return v.cell == c })
		if i < 0 {
			i, grew = len(f.variables), true
			v := &carried{cell: c, name: f.nameOfCell(c)}
			v.init, v.tuple = f.flattened(before)
			f.variables = append(f.variables, v)
		}
		v := f.variables[i]
		for _, end := range ends {
			if parts, tuple := f.flattened(c.at(end.time)); tuple && (!v.tuple || !v.optional && !parts[0].Equal(pipeline.False)) {
				v.init, v.pyTypes, v.tuple, v.optional, grew = f.asTuple(before, parts), nil, true, true, true
			}
		}
		if v.init == nil || c.born < f.udf.born || slices.ContainsFunc(ends, func(end outcome) bool { return f.partsOf(v, end.time) == nil }) {
			return false, false
		}
		for _, init := range v.init[len(v.pyTypes):] {
			v.pyTypes = append(v.pyTypes, init.PyTypes.Union(init.PyTypes))
		}
	}
	return grew, true
}

func (f *folder) nameOfCell(c *cell) string {
	for s := f.frame.scope; s != nil; s = s.parent {
		for _, name := range s.names() {
			if s.cells[name] == c {
				return name
			}
		}
	}
	return "the result so far"
}

// afterFirstRow drops None from the types of a variable that the first row is sure to set, and no later one unsets.
func (f *folder) afterFirstRow(fold *pipeline.Fold) {
	for _, v := range f.variables {
		i := slices.Index(fold.Names, v.name)
		if v.tuple || i < 0 || !scalar.Is(v.init[0], nil) || slices.Contains(fold.Names[i+1:], v.name) {
			continue
		}
		// truth is 1 or -1 for a condition that is decided once it is known whether the variable is None.
		var truth func(e *pipeline.Expr, unset bool) int
		truth = func(e *pipeline.Expr, unset bool) int {
			switch {
			case e.Equal(pipeline.True), e.IsPy("is None") && e.Args[0].Form == pipeline.State && e.Args[0].ID == i && unset:
				return 1
			case e.Equal(pipeline.False):
				return -1
			case e.Size() > pipeline.MaxExprSize:
			case e.IsPy("not"):
				return -truth(e.Args[0], unset)
			case e.IsPy("if"):
				if taken := truth(e.Args[0], unset); taken != 0 {
					return truth(e.Args[(3-taken)/2], unset)
				}
			}
			return 0
		}
		var mayBeNone func(e *pipeline.Expr, unset bool) bool
		mayBeNone = func(e *pipeline.Expr, unset bool) bool {
			switch {
			case e.Form == pipeline.State && e.ID == i:
				return unset
			case !e.IsPy("if") || e.Size() > pipeline.MaxExprSize:
				return e.PyTypes&(pipeline.PyNone|pipeline.PyOther) != 0
			}
			taken := truth(e.Args[0], unset)
			return taken >= 0 && mayBeNone(e.Args[1], unset) || taken <= 0 && mayBeNone(e.Args[2], unset)
		}
		if !mayBeNone(fold.Step[i], true) && !mayBeNone(fold.Step[i], false) {
			v.pyTypes[0] &^= pipeline.PyNone
		}
	}
}

// finish continues after the last row.
func (f *folder) finish(fold *pipeline.Fold, source *pipeline.Node, cells *rowCells, temporaries []*cell) *pipeline.Expr {
	for _, c := range temporaries {
		if c.born < f.entry {
			f.set(c, &either{})
		}
	}
	read := cells.exprs
	for _, r := range f.over.rows {
		r.step = &ops.Method{}
		read = append(read, slices.DeleteFunc(slices.Clone(r.read), func(e *pipeline.Expr) bool { return slices.ContainsFunc(read, e.Equal) })...)
		if r.boxed {
			f.add(&ops.Touch{Header: true}, source) // all columns decide the dtype of a row
		}
	}
	f.add(&ops.Reduce{Function: "loop", Expr: pipeline.ListOf(read...), Fold: fold}, source)
	if source == f.udf.group {
		f.afterFirstRow(fold)
	}
	returned, result, stopped := f.leaves(pipeline.Folded, fold)
	f.branches(returned, func() bool {
		f.frame.returns = append(f.frame.returns, f.leave(result))
		return false
	}, func() bool { return true })
	return stopped
}

// accumulator is sum, any, all, max, min or len, taking in one value at a time.
type accumulator struct {
	*interpreter
	name  string
	total *cell
}

func (in *interpreter) newAccumulator(name string, over *sequence) *accumulator {
	start := map[string]*pipeline.Expr{"sum": pipeline.Const(int64(0)), "len": pipeline.Const(int64(0)), "any": pipeline.False, "all": pipeline.True}[name]
	if start == nil {
		start = scalar.None
	}
	a := &accumulator{in, name, in.newCell(start)}
	if next := over.next; name == "any" || name == "all" {
		over.next = func() value {
			// Once the answer is known, no further item is computed.
			decided := a.total.value.(*pipeline.Expr)
			if name == "all" {
				decided = scalar.Not(decided)
			}
			in.frame.skipped = append(in.frame.skipped, decided)
			return next()
		}
	}
	return a
}

func (a *accumulator) add(v value) {
	total := a.get(a.total).(*pipeline.Expr)
	item, isScalar := v.(*pipeline.Expr)
	switch {
	case a.name == "len":
		a.consume(v)
		total = a.arithmetic("+", total, pipeline.Const(int64(1)))
	case a.name == "any":
		total = pipeline.If(total, pipeline.True, a.truth(v))
	case a.name == "all":
		total = pipeline.If(total, a.truth(v), pipeline.False)
	case !isScalar || item.PyTypes&(pipeline.PyNone|pipeline.PyOther) != 0:
		a.consume(v)
		total = a.unmodelled(pipeline.PyOther)
	case a.name == "sum" && item.PyTypes.Within(pipeline.PyInt|pipeline.PyBool):
		total = a.arithmetic("+", total, item)
	case a.name == "sum":
		// Python rounds a sum of floats by all its terms, so the state stands for their list.
		total = pipeline.Py("append", item.PyTypes|pipeline.PyInt, total, item)
	default:
		best := a.compute(a.name, item.PyTypes, total, item)
		a.udf.steps = a.udf.steps[:len(a.udf.steps)-1]
		total = pipeline.If(pipeline.Py("is None", pipeline.PyBool, total), item, best)
	}
	a.set(a.total, total)
}

// result is the value after the last item. fallback is the default of max and min, or nil.
func (a *accumulator) result(fallback *pipeline.Expr) value {
	total := a.total.value.(*pipeline.Expr)
	if a.name != "max" && a.name != "min" {
		return total
	}
	empty := pipeline.Py("is None", pipeline.PyBool, total)
	found := pipeline.Py("if", total.PyTypes&^pipeline.PyNone, empty, total, total)
	if fallback != nil {
		return pipeline.If(empty, fallback, found)
	}
	a.mayFail(pipeline.If(empty, a.fresh(pipeline.PyOther), scalar.None))
	return found
}

// foldComprehension runs sum, any, all, max, min or len of a comprehension in a function of a group.
func (in *interpreter) foldComprehension(callee string, e *python.Call) (value, bool) {
	name := map[string]string{"builtins.sum": "sum", "builtins.any": "any", "builtins.all": "all", "builtins.max": "max", "builtins.min": "min", "builtins.len": "len"}[callee]
	items, ok := e.Args[0].(*python.Comprehension)
	if !ok || name == "" || len(e.Args) > 1 || in.udf == nil || in.udf.group == nil || items.Kind != python.GeneratorExp && items.Kind != python.ListComp ||
		items.Unpacks() || len(e.Keywords) > 0 && e.Keywords[0].Name != "default" || items.Kind == python.ListComp && (name == "any" || name == "all") {
		return nil, false
	}
	var fallback *pipeline.Expr
	trial := in.checkpoint()
	over := in.iterate(in.eval(items.Clauses[0].Iter))
	if len(e.Keywords) > 0 {
		fallback, _ = in.eval(e.Keywords[0].Value).(*pipeline.Expr)
	}
	if in.foldable(over) == nil || len(e.Keywords) > 0 && fallback == nil {
		in.restore(trial)
		return nil, false
	}
	a := in.newAccumulator(name, over)
	in.runClauses(items, over, func() { a.add(in.eval(items.Elt)) })
	return a.result(fallback), true
}

// foldValues is sum, any, all, max or min of a Series in a function of a group, or nil.
func (in *interpreter) foldValues(name string, t *table) value {
	if in.udf == nil || in.udf.group == nil {
		return nil
	}
	over := in.iterate(t)
	a := in.newAccumulator(name, over)
	in.loop(over, func(item value) bool { a.add(item); return true }, func() bool { return true })
	return a.result(nil)
}

// reduce is functools.reduce, or nil.
func (in *interpreter) reduce(c *call) value {
	args := c.values()
	if len(c.positional) != len(args) || len(args) < 2 || len(args) > 3 {
		return nil
	}
	over := in.iterate(args[1])
	var total *cell
	switch {
	case len(args) == 3:
		total = in.newCell(args[2])
	case over.known && len(over.values) > 0:
		total, over = in.newCell(over.values[0]), &sequence{values: over.values[1:], known: true}
	default:
		over.finish(in)
		return nil
	}
	in.loop(over, func(item value) bool {
		in.set(total, in.invoke(args[0], callWith(in.decided(in.get(total)), item)))
		return true
	}, func() bool { return true })
	return in.decided(total.value)
}
