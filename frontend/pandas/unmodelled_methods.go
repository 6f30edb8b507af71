package pandas

import (
	"magicpush/frontend/pandas/outputs"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// viewing lists the methods whose result may share the memory of their table.
var viewing = words.Of(`T values array to_numpy transpose squeeze xs get head tail first last truncate view ravel swapaxes swaplevel to_frame
	droplevel select_dtypes filter items __getitem__ iloc loc at iat set_axis rename rename_axis reindex align infer_objects astype copy
	set_flags to_period to_timestamp tz_convert tz_localize sparse cat index axes attrs flags style plot`)

// changing lists the methods that change their table in place.
var changing = words.Of("update insert isetitem pop __setitem__ __delitem__ fill put resize sort partition itemset setflags append extend remove clear")

// sameShape lists the methods that give a frame with plain columns for a frame, and a Series for a Series.
var sameShape = words.Of(`abs add_prefix add_suffix asfreq assign astype at_time between_time bfill clip combine_first convert_dtypes copy cummax cummin
	cumprod cumsum diff drop drop_duplicates dropna explode ffill fillna filter head infer_objects interpolate isin isna isnull mask melt merge
	nlargest notna notnull nsmallest pct_change query rank replace round sample select_dtypes shift sort_index sort_values tail truncate where`)

// unmodelledMethod calls a method that may read all of its table.
func (an *analyzer) unmodelledMethod(t *tables.Table, name string, c *interp.Call) interp.Value {
	v := an.ConsumeView(t)
	effects := an.Py.Effects()
	result := an.OpaqueResult(name, an.Materialize(v), tables.Everything(), c)
	if sameShape[name] && v.Kind <= tables.Series && (name != "merge" || v.Kind != tables.Series) {
		n := an.CachedView(result).Node
		if v.Kind == tables.Series {
			n.Op.(*ops.Method).Result = pipeline.SeriesOf(pipeline.Type{})
			n.Derive()
		}
		an.Py.Set(result.State, tables.ViewOf(n))
	}
	inPlace := c.Keyword("inplace") != nil && !scalar.Is(c.Keyword("inplace"), false) || len(c.Spread) > 0
	if inPlace || changing[name] || an.Py.Effects() != effects && words.In(name, "apply agg aggregate transform pipe") {
		an.Change(t, an.OpaqueView(v), true)
		if t.LabelsOf != nil {
			an.ForgetContent(t.LabelsOf)
		}
	}
	if name == "sample" || v.Kind == tables.Other && (outputs.Drawing[name] || outputs.IsWriter(name)) {
		an.Py.NoteEffect()
	}
	copies := (sameShape[name] || name == "rename") && !words.In(name, "head tail copy") && c.Keyword("copy") == nil
	if v.Kind == tables.Other || viewing[name] && !copies {
		result.Base = t
	}
	if scalar.Is(c.Keyword("inplace"), true) && writingValues[name] {
		return changedInPlace(t)
	}
	return result
}
