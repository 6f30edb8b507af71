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

// The sides of a join.
const (
	Left  = 0
	Right = 1
)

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
		if base, ok := j.Base(name, s); ok && schema.MayHave(base) && other.MayHave(base) {
			if schema.Has(base) && other.Has(base) {
				return s, base, true
			}
			side, column, found = s, base, found+1
		}
	}
	return side, column, found == 1
}

// Base removes a side's suffix from name.
func (j *Pairing) Base(name Name, side int) (Name, bool) {
	base, ok := strings.CutSuffix(string(name), j.Suffixes[side])
	return Name(base), ok && j.Suffixes[side] != "" && !j.Shared(Name(base))
}

func (*Pairing) isClass() {}
