package emit

import (
	"slices"
	"strings"

	"magicpush/internal/pycode"
	"magicpush/pipeline"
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
		if arg.Name == name && !(arg.Value.Form == pipeline.Constant && arg.Value.Value == nil) {
			return arg.Value
		}
	}
	return nil
}

func (p printer) read(op *pipeline.Read, target string) []string {
	reader := p.readerCall(op)
	return append([]string{target + " = " + call(p.Name("pandas."+op.Function), p.written(reader)...)}, p.afterReading(op, reader, target)...)
}

func (p printer) written(reader *readerCall) []string {
	return mapped(reader.args, func(arg namedCode) string { return p.named(arg.name, arg.code) })
}

// afterReading drops the rows and columns that the reader itself could not.
func (p printer) afterReading(op *pipeline.Read, reader *readerCall, target string) (lines []string) {
	p.Frame = target
	if reader.unfiltered {
		lines = append(lines, target+" = "+p.filtered(op.Filter)+".copy()")
	}
	if reader.unpruned {
		lines = append(lines, target+" = "+p.pruned(op, target))
	}
	return lines
}

func (p printer) pruned(op *pipeline.Read, frame string) string {
	kept := frame + ".columns.isin(" + p.List(op.Columns) + ")"
	if op.Except {
		kept = "~" + kept
	}
	return frame + ".loc[:, " + kept + "].copy()"
}

func (p printer) readerCall(op *pipeline.Read) *readerCall {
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
	case slices.Contains([]string{"read_csv", "read_table", "read_excel"}, op.Function) && op.Filter == nil:
		p.narrowText(op, reader)
	}
	return reader
}

// labelsIn lists the columns that an argument names, or fails if it may name others too.
func labelsIn(arg *pipeline.Expr) (names []pipeline.Name, ok bool) {
	if arg == nil || arg.Sorts == pipeline.SortBool && arg.Form == pipeline.Constant {
		return nil, true
	}
	items := []*pipeline.Expr{arg}
	if arg.Form == pipeline.Collection {
		items = arg.Args
	}
	for i, item := range items {
		text, isText := item.Text()
		if arg.Name == "dict" && i%2 == 1 {
			continue
		} else if !isText {
			return nil, false
		}
		names = append(names, pipeline.Name(text))
	}
	return names, true
}

// required lists the columns that some of a reader's arguments name, and which it must therefore load.
func required(op *pipeline.Read, parameters ...string) (names []pipeline.Name, ok bool) {
	for _, parameter := range parameters {
		named, ok := labelsIn(argument(op.Args, parameter))
		if !ok {
			return nil, false
		}
		names = append(names, named...)
	}
	return names, true
}

// loading lists the columns to load or, with Except, to leave out. It sets unpruned if extra adds a column.
func loading(op *pipeline.Read, reader *readerCall, extra []pipeline.Name) []pipeline.Name {
	names := slices.Clone(op.Columns)
	reader.unpruned = false
	for _, name := range extra {
		if slices.Contains(names, name) == op.Except {
			names = slices.DeleteFunc(names, func(other pipeline.Name) bool { return other == name })
			if !op.Except {
				names = append(names, name)
			}
			isIndex := slices.ContainsFunc(op.Loads.Index, func(level *pipeline.Column) bool { return level.Name == name })
			reader.unpruned = reader.unpruned || !isIndex
		}
	}
	return names
}

func (p printer) narrowText(op *pipeline.Read, reader *readerCall) {
	extra, ok := required(op, "parse_dates", "converters")
	index, named := required(op, "index_col")
	if !named {
		index = firstColumnIndex(op)
	}
	own := argument(op.Args, "usecols") != nil
	if !ok || !named && index == nil || own && (op.Loads.Open || op.Except || !named) {
		return
	}
	names := loading(op, reader, slices.Concat(index, extra))
	if own {
		names = slices.DeleteFunc(names, func(name pipeline.Name) bool { return !op.Loads.MayHave(name) && !slices.Contains(index, name) })
	}
	switch {
	case op.Except:
		reader.set("usecols", "lambda name: name not in "+p.list(names))
	case op.MayLack:
		reader.set("usecols", "lambda name: name in "+p.list(names))
	default:
		reader.set("usecols", p.list(names))
	}
}

// firstColumnIndex names the first column where that is the index, which keeps its position under any pruning.
func firstColumnIndex(op *pipeline.Read) []pipeline.Name {
	at, ok := argument(op.Args, "index_col").Value.(int64)
	if !ok || at != 0 || len(op.Loads.Index) != 1 || !op.Loads.Index[0].Name.IsText() || op.Loads.Index[0].Name == "" {
		return nil
	}
	return []pipeline.Name{op.Loads.Index[0].Name}
}

func (p printer) narrowArrow(op *pipeline.Read, reader *readerCall) {
	if op.Filter != nil {
		if op.Function != "read_parquet" || argument(op.Args, "filters") != nil {
			return
		}
		alternatives := mapped(p.ParquetFilters(op), func(tuples []string) string { return bracketed("[", tuples, "]") })
		if reader.unfiltered = false; len(alternatives) == 1 {
			reader.set("filters", alternatives[0])
		} else {
			reader.set("filters", bracketed("[", alternatives, "]"))
		}
	}
	numbered := slices.ContainsFunc(op.Columns, func(name pipeline.Name) bool { return !name.IsText() })
	if op.Columns != nil && !op.Except && !op.MayLack && !numbered && (op.Function == "read_parquet" || !op.StoredLabels) {
		reader.unpruned = false
		reader.set("columns", p.list(op.Columns))
	}
}

func (p printer) narrowQuery(op *pipeline.Read, reader *readerCall) {
	query, isText := op.Args[0].Value.Text()
	if !isText {
		return
	}
	narrowed := *op
	if extra, ok := required(op, "index_col", "parse_dates", "dtype"); !ok || op.Except || op.MayLack || op.Columns == nil {
		narrowed.Columns = nil
	} else {
		narrowed.Columns = loading(op, reader, extra)
	}
	reader.unfiltered = false
	reader.args[0].code = p.Text(pycode.SQLPrefix + strings.TrimRight(query, "; \t\r\n") + pycode.SQLSuffix(&narrowed))
}
