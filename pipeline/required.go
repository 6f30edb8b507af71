package pipeline

import (
	"maps"
	"slices"
)

// Use is what the rest of the script can tell about one column.
type Use uint16

// The members of Use, from the least that can be told to the most.
const (
	// UsePresence: whether the column exists.
	UsePresence Use = 1 << iota
	// UseRequired: the script raises if it does not.
	UseRequired
	// UseValue: its values, where 1 equals 1.0 and all nulls are alike.
	UseValue
	// UseDigits: 1 against 1.0, as in a CSV file.
	UseDigits
	// UseForm: None against NaN, and bools held as objects, as in a printed frame.
	UseForm
	// UseClass: numbers against text against times, even with no rows. The object dtype passes for any.
	UseClass
	// UseKind: the same, where the object dtype does not pass.
	UseKind
	// UseWidth: where its ints wrap, as in arithmetic.
	UseWidth
	// UseDtype: the exact dtype, with its unit and categories, even with no rows.
	UseDtype
	// UseLevels: the values of dropped rows that the levels of a MultiIndex still list.
	UseLevels

	UseRead    = UsePresence | UseValue
	UseWritten = UseRead | UseDigits
	UseShown   = UseWritten | UseForm
	UseTyped   = UseShown | UseClass | UseKind
	UseAll     = UseTyped | UseWidth | UseDtype
	// UseRepresentation is all that a change of dtype can disturb.
	UseRepresentation = UseAll &^ UseRead
	// UseCategories is what other categories disturb: they decide which values a column takes or compares with.
	UseCategories = UseClass | UseKind | UseDtype
)

// Seen is a Use and the step that causes it.
type Seen struct {
	Use Use
	By  *Node
}

// Plus joins two causes, and blames the one that sees more.
func (s Seen) Plus(other Seen) Seen {
	if other.Use > s.Use {
		s.By = other.By
	}
	s.Use |= other.Use
	return s
}

// Only keeps the given members.
func (s Seen) Only(use Use) Seen { return Seen{s.Use & use, s.By} }

// Unsure is s for a column that may not exist.
func (s Seen) Unsure() Seen { return s.Only(^UseRequired) }

// Mixed is s for a column that is concatenated with others: its dtype then decides theirs, rows or not.
func (s Seen) Mixed() Seen {
	if s.Use&UseRepresentation != 0 {
		s.Use |= UseAll
	}
	return s
}

// Required is the columns, labels and order that the consumers of a table observe.
type Required struct {
	// Columns holds the exceptions to Rest.
	Columns map[Name]Seen
	// Rest stands for every other column, those added to a file later too. Whoever sees
	// it also sees the order of the columns.
	Rest   Seen
	Labels Seen
	// Order is the step that sees the order of the rows, or nil.
	Order *Node
}

// Everything is what is required by code that may look at anything.
func Everything(by *Node) Required {
	return Required{Rest: Seen{UseAll, by}, Labels: Seen{UseAll, by}, Order: by}
}

// Of returns what is seen of one column.
func (s Required) Of(name Name) Seen {
	if name.IsLevel() {
		return s.Labels
	}
	if seen, ok := s.Columns[name]; ok {
		return seen
	}
	return s.Rest
}

// Names lists the exceptions in a fixed order.
func (s Required) Names() []Name { return slices.Sorted(maps.Keys(s.Columns)) }

// Clone returns a copy that can be changed by itself.
func (s Required) Clone() Required {
	s.Columns = maps.Clone(s.Columns)
	return s
}

// Set replaces what is seen of one column.
func (s *Required) Set(name Name, seen Seen) {
	switch {
	case name.IsLevel():
		s.Labels = seen
	case seen.Use == s.Rest.Use && seen.Use == 0:
		delete(s.Columns, name)
	case s.Columns == nil:
		s.Columns = map[Name]Seen{name: seen}
	default:
		s.Columns[name] = seen
	}
}

// Add sees more of one column.
func (s *Required) Add(name Name, seen Seen) { s.Set(name, s.Of(name).Plus(seen)) }

// Require sees more of columns that a step names outright.
func (s *Required) Require(use Use, by *Node, names ...Name) {
	for _, name := range names {
		s.Add(name, Seen{use | UsePresence | UseRequired, by})
	}
}

// AddAll sees more of every column.
func (s *Required) AddAll(seen Seen) {
	for name, known := range s.Columns {
		s.Columns[name] = known.Plus(seen)
	}
	s.Rest = s.Rest.Plus(seen)
}

// Map applies change to what is seen of every column and of the labels.
func (s Required) Map(change func(Seen) Seen) Required {
	s = s.Clone()
	for name, seen := range s.Columns {
		s.Columns[name] = change(seen)
	}
	s.Rest, s.Labels = change(s.Rest), change(s.Labels)
	return s
}

// Within forgets that less than Rest is seen of columns which a table does not have, so that a long script does not pile them up.
func (s Required) Within(schema *Schema) Required {
	const few = 16
	if len(s.Columns) <= few || s.Rest.Use == 0 {
		return s
	}
	s = s.Clone()
	maps.DeleteFunc(s.Columns, func(name Name, seen Seen) bool { return seen.Use&^s.Rest.Use == 0 && !schema.MayHave(name) })
	return s
}

// Any joins what is seen of all columns.
func (s Required) Any() Seen {
	all := s.Rest
	for _, name := range s.Names() {
		all = all.Plus(s.Columns[name])
	}
	return all
}

// SeeOrder records that the order of the rows matters.
func (s *Required) SeeOrder(by *Node) {
	if s.Order == nil {
		s.Order = by
	}
}

// Empty reports whether nothing is observed.
func (s Required) Empty() bool { return s.Any().Use == 0 && s.Labels.Use == 0 && s.Order == nil }

// Overlaps reports whether both observe something of one column, of the labels or of the order.
func (s Required) Overlaps(other Required) bool {
	shared := func(name Name) bool { return s.Of(name).Use&other.Of(name).Use != 0 }
	return s.Rest.Use&other.Rest.Use != 0 || s.Labels.Use&other.Labels.Use != 0 || s.Order != nil && other.Order != nil ||
		slices.ContainsFunc(other.Names(), shared) || other.Rest.Use != 0 && slices.ContainsFunc(s.Names(), shared)
}

// Union is what two consumers see together.
func (s Required) Union(other Required) Required {
	both := Required{Rest: s.Rest.Plus(other.Rest), Labels: s.Labels.Plus(other.Labels), Order: s.Order}
	both.SeeOrder(other.Order)
	for _, columns := range []map[Name]Seen{s.Columns, other.Columns} {
		for name := range columns {
			both.Set(name, s.Of(name).Plus(other.Of(name)))
		}
	}
	return both
}
