package explain

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"magicpush/internal/atomicfile"
	"magicpush/internal/console"
	"magicpush/internal/session"
	"magicpush/smt"
)

// Proofs collects the distinct claims that a solver is given.
type Proofs struct{ claims []claim }

type claim struct {
	title, script string
	verdict       smt.Verdict
}

// Observe is for smt.Solver.Observe.
func (p *Proofs) Observe(title, script string, verdict smt.Verdict) {
	if next := (claim{title, script, verdict}); !slices.Contains(p.claims, next) {
		p.claims = append(p.claims, next)
	}
}

var (
	proofName = regexp.MustCompile(`^\d{4,}-(proved|refuted|unknown)\.smt2$`)
	statuses  = map[smt.Verdict]string{smt.Proved: "unsat", smt.Refuted: "sat", smt.Unknown: "unknown"}
)

// Write gives each claim a file, in place of those of an earlier run, and returns how many there are.
func (p *Proofs) Write(folder string) (int, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return 0, session.ErrorIn(folder, "write", err)
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if err == nil && proofName.MatchString(entry.Name()) {
			err = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
	for i, c := range p.claims {
		if err == nil {
			text := fmt.Sprintf("; Claim: %s\n; The script asserts the opposite, so unsat proves it. magicpush got %s.\n%s", console.Plain(c.title), statuses[c.verdict], c.script)
			err = atomicfile.Write(filepath.Join(folder, fmt.Sprintf("%04d-%s.smt2", i+1, c.verdict)), []byte(text))
		}
	}
	if err != nil {
		return 0, session.ErrorIn(folder, "write", err)
	}
	return len(p.claims), nil
}
