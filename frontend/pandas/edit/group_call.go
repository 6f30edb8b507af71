package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/grouped"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// GroupCall is groups.method(...), where that calls functions or aggregates every column.
type GroupCall struct {
	ops.GroupCall
	Call *python.Call
	// Arguments go with Functions. One has no Function if its code was not found.
	Arguments []grouped.Argument
	// Test is set for a filter, Split for an apply, and Selection for a column that is taken from the result.
	Test      *grouped.Test
	Split     *grouped.Split
	Selection *python.Subscript
	// Transform is set for a transform that can run for all groups at once.
	Transform *grouped.Transform
	// Narrowed is set when the groups have a list of columns, from which none can be selected.
	Narrowed bool
	// KeyList is set when the keys are given as a list.
	KeyList bool
	// Slot is the place for a filter on the table that is grouped, or nil.
	Slot *pipeline.Node
	// Changed is set when the result may be changed in place.
	Changed bool
}

// Described gives the rules what is known of the call.
func (s *GroupCall) Described() *ops.GroupCall { return &s.GroupCall }

func (s *GroupCall) key() siteKey {
	if s.Selection != nil {
		return siteKey{s.Selection, "groups"}
	}
	return siteKey{s.Call, "groups"}
}

// parts gives the code that the method is called on, and where the method is named.
func (s *GroupCall) parts() (groups python.Expr, name python.Span) {
	attribute := s.Call.Func.(*python.Attribute)
	return attribute.Value, python.Span{Start: attribute.End - len(attribute.Attr), End: attribute.End}
}

func (s *GroupCall) edits(w *writer, _, after *pipeline.Node) ([]python.Edit, bool) {
	respelled, ok := after.Op.(*ops.Respelled)
	switch {
	case !ok:
		return nil, true
	case s.Selection != nil:
		return s.selectFirst(w)
	case s.Test != nil:
		return s.asMask(w)
	case respelled.Spellings[0] == ops.InParts && s.Transform != nil:
		return s.transformInParts(w)
	case respelled.Spellings[0] == ops.InParts:
		return s.inParts(w)
	}
	return s.asBuiltins(w, respelled.Spellings)
}

func (s *GroupCall) selectFirst(w *writer) ([]python.Edit, bool) {
	groups, _ := s.parts()
	late := python.Span{Start: s.Call.Outer().End, End: s.Selection.End}
	return []python.Edit{
		insertion(groups.Outer().End, "["+w.Doc.Slice(s.Selection.Index.Range())+"]"), deletion(late.Start, late.End),
	}, !w.holdsComment(late)
}

func (s *GroupCall) asBuiltins(w *writer, spellings []ops.Spelling) (edits []python.Edit, ok bool) {
	receiver, method := s.parts()
	groups := w.Doc.Slice(receiver.Range())
	above := s.statementForGroups(w)
	if slices.Contains(spellings, ops.AsGuardedBuiltin) && !python.IsName(receiver) {
		if groups = w.nameBeside(receiver, "groups"); above != nil {
			groups = w.variableBeside(receiver, "groups")
		}
	}
	for i, spelling := range spellings {
		if spelling == ops.AsWritten {
			continue
		}
		arg, builtin := s.Arguments[i], s.Functions[i].Builtin
		edit := python.Edit{Span: arg.Function.Range(), Text: w.quote(builtin)}
		switch {
		case spelling == ops.AsGuardedBuiltin:
			column := groups
			if arg.Column != nil {
				column += "[" + w.Doc.Slice(arg.Column.Range()) + "]"
			}
			helper, ok := w.useHelper(pycode.BuiltinIfExact(builtin), s.Call)
			if !ok || s.Narrowed || arg.Column != nil && !isLabel(arg.Column) {
				return nil, false
			}
			edit.Text = helper + "(" + column + ", " + edit.Text + ")"
		case arg.Column == nil && len(s.Call.Args) == 1 && s.Method != "transform":
			edit = python.Edit{Span: python.Span{Start: method.Start, End: s.Call.End}, Text: builtin + "()"}
		}
		if w.holdsComment(edit.Span) {
			return nil, false
		}
		edits = append(edits, edit)
	}
	if groups == w.Doc.Slice(receiver.Range()) {
		return edits, true
	}
	if above != nil {
		line := groups + " = " + w.Doc.Slice(receiver.Range())
		return append(edits, w.linesAt(above, false, []string{line}), python.Edit{Span: receiver.Range(), Text: groups}), true
	}
	// The groups get a name within the call.
	opening := python.Edit{Span: method, Text: "pipe(lambda " + groups + ": " + groups + "." + w.Doc.Slice(method)}
	return append(edits, opening, insertion(s.Call.End, ")")), true
}

