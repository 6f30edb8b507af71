package edit

import (
	"cmp"
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Spot is the source of an ops.Spot. Whole starts with Source, unless it is a function that is called on Source.
type Spot struct {
	Whole, Source python.Expr
	// Call is the first call, and At its place in each run.
	Call *python.Call
	At   []Place
	// Period is "D" or "h" if that call treats all times of one day or hour alike.
	Period string
	// InPlace is set when the function is a lambda that may be written anew, and ByCall when it is a named one
	// that does the same to a column as to a float.
	InPlace, ByCall bool
}

func (s *Spot) key() siteKey { return siteKey{s.Whole, "spot"} }

func (s *Spot) edits(w *writer, _, after *pipeline.Node) ([]python.Edit, bool) {
	var text string
	ok := !w.ListsNames
	switch op := after.Op.(type) {
	case *ops.PerDistinct:
		if ok {
			text, ok = s.perDistinct(w, op)
		}
	case *ops.OnColumns:
		text, ok = s.onColumns(w, op)
	}
	return []python.Edit{{Span: s.Whole.Range(), Text: text}}, ok
}

// withSpots adds the edits of the spots. One that touches another edit is refused, and so waits for the next round.
func (w *writer) withSpots(edits []python.Edit) (all []python.Edit, refused []*pipeline.Node) {
	for _, n := range w.Plan.Spots {
		if after := w.rewritten[n.ID]; after != nil && after.Op != n.Op {
			own, ok := n.Origin.(*Spot).edits(w, n, after)
			if _, replaced := after.Op.(*ops.OnColumns); replaced && ok {
				edits = slices.DeleteFunc(edits, func(other python.Edit) bool {
					return own[0].Span.Contains(other.Span) &&
						strings.Contains(other.Text, "result_type="+w.quote("reduce"))
				})
			}
			clashes := func(other python.Edit) bool { return altersCode(other, own[0].Span) }
			if !ok || slices.ContainsFunc(edits, clashes) {
				refused = append(refused, n)
			}
			edits = append(edits, own...)
		}
	}
	return edits, refused
}

// altersCode reports whether an edit changes some code or adds to it. Lines that go before or after it do neither.
func altersCode(edit python.Edit, code python.Span) bool {
	addsLines := strings.HasSuffix(edit.Text, "\n") || strings.IndexAny(edit.Text, "\r\n") == 0
	if edit.Span.Start == edit.Span.End && addsLines {
		return code.Start < edit.Span.Start && edit.Span.Start < code.End
	}
	return edit.Span.Start <= code.End && code.Start <= edit.Span.End
}

// perDistinct hands the source and a lambda of the rest to a helper.
func (s *Spot) perDistinct(w *writer, op *ops.PerDistinct) (string, bool) {
	whole, source := s.Whole.Range(), s.Source.Outer()
	helper, parameter, args := pycode.PerDistinct[valuesOf(op.Spot)], "s", []string{w.Doc.Slice(source)}
	if op.OfRows {
		columns, ok := s.columnsRead(w, op.Spot)
		if !ok {
			return "", false
		}
		helper, parameter, args = pycode.PerDistinctRow, "d", append(args, columns)
	} else if s.Period != "" {
		helper, args = pycode.PerPeriod, append(args, w.quote(s.Period))
	}
	names, movable := s.namesInStep()
	if slices.Contains(names, parameter) {
		parameter = "part"
	}
	for slices.Contains(names, parameter) {
		parameter += "_"
	}
	rest := strings.TrimLeft(w.Doc.Text[source.End:whole.End], " \t\r\n")
	step := "lambda " + parameter + ": " + w.Doc.Text[whole.Start:source.Start] + parameter + rest
	if call, ok := s.Whole.(*python.Call); ok && python.IsDotted(call.Func) && len(call.Keywords) == 0 &&
		slices.Equal(call.Args, []python.Expr{s.Source}) && !w.holdsComment(whole) {
		step = w.Doc.Slice(call.Func.Range())
	}
	name, ok := w.useHelper(helper, s.Whole)
	return name + "(" + strings.Join(append(args, step), ", ") + ")", ok && movable
}

// valuesOf is the kinds that the column of a spot has today.
func valuesOf(spot *ops.Spot) (use pycode.ValueUse) {
	for _, run := range spot.Runs {
		kind := pipeline.Unknown
		if run.Input != nil && run.Over != nil {
			kind = run.Input.TypeIn(run.Over.Schema).Kind
		}
		isNumber := kind.Numeric() || kind == pipeline.Time
		if !isNumber {
			use |= pycode.TextValues
		}
		if kind != pipeline.Text {
			use |= pycode.NumberValues
		}
	}
	return cmp.Or(use, pycode.TextValues|pycode.NumberValues)
}

// namesInStep lists the names in the code that goes into a lambda, and reports whether it means the same there.
func (s *Spot) namesInStep() (names []string, movable bool) {
	movable = true
	python.Walk(s.Whole, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Name:
			names = append(names, n.ID)
			movable = movable && !slices.Contains([]string{"super", "locals", "vars", "eval"}, n.ID)
		case *python.NamedExpr, *python.Await, *python.Yield:
			movable = false
		}
		return n != python.Node(s.Source)
	})
	return names, movable
}

// columnsRead lists the columns that a function of rows reads, as the script would name them.
func (s *Spot) columnsRead(w *writer, spot *ops.Spot) (list string, ok bool) {
	for i, run := range spot.Runs {
		printer := w.printer(s.At[i], "", run.Over.Schema)
		var labels []string
		for _, column := range run.Call.Args {
			if label, isNamed := column.Origin.(*pipeline.Expr); isNamed {
				labels = append(labels, printer.Print(label).Text)
			} else {
				labels = append(labels, printer.Label(pipeline.Name(column.Name)))
			}
		}
		own := "[" + strings.Join(labels, ", ") + "]"
		if printer.Err != nil || i > 0 && own != list {
			return "", false
		}
		list = own
	}
	return list, true
}
