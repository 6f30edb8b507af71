package rewrite

import (
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/internal/config"
)

// reference is a dotted name by which a file reaches into another.
type reference struct {
	file  string
	parts []string
	// used is set when the object itself is used, and not just imported.
	used bool
	// alias is the name after "as".
	alias string
}

// anyModule follows the name of a folder from which a file may load a module that it computes.
const anyModule = "<any>"

var (
	// importingLoaders run the module or file that their argument names.
	importingLoaders = []string{
		"import_module", "__import__", "run_module", "run_path", "spec_from_file_location", "SourceFileLoader", "exec",
	}
	// loaders are all the functions that take such a name as text.
	loaders = append([]string{
		"patch", "multiple", "setattr", "importorskip", "resolve_name", "locate", "import_string", "run_line_magic",
	}, importingLoaders...)

	// entryPoint is the spelling module:name of packaging, which servers and schedulers share.
	entryPoint = regexp.MustCompile(`(?m)(?:^|[=\s"'])([\pL_][\pL\pN_.]*) ?: ?([\pL_][\pL\pN_.]*)\s*(?:$|["'\[(])`)
	// importLines is a line that may import or run something, with the lines that continue it.
	importLines = regexp.MustCompile(`.*(import|run)(\\\r?\n|\([^)]*\)|.)*`)
	word        = regexp.MustCompile(`[\pL\pN_]+`)
	escape      = regexp.MustCompile(`\\[nrt]`)
)

// referencesIn lists what a file imports or runs, and each attribute that it takes of those.
func referencesIn(name string, data []byte) []reference {
	c := &collector{file: name, bound: map[string][]string{}, known: map[[2]string]bool{}}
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
	// known says whether a dotted name is used, by that name and its alias.
	known      map[[2]string]bool
	references []reference
}

func (c *collector) add(dotted string, used bool) { c.addAs(dotted, "", used) }

// addAs copies its text, so that a reference does not keep the whole file in memory.
func (c *collector) addAs(dotted, alias string, used bool) {
	// The ipynb package imports notebooks under these prefixes.
	dotted = strings.TrimPrefix(strings.TrimPrefix(dotted, "ipynb.fs.full."), "ipynb.fs.defs.")
	if wasUsed, known := c.known[[2]string{dotted, alias}]; !known || used && !wasUsed {
		c.known[[2]string{dotted, alias}] = used
		parts := strings.Split(strings.Clone(dotted), ".")
		c.references = append(c.references, reference{c.file, parts, used, strings.Clone(alias)})
	}
}

// addFile is for the names of files and folders, which may hold dots.
func (c *collector) addFile(name string, below ...string) {
	parts := append([]string{strings.Clone(name)}, below...)
	c.references = append(c.references, reference{file: c.file, parts: parts, used: true})
}

// guess takes every word near an import for a module, in code that we cannot parse but Python may.
func (c *collector) guess(text string) {
	for _, lines := range importLines.FindAllString(text, -1) {
		for _, name := range word.FindAllString(lines+" "+escape.ReplaceAllString(lines, " "), -1) {
			c.add(name, true)
		}
	}
}

func (c *collector) packaging(data []byte) {
	c.entryPoints(string(data))
	for _, module := range config.PluginModules(data) {
		c.add(module, true)
	}
}

func (c *collector) entryPoints(text string) {
	if strings.Contains(text, ":") {
		for _, match := range entryPoint.FindAllStringSubmatch(text, -1) {
			c.add(match[1]+"."+match[2], true)
		}
	}
}

