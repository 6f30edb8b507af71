// Package outputs says what the user sees of a table that is printed, written or drawn, and follows the options
// that decide how. It builds no table of its own.
package outputs

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Model adds the outputs of one script to its plan.
type Model struct {
	*tables.Tracker
	// LooseDisplays lets head(), shape and the like show something else.
	LooseDisplays bool
}

// Printed is what the text of a table shows. That of a Series names its dtype.
func Printed(n *pipeline.Node) pipeline.Required {
	shown := pipeline.Seen{Use: pipeline.UseShown}
	if n.Schema.Series {
		return tables.Everything()
	}
	return pipeline.Required{Rest: shown, Labels: shown, Order: ops.Ordered}
}

// Print is print or display.
func (m Model) Print(name string, c *interp.Call) interp.Value {
	if file := c.Keyword("file"); file != nil {
		if _, isLibrary := file.(interp.Library); !isLibrary {
			m.Py.Escape(file, "print")
		}
	}
	p := &tables.ArgumentWriter{Tracker: m.Tracker, Name: name, Whole: true}
	output := &ops.Output{Name: name, Whole: true}
	direct := map[*pipeline.Node]bool{}
	shown := *c
	shown.Positional = slices.Clone(c.Positional)
	for i, arg := range shown.Positional {
		if t, ok := arg.Value.(*tables.Table); ok && m.RefreshView(t).Kind <= tables.Series {
			n := m.NodeOf(t)
			direct[n], p.Inputs = true, append(p.Inputs, n)
			shown.Positional[i].Value = tables.ResultOf(n, pipeline.PyOther)
		} else if ok && m.CachedView(t).Kind == tables.Array {
			m.KeepIndexType(m.CachedView(t).Node)
		}
	}
	shown.Spread = nil
	for _, v := range c.Spread {
		over := m.Py.Iterate(v)
		m.Py.Consume(m.Py.AnyItem(over))
		over.Finish()
		p.Whole = false
	}
	output.Args = p.Arguments(&shown)
	output.Callable = p.Whole
	for _, n := range p.Inputs {
		if direct[n] {
			output.Reads = append(output.Reads, Printed(n))
		} else {
			output.Reads = append(output.Reads, tables.Everything())
		}
	}
	m.Py.NoteEffect()
	m.Add(output, p.Inputs...)
	return scalar.None
}

// Display shows the last expression of a notebook cell.
func (m Model) Display(e python.Expr) {
	if name, ok := e.(*python.Name); ok && m.LooseDisplays && m.glance(name) {
		return
	}
	if arg := m.Py.Shown(e); !scalar.Is(arg.Value, nil) {
		m.Print("display", &interp.Call{Positional: []interp.Argument{arg}})
		if t, ok := arg.Value.(*tables.Table); ok {
			t.MarkChanged(m.Py.Now()) // the notebook keeps it as _
		}
	}
}

// IsWriter reports whether a method writes its table, or gives its text.
func IsWriter(name string) bool {
	return strings.HasPrefix(name, "to_") && !words.In(name, "to_frame to_numpy to_list to_period to_timestamp to_records to_xarray")
}

// writerTargets names the first parameter of each writer.
var writerTargets = map[string]string{
	"to_csv": "path_or_buf", "to_json": "path_or_buf", "to_excel": "excel_writer", "to_string": "buf", "to_markdown": "buf", "to_html": "buf", "to_latex": "buf",
}

