package acceptance

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"magicpush/internal/testenv"
)

// layers lists the packages from the bottom up. One may import those of a lower layer, and its own subpackages
// where they are not listed by themselves.
var layers = []string{
	"smt pipeline frontend/python/heap frontend/codec frontend/words internal/atomicfile internal/console internal/git internal/testenv",
	"pipeline/ops frontend/python internal/gitignore",
	"symexec frontend/catalog frontend/pandas/derived frontend/python/layout frontend/python/interp",
	"search/cost search/regions search/demand search/twins frontend/pycode frontend/python/stdlib frontend/python/fold frontend/python/naming frontend/pandas/grouped frontend/pandas/reader",
	"search/rules frontend/polars frontend/pandas/rowloops frontend/pandas/edit frontend/python/frameworks frontend/python/support",
	"search frontend/pandas/loops frontend/pandas/tables",
	"frontend/pandas/spots frontend/pandas/passages frontend/pandas/outputs frontend/pandas/query",
	"frontend/pandas/helpercalls",
	"frontend/pandas",
	"frontend/sql frontend/helperfile",
	"frontend/plan internal/config internal/counterexample internal/emit internal/plantest internal/postgres",
	"internal/session",
	"internal/engine internal/fileset internal/report internal/schemas internal/verify",
	"internal/explain",
	"internal/lsp internal/profile",
	"cmd/magicpush internal/acceptance internal/sqlfuzz internal/teeth",
}

// forbidden lists what a package must not know of, although it lies lower.
var forbidden = map[string][]string{
	"symexec":                {"frontend/"},
	"search":                 {"frontend/", "internal/"},
	"search/rules":           {"frontend/", "internal/"},
	"search/demand":          {"frontend/", "internal/", "pipeline/ops"},
	"frontend/python/interp": {"pipeline/ops"},
	"frontend/python/stdlib": {"pipeline/ops", "frontend/catalog"},
	"frontend/python/fold":   {"pipeline/ops", "frontend/catalog"},
	"frontend/pandas/edit":   {"frontend/python/interp", "search"},
	"frontend/pandas/tables": {"search"},
	"frontend/pandas/spots":  {"search"},
	"frontend/pandas":        {"search"},
	"frontend/":              {"internal/"},
}

const maxSourceLines = 7000

type goPackage struct {
	ImportPath, Dir         string
	Imports                 []string
	GoFiles, IgnoredGoFiles []string
}

func packages(t *testing.T) (all []goPackage) {
	list := exec.CommandContext(t.Context(), "go", "list", "-json", "./...")
	list.Dir = testenv.Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for stream := json.NewDecoder(bytes.NewReader(out)); stream.More(); {
		var p goPackage
		if err := stream.Decode(&p); err != nil {
			t.Fatal(err)
		}
		p.ImportPath = strings.TrimPrefix(p.ImportPath, "magicpush/")
		all = append(all, p)
	}
	return all
}

// layerOf finds the listed package that a path is or lies in, and its layer.
func layerOf(path string) (listed string, layer int) {
	for ; path != "."; path = filepath.Dir(path) {
		if i := slices.IndexFunc(layers, func(names string) bool { return slices.Contains(strings.Fields(names), path) }); i >= 0 {
			return path, i
		}
	}
	return "", -1
}

func TestImportsRunDown(t *testing.T) {
	for _, p := range packages(t) {
		own, layer := layerOf(p.ImportPath)
		if layer < 0 {
			t.Errorf("%s is in no layer", p.ImportPath)
		}
		banned := slices.Concat(forbidden[own], forbidden[strings.SplitAfter(own, "/")[0]])
		for _, path := range p.Imports {
			path, ours := strings.CutPrefix(path, "magicpush/")
			if other, below := layerOf(path); ours && other != own && below >= layer {
				t.Errorf("%s imports %s, which is not in a lower layer", p.ImportPath, path)
			}
			if ours && slices.ContainsFunc(banned, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
				t.Errorf("%s must know nothing of %s", p.ImportPath, path)
			}
		}
	}
}

func TestNoPackageOutgrowsItsLimit(t *testing.T) {
	for _, p := range packages(t) {
		lines := 0
		for _, name := range slices.Concat(p.GoFiles, p.IgnoredGoFiles) {
			source, err := os.ReadFile(filepath.Join(p.Dir, name))
			if err != nil {
				t.Fatal(err)
			}
			lines += bytes.Count(source, []byte("\n"))
		}
		if lines > maxSourceLines {
			t.Errorf("%s has %d lines of source; part a job off", p.ImportPath, lines)
		}
	}
}
