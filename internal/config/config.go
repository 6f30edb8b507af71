// Package config reads magicpush.yaml and records schemas in it.
//
// A recorded table comes back equal in every field, so a machine without the data makes the same
// rewrites. The package never opens a data file.
package config

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/sql/source"
	"magicpush/internal/gitignore"
	"magicpush/pipeline"
	"magicpush/search/rules"
)

// FileName is the name that Find looks for.
const FileName = "magicpush.yaml"

// Engines lists those on which a rewritten script can run.
var Engines = []string{"pandas", "polars"}

// version is the newest layout that this package reads.
const version = 1

// Config is the content of one file. The zero Config declares nothing.
type Config struct {
	// Path is the absolute path of the file, or empty when there is none.
	Path string
	// Keep lists variables that count as outputs.
	Keep []string
	// Allow lists what may change: displays, labels, order and dtypes.
	Allow []string
	// Engine is one of Engines, or empty.
	Engine string
	// Helpers is the absolute path of the module that holds the helpers, or empty.
	Helpers string
	// Selection chooses among the codes.
	Selection rules.Selection
	// Exclude holds gitignore patterns, relative to the file.
	Exclude []string
	// Pure maps the plain or dotted name of a function without effects to the kind of its result.
	Pure map[string]pipeline.Kind
	// Tables are those that a SQL query can name.
	Tables map[string]source.Entry
	// LowestPandas is the oldest release on which the scripts run.
	LowestPandas pipeline.Version
	// ProjectError says why the nearest pyproject.toml, which Find asked for LowestPandas, gave no answer.
	ProjectError error

	schemas      []Entry
	parameters   map[parameter]*catalog.Table
	exclusions   gitignore.Patterns
	statesPandas bool
}

type parameter struct{ function, name string }

// Entry is a reader call and what it loads. Source.Path is absolute or a URL.
type Entry struct {
	Source catalog.Source
	// Table is nil if the data gives no columns, and Unreadable then says why.
	Table      *catalog.Table
	Unreadable string
	// Fixed is how the script spells a path that does not move with the project, or empty.
	Fixed string
}

// Find loads the nearest file in dir or above it. Without one it returns an empty Config.
// Where no lowest pandas is stated, it takes that of the nearest pyproject.toml.
func Find(dir string) (*Config, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	config := &Config{}
	if path := nearest(dir, FileName); path != "" {
		if config, err = Load(path); err != nil {
			return nil, err
		}
	}
	if path := nearest(dir, ProjectFileName); path != "" && !config.statesPandas {
		config.LowestPandas, config.ProjectError = projectBound(path)
	}
	return config, nil
}

// nearest returns the path of the file of that name in dir or above it, or "".
func nearest(dir, name string) string {
	for ; ; dir = filepath.Dir(dir) {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			return path
		} else if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Load reads one file. A mistake in it is an error that starts with "file:line:".
func Load(path string) (*Config, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, content)
}

// Schema returns a copy of the table declared for a call whose Path is absolute or a URL. The error is
// catalog.ErrMissing if no entry serves the call, or else the recorded reason why its data gives no table.
func (c *Config) Schema(source catalog.Source) (*catalog.Table, error) {
	switch entry, ok := c.serving(source); {
	case !ok:
		return nil, catalog.ErrMissing
	case entry.Table == nil:
		return nil, errors.New(entry.Unreadable)
	default:
		return entry.Table.Clone(), nil
	}
}

// Parameter returns a copy of the frame declared for a function's parameter.
func (c *Config) Parameter(function, name string) (*catalog.Table, bool) {
	table, ok := c.parameters[parameter{function, name}]
	return table.Clone(), ok
}

// serving prefers an entry for this very call to one that gives only the path, and columns to none.
func (c *Config) serving(source catalog.Source) (entry Entry, found bool) {
	// A rewrite that wraps a query leaves out its semicolon.
	beforeWrapping := slices.IndexFunc(c.schemas, func(entry Entry) bool {
		entry.Source.Query = strings.TrimRight(entry.Source.Query, "; \t\r\n")
		return sameCall(entry.Source, source)
	})
	pathOnly := position(c.schemas, catalog.Source{Path: source.Path})
	// A rewrite that filters a Parquet file names its engine. The columns are the same without that and the backend.
	without := func(names ...string) int {
		plainer := source
		plainer.Options = maps.Clone(source.Options)
		maps.DeleteFunc(plainer.Options, func(name string, value any) bool {
			return source.Format == catalog.Parquet && value == "pyarrow" && slices.Contains(names, name)
		})
		return position(c.schemas, plainer)
	}
	candidates := []int{
		without(), without("engine"), without("dtype_backend"), without("engine", "dtype_backend"), beforeWrapping, pathOnly,
	}
	for _, at := range candidates {
		if at >= 0 && entry.Table == nil {
			entry, found = c.schemas[at], true
		}
	}
	return entry, found
}

func position(entries []Entry, source catalog.Source) int {
	return slices.IndexFunc(entries, func(entry Entry) bool { return sameCall(entry.Source, source) })
}

// sameCall compares options in their written form, in which NaN equals itself.
func sameCall(a, b catalog.Source) bool {
	samePath := a.Path == b.Path || !catalog.IsURL(a.Path) && filepath.Clean(a.Path) == filepath.Clean(b.Path)
	return samePath && a.Format == b.Format && a.Query == b.Query &&
		reflect.DeepEqual(valueNode(a.DecidingOptions()), valueNode(b.DecidingOptions()))
}

// storedPath is how the file at configPath spells a data path.
func storedPath(configPath, path string) string {
	if catalog.IsURL(path) {
		return path
	}
	if relative, err := filepath.Rel(filepath.Dir(configPath), path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

func resolvedPath(configPath, stored string) string {
	if catalog.IsURL(stored) || filepath.IsAbs(stored) {
		return stored
	}
	if rest, ok := strings.CutPrefix(stored, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return filepath.Join(filepath.Dir(configPath), filepath.FromSlash(stored))
}
