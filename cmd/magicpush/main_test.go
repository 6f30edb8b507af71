package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/charmap"

	"magicpush/internal/testenv"
)

// TestCommands runs the scripts in testdata/script. Each starts in a folder with the files of testdata/shop.txtar.
func TestCommands(t *testing.T) {
	binary, python, z3, ruff := testenv.Binary(t), testenv.Python3(t), testenv.Z3(t), testenv.Ruff(t)
	shop, err := txtar.ParseFile("testdata/shop.txtar")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("MAGICPUSH_Z3", z3)
			env.Setenv("PYTHON", python)
			env.Setenv("RUFF", ruff)
			env.Setenv("PYTHONDONTWRITEBYTECODE", "1")
			env.Setenv("MAGICPUSH", binary)
			env.Setenv("ROOT", testenv.Root())
			env.Setenv("HELPERS", filepath.Join(testenv.Root(), "cmd", "magicpush", "testdata"))
			return txtar.Write(shop, env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"magicpush": runMagicpush, "respell": respell, "mode": checkMode},
	})
}

// runMagicpush is `magicpush [=STATUS] ARGS...`. The status must be exactly that, or else 0.
func runMagicpush(ts *testscript.TestScript, _ bool, args []string) {
	want, got := "=0", "=0"
	if len(args) > 0 && strings.HasPrefix(args[0], "=") {
		want, args = args[0], args[1:]
	}
	err := ts.Exec(ts.Getenv("MAGICPUSH"), args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = "="+strconv.Itoa(exit.ExitCode()), nil
	}
	if ts.Check(err); got != want || strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("got status %s, want %s without a stack trace", got, want)
	}
}

var spellings = map[string]func([]byte) ([]byte, error){
	"crlf":    func(text []byte) ([]byte, error) { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")), nil },
	"tabs":    func(text []byte) ([]byte, error) { return bytes.ReplaceAll(text, []byte("    "), []byte("\t")), nil },
	"bom":     func(text []byte) ([]byte, error) { return append([]byte("\ufeff"), text...), nil },
	"unended": func(text []byte) ([]byte, error) { return bytes.TrimRight(text, "\r\n"), nil },
	"latin1": func(text []byte) ([]byte, error) {
		return charmap.ISO8859_1.NewEncoder().Bytes(append([]byte("# -*- coding: latin-1 -*-\n"), text...))
	},
}

// respell is `respell FROM TO SPELLING...`, which copies a file as another editor would save it.
func respell(ts *testscript.TestScript, _ bool, args []string) {
	text := []byte(ts.ReadFile(args[0]))
	for _, spelling := range args[2:] {
		var err error
		text, err = spellings[spelling](text)
		ts.Check(err)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), text, 0o666))
}

// checkMode is `mode FILE MODE`, with the mode as Go prints it.
func checkMode(ts *testscript.TestScript, _ bool, args []string) {
	info, err := os.Lstat(ts.MkAbs(args[0]))
	if ts.Check(err); !strings.HasPrefix(info.Mode().String(), args[1]) {
		ts.Fatalf("%s has mode %s", args[0], info.Mode())
	}
}
