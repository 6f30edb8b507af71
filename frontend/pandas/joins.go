package pandas

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// frameOf is the node of a value that pandas takes as a frame, or nil.
func (in *interpreter) frameOf(v value) *pipeline.Node {
	if t, ok := v.(*table); ok && in.refreshView(t).kind == frameView {
		return in.cachedView(t).node
	}
	return nil
}

func (o *options) suffixes(in *interpreter) [2]string {
	suffixes := [2]string{"_x", "_y"}
	if !o.given("suffixes") {
		return suffixes
	}
	values, ok := in.known(o.value("suffixes"))
	if o.ok = o.ok && ok && len(values) == 2 && o.value("suffixes").(*list).kind != "set"; !o.ok {
		return suffixes
	}
	for i, v := range values {
		text, isText := constantText(v)
		suffixes[i], o.ok = text, o.ok && (isText || scalar.Is(v, nil))
	}
	return suffixes
}

const mergeParameters = "right how on left_on right_on left_index right_index sort suffixes"

func (tc *tableCall) merge() *table {
	o := tc.options(mergeParameters + " * indicator validate")
	right := tc.frameOf(o.value("right"))
	_, isUnknown := o.value("right").(*unknown)
	if !o.ok || right == nil && !isUnknown && !isTable(o.value("right")) || !tc.isFrame() {
		return nil
	}
	left, other := tc.schema(), keyedByColumns()
	// Of a right side whose keys may be labels, all is read, and the left one is still followed.
	blind := right == nil || right.Schema.Index == nil && right.Schema.Open
	if !blind {
		other = right.Schema
	}
	j := &ops.Join{Pairing: pipeline.Pairing{How: o.choice("how", "inner left right outer cross"), Sort: o.flag("sort", false), Suffixes: o.suffixes(tc.interpreter)}}
	onIndex := [2]bool{o.flag("left_index", false), o.flag("right_index", false)}
	if o.given("validate") {
		j.Validate = o.choice("validate", "one_to_one one_to_many many_to_one many_to_many 1:1 1:m m:1 m:m")
	}
	if scalar.Is(o.value("indicator"), true) {
		j.Indicator = "_merge"
	} else if !scalar.Is(o.value("indicator"), false) {
		j.Indicator = o.label("indicator", "")
	}
	switch {
	case onIndex[pipeline.Right] && !o.given("on") && !o.given("right_on") && onIndex[pipeline.Left] != o.given("left_on") && !j.Sort && j.Indicator == "":
		return tc.withIndex(j, o, "left_on", "right")
	case onIndex[pipeline.Left] || onIndex[pipeline.Right]:
		o.ok = false
	case o.given("on"):
		j.Keys = [2][]pipeline.Name{o.keys(tc.interpreter, "on", left), o.keys(tc.interpreter, "on", other)}
	case o.given("left_on") || o.given("right_on"):
		j.Keys = [2][]pipeline.Name{o.keys(tc.interpreter, "left_on", left), o.keys(tc.interpreter, "right_on", other)}
	case j.How != "cross":
		common := slices.DeleteFunc(left.Names(), func(name pipeline.Name) bool { return !other.Has(name) })
		j.Keys, j.Natural, o.ok = [2][]pipeline.Name{common, common}, true, o.ok && !left.Open && !other.Open
	}
	if !o.ok || !joinable(j, left, other) || slices.ContainsFunc(slices.Concat(j.Keys[:]...), pipeline.Name.IsLevel) {
		return nil
	}
	if blind {
		right = tc.method(ops.Method{Name: "pandas.DataFrame", Result: other}, nil, callWith(o.value("right")))
		return tc.tableOf(j, tc.slot(), right)
	}
	if h := tc.helper; h != nil && (h.Natural || !j.Natural) {
		j.Avoids = h.Avoids
	}
	n := tc.add(j, tc.slot(), tc.slotted(right, o.arguments["right"].node, tc.node))
	n.Origin = tc.mergeSite()
	return tc.newTable(viewOf(n))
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
	names := j.Derive([]*pipeline.Schema{left, right}).Names()
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names)
}

