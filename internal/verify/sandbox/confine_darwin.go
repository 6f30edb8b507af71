package sandbox

import "os/exec"

const holdsPrograms = true

const (
	sandboxExec = "/usr/bin/sandbox-exec"
	filesRules  = `(version 1) (allow default) (deny file-write*)
(allow file-write* (subpath (param "TREE")) (subpath (param "SHARED")))
(allow file-write-data (literal "/dev/null") (literal "/dev/fd/1") (literal "/dev/fd/2"))`
	offlineRules = `(deny network-outbound) (allow network-outbound (subpath (param "TREE")))`
)

// confine runs cmd under a Seatbelt profile, which its children inherit.
func (s *Sandbox) confine(cmd *exec.Cmd, online bool, _ func(), _ *Trace) error {
	profile := filesRules
	if !online {
		profile += offlineRules
	}
	wrapper := []string{sandboxExec, "-p", profile, "-D", "TREE=" + s.Tree, "-D", "SHARED=" + s.Shared}
	cmd.Path, cmd.Args = sandboxExec, append(wrapper, cmd.Args...)
	return runSession(cmd)
}
