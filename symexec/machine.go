package symexec

import (
	"fmt"
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/smt"
)

// loop is one fold of a Machine, over the input rows that pass mask.
type loop struct {
	*pipeline.Fold
	mask *pipeline.Expr
	// cells are Fold.Cells in terms of the operator's input.
	cells []*pipeline.Expr
	// first is the place of its variables in a state.
	first int
}

// Machine is all the aggregates of one grouping as a single fold.
type Machine struct {
	node    *pipeline.Node
	loops   []*loop
	outputs []pipeline.Aggregation
	// values gives each output, and each Result of a function's body, over Folded leaves.
	values  map[pipeline.Name]*pipeline.Expr
	results map[*pipeline.Node]*pipeline.Expr
	size    int
	// unfollowed stand for the errors of the methods that are not modelled.
	unfollowed []*pipeline.Expr
	// complete are the columns in which no cell is missing, and sorted is set once some rows are sorted first.
	complete []pipeline.Name
	sorted   bool
}

// NewMachine reads the aggregates that are seen, and all user functions, as folds. It returns nil if one is no fold.
func NewMachine(n *pipeline.Node, class pipeline.PerGroup, seen func(pipeline.Name) bool) *Machine {
	m := &Machine{node: n, values: map[pipeline.Name]*pipeline.Expr{}, results: map[*pipeline.Node]*pipeline.Expr{}}
	for _, output := range class.Outputs {
		value := output.Value
		switch {
		case output.Func != nil:
			if !m.addFunction(output.Func) {
				return nil
			}
		case !seen(output.Name):
			continue
		case output.Function == "size":
			return nil // every row counts
		default:
			if value = m.addBuiltin(output.Function, output.Name.String(), pipeline.Col(output.Input), pipeline.True); value == nil {
				return nil
			}
		}
		m.outputs, m.values[output.Name] = append(m.outputs, output), value
	}
	if class.Outputs == nil || len(m.loops) == 0 || m.size > maxVariables || m.sorted && len(m.loops) > 1 {
		return nil
	}
	return m
}

// maxVariables bounds the state for which invariants are sought.
const maxVariables = 12

func (m *Machine) add(l *loop) {
	l.first, m.size = m.size, m.size+len(l.Init)
	m.loops = append(m.loops, l)
}

// selection follows a table in a function's body back to the group: which rows it holds, and its columns.
func (m *Machine) selection(f *pipeline.Func, n *pipeline.Node, exprs []*pipeline.Expr) (*pipeline.Expr, []*pipeline.Expr) {
	all := pipeline.ListOf(append([]*pipeline.Expr{pipeline.True}, exprs...)...)
	for ; n != f.Param; n = n.Inputs[0] {
		class, ok := n.Op.Class(n).(pipeline.RowLocal)
		if sort, sorts := n.Op.(*ops.Sort); sorts && (sort.Stable || len(sort.Keys) > 1) {
			m.sorted = true // the rows that stay keep their order, so the induction can follow that
		} else if !ok || sorts || len(class.Cases) != 1 || n.Op.Cost() >= pipeline.CostReshape && class.Cases[0].When == nil {
			return nil, nil
		}
		if all = all.Substitute(class.Cases[0].Cell); all == nil {
			return nil, nil
		}
		if when := class.Cases[0].When; when != nil {
			all = pipeline.ListOf(append([]*pipeline.Expr{pipeline.And(all.Args[0], when)}, all.Args[1:]...)...)
		}
	}
	if f.Param.Schema.Series {
		all = all.Substitute(func(name pipeline.Name) *pipeline.Expr {
			if name == pipeline.Values {
				name = f.Given[0]
			}
			return pipeline.Col(name)
		})
	}
	if all.Has(pipeline.Result, pipeline.Folded, pipeline.Opaque) || all.SafetyIn(m.node.In()) == pipeline.Unsafe || !all.SteadyIn(m.node.In()) {
		return nil, nil
	}
	return all.Args[0], all.Args[1:]
}

