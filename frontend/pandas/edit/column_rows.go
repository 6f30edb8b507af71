package edit

import (
	"slices"

	"magicpush/frontend/pandas/derived"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// MasksChains tells the rules that a chain of calls on one column can be given some rows only.
func (*Column) MasksChains() {}

// chainRoot returns the code of the column that a chain of row-local calls starts from, or nil.
func (s *Column) chainRoot(w *writer, column pipeline.Name) python.Expr {
	isFrame := func(e python.Expr) bool {
		return python.IsName(e) && w.Doc.Slice(e.Range()) == w.Doc.Slice(s.Target.Value.Range())
	}
	for e := s.Stmt.Value; ; {
		switch link := e.(type) {
		case *python.Call:
			if e = link.Func; !isMethod(e) {
				return nil
			}
		case *python.Subscript:
			if e = link.Value; isFrame(e) {
				if _, isLiteral := link.Index.(*python.Constant); isLiteral || python.IsName(link.Index) {
					return link
				}
				return nil
			}
		case *python.Attribute:
			if e = link.Value; isFrame(e) && link.Attr == string(column) {
				return link
			}
			if !words.In(link.Attr, "str dt apply map") &&
				!slices.ContainsFunc([]string{"", "str.", "dt."}, func(prefix string) bool {
					return pipeline.Functions[prefix+link.Attr] != nil
				}) {
				return nil
			}
		default:
			return nil
		}
	}
}

func isMethod(e python.Expr) bool {
	_, ok := e.(*python.Attribute)
	return ok
}

// onRows has a costly column computed in some rows only.
func (s *Column) onRows(w *writer, call *pipeline.Expr, n *pipeline.Node) ([]python.Edit, bool) {
	after, schema := n.Op.(*ops.Compute).Expr, n.In()
	edits, ok := w.editExpr(s.At, call, after.Args[1], s.Stmt)
	var root python.Expr
	if s.appliesDirectly(w, call) {
		root = s.applied(w)
	} else if columns := call.Columns(); len(columns) == 1 && !call.OfRows() {
		root = s.chainRoot(w, columns[0])
	}
	if !ok || root == nil {
		return nil, false
	}
	frame := w.Doc.Slice(s.Target.Value.Range())
	printer := w.printer(s.At, frame, schema)
	rows, column := printer.Print(after.Args[0]).Text, ""
	if item, ok := root.(*python.Subscript); ok {
		column = ", " + w.Doc.Slice(item.Index.Range())
	} else if !call.OfRows() {
		column = ", " + printer.Label(call.Columns()[0])
	}
	lines := []string{"# Only these rows of the column are read."}
	if !w.ListsNames {
		name := w.nameBeside(s.Stmt, "needed")
		if lines = append(lines, name+" = "+enclosed(rows)); w.IsDerived != nil {
			lines[0] = w.Mark + derived.OfColumn
		}
		if rows = name; s.continuesMask(n) {
			lines = nil
		}
	}
	edits = append(edits, python.Edit{Span: root.Range(), Text: frame + ".loc[" + rows + column + "]"})
	if filler := pipeline.Filler(call); filler != "" {
		edits = append(edits, insertion(s.Stmt.Value.Range().End, ".reindex("+frame+".index, fill_value="+filler+")"))
	}
	if lines != nil {
		edits = append(edits, w.linesAt(s.Stmt, false, lines))
	}
	return edits, printer.Err == nil
}

// continuesMask reports whether the statement just above computes a column of the frame in the same rows.
func (s *Column) continuesMask(n *pipeline.Node) bool {
	above := n.Inputs[0].Source()
	compute, computes := above.Op.(*ops.Compute)
	other, isColumn := above.Origin.(*Column)
	i := slices.Index(s.Block, python.Stmt(s.Stmt))
	return computes && isColumn && i > 0 && s.Block[i-1] == python.Stmt(other.Stmt) &&
		compute.Expr.Is(pipeline.OnRows) && compute.Expr.Args[0].Equal(n.Op.(*ops.Compute).Expr.Args[0])
}
