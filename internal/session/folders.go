package session

import (
	"path/filepath"
	"slices"

	"magicpush/frontend/catalog"
)

// maxMatches bounds the files of one pattern that are looked at.
const maxMatches = 200

// DescribeMatches describes the files that a source's path matches as a glob pattern.
// It is complete if there are no others, and all could be read.
func (s *surroundings) DescribeMatches(source catalog.Source) (tables []*catalog.Table, complete bool) {
	var paths []string
	for _, pattern := range s.candidates(source) {
		matches, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
		paths = append(paths, matches...)
	}
	most := maxMatches
	if source.Format == catalog.CSV {
		most /= 20 // each is sampled, and a few are enough to name the columns
	}
	complete = len(paths) <= most
	for _, source.Path = range paths[:min(len(paths), most)] {
		if table, err := s.space.describe(source); err == nil && table != nil {
			tables = append(tables, table.Clone())
		} else {
			complete = false
		}
	}
	return tables, complete
}

// IsPickledFrame reports whether the files that a path can mean all hold a plain frame.
func (s *surroundings) IsPickledFrame(path string) bool {
	present := slices.DeleteFunc(s.candidates(catalog.Source{Path: path}), func(path string) bool { return !exists(path) })
	return len(present) > 0 && !slices.ContainsFunc(present, func(path string) bool { return !catalog.IsPickledFrame(path) })
}
