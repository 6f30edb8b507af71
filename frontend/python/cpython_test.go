package python

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"magicpush/internal/testenv"
)

var wholeCorpus = flag.Bool("whole-corpus", false, "also compare the libraries' own tests with CPython, which takes minutes")

func cpython(args ...string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(os.Getenv("MAGICPUSH_TEST_PYTHON3"), testenv.InEnv("pandas3/bin/python")), args...)
	cmd.Stderr = os.Stderr
	return cmd
}

const needsPython = "this test needs Python with pandas; run `make test` or set MAGICPUSH_TEST_PYTHON3"

func cpythonPrints(t testing.TB, program string) string {
	t.Helper()
	out, err := cpython("-c", program).Output()
	if err != nil {
		t.Fatalf("%s: %v", needsPython, err)
	}
	return strings.TrimSpace(string(out))
}

// eachCPythonTree gives check the dump of each source, or nil for one that CPython rejects.
func eachCPythonTree(t *testing.T, sources []string, check func(i int, want []string)) {
	t.Helper()
	var input strings.Builder
	for _, source := range sources {
		fmt.Fprintf(&input, "%x\n", source)
	}
	cmd := cpython("testdata/dump_ast.py")
	cmd.Stdin = strings.NewReader(input.String())
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatalf("%s: %v", needsPython, err)
	}
	defer func() {
		if err := cmd.Wait(); err != nil {
			t.Errorf("dump_ast.py: %v", err)
		}
	}()
	defer pipe.Close() //nolint:errcheck // only unblocks the child after a fatal check
	output := bufio.NewReader(pipe)
	for i := range sources {
		line, err := output.ReadString('\n')
		if err != nil {
			t.Fatalf("CPython gave no answer for %.200q: %v", sources[i], err)
		}
		if line == "!\n" {
			check(i, nil)
		} else {
			check(i, strings.Fields(line))
		}
	}
}

// disagreement says how our reading of source differs from CPython's dump, or is empty.
func disagreement(source string, want []string) string {
	doc, err := Parse("script.py", []byte(source))
	if err != nil {
		return err.Error()
	}
	return cmp.Or(difference(dump(doc, doc.Module), want), brokenInvariant(doc))
}

func libraryFiles(t testing.TB, module string) (paths, sources []string) {
	root := filepath.Dir(cpythonPrints(t, fmt.Sprintf("import importlib.util as u; print(u.find_spec(%q).origin)", module)))
	skipped := []string{"site-packages", "dist-packages"}
	if !*wholeCorpus {
		skipped = append(skipped, "test", "tests")
	}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(skipped, entry.Name()):
			return filepath.SkipDir
		case entry.IsDir() || filepath.Ext(path) != ".py":
			return nil
		}
		data, err := os.ReadFile(path)
		paths, sources = append(paths, path), append(sources, string(data))
		return err
	})
	if err != nil || len(paths) < 100 {
		t.Fatalf("found %d files in %s: %v", len(paths), root, err)
	}
	return paths, sources
}

func TestLibrariesParseAsInCPython(t *testing.T) {
	for name, module := range map[string]string{"stdlib": "argparse", "pandas": "pandas"} {
		t.Run(name, func(t *testing.T) {
			paths, sources := libraryFiles(t, module)
			rejected := 0
			eachCPythonTree(t, sources, func(i int, want []string) {
				if want == nil {
					rejected++
					if _, err := Parse(paths[i], []byte(sources[i])); err == nil {
						t.Errorf("%s: accepted, but CPython rejects it", paths[i])
					}
				} else if problem := disagreement(sources[i], want); problem != "" {
					t.Errorf("%s:\n%s", paths[i], problem)
				}
			})
			t.Logf("compared %d files, of which CPython rejects %d", len(paths), rejected)
		})
	}
}

func BenchmarkParsePandas(b *testing.B) {
	paths, sources := libraryFiles(b, "pandas")
	b.SetBytes(int64(len(strings.Join(sources, ""))))
	for b.Loop() {
		for i, source := range sources {
			if _, err := Parse(paths[i], []byte(source)); err != nil {
				b.Fatal(err)
			}
		}
	}
}
