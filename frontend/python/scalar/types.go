package scalar

import (
	"regexp"
	"strings"

	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// AttributeTypes are those of dates, times and durations. NaT gives NaN for each.
var AttributeTypes = words.Table(map[pipeline.PyTypes]string{
	pipeline.PyInt: "year month day hour minute second microsecond dayofweek dayofyear quarter week days seconds",
})

// MethodTypes gives the result of the pure methods of text, numbers and times.
var MethodTypes = words.Table(map[pipeline.PyTypes]string{
	pipeline.PyText: `lower upper title capitalize casefold swapcase strip lstrip rstrip zfill center ljust rjust removeprefix removesuffix
			format join translate expandtabs strftime isoformat day_name month_name decode hexdigest sub`,
	pipeline.PyBool:  "startswith endswith isdigit isalpha isalnum isnumeric isdecimal isupper islower isspace istitle isascii is_integer",
	pipeline.PyInt:   "find rfind index rindex count weekday isoweekday toordinal bit_length start end",
	pipeline.PyFloat: "total_seconds timestamp ratio quick_ratio",
	pipeline.PyOther: `replace encode item date time normalize floor ceil round to_pydatetime to_period isocalendar
			tz_localize tz_convert astimezone quantize digest`,
})

var optionalGroup = regexp.MustCompile(`\)[?*{]|\(\?[^:P]|\(.*\(`)

// PatternTypes describes a pattern: text if each of its groups always takes part, and other if findall gives tuples.
func PatternTypes(v any) pipeline.PyTypes {
	e, _ := v.(*pipeline.Expr)
	pattern, ok := e.Text()
	if !ok {
		return pipeline.PyOther | pipeline.PyNone
	}
	pyTypes := pipeline.PyText
	outside := regexp.MustCompile(`\([^()]*\)`).ReplaceAllString(pattern, "")
	if optionalGroup.MatchString(pattern) || strings.Contains(outside, "|") {
		pyTypes |= pipeline.PyNone
	}
	if strings.Count(pattern, "(") > 1 {
		pyTypes |= pipeline.PyOther
	}
	return pyTypes
}

// OperatorTypes gives the types that an operator may return.
func OperatorTypes(operator string, left, right *pipeline.Expr) pipeline.PyTypes {
	// An operator on None raises, so None never reaches its result.
	a, b := left.PyTypes&^pipeline.PyNone, right.PyTypes&^pipeline.PyNone
	numbers := pipeline.PyNumeric | pipeline.PyBool
	only := func(pyTypes, want pipeline.PyTypes) bool { return pyTypes&^pipeline.PyNaN == want }
	switch {
	case a == pipeline.PyBool && b == pipeline.PyBool:
		if strings.Contains("&|^", operator) {
			return pipeline.PyBool
		}
		return pipeline.PyOther // numpy's bools add in another way than Python's
	case operator == "%" && a == pipeline.PyText, operator == "+" && (a == pipeline.PyText && b != 0 || b == pipeline.PyText), operator == "*" && a == pipeline.PyText:
		return pipeline.PyText
	case operator == "+" && only(a, pipeline.PyText) && only(b, pipeline.PyText):
		return pipeline.PyText | pipeline.PyNaN
	case operator == "-" && only(a, pipeline.PyTime) && only(b, pipeline.PyTime), operator == "-" && only(a, pipeline.PyDate) && only(b, pipeline.PyDate):
		return pipeline.PyDuration | (a|b)&pipeline.PyNaN
	case (operator == "+" || operator == "-") && (only(a, pipeline.PyTime) || only(a, pipeline.PyDate)) && only(b, pipeline.PyDuration):
		return a | b&pipeline.PyNaN
	case !strings.Contains(" + - * / // % ** ", " "+operator+" "):
		return pipeline.PyOther
	case !a.Within(numbers) || !b.Within(numbers):
		return pipeline.PyOther
	case operator == "**":
		if exponent, ok := right.Value.(int64); ok && exponent >= 0 || a == pipeline.PyFloat && b == pipeline.PyInt {
			if a&pipeline.PyBool != 0 {
				return pipeline.PyOther
			}
			return a
		}
		base, _ := left.Number()
		if hasFloat := b == pipeline.PyFloat || left.PyTypes == pipeline.PyFloat; base > 0 && hasFloat || left.IsPy("abs") && b == pipeline.PyFloat {
			return pipeline.PyFloat
		}
		return pipeline.PyOther // a negative base may give a complex number
	case operator == "/", a.Within(pipeline.PyFloat | pipeline.PyNaN), b.Within(pipeline.PyFloat | pipeline.PyNaN):
		return pipeline.PyFloat
	case (a|b)&(pipeline.PyFloat|pipeline.PyNaN) != 0:
		return pipeline.PyInt | pipeline.PyFloat
	case (a|b)&pipeline.PyNumber == 0:
		return pipeline.PyInt
	case a&pipeline.PyNumber != 0 && a != pipeline.PyNumber || b&pipeline.PyNumber != 0 && b != pipeline.PyNumber:
		return pipeline.PyInt | pipeline.PyFloat
	}
	return pipeline.PyNumber
}
