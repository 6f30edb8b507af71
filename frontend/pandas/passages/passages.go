// Package passages records, as a script runs, which steps each statement makes and which variables it touches.
// That is all that the search for regions needs to know of the source. It knows no engine.
package passages

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
)

// Recorder follows one run of a script. A nil one records nothing.
type Recorder struct {
	*tables.Tracker
	isHelper func(interp.Value) bool
	isKept   func(name string) bool
	records  []*record
	running  map[*interp.Statement]*record
	runs     map[python.Stmt]int
}

// NewRecorder takes a test for the helpers that a rewrite has written, and one for the names that are outputs.
func NewRecorder(tracker *tables.Tracker, isHelper func(interp.Value) bool, isKept func(string) bool) *Recorder {
	return &Recorder{
		Tracker: tracker, isHelper: isHelper, isKept: isKept,
		running: map[*interp.Statement]*record{}, runs: map[python.Stmt]int{},
	}
}

// record is one run of a statement, or of the start of its chain.
type record struct {
	*pipeline.Statement
	source   *edit.Statement
	block    []python.Stmt
	previous *record
	heads    []*record
	// Its steps have the IDs from firstStep up to endStep.
	firstStep, endStep int
	// time, effects and epoch are those of the interpreter when it began, and runs the statements until then.
	time, effects, epoch, runs int
}

// Before starts on a statement.
func (r *Recorder) Before(stmt python.Stmt) {
	if r == nil {
		return
	}
	r.runs[stmt]++
	r.runs[nil]++
	if !r.Py.Editable() || r.Py.InClassBody() || !r.Doc.StandsAlone(stmt) || hasLongText(r.Doc, stmt) {
		return
	}
	run := r.Py.Statement()
	rec := &record{
		Statement: &pipeline.Statement{}, source: &edit.Statement{At: r.Here(), Stmt: stmt}, block: run.Block,
		previous: r.running[run.Before], firstStep: r.Plan.Size, endStep: r.Plan.Size,
		time: r.Py.Now(), effects: r.Py.Effects(), epoch: r.Py.Epoch(), runs: r.runs[nil],
	}
	rec.Origin = rec.source
	if _, value := parts(stmt); value != nil {
		rec.Moves = r.noteReads(rec, stmt)
		rec.Logs = len(rec.Frames)+len(rec.Views) == 0 && !r.Py.Context().Guarded && r.isMessage(stmt)
		r.running[run], r.records = rec, append(r.records, rec)
	}
}

// parts gives the one target of an assignment and its value, or the value of another statement that has just that.
func parts(stmt python.Stmt) (target, value python.Expr) {
	switch s := stmt.(type) {
	case *python.Assign:
		if len(s.Targets) == 1 {
			return s.Targets[0], s.Value
		}
	case *python.AnnAssign:
		return s.Target, s.Value
	case *python.Return:
		return nil, s.Value
	case *python.ExprStmt:
		return nil, s.Value
	}
	return nil, nil
}

// isMessage reports whether a statement prints or logs values that it need not compute by a call.
func (r *Recorder) isMessage(stmt python.Stmt) bool {
	target, value := parts(stmt)
	call, calls := value.(*python.Call)
	if _, returns := stmt.(*python.Return); !calls || returns || target != nil || len(call.Keywords) > 0 {
		return false
	}
	python.Walk(call, func(n python.Node) bool {
		_, inner := n.(*python.Call)
		calls = calls && (!inner || n == python.Node(call))
		return calls
	})
	callee := r.Doc.Slice(call.Func.Range())
	return calls && (callee == "print" && r.Here().Library("builtins.print") == callee || logCall.MatchString(callee))
}

var logCall = regexp.MustCompile(`(?i)(^|[._])log(ger|ging)?\.(debug|info|warning|error)$`)

// ownSeries is the step of a Series that is no column of a frame, or nil.
func (r *Recorder) ownSeries(t *tables.Table) *pipeline.Node {
	v := r.CachedView(t)
	if v.Kind != tables.Series || v.Node == nil || !v.Node.Schema.Series || t.Base != nil ||
		!v.Expr.Equal(pipeline.Col(pipeline.Values)) {
		return nil
	}
	return v.Node
}

// hasLongText reports whether indenting a statement could change a text in it.
func hasLongText(doc *python.Document, stmt python.Stmt) bool {
	if _, value := parts(stmt); value == nil {
		return false
	}
	code := doc.Slice(stmt.Range())
	return strings.ContainsAny(code, "\r\n") && slices.ContainsFunc([]string{`"""`, "'''", "\\\n", "\\\r"},
		func(mark string) bool {
			return strings.Contains(code, mark) && (mark[0] != '\\' || breaksText(doc, stmt))
		})
}

