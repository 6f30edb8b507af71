package polars

import (
	"maps"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// The columns that only the Polars code has: the positions from which the labels are restored, the values of a
// Series, and a second copy of a key.
const (
	rowColumn    = "_row"
	valuesColumn = "_values"
	copyPrefix   = "_copy_of_"
)

// frame is the code of a lazy frame, and what it holds.
type frame struct {
	source string
	calls  []string
	// columns may have more than pandas' table: Polars itself skips those that nothing uses.
	columns map[pipeline.Name]column
	// works is set when computing it takes more than reading it.
	works bool
	// labels is the variable with the labels of an input. With none, they count the rows.
	labels string
	// numbered is set once it has rowColumn.
	numbered bool
	// levels are the columns that pandas has as labels, after a grouping.
	levels []pipeline.Name
}

// nullForm is what pandas has for a null among objects. Its bits add up where a column has both.
type nullForm uint8

const (
	asNone nullForm = 1 << iota
	asNaN
)

// column is what is sure of a column or an expression, once the checks of the region have passed.
type column struct {
	// kind is Number for one that has ints or floats, whichever pandas would have.
	kind pipeline.Kind
	// dtype is pandas' name for it, if that is known. For a Number it is that of its ints.
	dtype string
	// nullsFrom are the sources whose nulls it may have, and padded is set if it may have others.
	nullsFrom []request
	padded    bool
	form      nullForm
	// masked is set for ints that pandas holds beside pd.NA.
	masked bool
	// floats is set when it may hold NaN beside nulls, or -0.0.
	floats bool
	// uniform is set when it may have been made of constants alone, which Polars keeps as one value.
	uniform bool
	// unwidened are the left joins at which pandas may have made floats of its ints, and Polars has not.
	unwidened []request
}

func (c column) nullable() bool { return c.padded || len(c.nullsFrom) > 0 }

// wide reports whether it holds numbers of 64 bits, on which Polars and numpy agree.
func (c column) wide() bool { return c.kind.Numeric() && (c.dtype == "int64" || c.dtype == "float64") }

// comparable rules out the types that only pass through.
func (c column) comparable() bool {
	return c.dtype != "float32" && c.dtype != "uint64" && !strings.Contains(c.dtype, ",")
}

func (f *frame) code() string { return strings.Join(append([]string{f.source}, f.calls...), ".") }

func (f *frame) clone() *frame {
	clone := *f
	clone.columns = maps.Clone(f.columns)
	return &clone
}

// then is the frame after one more call.
func (f *frame) then(call string) *frame {
	next := f.clone()
	next.calls = append(slices.Clip(f.calls), call)
	return next
}

func call(function string, args ...string) string {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "" })
	return function + "(" + strings.Join(args, ", ") + ")"
}

// option is the argument name=value, or nothing unless it is wanted.
func option(wanted bool, name, value string) string {
	if !wanted {
		return ""
	}
	return name + "=" + value
}

func (w *writer) text(text string) string { return w.printer.Text(text) }

// label writes the name that a column has in Polars.
func (w *writer) label(name pipeline.Name) string {
	text := string(name)
	switch {
	case name == pipeline.Values:
		text = valuesColumn
	case strings.HasPrefix(text, "\x00"+copyPrefix):
		text = text[1:]
	// Polars takes some names for patterns.
	case !name.IsText() || text == "" || text == "*" || text[0] == '^' || text == rowColumn || text == valuesColumn ||
		strings.HasPrefix(text, copyPrefix):
		w.refuse("Polars cannot name %s", name)
	}
	return w.text(text)
}

func copyOf(name pipeline.Name) pipeline.Name { return "\x00" + copyPrefix + name }

func (w *writer) labels(names []pipeline.Name) []string {
	labels := make([]string, len(names))
	for i, name := range names {
		labels[i] = w.label(name)
	}
	return labels
}

func (w *writer) list(names []pipeline.Name) string {
	return "[" + strings.Join(w.labels(names), ", ") + "]"
}

// keys writes one label by itself, and several as a list.
func (w *writer) keys(names []pipeline.Name) string {
	if len(names) == 1 {
		return w.label(names[0])
	}
	return w.list(names)
}

