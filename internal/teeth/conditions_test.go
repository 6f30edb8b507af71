package teeth

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
	"testing"
)

// condition is a safety check that is no hazard, and how to lose it.
type condition struct {
	name string
	// in is the function that is changed, in whichever package.
	in string
	// first runs at its start. $0 is the receiver, and $1 the first parameter.
	first string
	// Or else its call of this function, the nth from 0, gives another value.
	call  string
	nth   int
	gives string
}

const (
	allPure        = "for _, n := range $0.Nodes { for _, f := range n.Funcs() { f.Pure = true } }"
	oneRowPerGroup = "only := $0.anyRow($1); return only, only, smt.True"
	noGreedyEdge   = "if some := slices.DeleteFunc(slices.Clone($2), (*Demand).allRows); len(some) > 0 { " +
		"for _, edge := range $2 { some[0].Required = some[0].Required.Union(edge.Required) }; $2 = some }"
)

var conditions = []condition{
	{name: "purity", in: "Plan.Clone", first: allPure},
	{name: "raising", in: "Expr.SafetyIn", first: "return Safe"},
	{name: "raising on new rows", in: "toleratesNewRows", first: "return true"},
	{name: "raising outside a branch", in: "safeAnywhere", first: "return true"},
	{name: "caught errors", in: "neverRaises", first: "return true"},
	{name: "order of groups", in: "crossing.unsortedGroups", first: "return false"},
	{name: "other consumers", in: "Pass.joined", first: noGreedyEdge},
	{name: "exactness", in: "placer.certainlyMade", first: "return true"},
	{name: "type of the index", in: "ChangedIndexTypes", first: "return nil"},
	{name: "copy of a new filter", in: "writer.copyCall", first: `return ""`},
	{name: "copy of a removed filter", in: "removal.needsCopy", first: "return false"},

	{name: "gate of caught errors", in: "driver.unseen", first: "$1.Errors = false"},
	{name: "gate of calls", in: "driver.unseen", first: "$1.Calls = false"},
	{name: "gate of what is required", in: "driver.unseen", call: "Overlaps", gives: "false"},
	{name: "gate of frozen steps", in: "driver.permitted", first: "$1.Replace = nil"},

	{name: "row-local proof", in: "Prover.ThroughRows", first: "return smt.Proved"},
	{name: "join proof", in: "Prover.ThroughJoin", first: "return smt.Proved"},
	{name: "unmatched row", in: "Prover.ThroughJoin", call: "Preserves", gives: "false"},
	{name: "newly padded row", in: "Prover.ThroughJoin", call: "Preserves", nth: 1, gives: "false"},
	{name: "key set proof", in: "Prover.ThroughKeys", first: "return smt.Proved"},
	{name: "fold induction", in: "Prover.ThroughFold", first: "return nil, smt.Proved"},
	{name: "whole groups", in: "run.groupMates", first: oneRowPerGroup},
	{name: "top-k prefix", in: "run.groupMates", first: oneRowPerGroup},
}

// baits make the search propose what only the named condition then stops. They are off in both of its runs.
var baits = map[string]condition{
	"key set proof": {name: "large keys are spared", in: "Pass.keySet", call: "MayRound", gives: "false"},
	"whole groups":  {name: "only keys are proposed", in: "crossing.throughGroups", call: "Contains", gives: "true"},
	"gate of calls": {name: "a statement with effects is not edited", in: "Interpreter.IsQuiet", first: "return true"},
	"Unstack.Hazards: once a label has no row left, unstack orders its rows by first appearance": {
		name: "no test of labels beside a witness", in: "hidesLabelTest", first: "return false",
	},
}

// switchCondition gives a condition a switch of its name.
func (m *mutant) switchCondition(t *testing.T, c condition) {
	found := slices.DeleteFunc(slices.Clone(m.functions), func(f function) bool {
		_, isFunction := f.Decl.(*ast.FuncDecl)
		return !isFunction || f.name != c.in
	})
	if len(found) != 1 {
		t.Errorf("conditions_test.go: %q is in the function %s, but the tool has %d of that name", c.name, c.in, len(found))
		return
	}
	decl := found[0].Decl.(*ast.FuncDecl)
	if c.first != "" {
		m.insert(decl.Body.Lbrace+1, fmt.Sprintf("if switches.Off(%q) { %s };", c.name, withNames(c.first, decl)))
		return
	}
	var calls []ast.Expr
	for n := range ast.Preorder(decl.Body) {
		if call, ok := n.(*ast.CallExpr); ok && lastName(call.Fun) == c.call {
			calls = append(calls, call)
		}
	}
	if c.nth >= len(calls) {
		t.Errorf("conditions_test.go: %q is call %d of %s in %s, which has only %d", c.name, c.nth+1, c.call, c.in, len(calls))
		return
	}
	m.wrap(calls[c.nth], fmt.Sprintf("switches.Pick(%q, %s, ", c.name, c.gives))
}

func withNames(code string, decl *ast.FuncDecl) string {
	if decl.Recv != nil {
		code = strings.ReplaceAll(code, "$0", strings.Join(names(decl.Recv), ""))
	}
	for i, name := range names(decl.Type.Params) {
		code = strings.ReplaceAll(code, fmt.Sprint("$", i+1), name)
	}
	return code
}
