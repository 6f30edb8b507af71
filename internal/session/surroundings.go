package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/python"
	"magicpush/frontend/python/frameworks"
)

// Source is a reader call, and what was found for it.
type Source struct {
	// Source has the absolute path where the data was found, or else the script's own spelling.
	catalog.Source
	// Spelling is the path as the script has it.
	Spelling string
	// Table is nil when the columns are unknown.
	Table *catalog.Table
	// Declared is set when magicpush.yaml gives Table, or says why there is none.
	Declared bool
	// Err is why the data gave no Table. It is catalog.ErrMissing if the data is not here.
	Err error
	// MatchedRows is a rough count over all the files that a pattern matches.
	MatchedRows float64
}

// surroundings answers the front end's questions about one script.
type surroundings struct {
	script *Script
	space  *Workspace
	path   *importPath
	// folder holds the script, and others the programs that it is read with.
	folder string
	others []string
}

// Describe asks the data first, and magicpush.yaml only where the data says nothing. A missing file is no error.
func (s *surroundings) Describe(source catalog.Source) (*catalog.Table, error) {
	if inner, selected, wrapped := source.Unwrap(); wrapped {
		if found := s.find(inner); len(found) == 1 && found[0].Table.Select(selected) != nil {
			s.remember(found)
			return found[0].Table.Select(selected), nil
		} else if source.Format == catalog.PostgreSQL {
			s.remember(found) // for `schema --connect`
			return nil, nil
		}
	}
	found := s.find(source)
	s.remember(found)
	switch first := found[0]; {
	case len(found) > 1:
		one, other := Relative(first.Path), Relative(found[1].Path)
		return nil, fmt.Errorf("it may be %s or %s, and their columns differ", one, other)
	case first.Table != nil:
		return first.Table.Clone(), nil
	case first.Declared:
		return s.script.Config.Schema(first.Source)
	case errors.Is(first.Err, catalog.ErrMissing):
		return nil, nil
	default:
		return nil, first.Err
	}
}

func (s *surroundings) remember(sources []Source) {
	for _, source := range sources {
		isKnown := func(known Source) bool { return reflect.DeepEqual(known.Source, source.Source) }
		if !slices.ContainsFunc(s.script.Sources, isKnown) {
			s.script.Sources = append(s.script.Sources, source)
		}
	}
}

// find returns what a call reads, or two files that it may read if their columns differ.
func (s *surroundings) find(source catalog.Source) []Source {
	var present, declared []Source
	for _, path := range s.candidates(source) {
		at := Source{Source: source, Spelling: source.Path}
		at.Path = path
		at.Table, at.Err = s.space.describe(at.Source)
		missing := errors.Is(at.Err, catalog.ErrMissing)
		recorded, err := s.script.Config.Schema(at.Source)
		if at.Err != nil && recorded != nil || missing && !errors.Is(err, catalog.ErrMissing) {
			at.Table, at.Declared = recorded, true
			declared = append(declared, at)
		} else if !missing {
			present = append(present, at)
		}
	}
	if len(present) == 0 {
		present = declared
	}
	if len(present) == 0 {
		return []Source{{Source: source, Err: catalog.ErrMissing}}
	}
	for _, other := range present[1:] {
		if !sameColumns(present[0].Table, other.Table) {
			return []Source{present[0], other}
		}
	}
	return present[:1]
}

func sameColumns(a, b *catalog.Table) bool {
	if a == nil || b == nil {
		return a == b
	}
	resized := *b
	resized.Rows = a.Rows
	return reflect.DeepEqual(a, &resized)
}

// candidates lists what a path can mean, since we do not know from which folder the script is run.
func (s *surroundings) candidates(source catalog.Source) []string {
	if catalog.IsURL(source.Path) {
		return []string{source.Path}
	}
	if source.Format == catalog.PostgreSQL {
		return []string{filepath.Join(s.folder, filepath.Base(s.script.Path))}
	}
	spellings := []string{source.Path}
	// Where no file has such a name, only Windows can run the script, and there a backslash is a separator.
	if slashed := strings.ReplaceAll(source.Path, `\`, "/"); filepath.Separator == '/' && slashed != source.Path &&
		!strings.HasPrefix(source.Path, `\`) && !strings.Contains(source.Path, ":") {
		spellings = append(spellings, slashed)
	}
	var paths []string
	for _, spelling := range spellings {
		// pandas expands a tilde, and sqlite3 does not.
		if rest, ok := strings.CutPrefix(spelling, "~/"); ok && source.Format != catalog.SQLite {
			if home, err := os.UserHomeDir(); err == nil {
				spelling = filepath.Join(home, rest)
			}
		}
		for _, folder := range s.workingFolders() {
			path := spelling
			if !filepath.IsAbs(path) {
				path = within(folder, path)
			}
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// within joins a relative path to a folder. After a symbolic link, ".." leads to the parent of its target.
func within(folder, path string) string {
	joined := filepath.Join(folder, path)
	if strings.Contains(path, "..") {
		if actual, err := filepath.EvalSymlinks(folder + string(filepath.Separator) + path); err == nil && actual != resolved(joined) {
			return actual
		}
	}
	return joined
}

func (s *surroundings) workingFolders() []string {
	folders := append([]string{s.folder}, s.others...)
	if s.script.Config.Path != "" {
		folders = append(folders, filepath.Dir(s.script.Config.Path))
	}
	if root := s.space.repository(s.folder); root != "" {
		folders = append(folders, root)
	}
	if here, err := os.Getwd(); err == nil {
		folders = append(folders, here)
	}
	return folders
}

// Module looks where Python does: in the script's folder, and then in those of its project.
func (s *surroundings) Module(name string) *python.Document {
	doc, err := s.path.module(name)
	if err != nil {
		s.script.note(fmt.Sprintf("the module %s counts as unknown code: %s", name,
			strings.TrimPrefix(err.Error(), s.path.folders[0]+string(filepath.Separator))))
	}
	return doc
}

// Parameter looks in magicpush.yaml.
func (s *surroundings) Parameter(function, name string) (*catalog.Table, bool) {
	return s.script.Config.Parameter(function, name)
}

// mayUsePandas is false when no frame that we could follow can arise in the script or in the modules that it imports.
func (s *surroundings) mayUsePandas() bool {
	return s.path.reaches(s.script.Doc, func(doc *python.Document) bool {
		found := mayHoldFrames(doc)
		python.Walk(doc.Module, func(n python.Node) bool {
			if f, ok := n.(*python.FunctionDef); ok {
				found = found || slices.ContainsFunc(f.Params, func(param *python.Param) bool {
					_, declared := s.Parameter(f.Name, param.Name)
					return declared
				})
			}
			_, isExpr := n.(python.Expr)
			return !found && !isExpr
		})
		return found
	})
}

func mayHoldFrames(doc *python.Document) bool {
	return strings.Contains(doc.Text, "pandas") || frameworks.MayFetch(doc)
}
