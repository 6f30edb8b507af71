package pipeline

import (
	"slices"
	"strings"
)

// Pairing is the proof class of a join: each result row is a left row, a right row, or a pair whose keys match.
type Pairing struct {
	// How is "inner", "left", "right", "outer" or "cross".
	How      string
	Keys     [2][]Name
	Suffixes [2]string
	// KeepsLabels is set for DataFrame.join, whose result has the left table's labels.
	KeepsLabels bool
	Sort        bool
	// Indicator names the column that says where a row came from, if there is one.
	Indicator Name
}

// Join is merge or join. Its inputs are the left and the right table.
type Join struct {
	Pairing
	// Natural is set when the keys are all the columns that both sides have.
	Natural bool
	// Validate is the argument of that name. It makes every row matter.
	Validate string
	// Avoids is set when the merge is written so that these cannot happen.
	Avoids Accidents
}

// The sides of a join.
const (
	Left  = 0
	Right = 1
)

func (j *Join) Title() string {
	if j.How == "inner" {
		return "merge"
	}
	return j.How + " merge"
}

func (*Join) Cost() int { return CostReshape }

// Preserves reports whether the rows of a side stay when nothing matches them.
func (j *Pairing) Preserves(side int) bool {
	return j.How == "outer" || j.How == [...]string{"left", "right"}[side]
}

// Shared reports whether name is a key that both sides spell alike, and so one column of the result.
func (j *Pairing) Shared(name Name) bool {
	i := slices.Index(j.Keys[Left], name)
	return i >= 0 && j.Keys[Right][i] == name && !name.IsLevel()
}

// Source finds the input column behind a result column. For a shared key it gives the left one.
func (j *Pairing) Source(in [2]*Schema, name Name) (side int, column Name, ok bool) {
	switch {
	case name.IsLevel():
		return Left, name, j.KeepsLabels
	case j.Shared(name):
		return Left, name, true
	case name == j.Indicator:
		return 0, "", false
	}
	found := 0
	for s, schema := range in {
		other := in[1-s]
		if schema.MayHave(name) && (!other.Has(name) || j.Suffixes[s] == "") {
			if schema.Has(name) && (j.Suffixes[1-s] != "" || !other.MayHave(name)) {
				return s, name, true
			}
			side, column, found = s, name, found+1
		}
		if base, ok := j.base(name, s); ok && schema.MayHave(base) && other.MayHave(base) {
			if schema.Has(base) && other.Has(base) {
				return s, base, true
			}
			side, column, found = s, base, found+1
		}
	}
	return side, column, found == 1
}

// base removes a side's suffix from name.
func (j *Pairing) base(name Name, side int) (Name, bool) {
	base, ok := strings.CutSuffix(string(name), j.Suffixes[side])
	return Name(base), ok && j.Suffixes[side] != "" && !j.Shared(Name(base))
}

func (j *Join) Derive(in []*Schema) *Schema {
	out := &Schema{Open: in[Left].Open || in[Right].Open, Index: Positions(), UniqueLabels: true}
	if j.KeepsLabels {
		out.Index, out.UniqueLabels = in[Left].Index, false
	}
	if in[Left].Rest == in[Right].Rest || !in[Right].Open {
		out.Rest = in[Left].Rest
	} else if !in[Left].Open {
		out.Rest = in[Right].Rest
	}
	if j.Preserves(Left) || j.Preserves(Right) {
		out.Rest = Type{}
	}
	for side, schema := range in {
		other := in[1-side]
		for _, column := range schema.Columns {
			name, t, unsure := column.Name, column.Type, column.Unsure
			switch {
			case j.Shared(name) && side == Right:
				continue
			case j.Shared(name):
				t, unsure = j.keyType(t, other.Type(name)), false
			case other.Has(name) && !unsure:
				name += Name(j.Suffixes[side])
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
				column = &Column{Name: name, Type: t, Unsure: unsure}
			}
			out.Columns = append(out.Columns, column)
		}
	}
	for _, key := range j.Keys[Left] {
		if j.Shared(key) && out.Find(key) == nil {
			out.Columns = append(out.Columns, &Column{Name: key, Type: j.keyType(in[Left].Type(key), in[Right].Type(key))})
		}
	}
	if j.Indicator != "" {
		out.Columns = append(out.Columns, &Column{Name: j.Indicator, Type: Type{Kind: Category, Element: Text, Logic: NaNLogic, NotNull: true}})
	}
	return out
}

func (j *Join) keyType(left, right Type) Type {
	if !j.Preserves(Right) && (left.Kind.Numeric() && right.Kind.Numeric() || left == right && left.Kind != Category) {
		return left
	}
	t := Common(left, right)
	if t.Kind.Numeric() && !SameDtype(left, right) {
		t.Kind, t.Dtype = Number, ""
	}
	return t
}

func (j *Join) Requires(n *Node, out Required) []Required {
	in := [2]*Schema{n.Inputs[Left].Schema, n.Inputs[Right].Schema}
	requirements := make([]Required, 2)
	for side, schema := range in {
		required := Required{Rest: out.Rest.Unsure(), Order: out.Order}
		var names []Name
		for name := range out.Columns {
			names = append(names, name)
			for s := range in {
				if base, ok := j.base(name, s); ok {
					names = append(names, base)
				}
			}
		}
		for _, name := range names {
			required.Set(name, j.seenOf(in, side, name, out))
		}
		if j.Preserves(1 - side) {
			// Padding changes a dtype whether or not this side has rows.
			required = required.Map(Seen.Mixed)
		}
		for _, key := range j.Keys[side] {
			required.Add(key, Seen{UseTyped | UseRequired, n})
			if schema.Type(key).Kind == Category || j.Shared(key) {
				required.Add(key, out.Of(key).Only(UseDtype))
			}
		}
		if j.Natural {
			// A column added to both files later would be a key too.
			required.AddAll(Seen{UsePresence, n})
		}
		if j.KeepsLabels && side == Left {
			required.Labels = required.Labels.Plus(out.Labels)
		} else if !j.KeepsLabels && out.Labels.Use&UseValue != 0 {
			required.SeeOrder(out.Labels.By)
		}
		requirements[side] = required
	}
	return requirements
}

