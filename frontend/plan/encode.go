package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/rules"
)

// Encode writes a plan, or the result of a search with its decisions, as JSON. A step that the format
// cannot hold becomes an opaque one, and is listed among the gaps. Decode accepts all that it returns.
func Encode(p *pipeline.Plan, decisions ...*rules.Decision) ([]byte, error) {
	// The decoder alone has the rules of the format, so it is asked which steps break them.
	refused := map[int]unwritable{}
	for {
		e := newEncoder(p, refused)
		data, err := e.document(p, nil, decisions)
		if err != nil {
			return nil, err
		}
		if _, err = Decode("the plan", data); err == nil {
			return data, nil
		}
		fault, at := err.(*Error), 0
		if _, outside := fmt.Sscanf(fault.Path, "$.steps[%d]", &at); outside != nil || refused[e.owners[at]] != "" || len(refused) == maxRefused {
			return nil, fmt.Errorf("no plan can be written: %w", err)
		}
		refused[e.owners[at]] = unwritable("this step (" + fault.Message + ")")
	}
}

// maxRefused bounds how often one plan is written again.
const maxRefused = 200

// encoder is the state of one Encode.
type encoder struct {
	steps []any
	// owners holds the ID of the node behind each step, and refused the nodes whose steps the decoder refuses.
	owners  []int
	refused map[int]unwritable
	gaps    []pipeline.Gap
	// partial is set for the plan of a part of a script.
	partial bool
	// nodes finds the plan's own node by ID, since an expression may point into the plan before its rewrite.
	nodes map[int]*pipeline.Node
	// ids holds the id of each node, and standIns that of the written step that gives its result.
	ids, standIns map[int]string
	taken         map[string]bool
	// next is the number at which the search for a free id starts, by stem.
	next map[string]int
	// read holds the IDs of the nodes that some step takes, and values those that expressions use as single values.
	read, values map[int]bool
	// tables holds those that are the input of a step which needs a table.
	tables, opaques map[int]bool

	functions     object
	functionNames map[string]string
	// formats holds the step that guesses the format of each to_datetime call.
	formats map[*pipeline.Expr]string
	// at is the node being written.
	at *pipeline.Node
}

// unwritable is the panic that makes a step opaque. It is the subject of "... is not part of a plan".
type unwritable string

func newEncoder(p *pipeline.Plan, refused map[int]unwritable) *encoder {
	return &encoder{
		refused: refused,
		steps:   []any{}, gaps: slices.Clone(p.Gaps), partial: len(p.Gaps) > 0, nodes: map[int]*pipeline.Node{}, ids: map[int]string{}, standIns: map[int]string{},
		taken: map[string]bool{}, next: map[string]int{}, read: map[int]bool{}, values: map[int]bool{}, opaques: map[int]bool{}, tables: map[int]bool{},
		functionNames: map[string]string{}, formats: map[*pipeline.Expr]string{},
	}
}

// encode writes a plan that was decoded, and so needs no check.
func encode(p *pipeline.Plan, earlier []decision, decisions []*rules.Decision) ([]byte, error) {
	return newEncoder(p, nil).document(p, earlier, decisions)
}

func (e *encoder) document(p *pipeline.Plan, earlier []decision, decisions []*rules.Decision) ([]byte, error) {
	nodes := e.withoutLeftovers(p.Nodes)
	e.survey(nodes, earlier)
	for _, n := range nodes {
		e.node(n)
	}
	for _, d := range decisions {
		earlier = append(earlier, e.decision(d))
	}
	gaps := each(e.gaps, func(gap pipeline.Gap) object {
		return append(object{{"why", strings.ToValidUTF8(gap.Why, "?")}}, positionJSON(gap.Pos)...)
	})
	var out layout
	out.write(object{{"version", Version}}.unless(e.functions == nil, "functions", e.functions).with("steps", e.steps).
		list("gaps", gaps).list("decisions", each(earlier, decision.json)), 0)
	out.WriteByte('\n')
	if len(e.steps) > MaxSteps || out.Len() > MaxBytes {
		return nil, fmt.Errorf("the plan would have %d steps and %d bytes, past the limits of %d and %d", len(e.steps), out.Len(), MaxSteps, MaxBytes)
	}
	return out.Bytes(), nil
}

