package symexec

import (
	"fmt"
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
)

const (
	numbers = pipeline.PyNumeric | pipeline.PyBool
	texts   = pipeline.PyText | pipeline.PyMissing
	times   = pipeline.PyTime | pipeline.PyMissing
)

// call is one run of a user's function, under Python's own rules.
type call struct {
	*run
	// leaf gives Argument, State, Folded and Result expressions, and reports whether it knows them.
	leaf func(*pipeline.Expr) (cell, bool)
	// given is all that an Opaque value can depend on.
	given  []*smt.Term
	values map[*pipeline.Expr]cell
	truths map[*pipeline.Expr]*smt.Term
	errors map[*pipeline.Expr]*smt.Term
}

func (r *run) newCall(given []cell, leaf func(*pipeline.Expr) (cell, bool)) *call {
	c := &call{run: r, leaf: leaf, values: map[*pipeline.Expr]cell{}, truths: map[*pipeline.Expr]*smt.Term{}, errors: map[*pipeline.Expr]*smt.Term{}}
	for _, input := range given {
		c.given = append(c.given, input.identity()...)
	}
	return c
}

// apply is Series.apply or DataFrame.apply(axis=1).
func (r *run) apply(e *pipeline.Expr, w *row) cell {
	if e.OfCells() {
		return r.applyToCells(e, w)
	}
	t, name := e.TypeIn(w.schema), fmt.Sprint("function ", e.Func.ID)
	holdsText := slices.ContainsFunc(w.schema.Columns, func(c *pipeline.Column) bool { return c.Type.Kind == pipeline.Text && !c.Unsure })
	var args []cell
	for _, arg := range e.Args {
		c := r.eval(arg, w)
		if !c.t.Plain || c.t.Logic != pipeline.NaNLogic && !c.t.NotNull {
			id := name + " argument " + fmt.Sprint(len(args))
			c = uninterpreted(id, pipeline.Type{}, c.identity(), nil)
		} else if e.OfRows() && !holdsText && c.t.Kind.Numeric() {
			c.value = smt.Ite(smt.Flag(name+" gets floats"), r.toFloat(c), c.value)
		}
		args = append(args, c)
	}
	if e.Func.Result == nil || e.Func.WholeRow || len(e.Func.Body) > 0 || t.Kind == pipeline.Unknown {
		id := r.name(name)
		return column(id, name, t)
	}
	running := r.newCall(args, func(leaf *pipeline.Expr) (cell, bool) {
		if leaf.Form == pipeline.Argument {
			return args[leaf.ID], true
		}
		return cell{}, false
	})
	return r.stored(running.value(e.Func.Result), name, t)
}

// stored is a Python value once pandas has put it in a column.
func (r *run) stored(c cell, target string, t pipeline.Type) cell {
	if t.Kind == pipeline.Int {
		t.Dtype = "" // Python's ints may not fit
	}
	if t.Kind == pipeline.Text {
		c.t.Kind = pipeline.Text // beside None too, it is no number that could round
	}
	return r.cast(c, target, t)
}

func pythonType(pyTypes pipeline.PyTypes) pipeline.Type {
	return pipeline.ScalarType(&pipeline.Expr{Form: pipeline.Python, PyTypes: pyTypes})
}

func (c *call) value(e *pipeline.Expr) cell {
	result, ok := c.values[e]
	if !ok {
		result = c.compute(e)
		c.values[e] = result
	}
	return result
}

func (c *call) compute(e *pipeline.Expr) cell {
	if result, ok := c.leaf(e); ok {
		return result
	}
	switch e.Form {
	case pipeline.Opaque:
		return uninterpreted(fmt.Sprint("opaque ", e.ID), pythonType(e.PyTypes), c.given, c.given)
	case pipeline.Python:
		if result, ok := c.operation(e); ok {
			return result
		}
	case pipeline.Collection, pipeline.Scalar:
		if e.Fixed() && !e.Has(pipeline.Result) {
			return fixed(e)
		}
	default:
		return fixed(e)
	}
	args := c.identities(e.Args)
	return uninterpreted(fmt.Sprint("python ", e.Name, e.Keywords), pythonType(e.PyTypes), args, args)
}

func (c *call) identities(exprs []*pipeline.Expr) []*smt.Term {
	var terms []*smt.Term
	for _, e := range exprs {
		terms = append(terms, c.value(e).identity()...)
	}
	return terms
}

func allWithin(exprs []*pipeline.Expr, pyTypes pipeline.PyTypes) bool {
	return !slices.ContainsFunc(exprs, func(e *pipeline.Expr) bool { return !e.PyTypes.Within(pyTypes) })
}

