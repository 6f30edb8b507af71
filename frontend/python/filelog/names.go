package filelog

import (
	"path"
	"strings"

	"magicpush/pipeline"
)

// This file has the names of files that only the running script knows. They find data, and prove nothing.

// Join is folder / name.
func Join(folder, name string) string {
	if path.IsAbs(name) || folder == "." || folder == "" {
		return name
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}

// NoteUsual records the text that a value has unless the user overrides it.
func (l *Log) NoteUsual(e *pipeline.Expr, text string) { note(&l.usual, e, text) }

// NotePattern records a glob pattern that a name from a listing matches.
func (l *Log) NotePattern(e *pipeline.Expr, pattern string) { note(&l.patterns, e, pattern) }

func note(texts *map[uint64]string, e *pipeline.Expr, text string) {
	if *texts == nil {
		*texts = map[uint64]string{}
	}
	(*texts)[e.Key()] = text
}

// Usual is the text that a value is when no default is overridden.
func (l *Log) Usual(e *pipeline.Expr) (string, bool) { return spelt(e, l.usual, "") }

// Pattern is a glob pattern that a path matches.
func (l *Log) Pattern(e *pipeline.Expr) (string, bool) { return spelt(e, l.patterns, "*?[") }

// spelt puts a path together from known parts, and from constants that have none of the special characters.
func spelt(e *pipeline.Expr, parts map[uint64]string, special string) (string, bool) {
	if text, ok := e.Text(); ok || e.Size() > pipeline.MaxExprSize {
		return text, ok && !strings.ContainsAny(text, special)
	}
	if text, ok := parts[e.Key()]; ok || len(e.Args) == 0 || len(e.Args) > 2 {
		return text, ok
	}
	first, known := spelt(e.Args[0], parts, special)
	if len(e.Args) == 1 {
		return first, known && (e.IsPy("format") || e.IsPy("str"))
	}
	second, alsoKnown := spelt(e.Args[1], parts, special)
	if e.IsPy("+") {
		return first + second, known && alsoKnown
	}
	return Join(first, second), known && alsoKnown && (e.IsPy("/") || e.Name == "os.path.join")
}
