package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Go cannot run code between fork and exec, so we start our own executable under this name to make the mounts.
const helperName = "magicpush-sandbox"

// A mountPlan tells the helper how to turn the tree into a root folder, and what to run in it.
type mountPlan struct {
	Root, Tree, Work, Hidden, Shared string
	Mounts                           []mount
	Sockets                          []string
	Dir                              string
	Args                             []string // with no program, the helper prints the paths that are read-only
}

// A mount shows a real path through an overlay, or else read-only.
type mount struct {
	Path    string
	Overlay bool
}

func init() {
	if len(os.Args) != 2 || os.Args[0] != helperName {
		return
	}
	if err := enter(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "cannot start the program in its own view:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func enter(file string) error {
	var plan mountPlan
	data, err := os.ReadFile(file)
	if err = cmp.Or(err, json.Unmarshal(data, &plan)); err != nil {
		return err
	}
	readOnly, err := plan.mount()
	if err != nil {
		return err
	}
	for _, step := range []func() error{
		func() error { return unix.Chdir(plan.Root) },
		func() error { return unix.PivotRoot(".", ".") },
		func() error { return unix.Unmount(".", unix.MNT_DETACH) },
		func() error { return unix.Chdir(plan.Dir) },
		// A descriptor from the user's shell would lead to a real file.
		func() error { return unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC) },
		func() error { return unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	if plan.Args[0] == "" {
		return json.NewEncoder(os.Stdout).Encode(readOnly)
	}
	return unix.Exec(plan.Args[0], plan.Args, os.Environ())
}

func (p *mountPlan) mount() (readOnly []string, _ error) {
	// First of all, keep our mounts from showing outside.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return nil, err
	}
	if err := p.bind(p.Tree, "/"); err != nil {
		return nil, err
	}
	for i, m := range p.Mounts {
		// Some file systems, such as FAT, cannot lie under an overlay.
		if m.Overlay && p.overlay(m.Path, filepath.Join(p.Work, strconv.Itoa(i))) == nil {
			continue
		}
		if err := p.bindReadOnly(m.Path); err != nil {
			return nil, fmt.Errorf("%s: %w", m.Path, err)
		}
		readOnly = append(readOnly, m.Path)
	}
	for _, socket := range p.Sockets {
		if err := p.bindReadOnly(socket); err != nil {
			return nil, fmt.Errorf("%s: %w", socket, err)
		}
	}
	const inert = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
	if err := unix.Mount("proc", p.Root+"/proc", "proc", inert|unix.MS_RDONLY, ""); err != nil {
		return nil, err
	}
	// A run must not come across the files of the one before.
	if err := unix.Mount("tmpfs", p.Root+p.Hidden, "tmpfs", inert, "mode=700"); err != nil {
		return nil, err
	}
	return readOnly, p.bind(p.Shared, p.Shared)
}

var optionEscapes = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `:`, `\:`).Replace

func (p *mountPlan) overlay(path, work string) error {
	if err := os.MkdirAll(work, 0o700); err != nil {
		return err
	}
	// Without volatile, each overlay would flush the whole disk at the end.
	return unix.Mount("overlay", p.Root+path, "overlay", 0, fmt.Sprintf(
		"lowerdir=%s,upperdir=%s,workdir=%s,userxattr,volatile",
		optionEscapes(path), optionEscapes(p.Tree+path), optionEscapes(work)))
}

func (p *mountPlan) bind(folder, path string) error {
	if err := os.MkdirAll(p.Root+path, 0o700); err != nil {
		return err
	}
	return unix.Mount(folder, p.Root+path, "", unix.MS_BIND, "")
}

func (p *mountPlan) bindReadOnly(path string) error {
	err := unix.Mount(path, p.Root+path, "", unix.MS_BIND|unix.MS_REC, "")
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil // it has gone meanwhile, or the program could not reach it either
	} else if err != nil {
		return err
	}
	attributes := &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
	return unix.MountSetattr(unix.AT_FDCWD, p.Root+path, unix.AT_RECURSIVE, attributes)
}
