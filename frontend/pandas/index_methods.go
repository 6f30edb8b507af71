package pandas

import (
	"slices"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func (tc *tableCall) setIndex() *tables.Table {
	o := tc.options("keys * drop")
	names, drop := o.labels(tc.analyzer, "keys"), o.flag("drop", true)
	if !o.ok || len(names) == 0 || !tc.isFrame() {
		return nil
	}
	return tc.TableOf(&ops.SetIndex{Names: names, Keep: !drop}, tc.input())
}

// frameName is the column that a Series becomes.
func (tc *tableCall) frameName(o *options) (pipeline.Name, bool) {
	switch own := tc.CachedView(tc.t).Name; {
	case o.Given("name"):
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
	return tc.Add(&ops.Rename{To: map[pipeline.Name]pipeline.Name{pipeline.Values: name}}, tc.input())
}

func (tc *tableCall) toFrame() *tables.Table {
	o := tc.options("name")
	if name, ok := tc.frameName(o); ok && o.ok && !tc.isFrame() {
		return tc.NewTable(tables.ViewOf(tc.asFrame(name))).Sharing(tc.t)
	}
	return nil
}

func (tc *tableCall) resetIndex() *tables.Table {
	o := tc.options("* drop name")
	drop := o.flag("drop", false)
	if !o.ok {
		return nil
	}
	if drop {
		return tc.TableOf(&ops.ResetIndex{}, tc.input())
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
		return tc.TableOf(&ops.ResetIndex{Names: names}, tc.asFrame(column))
	}
	return tc.TableOf(&ops.ResetIndex{Names: names}, tc.input())
}

// unknownFrame is a method that reads all of its table and gives a frame with plain columns.
func (tc *tableCall) unknownFrame() *tables.Table {
	return tc.NewTable(tables.ViewOf(tc.AddMethod(ops.Method{Name: tc.name}, tc.input(), tc.Call)))
}

// withUnknownLevels is reset_index where the names of the new columns are not known.
func (tc *tableCall) withUnknownLevels() *tables.Table {
	if !tc.isFrame() {
		return tc.unknownFrame()
	}
	result := tc.schema().Renumbered()
	result.Open, result.Rest = true, pipeline.Type{}
	reads := tables.Reading(pipeline.Level(0))
	reads.Add("index", pipeline.Seen{Use: pipeline.UsePresence})
	step := ops.Method{Name: tc.name, Reads: []pipeline.Required{reads}, Passes: true, Result: result}
	return tc.NewTable(tables.ViewOf(tc.AddMethod(step, tc.input(), tc.Call)))
}

func (tc *tableCall) renameAxis() *tables.Table {
	// The name of the columns shows only where a whole table does, so the plan does not follow it.
	header, which := tc.options("mapper * columns axis"), "columns"
	if header.onColumns() {
		which = "mapper"
	}
	if header.ok && scalar.Is(header.value(which), nil) && header.Given("axis") == (which == "mapper") &&
		len(tc.Values()) == map[string]int{"columns": 1, "mapper": 2}[which] && tc.isFrame() && !tc.CopiesConstants {
		tc.Py.Gap("the name of the columns is not part of a plan")
		return tc.TableOf(&ops.Copy{}, tc.input())
	}
	o := tc.options("mapper")
	if names := o.labels(tc.analyzer, "mapper"); o.ok && len(names) > 0 {
		return tc.TableOf(&ops.RenameAxis{Names: names}, tc.input())
	}
	return nil
}
