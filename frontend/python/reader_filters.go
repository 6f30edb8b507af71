package python

import (
	"regexp"
	"slices"
	"strings"
)

// boundCheck matches, without its spaces, a condition on a bound of a reader's filters.
var boundCheck = regexp.MustCompile(`^(?:abs\((.+)\)<2\*\*53|max\(map\(abs,(.+)\),default=0\)<2\*\*53|` +
	`type\((.+)\)(?:isint|in\(int,float\)))$`)

// BoundedFilters gives the list in `[("a", ">", n)] if abs(n) < 2**53 else None`, as a rewrite writes a reader's
// filters. It gives nil for any other code.
func (d *Document) BoundedFilters(code Expr) *List {
	choice, ok := code.(*IfExp)
	if !ok {
		return nil
	}
	text := func(e Expr) string { return strings.Join(strings.Fields(d.Slice(e.Range())), "") }
	list, isList := choice.Body.(*List)
	if !isList {
		return nil
	}
	var bounds, tests []string
	Walk(list, func(n Node) bool {
		if test, ok := n.(*Tuple); ok && len(test.Elts) == 3 {
			bound := text(test.Elts[2])
			bounds, tests = append(bounds, bound), append(tests, text(test))
			if items, ok := test.Elts[2].(*List); ok {
				for _, item := range items.Elts {
					bounds = append(bounds, text(item))
				}
			}
		}
		return true
	})
	checks := []Expr{choice.Test}
	if all, ok := choice.Test.(*BoolOp); ok && all.Op == "and" {
		checks = all.Values
	}
	for _, check := range checks {
		match := boundCheck.FindStringSubmatch(text(check))
		if match == nil || !slices.Contains(bounds, strings.Join(match[1:], "")) {
			return nil
		}
	}
	// The other arm is not interpreted, so it may only repeat tests of the first.
	var repeats func(Expr) bool
	repeats = func(e Expr) bool {
		if inner, ok := e.(*List); ok {
			return !slices.ContainsFunc(inner.Elts, func(item Expr) bool { return !repeats(item) })
		}
		return slices.Contains(tests, text(e))
	}
	if text(choice.Else) != "None" && !repeats(choice.Else) {
		return nil
	}
	return list
}

var encodedList = regexp.MustCompile(`^\[textandtext\.encode\(\)fortextin.+\]or\[b["']\\xff["'],?\]$`)

// EncodedList gives TAGS in `[text and text.encode() for text in TAGS] or [b"\xff"]`, which means the same to a
// reader's filter. It gives nil for any other code.
func (d *Document) EncodedList(code *BoolOp) Expr {
	texts, ok := code.Values[0].(*Comprehension)
	if !ok || len(code.Values) > 2 || len(texts.Clauses) > 1 || texts.Clauses[0].Ifs != nil ||
		!encodedList.MatchString(strings.Join(strings.Fields(d.Slice(code.Range())), "")) {
		return nil
	}
	return texts.Clauses[0].Iter
}
