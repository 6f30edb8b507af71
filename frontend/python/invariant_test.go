package python

import (
	"fmt"
	"reflect"
	"strings"
)

// brokenInvariant checks what must hold for every parsed document, and is empty if all does.
func brokenInvariant(doc *Document) (problem string) {
	walked := 0
	Walk(doc.Module, func(n Node) bool {
		walked++
		if problem == "" {
			problem = misplacedChild(doc, n)
		}
		return problem == ""
	})
	if held := countNodes(reflect.ValueOf(doc.Module)); problem == "" && walked != held {
		return fmt.Sprintf("Walk visits %d of %d nodes", walked, held)
	}
	for _, comment := range doc.Comments {
		if text := doc.Slice(comment); !strings.HasPrefix(text, "#") || strings.ContainsAny(text, "\r\n") {
			return fmt.Sprintf("%q is not a comment", text)
		}
	}
	return problem
}

// misplacedChild checks that the children of n lie within it, in order and apart.
func misplacedChild(doc *Document, n Node) (problem string) {
	within := n.Range()
	mayOverlap := false
	switch n.(type) {
	case *JoinedStr, *TemplateStr:
		mayOverlap = true // the text of {x=} lies within its field
	case *FunctionDef, *ClassDef:
		within.Start = 0 // decorators come first
	case *Param:
		within.End = len(doc.Text) // the default comes after
	}
	childVisitor(func(child Node) {
		span := child.Range()
		if e, ok := child.(Expr); ok {
			span = e.Outer()
		}
		if span.Start >= span.End || !span.Contains(child.Range()) || !within.Contains(span) {
			problem = fmt.Sprintf("%s: %T %v is out of place in %T %v", doc.Position(span.Start), child, span, n, n.Range())
		}
		if !mayOverlap {
			within.Start = span.End
		}
	}).children(n)
	return problem
}

// countNodes finds nodes by reflection, so that it cannot forget a field as Walk could.
func countNodes(v reflect.Value) (count int) {
	switch kind := v.Kind(); {
	case kind == reflect.Slice:
		for i := range v.Len() {
			count += countNodes(v.Index(i))
		}
	case (kind == reflect.Interface || kind == reflect.Pointer) && !v.IsNil():
		if n, ok := v.Interface().(Node); ok {
			count++
			fields := reflect.ValueOf(n).Elem()
			for i := 1; i < fields.NumField(); i++ {
				count += countNodes(fields.Field(i))
			}
		}
	}
	return count
}
