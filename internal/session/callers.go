package session

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/pandas"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
)

// Bounds on the reading of one module with its callers. Past either, all that others import counts as an output.
const (
	maxPrograms = 48
	maxRetries  = 4
)

var (
	mainGuard = regexp.MustCompile(`["']__main__["']`)
	testFile  = regexp.MustCompile(`^(test_.*|.*_test|tests?|conftest)\.py$`)
)

// callers finds the programs that use one module.
type callers struct {
	script *Script
	space  *Workspace
	// path is the module's, without links, as are the keys below.
	path string
	// lost holds the files with an import that the front end could not follow.
	lost map[string]bool
}

// analyzeWithCallers reads the script as all the programs of its project use it, or returns nil.
func (s *Script) analyzeWithCallers(absolute string, around *surroundings, options pandas.Options) *pandas.Analysis {
	c := &callers{script: s, space: s.options.Workspace, path: resolved(absolute), lost: map[string]bool{}}
	if c.areTooMany() {
		return nil
	}
	for range maxRetries {
		if options.Programs = c.programs(); len(options.Programs) < 2 || c.lost[c.path] {
			return nil
		}
		around.others = nil
		for _, program := range options.Programs {
			around.others = append(around.others, filepath.Dir(program.Path))
		}
		analysis := pandas.Analyze(s.Doc, options)
		if analysis.Refusal == nil {
			return analysis
		}
		at := slices.IndexFunc(options.Programs, func(p interp.Program) bool { return p.Doc == analysis.RefusedIn })
		c.lost[options.Programs[at].Path] = true
	}
	return nil
}

// areTooMany counts the files that import the module in any number of steps, which costs far less than reading them.
func (c *callers) areTooMany() bool {
	files := []string{c.path}
	for i := 0; i < len(files); i++ {
		for _, use := range c.space.importsOf(files[i]).uses {
			if file := resolved(use.file); !slices.Contains(files, file) {
				files = append(files, file)
			}
			if len(files) > maxPrograms {
				return true
			}
		}
	}
	return false
}

// programs lists the module and the files that import it in any number of steps, those that start a run first.
// What a file takes in a way that is not followed is kept, as if any code could use it.
func (c *callers) programs() (programs []interp.Program) {
	for queue := []string{c.path}; len(programs) < len(queue); {
		path := queue[len(programs)]
		program, imports := c.program(path), c.space.importsOf(path)
		if imports.unsearched != "" {
			return nil
		}
		var kept takenNames
		followed := map[string]bool{}
		for _, use := range imports.uses {
			file := resolved(use.file)
			if _, known := followed[file]; !known {
				followed[file] = c.follows(file, program.Doc)
			}
			if use.byText || !followed[file] {
				kept.add(use)
			}
			if followed[file] && !slices.Contains(queue, file) {
				queue = append(queue, file)
			}
		}
		program.Keep, program.KeepAll, program.Imported = append(program.Keep,
			kept.names...), kept.all, imports.imported
		keeps := kept.all || len(program.Keep) > 0
		program.IsModule = imports.imported && !keeps && !mainGuard.MatchString(program.Doc.Text)
		programs = append(programs, program)
	}
	slices.Reverse(programs)
	slices.SortStableFunc(programs, func(a, b interp.Program) int {
		return map[bool]int{true: 1}[a.IsModule] - map[bool]int{true: 1}[b.IsModule]
	})
	return programs
}

func (c *callers) importPath(file string) *importPath {
	p := c.space.importPathOf(file)
	p.open, p.openPath, p.probes = c.script.Doc, c.path, c.script.options.probes
	return p
}

func (c *callers) program(file string) interp.Program {
	path := c.importPath(file)
	program := interp.Program{Doc: c.script.Doc, IsTest: testFile.MatchString(filepath.Base(file))}
	if file != c.path {
		program.Doc, _ = path.file(file) // follows has read it
	}
	program.Path, program.Package = file, path.pkg
	program.Keep = slices.Concat(c.script.options.Keep, c.script.Config.Keep)
	program.Module = func(name string) *python.Document {
		doc, _ := path.module(name) // follows rules out a file that needs such a module to reach ours
		return doc
	}
	return program
}

// follows reports whether running a file shows every use that it makes of a module.
func (c *callers) follows(file string, module *python.Document) bool {
	if !IsPython(file) || c.lost[file] {
		return false
	}
	path := c.importPath(file)
	doc, _ := path.file(file)
	config, _ := c.space.Config(filepath.Dir(file))
	if doc == nil || config == nil || resolved(config.Path) != resolved(c.script.Config.Path) {
		return false
	}
	parts := modulePath(c.path)
	clear := path.reaches(doc, func(other *python.Document) bool { return other == module })
	c.space.eachImport(doc, path.pkg, func(dotted string, depth int) {
		// The body of an inner function may run without being read.
		path.eachModule(dotted, func(*python.Document, string) { clear = clear && depth < 2 })
		if names := strings.Split(dotted, "."); slices.Contains(names, parts[len(parts)-1]) {
			own, _ := path.module(strings.Join(names[:slices.Index(names, parts[len(parts)-1])+1], "."))
			outer, _ := path.module(strings.Join(names[:slices.Index(names, parts[len(parts)-1])], "."))
			clear = clear && (own != nil || outer != nil)
		}
	})
	return clear
}
