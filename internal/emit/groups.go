package emit

import (
	"slices"
	"strconv"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// groupOptions writes the arguments of groupby after its keys.
func groupOptions(g *pipeline.Grouping) []string {
	options := slices.Concat(option(g.Flat, "as_index", "False"), option(g.Unsorted, "sort", "False"), option(g.KeepsNulls, "dropna", "False"))
	if g.Observed != nil {
		options = append(options, "observed="+pyBool(*g.Observed))
	}
	return options
}

func (p printer) groupby(g *pipeline.Grouping) string {
	var keys string
	switch levels := levelsOf(g.Keys); {
	case levels != "" && len(g.Keys) == 1:
		keys = "level=" + strings.Trim(levels, "[]")
	case levels != "":
		keys = "level=" + levels
	case p.Schema.Series:
		keys = "[" + strings.Join(mapped(pipeline.Cols(g.Keys), p.code), ", ") + "]"
	default:
		keys = p.keys(g.Keys)
	}
	return call(p.Frame+".groupby", append([]string{keys}, groupOptions(g)...)...)
}

// selected writes the groups of some columns, of one as a Series, or with none of all.
func (p printer) selected(g *pipeline.Grouping, columns []pipeline.Name, series bool) string {
	switch {
	case len(columns) == 0 || p.Schema.Series:
		return p.groupby(g)
	case series:
		return p.groupby(g) + "[" + p.Label(columns[0]) + "]"
	}
	return p.groupby(g) + "[" + p.List(columns) + "]"
}

func (p printer) aggregate(op *ops.Aggregate) string {
	if op.Rest != "" || len(op.Outputs) == 0 {
		if len(op.Outputs) > 0 || op.Rest == "" {
			p.w.refuse("a grouping must aggregate either the columns that it names, or all")
		}
		p.identifiers(op.Rest)
		return p.selected(&op.Grouping, op.Selected, false) + "." + op.Rest + "()"
	}
	first := op.Outputs[0]
	if op.Together() {
		p.identifiers(first.Function)
		columns := mapped(op.Outputs, func(output pipeline.Aggregation) pipeline.Name { return output.Input })
		return p.selected(&op.Grouping, columns, false) + "." + first.Function + "()"
	}
	if op.SeriesName == nil && (first.Func == nil || op.Method != "apply") {
		return p.namedAggregates(op)
	}
	groups, natural := p.selected(&op.Grouping, op.Selected, false), pipeline.Name("")
	if first.Input != "" {
		groups, natural = p.selected(&op.Grouping, []pipeline.Name{first.Input}, true), first.Input
	}
	switch {
	case first.Func == nil:
		p.identifiers(first.Function)
		groups += "." + first.Function + "()"
	case op.Method == "apply":
		groups += ".apply(" + function(first.Func) + ")"
	default:
		groups += ".agg(" + function(first.Func) + ")"
	}
	if op.SeriesName != nil && (p.Schema.Series && p.Schema.SeriesName != nil || !p.Schema.Series && *op.SeriesName != natural) {
		groups += ".rename(" + p.axisName(*op.SeriesName) + ")"
	}
	return groups
}

// aggParameters are the names that agg takes for itself.
var aggParameters = []pipeline.Name{"func", "engine", "engine_kwargs", "self", ""}

func (p printer) namedAggregates(op *ops.Aggregate) string {
	groups := p.groupby(&op.Grouping)
	if only := op.Outputs[0]; len(op.Outputs) == 1 && only.Function == "size" && only.Input == "" && only.Name == "size" && op.Flat {
		return groups + ".size()"
	}
	var args, renames, casts []string
	for i, output := range op.Outputs {
		name, value := string(output.Name), p.Text(output.Function)
		if !output.Name.IsText() || slices.Contains(aggParameters, output.Name) {
			name = "aggregate " + strconv.Itoa(i)
			renames = append(renames, p.Text(name)+": "+p.Label(output.Name))
		}
		if output.Func != nil {
			value = function(output.Func)
		}
		if !p.Schema.Series {
			input := p.aggregated(op, output)
			if output.Input == "" && !op.Keys[0].IsLevel() && !slices.Contains(op.Keys, input) {
				// A region above may give only the keys.
				input, casts = op.Keys[0], append(casts, p.Text(name)+": "+p.Text("int64"))
			}
			value = "(" + p.Label(input) + ", " + value + ")"
		}
		args = append(args, p.named(name, value))
	}
	code := call(groups+".agg", args...)
	if casts != nil {
		code = bracketed(code+".astype({", casts, "})")
	}
	if renames != nil {
		return bracketed(code+".rename(columns={", renames, "})")
	}
	return code
}

// aggregated is the column that an aggregate reads. A size can be taken of any.
func (p printer) aggregated(op *ops.Aggregate, output pipeline.Aggregation) pipeline.Name {
	if output.Input != "" {
		return output.Input
	}
	columns := slices.DeleteFunc(slices.Concat(op.Keys, p.Schema.Names()), pipeline.Name.IsLevel)
	// The size of a nullable column is nullable too.
	if i := slices.IndexFunc(columns, func(name pipeline.Name) bool {
		return p.Schema.Has(name) && p.Schema.Type(name).Logic == pipeline.NaNLogic
	}); i >= 0 {
		return columns[i]
	}
	return append(columns, op.Keys[0])[0]
}

func (p printer) reduce(op *ops.Reduce) string {
	switch {
	case op.Fold != nil:
		p.w.refuse("a plan cannot hold a loop over rows")
		return "None"
	case op.Expr == nil:
		return p.Name("builtins.len") + "(" + p.Frame + ")"
	case op.Function == "values":
		return p.series(op.Expr)
	case op.Function == "size":
		return p.series(op.Expr) + ".size"
	}
	p.identifiers(op.Function)
	return p.series(op.Expr) + "." + op.Function + "()"
}
