package rowloops

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline/ops"
)

// waits lists the callees beside which a Series for each row costs nothing.
var waits = words.Of(`sleep urlopen urlretrieve geocode input savefig imread imwrite read_csv
	read_excel read_parquet read_html
	read_sql to_csv to_excel to_parquet to_sql`)

// isIdle reports whether the syntax shows that a loop has nothing to gain: it has a few rows, or waits in each turn.
func (f *finder) isIdle(loop *Loop) bool {
	var frame python.Expr
	turn := loop.Node
	if call, ok := loop.Node.(*python.Call); ok {
		frame = call.Func.(*python.Attribute).Value
		if loop.Form == ops.IterrowsLoop {
			_, turn = f.rowVariable(call)
		}
	} else {
		frame = loop.Frames[0]
	}
	return f.hasFewRows(frame) || turn != nil && f.waitsEachTurn(turn)
}

// hasFewRows reports whether a table is typed out in the script, or is the first or last rows of one.
func (f *finder) hasFewRows(e python.Expr) bool {
	value := e
	if name, ok := e.(*python.Name); ok && len(f.main.bindersOf(name)) == 1 {
		value = f.main.assigned(f.main.bindersOf(name)[0])
	}
	call, ok := value.(*python.Call)
	switch {
	case !ok:
		return false
	case words.In(methodName(call), "head tail nlargest nsmallest"):
		return !leadsToNoFrame(call.Func) && (len(call.Args) == 0 || isSmall(call.Args[0]))
	}
	return f.library(call.Func) == "pandas.DataFrame" && len(call.Args) > 0 && f.isTypedOut(call.Args[0])
}

func isSmall(count python.Expr) bool {
	const few = 100
	c, ok := count.(*python.Constant)
	return ok && c.Int != nil && c.Int.IsInt64() && c.Int.Int64() <= few
}

func (f *finder) isTypedOut(data python.Expr) bool {
	if name, ok := data.(*python.Name); ok && len(f.main.bindersOf(name)) == 1 &&
		len(f.main.reads(name.ID, f.main.owner(name.ID, name))) == 1 {
		data = f.main.assigned(f.main.bindersOf(name)[0])
	}
	if columns, ok := data.(*python.Dict); ok {
		return slices.ContainsFunc(columns.Values, python.IsDisplay)
	}
	return python.IsDisplay(data)
}

// waitsEachTurn looks at the code of a loop that no condition skips.
func (f *finder) waitsEachTurn(loop python.Node) (found bool) {
	var turn []python.Node
	switch loop := loop.(type) {
	case *python.For:
		for _, stmt := range loop.Body {
			turn = append(turn, stmt)
		}
	case *python.Call:
		if len(loop.Args) > 0 {
			for _, callee := range f.callees(f.main, loop.Args[0], 0) {
				if callee.in == f.main {
					turn = append(turn, callee.node)
				}
			}
		}
	default:
		return false
	}
	for _, code := range turn {
		python.Walk(code, func(n python.Node) bool {
			if call, ok := n.(*python.Call); ok {
				library, _, _ := strings.Cut(f.library(call.Func), ".")
				found = found || waits[calleeName(call)] || words.In(library, "requests httpx subprocess")
			}
			_, isBranch := n.(*python.If)
			_, isHandler := n.(*python.Handler)
			return !isBranch && !isHandler
		})
	}
	return found
}
