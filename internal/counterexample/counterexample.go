// Package counterexample finds tiny tables on which a filter, moved above a step, changes the result.
//
// The solver's own model speaks of symbolic cells. This package instead runs the one step on a few
// concrete rows, so what it shows can be typed into pandas. Where it cannot evaluate something exactly
// as pandas does, it finds nothing.
package counterexample

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"magicpush/frontend/pycode"
	"magicpush/pipeline"
)

// Example is one step on tiny inputs, with a filter after it and with the filter before it.
type Example struct {
	Inputs []Table `json:"inputs"`
	// Step is a pandas expression over the inputs' names, and Filter a mask over its result, which is named df.
	Step   string `json:"step"`
	Filter string `json:"filter"`
	// EarlyFilter is the same test as a mask over the input named EarlyInput.
	EarlyInput  string `json:"early_input"`
	EarlyFilter string `json:"early_filter"`
	// Late is what the script gives, and Early what it would give with the filter moved.
	Late  Table `json:"late"`
	Early Table `json:"early"`
}

// Table has cells that are nil, bool, float64 or string.
type Table struct {
	Name    string   `json:"name,omitempty"`
	Columns []string `json:"columns"`
	// Dates lists the columns whose text stands for a timestamp.
	Dates []string `json:"dates,omitempty"`
	Rows  [][]any  `json:"rows"`
}

type row map[pipeline.Name]any

type table struct {
	columns []pipeline.Name
	rows    []row
}

// model is a step that can be run.
type model struct {
	// columns are those that each input needs.
	columns [][]pipeline.Name
	run     func(inputs []table) table
	code    string
	// late is the test over the result, and early the test over the input side.
	late, early *pipeline.Expr
	side        int
	// crowd is how often the first row is repeated, to fill the places of a top-k.
	crowd int
	// twins are pairs of key columns, which need the same values.
	twins [][2]pipeline.Name
}

// cannotEvaluate ends the search.
type cannotEvaluate struct{}

// Find returns an example for a test over the result of a step, or nil.
func Find(step *pipeline.Node, test *pipeline.Expr) (example *Example) {
	defer func() {
		if cause := recover(); cause != nil && cause != (cannotEvaluate{}) {
			panic(cause)
		}
	}()
	for _, m := range modelsOf(step, test) {
		if example := m.search(step); example != nil {
			return example
		}
	}
	return nil
}

func (m *model) search(step *pipeline.Node) *Example {
	candidates := make([][]row, len(m.columns))
	for i := range m.columns {
		if by := step.Inputs[i].Schema.SortedBy; by != nil && len(m.columns) == 1 && by.Column.IsText() {
			m.columns[i] = distinct(append(m.columns[i], by.Column))
		}
		candidates[i] = m.rowsOf(step, i)
	}
	for _, first := range candidates[0] {
		for _, second := range candidates[len(candidates)-1] {
			inputs := []table{{m.columns[0], append(slices.Repeat([]row{first}, max(m.crowd, 1)), second)}}
			if len(m.columns) == 2 {
				inputs = []table{{m.columns[0], []row{first}}, {m.columns[1], []row{second}}}
			} else if by := step.In().SortedBy; by != nil && (!by.Column.IsText() || compareBy(*by, first, second) > 0) {
				continue // the script never gives the step such a table
			}
			thinned := slices.Clone(inputs)
			thinned[m.side] = filter(inputs[m.side], m.early)
			// The filter stays in place too, so the difference is none that a second test could mend.
			late, early := filter(m.run(inputs), m.late), filter(m.run(thinned), m.late)
			if !slices.Equal(fingerprint(late), fingerprint(early)) {
				return m.example(step, inputs, late, early)
			}
		}
	}
	return nil
}

func fingerprint(t table) (rows []string) {
	for _, r := range t.rows {
		rows = append(rows, fmt.Sprintf("%#v", r))
	}
	slices.Sort(rows)
	return rows
}

func (m *model) example(step *pipeline.Node, inputs []table, late, early table) *Example {
	names := inputNames(len(inputs))
	e := &Example{
		Step: m.code, Filter: code("df", m.late), EarlyInput: names[m.side], EarlyFilter: code(names[m.side], m.early),
		Late: export(late), Early: export(early),
	}
	for i, input := range inputs {
		exported := export(input)
		exported.Name = names[i]
		for _, name := range input.columns {
			if step.Inputs[i].Schema.Type(name).Kind == pipeline.Time {
				exported.Dates = append(exported.Dates, string(name))
			}
		}
		e.Inputs = append(e.Inputs, exported)
	}
	return e
}

func inputNames(count int) []string {
	if count == 2 {
		return []string{"left", "right"}
	}
	return []string{"df"}
}

func export(t table) Table {
	exported := Table{Rows: [][]any{}}
	for _, name := range t.columns {
		exported.Columns = append(exported.Columns, string(name))
	}
	for _, r := range t.rows {
		var cells []any
		for _, name := range t.columns {
			cells = append(cells, r[name])
		}
		exported.Rows = append(exported.Rows, cells)
	}
	return exported
}

func code(frame string, e *pipeline.Expr) string {
	printer := &pycode.Printer{Frame: frame, Schema: pipeline.Unmodelled()}
	text := printer.Print(e).Text
	require(printer.Err == nil)
	return text
}

func require(condition bool) {
	if !condition {
		panic(cannotEvaluate{})
	}
}

func distinct[T comparable](items []T) (kept []T) {
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Limits on the enumeration.
const (
	maxRows   = 200
	maxValues = 5
)

// rowsOf lists every combination of a few telling values for the columns of an input.
func (m *model) rowsOf(step *pipeline.Node, input int) []row {
	rows := []row{{}}
	for _, name := range m.columns[input] {
		require(name.IsText())
		t, tests := step.Inputs[input].Schema.Type(name), name
		for _, twin := range m.twins {
			if twin[input] == name {
				other := step.Inputs[1-input].Schema.Type(twin[1-input])
				require(other.Kind == t.Kind || other.Kind.Numeric() && t.Kind.Numeric())
				tests = twin[m.side]
			}
		}
		var extended []row
		for _, r := range rows {
			for _, value := range valuesOf(t, testsOn(m.early, tests)) {
				longer := maps.Clone(r)
				longer[name] = value
				extended = append(extended, longer)
			}
		}
		rows = extended[:min(len(extended), maxRows)]
	}
	return rows
}

// probes is what a mask asks of one column.
type probes struct {
	constants     []any
	tested, nulls bool
}

func testsOn(mask *pipeline.Expr, name pipeline.Name) (p probes) {
	for _, literal := range pipeline.Literals(mask) {
		if slices.Contains(literal.Columns(), name) {
			p.tested = true
			literal.Each(func(part *pipeline.Expr) {
				p.nulls = p.nulls || part.Is("isna") || part.Is("notna")
				if number, ok := part.Number(); ok && math.Abs(number) < 1e12 {
					p.constants = append(p.constants, number)
				} else if _, isBool := part.Value.(bool); part.Form == pipeline.Constant && !part.IsNull() && (!isBool || !literal.Any((*pipeline.Expr).IsTextTest)) {
					require(!ok)
					p.constants = append(p.constants, part.Value)
				}
			})
		}
	}
	return p
}
