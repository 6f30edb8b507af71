package python

var startsExpression = [tokenKinds]bool{
	tokName: true, tokNumber: true, tokString: true, tokFStringStart: true, tokEllipsis: true,
	tokLeftParen: true, tokLeftBracket: true, tokLeftBrace: true, tokSign: true, tokTilde: true,
	tokStar: true, tokFalse: true, tokNone: true, tokTrue: true, tokNot: true, tokLambda: true,
	tokAwait: true,
}

// binaryPrecedence is zero for all but the left-associative binary operators.
var binaryPrecedence = [tokenKinds]int{
	tokPipe: 1, tokCaret: 2, tokAmpersand: 3, tokShift: 4, tokSign: 5,
	tokStar: 6, tokSlash: 6, tokDoubleSlash: 6, tokPercent: 6, tokAt: 6,
}

func (p *parser) atExpression() bool { return startsExpression[p.token.kind] }

// tupleOr parses one element, or a tuple of them without parentheses.
func (p *parser) tupleOr(element func() Expr) Expr { return p.restOfTuple(element(), element) }

// restOfTuple is tupleOr for a caller that has parsed the first element.
func (p *parser) restOfTuple(first Expr, element func() Expr) Expr {
	if !p.at(tokComma) {
		return first
	}
	elts := []Expr{first}
	for p.accept(tokComma) && p.atExpression() {
		elts = append(elts, element())
	}
	return &Tuple{p.exprFrom(first.Outer().Start), elts}
}

func (p *parser) yieldOrStarExpressions() Expr {
	start := p.start()
	if !p.accept(tokYield) {
		return p.starExpressions()
	}
	y := &Yield{From: p.accept(tokFrom)}
	if y.From {
		y.Value = p.expression()
	} else if p.atExpression() {
		y.Value = p.starExpressions()
	}
	y.Span = p.spanFrom(start)
	return y
}

func (p *parser) starExpressions() Expr { return p.tupleOr(p.starExpression) }

func (p *parser) starExpression() Expr {
	if p.at(tokStar) {
		return p.starred(p.bitwiseOr)
	}
	return p.expression()
}

func (p *parser) starNamedExpression() Expr {
	if p.at(tokStar) {
		return p.starred(p.bitwiseOr)
	}
	return p.namedExpression()
}

func (p *parser) starred(operand func() Expr) Expr {
	start := p.next().span().Start
	value := operand()
	return &Starred{p.exprFrom(start), value}
}

func (p *parser) atWalrus() bool { return p.at(tokName) && p.following() == tokWalrus }

func (p *parser) namedExpression() Expr {
	if !p.atWalrus() {
		return p.expression()
	}
	target := p.name()
	p.next()
	value := p.expression()
	return &NamedExpr{p.exprFrom(target.Start), target, value}
}

// expressionAfter parses an expression if the given token introduces one, and is nil otherwise.
func (p *parser) expressionAfter(kind tokenKind) Expr {
	if p.accept(kind) {
		return p.expression()
	}
	return nil
}

func (p *parser) expression() Expr {
	p.descend()
	e := p.lambdaOrConditional()
	p.ascend()
	return e
}

func (p *parser) lambdaOrConditional() Expr {
	start := p.start()
	if p.accept(tokLambda) {
		params := p.parameters(tokColon)
		body := p.expression()
		return &Lambda{p.exprFrom(start), params, body}
	}
	body := p.disjunction()
	if !p.accept(tokIf) {
		return body
	}
	test := p.disjunction()
	p.expect(tokElse)
	other := p.expression()
	return &IfExp{p.exprFrom(start), test, body, other}
}

func (p *parser) disjunction() Expr {
	first := p.conjunction()
	if !p.at(tokOr) {
		return first
	}
	return p.boolOp(first, p.conjunction)
}

func (p *parser) conjunction() Expr {
	first := p.inversion()
	if !p.at(tokAnd) {
		return first
	}
	return p.boolOp(first, p.inversion)
}

func (p *parser) boolOp(first Expr, operand func() Expr) Expr {
	kind, op := p.token.kind, p.spelling()
	values := []Expr{first}
	for p.accept(kind) {
		values = append(values, operand())
	}
	return &BoolOp{p.exprFrom(first.Outer().Start), op, values}
}

func (p *parser) inversion() Expr {
	if p.at(tokNot) {
		return p.unaryOp(p.inversion)
	}
	return p.comparison()
}

func (p *parser) unaryOp(operand func() Expr) Expr {
	start := p.start()
	op := p.nextSpelling()
	p.descend()
	value := operand()
	p.ascend()
	return &UnaryOp{p.exprFrom(start), op, value}
}

func (p *parser) comparison() Expr {
	start := p.start()
	left := p.bitwiseOr()
	var ops []string
	var comparators []Expr
	for op := p.comparisonOperator(); op != ""; op = p.comparisonOperator() {
		ops, comparators = append(ops, op), append(comparators, p.bitwiseOr())
	}
	if ops == nil {
		return left
	}
	return &Compare{p.exprFrom(start), left, ops, comparators}
}

