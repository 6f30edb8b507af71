package emit

import (
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pycode"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// readerCall is a reader's arguments as code, and what they could not take of a rewrite.
type readerCall struct {
	args                 []namedCode
	unpruned, unfiltered bool
}

type namedCode struct{ name, code string }

func (c *readerCall) set(name, code string) {
	if i := slices.IndexFunc(c.args, func(arg namedCode) bool { return arg.name == name }); i >= 0 {
		c.args[i].code = code
	} else {
		c.args = append(c.args, namedCode{name, code})
	}
}

func argument(args []pipeline.Parameter, name string) *pipeline.Expr {
	for _, arg := range args {
		if arg.Name == name && !arg.Value.Equal(pipeline.Const(nil)) {
			return arg.Value
		}
	}
	return nil
}

func (p printer) read(op *ops.Read, target string) []string {
	if op.Scan != nil {
		return []string{target + " = " + p.sqlStep()}
	}
	reader := p.readerCall(op)
	code := p.libraryCall("pandas."+op.Function, reader)
	return append([]string{target + " = " + code}, p.afterReading(op, reader, target)...)
}

func (p printer) written(reader *readerCall) []string {
	return mapped(reader.args, func(arg namedCode) string { return p.named(arg.name, arg.code) })
}

// afterReading drops the rows and columns that the reader itself could not.
func (p printer) afterReading(op *ops.Read, reader *readerCall, target string) (lines []string) {
	p.Frame = target
	if reader.unfiltered {
		p.Schema = op.Loads
		lines = append(lines, target+" = "+p.filtered(op.Filter)+".copy()")
	}
	if reader.unpruned {
		lines = append(lines, target+" = "+p.pruned(op, target))
	}
	return lines
}

func (p printer) pruned(op *ops.Read, frame string) string {
	kept := frame + ".columns.isin(" + p.List(op.Columns) + ")"
	if op.Except {
		kept = "~" + kept
	}
	return frame + ".loc[:, " + kept + "].copy()"
}

func (p printer) readerCall(op *ops.Read) *readerCall {
	reader := &readerCall{unpruned: op.Columns != nil, unfiltered: op.Filter != nil}
	if len(op.Args) == 0 {
		p.w.refuse("the script computes the arguments of " + op.Function + " in ways that a plan cannot hold")
		return reader
	}
	reader.args = mapped(op.Args, func(arg pipeline.Parameter) namedCode { return namedCode{arg.Name, p.code(arg.Value)} })
	switch {
	case op.Columns == nil && op.Filter == nil:
	case op.SQL():
		p.narrowQuery(op, reader)
	case op.Function == "read_parquet" || op.Function == "read_feather":
		p.narrowArrow(op, reader)
	case op.Filter == nil && op.Pruning() == ops.Skipping && !op.OneDtype:
		p.skipUnused(op, reader)
	case op.Pruning() != ops.Listing:
	case slices.Contains([]string{"read_csv", "read_table", "read_excel"}, op.Function) && op.Filter == nil && op.NoPruning == "":
		p.narrowText(op, reader)
	}
	return reader
}

// loaded lists the columns that a list in the reader must name, if all are known.
func loaded(op *ops.Read) ([]pipeline.Name, bool) {
	if op.Except || op.MayLack {
		return slices.Concat(op.IndexColumns, op.Derive(nil).Names()), !op.Loads.Open && op.Except
	}
	return slices.Concat(op.IndexColumns, op.Columns), true
}

func allText(names []pipeline.Name) bool {
	return !slices.ContainsFunc(names, func(name pipeline.Name) bool { return !name.IsText() })
}

// skipUnused has a CSV reader cut the cells of unused columns to a byte. They are dropped after the read.
func (p printer) skipUnused(op *ops.Read, reader *readerCall) {
	dtypes := pipeline.Expr{Form: pipeline.Collection, Name: "dict"}
	if own := argument(op.Args, "dtype"); own != nil {
		dtypes.Args = slices.Clone(own.Args)
	}
	for _, name := range op.Unused() {
		dtypes.Args = append(dtypes.Args, name.Label(), pipeline.Const(ops.SkipDtype))
	}
	reader.set("dtype", p.code(pipeline.New(dtypes)))
}

func (p printer) narrowText(op *ops.Read, reader *readerCall) {
	names, known := loaded(op)
	own := argument(op.Args, "usecols") != nil
	// An int in usecols is a position, which is the label too only in a file with no header.
	positional := slices.ContainsFunc(op.Args, func(arg pipeline.Parameter) bool { return arg.Name == "header" && arg.Value.IsNull() }) &&
		argument(op.Args, "names") == nil && op.Function != "read_excel"
	switch text := allText(slices.Concat(names, op.Columns)); {
	case op.Except && text && !own:
		reader.set("usecols", "lambda name: name not in "+p.list(op.Columns))
	case !op.Except && (op.MayLack || op.Loads.Open) && text && !own:
		// A list of all of a file's names would misread rows that start with an index.
		reader.set("usecols", "lambda name: name in "+p.list(slices.Concat(op.IndexColumns, op.Columns)))
	case known && (text || positional):
		reader.set("usecols", p.list(names))
	default:
		return
	}
	reader.unpruned = false
}

// ownFilters writes the alternatives of the script's own filters, each as its tuples.
func (p printer) ownFilters(op *ops.Read) (alternatives [][]string, ok bool) {
	own := argument(op.Args, "filters")
	if own == nil {
		return [][]string{nil}, true
	}
	isList := func(e *pipeline.Expr) bool {
		return e.Form == pipeline.Collection && e.Name == "list" && len(e.Args) > 0
	}
	lists := []*pipeline.Expr{own}
	if isList(own) && isList(own.Args[0]) {
		lists = own.Args
	}
	for _, list := range lists {
		if !isList(list) || slices.ContainsFunc(list.Args, func(test *pipeline.Expr) bool { return test.Name != "tuple" }) {
			return nil, false
		}
		alternatives = append(alternatives, mapped(list.Args, p.code))
	}
	return alternatives, true
}

func (p printer) narrowArrow(op *ops.Read, reader *readerCall) {
	own, ok := p.ownFilters(op)
	if op.Filter != nil && (!ok || op.Function != "read_parquet") {
		return
	}
	if names, known := loaded(op); op.Columns != nil && op.NoPruning == "" && known && allText(names) {
		reader.unpruned = false
		reader.set("columns", p.list(names))
	}
	if op.Filter == nil {
		return
	}
	var alternatives []string
	for _, theirs := range own {
		for _, ours := range p.ParquetFilters(op) {
			alternatives = append(alternatives, bracketed("[", slices.Concat(theirs, ours), "]"))
		}
	}
	reader.set("engine", p.Text("pyarrow")) // the filters of fastparquet only skip row groups
	if reader.unfiltered = false; len(alternatives) == 1 {
		reader.set("filters", alternatives[0])
	} else {
		reader.set("filters", bracketed("[", alternatives, "]"))
	}
}

func (p printer) narrowQuery(op *ops.Read, reader *readerCall) {
	query, isText := op.Args[0].Value.Text()
	if !isText {
		return
	}
	narrowed := *op
	narrowed.Columns = nil
	if names, known := loaded(op); op.Columns != nil && op.NoPruning == "" && known {
		narrowed.Columns, reader.unpruned = names, false
	}
	reader.unfiltered = false
	reader.args[0].code = p.Text(catalog.SQLPrefix + strings.TrimRight(query, "; \t\r\n") + pycode.SQLSuffix(&narrowed))
}
