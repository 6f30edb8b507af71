package python

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// notebookOf has a Markdown cell, then a code cell for each source.
func notebookOf(sources ...string) string {
	cells := []any{map[string]any{"cell_type": "markdown", "source": "# Title"}}
	for _, source := range sources {
		lines := slices.AppendSeq([]string{}, strings.Lines(source))
		cells = append(cells, map[string]any{"cell_type": "code", "source": lines})
	}
	data, err := json.MarshalIndent(map[string]any{"cells": cells, "nbformat": 4}, "", " ")
	if err != nil {
		panic(err)
	}
	return string(data)
}

// outline lists the statements, with the parts of each magic and what each one spans.
func outline(doc *Document) string {
	var parts []string
	Walk(doc.Module, func(n Node) bool {
		switch n := n.(type) {
		case *Magic:
			parts = append(parts, fmt.Sprintf("%s|%s|%s|%d<%s>", n.Prefix, n.Name, n.Args, len(n.Targets), doc.Slice(n.Span)))
		case *ExprStmt:
			if n.Displayed {
				parts = append(parts, "shown")
			} else {
				parts = append(parts, "quiet")
			}
		case Stmt:
			parts = append(parts, strings.TrimPrefix(fmt.Sprintf("%T", n), "*python."))
		}
		return true
	})
	return strings.Join(parts, " ")
}

var cellOutlines = map[string]string{
	"":                              "",
	"# only a comment":              "",
	"a\nb # note\n\n":               "quiet shown",
	"a; b":                          "quiet shown",
	"a;  # note":                    "quiet",
	"if a:\n    b":                  "If quiet",
	"await f()":                     "shown",
	"\n  a = 1\n  if a:\n    b\nc":  "Assign If quiet shown",
	"%matplotlib inline\na":         "%|matplotlib|inline|0<%matplotlib inline> shown",
	"a\n%time  f('(' \r\n":          "quiet %|time|f('('|0<%time  f('('>",
	"!echo it's \\\n  here\na":      "!||echo it's    here|0<!echo it's \\\n  here> shown",
	"!!ls # all":                    "!||ls # all|0<!!ls # all>",
	"for f in g:\n    !rm $f\n":     "For !||rm $f|0<!rm $f>",
	"a, b = !ls -l":                 "!||ls -l|1<a, b = !ls -l>",
	"a[f(k=1)]=%sql select 1":       "%|sql|select 1|1<a[f(k=1)]=%sql select 1>",
	"if a: b = !ls":                 "If !||ls|1<b = !ls>",
	"df.merge?":                     "?||df.merge|0<df.merge?>",
	"if a:\n  np.*load*?? \n":       "If ?||np.*load*|0<np.*load*??>",
	"a = pd.read_csv?":              "?||pd.read_csv|0<a = pd.read_csv?>",
	"??df":                          "?||df|0<??df>",
	"%%time?\na":                    "?||%%time|0<%%time?> shown",
	"a = (b\n% c\n!= d)":            "Assign",
	"a = b \\\n% c":                 "Assign",
	"'''\n%time\n!ls?\n''' # why?":  "shown",
	"\n%%time\na = 1\na":            "%%|time||0<%%time> Assign shown",
	"%%time":                        "%%|time||0<%%time>",
	"%%bash -e\nls (\n":             "%%|bash|-e|0<%%bash -e\nls (>",
	"%%time\n%%capture out\na":      "%%|time||0<%%time> %%|capture|out|0<%%capture out\na>",
	"%%capture --no-stdout\na = 1":  "%%|capture|--no-stdout|0<%%capture --no-stdout> Assign",
	"# note\n%%time\na":             "%|%time||0<%%time> shown",
	"pip install x\n":               "%|pip|install x|0<pip install x>",
	"%%time\ncd ..":                 "%%|time||0<%%time> %|cd|..|0<cd ..>",
	"print df":                      "%%|||0<print df>",
	"cd data\nls":                   "%%|||0<cd data\nls>",
	"%%time\na = (":                 "%%|||0<%%time\na = (>",
	"a = b = !ls":                   "%%|||0<a = b = !ls>",
	"a; !ls":                        "%%|||0<a; !ls>",
	"f()?":                          "%%|||0<f()?>",
	"  a = '''\n  stripped too'''":  "%%|||0<a = '''\n  stripped too'''>",
	"a = 1 # coding: latin-1 é\né ": "Assign shown",
}

func TestCellsFollowIPython(t *testing.T) {
	for source, want := range cellOutlines {
		// Neighbours show that nothing leaks from one cell into the next.
		doc := mustParse(t, "n.ipynb", notebookOf("pass", source, "pass"))
		want = strings.Replace("Pass "+want+" Pass", "Pass  Pass", "Pass Pass", 1)
		if got := outline(doc); got != want {
			t.Errorf("%q:\ngot  %q\nwant %q", source, got, want)
		}
		if problem := brokenInvariant(doc); problem != "" {
			t.Errorf("%q: %s", source, problem)
		}
	}
}

