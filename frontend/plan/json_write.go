package plan

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

// object is a JSON object that keeps the order of its keys. A value is an object, a []any or a scalar.
type object []member

type member struct {
	key   string
	value any
}

func (o object) with(key string, value any) object { return append(slices.Clip(o), member{key, value}) }

// unless adds a key whose value is not the default.
func (o object) unless(isDefault bool, key string, value any) object {
	if isDefault {
		return o
	}
	return o.with(key, value)
}

func (o object) flag(key string, set bool) object    { return o.unless(!set, key, true) }
func (o object) text(key, text string) object        { return o.unless(text == "", key, text) }
func (o object) count(key string, n int) object      { return o.unless(n == 0, key, n) }
func (o object) list(key string, items []any) object { return o.unless(len(items) == 0, key, items) }

func each[T, U any](items []T, write func(T) U) []any {
	written := make([]any, len(items))
	for i, item := range items {
		written[i] = write(item)
	}
	return written
}

func same[T any](item T) T { return item }

// parts returns the brackets and members of a container. An array's members have no keys.
func parts(v any) (brackets string, members object) {
	switch v := v.(type) {
	case object:
		return "{}", v
	case []any:
		for _, item := range v {
			members = append(members, member{value: item})
		}
		return "[]", members
	}
	return "", nil
}

// readable reports whether parse would give v back, from the given depth.
func readable(v any, depth int) bool {
	if text, ok := v.(string); ok {
		return utf8.ValidString(text)
	}
	brackets, members := parts(v)
	return (brackets == "" || depth < MaxDepth) &&
		!slices.ContainsFunc(members, func(m member) bool { return !utf8.ValidString(m.key) || !readable(m.value, depth+1) })
}

const lineWidth = 110

// layout writes JSON, with each container on one line if it fits.
type layout struct{ bytes.Buffer }

func (l *layout) scalar(v any) {
	encoder := json.NewEncoder(l)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // text, a bool, null or a finite number cannot fail
	l.Truncate(l.Len() - 1)
}

func (l *layout) key(brackets string, m member) {
	if brackets == "{}" {
		l.scalar(m.key)
		l.WriteString(": ")
	}
}

// inline writes v on one line, and gives up once that passes the offset end.
func (l *layout) inline(v any, end int) bool {
	brackets, members := parts(v)
	if brackets == "" {
		l.scalar(v)
		return l.Len() <= end
	}
	l.WriteByte(brackets[0])
	for i, m := range members {
		if i > 0 {
			l.WriteString(", ")
		}
		if l.key(brackets, m); !l.inline(m.value, end) {
			return false
		}
	}
	l.WriteByte(brackets[1])
	return l.Len() <= end
}

// maxIndent keeps a deep expression from filling the file with spaces.
const maxIndent = 20

func (l *layout) write(v any, depth int) {
	start := l.Len()
	brackets, members := parts(v)
	lineStart := bytes.LastIndexByte(l.Bytes(), '\n') + 1
	if len(members) == 0 || depth > 1 {
		if l.inline(v, lineStart+lineWidth) || len(members) == 0 {
			return
		}
		l.Truncate(start)
	}
	l.WriteByte(brackets[0])
	for i, m := range members {
		if i > 0 {
			l.WriteByte(',')
		}
		l.WriteString("\n" + strings.Repeat("  ", min(depth+1, maxIndent)))
		l.key(brackets, m)
		l.write(m.value, depth+1)
	}
	l.WriteString("\n" + strings.Repeat("  ", min(depth, maxIndent)) + brackets[1:])
}
