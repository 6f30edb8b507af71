package layout

import (
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/python"
)

func isParenthesized(e python.Expr) bool { return e.Outer() != e.Range() }

// expr keeps the parentheses that the source has.
func (b *builder) expr(e python.Expr) *piece {
	if isParenthesized(e) {
		return join(b.leading(e.Outer().Start), b.inParentheses(e))
	}
	return b.bare(e)
}

func (b *builder) inParentheses(e python.Expr) *piece {
	return b.bracketed("()", e.Outer(), func() *piece { return b.bare(e) })
}

func (b *builder) bare(e python.Expr) *piece { return join(b.leading(e.Range().Start), b.form(e)) }

func (b *builder) form(e python.Expr) *piece {
	switch e := e.(type) {
	case *python.Attribute, *python.Call, *python.Subscript:
		if b.mayBreak() && isFluent(e) {
			return group(b.chain(e, true))
		}
		return b.chain(e, false)
	case *python.BinOp, *python.BoolOp, *python.Compare:
		return b.unit(b.operation(flattened(e, nil)))
	case *python.UnaryOp:
		return b.unary(e)
	case *python.IfExp:
		return b.unit(b.conditional(e))
	case *python.Lambda:
		return join(b.lambdaHead(e), b.lambdaBody(e.Body))
	case *python.List:
		return b.list("[]", e.Span, e.Elts)
	case *python.Set:
		return b.list("{}", e.Span, e.Elts)
	case *python.Tuple:
		return b.tuple(e, false)
	case *python.Dict:
		return b.display("{}", e.Span, b.entries(e))
	case *python.Comprehension:
		brackets := b.doc.Text[e.Start:e.Start+1] + b.doc.Text[e.End-1:e.End]
		return b.bracketed(brackets, e.Span, func() *piece { return group(b.comprehension(e)) })
	case *python.Slice:
		return b.slice(e)
	case *python.Starred:
		return join(word("*"), b.expr(e.Value))
	case *python.NamedExpr:
		return join(group(b.expr(e.Target), b.gap(spaced)), word(":= "), b.expr(e.Value))
	case *python.Await:
		return join(word("await "), b.expr(e.Value))
	case *python.Yield:
		if e.Value == nil {
			return word("yield")
		}
		return join(word("yield "+when(e.From, "from ")), b.value(e.Value))
	}
	return b.literal(e)
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

var (
	simpleText = regexp.MustCompile(`^[bfr]?("[^"'\n]*"|'[^"'\n]*')$`)
	wholeText  = regexp.MustCompile(`^\w*["'].*["']$`)
)

// literal writes a name, a number or a text.
func (b *builder) literal(e python.Expr) *piece {
	code := b.doc.Slice(e.Range())
	if constant, ok := e.(*python.Constant); ok && constant.Kind == python.FloatConstant {
		return word(strings.Replace(code, "e+", "e", 1))
	}
	if b.Quote != 0 && simpleText.MatchString(code) {
		return word(strings.NewReplacer(`"`, string(b.Quote), `'`, string(b.Quote)).Replace(code))
	}
	var parts []*piece
	for _, part := range b.adjacentTexts(e) {
		parts = append(parts, newline, word(part))
	}
	if parts != nil {
		return join(parts[1:]...)
	}
	return word(code)
}

// adjacentTexts lists the lines of a text that is written as several, or is nil.
func (b *builder) adjacentTexts(e python.Expr) (parts []string) {
	code := b.doc.Slice(e.Range())
	if !strings.Contains(code, "\n") || strings.Contains(code, `"""`) || strings.Contains(code, "'''") {
		return nil
	}
	for line := range strings.Lines(code) {
		if parts = append(parts, strings.TrimSpace(line)); !wholeText.MatchString(parts[len(parts)-1]) {
			return nil
		}
	}
	return parts
}

// endsInBracket reports whether a line may break between some code and a dot.
func endsInBracket(e python.Expr) bool {
	_, isAttribute := e.(*python.Attribute)
	return isParenthesized(e) || python.Receiver(e) != nil && !isAttribute
}

// isFluent reports whether a chain is long enough to give each method a line.
func isFluent(e python.Expr) bool {
	dots := 0
	for ; python.Receiver(e) != nil; e = python.Receiver(e) {
		if _, ok := e.(*python.Attribute); ok && endsInBracket(python.Receiver(e)) {
			dots++
		}
		if isParenthesized(python.Receiver(e)) {
			break
		}
	}
	return dots > 1
}

func (b *builder) chain(e python.Expr, fluent bool) *piece {
	var start, gap *piece
	from := python.Receiver(e)
	if python.Receiver(from) != nil && !isParenthesized(from) {
		start = b.chain(from, fluent)
	} else {
		start = b.expr(from)
	}
	opening, _ := b.next(from.Outer().End)
	brackets := python.Span{Start: opening, End: e.Range().End}
	switch e := e.(type) {
	case *python.Call:
		return join(start, b.arguments(e, brackets))
	case *python.Subscript:
		return join(start, b.bracketed("[]", brackets, func() *piece {
			if tuple, ok := e.Index.(*python.Tuple); ok && !b.ownsParentheses(tuple) {
				return join(b.leading(tuple.Start), b.index(tuple))
			}
			return b.expr(e.Index)
		}))
	}
	if fluent && endsInBracket(from) {
		gap = tight
	}
	name, _ := b.next(opening + 1)
	return join(start, b.gapBefore(opening, gap), word("."+b.doc.Text[name:brackets.End]))
}

func (b *builder) index(tuple *python.Tuple) *piece {
	if len(tuple.Elts) == 1 {
		return join(b.expr(tuple.Elts[0]), word(when(strings.HasSuffix(b.doc.Slice(tuple.Span), ","), ",")))
	}
	return group(b.commas(b.itemsOf(tuple.Elts), tuple.End, false))
}

func (b *builder) arguments(call *python.Call, span python.Span) *piece {
	items := b.itemsOf(call.Args)
	for _, keyword := range call.Keywords {
		items = append(items, item{keyword.Span, func() *piece {
			if keyword.Name == "" {
				return join(word("**"), b.expr(keyword.Value))
			}
			return join(word(keyword.Name+"="), b.expr(keyword.Value))
		}})
	}
	if len(items) == 0 {
		return word("()")
	}
	slices.SortFunc(items, func(a, b item) int { return a.Start - b.Start })
	if len(items) == 1 && len(call.Args) == 1 {
		if generator, ok := call.Args[0].(*python.Comprehension); ok && generator.Span == span {
			return b.bracketed("()", span, func() *piece { return group(b.comprehension(generator)) })
		}
		// A text of several lines stays next to the parentheses if it stands there.
		if only := call.Args[0]; b.isLongText(only) &&
			only.Range() == (python.Span{Start: span.Start + 1, End: span.End - 1}) {
			return join(word("("), b.literal(only), word(")"))
		}
	}
	return b.bracketed("()", span, func() *piece { return group(b.commas(items, span.End, false)) })
}

// isLongText reports whether code is one text that spans lines.
func (b *builder) isLongText(e python.Expr) bool {
	switch e.(type) {
	case *python.Constant, *python.JoinedStr, *python.TemplateStr:
		return strings.ContainsAny(b.doc.Slice(e.Range()), "\r\n") && b.adjacentTexts(e) == nil
	}
	return false
}

// minPacked is the length from which a list of literals may fill its lines.
const minPacked = 6

func (b *builder) list(brackets string, span python.Span, elements []python.Expr) *piece {
	if len(elements) < minPacked || b.hasComment(span.End) || slices.ContainsFunc(elements, func(e python.Expr) bool {
		_, isLiteral := e.(*python.Constant)
		return !isLiteral
	}) || !b.packsLists() {
		return b.display(brackets, span, b.itemsOf(elements))
	}
	return b.bracketed(brackets, span, func() *piece {
		parts := []*piece{b.expr(elements[0])}
		for _, e := range elements[1:] {
			parts = append(parts, word(","), group(spaced, b.expr(e)))
		}
		return join(append(parts, ifBroken(","))...)
	})
}

func (b *builder) ownsParentheses(tuple *python.Tuple) bool {
	return len(tuple.Elts) == 0 || tuple.Elts[0].Outer().Start > tuple.Start
}

func (b *builder) tuple(tuple *python.Tuple, lazily bool) *piece {
	switch {
	case len(tuple.Elts) == 1:
		return b.bracketed("()", tuple.Span, func() *piece { return join(b.expr(tuple.Elts[0]), word(",")) })
	case b.ownsParentheses(tuple):
		return b.display("()", tuple.Span, b.itemsOf(tuple.Elts))
	}
	return b.parenthesizedIfBroken(lazily, func() *piece { return b.commas(b.itemsOf(tuple.Elts), tuple.End, false) })
}

func (b *builder) entries(dict *python.Dict) (items []item) {
	for i, key := range dict.Keys {
		value := dict.Values[i]
		if key == nil {
			items = append(items, item{value.Outer(), func() *piece { return group(word("**"), b.expr(value)) }})
			continue
		}
		items = append(items, item{python.Span{Start: key.Outer().Start, End: value.Outer().End}, func() *piece {
			return group(b.expr(key), word(": "), b.expr(value))
		}})
	}
	return items
}

func (b *builder) comprehension(c *python.Comprehension) *piece {
	var parts []*piece
	switch {
	case c.Key != nil:
		parts = append(parts, group(b.expr(c.Key)), word(": "), b.expr(c.Elt))
	case c.Kind == python.DictComp:
		parts = append(parts, word("**"), b.expr(c.Elt))
	default:
		parts = append(parts, group(b.expr(c.Elt)))
	}
	for _, clause := range c.Clauses {
		parts = append(parts, b.gapBefore(clause.Target.Outer().Start, spaced), word(when(clause.Async,
			"async ")+"for "),
			b.loopTarget(clause.Target), word(" in "), b.expr(clause.Iter))
		for _, test := range clause.Ifs {
			parts = append(parts, b.gapBefore(test.Outer().Start, spaced), word("if "), b.expr(test))
		}
	}
	return join(append(parts, b.trailing(c.End))...)
}

func (b *builder) loopTarget(target python.Expr) *piece {
	tuple, ok := target.(*python.Tuple)
	if !ok || len(tuple.Elts) < 2 || b.ownsParentheses(tuple) {
		return b.expr(target)
	}
	var parts []*piece
	for _, e := range tuple.Elts {
		parts = append(parts, word(", "), b.expr(e))
	}
	return join(parts[1:]...)
}

func (b *builder) slice(s *python.Slice) *piece {
	space := when(slices.ContainsFunc([]python.Expr{s.Lower, s.Upper, s.Step}, func(e python.Expr) bool {
		for unary, ok := e.(*python.UnaryOp); ok && unary.Op != "not"; unary, ok = e.(*python.UnaryOp) {
			e = unary.Operand
		}
		_, isLiteral := e.(*python.Constant)
		return e != nil && !isLiteral && !python.IsName(e)
	}), " ")
	var parts []*piece
	if s.Lower != nil {
		parts = append(parts, b.expr(s.Lower), word(space))
	}
	if parts = append(parts, word(":")); s.Upper != nil {
		parts = append(parts, word(space), b.expr(s.Upper))
	}
	if s.Step != nil {
		parts = append(parts, word(when(s.Upper != nil, space)+":"+space), b.expr(s.Step))
	}
	return join(parts...)
}

func (b *builder) unary(e *python.UnaryOp) *piece {
	if power, ok := e.Operand.(*python.BinOp); ok && power.Op == "**" {
		return join(word(e.Op+when(e.Op == "not", " ")), b.inParentheses(power))
	}
	return join(word(e.Op+when(e.Op == "not", " ")), b.expr(e.Operand))
}

func (b *builder) conditional(e *python.IfExp) *piece {
	start := join(b.expr(e.Body), b.gapBefore(e.Test.Outer().Start, b.gap(spaced)), word("if "), b.expr(e.Test),
		b.gapBefore(e.Else.Outer().Start, b.gap(spaced)), word("else "))
	if next, ok := e.Else.(*python.IfExp); ok && !isParenthesized(next) {
		return join(start, b.conditional(next))
	}
	return join(start, b.unit(b.expr(e.Else)))
}

func (b *builder) lambdaHead(e *python.Lambda) *piece {
	parts := []*piece{word("lambda")}
	for i, parameter := range b.parameters(e.Params) {
		parts = append(parts, word(when(i > 0, ",")+" "), parameter.build())
	}
	return join(append(parts, word(": "))...)
}

func (b *builder) lambdaBody(body python.Expr) *piece {
	need := b.need(body)
	switch {
	case b.mustKeepParentheses(body):
		return b.inParentheses(body)
	case need != ifSplit && python.Receiver(body) != nil && b.ownBrackets(body) != noBrackets:
		code := b.bare(body)
		if code.breaks {
			return join(force, choice(code, expanded(code), onOwnLines(code)))
		}
		return choice(code, expanded(code), onOwnLines(code))
	case need != ifSplit && b.ownBrackets(body) != noBrackets:
		return b.expr(body)
	}
	return b.parenthesizedIfBroken(false, func() *piece { return b.bare(body) })
}
