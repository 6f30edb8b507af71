package pandas

import (
	"math"
	"path"
	"slices"
	"strings"

	"magicpush/pipeline"
)

var builtins = words(`abs all any ascii bin bool breakpoint bytes callable chr classmethod complex dict dir divmod enumerate eval exec
	exit filter float format frozenset getattr globals hasattr hash hex id input int isinstance issubclass iter len list locals map max
	min next object oct open ord pow print property quit range repr reversed round set setattr slice sorted staticmethod str sum
	super tuple type vars zip __import__ get_ipython display
	Exception BaseException ValueError TypeError KeyError IndexError RuntimeError AttributeError ZeroDivisionError NotImplementedError
	AssertionError FileNotFoundError FileExistsError PermissionError IsADirectoryError OSError IOError ImportError ModuleNotFoundError
	KeyboardInterrupt NameError SystemExit TimeoutError ConnectionError FutureWarning DeprecationWarning UserWarning`)

// builtin is the value of a name that the script has not set.
func (in *interpreter) builtin(name string, owner *scope) value {
	switch {
	case name == "__name__" && owner != in.main:
		return pipeline.Const("module")
	case name == "__name__" && in.Imported:
		return in.fresh(sortText)
	case name == "__name__":
		return pipeline.Const("__main__")
	case name == "__file__" && owner == in.main && !in.doc.Notebook:
		return pipeline.Const(in.Path)
	case name == "__file__" && owner != in.main:
		return pipeline.Const(owner.doc.Name)
	case reflective[name] || builtins[name] && (owner.shadowed == nil || !owner.shadowed(name)):
		return library("builtins." + name)
	}
	return &unknown{name: name}
}

var libraryConstants = map[string]any{
	"numpy.nan": math.NaN(), "numpy.NaN": math.NaN(), "math.nan": math.NaN(), "numpy.inf": math.Inf(1), "math.inf": math.Inf(1),
	"numpy.pi": math.Pi, "math.pi": math.Pi, "numpy.e": math.E, "math.e": math.E, "os.sep": "/", "os.path.sep": "/", "os.pardir": "..", "os.curdir": ".",
}

func (in *interpreter) libraryAttribute(of library, name string) value {
	dotted := string(of) + "." + name
	if constant, ok := libraryConstants[dotted]; ok {
		return pipeline.Const(constant)
	}
	switch dotted {
	case "pandas.NA", "pandas.NaT":
		return pipeline.New(pipeline.Expr{Form: pipeline.Symbol, Name: dotted, Sorts: sortOther})
	case "sys.modules", "inspect.currentframe", "inspect.stack", "sys._getframe", "gc.get_objects", "pdb.set_trace", "IPython.embed", "dill.dump_session":
		in.exposeAll(in.frame.scope, dotted)
	}
	return library(dotted)
}

// tameLibraries only read the tables that they are given.
var tameLibraries = words(`matplotlib seaborn plotly altair bokeh folium numpy scipy statsmodels sklearn math statistics pandas json logging re os
	time datetime pathlib tabulate IPython pprint warnings glob sys string decimal argparse csv io typing textwrap shutil pyarrow tqdm`)

// changingFunctions are those of tame libraries that change an argument after all.
var changingFunctions = words("shuffle copyto put place putmask fill_diagonal put_along_axis at eval")

// drawingLibraries copy what they draw.
var drawingLibraries = words("matplotlib seaborn plotly math statistics json logging re os time datetime pathlib tabulate pprint warnings glob sys shutil")

