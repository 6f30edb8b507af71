package plan

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// scope is where an expression stands.
type scope struct {
	*step
	// over is what columns refer to. It is nil where only a single value may stand.
	over *pipeline.Schema
	// free is set in the arguments of outputs and methods, which are evaluated once and never moved.
	// There any function may be called, and a whole table may be passed.
	free bool
}

// cells reads an expression over the first input.
func (s *step) cells(v *value) *pipeline.Expr { return scope{step: s, over: s.in()}.whole(v) }

// varying is cells for an expression that must read a column.
func (s *step) varying(v *value) *pipeline.Expr {
	e := s.cells(v)
	if e.Fixed() {
		v.fail(`expected an expression that reads a column, such as {"col": "price"}`)
	}
	return e
}

// fixed reads one value, or returns nil if v is absent.
func (s *step) fixed(v *value) *pipeline.Expr {
	if v == nil {
		return nil
	}
	return scope{step: s}.whole(v)
}

func (c scope) whole(v *value) *pipeline.Expr {
	e := c.expr(v)
	if e.Size() > MaxExprSize {
		v.fail("an expression may have at most %d parts", MaxExprSize)
	}
	return e
}

// expr reads an expression, and derives what a call of plain values gives.
func (c scope) expr(v *value) *pipeline.Expr {
	e := c.part(v)
	if !c.free {
		deriveSorts(v, e)
	}
	return e
}

func deriveSorts(v *value, e *pipeline.Expr) {
	switch {
	case e.Form == pipeline.Python && len(e.Args) == 1 && slices.Contains([]string{"list", "set", "frozenset", "tuple", "sorted"}, e.Name):
		e.PyTypes = pipeline.PyList
		deriveSorts(v, e.Args[0])
	case e.Form == pipeline.Python || e.Form == pipeline.Scalar:
		e.PyTypes = scalarSorts(v, e)
	}
}

func isCollection(e *pipeline.Expr) bool {
	return e.Form == pipeline.Collection || e.PyTypes == pipeline.PyList
}

func (c scope) part(v *value) *pipeline.Expr {
	switch {
	case v.isArray():
		return c.collection("list", v.items)
	case !v.isObject():
		return pipeline.Const(v.literal())
	}
	var head *value
	for _, member := range v.items {
		if _, ok := forms[member.key]; ok || isFunction(member.key) {
			if head != nil {
				member.fail("an expression has one function, but this has %q too", head.key)
			}
			head = member
		}
	}
	switch {
	case len(v.items) == 0:
		v.fail(`expected an expression, such as {"col": "price"}`)
	case head == nil:
		v.items[0].fail(`unknown function %q; a Python dict is written {"dict": {...}}`, v.items[0].key)
	case isFunction(head.key):
		v.only(head.key, "options")
		return c.call(v, head)
	}
	v.only(append([]string{head.key}, forms[head.key].keys...)...)
	return forms[head.key].read(c, v, head)
}

// isFunction leaves out those that the format spells otherwise.
func isFunction(name string) bool {
	return pipeline.Functions[name] != nil && name != "cast" && name != "store" && name != pipeline.OnRows &&
		name != pipeline.Across
}

// form is an expression that is not a call of pipeline.Functions, by the key that marks it.
type form struct {
	keys []string
	read func(c scope, v, head *value) *pipeline.Expr
}

var forms map[string]form

func init() {
	arguments := []string{"args", "options"}
	forms = map[string]form{
		"col": {nil, func(c scope, v, head *value) *pipeline.Expr { return pipeline.Col(head.cell(c.rows(v))) }},
		"int": {nil, func(_ scope, _, head *value) *pipeline.Expr { return pipeline.Const(head.wideInt()) }},
		"float": {nil, func(_ scope, _, head *value) *pipeline.Expr {
			return pipeline.Const(head.float())
		}},
		"tuple":      {nil, func(c scope, _, head *value) *pipeline.Expr { return c.collection("tuple", head.list()) }},
		"set":        {nil, func(c scope, _, head *value) *pipeline.Expr { return c.collection("set", head.list()) }},
		"dict":       {nil, scope.dict},
		"symbol":     {nil, scope.symbol},
		"result":     {nil, scope.result},
		"values":     {[]string{"of"}, scope.members},
		"call":       {arguments, scope.libraryCall},
		"python":     {arguments, scope.python},
		"apply":      {[]string{"to"}, scope.apply},
		"apply_rows": {[]string{"reduce"}, scope.applyRows},
		"window":     {[]string{"column", "by", "observed", "function", "args", "options"}, scope.window},
		"cells":      {cellsKeys, scope.applyToCells},
		"remote":     {cellsKeys, scope.applyToCells},
		"whole":      {arguments, scope.wholeColumn},
		"unknown": {nil, func(_ scope, _, head *value) *pipeline.Expr {
			return pipeline.New(pipeline.Expr{Form: pipeline.Variable, ID: head.count()})
		}},
	}
}

