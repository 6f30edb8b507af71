package python

func (p *parser) statementsUntil(closer tokenKind) []Stmt {
	var body []Stmt
	for !p.accept(closer) {
		if s := p.compoundStatement(); s != nil {
			body = append(body, s)
		} else {
			body = p.simpleStatements(body)
		}
	}
	return body
}

// compoundStatement is nil when none starts here.
func (p *parser) compoundStatement() Stmt {
	kind := p.token.kind
	if kind == tokAsync {
		kind = p.following()
		if kind != tokDef && kind != tokFor && kind != tokWith {
			p.next()
			p.failExpected("'def', 'for' or 'with'")
		}
	}
	switch kind {
	case tokIndent:
		fail(p.start(), "unexpected indent")
	case tokIf:
		return p.ifStatement()
	case tokWhile:
		return p.whileStatement()
	case tokFor:
		return p.forStatement()
	case tokWith:
		return p.withStatement()
	case tokTry:
		return p.tryStatement()
	case tokAt, tokDef, tokClass:
		return p.definition()
	case tokName:
		if p.atMatchStatement() {
			return p.matchStatement()
		}
	}
	return nil
}

// block parses a colon and the statements that it introduces.
func (p *parser) block() []Stmt {
	p.expect(tokColon)
	if !p.accept(tokNewline) {
		return p.simpleStatements(nil)
	}
	p.expect(tokIndent)
	return p.statementsUntil(tokDedent)
}

// blockAfter parses an optional clause such as else.
func (p *parser) blockAfter(keyword tokenKind) []Stmt {
	if p.accept(keyword) {
		return p.block()
	}
	return nil
}

func (p *parser) ifStatement() Stmt {
	start := p.next().span().Start
	s := &If{Test: p.namedExpression(), Body: p.block()}
	if p.at(tokElif) {
		p.descend()
		s.Else = []Stmt{p.ifStatement()}
		p.ascend()
	} else {
		s.Else = p.blockAfter(tokElse)
	}
	s.Span = p.spanFrom(start)
	return s
}

func (p *parser) whileStatement() Stmt {
	start := p.next().span().Start
	s := &While{Test: p.namedExpression(), Body: p.block(), Else: p.blockAfter(tokElse)}
	s.Span = p.spanFrom(start)
	return s
}

func (p *parser) forStatement() Stmt {
	start := p.start()
	s := &For{Async: p.accept(tokAsync), Target: p.loopTarget(), Iter: p.starExpressions()}
	s.Body, s.Else = p.block(), p.blockAfter(tokElse)
	s.Span = p.spanFrom(start)
	return s
}

func (p *parser) withStatement() Stmt {
	start := p.start()
	s := &With{Async: p.accept(tokAsync)}
	p.next()
	s.Items, s.Body = p.withItems(), p.block()
	s.Span = p.spanFrom(start)
	return s
}

// withItems is the one rule that backtracks: in `with (a, b) as c` the parentheses prove to be a tuple.
func (p *parser) withItems() (items []*WithItem) {
	bare := func() { items = separated(p, tokComma, p.withItem) }
	before := p.cursor
	if !p.accept(tokLeftParen) {
		bare()
		return items
	}
	asGroup := try(func() {
		items = []*WithItem{p.withItem()}
		p.restOfList(tokRightParen, func() { items = append(items, p.withItem()) })
		if !p.at(tokColon) {
			p.failExpected("':'")
		}
	})
	if asGroup == nil {
		return items
	}
	p.cursor = before
	if asBare := try(bare); asBare != nil {
		// The reading that got further is the likelier intent.
		if asGroup.offset > asBare.offset {
			panic(asGroup)
		}
		panic(asBare)
	}
	return items
}

func (p *parser) withItem() *WithItem {
	start := p.start()
	item := &WithItem{Context: p.expression()}
	if p.accept(tokAs) {
		item.Target = p.starTarget()
	}
	item.Span = p.spanFrom(start)
	return item
}

func (p *parser) tryStatement() Stmt {
	start := p.next().span().Start
	s := &Try{Body: p.block()}
	s.Star = p.at(tokExcept) && p.following() == tokStar
	for p.at(tokExcept) {
		s.Handlers = append(s.Handlers, p.handler(s.Star))
	}
	if s.Handlers != nil {
		s.Else = p.blockAfter(tokElse)
	} else if !p.at(tokFinally) {
		p.failExpected("'except' or 'finally'")
	}
	s.Finally = p.blockAfter(tokFinally)
	s.Span = p.spanFrom(start)
	return s
}

func (p *parser) handler(star bool) *Handler {
	start := p.next().span().Start
	if p.accept(tokStar) != star {
		fail(start, "cannot have both 'except' and 'except*' on the same 'try'")
	}
	h := &Handler{}
	if star || !p.at(tokColon) {
		h.Type = p.expression()
		if p.accept(tokAs) {
			h.Name = p.identifier()
		} else if h.Type = p.restOfTuple(h.Type, p.expression); p.at(tokAs) {
			fail(h.Type.Range().Start, "several exception types need parentheses before 'as'")
		}
	}
	h.Body = p.block()
	h.Span = p.spanFrom(start)
	return h
}
