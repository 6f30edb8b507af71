//go:build unix

package testenv

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

const nobody = 65534

// StartPostgreSQL starts a server that listens only on a socket, in the folder that is returned.
func StartPostgreSQL(t testing.TB, statements ...string) string {
	programs := PostgreSQL(t)
	home, err := os.MkdirTemp("", "pg") // the path of a socket must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	attributes := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(home, nobody, nobody); err != nil {
			t.Fatal(err)
		}
	}
	run := func(program string, args ...string) {
		command := exec.CommandContext(context.WithoutCancel(t.Context()), filepath.Join(programs, program), args...)
		command.Dir, command.SysProcAttr, command.Env = home, attributes, []string{"PATH=" + os.Getenv("PATH")}
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	run("initdb", "-D", "db", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	run("pg_ctl", "start", "-D", "db", "-l", "log", "-o", "-F -c jit=off -h '' -k "+home)
	t.Cleanup(func() { run("pg_ctl", "stop", "-D", "db", "-m", "immediate") })
	for _, statement := range statements {
		run("psql", "-X", "-h", home, "-U", "postgres", "-c", statement)
	}
	return home
}
