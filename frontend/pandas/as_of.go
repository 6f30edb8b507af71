package pandas

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// mergeAsOf is pandas.merge_asof on columns, or nil.
func (an *analyzer) mergeAsOf(c *interp.Call) interp.Value {
	o := readOptions(c, "left right on left_on right_on * by left_by right_by suffixes tolerance allow_exact_matches direction")
	sides := [2]*pipeline.Node{an.frameOf(o.value("left")), an.frameOf(o.value("right"))}
	if !o.ok || an.CopiesConstants || slices.Contains(sides[:], nil) {
		return nil
	}
	for _, parameter := range []string{"tolerance", "allow_exact_matches", "direction"} {
		if o.Given(parameter) && an.Single(o.Arguments[parameter]) == nil {
			return nil
		}
	}
	j := &ops.Join{Pairing: pipeline.Pairing{How: "left", Suffixes: o.suffixes(an)}}
	for side, prefix := range []string{"left_", "right_"} {
		for _, parameter := range []string{"on", prefix + "on", "by", prefix + "by"} {
			j.Keys[side] = append(j.Keys[side], o.keys(an, parameter, sides[side].Schema)...)
		}
	}
	keys := slices.Concat(j.Keys[:]...)
	if !o.ok || hasRepeats(j.Keys[0]) || hasRepeats(j.Keys[1]) || slices.ContainsFunc(keys, pipeline.Name.IsLevel) ||
		!joinable(j, sides[0].Schema, sides[1].Schema) {
		return nil
	}
	left := an.Slotted(sides[0], o.Arguments["left"].Node, c.Node)
	return an.TableOf(&ops.AsOf{Method: ops.Method{Name: "merge_asof"}, Join: j}, left, sides[1])
}
