package ops

import (
	"maps"
	"slices"

	"magicpush/pipeline"
)

// Rename gives columns other names. A Series becomes a frame when Values is renamed.
type Rename struct {
	noExprs
	free
	steady
	To map[pipeline.Name]pipeline.Name
}

func (*Rename) Title() string { return "rename" }

func (*Rename) Traits(*pipeline.Node) pipeline.Traits { return copying }

func (r *Rename) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := in[0].Clone()
	out.Columns, out.SortedBy, out.Series = slices.Clone(out.Columns), nil, false
	for i, column := range out.Columns {
		if to, ok := r.To[column.Name]; ok {
			out.Columns[i] = &pipeline.Column{Name: to, Type: column.Type, Unsure: column.Unsure}
		}
	}
	return out
}

// sources lists the input columns that may end up under name.
func (r *Rename) sources(name pipeline.Name, in *pipeline.Schema) []pipeline.Name {
	var names []pipeline.Name
	for _, from := range slices.Sorted(maps.Keys(r.To)) {
		if r.To[from] == name && in.MayHave(from) {
			names = append(names, from)
		}
	}
	if _, renamed := r.To[name]; !renamed && in.MayHave(name) {
		names = append(names, name)
	}
	return names
}

func (r *Rename) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	for from, to := range r.To {
		required.Set(from, out.Of(to))
		if !n.In().MayHave(from) {
			required.Set(from, out.Of(to).Only(pipeline.UsePresence))
		}
	}
	for _, to := range r.To {
		if !n.In().MayHave(to) {
			required.Set(to, required.Of(to).Only(pipeline.UsePresence))
		}
		if sources := r.sources(to, n.In()); len(sources) > 1 {
			for _, name := range sources {
				required.Set(name, required.Of(name).Unsure())
			}
		}
	}
	return []pipeline.Required{required}
}

func (r *Rename) Class(n *pipeline.Node) pipeline.Class {
	return eachRow(func(name pipeline.Name) *pipeline.Expr {
		sources := r.sources(name, n.In())
		// Two columns of one name cannot be used as one, so a source that is sure to exist is the only one.
		if i := slices.IndexFunc(sources, n.In().Has); i >= 0 {
			return pipeline.Col(sources[i])
		}
		if len(sources) == 1 {
			return pipeline.Col(sources[0])
		}
		return nil
	})
}
