package loops

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// effects is what may happen while some code runs, in the script's functions too.
type effects struct {
	changes []change
	// unknown is the first code that may do anything, and writes the first that may write a workbook.
	unknown, writes python.Node
	// followed are the script's functions and classes that may run.
	followed []python.Node
}

// change is a store into an object, or a call that changes it in place.
type change struct {
	// at is the target or the call.
	at python.Expr
	// object is what is changed.
	object python.Expr
}

// Libraries beside the tame ones that touch no table, and the builtins that run no code but what they are given.
var (
	plainLibraries = words.Of("collections itertools random calendar copy functools hashlib uuid unicodedata dateutil")
	plainBuiltins  = words.Of(`abs all any bool chr dict display divmod enumerate filter float format frozenset
	hasattr hash
		int isinstance iter len list map max min next open ord pow print range repr reversed round set slice sorted
	str sum
		tuple type zip Exception ValueError KeyError TypeError RuntimeError`)
)

// plainMethods are those of Python's own types, of figures and of loggers that change no table.
var plainMethods = words.Of(`append extend remove clear reverse discard setdefault popitem union intersection difference
	lower upper title capitalize strip lstrip rstrip split rsplit splitlines format startswith endswith contains zfill
	ljust
	rjust center encode decode find isdigit isalpha len slice extract match search sub findall group groups get_group
	strftime isoformat date weekday total_seconds normalize day_name month_name flatten reshape nonzero to_series
	get_level_values get_loc floor ceil astimezone
	write writelines writerow writerows read flush close exists mkdir glob is_file joinpath with_suffix parse
	bar barh scatter pie line imshow fill_between errorbar axhline axvline text annotate legend grid set set_title
	set_xlabel set_ylabel set_xticks set_yticks set_xticklabels set_yticklabels set_xlim set_ylim tick_params
	add_subplot add_trace tight_layout suptitle savefig show debug warning error critical exception`)

// mutators change a frame, a Series or an array in place: as methods their receiver, and else their first argument.
var mutators = words.Of(`insert pop update sort fill put resize itemset partition isetitem setflags shuffle copyto place
	putmask fill_diagonal put_along_axis at setfield byteswap`)

// callers run the function that is their first argument.
var callers = words.Of(`apply map applymap pipe agg aggregate transform filter progress_apply progress_map reduce
	vectorize partial starmap`)

func (f *file) isTame(dotted string) bool {
	root, rest, _ := strings.Cut(dotted, ".")
	if root == "builtins" {
		name, _, _ := strings.Cut(rest, ".")
		return plainBuiltins[name]
	}
	return root != "" && (plainLibraries[root] || f.IsTame(root))
}

func (f *file) effectsOf(code python.Node) *effects {
	if f.effects[code] == nil {
		e := &effects{}
		f.effects[code] = e
		f.gather(e, code)
		for _, generator := range f.generators {
			f.follow(e, generator) // any loop may resume one
		}
	}
	return f.effects[code]
}

func (f *file) follow(e *effects, code python.Node) {
	def, isFunction := code.(*python.FunctionDef)
	if slices.Contains(e.followed, code) || isFunction && f.HelperOf(def) != nil {
		return
	}
	e.followed = append(e.followed, code)
	f.gather(e, code)
}

func first(known *python.Node, n python.Node) {
	if *known == nil {
		*known = n
	}
}

func (f *file) gather(e *effects, code python.Node) {
	python.Walk(code, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Assign:
			e.store(n.Targets...)
		case *python.Delete:
			e.store(n.Targets...)
		case *python.AnnAssign:
			e.store(n.Target)
		case *python.For:
			e.store(n.Target)
		case *python.Clause:
			e.store(n.Target)
		case *python.WithItem:
			e.store(n.Target)
		case *python.AugAssign:
			if e.store(n.Target); !is[*python.Subscript](n.Target) {
				e.changes = append(e.changes, change{n.Target, n.Target})
			}
		case *python.Magic, *python.Await, *python.Import, *python.ImportFrom:
			first(&e.unknown, n)
		case *python.Yield:
			if !code.Range().Contains(f.functionOf(n).Range()) {
				first(&e.unknown, n)
			}
		case *python.FunctionDef:
			for _, decorator := range n.Decorators {
				if !words.In(lastName(decorator), "staticmethod classmethod property") {
					first(&e.unknown, decorator)
				}
			}
		case *python.Name:
			for _, b := range f.bindings[f.variableOf(n)] {
				if is[*python.FunctionDef](b.at) || is[*python.ClassDef](b.at) {
					f.follow(e, b.at)
				} else if is[*python.Lambda](b.value) || isLazy(b.value) {
					f.follow(e, b.value)
				}
			}
		case *python.Attribute:
			for _, method := range f.methods[n.Attr] {
				f.follow(e, method)
			}
		case *python.Call:
			f.gatherCall(e, n)
		}
		return true
	})
}

// isLazy reports whether code makes an iterator that runs more code for each item.
func isLazy(code python.Expr) bool {
	if call, ok := code.(*python.Call); ok {
		return python.IsName(call.Func) && words.In(lastName(call.Func), "map filter")
	}
	generator, ok := code.(*python.Comprehension)
	return ok && generator.Kind == python.GeneratorExp
}

func (e *effects) store(targets ...python.Expr) {
	for _, target := range targets {
		switch target := target.(type) {
		case *python.Tuple:
			e.store(target.Elts...)
		case *python.List:
			e.store(target.Elts...)
		case *python.Starred:
			e.store(target.Value)
		case *python.Attribute:
			e.changes = append(e.changes, change{target, target.Value})
		case *python.Subscript:
			e.changes = append(e.changes, change{target, target.Value})
		}
	}
}