func positionJSON(pos pipeline.Position) object {
	return object{}.count("cell", pos.Cell).count("line", pos.Line)
}

// withoutLeftovers removes the touches that need no step, and the steps that only they read.
// Left with no reader, those would be outputs.
func (e *encoder) withoutLeftovers(nodes []*pipeline.Node) (kept []*pipeline.Node) {
	touched, read := map[int]bool{}, map[int]bool{}
	for _, n := range slices.Backward(nodes) {
		leftover := touched[n.ID] && !read[n.ID] && !e.partial
		switch op := n.Op.(type) {
		case *ops.Touch:
			// A touch stands for what the gaps may see.
			lacks := slices.ContainsFunc(op.Present, func(name pipeline.Name) bool { return !n.In().Has(name) })
			leftover = !op.Display && !decoded(n) && (!e.partial || !op.Header && op.Values == nil && !lacks)
		case *ops.Compute:
			leftover = leftover && op.Expr.Pure()
		case *ops.Slot:
			leftover = leftover && op.Filter == nil
		case *ops.Select, *ops.Rename, *ops.Copy, *ops.Each, *ops.Identity:
		default:
			leftover = false
		}
		for _, input := range n.Inputs {
			touched[input.ID], read[input.ID] = true, read[input.ID] || !leftover
		}
		if !leftover {
			kept = append(kept, n)
		}
	}
	slices.Reverse(kept)
	return kept
}

// survey keeps the ids that the plan has, and those of removed steps that its decisions name.
func (e *encoder) survey(nodes []*pipeline.Node, decisions []decision) {
	for _, n := range nodes {
		e.nodes[n.ID] = n
		if id := StepName(n); id != "" && !e.taken[id] {
			e.ids[n.ID], e.taken[id] = id, true
		}
		for _, input := range n.Inputs {
			e.read[input.ID] = true
			switch n.Op.(type) {
			case *ops.Output, *ops.Method, *ops.Touch:
			default:
				// An empty slot needs nothing itself.
				e.tables[input.Source().ID] = e.tables[input.Source().ID] || n.Source() == n
			}
		}
		for _, expr := range rowExprs(n) {
			expr.Each(func(part *pipeline.Expr) {
				if part.Form == pipeline.Result {
					e.values[part.Node.ID] = true
				}
			})
		}
	}
	for _, d := range decisions {
		for _, id := range slices.Concat([]string{d.step}, d.places, d.spares) {
			e.taken[id] = true
		}
	}
}

// rowExprs lists the expressions of a step in which a result must be a single value.
func rowExprs(n *pipeline.Node) []*pipeline.Expr {
	switch n.Op.(type) {
	case *ops.Read, *ops.Method, *ops.Output:
		return nil // their arguments may be tables
	}
	return n.Op.Exprs()
}

func (e *encoder) fresh(stem string) string {
	for {
		e.next[stem]++
		if id := stem + "_" + strconv.Itoa(e.next[stem]); !e.taken[id] {
			e.taken[id] = true
			return id
		}
	}
}

func (e *encoder) idOf(n *pipeline.Node, op string) string {
	if e.ids[n.ID] == "" {
		e.ids[n.ID] = e.fresh(op)
	}
	return e.ids[n.ID]
}

// reference is the id of the step that gives the result of n.
func (e *encoder) reference(n *pipeline.Node) string {
	id := e.standIns[n.ID]
	if id == "" {
		panic(unwritable("a value that only the running script knows"))
	}
	return id
}

func (e *encoder) references(nodes []*pipeline.Node) []any { return each(nodes, e.reference) }

// idle reports whether a node needs no step, and names its operator if a decision may be about it.
func (e *encoder) idle(n *pipeline.Node) (op string, ok bool) {
	switch op := n.Op.(type) {
	case *ops.Slot:
		return "", op.Filter == nil
	case *ops.Reduce:
		return "", op.Function == "values" // the set that it stands beside brings it back
	case *ops.Filter:
		// A table that nothing reads is an output, so it needs a step.
		return "filter", op.Mask().Equal(pipeline.True) && e.read[n.ID]
	case *ops.Identity:
		return "compute", e.read[n.ID]
	}
	return "", false
}