func TestNotebookPositions(t *testing.T) {
	file := notebookOf("a = 1\r\nb = 2", "", "é = c\nd\n")
	doc := mustParse(t, "n.ipynb", file)
	for text, want := range map[string]string{
		"a": `cell 2:1:1 "\r\n" "a = 1\r\n",`,
		"2": `cell 2:2:5 "\r\n" "b = 2"`,
		"c": `cell 4:1:5 "\n" "é = c\n",`,
		"d": `cell 4:2:1 "\n" "d\n"`,
	} {
		offset := spanOf(t, doc, text).Start
		inFile := strings.TrimSpace(strings.Split(file, "\n")[doc.FileLine(offset)-1])
		if got := fmt.Sprintf("%s %q %s", doc.Position(offset), doc.Newline(offset), inFile); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestUnreadableNotebooks(t *testing.T) {
	withCells := func(cells string) string { return `{"nbformat": 4, "cells": [` + cells + `]}` }
	for _, c := range [][2]string{
		{"", "n.ipynb:1:1: the notebook is not valid JSON"},
		{"{\n<<<<<<< HEAD\n}", "n.ipynb:2:1: the notebook is not valid JSON"},
		{strings.Repeat("[", 1<<20), "exceeded max depth"},
		{"\"\xff\"", "not valid UTF-8"},
		{"[]", `no "nbformat"`},
		{`{"nbformat": 3, "worksheets": []}`, "n.ipynb:1:14: nbformat 3 is not supported"},
		{`{"nbformat": 4}`, `no list of "cells"`},
		{withCells(`1`), `cell 1 has no "cell_type"`},
		{withCells(`{"cell_type": "raw"}, {"cell_type": "code"}`), `cell 2 has no "source"`},
		{withCells(`{"cell_type": "code", "source": ["a", 1]}`), "other than text"},
		{notebookOf("a", "\n"+strings.Repeat("(", 300)), "n.ipynb:cell 3:2:201: too many nested brackets"},
		{notebookOf(strings.Repeat("#", MaxCodeBytes), "a"), "code is too large"},
	} {
		wantSyntaxError(t, "n.ipynb", c[0], c[1])
	}
	if _, err := Parse("n.ipynb", make([]byte, MaxNotebookBytes+1)); !strings.Contains(fmt.Sprint(err), "256 MB") {
		t.Errorf("a huge notebook gives %v", err)
	}
}

func TestKernelLanguage(t *testing.T) {
	for metadata, isPython := range map[string]bool{
		`{}`:                                     true,
		`{"kernelspec": {"language": "python"}}`: true,
		`{"language_info": {"name": "Python3"}}`: true,
		`{"kernelspec": {"language": "R"}}`:      false,
		`{"language_info": {"name": "julia"}}`:   false,
		`{"kernelspec": {"name": "ir"}}`:         false,
	} {
		_, err := Parse("n.ipynb", []byte(`{"nbformat": 4, "cells": [], "metadata": `+metadata+`}`))
		if (err == nil) != isPython || errors.Is(err, ErrNotPython) == isPython {
			t.Errorf("%s gives %v", metadata, err)
		}
	}
}

func TestApplyKeepsJSONStyle(t *testing.T) {
	// Each edit appends "\nb > 'é😀'" to the cell.
	for name, c := range map[string]struct{ before, after, title string }{
		"Jupyter":      {"[\n    \"a\"\n   ]", "[\n    \"a\\n\",\n    \"b > 'é😀'\"\n   ]", "é"},
		"CRLF, tabs":   {"[\r\n\t\t\"a\"\r\n\t]", "[\r\n\t\t\"a\\n\",\r\n\t\t\"b > 'é😀'\"\r\n\t]", ""},
		"empty list":   {"[]", "[\n    \"\\n\",\n    \"b > 'é😀'\"\n   ]", ""},
		"one line":     {`["a"]`, `["a\n", "b > 'é😀'"]`, ""},
		"compact":      {`["a\n","a"]`, `["a\n","a\n","b > 'é😀'"]`, ""},
		"string":       {`"a"`, `"a\nb > 'é😀'"`, ""},
		"ASCII":        {`"a"`, `"a\nb > '\u00e9\ud83d\ude00'"`, `\u00e9`},
		"not escapes":  {`"a"`, `"a\nb > 'é😀'"`, `\\u00e9 \u001b`},
		"HTML escapes": {`"a"`, `"a\nb \u003e 'é😀'"`, `\u003e`},
		"old escapes":  {`"a\/b # \ud800\\n\na"`, `"a\/b # \ud800\\n\na\nb > 'é😀'"`, "é"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, start := range []string{"", " \n", byteOrderMark} {
				file := func(source string) string {
					return start + `{"title": "` + c.title + `", "cells": [{"cell_type": "code", "outputs": [1.0, {}],` +
						"\n   \"source\": " + source + `}, {"source": [ "z" ], "cell_type": "code"}], "nbformat": 4}`
				}
				doc := mustParse(t, "n.ipynb", file(c.before))
				end := doc.Cells[0].End
				wantApplied(t, doc, []Edit{{Span{end, end}, "\nb > 'é😀'"}}, file(c.after))
			}
		})
	}
}

func TestApplyAtCellEdges(t *testing.T) {
	doc := mustParse(t, "n.ipynb", notebookOf("a\nb", "", "c\n"))
	for _, c := range []struct {
		edits []Edit
		want  []string
	}{
		{[]Edit{{Span{5, 5}, "3"}, {Span{4, 4}, "2"}, {Span{3, 3}, "1"}, {Span{7, 7}, "4"}}, []string{"a\nb1", "2", "3c\n4"}},
		{[]Edit{{Span{2, 4}, ""}}, []string{"a\n", "", "c\n"}},
		{[]Edit{{Span{0, 3}, ""}}, []string{"", "", "c\n"}},
	} {
		wantApplied(t, doc, c.edits, notebookOf(c.want...))
	}
	wantRefused(t, doc, []Edit{{Span{2, 6}, ""}}, "n.ipynb:cell 2:2:1: an edit runs from one cell into the next")
	wantRefused(t, mustParse(t, "n.ipynb", notebookOf()), []Edit{{Span{}, "a"}}, "no code cell")
}
