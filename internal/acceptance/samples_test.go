package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"magicpush/internal/session"
	"magicpush/internal/testenv"
	"magicpush/search/rules"
	"magicpush/smt"
)

// TestSamples holds the tests that rewrite every case and workload without running it.
func TestSamples(t *testing.T) {
	t.Parallel()
	samples := slices.Concat(caseSamples(t), workloadSamples(t, "tpch", "0.01"), workloadSamples(t, "pipelines", "2000"))
	t.Run("solvers", func(t *testing.T) { testSolversAgree(t, samples) })
	t.Run("recorded", func(t *testing.T) { testRecordedSchemas(t, samples) })
	t.Run("reviewable", func(t *testing.T) { testReviewable(t, samples) })
	t.Run("explained", func(t *testing.T) { testExplainOmitsNothing(t, samples) })
	t.Run("spellings", func(t *testing.T) { testSpellings(t, samples) })
}

// sample is a script that lies beside its data.
type sample struct {
	name, path string
	options    session.Options
}

func glob(t *testing.T, parts ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(parts...))
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %v: %v", parts, err)
	}
	return paths
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var (
	flagsLine  = regexp.MustCompile(`(?m)^flags:.*$`)
	scriptFlag = regexp.MustCompile(`--(allow|keep)[ =](\S+)`)
)

// caseSamples lays out the cases of some groups, or of all.
func caseSamples(t *testing.T, groups ...string) (samples []sample) {
	cases, folder := filepath.Join(testdata, "cases"), t.TempDir()
	runPython(t, testenv.Python3(t), append([]string{"testdata/lay_out.py", cases, folder}, groups...)...)
	for _, path := range glob(t, folder, "*", "*", "0", "script.*") {
		name, _ := filepath.Rel(folder, filepath.Dir(filepath.Dir(path))) // it lies below folder
		flags := map[string][]string{}
		for _, flag := range scriptFlag.FindAllStringSubmatch(string(flagsLine.Find(read(t, filepath.Join(cases, name+".txtar")))), -1) {
			flags[flag[1]] = append(flags[flag[1]], strings.Split(flag[2], ",")...)
		}
		samples = append(samples, sample{name, path, session.Options{Allow: flags["allow"], Keep: flags["keep"]}})
	}
	return samples
}

func workloadSamples(t *testing.T, suite, size string) (samples []sample) {
	scripts, folder := filepath.Join(testenv.Root(), "bench", "workloads", suite), t.TempDir()
	runPython(t, testenv.Python3(t), filepath.Join(scripts, "generate.py"), size, folder)
	for _, path := range glob(t, scripts, "*.py") {
		if name := filepath.Base(path); name != "generate.py" {
			samples = append(samples, sample{name: suite + "/" + name, path: filepath.Join(folder, name)})
			if err := os.WriteFile(filepath.Join(folder, name), read(t, path), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	return samples
}

func (s sample) rewritten(t *testing.T, source string, solver *smt.Solver) string {
	t.Helper()
	outcome, err := session.Rewrite(s.path, []byte(source), solver, s.options)
	if err != nil || solver.Failure() != nil {
		t.Fatalf("%s: error %v, solver failure %v", s.name, err, solver.Failure())
	}
	for _, round := range outcome.Rounds {
		for _, d := range round.Result.Decisions {
			if d.Kind == rules.StaleHelper {
				t.Errorf("%s: a round takes back the helper of an earlier one, since %s", s.name, d.Misfit)
			}
		}
	}
	return string(outcome.Output())
}
