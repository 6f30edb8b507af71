package tables

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
)

// LiteralSchema describes the frame of a dict of lists, or of a list of dicts with the same keys, if that is written
// out in constants where it is used. It returns nil for any other data.
func (tr *Tracker) LiteralSchema(data interp.Value) *pipeline.Schema {
	e := tr.Py.ToExpr(data)
	if e == nil || e.Form != pipeline.Collection || len(e.Args) == 0 || !e.Literal() || e.HasSetting() {
		return nil
	}
	records := []*pipeline.Expr{e}
	if e.Name == "list" {
		records = e.Args
	}
	schema := (&pipeline.Schema{}).Renumbered()
	for i := 0; i < len(records[0].Args); i += 2 {
		name, isText := records[0].Args[i].Text()
		var pyTypes pipeline.PyTypes
		for _, record := range records {
			if !isText || record.Name != "dict" || len(record.Args) != len(records[0].Args) || record.Args[i].Value != name {
				return nil
			}
			cells := record.Args[i+1 : i+2]
			if record == e && cells[0].Name != "list" {
				return nil
			} else if record == e {
				cells = cells[0].Args
			}
			for _, cell := range cells {
				pyTypes |= cell.PyTypes
			}
		}
		t := pipeline.Type{MayBeObjects: true}
		if slices.Contains([]pipeline.PyTypes{pipeline.PyInt, pipeline.PyFloat, pipeline.PyText, pipeline.PyBool}, pyTypes) {
			t = pipeline.ResultType(pyTypes)
		}
		schema = schema.With(pipeline.Name(name), t)
	}
	if len(schema.Columns) == 0 {
		return nil
	}
	return schema
}