// pureFunctions gives the result of library functions of scalars that have no effects.
var pureFunctions = func() map[string]pipeline.Sorts {
	functions := map[string]pipeline.Sorts{}
	add := func(sorts pipeline.Sorts, prefix, names string) {
		for name := range words(names) {
			functions[prefix+name] = sorts
		}
	}
	add(sortFloat, "math.", "sqrt log log2 log10 log1p exp sin cos tan asin acos atan atan2 sinh cosh tanh radians degrees pow hypot fabs fsum fmod copysign erf")
	add(sortFloat, "numpy.", "sqrt log log2 log10 log1p exp sin cos tan arcsin arccos arctan arctan2 tanh radians degrees deg2rad rad2deg hypot float64 mean median std var")
	add(sortInt, "math.", "floor ceil trunc gcd factorial isqrt")
	add(sortBool, "math.", "isinf isfinite isclose")
	add(sortBool, "numpy.", "isinf isfinite isclose")
	add(sortOther, "numpy.", "abs round floor ceil sign int64 int32 power clip sum min max maximum minimum datetime64")
	add(sortOther, "statistics.", "mean median stdev pstdev variance mode")
	add(sortOther, "", "decimal.Decimal fractions.Fraction pandas.DateOffset pandas.Period pandas.to_numeric hashlib.md5 hashlib.sha1 hashlib.sha256 builtins.complex builtins.pow builtins.bytes")
	add(pipeline.SortTime, "", "pandas.Timestamp pandas.to_datetime datetime.datetime datetime.datetime.strptime datetime.datetime.fromisoformat datetime.datetime.combine")
	add(pipeline.SortDate, "", "datetime.date datetime.date.fromisoformat")
	add(pipeline.SortDuration, "", "pandas.Timedelta pandas.to_timedelta datetime.timedelta")
	add(sortText, "", `re.sub re.escape json.dumps html.escape html.unescape unicodedata.normalize urllib.parse.quote urllib.parse.unquote
		urllib.parse.unquote_plus urllib.parse.urljoin string.capwords textwrap.dedent textwrap.shorten builtins.chr builtins.hex builtins.bin builtins.format
		os.path.join os.path.basename os.path.dirname os.path.normpath`)
	add(sortInt, "", "builtins.ord zlib.crc32")
	add(sortBool, "builtins.", "callable issubclass")
	return functions
}()

// varyingFunctions give a single value that differs from call to call.
var varyingFunctions = map[string]pipeline.Sorts{
	"datetime.datetime.now": pipeline.SortTime, "datetime.datetime.today": pipeline.SortTime, "datetime.datetime.utcnow": pipeline.SortTime,
	"pandas.Timestamp.now": pipeline.SortTime, "pandas.Timestamp.today": pipeline.SortTime, "datetime.date.today": pipeline.SortDate,
	"time.time": sortFloat, "time.perf_counter": sortFloat, "random.random": sortFloat, "builtins.input": sortText,
	"os.getenv": sortOther, "os.environ.get": sortOther, "os.path.exists": sortBool, "os.path.isfile": sortBool, "os.path.isdir": sortBool,
	"os.path.expanduser": sortText,
}

func (in *interpreter) callLibrary(name string, c *call) value {
	root, rest, _ := strings.Cut(name, ".")
	if kind, ok := in.Pure[name]; ok {
		return in.callDeclared(name, kind, c)
	}
	var result value
	switch root {
	case "builtins":
		result = in.callBuiltin(rest, c)
	case "pandas":
		result = in.callPandas(rest, c)
	case "numpy":
		result = in.callNumpy(rest, c)
	}
	if result == nil {
		result = in.callStandard(name, c)
	}
	if result == nil {
		result = in.callPure(name, c)
	}
	switch last := name[strings.LastIndexByte(name, '.')+1:]; {
	case result != nil:
		return result
	case in.drawsColumns(name, c):
		return &unknown{tame: true}
	case tameLibraries[root] && !changingFunctions[last], root == "builtins" && tameBuiltins[rest], root == "builtins" && rest != "" && rest[0] < 'a':
		return in.callTame(name, c, !drawingLibraries[root])
	}
	return in.callUnknown(name, c)
}

var tameBuiltins = words("open type id hash hasattr getattr sum min max any all sorted abs round int float bool len divmod isinstance repr")

func (in *interpreter) plainArguments(c *call) bool {
	return !slices.ContainsFunc(c.values(), func(v value) bool {
		switch v.(type) {
		case *pipeline.Expr, filePath, library:
			return false
		}
		return in.asData(v) == nil
	})
}