// named writes the arguments of a call that makes columns.
func (w *writer) named(names []pipeline.Name, values []value) []string {
	byKeyword := !slices.ContainsFunc(names, func(name pipeline.Name) bool {
		return !python.IsIdentifier(string(name)) || !python.IsASCII(string(name)) || name == "self" || name[0] == '_'
	})
	args := make([]string, len(names))
	for i, name := range names {
		if args[i] = values[i].method("alias", w.label(name)).Text; byKeyword {
			args[i] = string(name) + "=" + values[i].Text
		}
	}
	return args
}

// hasValues reports whether more is needed of a column than that it is there.
func hasValues(required pipeline.Required, name pipeline.Name) bool {
	return required.Of(name).Use&^(pipeline.UsePresence|pipeline.UseRequired) != 0
}

// wanted lists the columns of a step whose values the region needs.
func (w *writer) wanted(n *pipeline.Node) []pipeline.Name {
	required := w.Required[w.Passage.Source(n).ID]
	return slices.DeleteFunc(n.Schema.Names(), func(name pipeline.Name) bool { return !hasValues(required, name) })
}

// narrowed is the result of a step with only the columns that are needed of it.
func (w *writer) narrowed(f *frame, n *pipeline.Node) *frame {
	names := slices.DeleteFunc(slices.Concat(f.levels, w.wanted(n)), func(name pipeline.Name) bool {
		_, has := f.columns[name]
		return !has
	})
	if len(names) == len(f.columns) || len(names) == 0 {
		return f
	}
	return w.selected(f, names)
}

func (w *writer) selected(f *frame, names []pipeline.Name) *frame {
	args := w.labels(names)
	if f.numbered {
		args = append(args, w.text(rowColumn))
	}
	f = f.then(call("select", args...))
	maps.DeleteFunc(f.columns, func(name pipeline.Name, _ column) bool { return !slices.Contains(names, name) })
	return f
}

// renamed gives columns other names. One that had such a name, and that nothing needs, makes way.
func (w *writer) renamed(f *frame, to map[pipeline.Name]pipeline.Name) *frame {
	var pairs []string
	moved := map[pipeline.Name]column{}
	var displaced []pipeline.Name
	for _, from := range slices.Sorted(maps.Keys(to)) {
		if c, has := f.columns[from]; has && to[from] != from {
			pairs, moved[to[from]] = append(pairs, w.label(from)+": "+w.label(to[from])), c
			if _, taken := f.columns[to[from]]; taken && to[to[from]] == "" {
				displaced = append(displaced, to[from])
			}
		}
	}
	if pairs == nil {
		return f
	}
	if displaced != nil {
		f = f.then(call("drop", w.labels(displaced)...))
	}
	f = f.then("rename({" + strings.Join(pairs, ", ") + "})")
	maps.DeleteFunc(f.columns, func(name pipeline.Name, _ column) bool { return to[name] != "" && to[name] != name })
	maps.Copy(f.columns, moved)
	return f
}

// column finds a column for code that depends on its dtype.
func (w *writer) column(f *frame, name pipeline.Name) column {
	c, has := f.columns[name]
	if !has {
		w.refuse("Polars is not given %s", name)
	}
	for _, join := range c.unwidened {
		w.asked[join] = true
	}
	return c
}

// complete has the sources of a column check that they have no nulls, and reports whether it then has none.
func (w *writer) complete(c column) bool {
	for _, source := range c.nullsFrom {
		if w.hasNulls(source) {
			w.refuse("%s has nulls, which pandas treats in a way of its own here", source.column)
		} else {
			w.asked[source] = true
		}
	}
	return !c.padded
}

// hasNulls reports whether the check of a source would fail on the file that is here, so that Polars never ran.
func (w *writer) hasNulls(source request) bool {
	nodes := slices.Clone(w.Steps)
	for _, input := range w.Inputs {
		nodes = append(nodes, input.Node)
	}
	n := nodes[slices.IndexFunc(nodes, func(n *pipeline.Node) bool { return n.ID == source.step })]
	return slices.ContainsFunc(pipeline.ColumnAt{Node: n, Name: source.column}.Lineage(), func(at pipeline.ColumnAt) bool {
		read, reads := at.Node.Op.(*ops.Read)
		return reads && read.Described != nil && catalog.HasNulls(read.Path, string(at.Name))
	})
}
