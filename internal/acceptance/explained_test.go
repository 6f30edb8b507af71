package acceptance

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"magicpush/internal/explain"
	"magicpush/internal/session"
	"magicpush/internal/testenv"
	"magicpush/smt"
)

// jobSamples are the files of the whole jobs, without their data.
func jobSamples(t *testing.T) (samples []sample) {
	for _, folder := range glob(t, testenv.Root(), "bench", "workloads", "*jobs") {
		err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "reference" {
				return fs.SkipDir
			} else if err == nil && session.IsPython(path) && entry.Name() != "generate.py" {
				samples = append(samples, sample{name: strings.TrimPrefix(path, testenv.Root()), path: path})
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return samples
}

// testExplainOmitsNothing holds explain to the filters and readers that CPython's parser finds.
func testExplainOmitsNothing(t *testing.T, samples []sample) {
	t.Parallel()
	samples = slices.Concat(samples, jobSamples(t))
	var paths strings.Builder
	for _, s := range samples {
		paths.WriteString(s.path + "\n")
	}
	var sites map[string][]struct {
		Subject             string
		Cell, Line, EndLine int
	}
	list := filepath.Join(folderWith(t, map[string]string{"paths": paths.String()}), "paths")
	if err := json.Unmarshal([]byte(runPython(t, testenv.Python3(t), "testdata/sites.py", list)), &sites); err != nil {
		t.Fatal(err)
	}
	solver, count := &smt.Solver{Path: testenv.Z3(t), Timeout: hangTimeout}, 0
	defer solver.Close()
	for i, s := range samples {
		if s.options.Explain = true; i%8 == 0 {
			s.options.Engine, s.options.AllRegions = "polars", true
		}
		outcome, err := session.Rewrite(s.path, read(t, s.path), solver, s.options)
		if err != nil {
			t.Fatalf("%s: %v", s.name, err)
		}
		e, err := explain.WithoutAllowances(outcome)
		if err != nil {
			t.Fatalf("%s: %v", s.name, err)
		}
		for _, item := range e.Items {
			if len(item.Changes)+len(item.Blocks) == 0 {
				t.Errorf("%s: %s has neither a change nor a reason", s.name, item.Heading())
			}
		}
		for _, site := range sites[s.path] {
			if count++; !slices.ContainsFunc(e.Items, func(item explain.Item) bool {
				return item.Subject == site.Subject && item.Cell == site.Cell && site.Line <= item.Line &&
					item.Line <= site.EndLine
			}) {
				t.Errorf("%s: explain omits %+v", s.name, site)
			}
		}
	}
	if count < len(samples) {
		t.Errorf("only %d filters and readers were found in %d files", count, len(samples))
	}
}
