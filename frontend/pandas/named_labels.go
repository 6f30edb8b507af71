package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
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

// spellLabels writes a label, or a list of them, by the setting that the script has for just those.
func (p place) spellLabels(printer *pycode.Printer, labels []pipeline.Name, asList bool) (string, bool) {
	for _, use := range p.in.facts.namedLabels {
		if slices.Equal(use.labels, labels) && asList == (use.value.Form == pipeline.Collection && use.value.Name == "list") {
			if code, ok := p.spell(use.value, printer); ok {
				return code.Text, true
			}
		}
	}
	return "", false
}

// keptNames is the settings that name columns which a reader keeps.
type keptNames struct {
	// items are the code of each, for a list display.
	items []string
	// labels are all that they name.
	labels []pipeline.Name
	// unspelt is set if there is one that the reader cannot read.
	unspelt bool
}

func (s *readerSite) keptNames(printer *pycode.Printer, read *ops.Read) (kept keptNames) {
	loads := read.Derive(nil)
	for _, use := range s.in.facts.namedLabels {
		isParameter := slices.ContainsFunc(use.calls, func(call *activation) bool { return s.frame.within(call) && !call.isHelper })
		isKept := func(name pipeline.Name) bool {
			return loads.Has(name) || !read.Except && slices.Contains(read.Columns, name)
		}
		isUnused := func(name pipeline.Name) bool { return slices.Contains(read.Unused(), name) }
		if !isParameter && (!slices.ContainsFunc(use.labels, isKept) || slices.ContainsFunc(use.labels, isUnused)) {
			continue
		}
		code, ok := s.spell(use.value, printer)
		if !ok || slices.ContainsFunc(use.labels, isUnused) {
			kept.unspelt = kept.unspelt || isParameter || !use.isVariable()
			continue
		}
		if use.value.Form == pipeline.Collection {
			code.Text = "*" + code.Text
		}
		if !slices.Contains(kept.items, code.Text) {
			kept.items = append(kept.items, code.Text)
		}
		for _, name := range use.labels {
			// The script may name the column elsewhere too, and then needs it whatever the setting says.
			if mentions := strings.Count(s.in.doc.Text, string(name)); mentions == 0 || mentions == 1 && !use.imported {
				kept.labels = withNames(kept.labels, []pipeline.Name{name})
			}
		}
	}
	return kept
}

// with writes the items of a display that holds the settings, and those of some labels that they do not name.
func (kept keptNames) with(printer *pycode.Printer, labels []pipeline.Name) string {
	others := slices.DeleteFunc(slices.Clone(labels), func(name pipeline.Name) bool { return slices.Contains(kept.labels, name) })
	return strings.Join(append(printer.Literals(others), kept.items...), ", ")
}

// unusedList writes the columns that a reader leaves out, less those that a setting may come to name.
func (s *readerSite) unusedList(printer *pycode.Printer, read *ops.Read) (string, bool) {
	kept, unused := s.keptNames(printer, read), printer.FileLabels(read.Unused())
	c := s.in.loopVariable()
	if list, ok := s.droppedBy(printer, read); !ok {
		return "", false
	} else if list != "" {
		return "[" + c + " for " + c + " in " + unused + " if " + c + " in " + list + "]", kept.items == nil && !kept.unspelt
	}
	if kept.items == nil {
		return unused, !kept.unspelt
	}
	return "[" + c + " for " + c + " in " + unused + " if " + c + " not in " + kept.display(printer, nil) + "]", !kept.unspelt
}

// droppedBy writes the setting that lists the columns which the script drops, where it uses all the others.
// It is "" if there is none.
func (s *readerSite) droppedBy(printer *pycode.Printer, read *ops.Read) (list string, ok bool) {
	for _, use := range s.in.facts.namedLabels {
		listed := slices.DeleteFunc(slices.Clone(read.Columns), func(name pipeline.Name) bool { return !slices.Contains(use.labels, name) })
		if !read.Except || len(listed) == 0 {
			continue
		}
		code, spelt := s.spell(use.value, printer)
		if spelt && len(listed) == len(read.Columns) && use.value.Form == pipeline.Collection {
			return code.Text, true
		} else if !use.isVariable() {
			return "", false
		}
	}
	return "", true
}

func (kept keptNames) display(printer *pycode.Printer, labels []pipeline.Name) string {
	items := kept.with(printer, labels)
	if list, isList := strings.CutPrefix(items, "*"); isList && len(kept.items) == 1 && items == kept.items[0] {
		return list
	}
	return "[" + items + "]"
}

// keptList writes a list that holds the columns that a reader keeps, for a use that passes over other names and repeats.
func (s *readerSite) keptList(printer *pycode.Printer, read *ops.Read, labels []pipeline.Name) (string, bool) {
	kept := s.keptNames(printer, read)
	return kept.display(printer, labels), !kept.unspelt
}

// exactList is keptList for a reader that takes each of its columns once, and no other name.
func (s *readerSite) exactList(printer *pycode.Printer, read *ops.Read, labels []pipeline.Name) (string, bool) {
	kept := s.keptNames(printer, read)
	isOther := func(name pipeline.Name) bool { return !slices.Contains(labels, name) }
	switch c := s.in.loopVariable(); {
	case kept.items == nil:
		return printer.FileLabels(labels), !kept.unspelt
	case !read.Loads.Open:
		all := printer.FileLabels(slices.Concat(read.IndexColumns, read.Loads.Names()))
		return "[" + c + " for " + c + " in " + all + " if " + c + " in " + kept.display(printer, labels) + "]", !kept.unspelt
	}
	return printer.Name("builtins.sorted") + "({" + kept.with(printer, labels) + "})", !kept.unspelt && !slices.ContainsFunc(kept.labels, isOther)
}

// loopVariable is a name for a column in new code, which hides no setting.
func (in *interpreter) loopVariable() string {
	name := "c"
	for in.facts.settingNames[name] {
		name += "_"
	}
	return name
}
