package python

import (
	"regexp"
	"slices"
	"strings"
)

// The rules in this file are those of IPython.core.inputtransformer2.

// helpRequest matches the end of a line that asks for help, as in `df.merge?` or `%time??`.
var helpRequest = regexp.MustCompile(
	`(%{0,2}[\pL_*][\pL\pN_*]*(?:\.[\pL_*][\pL\pN_*]*|\[-?[0-9]+\])*)\?\??$`)

var continuedLines = strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\\\r", " ")

// parse reads the cell, with which text ends. A cell that is not valid Python may still run, so it
// becomes one Magic, which is nameless unless it is a standard one. Only a limit makes this fail.
func (c *Cell) parse(text string) (body []Stmt, comments []Span, failed *failure) {
	start, whole := c.Start, trimSpan(text, c.Span)
	for start < whole.End {
		code := trimSpan(text, Span{start, whole.End})
		magic := cellMagicAt(text, code)
		if magic == nil {
			break
		}
		body = append(body, magic)
		if !magic.RunsInPlace() {
			return body, nil, nil
		}
		magic.End = lineEnd(text, code.Start)
		start = nextLine(text, code.Start)
	}
	automagic := automagicAt(text, trimSpan(text, Span{start, len(text)}))
	failed = try(func() {
		p := newParser(&lexer{text: text, pos: start, margin: marginOf(text[start:]), ipython: true})
		statements := p.file()
		p.markDisplayed(statements)
		body, comments = append(body, statements...), p.comments
		if automagic != nil && !automagic.yieldsTo(statements[0]) {
			c.Automagic = automagic
		}
	})
	switch {
	case failed == nil || failed.overLimit:
		return body, comments, failed
	case automagic != nil && automagic.Standard():
		return append(body, automagic), nil, nil
	}
	return []Stmt{&Magic{stmt: stmt{whole}, Prefix: "%%"}}, nil, nil
}

// RunsInPlace reports whether m is a cell magic that runs its body as an ordinary cell, and sets no name.
func (m *Magic) RunsInPlace() bool {
	namesResult := slices.ContainsFunc(strings.Fields(m.Args), func(arg string) bool { return !strings.HasPrefix(arg, "--no-") })
	return m.Prefix == "%%" && (m.Name == "time" || m.Name == "capture" && !namesResult)
}

const blanks = " \t\f\r\n"

func trimSpan(text string, span Span) Span {
	span.Start = span.End - len(strings.TrimLeft(text[span.Start:span.End], blanks))
	span.End = span.Start + len(strings.TrimRight(text[span.Start:span.End], blanks))
	return span
}

// marginOf returns the indentation of the first line that is not blank.
func marginOf(code string) string {
	leading := code[:len(code)-len(strings.TrimLeft(code, blanks))]
	return leading[strings.LastIndexAny(leading, "\r\n\f")+1:]
}

// cellMagicAt returns the cell magic that starts and spans code, or nil.
func cellMagicAt(text string, code Span) *Magic {
	line := text[code.Start:lineEnd(text, code.Start)]
	command, ok := strings.CutPrefix(line, "%%")
	if !ok || isHelpOnMagic(line) {
		return nil
	}
	name, args := splitCommand(command)
	return &Magic{stmt: stmt{code}, Prefix: "%%", Name: name, Args: args}
}

func splitCommand(command string) (name, args string) {
	name, args, _ = strings.Cut(strings.TrimRight(command, blanks), " ")
	return name, strings.TrimLeft(args, blanks)
}

func isHelpOnMagic(line string) bool {
	line = strings.TrimRight(line, blanks)
	return strings.HasSuffix(line, "?") && helpRequest.FindString(line) == line
}

func (p *parser) markDisplayed(body []Stmt) {
	if len(body) == 0 {
		return
	}
	if last, ok := body[len(body)-1].(*ExprStmt); ok {
		last.Displayed = last.End == p.end // otherwise a ";" came after it
	}
}

// magic lexes the rest of the line as one token if IPython would not take it for Python.
func (l *lexer) magic() bool {
	if len(l.brackets) > 0 {
		return false
	}
	c, first := l.peek(0), len(l.tokens) == l.lineStart
	assigning := !first && !l.assigned && l.tokens[len(l.tokens)-1].kind == tokAssign
	l.assigned = l.assigned || assigning
	start := l.pos
	switch {
	case first && (c == '%' || c == '!' || c == '?'), assigning && (c == '%' || c == '!'):
		l.pos = lineEnd(l.text, start)
		for l.text[l.pos-1] == '\\' && l.skipNewline() {
			l.pos = lineEnd(l.text, l.pos)
		}
	case c == '?':
		start = int(l.tokens[l.lineStart].start)
		end := lineEnd(l.text, l.pos)
		if rest := strings.TrimRight(l.text[l.pos:end], blanks); rest != "?" && rest != "??" {
			return false
		}
		l.tokens, l.pos = l.tokens[:l.lineStart], end
	default:
		return false
	}
	l.pos = trimSpan(l.text, Span{start, l.pos}).End
	l.emit(tokMagic, start)
	return true
}

func (p *parser) magic(start int, targets []Expr) Stmt {
	line := continuedLines.Replace(p.nextSpelling())
	m := &Magic{stmt: p.stmtFrom(start), Prefix: line[:1], Targets: targets}
	switch {
	case m.Prefix == "!":
		m.Args = strings.TrimLeft(strings.TrimPrefix(line[1:], "!"), blanks)
	case m.Prefix == "?":
		m.Args = strings.Trim(line, "?"+blanks)
	case m.Prefix == "%" && !isHelpOnMagic(line):
		m.Name, m.Args = splitCommand(line[1:])
	default:
		match := helpRequest.FindStringSubmatch(line)
		if match == nil {
			fail(start, "expected a name before '?'")
		}
		m.Prefix, m.Args = "?", match[1]
	}
	return m
}
