package pipeline

import (
	"slices"
)

// Column is one known column or index level. It is immutable and shared between schemas.
type Column struct {
	// Name is empty for an unnamed index level.
	Name Name
	Type Type
	// Unsure marks a column that may be absent. If it is there, it is as described.
	Unsure bool
}

// Schema is what is known of a table before it has any rows. A Series is a table whose one column is Values.
type Schema struct {
	Columns []*Column
	// Open is set when there may be other columns, each of type Rest.
	Open bool
	Rest Type
	// Index is nil when nothing is known of the labels.
	Index        []*Column
	UniqueLabels bool
	Series       bool
	// SeriesName is nil when it is unknown, and points to "" when the Series has no name.
	SeriesName *Name
	// SortedBy is the first key of the sort that the rows are still in.
	SortedBy *SortKey
}

// Unmodelled is the schema of a frame that nothing is known of.
func Unmodelled() *Schema { return &Schema{Open: true} }

// SeriesOf is the schema of a Series whose labels nothing is known of.
func SeriesOf(t Type) *Schema {
	return &Schema{Columns: []*Column{{Name: Values, Type: t}}, Series: true}
}

// Positions is the index that numbers the rows from 0.
func Positions() []*Column { return []*Column{{Type: TypeOf(Int)}} }

// Find returns a known column or index level, or nil.
func (s *Schema) Find(name Name) *Column {
	if level, ok := name.Level(); ok {
		if level < len(s.Index) {
			return s.Index[level]
		}
		return nil
	}
	for _, column := range s.Columns {
		if column.Name == name {
			return column
		}
	}
	return nil
}

// Has reports whether the column is sure to exist.
func (s *Schema) Has(name Name) bool {
	column := s.Find(name)
	return column != nil && !column.Unsure
}

// MayHave reports whether the column can exist.
func (s *Schema) MayHave(name Name) bool { return s.Open || name.IsLevel() || s.Find(name) != nil }

// Type is the type of a column, if it exists.
func (s *Schema) Type(name Name) Type {
	if column := s.Find(name); column != nil {
		return column.Type
	}
	if s.Open && !name.IsLevel() {
		return s.Rest
	}
	return Type{}
}

// Names lists the known columns in order.
func (s *Schema) Names() []Name {
	names := make([]Name, len(s.Columns))
	for i, column := range s.Columns {
		names[i] = column.Name
	}
	return names
}

// Resolve finds what a key such as groupby's names: a column or else an index level.
// It fails when it cannot tell which.
func (s *Schema) Resolve(name Name) (Name, bool) {
	if s.Has(name) {
		return name, true
	}
	for i, level := range s.Index {
		if level.Name == name && name != "" {
			return Level(i), true
		}
	}
	return name, s.Index != nil && s.MayHave(name)
}

// IsColumnOrLevel reports whether it is known which of the two a key names.
func (s *Schema) IsColumnOrLevel(key Name) bool {
	return s.Index != nil || !s.Open || !key.IsText() || s.Has(key)
}

// Clone returns a schema whose fields can be replaced.
func (s *Schema) Clone() *Schema {
	clone := *s
	return &clone
}

// With adds a column at the end, or replaces the one of that name in its place.
func (s *Schema) With(name Name, t Type) *Schema {
	out := s.Clone()
	column := &Column{Name: name, Type: t}
	if i := slices.IndexFunc(s.Columns, func(c *Column) bool { return c.Name == name }); i >= 0 {
		out.Columns = slices.Clone(s.Columns)
		out.Columns[i] = column
	} else {
		out.Columns = append(slices.Clip(s.Columns), column)
	}
	if s.SortedBy != nil && s.SortedBy.Column == name {
		out.SortedBy = nil
	}
	return out
}

// Without removes columns.
func (s *Schema) Without(names ...Name) *Schema {
	out := s.Clone()
	out.Columns = slices.DeleteFunc(slices.Clone(s.Columns), func(c *Column) bool { return slices.Contains(names, c.Name) })
	if s.SortedBy != nil && slices.Contains(names, s.SortedBy.Column) {
		out.SortedBy = nil
	}
	return out
}

// Renumbered is s with fresh labels.
func (s *Schema) Renumbered() *Schema {
	out := s.Clone()
	out.Index, out.UniqueLabels = Positions(), true
	if s.SortedBy != nil && s.SortedBy.Column.IsLevel() {
		out.SortedBy = nil
	}
	return out
}

// KeyColumn describes the column or index level key under its own label.
func (s *Schema) KeyColumn(key Name) *Column {
	column := &Column{Name: key, Type: s.Type(key)}
	if known := s.Find(key); known != nil {
		column.Name = known.Name
	}
	return column
}
