package edit

import (
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Count is code that counts the rows of the table in a variable: len(t), len(t.index), t.shape[0], t.shape or t.empty.
type Count struct {
	At   Place
	Stmt python.Stmt
	Code python.Expr
	// OfFrame is set when the table has a number of columns too.
	OfFrame bool
}

// NewCount returns nil for other code, and for code whose own text is shown, as in f"{len(t)=}".
// A bare variable stands for the attribute that is taken of it.
func NewCount(doc *python.Document, at Place, stmt python.Stmt, code python.Expr, ofFrame bool) (count *Count) {
	if code == nil || stmt == nil {
		return nil
	}
	python.Walk(stmt, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.TemplateStr:
			return false
		case *python.FormattedValue:
			return !strings.HasPrefix(strings.TrimSpace(doc.Text[n.Value.Outer().End:]), "=")
		case *python.Attribute:
			if n.Value == code && python.IsName(code) {
				code = n
			}
		}
		if n == python.Node(code) && countsVariable(code) {
			count = &Count{At: at, Stmt: stmt, Code: code, OfFrame: ofFrame}
		}
		return count == nil
	})
	return count
}

func countsVariable(code python.Expr) bool {
	if call, ok := code.(*python.Call); ok && len(call.Args) == 1 && len(call.Keywords) == 0 &&
		python.IsName(call.Func) {
		labels, ok := call.Args[0].(*python.Attribute)
		return python.IsName(call.Args[0]) || ok && labels.Attr == "index" && python.IsName(labels.Value)
	}
	if item, ok := code.(*python.Subscript); ok {
		if _, isLiteral := item.Index.(*python.Constant); isLiteral {
			code = item.Value
		}
	}
	attribute, ok := code.(*python.Attribute)
	return ok && (attribute.Attr == "shape" || attribute.Attr == "empty") && python.IsName(attribute.Value)
}

func (s *Count) key() siteKey { return siteKey{s.Stmt, fmt.Sprint("count", s.Code.Range())} }

// CanCountAt reports whether a variable that is set at a slot is sure to reach the count.
func (s *Count) CanCountAt(slot *pipeline.Node) bool {
	at, ok := slot.Origin.(*StatementSlot)
	return ok && !slot.Frozen && !slot.Guarded && s.At.Sees(at.At) && at.At.Sees(s.At) &&
		at.Stmt.Range().End <= s.Stmt.Range().Start && at.At.Library("builtins.len") != ""
}

// countingSlot is the slot at which a count is taken in the rewrite, or nil if it stays.
func (w *writer) countingSlot(count *pipeline.Node) *StatementSlot {
	source := w.rewritten[count.ID].Inputs[0].ID
	for n := count.Inputs[0]; n.ID != source && len(n.Inputs) > 0; n = n.Inputs[0] {
		if n.Inputs[0].ID == source {
			slot, _ := n.Origin.(*StatementSlot)
			return slot
		}
	}
	return nil
}

// countedMerge is the merge above which a count is taken in the rewrite, or nil.
func (w *writer) countedMerge(count *pipeline.Node) *pipeline.Node {
	source := w.rewritten[count.ID].Inputs[0].ID
	for n := count.Inputs[0]; n.ID != source && len(n.Inputs) > 0; n = n.Inputs[0] {
		if _, ok := n.Op.(*ops.Join); ok {
			return n
		}
	}
	return nil
}

