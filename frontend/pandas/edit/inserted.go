package edit

import (
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// TakesStatements tells the rules that they may put a step above the slot.
func (*StatementSlot) TakesStatements() {}

// inserted writes a step that a rewrite has put above the slot.
func (s *StatementSlot) inserted(w *writer, n *pipeline.Node) (line string, ok bool) {
	start := s.Name + " = " + s.Name
	switch op := n.Op.(type) {
	case *ops.Head:
		if line = start + ".head(" + w.printer(s.At, s.Name, n.Schema).Print(op.Count).Text + ")"; s.ChangedLater {
			line += w.copyCall(!n.Schema.Series)
		}
		// There head is a glance at a table that the user goes on to work with.
		return line, !w.Doc.Notebook
	case *ops.Drop:
		reader, ok := n.Origin.(*Reader)
		if !ok {
			return s.dropSpent(w, n.In(), op.Names)
		}
		stmt := w.statementAround(reader.Call)
		if stmt == nil || !s.At.Sees(reader.At) {
			return "", false
		}
		return start + w.dropCall(w.unusedListName(reader.Call, stmt)), true
	}
	return w.Doc.Slice(n.Origin.(*Column).Stmt.Range()), true
}

// dropSpent lists the columns as a reader would, so that those which a setting comes to name stay.
func (s *StatementSlot) dropSpent(w *writer, schema *pipeline.Schema, spent []pipeline.Name) (string, bool) {
	printer := w.printer(s.At, s.Name, schema)
	// As with files that are only glimpsed, any setting may come to name one of the columns.
	read := &ops.Read{Loads: schema, Columns: spent, Except: true, Glimpsed: true}
	list, ok := (&Reader{At: s.At}).unusedList(w, printer, read)
	line := s.Name + " = " + s.Name + w.dropCall(list)
	return line, ok && printer.Err == nil && !w.blocksSeen
}

func (w *writer) dropCall(columns string) string {
	return ".drop(columns=" + columns + ", errors=" + w.quote("ignore") + ")"
}

// skipWithoutDrop has a reader cut the cells of some columns to a byte. A slot further down drops them.
func (s *Reader) skipWithoutDrop(w *writer, read *ops.Read) ([]python.Edit, bool) {
	pruned := *read
	pruned.Columns, pruned.Except, pruned.Skipped = read.Skipped, true, nil
	edits, _, ok := s.cutColumns(w, w.printer(s.At, "", read.Loads), &pruned)
	return edits, ok && w.statementAround(s.Call) != nil && !w.ListsNames
}
