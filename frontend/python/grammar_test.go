package python

import (
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	update  = flag.Bool("update", false, "rewrite testdata/valid.dump; needs Python 3.15")
	mutants = flag.Int("mutants", 20_000, "how many damaged snippets to compare with CPython")
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// snippets reads a file in which blank lines part one piece of code from the next.
func snippets(t testing.TB, path string) []string {
	return strings.Split(strings.TrimSuffix(readFile(t, path), "\n"), "\n\n")
}

func mustParse(t testing.TB, name, source string) *Document {
	t.Helper()
	doc, err := Parse(name, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func wantSyntaxError(t *testing.T, name, source, want string) {
	t.Helper()
	_, err := Parse(name, []byte(source))
	if _, ok := errors.AsType[*SyntaxError](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("%.80q:\ngot  %v\nwant %s", source, err, want)
	}
}

// The trees are recorded, so that an older interpreter still tests the newest syntax.
func TestValidSnippetsParseAsInCPython315(t *testing.T) {
	sources := snippets(t, "testdata/valid.txt")
	if *update {
		var recorded strings.Builder
		eachCPythonTree(t, sources, func(_ int, want []string) { recorded.WriteString(strings.Join(want, " ") + "\n") })
		if err := os.WriteFile("testdata/valid.dump", []byte(recorded.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	trees := slices.Collect(strings.Lines(readFile(t, "testdata/valid.dump")))
	if len(trees) != len(sources) {
		t.Fatalf("%d snippets have %d recorded trees; run with -update", len(sources), len(trees))
	}
	for i, source := range sources {
		for _, newline := range []string{"\n", "\r\n", "\r"} {
			source := strings.ReplaceAll(source, "\n", newline)
			if problem := disagreement(source, strings.Fields(trees[i])); problem != "" {
				t.Errorf("%q:\n%s", source, problem)
			}
		}
	}
}

// Each snippet's first line is how its error starts.
func TestInvalidSnippetsAreRejected(t *testing.T) {
	var sources []string
	for _, snippet := range snippets(t, "testdata/invalid.txt") {
		want, source, _ := strings.Cut(snippet, "\n")
		wantSyntaxError(t, "s.py", source, "s.py:"+want)
		sources = append(sources, source)
	}
	eachCPythonTree(t, sources, func(i int, tree []string) {
		if tree != nil {
			t.Errorf("CPython accepts %q", sources[i])
		}
	})
}

var roughToken = regexp.MustCompile(`(?s)[\pL\pN_]+|\*\*|:=|->|.`)

// damaged returns snippets with a few tokens dropped, replaced or added.
func damaged(sources []string, count int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	pool := append(roughToken.FindAllString(strings.Join(sources, "\n"), -1), "\f", "\\\n", "\t")
	slices.Sort(pool)
	pool = slices.Compact(pool)
	results := make([]string, count)
	for i := range results {
		tokens := roughToken.FindAllString(sources[i%len(sources)], -1)
		for range 1 + random.IntN(2) {
			from := [][]string{pool, tokens}[random.IntN(2)]
			added := []string{from[random.IntN(len(from))]}[:random.IntN(2)]
			at := random.IntN(len(tokens))
			tokens = slices.Replace(tokens, at, min(at+random.IntN(3), len(tokens)), added...)
		}
		results[i] = strings.Join(tokens, "") + "\n"
	}
	return results
}

// newSyntax roughly matches what Python has added since 3.11.
var newSyntax = []string{
	`(?i:[ft]r?)['"]`, `type\b`, `(def|class)\s*\w+\s*\[`, `lazy\b`, `except.*,`,
	`(?s:case.*\+)`, `(?s:[(\[{][\s\\]*\*.*for\b)`,
}

// unsettled matches syntax that the interpreter may read otherwise than we do. That is also \N escapes,
// whose names we do not check, and a line end in a format spec, which only some releases take.
func unsettled(t *testing.T) *regexp.Regexp {
	patterns := []string{`\\N`, `(?i:[ft]r?)['"].*\{.*:.*\n.`}
	if cpythonPrints(t, "import sys; print(sys.version_info >= (3, 15))") != "True" {
		patterns = append(newSyntax, `\\N`)
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

func TestDamagedSnippetsParseAsInCPython(t *testing.T) {
	sources := slices.DeleteFunc(damaged(snippets(t, "testdata/valid.txt"), *mutants), unsettled(t).MatchString)
	valid := 0
	eachCPythonTree(t, sources, func(i int, want []string) {
		if want == nil {
			if _, err := Parse("s.py", []byte(sources[i])); err == nil {
				t.Errorf("%q: accepted, but CPython rejects it", sources[i])
			}
			return
		}
		valid++
		if problem := disagreement(sources[i], want); problem != "" {
			t.Errorf("%q:\n%s", sources[i], problem)
		}
	})
	if valid < len(sources)/10 || valid > len(sources)*9/10 {
		t.Errorf("%d of %d are valid, which tests one side too little", valid, len(sources))
	}
	t.Logf("compared %d snippets, of which %d are valid", len(sources), valid)
}

func TestLimits(t *testing.T) {
	nested := func(open, middle, close string, n int) string {
		return strings.Repeat(open, n) + middle + strings.Repeat(close, n)
	}
	indented := func(n int) (source string) {
		for i := range n {
			source += strings.Repeat(" ", i) + "if a:\n"
		}
		return source + strings.Repeat(" ", n) + "pass"
	}
	const deep = "nested too deeply (the limit is 2000)"
	for _, c := range []struct{ within, past, want string }{
		{nested("(", "a", ")", MaxBrackets), nested("(", "a", ")", MaxBrackets+1), "1:201: too many nested brackets"},
		{nested("f'{", "a", "}'", 100), nested("f'{", "a", "}'", 9000), "too many nested brackets"},
		{indented(MaxIndents - 1), indented(MaxIndents), "101:101: too many levels of indentation"},
		{strings.Repeat("9", MaxIntDigits), strings.Repeat("9", MaxIntDigits+1), "too many digits"},
		{"0x" + strings.Repeat("7", 1e6), "0o" + strings.Repeat("7", 1e6), "too many digits"},
		{strings.Repeat("#", MaxCodeBytes), strings.Repeat("#", MaxCodeBytes+1), "too large (the limit is 4 MB)"},
		{"if a: b\n" + strings.Repeat("elif a: b\n", 1900), "if a: b\n" + strings.Repeat("elif a: b\n", 9000), deep},
	} {
		mustParse(t, "s.py", c.within)
		wantSyntaxError(t, "s.py", c.past, c.want)
	}
	for _, link := range [][2]string{
		{"-", ""}, {"not ", ""}, {"a**", ""}, {"lambda:", ""}, {"a if b else ", ""},
		{"", "+a"}, {"", ".b"}, {"", "()"}, {"", "[0]"},
	} {
		mustParse(t, "s.py", nested(link[0], "a", link[1], MaxTreeDepth-10))
		wantSyntaxError(t, "s.py", nested(link[0], "a", link[1], 100_000), deep)
	}
	// No one chain is long here, but together they are.
	wantSyntaxError(t, "s.py", nested("(", "a", strings.Repeat(".b", 100)+")", 30), deep)
}
