package session

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"magicpush/frontend/python"
)

// FileError is an error about a file as a whole. It has the form of a syntax error, so that editors can open it.
type FileError struct {
	Path string
	Err  error
}

func (e *FileError) Error() string { return fmt.Sprintf("%s:1:1: %v", e.Path, e.Err) }
func (e *FileError) Unwrap() error { return e.Err }

// ErrorIn gives the failure of a file operation the name by which the user knows the file.
func ErrorIn(path, action string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return &FileError{Path: path, Err: fmt.Errorf("cannot %s: %w", action, err)}
}

// ReadFile reads a script or notebook.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, ErrorIn(path, "read", err)
	}
	defer func() { _ = file.Close() }()
	return Read(path, file)
}

// Read stops just past the parser's limit, so that the parser reports an endless or huge input.
func Read(path string, from io.Reader) ([]byte, error) {
	limit := int64(python.MaxCodeBytes)
	if IsNotebook(path) {
		limit = python.MaxNotebookBytes
	}
	data, err := io.ReadAll(io.LimitReader(from, limit+1))
	if err != nil {
		return nil, ErrorIn(path, "read", err)
	}
	return data, nil
}

// IsNotebook reports whether a file of this name is read as a notebook.
func IsNotebook(path string) bool { return filepath.Ext(path) == ".ipynb" }

// IsPython reports whether a file of this name is a script or a notebook.
func IsPython(path string) bool { return filepath.Ext(path) == ".py" || IsNotebook(path) }

// IsForeign reports whether a folder holds tools' files or installed code, and not the user's own.
func IsForeign(folder string) bool {
	switch name := filepath.Base(folder); name {
	case ".git", ".hg", ".svn", ".ipynb_checkpoints", ".tox", ".nox", ".eggs", ".mypy_cache", ".ruff_cache", ".pytest_cache",
		"__pycache__", "node_modules", "site-packages":
		return true
	}
	return exists(filepath.Join(folder, "pyvenv.cfg")) || exists(filepath.Join(folder, "conda-meta"))
}

// Relative spells an absolute path from the working directory, if it lies below that.
func Relative(path string) string {
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// resolved follows symbolic links, as Python does to find a script's modules.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
