// Package atomicfile writes files so that a kill or a full disk leaves either the old content or the new.
// From its first write on, an interrupt ends the process only when no temporary file is left.
//
// Symbolic links are followed and stay links. Other hard links to the file keep the old content.
package atomicfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Errors for which a file is left as it is. They arrive inside an *fs.PathError.
var (
	ErrChanged    = errors.New("the file changed after it was read")
	ErrReadOnly   = errors.New("the file is read-only")
	ErrNotRegular = errors.New("not a regular file")
)

// Replace puts new in place of the file's content, provided that it still holds old.
func Replace(path string, old, new []byte) error { return ReplaceAll([]Change{{path, old, new}}) }

// Change is new content for a file that holds Old.
type Change struct {
	Path     string
	Old, New []byte
}

// ReplaceAll makes all the changes or none. No file is replaced until every copy is written and every old content
// is checked, and if a rename then fails, those before it are taken back. The error names the file at fault.
func ReplaceAll(changes []Change) error {
	defer holdInterrupts()()
	return replace(changes)
}

func replace(changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	var others error
	done := false
	err := replaceOne(changes[0], func() error {
		others = replace(changes[1:])
		done = others == nil
		return others
	})
	if others != nil {
		return others
	}
	if err != nil && done {
		for _, change := range changes[1:] {
			err = errors.Join(err, replace([]Change{{change.Path, change.New, change.Old}}))
		}
	}
	return err
}

// replaceOne calls first just before the rename.
func replaceOne(change Change, first func() error) error {
	path, old, new := change.Path, change.Old, change.New
	info, err := os.Stat(path)
	if err != nil {
		return named(path, err)
	}
	if !info.Mode().IsRegular() {
		return named(path, ErrNotRegular)
	}
	return named(path, swapHeld(path, info, new, func() error {
		now, err := os.ReadFile(path)
		if err == nil && !bytes.Equal(now, old) {
			return ErrChanged
		} else if err != nil {
			return err
		}
		return first()
	}))
}

// Write creates or replaces a file. Devices and pipes are written in place.
func Write(path string, data []byte) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		info = nil
	case err != nil:
		return named(path, err)
	case !info.Mode().IsRegular() || namesDescriptor(path):
		return named(path, appendTo(path, data))
	}
	return named(path, swap(path, info, data, func() error { return nil }))
}

// namesDescriptor spots paths that look regular when the shell has redirected the stream to a file.
func namesDescriptor(path string) bool {
	return path == "/dev/stdout" || path == "/dev/stderr" ||
		strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

func appendTo(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// swap renames a finished copy over path. existing is nil for a new file.
// lastCheck runs after the slow steps, so that another writer has the least time to slip in.
func swap(path string, existing fs.FileInfo, data []byte, lastCheck func() error) error {
	defer holdInterrupts()()
	return swapHeld(path, existing, data, lastCheck)
}

// swapHeld is swap for a caller that holds interrupts.
func swapHeld(path string, existing fs.FileInfo, data []byte, lastCheck func() error) error {
	target, err := followLinks(path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if existing != nil {
		if err := checkWritable(target, existing); err != nil {
			return err
		}
		mode = 0o600 // private until it gets the old file's owner and mode
	}
	dir := filepath.Dir(target)
	temp, err := os.OpenFile(filepath.Join(dir, ".magicpush-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	err = errors.Join(fill(temp, existing, data), temp.Close())
	if err == nil {
		err = lastCheck()
	}
	if err == nil {
		err = os.Rename(temp.Name(), target)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
		return err
	}
	syncFolder(dir)
	return nil
}

// followLinks is filepath.EvalSymlinks for a file that need not exist yet.
func followLinks(path string) (string, error) {
	for {
		target, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return target, err
		}
		dir, name := filepath.Split(path)
		if dir, err = filepath.EvalSymlinks(dir + "."); err != nil {
			return "", err
		}
		link, err := os.Readlink(path)
		if err != nil {
			return filepath.Join(dir, name), nil
		}
		if path = link; !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link // Join would fold ".." across links
		}
	}
}

// checkWritable is needed because a rename asks only for the folder's permission.
func checkWritable(path string, info fs.FileInfo) error {
	if info.Mode().Perm()&0o222 == 0 {
		return ErrReadOnly
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrPermission) {
		return ErrReadOnly
	} else if err != nil {
		return err
	}
	return file.Close()
}

func fill(file *os.File, like fs.FileInfo, data []byte) error {
	if _, err := file.Write(data); err != nil {
		return err
	}
	if like != nil {
		copyOwner(file, like) // first, because it clears the set-id bits
		if err := file.Chmod(like.Mode()); err != nil {
			return err
		}
	}
	return file.Sync()
}

// syncFolder makes the rename durable where the platform can; the file is whole either way.
func syncFolder(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

// named reports err against the user's path, never the temporary one.
func named(path string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	} else if inner, ok := errors.AsType[*os.LinkError](err); ok {
		err = inner.Err
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
