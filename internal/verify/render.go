package verify

import (
	"fmt"
	"io"
	"strings"
)

const filesNamed = 5

// Render writes the verdict, and the time and memory of the runs.
func (r *Result) Render(w io.Writer) {
	var text strings.Builder
	switch {
	case r.Alone:
		fmt.Fprintf(&text, "Nothing to change, so it ran once: %s.\n", r.compared())
	case r.Same():
		fmt.Fprintf(&text, "Same output: %s.\n", r.compared())
	case len(r.Differences) == 0:
		fmt.Fprintf(&text, "Cannot tell: %s agree, but there may be more output.\n", r.compared())
	case r.Unrepeatable:
		text.WriteString("Cannot tell: two runs of the original differ too. Does it use the clock or random numbers?\n")
	default:
		text.WriteString("Different output:\n")
	}
	for _, difference := range r.Differences {
		fmt.Fprintf(&text, "  %s\n", strings.ReplaceAll(difference, "\n", "\n  "))
	}
	if len(r.Uncompared) > 0 {
		text.WriteString("Not compared:\n")
	}
	for _, effect := range r.Uncompared {
		fmt.Fprintf(&text, "  %s\n", effect)
	}

	row := func(name, before, after, ratio string) {
		if fmt.Fprintf(&text, "%-11s %12s", name, before); !r.Alone {
			fmt.Fprintf(&text, " %12s %8s", after, ratio)
		}
		text.WriteString("\n")
	}
	text.WriteString("\n")
	row("", "original", "rewritten", "ratio")
	measure := func(name, unit string, before, after float64) {
		if before > 0 && (after > 0 || r.Alone) {
			row(name, fmt.Sprintf(unit, before), fmt.Sprintf(unit, after), fmt.Sprintf("%.1fx", before/after))
		}
	}
	measure("time", "%.2f s", r.Original.Time.Seconds(), r.Rewritten.Time.Seconds())
	measure("peak memory", "%.0f MB", float64(r.Original.PeakBytes)/1e6, float64(r.Rewritten.PeakBytes)/1e6)
	_, _ = io.WriteString(w, text.String())
}

func (r *Result) compared() string {
	files := count(len(r.Files), "file")
	if len(r.Files) > 0 && len(r.Files) <= filesNamed {
		files += " (" + strings.Join(r.Files, ", ") + ")"
	}
	return strings.Join([]string{count(r.PrintedLines, "printed line"), files, count(r.Figures, "figure")}, ", ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
