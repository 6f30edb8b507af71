// Package testenv finds the programs that tests run: Python with each pandas, Z3, and magicpush itself.
//
// A missing program fails the test and never skips it. `make env` installs them all.
package testenv

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// Root returns the folder that holds go.mod.
func Root() string { return root }

// Found at start-up, before a test can change the working directory.
var root = findRoot()

func findRoot() string {
	dir, err := os.Getwd()
	for err == nil {
		if _, missing := os.Stat(filepath.Join(dir, "go.mod")); missing == nil {
			break
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Python2 returns a Python that has pandas 2.3.
func Python2(t testing.TB) string {
	t.Helper()
	return installed(t, "MAGICPUSH_TEST_PYTHON2", InEnv("pandas2/bin/python"))
}

// Python30 returns a Python that has pandas 3.0.5, fastparquet and IPython.
func Python30(t testing.TB) string {
	t.Helper()
	return installed(t, "MAGICPUSH_TEST_PYTHON30", InEnv("pandas30/bin/python"))
}

// Python3 returns a Python that has the newest pandas, Dask, cvc5 and jsonschema.
func Python3(t testing.TB) string {
	t.Helper()
	return installed(t, "MAGICPUSH_TEST_PYTHON3", InEnv("pandas3/bin/python"))
}

// PythonWithNumexpr returns a Python whose pandas hands work to numexpr.
func PythonWithNumexpr(t testing.TB) string {
	t.Helper()
	return installed(t, "MAGICPUSH_TEST_PYTHON_NUMEXPR", InEnv("numexpr/bin/python"))
}

// PythonWithLibraries returns a Python that has Altair, DuckDB, Loguru, matplotlib and scikit-learn.
func PythonWithLibraries(t testing.TB) string {
	t.Helper()
	return installed(t, "MAGICPUSH_TEST_PYTHON_LIBRARIES", InEnv("verify/bin/python"))
}

// PythonWithDrivers returns a Python that has SQLAlchemy, psycopg2 and psycopg.
func PythonWithDrivers(t testing.TB) string {
	t.Helper()
	return installed(t, "MAGICPUSH_TEST_PYTHON_DRIVERS", InEnv("postgres/bin/python"))
}

// PostgreSQL returns the folder of the server's programs.
func PostgreSQL(t testing.TB) string {
	t.Helper()
	initdb := InEnv("postgres/server/bin/initdb")
	if onPath, err := exec.LookPath("initdb"); err == nil {
		initdb = onPath
	} else if debians, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); debians != nil {
		initdb = debians[len(debians)-1]
	}
	initdb, err := filepath.EvalSymlinks(installed(t, "MAGICPUSH_TEST_INITDB", initdb))
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(initdb)
}

// Neovim returns that editor, 0.11 or later.
func Neovim(t testing.TB) string {
	t.Helper()
	return installed(t, "MAGICPUSH_TEST_NEOVIM", InEnv("neovim/bin/nvim"))
}

// Z3 returns the newest Z3.
func Z3(t testing.TB) string {
	t.Helper()
	return installed(t, "MAGICPUSH_Z3", InEnv("pandas3/bin/z3"))
}

// OldestZ3 returns Z3 4.8.12, the oldest that magicpush supports.
func OldestZ3(t testing.TB) string {
	t.Helper()
	return installed(t, "MAGICPUSH_TEST_OLDEST_Z3", InEnv("oldest-z3/bin/z3"))
}

// Ruff returns the formatter whose layout the edits follow.
func Ruff(t testing.TB) string {
	t.Helper()
	return installed(t, "MAGICPUSH_TEST_RUFF", InEnv("lint/bin/ruff"))
}

// Binary returns the magicpush executable, built from this tree unless MAGICPUSH_TEST_BINARY names one.
func Binary(t testing.TB) string {
	t.Helper()
	const variable, built = "MAGICPUSH_TEST_BINARY", "build/test/magicpush"
	if os.Getenv(variable) == "" {
		if err := buildOnce(built); err != nil {
			t.Fatal(err)
		}
	}
	return installed(t, variable, filepath.Join(root, built))
}

var build struct {
	once sync.Once
	err  error
}

// buildOnce renames the result into place, because other packages' tests may be running the old file.
func buildOnce(target string) error {
	build.once.Do(func() {
		target := filepath.Join(root, target)
		fresh := fmt.Sprintf("%s.%d", target, os.Getpid())
		cmd := exec.Command("go", "build", "-o", fresh, "./cmd/magicpush")
		cmd.Dir, cmd.Env = root, append(os.Environ(), "CGO_ENABLED=0")
		if out, err := cmd.CombinedOutput(); err != nil {
			build.err = fmt.Errorf("building magicpush: %w\n%s", err, out)
			return
		}
		build.err = os.Rename(fresh, target)
	})
	return build.err
}

// InEnv places a path in the folder of the environments, which `make test-newest` replaces.
func InEnv(path string) string {
	return filepath.Join(cmp.Or(os.Getenv("MAGICPUSH_TEST_ENV"), filepath.Join(root, ".env")), path)
}

func installed(t testing.TB, variable, fallback string) string {
	t.Helper()
	path, err := exec.LookPath(cmp.Or(os.Getenv(variable), fallback))
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		t.Fatalf("%v: run `make env`, or set %s", err, variable)
	}
	return path
}
