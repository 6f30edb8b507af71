package pandas

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// FunctionUse is a function that a plan gives as source, and what it is called on.
type FunctionUse struct {
	// Source is an expression for the function once the statements in Support have run.
	Source  string
	Support []string
	// Over is "cell", "rows", "series" for a group's Series or "frame" for a group's frame.
	Over  string
	Input *pipeline.Schema
	// Cell is the column that a function of cells is applied to.
	Cell *pipeline.Expr
	// Given lists the columns of a group, or is nil for all.
	Given []pipeline.Name
	// A function of a SQL query is over pipeline.Cells, pipeline.Served or "table". These are as in pipeline.Func.
	Takes     []string
	Returns   string
	Immutable bool
}

// noSurroundings is what lies around code that is not in a file.
type noSurroundings struct{}

func (noSurroundings) Describe(catalog.Source) (*catalog.Table, error) { return nil, nil }

func (noSurroundings) Module(string) *python.Document { return nil }

func (noSurroundings) Parameter(string, string) (*catalog.Table, bool) { return nil, false }

// Function reads a function from its source for use in a plan. It also returns the arguments of its Apply.
func Function(plan *pipeline.Plan, use FunctionUse) (f *pipeline.Func, args []*pipeline.Expr, err error) {
	doc, err := python.Parse("the function", []byte(strings.Join(use.Support, "\n")+"\n("+use.Source+"\n)\n"))
	if err != nil {
		return nil, nil, err
	}
	last, isExpression := doc.Module.Body[len(doc.Module.Body)-1].(*python.ExprStmt)
	if _, err := python.ParseExpr("(" + use.Source + "\n)"); err != nil || !isExpression {
		return nil, nil, errors.New("the source of a function must be one expression")
	}
	// Its own plan keeps what Support does out of the caller's.
	own := &pipeline.Plan{Size: plan.Size + 1}
	an := newAnalyzer(doc, Options{Surroundings: noSurroundings{}}, own)
	an.Py = interp.New(doc, an, interp.Options{Module: an.Surroundings.Module, CopiesConstants: true, ReadOnly: true, LastID: own.Size * interp.MaxSteps})
	if refused := an.Py.Follow(func() {
		f, args, err = an.useFunction(an.Py.EvalAfter(doc.Module.Body[:len(doc.Module.Body)-1], last), use)
	}); refused != nil {
		return nil, nil, errors.New(refused.Why)
	}
	if err == nil {
		if use.Immutable && !f.Pure {
			f = vouched(f)
		}
		f.Takes, f.Returns, f.Immutable = use.Takes, use.Returns, use.Immutable
		f.Source, f.Support, plan.Size = use.Source, use.Support, own.Size
	}
	return f, args, err
}

func (an *analyzer) useFunction(function interp.Value, use FunctionUse) (f *pipeline.Func, args []*pipeline.Expr, err error) {
	nodes := len(an.Plan.Nodes)
	var result interp.Value = scalar.None
	switch use.Over {
	case "cell":
		f, result = an.cellFunction(function, &interp.Call{}, use.Cell.TypeIn(use.Input))
		args = []*pipeline.Expr{use.Cell}
	case "rows":
		var given *row
		f, given, result = an.rowFunction(function, &interp.Call{}, &pipeline.Node{Schema: use.Input})
		args = given.cells.exprs
	case pipeline.Cells:
		f = an.functionOfCells(function, use.Takes)
	case pipeline.Served:
		f = &pipeline.Func{ID: an.Py.NextID()}
	case "table":
		f = an.groupFunction(function, &interp.Call{}, use.Input.Renumbered(), nil, false)
	case "series", "frame":
		if use.Over == "series" && len(use.Given) != 1 {
			return nil, nil, errors.New("a function of a Series is given one column")
		}
		f = an.groupFunction(function, &interp.Call{}, use.Input, use.Given, use.Over == "series")
	default:
		return nil, nil, fmt.Errorf("a function cannot be called on %q", use.Over)
	}
	if !f.Pure {
		f.Body = slices.Clone(an.Plan.Nodes[nodes:])
	}
	if !staysInCell(an, result) {
		f.Pure, f.WholeRow = false, true
	}
	if len(an.Plan.Nodes) > nodes && f.Param == nil || nodes > 0 {
		f.Pure, f.Body = false, nil // it reads tables that the plan does not hold
		if f.Param != nil {
			return nil, nil, errors.New("the support of a function of groups must not make tables or print")
		}
	}
	return f, args, nil
}
