package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// printed is what the text of a table shows. That of a Series names its dtype.
func printed(n *pipeline.Node) pipeline.Required {
	shown := pipeline.Seen{Use: pipeline.UseShown}
	if n.Schema.Series {
		return everything()
	}
	return pipeline.Required{Rest: shown, Labels: shown, Order: ops.Ordered}
}

// print is print or display.
func (in *interpreter) print(name string, c *call) value {
	if file := c.keyword("file"); file != nil {
		if _, isLibrary := file.(library); !isLibrary {
			in.escape(file, "print")
		}
	}
	p := &planner{interpreter: in, name: name, whole: true}
	output := &ops.Output{Name: name, Whole: true}
	direct := map[*pipeline.Node]bool{}
	shown := *c
	shown.positional = slices.Clone(c.positional)
	for i, arg := range shown.positional {
		if t, ok := arg.value.(*table); ok && in.refreshView(t).kind <= seriesView {
			n := in.nodeOf(t)
			direct[n], p.inputs = true, append(p.inputs, n)
			shown.positional[i].value = resultOf(n, pipeline.PyOther)
		} else if ok && in.cachedView(t).kind == arrayView {
			in.keepIndexType(in.cachedView(t).node)
		}
	}
	shown.spread = nil
	for _, v := range c.spread {
		over := in.iterate(v)
		in.consume(over.any(in))
		over.finish(in)
		p.whole = false
	}
	output.Args = p.arguments(&shown)
	output.Callable = p.whole
	for _, n := range p.inputs {
		if direct[n] {
			output.Reads = append(output.Reads, printed(n))
		} else {
			output.Reads = append(output.Reads, everything())
		}
	}
	in.effects++
	in.add(output, p.inputs...)
	return scalar.None
}

// keepIndexType notes that an array which may be the labels of n is shown.
func (in *interpreter) keepIndexType(n *pipeline.Node) { in.add(&ops.Touch{IndexType: true}, n) }

// display shows the last expression of a notebook cell.
func (in *interpreter) display(e python.Expr) {
	if name, ok := e.(*python.Name); ok && in.LooseDisplays && in.glance(name) {
		return
	}
	if arg := in.shown(e); !scalar.Is(arg.value, nil) {
		in.print("display", &call{positional: []argument{arg}})
		if t, ok := arg.value.(*table); ok {
			t.markChanged(in.now()) // the notebook keeps it as _
		}
	}
}

// shown evaluates an argument of print.
func (in *interpreter) shown(e python.Expr) argument {
	if !in.LooseDisplays {
		return in.argument(e)
	}
	if in.looksAt(e) {
		return argument{value: in.fresh(pipeline.PyText)}
	}
	outer := in.displaying
	in.displaying = e
	defer func() { in.displaying = outer }()
	return in.argument(e)
}

// glances are the attributes by which people look at a table, and at what they have so far.
var (
	glances        = words.Of("head tail info shape dtypes columns index size isna isnull notna notnull count nunique memory_usage")
	furtherGlances = words.Of("sum mean any tolist to_list to_string T values round transpose value_counts")
)

// looksAt runs an expression that only takes a look at a table, and reports whether it is one.
func (in *interpreter) looksAt(e python.Expr) bool {
	constants := func(args ...python.Expr) bool {
		return !slices.ContainsFunc(args, func(arg python.Expr) bool { _, ok := arg.(*python.Constant); return !ok })
	}
	switch e := e.(type) {
	case *python.Call:
		if name, _ := in.libraryName(e.Func); len(e.Args) == 1 && len(e.Keywords) == 0 && words.In(name, "builtins.len builtins.list builtins.str") {
			table, isName := e.Args[0].(*python.Name)
			return isName && name == "builtins.len" && in.glance(table) || in.looksAt(e.Args[0])
		}
		if method, ok := e.Func.(*python.Attribute); ok && method.Attr == "describe" {
			return in.describes(method.Value, e)
		}
		return constants(e.Args...) && !slices.ContainsFunc(e.Keywords, func(k *python.Keyword) bool { return !constants(k.Value) }) && in.looksAt(e.Func)
	case *python.Subscript:
		if part, ok := e.Index.(*python.Slice); ok && python.IsName(e.Value) {
			return part.Lower == nil && part.Step == nil && part.Upper != nil && constants(part.Upper) && in.glance(e.Value.(*python.Name))
		}
		attribute, ok := e.Value.(*python.Attribute)
		return ok && attribute.Attr == "shape" && constants(e.Index) && in.looksAt(e.Value)
	case *python.Attribute:
		if name, ok := e.Value.(*python.Name); ok {
			return glances[e.Attr] && in.glance(name)
		}
		return furtherGlances[e.Attr] && in.looksAt(e.Value)
	}
	return false
}

// describes is glance for describe, which raises once no column of the kind that it is asked for is left.
func (in *interpreter) describes(frame python.Expr, call *python.Call) bool {
	name, ok := frame.(*python.Name)
	if !ok || len(call.Args)+len(call.Keywords) > 0 {
		return false
	}
	t, ok := in.frame.scope.cell(name.ID).value.(*table)
	if ok && in.refreshView(t).kind == frameView && !isLoaded(in.cachedView(t).node) {
		in.keepColumn(in.cachedView(t).node)
	}
	return in.glance(name)
}

