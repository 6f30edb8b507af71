package ops

import (
	"slices"
	"strings"

	"magicpush/pipeline"
)

// Join is merge or join. Its inputs are the left and the right table.
type Join struct {
	noExprs
	pipeline.Pairing
	// Natural is set when the keys are all the columns that both sides have.
	Natural bool
	// Validate is the argument of that name. Every row matters of a side whose keys it checks.
	Validate string
	// Avoids is set when the merge is written so that these cannot happen.
	Avoids pipeline.Accidents
}

func (j *Join) Title() string {
	if j.How == "inner" {
		return "merge"
	}
	return j.How + " merge"
}

func (*Join) Traits(*pipeline.Node) pipeline.Traits {
	return tame&^pipeline.IgnoresOtherNames | pipeline.StopsGuards
}

func (*Join) Cost() int { return pipeline.CostReshape }

func (j *Join) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := &pipeline.Schema{Open: in[pipeline.Left].Open || in[pipeline.Right].Open, Index: pipeline.Positions(), UniqueLabels: true}
	if j.KeepsLabels {
		out.Index, out.UniqueLabels = in[pipeline.Left].Index, false
	}
	if in[pipeline.Left].Rest == in[pipeline.Right].Rest || !in[pipeline.Right].Open {
		out.Rest = in[pipeline.Left].Rest
	} else if !in[pipeline.Left].Open {
		out.Rest = in[pipeline.Right].Rest
	}
	if j.Preserves(pipeline.Left) || j.Preserves(pipeline.Right) {
		out.Rest = pipeline.Type{}
	}
	for side, schema := range in {
		other := in[1-side]
		for _, column := range schema.Columns {
			name, t, unsure := column.Name, column.Type, column.Unsure
			switch {
			case j.Shared(name) && side == pipeline.Right:
				continue
			case j.Shared(name):
				t, unsure = j.keyType(t, other.Type(name)), false
			case other.Has(name) && !unsure:
				name += pipeline.Name(j.Suffixes[side])
			case other.Has(name):
				continue
			case other.MayHave(name) && j.Suffixes[side] != "":
				if j.Suffixes[1-side] == "" || other.Find(name) != nil {
					continue
				}
				unsure = true
			}
			if j.Preserves(1-side) && !j.Shared(column.Name) {
				t = t.Padded()
			}
			if name != column.Name || t != column.Type || unsure != column.Unsure {
				column = &pipeline.Column{Name: name, Type: t, Unsure: unsure}
			}
			out.Columns = append(out.Columns, column)
		}
	}
	for _, key := range j.Keys[pipeline.Left] {
		if j.Shared(key) && out.Find(key) == nil {
			out.Columns = append(out.Columns, &pipeline.Column{Name: key, Type: j.keyType(in[pipeline.Left].Type(key), in[pipeline.Right].Type(key))})
		}
	}
	if j.Indicator != "" {
		out.Columns = append(out.Columns, &pipeline.Column{Name: j.Indicator, Type: pipeline.Type{Kind: pipeline.Category, Element: pipeline.Text, Logic: pipeline.NaNLogic, NotNull: true}})
	}
	return out
}

func (j *Join) keyType(left, right pipeline.Type) pipeline.Type {
	if !j.Preserves(pipeline.Right) && (left.Kind.Numeric() && right.Kind.Numeric() || left == right && left.Kind != pipeline.Category) {
		return left
	}
	t := pipeline.Common(left, right)
	if t.Kind.Numeric() && !pipeline.SameDtype(left, right) {
		t.Kind, t.Dtype = pipeline.Number, ""
	}
	return t
}

