package emit

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// maxInserted stays below the 100 columns set in place at which pandas warns of a fragmented frame.
const maxInserted = 50

// pandasStep writes a step over the variables of its inputs, and names its result.
func (w *writer) pandasStep(n *pipeline.Node) []string {
	w.at = n
	inputs, target := mapped(n.Inputs, w.name), ""
	_, sinks := n.Op.(*ops.Sink)
	if _, shows := n.Op.(*ops.Output); !shows && !sinks || len(w.users[n.ID]) > 0 {
		target = w.target(n)
	}
	lines := w.statements(n, inputs, target)
	w.names[n.ID] = target
	return lines
}

// statements writes a step in pandas.
func (w *writer) statements(n *pipeline.Node, inputs []string, target string) (lines []string) {
	p := w.printer(n, append(inputs, "None")[0])
	defer p.finish()
	if n.Guarded {
		w.refuse("the script catches the errors of this step")
	}
	switch op := n.Op.(type) {
	case *ops.Read:
		lines = p.read(op, target)
	case *ops.Rows, *ops.Pipe, *ops.Over:
		lines = []string{target + " = " + p.sqlStep()}
	case *ops.Sink:
		lines = []string{p.sink(op, "["+p.Frame+"]", p.sinkPath(op))}
	case *ops.Slot:
		lines = slices.Concat(p.guessFormats(op), p.slot(op, target))
	case *ops.Compute:
		lines = p.compute(op, target)
	case *ops.Reduce:
		if op.Function == guessFormat {
			lines = p.GuessFormat(&pipeline.Repair{Exprs: op.Expr.Args[:1], Call: op.Expr}, target)
		} else {
			lines = []string{target + " = " + p.reduce(op)}
		}
	case *ops.Output:
		lines = p.output(op, target)
	default:
		lines = []string{target + " = " + p.value(inputs)}
	}
	switch n.Op.(type) {
	case *ops.Read, *ops.Join, *ops.Concat, *ops.Melt:
		w.inserted[n.ID] = 0
	}
	lines, w.pending = slices.Concat(w.pending, lines), nil
	if _, err := python.Parse("step.py", []byte(strings.Join(lines, "\n"))); err != nil && p.Err == nil {
		w.refuse("Python could not read it (" + err.Error() + ")")
	}
	return lines
}

// guessFormat is the Reduce by which a JSON plan pins the format of a to_datetime call.
const guessFormat = "guess_format"

// value writes a step that is one expression.
func (p printer) value(inputs []string) string {
	frame := p.Frame
	switch op := p.n.Op.(type) {
	case *ops.Filter:
		if op.Brackets {
			return frame + "[" + p.code(op.Mask()) + "]"
		}
		return p.filtered(op.Mask())
	case *ops.DropNulls:
		return call(frame+".dropna", option(op.All, "how", `"all"`)...)
	case *ops.Each:
		return p.code(op.Expr)
	case *ops.ToSeries:
		return p.toSeries(op)
	case *ops.Select:
		return bracketed(frame+"[[", p.Labels(op.Names), "]]")
	case *ops.Drop:
		lenient := op.Lenient || slices.ContainsFunc(op.Names, func(name pipeline.Name) bool { return !p.Schema.MayHave(name) })
		return call(frame+".drop", append([]string{"columns=" + p.list(op.Names)}, option(lenient, "errors", `"ignore"`)...)...)
	case *ops.Rename:
		return p.rename(op)
	case *ops.Reindex:
		return call(frame+".reindex", "columns="+p.list(op.Names))
	case *ops.SetIndex:
		return call(frame+".set_index", append([]string{p.keys(op.Names)}, option(op.Keep, "drop", "False")...)...)
	case *ops.ResetIndex:
		return p.resetIndex(op)
	case *ops.RenameAxis:
		return frame + ".rename_axis([" + strings.Join(mapped(op.Names, p.axisName), ", ") + "])"
	case *ops.Sort:
		return p.sort(op)
	case *ops.Head:
		if len(op.Keys) > 0 {
			frame = p.groupby(&pipeline.Grouping{Keys: op.Keys, Observed: op.Observed})
		}
		return frame + ".head(" + p.code(op.Count) + ")"
	case *ops.TopK:
		return p.topK(op, p.code(op.Count))
	case *ops.Dedupe:
		return p.dedupe(op)
	case *ops.Join:
		args := append([]string{inputs[pipeline.Right]}, p.mergeArguments(op)...)
		if op.Avoids != 0 {
			return call(p.w.mergeHelper(op), append([]string{frame}, args...)...)
		}
		return call(frame+".merge", args...)
	case *ops.Concat:
		if op.Repeats {
			p.w.refuse("the number of tables is known only to the running script")
		}
		return bracketed(p.Name("pandas.concat")+"([", inputs, "])")
	case *ops.Aggregate:
		return p.aggregate(op)
	case *ops.GroupApply:
		return p.selected(&op.Grouping, op.Selected, op.Series) + ".apply(" + function(op.Func) + ")"
	case *ops.GroupFilter:
		return p.groupby(&op.Grouping) + ".filter(" + function(op.Func) + ")"
	case *ops.ValueCounts:
		return frame + ".value_counts()"
	case *ops.Method:
		if op.Callable {
			return p.method(op.Name, op.Args)
		}
		p.w.refuse("a plan cannot hold " + op.Name)
	case *ops.Param:
		p.w.refuse("the table " + op.Name + " comes from outside the plan")
	case *ops.Choice:
		p.w.refuse("only the running script knows which branch it takes")
	default:
		return p.reshape()
	}
	return "None"
}

