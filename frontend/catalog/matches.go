package catalog

import (
	"reflect"
	"slices"
)

// Common describes the files that match one pattern, or is nil. Formats with a schema must all declare the same.
// For CSV it holds each column that some file has.
func Common(format Format, files []*Table) *Table {
	if len(files) == 0 {
		return nil
	}
	if format == CSV {
		return unionOf(files)
	}
	differs := func(file *Table) bool {
		resized := *file
		resized.Rows, resized.ArrowDtypes = files[0].Rows, files[0].ArrowDtypes
		return !reflect.DeepEqual(&resized, files[0])
	}
	if format != Parquet && format != Feather || slices.ContainsFunc(files, differs) {
		return nil
	}
	common := files[0].Clone()
	common.ArrowDtypes = nil // each writer picks its own for text
	return common
}

func unionOf(files []*Table) *Table {
	union := &Table{}
	for _, file := range files {
		if file.Irregular != "" || len(file.Index) > 0 {
			return nil
		}
		for _, column := range file.Columns {
			i := slices.IndexFunc(union.Columns, func(c Column) bool { return c.Name == column.Name && c.Numbered == column.Numbered })
			if i < 0 {
				union.Columns = append(union.Columns, column)
			} else if known := union.Columns[i]; known != column {
				union.Columns[i] = Column{Name: known.Name, Numbered: known.Numbered, FineTimes: known.FineTimes || column.FineTimes}
			}
		}
	}
	return union
}
