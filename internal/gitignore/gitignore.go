// Package gitignore matches paths against the patterns of gitignore(5).
package gitignore

import (
	"path"
	"slices"
	"strings"
)

// Pattern is one line of a file.
type Pattern struct {
	segments             []string
	negated, foldersOnly bool
}

// Patterns are in the order of their file.
type Patterns []Pattern

// Parse reads a file's content. As in git, a malformed pattern matches nothing.
func Parse(content string) (patterns Patterns) {
	for line := range strings.Lines(strings.TrimPrefix(content, "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		glob := strings.TrimRight(line, " ")
		if strings.HasSuffix(glob, `\`) && glob != line {
			glob += " "
		}
		if glob == "" || glob[0] == '#' {
			continue
		}
		if pattern, err := ParsePattern(glob); err == nil {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// ParsePattern reads one pattern.
func ParsePattern(glob string) (pattern Pattern, err error) {
	glob, pattern.negated = strings.CutPrefix(glob, "!")
	glob, pattern.foldersOnly = strings.CutSuffix(glob, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	pattern.segments = strings.Split(strings.ReplaceAll(strings.TrimPrefix(glob, "/"), "[!", "[^"), "/")
	for _, segment := range pattern.segments {
		if _, err := path.Match(segment, ""); err != nil || segment == "" {
			return pattern, path.ErrBadPattern
		}
	}
	return pattern, nil
}

// Match judges a path with forward slashes, relative to the file, but not the folders above it.
// The last pattern that matches decides.
func (patterns Patterns) Match(relative string, folder bool) (ignored, decided bool) {
	names := strings.Split(relative, "/")
	for _, pattern := range slices.Backward(patterns) {
		if (folder || !pattern.foldersOnly) && matches(pattern.segments, names) {
			return !pattern.negated, true
		}
	}
	return false, false
}

func matches(segments, names []string) bool {
	switch {
	case len(segments) == 0 || len(names) == 0:
		return len(segments) == len(names)
	case segments[0] == "**":
		return len(segments) == 1 || matches(segments[1:], names) || matches(segments, names[1:])
	}
	matched, _ := path.Match(segments[0], names[0])
	return matched && matches(segments[1:], names[1:])
}
