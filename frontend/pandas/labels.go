package pandas

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func (tc *tableCall) setIndex() *table {
	o := tc.options("keys * drop")
	names, drop := o.labels(tc.interpreter, "keys"), o.flag("drop", true)
	if !o.ok || len(names) == 0 || !tc.isFrame() {
		return nil
	}
	return tc.tableOf(&ops.SetIndex{Names: names, Keep: !drop}, tc.input())
}

// frameName is the column that a Series becomes.
func (tc *tableCall) frameName(o *options) (pipeline.Name, bool) {
	switch own := tc.cachedView(tc.t).name; {
	case o.given("name"):
		return o.label("name", ""), o.ok
	case own == nil:
		return "", false
	case *own == "":
		return pipeline.Numbered(0), true
	default:
		return *own, true
	}
}

func (tc *tableCall) asFrame(name pipeline.Name) *pipeline.Node {
	return tc.add(&ops.Rename{To: map[pipeline.Name]pipeline.Name{pipeline.Values: name}}, tc.input())
}

func (tc *tableCall) toFrame() *table {
	o := tc.options("name")
	if name, ok := tc.frameName(o); ok && o.ok && !tc.isFrame() {
		return tc.newTable(viewOf(tc.asFrame(name))).sharing(tc.t)
	}
	return nil
}

func (tc *tableCall) resetIndex() *table {
	o := tc.options("* drop name")
	drop := o.flag("drop", false)
	if !o.ok {
		return nil
	}
	if drop {
		return tc.tableOf(&ops.ResetIndex{}, tc.input())
	}
	schema := tc.schema()
	var column pipeline.Name
	if !tc.isFrame() {
		var ok bool
		if column, ok = tc.frameName(o); !ok {
			return tc.unknownFrame()
		}
		schema = schema.Without(pipeline.Values).With(column, pipeline.Type{})
	}
	names, ok := ops.LevelNames(schema)
	if !ok || slices.ContainsFunc(names, schema.Has) {
		return tc.withUnknownLevels()
	}
	if column != "" {
		return tc.tableOf(&ops.ResetIndex{Names: names}, tc.asFrame(column))
	}
	return tc.tableOf(&ops.ResetIndex{Names: names}, tc.input())
}

// unknownFrame is a method that reads all of its table and gives a frame with plain columns.
func (tc *tableCall) unknownFrame() *table {
	return tc.newTable(viewOf(tc.method(ops.Method{Name: tc.name}, tc.input(), tc.call)))
}

// withUnknownLevels is reset_index where the names of the new columns are not known.
func (tc *tableCall) withUnknownLevels() *table {
	if !tc.isFrame() {
		return tc.unknownFrame()
	}
	result := tc.schema().Renumbered()
	result.Open, result.Rest = true, pipeline.Type{}
	reads := reading(pipeline.Level(0))
	reads.Add("index", pipeline.Seen{Use: pipeline.UsePresence})
	step := ops.Method{Name: tc.name, Reads: []pipeline.Required{reads}, Passes: true, Result: result}
	return tc.newTable(viewOf(tc.method(step, tc.input(), tc.call)))
}

func (tc *tableCall) renameAxis() *table {
	o := tc.options("mapper")
	if names := o.labels(tc.interpreter, "mapper"); o.ok && len(names) > 0 {
		return tc.tableOf(&ops.RenameAxis{Names: names}, tc.input())
	}
	return nil
}
