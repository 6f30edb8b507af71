package pandas

import (
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// removal is a step that may turn out to do nothing, but for making a new object.
type removal struct {
	source, result *table
	time           int
	stmt           python.Stmt
	block          []python.Stmt
	frame          bool
	// outlives is set when something may hold the source after the statement.
	outlives bool
	sliced   map[*pipeline.Node]bool
}

func (in *interpreter) removal(source, result *table) removal {
	holders := in.holders(source)
	if assign, ok := in.statement.node.(*python.Assign); ok && len(assign.Targets) == 1 {
		if target, ok := assign.Targets[0].(*python.Name); ok && in.frame.scope.cell(target.ID).value == value(source) {
			holders--
		}
	}
	return removal{source, result, in.now(), in.statement.node, in.statement.block, in.cachedView(source).kind == frameView, holders > 0, in.facts.sliced}
}

// hasChangedSlice reports whether a slice of the result is changed in place.
func (r removal) hasChangedSlice() bool {
	return slices.ContainsFunc(r.result.state.history, func(s stamp) bool {
		v, ok := s.value.(view)
		return ok && r.sliced[v.node.Source()]
	})
}

// needsCopy reports whether anything could tell the result from its source.
func (r removal) needsCopy() bool {
	return r.source.changedAt >= r.time || r.result.changedAt >= r.time || r.source.escaped || r.source.base != nil || r.result.escaped ||
		r.outlives && r.hasChangedSlice()
}

// edits removes what follows the receiver in an expression.
func (r removal) edits(w *writer, whole python.Node, receiver python.Expr) []python.Edit {
	tail := deletion(receiver.Outer().End, whole.Range().End)
	if r.needsCopy() {
		tail.Text = w.copyCall(r.frame)
	} else if assign, ok := r.stmt.(*python.Assign); ok && python.Node(assign.Value) == whole && len(assign.Targets) == 1 && python.IsName(receiver) &&
		w.doc.Slice(assign.Targets[0].Range()) == w.doc.Slice(receiver.Range()) && w.doc.StandsAlone(assign) {
		return []python.Edit{w.removeStatement(assign, r.block)}
	}
	return []python.Edit{tail}
}

// copyCall is how to copy a table. In pandas 3, copy() also joins a frame's blocks, which a sum may see, and assign() does not.
func (w *writer) copyCall(frame bool) string {
	if frame && w.blocksSeen {
		return ".assign()"
	}
	return ".copy()"
}

// holdsComment reports whether removing a span would remove a comment.
func (w *writer) holdsComment(span python.Span) bool {
	return slices.ContainsFunc(w.doc.Comments, span.Contains)
}

// filterSite is a filter whose tests a rewrite may remove.
type filterSite struct {
	removal
	whole    python.Node
	receiver python.Expr
	// mask is the code between the brackets, joined the part of it that joins the tests, and tests the code of each.
	mask, joined python.Expr
	tests        []python.Expr
	// selects is set for loc[mask, columns].
	selects bool
}

func (s *filterSite) key() siteKey { return siteKey{s.whole, "filter"} }

func (s *filterSite) edits(w *writer, before, after *pipeline.Node) ([]python.Edit, bool) {
	tests, left := before.Op.Exprs(), after.Op.Exprs()
	var kept []string
	switch {
	case len(left) == len(tests):
		return nil, true
	case w.holdsComment(python.Span{Start: s.receiver.Outer().End, End: s.whole.Range().End}):
		return nil, false
	case len(left) == 0 && s.selects:
		return []python.Edit{{Span: s.mask.Outer(), Text: ":"}}, !s.needsCopy()
	case len(left) == 0:
		// A lambda that only returned its argument would puzzle a reader.
		wholeBody := s.whole.Range().Start > s.stmt.Range().Start && strings.HasSuffix(strings.TrimSpace(w.doc.Text[:s.whole.Range().Start]), ":")
		return s.removal.edits(w, s.whole, s.receiver), !wholeBody || !python.IsName(s.receiver)
	case s.joined == nil || !s.mask.Outer().Contains(s.joined.Range()):
		return nil, false
	case len(left) == 1:
		// Beside another test, a missing value counts as false. Alone, it raises.
		if t := left[0].TypeIn(after.In()); t.Kind != pipeline.Bool || !t.NotNull && t.Logic != pipeline.NALogic && !left[0].IsComparison() {
			return nil, false
		}
	}
	for i, test := range tests {
		if span := s.tests[i].Outer(); slices.Contains(left, test) {
			if len(left) == 1 {
				span = s.tests[i].Range()
			}
			kept = append(kept, w.doc.Slice(span))
		}
	}
	separator := " & "
	if between := w.doc.Text[s.tests[0].Outer().End:s.tests[1].Outer().Start]; strings.Trim(between, " \t\r\n") == "&" {
		separator = between
	}
	return []python.Edit{{Span: s.joined.Range(), Text: strings.Join(kept, separator)}}, true
}

// columnSite is `frame[name] = value` as a statement of its own.
type columnSite struct {
	place
	stmt   *python.Assign
	target *python.Subscript
	block  []python.Stmt
}

func (s *columnSite) key() siteKey { return siteKey{s.stmt, "column"} }

// applied returns the code that apply or map is called on, if that is the frame or one of its columns.
func (s *columnSite) applied() python.Expr {
	call, ok := s.stmt.Value.(*python.Call)
	if !ok || !python.IsName(s.target.Value) {
		return nil
	}
	method, ok := call.Func.(*python.Attribute)
	if !ok {
		return nil
	}
	frame := method.Value
	switch column := frame.(type) {
	case *python.Subscript:
		frame = column.Value
	case *python.Attribute:
		frame = column.Value
	}
	if !python.IsName(frame) || s.in.doc.Slice(frame.Range()) != s.in.doc.Slice(s.target.Value.Range()) {
		return nil
	}
	return method.Value
}

func (s *columnSite) appliesDirectly(e *pipeline.Expr) bool {
	call, ok := e.Origin.(*callSite)
	return ok && e.Form == pipeline.Apply && python.Expr(call.node) == s.stmt.Value && s.applied() != nil &&
		python.IsName(s.applied()) == (e.OfRows())
}

func (s *columnSite) edits(w *writer, before, after *pipeline.Node) ([]python.Edit, bool) {
	compute, kept := after.Op.(*ops.Compute)
	switch old := before.Op.(*ops.Compute); {
	case compute == old:
		return nil, true
	case !kept:
		return []python.Edit{w.removeStatement(s.stmt, s.block)}, !w.holdsComment(s.stmt.Span)
	case compute.Last:
		moved := w.doc.Slice(s.target.Value.Range()) + ".pop(" + w.doc.Slice(s.target.Index.Range()) + ")"
		_, isLiteral := s.target.Index.(*python.Constant)
		return []python.Edit{{Span: s.stmt.Value.Outer(), Text: moved}}, isLiteral
	case compute.Expr.Is(pipeline.OnRows):
		return s.onRows(w, old.Expr, compute.Expr, after.In())
	default:
		return w.editExpr(s.place, old.Expr, compute.Expr, s.stmt)
	}
}

// onRows has an apply run on some rows only.
func (s *columnSite) onRows(w *writer, call, after *pipeline.Expr, schema *pipeline.Schema) ([]python.Edit, bool) {
	edits, ok := w.editExpr(s.place, call, after.Args[1], s.stmt)
	if !ok || !s.appliesDirectly(call) {
		return nil, false
	}
	frame := w.doc.Slice(s.target.Value.Range())
	printer := s.printer(frame, schema)
	rows := printer.Print(after.Args[0]).Text
	if !call.OfRows() {
		rows += ", " + printer.Label(pipeline.Name(call.Args[0].Name))
	}
	edits = append(edits, python.Edit{Span: s.applied().Range(), Text: frame + ".loc[" + rows + "]"})
	if filler := pipeline.Filler(call); filler != "" {
		edits = append(edits, insertion(s.stmt.Value.Range().End, ".reindex("+frame+".index, fill_value="+filler+")"))
	}
	return append(edits, w.linesAt(s.stmt, false, []string{"# Only these rows of the column are read."})), printer.Err == nil
}

// editExpr writes the difference between two forms of an expression, whose calls must lie within some code.
func (w *writer) editExpr(at place, before, after *pipeline.Expr, within python.Node) (edits []python.Edit, ok bool) {
	if before == after {
		return nil, true
	}
	after, pinned := pipeline.Unpinned(after)
	if after.Origin != before.Origin || len(after.Args) != len(before.Args) {
		return nil, false
	}
	for i, arg := range before.Args {
		inner, ok := w.editExpr(at, arg, after.Args[i], within)
		if !ok {
			return nil, false
		}
		edits = pipeline.Union(edits, inner...)
	}
	flattened := after.Func != before.Func
	if !pinned && !flattened {
		return edits, true
	}
	call, ok := before.Origin.(*callSite)
	if !ok || !within.Range().Contains(call.node.Range()) {
		return nil, false
	}
	if flattened {
		var edit python.Edit
		edit, ok = w.addArguments(call.node, "result_type="+w.quote("reduce"))
		edits = append(edits, edit)
	}
	if pinned {
		dtype := at.library("builtins." + pipeline.PinnedDtype(after))
		edits, ok = append(edits, insertion(call.node.End, ".astype("+dtype+")")), ok && dtype != ""
	}
	return edits, ok
}

// keywordSite is one argument of assign.
type keywordSite struct {
	removal
	place
	call     *python.Call
	index    int
	receiver python.Expr
	node     *pipeline.Node
	siblings []*keywordSite
}

func (s *keywordSite) key() siteKey { return siteKey{s.call, fmt.Sprint("keyword ", s.index)} }

func (s *keywordSite) edits(w *writer, before, after *pipeline.Node) ([]python.Edit, bool) {
	keywords := s.call.Keywords
	if compute, kept := after.Op.(*ops.Compute); kept {
		return w.editExpr(s.place, before.Op.(*ops.Compute).Expr, compute.Expr, keywords[s.index])
	}
	alive := func(sibling *keywordSite) bool { return !w.rewritten[sibling.node.ID].Is(pipeline.Idle) }
	edit := deletion(keywords[s.index].Start, keywords[s.index].End)
	switch {
	case len(s.siblings) != len(keywords):
		return nil, false
	case !slices.ContainsFunc(s.siblings, alive):
		if s.index > 0 {
			return nil, true
		}
		return s.removal.edits(w, s.call, s.receiver), !w.holdsComment(python.Span{Start: s.receiver.Outer().End, End: s.call.End})
	case slices.ContainsFunc(s.siblings[:s.index], alive):
		edit.Span.Start = keywords[s.index-1].End
	default:
		edit.Span.End = keywords[s.index+1].Start
	}
	return []python.Edit{edit}, !w.holdsComment(edit.Span) && before.Op != after.Op
}

// dropSite is a call of drop, which may have to allow for columns that are gone.
type dropSite struct{ call *python.Call }

func (s *dropSite) key() siteKey { return siteKey{s.call, "drop"} }

func (s *dropSite) edits(w *writer, _, _ *pipeline.Node) ([]python.Edit, bool) {
	// It is right for the runs that lose no column too.
	edit, ok := w.addArguments(s.call, "errors="+w.quote("ignore"))
	return []python.Edit{edit}, ok
}

// meltSite is a call of melt, whose lists may get shorter.
type meltSite struct {
	place
	call        *python.Call
	ids, values python.Expr
}

func (s *meltSite) key() siteKey { return siteKey{s.call, "melt"} }

func (s *meltSite) edits(_ *writer, before, after *pipeline.Node) (edits []python.Edit, ok bool) {
	old, narrowed := before.Op.(*ops.Melt), after.Op.(*ops.Melt)
	printer := s.printer("", nil)
	for _, list := range []struct {
		code     python.Expr
		was, now []pipeline.Name
	}{{s.ids, old.IDs, narrowed.IDs}, {s.values, old.Values, narrowed.Values}} {
		if slices.Equal(list.was, list.now) {
			continue
		}
		if list.code == nil || !python.Repeatable(list.code) {
			return nil, false
		}
		if python.IsDisplay(list.code) {
			edits = append(edits, python.Edit{Span: list.code.Outer(), Text: printer.List(list.now)})
			continue
		}
		// A list that has a name keeps it.
		c, gone := s.in.loopVariable(), slices.DeleteFunc(slices.Clone(list.was), func(name pipeline.Name) bool { return slices.Contains(list.now, name) })
		if _, isLabel := list.code.(*python.Constant); isLabel || len(list.was) == 1 {
			edits = append(edits, python.Edit{Span: list.code.Outer(), Text: printer.List(list.now)})
			continue
		}
		edits = append(edits, insertion(list.code.Outer().Start, "["+c+" for "+c+" in "), insertion(list.code.Outer().End, " if "+c+" not in "+printer.FileLabels(gone)+"]"))
	}
	return edits, printer.Err == nil
}
