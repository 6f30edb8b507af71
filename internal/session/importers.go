package session

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// imports is what other files take from a script.
type imports struct {
	takenNames
	imported bool
	uses     []use
	// unsearched is a note for the user if a limit ended the search.
	unsearched string
}

// use is a reference to a script, with its parts after the script's name.
type use struct {
	reference
	rest []string
}

// takenNames is the names that some uses take, or all.
type takenNames struct {
	all   bool
	names []string
}

// importsOf searches the script's project. What cannot be searched may use any name.
func (w *Workspace) importsOf(script string) imports {
	return w.imports.value(script, func() (found imports) {
		for _, path := range slices.Compact([]string{script, resolved(script)}) {
			around := w.projectOf(filepath.Dir(path))
			for _, t := range around {
				if !t.complete {
					found.imported, found.all = true, true
					found.unsearched = fmt.Sprintf("every name counts as imported, since %s has too many folders to "+
						"search; run magicpush from the project's own folder, or use git", t.root)
				}
			}
			for _, spelling := range around.spellings(path) {
				found.search(around, path, modulePath(spelling))
			}
		}
		slices.Sort(found.names)
		found.names = slices.Compact(found.names)
		return found
	})
}

// Importers names the files that may read a variable of the script or, given no name, that use it in any way.
func (s *Script) Importers(variable string) string {
	const shown = 3
	absolute, _ := filepath.Abs(s.Path) // loading it has done the same
	var files []string
	for _, u := range s.options.Workspace.importsOf(absolute).uses {
		var taken takenNames
		if taken.add(u); variable == "" || taken.all || slices.Contains(taken.names, variable) {
			files = append(files, Relative(u.file))
		}
	}
	if files = slices.Compact(slices.Sorted(slices.Values(files))); len(files) > shown {
		files = append(files[:shown], "others")
	}
	return strings.Join(files, " or ")
}

// modulePath is a file's path in the parts that an import would name.
func modulePath(path string) []string {
	parts := strings.Split(filepath.ToSlash(strings.TrimSuffix(path, filepath.Ext(path))), "/")
	if parts[len(parts)-1] == "__init__" {
		return parts[:len(parts)-1]
	}
	return parts
}

func (found *imports) search(around project, script string, module []string) {
	name := module[len(module)-1]
	if len(module) > 1 {
		for _, ref := range around.referencesTo(anyModule) {
			if ref.file != script && ref.parts[0] == module[len(module)-2] {
				found.take(ref, nil)
			}
		}
	}
	// aliases are the names under which some file holds the module itself, and so offers it to others.
	var aliases []string
	for _, ref := range around.referencesTo(name) {
		// sys.path could hold any folder above the module, so any end of its path may mean it.
		for length := 1; length <= min(len(module), len(ref.parts)) && ref.file != script; length++ {
			if slices.Equal(ref.parts[:length], module[len(module)-length:]) {
				found.take(ref, ref.parts[length:])
				aliases = withAliases(aliases, ref, length-1)
			}
		}
	}
	for i := 0; i < len(aliases); i++ {
		for _, ref := range around.referencesTo(aliases[i]) {
			at := slices.Index(ref.parts[1:], aliases[i]) + 1
			if at > 0 && ref.file != script && around.hasModule(ref.parts[0]) {
				found.take(ref, ref.parts[at+1:])
				aliases = withAliases(aliases, ref, at)
			}
		}
	}
}

// withAliases adds the names that a reference gives to the module, which is its part at a position.
func withAliases(aliases []string, ref reference, position int) []string {
	if position < len(ref.parts)-1 {
		return aliases
	}
	for _, name := range []string{ref.parts[position], ref.alias} {
		if name != "" && !slices.Contains(aliases, name) {
			aliases = append(aliases, name)
		}
	}
	return aliases
}

// take records a reference to the module, given its parts after the module's name.
func (found *imports) take(ref reference, rest []string) {
	found.imported, found.uses = true, append(found.uses, use{ref, rest})
	found.add(use{ref, rest})
}

func (found *takenNames) add(u use) {
	switch rest := u.rest; {
	case len(rest) == 0:
		found.all = found.all || u.used
	case rest[0] == "*" || rest[0] == "__dict__" || rest[0] == "__getattribute__":
		found.all = true
	default:
		found.names = append(found.names, rest[0])
	}
}
