// Package pipeline is the operator DAG: what each operator computes, what it lets the rest of
// the script see of its inputs, and what it lets dropped rows decide.
// It knows nothing of Python's syntax or of the solver.
//
// The law of every operator: if its inputs change only in ways that Requires leaves out, its result
// changes only in ways that the given Required leaves out. If they also lose rows, the same holds
// for the remaining rows unless Hazards says otherwise.
package pipeline

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
)

// Position is a place in the user's file. Cell is 0 outside notebooks.
type Position struct {
	Cell, Line, Col int
	// File is set for a place in another file of the project.
	File string
}

func (p Position) String() string {
	if p.Cell > 0 {
		return fmt.Sprintf("cell %d:%d:%d", p.Cell, p.Line, p.Col)
	}
	return fmt.Sprintf("%d:%d", p.Line, p.Col)
}

// Compare orders places as they come in a file.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Cell, other.Cell), cmp.Compare(p.Line, other.Line),
		cmp.Compare(p.Col, other.Col))
}

// Where names the line in a sentence.
func (p Position) Where() string {
	if file := p.File; file != "" {
		p.File = ""
		return p.Where() + " of " + filepath.Base(file)
	}
	if p.Cell > 0 {
		return fmt.Sprintf("line %d of cell %d", p.Line, p.Cell)
	}
	return fmt.Sprintf("line %d", p.Line)
}

// Op is an operator. It is immutable: a rewrite gives a node another Op.
type Op interface {
	// Title names the operator in a sentence.
	Title() string
	// Derive gives the schema of the result.
	Derive(inputs []*Schema) *Schema
	// Requires turns what is seen of the result into what is seen of each input.
	Requires(n *Node, out Required) []Required
	// Class gives the proof class. There is no default, so a new operator must choose one.
	Class(n *Node) Class
	// Hazards lists the seen properties of the result that dropped input rows could decide.
	Hazards(n *Node, out Required) []Hazard
	// Cost is the work for one input row, on the scale of the Cost constants.
	Cost() int
	// Exprs lists every expression that it holds. Those that refer to other steps are edges too.
	Exprs() []*Expr
	// Traits says what else is known of it.
	Traits(n *Node) Traits
}

// Rough costs of handling one row. Work that costs no more than a filter does counts as none.
const (
	CostLight   = 1
	CostText    = 5
	CostReshape = 10
	CostUDF     = 50
)

// Node is one step.
type Node struct {
	// ID is the same in a plan and in its rewrite.
	ID     int
	Op     Op
	Inputs []*Node
	Schema *Schema
	Pos    Position
	// Branch differs between two nodes if one may run without the other.
	Branch int
	// Stretch differs between two nodes if unknown code runs between them, which may end the script.
	Stretch int
	// Guarded is set when the script can catch an error of this step, so that whether it raises is an output.
	Guarded bool
	// Repeated is set when the step runs once for each row, group or turn of a loop.
	Repeated bool
	// KeysMayChange is set when a setting names the keys of a grouping or a join, so that no move may rest on them.
	KeysMayChange bool
	// Frozen is set when the step's source cannot be edited.
	Frozen bool
	// Origin is the front end's note of where this was written.
	Origin any
}

// In is the schema of the first input.
func (n *Node) In() *Schema { return n.Inputs[0].Schema }

// Gap is a part of a script that its plan does not hold.
type Gap struct {
	Pos Position
	Why string
}

// Plan is a DAG in the order in which it runs. The bodies of user functions hang off their Func.
type Plan struct {
	Nodes []*Node
	// Size exceeds every node's ID, those in function bodies too.
	Size int
	// Gaps is empty when the plan is the whole script.
	Gaps []Gap
	// Spots are pieces of source that work value by value, each as one node without inputs. A rewrite of one keeps
	// its result, so the steps that hold that result stay as they are. Only a plan of a script has any.
	Spots []*Node
	// Regions are the parts that another engine runs. Their steps stay in Nodes, and say what they mean.
	Regions []*Region
}

// Add appends a step and derives its schema.
func (p *Plan) Add(op Op, inputs ...*Node) *Node {
	n := &Node{ID: p.Size, Op: op, Inputs: inputs}
	n.Derive()
	p.Size++
	p.Nodes = append(p.Nodes, n)
	return n
}

// Derive recomputes the schema.
func (n *Node) Derive() {
	schemas := make([]*Schema, len(n.Inputs))
	for i, input := range n.Inputs {
		schemas[i] = input.Schema
	}
	n.Schema = n.Op.Derive(schemas)
}

// ByID finds the steps by their ID. Those in function bodies are nil.
func (p *Plan) ByID() []*Node {
	nodes := make([]*Node, p.Size)
	for _, n := range slices.Concat(p.Nodes, p.Spots) {
		nodes[n.ID] = n
	}
	return nodes
}

// Consumers lists, by ID, the steps that take each node as an input, those in function bodies too.
func (p *Plan) Consumers() [][]*Node {
	consumers := make([][]*Node, p.Size)
	var add func([]*Node)
	add = func(nodes []*Node) {
		for _, n := range nodes {
			for _, input := range n.Inputs {
				consumers[input.ID] = Union(consumers[input.ID], n)
			}
			for _, f := range n.Funcs() {
				add(f.Body)
			}
		}
	}
	add(p.Nodes)
	return consumers
}

// Clone copies the nodes, so that they can be given other operators. Expressions and function
// bodies go on pointing at the old nodes: match those by ID.
func (p *Plan) Clone() *Plan {
	clone := &Plan{Size: p.Size, Gaps: p.Gaps, Nodes: make([]*Node, len(p.Nodes))}
	byID := make([]*Node, p.Size)
	for i, n := range p.Nodes {
		copied := *n
		copied.Inputs = slices.Clone(n.Inputs)
		for j, input := range n.Inputs {
			copied.Inputs[j] = byID[input.ID]
		}
		clone.Nodes[i], byID[n.ID] = &copied, &copied
	}
	for _, n := range p.Spots {
		clone.Spots = append(clone.Spots, new(*n))
	}
	return clone
}

// Caller is an operator that runs user functions on groups.
type Caller interface{ Funcs() []*Func }

// Funcs lists the user functions that the step runs.
func (n *Node) Funcs() []*Func {
	var funcs []*Func
	if caller, ok := n.Op.(Caller); ok {
		funcs = caller.Funcs()
	}
	if n.Is(Evaluates) {
		for _, e := range n.Op.Exprs() {
			e.Each(func(part *Expr) {
				if part.Func != nil && !slices.Contains(funcs, part.Func) {
					funcs = append(funcs, part.Func)
				}
			})
		}
	}
	return funcs
}

// Pure reports whether all that a step evaluates or calls is known to have no state, randomness or output.
func (n *Node) Pure() bool {
	return ListOf(n.Op.Exprs()...).Pure() && !slices.ContainsFunc(n.Funcs(), func(f *Func) bool { return !f.Pure })
}
