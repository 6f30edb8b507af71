// Package helpercalls finds the calls of helpers around code that has been edited since, so that the helper is no
// longer known to give what pandas would. It also says how to put the plain form back.
//
// The tests are those that admit a rewrite, without the costs. They read the run that the script has had anyway.
package helpercalls

import (
	"bytes"
	"slices"

	"magicpush/frontend/pandas/rowloops"
	"magicpush/frontend/pandas/spots"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/symtable"
)

// Stale is one such call.
type Stale struct {
	Call *python.Call
	// Why says what the helper does not allow for.
	Why string
	// ByEffects is set when that rests on the run, and so on what the script's callers give it.
	ByEffects bool

	helper *pycode.Helper
	// name is the code that means the helper, and arguments starts with the table.
	name      python.Expr
	arguments []python.Expr
	// piped is set for table.pipe(helper, ...).
	piped bool
	// isPrivate is set when no other file may use that name.
	isPrivate bool
}

// Name is that of the helper.
func (c *Stale) Name() string { return c.helper.Name }

// Offset is where the call names it.
func (c *Stale) Offset() int { return c.name.Range().Start }

// helperValue is a helper as a value of the script.
type helperValue interface {
	With(*pycode.Helper) *pycode.Helper
}

var (
	applyRows, iterRows = pycode.ApplyRows[0], pycode.IterRows[0]
	perDistinct         = pycode.PerDistinct[0]
	// argumentCounts has the helpers that are judged.
	argumentCounts = map[*pycode.Helper]int{applyRows: 2, iterRows: 1, perDistinct: 2, pycode.PerPeriod: 3}
)

// MayBeIn reports whether a file names a helper that is judged, without parsing it.
func MayBeIn(data []byte) bool {
	for helper := range argumentCounts {
		if bytes.Contains(data, []byte(helper.Name)) {
			return true
		}
	}
	return false
}

// FindStale lists them for a script that has run, the outer before the inner.
func FindStale(run *spots.Finder, facts rowloops.Facts, othersMayName func(string) bool) (found []*Stale) {
	rows := rowloops.NewJudge(run.Doc, facts)
	python.Walk(run.Doc.Module, func(n python.Node) bool {
		call, ok := n.(*python.Call)
		if !ok {
			return true
		}
		if c := callOfHelper(run.Py, run.Doc, call); c != nil {
			if c.judge(run, rows); c.Why != "" {
				name, isName := c.name.(*python.Name)
				c.isPrivate, found = isName && !othersMayName(name.ID), append(found, c)
			}
		}
		return true
	})
	return found
}

// callOfHelper takes a call apart, or gives nil if it is none of a helper that is judged.
func callOfHelper(py *interp.Interpreter, doc *python.Document, call *python.Call) *Stale {
	name, arguments := call.Func, call.Args
	method, piped := name.(*python.Attribute)
	if piped = piped && method.Attr == "pipe" && len(arguments) > 0; piped {
		name, arguments = arguments[0], slices.Concat([]python.Expr{method.Value}, arguments[1:])
	}
	value, ok := py.Member(name).(helperValue)
	if !ok || slices.ContainsFunc(arguments, python.IsStarred) {
		return nil
	}
	if variable, ok := name.(*python.Name); ok && symtable.BindingsOf(doc.Module, variable.ID) > 1 {
		return nil
	}
	for family, count := range argumentCounts {
		if variant := value.With(family); variant != nil && len(arguments) == count &&
			(family == applyRows || len(call.Keywords) == 0) {
			return &Stale{Call: call, helper: variant, name: name, arguments: arguments, piped: piped}
		}
	}
	return nil
}

func (c *Stale) judge(run *spots.Finder, rows *rowloops.Judge) {
	switch c.helper.Name {
	case applyRows.Name:
		c.Why = rows.OfApplyRows(c.Call, c.arguments[0], c.arguments[1], c.helper)
	case iterRows.Name:
		c.Why = rows.OfIterRows(c.Call, c.helper)
	default:
		body, parameter := bodyOf(run, c.step())
		if body == nil {
			return
		}
		var unit string
		if text, ok := c.arguments[1].(*python.Constant); ok {
			unit = text.Text
		}
		if c.Why = run.StepMisfit(body, parameter, unit); c.Why == "" && run.HasEffectsIn(body) {
			c.Why, c.ByEffects = "its function may now have an effect, which equal rows would not repeat", true
		}
	}
}

func (c *Stale) step() python.Expr { return c.arguments[len(c.arguments)-1] }

// bodyOf is the one expression of a step, which is a lambda or a function of the script. It may be nil.
func bodyOf(run *spots.Finder, step python.Expr) (body python.Expr, parameter string) {
	var function python.Node = step
	if doc, definition := run.Py.DefinitionOf(step); doc == run.Doc {
		function = definition
	}
	switch function := function.(type) {
	case *python.Lambda:
		if len(function.Params) == 1 {
			return function.Body, function.Params[0].Name
		}
	case *python.FunctionDef:
		if result, ok := function.Body[0].(*python.Return); ok && len(function.Params) == 1 {
			return result.Value, function.Params[0].Name
		}
	}
	return nil, ""
}