// rows is the table of an expression that needs one.
func (c scope) rows(v *value) *pipeline.Schema {
	if c.over == nil {
		v.fail("expected a single value, which cannot read columns")
	}
	return c.over
}

func (c scope) single() scope {
	c.over = nil
	return c
}

func (v *value) literal() any {
	number, ok := v.scalar.(json.Number)
	switch {
	case !ok:
		return v.scalar
	case strings.ContainsAny(string(number), ".eE"):
		return v.float()
	}
	return v.wideInt()
}

// digits is a number, which may be given as text so that no JSON library rounds it.
func (v *value) digits() string {
	if number, ok := v.scalar.(json.Number); ok {
		return string(number)
	}
	text, _ := v.scalar.(string)
	return text
}

func (v *value) wideInt() int64 {
	n, err := strconv.ParseInt(v.digits(), 10, 64)
	if err != nil {
		v.fail("expected an integer of at most 64 bits")
	}
	return n
}

var specialFloats = map[string]float64{"nan": math.NaN(), "inf": math.Inf(1), "-inf": math.Inf(-1), "-0": math.Copysign(0, -1)}

func (v *value) float() float64 {
	if special, ok := specialFloats[v.digits()]; ok {
		return special
	}
	number, _ := v.scalar.(json.Number)
	x, err := number.Float64()
	if err != nil {
		v.fail(`expected a number that a float can hold, or "nan", "inf", "-inf" or "-0"`)
	}
	return x
}

func (c scope) collection(kind string, items []*value) *pipeline.Expr {
	var args []*pipeline.Expr
	for _, item := range items {
		args = append(args, c.single().expr(item))
	}
	return display(kind, args)
}

func display(kind string, args []*pipeline.Expr) *pipeline.Expr {
	pyTypes := pipeline.PyOther
	if kind == "list" {
		pyTypes = pipeline.PyList
	}
	return pipeline.New(pipeline.Expr{Form: pipeline.Collection, Name: kind, Args: args, PyTypes: pyTypes})
}

// pairs reads an object, or an array of [key, value].
func (v *value) pairs() (pairs [][2]*value) {
	if !v.isArray() {
		for _, member := range v.members() {
			key := *member
			key.scalar, key.opens, key.items = member.key, 0, nil
			pairs = append(pairs, [2]*value{&key, member})
		}
		return pairs
	}
	for _, item := range v.items {
		if !item.isArray() || len(item.items) != 2 {
			item.fail("expected a pair, as in [key, value]")
		}
		pairs = append(pairs, [2]*value(item.items))
	}
	return pairs
}

func (c scope) dict(_, head *value) *pipeline.Expr {
	var args []*pipeline.Expr
	seen := map[uint64]bool{}
	for _, pair := range head.pairs() {
		key := c.single().expr(pair[0])
		if seen[key.Key()] {
			pair[0].fail("the key is given twice")
		}
		args, seen[key.Key()] = append(args, key, c.single().expr(pair[1])), true
	}
	return display("dict", args)
}

func (scope) symbol(_, head *value) *pipeline.Expr {
	return pipeline.New(pipeline.Expr{Form: pipeline.Symbol, Name: head.libraryName(), PyTypes: pipeline.PyOther})
}

func (c scope) result(_, head *value) *pipeline.Expr {
	other := c.named(head)
	switch _, reduces := other.node.Op.(*ops.Reduce); {
	case reduces:
	case c.free:
		if !slices.Contains(c.inputs, other.exit) {
			c.take(other)
		}
	case other.gives != givesValue:
		head.fail(`%s does not give a single value; use {"values": ..., "of": ...} or a join`, other.spelt())
	}
	return pipeline.New(pipeline.Expr{Form: pipeline.Result, Node: other.exit, PyTypes: other.pyTypes})
}

func (c scope) members(v, head *value) *pipeline.Expr {
	source := c.table(v.need("of")).node
	name := head.cell(source.Schema)
	c.append(&ops.Reduce{Function: "values", Expr: pipeline.Col(name)}, source)
	// The search takes a set with no origin for one of its own proposals.
	return pipeline.MembersOf(source, name).WithOrigin(c.note)
}

// applied completes a call with the arguments and the options of v.
func applied(e pipeline.Expr, args []*value, v *value, read func(*value) *pipeline.Expr) *pipeline.Expr {
	for _, arg := range args {
		e.Args = append(e.Args, read(arg))
	}
	for _, option := range v.get("options").members() {
		if option.key == "inplace" || option.key == "out" {
			option.fail("a step cannot change a table in place")
		}
		e.Args, e.Keywords = append(e.Args, read(option)), append(e.Keywords, option.identifier(option.key))
	}
	return pipeline.New(e)
}