// mayLoadAnything allows for a computed import, of a module or from a folder that any string of the file names.
func (c *collector) mayLoadAnything() {
	c.addFile(filepath.Base(filepath.Dir(c.file)), anyModule)
	folders := map[string]bool{}
	eachText(c.doc.Module, func(text string) {
		if strings.ContainsAny(text, " \n") && !IsPython(text) {
			return // prose
		}
		c.runs(text)
		for _, name := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(`./\`, r) }) {
			if !folders[name] {
				folders[name] = true
				c.addFile(name, anyModule)
			}
		}
	})
	// As in pkgutil.iter_modules(jobs.__path__).
	for _, ref := range c.references {
		if last := len(ref.parts) - 1; last > 0 && (ref.parts[last] == "__path__" || ref.parts[last] == "__name__") {
			c.addFile(ref.parts[last-1], anyModule)
		}
	}
}

func eachText(root python.Node, visit func(string)) {
	python.Walk(root, func(n python.Node) bool {
		if constant, ok := n.(*python.Constant); ok && constant.Kind == python.TextConstant {
			visit(constant.Text)
		}
		return true
	})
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
		for _, alias := range n.Names {
			dotted := strings.Join(slices.DeleteFunc([]string{c.pkg(n.Level), n.Module, alias.Name}, isEmpty), ".")
			c.addAs(dotted, alias.As, false)
			c.bind(alias, alias.Name, dotted)
			if module, isStar := strings.CutSuffix(dotted, ".*"); isStar {
				c.starred = append(c.starred, module)
			}
		}
	case *python.Magic:
		if n.Name == "run" {
			c.runsHere(n.Args)
		}
	}
	return true
}

func isEmpty(text string) bool { return text == "" }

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
			return true
		}
		for _, dotted := range c.meanings(root.ID) {
			c.add(dotted+attributes, true)
		}
		return false
	case *python.Constant:
		c.entryPoints(n.Text)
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

// callee is the last name in an expression, as it was before any "as".
func (c *collector) callee(e python.Expr) string {
	switch e := e.(type) {
	case *python.Attribute:
		return e.Attr
	case *python.Name:
		dotted := append(slices.Clip(c.bound[e.ID]), e.ID)[0]
		return dotted[strings.LastIndexByte(dotted, '.')+1:]
	}
	return ""
}

func (c *collector) call(n *python.Call) {
	callee := c.callee(n.Func)
	if root, attributes := chain(append(slices.Clip(n.Args), nil)[0]); callee == "getattr" && root != nil {
		// The object may be a package, and the attribute one of its modules.
		for _, dotted := range c.meanings(root.ID) {
			eachText(n, func(name string) { c.add(dotted+attributes+"."+name, true) })
		}
	}
	if !slices.Contains(loaders, callee) {
		return
	}
	eachText(n, func(text string) {
		c.runs(text)
		if dot := strings.LastIndexByte(text, '.'); dot > 0 && !IsPython(text) {
			c.runs(text[:dot])
		}
	})
	if slices.Contains(importingLoaders, callee) && !namesItsModule(n, callee) {
		c.computesImports = true
	}
}

// namesItsModule reports whether a call of a loader spells out what it loads.
func namesItsModule(n *python.Call, callee string) (named bool) {
	if callee == "import_module" || callee == "__import__" || callee == "run_module" {
		_, named = append(slices.Clip(n.Args), nil)[0].(*python.Constant)
		return named
	}
	eachText(n, func(text string) { named = named || IsPython(text) && word.MatchString(stem(text)) })
	return named
}

// runs records that all of each module or file in a command line is used.
func (c *collector) runs(command string) {
	unquoted := strings.FieldsFunc(command, func(r rune) bool { return r == '"' || r == '\'' })
	for _, argument := range slices.Concat(unquoted, strings.Fields(strings.Join(unquoted, " "))) {
		name := path.Base(strings.ReplaceAll(strings.TrimSpace(argument), `\`, "/"))
		if IsPython(name) {
			c.addFile(stem(name))
		} else if !strings.Contains(name, " ") {
			c.add(strings.TrimLeft(name, "."), true)
		}
	}
}

// runsHere is %run, which also hands over the names that those files have imported.
func (c *collector) runsHere(command string) {
	known := len(c.references)
	c.runs(command)
	for _, ref := range c.references[known:] {
		c.starred = append(c.starred, strings.Join(ref.parts, "."))
	}
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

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
