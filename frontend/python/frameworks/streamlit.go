package frameworks

import (
	"slices"
	"strings"

	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/stdlib"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// container stands for any of Streamlit's containers, each of which has all its elements as methods.
const container = interp.Library("streamlit.sidebar")

var (
	// elements only show what they are given.
	elements = words.Of(`write markdown text title header subheader caption code metric dataframe table json divider
		line_chart area_chart bar_chart scatter_chart map pyplot plotly_chart altair_chart info success warning error
		set_page_config`)
	containers = words.Of("container expander form spinner popover empty")
	// widgets gives the type of each widget's value.
	widgets = words.Table(map[pipeline.PyTypes]string{
		pipeline.PyBool:  "checkbox toggle button form_submit_button download_button",
		pipeline.PyOther: "text_input text_area number_input selectbox radio slider date_input",
		pipeline.PyList:  "multiselect",
	})
)

// IsContainer reports whether a value is one of Streamlit's containers, which pass on the errors of their blocks.
func IsContainer(v interp.Value) bool { return v == interp.Value(container) }

// NoteImport allows for a script that its library runs again and again.
func (m *Model) NoteImport(root string) { m.reruns = m.reruns || root == "streamlit" }

// Call calls a function of a framework, or returns nil.
func (m *Model) Call(in *interp.Interpreter, callee interp.Value, c *interp.Call) interp.Value {
	dotted, _ := callee.(interp.Library)
	if f, ok := c.First().(*interp.Function); ok && dotted == "typer.run" {
		m.commands[f] = "typer"
	}
	owner, name := interp.SplitDotted(string(dotted))
	if owner != "streamlit" && owner != string(container) || len(c.Spread) > 0 {
		return nil
	}
	// A callback may run at any time, with the arguments that come with it.
	if slices.ContainsFunc(c.Keywords, func(arg interp.Argument) bool { return strings.HasPrefix(arg.Name, "on_") }) {
		return nil
	}
	var result interp.Value
	switch pyTypes := widgets[name]; {
	case elements[name]:
		result = &interp.Unknown{Name: name}
	case containers[name]:
		result = container
	case name == "columns" || name == "tabs":
		result = in.OpenList("list", container)
	case pyTypes == 0 || !givesSingles(in, name, c):
		return nil
	case pyTypes == pipeline.PyList:
		result = stdlib.OptionList(in)
	case name == "slider" && !holdsOne(c, 3) || name == "date_input" && !holdsOne(c, 1):
		result = stdlib.OptionList(in)
	default:
		result = in.Fresh(pyTypes)
	}
	in.CallTame(string(dotted), c, false)
	return result
}

// holdsOne reports whether a widget that can hold a range starts with a single value.
func holdsOne(c *interp.Call, position int) bool {
	value := c.Keyword("value")
	if len(c.Positional) > position {
		value = c.Positional[position].Value
	}
	return value == nil || isSingle(value)
}

// givesSingles reports whether each choice of a widget is a single value.
func givesSingles(in *interp.Interpreter, name string, c *interp.Call) bool {
	if words.In(name, "slider date_input") {
		value := c.Keyword("value")
		if position := map[string]int{"slider": 3, "date_input": 1}[name]; len(c.Positional) > position {
			value = c.Positional[position].Value
		}
		return value == nil || isSingle(value) || interp.IsContainer(value)
	}
	if !words.In(name, "selectbox radio multiselect") {
		return true
	}
	choices := c.Keyword("options")
	if len(c.Positional) > 1 {
		choices = c.Positional[1].Value
	}
	if u, ok := choices.(*interp.Unknown); ok {
		return u.Tame && len(u.Holds) > 0 && interp.All[interp.Table](u.Holds)
	}
	d := in.AsData(choices)
	return interp.IsTable(choices) || d != nil && d.Inner == nil
}
