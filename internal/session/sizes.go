package session

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"magicpush/frontend/catalog"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// bytesPerRow turns the size of a file into rows, where nothing has counted them.
const bytesPerRow = 120

// RowsOf is about how many rows a reader loads over all its runs, or 0 if neither its data nor a schema says.
// It is for reports: no edit may depend on it.
func (s *Script) RowsOf(reader *pipeline.Node) float64 {
	var path string
	switch op := reader.Op.(type) {
	case *ops.Read:
		if rows := s.matchedRows(op); rows > 0 {
			return rows
		} else if table, ok := op.Described.(*catalog.Table); ok && table.Rows > 0 {
			return float64(table.Rows)
		}
		path = op.Path
	case *ops.Method:
		if len(op.Args) > 0 && op.Args[0].Value != nil {
			path, _ = op.Args[0].Value.Text()
		}
	}
	for _, candidate := range s.around.candidates(catalog.Source{Path: path}) {
		if info, err := os.Stat(candidate); err == nil && info.Mode().IsRegular() {
			return max(1, float64(info.Size())/bytesPerRow)
		}
	}
	return 0
}

// matchedRows finds the pattern from which a reader with a computed path has its columns.
func (s *Script) matchedRows(read *ops.Read) (rows float64) {
	if read.Args != nil {
		return 0
	}
	for _, source := range s.Sources {
		lacks := func(column *pipeline.Column) bool {
			return !slices.ContainsFunc(source.Table.Columns, func(c catalog.Column) bool {
				return c.Name == string(column.Name)
			})
		}
		if source.MatchedRows > 0 && len(read.Loads.Columns) > 0 && !slices.ContainsFunc(read.Loads.Columns, lacks) {
			rows = max(rows, source.MatchedRows)
		}
	}
	return rows
}

// Bounds on the look for data files that no reader is known to name.
const (
	smallBytes   = 1 << 20
	maxDataDepth = 3
	maxEntries   = 5000
)

var dataExtensions = words.Of(".csv .tsv .gz .parquet .feather .xlsx .xls .jsonl .db .sqlite")

// HasOnlySmallData reports whether a script with readers whose paths are not known has data files around it, and all
// of them are small. Any one of them may then be what it reads.
func (s *Script) HasOnlySmallData() bool {
	if slices.ContainsFunc(s.Sources, func(source Source) bool {
		return source.Table == nil && errors.Is(source.Err, catalog.ErrMissing)
	}) {
		return false
	}
	found := false
	for _, folder := range slices.Compact(s.around.workingFolders()) {
		largest := s.options.Workspace.largestData.value(folder, func() int64 { return largestData(folder) })
		if largest > smallBytes {
			return false
		}
		found = found || largest > 0
	}
	return found
}

func largestData(root string) (largest int64) {
	folders, entries := []string{root}, 0
	for range maxDataDepth {
		var below []string
		for _, folder := range folders {
			list, _ := os.ReadDir(folder) // the script cannot read it either
			if entries += len(list); entries > maxEntries {
				return largest
			}
			for _, entry := range list {
				path := filepath.Join(folder, entry.Name())
				if extension := filepath.Ext(path); extension != "" && !dataExtensions[extension] {
					continue
				}
				if info, err := os.Stat(path); err == nil && info.IsDir() && !IsForeign(path) {
					below = append(below, path)
				} else if err == nil && dataExtensions[filepath.Ext(path)] {
					largest = max(largest, info.Size(), 1)
				}
			}
		}
		folders = below
	}
	return largest
}
