package pipeline

import (
	"slices"
	"strings"
)

// Parameter is one argument of a call, by keyword if it has a name.
type Parameter struct {
	Name  string
	Value *Expr
}

// Stored is what a file's schema says of a column, beyond its type.
type Stored struct {
	// Drifts is set when a null among the loaded rows changes the dtype.
	Drifts bool
	// Filterable is set when the reader compares the column's values as pandas does.
	Filterable bool
	// Narrow is set for ints of under 64 bits, to which the reader would cast a list.
	Narrow bool
	// Compared is the kind that the reader sees, which for a category is that of its values.
	Compared Kind
}

// Read loads a table.
type Read struct {
	// Function is the pandas reader, such as "read_csv".
	Function string
	// Args are the script's own arguments, or nil where it computes some in ways that a plan cannot hold.
	Args []Parameter
	// Path names the source in messages.
	Path string
	// Loads is what the script's own call gives.
	Loads  *Schema
	Stored map[Name]Stored
	// NoPruning and NoFiltering say why the reader cannot take columns or rows. Empty means that it can.
	NoPruning, NoFiltering string
	// Lenient is set when the reader can be given names that the file may not have.
	Lenient bool
	// StoredLabels is set when the row labels come from the file, and not from counting rows.
	StoredLabels bool
	// Applies is a mask that the script's own arguments already apply, or nil.
	Applies *Expr
	// Keeps are the columns that the call's other arguments name, so that they must be loaded.
	Keeps []Name
	// IndexColumns are the stored columns that become the labels, and that a list of columns must name too.
	IndexColumns []Name
	// ChecksLines is set for a CSV reader, which rejects a line with too many fields unless it is given a list of
	// columns. With ListsAlready it has one, and with SkipsBadLines a list would let such lines back in.
	ChecksLines, ListsAlready, SkipsBadLines bool
	// CanSkip is set when the reader takes SkipDtype, and OneDtype when it is given one dtype for all columns.
	CanSkip, OneDtype bool
	// Skipped are the columns that have SkipDtype already, and Validated those whose dtype rejects a misplaced field.
	Skipped, Validated []Name
	// Repeats gives, for a column such as "a.1", the one whose dtype it may take.
	Repeats map[Name]Name
	// Described is the front end's note of what the source holds, or nil.
	Described any
	// Knows is as in Slot.
	Knows func(value *Expr) bool

	// Columns is set by a rewrite to the columns to load or, with Except, to leave out.
	Columns []Name
	Except  bool
	// MayLack is set when the file may lack some of Columns.
	MayLack bool
	// Unchecked is set by a rewrite that gives a list to a reader which ChecksLines.
	Unchecked bool
	// Filter is set by a rewrite to the rows to load.
	Filter *Expr
}

func (r *Read) Title() string { return r.Function }
func (*Read) Cost() int       { return CostText }

// SQL reports whether the source is a database.
func (r *Read) SQL() bool { return r.Function == "read_sql" || r.Function == "read_sql_query" }

func (r *Read) Derive([]*Schema) *Schema {
	out := r.Loads.Clone()
	if r.Columns != nil {
		out.Columns = slices.DeleteFunc(slices.Clone(out.Columns), func(c *Column) bool { return slices.Contains(r.Columns, c.Name) == r.Except })
	}

	return out
}

func (*Read) Requires(*Node, Required) []Required { return nil }
func (*Read) Class(*Node) Class                   { return Barrier{Why: "it is the source"} }