// mergeOfKeys writes a merge with as many rows as another, at a slot of its left side. It is "" if it cannot.
func (w *writer) mergeOfKeys(slot *StatementSlot, merge *pipeline.Node) string {
	join := merge.Op.(*ops.Join)
	var right Name
	for n, found := merge.Inputs[pipeline.Right], false; ; n = n.Inputs[0] {
		if right, found = slot.At.Name(pipeline.MembersOf(n, join.Keys[pipeline.Right][0])); found {
			break
		} else if len(n.Inputs) == 0 {
			return ""
		}
	}
	if right.Column == nil {
		return ""
	}
	var lists, keys [2]string
	for side, names := range join.Keys {
		var labels []string
		for _, name := range names {
			labels = append(labels, w.quote(string(name)))
		}
		lists[side] = "[" + strings.Join(labels, ", ") + "]"
		if keys[side] = lists[side]; len(labels) == 1 {
			keys[side] = labels[0]
		}
	}
	options := "on=" + keys[pipeline.Left]
	if keys[pipeline.Left] != keys[pipeline.Right] {
		options = "left_" + options + ", right_on=" + keys[pipeline.Right]
	}
	if join.How != "inner" {
		options += ", how=" + w.quote(join.How)
	}
	return fmt.Sprintf("%s[%s].merge(%s[%s], %s)",
		slot.Name, lists[pipeline.Left], right.Code, lists[pipeline.Right], options)
}

func (s *Count) edits(w *writer, before, _ *pipeline.Node) ([]python.Edit, bool) {
	slot := w.countingSlot(before)
	if slot == nil {
		return nil, true
	}
	merge := w.countedMerge(before)
	first := w.Plan.Nodes[slices.IndexFunc(w.Plan.Nodes, func(n *pipeline.Node) bool {
		_, counts := n.Origin.(*Count)
		return counts && w.countingSlot(n) != nil && w.countingSlot(n).key() == slot.key() && w.countedMerge(n) == merge
	})].Origin.(*Count)
	name, counted := "", slot.Name
	if merge == nil {
		name = w.variableFor(slot.Stmt, strings.Trim(slot.Name, "_")+"_rows")
	} else if name, counted = w.variableFor(first.Code, "merged_rows"), w.mergeOfKeys(slot, merge); counted == "" {
		return nil, false
	}
	code := name
	if attribute, ok := s.Code.(*python.Attribute); ok && attribute.Attr == "shape" {
		code = "(" + name + ", " + w.Doc.Slice(s.Code.Range()) + "[1])"
		if !s.OfFrame {
			code = "(" + name + ",)"
		}
	} else if ok {
		if code = name + " == 0"; !s.isWholeTest() {
			code = "(" + code + ")"
		}
	}
	edits := []python.Edit{{Span: s.Code.Range(), Text: code}}
	if first.key() == s.key() {
		edits = append(edits, w.linesAt(slot.Stmt, slot.After, []string{name + " = len(" + counted + ")"}))
	}
	// A later turn of a loop would set the variable again before the count that it is meant for.
	return edits, w.Runs[slot.Stmt] == 1 || !w.isInLoop(slot.Stmt)
}

func (s *Count) isWholeTest() bool {
	branch, ok := s.Stmt.(*python.If)
	return ok && branch.Test == s.Code
}

func (w *writer) isInLoop(stmt python.Stmt) (found bool) {
	python.Walk(w.Doc.Module, func(n python.Node) bool {
		switch n.(type) {
		case *python.For, *python.While:
			found = found || n.Range().Contains(stmt.Range())
		case python.Expr:
			return false
		}
		return !found
	})
	return found
}

// countsBeforeSlots orders the sites so that a count's new line comes just before the filter of the same slot.
func (w *writer) countsBeforeSlots(keys []siteKey, steps map[siteKey][]*pipeline.Node) {
	for i, key := range keys {
		n := steps[key][0]
		if _, counts := n.Origin.(*Count); !counts || w.countingSlot(n) == nil {
			continue
		}
		if at := slices.Index(keys[:i], w.countingSlot(n).key()); at >= 0 {
			copy(keys[at+1:i+1], keys[at:i])
			keys[at] = key
		}
	}
}

// Width marks a look at how many columns a frame has, and at nothing else of its header.
type Width struct{}

// SeesOnlyWidth tells the rules so.
func (Width) SeesOnlyWidth() {}
