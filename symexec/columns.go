package symexec

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"magicpush/pipeline"
	"magicpush/smt"
)

// passes is whether a row passes a mask.
func (r *run) passes(mask *pipeline.Expr, w *row) *smt.Term { return r.eval(mask, w).truthy() }

// eval gives a pandas expression's cell for one row.
func (r *run) eval(e *pipeline.Expr, w *row) cell {
	if name, ok := e.Column(); ok {
		return w.cell(name)
	}
	if c, ok := w.values[e]; ok {
		return c
	}
	var c cell
	switch e.Form {
	case pipeline.Call:
		c = r.call(e, w)
	case pipeline.Members:
		c = known(smt.Zero, pipeline.Type{})
	case pipeline.Apply:
		c = r.apply(e, w)
	case pipeline.Window, pipeline.Whole:
		id := r.name("other rows")
		if strings.HasPrefix(e.Name, "transform.") && r.groupKeys != nil && slices.Equal(e.Keys, r.groupKeys) {
			id = fmt.Sprint("aggregate ", e.Key())
		}
		c = column(id, id, e.TypeIn(w.schema))
	default:
		c = fixed(e)
	}
	if w.values == nil {
		w.values = map[*pipeline.Expr]cell{}
	}
	w.values[e] = c
	return c
}

// fixed is a value that is the same for all rows.
func fixed(e *pipeline.Expr) cell {
	if e.Form == pipeline.Constant {
		return constant(e)
	}
	if instant, ok := instantOf(e); ok {
		return known(instant, pipeline.TypeOf(pipeline.Time))
	}
	id := "value " + strconv.FormatUint(e.Key(), 36)
	t := pipeline.ScalarType(e)
	t.NotNull = t.NotNull && t.Kind != pipeline.Time
	c := column(id, id, t)
	if e.IsNull() {
		c.null = smt.True
	}
	return c
}

// instantOf is the time that a value names. That of a named text is one time, however it is converted.
func instantOf(e *pipeline.Expr) (*smt.Term, bool) {
	instant, ok := pipeline.Instant(e)
	if !ok || !e.HasSetting() {
		return smt.Int(instant.Unix()), ok
	}
	if len(e.Args) == 1 {
		e = e.Args[0]
	}
	return smt.Real("instant " + strconv.FormatUint(e.Key(), 36)), true
}

func (r *run) call(e *pipeline.Expr, w *row) cell {
	if e.IsSQL() {
		return r.sqlCall(e, w)
	}
	if mask, then, otherwise, ok := e.Choice(); ok {
		return r.choose(e, w, r.eval(mask, w), then, otherwise)
	}
	first := r.eval(e.Args[0], w)
	switch e.Name {
	case "&", "|":
		// Without a mask among them, the operands may be ints, whose bits are combined.
		if slices.ContainsFunc(e.Args, func(arg *pipeline.Expr) bool { return r.eval(arg, w).t.Kind == pipeline.Bool }) {
			return r.connective(e, w)
		}
	case "~":
		if first.t.Kind != pipeline.Bool {
			break
		}
		first.null = smt.And(first.null, smt.Not(first.murky)) // pandas 2 raises there
		first.value, first.murky = smt.Ite(smt.Eq(first.value, smt.Zero), smt.One, smt.Zero), smt.False
		return first
	case "isna":
		return boolCell(first.null)
	case "notna":
		return boolCell(smt.Not(first.null))
	case "isin":
		return r.membership(e, first)
	case "fillna":
		return r.choose(e, w, boolCell(first.null), e.Args[1], e.Args[0])
	case "neg", "abs", "numpy.abs":
		if first.t.Kind == pipeline.Float { // the least int has no opposite
			return negated(e.Name, first)
		}
	case "+", "-", "*", "/":
		if second := r.eval(e.Args[1], w); floatOperands(first.t, second.t) {
			return r.floatArithmetic(e.Name, first, second)
		}
	case "pandas.Categorical":
		if t := e.TypeIn(w.schema); t.Element == pipeline.Text {
			return r.categorized(e, first, t)
		}
	case "map":
		if c, ok := r.lookup(e, w, first); ok {
			return c
		}
	}
	switch {
	case e.IsComparison():
		return r.comparison(e.Name, e.Args[0], e.Args[1], first, r.eval(e.Args[1], w))
	case e.IsTextTest():
		return r.textTest(e, w, first)
	}
	return r.unmodelled(e, w)
}

