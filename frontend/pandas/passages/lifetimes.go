package passages

import (
	"regexp"
	"slices"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// lifetimes finds, from the text alone, which variables later code may read.
type lifetimes struct {
	doc       *python.Document
	freeNames func(python.Node) []string
	isKept    func(string) bool
	// names holds what each statement mentions, and around what code beyond a block does, by its first statement.
	names  map[python.Node][]string
	around map[python.Stmt][]string
}

var (
	nameInText = regexp.MustCompile(`@([\pL_][\pL\pN_]*)`)
	anyName    = regexp.MustCompile(`([\pL_][\pL\pN_]*)`)
)

// namesInText lists the variables that a query may read.
func namesInText(text string) []string { return matches(nameInText, text) }

func matches(pattern *regexp.Regexp, text string) (names []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// ownNames lists the variables that a node itself mentions.
func ownNames(n python.Node) []string {
	switch n := n.(type) {
	case *python.Name:
		return []string{n.ID}
	case *python.Constant:
		return namesInText(n.Text)
	case *python.Magic:
		return matches(anyName, n.Name+" "+n.Args)
	}
	return nil
}

// namesIn lists the variables that some code mentions outside one part.
func namesIn(code, except python.Node) (names []string) {
	python.Walk(code, func(n python.Node) bool {
		if n != except {
			names = append(names, ownNames(n)...)
		}
		return n != except
	})
	return names
}

func (l *lifetimes) isLive(block []python.Stmt, after *pipeline.Statement, name string) bool {
	source := after.Origin.(*edit.Statement)
	if source.Head != nil && (name == after.Binds || slices.Contains(namesIn(source.Stmt, source.Head), name)) ||
		slices.Contains(l.readAround(block), name) || l.isKept(name) && l.scopeOf(block) == python.Node(l.doc.Module) {
		return true
	}
	for _, stmt := range block[slices.Index(block, source.Stmt)+1:] {
		target, value := parts(stmt)
		variable, binds := target.(*python.Name)
		if binds = binds && value != nil; l.names[stmt] == nil {
			l.names[stmt] = l.mentionedBy(stmt, variable)
		}
		if slices.Contains(l.names[stmt], name) {
			return true
		} else if binds && variable.ID == name {
			return false
		}
	}
	return false
}

// mentionedBy is namesIn without the own variables of functions.
func (l *lifetimes) mentionedBy(stmt python.Stmt, except *python.Name) (names []string) {
	python.Walk(stmt, func(n python.Node) bool {
		if function, defines := n.(*python.FunctionDef); defines {
			names = append(names, l.definitionReads(function)...)
			return false
		}
		if n != python.Node(except) {
			names = append(names, ownNames(n)...)
		}
		return true
	})
	return names
}

// definitionReads lists the variables that a function or its header takes from outside.
func (l *lifetimes) definitionReads(function *python.FunctionDef) []string {
	names := slices.Clone(l.freeNames(function))
	for _, param := range function.Params {
		names = append(names, namesIn(param, nil)...)
	}
	for _, decorator := range function.Decorators {
		names = append(names, namesIn(decorator, nil)...)
	}
	return names
}

// scopeOf is the innermost function that holds a block, or the module.
func (l *lifetimes) scopeOf(block []python.Stmt) (scope python.Node) {
	scope = l.doc.Module
	python.Walk(scope, func(n python.Node) bool {
		holds := n.Range().Contains(block[0].Range()) && n != python.Node(block[0])
		if _, defines := n.(*python.FunctionDef); defines && holds {
			scope = n
		}
		return holds || n == python.Node(l.doc.Module)
	})
	return scope
}

// readAround lists the variables that may be read once a block has ended, or by code that runs at another time.
func (l *lifetimes) readAround(block []python.Stmt) []string {
	if names, known := l.around[block[0]]; known {
		return names
	}
	var names []string
	scope, whole := l.scopeOf(block), python.Span{Start: block[0].Range().Start, End: block[len(block)-1].Range().End}
	python.Walk(scope, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.For, *python.While:
			if n.Range().Contains(whole) && n != python.Node(block[0]) {
				names = append(names, namesIn(n, nil)...)
			}
		case *python.FunctionDef:
			if python.Node(n) != scope {
				names = append(names, l.definitionReads(n)...)
				return false
			}
		case *python.ClassDef:
			names = append(names, l.freeNames(n)...)
		case *python.Assign:
			// A function or a generator that is stored may run at any time. The plan has the uses of any other.
			switch n.Value.(type) {
			case *python.Lambda, *python.Comprehension:
				names = append(names, l.freeNames(n.Value)...)
			}
		}
		if n.Range().Start >= whole.End {
			names = append(names, ownNames(n)...)
		}
		return true
	})
	if l.around == nil {
		l.around = map[python.Stmt][]string{}
	}
	l.around[block[0]] = names
	return names
}
