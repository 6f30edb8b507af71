package layout

import (
	"regexp"
	"strings"

	"magicpush/frontend/python"
)

// builder turns one statement into pieces. It must meet the code in source order, since it hands out the comments.
type builder struct {
	Style
	doc *python.Document
	// comments are those of the statement that have no place yet.
	comments []python.Span
	// inBrackets is set where a line may break. Elsewhere it may while optional, if there is one, is broken.
	inBrackets bool
	optional   *piece
	// keepsParentheses leaves them around a value, whose comments may need them.
	keepsParentheses bool
	// packsLists fills the lines of a long list of literals.
	packsLists func() bool
}

// within builds code that stands between brackets, or between the optional parentheses of a group.
func (b *builder) within(optional *piece, build func() *piece) *piece {
	inBrackets, outer := b.inBrackets, b.optional
	b.inBrackets, b.optional = optional == nil, optional
	defer func() { b.inBrackets, b.optional = inBrackets, outer }()
	return build()
}

func (b *builder) mayBreak() bool { return b.inBrackets || b.optional != nil }

// gap is a place that breaks only between parentheses.
func (b *builder) gap(gap *piece) *piece {
	switch {
	case b.inBrackets:
		return gap
	case b.optional != nil:
		return compose(isIfBroken, b.optional, gap, word(gap.text))
	}
	return word(gap.text)
}

// unit is a group that counts only between parentheses.
func (b *builder) unit(parts ...*piece) *piece {
	if b.mayBreak() {
		return compose(isGroup, b.optional, parts...)
	}
	return join(parts...)
}

// bracketed builds the code in a span that starts and ends with a bracket.
func (b *builder) bracketed(brackets string, span python.Span, content func() *piece) *piece {
	first, _ := b.next(span.Start + 1)
	inner := b.within(nil, func() *piece {
		return group(indented(b.endOfLine(first), tight, content(), b.trailing(span.End)), tight)
	})
	if b.optional != nil {
		inner = compose(isRoomy, b.optional, inner)
	}
	return join(word(brackets[:1]), inner, word(brackets[1:]))
}

// parenthesizedIfBroken gives code parentheses if it does not fit. With lazily, its own brackets break first.
func (b *builder) parenthesizedIfBroken(lazily bool, content func() *piece) *piece {
	whole, optional := &piece{}, (*piece)(nil)
	if lazily {
		optional = whole
	}
	*whole = *group(ifBroken("("), compose(isIndented, whole, tight, b.within(optional, content)), tight, ifBroken(")"))
	return whole
}

// item is an element of a list with commas.
type item struct {
	python.Span
	build func() *piece
}

func (b *builder) itemsOf(exprs []python.Expr) (items []item) {
	for _, e := range exprs {
		items = append(items, item{e.Outer(), func() *piece { return b.expr(e) }})
	}
	return items
}

// commas joins items that end before an offset. A comma behind the last gives each a line.
func (b *builder) commas(items []item, end int, commaAfterOne bool) *piece {
	var parts []*piece
	for i, item := range items {
		if i > 0 {
			parts = append(parts, word(","), b.endOfLine(item.Start), spaced)
		}
		parts = append(parts, b.leading(item.Start), item.build())
	}
	at, next := b.next(items[len(items)-1].End)
	isMagic := next == ',' && at < end && !b.SkipsMagicComma
	if isMagic || commaAfterOne || len(items) > 1 {
		parts = append(parts, ifBroken(","))
	}
	if isMagic {
		parts = append(parts, force)
	}
	return join(append(parts, b.trailing(end))...)
}

func (b *builder) display(brackets string, span python.Span, items []item) *piece {
	if len(items) == 0 && b.hasComment(span.End) {
		return join(word(brackets[:1]), indented(b.trailing(span.End)), newline, word(brackets[1:]))
	} else if len(items) == 0 {
		return word(brackets)
	}
	return b.bracketed(brackets, span, func() *piece { return b.commas(items, span.End, false) })
}

// next finds the first character of code from an offset on.
func (b *builder) next(offset int) (int, byte) {
	for text := b.doc.Text; offset < len(text); offset++ {
		if text[offset] == '#' {
			offset = b.doc.Line(offset).End
		} else if !strings.ContainsRune(" \t\f\r\n\\", rune(text[offset])) {
			return offset, text[offset]
		}
	}
	return len(b.doc.Text), 0
}

func (b *builder) hasComment(before int) bool {
	return len(b.comments) > 0 && b.comments[0].Start < before
}

func (b *builder) takeComment() string {
	defer func() { b.comments = b.comments[1:] }()
	return strings.TrimRight(b.doc.Slice(b.comments[0]), " \t")
}

// endOfLine takes the comment that ends a line of code before an offset. A gap must follow.
func (b *builder) endOfLine(before int) *piece {
	if !b.hasComment(before) || startsLine(b.doc, b.comments[0].Start) {
		return nil
	}
	return join(remark(b.takeComment()), force)
}

// leading takes the comments above the code at an offset.
func (b *builder) leading(offset int) *piece {
	var parts []*piece
	for b.hasComment(offset) {
		parts = append(parts, &piece{kind: isPragma, text: b.takeComment()}, newline)
	}
	return join(parts...)
}

// trailing takes the comments between some code and an offset. A gap must follow.
func (b *builder) trailing(before int) *piece {
	parts := []*piece{b.endOfLine(before)}
	for b.hasComment(before) {
		parts = append(parts, newline, &piece{kind: isPragma, text: b.takeComment()})
	}
	return join(parts...)
}

// gapBefore is a gap, which may be nil, or else the comments before an offset and a new line.
func (b *builder) gapBefore(offset int, gap *piece) *piece {
	if b.hasComment(offset) {
		return join(b.trailing(offset), newline)
	}
	return gap
}

var pragma = regexp.MustCompile(`^#\s*((?i:noqa)|nosec|(type|pyright|pyrefly|pylint|flake8|ruff|isort|ty):)`)

// remark is a comment behind code.
func remark(comment string) *piece {
	if pragma.MatchString(comment) {
		return &piece{kind: isPragma, text: "  " + comment}
	}
	return word("  " + comment)
}

func startsLine(doc *python.Document, offset int) bool {
	return doc.Line(offset).Start+len(doc.Indent(offset)) == offset
}
