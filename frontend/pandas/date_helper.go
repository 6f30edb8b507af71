package pandas

import (
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func init() { helperCalls[pycode.GuessDateFormat] = (*analyzer).guessDateFormat }

// guessDateFormat reads a column in order, and gives a text.
func (an *analyzer) guessDateFormat(c *interp.Call) interp.Value {
	dates, ok := c.First().(*tables.Table)
	if !ok || len(c.Positional) != 1 || an.RefreshView(dates).Expr == nil {
		return nil
	}
	step := ops.Method{Name: pycode.GuessDateFormat.Name, Reads: []pipeline.Required{tables.Reading(pipeline.Values)}}
	return tables.ResultOf(an.AddMethod(step, an.NodeOf(dates), &interp.Call{Keywords: c.Keywords}), pipeline.PyText)
}
