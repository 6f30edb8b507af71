package ops

import (
	"magicpush/pipeline"
)

// SetIndex makes columns the row labels.
type SetIndex struct {
	noExprs
	free
	Names []pipeline.Name
	// Keep is drop=False.
	Keep bool
}

func (*SetIndex) Title() string { return "set_index" }

func (*SetIndex) Traits(*pipeline.Node) pipeline.Traits { return inPlace }

func (s *SetIndex) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := in[0].Clone()
	if !s.Keep {
		out = in[0].Without(s.Names...)
	}
	out.Index, out.UniqueLabels, out.SortedBy = nil, false, nil
	for _, name := range s.Names {
		out.Index = append(out.Index, in[0].KeyColumn(name))
	}
	if len(out.Index) == 1 && out.Index[0].Type.Narrow {
		out.Index[0].Type.Dtype = "" // see Hazards
	}
	return out
}

func (s *SetIndex) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	required.Labels = pipeline.Seen{}
	for _, name := range s.Names {
		if !s.Keep {
			required.Set(name, pipeline.Seen{})
		}
		required.Add(name, out.Labels.Only(pipeline.UseAll).Plus(pipeline.Seen{Use: pipeline.UseRead | pipeline.UseRequired, By: n}))
	}
	return []pipeline.Required{required}
}

func (s *SetIndex) Class(n *pipeline.Node) pipeline.Class {
	return eachRow(func(name pipeline.Name) *pipeline.Expr {
		if level, ok := name.Level(); ok {
			if level >= len(s.Names) {
				return nil
			}
			if len(s.Names) > 1 {
				return levelOf(s.Names[level], n.In())
			}
			return pipeline.Col(s.Names[level])
		}
		return pipeline.Col(name)
	})
}

func (s *SetIndex) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	switch {
	case len(s.Names) > 1:
		return inferredLevels(s.Names, n.In(), out.Labels)
	case n.In().Type(s.Names[0]).Narrow:
		return pipeline.DtypeHazard(out.Labels, pipeline.UseWidth|pipeline.UseDtype, "pandas 3 widens ints that are evenly spaced to a range", nil)
	}
	return nil
}
