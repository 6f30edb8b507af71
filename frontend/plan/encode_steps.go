package plan

import (
	"maps"
	"slices"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// step returns the operator and the keys of a node.
func (e *encoder) step(n *pipeline.Node) (string, object) {
	switch op := n.Op.(type) {
	case *ops.Read:
		if op.Scan != nil {
			return "scan", e.scan(op)
		}
		return e.reader(op)
	case *ops.Rows:
		return "rows", object{{"columns", declaredJSON(op.Columns)}, {"values", each(op.Values, e.exprs)}}
	case *ops.Param:
		return "table", append(object{{"name", op.Name}}, outsideJSON(op.Schema)...)
	case *ops.Join:
		return "join", e.join(n, op)
	case *ops.Concat:
		return "concat", object{{"inputs", e.references(n.Inputs)}}.flag("repeats", op.Repeats)
	case *ops.Choice:
		return "choice", object{{"inputs", e.references(n.Inputs)}}
	case *ops.Method:
		return e.method(n, op)
	case *ops.Output:
		return e.output(n, op)
	}
	op, fields := e.unary(n)
	return op, append(object{{"input", e.reference(n.Inputs[0])}}, fields...)
}

func columnsJSON(names []pipeline.Name) object { return object{{"columns", namesJSON(names)}} }

func (e *encoder) unary(n *pipeline.Node) (string, object) {
	switch op := n.Op.(type) {
	case *ops.Identity:
		return "copy", nil
	case *ops.Slot:
		return "filter", e.slot(n, op)
	case *ops.Filter:
		return e.filter(op)
	case *ops.Compute:
		return e.compute(op)
	case *ops.Each:
		return "each", object{{"value", e.expr(op.Expr)}}
	case *ops.ToSeries:
		fields := object{{"value", e.expr(op.Expr)}}
		if op.Name != nil {
			fields = fields.with("name", nameJSON(*op.Name))
		}
		return "series", fields
	case *ops.Touch:
		if op.Display {
			panic(unwritable("a display that is allowed to change"))
		}
		present := slices.DeleteFunc(slices.Clone(op.Present), func(name pipeline.Name) bool { return name.IsLevel() || name == pipeline.Values })
		return "touch", object{}.list("columns", namesJSON(present)).list("values", e.exprs(op.Values)).flag("header", op.Header)
	case *ops.Reduce:
		return e.reduce(op)
	case *ops.Select:
		return "select", columnsJSON(op.Names)
	case *ops.Reindex:
		return "reindex", columnsJSON(op.Names)
	case *ops.Drop:
		lacks := slices.ContainsFunc(op.Names, func(name pipeline.Name) bool { return !n.In().MayHave(name) })
		return "drop", columnsJSON(op.Names).flag("missing_ok", op.Lenient || lacks)
	case *ops.Rename:
		return renameJSON(op)
	case *ops.Over:
		return "over", e.over(op)
	case *ops.Pipe:
		return "pipe", object{{"function", e.function(op.Func)}, {"columns", declaredJSON(op.Columns)}}
	case *ops.Sink:
		return "sink", sinkJSON(op)
	case *ops.Copy:
		return "copy", nil
	case *ops.SetIndex:
		return "set_index", columnsJSON(op.Names).unless(!op.Keep, "drop", false)
	case *ops.ResetIndex:
		return "reset_index", object{}.flag("drop", len(op.Names) == 0).list("names", namesJSON(op.Names))
	case *ops.RenameAxis:
		return "rename_axis", object{{"names", namesJSON(op.Names)}}
	case *ops.Sort:
		return "sort", sortJSON(op)
	case *ops.Head:
		return "head", object{{"count", e.expr(op.Count)}}.list("by", namesJSON(op.Keys)).observed(op.Observed)
	case *ops.TopK:
		return op.Title(), object{{"count", e.expr(op.Count)}, {"by", nameJSON(op.Key.Column)}}
	case *ops.DropNulls:
		return "dropna", object{}.unless(!op.All, "how", "all")
	case *ops.Dedupe:
		return "drop_duplicates", object{}.list("by", namesJSON(op.Subset)).unless(op.Keep == "first", "keep", op.Keep)
	case *ops.Aggregate:
		return e.aggregate(op)
	case *ops.GroupApply:
		return "group_apply", e.groupApply(&op.Grouping, op.Func, op.Selected, op.Series)
	case *ops.GroupFilter:
		grouping := op.Grouping
		grouping.Flat = false // it has no effect here
		return "group_filter", groupingJSON(&grouping).with("function", e.function(op.Func))
	case *ops.ValueCounts:
		return "value_counts", nil
	case *ops.Melt:
		return "melt", object{}.list("ids", namesJSON(op.IDs)).list("values", namesJSON(op.Values)).
			with("variable_name", nameJSON(op.Variable)).with("value_name", nameJSON(op.ValueLabel))
	case *ops.Stack:
		return "stack", nil
	case *ops.Unstack:
		return "unstack", e.optional(nil, "fill", op.Fill)
	case *ops.Explode:
		return "explode", object{{"column", nameJSON(op.Column)}}
	case *ops.Pivot:
		fields := object{{"index", namesJSON(op.Index)}, {"columns", nameJSON(op.Columns)}, {"values", nameJSON(op.Values)}}
		return "pivot", e.optional(fields.text("aggregate", op.Function), "fill", op.Fill)
	case *ops.Dummies:
		return "dummies", e.optional(columnsJSON(op.Columns), "dtype", op.Dtype).flag("drop_first", op.DropFirst).flag("nulls", op.NullsToo)
	}
	panic(unwritable("this " + n.Op.Title()))
}

func (e *encoder) filter(op *ops.Filter) (string, object) {
	switch masks := op.Exprs(); {
	case op.Mask().Equal(pipeline.True):
		return "copy", nil
	case len(masks) == 1:
		return "filter", object{{"where", e.expr(masks[0])}}.flag("brackets", op.Brackets)
	default:
		return "filter", object{{"where", e.expr(pipeline.Fn("&", masks...))}}
	}
}

// slot writes a placed filter, after a step for each date format that must be guessed before it.
func (e *encoder) slot(n *pipeline.Node, op *ops.Slot) object {
	var guards, witnesses []any
	for _, repair := range op.Repairs {
		switch repair.Kind {
		case pipeline.KeepAny:
			guard := object{}.list("passing", e.exprs(repair.Exprs))
			if sums := repair.Sums; sums != nil && sums.Keys != nil {
				guard = guard.list("unsorted", e.exprs(sums.Keys))
			} else if sums != nil {
				guard = guard.list("ints", e.exprs(sums.Values)).flag("small", sums.Small)
			}
			guards = append(guards, guard.text("why", repair.Why))
		case pipeline.CheckKinds:
			guards = append(guards, object{{"kinds", e.exprs(repair.Exprs)}}.text("asks", string(repair.Asks)).
				text("why", repair.Why))
		case pipeline.KeepDistinct:
			witness := object{}.list("distinct", e.exprs(repair.Exprs))
			if repair.Leading > 0 {
				witness = object{{"leading", repair.Leading}}
			}
			witnesses = append(witnesses, witness.text("why", repair.Why))
		case pipeline.PinFormat:
			id := e.fresh(guessFormat)
			e.add(id, guessFormat, append(object{{"input", e.reference(n.Inputs[0])}}, e.guess(repair.Exprs[0], repair.Call)...))
			e.formats[repair.Call] = id
		}
	}
	return object{{"where", e.expr(op.Filter)}}.list("guards", guards).list("witnesses", witnesses)
}

func (e *encoder) guess(texts, call *pipeline.Expr) object {
	return e.optional(object{{"value", e.expr(texts)}}, "dayfirst", call.Arg("dayfirst"))
}

func (e *encoder) compute(op *ops.Compute) (string, object) {
	fields := object{{"name", nameJSON(op.Name)}}
	switch x := op.Expr; {
	case x.Is("store"):
		if old := x.Args[2]; !old.IsNull() && !old.Equal(pipeline.Col(op.Name)) {
			panic(unwritable("this masked store"))
		}
		return "compute", fields.with("value", e.expr(x.Args[1])).with("where", e.expr(x.Args[0]))
	case x.Is(pipeline.OnRows):
		call, pinned := pipeline.Unpinned(x.Args[1])
		return "compute", fields.with("value", e.apply(call)).with("only", e.expr(x.Args[0])).unless(!pinned, "dtype", pipeline.PinnedDtype(call))
	}
	return "compute", fields.with("value", e.expr(op.Expr)).flag("last", op.Last)
}

func (e *encoder) reduce(op *ops.Reduce) (string, object) {
	switch {
	case op.Function == guessFormat:
		return guessFormat, e.guess(op.Expr.Args[0], op.Expr)
	case !slices.Contains(reductions, op.Function):
		panic(unwritable("this " + op.Function))
	}
	return "reduce", e.optional(object{{"aggregate", op.Function}}, "value", op.Expr)
}

func renameJSON(op *ops.Rename) (string, object) {
	if name, ok := op.To[pipeline.Values]; ok {
		return "to_frame", object{{"name", nameJSON(name)}}
	}
	olds := slices.Sorted(maps.Keys(op.To))
	if slices.ContainsFunc(olds, func(old pipeline.Name) bool { return !old.IsText() }) {
		return "rename", object{{"columns", each(olds, func(old pipeline.Name) []any { return []any{nameJSON(old), nameJSON(op.To[old])} })}}
	}
	pairs := object{}
	for _, old := range olds {
		pairs = append(pairs, member{string(old), nameJSON(op.To[old])})
	}
	return "rename", object{{"columns", pairs}}
}

func sortJSON(op *ops.Sort) object {
	first := op.Keys[0]
	fields := object{{"by", each(op.Keys, func(key pipeline.SortKey) any { return nameJSON(key.Column) })}}
	if slices.ContainsFunc(op.Keys, func(key pipeline.SortKey) bool { return key.NullsFirst != first.NullsFirst }) {
		panic(unwritable("a sort with nulls at both ends"))
	}
	if slices.ContainsFunc(op.Keys, func(key pipeline.SortKey) bool { return key.Descending != first.Descending }) {
		fields = fields.with("descending", each(op.Keys, func(key pipeline.SortKey) bool { return key.Descending }))
	} else {
		fields = fields.flag("descending", first.Descending)
	}
	return fields.flag("nulls_first", first.NullsFirst).flag("stable", op.Stable).flag("any_ties", op.AnyTies)
}

func (e *encoder) join(n *pipeline.Node, op *ops.Join) object {
	fields := object{{"left", e.reference(n.Inputs[pipeline.Left])}, {"right", e.reference(n.Inputs[pipeline.Right])}}.unless(op.How == "inner", "how", op.How)
	left, right := op.Keys[pipeline.Left], op.Keys[pipeline.Right]
	onLevels := slices.ContainsFunc(left, pipeline.Name.IsLevel)
	switch {
	case op.KeepsLabels:
		fields = fields.unless(onLevels, "left_on", namesJSON(left)).flag("keep_labels", true)
	case op.Natural || op.How == "cross":
	case onLevels || slices.ContainsFunc(right, pipeline.Name.IsLevel):
		panic(unwritable("a merge on the index"))
	case slices.Equal(left, right):
		fields = fields.with("on", namesJSON(left))
	default:
		fields = fields.with("left_on", namesJSON(left)).with("right_on", namesJSON(right))
	}
	return fields.unless(op.Suffixes == defaultSuffixes(op.KeepsLabels), "suffixes", each(op.Suffixes[:], same)).flag("sort", op.Sort).
		unless(op.Indicator == "", "indicator", nameJSON(op.Indicator)).text("validate", op.Validate).
		flag("keep_order", op.Avoids&pipeline.Reordering != 0).flag("empty_ok", op.Avoids&pipeline.UntypedKeys != 0)
}

func groupingJSON(g *pipeline.Grouping) object {
	return object{{"by", namesJSON(g.Keys)}}.unless(!g.Unsorted, "sort", false).unless(!g.KeepsNulls, "dropna", false).
		unless(!g.Flat, "as_index", false).observed(g.Observed)
}

func (o object) observed(observed *bool) object {
	if observed == nil {
		return o
	}
	return o.with("observed", *observed)
}

func (e *encoder) groupApply(g *pipeline.Grouping, f *pipeline.Func, selected []pipeline.Name, series bool) object {
	fields := groupingJSON(g).with("function", e.function(f))
	if series {
		return fields.with("column", nameJSON(selected[0]))
	}
	return fields.list("columns", namesJSON(selected))
}

func (e *encoder) aggregate(op *ops.Aggregate) (string, object) {
	output := func(name pipeline.Name, a pipeline.Aggregation) object {
		fields := object{{"name", nameJSON(name)}}.unless(a.Input == "", "column", nameJSON(a.Input))
		if a.Func != nil {
			return fields.with("function", e.function(a.Func))
		}
		if !pipeline.OfGroups.Takes(a.Function) {
			panic(unwritable("the aggregate " + a.Function))
		}
		return fields.with("aggregate", a.Function)
	}
	fields := groupingJSON(&op.Grouping)
	switch {
	case op.Rest != "" && (len(op.Outputs) > 0 || op.Selected != nil), op.Rest == "" && len(op.Outputs) == 0:
		panic(unwritable("this grouping"))
	case op.Rest != "":
		return "aggregate", fields.with("all", op.Rest)
	case op.Method == "apply" && op.Outputs[0].Func != nil && op.Outputs[0].Input != "":
		return "group_apply", e.groupApply(&op.Grouping, op.Outputs[0].Func, []pipeline.Name{op.Outputs[0].Input}, true)
	case op.Method == "apply" && op.Outputs[0].Func != nil:
		return "group_apply", e.groupApply(&op.Grouping, op.Outputs[0].Func, op.Selected, false)
	case op.SeriesName != nil:
		return "aggregate", fields.with("series", output(*op.SeriesName, op.Outputs[0]))
	}
	return "aggregate", fields.with("columns", each(op.Outputs, func(a pipeline.Aggregation) object { return output(a.Name, a) })).
		flag("together", op.Together()).flag("any_order", op.AnyOrder)
}

// parameters adds "args" and "options".
func (e *encoder) parameters(fields object, parameters []pipeline.Parameter) object {
	var args []any
	var options object
	for _, parameter := range parameters {
		if parameter.Name == "" {
			args = append(args, e.expr(parameter.Value))
		} else {
			options = append(options, member{parameter.Name, e.expr(parameter.Value)})
		}
	}
	return fields.list("args", args).unless(options == nil, "options", options)
}

func (e *encoder) reader(op *ops.Read) (string, object) {
	first := slices.IndexFunc(op.Args, func(p pipeline.Parameter) bool {
		return slices.Contains([]string{"", "filepath_or_buffer", "io", "path", "sql"}, p.Name)
	})
	if first < 0 {
		panic(unwritable("the arguments of this " + op.Function))
	}
	source, rest := op.Args[first].Value, slices.Delete(slices.Clone(op.Args), first, first+1)
	fields := object{{"path", e.expr(source)}}.unless(op.Function == functionFor("read_", source), "reader", op.Function)
	if op.SQL() {
		query, isText := source.Text()
		at := slices.IndexFunc(rest, func(p pipeline.Parameter) bool { return p.Value.Form == pipeline.Scalar && p.Value.Name == connect })
		if !isText || at < 0 || len(rest[at].Value.Args) != 1 || rest[at].Value.Args[0].PyTypes != pipeline.PyText || !rest[at].Value.Args[0].Literal() {
			panic(unwritable("this query or its connection"))
		}
		fields = object{{"query", query}, {"database", rest[at].Value.Args[0].Value}}.unless(op.Function == "read_sql", "reader", op.Function)
		rest = slices.Delete(rest, at, at+1)
	}
	fields = e.optional(e.parameters(fields, rest), "where", op.Filter)
	labels := each(op.Columns, func(name pipeline.Name) any {
		if name == "" {
			return ""
		}
		return nameJSON(name)
	})
	if op.Except {
		fields = fields.list("skip", labels)
	} else {
		fields = fields.list("keep", labels).flag("missing_ok", op.Columns != nil && op.MayLack)
	}
	fields = fields.flag("unchecked", op.Unchecked && op.ChecksLines && op.Columns != nil)
	table, _ := op.Described.(*catalog.Table)
	if table == nil && op.Columns == nil {
		fields = fields.text("irregular", op.NoPruning) // perhaps the file was there, and could not be described
	}
	return "read", append(fields, tableJSON(table, hasSchema(op.Function))...)
}

func (e *encoder) method(n *pipeline.Node, op *ops.Method) (string, object) {
	if !op.Callable {
		panic(unwritable(op.Name))
	}
	name, fields := "function", object{}
	if !isLibraryFunction(op.Name) {
		name, fields = "method", fields.with("input", e.reference(n.Inputs[0]))
	}
	fields = e.parameters(fields.with("name", op.Name), op.Args)
	switch {
	case e.values[n.ID]:
		return name, fields.with("gives", "value")
	case n.Schema.Series && (e.tables[n.ID] || !isMethodOfOpaque(n)):
		return name, fields.with("gives", "series")
	case e.tables[n.ID]:
		return name, fields.with("gives", "frame")
	}
	return name, fields
}

func (e *encoder) output(n *pipeline.Node, op *ops.Output) (string, object) {
	switch {
	case !op.Callable:
		panic(unwritable(op.Name))
	case op.Name == "call":
		return "evaluate", object{{"value", e.expr(op.Args[0].Value)}}
	case op.Name == "print" || op.Name == "display":
		fields := e.parameters(nil, op.Args)
		if len(fields) == 0 || fields[0].key != "args" {
			fields = append(object{{"args", []any{}}}, fields...)
		}
		return op.Name, fields
	case !isWriter(op.Name) || e.read[n.ID]:
		return e.method(n, &ops.Method{Name: op.Name, Args: op.Args, Callable: true})
	}
	fields, rest := object{{"input", e.reference(n.Inputs[0])}}, op.Args
	var file *pipeline.Expr
	if len(rest) > 0 && rest[0].Name == "" {
		file, rest = rest[0].Value, rest[1:]
	}
	return "write", e.parameters(e.optional(fields, "path", file).unless(op.Name == functionFor("to_", file), "writer", op.Name), rest)
}

// isMethodOfOpaque reports whether a step calls methods of what unknown code gave. A plan that is read takes that
// for a frame where the script's own plan does not, so neither says what such a call gives unless a step needs it.
func isMethodOfOpaque(n *pipeline.Node) bool {
	method, isMethod := n.Op.(*ops.Method)
	if isMethod && !method.Callable {
		return true
	}
	_, isSlot := n.Op.(*ops.Slot)
	return (isMethod || isSlot) && len(n.Inputs) > 0 && isMethodOfOpaque(n.Inputs[0])
}
