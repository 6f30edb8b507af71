package profile

import (
	_ "embed"
	"fmt"
	"html/template"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"magicpush/internal/console"
	"magicpush/internal/explain"
	"magicpush/internal/report"
)

// Summary gives the totals.
func (p *Profile) Summary() string {
	summary := fmt.Sprintf("%.2f s", p.Seconds)
	if p.ImportSeconds >= 0.01 {
		summary += fmt.Sprintf(" and %.2f s of imports", p.ImportSeconds)
	}
	if p.PeakBytes > 0 {
		summary += fmt.Sprintf(", peak memory %.0f MB", float64(p.PeakBytes)/1e6)
	}
	return summary
}

// Rest is the time outside the listed steps, in seconds.
func (p *Profile) Rest() float64 {
	rest := p.Seconds
	for _, step := range p.Steps {
		rest -= step.Seconds
	}
	return max(0, rest)
}

// Where is the step's place, as an editor opens it.
func (s Step) Where() string { return where(s.Path, s.Cell, s.Line) }

func where(path string, cell, line int) string {
	if cell > 0 {
		return fmt.Sprintf("%s:cell %d:%d", path, cell, line)
	}
	return fmt.Sprintf("%s:%d", path, line)
}

// Percent is the step's share of the time.
func (s Step) Percent() string { return fmt.Sprintf("%.0f%%", 100*s.Share) }

// Facts puts rows and memory in words.
func (s Step) Facts() string {
	var facts []string
	switch {
	case s.RowsIn != nil && s.RowsOut != nil:
		facts = append(facts, humanize.Comma(*s.RowsIn)+" rows in", humanize.Comma(*s.RowsOut)+" out")
	case s.RowsIn != nil:
		facts = append(facts, humanize.Comma(*s.RowsIn)+" rows in")
	case s.RowsOut != nil:
		facts = append(facts, humanize.Comma(*s.RowsOut)+" rows out")
	}
	if s.Runs > 1 {
		facts[len(facts)-1] += " over " + humanize.Comma(int64(s.Runs)) + " runs"
	}
	facts = append(facts, fmt.Sprintf("+%.0f MB", float64(s.MemoryBytes)/1e6))
	if s.SlowestLine > s.Line {
		facts = append(facts, fmt.Sprint("slowest on line ", s.SlowestLine))
	}
	return strings.Join(facts, ", ")
}

// maxCodeLines bounds the lines that are shown of one statement.
const maxCodeLines = 6

// Lines is the step's code or, of a long one, the first line and those around the slowest.
func (s Step) Lines() []string {
	lines := strings.Split(s.Code, "\n")
	from := max(1, min(s.SlowestLine-s.Line-1, len(lines)-maxCodeLines+1))
	if to := from + maxCodeLines - 1; to < len(lines) {
		lines = append(lines[:to], "…")
	}
	if from > 1 {
		lines = slices.Replace(lines, 1, from, "…")
	}
	return lines
}

// Fix says what a finding would do, and where, if that is not the step itself.
func (s Step) Fix(d report.Diagnostic) string {
	if s.covers(d.Path, d.Cell, d.Line) {
		return d.Message
	}
	return "at " + where(d.Path, d.Cell, d.Line) + ", " + d.Message
}

// Command is the one that makes the fixes, or "" if there are none.
func (p *Profile) Command() string {
	target := ""
	for _, step := range p.Steps {
		if slices.ContainsFunc(step.Findings, func(d report.Diagnostic) bool { return !sameFile(d.Path, p.Path) }) {
			return "magicpush rewrite --diff ."
		} else if len(step.Findings) > 0 {
			target = "magicpush rewrite --diff " + p.Path
		}
	}
	return target
}

func (p *Profile) writeText(out *console.Console) {
	out.Line(out.Paint(console.Bold, p.Path+": "+p.Summary()))
	const indent = "    "
	for i, step := range p.Steps {
		out.Line()
		heading := fmt.Sprintf("%2d. %s  %.2f s (%s)", i+1, step.Where(), step.Seconds, step.Percent())
		out.Line(out.Paint(console.Bold, heading), "  ", step.Facts())
		for _, line := range step.Lines() {
			out.Line(indent, out.Paint(console.Faint, "| "+line))
		}
		for _, d := range step.Findings {
			out.Line(indent, out.Paint(console.Green, "fix:"), " ", console.Plain(string(d.Code)+": "+step.Fix(d)))
		}
		for _, reason := range step.Reasons {
			out.Line(indent, out.Paint(console.Yellow, "why:"), " ", console.Plain(reason))
		}
		for _, hint := range step.Hints {
			out.Line(indent, out.Paint(console.Cyan, "hint:"), " ", console.Plain(hint))
		}
	}
	out.Line()
	out.Say("All else takes %.2f s.", p.Rest())
	if command := p.Command(); command != "" {
		out.Say("`%s` shows the fixes.", command)
	}
}

//go:embed page.html
var pageSource string

func (p *Profile) writeHTML(out *console.Console) {
	slowest, largest := 1e-9, int64(1)
	for _, step := range p.Steps {
		slowest, largest = max(slowest, step.Seconds), max(largest, step.MemoryBytes)
	}
	page := explain.NewPage().Funcs(template.FuncMap{
		"timeBar":   func(seconds float64) float64 { return min(100, 100*seconds/slowest) },
		"memoryBar": func(bytes int64) float64 { return 100 * float64(bytes) / float64(largest) },
		"megabytes": func(bytes int64) float64 { return float64(bytes) / 1e6 },
		"rows": func(rows *int64) string {
			if rows == nil {
				return ""
			}
			return humanize.Comma(*rows)
		},
		"rank": func(i int) int { return i + 1 },
	})
	out.Err = template.Must(page.Parse(pageSource)).Execute(out.Out, p)
}

// Short is Where for a narrow column.
func (s Step) Short() string {
	if s.Cell > 0 {
		return fmt.Sprintf("cell %d:%d", s.Cell, s.Line)
	}
	return where(filepath.Base(s.Path), 0, s.Line)
}