// callPure calls a function of plain values that has no effects on tables, or returns nil.
func (in *interpreter) callPure(name string, c *call) value {
	if !in.plainArguments(c) {
		return nil
	}
	if sorts, ok := varyingFunctions[name]; ok {
		in.runUnknown(name)
		return in.fresh(sorts)
	}
	sorts, ok := pureFunctions[name]
	if !ok {
		return nil
	}
	if first := append(c.values(), none)[0]; !all[*pipeline.Expr]([]value{first}) && (strings.HasPrefix(name, "numpy.") || strings.HasPrefix(name, "pandas.")) {
		if words("numpy.mean numpy.median numpy.std numpy.var")[name] && len(c.values()) == 1 {
			return in.unmodelled(sortFloat)
		}
		return in.newData("", 0) // a list gives an array
	}
	e := in.application(pipeline.Scalar, name, sorts, nil, c)
	switch {
	case e == nil:
		return in.unmodelled(sorts)
	case sorts == pipeline.SortTime && slices.ContainsFunc(e.Args, func(arg *pipeline.Expr) bool { return arg.Value == "now" || arg.Value == "today" }):
		in.runUnknown(name)
		return in.fresh(sorts)
	case strings.HasPrefix(name, "pandas.") && sorts != sortOther && len(e.Positional()) > 0 && !e.Args[0].Literal():
		e.Sorts |= pipeline.SortNaN
	}
	in.mayFail(e)
	return e
}

// callStandard covers paths, patterns, JSON and the like, or returns nil.
func (in *interpreter) callStandard(name string, c *call) value {
	args := c.values()
	if result := in.pathFunction(name, c); result != nil {
		return result
	}
	switch name {
	case "functools.partial":
		if len(c.positional) > 0 && len(c.spread) == 0 {
			return &boundFunction{function: args[0], args: c.positional[1:], keywords: c.keywords}
		}
	case "functools.reduce":
		return in.reduce(c)
	case "tqdm.tqdm", "tqdm.auto.tqdm", "tqdm.notebook.tqdm":
		if len(args) > 0 && isContainer(args[0]) {
			in.runUnknown(name)
			return args[0]
		}
	case "IPython.display.display":
		return in.print("display", c)
	case "copy.copy", "copy.deepcopy":
		if l, ok := append(args, nil)[0].(*list); ok && in.literalList(l) && !slices.ContainsFunc(in.parts(l), isContainer) {
			return in.listFrom(l.kind, l)
		}
	case "argparse.ArgumentParser":
		return &parser{singles: set{}}
	case "sqlite3.connect":
		if file, ok := constantText(append(args, none)[0]); ok && len(args) == 1 && file != ":memory:" {
			return &connection{file}
		}
	case "os.chdir":
		in.facts.movedAway = true
	case "warnings.filterwarnings", "warnings.simplefilter":
		if action, _ := constantText(append(args, none)[0]); action == "error" {
			in.refuse("the script turns warnings into errors")
		}
		return in.setting(name, c)
	}
	if !in.plainArguments(c) {
		return nil
	}
	switch name {
	case "re.compile":
		return &data{kind: "pattern", item: groupSorts(append(args, none)[0]), born: in.now()}
	case "re.search", "re.match", "re.fullmatch", "re.findall", "re.finditer", "re.split":
		pattern := &data{kind: "pattern", item: groupSorts(append(args, none)[0]), born: in.now()}
		return in.plainMethod(pattern, strings.TrimPrefix(name, "re."), c)
	case "json.loads", "ast.literal_eval", "collections.Counter", "os.path.splitext", "os.path.split", "builtins.divmod":
		in.mayFail(in.fresh(sortOther))
		return in.newData("", 0)
	case "urllib.parse.urlsplit", "urllib.parse.urlparse":
		return in.newData("url", 0)
	case "urllib.parse.parse_qs":
		return &data{kind: "dict", inner: in.newData("list", sortText), born: in.now()}
	case "glob.glob", "os.listdir":
		in.runUnknown(name)
		return in.newData("list", sortText)
	case "math.isnan", "numpy.isnan":
		if e, ok := append(args, nil)[0].(*pipeline.Expr); ok {
			in.compute("float", sortFloat, e)
			return pipeline.Py("isna", sortBool, e)
		}
	}
	return nil
}

// setting is a call that only changes how the program shows things.
func (in *interpreter) setting(name string, c *call) value {
	e := in.application(pipeline.Scalar, name, pipeline.SortNone, nil, c)
	if e == nil {
		return in.callTame(name, c, false)
	}
	in.effects++
	in.add(&pipeline.Output{Name: "call", Args: []pipeline.Parameter{{Value: e}}, Callable: true})
	return none
}

