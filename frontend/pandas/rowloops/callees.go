package rowloops

import (
	"slices"

	"magicpush/frontend/python"
)

// callee is one of the user's functions, of whose parameters a call gives those after the first skipped.
type callee struct {
	in      *file
	node    python.Node
	params  []*python.Param
	skipped int
}

// callees lists all functions that some code may mean. It is nil if one is not known.
func (f *finder) callees(in *file, e python.Expr, depth int) []callee {
	const maxAliases = 4
	if depth > maxAliases {
		return nil
	}
	switch e := e.(type) {
	case *python.Lambda:
		return []callee{{in, e, e.Params, 0}}
	case *python.Name:
		return f.named(in, e, depth)
	case *python.Attribute:
		if found := f.methods(in, e); found != nil {
			return found
		}
		return f.imported(in, e)
	case *python.Call:
		if in != f.main || f.library(e.Func) != "functools.partial" || len(e.Args) == 0 ||
			slices.ContainsFunc(e.Args, python.IsStarred) {
			return nil
		}
		found := f.callees(in, e.Args[0], depth+1)
		for i := range found {
			found[i].skipped += len(e.Args) - 1
		}
		return found
	}
	return nil
}

func (f *finder) named(in *file, name *python.Name, depth int) (found []callee) {
	for _, binder := range in.bindersOf(name) {
		var next []callee
		switch binder := binder.(type) {
		case *python.FunctionDef:
			replaced := slices.ContainsFunc(in.binders["*"], func(star python.Node) bool {
				return star.Range().Start > binder.Start
			})
			if binder.Decorators == nil && !replaced {
				next = []callee{{in, binder, binder.Params, 0}}
			}
		case *python.Alias:
			next = f.imported(in, name)
		case *python.Name:
			next = f.callees(in, in.assigned(binder), depth+1)
		}
		if next == nil {
			return nil
		}
		found = append(found, next...)
	}
	return found
}

// importedRoot reports whether code is a dotted name that starts with one which only top-level imports bind.
func (f *finder) importedRoot(e python.Expr) bool {
	if attribute, ok := e.(*python.Attribute); ok {
		return f.importedRoot(attribute.Value)
	}
	name, ok := e.(*python.Name)
	if !ok || f.main.owner(name.ID, name) != python.Node(f.main.Module) {
		return false
	}
	binders := f.main.bindersOf(name)
	return len(binders) > 0 && !slices.ContainsFunc(binders, func(n python.Node) bool {
		_, isImport := n.(*python.Alias)
		return !isImport || f.main.Slice(f.main.parent(n).Range()) != f.main.Slice(f.main.parent(binders[0]).Range())
	})
}

// library is the dotted name that code in the script means, or "".
func (f *finder) library(e python.Expr) string {
	if !f.importedRoot(e) {
		return ""
	}
	return f.Library(e)
}

func (f *finder) imported(in *file, e python.Expr) []callee {
	if in != f.main || !f.importedRoot(e) {
		return nil
	}
	doc, node := f.Imported(e)
	def, ok := node.(*python.FunctionDef)
	if !ok || def.Decorators != nil {
		return nil
	}
	if f.files[doc] == nil {
		f.files[doc] = &file{Document: doc}
	}
	return []callee{{f.files[doc], def, def.Params, 0}}
}

// methods lists those of the file's classes that have the name, if the object is of a class that defines one.
func (f *finder) methods(in *file, e *python.Attribute) (found []callee) {
	class, isInstance := in.classOf(e.Value)
	setsIt := func(n python.Node) bool {
		other, ok := n.(*python.Attribute)
		return ok && other.Attr == e.Attr && in.isTarget(other)
	}
	// Another file could override it.
	if class == nil || in != f.main || f.IsKept(class.Name) || holds(in.Module, setsIt) {
		return nil
	}
	defines := false
	for _, binder := range in.binders[e.Attr] {
		owner, isMember := in.owner(e.Attr, binder).(*python.ClassDef)
		if !isMember {
			continue
		}
		def, ok := binder.(*python.FunctionDef)
		switch {
		case !ok || len(def.Decorators) > 1:
			return nil
		case def.Decorators == nil && isInstance, def.Decorators != nil &&
			in.isBuiltin(def.Decorators[0], "classmethod"):
			found = append(found, callee{in, def, def.Params, 1})
		case def.Decorators == nil || in.isBuiltin(def.Decorators[0], "staticmethod"):
			found = append(found, callee{in, def, def.Params, 0})
		default:
			return nil
		}
		defines = defines || owner == class
	}
	if !defines {
		return nil
	}
	return found
}

// classOf finds the class of the file that some code is, or is an instance of.
func (f *file) classOf(e python.Expr) (class *python.ClassDef, isInstance bool) {
	name, ok := e.(*python.Name)
	if !ok || len(f.bindersOf(name)) != 1 {
		return nil, false
	}
	switch binder := f.bindersOf(name)[0].(type) {
	case *python.ClassDef:
		return binder, false
	case *python.Param:
		if def, ok := f.parent(binder).(*python.FunctionDef); ok && def.Params[0] == binder && (name.ID == "self" ||
			name.ID == "cls") {
			class, _ = f.parent(def).(*python.ClassDef)
		}
		return class, name.ID == "self"
	case *python.Name:
		if made, ok := f.assigned(binder).(*python.Call); ok {
			if maker, ok := made.Func.(*python.Name); ok && len(f.bindersOf(maker)) == 1 {
				class, _ = f.bindersOf(maker)[0].(*python.ClassDef)
			}
		}
	}
	return class, true
}

// parameter is the one that takes the argument at a position, or else that of a keyword. It is nil for *args.
func (c callee) parameter(position int, keyword string) *python.Param {
	for i, param := range c.params {
		if keyword == "" && i == c.skipped+position && param.Kind <= python.PositionalOrKeyword ||
			param.Name == keyword && (param.Kind == python.PositionalOrKeyword || param.Kind == python.KeywordOnly) {
			return param
		}
	}
	return nil
}

// reached lists some code and the file's functions that it may run, which go by their names alone.
func (f *file) reached(code ...python.Node) []python.Node {
	f.link()
	for i := 0; i < len(code); i++ {
		python.Walk(code[i], func(n python.Node) bool {
			var name string
			switch n := n.(type) {
			case *python.Name:
				name = n.ID
			case *python.Attribute:
				name = n.Attr
			}
			for _, binder := range f.binders[name] {
				if lambda, ok := f.assigned(binder).(*python.Lambda); ok {
					binder = lambda
				}
				switch binder.(type) {
				case *python.FunctionDef, *python.ClassDef, *python.Lambda:
					if !slices.Contains(code, binder) {
						code = append(code, binder)
					}
				}
			}
			return true
		})
	}
	return code
}
