package python

import (
	"errors"
	"slices"
	"testing"
	"unicode/utf8"
)

// checkAnyInput demands a placed error, or a sound tree whose statements can be edited.
func checkAnyInput(t *testing.T, name, source string) *Document {
	doc, err := Parse(name, []byte(source))
	if err != nil {
		if syntax, ok := errors.AsType[*SyntaxError](err); !ok || syntax.Pos.Line < 1 || syntax.Pos.Col < 1 {
			t.Fatalf("the error has no place: %v", err)
		}
		return nil
	}
	if problem := brokenInvariant(doc); problem != "" {
		t.Fatal(problem)
	}
	var edits []Edit
	for _, s := range doc.Module.Body {
		start := s.Range().Start
		if doc.FileLine(start) < 1 || doc.Newline(start) == "" || !doc.Line(start).Contains(Span{start, start}) {
			t.Fatalf("offset %d lies on no line", start)
		}
		edits = append(edits, Edit{s.Range(), doc.Slice(s.Range())})
	}
	if doc.encoding.codec == nil {
		wantApplied(t, doc, edits, source)
	}
	return doc
}

func FuzzScript(f *testing.F) {
	for _, source := range slices.Concat(snippets(f, "testdata/valid.txt"), []string{"# coding: cp1252\r\n\x80"}) {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		checkAnyInput(t, "s.py", source)
		if e, err := ParseExpr(source); err == nil && e.Outer().End > len(source) {
			t.Errorf("the expression spans %v", e.Outer())
		}
	})
}

func checkNotebook(t *testing.T, file string) {
	doc := checkAnyInput(t, "n.ipynb", file)
	if doc == nil || len(doc.Cells) == 0 {
		return
	}
	const added = "\n# \"é\\"
	end := doc.Cells[0].End
	edited, err := doc.Apply([]Edit{{Span{end, end}, added}})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := mustParse(t, "n.ipynb", string(edited)).Text, doc.Text[:end]+added+doc.Text[end:]; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzNotebook(f *testing.F) {
	f.Add(notebookOf("a = 1\r\nb", "", "%time é"))
	f.Add(`{"nbformat":4,"metadata":{},"cells":[{"cell_type":"code","source":"a\n'\u00e9'"}]}`)
	f.Fuzz(checkNotebook)
}

func FuzzCell(f *testing.F) {
	for source := range cellOutlines {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) { checkNotebook(t, notebookOf(source, source)) })
}

func FuzzQuote(f *testing.F) {
	f.Add("it's \"é\" \\ \n\x00\u2028😀{}")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		for _, literal := range []string{Quote(text, '"'), QuoteASCII(text, '\'')} {
			if e, err := ParseExpr(literal); err != nil || e.(*Constant).Text != text {
				t.Errorf("%s does not read back as %q: %v", literal, text, err)
			}
		}
	})
}
