package layout

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
)

// statement builds a simple statement or the head of a compound one. It is nil for one that is never laid out.
func (b *builder) statement(stmt python.Stmt, end int) *piece {
	switch s := stmt.(type) {
	case *python.ExprStmt:
		if sum, ok := s.Value.(*python.BinOp); ok && looseness[sum.Op] >= looseness["+"] && sum.Op != "&" &&
			!isParenthesized(sum) {
			return b.value(sum)
		}
		return b.expr(s.Value)
	case *python.Assign:
		var parts []*piece
		for _, target := range s.Targets[:len(s.Targets)-1] {
			parts = append(parts, b.expr(target), word(" = "))
		}
		last := s.Targets[len(s.Targets)-1]
		return join(append(parts, b.assignment(last, " = ", s.Value))...)
	case *python.AugAssign:
		return b.assignment(s.Target, " "+s.Op+"= ", s.Value)
	case *python.AnnAssign:
		if s.Value != nil {
			return join(b.expr(s.Target), word(": "), b.assignment(s.Annotation, " = ", s.Value))
		}
	case *python.Return:
		if tuple, ok := s.Value.(*python.Tuple); ok {
			return join(word("return "), b.tuple(tuple, len(tuple.Elts) == 2))
		} else if s.Value != nil {
			return join(word("return "), b.value(s.Value))
		}
	case *python.Assert:
		test := join(word("assert "), b.value(s.Test))
		if s.Msg == nil {
			return test
		} else if b.need(s.Msg) == never {
			return join(test, word(", "), b.bare(s.Msg))
		}
		return join(test, word(", "), b.parenthesizedIfBroken(b.breaksWellInside(s.Msg), func() *piece {
			return b.bare(s.Msg)
		}))
	case *python.Raise:
		if s.Exc != nil && s.Cause == nil {
			return join(word("raise "), b.expr(s.Exc))
		}
	case *python.ImportFrom:
		if !b.hasComment(s.Names[0].Start) {
			return b.importFrom(s)
		}
	case *python.If:
		return join(word(when(b.doc.Text[s.Start] == 'e', "el")+"if "), b.test(s.Test), word(":"))
	case *python.While:
		return join(word("while "), b.test(s.Test), word(":"))
	case *python.For:
		return join(word(when(s.Async, "async ")+"for "), b.loopTarget(s.Target), word(" in "), b.value(s.Iter),
			word(":"))
	case *python.With:
		if only := s.Items[0]; len(s.Items) == 1 && only.Target != nil && !s.Async && b.need(only.Context) != ifSplit {
			return join(word("with "), b.bare(only.Context), word(" as "), b.expr(only.Target), word(":"))
		}
	case *python.FunctionDef:
		if s.TypeParams == nil && len(s.Params) > 0 {
			return b.signature(s, end)
		}
	}
	return nil
}

func (b *builder) test(e python.Expr) *piece {
	if _, ok := e.(*python.NamedExpr); ok && !b.keepsParentheses {
		return b.parenthesizedIfBroken(b.breaksWellInside(e), func() *piece { return b.bare(e) })
	}
	return b.value(e)
}

// assignment breaks the value rather than the target, if both can break.
func (b *builder) assignment(target python.Expr, operator string, value python.Expr) *piece {
	left := b.expr(target)
	_, isTuple := target.(*python.Tuple)
	_, isUnary := value.(*python.UnaryOp)
	if !isTuple && b.ownBrackets(target) == noBrackets || b.need(value) != ifHelps || isUnary ||
		b.mustKeepParentheses(value) {
		return join(left, word(operator), b.value(value))
	}
	right, start := b.bare(value), join(left, word(operator))
	if left.breaks {
		return join(start, right)
	}
	below := join(start, word("("), expanded(indented(tight, right), tight), word(")"))
	variants := []*piece{join(start, right), below, join(expanded(left), word(operator), right)}
	if python.Receiver(value) != nil {
		variants = slices.Insert(variants, 1, join(start, expanded(right)))
	}
	return choice(variants...)
}

func (b *builder) importFrom(s *python.ImportFrom) *piece {
	var items []item
	for _, alias := range s.Names {
		items = append(items, item{alias.Span, func() *piece {
			return word(alias.Name + when(alias.As != "",
				" as "+alias.As))
		}})
	}
	start := word(when(s.Lazy, "lazy ") + "from " + strings.Repeat(".", s.Level) + s.Module + " import ")
	return join(start, b.parenthesizedIfBroken(false, func() *piece {
		return b.commas(items, s.End, true)
	}))
}

func (b *builder) signature(s *python.FunctionDef, end int) *piece {
	items := b.parameters(s.Params)
	span := python.Span{Start: s.Start + strings.IndexByte(b.doc.Slice(s.Span), '('), End: end}
	parameters := b.within(nil, func() *piece {
		opening := b.endOfLine(items[0].Start)
		list := b.commas(items, span.End, true)
		if len(items) > 1 {
			list = group(list)
		}
		return join(word("("), indented(opening, tight, list), tight, word(")"))
	})
	if _, isGeneric := s.Returns.(*python.Subscript); isGeneric {
		parameters = join(parameters, word(" -> "), b.bare(s.Returns))
	} else if s.Returns != nil {
		parameters = join(parameters, word(" -> "), b.value(s.Returns))
	}
	return join(word(when(s.Async, "async ")+"def "+s.Name), group(parameters), word(":"))
}

// parameters lists them with the * and the / that part their kinds.
func (b *builder) parameters(params []*python.Param) (items []item) {
	for i, p := range params {
		if p.Kind == python.KeywordOnly && (i == 0 || params[i-1].Kind < python.VarPositional) {
			items = append(items, item{p.Span, func() *piece { return word("*") }})
		}
		span := p.Span
		if p.Default != nil {
			span.End = p.Default.Outer().End
		}
		items = append(items, item{span, func() *piece {
			parts := []*piece{word(when(p.Kind == python.VarPositional, "*") + when(p.Kind == python.VarKeyword,
				"**") + p.Name)}
			if p.Annotation != nil {
				parts = append(parts, word(": "), b.expr(p.Annotation))
			}
			if space := when(p.Annotation != nil, " "); p.Default != nil {
				parts = append(parts, word(space+"="+space), b.expr(p.Default))
			}
			return join(parts...)
		}})
		if p.Kind == python.PositionalOnly && (i == len(params)-1 || params[i+1].Kind != p.Kind) {
			span.End += strings.IndexByte(b.doc.Text[span.End:], '/') + 1
			items = append(items, item{span, func() *piece { return word("/") }})
		}
	}
	return items
}