func (c scope) libraryCall(v, head *value) *pipeline.Expr {
	return applied(pipeline.Expr{Form: pipeline.Scalar, Name: head.libraryName()}, v.get("args").list(), v, c.single().part)
}

// pythonArity gives the operands of the Python operations that are not spelt as calls.
var pythonArity = func() map[string]int {
	arity := map[string]int{"if": 3}
	for name := range strings.FieldsSeq("+ - * / // % ** == != < <= > >= in []") {
		arity[name] = 2
	}
	for _, name := range []string{"neg", "not", "is None", "truth", "isna"} {
		arity[name] = 1
	}
	return arity
}()

var pythonBuiltins = strings.Fields(`abs all any ascii bool float format frozenset int isinstance len list max min
	repr reversed round set sorted str sum tuple`)

func isPythonOperation(name string) bool {
	return pythonArity[name] > 0 || slices.Contains(pythonBuiltins, name) || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "@")
}

func (c scope) python(v, head *value) *pipeline.Expr {
	name, args := head.text(), v.need("args").some().list()
	arity := pythonArity[name]
	switch {
	case !isPythonOperation(name):
		head.fail("unknown Python operation %q", name)
	case name[0] == '@':
		arity = 1
		fallthrough
	case name[0] == '.':
		head.identifier(name[1:])
	}
	if arity > 0 {
		v.without("to "+name, "options")
		if len(args) != arity {
			v.get("args").fail("%s takes %s, not %d", name, operands(arity, arity), len(args))
		}
	}
	return applied(pipeline.Expr{Form: pipeline.Python, Name: name}, args, v, c.single().part)
}

func operands(least, most int) string {
	switch {
	case most == 1:
		return "1 operand"
	case least == most:
		return strconv.Itoa(least) + " operands"
	}
	return strconv.Itoa(least) + " to " + strconv.Itoa(most) + " operands"
}

// required gives how many of a function's Params a call must have, where it must have any.
var required = func() map[string]int {
	counts := map[string]int{}
	for count, names := range map[int]string{
		1: `== != < <= > >= & | + - * / // % ** isin fillna astype map replace pandas.cut dt.strftime dt.floor dt.ceil
			numpy.arctan2 numpy.hypot dt.tz_convert dt.tz_localize
			str.contains str.match str.fullmatch str.startswith str.endswith str.removeprefix str.removesuffix
			str.zfill str.ljust str.rjust str.center str.pad str.normalize str.get str.findall str.count str.find str.rfind str.replace`,
		2: "where mask numpy.where str.extract",
	} {
		for name := range strings.FieldsSeq(names) {
			counts[name] = count
		}
	}
	return counts
}()

// positionalOnly lists the functions whose operands are looked up by position.
var positionalOnly = strings.Fields(`== != < <= > >= & | ~ + - * / // % ** isin fillna map where mask numpy.where
	numpy.arctan2 numpy.hypot str.get`)

func (c scope) call(v, head *value) *pipeline.Expr {
	name, args, function := head.key, head.oneOrMore(), pipeline.Functions[head.key]
	table := c.rows(v)
	least, most := 1, 1+len(function.Params)
	if slices.Contains(positionalOnly, name) {
		v.without("to "+name, "options")
		least += required[name]
	}
	switch name {
	case "&", "|":
		most = MaxOperands
	case "~":
		most = 1
	}
	if len(args) < least || len(args) > most {
		head.fail("%s takes %s, not %d", name, operands(least, most), len(args))
	}
	for _, option := range v.get("options").members() {
		switch i := slices.Index(function.Params, option.key); {
		case len(function.Params) == 0:
			option.fail("%s takes no options", name)
		case i < 0:
			option.fail("unknown option of %s; choose from %s", name, strings.Join(function.Params, ", "))
		case i+1 < len(args):
			option.fail("%s is given as an operand too", option.key)
		}
	}
	e := applied(pipeline.Expr{Form: pipeline.Call, Name: name}, args, v, func(arg *value) *pipeline.Expr {
		if arg != args[0] && !function.ColumnArgs {
			return c.single().expr(arg)
		}
		operand := c.expr(arg)
		if isCollection(operand) && (name != "sql.field" || arg == args[0]) {
			arg.fail("expected a column or a single value, not a collection")
		}
		return operand
	})
	for _, param := range function.Params[:required[name]] {
		if e.Arg(param) == nil {
			head.fail("%s needs %s, as an operand or an option", name, param)
		}
	}
	checkOperands(head, e, table)
	return e
}

