package emit

import (
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// daskWriter writes the steps of a Dask program. A result is either spread over partitions, as a
// Table of the runtime, or local: a pandas table or a value in the program's own process.
type daskWriter struct {
	*writer
	// run is the variable that holds the runtime's Run.
	run          string
	lines        []string
	requirements map[int]pipeline.Required
	// spread holds the variable of each spread result. writer.names holds those of the local ones.
	spread map[int]string
	// done marks the steps that were written along with an earlier one.
	done map[int]bool
	// eager is set when a user's function might not give the same later, so that none may wait.
	eager bool
	// waiting is set when a file or a database waits for the end of the run.
	waiting bool
}

// Dask writes a plan as a Dask program. Any error is a *Refusal.
func Dask(plan *pipeline.Plan) (string, error) {
	if refusal := newWriter(plan).refusal; refusal != nil {
		return "", refusal
	}
	plan, origins := separated(plan)
	w := newWriter(plan)
	w.origins = origins
	d := newDaskWriter(w)
	steps, helpers := w.fresh("pipeline"), w.fresh("dask_helpers")
	w.connect = func() string { return d.run + ".connect" }
	w.input = func(path string) string { return call(d.run+".input", path) }
	d.eager = len(w.support.late) > 0 || slices.ContainsFunc(w.steps, func(n *pipeline.Node) bool {
		return slices.ContainsFunc(n.Funcs(), func(f *pipeline.Func) bool { return !f.Pure })
	})
	for _, n := range w.steps {
		if !d.done[n.ID] {
			d.step(n)
		}
	}
	if w.refusal != nil {
		return "", w.refusal
	}
	body := strings.Trim(strings.Join(d.lines, "\n"), "\n")
	if body == "" {
		body = "pass"
	}
	return sections(
		`"""A Dask program written by magicpush. Run it with --help for its modes."""`+"\n\n"+w.preamble(),
		"def "+steps+"("+d.run+"):\n"+indent(blankLines.ReplaceAllString(body, "\n\n")),
		w.runtimeFunction(helpers),
		"if __name__ == \"__main__\":\n"+indent(helpers+"()("+steps+")"),
	), nil
}

func newDaskWriter(w *writer) *daskWriter {
	return &daskWriter{
		writer: w, run: w.fresh("run"), requirements: w.requirements(), spread: map[int]string{}, done: map[int]bool{},
	}
}

func (d *daskWriter) add(lines ...string) {
	d.lines, d.pending = slices.Concat(d.lines, d.pending, lines), nil
}

func quoted(text string) string { return python.Quote(text, '"') }

func (d *daskWriter) step(n *pipeline.Node) {
	d.at = n
	if n.Guarded {
		d.refuse("the script catches the errors of this step")
	}
	where := n.Pos.Where()
	if d.region != nil {
		where = d.region.Where(n.Pos)
	}
	d.add("", d.run+".step("+quoted(printable(where+": "+n.Op.Title()))+")")
	for _, statement := range d.support.before(n) {
		d.add("exec(" + quoted(statement) + ", globals())")
	}
	d.fetchReferences(n)
	if d.sqlStep(n) {
		return
	}
	switch op := n.Op.(type) {
	case *ops.Read:
		d.read(n, op)
		return
	case *ops.Output:
		d.output(n, op)
		return
	}
	if !slices.ContainsFunc(n.Inputs, d.onlySpread) && (len(n.Inputs) == 0 || len(n.Funcs()) == 0) {
		d.add(d.pandasStep(n)...)
	} else if why := d.distribute(n); why != "" {
		d.gathered(n, why)
	}
}

func (d *daskWriter) onlySpread(n *pipeline.Node) bool {
	id := d.source(n).ID
	return d.spread[id] != "" && d.names[id] == ""
}

// gathered writes a step in pandas, on all the rows of its inputs.
func (d *daskWriter) gathered(n *pipeline.Node, why string) {
	if d.region != nil {
		d.refuse(why) // the script's own line does that
	}
	d.gatherInputs(n, why)
	d.add(d.pandasStep(n)...)
}

func (d *daskWriter) gatherInputs(n *pipeline.Node, why string) {
	if slices.ContainsFunc(n.Inputs, d.onlySpread) {
		d.add(comment("This step runs in pandas on the gathered rows: " + why + "."))
	}
	for _, input := range n.Inputs {
		d.gather(input)
	}
}

// gather makes a result local. It stays so for later steps.
func (d *daskWriter) gather(n *pipeline.Node) {
	if n = d.source(n); d.onlySpread(n) {
		d.names[n.ID] = d.spread[n.ID]
		d.add(d.names[n.ID] + " = " + d.spread[n.ID] + ".compute()")
		delete(d.spread, n.ID)
	}
}

// table is code for a result as a Table.
func (d *daskWriter) table(n *pipeline.Node) string {
	if name := d.spread[d.source(n).ID]; name != "" {
		return name
	}
	return d.run + ".spread(" + d.name(n) + ")"
}

// fetchReferences makes local the sets and tables that a step's expressions name.
func (d *daskWriter) fetchReferences(n *pipeline.Node) {
	for _, part := range references(n) {
		source := d.source(part.Node)
		switch output, shows := n.Op.(*ops.Output); {
		case !d.onlySpread(source) || d.sets[part.Key()] != "":
		case part.Form == pipeline.Members:
			column := d.printer(n, "rows")
			column.Schema = source.Schema
			values := column.series(pipeline.Col(pipeline.Name(part.Name)))
			d.sets[part.Key()] = d.fresh(slug(part.Name+" set", "key_set"))
			meta := "meta=(None, " + quoted(dtypeOf(source.Schema.Type(pipeline.Name(part.Name)))) + ")"
			d.add(d.sets[part.Key()] + " = " + call(d.table(source)+".map_partitions", "lambda rows: "+values, meta) + `.reduce("values")`)
		default:
			if !shows || output.Name != "call" {
				d.add(comment("The rows are gathered, since " + n.Op.Title() + " takes a pandas table."))
			}
			d.gather(source)
		}
	}
}

// define makes code the spread result of last, which ends the steps that start at first.
func (d *daskWriter) define(first, last *pipeline.Node, code string, udf bool) {
	name := d.resultName(first)
	if len(d.users[last.ID]) > 1 || udf && d.eager {
		code += ".persist()"
	}
	d.add(name + " = " + code)
	d.spread[last.ID] = name
}

// resultName reuses the variable of an input that no later step needs.
func (d *daskWriter) resultName(n *pipeline.Node) string {
	if len(n.Inputs) > 0 && d.lastUser(n, n.Inputs[0]) {
		source := d.source(n.Inputs[0])
		_, loaded := source.Op.(*ops.Read)
		if name := d.spread[source.ID]; name != "" && (!loaded || len(n.Inputs) == 1) {
			return name
		}
	}
	return d.fresh(hint(n))
}

// partitionFunction writes steps as a function of one partition. It returns the arguments that pass it
// to a method of Table: its name, and the values that it needs.
func (d *daskWriter) partitionFunction(steps []*pipeline.Node, write func(n *pipeline.Node, rows string) []string) []string {
	rows := d.rowsName()
	// A partition is shared with other tasks, so the first step must not change it in place.
	delete(d.inserted, d.source(steps[0].Inputs[0]).ID)
	d.captured = nil
	var body []string
	for _, n := range steps {
		body = append(body, write(n, rows)...)
	}
	values := d.captured
	name := d.fresh(slug(verb(steps[0])+" line "+strconv.Itoa(steps[0].Pos.Line), "step"))
	if last := body[len(body)-1]; strings.HasPrefix(last, rows+" = ") {
		body[len(body)-1] = "return " + strings.TrimPrefix(last, rows+" = ")
	} else {
		body = append(body, "return "+rows)
	}
	d.add("", "def "+name+"("+strings.Join(append([]string{rows}, values...), ", ")+"):", indent(strings.Join(body, "\n")), "")
	return append([]string{name}, values...)
}

// rowsName is the parameter of every function on partitions.
func (d *daskWriter) rowsName() string {
	name := d.fresh("df")
	delete(d.taken, name)
	return name
}

// inPandas writes a step as the pandas program does.
func (d *daskWriter) inPandas(n *pipeline.Node, rows string) []string {
	return d.statements(n, []string{rows}, rows)
}

func verb(n *pipeline.Node) string {
	if _, ok := n.Op.(*ops.Compute); ok {
		return "compute"
	}
	word, _, _ := strings.Cut(n.Op.Title(), " ")
	return word
}

var kindDtypes = map[pipeline.Kind]string{
	pipeline.Number: "float64", pipeline.Int: "int64", pipeline.Float: "float64", pipeline.Bool: "bool", pipeline.Text: "str",
	pipeline.Time: "datetime64[us]", pipeline.Duration: "timedelta64[us]", pipeline.Category: "category",
}

func dtypeOf(t pipeline.Type) string {
	if dtype, ok := kindDtypes[t.Kind]; ok {
		return dtype
	}
	return "object"
}

// meta describes the known columns of a result to Dask. It never casts a partition.
func (d *daskWriter) meta(n *pipeline.Node, schema *pipeline.Schema) string {
	p := d.printer(n, "")
	if schema.Series {
		return "meta=(None, " + quoted(dtypeOf(schema.Type(pipeline.Values))) + ")"
	}
	known := slices.DeleteFunc(slices.Clone(schema.Columns), func(c *pipeline.Column) bool { return c.Name == pipeline.Values })
	return "meta=" + filled("{", mapped(known, func(c *pipeline.Column) string { return p.Label(c.Name) + ": " + quoted(dtypeOf(c.Type)) }), "}")
}

// newMeta is meta, or no argument where the columns are those of the step's input.
func (d *daskWriter) newMeta(n *pipeline.Node, schema *pipeline.Schema) []string {
	if meta := d.meta(n, schema); meta != d.meta(n, n.In()) {
		return []string{meta}
	}
	return nil
}

func (d *daskWriter) keepLabels(n *pipeline.Node) []string {
	return option(d.requirements[n.ID].Labels.Use != 0, "keep_labels", "True")
}

// showsLevels reports whether a later step sees the levels of a result's MultiIndex, as unstack does.
// They list dropped rows too, in an order that partitions do not keep.
func showsLevels(n *pipeline.Node, required pipeline.Required) bool {
	return required.Labels.Use&pipeline.UseLevels != 0 && len(n.Schema.Index) > 1
}

// ordered reports whether the order of a result is seen.
func (d *daskWriter) ordered(n *pipeline.Node) bool { return d.requirements[n.ID].Order != nil }
