package plan

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Decode reads the JSON plan in data. Any error is an *Error whose File is name.
func Decode(name string, data []byte) (*pipeline.Plan, error) {
	p, _, err := decode(name, data)
	return p, err
}

// decoder is the state of one Decode.
type decoder struct {
	plan      *pipeline.Plan
	steps     []*step
	byID      map[string]*step
	functions map[string]*function
	// running lists the steps that are being built, each waiting for the next.
	running []*step
	// made holds the IDs of the nodes whose values a filter may name: all but those in functions.
	made map[int]bool
	// entrances are the slots that serve one consumer.
	entrances map[*pipeline.Node]bool
	// disturbed holds the names that a function with effects has mentioned.
	disturbed map[string]bool
	// stretch counts the calls that change which warnings are shown. A test that warns must not move above one.
	stretch int
}

// gives is what a step hands to later ones.
type gives uint8

const (
	givesTable gives = iota
	givesValue
	// givesObject is any other result of a method.
	givesObject
	givesNothing
)

// step is one entry of "steps".
type step struct {
	*value
	*decoder
	operator
	note note
	// previous is the input of a step that names none.
	previous *step

	inputs []*pipeline.Node
	// node is the step itself, and exit the slot after it.
	node, exit *pipeline.Node
	pyTypes    pipeline.PyTypes
}

// operator is one value of "op".
type operator struct {
	// keys are those beside commonKeys. With "input" among them, the first input is resolved before build runs.
	keys  string
	build func(*step) pipeline.Op
	gives gives
}

var commonKeys = []string{"id", "op", "note", "line", "cell", "guarded", "repeated", "branch"}

// operators is filled by the files that decode them.
var operators = map[string]operator{}

func decode(name string, data []byte) (p *pipeline.Plan, decisions []decision, err error) {
	defer caught(&err)
	root := parse(name, data)
	// A newer plan may have keys that are unknown here, so its version comes first.
	switch version := root.need("version"); {
	case version.integer() > Version:
		version.fail("the plan has version %d, but this magicpush reads up to version %d: upgrade it", version.integer(), Version)
	case version.integer() < 1:
		version.fail("the first version is 1")
	}
	root.only("$schema", "version", "functions", "steps", "gaps", "decisions")
	root.get("$schema").textOr("")
	d := &decoder{
		plan: &pipeline.Plan{}, byID: map[string]*step{}, functions: readFunctions(root.get("functions")),
		made: map[int]bool{}, entrances: map[*pipeline.Node]bool{}, disturbed: map[string]bool{},
	}
	d.list(root.need("steps"))
	for _, s := range d.steps {
		s.run(s.value)
	}
	d.dropIdleSlots()
	for _, gap := range root.get("gaps").list() {
		gap.only("why", "line", "cell")
		d.plan.Gaps = append(d.plan.Gaps, pipeline.Gap{Pos: scriptPosition(gap), Why: gap.need("why").text()})
	}
	return d.plan, readDecisions(root.get("decisions")), nil
}

func scriptPosition(v *value) pipeline.Position {
	return pipeline.Position{Cell: v.get("cell").count(), Line: v.get("line").count()}
}

// list checks the keys and ids of all steps.
func (d *decoder) list(steps *value) {
	if len(steps.list()) > MaxSteps {
		steps.fail("a plan may have at most %d steps", MaxSteps)
	}
	var previous *step
	for _, v := range steps.list() {
		op, known := operators[v.need("op").text()]
		if !known {
			v.get("op").fail("unknown operator %q; choose from %s", v.get("op").text(), strings.Join(slices.Sorted(maps.Keys(operators)), ", "))
		}
		v.only(append(strings.Fields(op.keys), commonKeys...)...)
		s := &step{value: v, decoder: d, operator: op, previous: previous}
		s.note = note{id: v.get("id").textOr(""), text: v.get("note").textOr(""), pos: scriptPosition(v)}
		if id := v.get("id"); id != nil {
			if s.note.id == "" {
				id.fail("an id cannot be empty")
			}
			if earlier := d.byID[s.note.id]; earlier != nil {
				id.fail("%s has this id too", earlier.path())
			}
			d.byID[s.note.id] = s
		}
		d.steps = append(d.steps, s)
		if op.gives == givesTable {
			previous = s
		}
	}
}

// run builds a step, after those that it needs. by is the reference to it.
func (s *step) run(by *value) *step {
	if s.node != nil {
		return s
	}
	if at := slices.Index(s.running, s); at >= 0 {
		var cycle []string
		for _, member := range append(slices.Clip(s.running[at:]), s) {
			cycle = append(cycle, member.spelt())
		}
		by.fail("the steps form a cycle: %s", strings.Join(cycle, " needs "))
	}
	s.running = append(s.running, s)
	if slices.Contains(strings.Fields(s.keys), "input") {
		s.take(s.input())
	}
	s.add(s.build(s))
	s.running = s.running[:len(s.running)-1]
	return s
}

func (s *step) spelt() string {
	if s.note.id == "" {
		return s.path()
	}
	return strconv.Quote(s.note.id)
}

// named builds the step that a reference names.
func (s *step) named(reference *value) *step {
	other := s.byID[reference.text()]
	if other == nil {
		reference.fail("no step has the id %q", reference.text())
	}
	if other.run(reference).gives == givesNothing {
		reference.fail("%s is an output, which gives nothing", other.spelt())
	}
	return other
}

