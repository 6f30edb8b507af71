package layout

import (
	"slices"

	"magicpush/frontend/python"
)

// How loosely code holds together. A line breaks at the loosest operators first.
const (
	dotted      = 1
	inverted    = 3
	compared    = 10
	logical     = 11
	conditioned = 12
)

var looseness = map[string]int{
	"**": 2, "*": 4, "@": 4, "/": 4, "//": 4, "%": 4, "+": 5, "-": 5, "<<": 6, ">>": 6, "&": 7, "^": 8, "|": 9,
	"and": logical, "or": logical,
}

// operand is a term of a run of operators, with the one before it.
type operand struct {
	python.Expr
	operator string
}

func (o operand) looseness() int {
	if level, ok := looseness[o.operator]; ok {
		return level
	}
	return compared
}

// operands are those of one operation, or nil for other code.
func operands(e python.Expr) (all []operand) {
	switch e := e.(type) {
	case *python.BinOp:
		return []operand{{e.Left, ""}, {e.Right, e.Op}}
	case *python.BoolOp:
		for _, value := range e.Values {
			all = append(all, operand{value, e.Op})
		}
	case *python.Compare:
		all = []operand{{e.Left, ""}}
		for i, value := range e.Comparators {
			all = append(all, operand{value, e.Ops[i]})
		}
	}
	return all
}

// flattened appends the terms of an operation and of those in it that have no parentheses.
func flattened(e python.Expr, run []operand) []operand {
	for _, o := range operands(e) {
		if at := len(run); operands(o.Expr) != nil && !isParenthesized(o.Expr) {
			run = flattened(o.Expr, run)
			run[at].operator = o.operator
		} else {
			run = append(run, o)
		}
	}
	return run
}

func (b *builder) operation(run []operand) *piece {
	loosest := slices.MaxFunc(run[1:], func(a, b operand) int { return a.looseness() - b.looseness() }).looseness()
	var parts []*piece
	start := 0
	for i := 1; i <= len(run); i++ {
		if i < len(run) && run[i].looseness() != loosest {
			continue
		}
		if i-start == 1 {
			parts = append(parts, b.expr(run[start].Expr))
		} else {
			parts = append(parts, b.unit(b.operation(run[start:i])))
		}
		if start = i; i == len(run) {
			break
		}
		if next := run[i]; next.operator == "**" && isSimple(run[i-1].Expr) && isSimple(next.Expr) {
			parts = append(parts, word("**"))
		} else {
			parts = append(parts, b.gapBefore(next.Outer().Start, b.gap(spaced)), word(next.operator+" "))
		}
	}
	return join(parts...)
}

// isSimple reports whether ** needs no space beside some code.
func isSimple(e python.Expr) bool {
	switch inner := e.(type) {
	case *python.UnaryOp:
		return !isParenthesized(e) && inner.Op != "not" && isSimple(inner.Operand)
	case *python.Constant:
		return !isParenthesized(e) && inner.Kind != python.TextConstant && inner.Kind != python.BytesConstant
	}
	return !isParenthesized(e) && python.IsDotted(e)
}
