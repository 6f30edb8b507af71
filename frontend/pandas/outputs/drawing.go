package outputs

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Drawing lists the methods that draw their table.
var Drawing = words.Of("plot hist boxplot")

// naming is what a drawing reads whose arguments name all its columns. It fails if one of them is not constant.
func (m Model) naming(library string, schema *pipeline.Schema, args []interp.Argument) (pipeline.Required, bool) {
	reads := tables.Reading(pipeline.Level(0))
	for _, arg := range args {
		if !columnArguments[library][arg.Name] {
			continue
		}
		e := m.Py.ToExpr(arg.Value)
		if e == nil || !e.Literal() || e.Any(func(part *pipeline.Expr) bool { return part.PyTypes == pipeline.PyInt && positionArguments[arg.Name] }) {
			return reads, false
		}
		e.Each(func(part *pipeline.Expr) {
			if name, ok := tables.Label(part); ok && (name.IsText() && schema.MayHave(name) || schema.Find(name) != nil) {
				reads.Add(name, pipeline.Seen{Use: pipeline.UseAll})
			}
		})
	}
	return reads, true
}

// columnArguments are the arguments of pandas', seaborn's and plotly's drawings that may name a column.
var (
	positionArguments = words.Of("x y c C column by")
	columnArguments   = map[string]words.Set{
		"pandas":  words.Of("x y c C s column by xerr yerr"),
		"seaborn": words.Of("x y hue size style units weights row col x_partial y_partial"),
		"plotly": words.Of(`x y color size symbol text hover_name hover_data custom_data facet_row facet_col animation_frame animation_group
			line_group line_dash error_x error_y error_x_minus error_y_minus pattern_shape base`),
	}
)

// Draw is plot, hist or boxplot.
func (m Model) Draw(t *tables.Table, name string, c *interp.Call) interp.Value {
	n, reads := m.NodeOf(t), tables.Everything()
	chosen := c.Keyword("y")
	if !strings.HasPrefix(name, "plot") {
		chosen = c.Keyword("column")
	}
	choosesColumns := !n.Schema.Series && chosen != nil && !scalar.Is(chosen, nil)
	plainDrawing := len(c.Positional)+len(c.Spread) == 0 && c.Keyword("table") == nil && c.Keyword("backend") == nil
	if named, ok := m.naming("pandas", n.Schema, c.Keywords); ok && choosesColumns && plainDrawing {
		reads = named
	}
	m.output(name, n, reads, c)
	return &interp.Unknown{Tame: true}
}

// LongFormDrawings read only the columns that their arguments name, once x or y is given.
var LongFormDrawings = words.Of(`seaborn.scatterplot seaborn.lineplot seaborn.barplot seaborn.boxplot seaborn.violinplot seaborn.countplot
	seaborn.histplot seaborn.kdeplot seaborn.stripplot seaborn.swarmplot seaborn.pointplot seaborn.regplot seaborn.ecdfplot seaborn.boxenplot
	plotly.express.scatter plotly.express.line plotly.express.bar plotly.express.histogram plotly.express.box plotly.express.area plotly.express.violin`)

var gridDrawings = words.Of("seaborn.lmplot seaborn.catplot seaborn.displot seaborn.relplot seaborn.jointplot")

// DrawsColumns runs a drawing of the named columns of a frame, and reports whether the call is one.
func (m Model) DrawsColumns(name string, c *interp.Call) bool {
	// A grid holds the whole frame, and its methods may draw other columns.
	statement, _ := m.Py.Statement().Node.(*python.ExprStmt)
	discarded := statement != nil && c.Node != nil && statement.Value == python.Expr(c.Node)
	if !LongFormDrawings[name] && (!gridDrawings[name] || !discarded) {
		return false
	}
	parameter := "data"
	if strings.HasPrefix(name, "plotly.") {
		parameter = "data_frame"
	}
	source, rest := c.FirstArgument(parameter)
	n := m.FrameOf(source.Value)
	namesAxis := interp.OptionalText(rest.Keyword("x"))+interp.OptionalText(rest.Keyword("y")) != ""
	plainKeywords := len(rest.Positional)+len(rest.Spread) == 0 && !slices.ContainsFunc(rest.Values(), interp.IsTable) && !slices.ContainsFunc(rest.Values(), interp.IsCallable)
	if n == nil || !namesAxis || !plainKeywords {
		return false
	}
	library, _, _ := strings.Cut(name, ".")
	reads, ok := m.naming(library, n.Schema, rest.Keywords)
	if !ok {
		return false
	}
	m.Add(&ops.Output{Name: name, Reads: []pipeline.Required{reads}}, n)
	m.Py.CallTame(name, rest, false)
	return true
}