// Method calls a method that writes, prints or draws its table, or returns nil.
func (m Model) Method(t *tables.Table, name string, c *interp.Call) interp.Value {
	v := m.CachedView(t)
	switch {
	case name == "info" && m.LooseDisplays && v.Kind == tables.Frame && len(c.Values()) == 0:
		m.Py.NoteEffect()
		m.Py.Gap("a display is not part of a plan")
		m.Add(&ops.Touch{Display: true}, v.Node)
		return scalar.None
	case Drawing[name] && v.Kind == tables.Frame:
		return m.Draw(t, name, c)
	}
	if name != "info" && !IsWriter(name) && !Drawing[name] {
		return nil
	}
	n := m.NodeOf(t)
	reads := tables.Everything()
	if v.Kind <= tables.Series && len(c.Positional) <= 1 && len(c.Spread) == 0 || name == "to_sql" && len(c.Positional) == 2 {
		reads = m.writerReads(name, n, c)
	}
	parameter, givesText := writerTargets[name]
	target, _ := c.FirstArgument(parameter)
	switch {
	case name == "to_dict":
		result := m.Py.NewData("", 0)
		result.Expr = tables.ResultOf(m.AddMethod(ops.Method{Name: name, Reads: []pipeline.Required{reads}}, n, c), pipeline.PyOther)
		return result
	case givesText && (target.Value == nil || scalar.Is(target.Value, nil)) && len(c.Spread) == 0:
		return tables.ResultOf(m.AddMethod(ops.Method{Name: name, Reads: []pipeline.Required{reads}}, n, c), pipeline.PyText)
	}
	m.Py.NoteWritten(c.Values()...)
	m.output(name, n, reads, c)
	if Drawing[name] || name == "to_sql" {
		return &interp.Unknown{Tame: true}
	}
	return scalar.None
}

// output adds a call of a method of n that the user sees.
func (m Model) output(name string, n *pipeline.Node, reads pipeline.Required, c *interp.Call) {
	p := &tables.ArgumentWriter{Tracker: m.Tracker, Name: name, Whole: true, Inputs: []*pipeline.Node{n}}
	output := &ops.Output{Name: name, Args: p.Arguments(c), Reads: []pipeline.Required{reads}, Whole: IsWriter(name)}
	output.Callable = p.Whole
	for range p.Inputs[1:] {
		output.Reads = append(output.Reads, tables.Everything())
	}
	m.Py.NoteEffect()
	m.Add(output, p.Inputs...)
}

// plainCSV lists the arguments of to_csv under which the text of a value does not depend on its column's dtype.
var plainCSV = words.Of("path_or_buf sep header index index_label mode encoding compression lineterminator errors columns")

func (m Model) writerReads(name string, n *pipeline.Node, c *interp.Call) pipeline.Required {
	seen := pipeline.Seen{Use: pipeline.UseAll}
	interp.Pin(c.Keyword("orient"))
	if name == "to_csv" && !slices.ContainsFunc(c.Keywords, func(arg interp.Argument) bool { return !plainCSV[arg.Name] }) {
		seen.Use = pipeline.UseWritten
	} else if name == "to_string" && !slices.ContainsFunc(c.Keywords, func(arg interp.Argument) bool { return arg.Name != "index" && arg.Name != "header" }) {
		seen.Use = Printed(n).Rest.Use
	}
	reads := pipeline.Required{Rest: seen, Labels: seen, Order: ops.Ordered}
	orient, _ := c.FirstArgument("orient")
	if name == "to_json" {
		orient.Value = c.Keyword("orient")
	}
	if scalar.Is(interp.AsOption(c.Keyword("index")), false) && words.In(name, "to_csv to_excel to_parquet to_sql to_markdown") ||
		(name == "to_json" || name == "to_dict") && words.In(interp.OptionalText(orient.Value), "records values list") {
		reads.Labels = pipeline.Seen{}
	} else if scalar.Is(interp.AsOption(c.Keyword("index")), false) && name == "to_string" {
		reads.Labels = pipeline.Seen{Use: pipeline.UsePresence}
	}
	if names, ok := m.Labels(c.Keyword("columns")); ok && (name == "to_csv" || name == "to_excel") && !n.Schema.Series {
		reads.Rest = pipeline.Seen{}
		reads.Require(seen.Use, nil, names...)
	}
	return reads
}
