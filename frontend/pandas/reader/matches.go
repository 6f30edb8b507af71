package reader

import (
	"magicpush/frontend/catalog"
	"magicpush/pipeline"
)

// Match takes in what the files have in common that the call's path matches as a pattern, and returns it if it holds
// for each. The headers of text files only say which columns a file may have.
func (r *Call) Match(common *catalog.Table) *catalog.Table {
	if common == nil || r.Format != catalog.CSV {
		return common
	}
	r.glimpsed = nil
	for _, column := range common.Columns {
		r.glimpsed = append(r.glimpsed, &pipeline.Column{Name: nameOfColumn(column), Type: typeOfColumn(column, r.Format), Unsure: true})
	}
	return nil
}
