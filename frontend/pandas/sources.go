package pandas

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// extractor gathers the code that a function needs in order to run outside its script.
type extractor struct {
	*interpreter
	support []string
	bound   map[string]value
	failed  bool
}

// sourceOf returns an expression for a function of one argument and the statements that it needs, or "".
func (in *interpreter) sourceOf(f value, extra *call) (string, []string) {
	if in.udf != nil {
		return "", nil
	}
	x := &extractor{interpreter: in, bound: map[string]value{}}
	reads := len(in.reads)
	source := x.callee(f)
	if len(extra.values()) > 0 {
		args := []string{"_"}
		for _, arg := range slices.Concat(extra.positional, extra.keywords) {
			args = append(args, strings.TrimPrefix(arg.name+"=", "=")+x.literal(arg.value))
		}
		source = "lambda _: (" + source + ")(" + strings.Join(args, ", ") + ")"
	}
	if in.reads = in.reads[:reads]; x.failed || len(extra.spread) > 0 {
		return "", nil
	}
	return source, x.support
}

func (x *extractor) callee(v value) string {
	switch v := v.(type) {
	case *function:
		if v.body != nil {
			x.bind(v.name, v, v.scope)
			return v.name
		}
		x.needs(v.node, v.scope)
		return enclosed(v.scope.doc.Slice(v.node.Range()))
	case *method:
		return x.literal(v.receiver) + "." + v.name
	}
	return x.literal(v)
}

func enclosed(code string) string {
	if strings.ContainsAny(code, "\r\n") {
		return "(" + code + ")"
	}
	return code
}

func (x *extractor) add(statement string) {
	if !slices.Contains(x.support, statement) {
		x.support = append(x.support, statement)
	}
}

func (x *extractor) literal(v value) string {
	e := x.toExpr(v)
	if _, isPath := v.(filePath); e == nil || isPath {
		x.failed = true
		return ""
	}
	printer := &pycode.Printer{Library: func(dotted string) string {
		root, rest, _ := strings.Cut(dotted, ".")
		if root == "builtins" {
			return rest
		}
		x.bind(root, library(root), nil)
		return dotted
	}}
	code := printer.Print(e).At(pycode.Atom)
	x.failed = x.failed || printer.Err != nil
	return code
}

// needs binds the names that a piece of code takes from a scope.
func (x *extractor) needs(node python.Node, s *scope) {
	for _, name := range x.bindingsOf(node).free {
		if c := s.cell(name); c.value != nil {
			x.bind(name, c.value, s.owner(name))
		} else if !builtins[name] || s.module().shadowed != nil {
			x.failed = true
		}
	}
}

func (x *extractor) bind(name string, v value, owner *scope) {
	if known, ok := x.bound[name]; ok {
		x.failed = x.failed || !sameValue(known, v)
		return
	}
	x.bound[name] = v
	switch v := v.(type) {
	case library:
		x.add(importOf(string(v), name))
	case *function:
		code := v.scope.doc.Slice(v.node.Range())
		x.needs(v.node, v.scope)
		x.failed = x.failed || v.decorated || v.body != nil && v.name != name
		if v.body == nil {
			code = name + " = " + enclosed(code)
		} else if indent := v.scope.doc.Text[v.scope.doc.Line(v.node.Range().Start).Start:v.node.Range().Start]; indent != "" {
			code = "if True:\n" + indent + code // as it stands, since a text in it may span lines
		}
		x.add(strings.ReplaceAll(code, "\r\n", "\n"))
	case *data:
		definition, ok := owner.definitions[name].(*python.Assign)
		if !ok || v.kind != "pattern" || len(definition.Targets) > 1 || !python.IsName(definition.Targets[0]) {
			x.failed = true
			return
		}
		x.needs(definition, owner)
		x.add(owner.doc.Slice(definition.Range()))
	default:
		x.add(name + " = " + x.literal(v))
	}
}

func importOf(dotted, name string) string {
	outer, last := splitDotted(dotted)
	statement := "import " + dotted
	if outer != "" {
		statement = "from " + outer + " import " + last
	}
	if last != name {
		statement += " as " + name
	}
	if dotted == "urllib" {
		return "import urllib.parse"
	}
	return statement
}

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
}

// noSurroundings is what lies around code that is not in a file.
type noSurroundings struct{}

func (noSurroundings) Describe(catalog.Source) (*catalog.Table, error) { return nil, nil }
func (noSurroundings) Module(string) *python.Document                  { return nil }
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
	in := newInterpreter(doc, Options{Surroundings: noSurroundings{}, CopiesConstants: true}, own)
	in.ids, in.frozen = own.Size*MaxSteps, 1
	if refused := in.follow(func() {
		in.block(doc.Module.Body[:len(doc.Module.Body)-1])
		in.statement = &statementRun{node: last}
		f, args, err = in.useFunction(in.eval(last.Value), use)
	}); refused != nil {
		return nil, nil, errors.New(refused.Text)
	}
	if err == nil {
		f.Source, f.Support, plan.Size = use.Source, use.Support, own.Size
	}
	return f, args, err
}

func (in *interpreter) useFunction(function value, use FunctionUse) (f *pipeline.Func, args []*pipeline.Expr, err error) {
	nodes := len(in.plan.Nodes)
	var result value = scalar.None
	switch use.Over {
	case "cell":
		f, result = in.cellFunction(function, &call{}, use.Cell.TypeIn(use.Input))
		args = []*pipeline.Expr{use.Cell}
	case "rows":
		var given *row
		f, given, result = in.rowFunction(function, &call{}, &pipeline.Node{Schema: use.Input})
		args = given.cells.exprs
	case "series", "frame":
		if use.Over == "series" && len(use.Given) != 1 {
			return nil, nil, errors.New("a function of a Series is given one column")
		}
		f = in.groupFunction(function, &call{}, use.Input, use.Given, use.Over == "series")
	default:
		return nil, nil, fmt.Errorf("a function cannot be called on %q", use.Over)
	}
	if !f.Pure {
		f.Body = slices.Clone(in.plan.Nodes[nodes:])
	}
	if !staysInCell(in, result) {
		f.Pure, f.WholeRow = false, true
	}
	if len(in.plan.Nodes) > nodes && f.Param == nil || nodes > 0 {
		f.Pure, f.Body = false, nil // it reads tables that the plan does not hold
		if f.Param != nil {
			return nil, nil, errors.New("the support of a function of groups must not make tables or print")
		}
	}
	return f, args, nil
}
