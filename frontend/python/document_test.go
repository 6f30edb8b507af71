package python

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// spanOf finds the first occurrence of text.
func spanOf(t *testing.T, doc *Document, text string) Span {
	t.Helper()
	start := strings.Index(doc.Text, text)
	if start < 0 {
		t.Fatalf("%q is not in %q", text, doc.Text)
	}
	return Span{start, start + len(text)}
}

func wantApplied(t *testing.T, doc *Document, edits []Edit, want string) {
	t.Helper()
	if got, err := doc.Apply(edits); err != nil || string(got) != want {
		t.Errorf("got  %q, %v\nwant %q", got, err, want)
	}
}

func wantRefused(t *testing.T, doc *Document, edits []Edit, want string) {
	t.Helper()
	if _, err := doc.Apply(edits); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%v: got %v, want %s", edits, err, want)
	}
}

func TestLines(t *testing.T) {
	doc := mustParse(t, "s.py", "\uFEFFé = 'ü' + a  # one\r\nb\rc\n\fd\r\ne # two")
	for text, want := range map[string]string{
		"é": `1:1 "é = 'ü' + a  # one" "\r\n"`,
		"a": `1:11 "é = 'ü' + a  # one" "\r\n"`,
		"b": `2:1 "b" "\r"`,
		"c": `3:1 "c" "\n"`,
		"d": `4:2 "\fd" "\r\n"`,
		"w": `5:6 "e # two" "\r\n"`,
	} {
		offset := spanOf(t, doc, text).Start
		if got := fmt.Sprintf("%s %q %q", doc.Position(offset), doc.Slice(doc.Line(offset)), doc.Newline(offset)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	if want := []Span{spanOf(t, doc, "# one"), spanOf(t, doc, "# two")}; !slices.Equal(doc.Comments, want) {
		t.Errorf("comments are %v, want %v", doc.Comments, want)
	}
}

func TestApplyKeepsOtherBytes(t *testing.T) {
	for name, c := range map[string]struct{ source, text, encoded string }{
		"plain":        {"x = OLD\n", "'é'", "'é'"},
		"no last end":  {"x = OLD", "1", "1"},
		"CRLF":         {"a = 1\r\nx = OLD\r\n\r\n", "1", "1"},
		"CR":           {"a = 1\rx = OLD\r", "1", "1"},
		"BOM":          {"\uFEFF# coding: UTF_8\nx = OLD\n", "'é'", "'é'"},
		"tabs":         {"\fif größe:\n\tx\t= OLD\t# é \n", "1", "1"},
		"latin-1":      {"#!python\n# -*- coding: latin-1 -*-\ngr\xf6\xdfe = OLD # \x80\x81\n", "'é'", "'\xe9'"},
		"cp1252":       {"# vim: fileencoding=cp1252\nx = '\x80', OLD\n", "'€'", "'\x80'"},
		"Shift JIS":    {"# coding: sjis\nx = '\x95\x5c', OLD\n", "'表'", "'\x95\x5c'"},
		"late comment": {"a = 1\n# coding: latin-1\nx = OLD\n", "'é'", "'é'"},
	} {
		t.Run(name, func(t *testing.T) {
			doc := mustParse(t, "s.py", c.source)
			wantApplied(t, doc, nil, c.source)
			wantApplied(t, doc, []Edit{{spanOf(t, doc, "OLD"), c.text}}, strings.Replace(c.source, "OLD", c.encoded, 1))
		})
	}
}

func TestApplyOrdersEdits(t *testing.T) {
	edits := []Edit{{Span{3, 3}, "!"}, {Span{1, 2}, "B"}, {Span{1, 1}, "1"}, {Span{2, 3}, ""}, {Span{1, 1}, "2"}}
	given := slices.Clone(edits)
	wantApplied(t, mustParse(t, "s.py", "abc"), edits, "a12B!")
	if !slices.Equal(edits, given) {
		t.Error("Apply changed the caller's list")
	}
}

func TestApplyRefusesBadEdits(t *testing.T) {
	doc := mustParse(t, "s.py", "abcé")
	wantRefused(t, doc, []Edit{{Span{0, 2}, ""}, {Span{1, 3}, ""}}, "s.py:1:2: an edit overlaps")
	wantRefused(t, doc, []Edit{{Span{0, 2}, ""}, {Span{1, 1}, "x"}}, "overlaps")
	for _, span := range []Span{{-1, 0}, {2, 1}, {0, 9}, {0, 4}} {
		wantRefused(t, doc, []Edit{{span, ""}}, "whole characters")
	}
	wantRefused(t, doc, []Edit{{Span{}, "\xff"}}, "cannot hold")
	wantRefused(t, mustParse(t, "s.py", "# coding: latin-1\n"), []Edit{{Span{}, "€"}}, "cannot hold")
	// cp932 has this character at 0x81e0 too.
	wantRefused(t, mustParse(t, "s.py", "# coding: cp932 \x87\x90\n"), []Edit{{Span{}, "#"}}, "outside the edits")
}

func TestEncodingsDecodeAsInCPython(t *testing.T) {
	var sources []string
	for _, name := range strings.Fields(`latin1 Latin_1 iso-8859-1 iso8859_15 latin9 l2 cp1251 windows-1250
		cp437 cp850 cp866 koi8_r mac_roman gbk gb2312 gb18030 big5 euc_kr cp949 euc-jp shift_jis cp932 utf8 utf-8-unix`) {
		sources = append(sources, "# coding="+name+"\nx = '\xc4\xa4', y\n")
	}
	eachCPythonTree(t, sources, func(i int, want []string) {
		if problem := disagreement(sources[i], want); problem != "" {
			t.Errorf("%q:\n%s", sources[i], problem)
		}
	})
}

func TestUndecodableScripts(t *testing.T) {
	for source, want := range map[string]string{
		"a\nb = '\xe9'":              "s.py:2:6: byte 0xe9 is not valid UTF-8",
		"a\x00":                      "s.py:1:2: source code cannot contain null bytes",
		"# coding: klingon":          "s.py:1:11: unsupported encoding klingon",
		"\uFEFF# coding: latin-1":    "the coding line must say utf-8",
		"\uFEFF# coding: utf8":       "the coding line must say utf-8",
		"# coding: ascii\n'é'":       "s.py:2:2: invalid ascii text",
		"# coding: cp1252\n\n'\x81'": "s.py:3:2: invalid cp1252 text",
	} {
		wantSyntaxError(t, "s.py", source, want)
	}
}

func TestParseExpr(t *testing.T) {
	e, err := ParseExpr(" \n\t((a > 1)) \n ")
	if err != nil || e.Range() != (Span{5, 10}) || e.Outer() != (Span{3, 12}) {
		t.Errorf("got %+v, %v", e, err)
	}
	for _, text := range []string{"", " ", "# a", "a = 1", "a\nb", "a; b", "*a, b", "yield", "a := 1", "'\xff'"} {
		if _, err := ParseExpr(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
	if _, err := ParseExpr("a b"); fmt.Sprint(err) != "1:3: expected the end of the line, found 'b'" {
		t.Errorf("got %v", err)
	}
}

func TestWalkSkipsChildrenOnRequest(t *testing.T) {
	var names []string
	Walk(mustParse(t, "s.py", "a(k=b, *c, l=lambda: hidden) if d else {e: f, **g}").Module, func(n Node) bool {
		if name, ok := n.(*Name); ok {
			names = append(names, name.ID)
		}
		_, isLambda := n.(*Lambda)
		return !isLambda
	})
	if got := strings.Join(names, ""); got != "abcdefg" {
		t.Errorf("visited %s", got)
	}
}

func TestIsIdentifier(t *testing.T) {
	for text, want := range map[string]bool{
		"a": true, "_1": true, "größe": true, "变量": true, "match": true, "a·b": true,
		"": false, "1a": false, "a b": false, "a.b": false, "class": false, "None": false,
		"a€": false, "a²": false, "\u037a": false, "\xff": false,
	} {
		if IsIdentifier(text) != want {
			t.Errorf("IsIdentifier(%q) is not %v", text, want)
		}
	}
}

func TestQuote(t *testing.T) {
	for _, c := range [][2]string{
		{Quote("a", '"'), `"a"`},
		{Quote("a", '\''), `'a'`},
		{Quote("it's", '\''), `"it's"`},
		{Quote(`'"`, '"'), `"'\""`},
		{Quote("é😀\\\n\r\t\x00\u00a0\u2028", '"'), `"é😀\\\n\r\t\x00\xa0\u2028"`},
		{QuoteASCII("é€😀\x7f", '\''), `'\xe9\u20ac\U0001f600\x7f'`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
