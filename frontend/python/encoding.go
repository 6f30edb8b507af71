package python

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"magicpush/frontend/codec"
)

const byteOrderMark = "\uFEFF"

// encoding is how a script's bytes stand for its text. The zero value is plain UTF-8.
type encoding struct {
	name  string
	codec *codec.Codec // nil for UTF-8
	mark  string       // byteOrderMark or ""
}

// codingLine is the declaration of PEP 263.
var codingLine = regexp.MustCompile(`^[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)`)

// agreesWithMark leaves out utf8, as CPython does.
var agreesWithMark = regexp.MustCompile(`(?i)^utf[-_]8($|[-_])`)

// suffixed matches the names after which CPython ignores a suffix, such as Emacs's -unix.
var suffixed = regexp.MustCompile(`(?i)^(utf[-_]8|(?:iso[-_])?latin[-_]1|iso[-_]8859[-_]1)[-_].*`)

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
		d.encoding.mark = byteOrderMark
	}
	declared, offset := declaredEncoding(source)
	if marked && declared != "" && !agreesWithMark.MatchString(declared) {
		return errorAt(d.Name, source, offset, "after a byte order mark, the coding line must say utf-8")
	}
	found := codecOf(declared)
	if declared == "" || found == codec.UTF8 {
		d.Text = source
		return checkUTF8(d.Name, source)
	}
	if found == nil {
		return errorAt(d.Name, source, offset, "unsupported encoding "+declared)
	}
	d.encoding = encoding{name: declared, codec: found}
	var err error
	if d.Text, err = found.Decode(d.data); err != nil {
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

func (e encoding) encode(text string) ([]byte, error) {
	if e.codec == nil {
		return []byte(e.mark + text), nil
	}
	return e.codec.Encode(text)
}

// CanEncode reports whether the file's encoding can hold text.
func (d *Document) CanEncode(text string) bool {
	_, err := d.encoding.encode(text)
	return err == nil && utf8.ValidString(text)
}

// Saved gives the bytes of a script whose text an editor holds: in the encoding that its coding line declares.
func Saved(text string) ([]byte, error) {
	declared, _ := declaredEncoding(text)
	if found := codecOf(declared); found != nil && found != codec.UTF8 {
		return found.Encode(text)
	}
	return []byte(text), nil
}

func codecOf(declared string) *codec.Codec {
	return codec.Lookup(suffixed.ReplaceAllString(declared, "$1"))
}
