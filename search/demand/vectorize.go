package demand

import (
	"strings"

	"magicpush/pipeline"
)

// vectorizer proposes pandas masks for the conditions in a Python function. Where it knows none
// it says true, so a mask holds at least wherever the condition does. Only a proof confirms that.
type vectorizer struct {
	// cells are the columns that the function's Argument leaves stand for.
	cells  []*pipeline.Expr
	schema *pipeline.Schema
	care   caution
	masks  map[outcome]*pipeline.Expr
}

// maxOutcomes bounds the conditions that are translated for one function.
const maxOutcomes = 2000

type outcome struct {
	condition *pipeline.Expr
	truth     bool
}

func newVectorizer(cells []*pipeline.Expr, schema *pipeline.Schema, care caution) *vectorizer {
	return &vectorizer{cells: cells, schema: schema, care: care, masks: map[outcome]*pipeline.Expr{}}
}

// paths is the mask of the rows on which a function returns a value that passes given.
func (v *vectorizer) paths(result *pipeline.Expr, given func(*pipeline.Expr) *pipeline.Expr) *pipeline.Expr {
	done := map[*pipeline.Expr]*pipeline.Expr{}
	var visit func(*pipeline.Expr) *pipeline.Expr
	visit = func(e *pipeline.Expr) *pipeline.Expr {
		mask, ok := done[e]
		if ok {
			return mask
		}
		switch column := v.column(e); {
		case e.IsPy("if"):
			mask = branch(v.when(e.Args[0], true), v.when(e.Args[0], false), visit(e.Args[1]), visit(e.Args[2]))
		case column != nil:
			mask = pipeline.Weaken(given(column), v.safe)
		case e.PyTypes == pipeline.PyBool:
			mask = branch(v.when(e, true), v.when(e, false), given(pipeline.True), given(pipeline.False))
		default:
			mask = pipeline.True
		}
		done[e] = mask
		return mask
	}
	return visit(result)
}

// safe reports whether a test can be made on every row, though the function may make it on some only.
func (v *vectorizer) safe(literal *pipeline.Expr) bool {
	if safeAnywhere(literal, v.schema) {
		return true
	}
	// A variable of a known sort compares without error.
	return safeAnywhere(literal.Rewrite(func(part *pipeline.Expr) *pipeline.Expr {
		switch {
		case !part.IsNamed() && part.Form != pipeline.Variable && part.Form != pipeline.Result && (part.Form != pipeline.Scalar || !pipeline.ListOf(part.Args...).Literal()):
		case part.PyTypes.Within(pipeline.PyNumeric):
			return pipeline.Const(0.0)
		case part.PyTypes == pipeline.PyText:
			return pipeline.Const("")
		}
		return part
	}), v.schema)
}

// when is a mask that holds on the rows where a condition has the given truth.
func (v *vectorizer) when(condition *pipeline.Expr, truth bool) *pipeline.Expr {
	key := outcome{condition, truth}
	mask, ok := v.masks[key]
	if !ok && len(v.masks) > maxOutcomes {
		return pipeline.True
	}
	if !ok {
		if mask = v.translate(condition, truth); mask.Size() > pipeline.MaxExprSize {
			mask = pipeline.True
		}
		v.masks[key] = mask
	}
	return mask
}

func (v *vectorizer) translate(e *pipeline.Expr, truth bool) *pipeline.Expr {
	if value, ok := e.Truth(); ok {
		return pipeline.Const(value == truth)
	}
	switch {
	case e.IsPy("not"):
		return v.when(e.Args[0], !truth)
	case e.IsPy("truth"):
		return v.when(e.Args[0], truth)
	case e.IsPy("if"):
		condition := e.Args[0]
		// In `a and b` and `a or b`, the value of one arm is the condition itself.
		arm := func(value *pipeline.Expr, taken bool) *pipeline.Expr {
			if value.Equal(condition) || condition.IsPy("truth") && value.Equal(condition.Args[0]) {
				return pipeline.Const(taken == truth)
			}
			return v.when(value, truth)
		}
		return branch(v.when(condition, true), v.when(condition, false), arm(e.Args[1], true), arm(e.Args[2], false))
	case e.Form == pipeline.Python && pipeline.Mirrored[e.Name] != "" || e.IsPy("in"):
		for i, side := range e.Args {
			if side.IsPy("if") {
				return v.when(pipeline.If(side.Args[0], replaced(e, i, side.Args[1]), replaced(e, i, side.Args[2])), truth)
			}
		}
	}
	mask := v.test(e, truth)
	if mask == nil {
		return pipeline.True
	}
	if !truth {
		mask = pipeline.Not(mask)
	}
	return pipeline.Weaken(pipeline.Simplify(mask), v.safe)
}

