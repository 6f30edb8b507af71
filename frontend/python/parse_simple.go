package python

import "strings"

// simpleStatements appends the statements of one logical line to body.
func (p *parser) simpleStatements(body []Stmt) []Stmt {
	body = append(body, p.simpleStatement())
	for p.accept(tokSemicolon) && !p.at(tokNewline) {
		body = append(body, p.simpleStatement())
	}
	p.expect(tokNewline)
	return body
}

func (p *parser) simpleStatement() Stmt {
	start := p.start()
	switch {
	case p.accept(tokPass):
		return &Pass{p.stmtFrom(start)}
	case p.accept(tokBreak):
		return &Break{p.stmtFrom(start)}
	case p.accept(tokContinue):
		return &Continue{p.stmtFrom(start)}
	case p.accept(tokReturn):
		return p.returnStatement(start)
	case p.accept(tokRaise):
		return p.raiseStatement(start)
	case p.accept(tokAssert):
		test, message := p.expression(), p.expressionAfter(tokComma)
		return &Assert{p.stmtFrom(start), test, message}
	case p.accept(tokDel):
		return p.deleteStatement(start)
	case p.accept(tokGlobal):
		names := separated(p, tokComma, p.identifier)
		return &Global{p.stmtFrom(start), names}
	case p.accept(tokNonlocal):
		names := separated(p, tokComma, p.identifier)
		return &Nonlocal{p.stmtFrom(start), names}
	case p.at(tokImport), p.at(tokFrom):
		return p.importStatement(start, false)
	case p.atSoftKeyword("lazy") && (p.following() == tokImport || p.following() == tokFrom):
		p.next()
		return p.importStatement(start, true)
	case p.atSoftKeyword("type") && p.following() == tokName:
		return p.typeAlias(start)
	case p.at(tokMagic):
		return p.magic(start, nil)
	}
	return p.assignmentOrExpression(start)
}

func (p *parser) returnStatement(start int) Stmt {
	var value Expr
	if p.atExpression() {
		value = p.starExpressions()
	}
	return &Return{p.stmtFrom(start), value}
}

func (p *parser) raiseStatement(start int) Stmt {
	var exception, cause Expr
	if p.atExpression() {
		exception, cause = p.expression(), p.expressionAfter(tokFrom)
	}
	return &Raise{p.stmtFrom(start), exception, cause}
}

func (p *parser) deleteStatement(start int) Stmt {
	targets := []Expr{p.starExpression()}
	for p.accept(tokComma) && p.atExpression() {
		targets = append(targets, p.starExpression())
	}
	for _, target := range targets {
		checkTarget(target, deleting)
	}
	return &Delete{p.stmtFrom(start), targets}
}

func (p *parser) importStatement(start int, lazy bool) Stmt {
	if p.next().kind == tokImport {
		names := separated(p, tokComma, func() *Alias { return p.alias(p.dottedName) })
		return &Import{p.stmtFrom(start), names, lazy}
	}
	s := &ImportFrom{Lazy: lazy}
	for p.at(tokDot) || p.at(tokEllipsis) {
		s.Level += len(p.nextSpelling())
	}
	if s.Level == 0 || !p.at(tokImport) {
		s.Module = p.dottedName()
	}
	if lazy && s.Level == 0 && s.Module == "__future__" {
		fail(start, "an import from __future__ cannot be lazy")
	}
	p.expect(tokImport)
	switch {
	case p.at(tokStar):
		s.Names = []*Alias{{Span: p.next().span(), Name: "*"}}
	case p.accept(tokLeftParen):
		s.Names = []*Alias{p.alias(p.identifier)}
		p.restOfList(tokRightParen, func() { s.Names = append(s.Names, p.alias(p.identifier)) })
	default:
		s.Names = separated(p, tokComma, func() *Alias { return p.alias(p.identifier) })
	}
	s.Span = p.spanFrom(start)
	return s
}

func (p *parser) dottedName() string { return strings.Join(separated(p, tokDot, p.identifier), ".") }

func (p *parser) alias(name func() string) *Alias {
	start := p.start()
	a := &Alias{Name: name()}
	if p.accept(tokAs) {
		a.As = p.identifier()
	}
	a.Span = p.spanFrom(start)
	return a
}

func (p *parser) typeAlias(start int) Stmt {
	p.next()
	name, typeParams := p.name(), p.typeParams()
	p.expect(tokAssign)
	value := p.expression()
	return &TypeAlias{p.stmtFrom(start), name, typeParams, value}
}

func (p *parser) assignmentOrExpression(start int) Stmt {
	first := p.yieldOrStarExpressions()
	switch p.token.kind {
	case tokAssign:
		return p.assignment(start, first)
	case tokAugAssign:
		checkSingleTarget(first, assigning)
		op := strings.TrimSuffix(p.nextSpelling(), "=")
		value := p.yieldOrStarExpressions()
		return &AugAssign{p.stmtFrom(start), first, op, value}
	case tokColon:
		checkSingleTarget(first, "annotate")
		p.next()
		s := &AnnAssign{Target: first, Annotation: p.expression()}
		if p.accept(tokAssign) {
			s.Value = p.yieldOrStarExpressions()
		}
		s.Span = p.spanFrom(start)
		return s
	}
	return &ExprStmt{stmt: p.stmtFrom(start), Value: first}
}

func (p *parser) assignment(start int, value Expr) Stmt {
	var targets []Expr
	for p.accept(tokAssign) {
		checkTarget(value, assigning)
		targets = append(targets, value)
		if p.at(tokMagic) {
			return p.magic(start, targets)
		}
		value = p.yieldOrStarExpressions()
	}
	return &Assign{p.stmtFrom(start), targets, value}
}
