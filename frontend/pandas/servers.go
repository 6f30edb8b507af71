package pandas

import (
	"errors"
	"slices"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pandas/reader"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/stdlib"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

func init() {
	helperCalls[pycode.ReadTablePart] = func(an *analyzer, c *interp.Call) interp.Value {
		call := *c
		// The table's own dates are known, and they are all that the helper parses.
		call.Keywords = slices.DeleteFunc(slices.Clone(c.Keywords), func(arg interp.Argument) bool {
			return arg.Name == "parse_dates"
		})
		return an.read("read_sql_table", &call)
	}
	for _, helper := range pycode.SQLValues {
		helperCalls[helper] = func(an *analyzer, c *interp.Call) interp.Value {
			an.Py.Reveal(c.First(), "a query")
			return an.Py.Fresh(pipeline.PyOther)
		}
	}
}

var (
	openers = words.Of(`sqlalchemy.create_engine sqlalchemy.engine.create_engine psycopg2.connect psycopg.connect
		psycopg.Connection.connect`)
	// customizers are the arguments of an opener that can change what a query gives.
	customizers = words.Of("creator module plugins execution_options row_factory cursor_factory connection_factory context")
)

// callServerLibrary calls a function of SQLAlchemy or psycopg, or returns nil.
func (an *analyzer) callServerLibrary(name string, c *interp.Call) interp.Value {
	switch {
	case words.In(name, "sqlalchemy.text sqlalchemy.sql.text"):
		if len(c.Values()) != 1 || interp.OptionalText(c.First()) == "" {
			return nil
		}
		return stdlib.ApplyPure(an.Py, reader.TextFunction, pipeline.PyOther, c)
	case !openers[name] || c.Node == nil:
		return nil
	case slices.ContainsFunc(c.Keywords, func(arg interp.Argument) bool { return customizers[arg.Name] }):
		return nil
	}
	an.Py.CallUnknown(name, c)
	// Any two connections may lead to one database, so a write through one counts for all.
	return &interp.Connection{Path: anyServer, Server: an.opener(c.Node)}
}

const anyServer = "\x00server"

func (an *analyzer) opener(code python.Node) catalog.Opener {
	doc, span := an.Py.File(), code.Range()
	return catalog.Opener{File: doc.Name, Text: doc.Text, Start: span.Start, End: span.End}
}

// serverCall returns a reader's call and its table, if they are recorded for PostgreSQL.
func (an *analyzer) serverCall(
	function string, args []pipeline.Parameter, c *interp.Call,
) (*reader.Call, *catalog.Table) {
	var con interp.Argument
	for i, arg := range slices.Concat(c.Positional, c.Keywords) {
		if arg.Name == "con" || arg.Name == "" && i == 1 {
			con = arg
		}
	}
	var opener catalog.Opener
	switch value := con.Value.(type) {
	case *interp.Connection:
		opener, _ = value.Server.(catalog.Opener)
	case *pipeline.Expr: // it may be a URL
		if con.Node != nil && c.Node != nil && c.Node.Range().Contains(con.Node.Range()) {
			opener = an.opener(con.Node)
		}
	}
	r := reader.NewServerCall(function, args, opener)
	if r == nil || opener.Text == "" || len(c.Spread) > 0 || an.Py.Files().MayHaveWritten(anyServer) {
		return nil, nil
	}
	source, known := r.Source()
	if !known {
		return nil, nil
	}
	table, err := an.Surroundings.Describe(source)
	if err != nil && !errors.Is(err, catalog.ErrMissing) {
		an.note("the columns of this query are unknown: " + err.Error())
	}
	if table == nil {
		return nil, nil
	}
	return r, table
}