// comparisonOperator consumes one, or returns "".
func (p *parser) comparisonOperator() string {
	switch p.token.kind {
	case tokComparison, tokIn:
		return p.nextSpelling()
	case tokNot:
		p.next()
		p.expect(tokIn)
		return "not in"
	case tokIs:
		p.next()
		if p.accept(tokNot) {
			return "is not"
		}
		return "is"
	}
	return ""
}

func (p *parser) bitwiseOr() Expr { return p.binaryAbove(0) }

func (p *parser) binaryAbove(floor int) Expr {
	start := p.start()
	left := p.factor()
	for {
		precedence := binaryPrecedence[p.token.kind]
		if precedence <= floor {
			return left
		}
		op := p.nextSpelling()
		right := p.binaryAbove(precedence)
		left = &BinOp{p.exprFrom(start), left, op, right}
	}
}

func (p *parser) factor() Expr {
	if p.at(tokSign) || p.at(tokTilde) {
		return p.unaryOp(p.factor)
	}
	start := p.start()
	awaited := p.accept(tokAwait)
	base := p.primary()
	if awaited {
		base = &Await{p.exprFrom(start), base}
	}
	if !p.accept(tokDoubleStar) {
		return base
	}
	p.descend()
	exponent := p.factor()
	p.ascend()
	return &BinOp{p.exprFrom(start), base, "**", exponent}
}

func (p *parser) primary() Expr {
	start := p.start()
	e := p.atom()
	for {
		switch p.token.kind {
		case tokDot:
			e = p.attribute(start, e)
		case tokLeftParen:
			args, keywords := p.arguments(true)
			e = &Call{p.exprFrom(start), e, args, keywords}
		case tokLeftBracket:
			index := p.slices()
			e = &Subscript{p.exprFrom(start), e, index}
		default:
			return e
		}
	}
}

func (p *parser) attribute(start int, value Expr) Expr {
	p.next()
	attr := p.identifier()
	return &Attribute{p.exprFrom(start), value, attr}
}

// arguments parses the parentheses of a call or of a class's bases; only a call takes a bare generator.
func (p *parser) arguments(isCall bool) (args []Expr, keywords []*Keyword) {
	open := p.next().span().Start
	unpackedMapping := false
	p.listUntil(tokRightParen, func() {
		switch start := p.start(); {
		case p.at(tokDoubleStar), p.at(tokName) && p.following() == tokAssign:
			keyword := p.keyword()
			keywords = append(keywords, keyword)
			unpackedMapping = unpackedMapping || keyword.Name == ""
		case unpackedMapping:
			fail(start, "positional argument follows keyword argument unpacking")
		case keywords != nil && !p.at(tokStar):
			fail(start, "positional argument follows keyword argument")
		default:
			arg := p.positionalArgument()
			if p.atClause() {
				clauses := p.clauses()
				if !isCall || args != nil || keywords != nil || !p.at(tokRightParen) {
					fail(start, "generator expression must be parenthesized")
				}
				span := Span{open, p.token.span().End}
				arg = &Comprehension{expr: expr{Span: span}, Kind: GeneratorExp, Elt: arg, Clauses: clauses}
			}
			args = append(args, arg)
		}
	})
	return args, keywords
}

func (p *parser) positionalArgument() Expr {
	if p.at(tokStar) {
		return p.starred(p.expression)
	}
	return p.namedExpression()
}

func (p *parser) keyword() *Keyword {
	start, name := p.start(), ""
	if !p.accept(tokDoubleStar) {
		name = p.identifier()
		p.next()
	}
	value := p.expression()
	return &Keyword{p.spanFrom(start), name, value}
}

func (p *parser) slices() Expr {
	p.next()
	start := p.start()
	index := p.slice()
	if isStarred(index) || p.at(tokComma) {
		elts := []Expr{index}
		for p.accept(tokComma) && !p.at(tokRightBracket) {
			elts = append(elts, p.slice())
		}
		index = &Tuple{p.exprFrom(start), elts}
	}
	p.expect(tokRightBracket)
	return index
}

func (p *parser) slice() Expr {
	if p.at(tokStar) {
		return p.starred(p.expression)
	}
	if p.atWalrus() {
		return p.namedExpression()
	}
	start := p.start()
	var low, high, step Expr
	if !p.at(tokColon) {
		low = p.expression()
	}
	if !p.accept(tokColon) {
		return low
	}
	if p.atExpression() {
		high = p.expression()
	}
	if p.accept(tokColon) && p.atExpression() {
		step = p.expression()
	}
	return &Slice{p.exprFrom(start), low, high, step}
}

func isStarred(e Expr) bool {
	_, ok := e.(*Starred)
	return ok
}
