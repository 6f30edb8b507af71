// Package sandbox runs a program on a private view of the user's files, and says what it changed there.
//
// The kernel keeps the real files as they are, so this holds for every library and child process. The view is an
// Overlay where Linux lets us mount one, and otherwise a Copy. Where the kernel can do neither, nothing runs.
// This guards against a program's ordinary work, and not against hostile code. It knows nothing of Python.
package sandbox

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"time"
)

// View is the way in which a program gets its own files.
type View int

const (
	// Overlay lays a copy-on-write layer over the whole file system. Every path stays as it is.
	Overlay View = iota
	// Copy runs the program in a copy of the project's folders, and makes all else read-only.
	Copy
)

// Sandbox gives each run the same fresh view. All its paths are absolute and free of links.
type Sandbox struct {
	View View
	// Shared is a folder that programs really write, and that is no part of their changes.
	Shared string
	// Tree holds the view's own files under their whole paths. With a Copy, programs run inside it.
	Tree string
	// ReadOnly lists the paths that an Overlay could not cover.
	ReadOnly []string
	// WatchesNetwork says that the kernel reports every connection, whichever library makes it.
	WatchesNetwork bool

	dir     string
	project Project
	runs    int
	created time.Time
}

// Project says where programs are expected to write.
type Project struct {
	Folders []string
	// A Copy links the folders for which Skip is true, and lets programs add files to the Caches.
	Skip   func(folder string) bool
	Caches []string
}

// Program is a command and what it may do.
type Program struct {
	Args, Env      []string
	Dir            string
	Stdout, Stderr io.Writer
	Files          map[string][]byte // what it finds at these real paths, which lie in the project's folders
	Online         bool              // whether it may connect to other programs
}

// Trace is what a program did.
type Trace struct {
	Exit        error             // nil for exit status 0
	Changes     map[string]Change // by the real path
	Connections []string          // the addresses that it tried, if the sandbox WatchesNetwork
	Denied      []string          // the paths outside a Copy that it tried to change, likewise
}

// New takes the best view, from the given one on, in which the project's folders can be written.
func New(ctx context.Context, view View, project Project) (*Sandbox, error) {
	temp, err := Resolve(os.TempDir())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(temp, "magicpush-verify-")
	if err != nil {
		return nil, err
	}
	s := &Sandbox{
		View: view, Shared: filepath.Join(dir, "shared"), Tree: filepath.Join(dir, "tree"),
		WatchesNetwork: canWatchNetwork(), dir: dir, project: project, created: time.Now(),
	}
	if err := makeWritable(s.Shared); err != nil {
		return nil, errors.Join(err, s.Remove())
	}
	if view == Overlay && !s.tryOverlay(ctx) {
		s.View, s.ReadOnly = Copy, nil
	}
	return s, nil
}

// Resolve gives the absolute name, free of links, of a path that exists.
func Resolve(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, path), err
}

// Path is the name by which programs reach their own version of a real path.
func (s *Sandbox) Path(real string) string {
	if s.View == Copy {
		return s.inTree(real)
	}
	return real
}

// HoldsPrograms reports whether the kernel alone, with no check inside the program, keeps every real file as it is.
func (s *Sandbox) HoldsPrograms() bool { return s.View == Overlay || holdsPrograms }

// Run runs a program until it ends or ctx does, and then ends all that it started.
// The changed files last until Remove.
func (s *Sandbox) Run(ctx context.Context, program Program) (*Trace, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(ctx, program.Args[0], program.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.Path(program.Dir), program.Env, program.Stdout, program.Stderr
	cmd.WaitDelay = time.Second // its children may hold its output open

	if err := errors.Join(removeAll(s.Tree), makeWritable(s.Tree)); err != nil {
		return nil, err
	}
	prepare := s.prepareOverlay
	if s.View == Copy {
		prepare = s.prepareCopy
	}
	if err := prepare(cmd, program); err != nil {
		return nil, err
	}
	for path, content := range program.Files {
		if err := s.replace(path, content); err != nil {
			return nil, err
		}
	}
	before, err := scan(s.Tree)
	if err != nil {
		return nil, err
	}

	trace := &Trace{}
	// After a denied connection, the program has a moment to say where it failed, but none to keep trying.
	denied := sync.OnceFunc(func() { time.AfterFunc(5*time.Second, stop) })
	err = s.confine(cmd, program.Online, denied, trace)
	if _, ran := errors.AsType[*exec.ExitError](err); ran || errors.Is(err, context.Canceled) {
		trace.Exit = err
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, err
	}

	// The next run gets the same paths, so that a printed path cannot differ.
	s.runs++
	kept := filepath.Join(s.dir, strconv.Itoa(s.runs))
	if err := os.Rename(s.Tree, kept); err != nil {
		return nil, err
	}
	trace.Changes, err = changes(kept, before)
	return trace, err
}

// Remove deletes all that the runs wrote.
func (s *Sandbox) Remove() error { return removeAll(s.dir) }

func removeAll(dir string) error {
	// Overlays and programs leave folders that even their owner cannot change. RemoveAll reports what stays.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
