package explain

import (
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// uncertainMask is the Series in df[mask] or df.loc[mask] if its kind is unknown, or nil.
// The plan holds such a filter as a subscript.
func uncertainMask(n *pipeline.Node) *pipeline.Node {
	method, ok := n.Op.(*ops.Method)
	if !ok || !words.In(method.Name, "__getitem__ loc.__getitem__") || len(n.Inputs) < 2 {
		return nil
	}
	if mask := n.Inputs[1]; mask.Schema.Series && mask.Schema.Type(pipeline.Values).Kind == pipeline.Unknown {
		return mask
	}
	return nil
}

func whyUncertain(mask *pipeline.Node) string {
	name := "its mask"
	if series, ok := mask.Op.(*ops.ToSeries); ok && series.Expr.Form == pipeline.ColumnRef {
		name = "the column " + pipeline.Name(series.Expr.Name).String()
	}
	return "stays: magicpush does not know that " + name + " holds only bools, and pandas takes other values for labels"
}
