package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

var drawing = words.Of("plot hist boxplot")

// plotter is table.plot, or one of its kinds.
type plotter struct {
	of   *table
	kind string
}

func (p *plotter) held() []value { return []value{p.of} }

func (p *plotter) attribute(_ *interpreter, name string) value { return &plotter{p.of, "." + name} }

func (p *plotter) call(in *interpreter, c *call) value { return in.draw(p.of, "plot"+p.kind, c) }

// naming is what a drawing reads whose arguments name all its columns. It fails if one of them is not constant.
func (in *interpreter) naming(library string, schema *pipeline.Schema, args []argument) (pipeline.Required, bool) {
	reads := reading(pipeline.Level(0))
	for _, arg := range args {
		if !columnArguments[library][arg.name] {
			continue
		}
		e := in.toExpr(arg.value)
		if e == nil || !e.Literal() || e.Any(func(part *pipeline.Expr) bool { return part.PyTypes == pipeline.PyInt && positionArguments[arg.name] }) {
			return reads, false
		}
		e.Each(func(part *pipeline.Expr) {
			if name, ok := label(part); ok && (name.IsText() && schema.MayHave(name) || schema.Find(name) != nil) {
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

// draw is plot, hist or boxplot.
func (in *interpreter) draw(t *table, name string, c *call) value {
	n, reads := in.nodeOf(t), everything()
	chosen := c.keyword("y")
	if !strings.HasPrefix(name, "plot") {
		chosen = c.keyword("column")
	}
	if named, ok := in.naming("pandas", n.Schema, c.keywords); ok && !n.Schema.Series && chosen != nil && !scalar.Is(chosen, nil) && len(c.positional)+len(c.spread) == 0 &&
		c.keyword("table") == nil && c.keyword("backend") == nil {
		reads = named
	}
	in.output(name, n, reads, c)
	return &unknown{tame: true}
}

// longFormDrawings read only the columns that their arguments name, once x or y is given.
var longFormDrawings = words.Of(`seaborn.scatterplot seaborn.lineplot seaborn.barplot seaborn.boxplot seaborn.violinplot seaborn.countplot
	seaborn.histplot seaborn.kdeplot seaborn.stripplot seaborn.swarmplot seaborn.pointplot seaborn.regplot seaborn.ecdfplot seaborn.boxenplot
	plotly.express.scatter plotly.express.line plotly.express.bar plotly.express.histogram plotly.express.box plotly.express.area plotly.express.violin`)

var gridDrawings = words.Of("seaborn.lmplot seaborn.catplot seaborn.displot seaborn.relplot seaborn.jointplot")

// drawsColumns runs a drawing of the named columns of a frame, and reports whether the call is one.
func (in *interpreter) drawsColumns(name string, c *call) bool {
	parameter := "data"
	if strings.HasPrefix(name, "plotly.") {
		parameter = "data_frame"
	}
	source, rest := c.firstArgument(parameter)
	n := in.frameOf(source.value)
	// A grid holds the whole frame, and its methods may draw other columns.
	statement, _ := in.statement.node.(*python.ExprStmt)
	discarded := statement != nil && c.node != nil && statement.Value == python.Expr(c.node)
	if !longFormDrawings[name] && (!gridDrawings[name] || !discarded) || n == nil || len(rest.positional)+len(rest.spread) > 0 || slices.ContainsFunc(rest.values(), isTable) ||
		optionalText(rest.keyword("x"))+optionalText(rest.keyword("y")) == "" || slices.ContainsFunc(rest.values(), isCallable) {
		return false
	}
	library, _, _ := strings.Cut(name, ".")
	reads, ok := in.naming(library, n.Schema, rest.keywords)
	if !ok {
		return false
	}
	in.add(&ops.Output{Name: name, Reads: []pipeline.Required{reads}}, n)
	in.callTame(name, rest, false)
	return true
}