func checkOperands(head *value, e *pipeline.Expr, table *pipeline.Schema) {
	switch infix := pythonArity[e.Name] == 2 || e.Is("&") || e.Is("|"); {
	case e.Is("sql.constant"):
	case e.Fixed():
		head.fail(`%s must read a column; for single values use {"python": ...} or {"call": ...}`, e.Name)
	case e.Args[0].Fixed() && !infix && !e.IsSQL():
		head.fail("the first operand of %s must read a column", e.Name)
	case e.Is("isin") && e.Args[1].Form == pipeline.Constant:
		head.items[1].fail(`expected a list, or {"values": ..., "of": ...}`)
	case e.Is("fillna") && e.Args[1].IsNull():
		head.items[1].fail("expected a value that is not missing")
	case e.Is("replace") && e.Arg("value") == nil && e.Arg("to_replace").Name != "dict":
		head.fail("replace needs a dict, or the old and the new value")
	case e.Is("map") && e.Args[1].Form != pipeline.Variable && (e.Args[1].Form != pipeline.Collection || e.Args[1].Name != "dict"):
		head.items[1].fail(`expected {"dict": ...}; a function is run by {"apply": ..., "to": ...}`)
	}
	if mask, _, _, ok := e.Choice(); ok {
		checkMask(head, mask, table)
	}
}

// checkMask refuses what pandas would not take for a mask, but for a list of labels.
func checkMask(v *value, mask *pipeline.Expr, table *pipeline.Schema) {
	if mask.Fixed() {
		v.fail("the condition must read a column")
	}
	if t := mask.TypeIn(table); t.Kind != pipeline.Bool && t.Kind != pipeline.Unknown && !t.Guessed {
		v.fail("the condition must be true or false, but its kind is %s", t.Kind)
	}
}

func (c scope) apply(v, head *value) *pipeline.Expr {
	table := c.rows(v)
	cell := c.expr(v.need("to"))
	if cell.Fixed() {
		v.get("to").fail("expected an expression that reads a column")
	}
	f, args := c.function(head, functionUse{Over: "cell", Input: table, Cell: cell})
	return pipeline.New(pipeline.Expr{Form: pipeline.Apply, Func: f, Args: args})
}

func (c scope) applyRows(v, head *value) *pipeline.Expr {
	if c.rows(v).Series {
		v.fail("apply_rows needs a frame, but the input is a Series")
	}
	f, args := c.function(head, functionUse{Over: "rows", Input: c.over})
	f.Flatten = v.get("reduce").flag()
	return pipeline.New(pipeline.Expr{Form: pipeline.Apply, Name: pipeline.Rows, Func: f, Args: args})
}

func (c scope) window(v, head *value) *pipeline.Expr {
	table := c.rows(v)
	if table.Series {
		v.fail("a window needs a frame, but the input is a Series")
	}
	column := v.need("column").column(table)
	e := pipeline.Expr{Form: pipeline.Window, Name: head.text(), Keys: v.need("by").groupKeys(table), Args: []*pipeline.Expr{pipeline.Col(column)}}
	e.Observed = v.observed()
	checkNamedLevels(v.get("by"), e.Keys, table)
	method, aggregate, _ := strings.Cut(e.Name, ".")
	switch {
	case e.Name == "transform":
		v.without("with a function", "args", "options")
		e.Func, _ = c.function(v.need("function"), functionUse{Over: "series", Input: table, Given: []pipeline.Name{column}})
		if e.Func.Result == nil && (e.Func.Table == nil || !e.Func.Table.Schema.Series) {
			v.get("function").fail("the function must have no effects, and return a single value or a Series")
		}
		return pipeline.New(e)
	case method == "transform" && (pipeline.OfGroups.Takes(aggregate) || slices.Contains(pipeline.Windows, aggregate)):
		v.without("to "+e.Name, "args", "options")
	case method == "rolling" && pipeline.OfRolling.Takes(aggregate):
		if !table.UniqueLabels {
			head.fail("a rolling window needs row labels that are known to be unique")
		}
	case slices.Contains(pipeline.Windows, e.Name):
	default:
		head.fail("unknown window %q; choose from %s, transform, transform.AGGREGATE, rolling.AGGREGATE", e.Name, strings.Join(pipeline.Windows, ", "))
	}
	v.without("to "+e.Name, "function")
	v.get("options").without("to a window", "freq", "on", "axis")
	window := applied(e, v.get("args").list(), v, c.single().expr)
	if !pipeline.ListOf(window.Args[1:]...).Literal() {
		v.fail("the arguments of a window must be literals")
	}
	return window
}

func (c scope) wholeColumn(v, head *value) *pipeline.Expr {
	c.rows(v)
	e := applied(pipeline.Expr{Form: pipeline.Whole, Name: head.dotted(head.text())}, v.need("args").some().list(), v, c.expr)
	if e.Args[0].Fixed() {
		head.fail("the first of args must read a column")
	}
	refuseMutation(head)
	return e
}
