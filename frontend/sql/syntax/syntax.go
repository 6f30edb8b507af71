// Package syntax parses SQL with PostgreSQL's own grammar, into a tree whose nodes know their line and column.
// It gives them no meaning. The parser starts at the first call, so other files do not pay for it.
package syntax

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"magicpush/pipeline"
)

// Error is a fault in a query, or something in it that is not supported.
type Error struct {
	File    string
	Pos     pipeline.Position
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%s: %s", e.File, e.Pos, e.Message) }

// Fail stops the translation of a file. Catch turns that into an error.
func Fail(at pipeline.Position, format string, args ...any) {
	panic(&Error{Pos: at, Message: fmt.Sprintf(format, args...)})
}

// Catch is deferred by the function that translates a file.
func Catch(file string, err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		cause.File, *err = file, cause
	default:
		panic(cause)
	}
}

// source is a text that is parsed. That of a function's body has the place at which it starts in its file.
type source struct {
	text   string
	origin pipeline.Position
}

func (s *source) position(offset int) pipeline.Position {
	before := s.text[:max(0, min(offset, len(s.text)))]
	lines := strings.Count(before, "\n")
	at := pipeline.Position{Line: s.origin.Line + lines, Col: s.origin.Col}
	if lines > 0 {
		at.Col = 1
	}
	at.Col += utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return at
}

// Node is a part of the tree, with the kind and the fields that parsenodes.h gives it. A field that is absent is
// the zero Node, whose own fields are absent.
type Node struct {
	// Kind is empty where the parent's field can hold only one.
	Kind   string
	value  any
	source *source
	offset int
}

// maxDepth bounds the nesting of a tree, which later passes follow by recursion.
const maxDepth = 2000

// ParseFile returns the statements of a file.
func ParseFile(data []byte) []Node {
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n")
	return Parse(text, pipeline.Position{Line: 1, Col: 1})
}

// Parse returns the statements of a text that starts at a place.
func Parse(text string, origin pipeline.Position) (statements []Node) {
	s := &source{text, origin}
	for offset, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[offset:], "\uFFFD") {
			Fail(s.position(offset), "the file must be text in UTF-8")
		}
	}
	data, err := parseToJSON(text)
	if rejected, ok := errors.AsType[*rejection](err); ok {
		characters := []rune(text)
		// Past its first line, the quoted text is the rest of the file.
		message, _, _ := strings.Cut(rejected.message, "\n")
		if strings.Contains(message, "://") {
			message, _, _ = strings.Cut(message, " at or near") // a URL may hold a credential
		}
		Fail(s.position(len(string(characters[:max(0, min(rejected.character-1, len(characters)))]))), "%s", message)
	} else if err != nil {
		Fail(origin, "%v", err)
	}
	var tree any
	if json.Unmarshal(data, &tree) != nil || deeper(tree, maxDepth) {
		Fail(origin, "the text is nested too deeply")
	}
	for _, raw := range (Node{value: tree, source: s}).List("stmts") {
		raw.offset = skipBlanks(text, raw.Int("stmt_location"))
		statements = append(statements, raw.Get("stmt"))
	}
	return statements
}

func deeper(value any, limit int) bool {
	items, _ := value.([]any)
	if fields, ok := value.(map[string]any); ok {
		items = slices.Collect(maps.Values(fields))
	}
	return limit < 0 || slices.ContainsFunc(items, func(item any) bool { return deeper(item, limit-1) })
}

// skipBlanks finds the first word of a statement, whose own place is the end of the one before.
func skipBlanks(text string, offset int) int {
	for {
		rest := strings.TrimLeft(text[offset:], " \t\r\n")
		switch {
		case strings.HasPrefix(rest, "--"):
			_, rest, _ = strings.Cut(rest, "\n")
		case strings.HasPrefix(rest, "/*"):
			_, rest, _ = strings.Cut(rest, "*/")
		default:
			return len(text) - len(rest)
		}
		offset = len(text) - len(rest)
	}
}

func (n Node) child(value any) Node {
	child := Node{value: value, source: n.source, offset: n.offset}
	if fields, ok := value.(map[string]any); ok && len(fields) == 1 {
		for key, inner := range fields {
			if key[0] >= 'A' && key[0] <= 'Z' {
				child.Kind, child.value = key, inner
			}
		}
	}
	if offset, ok := child.field("location").(float64); ok && offset >= 0 {
		child.offset = int(offset)
	}
	return child
}

func (n Node) field(name string) any {
	fields, _ := n.value.(map[string]any)
	return fields[name]
}

// Get returns a field that holds a node.
func (n Node) Get(name string) Node { return n.child(n.field(name)) }

// Has reports whether a field is set.
func (n Node) Has(name string) bool { return n.field(name) != nil }

// List returns the nodes of a field that holds several, be it in a node of the kind List.
func (n Node) List(name string) (nodes []Node) {
	if inner := n.Get(name); inner.Kind == "List" {
		return inner.List("items")
	}
	items, _ := n.field(name).([]any)
	for _, item := range items {
		nodes = append(nodes, n.child(item))
	}
	return nodes
}

// Text returns a field that holds a name or the name of a choice.
func (n Node) Text(name string) string {
	text, _ := n.field(name).(string)
	return text
}

// Names returns the texts of a list of String nodes.
func (n Node) Names(name string) (names []string) {
	for _, item := range n.List(name) {
		names = append(names, item.Text("sval"))
	}
	return names
}

// Flag returns a field that holds a bool.
func (n Node) Flag(name string) bool { return n.field(name) == true }

// Int returns a field that holds a number.
func (n Node) Int(name string) int {
	number, _ := n.field(name).(float64)
	return int(number)
}

// Pos is the place of the node, or else of the nearest one above it that has any.
func (n Node) Pos() pipeline.Position { return n.source.position(n.offset) }

// PosOf is the place at which the text of a literal in the node starts, if the source spells it as it is.
func (n Node) PosOf(literal string) pipeline.Position {
	return n.source.position(n.offset + max(0, strings.Index(n.source.text[n.offset:], literal)))
}

// Fail is the function Fail at the node's place.
func (n Node) Fail(format string, args ...any) { Fail(n.Pos(), format, args...) }

// Refuse says that something is not supported.
func (n Node) Refuse(what string) { n.Fail("%s is not supported", what) }

// RefuseFields refuses each of some fields that is set. It takes each field's name, and then what to call it.
func (n Node) RefuseFields(pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if n.Has(pair[0]) {
			n.Get(pair[0]).Refuse(pair[1])
		}
	}
}
