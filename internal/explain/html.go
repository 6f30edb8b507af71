package explain

import (
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"magicpush/internal/console"
)

//go:embed page.html
var pageSource string

//go:embed base.css
var baseStyle string

// In the template "words", text between backticks is code.
const wordsTemplate = `{{define "words"}}{{range $i, $part := ticks .}}` +
	`{{if odd $i}}<code>{{$part}}</code>{{else}}{{$part}}{{end}}{{end}}{{end}}`

// NewPage is a template with what every page of magicpush has: its style, and ways to show words and diffs.
func NewPage() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"baseStyle": func() template.CSS { return template.CSS(baseStyle) },
		"diffLines": diffLines, "trim": strings.TrimSpace,
		"ticks": func(text string) []string { return strings.Split(text, "`") },
		"odd":   func(i int) bool { return i%2 == 1 },
	}).Parse(wordsTemplate))
}

func (e *Explanation) writeHTML(out *console.Console) {
	page := NewPage().Funcs(template.FuncMap{"draw": draw, "tables": exampleTables})
	out.Err = template.Must(page.Parse(pageSource)).Execute(out.Out, e)
}

// Sizes in CSS pixels. page.html gives each step a row of the same height.
const (
	rowHeight = 52
	laneWidth = 22
)

// drawing is a DAG with one row for each step, in the order in which they run. A table keeps its
// lane until its last use, so an edge never runs through another step's dot.
type drawing struct {
	Width, Height int
	Dots          []dot
	Edges         []string
}

type dot struct {
	Step
	X, Y int
}

func draw(steps []Step) drawing {
	lastUse := map[int]int{}
	for row, step := range steps {
		lastUse[step.ID] = row
		for _, input := range step.Inputs {
			lastUse[input] = row
		}
	}
	d := drawing{Height: len(steps) * rowHeight}
	dots, laneOf := map[int]dot{}, map[int]int{}
	var busyUntil []int
	for row, step := range steps {
		lane := slices.IndexFunc(busyUntil, func(until int) bool { return until < row })
		if i := slices.IndexFunc(step.Inputs, func(input int) bool { return lastUse[input] == row }); i >= 0 {
			lane = laneOf[step.Inputs[i]]
		} else if lane < 0 {
			lane, busyUntil = len(busyUntil), append(busyUntil, 0)
		}
		laneOf[step.ID], busyUntil[lane] = lane, lastUse[step.ID]
		to := dot{step, lane*laneWidth + laneWidth/2, row*rowHeight + rowHeight/2}
		dots[step.ID], d.Dots = to, append(d.Dots, to)
		for _, input := range step.Inputs {
			from := dots[input]
			d.Edges = append(d.Edges, fmt.Sprintf("M%d %dV%dQ%[1]d %[4]d %[5]d %[4]d", from.X, from.Y, to.Y-rowHeight/2, to.Y, to.X))
		}
	}
	d.Width = len(busyUntil) * laneWidth
	return d
}

type diffLine struct{ Class, Text string }

func diffLines(diff string) (lines []diffLine) {
	for line := range strings.Lines(diff) {
		class := map[byte]string{'+': "added", '-': "removed", '@': "hunk"}[line[0]]
		if strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") {
			class = "hunk"
		}
		lines = append(lines, diffLine{class, strings.TrimRight(line, "\r\n")})
	}
	return lines
}
