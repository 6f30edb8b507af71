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
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// flatReaders give one frame with plain columns, of which nothing else is known.
var flatReaders = words.Of("read_json read_fwf read_stata read_spss read_sas read_xml read_orc read_sql_table read_clipboard")

func (an *analyzer) read(function string, c *interp.Call) interp.Value {
	an.throughWorkbook(c)
	whole, quiet := true, an.Py.IsQuiet()
	var args []pipeline.Parameter
	for _, arg := range slices.Concat(c.Positional, c.Keywords) {
		e := an.readerArgument(arg.Name, arg.Value)
		args, whole = append(args, pipeline.Parameter{Name: arg.Name, Value: e}), whole && !e.Has(pipeline.Variable, pipeline.Opaque)
	}
	if an.Py.Callback() != nil {
		an.Py.NoteEffect() // the file may change between two calls
	}
	inParts := false
	if !an.CopiesConstants { // a plan has no such reader
		args, inParts = reader.WithoutChunks(function, args)
	}
	r, err := reader.NewCall(function, args)
	server, described := an.serverCall(function, args, c)
	if server != nil {
		r, err = server, nil
	} else if strings.HasPrefix(function, "read_sql") && !slices.ContainsFunc(c.Values(), interp.IsDatabaseFile) {
		an.Py.ExposeNamed(c.Values(), function)
	}
	if err != nil || len(c.Spread) > 0 {
		if err != nil && r != nil {
			an.note(function + " keeps all its columns: " + err.Error())
		}
		if flatReaders[function] && len(c.Spread) == 0 && !slices.ContainsFunc(c.Keywords, func(arg interp.Argument) bool {
			return words.In(arg.Name, "chunksize iterator typ header orient") && !scalar.Is(arg.Value, "records")
		}) {
			step := ops.Method{Name: "pandas." + function}
			if function == "read_json" && scalar.Is(interp.AsOption(c.Keyword("lines")), true) && !an.CopiesConstants {
				step.Result = pipeline.Unmodelled().Renumbered()
			}
			return an.NewTable(tables.ViewOf(an.AddMethod(step, nil, c)))
		}
		return an.Py.CallTame(function, c, false)
	}
	if choose := c.Keyword("usecols"); interp.IsCallable(choose) {
		r.Keeps = func(name pipeline.Name) (bool, bool) { return an.keepsColumn(choose, name) }
	}
	if server == nil {
		described = an.described(r)
	}
	if described != nil && an.CopiesConstants {
		described = described.Clone()
		described.ArrowDtypes = nil // a JSON plan does not hold them
	}
	read := r.Step(described)
	if read.Knows = an.Here().Knows; whole && server == nil && !r.InText() {
		read.Args = args
	} else {
		an.Py.Gap("only the running script knows an argument of " + function)
	}
	an.unordered = an.unordered || !read.Loads.Open && read.Described == nil
	at := &edit.Reader{At: an.Here(), Call: c.Node, Reader: r, Written: map[string]python.Expr{}, Quiet: quiet}
	for i, arg := range slices.Concat(c.Positional, c.Keywords) {
		if arg.Name == "" {
			arg.Name = r.Ordered[i]
		}
		at.Written[arg.Name] = arg.Node
	}
	if _, chooses := at.Written["filters"].(*python.IfExp); chooses && !an.CopiesConstants {
		read.Bounded, read.NoFiltering = true, "its filters argument has a condition"
	}
	if inParts {
		an.Py.Gap("a reader that gives parts is not part of a plan")
		return &chunks{read: read, site: at}
	}
	n := an.Add(read)
	if c.Node != nil && len(c.Node.Args)+len(c.Node.Keywords) >= 1 {
		n.Origin = at
	}
	return an.NewTable(tables.ViewOf(n))
}