func replaced(e *pipeline.Expr, i int, arg *pipeline.Expr) *pipeline.Expr {
	args := []*pipeline.Expr{e.Args[0], e.Args[1]}
	args[i] = arg
	return e.WithArgs(args...)
}

// test is the pandas twin of a condition, or nil.
func (v *vectorizer) test(e *pipeline.Expr, truth bool) *pipeline.Expr {
	if e.Form != pipeline.Python || len(e.Args) == 0 {
		return v.truthOf(e)
	}
	first := v.column(e.Args[0])
	var second *pipeline.Expr
	if len(e.Args) == 2 {
		second = v.column(e.Args[1])
	}
	switch {
	case first == nil:
	case e.Name == "isna", e.Name == "is missing", e.Name == "is None" && truth:
		return pipeline.Fn("isna", first)
	case e.Name == "isinstance" && e.Args[1].Name == "builtins.str" && (truth || !first.TypeIn(v.schema).Guessed) && first.TypeIn(v.schema).Kind == pipeline.Text:
		return pipeline.Fn("notna", first)
	case second == nil:
	case e.Name == "in" && second.Form == pipeline.Collection && second.Name != "dict":
		return pipeline.Fn("isin", first, pipeline.ListOf(second.Args...).WithOrigin(second.Origin))
	case e.Name == "in" && first.Form == pipeline.Constant && first.PyTypes == pipeline.PyText:
		return pipeline.Fn("str.contains", second, first).WithKeyword("regex", pipeline.False).WithKeyword("na", pipeline.False)
	case (e.Name == ".startswith" || e.Name == ".endswith") && second.Literal():
		return pipeline.Fn("str"+e.Name, first, second).WithKeyword("na", pipeline.False)
	case pipeline.Mirrored[e.Name] != "":
		return v.comparison(e.Name, first, second, truth)
	}
	return nil
}

func (v *vectorizer) comparison(operator string, a, b *pipeline.Expr, truth bool) *pipeline.Expr {
	if a.Fixed() && !b.Fixed() {
		operator, a, b = pipeline.Mirrored[operator], b, a
	}
	if b.Form == pipeline.Constant || a.TypeIn(v.schema).Kind == pipeline.Text || v.care == exact {
		return pipeline.Fn(operator, a, b)
	}
	switch {
	case v.care == constantsOnly:
		return nil
	case truth && (operator == "<" || operator == ">"):
		operator += "="
	case !truth && (operator == "<=" || operator == ">="):
		operator = strings.TrimSuffix(operator, "=")
	}
	return pipeline.Fn(operator, a, b)
}

func (v *vectorizer) truthOf(e *pipeline.Expr) *pipeline.Expr {
	column := v.column(e)
	if column == nil || column.Fixed() {
		return nil
	}
	switch kind := column.TypeIn(v.schema).Kind; {
	case kind == pipeline.Bool:
		return pipeline.Fn("!=", column, pipeline.False)
	case kind.Numeric():
		return pipeline.Fn("!=", column, pipeline.Const(int64(0)))
	}
	return nil
}

// column is the pandas twin of a value, or nil.
func (v *vectorizer) column(e *pipeline.Expr) *pipeline.Expr {
	switch {
	case e.Form == pipeline.Argument:
		return v.cells[e.ID]
	case e.Size() > pipeline.MaxExprSize:
		return nil
	case e.Form != pipeline.Python && e.Fixed():
		return e
	case e.Form != pipeline.Python || len(e.Args) == 0 || len(e.Args) > 2 || !strings.Contains(" + - * / neg abs ", " "+e.Name+" "):
		return nil
	}
	args := make([]*pipeline.Expr, len(e.Args))
	floats := false
	for i, arg := range e.Args {
		if args[i] = v.column(arg); args[i] == nil {
			return nil
		}
		floats = floats || arg.PyTypes == pipeline.PyFloat
	}
	if !floats {
		return nil // Python's ints do not wrap as a column's do
	}
	return pipeline.Fn(e.Name, args...)
}
