// Package fold reads a loop over the rows of a group as a pipeline.Fold: initial values and one step. It runs the
// body on symbolic state until the types of that state settle. Any other loop is left to the interpreter.
package fold

import (
	"cmp"
	"slices"
	"strconv"

	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// carried is one place whose value a fold hands from row to row.
type carried struct {
	cell *interp.Cell
	name string
	// init holds one value, or the items of a tuple. optional is set for a tuple that may be None.
	init            []*pipeline.Expr
	pyTypes         []pipeline.PyTypes
	tuple, optional bool
	// content is the first content of a list or dict that keeps its shape, whose items init then holds.
	content interp.Value
	// collects is set instead for one that starts empty and grows.
	collects *collection
}

// Begin gives the host's side of a fold over some rows, or nil if they cannot be folded together.
type Begin func(rows []interp.Row) Source

// foldable starts a fold if a loop over rows runs once for each group, or returns nil.
func foldable(in *interp.Interpreter, begin Begin, over *interp.Sequence) Source {
	if over.Mixed || len(over.Rows) == 0 || !in.RunsOncePerGroup() {
		return nil
	}
	return begin(over.Rows)
}

// maxPasses bounds the trial runs in which the types of the state must settle.
const maxPasses = 12

// folder reads one loop as a fold.
type folder struct {
	*interp.Interpreter
	over      *interp.Sequence
	entry     int
	variables []*carried
	// returned and stopped are set once a return or a break is known to end the loop early.
	returned, stopped bool
	returns           pipeline.PyTypes
	// traces gives the value that stands for each content of a collection.
	traces map[interp.Value]*pipeline.Expr
}

// Loop runs a loop over the rows of a group as a fold. It returns the condition under which
// that breaks off, or nil if the loop is no fold.
func Loop(in *interp.Interpreter, begin Begin, over *interp.Sequence, body func(interp.Value) bool) *pipeline.Expr {
	source := foldable(in, begin, over)
	if source == nil {
		return nil
	}
	f := &folder{Interpreter: in, over: over, entry: in.Now(), traces: map[interp.Value]*pipeline.Expr{}}
	effects := in.Effects()
	in.Callback().Fold = f.joined
	defer func() { in.Callback().Fold = nil }()
	defer in.KeepTemporaries()()
	for range maxPasses {
		var fold *pipeline.Fold
		var settled bool
		trial := in.Checkpoint()
		byCells := source.Try(func() { fold, settled = f.pass(body) })
		if pure := in.Effects() == effects && !in.AddedSteps(trial); fold == nil || !pure || !byCells {
			in.Restore(trial)
			return nil
		}
		temporaries := in.Touched(trial.Time)
		in.Restore(trial)
		if settled {
			return f.finish(fold, source, temporaries)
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
		if v.collects != nil {
			f.Set(v.cell, f.collected(v, parts[0]))
		} else if v.content != nil {
			f.Set(v.cell, withFields(v.content, parts))
		} else if v.tuple {
			f.Set(v.cell, f.TupleOf(parts))
		} else {
			f.Set(v.cell, parts[0])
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
func (f *folder) pass(body func(interp.Value) bool) (fold *pipeline.Fold, settled bool) {
	fold = &pipeline.Fold{ID: f.NextID()}
	returned, result, stopped := f.leaves(pipeline.State, fold)
	start, steps := f.Now(), len(f.Callback().Steps)
	continues, broken := f.Turn(func() bool { return body(f.over.Next()) })
	returns := f.Returns()
	ends := slices.Concat(returns, broken)
	if continues {
		ends = append(ends, interp.Path{Time: f.Now(), Condition: pipeline.True})
	}
	if len(ends) == 0 || !interp.All[*pipeline.Expr](resultsOf(returns)) {
		return nil, false
	}
	settled = f.returned == (len(returns) > 0) && f.stopped == (len(broken) > 0)
	f.returned, f.stopped = len(returns) > 0, len(broken) > 0
	if grew, ok := f.discover(start, ends); !ok {
		return nil, false
	} else if grew || !settled {
		return fold, false
	}
	done := pipeline.If(returned, pipeline.True, stopped)
	add := func(name string, init, state *pipeline.Expr, at func(i int, end interp.Path) *pipeline.Expr) pipeline.PyTypes {
		next := at(len(ends)-1, ends[len(ends)-1])
		for i, end := range slices.Backward(ends[:len(ends)-1]) {
			next = pipeline.If(end.Condition, at(i, end), next)
		}
		fold.Names, fold.Init, fold.Step = append(fold.Names, name), append(fold.Init, init), append(fold.Step, pipeline.If(done, state, next))
		return next.PyTypes
	}
	for _, v := range f.variables {
		for part, init := range v.init {
			if v.tuple && !v.optional && part == 0 {
				continue
			}
			pyTypes := add(v.partName(part), init, f.partsOf(v, start)[part], func(_ int, end interp.Path) *pipeline.Expr { return f.partsOf(v, end.Time)[part] })
			if widened := v.pyTypes[part].Union(pyTypes); widened != v.pyTypes[part] {
				v.pyTypes[part], settled = widened, false
			}
		}
	}
	if f.returned {
		add("it has returned", pipeline.False, returned, func(i int, _ interp.Path) *pipeline.Expr { return pipeline.Const(i < len(returns)) })
		pyTypes := pipeline.PyTypes(0)
		for _, exit := range returns {
			pyTypes |= exit.Result.(*pipeline.Expr).PyTypes.Union(exit.Result.(*pipeline.Expr).PyTypes)
		}
		settled, f.returns = settled && pyTypes == f.returns, pyTypes
		add("its result", scalar.Placeholder(pyTypes), result, func(i int, end interp.Path) *pipeline.Expr {
			if i < len(returns) {
				return end.Result.(*pipeline.Expr)
			}
			return result
		})
	}
	if f.stopped {
		add("it has stopped", pipeline.False, stopped, func(i int, _ interp.Path) *pipeline.Expr {
			return pipeline.Const(i >= len(returns) && i < len(returns)+len(broken))
		})
	}
	for _, step := range f.Callback().Steps[steps:] {
		fold.Steps = append(fold.Steps, pipeline.If(done, scalar.None, step))
	}
	return fold, settled
}

func resultsOf(paths []interp.Path) (results []interp.Value) {
	for _, path := range paths {
		results = append(results, path.Result)
	}
	return results
}

func (v *carried) partName(part int) string {
	switch {
	case v.collects != nil:
		return v.name
	case v.content != nil:
		return "item " + strconv.Itoa(part) + " of " + v.name
	case !v.tuple:
		return v.name
	case part == 0:
		return v.name + " is None"
	}
	return v.name + "[" + strconv.Itoa(part-1) + "]"
}

func (f *folder) partsOf(v *carried, time int) []*pipeline.Expr {
	if v.collects != nil {
		if trace := f.traceOf(v.cell.At(time)); trace != nil {
			return []*pipeline.Expr{trace}
		}
		return nil
	}
	if v.content != nil {
		return fieldsLike(v.cell.At(time), v.content)
	}
	if v.tuple {
		return f.AsTuple(v.cell.At(time), v.init)
	}
	if e, ok := v.cell.At(time).(*pipeline.Expr); ok {
		return []*pipeline.Expr{e}
	}
	return nil
}

// discover finds the variables that the body changes. It fails if one holds what a fold cannot carry.
func (f *folder) discover(start int, ends []interp.Path) (grew, ok bool) {
	for _, c := range f.Touched(start) {
		before := c.At(f.entry)
		if _, undecided := before.(*interp.Either); c.Born >= f.entry || before == nil || undecided {
			continue
		}
		i := slices.IndexFunc(f.variables, func(v *carried) bool { return v.cell == c })
		if i < 0 {
			i, grew = len(f.variables), true
			v := &carried{cell: c, name: cmp.Or(f.NameOfCell(c), "the result so far")}
			if v.init, v.tuple = f.Flattened(before); v.init == nil {
				v.init, _ = fieldsOf(before)
				v.content = before
			}
			if isEmpty(before) {
				v.init, v.collects, v.name = []*pipeline.Expr{scalar.None}, &collection{}, "what the loop collects"
				v.pyTypes = []pipeline.PyTypes{pipeline.PyInt | pipeline.PyNone}
			}
			f.variables = append(f.variables, v)
		}
		v := f.variables[i]
		if v.collects != nil && c.Born >= f.Callback().Born && v.collects.widen(c, ends) {
			grew = true
			continue
		}
		for _, end := range ends {
			if parts, tuple := f.Flattened(c.At(end.Time)); tuple && (!v.tuple || !v.optional && !parts[0].Equal(pipeline.False)) {
				v.init, v.pyTypes, v.tuple, v.optional, grew = f.AsTuple(before, parts), nil, true, true, true
			}
		}
		if v.init == nil || c.Born < f.Callback().Born || slices.ContainsFunc(ends, func(end interp.Path) bool { return f.partsOf(v, end.Time) == nil }) {
			return false, false
		}
		for _, init := range v.init[len(v.pyTypes):] {
			v.pyTypes = append(v.pyTypes, init.PyTypes.Union(init.PyTypes))
		}
	}
	return grew, true
}

// afterFirstRow drops None from the types of a variable that the first row is sure to set, and no later one unsets.
func (f *folder) afterFirstRow(fold *pipeline.Fold) {
	for _, v := range f.variables {
		i := slices.Index(fold.Names, v.name)
		if v.tuple || v.content != nil || i < 0 || !scalar.Is(v.init[0], nil) || slices.Contains(fold.Names[i+1:], v.name) {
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
func (f *folder) finish(fold *pipeline.Fold, source Source, temporaries []*interp.Cell) *pipeline.Expr {
	for _, c := range temporaries {
		if c.Born < f.entry {
			f.Set(c, &interp.Either{})
		}
	}
	if fold.HasRow = source.Record(fold); fold.HasRow {
		f.afterFirstRow(fold)
	}
	returned, result, stopped := f.leaves(pipeline.Folded, fold)
	f.ReturnIf(returned, result)
	return stopped
}

// Source is the host's side of a loop that is read as a fold.
type Source interface {
	// Try runs one pass over symbolic rows, and reports whether that read single cells only.
	Try(pass func()) bool
	// Record adds the step of the last pass, and reports whether there is sure to be a row.
	Record(*pipeline.Fold) (nonEmpty bool)
}
