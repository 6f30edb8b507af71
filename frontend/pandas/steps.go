package pandas

import (
	"path"
	"slices"

	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// reading is what a step sees that reads all of some columns, and the order of the rows.
func reading(names ...pipeline.Name) pipeline.Required {
	required := pipeline.Required{Order: ops.Ordered}
	required.Require(pipeline.UseAll, nil, names...)
	return required
}

// readingKeys is reading for names that may also be index levels, of a step that reads the labels.
func readingKeys(schema *pipeline.Schema, names ...pipeline.Name) pipeline.Required {
	required := reading(pipeline.Level(0))
	for _, name := range names {
		if resolved, ok := schema.Resolve(name); ok {
			required.Require(pipeline.UseAll, nil, resolved)
		} else {
			required.Add(name, pipeline.Seen{Use: pipeline.UseAll})
		}
	}
	return required
}

// planner writes the arguments of a call that is kept as it is.
type planner struct {
	*interpreter
	name   string
	inputs []*pipeline.Node
	// whole is cleared by an argument that a plan cannot hold, and runsCode is set by one that may be called.
	whole, runsCode bool
}

func (p *planner) arguments(c *call) []pipeline.Parameter {
	var args []pipeline.Parameter
	for _, arg := range slices.Concat(c.positional, c.keywords) {
		args = append(args, pipeline.Parameter{Name: arg.name, Value: p.value(arg.value, 0)})
	}
	for _, v := range c.spread {
		p.value(v, 0)
		p.whole = false
	}
	if p.runsCode {
		p.runUnknown(p.name)
	}
	if !p.whole {
		p.gap("an argument of " + p.name + " is not part of a plan")
		return nil
	}
	return args
}

func (p *planner) value(v value, depth int) *pipeline.Expr {
	if e := p.toExpr(v); e != nil {
		p.whole = p.whole && !e.Has(pipeline.Variable)
		return e
	}
	collection := pipeline.Expr{Form: pipeline.Collection, PyTypes: pipeline.PyOther}
	var parts []value
	switch v := v.(type) {
	case *table:
		if p.refreshView(v).kind == arrayView {
			p.keepIndexType(p.cachedView(v).node)
		}
		n := p.nodeOf(v)
		p.inputs = append(p.inputs, n)
		return resultOf(n, pipeline.PyOther)
	case workingPath:
		return pipeline.Const(path.Clean(string(v)))
	case *connection:
		return pipeline.New(pipeline.Expr{Form: pipeline.Scalar, Name: "sqlite3.connect", Args: []*pipeline.Expr{pipeline.Const(v.path)}, PyTypes: pipeline.PyOther})
	case *sliceValue:
		collection.Form, collection.Name, parts = pipeline.Scalar, "builtins.slice", p.parts(v)
	case *list:
		if values, ok := p.known(v); ok {
			collection.Name, parts = v.kind, values
		}
	case *dict:
		if content := p.entries(v); !content.open {
			collection.Name = "dict"
			for i, key := range content.keys {
				parts = append(parts, key, content.values[i])
			}
		}
	}
	if collection.Name == "" || depth > MaxCallDepth {
		p.reveal(v, p.name)
		p.whole, p.runsCode = false, p.runsCode || p.mayRun(v, 0)
		return scalar.None
	}
	for _, part := range parts {
		collection.Args = append(collection.Args, p.value(part, depth+1))
	}
	return pipeline.New(collection)
}

// mayRun reports whether pandas could call a value, or a part of it.
func (in *interpreter) mayRun(v value, depth int) bool {
	switch v.(type) {
	case *function, *boundFunction, *method, *unknown, *instance, *class, *either:
		return true
	}
	return depth > MaxCallDepth || slices.ContainsFunc(in.parts(v), func(part value) bool { return in.mayRun(part, depth+1) })
}

func (in *interpreter) runsCode(c *call) bool {
	return slices.ContainsFunc(c.values(), func(v value) bool { return in.mayRun(v, 0) })
}

// method adds a step of which only the use of its first input is modelled. Its other tables are read whole.
func (in *interpreter) method(step ops.Method, input *pipeline.Node, c *call) *pipeline.Node {
	p := &planner{interpreter: in, name: step.Name, whole: true}
	if input != nil {
		p.inputs = []*pipeline.Node{input}
	}
	step.Args = p.arguments(c)
	if step.Callable = p.whole; step.Passes {
		step.Given = input.Schema
	}
	for len(step.Reads) < len(p.inputs) {
		step.Reads = append(step.Reads, everything())
	}
	if step.Result == nil && !step.Passes {
		step.Result = pipeline.Unmodelled()
	}
	return in.add(&step, p.inputs...)
}

// opaqueResult is a result of pandas of which nothing is known.
func (in *interpreter) opaqueResult(name string, input *pipeline.Node, reads pipeline.Required, c *call) *table {
	step := ops.Method{Name: name}
	if input != nil {
		step.Reads = []pipeline.Required{reads}
	}
	return in.newTable(view{kind: otherView, node: in.method(step, input, c)})
}

// someRows is a step that picks or reorders rows and leaves the columns as they are.
func (in *interpreter) someRows(name string, input *pipeline.Node, reads pipeline.Required, c *call) *table {
	step := ops.Method{Name: name, Reads: []pipeline.Required{reads}, Passes: true}
	if c.keyword("ignore_index") != nil {
		step.Result = input.Schema.Renumbered()
		step.Result.Index, step.Result.UniqueLabels, step.Result.SortedBy = nil, false, nil
	}
	return in.newTable(viewOf(in.method(step, input, c)))
}

// eachColumn is a step that computes each column from that column alone.
func (in *interpreter) eachColumn(name string, input *pipeline.Node, c *call) *table {
	result := input.Schema.Clone()
	result.Columns, result.Rest, result.SortedBy, result.Index, result.UniqueLabels = nil, pipeline.Type{}, nil, nil, false
	for _, column := range input.Schema.Columns {
		result.Columns = append(result.Columns, &pipeline.Column{Name: column.Name, Unsure: column.Unsure})
	}
	if keepsLabels[name] {
		result.Index = input.Schema.Index
	}
	step := ops.Method{Name: name, Reads: []pipeline.Required{reading(pipeline.Level(0))}, Passes: true, Result: result}
	return in.newTable(viewOf(in.method(step, input, c)))
}

var keepsLabels = words.Of("ffill bfill pad backfill cumsum cumprod cummin cummax diff rank abs round clip fillna replace isna isnull notna notnull astype convert_dtypes infer_objects")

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
func (in *interpreter) unmodelledMethod(t *table, name string, c *call) value {
	v := in.consumeView(t)
	effects := in.effects
	result := in.opaqueResult(name, in.materialize(v), everything(), c)
	if sameShape[name] && v.kind <= seriesView && (name != "merge" || v.kind != seriesView) {
		n := in.cachedView(result).node
		if v.kind == seriesView {
			n.Op.(*ops.Method).Result = pipeline.SeriesOf(pipeline.Type{})
			n.Derive()
		}
		in.set(result.state, viewOf(n))
	}
	inPlace := c.keyword("inplace") != nil && !scalar.Is(c.keyword("inplace"), false) || len(c.spread) > 0
	if inPlace || changing[name] || in.effects != effects && words.In(name, "apply agg aggregate transform pipe") {
		in.change(t, in.opaqueView(v), true)
		if t.labelsOf != nil {
			in.forgetContent(t.labelsOf)
		}
	}
	if name == "sample" || v.kind == otherView && (drawing[name] || isWriter(name)) {
		in.effects++
	}
	if v.kind == otherView || viewing[name] && (!sameShape[name] && name != "rename" || name == "head" || name == "tail" || c.keyword("copy") != nil || name == "copy") {
		result.base = t
	}
	if scalar.Is(c.keyword("inplace"), true) && writingValues[name] {
		return changedInPlace(t)
	}
	return result
}

// finishCall gives the result of a modelled method, or puts it in place of the receiver.
func (in *interpreter) finishCall(t *table, result *table, inPlace, values bool) value {
	if !inPlace {
		return result
	}
	in.change(t, in.consumeView(result), values)
	if v := in.cachedView(t); v.expr != nil && !v.whole() {
		t.used, in.statement.series = false, append(in.statement.series, t)
	}
	if values {
		return changedInPlace(t)
	}
	return scalar.None
}

// changedInPlace is what one of writingValues gives with inplace=True: None in pandas 2, and its table in pandas 3.
func changedInPlace(t *table) value { return &either{values: []value{scalar.None, t}} }

// without is the call less one keyword.
func (c *call) without(name string) *call {
	rest := *c
	rest.keywords = slices.DeleteFunc(slices.Clone(c.keywords), func(arg argument) bool { return arg.name == name })
	return &rest
}

func callWith(values ...value) *call {
	c := &call{}
	for _, v := range values {
		c.positional = append(c.positional, argument{value: v})
	}
	return c
}