func (in *interpreter) setOption(option string, v value) {
	in.setting("pandas.set_option", &call{positional: []argument{{value: pipeline.Const(option)}, {value: v}}})
}

func (in *interpreter) pathFunction(name string, c *call) value {
	var texts []string
	for _, v := range c.values() {
		text, ok := constantText(v)
		if !ok {
			if strings.HasPrefix(name, "pathlib.") && strings.HasSuffix(name, "Path") && in.plainArguments(c) {
				return in.fresh(sortOther)
			}
			return nil
		}
		texts = append(texts, text)
	}
	joined := filePath(".")
	for _, text := range texts {
		joined = joinPath(string(joined), text)
	}
	switch name {
	case "pathlib.Path", "pathlib.PurePath", "pathlib.Path.cwd":
		return joined
	case "os.path.join", "os.fspath", "os.getcwd":
		return pipeline.Const(string(joined))
	case "os.path.abspath", "os.path.realpath":
		if path.IsAbs(string(joined)) {
			return pipeline.Const(path.Clean(string(joined)))
		}
		return joined
	case "os.path.dirname":
		if slash := strings.LastIndexByte(string(joined), '/'); slash > 0 {
			return pipeline.Const(string(joined[:slash]))
		}
	case "os.path.basename":
		if !strings.HasSuffix(string(joined), "/") && joined != "." {
			return pipeline.Const(path.Base(string(joined)))
		}
	}
	return nil
}

func (in *interpreter) pathMethod(p filePath, name string, c *call) value {
	switch text, isText := constantText(append(c.values(), nil)[0]); {
	case name == "resolve" || name == "absolute":
		return p
	case name == "as_posix":
		return pipeline.Const(string(p))
	case name == "joinpath":
		c.positional = append([]argument{{value: p}}, c.positional...)
		if joined := in.pathFunction("pathlib.Path", c); joined != nil {
			return joined
		}
	case name == "with_name" && isText:
		return joinPath(path.Dir(string(p)), text)
	case name == "with_suffix" && isText:
		return filePath(strings.TrimSuffix(string(p), path.Ext(string(p))) + text)
	case name == "glob" || name == "rglob" || name == "iterdir":
		in.runUnknown("." + name)
		return in.newData("list", sortOther)
	case strings.HasPrefix(name, "write") || name == "open":
		in.facts.written[path.Clean(string(p))] = true
	}
	return in.callTame("."+name, c, false)
}

// parser is an argparse.ArgumentParser. It knows the options that take a single value.
type parser struct{ singles set }

func (*parser) held() []value { return nil }

func (p *parser) attribute(_ *interpreter, name string) value { return &parserMethod{p, name} }

type parserMethod struct {
	*parser
	name string
}

func (m *parserMethod) call(in *interpreter, c *call) value {
	result := in.callTame("argparse", c, false)
	switch m.name {
	case "add_argument":
		kind, _ := c.keyword("type").(library)
		action, _ := constantText(c.keyword("action"))
		fallback := c.keyword("default")
		if c.keyword("nargs") != nil || c.keyword("dest") != nil || c.keyword("action") != nil && !strings.HasPrefix(action, "store_") ||
			c.keyword("type") != nil && !words("builtins.int builtins.float builtins.str pathlib.Path")[string(kind)] || isContainer(fallback) {
			break
		}
		for _, arg := range c.positional {
			if flag, ok := constantText(arg.value); ok {
				m.singles[strings.ReplaceAll(strings.TrimLeft(flag, "-"), "-", "_")] = true
			}
		}
	case "parse_args":
		namespace := &instance{fields: map[string]*cell{}, born: in.now()}
		for _, name := range sortedKeys(m.singles) {
			in.set(namespace.cell(name), in.fresh(sortOther))
		}
		return namespace
	}
	return result
}

