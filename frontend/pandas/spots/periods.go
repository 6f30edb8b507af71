package spots

import (
	"regexp"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// The periods, as numpy names them. With "", a step may tell any two times apart.
const (
	day  = "D"
	hour = "h"
)

// period is the longest one within which the first call of a spot treats all times alike, or "".
// Only what stands in the call counts, so that no edit elsewhere can make the answer wrong.
func period(call *python.Call, step string) string {
	if len(call.Args) != 1 || len(call.Keywords) > 0 {
		return ""
	}
	if step == "dt.strftime" {
		return periodOfFormat(call.Args[0])
	}
	lambda, ok := call.Args[0].(*python.Lambda)
	if !ok || step != "apply" || len(lambda.Params) != 1 {
		return ""
	}
	return periodOfUses(lambda.Body, lambda.Params[0].Name)
}

var dateParts = words.Of(`year month day quarter week weekofyear dayofweek day_of_week dayofyear day_of_year days_in_month
	weekday isoweekday isocalendar day_name month_name toordinal date is_month_start is_month_end is_leap_year`)

// periodOfUses is the period that covers every use of a variable in some code.
func periodOfUses(code python.Expr, variable string) string {
	var periods []string
	ownerOf := func(code python.Expr) (attribute string, isOwn bool) {
		part, ok := code.(*python.Attribute)
		if !ok {
			return "", false
		}
		name, ok := part.Value.(*python.Name)
		return part.Attr, ok && name.ID == variable
	}
	python.Walk(code, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Call:
			if method, isOwn := ownerOf(n.Func); isOwn && method == "strftime" {
				periods = append(periods, period(n, "dt.strftime"))
				return false
			}
		case *python.Attribute:
			if part, isOwn := ownerOf(n); isOwn && dateParts[part] {
				periods = append(periods, day)
				return false
			} else if isOwn && part == "hour" {
				periods = append(periods, hour)
				return false
			}
		case *python.Name:
			if n.ID == variable {
				periods = append(periods, "")
			}
		}
		return true
	})
	return finest(periods)
}

var directive = regexp.MustCompile(`(?s)%[-#]?(.?)`)

func periodOfFormat(code python.Expr) string {
	format, ok := code.(*python.Constant)
	if !ok || format.Kind != python.TextConstant || format.Inexact {
		return ""
	}
	var periods []string
	for _, match := range directive.FindAllStringSubmatch(format.Text, -1) {
		switch letter := match[1]; {
		case letter != "" && strings.Contains("YymdebBhaAjUWVGuwFDC%", letter):
			periods = append(periods, day)
		case letter != "" && strings.Contains("HIp", letter):
			periods = append(periods, hour)
		default:
			return ""
		}
	}
	return finest(periods)
}

func finest(periods []string) (found string) {
	for _, p := range periods {
		if p == "" {
			return ""
		}
		if found != hour {
			found = p
		}
	}
	return found
}
