package pandas

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// site is a piece of source that a step comes from, and that a rewrite may edit.
type site interface {
	// key is the same for all runs of that piece.
	key() siteKey
	// edits writes the difference between a step and its rewrite, or fails.
	edits(w *writer, before, after *pipeline.Node) ([]python.Edit, bool)
}

// siteKey tells the sites apart. Each run of node makes one step for the site.
type siteKey struct {
	node   python.Node
	detail string
}

// sites groups the steps by the source that they come from, in the order of the plan.
func (in *interpreter) sites() (keys []siteKey, steps map[siteKey][]*pipeline.Node) {
	steps = map[siteKey][]*pipeline.Node{}
	for _, n := range in.plan.Nodes {
		if at, ok := n.Origin.(site); ok {
			if steps[at.key()] == nil {
				keys = append(keys, at.key())
			}
			steps[at.key()] = append(steps[at.key()], n)
		}
	}
	return keys, steps
}

// freezeSharedSites leaves alone the source that also runs without making the same step.
func (in *interpreter) freezeSharedSites() {
	in.runs = map[python.Node]int{}
	for _, node := range in.executed {
		in.runs[node]++
	}
	for _, n := range in.plan.Nodes {
		if _, ok := n.Origin.(site); !ok {
			n.Frozen = true
		}
	}
	keys, steps := in.sites()
	for _, key := range keys {
		if len(steps[key]) != in.runs[key.node] || slices.ContainsFunc(steps[key], func(n *pipeline.Node) bool { return n.Frozen }) ||
			slices.ContainsFunc(in.unseen, func(span python.Span) bool { return span.Contains(key.node.Range()) }) {
			freeze(steps[key])
		}
	}
}

func freeze(steps []*pipeline.Node) {
	for _, n := range steps {
		n.Frozen = true
	}
}

// writer turns one rewritten plan into edits.
type writer struct {
	*interpreter
	// rewritten finds a step of that plan by ID.
	rewritten []*pipeline.Node
	// removed are the statements that go.
	removed map[python.Stmt]bool
	names   map[string]string
	// served holds the source that each such variable serves, if it serves only one.
	served map[string]python.Node
	// blocksSeen is set when a sum, perhaps in unknown code, may depend on how columns are stored.
	blocksSeen bool
	preamble   preamble
}

func (in *interpreter) newWriter(rewritten *pipeline.Plan) *writer {
	w := &writer{interpreter: in, rewritten: make([]*pipeline.Node, rewritten.Size), removed: map[python.Stmt]bool{}, names: map[string]string{}, served: map[string]python.Node{}}
	w.preamble = preamble{merges: map[*mergeHelper]pycode.MergeHelper{}, firstUse: len(w.doc.Text)}
	for _, statement := range w.facts.imports {
		statement.added = nil
	}
	for _, n := range rewritten.Nodes {
		w.rewritten[n.ID] = n
	}
	return w
}

// Accepts reports whether the source of one step can be edited to give its form in a rewrite of a.Plan.
func (a *Analysis) Accepts(rewritten *pipeline.Plan, before, after *pipeline.Node) bool {
	at, ok := before.Origin.(site)
	if ok {
		_, ok = at.edits(a.in.newWriter(rewritten), before, after)
	}
	return ok
}

// Edits writes a rewrite of a.Plan as edits of the script, or lists the steps for which it cannot.
func (a *Analysis) Edits(rewritten *pipeline.Plan) (edits []python.Edit, refused []*pipeline.Node) {
	if a.Refusal != nil {
		return nil, nil
	}
	w := a.in.newWriter(rewritten)
	w.blocksSeen = w.facts.handedOver || slices.ContainsFunc(rewritten.Nodes, ops.SeesBlocks)
	keys, steps := w.sites()
	var owners []siteKey
	for _, key := range keys {
		own, agreed := w.agreedEdits(steps[key])
		if w.facts.listsNames && len(w.names) > 0 {
			agreed, w.names = false, map[string]string{}
		}
		if !agreed {
			refused = append(refused, steps[key]...)
		}
		edits = append(edits, own...)
		owners = append(owners, slices.Repeat([]siteKey{key}, len(own))...)
	}
	edits, clash := withoutNested(edits)
	top, written := w.preambleEdits()
	switch {
	case refused != nil:
		return nil, refused
	case clash >= 0:
		return nil, steps[owners[clash]]
	case !written:
		return nil, w.plan.Nodes
	}
	return append(top, edits...), nil
}

