package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func (s *Reader) columns(w *writer, printer *pycode.Printer, read *ops.Read) (string, bool) {
	names, c := slices.Concat(read.IndexColumns, read.Columns), w.loopVariable()
	if read.Server != nil {
		names = read.Columns // read_sql_table adds the index itself
	}
	numbered := slices.ContainsFunc(names, func(name pipeline.Name) bool { return !name.IsText() })
	// In a list an int counts columns. Only Excel's reader hands a function the int labels themselves.
	tested := !numbered || s.Reader.Format == catalog.Excel && !s.Reader.Headerless()
	own := s.Reader.Given(s.Reader.Columns)
	switch {
	case own && !python.IsDisplay(s.Written[s.Reader.Columns]):
		return "", false // the list has a name
	case read.Except && own:
		list, ok := s.exactList(w, printer, read, slices.Concat(read.IndexColumns, read.Derive(nil).Names()))
		return list, ok && !numbered && !read.Loads.Open
	case read.Except:
		list, ok := s.unusedList(w, printer, read)
		return "lambda " + c + ": " + c + " not in " + list, ok && tested
	case numbered && s.Reader.Format == catalog.CSV && s.Reader.Headerless() && !s.Reader.Given("names") && !read.MayLack:
	case numbered, read.Lenient && (read.MayLack || read.Loads.Open || !own && s.keptNames(w, printer, read).items != nil):
		// A list of all of a file's names would misread rows that start with an index.
		list, ok := s.keptList(w, printer, read, names)
		return "lambda " + c + ": " + c + " in " + list, ok && tested && !own
	}
	return s.exactList(w, printer, read, names)
}

// keptNames is the settings that name columns which a reader keeps.
type keptNames struct {
	// items are the code of each, for a list display.
	items []string
	// named are all that they name, and labels those that the script names nowhere else.
	named, labels []pipeline.Name
	// unspelt is set if there is one that the reader cannot read.
	unspelt bool
	// mayNameNew is set if one may come to name a column that no file has.
	mayNameNew bool
}

func (s *Reader) keptNames(w *writer, printer *pycode.Printer, read *ops.Read) (kept keptNames) {
	loads := read.Derive(nil)
	for _, use := range s.At.Labels() {
		isKept := func(name pipeline.Name) bool {
			if read.Glimpsed && read.Except {
				return !slices.Contains(read.Columns, name)
			}
			return loads.Has(name) || !read.Except && slices.Contains(read.Columns, name)
		}
		isUnused := func(name pipeline.Name) bool { return slices.Contains(read.Unused(), name) }
		kept.unspelt = kept.unspelt || slices.ContainsFunc(use.Renamed, isUnused)
		concerns := slices.ContainsFunc(use.Labels, isKept) || slices.ContainsFunc(use.Others, isUnused)
		if !use.IsParameter && (!concerns || slices.ContainsFunc(use.Labels, isUnused)) {
			continue
		}
		code, ok := printer.Spell(use.Value)
		if !ok || slices.ContainsFunc(use.Labels, isUnused) {
			kept.unspelt = kept.unspelt || use.IsParameter || !use.IsVariable
			continue
		}
		if use.Value.Form == pipeline.Collection {
			code.Text = "*" + code.Text
		}
		if !slices.Contains(kept.items, code.Text) {
			kept.items = append(kept.items, code.Text)
		}
		kept.named = withNames(kept.named, use.Labels)
		kept.mayNameNew = kept.mayNameNew || use.AfterNewColumns && (use.IsParameter || !use.IsVariable)
		for _, name := range use.Labels {
			// The script may name the column elsewhere too, and then needs it whatever the setting says.
			if mentions := strings.Count(w.Doc.Text, string(name)); mentions == 0 || mentions == 1 && !use.IsImported {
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
func (s *Reader) unusedList(w *writer, printer *pycode.Printer, read *ops.Read) (string, bool) {
	kept, unused := s.keptNames(w, printer, read), printer.FileLabels(read.Unused())
	c := w.loopVariable()
	if list, ok := s.droppedBy(w, printer, read); !ok {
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
// It is "" if there is none. The reader's own list of unused columns is no such setting.
func (s *Reader) droppedBy(w *writer, printer *pycode.Printer, read *ops.Read) (list string, ok bool) {
	for _, use := range s.At.Labels() {
		listed := slices.DeleteFunc(slices.Clone(read.Columns), func(name pipeline.Name) bool { return !slices.Contains(use.Labels, name) })
		if !read.Except || len(listed) == 0 {
			continue
		}
		code, spelt := printer.Spell(use.Value)
		if spelt && code.Text == s.skipListName(w) {
			continue
		}
		if spelt && len(listed) == len(read.Columns) && use.Value.Form == pipeline.Collection {
			return code.Text, true
		} else if !use.IsVariable {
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
func (s *Reader) keptList(w *writer, printer *pycode.Printer, read *ops.Read, labels []pipeline.Name) (string, bool) {
	kept := s.keptNames(w, printer, read)
	return kept.display(printer, labels), !kept.unspelt
}

// exactList is keptList for a reader that takes each of its columns once, and no other name.
func (s *Reader) exactList(w *writer, printer *pycode.Printer, read *ops.Read, labels []pipeline.Name) (string, bool) {
	kept := s.keptNames(w, printer, read)
	isOther := func(name pipeline.Name) bool { return !slices.Contains(labels, name) }
	switch c := w.loopVariable(); {
	case kept.items == nil:
		return printer.FileLabels(labels), !kept.unspelt
	case !read.Loads.Open:
		all := printer.FileLabels(slices.Concat(read.IndexColumns, read.Loads.Names()))
		return "[" + c + " for " + c + " in " + all + " if " + c + " in " + kept.display(printer, labels) + "]", !kept.unspelt
	}
	return printer.Name("builtins.sorted") + "({" + kept.with(printer, labels) + "})",
		!kept.unspelt && !kept.mayNameNew && !slices.ContainsFunc(kept.named, isOther)
}
