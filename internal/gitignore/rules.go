// Package gitignore says which files git ignores.
//
// Only git knows its index and its settings, so it is asked. The patterns of gitignore(5) are read here
// for where it cannot answer, and for magicpush.yaml. The matchers of go-git 5 and 6 were tried in their
// place, and differ from git: both let gen/** match gen, and miss a/a/b for **/a/b.
package gitignore

import (
	"os"
	"path/filepath"
	"slices"

	"magicpush/internal/git"
)

// Rules are those that hold for the entries of one folder.
type Rules struct {
	// ignored holds the paths that git names. Where it is nil, files decide.
	ignored map[string]bool
	files   []ignoreFile
}

// ignoreFile is the patterns that apply below a folder.
type ignoreFile struct {
	folder   string
	patterns Patterns
}

// For returns the rules of an absolute folder. One that is itself ignored does not hide all that it holds.
func For(folder string) Rules {
	paths, err := lsFiles(folder, "--others", "--ignored", "--directory")
	if err != nil || slices.Contains(paths, folder) {
		return fromFiles(folder)
	}
	rules := Rules{ignored: map[string]bool{}}
	for _, path := range paths {
		rules.ignored[path] = true
	}
	return rules
}

// Within returns the rules of an entry that is a folder.
func (r Rules) Within(folder string) Rules {
	switch {
	case isCheckout(folder):
		return For(folder)
	case r.ignored != nil:
		return r
	}
	return r.with(folder, ".gitignore")
}

// Ignores judges an entry by its absolute path.
func (r Rules) Ignores(path string, folder bool) bool {
	for _, file := range slices.Backward(r.files) {
		relative, _ := filepath.Rel(file.folder, path) // both are absolute
		if ignored, decided := file.patterns.Match(filepath.ToSlash(relative), folder); decided {
			return ignored
		}
	}
	return r.ignored[path]
}

// fromFiles reads the files in a folder and above it, up to the root of its repository.
func fromFiles(folder string) (rules Rules) {
	if root := Repository(folder); root == folder {
		rules = rules.with(folder, filepath.Join(".git", "info", "exclude"))
	} else if root != "" {
		rules = fromFiles(filepath.Dir(folder))
	}
	return rules.with(folder, ".gitignore")
}

func (r Rules) with(folder, name string) Rules {
	path := filepath.Join(folder, name)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return r
	}
	content, _ := os.ReadFile(path) // git too goes on without a file that it cannot read
	return Rules{files: append(slices.Clip(r.files), ignoreFile{folder, Parse(string(content))})}
}

// Repository returns the root of the git checkout that holds an absolute folder, or "".
func Repository(folder string) string {
	for !isCheckout(folder) {
		if folder == filepath.Dir(folder) {
			return ""
		}
		folder = filepath.Dir(folder)
	}
	return folder
}

func isCheckout(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, ".git"))
	return err == nil
}

// Kept lists the absolute paths of the files below a folder that git does not ignore, those of nested
// checkouts included.
func Kept(folder string) (files []string, err error) {
	paths, err := lsFiles(folder, "--cached", "--others")
	for _, path := range paths {
		if path == folder || !isCheckout(path) {
			files = append(files, path)
		} else if nested, err := Kept(path); err != nil {
			return nil, err
		} else {
			files = append(files, nested...)
		}
	}
	return files, err
}

func lsFiles(folder string, options ...string) (paths []string, err error) {
	names, err := git.Names(folder, append([]string{"ls-files", "-z", "--exclude-standard"}, options...)...)
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths, err
}
