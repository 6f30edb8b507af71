package pipeline

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// plainPattern matches regular expressions that both Python and Arrow take without an error or a warning.
// It has no groups, of which str.contains warns.
var plainPattern = regexp.MustCompile(`^(?:[\^$|]|(?:[^\\()\[\]{}*+?^$|]|\\[dswDSW.*+?$()|-]|\[\^?(?:a-z|A-Z|0-9|[\w ,.;:])+\])[*+?]?)*$`)

// takesItsArguments reports whether pandas is sure to accept the arguments of a call that are not columns.
func (e *Expr) takesItsArguments() bool {
	function := Functions[e.Name]
	return function.ColumnArgs || !slices.ContainsFunc(function.Params, func(param string) bool {
		arg := e.Arg(param)
		return arg != nil && !e.takes(param, arg)
	})
}

// failsOnAnyRow reports whether a .str call may have an argument that pandas looks at only when it has a row.
func (e *Expr) failsOnAnyRow() bool {
	if !strings.HasPrefix(e.Name, "str.") {
		return false
	}
	regex := e.Arg("regex")
	isRegex := regex != nil && !regex.IsBool(false) || regex == nil && !slices.Contains([]string{"str.startswith", "str.endswith", "str.replace"}, e.Name)
	return slices.ContainsFunc(Functions[e.Name].Params, func(param string) bool {
		arg := e.Arg(param)
		text, isText := arg.Text()
		switch {
		case arg == nil:
		case param == "pat" && isRegex:
			_, err := regexp.Compile(text) // Arrow's syntax is RE2 too
			return !isText || err != nil && (regex != nil || len(text) > 1 || e.Name != "str.split" && e.Name != "str.rsplit")
		case param == "repl":
			return arg.PyTypes != PyText || isRegex && (!isText || strings.Contains(text, `\`))
		case param == "fillchar":
			return utf8.RuneCountInString(text) != 1
		case param == "form":
			return !slices.Contains([]string{"NFC", "NFD", "NFKC", "NFKD"}, text)
		case param != "pat" && param != "flags" && param != "side" && param != "group":
			return arg.Literal() && !arg.IsNull() && !e.takes(param, arg)
		}
		return false
	})
}

func (e *Expr) takes(param string, arg *Expr) bool {
	switch param {
	case "values", "dtype", "arg":
		return true // the function's own Safety looks at it
	case "na", "case", "regex":
		return arg.PyTypes == PyBool
	case "start", "stop", "i", "n", "width", "decimals":
		return arg.PyTypes.Within(PyInt | PyNone)
	case "lower", "upper":
		return arg.PyTypes.Within(PyNumeric | PyNone)
	case "to_strip", "prefix", "suffix", "sub":
		return arg.PyTypes == PyText
	case "pat":
		pattern, isText := arg.Text()
		regex := e.Arg("regex")
		if e.Is("str.startswith") || e.Is("str.endswith") || regex != nil && regex.IsBool(false) {
			return arg.PyTypes == PyText || arg.Name == "tuple" && listsTexts(arg)
		}
		return isText && !arg.IsNamed() && pattern != "" && plainPattern.MatchString(pattern)
	}
	return false
}
