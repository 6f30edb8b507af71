package ops

import (
	"slices"
	"strconv"

	"magicpush/pipeline"
)

// ResetIndex numbers the rows afresh.
type ResetIndex struct {
	noExprs
	free
	// Names are the columns that the old labels become. With none they are dropped.
	Names []pipeline.Name
}

// LevelNames are the columns that reset_index makes of the labels, if they are known.
func LevelNames(s *pipeline.Schema) ([]pipeline.Name, bool) {
	var names []pipeline.Name
	for i, level := range s.Index {
		name := level.Name
		switch {
		case name != "":
		case len(s.Index) > 1:
			name = pipeline.Name("level_" + strconv.Itoa(i))
		case s.Has("index"):
			name = "level_0"
		case s.MayHave("index"):
			return nil, false
		default:
			name = "index"
		}
		names = append(names, name)
	}
	return names, s.Index != nil
}

func (*ResetIndex) Title() string { return "reset_index" }

func (*ResetIndex) Traits(*pipeline.Node) pipeline.Traits {
	return inPlace &^ pipeline.IgnoresOtherNames
}

func (r *ResetIndex) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := in[0].Renumbered()
	var levels []*pipeline.Column
	for i, name := range r.Names {
		levels = append(levels, &pipeline.Column{Name: name, Type: in[0].Type(pipeline.Level(i))})
	}
	out.Columns = append(levels, out.Columns...)
	return out
}

func (r *ResetIndex) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	required.Labels = pipeline.Seen{}
	for _, name := range r.Names {
		required.Labels = required.Labels.Plus(out.Of(name))
		required.Set(name, pipeline.Seen{})
	}
	if slices.Contains(r.Names, "level_0") {
		required.Add("index", pipeline.Seen{Use: pipeline.UsePresence, By: n})
	}
	if out.Labels.Use&pipeline.UseValue != 0 {
		required.SeeOrder(out.Labels.By)
	}
	return []pipeline.Required{required}
}

func (r *ResetIndex) Class(*pipeline.Node) pipeline.Class {
	return eachRow(func(name pipeline.Name) *pipeline.Expr {
		if i := slices.Index(r.Names, name); i >= 0 {
			return pipeline.Col(pipeline.Level(i))
		}
		return unlabelled(name)
	})
}

// unlabelled is the cell of an operator that keeps the columns and makes new labels.
func unlabelled(name pipeline.Name) *pipeline.Expr {
	if name.IsLevel() {
		return nil
	}
	return pipeline.Col(name)
}

func (r *ResetIndex) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	hazards := renumbers(out, "reset_index")
	// A grouping has inferred the dtypes of its keys already, under hazards of its own.
	_, grouped := labelMaker(n.Inputs[0]).Op.(*Aggregate)
	if grouped && len(r.Names) > 1 {
		return hazards // its levels go on listing the values of dropped rows
	}
	for i, name := range r.Names {
		const disturbs = pipeline.UseClass | pipeline.UseKind | pipeline.UseDtype
		switch t, seen := n.In().Type(pipeline.Level(i)), out.Of(name); {
		case t.MayBeObjects:
			hazards = append(hazards, pipeline.DtypeHazard(seen, pipeline.UseRepresentation, "reset_index infers a dtype from the mixed labels that are left", nil)...)
		case t.Kind.Numeric() || t.Kind == pipeline.Time:
		case !t.NotNull:
			hazards = append(hazards, pipeline.DtypeHazard(seen, disturbs, "labels that are all missing become floats", nil)...)
		case t.Dtype == "" && !grouped:
			hazards = append(hazards, pipeline.DtypeHazard(seen, disturbs, "with no rows, labels that are objects stay so", pipeline.Guard())...)
		}
	}
	return hazards
}

// labelMaker finds the step above n that made its labels.
func labelMaker(n *pipeline.Node) *pipeline.Node {
	for len(n.Inputs) == 1 && slices.Equal(n.Schema.Index, n.In().Index) {
		n = n.Inputs[0]
	}
	return n
}
