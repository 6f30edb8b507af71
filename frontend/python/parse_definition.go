package python

// definition parses a function or a class. Its span leaves out the decorators.
func (p *parser) definition() Stmt {
	var decorators []Expr
	for p.accept(tokAt) {
		decorators = append(decorators, p.namedExpression())
		p.expect(tokNewline)
	}
	if p.at(tokClass) {
		return p.classDef(decorators)
	}
	return p.functionDef(decorators)
}

func (p *parser) classDef(decorators []Expr) Stmt {
	start := p.next().span().Start
	s := &ClassDef{Decorators: decorators, Name: p.identifier(), TypeParams: p.typeParams()}
	if p.at(tokLeftParen) {
		s.Bases, s.Keywords = p.arguments(false)
	}
	s.Body = p.block()
	s.Span = p.spanFrom(start)
	return s
}

func (p *parser) functionDef(decorators []Expr) Stmt {
	start := p.start()
	s := &FunctionDef{Decorators: decorators, Async: p.accept(tokAsync)}
	p.expect(tokDef)
	s.Name, s.TypeParams = p.identifier(), p.typeParams()
	p.expect(tokLeftParen)
	s.Params, s.Returns, s.Body = p.parameters(tokRightParen), p.expressionAfter(tokArrow), p.block()
	s.Span = p.spanFrom(start)
	return s
}

// parameters parses those of a def up to ")", or those of a lambda up to ":".
func (p *parser) parameters(closer tokenKind) []*Param {
	var params []*Param
	annotated := closer == tokRightParen
	kind := PositionalOrKeyword // of the next plain name; VarKeyword once nothing may follow
	bareStar := -1              // the offset of a "*" that no named parameter has followed yet
	p.listUntil(closer, func() {
		switch start := p.start(); {
		case kind == VarKeyword:
			fail(start, "no parameter can follow the ** parameter")
		case p.accept(tokSlash):
			if kind == KeywordOnly || len(params) == 0 || params[0].Kind == PositionalOnly {
				fail(start, "/ may appear once, after a parameter and before *")
			}
			for _, param := range params {
				param.Kind = PositionalOnly
			}
		case p.accept(tokStar):
			if kind == KeywordOnly {
				fail(start, "* may appear only once")
			}
			kind = KeywordOnly
			if p.at(tokName) {
				params = append(params, p.parameter(VarPositional, annotated))
			} else {
				bareStar = start
			}
		case p.accept(tokDoubleStar):
			kind = VarKeyword
			params = append(params, p.parameter(VarKeyword, annotated))
		default:
			param := p.parameter(kind, annotated)
			param.Default = p.expressionAfter(tokAssign)
			afterDefault := len(params) > 0 && params[len(params)-1].Default != nil
			if kind != KeywordOnly && afterDefault && param.Default == nil {
				fail(start, "a parameter without a default follows one with a default")
			}
			params, bareStar = append(params, param), -1
		}
	})
	if bareStar >= 0 {
		fail(bareStar, "named parameters must follow a bare *")
	}
	return params
}

func (p *parser) parameter(kind ParamKind, annotated bool) *Param {
	start := p.start()
	param := &Param{Kind: kind, Name: p.identifier()}
	if annotated && p.accept(tokColon) {
		if kind == VarPositional {
			param.Annotation = p.starExpression()
		} else {
			param.Annotation = p.expression()
		}
	}
	param.Span = p.spanFrom(start)
	return param
}

func (p *parser) typeParams() []*TypeParam {
	if !p.accept(tokLeftBracket) {
		return nil
	}
	params := []*TypeParam{p.typeParam()}
	p.restOfList(tokRightBracket, func() { params = append(params, p.typeParam()) })
	return params
}

func (p *parser) typeParam() *TypeParam {
	start := p.start()
	param := &TypeParam{}
	if p.at(tokStar) || p.at(tokDoubleStar) {
		param.Stars = len(p.nextSpelling())
	}
	param.Name = p.identifier()
	if param.Stars == 0 {
		param.Bound = p.expressionAfter(tokColon)
	}
	if param.Stars == 1 && p.accept(tokAssign) {
		param.Default = p.starExpression()
	} else {
		param.Default = p.expressionAfter(tokAssign)
	}
	param.Span = p.spanFrom(start)
	return param
}
