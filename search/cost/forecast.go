package cost

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Forecast is the time that a script takes on the data that it has today. It is for reports, and no rule may use it.
// Beside an Estimate's steps it counts loops, functions of groups and repeated work.
type Forecast struct {
	// Total is the time of the whole script, in seconds.
	Total float64

	estimate *Estimate
	plan     *pipeline.Plan
	steps    []*pipeline.Node
	origins  []origin
	// anyOrigin is that of a table whose source is not followed.
	anyOrigin origin
}

// origin is a set of facts about where a table's rows come from.
type origin uint8

const (
	fromSeen origin = 1 << iota
	fromUnseen
	// inParts is for a reader in a loop, whose rows are those of all turns together.
	inParts
)

// Loads reports whether a step reads a file or a database, modelled or not.
func Loads(n *pipeline.Node) bool {
	_, reads := n.Op.(*ops.Read)
	return reads || len(n.Inputs) == 0 && strings.HasPrefix(n.Op.Title(), "pandas.read_")
}

// NewForecast takes the rows of each reader from rowsOf, which gives 0 where they are not known.
// A table that comes from elsewhere is taken to be as large as the largest that is read.
func NewForecast(plan *pipeline.Plan, rowsOf func(reader *pipeline.Node) float64) *Forecast {
	f := &Forecast{plan: plan, steps: plan.ByID(), origins: make([]origin, plan.Size)}
	sizes, largest := map[*pipeline.Node]float64{}, 0.0
	for _, n := range plan.Nodes {
		if Loads(n) {
			if sizes[n], f.origins[n.ID] = rowsOf(n), fromSeen; sizes[n] == 0 {
				sizes[n], f.origins[n.ID] = NominalRows, fromUnseen
			}
			largest, f.anyOrigin = max(largest, sizes[n]), f.anyOrigin|f.origins[n.ID]
		}
	}
	if f.anyOrigin == 0 && (slices.ContainsFunc(plan.Nodes, isGiven) || !slices.ContainsFunc(plan.Nodes, isBuilt)) {
		f.anyOrigin = fromUnseen
	}
	f.estimate = &Estimate{usual: cmp.Or(largest, NominalRows), kept: Kept, summarizes: summarizes, heedsCounts: true}
	f.estimate.fill(plan, func(n *pipeline.Node) float64 { return sizes[n] })
	f.addUp()
	return f
}

func isBuilt(n *pipeline.Node) bool {
	return len(n.Inputs) == 0 && strings.HasPrefix(n.Op.Title(), "pandas.")
}

// isGiven reports whether a table comes from a caller or a library, and is not written out in the script.
func isGiven(n *pipeline.Node) bool {
	_, isMethod := n.Op.(*ops.Method)
	_, isParam := n.Op.(*ops.Param)
	return len(n.Inputs) == 0 && (isParam || isMethod && !isBuilt(n) && !strings.Contains(n.Op.Title(), " "))
}

func summarizes(method string) bool {
	method = strings.TrimPrefix(method, "pandas.")
	return summaries[method] || method == "pivot_table" || method == "crosstab" ||
		strings.HasPrefix(method, "groupby") && !strings.HasSuffix(method, "transform")
}

// Kept is the share of rows that a mask is expected to keep. People filter less sharply than the search assumes.
func Kept(mask *pipeline.Expr) float64 { return math.Sqrt(kept(mask)) }

// addUp gives every step its time. A step, a spot and a mark on one line are three views of the same work.
func (f *Forecast) addUp() {
	const ofSteps, ofSpots, ofMarks = 0, 1, 2
	seconds, lines := f.estimate.seconds, map[pipeline.Position]*[3]float64{}
	var order []pipeline.Position
	for _, n := range slices.Concat(f.plan.Nodes, f.plan.Spots) {
		for _, input := range n.Inputs {
			f.origins[n.ID] |= f.origins[input.ID]
		}
		if Loads(n) && n.Repeated {
			f.origins[n.ID] |= inParts
		}
		if n.Repeated && f.origins[n.ID]&inParts != 0 {
			seconds[n.ID] /= turnsOfALoop
		}
		if IsWriter(n.Op.Title()) && f.origins[n.ID] == 0 {
			seconds[n.ID] /= rowsPerGroup // what a script gathers by itself is mostly a summary
		}
		view := ofSteps
		if spot, ok := n.Op.(*ops.Spot); ok {
			view, seconds[n.ID] = ofSpots, seconds[n.ID]+f.unpricedOfSpot(spot)
			for _, run := range spot.Runs {
				f.inherit(n, run.Over)
			}
		} else if time, isMark := f.ofMark(n); isMark {
			view, seconds[n.ID] = ofMarks, time
		} else {
			seconds[n.ID] += f.unpriced(n)
		}
		seconds[n.ID] = max(0, seconds[n.ID])
		line := lineOf(n)
		if lines[line] == nil {
			lines[line], order = new([3]float64), append(order, line)
		}
		lines[line][view] += seconds[n.ID]
	}
	for _, line := range order {
		f.Total += slices.Max(lines[line][:])
	}
}

func lineOf(n *pipeline.Node) pipeline.Position {
	line := n.Pos
	line.Col = 0
	return line
}

func (f *Forecast) inherit(n, table *pipeline.Node) {
	if table != nil && table.ID < len(f.origins) {
		f.origins[n.ID] |= f.origins[table.ID]
	}
}

// Seconds is the time of a step of the plan or of a rewrite of it, where one that the rewrite adds has none.
func (f *Forecast) Seconds(n *pipeline.Node) float64 {
	if n.ID >= len(f.steps) {
		return 0
	}
	return f.estimate.seconds[n.ID]
}

// Step is the step of the plan that one of a rewrite comes from, or nil.
func (f *Forecast) Step(n *pipeline.Node) *pipeline.Node {
	if n.ID >= len(f.steps) {
		return nil
	}
	return f.steps[n.ID]
}

// Size says whether a step's rows come from data whose size is known, or from outside data whose size is not.
// Neither holds for a script that makes up its own tables.
func (f *Forecast) Size(n *pipeline.Node) (known, unknown bool) {
	from := f.anyOrigin
	if n.ID < len(f.origins) {
		from = cmp.Or(f.origins[n.ID]&^inParts, from)
	}
	return from == fromSeen, from&fromUnseen != 0
}
