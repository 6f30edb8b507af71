package pandas

import (
	"regexp"
	"slices"
	"strings"

	"magicpush/pipeline"
)

// scalarAttributes are those of dates, times and durations. NaT gives NaN for each.
var scalarAttributes = func() map[string]pipeline.PyTypes {
	attributes := map[string]pipeline.PyTypes{}
	for name := range words("year month day hour minute second microsecond dayofweek dayofyear quarter week days seconds") {
		attributes[name] = pyInt
	}
	return attributes
}()

var urlParts = words("scheme netloc path params query fragment")

// methodSorts gives the result of the pure methods of text, numbers and times.
var methodSorts = func() map[string]pipeline.PyTypes {
	methods := map[string]pipeline.PyTypes{}
	for pyTypes, names := range map[pipeline.PyTypes]string{
		pyText: `lower upper title capitalize casefold swapcase strip lstrip rstrip zfill center ljust rjust removeprefix removesuffix
			format join translate expandtabs strftime isoformat day_name month_name decode hexdigest sub`,
		pyBool:  "startswith endswith isdigit isalpha isalnum isnumeric isdecimal isupper islower isspace istitle isascii is_integer",
		pyInt:   "find rfind index rindex count weekday isoweekday toordinal bit_length start end",
		pyFloat: "total_seconds timestamp",
		pyOther: "replace encode item date time normalize floor ceil round to_pydatetime to_period isocalendar tz_localize tz_convert astimezone",
	} {
		for name := range words(names) {
			methods[name] = pyTypes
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
	pyTypes, isKnown := methodSorts[name]
	if mutators[name] && !isScalar && name != "partition" {
		for _, v := range c.values() {
			in.changeData(d, v)
		}
		in.changeData(d, nil)
		return in.itemOf(d)
	}
	if !isKnown && !containerMethods[name] || isScalar && scalar.PyTypes&pyOther != 0 && in.udf == nil && !isKnown && name != "split" {
		c.positional = append(c.positional, argument{value: receiver})
		return in.callUnknown("."+name, c)
	}
	if slices.ContainsFunc(c.values(), func(v value) bool { return !in.consumeKey(v, in.newData("list", 0)) }) {
		in.runUnknown("." + name)
	}
	if !isKnown {
		in.mayFail(in.fresh(pyOther))
		return in.containerMethod(receiver, d, name, c)
	}
	if name == "replace" && (isScalar && scalar.PyTypes.Within(pyText|pipeline.PyMissing) || len(c.positional) >= 2) {
		pyTypes = pyText
	}
	if isScalar && scalar.PyTypes&pipeline.PyTime != 0 && scalar.PyTypes&pipeline.PyNaN != 0 && pyTypes != pyBool {
		pyTypes |= pipeline.PyNaN
	}
	e := in.application(pipeline.Python, "."+name, pyTypes, receiver, c)
	if e == nil {
		return in.unmodelled(pyTypes)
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
func (in *interpreter) application(form pipeline.Form, name string, pyTypes pipeline.PyTypes, receiver value, c *call) *pipeline.Expr {
	e := pipeline.Expr{Form: form, Name: name, PyTypes: pyTypes}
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
		if e := in.application(pipeline.Python, "."+name, pipeline.PyList, receiver, c); e != nil {
			if text, ok := e.Args[0].Text(); ok && foldText(text, name, e) != nil {
				return in.newList("list", asValues(foldText(text, name, e).Args)...)
			}
		}
		if d.kind != "pattern" {
			return in.newData("list", pyText)
		}
	case "search", "match", "fullmatch":
		return &data{kind: "match", born: in.now(), item: d.item}
	case "findall":
		if d.kind == "pattern" && d.item&pyOther == 0 {
			return in.newData("list", pyText)
		}
		return in.newData("list", 0)
	case "group":
		if d.kind == "match" && len(c.positional) == 0 || d.kind == "match" && len(c.positional) == 1 && (isConstant(c.positional[0].value, int64(0)) || d.item&^pyOther == pyText) {
			return in.fresh(pyText)
		}
		if len(c.positional) == 1 {
			return in.fresh(pyText | pipeline.PyNone)
		}
	case "get":
		if d.kind == "dict" && len(c.positional) > 0 {
			return in.decided(in.join(in.now(), []outcome{
				{time: in.now(), condition: in.fresh(pyBool), result: in.itemOf(d)}, {time: in.now(), result: append(c.values(), none)[1]},
			}))
		}
	case "issubset", "issuperset", "isdisjoint":
		return in.fresh(pyBool)
	case "copy", "tolist":
		return &data{kind: d.kind, item: d.item, inner: d.inner, born: d.born}
	}
	result := &data{born: d.born, whole: d}
	for _, v := range c.values() {
		result.born = min(result.born, in.lend(v)) // a default may come back
	}
	return result
}

var optionalGroup = regexp.MustCompile(`\)[?*{]|\(\?[^:P]|\(.*\(`)

// groupSorts describes a pattern: text if each of its groups always takes part, and other if findall gives tuples.
func groupSorts(v value) pipeline.PyTypes {
	pattern, ok := constantText(v)
	if !ok {
		return pyOther | pipeline.PyNone
	}
	pyTypes := pyText
	outside := regexp.MustCompile(`\([^()]*\)`).ReplaceAllString(pattern, "")
	if optionalGroup.MatchString(pattern) || strings.Contains(outside, "|") {
		pyTypes |= pipeline.PyNone
	}
	if strings.Count(pattern, "(") > 1 {
		pyTypes |= pyOther
	}
	return pyTypes
}
