package verify

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

// differences lists, in the user's words, how the second run differs from the first.
func (w *workspace) differences(ctx context.Context, first, second *outcome) ([]string, error) {
	if second.Error != "" {
		return []string{"the rewrite fails: " + second.Error}, nil
	}
	files, err := w.fileDifferences(ctx, first.written, second.written)
	return slices.Concat(
		lineDifference("standard output", first.stdout, second.stdout),
		lineDifference("standard error", first.stderr, second.stderr),
		files,
		deletedOnlyBy("original", first, second),
		deletedOnlyBy("rewrite", second, first),
		figureDifferences(first.Figures, second.Figures),
		newWarnings(first.Warnings, second.Warnings),
	), err
}

func lineDifference(stream string, first, second []string) []string {
	if slices.Equal(first, second) {
		return nil
	}
	line := 0
	for line < min(len(first), len(second)) && first[line] == second[line] {
		line++
	}
	quote := func(lines []string) string {
		if line >= len(lines) {
			return "(nothing)"
		}
		return fmt.Sprintf("%.200q", strings.TrimSuffix(lines[line], "\n"))
	}
	return []string{fmt.Sprintf("%s differs at line %d\n  original:  %s\n  rewritten: %s", stream, line+1, quote(first), quote(second))}
}

func deletedOnlyBy(form string, run, other *outcome) (found []string) {
	for _, path := range run.Deleted {
		_, replaced := run.written[path]
		if _, both := slices.BinarySearch(other.Deleted, path); !both && !replaced {
			found = append(found, fmt.Sprintf("only the %s deletes %s", form, shortName(path)))
		}
	}
	return found
}

func figureDifferences(first, second []string) (found []string) {
	if len(first) != len(second) {
		return []string{fmt.Sprintf("the original draws %s, the rewrite %d", count(len(first), "figure"), len(second))}
	}
	for i := range first {
		if first[i] != second[i] {
			found = append(found, fmt.Sprintf("figure %d differs", i+1))
		}
	}
	return found
}

// newWarnings compares only the start of each message, because its end often quotes the data.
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

func (w *workspace) fileDifferences(ctx context.Context, first, second map[string]string) (found []string, _ error) {
	both := maps.Clone(first)
	maps.Copy(both, second)
	var names []string
	var unequal [][2]string
	for _, path := range slices.Sorted(maps.Keys(both)) {
		switch a, b := first[path], second[path]; {
		case b == "":
			found = append(found, "only the original writes "+shortName(path))
		case a == "":
			found = append(found, "only the rewrite writes "+shortName(path))
		default:
			same, err := sameBytes(a, b)
			if err != nil {
				return nil, err
			}
			if !same {
				names, unequal = append(names, shortName(path)), append(unequal, [2]string{a, b})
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

func sameBytes(a, b string) (bool, error) {
	// A link stands for a moved input, which need not be read.
	targetA, _ := os.Readlink(a)
	if targetB, _ := os.Readlink(b); targetA != "" && targetA == targetB {
		return true, nil
	}
	digestA, errA := digest(a)
	digestB, errB := digest(b)
	return bytes.Equal(digestA, digestB), errors.Join(errA, errB)
}

func digest(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), errors.Join(err, file.Close())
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
	cmd := w.command(ctx, "content")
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