// categorized is a text in a categorical column, which is missing unless it is one of the categories.
func (r *run) categorized(e *pipeline.Expr, text cell, t pipeline.Type) cell {
	id := fmt.Sprint("categories ", e.Key())
	c := column(id, id, t)
	c.value, c.null, c.none = text.value, text.null, smt.False
	if listed := e.Arg("categories"); listed != nil {
		c.null = smt.Or(text.null, smt.Not(r.membership(pipeline.Fn("isin", e.Args[0], listed), text).truthy()))
	}
	return c
}

func negated(name string, c cell) cell {
	if name == "neg" {
		c.value = smt.Neg(c.value)
	} else {
		c.value = smt.Abs(c.value)
	}
	c.form = smt.Real("form "+name, c.form)
	return c
}

// signBlind lists the functions whose value is the same for 0.0 as for -0.0.
var signBlind = []string{"+", "-", "*", "round", "abs", "neg", "clip", "numpy.floor", "numpy.ceil", "pandas.cut"}

// unmodelled is a call as an uninterpreted function of its cells.
func (r *run) unmodelled(e *pipeline.Expr, w *row) cell {
	if value := pipeline.Evaluate(r.withKnownTexts(e, w)); value != nil && value.Form == pipeline.Constant {
		return constant(value)
	}
	function := pipeline.Functions[e.Name]
	blind := slices.Contains(signBlind, e.Name) || (e.Name == "%" || e.Name == "//") && e.Args[1].Fixed()
	name := fmt.Sprint(e.Name, e.Keywords)
	if e.Func != nil {
		name += strconv.Itoa(e.Func.ID)
	}
	var args, forms, dtypes []*smt.Term
	for i, arg := range e.Args {
		if i > 0 && (!function.ColumnArgs || arg.Form == pipeline.Collection) {
			name += " " + strconv.FormatUint(arg.Key(), 36)
			continue
		}
		c := r.eval(arg, w)
		identity := c.identity()
		if blind && c.t.Plain {
			identity[3] = c.dtype
		}
		args, forms, dtypes = append(args, identity...), append(forms, c.form), append(dtypes, c.dtype)
	}
	t := e.TypeIn(w.schema)
	// Nulls are stated below, so that the answer does not depend on what the schema knows of them.
	t.NotNull = false
	c := uninterpreted(name, t, args, dtypes)
	if blind {
		c.form = smt.Real("form "+name, append(args, forms...)...)
	}
	if first := r.eval(e.Args[0], w); function.Total && first.t.Plain && first.t.Kind != pipeline.List {
		c.null = first.null
	} else if function.Strict {
		c.null = smt.Or(first.null, c.null)
	}
	c.none = smt.And(c.null, c.none)
	return c
}

// withKnownTexts evaluates the first argument of a text method where the row holds a constant there.
func (r *run) withKnownTexts(e *pipeline.Expr, w *row) *pipeline.Expr {
	known := e.Substitute(func(name pipeline.Name) *pipeline.Expr {
		if text, ok := w.cell(name).value.Text(); ok && w.cell(name).null == smt.False {
			return pipeline.Const(text)
		}
		return nil
	})
	if known == nil {
		return e
	}
	args := slices.Clone(known.Args)
	args[0] = pipeline.Simplify(args[0])
	return known.WithArgs(args...)
}

