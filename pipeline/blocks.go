package pipeline

import (
	"slices"
	"strings"
)

// pandas stores columns of one dtype together in blocks, and from 3.1 on it sums block by block. A deep copy joins
// blocks, and dropping or replacing a column splits one, so both can change the last digits of a later sum.

// SeesBlocks reports whether a step's result may depend on which float columns are stored together.
func (n *Node) SeesBlocks() bool {
	if slices.ContainsFunc(n.Funcs(), func(f *Func) bool { return slices.ContainsFunc(f.Body, (*Node).SeesBlocks) }) {
		return true
	}
	if len(n.Inputs) == 0 || !n.In().mayHaveFloatBlock() {
		return false
	}
	switch op := n.Op.(type) {
	case *Method:
		name := op.Name[strings.LastIndex(op.Name, ".")+1:]
		downColumns := op.Callable && name == op.Name && !slices.ContainsFunc(op.Args, func(arg Parameter) bool { return arg.Name == "" || arg.Name == "axis" })
		return slices.Contains([]string{"sum", "mean", "prod", "product", "agg", "aggregate"}, name) && !downColumns || op.appliesByName() ||
			slices.Contains([]string{"groupby", "resample", "pivot_table"}, name)
	case *Output:
		return slices.Contains([]string{"numpy.sum", "numpy.mean", "numpy.prod"}, op.Name) // these call the frame's own method
	case *Aggregate:
		together := 0
		for _, output := range op.Outputs {
			if output.Name == output.Input && Rounds(output.Function, n.In().Type(output.Input)) {
				together++
			}
		}
		return together > 1 || Rounds(op.Rest, TypeOf(Float))
	}
	return false
}

// SeesLayout reports whether a step's result may depend on whether a block is stored row by row.
// numpy adds along the stored axis pairwise, and in pandas 2 a copy, or a mask that keeps all, stores column by column.
func (n *Node) SeesLayout() bool {
	if len(n.Inputs) == 0 || !n.In().mayHaveFloatBlock() {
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
func (n *Node) MayStoreByRows() bool {
	switch op := n.Op.(type) {
	case *Method:
		return !op.Passes
	case *Param, *Pivot, *Unstack, *Aggregate:
		return true
	}
	return false
}

// appliesByName reports whether the step is apply with a library's function, for which pandas may call its own method.
func (m *Method) appliesByName() bool { return m.Name == "apply" && m.Callable }

func (s *Schema) mayHaveFloatBlock() bool { return !s.Series && (s.Open || len(Floats(s)) > 1) }

// Floats lists the columns that may hold numpy floats.
func Floats(schema *Schema) (names []Name) {
	for _, column := range schema.Columns {
		if Rounds("sum", column.Type) {
			names = append(names, column.Name)
		}
	}
	return names
}

// SplitsBlocks reports whether a step may take a float column out of its block.
func (n *Node) SplitsBlocks() bool {
	splits := func(name Name) bool { return n.In().MayHave(name) && Rounds("sum", n.In().Type(name)) }
	switch op := n.Op.(type) {
	case *Drop:
		return slices.ContainsFunc(op.Names, splits)
	case *Compute:
		return splits(op.Name)
	case *Each:
		return true
	case *Method:
		return op.Passes && op.Result != nil
	}
	return false
}

// MayJoinBlocks reports whether a step may give a block of several columns although its inputs have none.
func (n *Node) MayJoinBlocks() bool {
	switch op := n.Op.(type) {
	case *Read:
		return op.Function != "read_csv" && op.Function != "read_table" || op.Args == nil ||
			slices.ContainsFunc(op.Args, func(arg Parameter) bool { return arg.Name == "engine" })
	case *Slot, *Filter, *Compute, *Select, *Drop, *Rename, *Choice:
		return false
	}
	return true
}

// ShowsArrowBytes reports whether a step shows the size of columns that may have a bitmap of nulls or not, as text in pandas 3.
func (n *Node) ShowsArrowBytes() bool {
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
	return n.In().Open || slices.ContainsFunc(slices.Concat(n.In().Columns, n.In().Index), func(column *Column) bool {
		return column.Type.Kind == Text || column.Type.Kind == Unknown || column.Type.mayBeArrow()
	})
}