// isLoaded reports whether a frame has all the columns of its reader, which always loads one.
func isLoaded(n *pipeline.Node) bool {
	for ; len(n.Inputs) > 0; n = n.Inputs[0] {
		switch n.Op.(type) {
		case *ops.Slot, *ops.Compute, *ops.Filter, *ops.Copy, *ops.Rename, *ops.Join, *ops.Sort, *ops.Select:
		default:
			return false
		}
	}
	return true
}

// glance records a look at the table in a variable, whose outcome the user lets change.
func (in *interpreter) glance(name *python.Name) bool {
	t, ok := in.frame.scope.cell(name.ID).value.(*table)
	if !ok || in.refreshView(t).kind != frameView {
		return false
	}
	in.effects++
	in.gap("a display is not part of a plan")
	in.add(&ops.Touch{Display: true}, in.cachedView(t).node)
	return true
}

func isWriter(name string) bool {
	return strings.HasPrefix(name, "to_") && !words.In(name, "to_frame to_numpy to_list to_period to_timestamp to_records to_xarray")
}

// writerTargets names the first parameter of each writer.
var writerTargets = map[string]string{
	"to_csv": "path_or_buf", "to_json": "path_or_buf", "to_excel": "excel_writer", "to_string": "buf", "to_markdown": "buf", "to_html": "buf", "to_latex": "buf",
}

// outputMethod calls a method that writes, prints or draws its table, or returns nil.
func (in *interpreter) outputMethod(t *table, name string, c *call) value {
	v := in.cachedView(t)
	switch {
	case name == "info" && in.LooseDisplays && v.kind == frameView && len(c.values()) == 0:
		in.effects++
		in.gap("a display is not part of a plan")
		in.add(&ops.Touch{Display: true}, v.node)
		return scalar.None
	case drawing[name] && v.kind == frameView:
		return in.draw(t, name, c)
	}
	if name != "info" && !isWriter(name) && !drawing[name] {
		return nil
	}
	n := in.nodeOf(t)
	reads := everything()
	if v.kind <= seriesView && len(c.positional) <= 1 && len(c.spread) == 0 || name == "to_sql" && len(c.positional) == 2 {
		reads = in.writerReads(name, n, c)
	}
	parameter, givesText := writerTargets[name]
	target, _ := c.firstArgument(parameter)
	switch {
	case name == "to_dict":
		result := in.newData("", 0)
		result.expr = resultOf(in.method(ops.Method{Name: name, Reads: []pipeline.Required{reads}}, n, c), pipeline.PyOther)
		return result
	case givesText && (target.value == nil || scalar.Is(target.value, nil)) && len(c.spread) == 0:
		return resultOf(in.method(ops.Method{Name: name, Reads: []pipeline.Required{reads}}, n, c), pipeline.PyText)
	}
	in.noteWritten(c.values()...)
	in.output(name, n, reads, c)
	if drawing[name] || name == "to_sql" {
		return &unknown{tame: true}
	}
	return scalar.None
}

// output adds a call of a method of n that the user sees.
func (in *interpreter) output(name string, n *pipeline.Node, reads pipeline.Required, c *call) {
	p := &planner{interpreter: in, name: name, whole: true, inputs: []*pipeline.Node{n}}
	output := &ops.Output{Name: name, Args: p.arguments(c), Reads: []pipeline.Required{reads}, Whole: isWriter(name)}
	output.Callable = p.whole
	for range p.inputs[1:] {
		output.Reads = append(output.Reads, everything())
	}
	in.effects++
	in.add(output, p.inputs...)
}

// plainCSV lists the arguments of to_csv under which the text of a value does not depend on its column's dtype.
var plainCSV = words.Of("path_or_buf sep header index index_label mode encoding compression lineterminator errors columns")

func (in *interpreter) writerReads(name string, n *pipeline.Node, c *call) pipeline.Required {
	seen := pipeline.Seen{Use: pipeline.UseAll}
	pin(c.keyword("orient"))
	if name == "to_csv" && !slices.ContainsFunc(c.keywords, func(arg argument) bool { return !plainCSV[arg.name] }) {
		seen.Use = pipeline.UseWritten
	} else if name == "to_string" && !slices.ContainsFunc(c.keywords, func(arg argument) bool { return arg.name != "index" && arg.name != "header" }) {
		seen.Use = printed(n).Rest.Use
	}
	reads := pipeline.Required{Rest: seen, Labels: seen, Order: ops.Ordered}
	orient, _ := c.firstArgument("orient")
	if name == "to_json" {
		orient.value = c.keyword("orient")
	}
	if scalar.Is(asOption(c.keyword("index")), false) && words.In(name, "to_csv to_excel to_parquet to_sql to_markdown") ||
		(name == "to_json" || name == "to_dict") && words.In(optionalText(orient.value), "records values list") {
		reads.Labels = pipeline.Seen{}
	} else if scalar.Is(asOption(c.keyword("index")), false) && name == "to_string" {
		reads.Labels = pipeline.Seen{Use: pipeline.UsePresence}
	}
	if names, ok := in.labels(c.keyword("columns")); ok && (name == "to_csv" || name == "to_excel") && !n.Schema.Series {
		reads.Rest = pipeline.Seen{}
		reads.Require(seen.Use, nil, names...)
	}
	return reads
}
