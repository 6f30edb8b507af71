package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"magicpush/internal/verify/sandbox"
)

// differences lists, in the user's words, how the second run differs from the first.
func (w *workspace) differences(ctx context.Context, first, second *outcome) ([]string, error) {
	if second.Error != "" {
		return []string{"the rewrite fails: " + second.Error}, nil
	}
	files, err := w.fileDifferences(ctx, first, second)
	same := func(a, b string) bool { return sameLine(first, a, second, b) }
	return slices.Concat(
		lineDifference("standard output", first.stdout, second.stdout, same),
		lineDifference("standard error", first.stderr, second.stderr, same),
		files,
		digestDifferences("draws", "figure", first.figures, second.figures),
		digestDifferences("shows", "rich display", first.Displays, second.Displays),
		warningsOnlyOf("original", first.OwnWarnings, second.OwnWarnings),
		warningsOnlyOf("rewrite", second.OwnWarnings, first.OwnWarnings),
		newWarnings(first.Warnings, second.Warnings),
	), err
}

func lineDifference(stream string, first, second []string, same func(a, b string) bool) []string {
	line := 0
	for line < min(len(first), len(second)) && same(first[line], second[line]) {
		line++
	}
	if line == max(len(first), len(second)) {
		return nil
	}
	quote := func(lines []string) string {
		if line >= len(lines) {
			return "(nothing)"
		}
		return fmt.Sprintf("%.200q", strings.TrimSuffix(lines[line], "\n"))
	}
	const format = "%s differs at line %d\n  original:  %s\n  rewritten: %s"
	return []string{fmt.Sprintf(format, stream, line+1, quote(first), quote(second))}
}

func digestDifferences(verb, noun string, first, second []string) (found []string) {
	if len(first) != len(second) {
		return []string{fmt.Sprintf("the original %s %s, the rewrite %d", verb, count(len(first), noun), len(second))}
	}
	for i := range first {
		if first[i] != second[i] {
			found = append(found, fmt.Sprintf("%s %d differs", noun, i+1))
		}
	}
	return found
}

func warningsOnlyOf(form string, own, other []string) (found []string) {
	for _, warning := range own {
		if !slices.Contains(other, warning) {
			found = append(found, fmt.Sprintf("only the %s warns: %.200s", form, warning))
		}
	}
	return found
}

// newWarnings compares only the start of each library's message, because its end often quotes the data.
func newWarnings(first, second []string) (found []string) {
	gist := func(warning string) string {
		category, message, _ := strings.Cut(warning, ": ")
		return fmt.Sprintf("%s %.40s", category, message)
	}
	seen := map[string]bool{}
	for _, warning := range first {
		seen[gist(warning)] = true
	}
	for _, warning := range second {
		if !seen[gist(warning)] {
			seen[gist(warning)] = true
			found = append(found, fmt.Sprintf("only the rewrite warns: %.200s", warning))
		}
	}
	return found
}

func (w *workspace) fileDifferences(ctx context.Context, first, second *outcome) (found []string, _ error) {
	both := maps.Clone(first.changes)
	maps.Copy(both, second.changes)
	var names []string
	var unequal [][2]string
	for _, path := range slices.Sorted(maps.Keys(both)) {
		a, inFirst := first.changes[path]
		b, inSecond := second.changes[path]
		switch name := shortName(path); {
		case !inSecond:
			found = append(found, fmt.Sprintf("only the original %s %s", verb(a), name))
		case !inFirst:
			found = append(found, fmt.Sprintf("only the rewrite %s %s", verb(b), name))
		case a.Deleted != b.Deleted || a.Mode != b.Mode || a.Target != b.Target:
			found = append(found, name+" differs")
		case a.Content != "":
			same, err := sameText(first, a.Content, second, b.Content)
			if err != nil {
				return nil, err
			}
			if !same {
				names, unequal = append(names, name), append(unequal, [2]string{a.Content, b.Content})
			}
		}
	}
	same, err := w.sameContent(ctx, unequal)
	for i := range same {
		if !same[i] {
			found = append(found, names[i]+" differs")
		}
	}
	return found, err
}

func verb(change sandbox.Change) string {
	if change.Deleted {
		return "deletes"
	}
	return "writes"
}

// sameContent asks Python about files whose bytes differ, since only it can read Parquet and pickles.
func (w *workspace) sameContent(ctx context.Context, pairs [][2]string) (same []bool, _ error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	question, err := json.Marshal(pairs)
	if err != nil {
		return nil, err
	}
	args := w.command("content")
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin = bytes.NewReader(question)
	answer, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(answer, &same)
	}
	if err != nil {
		return nil, fmt.Errorf("comparing the written files: %w", err)
	}
	return same, nil
}
