package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var currentFolder = regexp.MustCompile(`^(!?)\./`)

// rootedAtFile reads ./build as /build, which git would not.
func rootedAtFile(pattern string) string { return currentFolder.ReplaceAllString(pattern, "$1/") }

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
		if ignored, _ := c.exclusions.Match(strings.Join(names[:depth], "/"), depth < len(names) || isFolder(absolute)); ignored {
			return true
		}
	}
	return false
}

func isFolder(target string) bool {
	info, err := os.Stat(target)
	return err == nil && info.IsDir()
}
