package explain

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"text/tabwriter"

	"magicpush/frontend/python"
	"magicpush/internal/console"
	"magicpush/internal/counterexample"
)

var statusStyles = map[Status]struct {
	mark  string
	style console.Style
}{"": {" ", "0"}, Added: {"+", console.Green}, Changed: {"~", console.Yellow}, Removed: {"-", console.Red}}

func (e *Explanation) writeText(out *console.Console) {
	out.Line(out.Paint(console.Bold, e.Path+": "+e.Summary))
	for _, item := range e.Items {
		out.Line()
		out.Line(out.Paint(console.Bold, item.Heading()))
		out.Line("  ", out.Paint(console.Faint, "| "+shortened(strings.TrimSpace(item.Excerpt), maxDetail)))
		for _, change := range item.Changes {
			out.Line("  ", out.Paint(console.Green, change.Label()+":"), " ", console.Plain(change.Text))
			if len(change.Invariant) > 0 {
				out.Line("    Proved by induction over each group's rows. After every row:")
			}
			for _, fact := range change.Invariant {
				out.Say("      - %s", fact)
			}
		}
		for _, block := range item.Blocks {
			out.Line("  ", out.Paint(console.Yellow, "why:"), " ", console.Plain(block.Text))
			if block.Counterexample != nil {
				for _, shown := range exampleTables(block.Counterexample) {
					out.Say("    %s", shown.Caption)
					writeRows(out, "      | ", shown.Rows)
				}
			}
		}
		for _, remedy := range item.Remedies {
			out.Line("  ", out.Paint(console.Cyan, "hint:"), " ", console.Plain(remedy.Text))
		}
	}
	for _, shown := range e.Shown() {
		if shown.Before == nil {
			writePlan(out, shown.Title+" (+ added, ~ changed, - removed)", shown.After)
		} else if shown.After == nil {
			writePlan(out, shown.Title, shown.Before)
		} else {
			writePlan(out, shown.Title+" before", shown.Before)
			writePlan(out, shown.Title+" after (+ added, ~ changed, - removed)", shown.After)
		}
	}
}

// maxDetail bounds the characters of a step's detail.
const maxDetail = 200

func shortened(text string, length int) string {
	if runes := []rune(text); len(runes) > length {
		return string(runes[:length-1]) + "…"
	}
	return text
}

// writePlan numbers the steps, and names a step's inputs unless it just continues from the one before.
func writePlan(out *console.Console, title string, steps []Step) {
	if len(steps) == 0 {
		return
	}
	out.Line()
	out.Line(out.Paint(console.Bold, title))
	numbers, placeWidth := map[int]int{}, 0
	for i, step := range steps {
		numbers[step.ID], placeWidth = i+1, max(placeWidth, len(step.Where()))
	}
	for i, step := range steps {
		text := strings.TrimSpace(step.Title + " " + shortened(step.Detail, maxDetail))
		if len(step.Inputs) > 1 || len(step.Inputs) == 1 && numbers[step.Inputs[0]] != i {
			var inputs []string
			for _, input := range step.Inputs {
				inputs = append(inputs, strconv.Itoa(numbers[input]))
			}
			text += "  <- " + strings.Join(inputs, ", ")
		}
		look := statusStyles[step.Status]
		if step.Folded > 0 {
			look.style = console.Faint
		}
		out.Line(out.Paint(look.style, fmt.Sprintf("%s %3d  %-*s  %s", look.mark, i+1, placeWidth, step.Where(), text)))
	}
}

// shownTable is a table of a counterexample, with its header as the first row.
type shownTable struct {
	Caption string
	Rows    [][]string
}

func exampleTables(example *counterexample.Example) (tables []shownTable) {
	for i, input := range example.Inputs {
		tables = append(tables, show([]string{"Take ", "and "}[i]+input.Name+":", input))
	}
	return append(tables,
		show(fmt.Sprintf("%s, then the filter, gives:", example.Step), example.Late),
		show(fmt.Sprintf("With %s = %[1]s[%s] first, it gives:", example.EarlyInput, example.EarlyFilter), example.Early))
}

// show writes a run of more than two equal rows once.
func show(caption string, table counterexample.Table) shownTable {
	shown := shownTable{caption, [][]string{table.Columns}}
	if len(table.Rows) == 0 {
		shown.Rows = [][]string{{"no rows"}}
	}
	for rows := table.Rows; len(rows) > 0; {
		run := 1
		for run < len(rows) && reflect.DeepEqual(rows[run], rows[0]) {
			run++
		}
		var cells []string
		for _, cell := range rows[0] {
			cells = append(cells, cellText(cell))
		}
		if run > 2 {
			cells = append(cells, fmt.Sprintf("(%d times)", run))
		} else {
			run = 1
		}
		shown.Rows, rows = append(shown.Rows, cells), rows[run:]
	}
	return shown
}

func cellText(cell any) string {
	switch cell := cell.(type) {
	case float64:
		return strconv.FormatFloat(cell, 'f', -1, 64)
	case string:
		return python.Quote(cell, '"')
	case bool:
		return map[bool]string{true: "True", false: "False"}[cell]
	}
	return "NaN"
}

func writeRows(out *console.Console, indent string, rows [][]string) {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			_, _ = fmt.Fprint(columns, console.Plain(cell), "\t")
		}
		_, _ = fmt.Fprintln(columns)
	}
	_ = columns.Flush() // a Builder takes all
	for line := range strings.Lines(aligned.String()) {
		out.Line(indent, strings.TrimRight(line, " \n"))
	}
}

var escapeDOT = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

var dotLooks = map[Status]string{
	Added: `, fillcolor="#d3f2da"`, Changed: `, fillcolor="#fdf0c2"`, Removed: `, style="rounded,dashed", fontcolor=gray50`,
}

func (e *Explanation) writeDOT(out *console.Console) {
	const labelWidth = 60
	label := func(text string) string { return escapeDOT.Replace(console.Plain(shortened(text, labelWidth))) }
	out.Line("digraph magicpush {")
	out.Line(`  node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica];`)
	for i, steps := range [][]Step{e.Before, e.After} {
		name := []string{"before", "after"}[i]
		out.Line("  subgraph cluster_", name, " {")
		out.Line("    label=", name, ";")
		for _, step := range steps {
			text := label(step.Where() + ": " + step.Title)
			if step.Detail != "" {
				text += `\n` + label(step.Detail)
			}
			out.Line(fmt.Sprintf(`    %s%d [label="%s"%s];`, name, step.ID, text, dotLooks[step.Status]))
			for _, input := range step.Inputs {
				out.Line(fmt.Sprintf("    %s%d -> %[1]s%[3]d;", name, input, step.ID))
			}
		}
		out.Line("  }")
	}
	out.Line("}")
}