func (f *file) gatherCall(e *effects, call *python.Call) {
	name, library := lastName(call.Func), f.library(call.Func)
	method, isMethod := call.Func.(*python.Attribute)
	inPlace := mutators[name] || keyword(call, "inplace") != nil
	switch {
	case library != "" && len(call.Args) > 0 && (inPlace || keyword(call, "copy") != nil):
		e.changes = append(e.changes, change{call, call.Args[0]})
	case library == "" && isMethod && (inPlace || keyword(call, "") != nil && f.IsPandas(name)):
		e.changes = append(e.changes, change{call, method.Value})
	}
	if out := keyword(call, "out"); out != nil {
		e.changes = append(e.changes, change{call, out})
	}
	known := f.isKnown(call.Func)
	if callers[name] && len(call.Args) > 0 && !f.isKnown(call.Args[0]) && f.originOfValue(call.Args[0], 0) == shared {
		known = false
	}
	if f.callsHelper(call) && !isRowsWhere(f.HelperOf(f.definition(call.Func))) && len(call.Args) > 1 {
		known = f.isKnown(call.Args[1]) || f.originOfValue(call.Args[1], 0) != shared // it may be a function to apply
	}
	for _, k := range call.Keywords {
		if words.In(k.Name, "key func aggfunc") && !f.isKnown(k.Value) && f.originOfValue(k.Value, 0) == shared {
			known = false
		}
	}
	if !known {
		first(&e.unknown, call)
	}
	if mayWriteWorkbook(call, name, library) {
		first(&e.writes, call)
	}
}

// isKnown reports whether all that a call of code does is seen by gather.
func (f *file) isKnown(callee python.Expr) bool {
	if library := f.library(callee); library != "" {
		return f.isTame(library) && !words.In(lastName(callee), "eval exec")
	}
	switch callee := callee.(type) {
	case *python.Lambda:
		return true
	case *python.Name:
		return all(f.bindings[f.variableOf(callee)], func(b binding) bool {
			class, isClass := b.at.(*python.ClassDef)
			return is[*python.FunctionDef](b.at) || isClass && len(class.Bases) == 0 || is[*python.Lambda](b.value)
		})
	case *python.Attribute:
		name := callee.Attr
		return f.methods[name] != nil || plainMethods[name] || mutators[name] || f.IsPandas(name) ||
			!strings.HasPrefix(name, "_") && f.isFromTameLibrary(callee.Value, 0)
	}
	return false
}

// isFromTameLibrary reports whether code gives an object that a tame library has made.
func (f *file) isFromTameLibrary(code python.Expr, depth int) bool {
	switch root := rootOf(code).(type) {
	case *python.Call:
		library := f.library(root.Func)
		if method, ok := root.Func.(*python.Attribute); ok && library == "" {
			return f.isFromTameLibrary(method.Value, depth)
		}
		return f.isTame(library) &&
			!words.In(strings.Split(library, ".")[0], "builtins collections itertools copy functools")
	case *python.Name:
		found := f.bindings[f.variableOf(root)]
		return depth < 3 && len(found) > 0 && all(found, func(b binding) bool {
			return b.value != nil && f.isFromTameLibrary(b.value, depth+1) ||
				b.source != nil && f.isFromTameLibrary(b.source, depth+1)
		})
	}
	return false
}

var writers = words.Of(`to_excel ExcelWriter open save dump unlink write_bytes write_text touch rmdir symlink_to
	to_csv to_parquet to_pickle to_json to_feather to_hdf to_html`)

func mayWriteWorkbook(call *python.Call, name, library string) bool {
	switch root, _, _ := strings.Cut(library, "."); {
	case root == "shutil" || root == "os" && !strings.HasPrefix(library, "os.path.") && name != "makedirs":
		return true
	case library == "time.sleep":
		return true // the script waits for another writer
	case name == "rename" || name == "replace":
		return len(call.Args) == 1 && len(call.Keywords) == 0 && !is[*python.Dict](call.Args[0]) // as of a path
	case !writers[name]:
		return false
	case len(call.Args) == 0:
		return true
	}
	ending := call.Args[0]
	if joined, ok := ending.(*python.JoinedStr); ok && len(joined.Values) > 0 {
		ending = joined.Values[len(joined.Values)-1]
	} else if sum, ok := ending.(*python.BinOp); ok {
		ending = sum.Right
	}
	text, _ := textOf(ending)
	dot := strings.LastIndexByte(text, '.')
	return dot < 0 || !words.In(text[dot+1:], "csv tsv txt json parquet pkl feather html log")
}

// isOfContainer reports whether a change only sets or removes an item of a list, dict or set.
func (f *file) isOfContainer(c change) bool {
	return python.IsName(c.object) && f.originOfValue(c.object, 0) == container
}

// onlyValue is the code that has given a name its value, or nil.
func (f *file) onlyValue(code python.Expr) python.Expr {
	if name, ok := code.(*python.Name); ok {
		if found, _ := f.reaching(f.variableOf(name), name); len(found) == 1 {
			return found[0].value
		}
	}
	return nil
}

// freshRoot gives the bindings of the variable whose own, new object a change concerns.
func (f *file) freshRoot(c change) (v variable, found []binding, ok bool) {
	root, ok := rootOf(c.object).(*python.Name)
	if !ok {
		return v, nil, false
	}
	v = f.variableOf(root)
	found, _ = f.reaching(v, root)
	holdsOthers := c.object != python.Expr(root) && slices.ContainsFunc(found, func(b binding) bool {
		return f.originOfBound(b, 0) == container && !is[*python.Constant](b.value)
	})
	return v, found, f.originOfAll(found, 0) <= fresh && !holdsOthers
}
