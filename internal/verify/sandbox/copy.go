package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Each run copies the project anew. Files beyond copiedBytes are linked instead, and so can only be read.
const (
	copiedBytes   = 1 << 30
	copiedEntries = 100_000
)

// Variables that name a folder which programs write. They get its place in the copy.
var folderVariables = []string{
	"HOME", "USERPROFILE", "LOCALAPPDATA", "TEMP", "TMP", "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
}

// A copier fills the tree with the project's folders. The folders above them hold links to all their other
// entries, so that a relative path reads the same as in the real folder.
type copier struct {
	*Sandbox
	ends           []string // the project's folders, and those that only take new entries
	bytes, entries int64
}

func (s *Sandbox) prepareCopy(cmd *exec.Cmd, _ Program) error {
	temp := filepath.Dir(s.dir)
	c := &copier{Sandbox: s, ends: slices.Concat(s.project.Folders, s.project.Caches, []string{temp})}
	cmd.Env = append(slices.Clip(cmd.Env), "TMPDIR="+s.inTree(temp), "PWD="+cmd.Dir)
	for _, name := range folderVariables {
		if real, err := filepath.EvalSymlinks(os.Getenv(name)); err == nil && filepath.IsAbs(real) {
			c.ends, cmd.Env = append(c.ends, real), append(cmd.Env, name+"="+s.inTree(real))
		}
	}
	roots := map[string]bool{}
	for _, folder := range c.ends {
		roots[filepath.VolumeName(folder)+string(filepath.Separator)] = true
	}
	for root := range roots {
		if err := c.folder(root); err != nil {
			return fmt.Errorf("copying the project: %w", err)
		}
	}
	return nil
}

func (c *copier) folder(real string) error {
	if err := c.makeFolder(real); err != nil {
		return err
	}
	entries, err := os.ReadDir(real)
	if errors.Is(err, fs.ErrPermission) {
		entries, err = c.waysThrough(real), nil
	}
	if c.entries += int64(len(entries)); c.entries > copiedEntries {
		return fmt.Errorf("more than %d files, counting those of %s; run from a smaller folder", copiedEntries, real)
	}
	for _, entry := range entries {
		// A file may go while we copy.
		if err := c.entry(filepath.Join(real, entry.Name()), entry); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return err
}

// waysThrough gives the entries that we need of a folder which can be passed but not listed.
func (c *copier) waysThrough(real string) []fs.DirEntry {
	entries := map[string]fs.DirEntry{}
	for _, path := range c.ends {
		for ; within(path, real) && !within(real, path); path = filepath.Dir(path) {
			if info, err := os.Lstat(path); err == nil && filepath.Dir(path) == real {
				entries[path] = fs.FileInfoToDirEntry(info)
			}
		}
	}
	return slices.Collect(maps.Values(entries))
}

func (c *copier) entry(real string, entry fs.DirEntry) error {
	leadsOn := slices.ContainsFunc(c.ends, func(end string) bool { return within(end, real) })
	inProject := slices.ContainsFunc(c.project.Folders, func(folder string) bool { return within(real, folder) })
	switch {
	case real == c.dir:
		return nil
	case entry.Type()&fs.ModeSymlink != 0:
		target, err := os.Readlink(real)
		if err != nil {
			return err
		}
		if filepath.IsAbs(target) {
			target = c.inTree(target)
		}
		return os.Symlink(target, c.inTree(real))
	case entry.IsDir() && (leadsOn || inProject && !c.project.Skip(real)):
		return c.folder(real)
	case entry.Type().IsRegular() && inProject:
		if copied, err := c.file(real); copied || err != nil {
			return err
		}
	}
	return os.Symlink(real, c.inTree(real))
}

func (c *copier) file(real string) (copied bool, _ error) {
	source, err := os.Open(real)
	if err != nil {
		return false, nil // a link gives the program the same error
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil || c.bytes+info.Size() > copiedBytes {
		return false, err
	}
	c.bytes += info.Size()
	path := c.inTree(real)
	target, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return false, err
	}
	_, err = io.Copy(target, source)
	return true, errors.Join(err, target.Close(), os.Chtimes(path, info.ModTime(), info.ModTime()))
}
