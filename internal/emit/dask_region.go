package emit

import (
	"maps"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pycode"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/cost"
)

// Hook is the name through which a script that runs as written offers work to the ScriptRuntime.
const Hook = "__dask__"

// DaskEngine writes regions with the steps of a Dask program. Unlike a whole program, a region keeps the last digits
// of sums. It is a pipeline.PandasEngine and a pycode.RegionWriter.
type DaskEngine struct {
	// LeastBytes is the size of data below which no region is made.
	LeastBytes float64
	// Where names a place for the progress.
	Where func(pipeline.Position) string
}

// Name implements pipeline.Engine.
func (DaskEngine) Name() string { return "dask" }

// RunsPandas implements pipeline.PandasEngine.
func (DaskEngine) RunsPandas() {}

// gatherSeconds is the price of a cell that enters or leaves a region. It only has to prefer the narrower of two ends.
const gatherSeconds = 2e-9

// Saves implements pipeline.Engine. The user has asked for Dask, so all work on a large file counts as a gain.
func (e DaskEngine) Saves(r *pipeline.Region, estimate pipeline.Estimate) (seconds float64) {
	cells := func(n *pipeline.Node, rows float64) float64 { return rows * float64(max(len(n.Schema.Columns), 1)) }
	loaded := 0.0
	for _, n := range r.Steps {
		seconds += estimate.Seconds(n)
		if read, ok := n.Op.(*ops.Read); ok {
			if table, described := read.Described.(*catalog.Table); described && table.Rows > 0 {
				loaded += 8 * cells(n, float64(table.Rows))
			} else {
				loaded += max(8*cells(n, cost.NominalRows), e.LeastBytes)
			}
		}
	}
	if loaded == 0 || loaded < e.LeastBytes {
		return 0
	}
	for _, port := range slices.Concat(r.Inputs, r.Outputs) {
		seconds -= gatherSeconds * cells(port.Node, estimate.Rows(port.Node))
	}
	return seconds
}

// regionWriter is what the writer of a region knows of the script around it.
type regionWriter struct {
	*pipeline.Region
	DaskEngine
	scope pycode.RegionScope
	// steps are the script's own, by ID.
	steps map[int]*pipeline.Node
	// values holds the variable for each piece of the script's code. All are evaluated before the region starts, so a
	// task neither sees the region's names nor takes along the object of which it reads a field.
	values map[string]string
	// arguments holds the code for each stand-in of a reader's argument.
	arguments map[*pipeline.Expr]string
}

// Write implements pycode.RegionWriter.
func (e DaskEngine) Write(r *pipeline.Region, scope pycode.RegionScope) ([]string, *pipeline.Refusal) {
	if len(r.Steps) == 0 {
		return nil, &pipeline.Refusal{Why: "it has no step"}
	}
	g := &regionWriter{
		Region: r, DaskEngine: e, scope: scope,
		steps: map[int]*pipeline.Node{}, values: map[string]string{}, arguments: map[*pipeline.Expr]string{},
	}
	plan, refusal := g.plan()
	if refusal != nil {
		return nil, refusal
	}
	plan, origins := separated(plan)
	w := newWriter(plan)
	w.origins, w.region = origins, g
	for _, builtin := range builtins {
		if scope.Printer(r.Steps[0]).Library("builtins."+builtin) != builtin {
			w.support.binders[builtin] = []string{"the script"}
		}
	}
	d := newDaskWriter(w)
	parameters, name := []string{d.run}, w.fresh("steps")
	arguments := []string{quoted(g.label()), name}
	for _, input := range r.Inputs {
		w.names[input.Node.ID] = w.fresh("given")
		parameters, arguments = append(parameters, w.names[input.Node.ID]), append(arguments, input.Name)
	}
	if !r.Rounds {
		d.add(d.run + ".keep_digits()")
	}
	results := g.writeSteps(d)
	if w.refusal != nil {
		refusal := &pipeline.Refusal{Why: w.refusal.Why}
		if w.at != nil {
			refusal.At = g.own(w, w.at)
		}
		return nil, refusal
	}
	var lines []string
	for _, code := range slices.Sorted(maps.Keys(g.values)) {
		lines = append(lines, g.values[code]+" = ("+code+")")
	}
	body := strings.Join(slices.Concat([]string{w.preamble()}, d.lines, []string{"return " + results}), "\n")
	lines = append(lines, "def "+name+"("+strings.Join(parameters, ", ")+"):",
		indent(blankLines.ReplaceAllString(body, "\n\n")), "return "+call(Hook, arguments...)+"()")
	return strings.Split(strings.Join(lines, "\n"), "\n"), nil
}

