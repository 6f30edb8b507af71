package tables

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// OpaqueView is a view of the same sort as v of which nothing is known.
func (tr *Tracker) OpaqueView(v View) View {
	schema := pipeline.Unmodelled()
	if v.Kind == Series {
		schema = pipeline.SeriesOf(pipeline.Type{})
	}
	tr.Py.Gap("this code is not part of a plan")
	lost := ViewOf(tr.Add(&ops.Method{Name: "code that magicpush cannot follow", Result: schema}))
	if v.Kind == Array || v.Kind == Other {
		lost.Kind = Other
	}
	return lost
}

// AddMethod adds a step of which only the use of its first input is modelled. Its other tables are read whole.
func (tr *Tracker) AddMethod(step ops.Method, input *pipeline.Node, c *interp.Call) *pipeline.Node {
	p := &ArgumentWriter{Tracker: tr, Name: step.Name, Whole: true}
	if input != nil {
		p.Inputs = []*pipeline.Node{input}
	}
	step.Args = p.Arguments(c)
	if step.Callable = p.Whole; step.Passes {
		step.Given = input.Schema
	}
	for len(step.Reads) < len(p.Inputs) {
		step.Reads = append(step.Reads, Everything())
	}
	if step.Result == nil && !step.Passes {
		step.Result = pipeline.Unmodelled()
	}
	return tr.Add(&step, p.Inputs...)
}

// OpaqueResult is a result of pandas of which nothing is known.
func (tr *Tracker) OpaqueResult(name string, input *pipeline.Node, reads pipeline.Required, c *interp.Call) *Table {
	step := ops.Method{Name: name}
	if input != nil {
		step.Reads = []pipeline.Required{reads}
	}
	return tr.NewTable(View{Kind: Other, Node: tr.AddMethod(step, input, c)})
}

// SomeRows is a step that picks or reorders rows and leaves the columns as they are.
func (tr *Tracker) SomeRows(name string, input *pipeline.Node, reads pipeline.Required, c *interp.Call) *Table {
	step := ops.Method{Name: name, Reads: []pipeline.Required{reads}, Passes: true}
	if c.Keyword("ignore_index") != nil {
		step.Result = input.Schema.Renumbered()
		step.Result.Index, step.Result.UniqueLabels, step.Result.SortedBy = nil, false, nil
	}
	return tr.NewTable(ViewOf(tr.AddMethod(step, input, c)))
}

// EachColumn is a step that computes each column from that column alone.
func (tr *Tracker) EachColumn(name string, input *pipeline.Node, c *interp.Call) *Table {
	result := input.Schema.Clone()
	result.Columns, result.Rest, result.SortedBy, result.Index, result.UniqueLabels = nil, pipeline.Type{}, nil, nil, false
	for _, column := range input.Schema.Columns {
		result.Columns = append(result.Columns, &pipeline.Column{Name: column.Name, Unsure: column.Unsure})
	}
	if keepsLabels[name] {
		result.Index = input.Schema.Index
	}
	step := ops.Method{Name: name, Reads: []pipeline.Required{Reading(pipeline.Level(0))}, Passes: true, Result: result}
	return tr.NewTable(ViewOf(tr.AddMethod(step, input, c)))
}

var keepsLabels = words.Of("ffill bfill pad backfill cumsum cumprod cummin cummax diff rank abs round clip fillna replace isna isnull notna notnull astype convert_dtypes infer_objects")

// OpaqueStep is a step that may read all of its inputs.
func (tr *Tracker) OpaqueStep(name string, inputs ...*pipeline.Node) *pipeline.Node {
	tr.Py.Gap(name + " is not part of a plan")
	return tr.Add(&ops.Method{Name: name, Reads: slices.Repeat([]pipeline.Required{Everything()}, len(inputs)), Result: pipeline.Unmodelled()}, inputs...)
}

// OpaqueColumn is a column that code which is not modelled makes of the given ones, and aligns by label.
func (tr *Tracker) OpaqueColumn(reads ...*pipeline.Expr) *pipeline.Expr {
	tr.Py.Gap("this value is not part of a plan")
	return pipeline.New(pipeline.Expr{Form: pipeline.Whole, ID: tr.Py.NextID(), Args: append(slices.Clip(reads), pipeline.Col(pipeline.Level(0)))})
}

// OpaqueAlignedColumn is OpaqueColumn for a column that has the labels of its table.
func (tr *Tracker) OpaqueAlignedColumn(reads ...*pipeline.Expr) *pipeline.Expr {
	e := *tr.OpaqueColumn(reads...)
	e.ID = -e.ID
	return pipeline.New(e)
}
