package pandas

import (
	"fmt"
	"math"
	"math/big"
	"path"
	"regexp"
	"slices"
	"strings"

	"magicpush/internal/pycode"
	"magicpush/pipeline"
)

const (
	sortInt    = pipeline.SortInt
	sortFloat  = pipeline.SortFloat
	sortBool   = pipeline.SortBool
	sortText   = pipeline.SortText
	sortOther  = pipeline.SortOther
	sortNumber = pipeline.SortNumber
)

// compute applies one of Python's own operations.
func (in *interpreter) compute(name string, sorts pipeline.Sorts, args ...*pipeline.Expr) *pipeline.Expr {
	e := pipeline.Py(name, sorts, args...)
	in.mayFail(e)
	return e
}

// mayFail records a value that a function of a group computes, whether or not it is used.
func (in *interpreter) mayFail(e *pipeline.Expr) {
	if run := in.udf; run != nil && run.group != nil {
		condition := pipeline.True
		for frame := in.frame; frame != nil && frame != run.caller; frame = frame.caller {
			condition = both(condition, frame.condition())
			for _, earlier := range frame.returns {
				condition = both(condition, negation(earlier.condition))
			}
		}
		run.steps = append(run.steps, pipeline.If(condition, e, none))
	}
}

// unmodelled is the result of a pure operation on plain values that is not modelled.
func (in *interpreter) unmodelled(sorts pipeline.Sorts) *pipeline.Expr {
	e := in.fresh(sorts)
	in.mayFail(e)
	return e
}

func (in *interpreter) binary(operator string, left, right argument) value {
	if result, ok := in.tableOperator(operator, left, right); ok {
		return result
	}
	a, aIsScalar := left.value.(*pipeline.Expr)
	b, bIsScalar := right.value.(*pipeline.Expr)
	if aIsScalar && bIsScalar {
		return in.arithmetic(operator, a, b)
	}
	if folder, ok := left.value.(filePath); ok && operator == "/" {
		if name, ok := constantText(right.value); ok {
			return joinPath(string(folder), name)
		}
	}
	if l, ok := left.value.(*list); ok && (operator == "+" || operator == "|" && l.kind == "set") {
		if _, isList := right.value.(*list); isList || in.asData(right.value) != nil {
			joined := in.listFrom(l.kind, l)
			in.extend(joined, right.value)
			return joined
		}
	}
	if aIsScalar && operator == "%" && a.Sorts == sortText {
		return in.percentFormat(a, right.value)
	}
	if leftPlain, rightPlain := in.consume(left.value), in.consume(right.value); !leftPlain || !rightPlain {
		return in.unknownResult("an operator", left.value, right.value)
	}
	if _, isPath := left.value.(filePath); isPath {
		return in.fresh(sortOther)
	}
	if operator == "/" && (aIsScalar || bIsScalar) || aIsScalar && a.Sorts == sortFloat || bIsScalar && b.Sorts == sortFloat {
		if in.udf != nil {
			return in.unmodelled(sortFloat)
		}
	}
	return in.newData("", 0)
}

// unknownResult is what an operator gives for objects that are not modelled.
func (in *interpreter) unknownResult(what string, operands ...value) value {
	if slices.ContainsFunc(operands, func(v value) bool { _, ok := v.(*instance); return ok }) {
		return in.callUnknown(what, &call{spread: operands})
	}
	result := &unknown{tame: true}
	for _, v := range operands {
		if u, ok := v.(*unknown); ok {
			result.tame, result.holds = result.tame && u.tame, append(result.holds, u.holds...)
		} else if isContainer(v) {
			result.holds = append(result.holds, v)
		}
	}
	return result
}

func (in *interpreter) percentFormat(format *pipeline.Expr, v value) value {
	if e := in.toExpr(v); e != nil {
		return in.arithmetic("%", format, e)
	}
	in.text(v, "str")
	return in.unmodelled(sortText)
}

func (in *interpreter) arithmetic(operator string, a, b *pipeline.Expr) *pipeline.Expr {
	if folded := foldConstants(operator, a, b); folded != nil {
		return folded
	}
	sorts := arithmeticSorts(operator, a, b)
	if sorts == sortBool && operator == "&" {
		return pipeline.If(a, b, pipeline.False)
	}
	if sorts == sortBool && operator == "|" {
		return pipeline.If(a, pipeline.True, b)
	}
	if !slices.Contains([]string{"+", "-", "*", "/", "//", "%", "**"}, operator) {
		return in.unmodelled(sorts)
	}
	return in.compute(operator, sorts, a, b)
}