func (e *encoder) node(n *pipeline.Node) {
	e.at = n
	if op, idle := e.idle(n); idle {
		if op != "" {
			e.idOf(n, op)
		}
		e.standIns[n.ID] = e.standIns[n.Inputs[0].ID]
		return
	}
	op, fields, why := e.attempt(n)
	if why != "" {
		op, fields, e.opaques[n.ID] = "opaque", e.opaque(n, why), true
	}
	e.standIns[n.ID] = e.idOf(n, op)
	e.add(e.ids[n.ID], op, fields)
}

// add appends a step for the node being written.
func (e *encoder) add(id, op string, fields object) {
	n := e.at
	pos := n.Pos
	written, _ := n.Origin.(note)
	if decoded(n) {
		pos = written.pos
	}
	e.owners = append(e.owners, n.ID)
	e.steps = append(e.steps, slices.Concat(object{{"id", id}, {"op", op}}, fields, positionJSON(pos)).
		text("note", written.text).flag("guarded", n.Guarded).flag("repeated", n.Repeated).count("branch", n.Branch))
}

func decoded(n *pipeline.Node) bool {
	_, ok := n.Origin.(note)
	return ok
}

func (e *encoder) attempt(n *pipeline.Node) (op string, fields object, why unwritable) {
	if why = e.refused[n.ID]; why != "" {
		return "", nil, why
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case unwritable:
			why = cause
		default:
			panic(cause)
		}
	}()
	if op, fields = e.step(n); !readable(fields, 2) {
		why = "an expression this deep, or text that is not Unicode"
	}
	return op, fields, why
}

// opaque writes a step that sees all of each table that it or its functions read.
func (e *encoder) opaque(n *pipeline.Node, why unwritable) object {
	var inputs []any
	var collect func(*pipeline.Node)
	collect = func(n *pipeline.Node) {
		for _, input := range n.Inputs {
			if id := e.standIns[input.ID]; id != "" && !slices.Contains(inputs, any(id)) {
				inputs = append(inputs, id)
			}
		}
		for _, f := range n.Funcs() {
			for _, inner := range f.Body {
				collect(inner)
			}
		}
	}
	collect(n)
	text := strings.ToValidUTF8(string(why), "?")
	if !decoded(n) && !slices.ContainsFunc(e.gaps, func(gap pipeline.Gap) bool { return gap.Pos.Line == n.Pos.Line && gap.Pos.Cell == n.Pos.Cell }) {
		e.gaps = append(e.gaps, pipeline.Gap{Pos: n.Pos, Why: text + " is not part of a plan"})
	}
	return object{}.list("inputs", inputs).with("why", text).flag("series", n.Schema.Series)
}

// function returns the name under which a function is listed.
func (e *encoder) function(f *pipeline.Func) string {
	if f.Source == "" {
		panic(unwritable("the source of " + f.Name))
	}
	for _, inner := range f.Body {
		if slices.ContainsFunc(inner.Inputs, func(input *pipeline.Node) bool { return e.nodes[input.ID] != nil }) {
			panic(unwritable("a function that reads another table"))
		}
	}
	key := fmt.Sprintf("%q%q%q%t", f.Name, f.Source, f.Support, f.Immutable)
	if e.functionNames[key] == "" {
		entry := object{{"source", f.Source}}.list("support", each(f.Support, same)).flag("immutable", f.Immutable)
		if !readable(entry, 2) {
			panic(unwritable("text that is not Unicode"))
		}
		stem := f.Name
		if !decoded(e.at) {
			stem = strings.TrimPrefix(stem, "a ") // "a lambda"
		}
		name := stem
		for i := 2; slices.ContainsFunc(e.functions, func(m member) bool { return m.key == name }); i++ {
			name = stem + "_" + strconv.Itoa(i)
		}
		e.functions, e.functionNames[key] = append(e.functions, member{name, entry}), name
	}
	return e.functionNames[key]
}
