package pipeline

import (
	"cmp"
	"math"
	"regexp"
	"strings"
	"time"
)

// Simplify evaluates the parts of a mask or column that involve no column, where pandas' answer is certain.
func Simplify(e *Expr) *Expr {
	return e.Rewrite(func(part *Expr) *Expr {
		if part.Form != Call {
			return part
		}
		switch part.Name {
		case "&":
			return And(part.Args...)
		case "|":
			return Or(part.Args...)
		case "~":
			return Not(part.Args[0])
		}
		if value := Evaluate(part); value != nil {
			return value
		}
		return part
	})
}

// Literal reports whether e is a constant or a display of constants.
func (e *Expr) Literal() bool {
	return !e.Any(func(part *Expr) bool { return part.Form != Constant && part.Form != Collection })
}

// Evaluate returns the value of a call on literals, or nil.
func Evaluate(e *Expr) *Expr {
	for _, arg := range e.Args {
		if !arg.Literal() || arg.HasSetting() {
			return nil
		}
	}
	first := e.Args[0]
	switch {
	case e.IsComparison():
		return CompareConstants(e.Name, first, e.Args[1])
	case e.Name == "isna", e.Name == "notna":
		return Const(first.IsNull() == (e.Name == "isna"))
	case e.Name == "cast":
		if number, ok := first.Number(); !ok || !(math.Abs(number) >= ExactLimit) {
			return first
		}
	case e.Name == "isin":
		return Membership(first, e.Args[1])
	case e.Name == "str.get" && first.Form == Collection:
		if i, ok := e.Arg("i").Value.(int64); ok && i >= -int64(len(first.Args)) && i < int64(len(first.Args)) {
			return first.Args[(int(i)+len(first.Args))%len(first.Args)]
		}
	case strings.HasPrefix(e.Name, "str."):
		return evaluateText(e)
	}
	return nil
}

// Membership is whether a constant is in a display of constants, or nil where nulls make that uncertain.
func Membership(value, set *Expr) *Expr {
	if set.Form != Collection || set.Name == "dict" {
		return nil
	}
	for _, item := range set.Args {
		equal := CompareConstants("==", value, item)
		if equal == nil || item.IsNull() && value.IsNull() {
			return nil
		}
		if equal.Equal(True) {
			return True
		}
	}
	return False
}

// CompareConstants is the outcome of a comparison, or nil. A null compares as NaN does.
func CompareConstants(operator string, a, b *Expr) *Expr {
	if a.Form != Constant || b.Form != Constant || a.IsNamed() || b.IsNamed() {
		return nil
	}
	if a.IsNull() || b.IsNull() {
		return Const(operator == "!=")
	}
	var order int
	x, xIsNumber := numberOrBool(a)
	y, yIsNumber := numberOrBool(b)
	switch {
	case xIsNumber && yIsNumber:
		if math.Abs(x) >= ExactLimit && x == y && !math.IsInf(x, 0) {
			return nil
		}
		order = cmp.Compare(x, y)
	case !xIsNumber && !yIsNumber:
		order = strings.Compare(a.Value.(string), b.Value.(string))
	case operator == "==" || operator == "!=":
		order = 1
	default:
		return nil
	}
	holds := map[string]bool{"==": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0}
	return Const(holds[operator])
}

func numberOrBool(e *Expr) (float64, bool) {
	if value, ok := e.Value.(bool); ok {
		if value {
			return 1, true
		}
		return 0, true
	}
	return e.Number()
}

// Only on printable ASCII do Python, pandas and Arrow agree about text.
var printable = regexp.MustCompile(`^[ -~]*$`)

func evaluateText(e *Expr) *Expr {
	text, ok := e.Args[0].Text()
	if !ok || !printable.MatchString(text) {
		return nil
	}
	method := strings.TrimPrefix(e.Name, "str.")
	var args []*Expr
	for _, param := range Functions[e.Name].Params {
		switch arg := e.Arg(param); {
		case arg == nil || param == "na" || param == "regex":
		case method == "slice":
			return sliceText(text, e)
		default:
			args = append(args, arg)
		}
	}
	if len(args) > 0 && (method == "contains" || method == "split" || method == "replace") {
		if pattern, ok := args[0].Text(); !ok || regexp.QuoteMeta(pattern) != pattern {
			return nil
		}
	}
	return TextMethod(text, method, args)
}