// table is named for a step that gives a table.
func (s *step) table(reference *value) *step { return s.named(reference).asTable(reference) }

func (s *step) asTable(by *value) *step {
	switch s.gives {
	case givesValue:
		by.fail("%s gives a single value, not a table", s.spelt())
	case givesObject:
		by.fail(`%s is not known to give a table; it can say so with "gives"`, s.spelt())
	}
	return s
}

func (s *step) input() *step {
	reference, input := s.get("input"), s.previous
	switch {
	case reference != nil:
		input = s.named(reference)
	case input == nil:
		s.fail(`"input" is missing, and no table comes before this step`)
	default:
		reference = s.value
	}
	if op := s.get("op").text(); op == "method" || op == "write" {
		return input.run(reference)
	}
	return input.run(reference).asTable(reference)
}

func (s *step) take(input *step) { s.inputs = append(s.inputs, input.exit) }

// in is the schema of the first input.
func (s *step) in() *pipeline.Schema { return s.inputs[0].Schema }

// frame is in for a step that cannot take a Series.
func (s *step) frame() *pipeline.Schema {
	if s.in().Series {
		s.fail("%s needs a frame, but its input is a Series; to_frame makes one", s.get("op").text())
	}
	return s.in()
}

func (s *step) series() *pipeline.Schema {
	if !s.in().Series {
		s.fail("%s needs a Series, but its input is a frame; the operator series makes one", s.get("op").text())
	}
	return s.in()
}

// add appends the step's node, with a slot before and after it.
func (s *step) add(op pipeline.Op) {
	switch op.(type) {
	case *ops.Output, *ops.Method, *ops.Reduce, *ops.Touch, *ops.Sink:
		// A filter just before these could spare nothing.
	default:
		for i, input := range s.inputs {
			s.inputs[i] = s.slot(input)
			s.entrances[s.inputs[i]] = true
		}
	}
	if read, ok := op.(*ops.Read); ok {
		read.Knows = s.knows()
	}
	s.node = s.append(op, s.inputs...)
	s.node.Origin, s.exit = s.note, s.node
	s.checkColumns()
	if s.gives == givesTable {
		s.exit = s.slot(s.node)
	}
}

func (s *step) append(op pipeline.Op, inputs ...*pipeline.Node) *pipeline.Node {
	n := s.plan.Add(op, inputs...)
	n.Pos, n.Origin = s.file.position(s.offset), note{pos: s.note.pos}
	n.Guarded, n.Repeated, n.Branch = s.get("guarded").flag(), s.get("repeated").flag(), s.get("branch").count()
	n.Stretch, s.made[n.ID] = s.stretch, true
	return n
}

func (s *step) slot(input *pipeline.Node) *pipeline.Node {
	return s.append(&ops.Slot{Knows: s.knows()}, input)
}

func (s *step) checkColumns() {
	schema := s.node.Schema
	if len(schema.Columns) > MaxColumns || len(schema.Index) > MaxLevels {
		s.fail("a table may have at most %d columns and %d index levels", MaxColumns, MaxLevels)
	}
	if len(s.inputs) > 0 && schema == s.in() {
		return
	}
	seen := make(map[pipeline.Name]bool, len(schema.Columns))
	for _, column := range schema.Columns {
		if seen[column.Name] && !column.Unsure {
			s.fail("the result would have two columns named %s", column.Name)
		}
		seen[column.Name] = seen[column.Name] || !column.Unsure
	}
}

// knows says which values a filter may use at the present end of the plan.
func (d *decoder) knows() func(*pipeline.Expr) bool {
	size, made := d.plan.Size, d.made
	return func(e *pipeline.Expr) bool {
		return !e.Any(func(part *pipeline.Expr) bool {
			switch part.Form {
			case pipeline.Result, pipeline.Members:
				return part.Node.ID >= size || !made[part.Node.ID]
			case pipeline.Python:
				return !isPythonOperation(part.Name)
			}
			return part.Form == pipeline.Variable
		})
	}
}

// dropIdleSlots removes the slots that nothing reads, and the second of two that are one place.
// It then links the computed columns that could trade places.
func (d *decoder) dropIdleSlots() {
	consumers := map[*pipeline.Node]int{}
	for _, n := range d.plan.Nodes {
		for _, input := range n.Inputs {
			consumers[input]++
		}
	}
	var kept []*pipeline.Node
	idle := map[*pipeline.Node]bool{}
	for _, n := range d.plan.Nodes {
		for i, input := range n.Inputs {
			if idle[input] {
				n.Inputs[i] = input.Inputs[0]
			}
		}
		if slot, ok := n.Op.(*ops.Slot); ok && slot.Filter == nil {
			above := n.Inputs[0]
			if idle[n] = consumers[n] == 0 || d.entrances[n] && above == kept[len(kept)-1] && consumers[above] == 1 && above.Source() != above; idle[n] {
				continue
			}
		}
		if compute, ok := n.Op.(*ops.Compute); ok && len(kept) > 1 {
			above, slot := kept[len(kept)-2], kept[len(kept)-1]
			if _, computes := above.Op.(*ops.Compute); computes && n.Inputs[0] == slot && slot.Source() == above && consumers[slot] == 1 &&
				above.Branch == n.Branch && !compute.Expr.Has(pipeline.Result, pipeline.Members, pipeline.Variable) {
				compute.Follows = above
			}
		}
		kept = append(kept, n)
	}
	d.plan.Nodes = kept
}
