// Package pipeline is the operator DAG: what each operator computes, what it lets the rest of
// the script see of its inputs, and what it lets dropped rows decide.
// It knows nothing of Python's syntax or of the solver.
//
// The law of every operator: if its inputs change only in ways that Requires leaves out, its result
// changes only in ways that the given Required leaves out. If they also lose rows, the same holds
// for the remaining rows unless Hazards says otherwise.
package pipeline

import (
	"fmt"
	"slices"
)

// Position is a place in the user's file. Cell is 0 outside notebooks.
type Position struct{ Cell, Line, Col int }

func (p Position) String() string {
	if p.Cell > 0 {
		return fmt.Sprintf("cell %d:%d:%d", p.Cell, p.Line, p.Col)
	}
	return fmt.Sprintf("%d:%d", p.Line, p.Col)
}

// Where names the line in a sentence.
func (p Position) Where() string {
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
	return clone
}

// Evaluator is an operator that holds expressions over its first input.
type Evaluator interface{ Exprs() []*Expr }

// Caller is an operator that runs user functions on groups.
type Caller interface{ Funcs() []*Func }

// Funcs lists the user functions that the step runs.
func (n *Node) Funcs() []*Func {
	var funcs []*Func
	if caller, ok := n.Op.(Caller); ok {
		funcs = caller.Funcs()
	}
	if evaluator, ok := n.Op.(Evaluator); ok {
		for _, e := range evaluator.Exprs() {
			e.Each(func(part *Expr) {
				if part.Func != nil && !slices.Contains(funcs, part.Func) {
					funcs = append(funcs, part.Func)
				}
			})
		}
	}
	return funcs
}

// Class is a proof class with what its obligations need: Barrier, RowLocal, PerGroup or *Pairing.
type Class interface{ isClass() }

// Barrier lets no filter pass.
type Barrier struct {
	Why string
	// Property is set when the cause is one of those.
	Property Property
}

// RowLocal makes each result row from one input row, by one of its cases.
type RowLocal struct {
	Cases []Case
	// Drops is set when an input row may give no result row.
	Drops bool
}

// Case is one way in which an input row gives a result row.
type Case struct {
	Input int
	// When is the mask of the rows that it applies to, or nil for all.
	When *Expr
	// Cell gives a result column in terms of the input row, or nil when that is not known.
	Cell func(Name) *Expr
}

// PerGroup makes the result rows of each group from that group's rows alone.
type PerGroup struct {
	// Keys is empty when all rows are one group.
	Keys []Name
	// Cell gives a result column that is copied from a row of the group, or nil.
	Cell func(Name) *Expr
	// Summarizes is set when a group gives one row, and not some of its own.
	Summarizes bool
	// KeepsAll is set when every input row gives one result row.
	KeepsAll bool
	// Top is the order of which the operator keeps a prefix in each group, if it does.
	Top *SortKey
	// Outputs are the result columns that are computed from the group, if all of them are known.
	Outputs []Aggregation
	// Body is the function whose result table is a group's result.
	Body *Func
}

func (Barrier) isClass()  {}
func (RowLocal) isClass() {}
func (PerGroup) isClass() {}
func (*Pairing) isClass() {}

func impure(f *Func) Barrier {
	return Barrier{Why: f.Name + " may keep state, draw random numbers or print", Property: Purity}
}

// eachRow is the class of an operator that keeps every row.
func eachRow(cell func(Name) *Expr) Class { return RowLocal{Cases: []Case{{Cell: cell}}} }

// Property is something that dropped rows can decide.
type Property string

// The properties. The user can allow the first five to change.
const (
	Labels      Property = "labels"
	Order       Property = "order"
	Dtypes      Property = "dtypes"
	Rounding    Property = "rounding"
	Errors      Property = "errors"
	DataColumns Property = "columns"
	EmptyFrame  Property = "empty"
	Purity      Property = "purity"
	Raising     Property = "raising"
)

// Hazard is a seen property that dropped rows could decide.
type Hazard struct {
	Property Property
	Why      string
	// SeenBy is the step that sees it, if that is not the operator itself.
	SeenBy *Node
	// Input is the input whose rows decide it, or AnyInput.
	Input int
	// Pinnable is set when a cast of the result would do in place of Repair.
	Pinnable bool
	// Before is the release of pandas from which it is gone, or zero.
	Before Version
	// Repair removes the hazard, or is nil.
	Repair *Repair
}

// AnyInput marks a hazard of all inputs.
const AnyInput = -1

// RepairKind is a way to remove a hazard.
type RepairKind uint8

// The kinds of repair. The first four travel up with the filter; the others edit the step itself.
const (
	// KeepAny filters only if a row remains that passes all Exprs.
	KeepAny RepairKind = iota
	// KeepDistinct also keeps the first row for each distinct value of Exprs or, with none,
	// for each pattern of nulls in the whole row.
	KeepDistinct
	// CheckKinds filters only if the columns in Exprs are of their guessed kinds.
	CheckKinds
	// PinFormat guesses the date format of Exprs[0] before the filter, and passes it to Call.
	PinFormat
	// Flatten passes result_type="reduce" to Call.
	Flatten
	// PinDtype casts the result of Call to the dtype that it has when there are rows.
	PinDtype
	// AvoidAccidents has a merge avoid Accidents.
	AvoidAccidents
)

// Repair is a small addition that keeps a seen property when rows are dropped.
type Repair struct {
	Kind  RepairKind
	Exprs []*Expr
	// Sums makes a KeepAny stricter: the rows that remain and pass Exprs must keep the rounding of those sums.
	Sums *Sums
	// Leading makes a KeepDistinct keep that many of the first rows, and no others.
	Leading   int
	Accidents Accidents
	// Node and Call are the step and the call in it that need the repair.
	Node *Node
	Call *Expr
	// Why completes "keep these rows, since ...".
	Why string
}

// Travels reports whether the repair is made where the filter is placed.
func (r *Repair) Travels() bool { return r.Kind <= PinFormat }

func renumbers(out Required, what string) []Hazard {
	if out.Labels.Use&UseValue == 0 {
		return nil
	}
	return []Hazard{{Property: Labels, Why: what + " numbers its rows afresh", SeenBy: out.Labels.By, Input: AnyInput}}
}

// drift is the hazard, if any, of a dtype that dropped rows decide.
func drift(seen Seen, disturbs Use, why string, repair *Repair) []Hazard {
	if seen.Use&disturbs == 0 {
		return nil
	}
	if repair != nil {
		repair.Why = why
	}
	return []Hazard{{Property: Dtypes, Why: why, SeenBy: seen.By, Input: AnyInput, Repair: repair}}
}

func needsRow(why string, passing ...*Expr) []Hazard {
	return []Hazard{{Property: EmptyFrame, Why: why, Input: AnyInput, Repair: &Repair{Kind: KeepAny, Exprs: passing, Why: why}}}
}

func anyRow(passing ...*Expr) *Repair { return &Repair{Kind: KeepAny, Exprs: passing} }

func distinct(exprs ...*Expr) *Repair { return &Repair{Kind: KeepDistinct, Exprs: exprs} }

func nullTests(test string, names []Name) []*Expr {
	tests := make([]*Expr, len(names))
	for i, name := range names {
		tests[i] = Fn(test, Col(name))
	}
	return tests
}