func breaksText(doc *python.Document, stmt python.Stmt) (found bool) {
	python.Walk(stmt, func(n python.Node) bool {
		switch n.(type) {
		case *python.Constant, *python.JoinedStr:
			found = found || strings.ContainsAny(doc.Slice(n.Range()), "\r\n")
		}
		return !found
	})
	return found
}

// noteReads sorts the variables that some code mentions by what they hold. It reports whether none holds a function.
func (r *Recorder) noteReads(rec *record, code python.Node) (onlyData bool) {
	rec.Frames, onlyData = map[string]*pipeline.Node{}, true
	target, _ := parts(rec.source.Stmt)
	note := func(name, value string) {
		rec.Reads = pipeline.Union(rec.Reads, name)
		switch v := r.Py.Variable(name).(type) {
		case nil, interp.Library:
		case *tables.Table:
			if view := r.CachedView(v); view.Kind == tables.Frame && view.Node != nil && v.Pending == nil &&
				!v.Optional {
				rec.Frames[name] = view.Node
			} else {
				rec.Views = append(rec.Views, name)
			}
		default:
			if !r.isHelper(v) {
				rec.source.Values, onlyData = append(rec.source.Values, value), onlyData && !interp.IsCallable(v)
			}
		}
	}
	var visit func(python.Node) bool
	visit = func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Constant:
			for _, name := range namesInText(n.Text) {
				note(name, name)
			}
		case *python.Call:
			if method, ok := n.Func.(*python.Attribute); ok {
				python.Walk(method.Value, visit)
				for _, arg := range n.Args {
					python.Walk(arg, visit)
				}
				for _, keyword := range n.Keywords {
					python.Walk(keyword, visit)
				}
				return false
			}
		case *python.Name, *python.Attribute, *python.Subscript:
			if root := rootOf(n.(python.Expr)); root != nil {
				if python.Expr(root) != target {
					note(root.ID, r.Doc.Slice(n.Range()))
				}
				return false
			}
		}
		return true
	}
	python.Walk(code, visit)
	return onlyData
}

// rootOf is the variable of which e is a field or a constant item, or nil.
func rootOf(e python.Expr) *python.Name {
	switch e := e.(type) {
	case *python.Name:
		return e
	case *python.Attribute:
		return rootOf(e.Value)
	case *python.Subscript:
		if _, constant := e.Index.(*python.Constant); constant {
			return rootOf(e.Value)
		}
	}
	return nil
}

// isCalm reports whether the running statement has so far had no effect, and run no other statement.
func (r *Recorder) isCalm(rec *record) bool {
	return r.Py.Effects() == rec.effects && r.Py.Epoch() == rec.epoch && r.runs[nil] == rec.runs
}

// changedOnly reports whether it has set nothing that was there before but the given cell.
func (r *Recorder) changedOnly(rec *record, cell *interp.Cell) bool {
	return rec.time <= r.Py.Now() && !slices.ContainsFunc(r.Py.Touched(rec.time), func(c *interp.Cell) bool {
		return c != cell && c.Born < rec.time
	})
}

// Gives is told the value of a call or a subscript, which may start the chain of the running statement.
func (r *Recorder) Gives(code python.Expr, v interp.Value) {
	t, isTable := v.(*tables.Table)
	if r == nil || !isTable || t.Pending != nil || r.CachedView(t).Kind != tables.Frame && r.ownSeries(t) == nil {
		return
	}
	rec := r.running[r.Py.Statement()]
	if rec == nil || !r.isCalm(rec) || !r.changedOnly(rec, nil) {
		return
	}
	target, value := parts(rec.source.Stmt)
	if !python.StartsChain(value, code) || target != nil && (code == value || !python.IsName(target)) {
		return
	}
	head := &record{
		Statement: &pipeline.Statement{Result: r.CachedView(t).Node, Shares: t.Base != nil, Plain: true},
		source:    &edit.Statement{At: rec.source.At, Stmt: rec.source.Stmt, Head: code},
		firstStep: rec.firstStep, endStep: r.Plan.Size,
	}
	if head.Origin, head.Series = head.source, r.ownSeries(t); head.Series != nil {
		head.Result = nil
	}
	// Under the target's name the table dies as it did. pandas 2 warns of a change to a slice of one that is alive.
	if name, ok := target.(*python.Name); ok {
		if head.Binds = name.ID; slices.Contains(namesIn(value, code), name.ID) || !r.isPrivate(name.ID) {
			return
		}
	}
	r.noteReads(head, code)
	rec.heads = append(rec.heads, head)
}

// isPrivate reports whether a variable is the running scope's own, and no unknown code can use it.
func (r *Recorder) isPrivate(name string) bool {
	return r.Py.PrivateCell(name) != nil
}