func (p printer) reshape() string {
	frame := p.Frame
	fill := func(value *pipeline.Expr) []string {
		if value == nil {
			return nil
		}
		return []string{"fill_value=" + p.code(value)}
	}
	switch op := p.n.Op.(type) {
	case *ops.Melt:
		return call(frame+".melt", slices.Concat(
			option(len(op.IDs) > 0, "id_vars", p.list(op.IDs)), option(op.Values != nil, "value_vars", p.list(op.Values)),
			[]string{"var_name=" + p.Label(op.Variable), "value_name=" + p.Label(op.ValueLabel)})...)
	case *ops.Stack:
		return frame + ".stack()"
	case *ops.Unstack:
		return call(frame+".unstack", fill(op.Fill)...)
	case *ops.Explode:
		if op.Column == pipeline.Values {
			return frame + ".explode()"
		}
		return frame + ".explode(" + p.Label(op.Column) + ")"
	case *ops.Pivot:
		args := []string{"index=" + p.keys(op.Index), "columns=" + p.Label(op.Columns), "values=" + p.Label(op.Values)}
		return call(frame+"."+op.Title(), slices.Concat(args, option(op.Function != "", "aggfunc", p.Text(op.Function)), fill(op.Fill))...)
	case *ops.Dummies:
		args := slices.Concat([]string{frame, "columns=" + p.list(op.Columns)}, option(op.DropFirst, "drop_first", "True"), option(op.NullsToo, "dummy_na", "True"))
		if op.Dtype != nil {
			args = append(args, "dtype="+p.code(op.Dtype))
		}
		return call(p.Name("pandas.get_dummies"), args...)
	}
	p.w.refuse(p.n.Op.Title() + " has no pandas form")
	return "None"
}

func (p printer) filtered(mask *pipeline.Expr) string {
	switch {
	case mask.Fixed():
		return p.Frame + "[" + p.series(mask) + "]"
	case len(p.n.Inputs) > 0 && (mask.Form == pipeline.Apply || mask.Form == pipeline.ColumnRef || ops.MayPickColumns(mask, p.n.Inputs[0])):
		// With no rows, as in a partition, the mask may not be bool. Plain brackets would take it for a list of columns.
		return p.Frame + ".loc[" + p.code(mask) + "]"
	case mask.Is("&"), mask.Is("|"):
		return p.Frame + "[" + joined(p.Terms(mask), mask.Name) + "]"
	}
	return p.Frame + "[" + p.code(mask) + "]"
}

// guessFormats writes the guesses that a slot makes before it drops the rows that decide them.
func (p printer) guessFormats(slot *ops.Slot) (lines []string) {
	for _, repair := range slot.Repairs {
		if repair.Kind != pipeline.PinFormat {
			continue
		}
		if pinned := p.w.pinned(repair.Node, repair.Call); p.w.formats[pinned] == "" {
			p.w.formats[pinned] = p.w.fresh("date_format")
			lines = append(lines, p.GuessFormat(repair, p.w.formats[pinned])...)
		}
	}
	return lines
}

// reasons says why a slot keeps more rows than its filter does.
func reasons(slot *ops.Slot) (comments []string) {
	for _, repair := range slot.Repairs {
		if text := comment("Some other rows may stay, since " + repair.Why + "."); repair.Why != "" && repair.Kind != pipeline.PinFormat && !slices.Contains(comments, text) {
			comments = append(comments, text)
		}
	}
	return comments
}

func (p printer) slotMask(slot *ops.Slot) string {
	if slot.Filter.Fixed() && slot.HasNoWitness() {
		return p.series(slot.Filter)
	}
	return joined(p.SlotMask(slot))
}

