package python

import "strings"

// parser descends the grammar by recursion. Its methods are named after CPython's rules.
type parser struct {
	text     string
	tokens   []token
	comments []Span
	cursor
}

// cursor is all the state that backtracking restores.
type cursor struct {
	index int
	token token // tokens[index], the next one to consume
	end   int   // of the last consumed token that is not layout
	depth int
}

func newParser(l *lexer) *parser {
	if i := strings.IndexByte(l.text[l.pos:], 0); i >= 0 {
		fail(l.pos+i, "source code cannot contain null bytes")
	}
	l.run()
	return &parser{text: l.text, tokens: l.tokens, comments: l.comments, cursor: cursor{token: l.tokens[0]}}
}

// ParseExpr parses text as eval does. Spans index text.
func ParseExpr(text string) (Expr, error) {
	if len(text) > MaxCodeBytes {
		return nil, tooLarge("", "the expression", MaxCodeBytes)
	}
	if err := checkUTF8("", text); err != nil {
		return nil, err
	}
	var e Expr
	failed := try(func() {
		code := strings.TrimRight(text, " \t\f\r\n")
		p := newParser(&lexer{text: code, pos: len(code) - len(strings.TrimLeft(code, " \t\f\r\n"))})
		e = p.tupleOr(p.expression)
		p.expect(tokNewline)
		p.expect(tokEnd)
		checkDepth(e)
	})
	if failed != nil {
		return nil, errorAt("", text, failed.offset, failed.message)
	}
	return e, nil
}

// file parses all tokens as statements.
func (p *parser) file() []Stmt {
	body := p.statementsUntil(tokEnd)
	checkDepth(&Module{Body: body})
	return body
}

// checkDepth covers the chains that the parser builds in a loop, which descend does not see.
func checkDepth(root Node) {
	depth := 0
	var descend childVisitor
	descend = func(n Node) {
		if depth++; depth > MaxTreeDepth {
			failTooDeep(n.Range().Start)
		}
		descend.children(n)
		depth--
	}
	descend(root)
}

func failTooDeep(offset int) { failLimit(offset, "the code is nested too deeply", MaxTreeDepth) }

// descend guards the rules that recurse without a bracket or an indent. Pair it with ascend.
func (p *parser) descend() {
	if p.depth++; p.depth > MaxTreeDepth {
		failTooDeep(p.start())
	}
}

func (p *parser) ascend() { p.depth-- }

func (p *parser) at(kind tokenKind) bool { return p.token.kind == kind }

// atSoftKeyword tests for a word such as match, which is also a valid name.
func (p *parser) atSoftKeyword(word string) bool { return p.at(tokName) && p.spelling() == word }

// following is the kind of the token after the next one.
func (p *parser) following() tokenKind { return p.tokens[min(p.index+1, len(p.tokens)-1)].kind }

func (p *parser) start() int { return int(p.token.start) }

func (p *parser) spelling() string { return p.text[p.token.start:p.token.end] }

func (p *parser) next() token {
	consumed := p.token
	if consumed.kind > tokDedent {
		p.end = int(consumed.end)
	}
	if consumed.kind != tokEnd {
		p.index++
		p.token = p.tokens[p.index]
	}
	return consumed
}

// nextSpelling consumes a token and returns its text.
func (p *parser) nextSpelling() string {
	t := p.next()
	return p.text[t.start:t.end]
}

func (p *parser) accept(kind tokenKind) bool {
	if !p.at(kind) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(kind tokenKind) token {
	if !p.at(kind) {
		p.failExpected(kind.String())
	}
	return p.next()
}

func (p *parser) failExpected(wanted string) {
	found := p.token.kind.String()
	if p.at(tokName) || p.token.kind > tokMagic {
		found = "'" + p.spelling() + "'"
	}
	fail(p.start(), "expected %s, found %s", wanted, found)
}

func (p *parser) identifier() string {
	t := p.expect(tokName)
	return normalName(p.text[t.start:t.end])
}

// spanFrom ends with the last consumed token, so call it after parsing a node's parts.
func (p *parser) spanFrom(start int) Span { return Span{start, p.end} }

func (p *parser) exprFrom(start int) expr { return expr{Span: p.spanFrom(start)} }

func (p *parser) stmtFrom(start int) stmt { return stmt{p.spanFrom(start)} }

// listUntil parses items between commas, perhaps with a trailing one, and consumes the closer.
func (p *parser) listUntil(closer tokenKind, item func()) {
	for !p.at(closer) {
		item()
		if !p.accept(tokComma) {
			break
		}
	}
	if !p.accept(closer) {
		p.failExpected("',' or " + closer.String())
	}
}

// separated parses one or more items with a separator between them and none after.
func separated[T any](p *parser, separator tokenKind, item func() T) []T {
	items := []T{item()}
	for p.accept(separator) {
		items = append(items, item())
	}
	return items
}
