// Package polars writes regions as lazy Polars. It knows nothing of the script's text or of the search.
//
// The code gives exactly the tables that pandas gives, or it raises, and pandas then runs the same steps. So each
// step is written for columns of known types, which the code checks where a table enters. A step whose result would
// differ for some values of those types is refused.
package polars

import (
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Engine is Polars, as a pipeline.Engine and a pycode.RegionWriter.
type Engine struct{}

// Name implements pipeline.Engine.
func (Engine) Name() string { return "polars" }

// Write implements pycode.RegionWriter.
func (Engine) Write(r *pipeline.Region, scope pycode.RegionScope) ([]string, *pipeline.Refusal) {
	// A step may ask more of an earlier one, such as a column without nulls. The code is then written anew.
	asked := map[request]bool{}
	for {
		w, before := &writer{Region: r, scope: scope, asked: asked}, len(asked)
		w.write()
		if len(asked) == before {
			return w.lines, w.refusal
		}
	}
}

// request asks a source for a column without nulls or, with no column, a left join for the floats that pandas pads to.
type request struct {
	step   int
	column pipeline.Name
}

// writer is one attempt at a region's code.
type writer struct {
	*pipeline.Region
	scope pycode.RegionScope
	asked map[request]bool
	needs map[int]*need
	// frames holds the result of each step so far, and readers counts the uses that each variable has left.
	frames  map[int]*frame
	readers map[string]int
	lines   []string
	// at is the step that is being written, and nil for the outputs.
	at      *pipeline.Node
	printer *pycode.Printer
	refusal *pipeline.Refusal
}

// need is what the later steps of a region ask of one, beside its columns.
type need struct {
	users         []*pipeline.Node
	order, labels bool
}

func (w *writer) refuse(format string, args ...any) {
	if w.refusal == nil {
		w.refusal = &pipeline.Refusal{At: w.at, Why: fmt.Sprintf(format, args...)}
		if w.at != nil {
			w.refusal.Why = "on " + w.at.Pos.Where() + ", " + w.refusal.Why
		}
	}
}

func (w *writer) need(n *pipeline.Node) *need {
	id := w.Passage.Source(n).ID
	if w.needs[id] == nil {
		w.needs[id] = &need{}
	}
	return w.needs[id]
}

// doesNothing reports whether a step only records that the script has looked at some columns.
func doesNothing(n *pipeline.Node) bool {
	reduce, reduces := n.Op.(*ops.Reduce)
	return n.Is(pipeline.NeedsNoRow) && n.Pure() || reduces && reduce.Function == "values"
}

// findNeeds works back from the outputs.
func (w *writer) findNeeds() {
	for _, output := range w.Outputs {
		// pandas lines up two tables by their labels, also where the plan knows which rows meet.
		origin := w.labelOrigin(output.Node)
		shared := slices.ContainsFunc(w.Outputs, func(other pipeline.Port) bool {
			return other != output && w.labelOrigin(other.Node) == origin
		})
		labels := w.Seen[output.Node.ID].Labels.Use != 0 || shared || !slices.Contains(w.Steps, origin)
		*w.need(output.Node) = need{users: []*pipeline.Node{nil}, order: true, labels: labels}
	}
	for _, n := range slices.Backward(w.Steps) {
		own := w.need(n)
		if len(own.users) == 0 {
			continue
		}
		for _, input := range n.Inputs {
			above := w.need(input)
			above.users = append(above.users, n)
			above.order = above.order || w.seesOrder(n, own.order)
			above.labels = above.labels || own.labels && !makesLabels(n)
		}
		for _, set := range w.setsOf(n) {
			w.need(set).users = append(w.need(set).users, n)
		}
	}
}

func makesLabels(n *pipeline.Node) bool {
	switch n.Op.(type) {
	case *ops.Join, *ops.Aggregate, *ops.ResetIndex:
		return true
	}
	return len(n.Inputs) == 0
}

// labelOrigin is the step or input that made the labels of n.
func (w *writer) labelOrigin(n *pipeline.Node) *pipeline.Node {
	for slices.Contains(w.Steps, n) && !makesLabels(n) {
		n = w.Passage.Source(n.Inputs[0])
	}
	return n
}

// seesOrder reports whether the order of a step's inputs matters, given whether that of its result does.
func (w *writer) seesOrder(n *pipeline.Node, ordered bool) bool {
	switch op := n.Op.(type) {
	case *ops.Head, *ops.Dedupe:
		return true
	case *ops.Sort:
		return ordered && w.sortedGroups(n) == nil
	case *ops.Aggregate:
		return op.Unsorted && ordered || slices.ContainsFunc(op.Outputs, func(output pipeline.Aggregation) bool {
			return output.Function == "first" || output.Function == "last"
		})
	}
	return ordered
}

// setsOf lists the tables in which a step looks up values.
func (w *writer) setsOf(n *pipeline.Node) (sets []*pipeline.Node) {
	exprs := n.Op.Exprs()
	if _, reads := n.Op.(*ops.Read); reads {
		if args, _ := w.scope.Reader(n); args["filters"] != nil {
			exprs = append(exprs, args["filters"])
		}
	}
	pipeline.ListOf(exprs...).Each(func(part *pipeline.Expr) {
		if part.Form == pipeline.Members {
			sets = pipeline.Union(sets, w.SetOf(part))
		}
	})
	return sets
}

func (w *writer) write() {
	w.needs, w.frames, w.readers = map[int]*need{}, map[int]*frame{}, map[string]int{}
	w.lines = []string{`"""Give the tables of the steps below, by way of Polars."""`, "import polars as pl", ""}
	w.findNeeds()
	for _, input := range w.Inputs {
		if users := w.need(input.Node).users; len(users) > 0 && users[0] != nil {
			w.start(users[len(users)-1])
			w.bind(input.Node, w.enter(input), input.Name)
		}
	}
	for _, statement := range w.Statements {
		w.statement(statement)
	}
	if w.refusal != nil {
		return
	}
	w.at = nil
	var results []string
	for _, output := range w.Outputs {
		results = append(results, w.leave(output.Node))
	}
	w.lines = append(w.lines, "return "+strings.Join(results, ", "))
}

func (w *writer) start(n *pipeline.Node) { w.at, w.printer = n, w.scope.Printer(n) }

// statement writes the steps of a statement as one chain, as far as each has one use.
func (w *writer) statement(s *pipeline.Statement) {
	for _, n := range s.Steps {
		if w.refusal != nil || doesNothing(n) {
			continue
		}
		w.start(n)
		users := w.need(n).users
		if len(users) == 0 && !n.Schema.Open && n.Pure() && !n.Is(pipeline.JustRows) {
			continue
		}
		result := w.step(n)
		if w.printer.Err != nil {
			w.refuse("%v", w.printer.Err)
		}
		if w.refusal != nil {
			return
		}
		for _, used := range slices.Concat(n.Inputs, w.setsOf(n)) {
			if f := w.frames[w.Passage.Source(used).ID]; f != nil && len(f.calls) == 0 {
				w.readers[f.source]--
			}
		}
		switch {
		case len(users) == 1 && slices.Contains(s.Steps, users[0]) && !slices.Contains(w.setsOf(users[0]), n):
			if w.frames[n.ID] = result; len(result.calls) == 0 {
				w.readers[result.source]++
			}
		case s.Result == nil || w.Passage.Source(s.Result) == n:
			w.bind(n, result, s.Binds)
		default:
			w.bind(n, result, w.fresh("part"))
		}
	}
}

// bind puts the result of a step into a variable. One with several uses is computed once.
func (w *writer) bind(n *pipeline.Node, f *frame, name string) {
	uses := len(w.need(n).users)
	if uses > 1 && f.works && !w.staysLazy(n) {
		f = w.narrowed(f, n).then("collect()").then("lazy()")
		f.works = false
	}
	if _, isVariable := w.readers[f.source]; len(f.calls) > 0 || !isVariable || strings.Contains(f.source, "(") {
		if w.readers[name] > 0 || name == "pl" {
			name = w.fresh(name)
		}
		w.lines = append(w.lines, name+" = "+f.code())
		f = f.clone()
		f.source, f.calls = name, nil
	}
	w.frames[n.ID] = f
	w.readers[f.source] += uses
}

// fresh names a variable of the function.
func (w *writer) fresh(wish string) string {
	name := w.scope.Fresh(wish)
	for i := 2; ; i++ {
		if _, taken := w.readers[name]; !taken && name != "pl" {
			w.readers[name] = 0
			return name
		}
		name = w.scope.Fresh(fmt.Sprint(wish, "_", i))
	}
}

// frameOf is the result of an earlier step, or nil after a refusal.
func (w *writer) frameOf(n *pipeline.Node) *frame {
	f := w.frames[w.Passage.Source(n).ID]
	if f == nil {
		w.refuse("a table comes from where no variable holds it")
	}
	return f
}