// agreedEdits are the edits that are right for every run of a site.
func (w *writer) agreedEdits(steps []*pipeline.Node) (agreed []python.Edit, ok bool) {
	if !slices.ContainsFunc(steps, w.differs) {
		return nil, true
	}
	if _, isReader := steps[0].Op.(*ops.Read); isReader && len(steps) > 1 {
		w.uniteColumns(steps)
	}
	if _, isMerge := steps[0].Op.(*ops.Join); isMerge {
		steps = slices.DeleteFunc(slices.Clone(steps), func(n *pipeline.Node) bool { return !w.differs(n) })
	}
	for i, n := range steps {
		edits, ok := n.Origin.(site).edits(w, n, w.rewritten[n.ID])
		if !ok || i > 0 && !slices.Equal(edits, agreed) {
			return nil, false
		}
		agreed = edits
	}
	return agreed, true
}

func (w *writer) differs(n *pipeline.Node) bool {
	after := w.rewritten[n.ID]
	return after.Op != n.Op || len(n.Inputs) > 0 && after.Inputs[0].ID != n.Inputs[0].ID
}

// withoutNested drops the edits inside removed code. It also returns an edit that overlaps another, or -1.
func withoutNested(edits []python.Edit) (kept []python.Edit, clash int) {
	order := make([]int, len(edits))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := edits[i].Span, edits[j].Span
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(min(a.End-a.Start, 1), min(b.End-b.Start, 1)), cmp.Compare(b.End, a.End))
	})
	end := 0
	for _, i := range order {
		if edit := edits[i]; edit.Span.Start >= end {
			kept, end = append(kept, edit), edit.Span.End
		} else if edit.Span.End > end || edit.Text != "" {
			return nil, i
		}
	}
	return kept, -1
}

// unusedName is a name for a new variable, which nothing in the script mentions.
func (w *writer) unusedName(wish string) string {
	if name, ok := w.names[wish]; ok {
		return name
	}
	stem := wish
	if w.Imported && len(wish) > 1 {
		stem = "_" + wish // so that a star import leaves it out
	}
	name := stem
	for i := 2; w.doc.Mentions(name); i++ {
		name = stem + strconv.Itoa(i)
	}
	w.names[wish] = name
	return name
}

func insertion(at int, text string) python.Edit {
	return python.Edit{Span: python.Span{Start: at, End: at}, Text: text}
}

func deletion(start, end int) python.Edit {
	return python.Edit{Span: python.Span{Start: start, End: end}}
}

// step is one more level of indentation, in the style of the line that holds an offset.
func (w *writer) step(offset int) string {
	if strings.Contains(w.doc.Indent(offset), "\t") || strings.Contains(w.doc.Text, "\n\t") && !strings.Contains(w.doc.Text, "\n  ") {
		return "\t"
	}
	return "    "
}

// linesAt inserts lines before a statement and the comments that lead up to it, or after it.
func (w *writer) linesAt(stmt python.Stmt, after bool, lines []string) python.Edit {
	span := stmt.Range()
	indent, newline := w.doc.Indent(span.Start), w.doc.Newline(span.Start)
	text := indent + strings.Join(lines, newline+indent)
	if after {
		return insertion(w.doc.Line(span.End).End, newline+text)
	}
	start := w.doc.Line(span.Start).Start
	for start > 0 && (w.doc.CellAt(start) == nil || w.doc.CellAt(start).Start < start) {
		above := w.doc.Line(start - len(w.doc.Newline(start-1)))
		_, isComment := slices.BinarySearchFunc(w.doc.Comments, above.Start+len(indent), func(comment python.Span, at int) int { return comment.Start - at })
		if !isComment || !strings.HasPrefix(w.doc.Slice(above), indent+"#") || w.doc.Position(above.Start).Line <= 2 && !w.doc.Notebook || above.Start >= start {
			break
		}
		start = above.Start
	}
	return insertion(start, text+newline)
}

