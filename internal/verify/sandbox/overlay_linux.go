package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// tryOverlay mounts the view once. Containers and some distributions forbid that.
func (s *Sandbox) tryOverlay(ctx context.Context) bool {
	// The layer marks a replaced folder with an attribute.
	if unix.Setxattr(s.Shared, "user.magicpush", nil, 0) != nil {
		return false
	}
	var answer strings.Builder
	trace, err := s.Run(ctx, Program{Args: []string{""}, Dir: "/", Stdout: &answer})
	if err != nil || trace.Exit != nil || json.Unmarshal([]byte(answer.String()), &s.ReadOnly) != nil {
		return false
	}
	return !slices.ContainsFunc(s.project.Folders, func(folder string) bool {
		overlaps := func(path string) bool { return within(folder, path) || within(path, folder) }
		return isTeamFolder(folder) || slices.ContainsFunc(s.ReadOnly, overlaps)
	})
}

// isTeamFolder is true where we may write the files of another user or group.
// In a user namespace, the kernel cannot copy those up.
func isTeamFolder(folder string) bool {
	var stat unix.Stat_t
	return os.Getuid() != 0 && unix.Access(folder, unix.W_OK) == nil && unix.Stat(folder, &stat) == nil &&
		stat.Mode&unix.S_ISVTX == 0 && (int(stat.Uid) != os.Getuid() || int(stat.Gid) != os.Getgid())
}

// prepareOverlay has cmd start in new namespaces, as the helper that mounts the view and then becomes the program.
func (s *Sandbox) prepareOverlay(cmd *exec.Cmd, program Program) error {
	plan := &mountPlan{
		Root: filepath.Join(s.dir, "root"), Work: filepath.Join(s.dir, "work"),
		Tree: s.Tree, Hidden: s.dir, Shared: s.Shared, Dir: program.Dir, Args: program.Args,
	}
	table, err := os.ReadFile("/proc/self/mountinfo")
	if err = cmp.Or(err, removeAll(plan.Work)); err != nil {
		return err
	}
	if err := s.cover(plan, "/", mountPoints(string(table))); err != nil {
		return err
	}
	// A user's own files often lie below folders of root's, which the kernel could not copy up.
	home, _ := os.UserHomeDir()
	for _, folder := range append([]string{home, os.TempDir(), "/var/tmp"}, s.project.Folders...) {
		if real, err := Resolve(folder); err == nil && folder != "" {
			if err := s.makeFolder(real); err != nil {
				return err
			}
		}
	}
	if program.Online {
		if plan.Sockets, err = listeningSockets(); err != nil {
			return err
		}
	}
	file := filepath.Join(s.dir, "mounts.json")
	data, err := json.Marshal(plan)
	if err != nil {
		return err
	}

	// The program is process 1 of its namespace, so all that it starts ends with it.
	attributes := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWPID}
	if uid, gid := os.Getuid(), os.Getgid(); uid != 0 {
		attributes.Cloneflags |= unix.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER}
	}
	cmd.Path, cmd.Args, cmd.Err, cmd.SysProcAttr = "/proc/self/exe", []string{helperName, file}, nil, attributes
	return os.WriteFile(file, data, 0o600)
}

// cover plans the mounts for a folder. An overlay cannot show the mounts below its folder, so a folder that has
// some is rebuilt in the tree, entry by entry.
func (s *Sandbox) cover(plan *mountPlan, folder string, mounts []string) error {
	if err := s.makeFolder(folder); err != nil {
		return err
	}
	if folder == "/dev" || folder == "/sys" || folder == "/proc" {
		plan.Mounts = append(plan.Mounts, mount{Path: folder})
		if folder == "/dev" && slices.Contains(mounts, "/dev/shm") {
			return s.cover(plan, "/dev/shm", mounts)
		}
		return nil
	}
	if !slices.ContainsFunc(mounts, func(point string) bool { return point != folder && within(point, folder) }) {
		plan.Mounts = append(plan.Mounts, mount{Path: folder, Overlay: true})
		return nil
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		plan.Mounts = append(plan.Mounts, mount{Path: folder})
		return nil
	}
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); {
		case path == s.dir:
			err = s.makeFolder(path)
		case entry.IsDir():
			err = s.cover(plan, path, mounts)
		case entry.Type() == fs.ModeSymlink:
			var target string
			if target, err = os.Readlink(path); err == nil {
				err = os.Symlink(target, s.inTree(path))
			}
		default:
			plan.Mounts = append(plan.Mounts, mount{Path: path})
			err = os.WriteFile(s.inTree(path), nil, 0o600)
		}
		// What has gone meanwhile, or is closed to us, is of no use to the program either.
		if pathError, ok := errors.AsType[*fs.PathError](err); err != nil && (!ok || within(pathError.Path, s.dir)) {
			return err
		}
	}
	return nil
}

var octalEscape = regexp.MustCompile(`\\[0-7]{3}`)

func mountPoints(mountinfo string) (points []string) {
	for line := range strings.Lines(mountinfo) {
		point := strings.Split(line, " ")[4]
		points = append(points, octalEscape.ReplaceAllStringFunc(point, func(escape string) string {
			code, _ := strconv.ParseUint(escape[1:], 8, 8)
			return string(rune(code))
		}))
	}
	return points
}

// listeningSockets lists the servers that are reached by a path, which does not work through an overlay.
func listeningSockets() (paths []string, _ error) {
	table, err := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		if _, path, named := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); named {
			if info, err := os.Stat("/" + path); err == nil && info.Mode().Type() == fs.ModeSocket {
				real, _ := Resolve("/" + path)
				paths = append(paths, real)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// hiddenBy lists the real paths that an entry of the layer deletes: a whiteout its own, and a folder that was
// deleted and made again all that it does not hold now.
func hiddenBy(path, real string, info fs.FileInfo) (hidden []string) {
	if info.Mode()&fs.ModeCharDevice != 0 && info.Sys().(*syscall.Stat_t).Rdev == 0 {
		return []string{real}
	}
	if _, err := unix.Lgetxattr(path, "user.overlay.opaque", nil); err != nil {
		return nil
	}
	_ = filepath.WalkDir(real, func(old string, _ fs.DirEntry, err error) error {
		if _, missing := os.Lstat(path + strings.TrimPrefix(old, real)); err == nil && missing != nil {
			hidden = append(hidden, old)
		}
		return nil
	})
	return hidden
}
