//go:build unix

package postgres_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"magicpush/frontend/pandas/derived"
	"magicpush/internal/testenv"
)

// startServer returns the folder of the socket of a new server, which listens nowhere else.
func startServer(t *testing.T) string {
	tables, err := os.ReadFile("testdata/tables.sql")
	if err != nil {
		t.Fatal(err)
	}
	return testenv.StartPostgreSQL(t, string(tables))
}

var expectation = regexp.MustCompile(`(?m)^# (has|lacks): (.*)\n`)

func TestRewritesGiveTheSameOutput(t *testing.T) {
	sockets, before, after := startServer(t), t.TempDir(), t.TempDir()
	scripts, err := txtar.ParseFile("testdata/scripts.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{before, after} {
		for _, file := range scripts.Files {
			code := expectation.ReplaceAll(file.Data, nil)
			if err := os.WriteFile(filepath.Join(folder, file.Name), code, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	environment := []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + after, "MAGICPUSH_Z3=" + testenv.Z3(t),
		"SOCKETS=" + sockets, "PGHOST=" + sockets, "DSN=user=postgres password='hunter2' host=" + sockets,
		"DATABASE_URL=postgresql+psycopg2://postgres:hunter2@/postgres?host=" + sockets,
	}
	marker := filepath.Join(after, "ran")
	tool := func(args ...string) string {
		command := exec.CommandContext(t.Context(), testenv.Binary(t), args...)
		command.Dir, command.Env = after, append(environment, "MARKER="+marker)
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
		return string(out)
	}
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(after, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}

	// This Python has no driver.
	said := tool("schema", "--connect", "--python", testenv.Python2(t)) + read("magicpush.yaml")
	if strings.Contains(said, "hunter2") || strings.Contains(said, sockets) {
		t.Errorf("a connection setting is shown or stored:\n%s", said)
	}
	if _, err := os.Stat(marker); err == nil {
		t.Error("a statement ran that no setting depends on")
	}
	tool("rewrite", "-w", ".")
	for _, file := range scripts.Files {
		for _, expected := range expectation.FindAllStringSubmatch(string(file.Data), -1) {
			if got := read(file.Name); strings.Contains(got, expected[2]) != (expected[1] == "has") {
				t.Errorf("%s: expected that it %s %s:\n%s", file.Name, expected[1], expected[2], got)
			}
		}
	}
	for _, file := range scripts.Files {
		if got := read(file.Name); strings.Contains(got, derived.Unchecked) {
			t.Errorf("%s: its condition cannot be proved again:\n%s", file.Name, got)
		}
	}
	tool("check", "--fail-on", "low", ".") // a second rewrite finds nothing
	tool("schema", "--connect", "--check", "--python", testenv.Python2(t))

	drivers, _ := filepath.Glob(filepath.Join(testenv.PythonWithDrivers(t), "../../lib/python*/site-packages"))
	for _, python := range []string{testenv.PythonWithDrivers(t), testenv.Python2(t)} {
		args := append([]string{"-B", "testdata/judge.py", before, after}, drivers...)
		judge := exec.CommandContext(t.Context(), python, args...)
		judge.Env = environment
		if out, err := judge.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", python, err, out)
		}
	}
}