func (g *regionWriter) label() string {
	first, last := g.Where(g.Steps[0].Pos), g.Where(g.Steps[len(g.Steps)-1].Pos)
	return printable(strings.Join(slices.Compact([]string{first, last}), " to ") + ": region")
}

// own is the script's step for one that is being written, or nil.
func (g *regionWriter) own(w *writer, n *pipeline.Node) *pipeline.Node {
	if origin, ok := w.origins[n.ID]; ok {
		return g.steps[origin]
	}
	return g.steps[n.ID]
}

// writeSteps returns the code of the outputs.
func (g *regionWriter) writeSteps(d *daskWriter) string {
	var results []string
	for _, n := range d.steps {
		switch _, given := n.Op.(*ops.Param); {
		case given || d.done[n.ID] || d.refusal != nil:
		case g.own(d.writer, n) != nil:
			d.step(n)
		default:
			d.at = n
			d.add("", d.run+".step("+quoted(printable(g.Where(n.Pos)+": "+g.Outputs[len(results)].Name))+")")
			d.gather(n.Inputs[0])
			result := d.name(n.Inputs[0])
			// A step that does nothing is left out, but it gave a frame of its own.
			if _, given := d.source(n.Inputs[0]).Op.(*ops.Param); given || slices.Contains(results, result) {
				result += ".copy()"
			}
			results = append(results, result)
		}
	}
	return strings.Join(results, ", ")
}

// plan makes a plan of the region alone: its inputs, its steps, and an output for each table that leaves it.
func (g *regionWriter) plan() (*pipeline.Plan, *pipeline.Refusal) {
	plan, copies := &pipeline.Plan{}, map[int]*pipeline.Node{}
	add := func(n *pipeline.Node, op pipeline.Op, inputs ...*pipeline.Node) {
		step := &pipeline.Node{ID: n.ID, Op: op, Schema: n.Schema, Pos: n.Pos}
		for _, input := range inputs {
			step.Inputs = append(step.Inputs, copies[g.Passage.Source(input).ID])
		}
		plan.Nodes, plan.Size, copies[n.ID] = append(plan.Nodes, step), max(plan.Size, n.ID+1), step
	}
	for _, input := range g.Inputs {
		add(input.Node, &ops.Param{Name: input.Name, Schema: input.Node.Schema})
	}
	for _, n := range g.Steps {
		op, why := g.opOf(n)
		if why == "" && slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool { return !g.Has(input) }) {
			why = "a table comes from where no variable holds it"
		}
		if why != "" {
			return nil, &pipeline.Refusal{At: n, Why: why}
		}
		for _, part := range references(&pipeline.Node{Op: op}) {
			holder := g.Passage.Source(part.Node)
			if part.Form == pipeline.Members {
				holder = g.SetOf(part)
			}
			if plan.Size = max(plan.Size, part.Node.ID+1); copies[part.Node.ID] == nil && copies[holder.ID] != nil {
				add(part.Node, &ops.Copy{}, holder)
			}
		}
		g.steps[n.ID] = n
		add(n, op, n.Inputs...)
	}
	for _, output := range g.Outputs {
		// pandas lines two tables up by their labels, also where the plan knows which rows meet.
		seen := g.Seen[output.Node.ID].Clone()
		if len(g.Outputs)+len(g.Inputs) > 1 {
			seen = seen.Union(pipeline.Everything(output.Node))
		}
		leaves := &pipeline.Node{ID: plan.Size, Schema: pipeline.Unmodelled(), Pos: output.Node.Pos}
		add(leaves, &ops.Output{Name: "region", Reads: []pipeline.Required{seen}, Whole: true}, output.Node)
	}
	return plan, nil
}

