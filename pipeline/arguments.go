package pipeline

import (
	"regexp"
	"slices"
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

func (e *Expr) takes(param string, arg *Expr) bool {
	switch param {
	case "values", "dtype", "arg":
		return true // the function's own Safety looks at it
	case "na", "case", "regex":
		return arg.Sorts == SortBool
	case "start", "stop", "i", "n", "width", "decimals":
		return arg.Sorts.Within(SortInt | SortNone)
	case "lower", "upper":
		return arg.Sorts.Within(SortNumeric | SortNone)
	case "to_strip", "prefix", "suffix", "sub":
		return arg.Sorts == SortText
	case "pat":
		pattern, isText := arg.Text()
		regex := e.Arg("regex")
		if e.Is("str.startswith") || e.Is("str.endswith") || regex != nil && regex.Equal(False) {
			return arg.Sorts == SortText || arg.Name == "tuple" && listsTexts(arg)
		}
		return isText && pattern != "" && plainPattern.MatchString(pattern)
	}
	return false
}