func (in *interpreter) callBuiltin(name string, c *call) value {
	args := c.values()
	switch {
	case reflective[name] && (name != "vars" && name != "dir" || len(args) == 0):
		in.exposeAll(in.frame.scope, name+"()")
		return in.callUnknown(name, c)
	case name == "print" || name == "display":
		return in.print(name, c)
	case name == "open":
		if file, ok := constantText(append(args, nil)[0]); ok && len(args) > 1 && strings.ContainsAny(optionalText(args[1]), "wax+") {
			in.facts.written[path.Clean(file)] = true
		}
		return nil
	case name == "dict" && len(c.positional)+len(c.spread) == 0:
		content := &entries{}
		for _, arg := range c.keywords {
			content = in.withEntry(content, pipeline.Const(arg.name), arg.value)
		}
		return in.newDict(content)
	case len(c.spread) > 0:
		return nil
	case len(args) == 0:
		if name == "list" || name == "set" || name == "tuple" {
			return in.newList(name)
		}
		return nil
	case strings.HasPrefix(name, "str."):
		return in.plainMethodOf(args[0], name[len("str."):], &call{positional: c.positional[1:], keywords: c.keywords})
	}
	if result := in.sequenceBuiltin(name, c); result != nil {
		return result
	}
	if t, ok := args[0].(*table); ok {
		return in.builtinOfTable(name, t, c)
	}
	if name == "str" || name == "repr" {
		if len(args) == 1 {
			return in.text(args[0], name)
		}
		return nil
	}
	if !in.plainArguments(c) || len(c.keywords) > 0 {
		return nil
	}
	return in.scalarBuiltin(name, args)
}

func optionalText(v value) string {
	text, _ := constantText(v)
	return text
}

func (in *interpreter) plainMethodOf(receiver value, name string, c *call) value {
	switch receiver.(type) {
	case *pipeline.Expr, *data:
		return in.plainMethod(receiver, name, c)
	}
	return nil
}

func (in *interpreter) scalarBuiltin(name string, args []value) value {
	sorts, ok := map[string]pipeline.Sorts{"float": sortFloat, "int": sortInt, "len": sortInt, "isinstance": sortBool, "bool": sortBool, "abs": 0, "round": 0, "min": 0, "max": 0}[name]
	if !ok {
		return nil
	}
	if name == "bool" {
		return in.truth(args[0])
	}
	exprs := make([]*pipeline.Expr, len(args))
	for i, arg := range args {
		if exprs[i] = in.toExpr(arg); exprs[i] == nil {
			return in.unmodelled(sorts.Union(sorts))
		}
	}
	first := exprs[0]
	number, isNumber := first.Number()
	special, isSpecial := map[any]float64{"inf": math.Inf(1), "-inf": math.Inf(-1), "nan": math.NaN(), "NaN": math.NaN()}[first.Value]
	switch present := first.Sorts &^ pipeline.SortNone; {
	case name == "float" && isSpecial:
		return pipeline.Const(special)
	case name == "float" && isNumber:
		return pipeline.Const(number)
	case name == "int" && first.Form == pipeline.Constant && first.Sorts == sortInt:
		return first
	case name == "round" && len(args) == 1:
		sorts = sortInt
	case name == "abs" || name == "round":
		if sorts = sortOther; present.Within(pipeline.SortNumeric) {
			sorts = present
		}
	case name == "min" || name == "max":
		for _, other := range exprs[1:] {
			first = in.compute(name, pipeline.EitherSorts(first, other)&^pipeline.SortNone, first, other)
		}
		return first
	}
	return in.compute(name, sorts, exprs...)
}

// sequenceBuiltin covers the builtins that take or give sequences, or returns nil.
func (in *interpreter) sequenceBuiltin(name string, c *call) value {
	args := c.values()
	first := args[0]
	if h, ok := first.(*header); ok && (name == "list" || name == "set" || name == "tuple") {
		return h
	}
	t, isTable := first.(*table)
	switch name {
	case "zip", "enumerate":
		return in.zip(name, c)
	case "range":
		return in.rangeOf(args)
	case "list", "set", "tuple", "frozenset":
		if isTable && in.look(t).kind != frameView {
			return nil
		}
		if d, ok := first.(*data); ok {
			copied := &data{kind: "list", item: d.item, inner: d.inner, born: in.now()}
			if d.kind == "dict" {
				copied.item, copied.inner = 0, nil
			} else if d.expr != nil {
				copied.expr = pipeline.Py(name, sortOther, d.expr)
			}
			return copied
		}
		return in.listFrom(strings.TrimPrefix(name, "frozen"), first)
	case "len":
		if values, ok := in.known(first); ok && (first.(*list).kind != "set" || in.literalList(first.(*list))) {
			return pipeline.Const(int64(len(values)))
		}
		if isContainer(first) {
			return in.fresh(sortInt)
		}
		if h, ok := first.(*header); ok {
			in.readHeader(h)
			return in.fresh(sortInt)
		}
	case "sorted", "reversed", "sum", "any", "all", "min", "max", "next", "map", "filter":
		return in.summarize(name, c)
	}
	return nil
}

