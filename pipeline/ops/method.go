package ops

import (
	"slices"
	"strings"

	"magicpush/pipeline"
)

// appliesByName reports whether the step is apply with a library's function, for which pandas may call its own method.
func (m *Method) appliesByName() bool { return m.Name == "apply" && m.Callable }

// Method is a step of which only the use of columns is modelled. It needs every row.
type Method struct {
	free
	steady
	// Name is the pandas method, or else a description.
	Name string
	// Args are the arguments of a call on the first input. Callable is set when Name and Args are the whole call.
	Args     []pipeline.Parameter
	Callable bool
	// Reads is what the step itself sees of each input.
	Reads []pipeline.Required
	// Passes is set when the result has the columns of the first input, each computed from itself.
	Passes bool
	Result *pipeline.Schema
	// Given is the first input's schema as Result knows it. The columns that a rewrite removes from it leave Result too.
	Given *pipeline.Schema
}

func (m *Method) Title() string {
	name := strings.Replace(m.Name, "@", "attribute ", 1)
	if indexer, ok := strings.CutSuffix(name, "__getitem__"); ok {
		return strings.TrimSpace(strings.TrimSuffix(indexer, ".") + " subscript")
	}
	if operator, ok := strings.CutPrefix(name, "__"); ok {
		return strings.TrimSuffix(operator, "__") + " operator"
	}
	return name
}

func (m *Method) Traits(*pipeline.Node) pipeline.Traits {
	return pipeline.AcceptsNewRows | pipeline.SkipsOtherColumns.When(!m.Passes)
}

func (m *Method) Exprs() []*pipeline.Expr { return valuesOf(m.Args) }

func (m *Method) Derive(in []*pipeline.Schema) *pipeline.Schema {
	if m.Result == nil {
		out := in[0].Clone()
		out.SortedBy, out.UniqueLabels = nil, false
		return out
	}
	if m.Passes && m.Given != nil {
		return m.Result.Without(slices.DeleteFunc(m.Given.Names(), in[0].MayHave)...)
	}
	return m.Result
}

func (m *Method) Class(*pipeline.Node) pipeline.Class {
	return pipeline.Barrier{Why: "no proof is known that it can do with fewer rows"}
}

func (m *Method) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	requirements := blame(m.Reads, n)
	if m.Passes {
		if m.Result != nil {
			out = out.Map(func(seen pipeline.Seen) pipeline.Seen {
				if seen.Use == 0 {
					return seen
				}
				return seen.Plus(pipeline.Seen{Use: pipeline.UseAll, By: n}).Unsure()
			})
		}
		requirements[0] = requirements[0].Union(out)
		requirements[0].Order = n
	} else if !m.givesText() {
		seeLevels(n, requirements)
	}
	return requirements
}

// givesText reports whether a method only writes its table out.
func (m *Method) givesText() bool {
	return m.Name == "__str__" || m.Name == "__repr__" || strings.HasPrefix(m.Name, "to_") && m.Name != "to_xarray"
}
