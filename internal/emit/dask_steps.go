package emit

import (
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// distribute writes a step on partitions, or returns why it needs all rows in one place.
func (d *daskWriter) distribute(n *pipeline.Node) (why string) {
	if op, ok := n.Op.(*ops.Aggregate); ok {
		if outputs, ok := builtinOutputs(n, op); ok && d.aggregate(n, op, outputs) {
			return ""
		}
	}
	if showsLevels(n, d.requirements[n.ID]) {
		return "a later step sees the levels of its labels"
	}
	if _, reduces := n.Op.(*ops.Reduce); !reduces && d.keepsDigits() && mayRound(n) {
		return "other rows decide the last digits of its sums"
	}
	switch op := n.Op.(type) {
	case *ops.Join:
		return d.join(n, op)
	case *ops.Concat:
		if op.Repeats {
			return "the number of tables is not known"
		}
		d.define(n, n, call(d.table(n.Inputs[0])+".concat", mapped(n.Inputs[1:], d.table)...), false)
	case *ops.Aggregate:
		return d.groups(n, &op.Grouping)
	case *ops.GroupApply:
		return d.groups(n, &op.Grouping)
	case *ops.GroupFilter:
		return d.withinGroups(n, op.Keys)
	case *ops.Over:
		if op.Keys == nil {
			return "its window has no partitions"
		}
		return d.withinGroups(n, op.Keys)
	case *ops.Pipe:
		return op.Func.Name + " takes the whole table"
	case *ops.Dedupe:
		return d.withinGroups(n, op.Subset)
	case *ops.Head:
		if len(op.Keys) > 0 {
			return d.withinGroups(n, op.Keys)
		}
		return d.first(n, op.Count, func(p printer, _ int64) string { return p.value(nil) })
	case *ops.TopK:
		// With one row to spare, pandas takes the path that it takes on a large table.
		return d.first(n, op.Count, func(p printer, count int64) string { return p.topK(op, p.code(pipeline.Const(count+1))) })
	case *ops.Sort:
		return d.sort(n, op)
	case *ops.Reduce:
		return d.reduce(n, op)
	case *ops.Slot:
		return d.slot(n, op)
	case *ops.Pivot, *ops.Unstack:
		return "its columns come from the rows"
	case *ops.ValueCounts:
		return "all values decide the order of equal counts"
	case *ops.Method, *ops.Choice:
		return n.Op.Title() + " has no distributed form"
	default:
		if len(n.Inputs) != 1 {
			return n.Op.Title() + " has no distributed form"
		}
		return d.rowLocal(n)
	}
	return ""
}

func mayRound(n *pipeline.Node) bool {
	return slices.ContainsFunc(n.Op.Hazards(n, everything()), func(h pipeline.Hazard) bool {
		return h.Property == pipeline.Rounding
	})
}

func renumbers(n *pipeline.Node) bool {
	switch n.Op.(type) {
	case *ops.ResetIndex, *ops.Melt:
		return true
	}
	return false
}

// rowDivision is divide, with what the rest of the plan sees.
func (d *daskWriter) rowDivision(n *pipeline.Node) division {
	if _, melts := n.Op.(*ops.Melt); melts && (d.ordered(n) || d.keepLabels(n) != nil) {
		return division{Why: "the order of its rows is seen, and goes column by column"}
	}
	return divide(n)
}

// rowLocal writes a step, and as many of the next as can share its function.
func (d *daskWriter) rowLocal(n *pipeline.Node) (why string) {
	how := d.rowDivision(n)
	if how.Why != "" {
		return how.Why
	}
	d.guessFormats(n, nil)
	if how.Keys != nil {
		return d.withinGroups(n, how.Keys)
	}
	steps := []*pipeline.Node{n}
	for next := d.follower(steps, how.Settle); next != nil; next = d.follower(steps, how.Settle) {
		steps, d.done[next.ID] = append(steps, next), true
	}
	last := steps[len(steps)-1]
	args := slices.Concat(d.partitionFunction(steps, d.inPandas), d.newMeta(n, last.Schema), option(how.Settle, "settle", "True"))
	code := call(d.table(n.Inputs[0])+".map_partitions", args...)
	if renumbers(last) {
		code = call(code+".renumber", d.keepLabels(last)...)
	}
	d.define(n, last, code, slices.ContainsFunc(steps, func(step *pipeline.Node) bool { return len(step.Funcs()) > 0 }))
	return ""
}

// follower returns the next step if it can join a function on partitions. After a step that must be
// settled, only columns that do not depend on it can.
func (d *daskWriter) follower(steps []*pipeline.Node, settles bool) *pipeline.Node {
	last := steps[len(steps)-1]
	at := slices.Index(d.steps, last) + 1
	if len(d.users[last.ID]) != 1 || renumbers(last) || d.steps[at] != d.users[last.ID][0] {
		return nil
	}
	next := d.steps[at]
	if len(next.Inputs) != 1 || d.source(next.Inputs[0]) != last || next.Guarded || d.support.before(next) != nil ||
		d.keepsDigits() && mayRound(next) || showsLevels(next, d.requirements[next.ID]) ||
		slices.ContainsFunc(references(next), func(part *pipeline.Expr) bool { return d.onlySpread(part.Node) }) {
		return nil
	}
	switch op := next.Op.(type) {
	case *ops.Compute, *ops.Filter, *ops.ToSeries, *ops.Each, *ops.Select, *ops.Drop, *ops.Rename,
		*ops.Reindex, *ops.SetIndex, *ops.ResetIndex, *ops.RenameAxis, *ops.Melt, *ops.DropNulls:
	case *ops.Slot:
		if len(op.Repairs) > 0 {
			return nil
		}
	default:
		return nil
	}
	how := d.rowDivision(next)
	if e, _ := mainExpr(next); how.Why != "" || how.Keys != nil || how.Settle && !settles || e != nil && guessedCalls(e, next.Inputs[0]) != nil {
		return nil
	}
	if settles && !independentColumns(append(slices.Clip(steps), next)) {
		return nil
	}
	return next
}

// independentColumns reports whether all steps compute columns, and the last uses none of the others'.
func independentColumns(steps []*pipeline.Node) bool {
	last := steps[len(steps)-1]
	if _, ok := last.Op.(*ops.Compute); !ok {
		return false
	}
	var required pipeline.Required
	pipeline.ListOf(last.Op.Exprs()...).Observe(last.In(), pipeline.Seen{}, last, &required)
	return !slices.ContainsFunc(steps[:len(steps)-1], func(step *pipeline.Node) bool {
		compute, ok := step.Op.(*ops.Compute)
		return !ok || required.Of(compute.Name).Use != 0
	})
}

// guessFormats has the formats of a step's dates, and those that repairs name, guessed from the table's first date.
func (d *daskWriter) guessFormats(n *pipeline.Node, repairs []*pipeline.Repair) {
	if e, _ := mainExpr(n); e != nil {
		for _, call := range guessedCalls(e, n.Inputs[0]) {
			repairs = append(slices.Clip(repairs), &pipeline.Repair{Kind: pipeline.PinFormat, Node: n, Call: call, Exprs: call.Args[:1]})
		}
	}
	for _, repair := range repairs {
		if repair.Kind == pipeline.PinFormat && d.formats[d.pinned(repair.Node, repair.Call)] == "" {
			variable := d.fresh("date_format")
			if name := d.spread[d.source(n.Inputs[0]).ID]; name != "" {
				d.add(name + " = " + name + ".persist()")
			}
			d.guessFormat(n, repair, variable)
			d.formats[d.pinned(repair.Node, repair.Call)] = variable
		}
	}
}

func (d *daskWriter) guessFormat(n *pipeline.Node, repair *pipeline.Repair, variable string) {
	blanks := mapped(append(slices.Clone(pipeline.NotATime), "now", "today"), func(word string) *pipeline.Expr { return pipeline.Const(word) })
	dated := pipeline.And(pipeline.Fn("notna", repair.Exprs[0]), pipeline.Not(pipeline.Fn("isin", repair.Exprs[0], pipeline.ListOf(blanks...))))
	args := d.partitionFunction([]*pipeline.Node{n}, func(n *pipeline.Node, rows string) []string {
		return []string{rows + " = " + d.printer(n, rows).filtered(dated) + ".head(1)"}
	})
	first := d.fresh("first_dates")
	d.add(first + " = " + call(d.table(n.Inputs[0])+".map_partitions", args...) + ".compute()")
	p := d.printer(n, first)
	d.add(p.GuessFormat(repair, variable)...)
	p.finish()
}

// slot writes a placed filter. Each partition may keep witnesses of its own, but a guard holds for the whole table.
func (d *daskWriter) slot(n *pipeline.Node, op *ops.Slot) (why string) {
	how := divide(n)
	for _, repair := range op.Repairs {
		if slices.ContainsFunc(repair.Exprs, func(e *pipeline.Expr) bool { return divideMask(e, n.Inputs[0]).Why != "" && !plain(e, n.Inputs[0]) }) {
			how.Why = "other rows decide which rows it must keep"
		}
		if repair.Asks != pipeline.OfItsKind {
			how.Why = "its guard looks at a whole column"
		}
	}
	if how.Why != "" {
		return how.Why
	}
	d.guessFormats(n, op.Repairs)
	if !guarded(op) {
		return d.rowLocal(n)
	}
	input := d.table(n.Inputs[0])
	args := d.partitionFunction([]*pipeline.Node{n}, func(n *pipeline.Node, rows string) []string {
		p := d.printer(n, rows)
		defer p.finish()
		return []string{rows + " = " + p.ifOfKinds(op, rows+"["+p.slotMask(op)+"]", rows)}
	})
	code := call(input+".map_partitions", append(args, option(how.Settle, "settle", "True")...)...)
	if how.Keys != nil {
		code = d.withinGroupsCall(n, how.Keys, args)
	}
	kept := d.fresh("kept")
	conditions := []string{d.library("builtins.len") + "(" + kept + ")"}
	for _, repair := range op.Repairs {
		if repair.Kind == pipeline.KeepAny && len(repair.Exprs) > 0 {
			d.captured = nil
			p := d.printer(n, d.rowsName())
			test := p.series(pipeline.And(repair.Exprs...))
			p.finish()
			parameters := strings.Join(append([]string{p.Frame}, d.captured...), ", ")
			conditions = append(conditions, kept+".any("+strings.Join(append([]string{"lambda " + parameters + ": " + test}, d.captured...), ", ")+")")
		}
	}
	d.add(append(reasons(op), kept+" = "+code+".persist()")...)
	code = kept + " if " + strings.Join(slices.Compact(conditions), " and ") + " else " + input
	if len(d.users[n.ID]) > 1 {
		code = "(" + code + ")"
	}
	d.define(n, n, code, false)
	return ""
}

// namedKeys reports whether a shuffle can find the keys by their labels.
func namedKeys(schema *pipeline.Schema, keys []pipeline.Name) bool {
	return !schema.Series && !slices.ContainsFunc(keys, func(key pipeline.Name) bool {
		level := schema.Find(key)
		return key.IsLevel() && (level == nil || level.Name == "" || schema.MayHave(level.Name))
	})
}

const unnamedKeys = "its keys are not columns"

// groups writes a step that gives new rows for each group.
func (d *daskWriter) groups(n *pipeline.Node, g *pipeline.Grouping) (why string) {
	switch impure := slices.IndexFunc(n.Funcs(), func(f *pipeline.Func) bool { return !f.Pure }); {
	case impure >= 0:
		return n.Funcs()[impure].Name + " may keep state, draw random numbers or print"
	case !namedKeys(n.In(), g.Keys):
		return unnamedKeys
	case g.Unsorted && (d.ordered(n) || g.Flat && d.keepLabels(n) != nil):
		return "its groups come in the order of their first rows"
	}
	if _, stacks := n.Op.(*ops.GroupApply); stacks && g.Flat {
		return "its labels number the groups"
	}
	keys := d.printer(n, "").list(g.Keys)
	args := slices.Concat([]string{keys}, d.partitionFunction([]*pipeline.Node{n}, d.inPandas), []string{d.meta(n, n.Schema)},
		option(g.Observed != nil && *g.Observed, "observed", "True"), option(len(n.Funcs()) > 0, "costly", "True"))
	code := call(d.table(n.Inputs[0])+".map_groups", args...)
	if g.Flat {
		code = call(code+".renumber", d.keepLabels(n)...)
	}
	d.define(n, n, code, len(n.Funcs()) > 0)
	return ""
}

// withinGroups writes a step that keeps or changes each row by the others of its group.
func (d *daskWriter) withinGroups(n *pipeline.Node, keys []pipeline.Name) (why string) {
	if barrier, ok := n.Op.Class(n).(pipeline.Barrier); ok && barrier.Property == pipeline.Purity {
		return barrier.Why
	}
	if n.In().Series || slices.ContainsFunc(keys, pipeline.Name.IsLevel) {
		return unnamedKeys
	}
	args := append(d.partitionFunction([]*pipeline.Node{n}, d.inPandas), d.newMeta(n, n.Schema)...)
	d.define(n, n, d.withinGroupsCall(n, keys, args), len(n.Funcs()) > 0)
	return ""
}

func (d *daskWriter) withinGroupsCall(n *pipeline.Node, keys []pipeline.Name, args []string) string {
	listed := "None"
	if keys != nil {
		listed = d.printer(n, "").list(keys)
	}
	return call(d.table(n.Inputs[0])+".map_within_groups",
		slices.Concat([]string{listed}, args, option(d.ordered(n), "keep_order", "True"), option(len(n.Funcs()) > 0, "udf", "True"))...)
}

// aggregate writes built-in aggregates so that the runtime can take partial ones, if their names allow it.
func (d *daskWriter) aggregate(n *pipeline.Node, op *ops.Aggregate, outputs []pipeline.Aggregation) bool {
	if !namedKeys(n.In(), op.Keys) || slices.ContainsFunc(op.Keys, pipeline.Name.IsLevel) {
		return false
	}
	p := d.printer(n, "")
	defer p.finish()
	var entries []string
	for _, output := range outputs {
		name, column := output.Name, p.aggregated(op, output)
		if op.SeriesName != nil {
			name = "values"
		}
		if !name.IsText() || slices.Contains(aggParameters, name) || slices.Contains(op.Keys, name) || column.IsLevel() ||
			output.Input == "" && n.In().Type(column).Logic != pipeline.NaNLogic {
			return false
		}
		entries = append(entries, p.Label(name)+": ("+p.Label(column)+", "+p.Text(output.Function)+")")
	}
	args := slices.Concat([]string{p.keys(op.Keys), bracketed("{", entries, "}")}, groupOptions(&op.Grouping))
	if op.Flat {
		args = append(args, d.keepLabels(n)...)
	}
	args = append(args, option(showsLevels(n, d.requirements[n.ID]), "keep_levels", "True")...)
	code := call(d.table(n.Inputs[0])+".aggregate", args...)
	if op.SeriesName != nil {
		code = call(code+".map_partitions", `lambda groups: groups["values"].rename(`+p.axisName(*op.SeriesName)+")", d.meta(n, n.Schema))
	}
	d.define(n, n, code, false)
	return true
}

func (d *daskWriter) join(n *pipeline.Node, op *ops.Join) (why string) {
	left, right := n.Inputs[pipeline.Left], n.Inputs[pipeline.Right]
	ordered := d.ordered(n) || d.keepLabels(n) != nil
	settles := slices.ContainsFunc(op.Hazards(n, everything()), func(h pipeline.Hazard) bool {
		return h.Property != pipeline.Labels && h.Property != pipeline.Order // these two are restored
	})
	keeps := slices.Concat(option(ordered, "keep_order", "True"), d.keepLabels(n), option(settles, "settle", "True"))
	switch {
	case op.Validate != "":
		return "validate= checks every row"
	case op.KeepsLabels && op.How == "left" && !op.Sort:
		d.add(comment("The right table is put in one partition, and joined to each of the left."))
		keeps = []string{"settle=True"} // the order and the labels are the left table's
	case op.KeepsLabels || left.Schema.Series || right.Schema.Series || slices.ContainsFunc(slices.Concat(op.Keys[:]...), pipeline.Name.IsLevel):
		return "it joins on row labels"
	case ordered && (op.Sort || op.How == "outer"):
		return "the order of its rows is seen, and goes by the keys of both sides"
	}
	p := d.printer(n, "")
	defer p.finish()
	args := slices.Concat([]string{d.table(right)}, p.mergeArguments(op), keeps)
	if op.Avoids != 0 {
		args = append(args, "using="+d.mergeHelper(op))
	}
	d.define(n, n, call(d.table(left)+".merge", args...), false)
	return ""
}

// first writes a step that keeps a few first rows: each partition gives its own, and pandas picks among those.
func (d *daskWriter) first(n *pipeline.Node, count *pipeline.Expr, write func(p printer, count int64) string) (why string) {
	rows, ok := count.Value.(int64)
	if !ok || rows < 0 {
		return "the number of rows to keep is not known"
	}
	args := d.partitionFunction([]*pipeline.Node{n}, func(n *pipeline.Node, frame string) []string {
		p := d.printer(n, frame)
		defer p.finish()
		return []string{frame + " = " + write(p, rows)}
	})
	code := call(d.table(n.Inputs[0])+".map_partitions", args...) + ".compute()"
	name := d.resultName(n)
	d.add(comment("Each partition gives its own first rows, and pandas picks among those."), name+" = "+code)
	d.add(d.statements(n, []string{name}, name)...)
	d.names[n.ID] = name
	return ""
}

func (d *daskWriter) sort(n *pipeline.Node, op *ops.Sort) (why string) {
	names := sortColumns(op.Keys)
	if n.In().Series || mixesNullPlaces(op.Keys) || slices.ContainsFunc(names, pipeline.Name.IsLevel) {
		return unnamedKeys
	}
	if users := d.users[n.ID]; len(users) == 1 && (op.Stable || len(names) > 1) && len(users[0].Inputs) == 1 {
		if head, ok := users[0].Op.(*ops.Head); ok && len(head.Keys) == 0 &&
			d.first(n, head.Count, func(p printer, _ int64) string { return p.sort(op) + ".head(" + p.code(head.Count) + ")" }) == "" {
			return ""
		}
	}
	p := d.printer(n, d.table(n.Inputs[0]))
	defer p.finish()
	d.define(n, n, p.sort(op), false)
	return ""
}

func (d *daskWriter) reduce(n *pipeline.Node, op *ops.Reduce) (why string) {
	input := n.Inputs[0]
	var code string
	switch {
	case op.Fold != nil:
		return "it is a loop"
	case op.Expr == nil || op.Function == "size":
		code = d.library("builtins.len") + "(" + d.table(input) + ")"
	case op.Function == guessFormat && plain(op.Expr.Args[0], input):
		d.names[n.ID] = d.fresh("date_format")
		d.guessFormat(n, &pipeline.Repair{Exprs: op.Expr.Args[:1], Call: op.Expr}, d.names[n.ID])
		return ""
	case op.Function == guessFormat:
		return "other rows decide its first date"
	default:
		how := divide(n)
		if how.Why != "" {
			return how.Why
		}
		d.guessFormats(n, nil)
		args := d.partitionFunction([]*pipeline.Node{n}, func(n *pipeline.Node, rows string) []string {
			p := d.printer(n, rows)
			defer p.finish()
			return []string{rows + " = " + p.series(op.Expr)}
		})
		args = slices.Concat(args, []string{d.meta(n, pipeline.SeriesOf(op.Expr.TypeIn(n.In())))}, option(how.Settle, "settle", "True"))
		code = call(d.table(input)+".map_partitions", args...) + ".reduce(" + quoted(op.Function) + ")"
	}
	d.names[n.ID] = d.fresh(hint(n))
	d.add(d.names[n.ID] + " = " + code)
	return ""
}