func arithmeticSorts(operator string, left, right *pipeline.Expr) pipeline.Sorts {
	// An operator on None raises, so None never reaches its result.
	a, b := left.Sorts&^pipeline.SortNone, right.Sorts&^pipeline.SortNone
	numbers := pipeline.SortNumeric | sortBool
	only := func(sorts, want pipeline.Sorts) bool { return sorts&^pipeline.SortNaN == want }
	switch {
	case a == sortBool && b == sortBool:
		if strings.Contains("&|^", operator) {
			return sortBool
		}
		return sortOther // numpy's bools add in another way than Python's
	case operator == "%" && a == sortText, operator == "+" && (a == sortText && b != 0 || b == sortText), operator == "*" && a == sortText:
		return sortText
	case operator == "+" && only(a, sortText) && only(b, sortText):
		return sortText | pipeline.SortNaN
	case operator == "-" && only(a, pipeline.SortTime) && only(b, pipeline.SortTime), operator == "-" && only(a, pipeline.SortDate) && only(b, pipeline.SortDate):
		return pipeline.SortDuration | (a|b)&pipeline.SortNaN
	case (operator == "+" || operator == "-") && (only(a, pipeline.SortTime) || only(a, pipeline.SortDate)) && only(b, pipeline.SortDuration):
		return a | b&pipeline.SortNaN
	case !strings.Contains(" + - * / // % ** ", " "+operator+" "):
		return sortOther
	case !a.Within(numbers) || !b.Within(numbers):
		return sortOther
	case operator == "**":
		if exponent, ok := right.Value.(int64); ok && exponent >= 0 || a == sortFloat && b == sortInt {
			if a&sortBool != 0 {
				return sortOther
			}
			return a
		}
		if base, ok := left.Number(); ok && base > 0 && (b == sortFloat || left.Sorts == sortFloat) || left.IsPy("abs") && b == sortFloat {
			return sortFloat
		}
		return sortOther // a negative base may give a complex number
	case operator == "/", a.Within(sortFloat | pipeline.SortNaN), b.Within(sortFloat | pipeline.SortNaN):
		return sortFloat
	case (a|b)&(sortFloat|pipeline.SortNaN) != 0:
		return sortInt | sortFloat
	case (a|b)&sortNumber == 0:
		return sortInt
	case a&sortNumber != 0 && a != sortNumber || b&sortNumber != 0 && b != sortNumber:
		return sortInt | sortFloat
	}
	return sortNumber
}

func foldConstants(operator string, a, b *pipeline.Expr) *pipeline.Expr {
	if left, ok := a.Text(); ok {
		if right, ok := b.Text(); ok && operator == "+" && len(left)+len(right) <= MaxConstant {
			return pipeline.Const(left + right)
		}
		if times, ok := b.Value.(int64); ok && operator == "*" && times >= 0 && times <= int64(MaxConstant/max(len(left), 1)) {
			return pipeline.Const(strings.Repeat(left, int(times)))
		}
		if operator == "%" {
			return foldPercent(left, b)
		}
		return nil
	}
	x, xIsInt := a.Value.(int64)
	y, yIsInt := b.Value.(int64)
	if xIsInt && yIsInt && operator != "/" {
		return foldInts(operator, x, y)
	}
	p, pOK := a.Number()
	q, qOK := b.Number()
	if !pOK || !qOK || xIsInt && math.Abs(p) >= pipeline.ExactLimit || yIsInt && math.Abs(q) >= pipeline.ExactLimit {
		return nil
	}
	switch {
	case operator == "+":
		return pipeline.Const(p + q)
	case operator == "-":
		return pipeline.Const(p - q)
	case operator == "*":
		return pipeline.Const(p * q)
	case operator == "/" && q != 0:
		return pipeline.Const(p / q)
	}
	return nil
}

func foldInts(operator string, x, y int64) *pipeline.Expr {
	a, b, result := big.NewInt(x), big.NewInt(y), new(big.Int)
	switch {
	case operator == "+":
		result.Add(a, b)
	case operator == "-":
		result.Sub(a, b)
	case operator == "*":
		result.Mul(a, b)
	case operator == "//" && y > 0:
		result.Div(a, b)
	case operator == "%" && y > 0:
		result.Mod(a, b)
	case operator == "**" && y >= 0 && y < 64:
		result.Exp(a, b, nil)
	default:
		return nil
	}
	if !result.IsInt64() {
		return nil
	}
	return pipeline.Const(result.Int64())
}

