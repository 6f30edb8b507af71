package reader

import (
	"reflect"
	"slices"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
)

// Match takes in the files that the call's path matches as a pattern. It returns their one description if they all
// declare the same columns. The headers of text files only say which columns a file may have.
func (r *Call) Match(files []*catalog.Table, complete bool) *catalog.Table {
	if len(files) == 0 {
		return nil
	}
	if r.Format == catalog.CSV {
		r.glimpse(files)
		return nil
	}
	differs := func(file *catalog.Table) bool {
		file.Rows = files[0].Rows
		return !reflect.DeepEqual(file, files[0])
	}
	if !complete || r.Format != catalog.Parquet && r.Format != catalog.Feather || slices.ContainsFunc(files, differs) {
		return nil
	}
	return files[0]
}

func (r *Call) glimpse(files []*catalog.Table) {
	var columns []*pipeline.Column
	for _, file := range files {
		if file.Irregular != "" || len(file.Index) > 0 {
			return
		}
		for _, column := range file.Columns {
			name, t := nameOfColumn(column), typeOfColumn(column, r.Format)
			if i := slices.IndexFunc(columns, func(c *pipeline.Column) bool { return c.Name == name }); i < 0 {
				columns = append(columns, &pipeline.Column{Name: name, Type: t, Unsure: true})
			} else if known := columns[i]; known.Type != t {
				t.FineTimes = t.FineTimes || known.Type.FineTimes
				known.Type = sampled(pipeline.Unknown)
				known.Type.FineTimes, known.Type.MayBeObjects = t.FineTimes, true
			}
		}
	}
	r.glimpsed = columns
}
