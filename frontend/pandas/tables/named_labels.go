package tables

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/reader"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// namedLabels is a setting that names columns: one label, or a list of them.
type namedLabels struct {
	value  *pipeline.Expr
	labels []pipeline.Name
	calls  []*interp.Frame
	// isKey is set when it gives the keys of a grouping or a join, and imported when another file defines it.
	isKey, imported bool
	// afterNewColumns is set when it is used after a step that makes columns.
	afterNewColumns bool
	// others are the columns that a list passes over, and renamed the names that those had before.
	others, renamed []pipeline.Name
}

func makesColumns(op pipeline.Op) bool {
	switch op.(type) {
	case *ops.Compute, *ops.Rename, *ops.Join, *ops.AsOf, *ops.Concat, *ops.Melt, *ops.Pivot, *ops.Dummies,
		*ops.Aggregate, *ops.GroupApply, *ops.ResetIndex:
		return true
	}
	return false
}

// isVariable reports whether the labels stand in a variable, and so are code. A constant's name is in capitals.
func (use namedLabels) isVariable() bool {
	spelling, ok := use.value.Origin.(*interp.Spelling)
	if !ok {
		return false
	}
	return !slices.ContainsFunc(use.calls, func(call *interp.Frame) bool { return !call.IsHelper }) && isVariable(spelling.Node)
}

func isVariable(code python.Expr) bool {
	name, ok := code.(*python.Name)
	return ok && name.ID != strings.ToUpper(name.ID)
}

// NamesColumnsBySetting reports whether an argument is a dict that is a setting, which may come to have other keys.
func NamesColumnsBySetting(arg interp.Argument) bool {
	d, ok := arg.Value.(*interp.Dict)
	_, inPlace := arg.Node.(*python.Comprehension)
	return ok && d.Named && !inPlace && !isVariable(arg.Node)
}

// markChangingKeys finds the groupings and joins whose keys a setting names.
func (tr *Tracker) markChangingKeys() {
	for _, use := range tr.namedLabels {
		for _, n := range tr.Plan.Nodes {
			keys := ops.KeysOf(n)
			lacks := func(name pipeline.Name) bool { return !slices.Contains(keys, name) }
			n.KeysMayChange = n.KeysMayChange || !use.isVariable() && !slices.ContainsFunc(use.labels, lacks) && use.isKey
		}
	}
}

// HasLabelSettings reports whether a setting names columns anywhere, so that it may come to name others.
func (tr *Tracker) HasLabelSettings() bool {
	return slices.ContainsFunc(tr.namedLabels, func(use namedLabels) bool { return !use.isVariable() })
}

// Selection keeps the columns that a value names.
func Selection(names []pipeline.Name, by interp.Value) *ops.Select {
	return &ops.Select{Names: names, Named: IsNamedList(by)}
}

// IsNamedList reports whether v is a list that the script has read through a name.
func IsNamedList(v interp.Value) bool {
	l, ok := v.(*interp.List)
	return ok && l.Named
}

var takesKeys = words.Of("groupby drop_duplicates duplicated merge join pivot pivot_table pipe")

// NoteLabels records that a value names columns.
func (tr *Tracker) NoteLabels(v interp.Value, labels ...pipeline.Name) {
	interp.Pin(v)
	use := namedLabels{labels: labels, isKey: takesKeys[tr.Py.Callee()]}
	l, isList := v.(*interp.List)
	s := interp.SettingOf(v)
	if s != nil && s.List != nil {
		l, isList = s.List, true
		use.labels = tr.labelsIn(l)
	}
	switch {
	case isList && l.Named:
		use.value, use.calls, use.imported = tr.Py.Spelt(interp.Argument{Value: l, Spelling: l.Spelling}), l.Calls, l.Home != nil
	case isList:
		for i, item := range tr.Py.Items(l).Values {
			tr.NoteLabels(item, labels[i])
		}
	case s != nil:
		use.value, use.calls, use.imported = v.(*pipeline.Expr), s.Calls, s.Home != nil
	}
	if use.value == nil || len(use.labels) == 0 {
		return
	}
	at := slices.IndexFunc(tr.namedLabels, func(known namedLabels) bool {
		return known.value.Equal(use.value) && known.isKey == use.isKey
	})
	if at < 0 {
		at, tr.namedLabels = len(tr.namedLabels), append(tr.namedLabels, use)
	}
	tr.namedLabels[at].afterNewColumns = tr.hasNewColumns
	if isList && tr.hasNewColumns && !use.isVariable() {
		tr.noteOthers(&tr.namedLabels[at])
	}
}

// noteOthers finds what a list may come to name in the newest table that has its columns. That may be of other files.
func (tr *Tracker) noteOthers(use *namedLabels) {
	for _, n := range slices.Backward(tr.Plan.Nodes) {
		if n.Schema == nil || slices.ContainsFunc(use.labels, func(name pipeline.Name) bool { return !n.Schema.Has(name) }) {
			continue
		}
		for _, name := range n.Schema.Names() {
			if !slices.Contains(use.labels, name) && !slices.Contains(use.others, name) {
				use.others = append(use.others, name)
				use.renamed = pipeline.Union(use.renamed, pipeline.ColumnAt{Node: n, Name: name}.FormerNames()...)
			}
		}
		return
	}
}

func (tr *Tracker) labelsIn(l *interp.List) (labels []pipeline.Name) {
	for _, item := range tr.Py.Items(l).Values {
		name, ok := Label(item)
		if !ok {
			return nil
		}
		labels = append(labels, name)
	}
	return labels
}

// NamedColumn refers to a column by the value that named it, so that an edit can write it the same way.
func (tr *Tracker) NamedColumn(name pipeline.Name, by interp.Value) *pipeline.Expr {
	tr.NoteLabels(by, name)
	if s := interp.SettingOf(by); s != nil && s.List == nil {
		return pipeline.Col(name).WithOrigin(by)
	}
	return pipeline.Col(name)
}

// Label returns the column that a constant names.
func Label(v interp.Value) (pipeline.Name, bool) {
	e, _ := v.(*pipeline.Expr)
	return reader.Label(e)
}

// Labels returns the distinct columns that a constant or a list of constants names.
func (tr *Tracker) Labels(v interp.Value) ([]pipeline.Name, bool) {
	if name, ok := Label(v); ok {
		tr.NoteLabels(v, name)
		return []pipeline.Name{name}, true
	}
	values, ok := tr.Py.KnownItems(v)
	if !ok || v.(*interp.List).Kind != "list" {
		return nil, false
	}
	names := []pipeline.Name{}
	for _, item := range values {
		name, ok := Label(item)
		if !ok || slices.Contains(names, name) {
			return nil, false
		}
		names = append(names, name)
	}
	tr.NoteLabels(v, names...)
	return names, true
}