// spelling is str() of a constant.
func spelling(e *pipeline.Expr) (string, bool) {
	switch value := e.Value.(type) {
	case string:
		return value, true
	case int64:
		return fmt.Sprint(value), true
	case float64:
		return pycode.FormatFloat(value), true
	}
	return "", false
}

var (
	paddedInt    = regexp.MustCompile(`^0?[1-9]?d?$`)
	percentField = regexp.MustCompile(`%(0?[1-9]?d|.?)`)
	braceField   = regexp.MustCompile(`\{([^{}:]*):?([^{}]*)\}|[{}]`)
)

// formatConstant is format(value, spec), for the specs that paths and column names use.
func formatConstant(value, spec *pipeline.Expr) (string, bool) {
	layout, ok := spec.Text()
	if n, isInt := value.Value.(int64); ok && isInt && paddedInt.MatchString(layout) {
		return fmt.Sprintf("%"+strings.TrimSuffix(layout, "d")+"d", n), true
	}
	text, known := spelling(value)
	return text, ok && known && layout == ""
}

func foldPercent(format string, args *pipeline.Expr) *pipeline.Expr {
	values := []*pipeline.Expr{args}
	if args.Form == pipeline.Collection && args.Name == "tuple" {
		values = args.Args
	}
	ok := true
	text := percentField.ReplaceAllStringFunc(format, func(field string) string {
		if len(values) == 0 || field != "%s" && !strings.HasSuffix(field, "d") {
			ok = false
			return ""
		}
		piece, known := formatConstant(values[0], pipeline.Const(strings.TrimSuffix(field[1:], "s")))
		values, ok = values[1:], ok && known
		return piece
	})
	if !ok || len(text) > MaxConstant {
		return nil
	}
	return pipeline.Const(text)
}

// foldFormat is str.format on constants.
func foldFormat(format string, e *pipeline.Expr) *pipeline.Expr {
	ok, next := true, 0
	text := braceField.ReplaceAllStringFunc(format, func(field string) string {
		parts := braceField.FindStringSubmatch(field)
		arg := e.Keyword(parts[1])
		if len(parts[1]) == 1 && parts[1][0] >= '0' && parts[1][0] <= '9' {
			next, parts[1] = int(parts[1][0]-'0'), ""
		}
		if parts[1] == "" && len(field) > 1 && next+1 < len(e.Positional()) {
			arg, next = e.Args[next+1], next+1
		}
		if arg == nil {
			ok = false
			return ""
		}
		piece, known := formatConstant(arg, pipeline.Const(parts[2]))
		ok = ok && known
		return piece
	})
	if !ok || len(text) > MaxConstant {
		return nil
	}
	return pipeline.Const(text)
}

// text is str(v), repr(v) or ascii(v).
func (in *interpreter) text(v value, function string) *pipeline.Expr {
	if t, ok := v.(*table); ok {
		n := in.materialize(in.take(t))
		shown := in.add(&pipeline.Method{Name: "__" + function + "__", Callable: function != "ascii", Reads: []pipeline.Sight{printed(n)}, Result: pipeline.Unmodelled()}, n)
		return resultOf(shown, sortText)
	}
	e := in.toExpr(v)
	if e == nil {
		if !in.consume(v) {
			in.gap("this text is not part of a plan")
		}
		return in.unmodelled(sortText)
	}
	if text, ok := spelling(e); ok && function == "str" {
		return pipeline.Const(text)
	}
	return in.compute(function, sortText, e)
}

func (in *interpreter) unary(operator string, v value) value {
	if t, ok := v.(*table); ok && (operator != "not" || in.query != nil) {
		return in.tableUnary(strings.Replace(operator, "not", "~", 1), t)
	}
	if operator == "not" {
		return negation(in.truth(v))
	}
	e, isScalar := v.(*pipeline.Expr)
	switch {
	case !isScalar && in.consume(v):
		return in.newData("", 0)
	case !isScalar:
		return in.unknownResult("an operator", v)
	case operator == "~" || !e.Sorts.Within(pipeline.SortNumeric):
		return in.unmodelled(sortOther)
	case operator == "+":
		return e
	}
	switch number := e.Value.(type) {
	case int64:
		return pipeline.Const(-number)
	case float64:
		return pipeline.Const(-number)
	}
	return in.compute("neg", e.Sorts, e)
}