// connective is & or | under three-valued logic.
func (r *run) connective(e *pipeline.Expr, w *row) cell {
	var truths, falsehoods, murky, nas []*smt.Term
	for _, arg := range e.Args {
		c := r.eval(arg, w)
		if c.t.Kind != pipeline.Bool {
			// Padding turns bools into objects, and on ints these operators are bitwise.
			id := fmt.Sprint("as mask ", e.Key(), arg.Key())
			c = uninterpreted(id, pipeline.Type{Kind: pipeline.Bool}, r.identities(e.Args, w), nil)
		}
		truths, falsehoods = append(truths, c.truthy()), append(falsehoods, c.falsy())
		murky, nas = append(murky, c.murky, smt.And(c.null, smt.Not(c.na))), append(nas, c.na)
	}
	holds, fails := smt.And(truths...), smt.Or(falsehoods...)
	if e.Name == "|" {
		holds, fails = smt.Or(truths...), smt.And(falsehoods...)
	}
	// In pandas 2, NaN | True may be False.
	lost := smt.And(smt.Or(murky...), smt.Flag(fmt.Sprint("loses ", e.Key())))
	c := boolCell(smt.And(holds, smt.Not(lost)))
	c.na = smt.Or(nas...)
	c.null = smt.And(c.na, smt.Not(holds), smt.Not(fails))
	return c
}

func (r *run) identities(exprs []*pipeline.Expr, w *row) []*smt.Term {
	var terms []*smt.Term
	for _, e := range exprs {
		terms = append(terms, r.eval(e, w).identity()...)
	}
	return terms
}

func (r *run) choose(e *pipeline.Expr, w *row, mask cell, then, otherwise *pipeline.Expr) cell {
	t := e.TypeIn(w.schema)
	if t.Kind == pipeline.Unknown || !t.Plain || mask.t.Kind != pipeline.Bool {
		return r.unmodelled(e, w)
	}
	a, b := r.eval(then, w), r.eval(otherwise, w)
	wraps := e.Name == "numpy.where" && (a.t.Narrow || b.t.Narrow) // numpy casts a constant to the column's dtype
	if wraps || truncates(a.t, b.t) || truncates(b.t, a.t) {
		return r.unmodelled(e, w)
	}
	dtypes := []*smt.Term{a.dtype, b.dtype}
	target := fmt.Sprint("choice ", e.Name, then.Key(), otherwise.Key())
	// Which way an entry goes that is pd.NA or NaN differs between the methods.
	unsure := smt.Or(mask.null, mask.murky)
	c := pick(smt.Ite(unsure, smt.Flag("takes "+target), mask.truthy()), r.cast(a, target, t), r.cast(b, target, t))
	if t.Dtype == "" {
		c.dtype = smt.Real("dtype "+target, dtypes...)
	}
	c.t = t
	return c
}

// truncates reports whether a column may cut the fraction off a value put into it, as Arrow's ints do.
func truncates(column, value pipeline.Type) bool {
	return column.Logic != pipeline.NaNLogic && column.Kind.Numeric() && column.Kind != pipeline.Float && value.Kind != pipeline.Int
}

func floatOperands(a, b pipeline.Type) bool {
	usual := func(t pipeline.Type) bool { return t.Kind.Numeric() && t.Plain && t.Logic == pipeline.NaNLogic }
	return usual(a) && usual(b) && (a.Kind == pipeline.Float || b.Kind == pipeline.Float)
}

// floatArithmetic is one function for Python and numpy, which round alike.
func (r *run) floatArithmetic(operator string, a, b cell) cell {
	args := []*smt.Term{r.toFloat(a), r.toFloat(b)}
	if operator == "/" {
		args = append(args, smt.Ite(smt.Eq(b.value, smt.Zero), b.form, smt.Zero))
	}
	c := known(smt.Real("float "+operator, args...), pipeline.TypeOf(pipeline.Float))
	c.null = smt.Or(a.null, b.null, smt.Flag("nan "+operator, args...))
	c.form = smt.Real("sign "+operator, a.value, b.value, a.form, b.form)
	return c
}

func ordered(operator string, a, b *smt.Term) *smt.Term {
	switch operator {
	case "==":
		return smt.Eq(a, b)
	case "!=":
		return smt.Not(smt.Eq(a, b))
	case "<":
		return smt.Less(a, b)
	case "<=":
		return smt.AtMost(a, b)
	case ">":
		return smt.Less(b, a)
	}
	return smt.AtMost(b, a)
}

