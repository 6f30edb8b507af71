package session

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/pandas"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/search/rules"
)

// codes lists the kinds of change, by which comments name them.
func codes() (all []rules.Kind) {
	for _, info := range rules.Kinds() {
		all = append(all, info.Kind)
	}
	return all
}

var ignoreComment = regexp.MustCompile(`#\s*magicpush\s*:\s*ignore\b\s*(?:\[([^\]]*)\]?)?`)

// ignore rules out some codes from one position up to another.
type ignore struct {
	from, to pipeline.Position
	codes    []rules.Kind
}

type ignores []ignore

func (all ignores) cover(code rules.Kind, at pipeline.Position) bool {
	return slices.ContainsFunc(all, func(i ignore) bool {
		return i.from.Compare(at) <= 0 && at.Compare(i.to) <= 0 && slices.Contains(i.codes, code)
	})
}

// findIgnores reads the comments. A code that does not exist gets a note.
func findIgnores(doc *python.Document) (found ignores, notes []pandas.Note) {
	if !strings.Contains(doc.Text, "magicpush") {
		return nil, nil
	}
	position := func(offset int) pipeline.Position { return pipeline.Position(doc.Position(offset)) }
	for _, comment := range doc.Comments {
		match := ignoreComment.FindStringSubmatch(doc.Slice(comment))
		if match == nil {
			continue
		}
		ignored := codes()
		if names := strings.Fields(strings.ReplaceAll(match[1], ",", " ")); len(names) > 0 {
			ignored = nil
			for _, name := range names {
				ignored = append(ignored, rules.Kind(name))
				if rules.Kind(name).Info() == nil {
					notes = append(notes, pandas.Note{Pos: position(comment.Start), Text: fmt.Sprintf("there is no code %q to ignore; the codes are %s", name, strings.Trim(fmt.Sprint(codes()), "[]"))})
				}
			}
		}
		for _, span := range covered(doc, comment) {
			found = append(found, ignore{position(span.Start), position(span.End), ignored})
		}
	}
	return found, notes
}

// covered gives the file for a comment above all code, the next statement for any other comment
// on a line of its own, and otherwise the statements that the comment's line belongs to.
func covered(doc *python.Document, comment python.Span) (spans []python.Span) {
	code := doc.Module.Body
	if len(code) > 0 && isDocstring(code[0]) {
		code = code[1:]
	}
	if len(code) == 0 || comment.Start < code[0].Range().Start {
		return []python.Span{doc.Module.Span}
	}
	line := doc.Line(comment.Start)
	var around, next python.Stmt
	python.Walk(doc.Module, func(n python.Node) bool {
		statement, ok := n.(python.Stmt)
		switch span := n.Range(); {
		case !ok:
		case span.Start > line.End:
			if next == nil {
				next = statement
			}
			return false
		case span.End < line.Start:
			return false
		case span.Start >= line.Start || !hasBlock(statement):
			spans = append(spans, span)
		default:
			around = statement
		}
		return true
	})
	alone := strings.TrimSpace(doc.Text[line.Start:comment.Start]) == ""
	switch {
	case len(spans) > 0:
	case alone && next != nil:
		spans = append(spans, next.Range())
	case !alone && around != nil:
		spans = append(spans, around.Range())
	}
	return spans
}

func isDocstring(statement python.Stmt) bool {
	expression, ok := statement.(*python.ExprStmt)
	if ok {
		_, ok = expression.Value.(*python.Constant)
	}
	return ok
}

func hasBlock(statement python.Stmt) (found bool) {
	python.Walk(statement, func(n python.Node) bool {
		_, isStatement := n.(python.Stmt)
		found = found || isStatement && n != python.Node(statement)
		return !found
	})
	return found
}
