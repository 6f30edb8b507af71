package counterexample

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// maxCrowd bounds the k of a top-k.
const maxCrowd = 100

var printer = pycode.Printer{}

func quoted(name pipeline.Name) string { return printer.Text(string(name)) }

func listed(names []pipeline.Name) string {
	require(!slices.ContainsFunc(names, func(name pipeline.Name) bool { return !name.IsText() }))
	return printer.List(names)
}

// modelsOf gives the ways in which to show a step, the smallest first.
func modelsOf(step *pipeline.Node, test *pipeline.Expr) []*model {
	// The others keep some of their rows, or add a column.
	m := &model{late: test, early: test}
	needs := test.Columns()
	switch op := step.Op.(type) {
	case *ops.Join:
		return joinModels(step, op, test)
	case *ops.Aggregate:
		return aggregateModels(step, op, test)
	case *ops.Dedupe:
		require(op.Subset != nil)
		needs = slices.Concat(op.Subset, needs)
		keep := map[string]string{"first": "", "last": `, keep="last"`, "none": ", keep=False"}[op.Keep]
		m.code = "df.drop_duplicates(" + listed(op.Subset) + keep + ")"
		m.run = keeping(op.Subset, func(place, size int) bool {
			return size == 1 || op.Keep == "first" && place == 0 || op.Keep == "last" && place == size-1
		})
	case *ops.Head:
		needs, m.crowd = slices.Concat(op.Keys, needs), countOf(op.Count)
		if m.code = fmt.Sprintf("df.head(%d)", m.crowd); len(op.Keys) > 0 {
			m.code = fmt.Sprintf("df.groupby(%s).head(%d)", listed(op.Keys), m.crowd)
		}
		m.run = keeping(op.Keys, func(place, _ int) bool { return place < m.crowd })
	case *ops.TopK:
		needs, m.crowd = append([]pipeline.Name{op.Key.Column}, needs...), countOf(op.Count)
		m.code = fmt.Sprintf("df.%s(%d, %s)", op.Title(), m.crowd, quoted(op.Key.Column))
		m.run = func(in []table) table {
			rows := slices.SortedStableFunc(slices.Values(in[0].rows), func(a, b row) int { return compareBy(op.Key, a, b) })
			return table{in[0].columns, rows[:min(len(rows), m.crowd)]}
		}
	case *ops.Filter:
		needs, m.code = slices.Concat(op.Mask().Columns(), needs), "df["+code("df", op.Mask())+"]"
		m.run = func(in []table) table { return filter(in[0], op.Mask()) }
	case *ops.Compute:
		require(!slices.Contains(needs, op.Name) && op.Name.IsText())
		needs, m.code = slices.Concat(op.Expr.Columns(), needs), fmt.Sprintf("df.assign(**{%s: %s})", quoted(op.Name), code("df", op.Expr))
		m.run = func(in []table) table {
			out := table{columns: distinct(append(slices.Clone(in[0].columns), op.Name))}
			for i, r := range in[0].rows {
				r = maps.Clone(r)
				r[op.Name] = cellOf(evaluate(op.Expr, in[0], i))
				out.rows = append(out.rows, r)
			}
			return out
		}
	default:
		return nil
	}
	m.columns = [][]pipeline.Name{distinct(needs)}
	return []*model{m}
}

func countOf(e *pipeline.Expr) int {
	count, ok := e.Value.(int64)
	require(ok && 0 < count && count <= maxCrowd)
	return int(count)
}

// keeping is a step that keeps a row by its place in its group.
func keeping(keys []pipeline.Name, keeps func(place, size int) bool) func([]table) table {
	return func(in []table) table {
		out := table{columns: in[0].columns}
		for i, r := range in[0].rows {
			if group, place := groupOf(in[0], keys, i, ""); keeps(place, len(group)) {
				out.rows = append(out.rows, r)
			}
		}
		return out
	}
}

// window is a grouped function with its default arguments.
func window(e *pipeline.Expr, t table, at int) any {
	column, bare := e.Args[0].Column()
	require(bare && len(e.Args) == 1 && e.Func == nil && len(e.Keys) > 0)
	values, place := groupOf(t, e.Keys, at, column)
	switch e.Name {
	case "cumcount":
		return float64(place)
	case "cumsum", "cummax", "cummin":
		return aggregate(strings.TrimPrefix(e.Name, "cum"), values[:place+1])
	case "shift":
		return append([]any{nil}, values...)[place]
	case "diff":
		if place == 0 {
			return nil
		}
		return aggregate("sum", values[place:place+1]).(float64) - aggregate("sum", values[place-1:place]).(float64)
	case "rank": // ties share the mean of their ranks
		rank := 0.5
		for _, other := range values {
			rank += float64(compareCells(values[place], other)+1) / 2
		}
		return rank
	}
	function, transforms := strings.CutPrefix(e.Name, "transform.")
	require(transforms)
	return aggregate(function, values)
}

// likeTheirInput are the aggregates on whose input a test of their result makes sense.
var likeTheirInput = []string{"sum", "mean", "median", "min", "max", "first", "last"}