// against returns the two values that pandas compares when a column meets a single value.
func (r *run) against(c cell, e *pipeline.Expr, value cell, ranked bool) (*smt.Term, *smt.Term) {
	t := c.t
	number, isNumber := e.Number()
	small := isNumber && math.Abs(number) < pipeline.ExactLimit
	_, isText := e.Text()
	instant, isInstant := instantOf(e)
	switch {
	case t.Kind == pipeline.Category && ranked:
		return smt.Real("rank", c.dtype, c.value), smt.Real("rank", c.dtype, value.value)
	case small && (t.Kind.Numeric() || t.Kind == pipeline.Bool || t.Kind == pipeline.Unknown) && (t.Plain || float64(float32(number)) == number && t.Kind != pipeline.Unknown),
		value.t.Kind == pipeline.Bool && t.Kind == pipeline.Bool,
		value.t.Kind == pipeline.Text && (t.Kind == pipeline.Text || t.Element == pipeline.Text),
		isText && t.Kind == pipeline.Unknown && t.Plain && t.Guessed:
		return c.value, value.value
	case isInstant && t.Kind == pipeline.Time && t.Zone == "":
		return c.value, instant
	case t.Kind.Numeric() && t.Plain && value.t.Kind.Numeric() && value.t.Plain:
		return r.numbers(c, value)
	}
	return smt.Real("as compared", c.dtype, c.value, value.form), smt.Real("converted", c.dtype, value.value, value.form)
}

// numbers returns the values that are compared, which are floats if the dtypes differ.
func (r *run) numbers(a, b cell) (*smt.Term, *smt.Term) {
	if pipeline.SameDtype(a.t, b.t) || BothInt64(a.t, b.t) {
		return a.value, b.value
	}
	floats := smt.Flag("compared as floats", a.dtype, b.dtype)
	r.assume(smt.Eq(floats, smt.Flag("compared as floats", b.dtype, a.dtype)))
	if a.t.Kind == pipeline.Float || b.t.Kind == pipeline.Float {
		floats = smt.True
	}
	return smt.Ite(floats, r.toFloat(a), a.value), smt.Ite(floats, r.toFloat(b), b.value)
}

// between returns the two values that pandas compares when two columns meet.
func (r *run) between(a, b cell, ranked bool) (*smt.Term, *smt.Term) {
	switch kind := a.t.Kind; {
	case kind.Numeric() && b.t.Kind.Numeric() && a.t.Plain && b.t.Plain:
		return r.numbers(a, b)
	case kind == b.t.Kind && kind != pipeline.Unknown && kind != pipeline.Float && a.t.Zone == b.t.Zone && (kind != pipeline.Category || !ranked):
		return a.value, b.value
	}
	return smt.Real("left operand", a.dtype, b.dtype, a.value), smt.Real("right operand", a.dtype, b.dtype, b.value)
}

func (r *run) comparison(operator string, left, right *pipeline.Expr, a, b cell) cell {
	ranked := operator != "==" && operator != "!="
	var x, y *smt.Term
	switch {
	case right.Fixed():
		x, y = r.against(a, right, b, ranked)
	case left.Fixed():
		y, x = r.against(b, left, a, ranked)
	default:
		x, y = r.between(a, b, ranked)
	}
	missing := smt.Or(a.null, b.null)
	c := boolCell(smt.Ite(missing, smt.Bool(operator == "!="), ordered(operator, x, y)))
	c.na = smt.Or(a.na, b.na)
	c.null = smt.And(missing, c.na)
	// Against None or NaN itself, Arrow gives pd.NA and the other nullable dtypes do not.
	switch {
	case right.Fixed():
		c.null = smt.And(c.null, smt.Or(a.null, smt.Flag("compares as NA", a.dtype, b.none, b.na)))
	case left.Fixed():
		c.null = smt.And(c.null, smt.Or(b.null, smt.Flag("compares as NA", b.dtype, a.none, a.na)))
	}
	return c
}

// maxListed is the longest list whose items are spelt out for the solver.
const maxListed = 200

