// Package plantest builds plans for tests, so that the proofs and the search can be tested without a front end.
//
// Expressions are written in Python's syntax, and so the same text can be run by real pandas.
// Text that cannot be read is a fault of the test, and panics.
package plantest

import (
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Names splits a list at commas and spaces.
func Names(list string) []pipeline.Name {
	var names []pipeline.Name
	for word := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		names = append(names, pipeline.Name(word))
	}
	return names
}

// Schema reads columns such as "key:str x:float64". Beside pandas' dtypes there are "number" and
// "text", which are what a sample of a CSV file gives.
func Schema(columns string) *pipeline.Schema {
	schema := (&pipeline.Schema{}).Renumbered()
	for column := range strings.FieldsSeq(columns) {
		name, dtype, _ := strings.Cut(column, ":")
		t := pipeline.TypeOfDtype(dtype)
		if kind, _ := pipeline.ParseKind(dtype); kind == pipeline.Number || kind == pipeline.Text {
			t = pipeline.TypeOf(kind)
			t.Guessed, t.NeverNone = true, true
		}
		schema = schema.With(pipeline.Name(name), t)
	}
	return schema
}

// Table is the result of a step.
type Table struct {
	Plan *pipeline.Plan
	// Step is the step itself, and Node what the next step reads: the slot after it.
	Step, Node *pipeline.Node
	// inFunction is set in the body of a function, which has no slots.
	inFunction bool
}

// CSV adds a reader that can skip columns but not rows.
func CSV(plan *pipeline.Plan, columns string) *Table {
	return (&Table{Plan: plan}).add(&ops.Read{Function: "read_csv", Loads: Schema(columns), NoFiltering: "read_csv cannot skip rows", Lenient: true})
}

// Parquet adds a reader that can skip both.
func Parquet(plan *pipeline.Plan, columns string) *Table {
	read := &ops.Read{Function: "read_parquet", Loads: Schema(columns), Stored: map[pipeline.Name]ops.Stored{}}
	for _, column := range read.Loads.Columns {
		read.Stored[column.Name] = ops.Stored{Filterable: true, Compared: column.Type.Kind}
	}
	return (&Table{Plan: plan}).add(read)
}

func (t *Table) add(op pipeline.Op, inputs ...*pipeline.Node) *Table {
	step := t.Plan.Add(op, inputs...)
	step.Repeated, step.Pos.Line = t.inFunction, step.ID+1
	result := &Table{Plan: t.Plan, Step: step, Node: step, inFunction: t.inFunction}
	if !t.inFunction {
		result.Node = t.Plan.Add(&ops.Slot{Knows: func(value *pipeline.Expr) bool { return value.Node == nil || value.Node.ID < step.ID }}, step)
	}
	return result
}

// Then adds any step.
func (t *Table) Then(op pipeline.Op, others ...*Table) *Table {
	inputs := []*pipeline.Node{t.Node}
	for _, other := range others {
		inputs = append(inputs, other.Node)
	}
	return t.add(op, inputs...)
}

// Expr reads an expression over the table.
func (t *Table) Expr(source string) *pipeline.Expr { return Expr(t.Node.Schema, source) }

// Filter keeps the rows that pass a mask.
func (t *Table) Filter(mask string) *Table {
	return t.Then(ops.NewFilter(pipeline.Conjuncts(t.Expr(mask))...))
}

// Compute sets a column.
func (t *Table) Compute(name pipeline.Name, value string) *Table {
	return t.Then(&ops.Compute{Name: name, Expr: t.Expr(value)})
}

// Merge joins on columns that both sides have.
func (t *Table) Merge(right *Table, how, on string) *Table {
	return t.Then(&ops.Join{Pairing: pipeline.Pairing{How: how, Keys: [2][]pipeline.Name{Names(on), Names(on)}, Suffixes: [2]string{"_x", "_y"}}}, right)
}

// Agg groups by keys. Its outputs, such as "top=max(x) n=count(x)", may be followed by users' functions.
func (t *Table) Agg(keys, outputs string, loops ...Loop) *Table {
	op := &ops.Aggregate{Grouping: pipeline.Grouping{Keys: Names(keys), Flat: true}, Method: "agg"}
	for output := range strings.FieldsSeq(outputs) {
		words := Names(strings.NewReplacer("=", " ", "(", " ", ")", " ").Replace(output))
		op.Outputs = append(op.Outputs, pipeline.Aggregation{Name: words[0], Function: string(words[1]), Input: words[2]})
	}
	for _, loop := range loops {
		op.Outputs = append(op.Outputs, loop.aggregations(t)...)
	}
	return t.Then(op)
}

// AggSome groups by keys, and gives in column v what `float(g[rows].x.function())` is for each group g.
func (t *Table) AggSome(keys, function, rows string) *Table {
	f := newFunc("some")
	reduce := t.body(f, t.Node.Schema.Without(Names(keys)...).Names(), func(group *Table) *Table {
		return group.Filter(rows).Then(&ops.Reduce{Function: function, Expr: pipeline.Col("x")})
	})
	result := pipeline.New(pipeline.Expr{Form: pipeline.Result, Node: reduce, PyTypes: pipeline.PyNumber | pipeline.PyNaN})
	output := pipeline.Aggregation{Name: "v", Input: "x", Func: f, Value: pipeline.Py("float", pipeline.PyFloat, result)}
	return t.Then(&ops.Aggregate{Grouping: pipeline.Grouping{Keys: Names(keys), Flat: true}, Outputs: []pipeline.Aggregation{output}})
}

// GroupApply runs a pipeline on the given columns of each group.
func (t *Table) GroupApply(keys, given string, body func(group *Table) *Table) *Table {
	f := newFunc("each_group")
	f.Table = t.body(f, Names(given), body)
	return t.Then(&ops.GroupApply{Grouping: pipeline.Grouping{Keys: Names(keys)}, Func: f, Selected: f.Given})
}

// body gives f the steps that build adds to a group of t, and returns the last.
func (t *Table) body(f *pipeline.Func, given []pipeline.Name, build func(group *Table) *Table) *pipeline.Node {
	inner := &pipeline.Plan{Size: t.Plan.Size}
	schema := (&ops.Select{Names: given}).Derive([]*pipeline.Schema{t.Node.Schema})
	group := (&Table{Plan: inner, inFunction: true}).add(&ops.Param{Name: "group", Schema: schema})
	last := build(group)
	f.Param, f.Given, f.Body, t.Plan.Size = group.Node, given, inner.Nodes, inner.Size
	return last.Node
}

// Write is to_csv(index=False), which sees values and their order.
func (t *Table) Write() {
	t.output("to_csv", pipeline.Required{Rest: pipeline.Seen{Use: pipeline.UseWritten}, Order: ops.Ordered})
}

// Print sees the labels too.
func (t *Table) Print() {
	shown := pipeline.Seen{Use: pipeline.UseShown}
	t.output("print", pipeline.Required{Rest: shown, Labels: shown, Order: ops.Ordered})
}

func (t *Table) output(name string, required pipeline.Required) {
	t.Plan.Add(&ops.Output{Name: name, Reads: []pipeline.Required{required}, Whole: true}, t.Node)
}
