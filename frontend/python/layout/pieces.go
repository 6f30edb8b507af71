package layout

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// piece is code with the places at which its lines may break, as in Wadler's "A prettier printer".
type piece struct {
	kind kind
	// text is what a word prints, and what a gap prints unless it breaks.
	text  string
	parts []*piece
	// on is the group whose breaking this piece follows, or nil for the one around it.
	on *piece
	// forces is set when the groups around the piece must break, and breaks when any part of it must.
	forces, breaks bool
	// broken is what has been decided for a group so far.
	broken bool
}

type kind uint8

const (
	isSequence kind = iota
	isWord
	isPragma // a comment that does not count toward the width
	isGap
	isNewline
	isGroup    // with on, only while that one is broken
	isIndented // likewise
	isIfBroken // the first part if so, else the second
	isRoomy    // may take any room while on is flat, so that brackets break before parentheses are added
	isChoice   // the first part whose first line fits, else the last
	isRescued  // gets parentheses only if all its lines then fit
)

func compose(kind kind, on *piece, parts ...*piece) *piece {
	p := &piece{kind: kind, on: on, parts: slices.DeleteFunc(parts, func(part *piece) bool { return part == nil })}
	for i, part := range p.parts {
		p.forces = p.forces || part.forces && kind != isRoomy && kind != isChoice && kind != isRescued
		p.breaks = p.breaks || part.breaks && (kind != isChoice || i == 0)
	}
	return p
}

func word(text string) *piece {
	spansLines := strings.ContainsAny(text, "\r\n")
	return &piece{kind: isWord, text: text, forces: spansLines, breaks: spansLines}
}

func join(parts ...*piece) *piece     { return compose(isSequence, nil, parts...) }
func group(parts ...*piece) *piece    { return compose(isGroup, nil, parts...) }
func indented(parts ...*piece) *piece { return compose(isIndented, nil, parts...) }
func expanded(parts ...*piece) *piece { return group(join(parts...), force) }
func choice(parts ...*piece) *piece   { return compose(isChoice, nil, parts...) }
func ifBroken(text string) *piece     { return compose(isIfBroken, nil, word(text), word("")) }

// onOwnLines puts parentheses around content.
func onOwnLines(content *piece) *piece {
	return join(word("("), indented(newline, content), newline, word(")"))
}

var (
	tight   = &piece{kind: isGap}
	spaced  = &piece{kind: isGap, text: " "}
	newline = &piece{kind: isNewline, forces: true, breaks: true}
	force   = &piece{forces: true, breaks: true}
)

// reach is how much of a piece must fit.
type reach uint8

const (
	firstLine reach = iota
	allLines
	noLine
)

// task is a piece that is still to be printed or measured.
type task struct {
	*piece
	depth int
	flat  bool
	reach reach
}

// push adds the parts of a piece whose layout is decided.
func (t task) push(stack []task) []task {
	parts := t.parts
	switch t.kind {
	case isIndented:
		if t.on == nil || t.on.broken {
			t.depth++
		}
	case isIfBroken:
		if parts = parts[:1]; t.on == nil && t.flat || t.on != nil && !t.on.broken {
			parts = t.parts[1:]
		}
	case isChoice:
		if parts = parts[:1]; !t.flat {
			parts = t.parts[len(t.parts)-1:]
		}
	}
	for _, part := range slices.Backward(parts) {
		stack = append(stack, task{part, t.depth, t.flat, t.reach})
	}
	return stack
}

// printer writes one statement.
type printer struct {
	Style
	// margin starts each line but the first.
	margin, lineEnd string
	out             strings.Builder
	column          int
	// measured is set while what is flat on this line is known to fit.
	measured bool
	stack    []task
}

