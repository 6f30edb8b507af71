package ops

import (
	"slices"
	"strings"

	"magicpush/pipeline"
)

// pandas stores columns of one dtype together in blocks, and from 3.1 on it sums block by block. A deep copy joins
// blocks, and dropping or replacing a column splits one, so both can change the last digits of a later sum.

// SeesBlocks reports whether a step's result may depend on which float columns are stored together.
func SeesBlocks(n *pipeline.Node) bool {
	if slices.ContainsFunc(n.Funcs(), func(f *pipeline.Func) bool { return slices.ContainsFunc(f.Body, SeesBlocks) }) {
		return true
	}
	if len(n.Inputs) == 0 || !mayHaveFloatBlock(n.In()) {
		return false
	}
	if addsCells(n) {
		return true
	}
	switch op := n.Op.(type) {
	case *Method:
		name := op.Name[strings.LastIndex(op.Name, ".")+1:]
		downColumns := op.Callable && name == op.Name && !slices.ContainsFunc(op.Args, func(arg pipeline.Parameter) bool { return arg.Name == "" || arg.Name == "axis" })
		return slices.Contains([]string{"sum", "mean", "prod", "product", "agg", "aggregate"}, name) && !downColumns || op.appliesByName() ||
			slices.Contains([]string{"groupby", "resample", "pivot_table"}, name)
	case *Output:
		return slices.Contains([]string{"numpy.sum", "numpy.mean", "numpy.prod"}, op.Name) // these call the frame's own method
	case *Aggregate:
		together := 0
		for _, output := range op.Outputs {
			if output.Name == output.Input && pipeline.Rounds(output.Function, n.In().Type(output.Input)) {
				together++
			}
		}
		return together > 1 || pipeline.Rounds(op.Rest, pipeline.TypeOf(pipeline.Float))
	}
	return false
}

// SeesLayout reports whether a step's result may depend on whether a block is stored row by row.
// numpy adds along the stored axis pairwise, and in pandas 2 a copy, or a mask that keeps all, stores column by column.
func SeesLayout(n *pipeline.Node) bool {
	if len(n.Inputs) == 0 || !mayHaveFloatBlock(n.In()) {
		return false
	}
	var name string
	switch op := n.Op.(type) {
	case *Method:
		if name = op.Name; op.appliesByName() {
			return true
		}
	case *Output:
		name = strings.TrimPrefix(op.Name, "numpy.")
	}
	return slices.Contains([]string{"sum", "mean", "prod", "product", "std", "var", "sem", "skew", "kurt", "agg", "aggregate"}, name)
}

// MayStoreByRows reports whether a step may make its result of a two-dimensional array.
func MayStoreByRows(n *pipeline.Node) bool {
	switch op := n.Op.(type) {
	case *Method:
		return !op.Passes
	case *Param, *Pivot, *Unstack, *Aggregate:
		return true
	}
	return false
}

func addsCells(n *pipeline.Node) bool {
	return pipeline.ListOf(n.Op.Exprs()...).Any((*pipeline.Expr).AddsCells)
}

func mayHaveFloatBlock(s *pipeline.Schema) bool { return !s.Series && (s.Open || len(Floats(s)) > 1) }

// Floats lists the columns that may hold numpy floats.
func Floats(schema *pipeline.Schema) (names []pipeline.Name) {
	for _, column := range schema.Columns {
		if pipeline.Rounds("sum", column.Type) {
			names = append(names, column.Name)
		}
	}
	return names
}

// SplitsBlocks reports whether a step may take a float column out of its block.
func SplitsBlocks(n *pipeline.Node) bool {
	splits := func(name pipeline.Name) bool {
		return n.In().MayHave(name) && pipeline.Rounds("sum", n.In().Type(name))
	}
	switch op := n.Op.(type) {
	case *Drop:
		return slices.ContainsFunc(op.Names, splits)
	case *Compute:
		return splits(op.Name)
	case *Each, *Reorder:
		return true
	case *Method:
		return op.Passes && op.Result != nil
	}
	return false
}

// MayJoinBlocks reports whether a step may give a block of several columns although its inputs have none.
func MayJoinBlocks(n *pipeline.Node) bool {
	switch op := n.Op.(type) {
	case *Read:
		return op.Function != "read_csv" && op.Function != "read_table" || op.Args == nil ||
			slices.ContainsFunc(op.Args, func(arg pipeline.Parameter) bool { return arg.Name == "engine" })
	case *Slot, *Filter, *Compute, *Select, *Drop, *Rename, *Choice, *Identity:
		return false
	}
	return true
}

// ShowsArrowBytes reports whether a step shows the size of columns that may have a bitmap of nulls or not, as text in pandas 3.
func ShowsArrowBytes(n *pipeline.Node) bool {
	var name string
	switch op := n.Op.(type) {
	case *Method:
		name = op.Name
	case *Output:
		name = op.Name
	}
	if name != "info" && name != "memory_usage" && name != "@nbytes" || len(n.Inputs) == 0 {
		return false
	}
	return n.In().Open || slices.ContainsFunc(slices.Concat(n.In().Columns, n.In().Index), func(column *pipeline.Column) bool {
		return column.Type.Kind == pipeline.Text || column.Type.Kind == pipeline.Unknown || column.Type.MayBeArrow()
	})
}
