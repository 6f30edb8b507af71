package python

// atMatchStatement needs no backtracking, since no simple statement ends in a colon.
func (p *parser) atMatchStatement() bool {
	if !p.atSoftKeyword("match") {
		return false
	}
	end := p.index
	for p.tokens[end].kind != tokNewline {
		end++
	}
	return p.tokens[end-1].kind == tokColon
}

func (p *parser) matchStatement() Stmt {
	start := p.next().span().Start
	s := &Match{Subject: p.tupleOr(p.starNamedExpression)}
	if isStarred(s.Subject) {
		fail(s.Subject.Range().Start, "cannot use a starred expression here")
	}
	p.expect(tokColon)
	p.expect(tokNewline)
	p.expect(tokIndent)
	for !p.accept(tokDedent) {
		s.Cases = append(s.Cases, p.matchCase())
	}
	s.Span = p.spanFrom(start)
	return s
}

func (p *parser) matchCase() *MatchCase {
	if !p.atSoftKeyword("case") {
		p.failExpected("'case'")
	}
	start := p.next().span().Start
	c := &MatchCase{Pattern: p.openPattern()}
	if p.accept(tokIf) {
		c.Guard = p.namedExpression()
	}
	c.Body = p.block()
	c.Span = p.spanFrom(start)
	return c
}

// openPattern parses a case's pattern, which may be a sequence without brackets.
func (p *parser) openPattern() *Pattern {
	start := p.start()
	first := p.starOrPattern()
	if !p.at(tokComma) {
		return notStar(first)
	}
	patterns := []*Pattern{first}
	for p.accept(tokComma) && p.atExpression() {
		patterns = append(patterns, p.starOrPattern())
	}
	return &Pattern{Span: p.spanFrom(start), Kind: MatchSequence, Patterns: patterns}
}

func notStar(pattern *Pattern) *Pattern {
	if pattern.Kind == MatchStar {
		fail(pattern.Start, "a star pattern must be part of a sequence")
	}
	return pattern
}

func (p *parser) starOrPattern() *Pattern {
	start := p.start()
	if !p.accept(tokStar) {
		return p.pattern()
	}
	name := p.captureOrWildcard()
	return &Pattern{Span: p.spanFrom(start), Kind: MatchStar, Name: name}
}

func (p *parser) captureOrWildcard() string {
	if p.atSoftKeyword("_") {
		p.next()
		return ""
	}
	return p.identifier()
}

func (p *parser) capture() string {
	if p.atSoftKeyword("_") {
		fail(p.start(), "cannot use '_' as a target")
	}
	return p.identifier()
}

func (p *parser) pattern() *Pattern {
	start := p.start()
	alternatives := separated(p, tokPipe, p.closedPattern)
	pattern := alternatives[0]
	if len(alternatives) > 1 {
		pattern = &Pattern{Span: p.spanFrom(start), Kind: MatchOr, Patterns: alternatives}
	}
	if !p.accept(tokAs) {
		return pattern
	}
	name := p.capture()
	return &Pattern{Span: p.spanFrom(start), Kind: MatchAs, Name: name, Patterns: []*Pattern{pattern}}
}

func (p *parser) closedPattern() *Pattern {
	start := p.start()
	pattern := &Pattern{}
	switch {
	case p.atSoftKeyword("_"), p.at(tokName) && p.following() != tokDot && p.following() != tokLeftParen:
		pattern.Kind, pattern.Name = MatchAs, p.captureOrWildcard()
	case p.at(tokName):
		pattern.Kind, pattern.Value = MatchValue, p.nameOrAttribute()
		if p.accept(tokLeftParen) {
			p.classPattern(pattern)
		}
	case p.at(tokNone), p.at(tokTrue), p.at(tokFalse):
		pattern.Kind, pattern.Value = MatchSingleton, p.atom()
	case p.accept(tokLeftBrace):
		p.mappingPattern(pattern)
	case p.accept(tokLeftBracket):
		p.sequencePattern(pattern, tokRightBracket)
	case p.accept(tokLeftParen):
		p.sequencePattern(pattern, tokRightParen)
		if len(pattern.Patterns) == 1 && p.tokens[p.index-2].kind != tokComma {
			return notStar(pattern.Patterns[0])
		}
	default:
		pattern.Kind, pattern.Value = MatchValue, p.patternLiteral()
	}
	pattern.Span = p.spanFrom(start)
	return pattern
}

func (p *parser) nameOrAttribute() Expr {
	start := p.start()
	var e Expr = p.name()
	for p.at(tokDot) {
		e = p.attribute(start, e)
	}
	return e
}

func (p *parser) sequencePattern(pattern *Pattern, closer tokenKind) {
	pattern.Kind = MatchSequence
	p.listUntil(closer, func() { pattern.Patterns = append(pattern.Patterns, p.starOrPattern()) })
}

func (p *parser) classPattern(pattern *Pattern) {
	pattern.Kind = MatchClass
	p.listUntil(tokRightParen, func() {
		if p.at(tokName) && p.following() == tokAssign {
			pattern.Attrs = append(pattern.Attrs, p.identifier())
			p.next()
		} else if pattern.Attrs != nil {
			fail(p.start(), "positional patterns follow keyword patterns")
		}
		pattern.Patterns = append(pattern.Patterns, p.pattern())
	})
}

func (p *parser) mappingPattern(pattern *Pattern) {
	pattern.Kind = MatchMapping
	p.listUntil(tokRightBrace, func() {
		if pattern.Name != "" {
			p.failExpected("'}'")
		}
		if p.accept(tokDoubleStar) {
			pattern.Name = p.capture()
			return
		}
		if p.at(tokName) && p.following() == tokDot {
			pattern.Keys = append(pattern.Keys, p.nameOrAttribute())
		} else {
			pattern.Keys = append(pattern.Keys, p.patternLiteral())
		}
		p.expect(tokColon)
		pattern.Patterns = append(pattern.Patterns, p.pattern())
	})
}

func (p *parser) patternLiteral() Expr {
	switch p.token.kind {
	case tokString, tokFStringStart, tokNone, tokTrue, tokFalse:
		return p.atom()
	}
	start := p.start()
	sign := p.spelling()
	signed := p.accept(tokSign)
	if !p.at(tokNumber) {
		p.failExpected("a pattern")
	}
	first := p.number()
	var left Expr = first
	if signed {
		left = &UnaryOp{p.exprFrom(start), sign, first}
	}
	if !p.at(tokSign) {
		return left
	}
	op, second := p.nextSpelling(), p.number()
	if first.Kind == ImaginaryConstant || second.Kind != ImaginaryConstant {
		fail(start, "a complex literal needs a real part, then an imaginary part")
	}
	return &BinOp{p.exprFrom(start), left, op, second}
}
