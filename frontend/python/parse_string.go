package python

import (
	"sort"
	"strings"
)

// stringParts collects the pieces of adjacent literals, merging each run of text into one Constant.
type stringParts struct {
	values  []Expr
	run     []string
	runSpan Span
	inexact bool
}

func (s *stringParts) addText(span Span, text literalText) {
	if len(s.run) == 0 {
		s.runSpan.Start = span.Start
	}
	s.runSpan.End = span.End
	s.run = append(s.run, text.value)
	s.inexact = s.inexact || text.inexact
}

func (s *stringParts) takeText() *Constant {
	c := &Constant{expr: expr{Span: s.runSpan}, Kind: TextConstant, Text: strings.Join(s.run, ""), Inexact: s.inexact}
	s.run, s.inexact = s.run[:0], false
	return c
}

// finish ends the run of text and returns all pieces so far.
func (s *stringParts) finish() []Expr {
	if len(s.run) > 0 {
		if c := s.takeText(); c.Text != "" {
			s.values = append(s.values, c)
		}
	}
	return s.values
}

// stringLiterals parses one or more adjacent literals.
func (p *parser) stringLiterals() Expr {
	start := p.start()
	first, formatted := styleAt(p.text, start), false
	var parts stringParts
	for p.at(tokString) || p.at(tokFStringStart) {
		span := p.next().span()
		style := styleAt(p.text, span.Start)
		if style.bytes != first.bytes {
			fail(span.Start, "cannot mix bytes and text literals")
		}
		if style.template != first.template {
			fail(span.Start, "cannot mix t-strings and other literals")
		}
		if style.formatted {
			formatted = true
			p.fStringPieces(&parts, style)
			p.expect(tokFStringEnd)
			continue
		}
		parts.addText(span, decodeText(p.text, Span{style.bodyStart, span.End - len(style.quote)}, style))
	}
	if first.template {
		return &TemplateStr{p.exprFrom(start), parts.finish()}
	}
	if formatted {
		return &JoinedStr{p.exprFrom(start), parts.finish()}
	}
	c := parts.takeText()
	if first.bytes {
		c.Kind = BytesConstant
	}
	return c
}

func (p *parser) fStringPieces(parts *stringParts, style stringStyle) {
	for {
		switch p.token.kind {
		case tokFStringText:
			span := p.next().span()
			if text := decodeText(p.text, span, style); text.value != "" {
				parts.addText(span, text)
			}
		case tokLeftBrace:
			field := p.field(parts, style)
			parts.values = append(parts.finish(), field)
		default:
			return
		}
	}
}

// field parses a replacement field. It adds the text that {x=} prints to parts.
func (p *parser) field(parts *stringParts, style stringStyle) *FormattedValue {
	start := p.next().span().Start
	f := &FormattedValue{Value: p.yieldOrStarExpressions()}
	echoed := p.accept(tokAssign)
	if echoed {
		span := Span{start + 1, p.start()}
		echo := lineEndsAsLF.Replace(p.withoutComments(span))
		// Releases of CPython differ on whether escapes in the echo are resolved.
		parts.addText(span, literalText{echo, strings.Contains(echo, `\`)})
	}
	if p.accept(tokBang) {
		f.Conversion = p.conversion()
	}
	if specStart := p.start(); p.accept(tokColon) {
		var spec stringParts
		p.fStringPieces(&spec, style)
		f.Spec = &JoinedStr{p.exprFrom(specStart), spec.finish()}
	}
	if echoed && f.Conversion == 0 && f.Spec == nil {
		f.Conversion = 'r'
	}
	p.expect(tokRightBrace)
	f.Span = p.spanFrom(start)
	return f
}

func (p *parser) conversion() byte {
	afterBang := p.end
	name := normalName(p.spelling())
	if !p.at(tokName) || p.start() != afterBang || name != "s" && name != "r" && name != "a" {
		fail(afterBang, "f-string: expected 's', 'r' or 'a' right after '!'")
	}
	p.next()
	return name[0]
}

func (p *parser) withoutComments(span Span) string {
	var kept strings.Builder
	first := sort.Search(len(p.comments), func(i int) bool { return p.comments[i].Start >= span.Start })
	for _, comment := range p.comments[first:] {
		if comment.Start >= span.End {
			break
		}
		kept.WriteString(p.text[span.Start:comment.Start])
		span.Start = comment.End
	}
	kept.WriteString(p.text[span.Start:span.End])
	return kept.String()
}