func (in *interpreter) compare(operator string, left, right argument) value {
	switch operator {
	case "is not":
		return negation(in.identical(left.value, right.value))
	case "is":
		return in.identical(left.value, right.value)
	case "not in", "in":
		return in.membership(operator == "not in", left, right)
	}
	if in.query != nil {
		if result, ok := in.queryEquality(operator, left, right); ok {
			return result
		}
	}
	if result, ok := in.tableOperator(operator, left, right); ok {
		return result
	}
	a, aIsScalar := left.value.(*pipeline.Expr)
	b, bIsScalar := right.value.(*pipeline.Expr)
	if !aIsScalar || !bIsScalar {
		if leftPlain, rightPlain := in.consume(left.value), in.consume(right.value); leftPlain && rightPlain {
			return in.unmodelled(sortBool)
		}
		return in.unknownResult("a comparison", left.value, right.value)
	}
	if folded := pipeline.CompareConstants(operator, a, b); folded != nil && !a.IsNull() && !b.IsNull() {
		return folded
	}
	if slices.ContainsFunc([]*pipeline.Expr{a, b}, func(e *pipeline.Expr) bool { return e.Sorts&sortOther != 0 && !e.Fixed() }) {
		return in.compute(operator, sortOther, a, b) // pd.NA compares as pd.NA
	}
	return in.compute(operator, sortBool, a, b)
}

func (in *interpreter) identical(a, b value) *pipeline.Expr {
	if isConstant(a, nil) {
		a, b = b, a
	}
	if !isConstant(b, nil) {
		if x, ok := a.(*pipeline.Expr); ok && x.Form == pipeline.Constant && (isConstant(b, true) || isConstant(b, false)) {
			return pipeline.Const(sameValue(a, b))
		}
		for _, v := range []value{a, b} {
			if t, ok := v.(*table); ok {
				in.escape(t, "a test of identity")
			}
		}
		return in.fresh(sortBool)
	}
	switch v := a.(type) {
	case *pipeline.Expr:
		if v.Form == pipeline.Constant || v.Sorts.Within(^(pipeline.SortNone | sortOther)) {
			return pipeline.Const(isConstant(v, nil))
		}
		return pipeline.Py("is None", sortBool, v)
	case *maybeTuple:
		return v.absent
	case *table:
		if !v.optional {
			return pipeline.False
		}
	case *list, *dict, *function, filePath, *connection:
		return pipeline.False
	}
	return in.fresh(sortBool)
}

func (in *interpreter) membership(negated bool, item, container argument) value {
	if t, ok := item.value.(*table); ok && in.query != nil {
		found := in.seriesCall(t, "isin", &call{positional: []argument{container}})
		if negated {
			return in.unary("~", found)
		}
		return found
	}
	found := in.contains(item.value, container)
	if negated {
		return negation(found)
	}
	return found
}

func (in *interpreter) contains(item value, container argument) *pipeline.Expr {
	switch v := container.value.(type) {
	case *table:
		if in.look(v).kind == frameView {
			return in.hasColumn(in.headerOf(v), item)
		}
	case *header:
		return in.hasColumn(v, item)
	case *dict:
		if content := in.entries(v); !content.open {
			container = argument{value: in.newList("tuple", asValues(content.keys)...)}
		} else {
			container = argument{value: in.newData("", 0)}
		}
	}
	a, b := in.toExpr(item), in.spelt(container)
	if a == nil || b == nil {
		in.consume(item)
		in.consume(container.value)
		return in.unmodelled(sortBool)
	}
	if needle, ok := a.Text(); ok && b.Form == pipeline.Constant {
		text, _ := b.Text()
		return pipeline.Const(strings.Contains(text, needle))
	}
	if a.Form == pipeline.Constant && !a.IsNull() && b.Literal() {
		if folded := pipeline.Membership(a, b); folded != nil {
			return folded
		}
	}
	return in.compute("in", sortBool, a, b)
}

