package layout

import (
	"magicpush/frontend/python"
)

// need is when the value of a statement gets parentheses.
type need uint8

const (
	never   need = iota
	ifSplit      // whenever it takes several lines
	ifHelps      // only if it then fits
)

func (b *builder) need(e python.Expr) need {
	inner := python.Receiver(e)
	switch e := e.(type) {
	case *python.UnaryOp:
		inner = e.Operand
	case *python.Await:
		inner = e.Value
	case *python.Yield:
		inner = e.Value
	case *python.Lambda, *python.IfExp, *python.NamedExpr, *python.Starred:
		return ifSplit
	}
	switch terms := operands(e); {
	case terms != nil && b.isLongText(terms[0].Expr) && b.brackets(terms[1].Expr) != noBrackets:
		return never
	case terms != nil, isFluent(e), inner == nil && b.ownBrackets(e) == noBrackets && b.adjacentTexts(e) != nil:
		return ifSplit
	case inner != nil && !isParenthesized(inner):
		return b.need(inner)
	case inner != nil, b.isLongText(e), b.ownBrackets(e) != noBrackets:
		return never
	}
	if _, isTuple := e.(*python.Tuple); isTuple {
		return never
	}
	return ifHelps
}

// mustKeepParentheses reports whether those of a value are more than layout.
func (b *builder) mustKeepParentheses(e python.Expr) bool {
	switch e.(type) {
	case *python.NamedExpr, *python.Yield:
		return isParenthesized(e)
	}
	return isParenthesized(e) && (b.keepsParentheses || b.hasComment(e.Range().Start))
}

// value writes the last expression of a statement, with parentheses only if its lines need them.
func (b *builder) value(e python.Expr) *piece {
	bare := func() *piece { return b.bare(e) }
	switch need := b.need(e); {
	case b.mustKeepParentheses(e):
		return b.inParentheses(e)
	case b.mayBreak() || need == never:
		return bare()
	case need == ifHelps:
		whole := &piece{}
		*whole = *compose(isRescued, nil, b.within(whole, bare))
		return whole
	}
	if lambda, ok := e.(*python.Lambda); ok {
		return b.parenthesizedIfBroken(false, func() *piece {
			return join(b.lambdaHead(lambda), compose(isRoomy, nil, b.lambdaBody(lambda.Body)))
		})
	}
	return b.parenthesizedIfBroken(b.breaksWellInside(e), bare)
}

// bracketing is how some code ends.
type bracketing uint8

const (
	noBrackets bracketing = iota
	emptyBrackets
	fullBrackets
)

func (b *builder) brackets(e python.Expr) bracketing {
	if isParenthesized(e) {
		return fullBrackets
	}
	return b.ownBrackets(e)
}

func (b *builder) ownBrackets(e python.Expr) bracketing {
	items := 1
	switch e := e.(type) {
	case *python.Comprehension, *python.Subscript, *python.Set:
	case *python.List:
		items = len(e.Elts)
	case *python.Dict:
		items = len(e.Keys)
	case *python.Call:
		items = len(e.Args) + len(e.Keywords)
	case *python.Tuple:
		if items = len(e.Elts); !b.ownsParentheses(e) {
			return noBrackets
		}
	default:
		return noBrackets
	}
	if items == 0 {
		return emptyBrackets
	}
	return fullBrackets
}

// outline is what stands outside all brackets of an expression.
type outline struct {
	*builder
	// loosest is the level of its loosest operators, of which there are count.
	loosest, count int
	hasBrackets    bool
	// first is nil if it starts with an operator or a keyword.
	first, last python.Expr
	started     bool
}

// breaksWellInside reports whether an expression had better break at its own brackets than at its operators.
func (b *builder) breaksWellInside(e python.Expr) bool {
	o := &outline{builder: b}
	o.descend(e)
	opens := func(end python.Expr) bool {
		_, isSubscript := end.(*python.Subscript)
		return end != nil && !isSubscript && b.brackets(end) == fullBrackets
	}
	return o.hasBrackets && o.count <= 1 && (o.loosest <= dotted || opens(o.last) || opens(o.first))
}

func (o *outline) meet(level, count int) {
	if level > o.loosest {
		o.loosest, o.count = level, 0
	}
	if level == o.loosest {
		o.count += count
	}
}

func (o *outline) visit(e python.Expr) {
	if o.last = e; isParenthesized(e) {
		o.hasBrackets = true
	} else {
		o.descend(e)
	}
	if !o.started {
		o.first, o.started = e, true
	}
}

func (o *outline) descend(e python.Expr) {
	o.hasBrackets = o.hasBrackets || o.ownBrackets(e) != noBrackets
	if from := python.Receiver(e); from != nil {
		o.visit(from)
		if _, ok := e.(*python.Attribute); ok && o.brackets(from) != noBrackets {
			o.meet(dotted, 1)
		}
		o.last = e
		return
	}
	if terms := operands(e); terms != nil {
		o.meet(terms[1].looseness(), len(terms)-1)
		for _, term := range terms {
			o.visit(term.Expr)
		}
	}
	switch e := e.(type) {
	case *python.IfExp:
		o.meet(conditioned, 2)
	case *python.UnaryOp:
		if o.started = true; e.Op == "~" {
			o.meet(inverted, 1)
		}
		o.visit(e.Operand)
	case *python.Await:
		o.started = true
		o.visit(e.Value)
	case *python.NamedExpr:
		o.visit(e.Target)
		o.visit(e.Value)
	}
}