// joinOnIndex is frame.join.
func (tc *tableCall) joinOnIndex() *table {
	o := tc.options("other on how lsuffix rsuffix")
	j := &ops.Join{Pairing: pipeline.Pairing{How: o.choice("how", "left inner")}}
	for side, name := range []string{"lsuffix", "rsuffix"} {
		text, isText := constantText(o.value(name))
		j.Suffixes[side], o.ok = text, o.ok && (isText || !o.given(name))
	}
	if joined := tc.withIndex(j, o, "on", "other"); joined != nil {
		return joined
	}
	return tc.joinKeepingColumns()
}

// joinKeepingColumns is any other join without suffixes. No name can clash, so the left columns pass by themselves.
func (tc *tableCall) joinKeepingColumns() *table {
	o := tc.options("other on how")
	o.choice("how", "left right inner outer")
	keys, named := tc.labels(o.value("on"))
	if !o.ok || !tc.isFrame() || tc.frameOf(o.value("other")) == nil || o.given("on") && !named {
		return nil
	}
	reads := []pipeline.Required{readingKeys(tc.schema(), keys...)}
	step := ops.Method{Name: "join", Reads: reads, Passes: true, Result: pipeline.Unmodelled()}
	return tc.newTable(viewOf(tc.method(step, tc.nodeOf(tc.t), tc.call)))
}

// withIndex joins a column, which the argument on names, or else the labels with the labels of another frame.
func (tc *tableCall) withIndex(j *ops.Join, o *options, on, other string) *table {
	right := tc.frameOf(o.value(other))
	if !o.ok || right == nil || !tc.isFrame() || len(right.Schema.Index) != 1 || j.How != "left" && j.How != "inner" {
		return nil
	}
	level, index := []pipeline.Name{pipeline.Level(0)}, tc.schema().Index
	j.KeepsLabels, j.Keys = true, [2][]pipeline.Name{level, level}
	if o.given(on) {
		j.Keys[pipeline.Left] = o.keys(tc.interpreter, on, tc.schema())
	} else if len(index) != 1 || j.How != "left" || index[0].Name != right.Schema.Index[0].Name {
		return nil // the order and the name of the labels would depend on the rows
	}
	if !o.ok || !joinable(j, tc.schema(), right.Schema) || o.given(on) && j.Keys[pipeline.Left][0].IsLevel() {
		return nil
	}
	return tc.tableOf(j, tc.slot(), tc.slotted(right, o.arguments[other].node, tc.node))
}

// concat is pandas.concat along the rows, or nil.
func (in *interpreter) concat(c *call) value {
	o := c.options("objs * axis join ignore_index sort")
	parts, isList := o.value("objs").(*list)
	renumber := o.flag("ignore_index", false)
	if o.choice("join", "outer"); o.flag("sort", false) || o.onColumns() || !o.ok || !isList || parts.growing > 0 || parts.kind == "set" {
		return nil
	}
	content := in.items(parts)
	if len(content.values) == 0 || slices.ContainsFunc(content.values, func(v value) bool { return in.frameOf(v) == nil || v.(*table).optional }) {
		return nil
	}
	var codes []python.Expr
	switch display := o.arguments["objs"].node.(type) {
	case *python.List:
		codes = display.Elts
	case *python.Tuple:
		codes = display.Elts
	}
	if len(codes) != len(content.values) || slices.ContainsFunc(codes, python.IsStarred) {
		codes = make([]python.Expr, len(content.values))
	}
	var inputs []*pipeline.Node
	for i, part := range content.values {
		inputs = append(inputs, in.slotted(in.frameOf(part), codes[i], c.node))
	}
	if content.open {
		// Any of them may be absent, or there several times.
		in.gap("only the running script knows what this concat joins")
		in.facts.unordered = true
	}
	return in.renumbered(in.add(&ops.Concat{Repeats: content.open}, inputs...), renumber)
}
