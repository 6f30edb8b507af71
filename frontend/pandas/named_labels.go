package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// namedLabels is a setting that names columns: one label, or a list of them.
type namedLabels struct {
	value  *pipeline.Expr
	labels []pipeline.Name
	calls  []*activation
	// isKey is set when it gives the keys of a grouping or a join, and imported when another file defines it.
	isKey, imported bool
}

// isVariable reports whether the labels stand in a variable, and so are code. A constant's name is in capitals.
func (use namedLabels) isVariable() bool {
	spelling, ok := use.value.Origin.(*written)
	if !ok {
		return false
	}
	return !slices.ContainsFunc(use.calls, func(call *activation) bool { return !call.isHelper }) && isVariable(spelling.node)
}

func isVariable(code python.Expr) bool {
	name, ok := code.(*python.Name)
	return ok && name.ID != strings.ToUpper(name.ID)
}

// namesColumnsBySetting reports whether an argument is a dict that is a setting, which may come to have other keys.
func namesColumnsBySetting(arg argument) bool {
	d, ok := arg.value.(*dict)
	_, inPlace := arg.node.(*python.Comprehension)
	return ok && d.named && !inPlace && !isVariable(arg.node)
}

// markChangingKeys finds the groupings and joins whose keys a setting names.
func (in *interpreter) markChangingKeys() {
	for _, use := range in.facts.namedLabels {
		for _, n := range in.plan.Nodes {
			keys := ops.KeysOf(n)
			lacks := func(name pipeline.Name) bool { return !slices.Contains(keys, name) }
			n.KeysMayChange = n.KeysMayChange || !use.isVariable() && !slices.ContainsFunc(use.labels, lacks) && use.isKey
		}
	}
}

// selection keeps the columns that a value names.
func selection(names []pipeline.Name, by value) *ops.Select {
	return &ops.Select{Names: names, Named: isNamedList(by)}
}

func isNamedList(v value) bool {
	l, ok := v.(*list)
	return ok && l.named
}

var takesKeys = words.Of("groupby drop_duplicates duplicated merge join pivot pivot_table pipe")

// noteLabels records that a value names columns.
func (in *interpreter) noteLabels(v value, labels ...pipeline.Name) {
	pin(v)
	use := namedLabels{labels: labels, isKey: takesKeys[in.callee]}
	l, isList := v.(*list)
	s := settingOf(v)
	if s != nil && s.list != nil {
		l, isList = s.list, true
		use.labels = in.labelsIn(l)
	}
	switch {
	case isList && l.named:
		use.value, use.calls, use.imported = in.spelt(argument{value: l, written: l.spelling}), l.calls, l.home != nil
	case isList:
		for i, item := range in.items(l).values {
			in.noteLabels(item, labels[i])
		}
	case s != nil:
		use.value, use.calls, use.imported = v.(*pipeline.Expr), s.calls, s.home != nil
	}
	if use.value != nil && len(use.labels) > 0 && !slices.ContainsFunc(in.facts.namedLabels, func(known namedLabels) bool { return known.value.Equal(use.value) && known.isKey == use.isKey }) {
		in.facts.namedLabels = append(in.facts.namedLabels, use)
	}
}

func (in *interpreter) labelsIn(l *list) (labels []pipeline.Name) {
	for _, item := range in.items(l).values {
		name, ok := label(item)
		if !ok {
			return nil
		}
		labels = append(labels, name)
	}
	return labels
}

// namedColumn refers to a column by the value that named it, so that an edit can write it the same way.
func (in *interpreter) namedColumn(name pipeline.Name, by value) *pipeline.Expr {
	in.noteLabels(by, name)
	if s := settingOf(by); s != nil && s.list == nil {
		return pipeline.Col(name).WithOrigin(by)
	}
	return pipeline.Col(name)
}