func sliceText(text string, e *Expr) *Expr {
	bound := func(param string, fallback int) (int, bool) {
		arg := e.Arg(param)
		if arg == nil || arg.IsNull() {
			return fallback, true
		}
		n, ok := arg.Value.(int64)
		if n < 0 {
			n += int64(len(text))
		}
		return int(min(max(n, 0), int64(len(text)))), ok
	}
	start, startOK := bound("start", 0)
	stop, stopOK := bound("stop", len(text))
	if step := e.Arg("step"); !startOK || !stopOK || step != nil && !step.IsNull() {
		return nil
	}
	return Const(text[start:max(start, stop)])
}

// TextMethod evaluates one of Python's common text methods on printable ASCII, or returns nil.
func TextMethod(text, method string, args []*Expr) *Expr {
	words := make([]string, len(args))
	for i, arg := range args {
		word, ok := arg.Text()
		if !ok || word == "" && i == 0 || strings.Contains(word, `\`) && i > 0 {
			return nil
		}
		words[i] = word
	}
	if !printable.MatchString(text) {
		return nil
	}
	switch [2]any{method, len(words)} {
	case [2]any{"lower", 0}:
		return Const(strings.ToLower(text))
	case [2]any{"upper", 0}:
		return Const(strings.ToUpper(text))
	case [2]any{"strip", 0}:
		return Const(strings.TrimSpace(text))
	case [2]any{"strip", 1}:
		return Const(strings.Trim(text, words[0]))
	case [2]any{"rstrip", 1}:
		return Const(strings.TrimRight(text, words[0]))
	case [2]any{"len", 0}:
		return Const(int64(len(text)))
	case [2]any{"startswith", 1}:
		return Const(strings.HasPrefix(text, words[0]))
	case [2]any{"endswith", 1}:
		return Const(strings.HasSuffix(text, words[0]))
	case [2]any{"contains", 1}:
		return Const(strings.Contains(text, words[0]))
	case [2]any{"removeprefix", 1}:
		return Const(strings.TrimPrefix(text, words[0]))
	case [2]any{"removesuffix", 1}:
		return Const(strings.TrimSuffix(text, words[0]))
	case [2]any{"replace", 2}:
		if len(text)*len(words[1]) < 1<<16 {
			return Const(strings.ReplaceAll(text, words[0], words[1]))
		}
	case [2]any{"split", 0}:
		return textList(strings.Fields(text))
	case [2]any{"split", 1}:
		return textList(strings.Split(text, words[0]))
	}
	return nil
}

func textList(texts []string) *Expr {
	items := make([]*Expr, len(texts))
	for i, text := range texts {
		items[i] = Const(text)
	}
	return ListOf(items...)
}

// Instant returns the time that an ISO text or pd.Timestamp of one names, if it has no zone.
func Instant(e *Expr) (time.Time, bool) {
	if e.Form == Scalar && len(e.Args) == 1 && len(e.Keywords) == 0 && (e.Name == "pandas.Timestamp" || e.Name == "pandas.to_datetime") {
		e = e.Args[0]
	}
	if e.Form == Scalar && len(e.Keywords) == 0 && len(e.Args) == 3 && (e.Name == "datetime.datetime" || e.Name == "pandas.Timestamp") {
		year, yearOK := e.Args[0].Value.(int64)
		month, monthOK := e.Args[1].Value.(int64)
		day, dayOK := e.Args[2].Value.(int64)
		return time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC), yearOK && monthOK && dayOK && year > 1700 && year < 2200
	}
	text, _ := e.Text()
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05"} {
		if instant, err := time.Parse(layout, text); err == nil && len(text) == len(layout) {
			return instant, instant.Year() > 1700 && instant.Year() < 2200
		}
	}
	return time.Time{}, false
}