func (in *interpreter) scalarItem(e *pipeline.Expr, index value) value {
	part, isSlice := index.(*sliceValue)
	in.consume(index)
	if text, ok := e.Text(); ok && isSlice && len(text) == len([]rune(text)) {
		if from, to, ok := part.bounds(len(text)); ok {
			return pipeline.Const(text[from:to])
		}
	}
	if e.Sorts.Within(sortText | pipeline.SortMissing) {
		return in.unmodelled(sortText)
	}
	if e.Sorts == pipeline.SortList || e.Sorts&sortOther != 0 {
		in.mayFail(in.fresh(sortOther))
	}
	return &data{born: -1}
}

// scalarAttributes are those of dates, times and durations. NaT gives NaN for each.
var scalarAttributes = func() map[string]pipeline.Sorts {
	attributes := map[string]pipeline.Sorts{}
	for name := range words("year month day hour minute second microsecond dayofweek dayofyear quarter week days seconds") {
		attributes[name] = sortInt
	}
	return attributes
}()

var urlParts = words("scheme netloc path params query fragment")

// methodSorts gives the result of the pure methods of text, numbers and times.
var methodSorts = func() map[string]pipeline.Sorts {
	methods := map[string]pipeline.Sorts{}
	for sorts, names := range map[pipeline.Sorts]string{
		sortText: `lower upper title capitalize casefold swapcase strip lstrip rstrip zfill center ljust rjust removeprefix removesuffix
			format join translate expandtabs strftime isoformat day_name month_name decode hexdigest sub`,
		sortBool:  "startswith endswith isdigit isalpha isalnum isnumeric isdecimal isupper islower isspace istitle isascii is_integer",
		sortInt:   "find rfind index rindex count weekday isoweekday toordinal bit_length start end",
		sortFloat: "total_seconds timestamp",
		sortOther: "replace encode item date time normalize floor ceil round to_pydatetime to_period isocalendar tz_localize tz_convert astimezone",
	} {
		for name := range words(names) {
			methods[name] = sorts
		}
	}
	return methods
}()

// plainMethod calls a method of a scalar or of a plain container.
func (in *interpreter) plainMethod(receiver value, name string, c *call) value {
	scalar, isScalar := receiver.(*pipeline.Expr)
	d, _ := receiver.(*data)
	if name == "format" || name == "join" {
		for i, arg := range c.positional {
			if _, isTable := arg.value.(*table); isTable && name == "format" {
				c.positional[i].value = in.text(arg.value, "str")
			}
		}
	}
	sorts, isKnown := methodSorts[name]
	if mutators[name] && !isScalar && name != "partition" {
		for _, v := range c.values() {
			in.changeData(d, v)
		}
		in.changeData(d, nil)
		return in.itemOf(d)
	}
	if !isKnown && !containerMethods[name] || isScalar && scalar.Sorts&sortOther != 0 && in.udf == nil && !isKnown && name != "split" {
		c.positional = append(c.positional, argument{value: receiver})
		return in.callUnknown("."+name, c)
	}
	if slices.ContainsFunc(c.values(), func(v value) bool { return !in.consumeKey(v, in.newData("list", 0)) }) {
		in.runUnknown("." + name)
	}
	if !isKnown {
		in.mayFail(in.fresh(sortOther))
		return in.containerMethod(receiver, d, name, c)
	}
	if name == "replace" && (isScalar && scalar.Sorts.Within(sortText|pipeline.SortMissing) || len(c.positional) >= 2) {
		sorts = sortText
	}
	if isScalar && scalar.Sorts&pipeline.SortTime != 0 && scalar.Sorts&pipeline.SortNaN != 0 && sorts != sortBool {
		sorts |= pipeline.SortNaN
	}
	e := in.application(pipeline.Python, "."+name, sorts, receiver, c)
	if e == nil {
		return in.unmodelled(sorts)
	}
	if text, ok := e.Args[0].Text(); ok {
		if folded := foldText(text, name, e); folded != nil {
			return folded
		}
	}
	in.mayFail(e)
	return e
}

func foldText(text, method string, e *pipeline.Expr) *pipeline.Expr {
	switch {
	case method == "format":
		return foldFormat(text, e)
	case len(e.Keywords) > 0:
		return nil
	case method == "join" && len(e.Args) == 2 && e.Args[1].Form == pipeline.Collection && (e.Args[1].Name == "list" || e.Args[1].Name == "tuple"):
		var parts []string
		for _, item := range e.Args[1].Args {
			part, ok := item.Text()
			if !ok || len(parts)*(len(part)+len(text)) > MaxConstant {
				return nil
			}
			parts = append(parts, part)
		}
		return pipeline.Const(strings.Join(parts, text))
	}
	return pipeline.TextMethod(text, method, e.Args[1:])
}