// opOf gives the operator of a step as it is written, or says why the step stays in pandas.
func (g *regionWriter) opOf(n *pipeline.Node) (_ pipeline.Op, why string) {
	switch op := n.Op.(type) {
	case *ops.Read:
		return g.reader(n, *op)
	case *ops.Compute, *ops.Filter, *ops.Slot, *ops.ToSeries, *ops.Each, *ops.Select, *ops.Drop, *ops.DropNulls,
		*ops.Rename, *ops.Reindex, *ops.SetIndex, *ops.ResetIndex, *ops.RenameAxis, *ops.Melt, *ops.Explode, *ops.Copy,
		*ops.Touch, *ops.Join, *ops.Concat, *ops.Aggregate, *ops.Dedupe, *ops.Head, *ops.TopK, *ops.Sort, *ops.Reduce:
	default:
		return nil, n.Op.Title() + " has no distributed form"
	}
	switch {
	case len(n.Funcs()) > 0 || !n.Pure():
		return nil, "it calls a function, which the script offers Dask by itself"
	case n.Guarded && !g.raisesAgain(n):
		return nil, "the script catches the errors of a value that no step uses"
	case !g.Rounds && (ops.SeesBlocks(n) || ops.SeesLayout(n)):
		return nil, "its sums depend on which columns pandas stores together"
	}
	return n.Op, ""
}

// raisesAgain reports whether the errors of a step are kept. A Touch is left out, so another step must have them.
func (g *regionWriter) raisesAgain(n *pipeline.Node) bool {
	touch, ok := n.Op.(*ops.Touch)
	return !ok || !slices.ContainsFunc(touch.Values, func(value *pipeline.Expr) bool {
		if name, bare := value.Column(); bare && n.In().Has(name) {
			return false
		}
		return !slices.ContainsFunc(g.Steps, func(other *pipeline.Node) bool {
			return !idle(other) && len(other.Inputs) > 0 && other.Inputs[0].Source() == n.Inputs[0].Source() &&
				pipeline.ListOf(other.Op.Exprs()...).Any(value.Equal)
		})
	})
}

// reader gives a Read the script's own arguments, which hold all that a rewrite has pushed into it.
func (g *regionWriter) reader(n *pipeline.Node, read ops.Read) (_ pipeline.Op, why string) {
	args, path := g.scope.Reader(n)
	if read.Function != "read_csv" && read.Function != "read_parquet" || args == nil {
		return nil, "only pandas reads this source"
	}
	written := func(code string) *pipeline.Expr {
		e := pipeline.New(pipeline.Expr{Form: pipeline.Variable, ID: -len(g.arguments) - 1, PyTypes: pipeline.PyOther})
		g.arguments[e] = code
		return e
	}
	read.Args, read.Columns, read.Filter = []pipeline.Parameter{{Value: written(path)}}, nil, nil
	for _, name := range slices.Sorted(maps.Keys(args)) {
		value := args[name]
		switch {
		case name == "path" || name == "filepath_or_buffer":
			continue
		case name == "converters" || name == "usecols" && value.Has(pipeline.Variable, pipeline.Opaque):
			return nil, "the reader may be given a function"
		case !value.Has(pipeline.Members, pipeline.Result) && (name != "columns" || !value.Literal()):
			code := g.scope.Argument(n, name)
			if code == "" {
				return nil, "an argument of the reader is not written out"
			}
			value = written(code)
		case name == "filters" && read.Bounded:
			return nil, "the reader's filters have a condition"
		}
		read.Args = append(read.Args, pipeline.Parameter{Name: name, Value: value})
	}
	return &read, ""
}

// spell names a value that the script has, and that no step of the region makes.
func (g *regionWriter) spell(p printer, e *pipeline.Expr) (pycode.Code, bool) {
	code, known := g.arguments[e]
	if !known {
		own := g.own(p.w, p.n)
		madeHere := func(part *pipeline.Expr) bool { return part.Node != nil && p.w.nodes[part.Node.ID] != nil }
		if own == nil || e.Any(madeHere) {
			return pycode.Code{}, false
		}
		script := g.scope.Printer(own)
		spelt, ok := script.Spell(e)
		if script.Err != nil {
			return p.Fail("a value of the script"), true
		} else if !ok {
			return pycode.Code{}, false
		}
		code = spelt.Text
	}
	if g.values[code] == "" {
		g.values[code] = p.w.fresh("given_value")
	}
	return atom(g.values[code]), true
}
