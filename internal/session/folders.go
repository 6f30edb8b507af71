package session

import (
	"path/filepath"
	"slices"

	"magicpush/frontend/catalog"
)

// maxMatches bounds the files of one pattern that are looked at.
const maxMatches = 200

// DescribeMatches describes the files that a source's path matches as a glob pattern. Its entry has that pattern as its path.
func (s *surroundings) DescribeMatches(source catalog.Source) *catalog.Table {
	found := Source{Source: source, Spelling: source.Path}
	var paths []string
	for _, pattern := range slices.Backward(s.candidates(source)) {
		if matches, _ := filepath.Glob(pattern); matches != nil { // a malformed pattern matches nothing
			paths, found.Path = append(matches, paths...), pattern
		}
	}
	if paths == nil {
		return s.declared(source)
	}
	most := maxMatches
	if source.Format == catalog.CSV {
		most /= 20 // each is sampled, and a few are enough to name the columns
	}
	var tables []*catalog.Table
	for _, source.Path = range paths[:min(len(paths), most)] {
		if table, err := s.space.describe(source); err == nil && table != nil {
			tables = append(tables, table)
		}
	}
	if found.Table = catalog.Common(source.Format, tables); found.Table == nil || source.Format != catalog.CSV && len(tables) < len(paths) {
		return nil
	}
	for _, table := range tables {
		found.MatchedRows += float64(max(table.Rows, 1)) * float64(len(paths)) / float64(len(tables))
	}
	s.remember([]Source{found})
	return found.Table.Clone()
}

// declared is what magicpush.yaml says of a source, or nil.
func (s *surroundings) declared(source catalog.Source) *catalog.Table {
	for _, source.Path = range s.candidates(source) {
		if table, _ := s.script.Config.Schema(source); table != nil {
			return table
		}
	}
	return nil
}

// IsPickledFrame reports whether the files that a path can mean all hold a plain frame.
func (s *surroundings) IsPickledFrame(path string) bool {
	source := catalog.Source{Format: catalog.Pickle, Path: path}
	present := slices.DeleteFunc(s.candidates(source), func(path string) bool { return !exists(path) })
	if len(present) == 0 {
		return s.declared(source) != nil
	}
	if slices.ContainsFunc(present, func(path string) bool { return !catalog.IsPickledFrame(path) }) {
		return false
	}
	source.Path = present[0]
	s.remember([]Source{{Source: source, Spelling: path, Table: &catalog.Table{}}})
	return true
}
