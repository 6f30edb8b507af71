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
	first := p.starNamedExpression()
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
	d := &Dict{}
	entry := func() {
		key, value := p.dictEntry()
		d.Keys, d.Values = append(d.Keys, key), append(d.Values, value)
	}
	if p.at(tokRightBrace) || p.at(tokDoubleStar) {
		p.listUntil(tokRightBrace, entry)
		d.Span = p.spanFrom(start)
		return d
	}
	canBeKey := !p.at(tokStar) && !p.atWalrus()
	first := p.starNamedExpression()
	if !canBeKey || !p.accept(tokColon) {
		return p.set(start, first)
	}
	value := p.expression()
	if p.atClause() {
		return p.comprehension(start, &Comprehension{Kind: DictComp, Key: first, Elt: value}, tokRightBrace)
	}
	d.Keys, d.Values = []Expr{first}, []Expr{value}
	p.restOfList(tokRightBrace, entry)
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
	if isStarred(c.Elt) {
		fail(c.Elt.Range().Start, "iterable unpacking cannot be used in a comprehension")
	}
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