// summarize covers builtins that read all items of a plain container, or returns nil.
func (in *interpreter) summarize(name string, c *call) value {
	args := c.values()
	source := args[0]
	if name == "map" || name == "filter" {
		return nil // they run later, whenever their result is read
	}
	d := in.asData(source)
	if d == nil || (name == "min" || name == "max") && len(c.positional) > 1 {
		return nil
	}
	if slices.ContainsFunc(args[1:], func(v value) bool { return !in.consumeKey(v, source) }) {
		return nil
	}
	if l, ok := source.(*list); ok && name == "sorted" && len(args) == 1 && in.literalList(l) && d.item == sortText {
		values := slices.Clone(in.items(l).values)
		slices.SortFunc(values, func(a, b value) int { return strings.Compare(optionalText(a), optionalText(b)) })
		return in.newList("list", values...)
	}
	if d.kind == "dict" {
		d = &data{}
	}
	var expr *pipeline.Expr
	if e := in.toExpr(source); e != nil && len(args) == 1 {
		expr = pipeline.Py(name, sortOther, e)
	}
	in.mayFail(in.fresh(sortOther))
	switch {
	case name == "sorted" || name == "reversed":
		return &data{kind: "list", item: d.item, inner: d.inner, born: in.now(), expr: expr}
	case name == "any" || name == "all":
		return in.fresh(sortBool)
	case name == "sum" && d.item.Within(sortInt|sortBool) && len(args) == 1:
		return in.fresh(sortInt)
	case name == "sum" && d.item.Within(pipeline.SortNumeric):
		return in.fresh(sortInt | sortFloat)
	case name == "sum" || len(args) > 1 && c.keyword("key") == nil || len(args) > 2:
		return in.newData("", 0)
	}
	return in.itemOf(d)
}

func (in *interpreter) rangeOf(args []value) value {
	bounds := []int{0, 0, 1}
	for i, arg := range args[:min(len(args), 3)] {
		n, ok := constantInt(arg)
		if !ok || n > 1<<31 || n < -1<<31 {
			in.consume(in.newList("tuple", args...))
			return in.newData("list", sortInt)
		}
		bounds[i] = n
	}
	if len(args) == 1 {
		bounds[0], bounds[1] = 0, bounds[0]
	}
	if bounds[2] <= 0 || (bounds[1]-bounds[0])/bounds[2] > MaxUnrolled {
		return in.newData("list", sortInt)
	}
	var values []value
	for n := bounds[0]; n < bounds[1]; n += bounds[2] {
		values = append(values, pipeline.Const(int64(n)))
	}
	return in.newList("tuple", values...)
}

func (in *interpreter) zip(name string, c *call) value {
	if name == "enumerate" && len(c.values()) > 1 || len(c.keywords) > 0 && c.keyword("strict") == nil {
		return nil
	}
	var parts []*sequence
	zipped := &sequence{known: true}
	length := MaxUnrolled
	for _, arg := range c.positional {
		part := in.iterate(arg.value)
		parts, zipped.rows = append(parts, part), append(zipped.rows, part.rows...)
		zipped.known, length = zipped.known && part.known, min(length, len(part.values))
		zipped.foreign = zipped.foreign || part.foreign || part.rows == nil || name == "enumerate"
	}
	tuple := func(position value, item func(*sequence) value) value {
		var values []value
		if name == "enumerate" {
			values = append(values, position)
		}
		for _, part := range parts {
			values = append(values, item(part))
		}
		return in.newList("tuple", values...)
	}
	for i := 0; zipped.known && i < length; i++ {
		zipped.values = append(zipped.values, tuple(pipeline.Const(int64(i)), func(part *sequence) value { return part.values[i] }))
	}
	if zipped.known {
		return in.newList("tuple", zipped.values...)
	}
	zipped.next = func() value { return tuple(in.fresh(sortInt), func(part *sequence) value { return part.any(in) }) }
	return zipped
}