// removeStatement deletes a statement that stands alone, and leaves its block one.
func (w *writer) removeStatement(stmt python.Stmt, block []python.Stmt) python.Edit {
	w.removed[stmt] = true
	span, i := stmt.Range(), slices.Index(block, stmt)
	first, last := w.doc.Line(span.Start), w.doc.Line(span.End)
	cell := w.doc.CellAt(span.Start)
	// In a notebook, the expression before it would become the last of its cell, and so be shown.
	endsCell := cell != nil && (i == len(block)-1 || block[i+1].Range().Start > cell.End)
	switch comment := strings.TrimSpace(w.doc.Text[span.End:last.End]); {
	case endsCell || !slices.ContainsFunc(block, func(other python.Stmt) bool { return !w.removed[other] }):
		return python.Edit{Span: span, Text: "pass"}
	case comment != "":
		return deletion(span.Start, last.End-len(strings.TrimLeft(w.doc.Text[span.End:last.End], " \t")))
	case last.End == len(w.doc.Text):
		return deletion(first.Start, last.End)
	}
	return deletion(first.Start, last.End+len(w.doc.Newline(last.Start)))
}

// addArguments appends arguments to a call, each on a line of its own if the others are.
func (w *writer) addArguments(c *python.Call, texts ...string) (python.Edit, bool) {
	var last python.Span
	for _, arg := range c.Args {
		if generator, ok := arg.(*python.Comprehension); ok && generator.End == c.End {
			return python.Edit{}, false // it shares the call's parentheses
		}
		last = arg.Outer()
	}
	for _, keyword := range c.Keywords {
		if slices.ContainsFunc(texts, func(text string) bool { return strings.HasPrefix(text, keyword.Name+"=") }) {
			return python.Edit{}, false // it is given as None
		}
		if keyword.End > last.End {
			last = keyword.Span
		}
	}
	if last.End == 0 {
		return insertion(c.End-1, strings.Join(texts, ", ")), true
	}
	separator := ", "
	if line := w.doc.Line(last.Start); strings.TrimSpace(w.doc.Text[line.Start:last.Start]) == "" {
		separator = "," + w.doc.Newline(last.Start) + w.doc.Indent(last.Start)
	}
	return insertion(last.End, separator+strings.Join(texts, separator)), true
}

// prependArgument puts an argument before the others, on a line of its own if the first has one.
func (w *writer) prependArgument(c *python.Call, text string) python.Edit {
	start := c.End
	if len(c.Args) > 0 {
		start = c.Args[0].Outer().Start
	}
	if len(c.Keywords) > 0 {
		start = min(start, c.Keywords[0].Start)
	}
	if line := w.doc.Line(start); strings.TrimSpace(w.doc.Text[line.Start:start]) == "" {
		return insertion(start, text+","+w.doc.Newline(start)+w.doc.Indent(start))
	}
	return insertion(start, text+", ")
}

// statementAround returns the innermost statement that holds a node, if a new variable can be set just before it.
func (w *writer) statementAround(node python.Node) python.Stmt {
	var inner, outer python.Stmt
	python.Walk(w.doc.Module, func(n python.Node) bool {
		if stmt, ok := n.(python.Stmt); ok && n.Range().Contains(node.Range()) {
			inner, outer = stmt, inner
		}
		_, isExpr := n.(python.Expr)
		return !isExpr
	})
	_, inClass := outer.(*python.ClassDef)
	switch inner.(type) {
	case *python.FunctionDef, *python.ClassDef:
		return nil
	}
	if inClass || !w.doc.StartsLine(inner) || strings.HasPrefix(w.doc.Slice(inner.Range()), "elif") || w.doc.ContinuesLine(inner) {
		return nil
	}
	return inner
}

// variableFor names a new variable that serves one piece of source alone.
func (w *writer) variableFor(served python.Node, wish string) string {
	name := w.unusedName(wish)
	for i := 2; w.served[name] != nil && w.served[name] != served; i++ {
		name = w.unusedName(wish + "_" + strconv.Itoa(i))
	}
	w.served[name] = served
	return name
}
