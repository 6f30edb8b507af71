// Package console writes for people: colour and progress on a terminal, and plain text anywhere else.
package console

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-isatty"
)

// Style is a Select Graphic Rendition code.
type Style string

// The styles in use.
const (
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Console is an output stream. It keeps the first error of its writes.
type Console struct {
	Out    io.Writer
	Colour bool
	// Terminal is set when a line can be drawn again.
	Terminal bool
	Err      error
}

// New follows no-color.org: a NO_COLOR that is not empty turns colour off.
func New(file *os.File) *Console {
	terminal := isatty.IsTerminal(file.Fd()) && os.Getenv("TERM") != "dumb" && understandsEscapes(file)
	return &Console{Out: file, Terminal: terminal, Colour: terminal && os.Getenv("NO_COLOR") == ""}
}

// Print writes text as it is.
func (c *Console) Print(text string) {
	if c.Err == nil {
		_, c.Err = io.WriteString(c.Out, text)
	}
}

// Line writes one line, whose parts have been through Paint or Plain.
func (c *Console) Line(parts ...string) { c.Print(strings.Join(parts, "") + "\n") }

// Say writes one line of unstyled text.
func (c *Console) Say(format string, args ...any) { c.Line(Plain(fmt.Sprintf(format, args...))) }

// Paint is Plain in a style.
func (c *Console) Paint(style Style, text string) string {
	if !c.Colour || text == "" {
		return Plain(text)
	}
	return "\x1b[" + string(style) + "m" + Plain(text) + "\x1b[0m"
}

// Plain spells out the characters by which a user's text could start a line or steer a terminal.
func Plain(text string) string {
	var plain strings.Builder
	for _, r := range strings.ToValidUTF8(text, string(utf8.RuneError)) {
		if r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)) {
			plain.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			plain.WriteRune(r)
		}
	}
	return plain.String()
}

// Diff writes a unified diff for reading, each line after an indent.
func (c *Console) Diff(indent, diff string) {
	for line := range strings.Lines(diff) {
		line = strings.TrimRight(line, "\r\n")
		if style, ok := diffStyles[line[:min(1, len(line))]]; ok {
			c.Line(indent, c.Paint(style, line))
		} else {
			c.Line(indent, Plain(line))
		}
	}
}

var diffStyles = map[string]Style{"+": Green, "-": Red, "@": Cyan}

const (
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	progressWidth    = 30
)

// Progress returns a function that draws a bar once a run has proved long, and a function that removes it.
func (c *Console) Progress() (advance func(done, total int), finish func()) {
	return c.progress(time.Now)
}

func (c *Console) progress(now func() time.Time) (advance func(done, total int), finish func()) {
	due, drawn := now().Add(progressDelay), false
	advance = func(done, total int) {
		if c.Terminal && !now().Before(due) {
			due, drawn = now().Add(progressInterval), true
			c.Print(fmt.Sprintf("\r[%-*s] %d/%d files", progressWidth, strings.Repeat("=", progressWidth*done/total), done, total))
		}
	}
	return advance, func() {
		if drawn {
			c.Print("\r\x1b[K")
		}
	}
}
