package session

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/internal/config"
)

// This file finds the modules that a file names in text: for a loader, for %run or as an entry point.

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
	entryPoint = regexp.MustCompile(`(?m)(?:^|[=\s"'])([\pL_][\pL\pN_.]*):([\pL_][\pL\pN_.]*)\s*(?:$|["'\[(])`)
)

func (c *collector) packaging(data []byte) {
	c.entryPoints(strings.NewReplacer(" : ", ":", ": ", ":", " :", ":").Replace(string(data)))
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
	if !slices.Contains(loaders, callee) || callee == "exec" && runsAsProgram(n) {
		return
	}
	eachText(n, func(text string) {
		c.runs(text)
		if dot := strings.LastIndexByte(text, '.'); dot > 0 && !IsPython(text) {
			c.runs(text[:dot])
		}
	})
	// Most code that is given to exec comes from no file.
	mayLoad := callee != "exec" || strings.Contains(c.doc.Text, ".py") || strings.Contains(c.doc.Slice(n.Span), "read")
	if mayLoad && slices.Contains(importingLoaders, callee) && !namesItsModule(n, callee) {
		c.computesImports = true
	}
}

// runsAsProgram reports whether a call of exec runs code as __main__, in globals that nothing can read afterwards.
func runsAsProgram(n *python.Call) (isMain bool) {
	if len(n.Args) != 2 || len(n.Keywords) > 0 {
		return false
	}
	globals, ok := n.Args[1].(*python.Dict)
	if !ok {
		return false
	}
	isText := func(e python.Expr, text string) bool {
		constant, ok := e.(*python.Constant)
		return ok && constant.Text == text
	}
	for i, key := range globals.Keys {
		if isText(key, "__name__") {
			isMain = isText(globals.Values[i], "__main__")
		} else if !isText(key, "__file__") {
			return false
		}
	}
	return isMain
}

// takesFromLoaded records import_module("a.b").name, which uses no other name of the module, or reports false.
func (c *collector) takesFromLoaded(e python.Expr, attributes string) bool {
	for attribute, ok := e.(*python.Attribute); ok; attribute, ok = e.(*python.Attribute) {
		e = attribute.Value
	}
	call, ok := e.(*python.Call)
	if !ok || c.callee(call.Func) != "import_module" || len(call.Args) != 1 || len(call.Keywords) > 0 ||
		strings.Contains(attributes, "__") {
		return false
	}
	module, ok := call.Args[0].(*python.Constant)
	if !ok || module.Kind != python.TextConstant || strings.HasPrefix(module.Text, ".") {
		return false
	}
	c.add(module.Text+attributes, true)
	return true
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
