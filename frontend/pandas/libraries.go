package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/reader"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/stdlib"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// libraries lists the top-level packages that have each trait.
var libraries = map[interp.Traits]words.Set{
	interp.Tame: words.Of(`matplotlib seaborn plotly altair bokeh folium numpy scipy statsmodels sklearn math statistics pandas json logging re os
		time datetime pathlib tabulate IPython pprint warnings glob sys string decimal argparse csv io typing textwrap shutil pyarrow tqdm`),
	interp.KeepsNothing:     words.Of("matplotlib seaborn plotly math statistics json logging re os time datetime pathlib tabulate pprint warnings glob sys shutil"),
	interp.Constant:         words.Of("builtins numpy pandas math datetime re string decimal csv statistics json html operator"),
	interp.FindsByName:      words.Of("duckdb pandasql chdb polars daft fugue dask_sql numexpr patsy formulaic statsmodels"),
	interp.ShowsExpressions: words.Of("streamlit marimo"),
}

func (an *analyzer) Traits(root string) (traits interp.Traits) {
	an.frameworks.NoteImport(root)
	for trait, roots := range libraries {
		if roots[root] {
			traits |= trait
		}
	}
	return traits
}

func (*analyzer) OnlyReads(name string) bool {
	return reader.Knows(name) || frameAPI[name] || constructors[name] || tableFunctions[name]
}

// callByName calls a library's function that takes tables or concerns pandas, or returns nil.
func (an *analyzer) callByName(name string, c *interp.Call) (result interp.Value) {
	switch root, rest, _ := strings.Cut(name, "."); {
	case name == "builtins.print" || name == "builtins.display":
		return an.outputs().Print(rest, c)
	case name == "IPython.display.display":
		return an.outputs().Print("display", c)
	case name == "builtins.open":
		an.opened[c.Node] = c.First()
		return nil
	case name == "pickle.load" && len(c.Positional) == 1 && an.Py.File() == an.Doc:
		if call := python.OpeningCall(an.Doc.Module, c.Positional[0].Node); call != nil {
			return an.unpickled(name, an.opened[call], c)
		}
		return nil
	case root == "builtins":
		return an.builtinOfObject(rest, c)
	case root == "warnings" || name == "numpy.errstate" || name == "numpy.seterr":
		return an.outputs().FilterWarnings(name, c)
	case an.outputs().DrawsColumns(name, c):
		return &interp.Unknown{Tame: true}
	case name == "pandas.ExcelFile" && !an.CopiesConstants:
		return an.openWorkbook(c)
	case root == "pandas":
		result = an.callPandas(rest, c)
	case words.In(root, "sqlalchemy psycopg psycopg2"):
		return an.callServerLibrary(name, c)
	case root == "numpy":
		result = an.callNumpy(rest, c)
	default:
		return nil
	}
	if result == nil && an.Py.PlainArguments(c) {
		return an.callOnScalars(name, c)
	}
	return result
}

// scalarFunctions gives the result of the functions of numpy and pandas that have no effects, for single values.
var scalarFunctions = words.Table(map[pipeline.PyTypes]string{
	pipeline.PyFloat: `numpy.sqrt numpy.log numpy.log2 numpy.log10 numpy.log1p numpy.exp numpy.sin numpy.cos numpy.tan numpy.arcsin
		numpy.arccos numpy.arctan numpy.arctan2 numpy.tanh numpy.radians numpy.degrees numpy.deg2rad numpy.rad2deg numpy.hypot
		numpy.float64 numpy.mean numpy.median numpy.std numpy.var`,
	pipeline.PyBool: "numpy.isinf numpy.isfinite numpy.isclose",
	pipeline.PyOther: `numpy.abs numpy.round numpy.floor numpy.ceil numpy.sign numpy.int64 numpy.int32 numpy.power numpy.clip numpy.sum
		numpy.min numpy.max numpy.maximum numpy.minimum numpy.datetime64 numpy.timedelta64
		numpy.busday_count numpy.busday_offset numpy.is_busday pandas.DateOffset pandas.Period pandas.to_numeric`,
	pipeline.PyTime:     "pandas.Timestamp pandas.to_datetime",
	pipeline.PyDuration: "pandas.Timedelta pandas.to_timedelta",
})

// callOnScalars calls a function of numpy or pandas on plain values, or returns nil.
func (an *analyzer) callOnScalars(name string, c *interp.Call) interp.Value {
	pyTypes, isPure := scalarFunctions[name]
	switch {
	case name == "numpy.isnan":
		return stdlib.IsNaN(an.Py, c)
	case name == "pandas.Timestamp.now" || name == "pandas.Timestamp.today":
		an.Py.RunUnknown(name)
		return an.Py.Fresh(pipeline.PyTime)
	case !isPure:
		return nil
	case slices.ContainsFunc(c.Values(), func(v interp.Value) bool { return an.Py.AsData(v) != nil }):
		if words.In(name, "numpy.mean numpy.median numpy.std numpy.var") && len(c.Values()) == 1 {
			return an.Py.Unmodelled(pipeline.PyFloat)
		}
		return an.Py.NewData("", 0) // a list gives an array
	}
	e := stdlib.ApplyPure(an.Py, name, pyTypes, c)
	parses := strings.HasPrefix(name, "pandas.") && pyTypes != pipeline.PyOther
	if parses && len(e.Positional()) > 0 && !e.Args[0].Literal() {
		e.PyTypes |= pipeline.PyNaN
	}
	return e
}