func (m *Machine) addFunction(f *pipeline.Func) bool {
	if slices.ContainsFunc(m.outputs, func(output pipeline.Aggregation) bool { return output.Func == f }) {
		return true
	}
	before := len(m.loops)
	for _, n := range f.Body {
		var exprs []*pipeline.Expr
		source := n
		if n.Is(pipeline.Evaluates) {
			exprs, source = n.Op.Exprs(), n.Inputs[0]
		} else if readsOnlyValues(n) {
			exprs, source = []*pipeline.Expr{pipeline.Col(pipeline.Values)}, n.Inputs[0]
		}
		mask, cells := m.selection(f, source, exprs)
		if mask == nil {
			return false
		}
		reduce, ok := n.Op.(*ops.Reduce)
		switch {
		case readsOnlyValues(n):
			if m.addList(cells[0], mask, n.Op.Title()+"()") == nil {
				return false
			}
			m.results[n] = pipeline.New(pipeline.Expr{Form: pipeline.Opaque, ID: -1 - n.ID, PyTypes: pipeline.PyOther})
			m.unfollowed = append(m.unfollowed, m.results[n])
		case !ok:
		case reduce.Fold != nil:
			l := &loop{Fold: reduce.Fold, mask: mask, cells: cells[0].Args}
			if pipeline.ListOf(slices.Concat(l.Init, l.Step, l.Steps)...).Has(pipeline.Folded, pipeline.Result) {
				return false
			}
			m.add(l)
		default:
			if m.results[n] = m.addBuiltin(reduce.Function, reduce.Function+"()", append(cells, pipeline.True)[0], mask); m.results[n] == nil {
				return false
			}
		}
	}
	// A value that is not modelled could depend on an earlier loop.
	return len(m.loops)-before == 1 || !slices.ContainsFunc(m.loops[before:], func(l *loop) bool {
		return pipeline.ListOf(slices.Concat(l.Init, l.Step, l.Steps)...).Has(pipeline.Opaque)
	})
}

// readsOnlyValues reports whether a step is a method of a Series that sees its values in order, and nothing else.
func readsOnlyValues(n *pipeline.Node) bool {
	method, ok := n.Op.(*ops.Method)
	return ok && len(n.Inputs) == 1 && n.In().Series && !method.Passes && method.Callable &&
		method.Reads[0].Labels.Use == 0 && !pipeline.ListOf(method.Exprs()...).Has(pipeline.Result, pipeline.Folded, pipeline.Opaque)
}

// addList adds a fold whose state stands for the list of the values that a mask keeps, and is missing while that is
// empty. It returns that state after the last row, or nil if every row counts.
func (m *Machine) addList(value, mask *pipeline.Expr, name string) *pipeline.Expr {
	if mask.Equal(pipeline.True) {
		return nil
	}
	const pyTypes = pipeline.PyInt | pipeline.PyNaN
	fold := &pipeline.Fold{ID: -1 - len(m.loops), Names: []string{name}, Init: []*pipeline.Expr{pipeline.Missing}}
	s := pipeline.New(pipeline.Expr{Form: pipeline.State, Fold: fold, PyTypes: pyTypes})
	x := pipeline.New(pipeline.Expr{Form: pipeline.Argument, PyTypes: pipeline.PyTypesOf(value.TypeIn(m.node.In()))})
	fold.Step = []*pipeline.Expr{pipeline.Py("append", pipeline.PyInt, s, x)}
	m.add(&loop{Fold: fold, mask: mask, cells: []*pipeline.Expr{value}})
	return pipeline.New(pipeline.Expr{Form: pipeline.Folded, Fold: fold, PyTypes: pyTypes})
}

// AssumeComplete takes it that no number is missing which a loop that starts at None reads. It lists their columns.
func (m *Machine) AssumeComplete() []pipeline.Name {
	for _, l := range m.loops {
		startsAtNone := slices.ContainsFunc(l.Init, func(e *pipeline.Expr) bool { return e.PyTypes == pipeline.PyNone })
		for _, cell := range l.cells {
			name, bare := cell.Column()
			if t := cell.TypeIn(m.node.In()); startsAtNone && bare && !name.IsLevel() && t.Kind.Numeric() && !t.NotNull {
				m.complete = pipeline.Union(m.complete, name)
			}
		}
	}
	return m.complete
}

