package frameworks

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
)

// This file tells the frames that come from code which is not followed.

var (
	// fetchers turn the result of a query into a new frame.
	fetchers = words.Of("df fetchdf fetch_df to_df to_pandas toPandas to_dataframe fetch_pandas_all")
	// queries give such a result, in dbt, DuckDB, Snowflake, Spark and BigQuery.
	queries = words.Of("ref() source() sql() execute() query() table()")
	// frameOnly are attributes that no Series, array, dict or frame of Polars or Spark has.
	frameOnly = words.Of("iterrows itertuples assign pivot_table set_index applymap")
	// pandasOnly are those that only pandas' frames and Series have.
	pandasOnly = words.Of("loc iloc reset_index sort_values sort_index")
	// ofSeries are those that show frame["name"] to be a Series.
	ofSeries = words.Of("apply map isna notna isnull notnull")
	// lookAlikes have pandas' methods, with another meaning.
	lookAlikes = strings.Fields("dask modin cudf geopandas pyspark polars koalas xarray vaex snowpark bigframes")
)

// maxStatements bounds those that are read for the uses of one variable.
const maxStatements = 40

// Fetches reports whether a call of a method gives a frame that no other code holds.
func Fetches(method *interp.Unknown, c *interp.Call) bool {
	fromDuckDB := strings.HasPrefix(method.Of, "duckdb.")
	return fetchers[method.Name] && (queries[method.Of] || fromDuckDB) && len(c.Values()) == 0 && len(method.Holds) == 0
}

// NumbersRows reports whether such a method labels its rows from 0. Arrow may restore labels that pandas has stored.
func NumbersRows(fetcher string) bool { return words.In(fetcher, "df fetchdf fetch_df to_df toPandas") }

// MayFetch reports whether a file may get a frame without importing pandas.
func MayFetch(doc *python.Document) bool {
	for name := range fetchers {
		if strings.Contains(doc.Text, "."+name+"()") {
			return true
		}
	}
	return false
}

// IsUsedAsFrame reports whether some statements would fail unless a variable holds a pandas frame when they begin.
// It reads only what is sure to run, and gives up where the variable is set to anything but a copy or is asked
// for its type.
func IsUsedAsFrame(doc *python.Document, name string, body []python.Stmt) bool {
	u := &uses{names: words.Set{name: true}}
	for _, stmt := range body[:min(len(body), maxStatements)] {
		switch s := stmt.(type) {
		case *python.Assign:
			u.read(s.Value)
			u.assign(s.Targets, s.Value)
		case *python.ExprStmt:
			u.read(s.Value)
		case *python.Return:
			if s.Value != nil {
				u.read(s.Value)
			}
		case *python.For:
			u.read(s.Iter)
			u.skip(s)
		default:
			u.skip(s)
		}
		if u.frame || u.pandas && u.columns {
			return strings.Contains(doc.Text, "pandas") && !slices.ContainsFunc(lookAlikes, doc.Mentions)
		}
		if u.unclear || len(u.names) == 0 {
			return false
		}
	}
	return false
}

// uses is what some statements have shown of one object.
type uses struct {
	// names hold the object, a copy of it or some of its rows.
	names words.Set
	// pandas is set once it is a frame or a Series, and columns once it is a frame or a dict of Series.
	frame, pandas, columns bool
	unclear                bool
}

// is reports whether code gives the object, or one of the same class.
func (u *uses) is(code python.Expr) bool {
	switch e := code.(type) {
	case *python.Name:
		return u.names[e.ID]
	case *python.Subscript:
		return u.is(e.Value) && u.isMask(e.Index)
	case *python.Call:
		method, ok := e.Func.(*python.Attribute)
		return ok && words.In(method.Attr, "copy dropna fillna drop_duplicates sort_values") && u.is(method.Value)
	}
	return false
}

func (u *uses) isColumn(code python.Expr) bool {
	item, ok := code.(*python.Subscript)
	if !ok {
		return false
	}
	label, ok := item.Index.(*python.Constant)
	return ok && label.Kind == python.TextConstant && u.is(item.Value)
}

func (u *uses) isMask(code python.Expr) bool {
	switch e := code.(type) {
	case *python.Compare:
		return u.isColumn(e.Left)
	case *python.BinOp:
		return (e.Op == "&" || e.Op == "|") && (u.isMask(e.Left) || u.isMask(e.Right))
	}
	return false
}

func (u *uses) read(code python.Expr) {
	python.Walk(code, func(n python.Node) bool {
		switch e := n.(type) {
		case *python.Lambda, *python.IfExp, *python.BoolOp:
			u.skip(e)
			return false
		case *python.Attribute:
			u.frame = u.frame || u.is(e.Value) && frameOnly[e.Attr]
			u.pandas = u.pandas || u.is(e.Value) && pandasOnly[e.Attr]
			u.columns = u.columns || u.isColumn(e.Value) && (ofSeries[e.Attr] || words.In(e.Attr, "str dt"))
		case *python.Subscript:
			u.pandas = u.pandas || u.is(e.Value) && u.isMask(e.Index)
		case *python.Call:
			u.frame = u.frame || u.takesColumns(e)
		}
		return true
	})
}

// takesColumns reports whether a call is one that only a frame takes.
func (u *uses) takesColumns(call *python.Call) bool {
	method, ok := call.Func.(*python.Attribute)
	if !ok || !u.is(method.Value) {
		return false
	}
	has := func(names string) bool {
		return slices.ContainsFunc(call.Keywords, func(k *python.Keyword) bool {
			return k.Name != "" && words.In(k.Name, names)
		})
	}
	switch method.Attr {
	case "apply":
		return has("axis")
	case "merge":
		return has("on left_on how")
	case "groupby":
		// A Series could only take a name for that of its index.
		u.pandas = true
	case "dropna", "drop_duplicates":
		return has("subset")
	}
	return false
}

func (u *uses) assign(targets []python.Expr, value python.Expr) {
	same := u.is(value)
	for _, target := range targets {
		if name, ok := target.(*python.Name); !ok {
			if _, isItem := target.(*python.Subscript); !isItem {
				u.skip(target)
			}
		} else if u.names[name.ID] = same; !same {
			delete(u.names, name.ID)
		}
	}
}

// skip passes over code that may not run. If it mentions the object or returns, what follows proves nothing.
func (u *uses) skip(code python.Node) {
	python.Walk(code, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Attribute:
			return !python.IsName(n.Value) || n.Attr != "empty"
		case *python.Name:
			u.unclear = u.unclear || u.names[n.ID]
		}
		return true
	})
}