// seenOf is what is seen of one side's column. Its presence also decides what the other side's is called.
func (j *Join) seenOf(in [2]*Schema, side int, name Name, out Required) Seen {
	seen := out.Of(name)
	if !in[side].MayHave(name) {
		return seen.Only(UsePresence)
	}
	if source, column, ok := j.Source(in, name); !ok || column != name {
		seen = seen.Unsure()
	} else if source != side && !j.Shared(name) {
		seen = seen.Only(UsePresence)
	}
	if !in[1-side].MayHave(name) || j.Shared(name) {
		return seen
	}
	own, theirs := out.Of(name+Name(j.Suffixes[side])), out.Of(name+Name(j.Suffixes[1-side]))
	if !in[side].Has(name) {
		own = own.Unsure()
	}
	return seen.Plus(own).Plus(theirs.Only(UsePresence))
}

func (j *Join) Class(*Node) Class {
	if j.Validate != "" {
		return Barrier{Why: "validate= checks every row"}
	}
	return &j.Pairing
}

func (j *Join) Hazards(n *Node, out Required) []Hazard {
	var hazards []Hazard
	if !j.KeepsLabels {
		hazards = renumbers(out, j.Title())
	} else if j.How != "left" {
		hazards = drift(out.Labels, UseAll, "with no match, join gives labels of another name and dtype", nil)
	}
	in := [2]*Schema{n.Inputs[Left].Schema, n.Inputs[Right].Schema}
	if j.KeepsLabels && j.Keys[Left][0].IsLevel() && in[Left].Type(Level(0)).Kind != Text {
		for _, hazard := range needsRow("with no rows, join makes a range of the other table's labels, which can overflow") {
			hazard.Input = Left
			hazards = append(hazards, hazard)
		}
	}
	hazards = slices.Concat(hazards, j.KeyHazards(n, out), j.AccidentHazards(n, out))
	for side := range in {
		if j.Preserves(1 - side) {
			hazards = append(hazards, j.paddingHazards(in, side, out)...)
		}
	}
	return hazards
}

// KeyHazards covers keys of two dtypes, which merge treats otherwise if a side is empty.
func (j *Join) KeyHazards(n *Node, out Required) (hazards []Hazard) {
	in := [2]*Schema{n.Inputs[Left].Schema, n.Inputs[Right].Schema}
	for i, key := range j.Keys[Left] {
		left, right := in[Left].Type(key), in[Right].Type(j.Keys[Right][i])
		hazards = append(hazards, rejectedKeys(key, left, right)...)
		numbers := left.Kind.Numeric() && right.Kind.Numeric()
		if key.IsLevel() && !SameDtype(left, right) {
			hazards = append(hazards, drift(out.Labels, UseRepresentation, "the dtype of the labels depends on which rows match", nil)...)
		}
		sampled := left.Guessed && right.Guessed && left.Logic == NaNLogic && right.Logic == NaNLogic
		if SameDtype(left, right) && left.Kind != Category || !j.Preserves(Right) && numbers || sampled && !j.Preserves(Right) {
			continue
		}
		disturbs := UseDtype
		if left.mayBeCategory() || right.mayBeCategory() {
			disturbs = useCategories // with an empty side they stay categories
		}
		if j.Preserves(Right) && (left.Kind != Text || right.Kind != Text) {
			disturbs |= UseDigits
		}
		seen := out.Of(key).Plus(out.Of(j.Keys[Right][i]))
		hazards = append(hazards, drift(seen, disturbs, "the dtype of the key "+key.String()+" depends on which rows match", nil)...)
	}
	return hazards
}

// rejectedKeys covers the check that merge makes of keys of two dtypes. It judges objects by their values,
// and is skipped if just one side is empty.
func rejectedKeys(key Name, left, right Type) []Hazard {
	raises := func(why string) []Hazard {
		return []Hazard{{Property: Raising, Input: AnyInput, Why: "the key " + key.String() + why}}
	}
	switch {
	case left.MayTurnFloat() || right.MayTurnFloat():
		return raises(" may hold floats, which merge accepts beside text only if just one side is empty")
	case !left.MayBeObjects && !left.MayBeNones && !right.MayBeObjects && !right.MayBeNones:
		return nil
	case left.Kind == Text || right.Kind == Text:
		return needsRow("with no rows on either side, merge may reject the dtype of " + key.String())
	}
	return raises(" may hold objects, which merge accepts or rejects by the values that are left")
}

// paddingHazards covers the columns of a side whose dtype changes once a row of the other finds no match.
func (j *Join) paddingHazards(in [2]*Schema, side int, out Required) []Hazard {
	var seen Seen
	var culprit Name
	look := func(name Name, t Type, use Seen) {
		disturbs := UseRepresentation
		if t.Kind.Numeric() {
			disturbs = UseDigits | UseDtype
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
		look(Values, in[side].Rest, out.Rest)
	}
	why := "one unmatched row changes the dtype of " + culprit.String()
	var hazards []Hazard
	for input := range in {
		// One row for each key keeps both the matches and the rows that have none.
		for _, hazard := range drift(seen, UseRepresentation, why, distinct(Cols(j.Keys[input])...)) {
			hazard.Input = input
			hazards = append(hazards, hazard)
		}
	}
	return hazards
}
