package interp

import (
	"path/filepath"
	"slices"
	"strings"

	"magicpush/frontend/python/symtable"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// builtin is the value of a name that the script has not set.
func (in *Interpreter) builtin(name string, owner *Scope) Value {
	switch {
	case name == "__name__" && owner != in.main:
		return pipeline.Const("module")
	case name == "__name__" && in.options.Imported:
		return in.Fresh(pipeline.PyText)
	case name == "__name__":
		return pipeline.Const("__main__")
	case name == "__file__" && owner == in.main && !owner.Doc.Notebook:
		return pipeline.Const(in.options.Path)
	case name == "__file__" && owner != in.main:
		path, _ := filepath.Abs(owner.Doc.Name) // the file has been found
		return pipeline.Const(path)
	case reflective[name] || symtable.Builtins[name] && (owner.Shadowed == nil || !owner.Shadowed(name)):
		return Library("builtins." + name)
	}
	return &Unknown{Name: name}
}

func (in *Interpreter) libraryAttribute(of Library, name string) Value {
	dotted := string(of) + "." + name
	if in.modules[dotted] != nil {
		return in.load(dotted) // in a package without __init__.py
	}
	switch dotted {
	case "sys.path", "site.addsitedir", "sys.set_lazy_imports":
		in.mayMissCallers()
		in.facts.importsAnything = true
	case "importlib.import_module", "importlib.reload", "importlib.util", "runpy.run_path", "runpy.run_module":
		in.loseModules()
	case "sys.modules", "inspect.currentframe", "inspect.stack", "sys._getframe", "gc.get_objects", "pdb.set_trace", "IPython.embed", "dill.dump_session":
		for frame := in.frame; frame != nil; frame = frame.caller {
			in.exposeAll(frame.scope, dotted)
		}
	}
	return Library(dotted)
}

// changingFunctions are those of tame libraries that change an argument after all.
var changingFunctions = words.Of("shuffle permuted copyto put place putmask fill_diagonal put_along_axis at eval")

func (in *Interpreter) callLibrary(name string, c *Call) Value {
	if kind, ok := in.options.Pure[name]; ok {
		return in.callDeclared(name, kind, c)
	}
	in.noteFiles(name, c)
	builtin, isBuiltin := strings.CutPrefix(name, "builtins.")
	switch describesObject := (builtin == "vars" || builtin == "dir") && len(c.Values()) > 0; {
	case isBuiltin && builtin == "super":
		return in.super(c)
	case isBuiltin && reflective[builtin] && !describesObject:
		in.ExposeVariables(builtin + "()")
		in.facts.listsNames = in.facts.listsNames || words.In(builtin, "dir vars globals locals")
		return in.CallUnknown(builtin, c)
	}
	if result := in.host.Call(Library(name), c); result != nil {
		return result
	}
	_, last := SplitDotted(name)
	isException := isBuiltin && builtin[0] < 'a'
	if in.libraryIs(name, Tame) && !changingFunctions[last] || isBuiltin && tameBuiltins[builtin] || isException {
		return in.CallTame(name, c, !in.libraryIs(name, KeepsNothing))
	}
	return in.CallUnknown(name, c)
}

var tameBuiltins = words.Of("open type id hash hasattr getattr sum min max any all sorted abs round int float bool len divmod isinstance repr")

// PlainArguments reports whether no argument holds a table, a function or an unknown object.
func (in *Interpreter) PlainArguments(c *Call) bool {
	return !slices.ContainsFunc(c.Values(), func(v Value) bool {
		switch v.(type) {
		case *pipeline.Expr, FilePath, Library:
			return false
		}
		return in.AsData(v) == nil
	})
}