// Hazards lists what the rows that a filter in the reader skips could decide.
func (r *Read) Hazards(n *Node, out Required) []Hazard {
	var hazards []Hazard
	if !r.StoredLabels {
		hazards = renumbers(out, "a filter in the reader")
	}
	hazards = append(hazards, n.LevelHazards(out)...)
	for _, column := range r.Loads.Columns {
		var disturbs Use
		var repair *Repair
		if stored := r.Stored[column.Name]; stored.Drifts && !r.SQL() && column.Name.IsText() && (stored.Compared == Int || stored.Compared == Bool) {
			repair = distinct(Fn("isna", Col(column.Name)))
		}
		switch t := column.Type; {
		case r.Stored[column.Name].Drifts && t.Kind.Numeric() && !r.SQL():
			disturbs = UseDigits | UseDtype
		case r.Stored[column.Name].Drifts:
			disturbs = UseRepresentation
		case r.SQL() && t.NotNull:
			disturbs = UseKind | UseDtype // no rows give objects
		case r.SQL():
			disturbs = UseForm | UseKind | UseDtype // and so do nulls alone
		case t.Kind == Category:
			disturbs = useCategories
		}
		hazards = append(hazards, drift(out.Of(column.Name), disturbs, "the rows that are loaded decide the dtype of "+column.Name.String(), repair)...)
	}
	for i := range r.Loads.Index {
		if r.Stored[Level(i)].Drifts {
			hazards = append(hazards, drift(out.Labels, UseRepresentation, "the rows that are loaded decide the dtype of the index", nil)...)
		}
	}
	return hazards
}

// Param stands for the group that a function is given, or for a table that comes from outside the plan.
type Param struct {
	free
	steady
	Name   string
	Schema *Schema
}

func (p *Param) Title() string                     { return p.Name }
func (p *Param) Derive([]*Schema) *Schema          { return p.Schema }
func (*Param) Requires(*Node, Required) []Required { return nil }
func (*Param) Class(*Node) Class                   { return Barrier{Why: "it is the source"} }

// Method is a step of which only the use of columns is modelled. It needs every row.
type Method struct {
	free
	steady
	// Name is the pandas method, or else a description.
	Name string
	// Args are the arguments of a call on the first input. Callable is set when Name and Args are the whole call.
	Args     []Parameter
	Callable bool
	// Reads is what the step itself sees of each input.
	Reads []Required
	// Passes is set when the result has the columns of the first input, each computed from itself.
	Passes bool
	Result *Schema
	// Given is the first input's schema as Result knows it. The columns that a rewrite removes from it leave Result too.
	Given *Schema
}

func (m *Method) Title() string {
	name := strings.Replace(m.Name, "@", "attribute ", 1)
	if indexer, ok := strings.CutSuffix(name, "__getitem__"); ok {
		return strings.TrimSpace(strings.TrimSuffix(indexer, ".") + " subscript")
	}
	if operator, ok := strings.CutPrefix(name, "__"); ok {
		return strings.TrimSuffix(operator, "__") + " operator"
	}
	return name
}

func (m *Method) Derive(in []*Schema) *Schema {
	if m.Result == nil {
		out := in[0].Clone()
		out.SortedBy, out.UniqueLabels = nil, false
		return out
	}
	if m.Passes && m.Given != nil {
		return m.Result.Without(slices.DeleteFunc(m.Given.Names(), in[0].MayHave)...)
	}
	return m.Result
}

func (m *Method) Class(*Node) Class { return Barrier{Why: "it needs every row"} }

func (m *Method) Requires(n *Node, out Required) []Required {
	requirements := blame(m.Reads, n)
	if m.Passes {
		if m.Result != nil {
			out = out.Map(func(seen Seen) Seen {
				if seen.Use == 0 {
					return seen
				}
				return seen.Plus(Seen{UseAll, n}).Unsure()
			})
		}
		requirements[0] = requirements[0].Union(out)
		requirements[0].Order = n
	} else if !m.givesText() {
		seeLevels(n, requirements)
	}
	return requirements
}

// blame names n as the cause of all that it sees. Ordered stands in for a node that does not exist yet.
func blame(reads []Required, n *Node) []Required {
	requirements := make([]Required, len(reads))
	for i, required := range reads {
		requirements[i] = required.Map(func(seen Seen) Seen { return Seen{seen.Use, n} })
		if required.Order != nil {
			requirements[i].Order = n
		}
	}
	return requirements
}

// Ordered is the value of Required.Order in the Reads of a Method or Output.
var Ordered = &Node{}

