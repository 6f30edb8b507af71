package pandas

import (
	"slices"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

const mergeParameters = "right how on left_on right_on left_index right_index sort suffixes"

func (tc *tableCall) merge() *tables.Table {
	o := tc.options(mergeParameters + " * indicator validate")
	right := tc.frameOf(o.value("right"))
	_, isUnknown := o.value("right").(*interp.Unknown)
	if !o.ok || right == nil && !isUnknown && !interp.IsTable(o.value("right")) || !tc.isFrame() {
		return nil
	}
	left, other := tc.schema(), keyedByColumns()
	// Of a right side whose keys may be labels, all is read, and the left one is still followed.
	blind := right == nil || right.Schema.Index == nil && right.Schema.Open
	if !blind {
		other = right.Schema
	}
	j := &ops.Join{Pairing: pipeline.Pairing{How: o.choice("how", "inner left right outer cross"), Sort: o.flag("sort", false), Suffixes: o.suffixes(tc.analyzer)}}
	onIndex := [2]bool{o.flag("left_index", false), o.flag("right_index", false)}
	if o.Given("validate") {
		j.Validate = o.choice("validate", "one_to_one one_to_many many_to_one many_to_many 1:1 1:m m:1 m:m")
	}
	if scalar.Is(o.value("indicator"), true) {
		j.Indicator = "_merge"
	} else if !scalar.Is(o.value("indicator"), false) {
		j.Indicator = o.label("indicator", "")
	}
	onRightIndex := onIndex[pipeline.Right] && !o.Given("on") && !o.Given("right_on")
	switch {
	case onRightIndex && onIndex[pipeline.Left] != o.Given("left_on") && !j.Sort && j.Indicator == "":
		return tc.withIndex(j, o, "left_on", "right")
	case onIndex[pipeline.Left] || onIndex[pipeline.Right]:
		o.ok = false
	case o.Given("on"):
		j.Keys = [2][]pipeline.Name{o.keys(tc.analyzer, "on", left), o.keys(tc.analyzer, "on", other)}
	case o.Given("left_on") || o.Given("right_on"):
		j.Keys = [2][]pipeline.Name{o.keys(tc.analyzer, "left_on", left), o.keys(tc.analyzer, "right_on", other)}
	case j.How != "cross":
		common := slices.DeleteFunc(left.Names(), func(name pipeline.Name) bool { return !other.Has(name) })
		j.Keys, j.Natural, o.ok = [2][]pipeline.Name{common, common}, true, o.ok && !left.Open && !other.Open
	}
	if !o.ok || !joinable(j, left, other) || slices.ContainsFunc(slices.Concat(j.Keys[:]...), pipeline.Name.IsLevel) {
		return nil
	}
	if blind {
		right = tc.AddMethod(ops.Method{Name: "pandas.DataFrame", Result: other}, nil, interp.CallWith(o.value("right")))
		return tc.TableOf(j, tc.slot(), right)
	}
	if h := tc.helper; h != nil && (h.Natural || !j.Natural) {
		j.Avoids = h.Avoids
	}
	n := tc.Add(j, tc.slot(), tc.Slotted(right, o.Arguments["right"].Node, tc.Node))
	n.Origin = tc.mergeSite()
	return tc.NewTable(tables.ViewOf(n))
}

func keyedByColumns() *pipeline.Schema {
	return &pipeline.Schema{Open: true, Index: pipeline.Positions()}
}

// joinable rules out the keys and names whose result the model does not cover.
func joinable(j *ops.Join, left, right *pipeline.Schema) bool {
	if len(j.Keys[pipeline.Left]) != len(j.Keys[pipeline.Right]) || (len(j.Keys[pipeline.Left]) == 0) != (j.How == "cross") {
		return false
	}
	// With suffixes pandas turns all labels that clash into text.
	if slices.ContainsFunc(left.Columns, func(c *pipeline.Column) bool { return !c.Name.IsText() && !j.Shared(c.Name) && right.MayHave(c.Name) }) {
		return false
	}
	return !hasRepeats(j.Derive([]*pipeline.Schema{left, right}).Names())
}

// joinOnIndex is frame.join.
func (tc *tableCall) joinOnIndex() *tables.Table {
	o := tc.options("other on how lsuffix rsuffix")
	j := &ops.Join{Pairing: pipeline.Pairing{How: o.choice("how", "left inner")}}
	for side, name := range []string{"lsuffix", "rsuffix"} {
		text, isText := interp.ConstantText(o.value(name))
		j.Suffixes[side], o.ok = text, o.ok && (isText || !o.Given(name))
	}
	if joined := tc.withIndex(j, o, "on", "other"); joined != nil {
		return joined
	}
	return tc.joinKeepingColumns()
}

// joinKeepingColumns is any other join without suffixes. No name can clash, so the left columns pass by themselves.
func (tc *tableCall) joinKeepingColumns() *tables.Table {
	o := tc.options("other on how")
	o.choice("how", "left right inner outer")
	keys, named := tc.Labels(o.value("on"))
	if !o.ok || !tc.isFrame() || tc.frameOf(o.value("other")) == nil || o.Given("on") && !named {
		return nil
	}
	reads := []pipeline.Required{tables.ReadingKeys(tc.schema(), keys...)}
	step := ops.Method{Name: "join", Reads: reads, Passes: true, Result: pipeline.Unmodelled()}
	return tc.NewTable(tables.ViewOf(tc.AddMethod(step, tc.NodeOf(tc.t), tc.Call)))
}

// withIndex joins a column, which the argument on names, or else the labels with the labels of another frame.
func (tc *tableCall) withIndex(j *ops.Join, o *options, on, other string) *tables.Table {
	right := tc.frameOf(o.value(other))
	hasOneLevel := right != nil && len(right.Schema.Index) == 1
	if !o.ok || !hasOneLevel || !tc.isFrame() || !words.In(j.How, "left inner") {
		return nil
	}
	level, index := []pipeline.Name{pipeline.Level(0)}, tc.schema().Index
	j.KeepsLabels, j.Keys = true, [2][]pipeline.Name{level, level}
	if o.Given(on) {
		j.Keys[pipeline.Left] = o.keys(tc.analyzer, on, tc.schema())
	} else if len(index) != 1 || j.How != "left" || index[0].Name != right.Schema.Index[0].Name {
		return nil // the order and the name of the labels would depend on the rows
	}
	if !o.ok || !joinable(j, tc.schema(), right.Schema) || o.Given(on) && j.Keys[pipeline.Left][0].IsLevel() {
		return nil
	}
	return tc.TableOf(j, tc.slot(), tc.Slotted(right, o.Arguments[other].Node, tc.Node))
}

// concat is pandas.concat along the rows, or nil.
func (an *analyzer) concat(c *interp.Call) interp.Value {
	o := readOptions(c, "objs * axis join ignore_index sort")
	parts, isList := o.value("objs").(*interp.List)
	renumber := o.flag("ignore_index", false)
	ordered := isList && parts.Growing == 0 && parts.Kind != "set"
	sorts := o.flag("sort", false)
	if o.choice("join", "outer"); sorts && an.CopiesConstants || o.onColumns() || !o.ok || !ordered {
		return nil
	}
	content := an.Py.Items(parts)
	isFrame := func(v interp.Value) bool { return an.frameOf(v) != nil && !v.(*tables.Table).Optional }
	// Beside a frame, whatever else pandas has made is stacked as one too.
	isBlind := func(v interp.Value) bool {
		t, ok := v.(*tables.Table)
		return ok && !t.Optional && an.RefreshView(t).Kind == tables.Other && !an.CopiesConstants && !content.Open
	}
	if !slices.ContainsFunc(content.Values, isFrame) ||
		slices.ContainsFunc(content.Values, func(v interp.Value) bool { return !isFrame(v) && !isBlind(v) }) {
		return nil
	}
	var codes []python.Expr
	switch display := o.Arguments["objs"].Node.(type) {
	case *python.List:
		codes = display.Elts
	case *python.Tuple:
		codes = display.Elts
	}
	if len(codes) != len(content.Values) || slices.ContainsFunc(codes, python.IsStarred) {
		codes = make([]python.Expr, len(content.Values))
	}
	var inputs []*pipeline.Node
	for i, part := range content.Values {
		if isFrame(part) {
			inputs = append(inputs, an.Slotted(an.frameOf(part), codes[i], c.Node))
		} else {
			inputs = append(inputs, an.OpaqueStep("a part of this concat", an.NodeOf(part.(*tables.Table))))
		}
	}
	if content.Open {
		// Any of them may be absent, or there several times.
		an.Py.Gap("only the running script knows what this concat joins")
		an.unordered = true
	}
	stacked := an.Add(&ops.Concat{Repeats: content.Open}, inputs...)
	if sorts {
		stacked = an.NodeOf(an.inAnyOrder(stacked))
	}
	return an.renumbered(stacked, renumber)
}

// frameOf is the node of a value that pandas takes as a frame, or nil.
func (an *analyzer) frameOf(v interp.Value) *pipeline.Node { return an.FrameOf(v) }
