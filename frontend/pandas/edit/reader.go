package edit

import (
	"slices"

	"magicpush/frontend/pandas/reader"
	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Reader is a call of a reader.
type Reader struct {
	At     Place
	Call   *python.Call
	Reader *reader.Call
	// Written holds the code of each argument, which is nil for one that comes from * or **.
	Written map[string]python.Expr
	// Quiet is set when computing the arguments has no effect, so that one can be replaced.
	Quiet bool
	// Loop runs over the parts of a reader that gives its rows in parts.
	Loop *python.For
}

func (s *Reader) key() siteKey { return siteKey{s.Call, "reader"} }

func (s *Reader) reconcile(w *writer, steps []*pipeline.Node) []*pipeline.Node {
	w.uniteColumns(steps)
	return steps
}

// uniteColumns has a call that loads several files keep every column that any of them needs.
func (w *writer) uniteColumns(steps []*pipeline.Node) {
	var names, unused []pipeline.Name
	same := true
	for _, n := range steps {
		read := w.rewritten[n.ID].Op.(*ops.Read)
		if reader := n.Origin.(*Reader).Reader; read.Columns == nil || read.Except || read.SQL() || reader.Given(reader.Columns) {
			return
		}
		same = same && (names == nil || slices.Equal(names, read.Columns))
		names, unused = withNames(names, read.Columns), withNames(unused, read.Unused())
	}
	unused = slices.DeleteFunc(unused, func(name pipeline.Name) bool { return slices.Contains(names, name) })
	if slices.ContainsFunc(steps, func(n *pipeline.Node) bool {
		read := n.Op.(*ops.Read)
		return !read.Lenient && slices.ContainsFunc(names, func(name pipeline.Name) bool { return !read.Loads.Has(name) })
	}) {
		return
	}
	for _, n := range steps {
		step, united := *w.rewritten[n.ID], *w.rewritten[n.ID].Op.(*ops.Read)
		switch {
		case united.Pruning() != ops.Listing && !united.Loads.Open && !united.OneDtype && len(unused) > 0:
			united.Columns, united.Except = unused, true
		case !same:
			united.Columns, united.MayLack = names, true
		}
		step.Op, w.rewritten[n.ID] = &united, &step
	}
}

// withNames appends the names that a list lacks.
func withNames(list, names []pipeline.Name) []pipeline.Name {
	return append(list, slices.DeleteFunc(slices.Clone(names), func(name pipeline.Name) bool { return slices.Contains(list, name) })...)
}

func (s *Reader) edits(w *writer, before, after *pipeline.Node) (edits []python.Edit, ok bool) {
	read := after.Op.(*ops.Read)
	if len(read.Skipped) > len(before.Op.(*ops.Read).Skipped) {
		return s.skipWithoutDrop(w, read)
	}
	if read.Columns == nil && read.Filter == nil {
		return nil, true
	}
	if s.Loop != nil && read.Pruning() != ops.Listing {
		return s.skipInChunks(w, read)
	}
	if read.Server != nil && (!s.Reader.OfTable() || read.Filter != nil || !read.AnyOrder) {
		return s.wrapServerQuery(w, read)
	}
	if read.SQL() && read.Server == nil {
		return s.wrapQuery(w, read)
	}
	printer := w.printer(s.At, "", read.Loads)
	switch read.Pruning() {
	case ops.Skipping:
		return s.skipColumns(w, printer, read)
	case ops.Dropping:
		return s.dropColumns(w, printer, read)
	}
	var added []string
	set := func(parameter, code string) {
		if written, given := s.Written[parameter]; !given {
			added = append(added, parameter+"="+code)
		} else if written != nil && s.Quiet && python.Repeatable(written) && !w.holdsOwnComment(written.Range()) {
			edits = append(edits, python.Edit{Span: written.Outer(), Text: code})
		} else {
			ok = false
		}
	}
	ok = true
	if read.Columns != nil {
		code, written := s.columns(w, printer, read)
		set(s.Reader.Columns, code)
		ok = ok && written
	}
	if read.Filter != nil {
		code, written := s.filters(w, printer, after)
		set("filters", code)
		if !scalar.Is(s.Reader.Args["engine"], "pyarrow") {
			set("engine", w.quote("pyarrow")) // the filters of fastparquet only skip row groups
		}
		edits, ok = append(edits, s.explainFilters(w, read)...), ok && written
	}
	if added != nil {
		more, written := w.addArguments(s.Call, added...)
		edits, ok = append(edits, more), ok && written
	}
	return edits, ok && printer.Err == nil
}