// aggregateModels tries the aggregates that the test reads, and then each other one beside them.
func aggregateModels(step *pipeline.Node, op *ops.Aggregate, test *pipeline.Expr) (models []*model) {
	rule, ok := op.Class(step).(pipeline.PerGroup)
	require(ok)
	var tested, others []pipeline.Aggregation
	late, early := map[pipeline.Name]*pipeline.Expr{}, map[pipeline.Name]*pipeline.Expr{}
	for _, output := range rule.Outputs {
		name := output.Name
		if !name.IsText() { // of a Series
			output.Name = output.Input
		}
		switch {
		case slices.Contains(test.Columns(), name):
			require(output.Func == nil && slices.Contains(likeTheirInput, output.Function) && output.Name.IsText() && !slices.Contains(op.Keys, output.Name))
			tested, late[name], early[name] = append(tested, output), pipeline.Col(output.Name), pipeline.Col(output.Input)
		case output.Func == nil && output.Input != "" && output.Name.IsText() && !slices.Contains(op.Keys, output.Name):
			others = append(others, output)
		}
	}
	through := func(outputs map[pipeline.Name]*pipeline.Expr) *pipeline.Expr {
		mask := test.Substitute(func(name pipeline.Name) *pipeline.Expr {
			if source := outputs[name]; source != nil {
				return source
			}
			return rule.Cell(name)
		})
		require(mask != nil && len(tested) > 0)
		return mask
	}
	for i := range len(others) + 1 {
		m := aggregateModel(op.Keys, slices.Concat(tested, others[max(i-1, 0):i]))
		m.late, m.early = through(late), through(early)
		models = append(models, m)
	}
	return models
}

func aggregateModel(keys []pipeline.Name, outputs []pipeline.Aggregation) *model {
	needs, columns := slices.Clone(keys), slices.Clone(keys)
	var named []string
	for _, output := range outputs {
		needs, columns = append(needs, output.Input), append(columns, output.Name)
		named = append(named, fmt.Sprintf("%s: (%s, %s)", quoted(output.Name), quoted(output.Input), printer.Text(output.Function)))
	}
	return &model{
		columns: [][]pipeline.Name{distinct(needs)},
		code:    fmt.Sprintf("df.groupby(%s, as_index=False).agg(**{%s})", listed(keys), strings.Join(named, ", ")),
		run: func(in []table) table {
			out := table{columns: columns}
			for i, first := range in[0].rows {
				if _, place := groupOf(in[0], keys, i, ""); place > 0 {
					continue
				}
				r := row{}
				for _, key := range keys {
					r[key] = first[key]
				}
				for _, output := range outputs {
					values, _ := groupOf(in[0], keys, i, output.Input)
					r[output.Name] = aggregate(output.Function, values)
				}
				out.rows = append(out.rows, r)
			}
			return out
		},
	}
}

// joinModels needs a test about one side alone.
func joinModels(step *pipeline.Node, op *ops.Join, test *pipeline.Expr) []*model {
	require(op.How != "cross" && len(op.Keys[pipeline.Left]) > 0)
	m := &model{late: test, side: -1, columns: [][]pipeline.Name{slices.Clone(op.Keys[pipeline.Left]), slices.Clone(op.Keys[pipeline.Right])}}
	m.early = test.Substitute(func(name pipeline.Name) *pipeline.Expr {
		side, column, ok := op.Source([2]*pipeline.Schema{step.Inputs[0].Schema, step.Inputs[1].Schema}, name)
		if require(ok); op.Shared(name) {
			return pipeline.Col(name)
		}
		require(m.side < 0 || m.side == side)
		m.side, m.columns[side] = side, distinct(append(m.columns[side], column))
		if column != name { // it has a suffix, since the other side has it too
			m.columns[1-side] = distinct(append(m.columns[1-side], column))
		}
		return pipeline.Col(column)
	})
	require(m.side >= 0)
	for i, key := range op.Keys[pipeline.Left] {
		m.twins = append(m.twins, [2]pipeline.Name{key, op.Keys[pipeline.Right][i]})
	}
	arguments := "on=" + listed(op.Keys[pipeline.Left])
	if !slices.Equal(op.Keys[pipeline.Left], op.Keys[pipeline.Right]) {
		arguments = "left_" + arguments + ", right_on=" + listed(op.Keys[pipeline.Right])
	}
	if op.Suffixes != [2]string{"_x", "_y"} {
		arguments += fmt.Sprintf(", suffixes=(%s, %s)", printer.Text(op.Suffixes[0]), printer.Text(op.Suffixes[1]))
	}
	m.code = fmt.Sprintf("left.merge(right, how=%s, %s)", printer.Text(op.How), arguments)
	m.run = func(in []table) table { return join(op, in) }
	return []*model{m}
}

// join merges tables of at most one row each.
func join(op *ops.Join, in []table) (out table) {
	resultName := func(side int, name pipeline.Name) pipeline.Name {
		if !op.Shared(name) && slices.Contains(in[1-side].columns, name) {
			return name + pipeline.Name(op.Suffixes[side])
		}
		return name
	}
	for side, input := range in {
		for _, name := range input.columns {
			out.columns = distinct(append(out.columns, resultName(side, name)))
		}
	}
	emit := func(sides ...int) {
		r := row{}
		for _, name := range out.columns {
			r[name] = nil
		}
		for _, side := range sides {
			for name, value := range in[side].rows[0] {
				r[resultName(side, name)] = value
			}
		}
		out.rows = append(out.rows, r)
	}
	matches := len(in[0].rows) > 0 && len(in[1].rows) > 0
	for i, key := range op.Keys[pipeline.Left] {
		matches = matches && in[0].rows[0][key] == in[1].rows[0][op.Keys[pipeline.Right][i]]
	}
	if matches {
		emit(pipeline.Left, pipeline.Right)
		return out
	}
	for side, input := range in {
		if op.Preserves(side) && len(input.rows) > 0 {
			emit(side)
		}
	}
	return out
}
