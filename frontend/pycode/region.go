package pycode

import (
	"strings"

	"magicpush/pipeline"
)

// RegionScope is what the program around a region gives to its code.
type RegionScope interface {
	// Printer writes the values that a step uses, by the names that the program has for them.
	Printer(n *pipeline.Node) *Printer
	// Reader gives the arguments of a reader by parameter, and the code of its path. They are nil if not known.
	Reader(n *pipeline.Node) (args map[string]*pipeline.Expr, path string)
	// Argument gives the code of one of those arguments, or "".
	Argument(n *pipeline.Node, parameter string) string
	// Helper has the program define a helper, and gives its name.
	Helper(*Helper) string
	// Fresh is a name like wish that the program does not use.
	Fresh(wish string) string
}

// RegionWriter is a pipeline.Engine that can write its regions.
type RegionWriter interface {
	// Write gives the body of a function, with one line for each statement. Its parameters are the region's inputs.
	// It returns the outputs as pandas would have made them, or else raises and leaves its arguments unchanged.
	Write(r *pipeline.Region, scope RegionScope) (body []string, refusal *pipeline.Refusal)
}

// RegionFunction is the wished name of a region's function.
func RegionFunction(r *pipeline.Region) string {
	return strings.TrimLeft(r.Outputs[len(r.Outputs)-1].Name, "_") + "_on_" + r.Engine.Name()
}

// RegionLines defines a region's function, calls it, and opens the handler in which the statements of pandas go on.
// So a table that the engine would not give exactly, or an error, is left to pandas.
func RegionLines(r *pipeline.Region, name string, body []string, indent string) []string {
	names := func(ports []pipeline.Port) string {
		all := make([]string, len(ports))
		for i, port := range ports {
			all[i] = port.Name
		}
		return strings.Join(all, ", ")
	}
	call := name + "(" + names(r.Inputs) + ")"
	lines := []string{"def " + call + ":"}
	for _, line := range body {
		lines = append(lines, strings.TrimRight(indent+line, " \t"))
	}
	return append(lines, "", "try:", indent+names(r.Outputs)+" = "+call, "except Exception:",
		indent+"# The same steps, for any other data. Change both or neither.")
}
