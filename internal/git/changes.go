package git

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Changes is how the files of a checkout differ from those of an earlier commit.
type Changes struct {
	root, commit string
	// before maps each file that has a form in the commit to its name there, and same holds the unchanged ones.
	before map[string]string
	same   map[string]bool
}

// Since compares a checkout with the commit at which it left ref, or with ref itself where history is cut short.
func Since(root, ref string) (*Changes, error) {
	commit, err := Output(root, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("git knows no commit %q here; in a shallow clone, fetch it first", ref)
	}
	if base, err := Output(root, "merge-base", strings.TrimSpace(string(commit)), "HEAD"); err == nil {
		commit = base
	}
	c := &Changes{root, strings.TrimSpace(string(commit)), map[string]string{}, map[string]bool{}}
	names, err := Names(root, "ls-tree", "-r", "-z", "--name-only", c.commit)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		c.before[name], c.same[name] = name, true
	}
	fields, err := Names(root, "diff", "--name-status", "-z", "--find-renames", c.commit, "--")
	for len(fields) >= 2 {
		status, old := fields[0], fields[1]
		if fields = fields[2:]; status[0] == 'R' {
			c.before[fields[0]], fields = old, fields[1:]
		}
		delete(c.same, old)
	}
	return c, err
}

func (c *Changes) name(absolute string) string {
	relative, _ := filepath.Rel(c.root, absolute) // both are absolute
	return filepath.ToSlash(relative)
}

// Unchanged reports whether a file is as it was in the commit.
func (c *Changes) Unchanged(absolute string) bool { return c.same[c.name(absolute)] }

// Before is the content that a file had in the commit, or nil if it is new.
func (c *Changes) Before(absolute string) ([]byte, error) {
	name, existed := c.before[c.name(absolute)]
	if !existed {
		return nil, nil
	}
	return Output(c.root, "cat-file", "blob", c.commit+":"+name)
}
