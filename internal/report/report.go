package report

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"magicpush/internal/console"
	"magicpush/internal/session"
	"magicpush/search/rules"
)

// Report is the result of one run of check.
type Report struct {
	// Project is set when a finding rests on how other files use a module.
	Project bool
	// Tool is the version of magicpush.
	Tool string
	// Files counts those that were checked.
	Files    int
	Findings []Diagnostic
	Problems []Problem
	// FailOn is a member of Thresholds.
	FailOn string
	// Notebooks lets a finding of high impact in a notebook fail the run.
	Notebooks bool
}

// Thresholds are the least impacts that can be made to fail a run.
var Thresholds = []string{string(High), string(Low), "never"}

// Formats writes a report in each format.
var Formats = map[string]func(*Report, *console.Console){
	"text": (*Report).writeText, "json": (*Report).writeJSON, "sarif": (*Report).writeSARIF, "github": (*Report).writeGitHub,
}

func (r *Report) fails(d Diagnostic) bool {
	if r.FailOn == string(Low) {
		return d.Impact != Advice
	}
	return r.FailOn == string(d.Impact) && (r.Notebooks || !session.IsNotebook(d.Path))
}

// Failed reports whether a finding reaches the threshold.
func (r *Report) Failed() bool { return slices.ContainsFunc(r.Findings, r.fails) }

// Summary is empty when there is nothing to do.
func (r *Report) Summary() string {
	if len(r.Findings) == 0 {
		return ""
	}
	high, advice, files := 0, 0, map[string]bool{}
	for _, d := range r.Findings {
		if files[d.Path] = true; d.Impact == High {
			high++
		} else if d.Impact == Advice {
			advice++
		}
	}
	target := "FILE"
	if r.Project {
		target = "FOLDER"
	}
	next := "`magicpush rewrite -w " + target + "` makes the changes."
	if advice == len(r.Findings) {
		next = "This is only advice, which `magicpush rewrite` cannot carry out."
	} else if advice > 0 {
		next += " It leaves " + rules.Count(advice, "finding") + " of advice."
	}
	return fmt.Sprintf("%s, %d of high impact, in %d of %s. %s",
		rules.Count(len(r.Findings), "finding"), high, len(files), rules.Count(r.Files, "file"), next)
}

func (r *Report) writeText(out *console.Console) {
	for _, d := range r.Findings {
		style := console.Yellow
		if r.fails(d) {
			style = console.Red
		}
		out.Line(out.Paint(console.Bold, d.String()), ": ", out.Paint(style, d.Title()), ": ", console.Plain(d.Message))
		number := fmt.Sprint(d.Line)
		// The bar keeps a line of the user's from being read as a command by a CI runner.
		gutter := out.Paint(console.Faint, strings.Repeat(" ", len(number))+" |") + " "
		excerpt, carets := underline(d)
		out.Line(out.Paint(console.Faint, number+" |"), " ", excerpt)
		out.Line(gutter, out.Paint(style, carets))
		if worth := d.Worth(); worth != "" {
			out.Line(strings.Repeat(" ", len(number)), " ", out.Paint(console.Faint, "= "+worth))
		}
		if d.Fix != nil {
			out.Line(strings.Repeat(" ", len(number)), " ", out.Paint(console.Bold, d.Fix.title()+":"))
			out.Diff(gutter, hunks(d))
		}
		out.Line()
	}
}

// Title is the code with its impact.
func (d Diagnostic) Title() string { return fmt.Sprintf("%s (%s impact)", d.Code, d.Impact) }

// Described is the message with its estimate.
func (d Diagnostic) Described() string {
	if worth := d.Worth(); worth != "" {
		return d.Message + " (" + worth + ")"
	}
	return d.Message
}

func (f *Fix) title() string {
	if f.Shared {
		return "Fix, with the other changes that it needs"
	}
	return "Fix"
}

// hunks is the diff without its headers. For a notebook it keeps those that name the cells.
func hunks(d Diagnostic) string {
	var kept strings.Builder
	for line := range strings.Lines(d.Fix.Diff) {
		if cell, ok := strings.CutPrefix(line, "+++ "+d.Path+":"); ok {
			kept.WriteString("@@ " + cell)
		} else if line != "--- "+d.Path+"\n" && line != "+++ "+d.Path+"\n" && !strings.HasPrefix(line, "--- "+d.Path+":") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// maxExcerpt bounds the characters shown before a finding's column, and from it on.
const maxExcerpt = 160

// underline returns the excerpt, and a line with carets below the finding's range.
func underline(d Diagnostic) (excerpt, carets string) {
	runes := []rune(d.Excerpt)
	start := min(d.Column-1, len(runes))
	from, to := max(0, start-maxExcerpt), min(len(runes), start+maxExcerpt)
	before, marked := console.Plain(string(runes[from:start])), console.Plain(string(runes[start:min(d.EndColumn-1, to)]))
	return console.Plain(string(runes[from:to])), blanked(before, " ") + blanked(marked, "^")
}

// blanked is as wide as text on a terminal.
func blanked(text, filler string) string {
	var line strings.Builder
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case r == '\t':
			line.WriteRune(r)
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			line.WriteString(filler + filler)
		default:
			line.WriteString(filler)
		}
	}
	return line.String()
}

// jsonVersion changes when a field is removed or changes its meaning.
const jsonVersion = 1

func (r *Report) writeJSON(out *console.Console) {
	WriteJSON(out, struct {
		Version  int          `json:"version"`
		Files    int          `json:"files"`
		Findings []Diagnostic `json:"findings"`
		Errors   []Problem    `json:"errors"`
	}{jsonVersion, r.Files, append([]Diagnostic{}, r.Findings...), append([]Problem{}, r.Problems...)})
}

// WriteJSON writes one indented document.
func WriteJSON(out *console.Console, value any) {
	encoder := json.NewEncoder(out.Out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	out.Err = encoder.Encode(value)
}

// The escapes of GitHub's workflow commands.
var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (r *Report) writeGitHub(out *console.Console) {
	annotate := func(level, title string, at Location, message string) {
		properties := "title=" + escapeProperty.Replace(title)
		if at.Path != "" {
			properties += fmt.Sprintf(",file=%s,line=%d", escapeProperty.Replace(portable(at.Path)), at.FileLine)
			// The log shows the message alone.
			message = at.String() + ": " + message
		}
		if at.Cell == 0 && at.EndColumn > 0 {
			properties += fmt.Sprintf(",col=%d,endColumn=%d", at.Column, at.EndColumn)
		}
		out.Line("::", level, " ", console.Plain(properties), "::", console.Plain(escapeData.Replace(message)))
	}
	// GitHub shows only the first ten of each level.
	for _, d := range slices.SortedStableFunc(slices.Values(r.Findings), ByImpact) {
		level, message := "warning", d.Described()
		if r.fails(d) {
			level = "error"
		}
		if d.Fix != nil {
			message += "\n" + d.Fix.title() + ":\n" + strings.TrimSuffix(strings.ReplaceAll(hunks(d), "\r\n", "\n"), "\n")
		}
		annotate(level, "magicpush "+d.Title(), d.Location, message)
	}
	for _, problem := range r.Problems {
		annotate("error", "magicpush", problem.Location, problem.Message)
	}
}

// portable is a path as GitHub matches it against the repository.
func portable(path string) string { return filepath.ToSlash(filepath.Clean(session.Relative(path))) }
