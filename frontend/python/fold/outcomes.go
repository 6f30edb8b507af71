package fold

import (
	"math"
	"slices"
	"strconv"

	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// form is one sort of value that an expression may have.
type form struct {
	pyTypes pipeline.PyTypes
	// constant is its value, or nil.
	constant *pipeline.Expr
	// columns decide whether a PyNumber is an int or a float: it is an int if they all hold ints.
	columns []pipeline.Name
}

// maxForms bounds the forms of one value. Past it, only the value's types count.
const maxForms = 12

// unknownColumn starts the name of a source of numbers that is no column.
const unknownColumn = "\x00"

// ColumnOf gives the column of the grouped table whose dtype a Result, or an Argument of a fold, has.
type ColumnOf func(leaf *pipeline.Expr, in *pipeline.Fold) (pipeline.Name, bool)

// Outcomes follows the numbers that a function of groups returns back to constants and columns. It also returns their
// types, which are narrower than those of a fold's state wherever the first row replaces the start. It returns nil
// for a result that may be something else than a number or None.
func Outcomes(result *pipeline.Expr, columnOf ColumnOf) (*pipeline.Outcomes, pipeline.PyTypes) {
	if !result.PyTypes.Within(pipeline.PyNumeric | pipeline.PyNone) {
		return nil, result.PyTypes
	}
	t := &tracer{columnOf: columnOf, finals: map[*pipeline.Fold][][]form{}}
	outcomes := &pipeline.Outcomes{}
	var numbers []form
	for _, f := range t.forms(result) {
		if f.constant != nil && f.pyTypes == pipeline.PyInt {
			outcomes.Ints = append(outcomes.Ints, f.constant)
			continue
		}
		if outcomes.Others |= f.pyTypes; f.pyTypes == pipeline.PyNumber {
			numbers, outcomes.Columns = append(numbers, f), pipeline.Union(outcomes.Columns, f.columns...)
		}
	}
	if outcomes.Others&pipeline.PyInt != 0 || slices.ContainsFunc(outcomes.Columns, func(name pipeline.Name) bool {
		return !name.IsText() && name != pipeline.Values
	}) {
		outcomes.Columns = nil
	}
	if len(numbers) > 1 {
		outcomes.Others |= pipeline.PyInt | pipeline.PyFloat
	}
	if outcomes.Others&^(pipeline.PyNumeric|pipeline.PyNone) != 0 || outcomes.Others == 0 {
		return nil, result.PyTypes
	}
	if outcomes.Ints != nil {
		return outcomes, outcomes.Others | pipeline.PyInt
	}
	return outcomes, outcomes.Others
}

// tracer finds the forms of expressions, within one step of a fold if fold is set.
type tracer struct {
	columnOf ColumnOf
	finals   map[*pipeline.Fold][][]form
	fold     *pipeline.Fold
	state    [][]form
	known    map[*pipeline.Expr][]form
}

func united(forms []form, more ...form) []form {
	forms = slices.Clip(forms)
	for _, f := range more {
		if !slices.ContainsFunc(forms, func(other form) bool {
			sameValue := f.constant == other.constant || f.constant != nil && other.constant != nil && f.constant.Equal(other.constant)
			return f.pyTypes == other.pyTypes && sameValue && slices.Equal(f.columns, other.columns)
		}) {
			forms = append(forms, f)
		}
	}
	return forms
}

// byTypes gives the forms of a value of which only the types are known.
func (t *tracer) byTypes(e *pipeline.Expr) (forms []form) {
	for bit, pyTypes := pipeline.PyTypes(1), e.PyTypes.Union(e.PyTypes); bit <= pyTypes; bit <<= 1 {
		f := form{pyTypes: bit & pyTypes}
		if f.pyTypes == pipeline.PyNumber {
			name, ok := t.columnOf(e, t.fold)
			if !ok {
				name = pipeline.Name(unknownColumn + strconv.FormatUint(e.Key(), 36))
			}
			f.columns = []pipeline.Name{name}
		}
		if f.pyTypes != 0 {
			forms = append(forms, f)
		}
	}
	return forms
}

func (t *tracer) forms(e *pipeline.Expr) []form {
	forms, ok := t.known[e]
	if ok {
		return forms
	}
	if forms = t.find(e); len(forms) > maxForms {
		forms = t.byTypes(e)
	}
	if e.PyTypes != 0 && e.PyTypes&(pipeline.PyNone|pipeline.PyOther) == 0 {
		forms = slices.DeleteFunc(slices.Clone(forms), func(f form) bool { return f.pyTypes == pipeline.PyNone })
	}
	if t.known == nil {
		t.known = map[*pipeline.Expr][]form{}
	}
	t.known[e] = forms
	return forms
}

func (t *tracer) find(e *pipeline.Expr) (forms []form) {
	switch {
	case e.Form == pipeline.Constant && e.PyTypes == pipeline.PyNumber:
		return nil // a placeholder, which is never read
	case e.Form == pipeline.Constant:
		return []form{{pyTypes: e.PyTypes, constant: e}}
	case e.Form == pipeline.State && t.fold != nil:
		return t.state[e.ID]
	case e.Form == pipeline.Folded:
		return t.final(e.Fold)[e.ID]
	case e.IsPy("if"):
		if holds, known := t.decide(e.Args[0]); known && holds {
			return t.forms(e.Args[1])
		} else if known {
			return t.forms(e.Args[2])
		}
		if test := e.Args[0]; test.Form == pipeline.Python && len(test.Args) == 2 {
			for i, operator := range []string{pipeline.Mirrored[test.Name], test.Name} {
				if test.Args[i].Equal(e.Args[2]) && t.beatsInfinity(test.Args[1-i], operator, e.Args[2]) {
					return united(t.forms(e.Args[1]), t.forms(test.Args[1-i])...)
				}
			}
		}
		return united(t.forms(e.Args[1]), t.forms(e.Args[2])...)
	case len(e.Args) != 2 || e.Form != pipeline.Python || !e.PyTypes.Within(pipeline.PyNumeric):
	case e.Name == "min" || e.Name == "max":
		for i, arg := range e.Args {
			if t.beatsInfinity(arg, map[string]string{"min": "<", "max": ">"}[e.Name], e.Args[1-i]) {
				return t.forms(arg)
			}
		}
		return united(t.forms(e.Args[0]), t.forms(e.Args[1])...)
	case words.In(e.Name, "+ - * append"):
		for _, a := range t.forms(e.Args[0]) {
			for _, b := range t.forms(e.Args[1]) {
				forms = united(forms, computed(a, b)...)
			}
		}
		return forms
	}
	return t.byTypes(e)
}

// computed is the form of a sum, a difference or a product.
func computed(a, b form) []form {
	switch both := a.pyTypes | b.pyTypes; {
	case both&pipeline.PyNone != 0:
		return nil // it raises
	case both == pipeline.PyBool || !both.Within(pipeline.PyNumeric|pipeline.PyBool):
		return []form{{pyTypes: pipeline.PyOther}}
	case both&(pipeline.PyFloat|pipeline.PyNaN) != 0:
		return []form{{pyTypes: pipeline.PyFloat}}
	case both&pipeline.PyNumber != 0:
		columns := slices.Sorted(slices.Values(pipeline.Union(a.columns, b.columns...)))
		return []form{{pyTypes: pipeline.PyNumber, columns: columns}}
	}
	return []form{{pyTypes: pipeline.PyInt}}
}

// beatsInfinity reports whether bound is an infinity that every int in value passes. If it stays, the value was a
// float, so it has that value's form either way.
func (t *tracer) beatsInfinity(value *pipeline.Expr, operator string, bound *pipeline.Expr) bool {
	values, bounds := t.forms(value), t.forms(bound)
	if len(values) != 1 || len(bounds) != 1 || bounds[0].constant == nil || bounds[0].constant.IsNamed() {
		return false
	}
	limit, _ := bounds[0].constant.Number()
	sign := map[string]int{"<": 1, "<=": 1, ">": -1, ">=": -1}[operator]
	return values[0].pyTypes.Within(pipeline.PyInt|pipeline.PyNumber) && sign != 0 && math.IsInf(limit, sign)
}

// decide gives the outcome of a condition, where the forms settle it.
func (t *tracer) decide(e *pipeline.Expr) (holds, known bool) {
	switch {
	case e.Size() > pipeline.MaxExprSize:
		return false, false
	case e.IsPy("not"):
		holds, known = t.decide(e.Args[0])
		return !holds, known
	case e.IsPy("is None"):
		forms := t.forms(e.Args[0])
		may := func(pyTypes pipeline.PyTypes) bool {
			return slices.ContainsFunc(forms, func(f form) bool { return f.pyTypes&pyTypes != 0 })
		}
		return may(pipeline.PyNone), !may(pipeline.PyOther) && may(pipeline.PyNone) != may(^pipeline.PyNone)
	case e.IsPy("truth"):
		e = e.Args[0]
	}
	if forms := t.forms(e); len(forms) == 1 && forms[0].constant != nil && !forms[0].constant.IsNamed() {
		value := forms[0].constant.Value
		return value != nil && value != false && value != int64(0) && value != 0.0 && value != "", true
	}
	return false, false
}

// final gives the forms of a fold's variables after its last row.
func (t *tracer) final(fold *pipeline.Fold) [][]form {
	if t.finals[fold] != nil {
		return t.finals[fold]
	}
	over := func(state [][]form, exprs []*pipeline.Expr) (next [][]form) {
		step := &tracer{columnOf: t.columnOf, finals: t.finals, fold: fold, state: state}
		for _, e := range exprs {
			next = append(next, step.forms(e))
		}
		return next
	}
	state := over(nil, fold.Init)
	if fold.HasRow {
		state = over(state, fold.Step)
	}
	for grew := true; grew; {
		grew = false
		for i, forms := range over(state, fold.Step) {
			forms = united(state[i], forms...)
			state[i], grew = forms, grew || len(forms) > len(state[i])
		}
	}
	t.finals[fold] = state
	return state
}