// application is a call as an expression, or nil if an argument cannot be one.
func (in *interpreter) application(form pipeline.Form, name string, sorts pipeline.Sorts, receiver value, c *call) *pipeline.Expr {
	e := pipeline.Expr{Form: form, Name: name, Sorts: sorts}
	if receiver != nil {
		e.Args = append(e.Args, in.toExpr(receiver))
	}
	for _, arg := range slices.Concat(c.positional, c.keywords) {
		e.Args = append(e.Args, in.spelt(arg))
	}
	for _, arg := range c.keywords {
		e.Keywords = append(e.Keywords, arg.name)
	}
	if slices.Contains(e.Args, nil) || len(c.spread) > 0 {
		return nil
	}
	return pipeline.New(e)
}

var containerMethods = words(`split rsplit splitlines partition rpartition get keys values items copy union intersection difference
	issubset issuperset isdisjoint search match fullmatch findall finditer group groups groupdict span tolist most_common`)

func (in *interpreter) containerMethod(receiver value, d *data, name string, c *call) value {
	if d == nil {
		d = &data{born: -1}
	}
	switch name {
	case "split", "rsplit", "splitlines", "partition", "rpartition":
		if e := in.application(pipeline.Python, "."+name, pipeline.SortList, receiver, c); e != nil {
			if text, ok := e.Args[0].Text(); ok && foldText(text, name, e) != nil {
				return in.newList("list", asValues(foldText(text, name, e).Args)...)
			}
		}
		if d.kind != "pattern" {
			return in.newData("list", sortText)
		}
	case "search", "match", "fullmatch":
		return &data{kind: "match", born: in.now(), item: d.item}
	case "findall":
		if d.kind == "pattern" && d.item&sortOther == 0 {
			return in.newData("list", sortText)
		}
		return in.newData("list", 0)
	case "group":
		if d.kind == "match" && len(c.positional) == 0 || d.kind == "match" && len(c.positional) == 1 && (isConstant(c.positional[0].value, int64(0)) || d.item&^sortOther == sortText) {
			return in.fresh(sortText)
		}
		if len(c.positional) == 1 {
			return in.fresh(sortText | pipeline.SortNone)
		}
	case "get":
		if d.kind == "dict" && len(c.positional) > 0 {
			return in.decided(in.join(in.now(), []outcome{
				{time: in.now(), condition: in.fresh(sortBool), result: in.itemOf(d)}, {time: in.now(), result: append(c.values(), none)[1]},
			}))
		}
	case "issubset", "issuperset", "isdisjoint":
		return in.fresh(sortBool)
	case "copy", "tolist":
		return &data{kind: d.kind, item: d.item, inner: d.inner, born: d.born}
	}
	return &data{born: d.born, whole: d}
}

var optionalGroup = regexp.MustCompile(`\)[?*{]|\(\?[^:P]|\(.*\(`)

// groupSorts describes a pattern: text if each of its groups always takes part, and other if findall gives tuples.
func groupSorts(v value) pipeline.Sorts {
	pattern, ok := constantText(v)
	if !ok {
		return sortOther | pipeline.SortNone
	}
	sorts := sortText
	outside := regexp.MustCompile(`\([^()]*\)`).ReplaceAllString(pattern, "")
	if optionalGroup.MatchString(pattern) || strings.Contains(outside, "|") {
		sorts |= pipeline.SortNone
	}
	if strings.Count(pattern, "(") > 1 {
		sorts |= sortOther
	}
	return sorts
}

func joinPath(folder, name string) filePath {
	if path.IsAbs(name) || folder == "." || folder == "" {
		return filePath(name)
	}
	return filePath(strings.TrimSuffix(folder, "/") + "/" + name)
}

func pathAttribute(p filePath, name string) value {
	base := path.Base(string(p))
	switch name {
	case "parent":
		if base == ".." {
			return nil
		}
		return filePath(path.Dir(string(p)))
	case "name":
		return pipeline.Const(base)
	case "stem":
		return pipeline.Const(strings.TrimSuffix(base, path.Ext(base)))
	case "suffix":
		return pipeline.Const(path.Ext(base))
	}
	return nil
}