// orderable reports whether the values' order is that of their symbols.
func orderable(exprs []*pipeline.Expr) bool {
	return allWithin(exprs, numbers|pipeline.PyNone) || allWithin(exprs, texts) || allWithin(exprs, times)
}

func (c *call) operation(e *pipeline.Expr) (cell, bool) {
	if len(e.Args) == 0 || len(e.Keywords) > 0 {
		return cell{}, false
	}
	if e.Name == "if" {
		return pick(c.truth(e.Args[0]), c.value(e.Args[1]), c.value(e.Args[2])), true
	}
	if holds := c.test(e); holds != nil {
		return boolCell(holds), true
	}
	a := c.value(e.Args[0])
	if !allWithin(e.Args, numbers|pipeline.PyNone) {
		return a, e.Name == "str" && e.Args[0].PyTypes == pipeline.PyText && !a.t.Guessed
	}
	switch {
	case len(e.Args) == 1 && e.Name == "float":
		result := known(c.toFloat(a), pipeline.TypeOf(pipeline.Float))
		result.null = a.null
		return result, true
	case len(e.Args) == 1 && e.Name == "int" && e.Args[0].PyTypes.Within(pipeline.PyBool|pipeline.PyInt):
		return known(a.value, pipeline.TypeOf(pipeline.Int)), true
	case len(e.Args) == 1 && (e.Name == "neg" || e.Name == "abs") && (a.t.Kind == pipeline.Float || counted(e.Args[0])):
		return negated(e.Name, a), true
	case len(e.Args) != 2:
		return cell{}, false
	}
	b := c.value(e.Args[1])
	switch e.Name {
	case "max", "min":
		// Python keeps the first unless the second beats it, so NaN wins only in first place.
		beats := ordered(map[string]string{"max": ">", "min": "<"}[e.Name], b.value, a.value)
		return pick(smt.And(smt.Not(a.null), smt.Not(b.null), beats), b, a), true
	case "+", "-", "*", "/":
		if counted(e) {
			if e.Name == "-" {
				b.value = smt.Neg(b.value)
			}
			return known(smt.Add(a.value, b.value), pipeline.TypeOf(pipeline.Int)), true
		}
		if e.Args[0].PyTypes == pipeline.PyFloat || e.Args[1].PyTypes == pipeline.PyFloat {
			return c.floatArithmetic(e.Name, a, b), true
		}
	}
	return cell{}, false
}

// counted reports whether e is one of Python's own ints, which never wrap as a column's may.
func counted(e *pipeline.Expr) bool {
	switch {
	case e.PyTypes == pipeline.PyBool:
		return true
	case !e.PyTypes.Within(pipeline.PyInt|pipeline.PyBool) || e.Form == pipeline.Argument || e.Size() > pipeline.MaxExprSize:
		return false
	case e.IsPy("if"):
		return counted(e.Args[1]) && counted(e.Args[2])
	case e.IsPy("+"), e.IsPy("-"):
		// numpy's bools add as "or".
		return counted(e.Args[0]) && counted(e.Args[1]) && (e.Args[0].PyTypes == pipeline.PyInt || e.Args[1].PyTypes == pipeline.PyInt)
	}
	return e.Form != pipeline.Python || e.Name == "int" || e.Name == "len"
}

// test is the truth of an operation that gives a bool, or nil if it is not modelled.
func (c *call) test(e *pipeline.Expr) *smt.Term {
	first := e.Args[0]
	switch e.Name {
	case "truth":
		return c.truth(first)
	case "not":
		return smt.Not(c.truth(first))
	case "is None":
		return c.value(first).none
	case "is missing":
		return c.value(first).null
	case "isna":
		if first.PyTypes.Within(^(pipeline.PyList | pipeline.PyOther)) {
			return c.value(first).null
		}
	case "isinstance":
		// The script's own test still counts where the kind is a guess, so only one direction is known.
		if a := c.value(first); first.PyTypes.Within(texts) && e.Args[1].Form == pipeline.Symbol && e.Args[1].Name == "builtins.str" {
			return smt.And(smt.Not(a.null), smt.Or(smt.Bool(!a.t.Guessed), smt.Flag("is text", a.value)))
		}
	case "exceeds":
		return smt.Less(c.value(e.Args[1]).value, c.value(first).value)
	case "in":
		return c.contains(first, e.Args[1])
	case ".startswith", ".endswith":
		if len(e.Args) == 2 && first.PyTypes.Within(texts) && e.Args[1].Literal() {
			return smt.And(smt.Not(c.value(first).null), affixTest(e.Name, c.value(first), e.Args[1]))
		}
	}
	if pipeline.Mirrored[e.Name] != "" && orderable(e.Args) {
		return c.compare(e.Name, c.value(first), c.value(e.Args[1]))
	}
	return nil
}

