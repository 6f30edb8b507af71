package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"magicpush/pipeline"
)

// value is a JSON value that knows its place. Its methods end the decoding if it is not what they expect.
type value struct {
	// scalar is nil, a bool, a json.Number or a string, unless opens is '[' or '{'.
	scalar any
	opens  json.Delim
	// items are an array's items or an object's values, in the order of the file.
	items []*value

	file   *file
	offset int
	parent *value
	key    string
	index  int
}

type file struct {
	name string
	data []byte
	// lines holds the offset at which each line starts.
	lines  []int
	tokens *jsontext.Decoder
}

func parse(name string, data []byte) *value {
	f := &file{name: name, data: bytes.TrimPrefix(data, []byte("\uFEFF")), lines: []int{0}}
	root := &value{file: f}
	if len(data) > MaxBytes {
		root.fail("a plan may have at most %d bytes", MaxBytes)
	}
	for offset, char := range f.data {
		if char == '\n' {
			f.lines = append(f.lines, offset+1)
		}
	}
	f.tokens = jsontext.NewDecoder(bytes.NewReader(f.data))
	root.read(0)
	if end := f.next(); len(bytes.TrimSpace(f.data[f.tokens.InputOffset():])) > 0 {
		root.failAt(end, "there is more text after the plan")
	}
	return root
}

// next is the offset of the next token.
func (f *file) next() int {
	return len(f.data) - len(bytes.TrimLeft(f.data[f.tokens.InputOffset():], " \t\r\n,:"))
}

// token reads the next token. jsontext rejects bad UTF-8, half a surrogate pair and a key that is given twice.
func (v *value) token() jsontext.Token {
	token, err := v.file.tokens.ReadToken()
	switch bad, _ := errors.AsType[*jsontext.SyntacticError](err); {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		v.failAt(len(v.file.data), "the JSON ends too early")
	case errors.Is(err, jsontext.ErrDuplicateName):
		v.failAt(int(bad.ByteOffset), "the key %q is given twice", bad.JSONPointer.LastToken())
	case bad != nil:
		v.failAt(int(bad.ByteOffset), "bad JSON: %v", bad.Err)
	}
	return token
}

func (v *value) read(depth int) {
	v.offset = v.file.next()
	switch token := v.token(); token.Kind() {
	case '"':
		v.scalar = token.String()
	case '0':
		v.scalar = json.Number(token.String())
	case 't', 'f':
		v.scalar = token.Bool()
	case '[', '{':
		v.opens = json.Delim(token.Kind())
		v.readItems(depth)
	}
}

func (v *value) readItems(depth int) {
	if depth == MaxDepth {
		v.fail("a plan may nest at most %d deep", MaxDepth)
	}
	for kind := v.file.tokens.PeekKind(); kind != ']' && kind != '}'; kind = v.file.tokens.PeekKind() {
		item := &value{file: v.file, parent: v, index: len(v.items)}
		if v.isObject() {
			item.key = v.token().String()
		}
		item.read(depth + 1)
		v.items = append(v.items, item)
	}
	v.token()
}

var plainKey = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (v *value) path() string {
	switch {
	case v.parent == nil:
		return "$"
	case v.parent.isArray():
		return fmt.Sprintf("%s[%d]", v.parent.path(), v.index)
	case plainKey.MatchString(v.key):
		return v.parent.path() + "." + v.key
	}
	return fmt.Sprintf("%s[%q]", v.parent.path(), v.key)
}

func (f *file) position(offset int) pipeline.Position {
	line := sort.SearchInts(f.lines, offset+1)
	return pipeline.Position{Line: line, Col: offset - f.lines[line-1] + 1}
}

func (v *value) fail(format string, args ...any) { v.failAt(v.offset, format, args...) }

func (v *value) failAt(offset int, format string, args ...any) {
	panic(&Error{File: v.file.name, Pos: v.file.position(offset), Path: v.path(), Message: fmt.Sprintf(format, args...)})
}

// caught turns the panic of fail into an error. It must be deferred.
func caught(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		panic(cause)
	}
}

func (v *value) isObject() bool { return v.opens == '{' }
func (v *value) isArray() bool  { return v.opens == '[' }
func (v *value) isNull() bool   { return v.opens == 0 && v.scalar == nil }

// members returns an object's values. An absent object has none.
func (v *value) members() []*value {
	if v == nil {
		return nil
	}
	if !v.isObject() {
		v.fail("expected an object")
	}
	return v.items
}

// list returns an array's items. An absent array has none.
func (v *value) list() []*value {
	if v == nil {
		return nil
	}
	if !v.isArray() {
		v.fail("expected an array")
	}
	return v.items
}

// oneOrMore is list, where a single item needs no brackets.
func (v *value) oneOrMore() []*value {
	if v != nil && !v.isArray() {
		return []*value{v}
	}
	return v.list()
}

// get returns an object's value for a key, or nil.
func (v *value) get(key string) *value {
	for _, member := range v.members() {
		if member.key == key {
			return member
		}
	}
	return nil
}

func (v *value) need(key string) *value {
	member := v.get(key)
	if member == nil {
		v.fail("%q is missing", key)
	}
	return member
}

// only refuses any key that is not listed.
func (v *value) only(keys ...string) {
	for _, member := range v.members() {
		if !slices.Contains(keys, member.key) {
			member.fail("unknown key; choose from %s", strings.Join(keys, ", "))
		}
	}
}

// without refuses the listed keys.
func (v *value) without(why string, keys ...string) {
	for _, key := range keys {
		if member := v.get(key); member != nil {
			member.fail("%q cannot be given %s", key, why)
		}
	}
}

func (v *value) text() string {
	text, ok := v.scalar.(string)
	if !ok {
		v.fail("expected text")
	}
	return text
}

func (v *value) textOr(fallback string) string {
	if v == nil {
		return fallback
	}
	return v.text()
}

func (v *value) texts() []string {
	var texts []string
	for _, item := range v.list() {
		texts = append(texts, item.text())
	}
	return texts
}

// choice is one of the listed words. An absent value is the first.
func (v *value) choice(words ...string) string {
	word := v.textOr(words[0])
	if !slices.Contains(words, word) {
		v.fail("unknown value %q; choose from %s", word, strings.Join(words, ", "))
	}
	return word
}

func (v *value) flagOr(fallback bool) bool {
	if v == nil {
		return fallback
	}
	flag, ok := v.scalar.(bool)
	if !ok {
		v.fail("expected true or false")
	}
	return flag
}

func (v *value) flag() bool { return v.flagOr(false) }

func (v *value) integer() int {
	number, _ := v.scalar.(json.Number)
	n, err := strconv.Atoi(string(number))
	if err != nil {
		v.fail("expected an integer of at most 64 bits")
	}
	return n
}

// count is an integer that is not negative. An absent value is 0.
func (v *value) count() int {
	if v == nil {
		return 0
	}
	if v.integer() < 0 {
		v.fail("expected 0 or more")
	}
	return v.integer()
}
