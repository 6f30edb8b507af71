package session

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/python"
)

// reference is a dotted name by which a file reaches into another.
type reference struct {
	file  string
	parts []string
	// used is set when the object itself is used, and not just imported.
	used bool
	// alias is the name after "as".
	alias string
	// byText is set unless an import statement or a variable makes it.
	byText bool
}

var (
	// importLines is a line that may import or run something, with the lines that continue it.
	importLines = regexp.MustCompile(`.*(\b|\\n)(import|run)\b(\\\r?\n|\([^)]*\)|.)*`)
	word        = regexp.MustCompile(`[\pL\pN_]+`)
	escape      = regexp.MustCompile(`\\[nrt]`)
)

// referencesIn lists what a file imports or runs, and each attribute that it takes of those.
func referencesIn(name string, data []byte) []reference {
	c := &collector{file: name, bound: map[string][]string{}, known: map[referenceKey]bool{}}
	if slices.Contains(packagingFiles, filepath.Base(name)) {
		c.packaging(data)
		return c.references
	}
	var err error
	if c.doc, err = python.Parse(name, data); errors.Is(err, python.ErrNotPython) {
		return nil
	} else if err != nil {
		c.guess(string(data))
		return c.references
	}
	python.Walk(c.doc.Module, c.imports)
	for _, cell := range c.doc.Cells {
		if cell.Automagic != nil && cell.Automagic.Name == "run" {
			c.runsHere(cell.Automagic.Args)
		}
	}
	python.Walk(c.doc.Module, c.uses)
	if c.computesImports {
		c.mayLoadAnything()
	}
	return c.references
}

type collector struct {
	file string
	doc  *python.Document
	// bound gives the dotted names that a variable may stand for, and starred the modules that may give any other.
	bound   map[string][]string
	starred []string
	// computesImports is set when a loader's argument is not written out.
	computesImports bool
	// known says whether a dotted name is used.
	known      map[referenceKey]bool
	references []reference
}

type referenceKey struct {
	dotted, alias string
	byText        bool
}

// add is for a name in a text, and addAs for one in code.
func (c *collector) add(dotted string, used bool) { c.record(dotted, "", used, true) }

func (c *collector) addAs(dotted, alias string, used bool) { c.record(dotted, alias, used, false) }

// record copies its text, so that a reference does not keep the whole file in memory.
func (c *collector) record(dotted, alias string, used, byText bool) {
	// The ipynb package imports notebooks under these prefixes.
	dotted = strings.TrimPrefix(strings.TrimPrefix(dotted, "ipynb.fs.full."), "ipynb.fs.defs.")
	if wasUsed, known := c.known[referenceKey{dotted, alias, byText}]; !known || used && !wasUsed {
		c.known[referenceKey{dotted, alias, byText}] = used
		parts := strings.Split(strings.Clone(dotted), ".")
		c.references = append(c.references, reference{c.file, parts, used, strings.Clone(alias), byText})
	}
}

// addFile is for the names of files and folders, which may hold dots.
func (c *collector) addFile(name string, below ...string) {
	parts := append([]string{strings.Clone(name)}, below...)
	c.references = append(c.references, reference{file: c.file, parts: parts, used: true, byText: true})
}

// guess takes every word near an import for a module, in code that we cannot parse but Python may.
func (c *collector) guess(text string) {
	for _, lines := range importLines.FindAllString(text, -1) {
		for _, name := range word.FindAllString(lines+" "+escape.ReplaceAllString(lines, " "), -1) {
			c.add(name, true)
		}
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
			c.addAs(alias.Name, alias.As, false)
			if root, _, _ := strings.Cut(alias.Name, "."); alias.As == "" {
				c.bind(alias, root, root)
			} else {
				c.bind(alias, root, alias.Name)
			}
		}
	case *python.ImportFrom:
		from := strings.Trim(c.pkg(n.Level)+"."+n.Module, ".")
		for _, alias := range n.Names {
			dotted := strings.TrimPrefix(from+"."+alias.Name, ".")
			c.addAs(dotted, alias.As, false)
			c.bind(alias, alias.Name, dotted)
			if alias.Name == "*" {
				c.starred = append(c.starred, from)
			}
		}
	case *python.Magic:
		if n.Name == "run" {
			c.runsHere(n.Args)
		}
	}
	return true
}

// pkg is the last name of the package that the dots of an import stand for, or "".
func (c *collector) pkg(dots int) string {
	folders := strings.Split(filepath.ToSlash(c.file), "/")
	if name := folders[max(0, len(folders)-1-dots)]; dots > 0 && !strings.Contains(name, ".") {
		return name
	}
	return ""
}

// meanings lists the dotted names that a variable may stand for.
func (c *collector) meanings(variable string) []string {
	dotted := slices.Clip(c.bound[variable])
	for _, module := range c.starred {
		dotted = append(dotted, module+"."+variable)
	}
	return dotted
}

func (c *collector) uses(n python.Node) bool {
	switch n := n.(type) {
	case *python.Name, *python.Attribute:
		root, attributes := chain(n.(python.Expr))
		if root == nil {
			return !c.takesFromLoaded(n.(python.Expr), attributes)
		}
		for _, dotted := range c.meanings(root.ID) {
			c.addAs(dotted+attributes, "", true)
		}
		return false
	case *python.Constant:
		// Elsewhere, a text of several lines is prose.
		if !strings.Contains(n.Text, "\n") || filepath.Base(c.file) == "setup.py" {
			c.entryPoints(n.Text)
		}
	case *python.Subscript:
		if c.callee(n.Value) == "modules" {
			eachText(n.Index, c.runs)
		}
	case *python.Call:
		c.call(n)
	case *python.Magic:
		// It may hold Python that is not parsed, as %time and %%capture do.
		text := c.doc.Slice(n.Range())
		if n.Name != "run" {
			c.guess(text)
		}
		for _, name := range word.FindAllString(text, -1) {
			for _, dotted := range c.meanings(name) {
				c.add(dotted, true)
			}
		}
	}
	return true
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
