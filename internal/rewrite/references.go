package rewrite

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/python"
)

// reference is a dotted name by which a file reaches into another.
type reference struct {
	parts []string
	// used is set when the object itself is used, and not just imported.
	used bool
}

// loaders run a module or file that a string names, or replace one of its attributes.
var loaders = []string{"patch", "multiple", "setattr", "import_module", "__import__", "run_module", "run_path", "spec_from_file_location", "SourceFileLoader", "exec", "run_line_magic"}

// referencesIn lists what a file imports or runs, and each attribute that it takes of those.
func referencesIn(name string, data []byte) []reference {
	doc, err := python.Parse(name, data)
	if errors.Is(err, python.ErrNotPython) {
		return nil
	} else if err != nil {
		return guessReferences(string(data))
	}
	c := &collector{doc: doc, bound: map[string][]string{}, known: map[string]bool{}}
	python.Walk(doc.Module, c.imports)
	python.Walk(doc.Module, c.uses)
	return c.references
}

var (
	importLine = regexp.MustCompile(`(?m)^.*\b(import|run)\b.*$`)
	word       = regexp.MustCompile(`[\pL\pN_]+`)
)

// guessReferences takes every word near an import for a module, in code that we cannot parse but Python may.
func guessReferences(text string) (references []reference) {
	for _, line := range importLine.FindAllString(text, -1) {
		for _, name := range word.FindAllString(line, -1) {
			references = append(references, reference{[]string{strings.Clone(name)}, true})
		}
	}
	return references
}

type collector struct {
	doc *python.Document
	// bound gives the dotted names that a variable may stand for.
	bound      map[string][]string
	known      map[string]bool
	references []reference
}

func (c *collector) add(dotted string, used bool) {
	// The ipynb package imports notebooks under these prefixes.
	dotted = strings.TrimPrefix(strings.TrimPrefix(dotted, "ipynb.fs.full."), "ipynb.fs.defs.")
	if wasUsed, known := c.known[dotted]; !known || used && !wasUsed {
		c.known[dotted] = used
		c.references = append(c.references, reference{strings.Split(strings.Clone(dotted), "."), used})
	}
}

func (c *collector) bind(alias *python.Alias, name, dotted string) {
	if alias.As != "" {
		name = alias.As
	}
	if !slices.Contains(c.bound[name], dotted) {
		c.bound[name] = append(c.bound[name], dotted)
	}
}

func (c *collector) imports(n python.Node) bool {
	switch n := n.(type) {
	case python.Expr:
		return false
	case *python.Import:
		for _, alias := range n.Names {
			c.add(alias.Name, false)
			if root, _, _ := strings.Cut(alias.Name, "."); alias.As == "" {
				c.bind(alias, root, root)
			} else {
				c.bind(alias, root, alias.Name)
			}
		}
	case *python.ImportFrom:
		module := n.Module
		if module == "" { // the package that the dots name
			folders := modulePath(c.doc.Name + ".x")
			module = folders[max(0, len(folders)-1-n.Level)]
		}
		for _, alias := range n.Names {
			c.add(module+"."+alias.Name, false)
			c.bind(alias, alias.Name, module+"."+alias.Name)
		}
	}
	return true
}

func (c *collector) uses(n python.Node) bool {
	switch n := n.(type) {
	case *python.Name, *python.Attribute:
		root, attributes := chain(n.(python.Expr))
		if root == nil {
			return true
		}
		for _, dotted := range c.bound[root.ID] {
			c.add(dotted+attributes, true)
		}
		return false
	case *python.Call:
		if callee := c.doc.Slice(n.Func.Range()); slices.Contains(loaders, callee[strings.LastIndexByte(callee, '.')+1:]) {
			python.Walk(n, func(inner python.Node) bool {
				if constant, ok := inner.(*python.Constant); ok && constant.Kind == python.TextConstant {
					c.runs(constant.Text)
					if dot := strings.LastIndexByte(constant.Text, '.'); dot > 0 && !IsPython(constant.Text) {
						c.runs(constant.Text[:dot])
					}
				}
				return true
			})
		}
	case *python.Magic:
		if n.Name == "run" {
			c.runs(n.Args)
			break
		}
		// It may hold Python that is not parsed, as %time and %%capture do.
		text := c.doc.Slice(n.Range())
		c.references = append(c.references, guessReferences(text)...)
		for _, name := range word.FindAllString(text, -1) {
			for _, dotted := range c.bound[name] {
				c.add(dotted, true)
			}
		}
	}
	return true
}

// runs records that all of each module or file in a command line is used.
func (c *collector) runs(command string) {
	unquoted := strings.FieldsFunc(command, func(r rune) bool { return r == '"' || r == '\'' })
	for _, argument := range slices.Concat(unquoted, strings.Fields(strings.Join(unquoted, " "))) {
		name := path.Base(strings.ReplaceAll(strings.TrimSpace(argument), `\`, "/"))
		if IsPython(name) {
			c.references = append(c.references, reference{[]string{strings.Clone(strings.TrimSuffix(name, path.Ext(name)))}, true})
		} else if !strings.Contains(name, " ") {
			c.add(strings.TrimLeft(name, "."), true)
		}
	}
}

// chain splits a.b.c into a and ".b.c". The root is nil unless it is a name.
func chain(e python.Expr) (root *python.Name, attributes string) {
	for {
		attribute, ok := e.(*python.Attribute)
		if !ok {
			root, _ = e.(*python.Name)
			return root, attributes
		}
		e, attributes = attribute.Value, "."+attribute.Attr+attributes
	}
}
