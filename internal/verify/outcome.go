package verify

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"magicpush/internal/verify/sandbox"
)

// A report comes from runner/run.py.
type report struct {
	Error, ErrorPosition   string
	Warnings, Displays     []string
	OwnWarnings            []string // those that the user's code raises
	Nanoseconds, PeakBytes int64
	Heap                   uint64 // the address of one of its objects
	Statements             []Statement
	ImportSeconds          float64
}

// An outcome is all that one run showed.
type outcome struct {
	report
	start, end     time.Time
	stdout, stderr []string
	figures        []string // digests
	changes        map[string]sandbox.Change
	uncompared     []Effect
}

func (o *outcome) cost() Cost { return Cost{time.Duration(o.Nanoseconds), o.PeakBytes} }

func (o *outcome) fileNames() (names []string) {
	for path, change := range o.changes {
		if change.Content != "" {
			names = append(names, shortName(path))
		}
	}
	slices.Sort(names)
	return names
}

// Compiled code and lists of fonts are no output.
var cache = regexp.MustCompile(`/(__pycache__|\.?cache/fontconfig)(/|$)|/fontlist-v[^/]*\.json$`)

func outputs(changes map[string]sandbox.Change) map[string]sandbox.Change {
	kept := maps.Clone(changes)
	maps.DeleteFunc(kept, func(path string, _ sandbox.Change) bool {
		// SQLite rebuilds this index from its log.
		database, isIndex := strings.CutSuffix(path, "-shm")
		return cache.MatchString(filepath.ToSlash(path)) || isIndex && exists(database+"-wal", changes)
	})
	return kept
}

func exists(path string, changes map[string]sandbox.Change) bool {
	_, err := sandbox.Resolve(path)
	return err == nil || changes[path].Content != ""
}

// shortName is relative for a path under the current folder.
func shortName(path string) string {
	if here, err := sandbox.Resolve("."); err == nil {
		return strings.TrimPrefix(path, here+string(filepath.Separator))
	}
	return path
}