// Output is something that the user sees. Its inputs are the tables that it shows.
type Output struct {
	free
	steady
	// Name is a writer method of the first input such as "to_csv", or "print", or else a description.
	Name string
	// Args refer to tables and values by Result expressions. Callable is as in Method.
	Args     []Parameter
	Callable bool
	Reads    []Required
	// Whole is set when the output is just the rows, so that the user can let their order or labels change.
	Whole bool
}

func (o *Output) Title() string          { return o.Name }
func (*Output) Derive([]*Schema) *Schema { return Unmodelled() }
func (*Output) Class(*Node) Class        { return Barrier{Why: "it shows every row"} }

func (o *Output) Requires(n *Node, _ Required) []Required {
	requirements := blame(o.Reads, n)
	if !o.Whole || o.Name == "to_pickle" {
		seeLevels(n, requirements)
	}
	return requirements
}

// Reduce computes one value, or the set of values, of a column.
type Reduce struct {
	free
	steady
	// Function is a built-in aggregate, "len", "values" for the argument of isin, or "loop" for a Fold.
	Function string
	// Expr is nil for "len". For a Fold it lists the cells that the loop reads.
	Expr *Expr
	Fold *Fold
}

func (r *Reduce) Title() string          { return r.Function }
func (*Reduce) Derive([]*Schema) *Schema { return Unmodelled() }
func (*Reduce) Class(*Node) Class        { return Barrier{Why: "it needs every row"} }

func (r *Reduce) Exprs() []*Expr {
	if r.Expr == nil {
		return nil
	}
	return []*Expr{r.Expr}
}

func (r *Reduce) Requires(n *Node, _ Required) []Required {
	var required Required
	if r.Expr == nil {
		return []Required{required}
	}
	seen, ordered := AggregateUse(r.Function, r.Expr.TypeIn(n.In()), Seen{UseAll, n})
	if r.Function == "values" {
		seen.Use, ordered = UseShown, false
	}
	r.Expr.Observe(n.In(), seen, n, &required)
	if ordered {
		required.SeeOrder(n)
	}
	return []Required{required}
}

// Touch evaluates expressions whose values nothing sees, or sees only through other steps.
// It needs their columns, and no row.
type Touch struct {
	free
	Values []*Expr
	// Present are columns whose presence is tested.
	Present []Name
	// Header is set when the names of all columns are read.
	Header bool
	// IndexType is set when the labels are shown as an Index, with its type.
	IndexType bool
	// Display is set for a look at the table that the user lets change, if anything else uses the table.
	Display bool
}

func (*Touch) Title() string               { return "expression" }
func (t *Touch) Exprs() []*Expr            { return t.Values }
func (*Touch) Derive(in []*Schema) *Schema { return in[0] }

func (t *Touch) Requires(n *Node, _ Required) []Required {
	var required Required
	for _, e := range t.Values {
		e.Observe(n.In(), Seen{}, n, &required)
	}
	for _, name := range t.Present {
		required.Add(name, Seen{UseRead, n})
	}
	if t.Header {
		required.AddAll(Seen{UsePresence, n})
	}
	return []Required{required}
}

func (t *Touch) Class(n *Node) Class {
	for _, e := range t.Values {
		if !e.Pure() || e.Any(func(part *Expr) bool { return part.Form == Whole || part.Form == Window && part.Func != nil }) {
			return Barrier{Why: "it looks at other rows, or has effects"}
		}
	}
	return RowLocal{Cases: []Case{{When: False, Cell: Col}}, Drops: true}
}

func (t *Touch) Hazards(n *Node, _ Required) []Hazard {
	var hazards []Hazard
	for _, e := range t.Values {
		for _, hazard := range e.hazardsIn(n, n.In(), Seen{}) {
			if hazard.Repair != nil && hazard.Repair.Kind == PinFormat {
				hazard.Repair = nil
			}
			hazards = append(hazards, hazard)
		}
	}
	return hazards
}
