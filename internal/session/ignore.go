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
		for _, match := range ignoreComment.FindAllStringSubmatch(doc.Slice(comment), -1) {
			// What is stale may give a wrong result, so it must be named.
			ignored := slices.DeleteFunc(codes(), rules.Kind.IsStale)
			if names := namesIn(match[1]); len(names) > 0 {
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
	}
	return found, notes
}

// covered gives the file for a comment above all code, the next statement for any other comment
// on a line of its own, and otherwise the statements that the comment's line belongs to.
func covered(doc *python.Document, comment python.Span) (spans []python.Span) {
	if coversFile(doc, comment.Start) {
		return []python.Span{doc.Module.Span}
	}
	line := doc.Line(comment.Start)
	alone := strings.TrimSpace(doc.Text[line.Start:comment.Start]) == ""
	line.Start = logicalLineStart(doc, line.Start)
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
	switch {
	case len(spans) > 0:
	case alone && next != nil:
		spans = append(spans, next.Range())
	case !alone && around != nil:
		spans = append(spans, around.Range())
	}
	return spans
}

// logicalLineStart goes back from the start of a line for as long as that lies within a simple statement.
func logicalLineStart(doc *python.Document, start int) int {
	var within python.Stmt
	python.Walk(doc.Module, func(n python.Node) bool {
		holds := n.Range().Start < start && start < n.Range().End
		if statement, ok := n.(python.Stmt); ok && holds && !hasBlock(statement) {
			within = statement
		}
		return holds
	})
	if within == nil {
		return start
	}
	return logicalLineStart(doc, doc.Line(within.Range().Start).Start)
}

// coversFile reports whether a comment at an offset lies above all code, the docstring aside.
func coversFile(doc *python.Document, offset int) bool {
	code := doc.Module.Body
	if len(code) > 0 && isDocstring(code[0]) {
		code = code[1:]
	}
	return len(code) == 0 || offset <= code[0].Range().Start
}

func namesIn(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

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

// PlaceOf is where a finding stands in the file that its fix edits. The filter of a caller goes by its new place.
func PlaceOf(d *rules.Decision) pipeline.Position {
	for _, n := range slices.Concat([]*pipeline.Node{d.Node}, d.Places, d.Spares) {
		if n.Pos.File == "" {
			return n.Pos
		}
	}
	return pipeline.Position{Line: 1, Col: 1}
}

// ignoredForCaller finds a change for a step of another file that a comment rules out where it is reported.
func (s *Script) ignoredForCaller(round *Round) *rules.Decision {
	for _, d := range round.Result.Decisions {
		if d.Node.Pos.File != "" && s.ignores.cover(d.Kind, PlaceOf(d)) {
			return d
		}
	}
	return nil
}
