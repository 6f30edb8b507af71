package rowloops

import (
	"magicpush/frontend/python"
	"magicpush/pipeline/ops"
)

// spread finds column.apply(pd.Series), or gives nil for another call.
func (f *finder) spread(call *python.Call) *Loop {
	if leadsToNoFrame(call.Func) || f.IsFrame(call) {
		return nil
	}
	function := call.Args[0]
	if lambda, ok := function.(*python.Lambda); ok && len(lambda.Params) == 1 &&
		lambda.Params[0].Kind <= python.PositionalOrKeyword {
		if inner, ok := lambda.Body.(*python.Call); ok && len(inner.Args) == 1 && len(inner.Keywords) == 0 &&
			f.main.Slice(inner.Args[0].Range()) == lambda.Params[0].Name {
			function = inner.Func
		}
	}
	if f.library(function) != "pandas.Series" {
		return nil
	}
	return &Loop{Form: ops.SpreadLoop, Node: call, Implied: call.Args[0].Outer()}
}
