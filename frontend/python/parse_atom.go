package python

func (p *parser) atom() Expr {
	switch p.token.kind {
	case tokName:
		return p.name()
	case tokNumber:
		return p.number()
	case tokString, tokFStringStart:
		return p.stringLiterals()
	case tokNone:
		return p.singleton(NoneConstant)
	case tokTrue, tokFalse:
		return p.singleton(BoolConstant)
	case tokEllipsis:
		return p.singleton(EllipsisConstant)
	case tokLeftParen:
		return p.parenthesized()
	case tokLeftBracket:
		return p.list()
	case tokLeftBrace:
		return p.dictOrSet()
	}
	p.failExpected("an expression")
	return nil
}

func (p *parser) name() *Name {
	span := p.token.span()
	return &Name{expr{Span: span}, p.identifier()}
}

func (p *parser) singleton(kind ConstantKind) Expr {
	t := p.next()
	return &Constant{expr: expr{Span: t.span()}, Kind: kind, Bool: t.kind == tokTrue}
}

func (p *parser) parenthesized() Expr {
	start := p.next().span().Start
	if p.accept(tokRightParen) {
		return &Tuple{expr: p.exprFrom(start)}
	}
	if p.at(tokYield) {
		return p.closeGroup(start, p.yieldOrStarExpressions())
	}
	first := p.positionalArgument()
	if star, ok := first.(*Starred); ok && !p.atClause() {
		checkUnpacked(star.Value)
	}
	switch {
	case p.atClause():
		return p.comprehension(start, &Comprehension{Kind: GeneratorExp, Elt: first}, tokRightParen)
	case p.at(tokComma):
		elts := p.elementsAfter(first, tokRightParen)
		return &Tuple{p.exprFrom(start), elts}
	case isStarred(first):
		fail(first.Range().Start, "cannot use a starred expression here")
	}
	return p.closeGroup(start, first)
}

// checkUnpacked fails for what may follow * or ** in a comprehension, but binds too loosely for a display.
func checkUnpacked(e Expr) {
	loose := false
	switch e := e.(type) {
	case *Lambda, *IfExp, *BoolOp, *Compare:
		loose = true
	case *UnaryOp:
		loose = e.Op == "not"
	}
	if loose && e.Outer() == e.Range() {
		fail(e.Range().Start, "this expression needs parentheses to be unpacked")
	}
}

func (e *expr) setOuter(span Span) { e.outer = span }

func (p *parser) closeGroup(start int, inner Expr) Expr {
	p.expect(tokRightParen)
	inner.(interface{ setOuter(Span) }).setOuter(p.spanFrom(start))
	return inner
}

func (p *parser) list() Expr {
	start := p.next().span().Start
	if p.accept(tokRightBracket) {
		return &List{expr: p.exprFrom(start)}
	}
	first := p.starNamedExpression()
	if p.atClause() {
		return p.comprehension(start, &Comprehension{Kind: ListComp, Elt: first}, tokRightBracket)
	}
	elts := p.elementsAfter(first, tokRightBracket)
	return &List{p.exprFrom(start), elts}
}

func (p *parser) elementsAfter(first Expr, closer tokenKind) []Expr {
	elts := []Expr{first}
	p.restOfList(closer, func() { elts = append(elts, p.starNamedExpression()) })
	return elts
}

// restOfList is listUntil for a caller that has parsed the first item.
func (p *parser) restOfList(closer tokenKind, item func()) {
	if !p.accept(tokComma) && !p.at(closer) {
		p.failExpected("',' or " + closer.String())
	}
	p.listUntil(closer, item)
}

func (p *parser) dictOrSet() Expr {
	start := p.next().span().Start
	if p.accept(tokRightBrace) {
		return &Dict{expr: p.exprFrom(start)}
	}
	var key Expr
	if !p.accept(tokDoubleStar) {
		canBeKey := !p.at(tokStar) && !p.atWalrus()
		if key = p.starNamedExpression(); !canBeKey || !p.accept(tokColon) {
			return p.set(start, key)
		}
	}
	value := p.expression()
	if p.atClause() {
		return p.comprehension(start, &Comprehension{Kind: DictComp, Key: key, Elt: value}, tokRightBrace)
	}
	if key == nil {
		checkUnpacked(value)
	}
	d := &Dict{Keys: []Expr{key}, Values: []Expr{value}}
	p.restOfList(tokRightBrace, func() {
		key, value := p.dictEntry()
		d.Keys, d.Values = append(d.Keys, key), append(d.Values, value)
	})
	d.Span = p.spanFrom(start)
	return d
}

func (p *parser) dictEntry() (key, value Expr) {
	if p.accept(tokDoubleStar) {
		return nil, p.bitwiseOr()
	}
	key = p.expression()
	p.expect(tokColon)
	return key, p.expression()
}

func (p *parser) set(start int, first Expr) Expr {
	if p.atClause() {
		return p.comprehension(start, &Comprehension{Kind: SetComp, Elt: first}, tokRightBrace)
	}
	elts := p.elementsAfter(first, tokRightBrace)
	return &Set{p.exprFrom(start), elts}
}

// comprehension completes c, which has its element, with its clauses and its span.
func (p *parser) comprehension(start int, c *Comprehension, closer tokenKind) Expr {
	c.Clauses = p.clauses()
	p.expect(closer)
	c.Span = p.spanFrom(start)
	return c
}

func (p *parser) atClause() bool { return p.at(tokFor) || p.at(tokAsync) }

func (p *parser) clauses() []*Clause {
	var clauses []*Clause
	for p.atClause() {
		start := p.start()
		c := &Clause{Async: p.accept(tokAsync)}
		c.Target = p.loopTarget()
		c.Iter = p.disjunction()
		for p.accept(tokIf) {
			c.Ifs = append(c.Ifs, p.disjunction())
		}
		c.Span = p.spanFrom(start)
		clauses = append(clauses, c)
	}
	return clauses
}