// statementForGroups is the statement above which table.groupby(...) can be given a variable, or nil.
func (s *GroupCall) statementForGroups(w *writer) python.Stmt {
	receiver, _ := s.parts()
	groupby, ok := receiver.(*python.Call)
	if !ok || !onlyNames(groupby) || strings.ContainsAny(w.Doc.Slice(groupby.Span), "\r\n") || s.Slot != nil && w.differs(s.Slot) {
		return nil
	}
	method, ok := groupby.Func.(*python.Attribute)
	if !ok {
		return nil
	}
	table, ok := method.Value.(*python.Name)
	if stmt := w.statementLedBy(receiver); ok && stmt != nil && w.staysBound(table, stmt) {
		return stmt
	}
	return nil
}

// isLabel reports whether code is a literal or a name, which can be written twice.
func isLabel(code python.Expr) bool {
	_, isLiteral := code.(*python.Constant)
	return isLiteral || python.IsDotted(code)
}

// asMask writes table.groupby(keys).filter(test) as table.loc[a test of transform]. Brackets alone would keep a
// RangeIndex where every row passes, and the transform of a frame raises if all keys are missing.
func (s *GroupCall) asMask(w *writer) ([]python.Edit, bool) {
	receiver, _ := s.parts()
	groupby, ok := receiver.(*python.Call)
	if !ok || receiver.Outer() != receiver.Range() {
		return nil, false
	}
	attribute, ok := groupby.Func.(*python.Attribute)
	column := s.testedColumn(w, groupby)
	if !ok || attribute.Attr != "groupby" || column == "" {
		return nil, false
	}
	table := w.Doc.Slice(attribute.Value.Range())
	opening := table + "."
	if !python.IsName(attribute.Value) || s.Slot != nil && w.differs(s.Slot) {
		table = w.frameParameter()
		opening = "lambda " + table + ": " + table + "."
	}
	mask := column + ".transform(" + w.quote(s.Test.Builtin) + ") " + s.Test.Operator + " " +
		w.Doc.Slice(s.Test.Bound.Outer())
	tail := python.Span{Start: groupby.End, End: s.Call.End}
	start := attribute.End - len(attribute.Attr)
	if mask += "]"; s.Changed && !w.LowestPandas.AtLeast(3, 0) {
		mask += ".copy(deep=False)" // or pandas 2 warns of a change to a slice
	}
	return []python.Edit{insertion(start, "loc["+opening), {Span: tail, Text: mask}}, !w.holdsComment(tail)
}

// testedColumn selects the column of the test from the groups, or for their size the first key. It is "" if it cannot.
func (s *GroupCall) testedColumn(w *writer, groupby *python.Call) string {
	switch column := s.Test.Column.(type) {
	case *python.Attribute:
		return "[" + w.quote(column.Attr) + "]"
	case *python.Subscript:
		return "[" + w.Doc.Slice(column.Index.Range()) + "]"
	}
	var key python.Expr
	if len(groupby.Args) > 0 {
		key = groupby.Args[0]
	}
	for _, keyword := range groupby.Keywords {
		if keyword.Name == "by" {
			key = keyword.Value
		}
	}
	first := ""
	if list, ok := key.(*python.List); ok {
		key = list.Elts[0]
	} else if s.KeyList {
		first = "[0]"
	}
	if key == nil || !isLabel(key) {
		return ""
	}
	return "[" + w.Doc.Slice(key.Range()) + first + "]"
}
