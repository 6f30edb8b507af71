package pandas

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/reader"
	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// flatReaders give one frame with plain columns, of which nothing else is known.
var flatReaders = words.Of("read_json read_fwf read_stata read_spss read_sas read_xml read_orc read_sql_table read_clipboard")

func (in *interpreter) read(function string, c *call) value {
	whole, quiet := true, in.quiet()
	var args []pipeline.Parameter
	for _, arg := range slices.Concat(c.positional, c.keywords) {
		e := in.readerArgument(arg.name, arg.value)
		args, whole = append(args, pipeline.Parameter{Name: arg.name, Value: e}), whole && !e.Has(pipeline.Variable, pipeline.Opaque)
	}
	if in.udf != nil {
		in.effects++ // the file may change between two calls
	}
	if strings.HasPrefix(function, "read_sql") && !slices.ContainsFunc(c.values(), func(v value) bool { _, ok := v.(*connection); return ok }) {
		in.exposeNamed(c.values(), function)
	}
	r, err := reader.NewCall(function, args)
	if err != nil || len(c.spread) > 0 {
		if err != nil && r != nil {
			in.note(function + " keeps all its columns: " + err.Error())
		}
		if flatReaders[function] && len(c.spread) == 0 && !slices.ContainsFunc(c.keywords, func(arg argument) bool {
			return words.In(arg.name, "chunksize iterator typ header orient") && !scalar.Is(arg.value, "records")
		}) {
			return in.newTable(viewOf(in.method(ops.Method{Name: "pandas." + function}, nil, c)))
		}
		return in.callTame(function, c, false)
	}
	if choose := c.keyword("usecols"); isCallable(choose) {
		r.Keeps = func(name pipeline.Name) (bool, bool) { return in.keepsColumn(choose, name) }
	}
	read := r.Step(in.described(r))
	if read.Knows = in.here().knows; whole {
		read.Args = args
	} else {
		in.gap("only the running script knows an argument of " + function)
	}
	in.facts.unordered = in.facts.unordered || !read.Loads.Open && read.Described == nil
	at := &edit.Reader{At: in.here(), Call: c.node, Reader: r, Written: map[string]python.Expr{}, Quiet: quiet}
	for i, arg := range slices.Concat(c.positional, c.keywords) {
		if arg.name == "" {
			arg.name = r.Ordered[i]
		}
		at.Written[arg.name] = arg.node
	}
	n := in.add(read)
	if c.node != nil && len(c.node.Args)+len(c.node.Keywords) >= 1 {
		n.Origin = at
	}
	return in.newTable(viewOf(n))
}

// readerArgument writes an argument, with a Variable for each part that only the running script knows.
func (in *interpreter) readerArgument(name string, v value) *pipeline.Expr {
	if e := in.toExpr(v); e != nil {
		return e
	}
	collection := pipeline.Expr{Form: pipeline.Collection, PyTypes: pipeline.PyOther}
	var parts []value
	switch v := v.(type) {
	case *connection, workingPath:
		return (&planner{interpreter: in}).value(v, 0)
	case *table:
		if name == "filters" {
			return in.members(argument{value: v})
		}
	case *list:
		if values, ok := in.known(v); ok && !slices.Contains(values, value(v)) {
			collection.Name, parts = v.kind, values
		}
	case *dict:
		if content := in.entries(v); !content.open && !slices.Contains(content.values, value(v)) {
			collection.Name = "dict"
			for i, key := range content.keys {
				parts = append(parts, key, content.values[i])
			}
		}
	}
	for _, part := range parts {
		in.tick()
		collection.Args = append(collection.Args, in.readerArgument(name, part))
	}
	if collection.Name != "" {
		return pipeline.New(collection)
	}
	if _, isUnknown := v.(*unknown); isCallable(v) && name == "usecols" {
		in.cellFunction(v, &call{}, pipeline.TypeOf(pipeline.Text))
	} else if in.reveal(v, "a reader"); isCallable(v) || isUnknown {
		in.effects++
		in.epoch++
	}
	return pipeline.New(pipeline.Expr{Form: pipeline.Variable, ID: in.nextID(), PyTypes: pipeline.PyOther})
}

func (in *interpreter) keepsColumn(choose value, name pipeline.Name) (kept, known bool) {
	trial := in.checkpoint()
	in.listing++
	defer func() { in.listing--; in.restore(trial) }()
	kept, known = in.truth(in.invoke(choose, callWith(name.Label()))).Value.(bool)
	return kept, known
}

// described looks at the data, unless the script itself may have written or moved it.
func (in *interpreter) described(r *reader.Call) *catalog.Table {
	source, ok := r.Source()
	if ok && (r.Format == catalog.Parquet || r.Format == catalog.Feather) && in.mayHaveWritten(source.Path) {
		r.Unreadable = "the script writes this file, perhaps with two levels of column names"
	}
	if !ok || source.Path == "" || in.mayBeUnpacked(source.Path) || in.mayHaveWritten(source.Path) || in.facts.movedAway && !path.IsAbs(source.Path) && !catalog.IsURL(source.Path) {
		return nil
	}
	described, err := in.Surroundings.Describe(source)
	switch {
	case err != nil && !errors.Is(err, catalog.ErrMissing):
		in.note(fmt.Sprintf("the columns of %s are unknown: %v", source.Path, err))
		r.Unreadable = err.Error()
		return nil
	case described != nil && described.Irregular != "":
		in.note(fmt.Sprintf("%s keeps all its columns: %s", source.Path, described.Irregular))
	}
	return described
}
