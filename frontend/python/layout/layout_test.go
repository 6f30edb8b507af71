package layout

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"magicpush/frontend/python"
	"magicpush/internal/testenv"
)

func parsed(t *testing.T, code string) *python.Document {
	t.Helper()
	doc, err := python.Parse("s.py", []byte(code))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func tidied(t *testing.T, before, after string, style Style) string {
	t.Helper()
	doc := parsed(t, after)
	out, err := doc.Apply(Tidy(parsed(t, before), doc, style))
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

// The workloads are in many styles. Every statement of them must come out as from ruff, at any width.
func TestAgreesWithRuff(t *testing.T) {
	var code strings.Builder
	for _, suite := range []string{"tpch", "pipelines"} {
		paths, _ := filepath.Glob(filepath.Join(testenv.Root(), "bench", "workloads", suite, "*.py"))
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			code.Write(data)
		}
	}
	ruff := func(source string, width int) string {
		run := exec.CommandContext(t.Context(), testenv.Ruff(t), "format", "--isolated", "--line-length",
			strconv.Itoa(width), "-")
		run.Stdin = strings.NewReader(source)
		out, err := run.Output()
		if err != nil || len(out) < 10_000 {
			t.Fatalf("ruff gives %d bytes: %v", len(out), err)
		}
		return string(out)
	}
	wide := ruff(code.String(), 320)
	for _, width := range []int{60, 88, 120} {
		style := Default
		style.Width = width
		got := &file{style, parsed(t, wide), nil, func() bool { return false }}
		want := parsed(t, ruff(wide, width))
		wanted := headsOf(want)
		for i, h := range headsOf(got.doc) {
			if code, ok := got.laidOut(h); ok && code != want.Slice(wanted[i].Span) {
				t.Errorf("at %d columns:\n%s\nis not\n%s", width, code, want.Slice(wanted[i].Span))
			}
		}
	}
}

func TestFitRemarks(t *testing.T) {
	style := Default
	style.Width = 24
	got := style.FitRemarks([]string{
		"\t\"\"\"One two three four.\"\"\"", "\tif a:  # one two three four", "\tb = 1  # one two three four",
		"\tc = 1  # one",
	})
	want := "\t\"\"\"One two three\n\tfour.\"\"\"\n\tif a:\n\t\t# one two three four\n" +
		"\t# one two three four\n\tb = 1\n\tc = 1  # one"
	if strings.Join(got, "\n") != want {
		t.Errorf("got %q", got)
	}
}

func TestTidy(t *testing.T) {
	style := Default
	style.Width = 30
	for name, c := range map[string]struct{ before, after, want string }{
		"other code stays":  {"x=f( 1 )\n", "x=f( 1 )\ny=f( 2 )\n", "x=f( 1 )\ny = f(2)\n"},
		"brackets close up": {"df = df[\n    a\n    & b\n]\n", "df = df[\n    a\n]\n", "df = df[a]\n"},
		"the file's quotes": {"x = 'a'\n", "x = 'a'\ny = \"b\"\n", "x = 'a'\ny = 'b'\n"},
		"tabs and CRLF": {"if a:\r\n\tb\r\n", "if a:\r\n\tfunction(argument, another_one)\r\n",
			"if a:\r\n\tfunction(\r\n\t\targument, another_one\r\n\t)\r\n"},
		"own line breaks":    {"f(a,\n  b,\n  c)\n", "f(a,\n  x,\n  c)\n", "f(a,\n  x,\n  c)\n"},
		"comments in a call": {"", "f(a,  # one\n# two\nb)\n", "f(\n    a,  # one\n    # two\n    b,\n)\n"},
		"a long comment": {"", "# one two three four five six seven\n",
			"# one two three four five six\n# seven\n"},
		"a removed statement": {"a\n\nb\n\nc\n\nd\n", "a\n\n\nc\n\n", "a\n\nc\n"},
		"first in its block":  {"if a:\n    b\n\n    c\n", "if a:\n\n    c\n", "if a:\n    c\n"},
		"fmt: skip":           {"", "x=f( 1 )  # fmt: skip\n", "x=f( 1 )  # fmt: skip\n"},
		"a text that prints":  {"", "x = f'{a  +b=}'\n", "x = f\"{a  +b=}\"\n"},
		"a list by hand": {
			"a=1\n", "a=1\nx = [1000, 2000, 3000, 4000, 5000, 6000]\n",
			"a=1\nx = [\n    1000, 2000, 3000, 4000,\n    5000, 6000,\n]\n",
		},
	} {
		if got := tidied(t, c.before, c.after, style); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
