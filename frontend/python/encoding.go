package python

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

const byteOrderMark = "\uFEFF"

// codec is how a script's bytes stand for its text. The zero value is plain UTF-8.
type codec struct {
	name     string
	encoding encoding.Encoding // nil for UTF-8
	mark     string            // byteOrderMark or ""
}

// codingLine is the declaration of PEP 263.
var codingLine = regexp.MustCompile(`^[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)`)

// agreesWithMark leaves out utf8, as CPython does.
var agreesWithMark = regexp.MustCompile(`(?i)^utf[-_]8($|[-_])`)

// ianaNames respells Python's codec names, in lower case and with hyphens, for ianaindex.
var ianaNames = []struct {
	python *regexp.Regexp
	iana   string
}{
	{regexp.MustCompile(`^(utf-8(-.*)?|utf8?|u8|cp65001)$`), "utf-8"},
	{regexp.MustCompile(`^((iso-)?latin-1(-.*)?|iso-8859-1-.*|latin)$`), "iso-8859-1"},
	{regexp.MustCompile(`^(latin-?|l)9$`), "iso-8859-15"},
	{regexp.MustCompile(`^latin-(\d+)$`), "latin$1"},
	{regexp.MustCompile(`^iso8859-(\d+)$`), "iso-8859-$1"},
	{regexp.MustCompile(`^cp(125\d|874)$`), "windows-$1"},
	{regexp.MustCompile(`^ascii$`), "us-ascii"},
	{regexp.MustCompile(`^mac-?roman$`), "macintosh"},
	{regexp.MustCompile(`^(shift-?jis|s-?jis|cp932|ms932)$`), "shift_jis"},
	{regexp.MustCompile(`^(gb2312|euc-?cn)$`), "gbk"},
	{regexp.MustCompile(`^(cp949|euckr|uhc)$`), "euc-kr"},
	{regexp.MustCompile(`^(eucjp|ujis)$`), "euc-jp"},
	{regexp.MustCompile(`^cp950$`), "big5"},
}

func ianaName(declared string) string {
	name := strings.ReplaceAll(strings.ToLower(declared), "_", "-")
	for _, alias := range ianaNames {
		if alias.python.MatchString(name) {
			return alias.python.ReplaceAllString(name, alias.iana)
		}
	}
	return name
}

// declaredEncoding returns the name on the coding line and its offset, or "".
// That line is the first, or the second when the first holds no code.
func declaredEncoding(source string) (string, int) {
	start := 0
	for range 2 {
		line := source[start:lineEnd(source, start)]
		if match := codingLine.FindStringSubmatchIndex(line); match != nil {
			return line[match[2]:match[3]], start + match[2]
		}
		if code := strings.TrimLeft(line, " \t\f"); code != "" && code[0] != '#' {
			break
		}
		start = nextLine(source, start)
	}
	return "", 0
}

func (d *Document) decodeScript() error {
	source, marked := strings.CutPrefix(string(d.data), byteOrderMark)
	if marked {
		d.codec.mark = byteOrderMark
	}
	declared, offset := declaredEncoding(source)
	if marked && declared != "" && !agreesWithMark.MatchString(declared) {
		return errorAt(d.Name, source, offset, "after a byte order mark, the coding line must say utf-8")
	}
	if declared == "" || ianaName(declared) == "utf-8" {
		d.Text = source
		return checkUTF8(d.Name, source)
	}
	found, err := ianaindex.IANA.Encoding(ianaName(declared))
	if err != nil || found == nil {
		return errorAt(d.Name, source, offset, "unsupported encoding "+declared)
	}
	d.codec = codec{name: declared, encoding: found}
	if d.Text, err = found.NewDecoder().String(source); err != nil {
		return errorAt(d.Name, source, offset, err.Error())
	}
	// These decoders replace what Python refuses.
	if bad := strings.IndexRune(d.Text, utf8.RuneError); bad >= 0 {
		return d.syntaxError(bad, "invalid "+declared+" text")
	}
	return nil
}

func checkUTF8(name, text string) error {
	if utf8.ValidString(text) {
		return nil
	}
	for offset := 0; ; {
		r, size := utf8.DecodeRuneInString(text[offset:])
		if r == utf8.RuneError && size == 1 {
			return errorAt(name, text, offset, fmt.Sprintf("byte 0x%02x is not valid UTF-8", text[offset]))
		}
		offset += size
	}
}

func (c codec) encode(text string) ([]byte, error) {
	if c.encoding == nil {
		return []byte(c.mark + text), nil
	}
	return c.encoding.NewEncoder().Bytes([]byte(text))
}

// CanEncode reports whether the file's encoding can hold text.
func (d *Document) CanEncode(text string) bool {
	_, err := d.codec.encode(text)
	return err == nil && utf8.ValidString(text)
}