func (c *call) compare(operator string, a, b cell) *smt.Term {
	present := smt.And(smt.Not(a.null), smt.Not(b.null))
	if operator != "==" && operator != "!=" {
		return smt.And(present, ordered(operator, a.value, b.value))
	}
	equal := smt.Or(smt.And(present, smt.Eq(a.value, b.value)), smt.And(a.none, b.none))
	if operator == "!=" {
		return smt.Not(equal)
	}
	return equal
}

func (c *call) contains(item, container *pipeline.Expr) *smt.Term {
	if item.Form == pipeline.Constant && item.PyTypes == pipeline.PyText && container.PyTypes.Within(texts) {
		return smt.And(smt.Not(c.value(container).null), affixTest("in", c.value(container), item))
	}
	if container.Form != pipeline.Collection || container.Name == "dict" || !container.Literal() || len(container.Args) > maxListed {
		return nil
	}
	matches := []*smt.Term{smt.And(smt.Not(c.value(item).null), addedLater(container, c.value(item)))}
	for _, member := range container.Args {
		if member.IsNull() || !orderable([]*pipeline.Expr{item, member}) {
			return nil
		}
		matches = append(matches, c.compare("==", c.value(item), constant(member)))
	}
	return smt.Or(matches...)
}

// truth is bool(e). NaN is true.
func (c *call) truth(e *pipeline.Expr) *smt.Term {
	if holds, ok := c.truths[e]; ok {
		return holds
	}
	var holds *smt.Term
	switch a := c.value(e); {
	case e.IsPy("if"):
		holds = smt.Ite(c.truth(e.Args[0]), c.truth(e.Args[1]), c.truth(e.Args[2]))
	case e.PyTypes.Within(numbers | pipeline.PyNone):
		holds = smt.Ite(a.null, smt.Not(a.none), smt.Not(smt.Eq(a.value, smt.Zero)))
	case e.PyTypes.Within(texts):
		holds = smt.Ite(a.null, smt.Not(a.none), smt.Not(smt.Eq(a.value, smt.Text(""))))
	default:
		holds = smt.Flag("truth", a.identity()...)
	}
	c.truths[e] = holds
	return holds
}

// raises is whether computing any of the expressions raises or warns.
func (c *call) raises(exprs ...*pipeline.Expr) *smt.Term {
	var causes []*smt.Term
	for _, e := range exprs {
		cause, ok := c.errors[e]
		if !ok {
			cause = c.cause(e)
			c.errors[e] = cause
		}
		causes = append(causes, cause)
	}
	return smt.Or(causes...)
}

func (c *call) cause(e *pipeline.Expr) *smt.Term {
	switch {
	case e.Form == pipeline.Opaque:
		return smt.Flag(fmt.Sprint("raises ", e.ID), c.given...)
	case e.Form != pipeline.Python && e.Form != pipeline.Scalar:
		return c.raises(e.Args...)
	case e.Name == "if":
		return smt.Or(c.raises(e.Args[0]), smt.Ite(c.truth(e.Args[0]), c.raises(e.Args[1]), c.raises(e.Args[2])))
	}
	own := smt.Flag("raises "+e.Name, c.identities(e.Args)...)
	var anyNone []*smt.Term
	for _, arg := range e.Args {
		anyNone = append(anyNone, c.value(arg).none)
	}
	switch e.Name {
	case "is None", "is missing", "isna", "isinstance", "exceeds", "append":
		own = smt.False
	case "truth", "not", "==", "!=", "str":
		if allWithin(e.Args, numbers|texts|times) {
			own = smt.False
		}
	case "in":
		if e.Args[1].Form == pipeline.Collection && e.Args[0].PyTypes.Within(numbers|texts) {
			own = smt.False
		}
	case "<", "<=", ">", ">=", "max", "min", "float", "neg", "abs", "+", "-", "*":
		if allWithin(e.Args, numbers|pipeline.PyNone) && len(e.Args) <= 2 {
			own = smt.Or(anyNone...)
		}
	case "/", "//", "%":
		if allWithin(e.Args, numbers|pipeline.PyNone) {
			own = smt.Or(smt.Or(anyNone...), smt.Eq(c.value(e.Args[1]).value, smt.Zero))
		}
	}
	return smt.Or(c.raises(e.Args...), own)
}
