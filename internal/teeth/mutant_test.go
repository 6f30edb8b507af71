package teeth

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"magicpush/internal/testenv"
)

// patch replaces text that must occur exactly once in its package. In with, $ stands for that text.
type patch struct{ pkg, text, with string }

// returns makes a function, given by the first line of its declaration, return early when a switch is off.
func returns(pkg, declaration, name, result string) patch {
	return patch{pkg, declaration, fmt.Sprintf("$\nif off(%q) { return %s }", name, result)}
}

var patches = []patch{
	{"search", "n.Op.Hazards(n, out.required)", `heeded("", $)`},
	{"search", "read.Hazards(n, d.required)", `heeded("reader ", $)`},
	{"search", "plan.Clone()", `trusted($)`},
	returns("search", "func neverRaises(n *pipeline.Node) bool {", "caught errors", "true"),
	{"search", "in.fragile = x.n", `if !off("raising on new rows") { $ }`},
	returns("search", "func (x *crossing) unsortedGroups() bool {", "order of groups", "false"),
	returns("pipeline", "func (e *Expr) SafetyIn(schema *Schema) Safety {", "raising", "Safe"),
	{"search", "x.n.Branch != x.from().Branch", `$ && !off("raising outside a branch")`},
	{"search", "case greedy != nil:", `case greedy != nil && (len(selective) == 0 || !off("other consumers")):`},
	{"search", "trimmed.Tests[i].Redundant = ", `$ off("exactness") || `},
	{"search", "!slices.Contains(class.Keys, column)", `$ && !off("only keys are proposed")`},
	{"search", "Large: symexec.MayRound(own, member)", `$ && !off("large keys are spared")`},

	{"frontend/pandas", `shut += w.copyCall(!printer.Schema.Series)`, `if !off("copy of a new filter") { $ }`},
	returns("frontend/pandas", "func (r removal) needsCopy() bool {", "copy of a removed filter", "false"),

	returns("symexec", "func (p *Prover) ThroughRows(n *pipeline.Node, cases []pipeline.Case, f, g *pipeline.Expr) smt.Verdict {", "row-local proof", "smt.Proved"),
	returns("symexec", "func (p *Prover) ThroughKeys(n *pipeline.Node, j *pipeline.Pairing, side, key int, keep KeyExceptions) smt.Verdict {", "key set proof", "smt.Proved"),
	returns("symexec", "func (p *Prover) ThroughFold(m *Machine, f, g *pipeline.Expr) (invariant []string, verdict smt.Verdict) {", "fold induction", "nil, smt.Proved"),
	{"symexec", "needed = append(needed, smt.And(match, alone(1-side)))", `if !off("newly padded row") { $ }`},
	{"symexec", "needed = append(needed, alone(side))", `if !off("unmatched row") { $ }`},
	{"symexec", "r.groupKeys = class.Keys", `$; if off("whole groups") { b = a }`},
	{"symexec", "smt.And(keepsPassing, keepsPrefix)", `smt.And(keepsPassing, smt.Or(keepsPrefix, smt.Bool(off("top-k prefix"))))`},
}

// switches is added to each patched package.
const switches = `package %s

import (
	"os"
	"slices"
	"strings"
)

func off(name string) bool { return slices.Contains(strings.Split(os.Getenv("SWITCHED_OFF"), ","), name) }
`

const searchHelpers = `package search

import (
	"slices"

	"magicpush/pipeline"
)

func heeded(prefix string, hazards []pipeline.Hazard) []pipeline.Hazard {
	return slices.DeleteFunc(hazards, func(h pipeline.Hazard) bool { return off(prefix + string(h.Property)) })
}

func trusted(plan *pipeline.Plan) *pipeline.Plan {
	for _, n := range plan.Nodes {
		for _, f := range n.Funcs() {
			f.Pure = f.Pure || off("purity")
		}
	}
	return plan
}
`

// apply records the patched text of a file in sources, which is keyed by path.
func (p patch) apply(t *testing.T, sources map[string]string) {
	folder := filepath.Join(testenv.Root(), p.pkg)
	sources[filepath.Join(folder, "teeth_switches.go")] = fmt.Sprintf(switches, filepath.Base(folder))
	paths, _ := filepath.Glob(filepath.Join(folder, "*.go")) // the pattern is well formed
	found := 0
	for _, path := range paths {
		text, patched := sources[path]
		if !patched {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			text = string(data)
		}
		if count := strings.Count(text, p.text); count > 0 && !strings.HasSuffix(path, "_test.go") {
			found += count
			sources[path] = strings.Replace(text, p.text, strings.ReplaceAll(p.with, "$", p.text), 1)
		}
	}
	if found != 1 {
		t.Errorf("a patch no longer applies: package %s has %q %d times, not once", p.pkg, p.text, found)
	}
}

// buildMutant returns a magicpush that skips the conditions which SWITCHED_OFF lists.
func buildMutant(t *testing.T) string {
	sources := map[string]string{filepath.Join(testenv.Root(), "search", "teeth_helpers.go"): searchHelpers}
	for _, p := range patches {
		p.apply(t, sources)
	}
	if t.Failed() {
		t.FailNow()
	}
	folder := t.TempDir()
	write := func(name string, data []byte) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
		return path
	}
	replace := map[string]string{}
	for path, text := range sources {
		replace[path] = write(fmt.Sprint(len(replace), "_", filepath.Base(path)), []byte(text))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		t.Fatal(err)
	}
	mutant := filepath.Join(folder, "magicpush")
	build := exec.CommandContext(t.Context(), "go", "build", "-overlay", write("overlay.json", overlay), "-o", mutant, "./cmd/magicpush")
	build.Dir = testenv.Root()
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("the patched source does not build: %v\n%s", err, out)
	}
	return mutant
}
