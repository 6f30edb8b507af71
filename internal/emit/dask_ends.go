package emit

import (
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func (d *daskWriter) read(n *pipeline.Node, op *ops.Read) {
	p := d.printer(n, "")
	reader := p.readerCall(op)
	p.finish()
	positional := slices.ContainsFunc(reader.args[min(1, len(reader.args)):], func(arg namedCode) bool { return arg.name == "" })
	if op.Function != "read_csv" && op.Function != "read_parquet" || len(reader.args) == 0 ||
		reader.args[0].name != "" || positional || reader.unfiltered || showsLevels(n, d.requirements[n.ID]) {
		d.add(comment(op.Function + " runs in pandas, and its rows are then cut into partitions."))
		d.add(d.pandasStep(n)...)
		name := d.names[n.ID]
		d.add(name + " = " + d.run + ".spread(" + name + ")")
		delete(d.names, n.ID)
		d.spread[n.ID] = name
		return
	}
	args := append(p.written(reader), d.keepLabels(n)...)
	if reader.unpruned {
		args = append(args, "prune=lambda rows: "+p.pruned(op, "rows"))
	}
	d.define(n, n, call(d.run+"."+op.Function, args...), false)
}

// fileWriters gives the parameter that names the file of each method that writes one.
var fileWriters = map[string]string{
	"to_csv": "path_or_buf", "to_json": "path_or_buf", "to_parquet": "path", "to_feather": "path", "to_pickle": "path",
	"to_orc": "path", "to_stata": "path", "to_excel": "excel_writer", "to_xml": "path_or_buffer",
	"to_html": "buf", "to_markdown": "buf", "to_latex": "buf", "to_string": "buf",
}

// harmlessCalls neither read a file nor change what pandas computes.
var harmlessCalls = []string{"os.makedirs", "os.mkdir", ".mkdir", ".close", ".commit", "warnings.filterwarnings", "warnings.simplefilter", "pandas.set_option", "numpy.set_printoptions"}

func (d *daskWriter) output(n *pipeline.Node, op *ops.Output) {
	if op.Callable && op.Name == "call" && len(op.Args) == 1 {
		d.checkOption(op.Args[0].Value)
		if d.waiting && !slices.Contains(harmlessCalls, op.Args[0].Value.Name) {
			d.add(comment("The outputs so far get their names now, since the next call may use them or end the run."))
			d.add(d.run + ".commit()")
			d.waiting = false
		}
	}
	if op.Name == "to_sql" && op.Callable {
		d.writeTable(n, op)
		return
	}
	parameter, writes := fileWriters[op.Name]
	at := slices.IndexFunc(op.Args, func(arg pipeline.Parameter) bool { return arg.Name == "" || arg.Name == parameter })
	if !writes || !op.Callable || at < 0 || len(n.Inputs) == 0 || len(d.users[n.ID]) > 0 {
		d.gathered(n, op.Name+" takes a pandas table")
		return
	}
	rest := slices.Delete(slices.Clone(op.Args), at, at+1)
	streams := (op.Name == "to_csv" || op.Name == "to_parquet") && !slices.ContainsFunc(rest, func(arg pipeline.Parameter) bool { return arg.Name == "" })
	if !streams {
		d.gatherInputs(n, op.Name+" takes a pandas table")
	}
	table := d.spread[d.source(n.Inputs[0]).ID]
	if table == "" {
		table = d.name(n.Inputs[0])
	}
	p := d.printer(n, table)
	defer p.finish()
	file := []string{p.code(op.Args[at].Value)}
	if mode := argument(rest, "mode"); mode != nil {
		file = append(file, p.code(mode))
	}
	draft := d.fresh("draft")
	delete(d.taken, draft)
	write := call(table+"."+op.Name, append([]string{draft}, p.arguments(rest)...)...)
	d.add("with "+call(d.run+".output", file...)+" as "+draft+":", indent(write))
	d.waiting = true
}

func (d *daskWriter) writeTable(n *pipeline.Node, op *ops.Output) {
	d.gatherInputs(n, "to_sql takes a pandas table")
	p := d.printer(n, d.name(n.Inputs[0]))
	defer p.finish()
	d.add(call(d.run+".to_sql", append([]string{p.Frame}, p.arguments(op.Args)...)...))
	d.waiting = true
}

// checkOption refuses the options of pandas that change results, since workers would not have them.
func (d *daskWriter) checkOption(e *pipeline.Expr) {
	if e.Name != "pandas.set_option" {
		return
	}
	for pair := range slices.Chunk(e.Positional(), 2) {
		name, known := pair[0].Text()
		if !known || slices.ContainsFunc([]string{"future", "infer_string", "downcasting", "inf_as_na", "string_storage", "nan_is_na", "compute", "io.", "engine"},
			func(word string) bool { return strings.Contains(name, word) }) {
			d.refuse("Dask's workers would not have this option of pandas, which changes results")
		}
	}
}
