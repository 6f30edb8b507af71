package config

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// exclusion is one gitignore pattern, split at its slashes.
type exclusion struct {
	segments             []string
	negated, foldersOnly bool
}

func parseExclusion(pattern string) (exclusion, error) {
	var rule exclusion
	glob := pattern
	glob, rule.negated = strings.CutPrefix(glob, "!")
	glob, rule.foldersOnly = strings.CutSuffix(glob, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	rule.segments = strings.Split(strings.ReplaceAll(glob, "[!", "[^"), "/")
	for _, segment := range rule.segments {
		if _, err := path.Match(segment, ""); err != nil || segment == "" {
			return rule, fmt.Errorf("%q is not a valid pattern", pattern)
		}
	}
	return rule, nil
}

// Excludes reports whether a file or folder, or a folder above it, matches the exclude patterns.
// As in git, the last matching pattern decides, and nothing inside an excluded folder comes back.
func (c *Config) Excludes(target string) bool {
	absolute, err := filepath.Abs(target)
	if err != nil || len(c.exclusions) == 0 {
		return false
	}
	relative, err := filepath.Rel(filepath.Dir(c.Path), absolute)
	if err != nil || relative == "." || !filepath.IsLocal(relative) {
		return false
	}
	names := strings.Split(filepath.ToSlash(relative), "/")
	for depth := 1; depth <= len(names); depth++ {
		for _, rule := range slices.Backward(c.exclusions) {
			if !matches(rule.segments, names[:depth]) || rule.foldersOnly && depth == len(names) && !isFolder(absolute) {
				continue
			}
			if !rule.negated {
				return true
			}
			break
		}
	}
	return false
}

func isFolder(target string) bool {
	info, err := os.Stat(target)
	return err == nil && info.IsDir()
}

func matches(segments, names []string) bool {
	switch {
	case len(segments) == 0 || len(names) == 0:
		return len(segments) == len(names)
	case segments[0] == "**":
		return len(segments) == 1 || matches(segments[1:], names) || matches(segments, names[1:])
	}
	matched, _ := path.Match(segments[0], names[0]) // parseExclusion has checked the pattern
	return matched && matches(segments[1:], names[1:])
}
