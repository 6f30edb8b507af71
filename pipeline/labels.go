package pipeline

import (
	"slices"
	"strconv"
)

// SetIndex makes columns the row labels.
type SetIndex struct {
	free
	Names []Name
	// Keep is drop=False.
	Keep bool
}

func (*SetIndex) Title() string { return "set_index" }

func (s *SetIndex) Derive(in []*Schema) *Schema {
	out := in[0].Clone()
	if !s.Keep {
		out = in[0].Without(s.Names...)
	}
	out.Index, out.UniqueLabels, out.SortedBy = nil, false, nil
	for _, name := range s.Names {
		out.Index = append(out.Index, in[0].keyColumn(name))
	}
	return out
}

func (s *SetIndex) Requires(n *Node, out Required) []Required {
	required := out.Clone()
	required.Labels = Seen{}
	for _, name := range s.Names {
		if !s.Keep {
			required.Set(name, Seen{})
		}
		required.Add(name, out.Labels.Only(UseAll).Plus(Seen{UseRead | UseRequired, n}))
	}
	return []Required{required}
}

func (s *SetIndex) Class(n *Node) Class {
	return eachRow(func(name Name) *Expr {
		if level, ok := name.Level(); ok {
			if level >= len(s.Names) {
				return nil
			}
			if len(s.Names) > 1 {
				return levelOf(s.Names[level], n.In())
			}
			return Col(s.Names[level])
		}
		return Col(name)
	})
}

func (s *SetIndex) Hazards(n *Node, out Required) []Hazard {
	if len(s.Names) == 1 {
		return nil
	}
	return inferredLevels(s.Names, n.In(), out.Labels)
}

// levelOf is a column's cell as a level of labels, which has one kind of null.
func levelOf(name Name, in *Schema) *Expr {
	if in.Type(name).mayHoldNone() {
		return Fn("cast", Col(name))
	}
	return Col(name)
}

// inferredLevels are the hazards of making labels of columns that may hold objects of several kinds, or two zeros.
func inferredLevels(names []Name, in *Schema, seen Seen) (hazards []Hazard) {
	for _, name := range names {
		switch t := in.Type(name); {
		case t.Kind == Unknown && !t.Plain && t.Logic != NaNLogic:
			return drift(seen, UseRepresentation, "pandas infers the dtype of the labels from their values", nil)
		case t.Rounded && t.Kind != Int:
			hazards = append(hazards, drift(seen, UseDigits, "of 0.0 and -0.0, the first stands for both", distinct(Col(name)))...)
		}
	}
	return hazards
}

// nestedLabels is the hazard of making plain labels a level. In pandas 2, None turns into NaN only for some sets of labels.
func nestedLabels(labels []*Column, seen Seen) []Hazard {
	if len(labels) != 1 || !labels[0].Type.mayHoldNone() {
		return nil
	}
	return drift(seen, UseForm, "the other labels decide whether a missing one is None or NaN", nil)
}

// ResetIndex numbers the rows afresh.
type ResetIndex struct {
	free
	// Names are the columns that the old labels become. With none they are dropped.
	Names []Name
}

// LevelNames are the columns that reset_index makes of the labels, if they are known.
func LevelNames(s *Schema) ([]Name, bool) {
	var names []Name
	for i, level := range s.Index {
		name := level.Name
		switch {
		case name != "":
		case len(s.Index) > 1:
			name = Name("level_" + strconv.Itoa(i))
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

func (r *ResetIndex) Derive(in []*Schema) *Schema {
	out := in[0].Renumbered()
	var levels []*Column
	for i, name := range r.Names {
		levels = append(levels, &Column{Name: name, Type: in[0].Type(Level(i))})
	}
	out.Columns = append(levels, out.Columns...)
	return out
}

func (r *ResetIndex) Requires(n *Node, out Required) []Required {
	required := out.Clone()
	required.Labels = Seen{}
	for _, name := range r.Names {
		required.Labels = required.Labels.Plus(out.Of(name))
		required.Set(name, Seen{})
	}
	if slices.Contains(r.Names, "level_0") {
		required.Add("index", Seen{UsePresence, n})
	}
	if out.Labels.Use&UseValue != 0 {
		required.SeeOrder(out.Labels.By)
	}
	return []Required{required}
}

func (r *ResetIndex) Class(*Node) Class {
	return eachRow(func(name Name) *Expr {
		if i := slices.Index(r.Names, name); i >= 0 {
			return Col(Level(i))
		}
		return unlabelled(name)
	})
}

// unlabelled is the cell of an operator that keeps the columns and makes new labels.
func unlabelled(name Name) *Expr {
	if name.IsLevel() {
		return nil
	}
	return Col(name)
}

func (r *ResetIndex) Hazards(n *Node, out Required) []Hazard {
	hazards := renumbers(out, "reset_index")
	for i, name := range r.Names {
		// Where a grouping keeps null keys, it has a hazard of its own.
		if t := n.In().Type(Level(i)); !t.NotNull && !t.Kind.Numeric() && t.Kind != Time && !n.Inputs[0].Source().groupsNulls() {
			hazards = append(hazards, drift(out.Of(name), UseClass|UseKind|UseDtype, "labels that are all missing become floats", nil)...)
		}
	}
	return hazards
}

func (n *Node) groupsNulls() bool {
	aggregate, ok := n.Op.(*Aggregate)
	return ok && aggregate.KeepsNulls
}

// RenameAxis names the levels of the labels.
type RenameAxis struct {
	Copy
	Names []Name
}

func (*RenameAxis) Title() string { return "rename_axis" }

func (r *RenameAxis) Derive(in []*Schema) *Schema {
	out := in[0].Clone()
	out.Index = nil
	for i, name := range r.Names {
		out.Index = append(out.Index, &Column{Name: name, Type: in[0].Type(Level(i))})
	}
	return out
}
