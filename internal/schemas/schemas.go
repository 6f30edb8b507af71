// Package schemas gathers what the scripts' readers load, for the magicpush.yaml of each script.
package schemas

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pandas"
	"magicpush/internal/atomicfile"
	"magicpush/internal/config"
	"magicpush/internal/gitignore"
	"magicpush/internal/session"
)

// Found is what the data says about the readers of some scripts that share one magicpush.yaml.
type Found struct {
	// Config has a Path even if the file does not exist yet.
	Config  *config.Config
	Entries []config.Entry
}

// Of returns the schemas of a script's data, and a note for each reader that has none.
func Of(script *session.Script) (found Found, notes []pandas.Note) {
	found.Config = script.Config
	if found.Config.Path == "" {
		found.Config = &config.Config{Path: filepath.Join(home(script.Path), config.FileName)}
	}
	for _, source := range script.Sources {
		entry := config.Entry{Source: source.Source, Table: source.Table, Fixed: fixedPath(script, source.Spelling)}
		switch missing := errors.Is(source.Err, catalog.ErrMissing); {
		case source.Err == nil:
			found.Entries = append(found.Entries, entry)
		case missing && source.Declared, source.Format == catalog.PostgreSQL:
		case catalog.IsURL(source.Path):
			notes = append(notes, pandas.Note{Text: "a URL is never fetched; write its columns into " + config.FileName})
		default:
			notes = append(notes, pandas.Note{Text: fmt.Sprintf("no schema for %s: %v", session.Relative(source.Path), source.Err)})
			// Without an entry, a machine that lacks the file would prune a reader that must stay as it is.
			_, ofThisMachine := errors.AsType[*fs.PathError](source.Err)
			if !missing && !source.Declared && !ofThisMachine {
				entry.Unreadable = source.Err.Error()
				found.Entries = append(found.Entries, entry)
			}
		}
	}
	return found, slices.Compact(notes)
}

// fixedPath returns a spelling that means the same place wherever the project lies, or "". An absolute
// path may come from a __file__, so it counts only if a string of the script starts with its first folder.
func fixedPath(script *session.Script, spelling string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(spelling, "/"), "/")
	text := strings.ReplaceAll(script.Doc.Text, "'", `"`)
	isWritten := strings.Contains(text, `"/`+first) && !strings.Contains(text, "__file__")
	if strings.HasPrefix(spelling, "~/") || strings.HasPrefix(spelling, "/") && isWritten {
		return spelling
	}
	return ""
}

// home is where a script's first magicpush.yaml goes: the root of its repository, or else the
// working directory if that holds it, or else its own folder.
func home(script string) string {
	folder, _ := filepath.Abs(filepath.Dir(script)) // loading the script has needed this too
	if root := gitignore.Repository(folder); root != "" {
		return root
	}
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(session.Relative(folder)) {
		return here
	}
	return folder
}

// Group joins what belongs in the same file, and leaves out the files that would get nothing.
func Group(all []Found) (groups []Found) {
	for _, found := range all {
		if at := slices.IndexFunc(groups, func(group Found) bool { return group.Config.Path == found.Config.Path }); at >= 0 {
			groups[at].Entries = append(groups[at].Entries, found.Entries...)
		} else if len(found.Entries) > 0 {
			groups = append(groups, found)
		}
	}
	return groups
}

// Name is the file's path for messages.
func (f Found) Name() string { return session.Relative(f.Config.Path) }

// Sources counts the distinct data files, and queries to a server.
func (f Found) Sources() int {
	paths := map[string]bool{}
	for _, entry := range f.Entries {
		if entry.Source.Format == catalog.PostgreSQL {
			entry.Source.Path += entry.Source.Query
		}
		paths[entry.Source.Path] = true
	}
	return len(paths)
}

// Record writes the schemas, and reports whether that changed the file.
func (f Found) Record() (changed bool, err error) {
	before, err := os.ReadFile(f.Config.Path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return false, session.ErrorIn(f.Name(), "read", err)
	}
	after, err := config.Record(f.Config.Path, f.Entries)
	switch {
	case err != nil || bytes.Equal(before, after):
		return false, err
	case isNew:
		err = atomicfile.Write(f.Config.Path, after)
	default:
		err = atomicfile.Replace(f.Config.Path, before, after)
	}
	if err != nil {
		return false, session.ErrorIn(f.Name(), "write", err)
	}
	return true, nil
}
