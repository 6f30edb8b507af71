package session

import (
	"fmt"
	"path/filepath"
	"sync"

	"magicpush/frontend/catalog"
	"magicpush/frontend/python"
	"magicpush/frontend/python/layout"
	"magicpush/internal/config"
	"magicpush/internal/gitignore"
)

// Workspace remembers what one run has read from disk. It is safe for concurrent use.
type Workspace struct {
	configs      memo[*config.Config]
	styles       memo[layout.Style]
	repositories memo[string]
	tables       memo[*catalog.Table]
	modules      memo[*python.Document]
	// trees are whole, and listings one level deep.
	trees, listings memo[*tree]
	projects        memo[project]
	imports         memo[imports]
	actualPaths     memo[string]
	usingPandas     memo[bool]
	largestData     memo[int64]
	// edited holds the new content of the files that a rewrite has changed, by their paths without links.
	edited sync.Map
	// importLists holds what eachImport has found.
	importLists sync.Map

	named      []string
	maxFolders int
}

// NewWorkspace returns a workspace that has read nothing yet.
func NewWorkspace() *Workspace { return &Workspace{maxFolders: maxFolders} }

// Include makes an absolute folder part of every script's project. Call it before any script is loaded.
func (w *Workspace) Include(folder string) { w.named = append(w.named, folder) }

// Config returns the configuration of the scripts in a folder.
func (w *Workspace) Config(folder string) (*config.Config, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	return w.configs.get(folder, func() (*config.Config, error) {
		if above := filepath.Dir(folder); above != folder && !startsProject(folder) {
			return w.Config(above)
		}
		return config.Find(folder)
	})
}

// Excludes reports whether magicpush.yaml excludes a path. A mistake in that file is reported when a script is loaded.
func (w *Workspace) Excludes(absolute string) bool {
	config, err := w.Config(filepath.Dir(absolute))
	return err == nil && config.Excludes(absolute)
}

// Style returns the nearest settings of a formatter, for an absolute folder.
func (w *Workspace) Style(folder string) layout.Style {
	return w.styles.value(folder, func() layout.Style {
		style, found := config.StyleIn(folder)
		if above := filepath.Dir(folder); !found && above != folder {
			return w.Style(above)
		}
		return style
	})
}

func startsProject(folder string) bool {
	return exists(filepath.Join(folder, config.FileName)) || exists(filepath.Join(folder, config.ProjectFileName))
}

func (w *Workspace) repository(folder string) string {
	return w.repositories.value(folder, func() string { return gitignore.Repository(folder) })
}

func (w *Workspace) describe(source catalog.Source) (*catalog.Table, error) {
	key := fmt.Sprintf("%q %q %q %#v", source.Format, source.Path, source.Query, source.DecidingOptions())
	return w.tables.get(key, func() (*catalog.Table, error) { return catalog.Describe(source) })
}

// module returns nil and no error if there is no such file.
func (w *Workspace) module(path string) (*python.Document, error) {
	if edit, ok := w.edited.Load(path); ok {
		return edit.(func() (*python.Document, error))()
	}
	return w.modules.get(path, func() (*python.Document, error) {
		if !isRegular(path) {
			return nil, nil
		}
		data, err := ReadFile(path)
		if err != nil {
			return nil, err
		}
		return python.Parse(path, data)
	})
}

// edit has every later import of a file find other content.
func (w *Workspace) edit(path string, data []byte) {
	w.edited.Store(path, sync.OnceValues(func() (*python.Document, error) { return python.Parse(path, data) }))
}

// memo computes the value of each key once, however many goroutines ask for it.
type memo[V any] struct{ entries sync.Map }

func (m *memo[V]) get(key string, compute func() (V, error)) (V, error) {
	entry, known := m.entries.Load(key)
	if !known {
		entry, _ = m.entries.LoadOrStore(key, sync.OnceValues(compute))
	}
	return entry.(func() (V, error))()
}

func (m *memo[V]) value(key string, compute func() V) V {
	value, _ := m.get(key, func() (V, error) { return compute(), nil })
	return value
}
