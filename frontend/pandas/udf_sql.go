package pandas

import (
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
)

// functionOfCells runs a function of a SQL query on one value of each type.
func (an *analyzer) functionOfCells(function interp.Value, takes []string) *pipeline.Func {
	leaf := func(i int) interp.Value { return argumentLeaf(i, pipeline.SQLPyTypes(takes[i])) }
	if len(takes) == 0 {
		// run hands every function one value, so nothing is known of this one.
		return &pipeline.Func{ID: an.Py.NextID()}
	}
	others := &interp.Call{}
	for i := 1; i < len(takes); i++ {
		others.Positional = append(others.Positional, interp.Argument{Value: leaf(i)})
	}
	f, _ := an.run(function, others, false, func() interp.Value { return leaf(0) })
	return f
}

// vouched is a function that its author declares to have no effects, and that cannot be seen through.
func vouched(f *pipeline.Func) *pipeline.Func {
	result := pipeline.New(pipeline.Expr{Form: pipeline.Opaque, ID: f.ID, PyTypes: pipeline.PyOther})
	return &pipeline.Func{ID: f.ID, Name: f.Name, Pure: true, Result: result}
}