func (j *Join) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	in := n.Sides()
	requirements := make([]pipeline.Required, 2)
	for side, schema := range in {
		required := pipeline.Required{Rest: out.Rest.Unsure(), Order: out.Order}
		var names []pipeline.Name
		for name := range out.Columns {
			names = append(names, name)
			for s := range in {
				if base, ok := j.Base(name, s); ok {
					names = append(names, base)
				}
			}
		}
		for _, name := range names {
			required.Set(name, j.seenOf(in, side, name, out))
		}
		if j.Preserves(1 - side) {
			// Padding changes a dtype whether or not this side has rows.
			required = required.Map(pipeline.Seen.Mixed)
		}
		for _, key := range j.Keys[side] {
			required.Add(key, pipeline.Seen{Use: pipeline.UseTyped | pipeline.UseRequired, By: n})
			if schema.Type(key).Kind == pipeline.Category || j.Shared(key) {
				required.Add(key, out.Of(key).Only(pipeline.UseDtype))
			}
		}
		if j.Natural {
			// A column added to both files later would be a key too.
			required.AddAll(pipeline.Seen{Use: pipeline.UsePresence, By: n})
		}
		if j.KeepsLabels && side == pipeline.Left {
			required.Labels = required.Labels.Plus(out.Labels)
		} else if !j.KeepsLabels && out.Labels.Use&pipeline.UseValue != 0 {
			required.SeeOrder(out.Labels.By)
		}
		requirements[side] = required
	}
	j.keepColumnAxis(n, &requirements[pipeline.Right])
	return requirements
}

// seenOf is what is seen of one side's column. Its presence also decides what the other side's is called.
func (j *Join) seenOf(in [2]*pipeline.Schema, side int, name pipeline.Name, out pipeline.Required) pipeline.Seen {
	seen := out.Of(name)
	if !in[side].MayHave(name) {
		return seen.Only(pipeline.UsePresence)
	}
	if source, column, ok := j.Source(in, name); !ok || column != name {
		seen = seen.Unsure()
	} else if source != side && !j.Shared(name) {
		seen = seen.Only(pipeline.UsePresence)
	}
	if !in[1-side].MayHave(name) || j.Shared(name) {
		return seen
	}
	own, theirs := out.Of(name+pipeline.Name(j.Suffixes[side])), out.Of(name+pipeline.Name(j.Suffixes[1-side]))
	if !in[side].Has(name) {
		own = own.Unsure()
	}
	return seen.Plus(own).Plus(theirs.Only(pipeline.UsePresence))
}

func (j *Join) Class(*pipeline.Node) pipeline.Class {
	if j.checks(pipeline.Left) && j.checks(pipeline.Right) {
		return pipeline.Barrier{Why: "validate= checks every row"}
	}
	return &j.Pairing
}

// checks reports whether validate= asks that the keys of a side be distinct.
func (j *Join) checks(side int) bool {
	sides := strings.FieldsFunc(strings.Replace(j.Validate, "_to_", ":", 1), func(r rune) bool { return r == ':' })
	return len(sides) == 2 && (sides[side] == "1" || sides[side] == "one")
}

func (j *Join) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	var hazards []pipeline.Hazard
	if !j.KeepsLabels {
		hazards = renumbers(out, j.Title())
	} else if j.How != "left" {
		hazards = pipeline.DtypeHazard(out.Labels, pipeline.UseAll, "with no match, join gives labels of another name and dtype", nil)
	}
	in := n.Sides()
	if j.KeepsLabels && j.Keys[pipeline.Left][0].IsLevel() && in[pipeline.Left].Type(pipeline.Level(0)).Kind != pipeline.Text {
		for _, hazard := range pipeline.NeedsRow("with no rows, join makes a range of the other table's labels, which can overflow") {
			hazard.Input = pipeline.Left
			hazards = append(hazards, hazard)
		}
	}
	for _, hazard := range slices.Concat(j.keyHazards(n, out), j.accidentHazards(n, out)) {
		hazard.OfEmptySide = true
		hazards = append(hazards, hazard)
	}
	for side := range in {
		if j.checks(side) {
			const why = "validate= checks every row of this side"
			hazards = append(hazards, pipeline.Hazard{Property: pipeline.Raising, Input: side, Why: why, OfEmptySide: true})
		}
		if j.Preserves(1 - side) {
			hazards = append(hazards, j.paddingHazards(in, side, out)...)
		}
	}
	return hazards
}

