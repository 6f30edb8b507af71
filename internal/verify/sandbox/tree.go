package sandbox

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Change is the state in which a program left a path.
type Change struct {
	Deleted bool
	Mode    fs.FileMode
	Content string // where a regular file now is
	Target  string // of a symbolic link
}

func (s *Sandbox) inTree(real string) string { return under(s.Tree, real) }

func under(tree, real string) string {
	volume := filepath.VolumeName(real)
	return filepath.Join(tree, strings.TrimSuffix(volume, ":"), real[len(volume):])
}

// realPath is the inverse of under, for a path without the tree's own.
func realPath(path string) string {
	if runtime.GOOS == "windows" {
		return path[1:2] + ":" + path[2:]
	}
	return path
}

func within(path, folder string) bool {
	const separator = string(filepath.Separator)
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		path, folder = strings.ToLower(path), strings.ToLower(folder)
	}
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, separator)+separator)
}

// makeFolder gives a real folder, and those above it, a place in the tree.
func (s *Sandbox) makeFolder(real string) error {
	if parent := filepath.Dir(real); parent != real {
		if err := s.makeFolder(parent); err != nil {
			return err
		}
	}
	info, err := os.Stat(real)
	if err != nil {
		return err
	}
	return os.MkdirAll(s.inTree(real), info.Mode().Perm()|0o700)
}

// replace gives the file a time of its own, or Python could take the real file's compiled form for it.
func (s *Sandbox) replace(real string, content []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(real); err == nil {
		mode = info.Mode().Perm()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := s.makeFolder(filepath.Dir(real)); err != nil {
		return err
	}
	tree, err := os.OpenRoot(s.Tree) // which follows no link to a real file
	if err != nil {
		return err
	}
	path := under(".", real)
	return errors.Join(tree.RemoveAll(path), tree.WriteFile(path, content, mode),
		tree.Chtimes(path, s.created, s.created), tree.Close())
}

// scan lists a tree by the real paths. It lets us read what the program made unreadable.
func scan(tree string) (map[string]fs.FileInfo, error) {
	found := map[string]fs.FileInfo{}
	return found, filepath.WalkDir(tree, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == tree {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		found[realPath(strings.TrimPrefix(path, tree))] = info
		switch mode := info.Mode(); {
		case mode.IsDir() && mode&0o500 != 0o500:
			return os.Chmod(path, mode|0o500)
		case mode.IsRegular() && mode&0o400 == 0:
			return os.Chmod(path, mode|0o400)
		}
		return nil
	})
}

// changes compares a tree with the scan that was made before the program ran.
func changes(tree string, before map[string]fs.FileInfo) (map[string]Change, error) {
	after, err := scan(tree)
	if err != nil {
		return nil, err
	}
	found := map[string]Change{}
	for real := range before {
		if after[real] == nil {
			found[real] = Change{Deleted: true}
		}
	}
	for real, info := range after {
		path, change := under(tree, real), Change{Mode: info.Mode()}
		for _, hidden := range hiddenBy(path, real, info) {
			found[hidden] = Change{Deleted: true}
		}
		old := before[real]
		if found[real].Deleted || untouched(old, info) || old == nil && onlyCopiedUp(path, real, info) {
			continue
		}
		if info.Mode().IsRegular() {
			change.Content = path
		} else if info.Mode()&fs.ModeSymlink != 0 {
			if change.Target, err = os.Readlink(path); err != nil {
				return nil, err
			}
		}
		found[real] = change
	}
	return found, nil
}

// untouched goes by the time of the last write. For a folder that only says that its entries changed.
func untouched(old, now fs.FileInfo) bool {
	return old != nil && old.Mode() == now.Mode() &&
		(now.IsDir() || old.Size() == now.Size() && old.ModTime().Equal(now.ModTime()))
}

// onlyCopiedUp is true of what an overlay copied because it was opened for writing, as SQLite does to read.
func onlyCopiedUp(path, real string, info fs.FileInfo) bool {
	old, err := os.Lstat(real)
	if err != nil || !untouched(old, info) {
		return false
	}
	if !info.Mode().IsRegular() {
		return info.IsDir()
	}
	copied, errCopied := digest(path)
	original, errOriginal := digest(real)
	return errCopied == nil && errOriginal == nil && bytes.Equal(copied, original)
}

func digest(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), errors.Join(err, file.Close())
}
