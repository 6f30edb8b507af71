// Package stdlib models Python's builtins and standard library for an interp.Host, which asks it about each call
// that its own libraries do not answer. It returns nil for what it does not know.
package stdlib

import (
	"math"
	"slices"
	"strings"

	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// Call calls a builtin, a function of the standard library or a method of a plain value, or returns nil.
func Call(in *interp.Interpreter, callee interp.Value, c *interp.Call) interp.Value {
	return allowingForEmpty(in, callee, c, func() interp.Value { return call(in, callee, c) })
}

func call(in *interp.Interpreter, callee interp.Value, c *interp.Call) (result interp.Value) {
	switch callee := callee.(type) {
	case interp.Library:
		if builtin, ok := strings.CutPrefix(string(callee), "builtins."); ok {
			result = callBuiltin(in, builtin, c)
		}
		if result == nil {
			result = callStandard(in, string(callee), c)
		}
		if result == nil {
			result = callPure(in, string(callee), c)
		}
	case *interp.Method:
		switch receiver := callee.Receiver.(type) {
		case *parser:
			return receiver.call(in, callee.Name, c)
		case *ini:
			return receiver.call(in, callee.Name, c)
		case interp.FilePath:
			return pathMethod(in, receiver, callee.Name, c)
		case *interp.List:
			return listMethod(in, receiver, callee.Name, c)
		case *interp.Dict:
			return dictMethod(in, receiver, callee.Name, c)
		case *pipeline.Expr, *interp.Data:
			return plainMethod(in, receiver, callee.Name, c)
		}
	}
	return result
}

// Expose lets other code see one of this package's objects, and with changes also change it.
func Expose(o interp.Object, changes bool) {
	if p, ok := o.(*parser); ok {
		p.open = p.open || changes
	}
}

// Constant is the value of a dotted name that never changes, or nil.
func Constant(dotted string) interp.Value {
	if constant, ok := libraryConstants[dotted]; ok {
		return pipeline.Const(constant)
	}
	return nil
}

var libraryConstants = map[string]any{
	"math.nan": math.NaN(), "math.inf": math.Inf(1), "math.pi": math.Pi, "math.e": math.E,
	"os.sep": "/", "os.path.sep": "/", "os.pardir": "..", "os.curdir": ".",
}

// pureFunctions gives the result of library functions of scalars that have no effects.
var pureFunctions = words.Table(map[pipeline.PyTypes]string{
	pipeline.PyFloat: `math.sqrt math.log math.log2 math.log10 math.log1p math.exp math.sin math.cos math.tan math.asin math.acos
		math.atan math.atan2 math.sinh math.cosh math.tanh math.radians math.degrees math.pow math.hypot math.fabs math.fsum
		math.fmod math.copysign math.erf`,
	pipeline.PyInt: `math.floor math.ceil math.trunc math.gcd math.factorial math.isqrt math.comb builtins.ord zlib.crc32
		zlib.adler32 bisect.bisect bisect.bisect_left bisect.bisect_right calendar.weekday`,
	pipeline.PyBool: `math.isinf math.isfinite math.isclose builtins.callable builtins.issubclass calendar.isleap
		fnmatch.fnmatch fnmatch.fnmatchcase`,
	pipeline.PyOther: `statistics.mean statistics.median statistics.stdev statistics.pstdev statistics.variance statistics.mode
		decimal.Decimal fractions.Fraction hashlib.md5 hashlib.sha1 hashlib.sha256 builtins.complex builtins.pow builtins.bytes
		hashlib.sha512 hashlib.blake2b base64.b64encode base64.b64decode base64.urlsafe_b64encode base64.urlsafe_b64decode
		uuid.UUID uuid.uuid3 uuid.uuid5 ipaddress.ip_address ipaddress.ip_network ipaddress.IPv4Address
		ipaddress.IPv4Network difflib.SequenceMatcher zoneinfo.ZoneInfo dateutil.relativedelta.relativedelta
		dateutil.parser.parse dateutil.parser.isoparse`,
	pipeline.PyTime:     "datetime.datetime datetime.datetime.strptime datetime.datetime.fromisoformat datetime.datetime.combine",
	pipeline.PyDate:     "datetime.date datetime.date.fromisoformat",
	pipeline.PyDuration: "datetime.timedelta",
	pipeline.PyText: `re.sub re.escape json.dumps html.escape html.unescape unicodedata.normalize urllib.parse.quote urllib.parse.unquote
		urllib.parse.unquote_plus urllib.parse.urljoin string.capwords textwrap.dedent textwrap.shorten builtins.chr builtins.hex
		builtins.bin builtins.format os.path.join os.path.basename os.path.dirname os.path.normpath`,
})

// varyingFunctions give a single value that differs from call to call.
var varyingFunctions = map[string]pipeline.PyTypes{
	"datetime.datetime.now": pipeline.PyTime, "datetime.datetime.today": pipeline.PyTime, "datetime.datetime.utcnow": pipeline.PyTime,
	"datetime.date.today": pipeline.PyDate,
	"time.time":           pipeline.PyFloat, "time.perf_counter": pipeline.PyFloat, "random.random": pipeline.PyFloat, "builtins.input": pipeline.PyText,
	"os.getenv": pipeline.PyOther, "os.environ.get": pipeline.PyOther, "os.path.exists": pipeline.PyBool, "os.path.isfile": pipeline.PyBool, "os.path.isdir": pipeline.PyBool,
	"os.path.expanduser": pipeline.PyText,
}

// callPure calls a function of plain values that has no effects on tables, or returns nil.
func callPure(in *interp.Interpreter, name string, c *interp.Call) interp.Value {
	if !in.PlainArguments(c) {
		return nil
	}
	if pyTypes, ok := varyingFunctions[name]; ok {
		in.RunUnknown(name)
		return in.Fresh(pyTypes)
	}
	if args := c.Values(); name == "re.sub" && len(args) == 3 && len(c.Positional) == 3 {
		pattern, replacement, text := interp.OptionalText(args[0]), args[1], interp.OptionalText(args[2])
		if with, known := interp.ConstantText(replacement); known && pattern != "" && text != "" {
			if folded, ok := scalar.Substitute(pattern, with, text); ok {
				return pipeline.Const(folded)
			}
		}
	}
	if pyTypes, ok := pureFunctions[name]; ok {
		return ApplyPure(in, name, pyTypes, c)
	}
	return nil
}

// ApplyPure is the result of a library's function of plain values that has no effects.
func ApplyPure(in *interp.Interpreter, name string, pyTypes pipeline.PyTypes, c *interp.Call) *pipeline.Expr {
	e := in.Application(pipeline.Scalar, name, pyTypes, nil, c)
	switch {
	case e == nil:
		return in.Unmodelled(pyTypes)
	case pyTypes == pipeline.PyTime && slices.ContainsFunc(e.Args, func(arg *pipeline.Expr) bool { return arg.Value == "now" || arg.Value == "today" }):
		in.RunUnknown(name)
		return in.Fresh(pyTypes)
	}
	in.MayFail(e)
	return e
}

// IsNaN is math.isnan of a single value, or nil.
func IsNaN(in *interp.Interpreter, c *interp.Call) interp.Value {
	e, ok := c.First().(*pipeline.Expr)
	if !ok {
		return nil
	}
	in.Compute("float", pipeline.PyFloat, e)
	return pipeline.Py("isna", pipeline.PyBool, e)
}

// callStandard covers paths, patterns, JSON and the like, or returns nil.
func callStandard(in *interp.Interpreter, name string, c *interp.Call) interp.Value {
	args := c.Values()
	if result := pathFunction(in, name, c); result != nil {
		return result
	}
	if result := runTimeValue(in, name, c); result != nil {
		return result
	}
	switch name {
	case "functools.partial":
		if len(c.Positional) > 0 && len(c.Spread) == 0 {
			return &interp.BoundFunction{Function: args[0], Args: c.Positional[1:], Keywords: c.Keywords}
		}
	case "functools.reduce":
		return reduce(in, c)
	case "tqdm.tqdm", "tqdm.auto.tqdm", "tqdm.notebook.tqdm":
		if len(args) > 0 && interp.IsContainer(args[0]) {
			in.RunUnknown(name)
			return args[0]
		}
	case "copy.copy", "copy.deepcopy":
		if l, ok := append(args, nil)[0].(*interp.List); ok && in.LiteralList(l) && !slices.ContainsFunc(in.Parts(l), interp.IsContainer) {
			return in.ListFrom(l.Kind, l)
		}
	case "types.SimpleNamespace":
		if len(c.Positional)+len(c.Spread) == 0 {
			return in.Namespace(c.Keywords)
		}
	case "argparse.ArgumentParser":
		return newParser(in, c)
	case "configparser.ConfigParser":
		return newIni(in, c)
	case "contextlib.closing":
		if connection, ok := c.First().(*interp.Connection); ok && len(args) == 1 && connection.Server == nil {
			return connection
		}
	case "sqlite3.connect":
		if file, ok := interp.FileName(append(args, scalar.None)[0]); ok && len(args) == 1 && file != ":memory:" {
			return &interp.Connection{Path: file}
		}
	}
	if !in.PlainArguments(c) {
		return nil
	}
	switch name {
	case "re.compile":
		return &interp.Data{Kind: "pattern", Item: scalar.PatternTypes(append(args, scalar.None)[0]), Born: in.Now()}
	case "re.search", "re.match", "re.fullmatch", "re.findall", "re.finditer", "re.split":
		pattern := &interp.Data{Kind: "pattern", Item: scalar.PatternTypes(append(args, scalar.None)[0]), Born: in.Now()}
		return plainMethod(in, pattern, strings.TrimPrefix(name, "re."), c)
	case "json.loads", "ast.literal_eval", "collections.Counter", "os.path.splitext", "os.path.split", "builtins.divmod",
		"builtins.str.maketrans", "calendar.monthrange":
		in.MayFail(in.Fresh(pipeline.PyOther))
		return in.NewData("", 0)
	case "difflib.get_close_matches":
		in.MayFail(in.Fresh(pipeline.PyOther))
		return in.NewData("list", 0)
	case "urllib.parse.urlsplit", "urllib.parse.urlparse":
		return in.NewData("url", 0)
	case "urllib.parse.parse_qs":
		return &interp.Data{Kind: "dict", Inner: in.NewData("list", pipeline.PyText), Born: in.Now()}
	case "glob.glob", "os.listdir":
		in.RunUnknown(name)
		if name == "os.listdir" {
			return in.Listing("*", pipeline.PyText)
		}
		pattern, _ := interp.FileName(c.First())
		if c.Keyword("root_dir") != nil || c.Keyword("dir_fd") != nil {
			pattern = ""
		}
		return in.Listing(pattern, pipeline.PyText)
	case "math.isnan":
		return IsNaN(in, c)
	}
	return nil
}

// reduce is functools.reduce, or nil.
func reduce(in *interp.Interpreter, c *interp.Call) interp.Value {
	args := c.Values()
	if len(c.Positional) != len(args) || len(args) < 2 || len(args) > 3 {
		return nil
	}
	over := in.Iterate(args[1])
	var total *interp.Cell
	switch {
	case len(args) == 3:
		total = in.NewCell(args[2])
	case over.Known && len(over.Values) > 0:
		total, over = in.NewCell(over.Values[0]), &interp.Sequence{Values: over.Values[1:], Known: true}
	default:
		over.Finish()
		return nil
	}
	in.Loop(over, func(item interp.Value) bool {
		in.Set(total, in.Invoke(args[0], interp.CallWith(in.Resolve(in.Get(total)), item)))
		return true
	}, func() bool { return true })
	return in.Resolve(total.Value)
}