// keyHazards covers keys of two dtypes, which merge treats otherwise if a side is empty.
func (j *Join) keyHazards(n *pipeline.Node, out pipeline.Required) (hazards []pipeline.Hazard) {
	in := n.Sides()
	for i, key := range j.Keys[pipeline.Left] {
		left, right := in[pipeline.Left].Type(key), in[pipeline.Right].Type(j.Keys[pipeline.Right][i])
		hazards = append(hazards, rejectedKeys(key, left, right)...)
		numbers := left.Kind.Numeric() && right.Kind.Numeric()
		if key.IsLevel() && !pipeline.SameDtype(left, right) {
			hazards = append(hazards, pipeline.DtypeHazard(out.Labels, pipeline.UseRepresentation, "the dtype of the labels depends on which rows match", nil)...)
		}
		sampled := left.Guessed && right.Guessed && left.Logic == pipeline.NaNLogic && right.Logic == pipeline.NaNLogic
		if pipeline.SameDtype(left, right) && left.Kind != pipeline.Category || !j.Preserves(pipeline.Right) && numbers || sampled && !j.Preserves(pipeline.Right) {
			continue
		}
		disturbs := pipeline.UseDtype
		if left.MayBeCategory() || right.MayBeCategory() {
			disturbs = pipeline.UseCategories // with an empty side they stay categories
		}
		if j.Preserves(pipeline.Right) && (left.Kind != pipeline.Text || right.Kind != pipeline.Text) {
			disturbs |= pipeline.UseDigits
		}
		seen := out.Of(key).Plus(out.Of(j.Keys[pipeline.Right][i]))
		hazards = append(hazards, pipeline.DtypeHazard(seen, disturbs, "the dtype of the key "+key.String()+" depends on which rows match", nil)...)
	}
	return hazards
}

// rejectedKeys covers the check that merge makes of keys of two dtypes. It judges objects by their values,
// and is skipped if just one side is empty.
func rejectedKeys(key pipeline.Name, left, right pipeline.Type) []pipeline.Hazard {
	raises := func(why string) []pipeline.Hazard {
		return []pipeline.Hazard{{Property: pipeline.Raising, Input: pipeline.AnyInput, Why: "the key " + key.String() + why}}
	}
	switch {
	case left.MayTurnFloat() || right.MayTurnFloat():
		return raises(" may hold floats, which merge accepts beside text only if just one side is empty")
	case !left.MayBeObjects && !left.MayBeNones && !right.MayBeObjects && !right.MayBeNones:
		return nil
	case left.Kind == pipeline.Text || right.Kind == pipeline.Text:
		return pipeline.NeedsRow("with no rows on either side, merge may reject the dtype of " + key.String())
	}
	return raises(" may hold objects, which merge accepts or rejects by the values that are left")
}

// paddingHazards covers the columns of a side whose dtype changes once a row of the other finds no match.
func (j *Join) paddingHazards(in [2]*pipeline.Schema, side int, out pipeline.Required) []pipeline.Hazard {
	var seen pipeline.Seen
	var culprit pipeline.Name
	look := func(name pipeline.Name, t pipeline.Type, use pipeline.Seen) {
		disturbs := pipeline.UseRepresentation
		if t.Kind.Numeric() {
			disturbs = pipeline.UseDigits | pipeline.UseDtype
		}
		if use = use.Only(disturbs); use.Use != 0 && !t.HoldsNull() {
			if culprit == "" {
				culprit = name
			}
			seen = seen.Plus(use)
		}
	}
	for _, column := range in[side].Columns {
		if !j.Shared(column.Name) {
			look(column.Name, column.Type, j.seenOf(in, side, column.Name, out))
		}
	}
	if in[side].Open {
		for _, name := range out.Names() {
			if source, _, ok := j.Source(in, name); in[side].Find(name) == nil && !j.Shared(name) && (!ok || source == side) {
				look(name, in[side].Rest, out.Of(name))
			}
		}
		look(pipeline.Values, in[side].Rest, out.Rest)
	}
	why := "one unmatched row changes the dtype of " + culprit.String()
	var hazards []pipeline.Hazard
	for input := range in {
		// One row for each key keeps both the matches and the rows that have none.
		for _, hazard := range pipeline.DtypeHazard(seen, pipeline.UseRepresentation, why, pipeline.Witness(pipeline.Cols(j.Keys[input])...)) {
			hazard.Input = input
			hazards = append(hazards, hazard)
		}
	}
	return hazards
}
