package helpercalls

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
)

// Unwrap puts the plain pandas form in place of some calls, and removes the helpers that lose their last use.
// A call within another is left for a later round, and is not among those that are done.
func Unwrap(doc *python.Document, calls []*Stale) (edits []python.Edit, done []*Stale) {
	for _, c := range calls {
		if !slices.ContainsFunc(done, func(outer *Stale) bool { return outer.Call.Contains(c.Call.Span) }) {
			edits, done = append(edits, python.Edit{Span: c.Call.Span, Text: c.plain(doc)}), append(done, c)
		}
	}
	return append(edits, withoutUnused(doc, done)...), done
}

// speller copies pieces of a call, and knows which it has taken.
type speller struct {
	*python.Document
	taken []python.Span
}

func (s *speller) copy(span python.Span) string {
	s.taken = append(s.taken, span)
	return s.Slice(span)
}

// operand is some code as it may stand before a dot or a bracket.
func (s *speller) operand(e python.Expr) string {
	return enclosed(s.copy(e.Outer()), e.Outer() != e.Range() || isPrimary(e) && !s.breaksOutsideBrackets(e))
}

func enclosed(code string, isSafe bool) string {
	if isSafe {
		return code
	}
	return "(" + code + ")"
}

func isPrimary(e python.Expr) bool {
	switch e.(type) {
	case *python.Name, *python.Attribute, *python.Subscript, *python.Call:
		return true
	}
	return false
}

// breaksOutsideBrackets reports whether a chain goes on in a new line, for which it has needed the call's brackets.
func (s *speller) breaksOutsideBrackets(e python.Expr) bool {
	for owner := python.Receiver(e); owner != nil; e, owner = owner, python.Receiver(owner) {
		rest := s.Text[owner.Outer().End:e.Range().End]
		if bracket := strings.IndexAny(rest, "(["); bracket >= 0 {
			rest = rest[:bracket]
		}
		if strings.ContainsAny(rest, "\r\n#") {
			return true
		}
	}
	return false
}

func (c *Stale) plain(doc *python.Document) string {
	s := &speller{Document: doc}
	var code string
	switch c.helper.Name {
	case iterRows.Name:
		code = c.method(s, "iterrows") + "()"
	case applyRows.Name:
		arguments := []string{s.copy(c.arguments[1].Outer()), "axis=1"}
		for _, keyword := range c.Call.Keywords {
			arguments = append(arguments, s.copy(keyword.Span))
		}
		code = c.method(s, "apply") + "(" + strings.Join(arguments, ", ") + ")"
	default:
		code = c.stepOnColumn(s)
	}
	var comments string
	for _, comment := range doc.Comments {
		isTaken := func(span python.Span) bool { return span.Contains(comment) }
		if c.Call.Contains(comment) && !slices.ContainsFunc(s.taken, isTaken) {
			comments += doc.Newline(comment.Start) + doc.Slice(comment)
		}
	}
	if comments == "" {
		return code
	}
	return "(" + comments + doc.Newline(c.Call.Start) + code + ")"
}

// method is the table with the name of one of its methods.
func (c *Stale) method(s *speller, name string) string {
	if c.piped {
		return s.copy(python.Span{Start: c.Call.Start, End: c.Call.Func.Range().End - len("pipe")}) + name
	}
	return s.operand(c.arguments[0]) + "." + name
}

// stepOnColumn puts the column in place of the step's parameter, if that is read once and before all else.
func (c *Stale) stepOnColumn(s *speller) string {
	lambda, ok := c.step().(*python.Lambda)
	if !ok {
		return s.operand(c.step()) + "(" + s.copy(c.arguments[0].Outer()) + ")"
	}
	var uses []python.Expr
	python.Walk(lambda.Body, func(n python.Node) bool {
		if name, ok := n.(*python.Name); ok && name.ID == lambda.Params[0].Name {
			uses = append(uses, name)
		}
		return true
	})
	if len(uses) != 1 || !startsWith(lambda.Body, uses[0]) {
		return c.method(s, "pipe") + "(" + s.copy(lambda.Span) + ")"
	}
	body, use := lambda.Body.Range(), uses[0].Range()
	code := s.copy(python.Span{Start: body.Start, End: use.Start}) + s.operand(c.arguments[0]) +
		s.copy(python.Span{Start: use.End, End: body.End})
	return enclosed(code, isPrimary(lambda.Body) && !s.breaksOutsideBrackets(lambda.Body))
}

// startsWith reports whether a use is the start of a chain, or the first argument of the function that starts it.
func startsWith(code, use python.Expr) bool {
	call, ok := code.(*python.Call)
	if ok && len(call.Args) > 0 && python.IsDotted(call.Func) && startsWith(call.Args[0], use) {
		return true
	}
	return code == use || code != nil && startsWith(python.Receiver(code), use)
}