func (r *run) membership(e *pipeline.Expr, c cell) cell {
	set := e.Args[1]
	name := fmt.Sprint("in ", set.Key())
	found := smt.Flag(name, c.value, c.dtype)
	nullFound := smt.Flag("null "+name, c.none, c.dtype)
	t := c.t
	allowed := pipeline.PyTypes(0)
	switch {
	case t.Kind == pipeline.Text || t.Element == pipeline.Text:
		allowed = pipeline.PyText
	case t.Kind.Numeric() && t.Plain:
		allowed = pipeline.PyInt | pipeline.PyFloat
	}
	if set.Form == pipeline.Collection && set.Name != "dict" && len(set.Args) <= maxListed && set.Literal() {
		var matches []*smt.Term
		exact, hasNull := true, false
		for _, item := range set.Args {
			number, _ := item.Number()
			hasNull = hasNull || item.IsNull()
			exact = exact && (item.IsNull() || item.PyTypes.Within(allowed) && math.Abs(number) < pipeline.ExactLimit)
			if exact && !item.IsNull() {
				matches = append(matches, smt.Eq(c.value, constant(item).value))
			}
		}
		if exact {
			found = smt.Or(append(matches, addedLater(set, c))...)
		}
		if !hasNull && (exact || t.Kind != pipeline.Time && t.Kind != pipeline.Unknown) {
			nullFound = smt.False
		}
	}
	return boolCell(smt.Ite(c.null, nullFound, found))
}

// addedLater is whether a value is among the items that an edit adds to a named collection.
func addedLater(set *pipeline.Expr, c cell) *smt.Term {
	if !set.MayGrow() {
		return smt.False
	}
	return smt.Flag(fmt.Sprint("added to ", set.Key()), c.value)
}

func (r *run) lookup(e *pipeline.Expr, w *row, key cell) (cell, bool) {
	table, t := e.Args[1], e.TypeIn(w.schema)
	if table.Form != pipeline.Collection || table.MayGrow() || !table.Literal() || len(table.Args) > maxListed || t.Kind == pipeline.Unknown {
		return cell{}, false
	}
	target := fmt.Sprint("map ", table.Key())
	c := r.cast(constant(pipeline.Missing), target, t)
	for i := 0; i < len(table.Args); i += 2 {
		entry := table.Args[i]
		// map does not find True under the key 1, and may round a large int before it looks.
		if number, _ := entry.Number(); math.Abs(number) >= pipeline.ExactLimit || entry.IsNull() || entry.PyTypes == pipeline.PyBool || entry.PyTypes != pipeline.PyText && !key.t.Kind.Numeric() || table.Args[i+1].Form != pipeline.Constant {
			return cell{}, false
		}
		c = pick(r.comparison("==", e.Args[0], entry, key, constant(entry)).truthy(), r.cast(constant(table.Args[i+1]), target, t), c)
	}
	c.t = t
	return c, true
}

// affixTest is startswith or endswith, on which Python and pandas agree.
func affixTest(method string, text cell, affix *pipeline.Expr) *smt.Term {
	return smt.Flag(fmt.Sprint(method, " ", affix.Key()), text.value)
}

func (r *run) textTest(e *pipeline.Expr, w *row, text cell) cell {
	if value := pipeline.Evaluate(r.withKnownTexts(e, w)); value != nil {
		return constant(value)
	}
	name := e.Name
	for _, param := range pipeline.Functions[e.Name].Params {
		if arg := e.Arg(param); arg != nil && param != "na" {
			name += fmt.Sprint(" ", param, arg.Key())
		}
	}
	holds := smt.Flag(name, text.value, text.dtype)
	switch pattern := e.Arg("pat"); {
	case pattern == nil || text.t.Kind != pipeline.Text:
	case e.Name == "str.startswith" || e.Name == "str.endswith":
		holds = affixTest(e.Name[len("str"):], text, pattern)
	case e.Name == "str.contains" && e.Arg("regex").IsBool(false) && e.Arg("case") == nil:
		holds = affixTest("in", text, pattern)
	}
	missing := text.null
	if !text.t.Plain && text.t.Kind != pipeline.Category {
		missing = smt.Or(missing, smt.Flag("not text", text.form))
	}
	if na := e.Arg("na"); na != nil {
		return boolCell(smt.Ite(missing, fixed(na).truthy(), holds))
	}
	c := boolCell(smt.And(smt.Not(missing), holds))
	c.na, c.murky = text.na, smt.And(missing, smt.Not(text.na), smt.Flag("tests keep nulls", text.dtype))
	c.null = smt.Or(smt.And(missing, text.na), c.murky)
	return c
}
