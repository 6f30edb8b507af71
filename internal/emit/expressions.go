package emit

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// pinnedCall is a to_datetime call in one step.
type pinnedCall struct {
	node int
	call uint64
}

func (w *writer) pinned(n *pipeline.Node, call *pipeline.Expr) pinnedCall {
	if origin, ok := w.origins[n.ID]; ok {
		return pinnedCall{origin, call.Key()}
	}
	return pinnedCall{n.ID, call.Key()}
}

// printer writes the expressions of one step over one variable.
type printer struct {
	*pycode.Printer
	w *writer
	n *pipeline.Node
}

func (w *writer) printer(n *pipeline.Node, frame string) printer {
	w.at = n
	p := printer{&pycode.Printer{Frame: frame, Schema: n.Schema, Library: w.library}, w, n}
	if len(n.Inputs) > 0 {
		p.Schema = n.In()
	}
	p.Spell = p.spell
	return p
}

// finish turns what could not be written into a refusal.
func (p printer) finish() {
	if p.Err != nil {
		p.w.refuse(p.Err.Error())
	}
}

func atom(text string) pycode.Code { return pycode.Code{Text: text, Binds: pycode.Atom} }

func (p printer) code(e *pipeline.Expr) string { return p.Print(e).Text }

func (p printer) spell(e *pipeline.Expr) (pycode.Code, bool) {
	if p.w.region != nil {
		if code, ok := p.w.region.spell(p, e); ok {
			return code, true
		}
	}
	p.checkNames(e)
	switch call, _ := pipeline.Unpinned(e); {
	case e.Is(pipeline.OnRows):
		return atom(p.onRows(e)), true
	case e.IsSQL():
		return atom(p.sqlCall(e)), true
	case e.OfCells():
		return atom(p.applyToCells(e)), true
	case e.Form == pipeline.Result:
		return atom(p.capture(p.w.name(e.Node))), true
	case e.Form == pipeline.Members && isQuery(p.w.steps) && e.Node.Schema.Type(pipeline.Name(e.Name)).Dtype == "Int64":
		return atom(p.w.sql("members") + tuple(p.members(e))), true
	case e.Form == pipeline.Members:
		return atom(p.members(e)), true
	case call.Form == pipeline.Apply:
		return atom(p.apply(e, p.Frame)), true
	case e.Form == pipeline.Window && (e.Func != nil || e.Args[0].Form != pipeline.ColumnRef || p.Schema.Series):
		return atom(p.window(e)), true
	case e.Form == pipeline.Scalar && e.Name == "sqlite3.connect":
		return atom(p.connection(e)), true
	case e.IsPy(".close") && p.w.connections[e.Args[0].Key()] != "":
		defer delete(p.w.connections, e.Args[0].Key())
		return atom(p.connection(e.Args[0]) + ".close()"), true
	case e.Is("pandas.to_datetime") && p.format(e) != "":
		return atom(p.Name(e.Name) + "(" + p.series(e.Args[0]) + ", " + strings.TrimPrefix(p.Arguments(e, 1)+", format=", ", ") + p.capture(p.format(e)) + ")"), true
	}
	return pycode.Code{}, false
}

// checkNames keeps a plan's text from becoming code where Python wants a name.
func (p printer) checkNames(e *pipeline.Expr) {
	names := slices.Clone(e.Keywords)
	if e.Name != "" && (e.Form == pipeline.Whole || e.Form == pipeline.Window) || strings.ContainsAny(e.Name[:min(1, len(e.Name))], ".@") && e.Form == pipeline.Python {
		names = append(names, strings.Split(strings.TrimLeft(e.Name, ".@"), ".")...)
	}
	p.identifiers(names...)
}

func (p printer) identifiers(names ...string) {
	for _, name := range names {
		if !python.IsIdentifier(name) {
			p.w.refuse(p.Text(name) + " is not a Python name")
		}
	}
}

func (p printer) capture(variable string) string {
	if !slices.Contains(p.w.captured, variable) {
		p.w.captured = append(p.w.captured, variable)
	}
	return variable
}

func (p printer) members(e *pipeline.Expr) string {
	if set := p.w.sets[e.Key()]; set != "" {
		return p.capture(set)
	}
	source := p.w.source(e.Node)
	table := p.capture(p.w.name(source))
	if _, reduced := source.Op.(*ops.Reduce); reduced {
		return table
	}
	other := pycode.Printer{Frame: table, Schema: source.Schema}
	return other.Print(pipeline.Col(pipeline.Name(e.Name))).Text
}

// connection opens each database once, as the script does.
func (p printer) connection(e *pipeline.Expr) string {
	if p.w.connections[e.Key()] == "" {
		p.w.connections[e.Key()] = p.w.fresh("connection")
		p.w.pending = append(p.w.pending, p.w.connections[e.Key()]+" = "+p.w.connect()+"("+p.Arguments(e, 0)+")")
	}
	return p.w.connections[e.Key()]
}

// format is the variable that holds the guessed format of a to_datetime call, or "".
func (p printer) format(e *pipeline.Expr) string { return p.w.formats[p.w.pinned(p.n, e)] }