// After ends a statement.
func (r *Recorder) After() {
	if r == nil || r.running[r.Py.Statement()] == nil {
		return
	}
	rec := r.running[r.Py.Statement()]
	rec.endStep = r.Plan.Size
	target, value := parts(rec.source.Stmt)
	name, _ := target.(*python.Name)
	column, stores := target.(*python.Subscript)
	if stores {
		name, _ = column.Value.(*python.Name)
	}
	if name == nil || !r.isPrivate(name.ID) || !r.isCalm(rec) {
		return
	}
	cell := r.Py.PrivateCell(name.ID)
	t, isTable := cell.Value.(*tables.Table)
	if stores {
		// Under its only name, a change of a frame is as good as a new one.
		if !isTable || t.Escaped || t.Base != nil || len(t.Twins)+len(t.Leaked) > 0 || r.Holders(t) != 1 {
			return
		}
		cell = t.State
	}
	if !r.changedOnly(rec, cell) {
		return
	}
	rec.Binds = name.ID
	switch {
	case !isTable:
		rec.Plain = listsColumns(r.Doc, name.ID, value)
	case t.Pending != nil || t.Optional:
	case r.CachedView(t).Kind == tables.Frame:
		rec.Plain, rec.Result, rec.Shares = true, r.CachedView(t).Node, t.Base != nil
	default:
		rec.Plain, rec.Series = r.CachedView(t).Kind == tables.Series, r.ownSeries(t)
	}
}

// listsColumns reports whether a variable is a list of labels, which the script only passes as columns=.
func listsColumns(doc *python.Document, name string, value python.Expr) bool {
	list, ok := value.(*python.List)
	if !ok || name == strings.ToUpper(name) || len(namesIn(list, nil)) > 0 {
		return false
	}
	others := 0
	python.Walk(doc.Module, func(n python.Node) bool {
		is := func(e python.Expr) bool { return python.IsName(e) && e.(*python.Name).ID == name }
		switch n := n.(type) {
		case *python.Name:
			if n.ID == name {
				others++
			}
		case *python.Keyword:
			return n.Name != "columns" || !is(n.Value)
		case *python.Assign:
			if is(n.Targets[0]) {
				others--
			}
		}
		return true
	})
	return others == 0
}

// Finish gives the passages, once the script has run.
func (r *Recorder) Finish(script *edit.Script) (passages []*pipeline.Passage) {
	if r == nil || script.ListsNames || readsVariablesByName(script) {
		return nil
	}
	nodes, closed := r.Plan.ByID(), slices.Concat(script.Unseen, edit.Fallbacks(r.Doc))
	life := &lifetimes{doc: r.Doc, freeNames: r.Py.FreeNames, isKept: r.isKept, names: map[python.Node][]string{}}
	passageOf, temporaries := map[*record]*pipeline.Passage{}, 0
	for _, rec := range r.records {
		stmt := rec.source.Stmt
		if r.runs[stmt] != 1 || slices.ContainsFunc(closed, func(span python.Span) bool {
			return span.Contains(stmt.Range())
		}) {
			continue
		}
		rec.Moves = rec.Moves && rec.Binds != ""
		rec.takeSteps(nodes)
		temporary := ""
		for _, head := range rec.heads {
			for head.Binds == "" && (temporary == "" || script.Variables()[temporary]) {
				temporaries++
				temporary = strings.TrimSuffix("table_"+strconv.Itoa(temporaries), "_1")
			}
			if head.takeSteps(nodes); head.Binds == "" {
				head.Binds = temporary
			}
			rec.Heads = append(rec.Heads, head.Statement)
		}
		passage := passageOf[rec.previous]
		if passage == nil || r.Doc.CellAt(stmt.Range().Start) != r.Doc.CellAt(rec.previous.source.Stmt.Range().Start) {
			passage = &pipeline.Passage{
				Source: (*pipeline.Node).Source, Refuses: script.RefusesRegion,
				KeepsColumns: r.HasLabelSettings(), HandsOver: script.HandsOverFrames,
				Live: func(after *pipeline.Statement, name string) bool { return life.isLive(rec.block, after, name) },
			}
			passages = append(passages, passage)
		}
		passage.Statements, passageOf[rec] = append(passage.Statements, rec.Statement), passage
	}
	return passages
}

func (rec *record) takeSteps(nodes []*pipeline.Node) {
	for _, n := range nodes[min(rec.firstStep, len(nodes)):min(rec.endStep, len(nodes))] {
		if n != nil && n.Source() == n {
			rec.Steps = append(rec.Steps, n)
		}
	}
	// A trial run has steps that were taken back.
	if n := cmp.Or(rec.Result, rec.Series); n != nil && (n.Source().ID >= len(nodes) || nodes[n.Source().ID] != n.Source()) {
		rec.Plain, rec.Moves = false, false
	}
}

func readsVariablesByName(script *edit.Script) bool {
	return slices.ContainsFunc([]string{"locals", "globals", "vars", "eval", "exec"}, func(name string) bool {
		return script.Variables()[name]
	})
}