func (p *printer) print(whole *piece) string {
	p.column, p.stack = p.widthOf(p.margin), []task{{piece: whole}}
	for len(p.stack) > 0 {
		t := p.stack[len(p.stack)-1]
		p.stack = p.stack[:len(p.stack)-1]
		switch {
		case t.kind == isNewline, t.kind == isGap && !t.flat:
			p.write(p.lineEnd + p.margin + strings.Repeat(p.Indent, t.depth))
		case t.kind == isPragma:
			p.out.WriteString(t.text)
		case t.kind == isWord, t.kind == isGap:
			p.write(t.text)
		default:
			p.stack = p.decided(t).push(p.stack)
		}
	}
	return p.out.String()
}

func (p *printer) write(text string) {
	p.out.WriteString(text)
	if end := strings.LastIndexAny(text, "\r\n"); end >= 0 {
		text, p.column, p.measured = text[end+1:], 0, false
	}
	p.column += p.widthOf(text)
}

// decided chooses the layout of a piece that has parts.
func (p *printer) decided(t task) task {
	switch {
	case t.kind == isGroup && (t.on == nil || t.on.broken):
		t.flat = !t.forces && p.fitsFlat(t)
		t.broken = !t.flat
	case t.kind == isRoomy && (t.on == nil && t.flat || t.on != nil && !t.on.broken):
		p.measured = false
	case t.kind == isRescued && !p.fitsFlat(t):
		rescued := task{piece: onOwnLines(t.parts[0]), depth: t.depth}
		if t.broken = true; p.fits(task{rescued.piece, t.depth, false, allLines}) {
			return rescued
		}
		t.broken, t.flat = false, true
	case t.kind == isRescued:
		t.broken, t.flat = false, true
	case t.kind == isChoice && (!t.flat || !p.measured):
		p.measured = true
		for _, variant := range t.parts[:len(t.parts)-1] {
			if flat := (task{piece: join(variant), depth: t.depth, flat: true}); p.fits(flat) {
				return flat
			}
		}
		t.flat = false
	}
	return t
}

func (p *printer) fitsFlat(t task) bool {
	if t.flat && p.measured {
		return true
	}
	p.measured, t.broken, t.flat = true, false, true
	return p.fits(t)
}

// fits measures a piece and what follows it, up to the first line break that its reach does not cover.
func (p *printer) fits(first task) bool {
	stack, rest, column := []task{first}, p.stack, p.column
	for len(stack)+len(rest) > 0 {
		if len(stack) == 0 {
			stack, rest = append(stack, rest[len(rest)-1]), rest[:len(rest)-1]
		}
		t := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case t.kind == isNewline, t.kind == isGap && !t.flat:
			if t.flat || t.reach == firstLine {
				return true
			}
			column = p.widthOf(p.margin) + t.depth*p.widthOf(p.Indent)
		case t.kind == isWord, t.kind == isGap:
			text := t.text
			if t.forces && t.reach == firstLine {
				return column+p.widthOf(text[:strings.IndexAny(text, "\r\n")]) <= p.Width
			} else if t.forces {
				text, column = text[strings.LastIndexAny(text, "\r\n")+1:], 0
			}
			if column += p.widthOf(text); column > p.Width && t.reach != noLine && text != "" {
				return false
			}
		case t.kind == isGroup && (t.on == nil || t.on.broken), t.kind == isRescued:
			t.flat = t.flat && !t.forces
			t.broken = !t.flat
		case t.kind == isRoomy && t.flat && (t.on == nil || !t.on.broken):
			t.flat, t.reach = false, noLine
		case t.kind == isRoomy && t.flat && t.parts[0].forces:
			return false
		case t.kind == isChoice && t.flat:
			t.reach = firstLine
		}
		stack = t.push(stack)
	}
	return true
}

// widthOf counts the columns that a text takes on a screen.
func (s Style) widthOf(text string) (columns int) {
	for _, r := range text {
		switch {
		case r == '\t':
			columns += s.TabWidth
		case r <= unicode.MaxASCII:
			columns++
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case slices.Contains([]width.Kind{width.EastAsianWide, width.EastAsianFullwidth}, width.LookupRune(r).Kind()):
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
