package rewrite

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Limits on the search for the files that import a script.
const (
	neighbourDepth = 3
	maxNeighbours  = 5000
	maxFolders     = 2000
)

// imports is what other files take from a script.
type imports struct {
	imported, all bool
	names         []string
	// unsearched is a note for the user if a limit ended the search.
	unsearched string
}

// importsOf searches the script's folder, the folders below it and its parent. For a module of a
// package it also searches that whole package, and the folder that holds it.
func (w *Workspace) importsOf(script string) imports {
	return w.imports.value(script, func() (found imports) {
		for _, path := range slices.Compact([]string{script, resolved(script)}) {
			module := modulePath(path)
			files, complete := w.filesAround(filepath.Dir(path))
			if !complete {
				found.unsearched = fmt.Sprintf("only the nearest %d files were searched for imports of this one; pass --keep for names that others use", len(files))
			}
			for _, file := range files {
				if file != path && len(module) > 0 {
					other := w.neighbours.value(file, func() *neighbour { return &neighbour{path: file} })
					found.add(module, other.referencesTo(module[len(module)-1]))
				}
			}
		}
		slices.Sort(found.names)
		found.names = slices.Compact(found.names)
		return found
	})
}

// modulePath is a file's path in the parts that an import would name.
func modulePath(path string) []string {
	parts := strings.Split(filepath.ToSlash(strings.TrimSuffix(path, filepath.Ext(path))), "/")
	if parts[len(parts)-1] == "__init__" {
		return parts[:len(parts)-1]
	}
	return parts
}

// add takes any dotted name that starts with the end of the module's path to mean the module,
// since sys.path could hold any folder above it.
func (found *imports) add(module []string, references []reference) {
	for _, ref := range references {
		for length := 1; length <= min(len(module), len(ref.parts)); length++ {
			if !slices.Equal(ref.parts[:length], module[len(module)-length:]) {
				continue
			}
			found.imported = true
			switch rest := ref.parts[length:]; {
			case len(rest) == 0:
				found.all = found.all || ref.used
			case rest[0] == "*" || rest[0] == "__dict__":
				found.all = true
			default:
				found.names = append(found.names, rest[0])
			}
		}
	}
}

// filesAround lists the nearest files first.
func (w *Workspace) filesAround(folder string) (files []string, complete bool) {
	type visit struct {
		folder string
		depth  int
	}
	queue := []visit{{folder, neighbourDepth}, {filepath.Dir(folder), 0}}
	for inner, depth := folder, neighbourDepth+1; inner != filepath.Dir(inner) && isRegular(filepath.Join(inner, "__init__.py")); depth++ {
		inner = filepath.Dir(inner)
		queue = append(queue, visit{inner, depth})
	}
	reached := map[string]int{}
	for ; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		depth, listed := reached[next.folder]
		if listed && depth >= next.depth {
			continue
		}
		if len(files) >= maxNeighbours || len(reached) >= maxFolders {
			return files, false
		}
		reached[next.folder] = next.depth
		content := w.listings.value(next.folder, func() listing { return list(next.folder) })
		if !listed {
			files = append(files, content.files...)
		}
		if next.depth > 0 {
			for _, below := range content.folders {
				queue = append(queue, visit{below, next.depth - 1})
			}
		}
	}
	return files, true
}

// listing is the Python files in a folder, and its folders that could hold more.
type listing struct{ files, folders []string }

func list(folder string) (content listing) {
	entries, _ := os.ReadDir(folder) // the user cannot run what they cannot read
	for _, entry := range entries {
		name := entry.Name()
		switch path := filepath.Join(folder, name); {
		case !entry.IsDir():
			if IsPython(name) && (entry.Type().IsRegular() || isRegular(path)) {
				content.files = append(content.files, path)
			}
		// A name with "=" is a hive partition, of which there may be thousands.
		case !strings.HasPrefix(name, ".") && !strings.Contains(name, "=") && !IsForeign(path):
			content.folders = append(content.folders, path)
		}
	}
	return content
}

// neighbour is a file that may import a script.
type neighbour struct {
	path string

	mutex         sync.Mutex
	asked, parsed bool
	// byPart holds each reference under each of its parts.
	byPart map[string][]reference
}

// referencesTo answers a first question by a text search where it can, which is all that a run on
// one script needs. A run on many parses the file once.
func (n *neighbour) referencesTo(name string) []reference {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if !n.parsed {
		data, _ := ReadFile(n.path) // as in list
		if !n.asked && !mayName(data, name) {
			n.asked = true
			return nil
		}
		n.parsed, n.byPart = true, map[string][]reference{}
		for _, ref := range referencesIn(n.path, data) {
			for _, part := range ref.parts {
				n.byPart[part] = append(n.byPart[part], ref)
			}
		}
	}
	return n.byPart[name]
}

// mayName allows for "from . import x", which does not spell its package, and for a notebook's
// JSON or another encoding, which may spell characters beyond ASCII differently.
func mayName(data []byte, name string) bool {
	return bytes.Contains(data, []byte(name)) || bytes.Contains(data, []byte(". import")) ||
		strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
}
