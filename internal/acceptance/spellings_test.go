package acceptance

import (
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding/charmap"

	"magicpush/internal/session"
	"magicpush/internal/testenv"
	"magicpush/smt"
)

var (
	indentation = regexp.MustCompile(`(?m)^(    )+`)
	// A tab or an accent has another width, so a long line may be broken elsewhere.
	breakInBrackets = regexp.MustCompile(`,?\s+([)\]&|])|([(\[,])\s+`)
	// foreignLine is one that ends in a bare LF or is indented with spaces.
	foreignLine = regexp.MustCompile(`[^\r]\n|\n    `)
)

func indented(text, step string) string {
	return indentation.ReplaceAllStringFunc(text, func(spaces string) string { return strings.Repeat(step, len(spaces)/4) })
}

func unwrapped(text string) string { return breakInBrackets.ReplaceAllString(text, "$1$2") }

// frameOrHelper matches the name df, and what only looks like it: a method, or a helper with such a parameter.
var frameOrHelper = regexp.MustCompile(`(?ms:^def (apply_rows|iter_rows|cell_reader|per_distinct_row)\(.*?\n\n\n)|\.df\(|\bdf(_rows)?\b`)

// withAccents renames the script's own df.
func withAccents(text string) string {
	return frameOrHelper.ReplaceAllStringFunc(text, func(match string) string {
		if rest, isName := strings.CutPrefix(match, "df"); isName {
			return "éf" + rest
		}
		return match
	})
}

// spellings are ways to save one script. They return "" for a script that cannot be saved so.
var spellings = map[string]func(string) string{
	"BOM, CRLF and tabs": func(text string) string {
		return "\ufeff" + strings.ReplaceAll(indented(text, "\t"), "\n", "\r\n")
	},
	"Latin-1 and accented names": func(text string) string {
		encoded, _ := charmap.ISO8859_1.NewEncoder().String("# -*- coding: latin-1 -*-\n# crème\n" + withAccents(text))
		return encoded
	},
}

// editKinds are the marks of edits that must be among the samples' rewrites.
var editKinds = map[string]string{
	"guard":             `(?m)^\+.*\.any\(\):\n\+ +\w`,
	"witness":           `(?m)^\+ *# A few other rows stay`,
	"removed statement": `(?m)^ .*\n-\w+ = \w+\[.*\n `,
	"added argument":    `(?m)^\+.*dtype=dict.fromkeys`,
	"wrapped filter":    `(?m)^\+ +[&|] `,
	"indented filter":   `(?m)^\+ +(\w+) = \w+\[`,
}

// testSpellings demands that saving a script in another way changes its rewrite in just that way.
func testSpellings(t *testing.T, samples []sample) {
	solver := &smt.Solver{Path: testenv.Z3(t), Timeout: hangTimeout}
	defer solver.Close()
	var diffs strings.Builder
	for _, s := range samples {
		if session.IsNotebook(s.path) {
			continue
		}
		// The block shows the file's indentation, even in a script that has none of its own.
		source := string(read(t, s.path)) + "if True:\n    pass\n"
		plain := s.rewritten(t, source, solver)
		diffs.WriteString(udiff.Unified("", "", source, plain))
		for name, spell := range spellings {
			if spell(source) == "" {
				continue
			}
			got, want := s.rewritten(t, spell(source), solver), spell(plain)
			if unwrapped(got) != unwrapped(want) || foreignLine.MatchString(got) != foreignLine.MatchString(want) {
				t.Errorf("%s with %s:\n%s", s.name, name, udiff.Unified("want", "got", want, got))
			}
		}
	}
	for kind, mark := range editKinds {
		if !regexp.MustCompile(mark).MatchString(diffs.String()) {
			t.Errorf("no rewrite has a %s", kind)
		}
	}
}