// addBuiltin adds the fold of one of pandas' aggregates and returns its result, or nil.
func (m *Machine) addBuiltin(function, name string, value, mask *pipeline.Expr) *pipeline.Expr {
	t := value.TypeIn(m.node.In())
	if !t.Plain || t.Kind == pipeline.Unknown && !t.Guessed {
		return nil
	}
	fold := &pipeline.Fold{ID: -1 - len(m.loops), Names: []string{name}}
	pyTypes := pipeline.PyTypesOf(t) | pipeline.PyNaN
	zero, one := pipeline.Const(int64(0)), pipeline.Const(int64(1))
	switch function {
	case "any", "all":
		pyTypes = pipeline.PyBool
	case "count", "len", "size":
		pyTypes = pipeline.PyInt
	case "nunique":
		pyTypes = pipeline.PyInt | pipeline.PyNaN
	case "sum":
		if t.Kind == pipeline.Bool {
			function, pyTypes = "count true", pipeline.PyInt
		}
	}
	s := pipeline.New(pipeline.Expr{Form: pipeline.State, Fold: fold, PyTypes: pyTypes})
	result := pipeline.New(pipeline.Expr{Form: pipeline.Folded, Fold: fold, PyTypes: pyTypes})
	x := pipeline.New(pipeline.Expr{Form: pipeline.Argument, PyTypes: pipeline.PyTypesOf(t)})
	test := func(name string, args ...*pipeline.Expr) *pipeline.Expr {
		return pipeline.Py(name, pipeline.PyBool, args...)
	}
	missing := func(e *pipeline.Expr) *pipeline.Expr { return test("is missing", e) }
	more := pipeline.Py("+", pipeline.PyInt, s, one)
	init, step := pipeline.Missing, s
	switch function {
	case "max":
		step = pipeline.If(missing(s), x, pipeline.If(test("exceeds", x, s), x, s))
	case "min":
		step = pipeline.If(missing(s), x, pipeline.If(test("exceeds", s, x), x, s))
	case "first":
		step = pipeline.If(missing(s), x, s)
	case "last":
		step = x
	case "count", "len", "size":
		init, step = zero, more
	case "any", "all", "count true":
		if t.Kind != pipeline.Bool {
			return nil
		}
		isTrue := test("exceeds", x, zero)
		init, step = pipeline.False, pipeline.If(isTrue, pipeline.True, s)
		if function == "all" {
			init, step = pipeline.True, pipeline.If(isTrue, s, pipeline.False)
		} else if function != "any" {
			init, step = zero, pipeline.If(isTrue, more, s)
		}
	case "sum", "mean", "nunique":
		if mask.Equal(pipeline.True) || !t.Kind.Numeric() && function != "nunique" {
			return nil
		}
		// The state stands for the whole list of values, since rounding depends on all of it.
		step = pipeline.Py("append", pipeline.PyInt, s, x)
		empty := map[string]*pipeline.Expr{"sum": zero, "mean": pipeline.Missing, "nunique": zero}[function]
		if function == "nunique" {
			pyTypes = pipeline.PyInt
		}
		result = pipeline.If(missing(result), empty, pipeline.Py("append", pyTypes, result))
	case "median", "std", "var":
		if list := m.addList(value, mask, name); list != nil && t.Kind.Numeric() {
			return pipeline.If(missing(list), pipeline.Missing, pipeline.Py("append", pipeline.PyFloat, list, pipeline.Const(function)))
		}
		return nil
	default:
		return nil
	}
	if function != "len" && function != "size" && !step.IsPy("append") {
		step = pipeline.If(missing(x), s, step)
	}
	fold.Init, fold.Step = []*pipeline.Expr{init}, []*pipeline.Expr{step}
	m.add(&loop{Fold: fold, mask: mask, cells: []*pipeline.Expr{value}})
	return result
}

// Reads lists the input columns that the folds read.
func (m *Machine) Reads() []pipeline.Name {
	var exprs []*pipeline.Expr
	for _, l := range m.loops {
		exprs = append(append(exprs, l.mask), l.cells...)
	}
	return pipeline.ListOf(exprs...).Columns()
}

// Step is one loop of a Machine, for proposing candidates.
type Step struct {
	// Mask selects the rows that the loop visits. Cells are its Argument leaves, over the operator's input.
	Mask  *pipeline.Expr
	Cells []*pipeline.Expr
	Exprs []*pipeline.Expr
	// Feeds lists, for each variable, the outputs that read its last value.
	Feeds [][]pipeline.Name
}

// Steps lists the loops.
func (m *Machine) Steps() []Step {
	steps := make([]Step, len(m.loops))
	for i, l := range m.loops {
		steps[i] = Step{Mask: l.mask, Cells: l.cells, Exprs: l.Step, Feeds: make([][]pipeline.Name, len(l.Step))}
		for _, output := range m.outputs {
			var visit func(*pipeline.Expr)
			visit = func(part *pipeline.Expr) {
				if part.Form == pipeline.Folded && part.Fold == l.Fold {
					steps[i].Feeds[part.ID] = append(steps[i].Feeds[part.ID], output.Name)
				} else if value := m.results[part.Node]; value != nil {
					value.Each(visit)
				}
			}
			m.values[output.Name].Each(visit)
		}
	}
	return steps
}

// state is the variables of all loops. The group exists once it has a row.
type state struct {
	exists    *smt.Term
	variables []cell
}

// execution is a Machine within one claim.
type execution struct {
	*Machine
	*run
	keys *row
}

func (m *Machine) start(r *run) *execution { return &execution{m, r, r.anyRow(m.node)} }

func (x *execution) initial() state {
	s := state{exists: smt.False}
	before := x.newCall(nil, func(*pipeline.Expr) (cell, bool) { return cell{}, false })
	for _, l := range x.loops {
		for _, e := range l.Init {
			s.variables = append(s.variables, before.value(e))
		}
	}
	return s
}

func (l *loop) pyTypes(i int) pipeline.PyTypes { return l.Init[i].PyTypes.Union(l.Step[i].PyTypes) }