func (p printer) slot(slot *ops.Slot, target string) []string {
	mask := p.slotMask(slot)
	if !guarded(slot) {
		return append(reasons(slot), target+" = "+p.ifOfKinds(slot, p.Frame+"["+mask+"]", p.Frame))
	}
	if strings.Contains(mask, "\n") {
		mask = "(" + mask + ")"
	}
	keep := p.w.fresh("keep")
	delete(p.w.taken, keep)
	return append(reasons(slot), keep+" = "+p.ifOfKinds(slot, mask, "None"), target+" = "+p.Frame+"["+keep+"] if "+p.WholeGuard(slot, keep)+" else "+p.Frame)
}

// ifOfKinds writes code that is evaluated only if the columns of a slot's mask are of their guessed kinds.
func (p printer) ifOfKinds(slot *ops.Slot, code, otherwise string) string {
	if kinds := p.KindConditions(slot); kinds != nil {
		return code + " if " + strings.Join(kinds, " and ") + " else " + otherwise
	}
	return code
}

func guarded(slot *ops.Slot) bool {
	return slices.ContainsFunc(slot.Repairs, func(repair *pipeline.Repair) bool { return repair.Kind == pipeline.KeepAny })
}

func (p printer) compute(op *ops.Compute, target string) []string {
	value := op.Expr
	stores := value.Is("store")
	switch {
	case p.Schema.Series && op.Name == pipeline.Values && !stores:
		return []string{target + " = " + p.toSeries(&ops.ToSeries{Expr: value, Name: p.Schema.SeriesName})}
	case op.Last:
		rest := p.Frame + ".drop(columns=[" + p.Label(op.Name) + `], errors="ignore")`
		if op.Name.IsText() && op.Name != "self" {
			return []string{target + " = " + call(rest+".assign", p.named(string(op.Name), p.code(op.Expr)))}
		}
		moved := p.w.fresh("column")
		return []string{moved + " = " + p.code(op.Expr), target + " = " + rest, target + "[" + p.Label(op.Name) + "] = " + moved}
	}
	source := p.w.source(p.n.Inputs[0])
	count, owned := p.w.inserted[source.ID]
	owned = owned && count < maxInserted && target == p.Frame && len(p.w.users[source.ID]) == 1
	var lines []string
	switch p.w.inserted[p.n.ID] = 1; {
	case owned:
		p.w.inserted[p.n.ID] += count
	case !stores && op.Name.IsText() && op.Name != "self" && op.Name != "":
		return []string{target + " = " + call(p.Frame+".assign", p.named(string(op.Name), p.code(op.Expr)))}
	default:
		// Unlike copy, assign does not join the frame's blocks, which a later sum may see.
		lines = []string{target + " = " + p.Frame + map[bool]string{false: ".assign()", true: ".copy()"}[p.n.In().Series]}
	}
	p.Frame = target
	switch {
	case !stores:
		return append(lines, target+"["+p.Label(op.Name)+"] = "+p.code(op.Expr))
	case op.Name == pipeline.Values:
		return append(lines, target+".loc["+p.code(value.Args[0])+"] = "+p.code(value.Args[1]))
	case !value.Args[2].Fixed() && !value.Args[2].Equal(pipeline.Col(op.Name)), value.Args[2].Fixed() && !value.Args[2].IsNull():
		p.w.refuse("a masked store must start from its own column")
	}
	return append(lines, target+".loc["+p.code(value.Args[0])+", "+p.Label(op.Name)+"] = "+p.code(value.Args[1]))
}

func (p printer) toSeries(op *ops.ToSeries) string {
	name, bare := op.Expr.Column()
	// With no rows, apply(axis=1) may give a frame, which takes no name.
	unnamed := op.Name == nil || *op.Name == "" && op.Expr.Form == pipeline.Apply && op.Expr.OfRows()
	if unnamed || bare && (name == *op.Name || name == pipeline.Values && p.Schema.SeriesName != nil && *p.Schema.SeriesName == *op.Name) {
		return p.series(op.Expr)
	}
	return p.series(op.Expr) + ".rename(" + p.axisName(*op.Name) + ")"
}

func (p printer) rename(op *ops.Rename) string {
	if name, ok := op.To[pipeline.Values]; ok {
		return p.Frame + ".to_frame(" + p.Label(name) + ")"
	}
	if p.Schema.Series {
		p.w.refuse("the name of the Series is not known")
	}
	pairs := mapped(slices.Sorted(maps.Keys(op.To)), func(from pipeline.Name) string { return p.Label(from) + ": " + p.Label(op.To[from]) })
	return bracketed(p.Frame+".rename(columns={", pairs, "})")
}

func (p printer) resetIndex(op *ops.ResetIndex) string {
	switch natural, known := ops.LevelNames(p.Schema); {
	case len(op.Names) == 0:
		return p.Frame + ".reset_index(drop=True)"
	case known && slices.Equal(natural, op.Names) || p.Schema.Series:
		return p.Frame + ".reset_index()"
	}
	return call(p.Frame+".reset_index", "names="+p.list(op.Names))
}

