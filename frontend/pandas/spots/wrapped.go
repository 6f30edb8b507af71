package spots

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// This file judges the step that a rewrite has handed to a helper, as it reads now.

// These never start a spot, but a user may add them to one and leave it right.
var (
	plainMethods = words.Of("isna notna isnull notnull abs round fillna astype")
	parsers      = words.Of("to_datetime to_numeric")
)

// StepMisfit says why the body of a step no longer makes each result from one value of its parameter, or is "".
// With a unit, it must also treat all times of such a period alike.
func (f *Finder) StepMisfit(body python.Expr, parameter, unit string) string {
	var first python.Expr
	var firstStep string
	for code := body; !isVariable(code, parameter); {
		source, step, arguments := f.stepOf(code)
		switch {
		case step == unknownStep:
			return ""
		case source == nil || slices.ContainsFunc(arguments, func(n python.Node) bool { return reads(n, parameter) }):
			return "its step is no longer known to make each result from one value"
		}
		first, firstStep, code = code, step, source
	}
	if unit != day && unit != hour {
		return ""
	}
	if found := periodOfStep(first, firstStep); found != day && found != unit {
		return "its step may now tell apart the times of one " + map[string]string{day: "day", hour: "hour"}[unit]
	}
	return ""
}

// unknownStep is a call of a function that cannot be judged by its name.
const unknownStep = "?"

// stepOf takes the last step off some code. source is nil unless that works value by value.
func (f *Finder) stepOf(code python.Expr) (source python.Expr, step string, arguments []python.Node) {
	switch code := code.(type) {
	case *python.Subscript:
		if accessor, ok := code.Value.(*python.Attribute); ok && accessor.Attr == "str" {
			return accessor.Value, "str.get", []python.Node{code.Index}
		}
	case *python.Attribute:
		if accessor, ok := code.Value.(*python.Attribute); ok && accessor.Attr == "dt" {
			return accessor.Value, "dt." + code.Attr, nil
		}
	case *python.BinOp:
		if _, ok := code.Right.(*python.Constant); ok {
			return code.Left, "operator", nil
		}
	case *python.Call:
		return f.stepOfCall(code)
	}
	return nil, "", nil
}

func (f *Finder) stepOfCall(call *python.Call) (source python.Expr, step string, arguments []python.Node) {
	for _, arg := range call.Args {
		arguments = append(arguments, arg)
	}
	for _, keyword := range call.Keywords {
		arguments = append(arguments, keyword.Value)
	}
	library, isLibrary := f.Py.LibraryName(call.Func)
	method, isMethod := call.Func.(*python.Attribute)
	if len(call.Args) > 0 && (library == "pandas.to_datetime" || isMethod && parsers[method.Attr]) {
		return call.Args[0], "parse", arguments[1:]
	} else if !isMethod && !isLibrary {
		return nil, unknownStep, nil
	} else if !isMethod {
		return nil, "", nil
	}
	accessor, _ := method.Value.(*python.Attribute)
	switch {
	case accessor != nil && (accessorSteps[accessor.Attr+"."+method.Attr] || accessor.Attr == "dt"):
		return accessor.Value, accessor.Attr + "." + method.Attr, arguments
	case words.In(method.Attr, "apply map") && !slices.ContainsFunc(call.Args, isTextLiteral):
		return method.Value, "apply", arguments
	case method.Attr == "astype" && len(arguments) == 1,
		plainMethods[method.Attr] && len(call.Keywords) == 0 && !slices.ContainsFunc(call.Args, isComputed):
		return method.Value, method.Attr, arguments
	}
	return nil, "", nil
}

func periodOfStep(code python.Expr, step string) string {
	if part, ok := strings.CutPrefix(step, "dt."); ok && dateParts[part] {
		return day
	} else if step == "dt.hour" {
		return hour
	} else if call, ok := code.(*python.Call); ok {
		return period(call, step)
	}
	return ""
}

// HasEffectsIn reports whether a function that some code applies has been seen to have effects. On a column of
// unknown type even a method of the value may look like one, so such a run does not count.
func (f *Finder) HasEffectsIn(code python.Node) bool {
	return slices.ContainsFunc(f.links, func(l *link) bool {
		return l.obstacle == hasEffects && code.Range().Contains(l.code.Span) && l.run.Input != nil &&
			l.run.Input.TypeIn(l.run.Over.Schema).Kind != pipeline.Unknown
	})
}

func isComputed(code python.Expr) bool {
	_, isConstant := code.(*python.Constant)
	return !isConstant
}

func isVariable(code python.Node, variable string) bool {
	name, ok := code.(*python.Name)
	return ok && name.ID == variable
}

// reads reports whether code uses a variable of the scope around it.
func reads(code python.Node, variable string) (found bool) {
	python.Walk(code, func(n python.Node) bool {
		found = found || isVariable(n, variable)
		lambda, ok := n.(*python.Lambda)
		return !ok || !slices.ContainsFunc(lambda.Params, func(p *python.Param) bool { return p.Name == variable })
	})
	return found
}