func (x *execution) arbitrary(name string) state {
	s := state{exists: smt.Flag(name + " exists")}
	for _, l := range x.loops {
		for i := range l.Init {
			id := fmt.Sprint(name, l.first+i)
			t := pythonType(l.pyTypes(i))
			t.Logic = pipeline.NaNLogic
			c := column(id, id, t)
			c.form, c.none = smt.Real("form "+id), smt.And(c.null, smt.Flag("none "+id))
			if l.pyTypes(i).Within(^(pipeline.PyNone | pipeline.PyOther)) {
				c.none = smt.False
			}
			if l.pyTypes(i) == pipeline.PyInt && counted(l.Init[i]) && counted(l.Step[i]) {
				c.form = known(c.value, pipeline.TypeOf(pipeline.Int)).form
			}
			if l.pyTypes(i) == pipeline.PyBool {
				c = boolCell(smt.Flag("flag " + id))
			}
			x.bound(c)
			s.variables = append(s.variables, c)
		}
	}
	return s
}

// bound says that the infinities end the order.
func (x *execution) bound(c cell) {
	if c.t.Kind.Numeric() {
		x.assume(smt.AtMost(smt.Abs(c.value), infinity))
	}
}

// step feeds one row, and also returns whether that raises.
func (x *execution) step(s state, w *row) (state, *smt.Term) {
	next := state{exists: smt.True}
	var errors []*smt.Term
	for _, name := range x.complete {
		x.assume(smt.Not(w.cell(name).null))
	}
	for _, l := range x.loops {
		own := s.variables[l.first : l.first+len(l.Init)]
		var cells []cell
		for _, e := range l.cells {
			cells = append(cells, x.eval(e, w))
			x.bound(cells[len(cells)-1])
		}
		body := x.newCall(slices.Concat(own, cells), func(e *pipeline.Expr) (cell, bool) {
			switch e.Form {
			case pipeline.State:
				return own[e.ID], true
			case pipeline.Argument:
				return cells[e.ID], true
			}
			return cell{}, false
		})
		visited := x.passes(l.mask, w)
		for i, e := range l.Step {
			next.variables = append(next.variables, pick(visited, body.value(e), own[i]))
		}
		errors = append(errors, smt.And(visited, body.raises(slices.Concat(l.Step, l.Steps)...)))
	}
	return next, smt.Or(errors...)
}

func choose(condition *smt.Term, a, b state) state {
	s := state{exists: smt.Ite(condition, a.exists, b.exists)}
	for i := range a.variables {
		s.variables = append(s.variables, pick(condition, a.variables[i], b.variables[i]))
	}
	return s
}

// finish runs the code after the loops.
func (x *execution) finish(s state) *call {
	var after *call
	after = x.newCall(s.variables, func(e *pipeline.Expr) (cell, bool) {
		if value, ok := x.results[e.Node]; ok && e.Form == pipeline.Result {
			if value.Form == pipeline.Opaque {
				value = pipeline.New(pipeline.Expr{Form: pipeline.Opaque, ID: value.ID, PyTypes: e.PyTypes})
			}
			return after.value(value), true
		}
		for _, l := range x.loops {
			if e.Form == pipeline.Folded && l.Fold == e.Fold {
				return s.variables[l.first+e.ID], true
			}
		}
		return cell{}, false
	})
	return after
}

// result is the group's row.
func (x *execution) result(s state) *row {
	after := x.finish(s)
	return newRow(x.node.Schema, func(name pipeline.Name) cell {
		value, ok := x.values[name]
		if !ok {
			return x.keys.cell(name)
		}
		c, shape := after.value(value), x.keys.cell(name)
		if value.Form == pipeline.Folded && value.Fold.ID < 0 {
			c.na, c.dtype, c.t = shape.na, shape.dtype, shape.t
			return c
		}
		return x.stored(c, columnID(x.node, name), shape.t)
	})
}

// fails is whether the code after the loops raises.
func (x *execution) fails(s state) *smt.Term {
	exprs := slices.Clone(x.unfollowed)
	for _, output := range x.outputs {
		if output.Func != nil {
			exprs = append(append(exprs, output.Value), output.Func.Steps...)
		}
	}
	return x.finish(s).raises(exprs...)
}

// agree is the design's R on results: if either run's group passes f, both give the same row.
func (x *execution) agree(f *pipeline.Expr, s, t state) *smt.Term {
	a, b := x.result(s), x.result(t)
	same := []*smt.Term{s.exists, t.exists}
	for _, output := range x.outputs {
		same = append(same, identical(a.cell(output.Name), b.cell(output.Name)))
	}
	return smt.Implies(smt.Or(smt.And(s.exists, x.passes(f, a)), smt.And(t.exists, x.passes(f, b))), smt.And(same...))
}