// series writes e so that it is a Series with the table's labels.
func (p printer) series(e *pipeline.Expr) string {
	name, bare := e.Column()
	if e.IsSQL() {
		return p.code(e)
	}
	if e.Fixed() || bare && name.IsLevel() || e.Is("numpy.where") || e.Is("pandas.Categorical") ||
		e.Form == pipeline.Call && !e.Has(pipeline.Apply, pipeline.Window) && !givesSeries(e) {
		return p.Name("pandas.Series") + "(" + p.code(e) + ", index=" + p.Frame + ".index)"
	}
	return p.Print(e).At(pycode.Atom)
}

// givesSeries is false for arrays, such as a comparison of the index.
func givesSeries(e *pipeline.Expr) bool {
	if name, ok := e.Column(); ok {
		return !name.IsLevel()
	}
	return !e.Is("numpy.where") && !e.Is("pandas.Categorical") && slices.ContainsFunc(e.Args, givesSeries)
}

func function(f *pipeline.Func) string {
	if strings.ContainsAny(f.Source, "\r\n#") {
		// The source stays as it is in a literal, since indenting it could change a string inside it.
		if strings.Contains(f.Source, `"""`) || strings.Contains(f.Source, "'''") || strings.Contains(f.Source, "\\\n") {
			return "eval(" + python.Quote("("+f.Source+"\n)", '"') + ")"
		}
		if _, err := python.ParseExpr("(" + f.Source + ")"); err != nil {
			return "(" + f.Source + "\n)"
		}
	}
	return f.Source
}

// apply writes a call of a user's function on the cells or rows of frame.
func (p printer) apply(e *pipeline.Expr, frame string) string {
	var text string
	e, pinned := pipeline.Unpinned(e)
	if e.OfRows() {
		flatten := option(e.Func.Flatten, "result_type", `"reduce"`)
		text = frame + ".apply(" + strings.Join(append([]string{function(e.Func), "axis=1"}, flatten...), ", ") + ")"
	} else {
		whole := p.Frame
		p.Frame = frame
		text = p.series(e.Args[0]) + ".apply(" + function(e.Func) + ")"
		p.Frame = whole
	}
	if pinned {
		text += ".astype(" + p.Text(pipeline.PinnedDtype(e)) + ")"
	}
	return text
}

// onRows writes an apply that runs on some rows, and fills in the others.
func (p printer) onRows(e *pipeline.Expr) string {
	call, _ := pipeline.Unpinned(e.Args[1])
	filler := pipeline.Filler(call)
	args := append([]string{p.Frame + ".index"}, option(filler != "", "fill_value", filler)...)
	return p.apply(e.Args[1], p.filtered(e.Args[0])) + ".reindex(" + strings.Join(args, ", ") + ")"
}

// window writes the grouped calls whose column cannot be picked by its label.
func (p printer) window(e *pipeline.Expr) string {
	grouping := &pipeline.Grouping{Keys: e.Keys, Observed: e.Observed}
	keys := "[" + strings.Join(mapped(pipeline.Cols(e.Keys), p.code), ", ") + "]"
	groups := call(p.series(e.Args[0])+".groupby", append([]string{keys}, groupOptions(grouping)...)...)
	if name, bare := e.Args[0].Column(); bare && !name.IsLevel() && !p.Schema.Series {
		groups = p.groupby(grouping) + "[" + p.Label(name) + "]"
	}
	kind, name, _ := strings.Cut(e.Name, ".")
	switch {
	case e.Func != nil:
		return groups + ".transform(" + function(e.Func) + ")"
	case kind == "transform":
		return groups + ".transform(" + p.Text(name) + ")"
	case kind == "rolling":
		return groups + ".rolling(" + p.Arguments(e, 1) + ")." + name + "().droplevel(" + positions(len(e.Keys)) + ")"
	}
	return groups + "." + e.Name + "(" + p.Arguments(e, 1) + ")"
}

// arguments writes the arguments of a call.
func (p printer) arguments(args []pipeline.Parameter) []string {
	return mapped(args, func(arg pipeline.Parameter) string { return p.named(arg.Name, p.code(arg.Value)) })
}

// named writes one argument, by keyword if it has a name.
func (p printer) named(name, value string) string {
	switch {
	case name == "":
		return value
	case plainName(name):
		return name + "=" + value
	}
	return "**{" + p.Text(name) + ": " + value + "}"
}

// plainName leaves out the names that Python would normalize.
func plainName(name string) bool {
	return python.IsIdentifier(name) && !strings.ContainsFunc(name, func(r rune) bool { return r > '~' })
}

// keys writes one label by itself, and several as a list.
func (p printer) keys(names []pipeline.Name) string {
	if len(names) == 1 {
		return p.Label(names[0])
	}
	return p.list(names)
}

func (p printer) list(names []pipeline.Name) string { return bracketed("[", p.Labels(names), "]") }

// axisName writes the name of a Series or of a level, which may have none.
func (p printer) axisName(name pipeline.Name) string {
	if name == "" {
		return "None"
	}
	return p.Label(name)
}