func sortColumns(keys []pipeline.SortKey) []pipeline.Name {
	return mapped(keys, func(key pipeline.SortKey) pipeline.Name { return key.Column })
}

func mixesNullPlaces(keys []pipeline.SortKey) bool {
	return slices.ContainsFunc(keys, func(key pipeline.SortKey) bool { return key.NullsFirst != keys[0].NullsFirst })
}

// directions writes the arguments of a sort that say which way it goes.
func directions(keys []pipeline.SortKey) []string {
	each := mapped(keys, func(key pipeline.SortKey) string { return pyBool(!key.Descending) })
	ascending := "[" + strings.Join(each, ", ") + "]"
	if !slices.Contains(each, "True") {
		ascending = "False"
	}
	return slices.Concat(option(slices.Contains(each, "False"), "ascending", ascending), option(keys[0].NullsFirst, "na_position", `"first"`))
}

func (p printer) sort(op *ops.Sort) string {
	names := sortColumns(op.Keys)
	if mixesNullPlaces(op.Keys) {
		// pandas has one na_position for all keys, so each gets a stable sort of its own.
		sorted := p.Frame
		for _, key := range slices.Backward(op.Keys) {
			sorted = call(sorted+".sort_values", slices.Concat([]string{p.Label(key.Column), `kind="stable"`}, directions([]pipeline.SortKey{key}))...)
		}
		return sorted
	}
	options := slices.Concat(directions(op.Keys), option(op.Stable, "kind", `"stable"`))
	switch levels := levelsOf(names); {
	case levels == positions(max(len(p.Schema.Index), 1)):
		return call(p.Frame+".sort_index", options...)
	case levels != "" && p.Schema.Series:
		return call(p.Frame+".sort_index", append([]string{"level=" + levels, "sort_remaining=False"}, options...)...)
	case len(names) == 1 && names[0] == pipeline.Values:
		return call(p.Frame+".sort_values", options...)
	}
	return call(p.Frame+".sort_values", append([]string{p.keys(names)}, options...)...)
}

// levelsOf writes the list of the levels that names stand for, or "" if some are columns.
func levelsOf(names []pipeline.Name) string {
	var numbers []string
	for _, name := range names {
		level, ok := name.Level()
		if !ok {
			return ""
		}
		numbers = append(numbers, strconv.Itoa(level))
	}
	return "[" + strings.Join(numbers, ", ") + "]"
}

// positions writes the list of the first count levels.
func positions(count int) string {
	levels := make([]pipeline.Name, count)
	for i := range levels {
		levels[i] = pipeline.Level(i)
	}
	return levelsOf(levels)
}

func (p printer) topK(op *ops.TopK, count string) string {
	if op.Key.Column == pipeline.Values {
		return call(p.Frame+"."+op.Title(), count)
	}
	return call(p.Frame+"."+op.Title(), count, p.Label(op.Key.Column))
}

func (p printer) dedupe(op *ops.Dedupe) string {
	var args []string
	if op.Subset != nil && !p.Schema.Series {
		args = append(args, p.list(op.Subset))
	}
	return call(p.Frame+".drop_duplicates", slices.Concat(args, option(op.Keep == "last", "keep", `"last"`), option(op.Keep == "none", "keep", "False"))...)
}

func (p printer) mergeArguments(op *ops.Join) []string {
	args := option(op.How != "inner", "how", p.Text(op.How))
	keys := func(side int) string {
		other := printer{&pycode.Printer{Schema: p.n.Inputs[side].Schema}, p.w, p.n}
		defer other.finish()
		return other.keys(op.Keys[side])
	}
	switch {
	case op.Natural || op.How == "cross":
	case op.KeepsLabels && levelsOf(op.Keys[pipeline.Left]) == positions(max(len(p.Schema.Index), 1)):
		// DataFrame.join makes this call, but no spelling of its suffixes is quiet in both pandas 2.3 and 3.1.
		args = append(args, "left_index=True", "right_index=True")
	case op.KeepsLabels:
		args = append(args, "left_on="+keys(pipeline.Left), "right_index=True")
	case keys(pipeline.Left) == keys(pipeline.Right):
		args = append(args, "on="+keys(pipeline.Left))
	default:
		args = append(args, "left_on="+keys(pipeline.Left), "right_on="+keys(pipeline.Right))
	}
	indicator := "True"
	if op.Indicator != "_merge" {
		indicator = p.Text(string(op.Indicator))
	}
	return slices.Concat(args,
		option(op.Suffixes != [2]string{"_x", "_y"}, "suffixes", "("+p.Text(op.Suffixes[0])+", "+p.Text(op.Suffixes[1])+")"),
		option(op.Sort, "sort", "True"), option(op.Indicator != "", "indicator", indicator), option(op.Validate != "", "validate", p.Text(op.Validate)))
}
