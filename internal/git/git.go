// Package git asks git about a checkout.
package git

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// hookVariables tie git to the checkout that runs a hook, whatever folder it is asked about.
var hookVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}

// Output runs git in a folder. An error has the first line of git's complaint.
func Output(folder string, arguments ...string) ([]byte, error) {
	// A repository may name any program as its monitor, and no code of the user's is to run.
	git := exec.Command("git", append([]string{"-c", "core.fsmonitor=", "-C", folder}, arguments...)...)
	git.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(hookVariables, name)
	})
	output, err := git.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		complaint, _, _ := strings.Cut(string(exit.Stderr), "\n")
		err = fmt.Errorf("git: %s", strings.TrimPrefix(complaint, "fatal: "))
	}
	return output, err
}

// Names runs a command that was given -z, and splits its output.
func Names(folder string, arguments ...string) ([]string, error) {
	output, err := Output(folder, arguments...)
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 }), err
}
