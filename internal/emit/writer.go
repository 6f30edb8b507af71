package emit

import (
	"slices"

	"magicpush/frontend/pycode"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// maxExprSize bounds an expression written as a tree, which can be exponentially larger than the script.
const maxExprSize = 100_000

// writer is the state of one program.
type writer struct {
	// steps are the nodes that do something, in order.
	steps []*pipeline.Node
	nodes map[int]*pipeline.Node
	// users lists, by ID, a step for each use of a step's result.
	users   map[int][]*pipeline.Node
	support support
	// names holds the variable of each result so far.
	names   map[int]string
	taken   map[string]bool
	modules map[string]string
	// inserted counts the columns set in place on a frame that nothing else shares. Other frames are absent.
	inserted map[int]int
	// formats holds the variables of the date formats that have been guessed.
	formats     map[pinnedCall]string
	connections map[uint64]string
	// sets holds the variables of the Members that were computed by themselves.
	sets map[uint64]string
	// merges is the function that the repaired joins call, and mergeName its name.
	merges    pycode.MergeHelper
	mergeName string
	// sqlName is the variable that holds the helpers of SQL's meaning, and sqlUsed the ones that are called.
	sqlName string
	sqlUsed map[string]bool
	// origins gives, for a step that was cut in several, the ID that repairs know it by.
	origins map[int]int
	// connect gives the function that opens a SQLite database.
	connect func() string
	// input gives the place at which to read a file.
	input func(path string) string
	// region is nil for a whole program.
	region *regionWriter
	// pending are statements that must run before the step being written, and captured the variables that it names.
	pending  []string
	captured []string
	at       *pipeline.Node
	refusal  *Refusal
}

func newWriter(plan *pipeline.Plan) *writer {
	w := &writer{
		nodes: map[int]*pipeline.Node{}, users: map[int][]*pipeline.Node{}, names: map[int]string{}, taken: map[string]bool{},
		modules: map[string]string{}, inserted: map[int]int{}, formats: map[pinnedCall]string{}, connections: map[uint64]string{},
		sets: map[uint64]string{},
	}
	w.connect = func() string { return w.library("sqlite3.connect") }
	w.input = func(path string) string { return path }
	if len(plan.Gaps) > 0 {
		w.refusal = &Refusal{plan.Gaps[0].Pos, plan.Gaps[0].Why}
		return w
	}
	for _, n := range plan.Nodes {
		w.nodes[n.ID] = n
	}
	referred := map[int]bool{}
	for _, n := range plan.Nodes {
		for _, e := range n.Op.Exprs() {
			if e.Size() > maxExprSize {
				w.refusal = &Refusal{n.Pos, "its expression is too large to write out"}
				return w
			}
			e.Each(func(part *pipeline.Expr) {
				if part.Node != nil {
					referred[part.Node.ID] = true
				}
			})
		}
	}
	for _, n := range plan.Nodes {
		if reduce, ok := n.Op.(*ops.Reduce); idle(n) || ok && reduce.Function == "values" && !referred[n.ID] {
			continue
		}
		w.steps = append(w.steps, n)
		for _, used := range w.uses(n) {
			w.users[used.ID] = append(w.users[used.ID], n)
		}
	}
	w.placeSupport()
	return w
}

// keepsDigits reports whether sums must be those of pandas to the last digit, even on Dask.
func (w *writer) keepsDigits() bool { return w.region != nil && !w.region.Rounds }

func (w *writer) refuse(why string) {
	if w.refusal == nil {
		w.refusal = &Refusal{w.at.Pos, why}
	}
}

// idle reports whether a step gives its input as it is. No frame is changed while another step
// can still see it, so a copy is idle too.
func idle(n *pipeline.Node) bool {
	switch op := n.Op.(type) {
	case *ops.Filter:
		return op.Mask().Equal(pipeline.True)
	case *ops.Copy, *ops.Touch:
		return true
	}
	return n.Is(pipeline.Idle)
}

// source is the step whose result stands for n, which may belong to the plan before its rewrite.
func (w *writer) source(n *pipeline.Node) *pipeline.Node {
	if own := w.nodes[n.ID]; own != nil {
		n = own
	}
	for idle(n) {
		n = n.Inputs[0]
	}
	return n
}

// references lists the parts of a step's expressions that stand for the results of other steps.
func references(n *pipeline.Node) (parts []*pipeline.Expr) {
	pipeline.ListOf(n.Op.Exprs()...).Each(func(part *pipeline.Expr) {
		if part.Node != nil && !slices.ContainsFunc(parts, part.Equal) {
			parts = append(parts, part)
		}
	})
	return parts
}

func (w *writer) uses(n *pipeline.Node) []*pipeline.Node {
	used := mapped(n.Inputs, w.source)
	for _, part := range references(n) {
		used = append(used, w.source(part.Node))
	}
	return used
}

// name is the variable that holds the result of n.
func (w *writer) name(n *pipeline.Node) string {
	name, ok := w.names[w.source(n).ID]
	if !ok {
		w.refuse("it uses a value that only the running script knows")
		return "None"
	}
	return name
}

// lastUser reports whether no step after n needs the result of input.
func (w *writer) lastUser(n, input *pipeline.Node) bool {
	users := w.users[w.source(input).ID]
	return users[len(users)-1] == n
}

// target picks the variable for the result of n. It takes over that of an input which is no longer
// needed, so that the old table is freed.
func (w *writer) target(n *pipeline.Node) string {
	switch n.Op.(type) {
	case *ops.Reduce:
	case *ops.Join, *ops.Concat, *ops.Aggregate, *ops.GroupApply:
		if _, loaded := w.source(n.Inputs[0]).Op.(*ops.Read); !loaded && w.lastUser(n, n.Inputs[0]) {
			return w.name(n.Inputs[0])
		}
	default:
		if method, ok := n.Op.(*ops.Method); len(n.Inputs) > 0 && w.lastUser(n, n.Inputs[0]) && (!ok || !isFunction(method.Name)) {
			return w.name(n.Inputs[0])
		}
	}
	return w.fresh(hint(n))
}
