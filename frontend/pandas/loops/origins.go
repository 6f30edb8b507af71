package loops

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// origin is what the syntax says of an object. Each says less than the one before.
type origin uint8

const (
	// container is a new list, dict or set, or a constant. It may hold any object.
	container origin = iota
	// fresh is a new object that shares no memory with another.
	fresh
	shared
)

// maxDepth bounds how far names and calls are traced back.
const maxDepth = 6

var containerMakers = words.Of(`builtins.list builtins.dict builtins.set builtins.sorted builtins.len builtins.str
	builtins.int builtins.float builtins.dict.fromkeys collections.defaultdict collections.OrderedDict
	collections.Counter collections.deque`)

var freshMakers = words.Of(`pandas.concat pandas.merge pandas.pivot_table pandas.crosstab pandas.get_dummies pandas.melt
	pandas.json_normalize numpy.zeros numpy.ones numpy.empty numpy.full numpy.array numpy.arange numpy.zeros_like`)

var constructors = words.Of(`pandas.DataFrame pandas.Series pandas.DataFrame.from_dict pandas.DataFrame.from_records`)

// copyingMethods give a new table under every pandas, unless they are told not to.
var copyingMethods = words.Of(`copy merge join reset_index set_index sort_values sort_index dropna drop drop_duplicates
	assign fillna rename query astype replace melt pivot pivot_table agg aggregate sum mean median min max count size
	std
	describe value_counts nlargest nsmallest sample reindex round explode parse`)

// reshapingMethods may give a view of their receiver.
var reshapingMethods = words.Of("to_frame transpose head tail unstack stack squeeze")

func (f *file) originOf(code python.Expr, depth int) origin {
	if depth > maxDepth {
		return shared
	}
	switch code := code.(type) {
	case *python.List, *python.Dict, *python.Set, *python.Comprehension, *python.Constant, *python.JoinedStr:
		return container
	case *python.BinOp:
		if is[*python.List](code.Left) || is[*python.List](code.Right) {
			return container // [table] * 2 holds the table
		}
		return fresh
	case *python.Attribute:
		if code.Attr == "T" && f.originOf(code.Value, depth) == fresh {
			return fresh
		}
	case *python.Subscript:
		if _, picksColumns := code.Index.(*python.List); picksColumns || isMask(rowsOf(code)) {
			return fresh
		}
		if f.originOf(code.Value, depth) == fresh {
			return fresh
		}
	case *python.Call:
		return f.originOfResult(code, depth)
	}
	return shared
}

func (f *file) originOfResult(call *python.Call, depth int) origin {
	name, def := f.library(call.Func), f.definition(call.Func)
	method, isMethod := call.Func.(*python.Attribute)
	switch {
	case containerMakers[name]:
		return container
	case keyword(call, "copy") != nil || keyword(call, "deep") != nil || keyword(call, "") != nil:
	case freshMakers[name] || strings.HasPrefix(name, "pandas.read_"):
		return fresh
	case constructors[name]:
		data := keyword(call, "data")
		if len(call.Args) > 0 {
			data = call.Args[0]
		}
		if data == nil || f.originOfValue(data, depth+1) == container {
			return fresh
		}
	case def != nil:
		return f.originOfReturned(def, depth+1)
	case !isMethod || name != "" || f.methods[method.Attr] != nil:
	case method.Attr == "copy" && len(call.Args) == 0 && f.originOfValue(method.Value, depth+1) == container:
		return container
	case copyingMethods[method.Attr] && (method.Attr != "copy" || len(call.Args) == 0):
		return fresh
	case reshapingMethods[method.Attr] && f.originOf(method.Value, depth) == fresh:
		return fresh
	}
	return shared
}

// originOfValue is originOf, and for a name that of the objects which it may hold.
func (f *file) originOfValue(code python.Expr, depth int) origin {
	name, ok := code.(*python.Name)
	if !ok {
		return f.originOf(code, depth)
	}
	found, _ := f.reaching(f.variableOf(name), name)
	return f.originOfAll(found, depth)
}