// readerArgument writes an argument, with a Variable for each part that only the running script knows.
func (an *analyzer) readerArgument(name string, v interp.Value) *pipeline.Expr {
	_, isList := v.(*interp.List)
	if e := an.Py.ToExpr(v); e != nil && (!isList || name != "filters") { // a list within those may have a name
		return e
	}
	collection := pipeline.Expr{Form: pipeline.Collection, PyTypes: pipeline.PyOther}
	var parts []interp.Value
	switch v := v.(type) {
	case *interp.Connection:
		if v.Server == nil {
			return (&tables.ArgumentWriter{Tracker: an.Tracker}).Value(v, 0)
		}
		an.Py.NoteUnknownCode()
	case interp.WorkingPath:
		return (&tables.ArgumentWriter{Tracker: an.Tracker}).Value(v, 0)
	case *tables.Table:
		if name == "filters" {
			return an.Members(interp.Argument{Value: v})
		}
	case *interp.List:
		if named := an.namedValues(v); named != nil && name == "filters" {
			return named
		}
		if values, ok := an.Py.KnownItems(v); ok && !slices.Contains(values, interp.Value(v)) {
			collection.Name, parts = v.Kind, values
		}
	case *interp.Dict:
		if content := an.Py.Entries(v); !content.Open && !slices.Contains(content.Values, interp.Value(v)) {
			collection.Name = "dict"
			for i, key := range content.Keys {
				parts = append(parts, key, content.Values[i])
			}
		}
	}
	for _, part := range parts {
		an.Py.Tick()
		collection.Args = append(collection.Args, an.readerArgument(name, part))
	}
	if collection.Name != "" {
		return pipeline.New(collection)
	}
	if _, isUnknown := v.(*interp.Unknown); interp.IsCallable(v) && name == "usecols" {
		an.cellFunction(v, &interp.Call{}, pipeline.TypeOf(pipeline.Text))
	} else if an.Py.Reveal(v, "a reader"); interp.IsCallable(v) || isUnknown {
		an.Py.NoteUnknownCode()
	}
	return pipeline.New(pipeline.Expr{Form: pipeline.Variable, ID: an.Py.NextID(), PyTypes: pipeline.PyOther})
}

// namedValues writes a list by its name. It gives nil for any other.
func (an *analyzer) namedValues(l *interp.List) *pipeline.Expr {
	if e := an.Py.Spelt(interp.Argument{Value: l, Spelling: l.Spelling}); l.Named && e != nil &&
		!slices.ContainsFunc(e.Args, func(item *pipeline.Expr) bool { return item.Form != pipeline.Constant }) {
		return e
	}
	return nil
}

func (an *analyzer) keepsColumn(choose interp.Value, name pipeline.Name) (kept, known bool) {
	trial := an.Py.Checkpoint()
	defer an.Py.Restore(trial)
	defer an.Py.TrustSettings()()
	kept, known = an.Py.Truth(an.Py.Invoke(choose, interp.CallWith(name.Label()))).Value.(bool)
	return kept, known
}

// described looks at the data, unless the script itself may have written or moved it.
func (an *analyzer) described(r *reader.Call) *catalog.Table {
	source, ok := r.Source()
	if usual, has := an.Py.Usual(r.Args[r.Ordered[0]]); !ok && has && r.Format != catalog.SQLite &&
		!an.CopiesConstants {
		source.Path, ok = usual, true
	}
	if ok && (r.Format == catalog.Parquet || r.Format == catalog.Feather) && an.Py.Files().MayHaveWritten(source.Path) {
		r.Unreadable = "the script writes this file, perhaps with two levels of column names"
	}
	if !ok {
		return an.matched(r)
	}
	if source.Path == "" || an.Py.Files().MayBeUnpacked(source.Path) || an.Py.Files().MayHaveWritten(source.Path) {
		return nil
	}
	if an.Py.Files().MayHaveMoved && !path.IsAbs(source.Path) && !catalog.IsURL(source.Path) {
		return nil
	}
	described, err := an.Surroundings.Describe(source)
	switch {
	case err != nil && !errors.Is(err, catalog.ErrMissing):
		an.note(fmt.Sprintf("the columns of %s are unknown: %v", source.Path, err))
		r.Unreadable = err.Error()
		return nil
	case described != nil && r.Format == catalog.Excel && described.OnlyMisplacesNumbers():
		return nil // usecols then becomes a function, which is given the labels
	case described != nil && described.Irregular != "":
		an.note(fmt.Sprintf("%s keeps all its columns: %s", source.Path, described.Irregular))
	}
	return described
}
