package plantest

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

var lastID atomic.Int64

func newFunc(name string) *pipeline.Func {
	return &pipeline.Func{ID: int(lastID.Add(1)), Name: name, Pure: true}
}

// scope gives the names that the body of a function can read.
type scope map[string]*pipeline.Expr

func test(name string, args ...*pipeline.Expr) *pipeline.Expr {
	return pipeline.Py(name, pipeline.PyBool, args...)
}

func (s scope) read(node python.Expr) *pipeline.Expr {
	if value := literal(node); value != nil {
		return value
	}
	switch e := node.(type) {
	case *python.Name:
		return s[e.ID]
	case *python.IfExp:
		return pipeline.If(s.read(e.Test), s.read(e.Body), s.read(e.Else))
	case *python.BoolOp:
		a, b := s.read(e.Values[0]), s.read(e.Values[1])
		if e.Op == "and" {
			return pipeline.If(a, b, a)
		}
		return pipeline.If(a, a, b)
	case *python.UnaryOp:
		operand := s.read(e.Operand)
		if e.Op == "not" {
			return test("not", operand)
		}
		return pipeline.Py("neg", arithmeticSorts("-", operand, operand), operand)
	case *python.Compare:
		if e.Ops[0] == "is" {
			return test("is None", s.read(e.Left))
		}
		a, b := s.read(e.Left), s.read(e.Comparators[0])
		if e.Ops[0] != "in" && (a.PyTypes|b.PyTypes)&pipeline.PyOther != 0 {
			return pipeline.Py(e.Ops[0], pipeline.PyOther, a, b) // pd.NA compares as pd.NA
		}
		return test(e.Ops[0], a, b)
	case *python.BinOp:
		a, b := s.read(e.Left), s.read(e.Right)
		return pipeline.Py(e.Op, arithmeticSorts(e.Op, a, b), a, b)
	case *python.Call:
		return s.call(e)
	}
	panic(fmt.Sprintf("plantest: cannot read a %T in a function", node))
}

func arithmeticSorts(operator string, a, b *pipeline.Expr) pipeline.PyTypes {
	switch both := a.PyTypes | b.PyTypes; {
	case !both.Within(pipeline.PyNumeric | pipeline.PyBool):
		return pipeline.PyOther
	case operator == "/" || a.PyTypes == pipeline.PyFloat || b.PyTypes == pipeline.PyFloat:
		return pipeline.PyFloat
	case both.Within(pipeline.PyInt | pipeline.PyBool):
		return pipeline.PyInt
	}
	return pipeline.PyInt | pipeline.PyFloat
}

func (s scope) call(e *python.Call) *pipeline.Expr {
	first := s.read(e.Args[0])
	if method, ok := e.Func.(*python.Attribute); ok {
		if method.Attr == "isna" {
			return test("isna", first)
		}
		return test("."+method.Attr, s.read(method.Value), first)
	}
	switch name := e.Func.(*python.Name).ID; name {
	case "bool":
		return test("truth", first)
	case "isinstance":
		return test(name, first, pipeline.New(pipeline.Expr{Form: pipeline.Symbol, Name: "builtins." + e.Args[1].(*python.Name).ID}))
	case "max", "min":
		second := s.read(e.Args[1])
		return pipeline.Py(name, pipeline.EitherPyTypes(first, second), first, second)
	case "abs":
		return pipeline.Py(name, arithmeticSorts(name, first, first), first)
	default:
		pyTypes := map[string]pipeline.PyTypes{"float": pipeline.PyFloat, "int": pipeline.PyInt, "len": pipeline.PyInt, "str": pipeline.PyText}
		return pipeline.Py(name, pyTypes[name], first)
	}
}

func (s scope) readAll(source string) []*pipeline.Expr {
	var values []*pipeline.Expr
	for _, item := range parse(source + ",").(*python.Tuple).Elts {
		values = append(values, s.read(item))
	}
	return values
}

// Loop is a user's function that visits the rows of a group. Each field is a list in Python's syntax:
//
//	Vars = Init
//	for Over in group:
//	    Vars = Step
//	return Returns    # as the columns Outputs
type Loop struct {
	Over, Vars, Init, Step, Outputs, Returns string
}

// Source is a Python function of a group, which returns a tuple.
func (l Loop) Source() string {
	return fmt.Sprintf("def loop(group):\n %[2]s, = %[3]s,\n for %[1]s, in zip(*(group[c] for c in %[1]q.split(', '))):\n  %[2]s, = %[4]s,\n return %[5]s,\n",
		l.Over, l.Vars, l.Init, l.Step, l.Returns)
}

// variables binds the loop's variables to leaves of the given form.
func (s scope) variables(fold *pipeline.Fold, form pipeline.Form, pyTypes []pipeline.PyTypes) {
	for i, name := range fold.Names {
		s[name] = pipeline.New(pipeline.Expr{Form: form, Fold: fold, ID: i, PyTypes: pyTypes[i]})
	}
}

func (l Loop) aggregations(input *Table) []pipeline.Aggregation {
	f, over, inside := newFunc("loop"), Names(l.Over), scope{}
	for i, name := range over {
		inside[string(name)] = argument(i, input.Node.Schema.Type(name))
	}
	fold := &pipeline.Fold{ID: f.ID, Names: strings.Split(l.Vars, ", "), Init: scope{}.readAll(l.Init)}
	var pyTypes, before []pipeline.PyTypes
	for _, value := range fold.Init {
		pyTypes = append(pyTypes, value.PyTypes)
	}
	for !slices.Equal(pyTypes, before) {
		before = slices.Clone(pyTypes)
		inside.variables(fold, pipeline.State, pyTypes)
		fold.Step = inside.readAll(l.Step)
		for i, value := range fold.Step {
			pyTypes[i] = pyTypes[i].Union(value.PyTypes)
		}
	}
	input.body(f, over, func(group *Table) *Table {
		return group.Then(&ops.Reduce{Function: "loop", Expr: pipeline.ListOf(pipeline.Cols(over)...), Fold: fold})
	})
	after := scope{}
	after.variables(fold, pipeline.Folded, pyTypes)
	var outputs []pipeline.Aggregation
	for i, value := range after.readAll(l.Returns) {
		outputs = append(outputs, pipeline.Aggregation{Name: Names(l.Outputs)[i], Input: over[0], Func: f, Value: value})
	}
	return outputs
}
