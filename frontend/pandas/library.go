package pandas

import (
	"math"
	"slices"
	"strings"

	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

var builtins = words.Of(`abs all any ascii bin bool breakpoint bytes callable chr classmethod complex dict dir divmod enumerate eval exec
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
		return in.fresh(pipeline.PyText)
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
	if in.modules[dotted] != nil {
		return in.load(dotted) // in a package without __init__.py
	}
	switch dotted {
	case "sys.path", "site.addsitedir", "sys.set_lazy_imports":
		in.facts.importsAnything = true
	case "importlib.import_module", "importlib.reload", "importlib.util", "runpy.run_path", "runpy.run_module":
		in.loseModules()
	case "pandas.NA", "pandas.NaT":
		return pipeline.New(pipeline.Expr{Form: pipeline.Symbol, Name: dotted, PyTypes: pipeline.PyOther})
	case "sys.modules", "inspect.currentframe", "inspect.stack", "sys._getframe", "gc.get_objects", "pdb.set_trace", "IPython.embed", "dill.dump_session":
		for frame := in.frame; frame != nil; frame = frame.caller {
			in.exposeAll(frame.scope, dotted)
		}
	}
	return library(dotted)
}

// tameLibraries only read the tables that they are given.
var tameLibraries = words.Of(`matplotlib seaborn plotly altair bokeh folium numpy scipy statsmodels sklearn math statistics pandas json logging re os
	time datetime pathlib tabulate IPython pprint warnings glob sys string decimal argparse csv io typing textwrap shutil pyarrow tqdm`)

// changingFunctions are those of tame libraries that change an argument after all.
var changingFunctions = words.Of("shuffle permuted copyto put place putmask fill_diagonal put_along_axis at eval")

// drawingLibraries copy what they draw.
var drawingLibraries = words.Of("matplotlib seaborn plotly math statistics json logging re os time datetime pathlib tabulate pprint warnings glob sys shutil")

// pureFunctions gives the result of library functions of scalars that have no effects.
var pureFunctions = func() map[string]pipeline.PyTypes {
	functions := map[string]pipeline.PyTypes{}
	add := func(pyTypes pipeline.PyTypes, prefix, names string) {
		for name := range words.Of(names) {
			functions[prefix+name] = pyTypes
		}
	}
	add(pipeline.PyFloat, "math.", "sqrt log log2 log10 log1p exp sin cos tan asin acos atan atan2 sinh cosh tanh radians degrees pow hypot fabs fsum fmod copysign erf")
	add(pipeline.PyFloat, "numpy.", "sqrt log log2 log10 log1p exp sin cos tan arcsin arccos arctan arctan2 tanh radians degrees deg2rad rad2deg hypot float64 mean median std var")
	add(pipeline.PyInt, "math.", "floor ceil trunc gcd factorial isqrt")
	add(pipeline.PyBool, "math.", "isinf isfinite isclose")
	add(pipeline.PyBool, "numpy.", "isinf isfinite isclose")
	add(pipeline.PyOther, "numpy.", "abs round floor ceil sign int64 int32 power clip sum min max maximum minimum datetime64")
	add(pipeline.PyOther, "statistics.", "mean median stdev pstdev variance mode")
	add(pipeline.PyOther, "", "decimal.Decimal fractions.Fraction pandas.DateOffset pandas.Period pandas.to_numeric hashlib.md5 hashlib.sha1 hashlib.sha256 builtins.complex builtins.pow builtins.bytes")
	add(pipeline.PyTime, "", "pandas.Timestamp pandas.to_datetime datetime.datetime datetime.datetime.strptime datetime.datetime.fromisoformat datetime.datetime.combine")
	add(pipeline.PyDate, "", "datetime.date datetime.date.fromisoformat")
	add(pipeline.PyDuration, "", "pandas.Timedelta pandas.to_timedelta datetime.timedelta")
	add(pipeline.PyText, "", `re.sub re.escape json.dumps html.escape html.unescape unicodedata.normalize urllib.parse.quote urllib.parse.unquote
		urllib.parse.unquote_plus urllib.parse.urljoin string.capwords textwrap.dedent textwrap.shorten builtins.chr builtins.hex builtins.bin builtins.format
		os.path.join os.path.basename os.path.dirname os.path.normpath`)
	add(pipeline.PyInt, "", "builtins.ord zlib.crc32")
	add(pipeline.PyBool, "builtins.", "callable issubclass")
	return functions
}()

// varyingFunctions give a single value that differs from call to call.
var varyingFunctions = map[string]pipeline.PyTypes{
	"datetime.datetime.now": pipeline.PyTime, "datetime.datetime.today": pipeline.PyTime, "datetime.datetime.utcnow": pipeline.PyTime,
	"pandas.Timestamp.now": pipeline.PyTime, "pandas.Timestamp.today": pipeline.PyTime, "datetime.date.today": pipeline.PyDate,
	"time.time": pipeline.PyFloat, "time.perf_counter": pipeline.PyFloat, "random.random": pipeline.PyFloat, "builtins.input": pipeline.PyText,
	"os.getenv": pipeline.PyOther, "os.environ.get": pipeline.PyOther, "os.path.exists": pipeline.PyBool, "os.path.isfile": pipeline.PyBool, "os.path.isdir": pipeline.PyBool,
	"os.path.expanduser": pipeline.PyText,
}

func (in *interpreter) callLibrary(name string, c *call) value {
	root, rest, _ := strings.Cut(name, ".")
	if kind, ok := in.Pure[name]; ok {
		return in.callDeclared(name, kind, c)
	}
	if _, last := splitDotted(name); fileWriters[last] || root == "shutil" || root == "subprocess" {
		in.noteWritten(c.values()...)
	}
	in.noteUnpacked(name, c)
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
	switch _, last := splitDotted(name); {
	case result != nil:
		return result
	case in.drawsColumns(name, c):
		return &unknown{tame: true}
	case tameLibraries[root] && !changingFunctions[last], root == "builtins" && tameBuiltins[rest], root == "builtins" && rest != "" && rest[0] < 'a':
		return in.callTame(name, c, !drawingLibraries[root])
	}
	return in.callUnknown(name, c)
}

var tameBuiltins = words.Of("open type id hash hasattr getattr sum min max any all sorted abs round int float bool len divmod isinstance repr")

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
	if pyTypes, ok := varyingFunctions[name]; ok {
		in.runUnknown(name)
		return in.fresh(pyTypes)
	}
	pyTypes, ok := pureFunctions[name]
	if !ok {
		return nil
	}
	if slices.ContainsFunc(c.values(), func(v value) bool { return in.asData(v) != nil }) && (strings.HasPrefix(name, "numpy.") || strings.HasPrefix(name, "pandas.")) {
		if words.In(name, "numpy.mean numpy.median numpy.std numpy.var") && len(c.values()) == 1 {
			return in.unmodelled(pipeline.PyFloat)
		}
		return in.newData("", 0) // a list gives an array
	}
	e := in.application(pipeline.Scalar, name, pyTypes, nil, c)
	switch {
	case e == nil:
		return in.unmodelled(pyTypes)
	case pyTypes == pipeline.PyTime && slices.ContainsFunc(e.Args, func(arg *pipeline.Expr) bool { return arg.Value == "now" || arg.Value == "today" }):
		in.runUnknown(name)
		return in.fresh(pyTypes)
	case strings.HasPrefix(name, "pandas.") && pyTypes != pipeline.PyOther && len(e.Positional()) > 0 && !e.Args[0].Literal():
		e.PyTypes |= pipeline.PyNaN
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
		return newParser(in, c)
	case "sqlite3.connect":
		if file, ok := fileName(append(args, scalar.None)[0]); ok && len(args) == 1 && file != ":memory:" {
			return &connection{file}
		}
	case "os.chdir":
		in.facts.movedAway = true
	case "warnings.filterwarnings", "warnings.simplefilter":
		if action, _ := c.firstArgument("action"); !harmlessActions[optionalText(action.value)] {
			in.refuse("the script may turn warnings into errors")
		}
		return in.setting(name, c)
	case "warnings.catch_warnings", "numpy.errstate", "numpy.seterr":
		if c.keyword("record") != nil || len(c.positional)+len(c.spread) > 0 || slices.ContainsFunc(c.keywords, func(arg argument) bool { return !harmlessActions[optionalText(arg.value)] }) {
			in.refuse("the script may record warnings, or turn them into errors")
		}
		in.mayExit() // a test that warns must not move above what silences it
	}
	if !in.plainArguments(c) {
		return nil
	}
	switch name {
	case "re.compile":
		return &data{kind: "pattern", item: scalar.PatternTypes(append(args, scalar.None)[0]), born: in.now()}
	case "re.search", "re.match", "re.fullmatch", "re.findall", "re.finditer", "re.split":
		pattern := &data{kind: "pattern", item: scalar.PatternTypes(append(args, scalar.None)[0]), born: in.now()}
		return in.plainMethod(pattern, strings.TrimPrefix(name, "re."), c)
	case "json.loads", "ast.literal_eval", "collections.Counter", "os.path.splitext", "os.path.split", "builtins.divmod":
		in.mayFail(in.fresh(pipeline.PyOther))
		return in.newData("", 0)
	case "urllib.parse.urlsplit", "urllib.parse.urlparse":
		return in.newData("url", 0)
	case "urllib.parse.parse_qs":
		return &data{kind: "dict", inner: in.newData("list", pipeline.PyText), born: in.now()}
	case "glob.glob", "os.listdir":
		in.runUnknown(name)
		return in.newData("list", pipeline.PyText)
	case "math.isnan", "numpy.isnan":
		if e, ok := append(args, nil)[0].(*pipeline.Expr); ok {
			in.compute("float", pipeline.PyFloat, e)
			return pipeline.Py("isna", pipeline.PyBool, e)
		}
	}
	return nil
}

// harmlessActions are what Python and numpy can do with a warning and go on.
var harmlessActions = words.Of("ignore default always module once warn")

// setting is a call that only changes how the program shows things.
func (in *interpreter) setting(name string, c *call) value {

	if strings.HasPrefix(name, "warnings.") {
		in.mayExit() // a test that warns must not move above what silences it
	}
	e := in.application(pipeline.Scalar, name, pipeline.PyNone, nil, c)
	if e == nil {
		return in.callTame(name, c, false)
	}
	in.effects++
	in.add(&ops.Output{Name: "call", Args: []pipeline.Parameter{{Value: e}}, Callable: true})
	return scalar.None
}
