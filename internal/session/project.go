package session

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"magicpush/frontend/python"
	"magicpush/internal/config"
	"magicpush/internal/gitignore"
)

// maxFolders bounds the walk of a tree, which may be a home folder or hold a data set.
const maxFolders = 50_000

// project is all the places from which a script may be imported.
type project []*tree

// tree is the files below a folder that may import a script.
type tree struct {
	root     string
	complete bool
	folders  map[string]bool
	files    []*importer
	// modules holds the name of each file and folder that an import could start with.
	modules map[string]bool
	// links maps each symbolic link that an import could name to its target.
	links map[string]string

	references memo[[]reference]
}

// projectOf returns the repository that holds a folder or, without one, every folder that may be the project's.
func (w *Workspace) projectOf(folder string) project {
	return w.projects.value(folder, func() (found project) {
		roots := append(w.projectRoots(folder), w.named...)
		// Outer folders come first, so that they cover the inner ones.
		slices.SortStableFunc(roots, func(a, b string) int { return len(a) - len(b) })
		for _, root := range append(roots, folder) {
			// The root of the file system holds every library, and is no project.
			if !found.covers(root) && root != filepath.Dir(root) {
				found = append(found, w.trees.value(root, func() *tree { return w.walk(root) }))
			}
		}
		// A file just above any folder can import from it as from a package.
		if above := filepath.Dir(folder); !found.covers(above) {
			found = append(found, w.listings.value(above, func() *tree { return list(above) }))
		}
		return found
	})
}

func (w *Workspace) projectRoots(folder string) (roots []string) {
	for root := w.repository(folder); root != ""; {
		roots = append(roots, root)
		outer := w.repository(filepath.Dir(root))
		if outer == "" || outer == root || !exists(filepath.Join(outer, ".gitmodules")) {
			return roots
		}
		root = outer
	}
	if here, err := os.Getwd(); err == nil {
		roots = append(roots, here)
	}
	for inPackage := true; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		inPackage = inPackage && isRegular(filepath.Join(folder, "__init__.py"))
		if inPackage {
			roots = append(roots, filepath.Dir(folder))
		}
		if startsProject(folder) {
			roots = append(roots, folder)
		}
	}
	return roots
}

func (p project) covers(folder string) bool {
	return slices.ContainsFunc(p, func(t *tree) bool { return t.folders[folder] })
}

func (p project) hasModule(name string) bool {
	return slices.ContainsFunc(p, func(t *tree) bool { return t.modules[name] })
}

// spellings lists a file's path, and its paths through symbolic links.
func (p project) spellings(path string) []string {
	paths, actual := []string{path}, resolved(path)
	for _, t := range p {
		for link, target := range t.links {
			if relative, err := filepath.Rel(target, actual); err == nil && filepath.IsLocal(relative) {
				paths = append(paths, filepath.Join(link, relative))
			}
		}
	}
	return paths
}

// referencesTo lists the references that have a name among their parts.
func (p project) referencesTo(name string) (references []reference) {
	for _, t := range p {
		references = append(references, t.references.value(name, func() []reference {
			wanted := queryFor(name)
			var mentioning []*importer
			for _, f := range t.files {
				if f.mayMention(wanted) {
					mentioning = append(mentioning, f)
				}
			}
			inParallel(mentioning, (*importer).parse)
			var found []reference
			for _, f := range mentioning {
				found = append(found, f.byPart[name]...)
			}
			return found
		})...)
	}
	return references
}

func newTree(root string) *tree {
	return &tree{
		root: root, complete: true,
		folders: map[string]bool{}, modules: map[string]bool{}, links: map[string]string{},
	}
}

// walk also takes what git ignores, since a notebook that is not committed still runs.
func (w *Workspace) walk(root string) *tree {
	t, inRepository := newTree(root), w.repository(root) != ""
	queue := []string{root}
	for ; len(queue) > 0 && len(t.folders) < w.maxFolders; queue = queue[1:] {
		for _, below := range t.addFolder(queue[0]) {
			// A name with "=" is a hive partition, of which there may be thousands.
			name := filepath.Base(below)
			if (inRepository || name[0] != '.') && !strings.Contains(name, "=") && !IsForeign(below) {
				queue = append(queue, below)
			}
		}
	}
	if len(queue) > 0 {
		t.complete = t.addFilesOfGit()
	}
	inParallel(t.files, (*importer).scan)
	return t
}

// list is a tree of one level.
func list(folder string) *tree {
	t := newTree(folder)
	t.addFolder(folder)
	inParallel(t.files, (*importer).scan)
	return t
}

func (t *tree) addFolder(folder string) (below []string) {
	t.folders[folder], t.modules[filepath.Base(folder)] = true, true
	entries, _ := os.ReadDir(folder) // the user cannot run what they cannot read
	for _, entry := range entries {
		if entry.IsDir() {
			below = append(below, filepath.Join(folder, entry.Name()))
		} else {
			t.addFile(folder, entry)
		}
	}
	return below
}

// addFilesOfGit adds the rest of a repository, without its ignored folders, and reports whether git knows one.
func (t *tree) addFilesOfGit() bool {
	paths, err := gitignore.Kept(t.root)
	for _, path := range paths {
		folder := filepath.Dir(path)
		if info, err := os.Lstat(path); err == nil && !t.folders[folder] {
			t.addFile(folder, fs.FileInfoToDirEntry(info))
		}
		for ; len(folder) > len(t.root); folder = filepath.Dir(folder) {
			t.modules[filepath.Base(folder)] = true
		}
	}
	return err == nil && len(paths) > 0
}

var (
	// codeExtensions are those of the files that hold Python, alone or among other text.
	codeExtensions = []string{".py", ".ipynb", ".pyw", ".pyx", ".ipy", ".qmd", ".Rmd"}
	// packagingFiles name entry points.
	packagingFiles = []string{config.ProjectFileName, "setup.cfg"}
)

func (t *tree) addFile(folder string, entry fs.DirEntry) {
	name := entry.Name()
	extension := filepath.Ext(name)
	holdsCode := slices.Contains(codeExtensions, extension) || slices.Contains(packagingFiles, name) || name == "Snakefile"
	if !holdsCode && extension != "" {
		return
	}
	path := filepath.Join(folder, name)
	if entry.Type() == fs.ModeSymlink && (holdsCode || python.IsIdentifier(name)) {
		t.links[path], t.modules[name] = resolved(path), true
	}
	if holdsCode && (entry.Type().IsRegular() || isRegular(path)) || isPythonProgram(path) {
		t.files, t.modules[strings.TrimSuffix(name, extension)] = append(t.files, &importer{path: path}), true
	}
}

// isPythonProgram reports whether a file names Python on its first line.
func isPythonProgram(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, 256)
	size, _ := file.Read(start) // nothing read is no program
	line, _, _ := strings.Cut(string(start[:size]), "\n")
	return strings.HasPrefix(line, "#!") && (strings.Contains(line, "python") || strings.Contains(line, "uv run"))
}

func inParallel(files []*importer, work func(*importer)) {
	var workers sync.WaitGroup
	for share := range slices.Chunk(files, len(files)/runtime.GOMAXPROCS(0)+1) {
		workers.Go(func() {
			for _, f := range share {
				work(f)
			}
		})
	}
	workers.Wait()
}
