package acceptance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"magicpush/frontend/pandas/derived"
	"magicpush/frontend/pandas/helpercalls"
	"magicpush/frontend/python"
	"magicpush/internal/session"
	"magicpush/internal/testenv"
	"magicpush/search/rules"
	"magicpush/smt"
)

// testReviewable has ruff format every sample. Its rewrite must pass ruff too, and have nothing stale.
func testReviewable(t *testing.T, samples []sample) {
	folder, solver := t.TempDir(), &smt.Solver{Path: testenv.Z3(t), Timeout: hangTimeout}
	defer solver.Close()
	copyOf := func(s sample) string {
		return filepath.Join(folder, strings.ReplaceAll(s.name, "/", "-")+filepath.Ext(s.path))
	}
	write := func(s sample, data []byte) {
		if err := os.WriteFile(copyOf(s), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	ruff := func(args ...string) {
		command := append([]string{testenv.Ruff(t), "format", "--isolated", "--no-cache"}, args...)
		if result := run(t, folder, command...); result.status != 0 {
			t.Errorf("ruff format %v:\n%s%s", args, result.stdout, result.stderr)
		}
	}
	for _, s := range samples {
		write(s, read(t, s.path))
	}
	ruff()
	marked, unchecked := 0, 0
	for _, s := range samples {
		before := string(read(t, copyOf(s)))
		after := s.rewritten(t, before, solver)
		if write(s, []byte(after)); after == before {
			continue
		}
		doc, err := python.Parse(s.path, []byte(after))
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(doc.Text) {
			if text := strings.TrimSpace(line); len(strings.TrimRight(line, "\r\n")) > 88 &&
				(text[0] == '#' || strings.HasPrefix(text, `"""`)) && !strings.Contains(before, text) {
				t.Errorf("%s: too long: %s", s.name, line)
			}
		}
		if strings.Contains(doc.Text, derived.Unchecked) {
			unchecked++
			t.Logf("%s has a filter that cannot be proved again", s.name)
		}
		if derived.Find(doc) != nil {
			marked++
		}
		if (derived.Find(doc) != nil || helpercalls.MayBeIn([]byte(after))) && isStale(t, s, after, solver) {
			t.Errorf("%s: its fresh rewrite has a stale filter or helper:\n%s", s.name, doc.Text)
		}
	}
	ruff("--diff")
	// Without marks there would be no false alarm either.
	if t.Logf("%d of %d samples have marks, and %d have lost one", marked, len(samples),
		unchecked); marked < 10*unchecked+50 {
		t.Error("too few derived filters are checked")
	}
}

// isStale reads a script as a later check would, which is not given the rewrite's --allow.
func isStale(t *testing.T, s sample, source string, solver *smt.Solver) bool {
	script, err := session.Load(s.path, []byte(source),
		session.Options{Selection: rules.Selection{Select: rules.StaleCodes}})
	if err != nil {
		t.Fatal(err)
	}
	round, err := script.Optimize(solver)
	if err != nil {
		t.Fatal(err)
	}
	return script.Doubts() != nil || slices.ContainsFunc(round.Result.Decisions, func(d *rules.Decision) bool {
		return d.Kind.IsStale()
	})
}
