package python

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-python/gpython/ast"
	gpython "github.com/go-python/gpython/parser"
	"github.com/go-python/gpython/py"
)

// randomExpression ignores precedence, so that the parsers must work it out. Some results are invalid.
func randomExpression(random *rand.Rand, depth int) string {
	pick := func(options string) string {
		split := strings.Split(options, ";")
		return split[random.IntN(len(split))]
	}
	if depth == 0 {
		return pick("a;b;c;d")
	}
	operator := pick("+;-;*;/;//;%;**;<<;>>;&;|;^;and;or;<;<=;>;>=;==;!=;in;not in;is;is not")
	form := pick("_ O _;_ O _;_ O _;_ O _;-_;+_;~_;not _;(_);_ if _ else _;_.x;_[_];f(_, _)")
	parts := strings.Split(strings.Replace(form, "O", operator, 1), "_")
	for i := range parts[1:] {
		parts[i] += randomExpression(random, random.IntN(depth))
	}
	return strings.Join(parts, "")
}

// grouping spells our tree with every node in brackets.
func grouping(e Expr) string {
	switch e := e.(type) {
	case *Name:
		return e.ID
	case *BinOp:
		return group(e.Op, grouping, e.Left, e.Right)
	case *BoolOp:
		return group(e.Op, grouping, e.Values...)
	case *UnaryOp:
		return group(e.Op, grouping, e.Operand)
	case *Compare:
		return group(strings.Join(e.Ops, ","), grouping, append([]Expr{e.Left}, e.Comparators...)...)
	case *IfExp:
		return group("if", grouping, e.Test, e.Body, e.Else)
	case *Attribute:
		return group("."+e.Attr, grouping, e.Value)
	case *Subscript:
		return group("index", grouping, e.Value, e.Index)
	case *Call:
		return group("call", grouping, append([]Expr{e.Func}, e.Args...)...)
	}
	panic(fmt.Sprintf("unexpected %T", e))
}

var gpythonOperators = map[any]string{
	ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Modulo: "%",
	ast.Pow: "**", ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^",
	ast.And: "and", ast.Or: "or", ast.Not: "not", ast.UAdd: "+", ast.USub: "-", ast.Invert: "~",
	ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
	ast.In: "in", ast.NotIn: "not in", ast.Is: "is", ast.IsNot: "is not",
}

func gpythonGrouping(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Name:
		return string(e.Id)
	case *ast.BinOp:
		return group(gpythonOperators[e.Op], gpythonGrouping, e.Left, e.Right)
	case *ast.BoolOp:
		return group(gpythonOperators[e.Op], gpythonGrouping, e.Values...)
	case *ast.UnaryOp:
		return group(gpythonOperators[e.Op], gpythonGrouping, e.Operand)
	case *ast.Compare:
		var ops []string
		for _, op := range e.Ops {
			ops = append(ops, gpythonOperators[op])
		}
		return group(strings.Join(ops, ","), gpythonGrouping, append([]ast.Expr{e.Left}, e.Comparators...)...)
	case *ast.IfExp:
		return group("if", gpythonGrouping, e.Test, e.Body, e.Orelse)
	case *ast.Attribute:
		return group("."+string(e.Attr), gpythonGrouping, e.Value)
	case *ast.Subscript:
		return group("index", gpythonGrouping, e.Value, e.Slice.(*ast.Index).Value)
	case *ast.Call:
		return group("call", gpythonGrouping, append([]ast.Expr{e.Func}, e.Args...)...)
	}
	panic(fmt.Sprintf("unexpected %T", e))
}

func group[T any](op string, spell func(T) string, operands ...T) string {
	for _, operand := range operands {
		op += " " + spell(operand)
	}
	return "[" + op + "]"
}

func TestExpressionsGroupAsInGpython(t *testing.T) {
	const count = 10_000
	random := rand.New(rand.NewPCG(1, 2))
	valid := 0
	for range count {
		source := randomExpression(random, 6)
		got, want := "invalid", "invalid"
		if e, err := ParseExpr(source); err == nil {
			got = grouping(e)
			valid++
		}
		if tree, err := gpython.ParseString(source, py.EvalMode); err == nil {
			want = gpythonGrouping(tree.(*ast.Expression).Body)
		}
		if got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", source, got, want)
		}
	}
	if valid < count/2 {
		t.Errorf("only %d of %d expressions are valid", valid, count)
	}
	t.Logf("compared %d expressions, of which %d are valid", count, valid)
}