func (f *file) originOfAll(found []binding, depth int) origin {
	var origins []origin
	for _, b := range found {
		if !is[*python.AugAssign](b.at) && !is[*python.Delete](b.at) {
			origins = append(origins, f.originOfBound(b, depth))
		}
	}
	if len(origins) == 0 {
		return shared
	}
	return slices.Max(origins)
}

func (f *file) originOfBound(b binding, depth int) origin {
	if b.value == nil {
		return shared
	}
	return f.originOf(b.value, depth+1)
}

// originOfReturned is fresh if a function only returns what it has made and has kept to itself.
func (f *file) originOfReturned(def *python.FunctionDef, depth int) origin {
	if isRowsWhere(f.HelperOf(def)) {
		return fresh
	}
	shares := f.symbols.Of(def).Generates || holds(def, func(exit *python.Return) bool {
		if exit.Value == nil || f.functionOf(exit) != python.Node(def) || is[*python.Constant](exit.Value) {
			return false
		}
		name, isName := exit.Value.(*python.Name)
		if isName && (f.variableOf(name).scope != python.Node(def) || !f.keptIn(f.variableOf(name), def.Span, nil)) {
			return true
		}
		return f.originOfValue(exit.Value, depth) != fresh
	})
	if shares {
		return shared
	}
	return fresh
}

// keptIn reports whether code in a span gives no second reference to a variable's object or its memory, to anything
// that could change it later. What stands in exempt does not count.
func (f *file) keptIn(v variable, span python.Span, exempt []*python.Assign) bool {
	return all(f.mentions[v], func(name *python.Name) bool {
		if f.functionOf(name) != v.scope {
			return false
		}
		stmt := f.statementOf(name)
		if assign, ok := stmt.(*python.Assign); !span.Contains(name.Span) || ok && slices.Contains(exempt, assign) {
			return true
		}
		return !f.handsOn(name, v)
	})
}

var onlyShow = words.Of("builtins.print builtins.display builtins.len builtins.str builtins.int builtins.float")

// handsOn reports whether the value of code, which may be a view of v, ends up anywhere but in v.
func (f *file) handsOn(code python.Expr, v variable) bool {
	switch outer := f.parent[code].(type) {
	case *python.Attribute:
		return !words.In(outer.Attr, "shape empty columns dtypes") && f.handsOn(outer, v)
	case *python.Subscript:
		return outer.Value == code && !isMask(rowsOf(outer)) && f.handsOn(outer, v)
	case *python.Call:
		if outer.Func == code {
			return !copyingMethods[lastName(code)] && (lastName(code) == "pipe" || f.handsOn(outer, v))
		}
		if f.callsHelper(outer) {
			return f.originOf(outer, 0) != fresh && f.handsOn(outer, v)
		}
		return !onlyShow[f.library(outer.Func)] && (!f.isTame(f.library(outer.Func)) || f.handsOn(outer, v))
	case *python.Assign:
		return outer.Value == code && !all(outer.Targets, func(target python.Expr) bool {
			root, ok := rootOf(target).(*python.Name)
			return ok && f.variableOf(root) == v
		})
	case *python.UnaryOp, *python.Compare, *python.BinOp, *python.FormattedValue, *python.ExprStmt, *python.If,
		*python.Return, *python.Delete, *python.Assert, *python.AugAssign:
		return false
	}
	return true
}

// isMask reports whether code is written as a test of rows.
func isMask(code python.Expr) bool {
	switch code := code.(type) {
	case *python.Compare:
		return true
	case *python.BinOp:
		return (code.Op == "&" || code.Op == "|") && isMask(code.Left) && isMask(code.Right)
	case *python.UnaryOp:
		return code.Op == "~" && isMask(code.Operand)
	case *python.Call:
		return is[*python.Attribute](code.Func) && testMethods[lastName(code.Func)]
	}
	return false
}

var testMethods = words.Of("isin between isna isnull notna notnull eq ne lt le gt ge contains startswith endswith")
