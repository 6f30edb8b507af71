package bind

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/sql/builtin"
	"magicpush/frontend/sql/rel"
	"magicpush/frontend/sql/syntax"
	"magicpush/frontend/sql/udf"
)

// function is what CREATE FUNCTION declares.
type function struct {
	name       string
	parameters []parameter
	returns    rel.Type
	// columns are those of RETURNS TABLE or SETOF.
	columns []*rel.Column
	strict  bool
	// It has a routine, or else a body in SQL.
	routine *rel.Routine
	body    syntax.Node
	running bool
}

type parameter struct {
	name string
	// t is Rows for a table, and for the state of an aggregate that is any Python object.
	t        rel.Type
	table    bool
	fallback syntax.Node
}

func declaredType(typeName syntax.Node) rel.Type {
	if name := lastName(typeName, "names"); name == "internal" || name == "record" {
		return rel.Of(rel.Rows)
	}
	return unmodified(typeName)
}

// unmodified is a type without its precision and scale, which PostgreSQL ignores in a function's declaration.
func unmodified(typeName syntax.Node) rel.Type { return rel.Of(typeOf(typeName).Kind) }

func (f *function) declare(parameters []syntax.Node) {
	for _, p := range parameters {
		t := declaredType(p.Get("argType"))
		switch p.Text("mode") {
		case "FUNC_PARAM_TABLE":
			f.columns = append(f.columns, &rel.Column{Name: p.Text("name"), Type: unmodified(p.Get("argType"))})
		case "FUNC_PARAM_DEFAULT", "FUNC_PARAM_IN":
			f.parameters = append(f.parameters, parameter{p.Text("name"), t, p.Get("argType").Flag("setof"),
				p.Get("defexpr")})
		default:
			p.Get("argType").Refuse("an OUT or VARIADIC parameter")
		}
	}
}

func (b *Binder) createFunction(n syntax.Node) {
	n.RefuseFields("is_procedure", "a procedure")
	f := &function{name: lastName(n, "funcname")}
	if b.functions[f.name] != nil && !n.Flag("replace") || b.aggregates[f.name] != nil {
		n.Fail("function %q already exists, and overloads are not supported", f.name)
	}
	if f.declare(n.List("parameters")); !n.Has("returnType") {
		n.Fail("function result type must be specified")
	}
	if f.returns = declaredType(n.Get("returnType")); n.Get("returnType").Flag("setof") && f.columns == nil {
		f.columns = []*rel.Column{{Name: f.name, Type: unmodified(n.Get("returnType"))}}
	}
	options, settings := map[string]syntax.Node{}, []syntax.Node(nil)
	for _, option := range n.List("options") {
		if options[option.Text("defname")] = option; option.Text("defname") == "set" {
			settings = append(settings, option.Get("arg"))
		}
	}
	f.strict = options["strict"].Get("arg").Flag("boolval")
	language, as := strings.ToLower(options["language"].Get("arg").Text("sval")), options["as"]
	volatility, texts := options["volatility"].Get("arg").Text("sval"), as.Names("arg")
	immutable := volatility == "immutable" || volatility == "stable"
	switch {
	case options["window"].Kind != "" || settings != nil && language != "remote":
		n.Refuse("WINDOW or SET for this function")
	case n.Get("sql_body").Kind == "ReturnStmt" && (language == "" || language == "sql"):
		f.body = n.Get("sql_body")
	case n.Has("sql_body") && (language == "" || language == "sql"):
		for _, block := range n.Get("sql_body").List("items") {
			if body := block.List("items"); len(body) == 1 {
				f.body = body[0]
			}
		}
		if f.body.Kind != "SelectStmt" && f.body.Kind != "ReturnStmt" {
			n.Fail("the body of a SQL function must be one SELECT")
		}
	case texts == nil:
		n.Fail("the function needs a body, after AS or RETURN")
	case language == "sql":
		body := syntax.Parse(texts[0], as.PosOf(texts[0]))
		if len(body) != 1 || body[0].Kind != "SelectStmt" {
			as.Fail("the body of a SQL function must be one SELECT")
		}
		f.body = body[0]
	case language == "python" || language == "plpython3u":
		f.routine = b.python(f, as)
		f.routine.Immutable = immutable
	case language == "remote" && f.columns == nil:
		f.routine = server(as, settings).Routine(f.name, immutable)
		f.routine.Immutable = immutable
	default:
		n.Fail("the LANGUAGE must be sql, python or, for a function of single values, remote")
	}
	b.define("function "+f.name, n, nil)
	b.functions[f.name] = f
}

func (b *Binder) python(f *function, as syntax.Node) *rel.Routine {
	texts := as.Names("arg")
	if len(texts) == 1 {
		return b.names.Body(f.name, rel.Map(f.parameters, func(p parameter) string {
			return p.name
		}), texts[0], as.PosOf(texts[0]))
	}
	path := texts[0]
	if !filepath.IsAbs(path) {
		path = filepath.Join(b.Finder.Folder, path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		as.Fail("%v", err)
	}
	routine, err := udf.FromModule(f.name, path, data, texts[1])
	if err != nil {
		as.Fail("%v", err)
	}
	return routine
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// server reads the URL and the settings of a remote function. No message repeats them, as one may hold a credential.
func server(as syntax.Node, settings []syntax.Node) udf.Server {
	s := udf.Server{URL: as.Names("arg")[0], Timeout: 30, Retries: 3, Batch: 500, InFlight: 4}
	address, err := url.Parse(s.URL)
	switch variable, named := strings.CutPrefix(s.URL, "$"); {
	case named && variableName.MatchString(variable):
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		as.Fail("expected a URL that starts with http:// or https://, or '$NAME' for a variable that holds one")
	case address.User != nil || address.RawQuery != "" || address.Fragment != "":
		as.Fail("a URL with a user or a query may hold a credential: " +
			"put it in an environment variable, and write '$NAME'")
	}
	for _, setting := range settings {
		value := append(setting.List("args"), setting)[0]
		written := value.Get("sval").Text("sval") + value.Get("fval").Text("fval")
		if value.Has("ival") {
			written = strconv.Itoa(value.Get("ival").Int("ival"))
		}
		number := func(least, most float64) float64 {
			found, err := strconv.ParseFloat(written, 64)
			if err != nil || !(found >= least && found <= most) {
				value.Fail("%s takes a number from %v to %v", setting.Text("name"), least, most)
			}
			return found
		}
		switch setting.Text("name") {
		case "timeout":
			s.Timeout = number(0.001, 86400)
		case "retries":
			s.Retries = int(number(0, 20))
		case "batch_size":
			s.Batch = int(number(1, 100000))
		case "in_flight":
			s.InFlight = int(number(1, 256))
		case "token":
			variable, named := strings.CutPrefix(written, "$")
			if s.TokenVariable = variable; !named || !variableName.MatchString(variable) {
				value.Fail("a token cannot stand in a query: put it in an environment variable, and write '$NAME'")
			}
		default:
			value.Fail("a remote function can SET timeout, retries, batch_size, in_flight and token")
		}
	}
	return s
}

// arguments binds those of a call, in the order of the parameters. One that is a table is nil, and in the map.
func (b *Binder) arguments(f *function, call syntax.Node, s *scope) ([]*rel.Expr, map[string]*rel.Node) {
	b.use("function " + f.name)
	given := make([]syntax.Node, len(f.parameters))
	for i, arg := range call.List("args") {
		if arg.Kind == "NamedArgExpr" {
			i, arg = slices.IndexFunc(f.parameters, func(p parameter) bool {
				return p.name == arg.Text("name")
			}), arg.Get("arg")
		}
		if i < 0 || i >= len(given) || given[i].Kind != "" {
			arg.Fail("%s has no parameter for this argument", f.name)
		}
		given[i] = arg
	}
	args, tables := make([]*rel.Expr, len(given)), map[string]*rel.Node{}
	for i, p := range f.parameters {
		switch arg := given[i]; {
		case arg.Kind == "" && p.fallback.Kind == "":
			call.Fail("%s takes %d arguments", f.name, len(given))
		case arg.Kind == "":
			args[i] = b.expr(p.fallback, nil)
		case p.table && arg.Text("subLinkType") == "EXPR_SUBLINK":
			tables[p.name] = b.query(arg.Get("subselect"), s)
		case p.table && len(arg.Names("fields")) == 1:
			tables[p.name] = b.named(arg.Names("fields")[0], arg, s)
		case p.table:
			arg.Fail("expected the name of a table, or a query in parentheses")
		default:
			args[i] = b.expr(arg, s)
		}
		if t := p.t; args[i] != nil {
			if f.routine == nil && builtin.Converts(args[i].Type.Kind, t.Kind) {
				t = builtin.Assign(args[i], t.Kind).Type // it keeps its decimals
				args[i] = builtin.Assign(args[i], t.Kind)
			}
			args[i] = assigned(call, f.name, i, args[i], t)
		}
	}
	return args, tables
}

// maxInlined bounds the calls of SQL functions, each of which may make several others.
const maxInlined = 10_000

// inline binds the body of a SQL function, in a scope that has only its parameters.
func (b *Binder) inline(f *function, at syntax.Node, args []*rel.Expr, tables map[string]*rel.Node, bind func(*scope)) {
	if b.inlined++; f.running || b.inlined > maxInlined {
		at.Refuse("a function that calls itself, or makes this many calls,")
	}
	s := &scope{arguments: args, tables: tables}
	for i, p := range f.parameters {
		if !p.table {
			s.fields = append(s.fields, field{table: f.name, name: p.name, expr: args[i]})
		}
	}
	f.running = true
	bind(s)
	f.running = false
}

// allKnown is the test that a STRICT function makes of its arguments.
func (f *function) allKnown(args []*rel.Expr) *rel.Expr {
	test := rel.True
	for _, arg := range args {
		if f.strict && arg != nil && (arg.Op != rel.Constant || arg.IsNull()) {
			test = rel.All(test, rel.Known(arg))
		}
	}
	return test
}

func (b *Binder) routineCall(f *function, t rel.Type, args []*rel.Expr, at syntax.Node) *rel.Expr {
	if slices.Contains(args, nil) || f.columns == nil && t.Kind == rel.Rows {
		at.Fail("%s must return a table to take one, and a SQL type to be called here", f.name)
	}
	call := &rel.Expr{Op: rel.Call, Type: t, Args: args, Routine: f.routine, At: at.Pos()}
	if !f.routine.Immutable {
		b.sites++
		call.Site = b.sites
	}
	return call
}

func (b *Binder) callOwn(f *function, call syntax.Node, s *scope) (result *rel.Expr) {
	args, tables := b.arguments(f, call, s)
	if f.routine != nil {
		return onlyIf(f.allKnown(args), b.routineCall(f, f.returns, args, call))
	}
	b.inline(f, call, args, tables, func(inner *scope) {
		targets := f.body.List("targetList")
		clauses := strings.Fields("fromClause whereClause withClause limitCount limitOffset groupClause havingClause")
		plain := len(targets) == 1 && !slices.ContainsFunc(clauses, f.body.Has)
		if value := f.body.Get("returnval"); plain || f.body.Kind == "ReturnStmt" {
			if plain {
				value = targets[0].Get("val")
			}
			result = b.expr(value, inner)
			if inner.aggregates {
				value.Refuse("an aggregate without FROM in a function")
			}
			return
		}
		forbid(call, "the arguments of a function that has a query",
			slices.DeleteFunc(slices.Clone(args), func(e *rel.Expr) bool { return e == nil })...)
		result = scalar(firstRow(b.query(f.body, inner)), f.body)
	})
	return onlyIf(f.allKnown(args), returned(f.body, result, f.returns))
}

// firstRow is what a function's query gives for its value.
func firstRow(query *rel.Node) *rel.Node {
	input := query.Inputs[0]
	if input.Operator == rel.Sort {
		input = input.With(input.Inputs, input.Exprs)
	} else {
		input = input.Then(rel.Sort, nil, nil)
		input.Count = rel.Unlimited
	}
	if input.Count != 0 {
		input.Count = 1
	}
	return query.With([]*rel.Node{input}, query.Exprs)
}

// returned casts a result of a SQL function as an assignment does.
func returned(at syntax.Node, e *rel.Expr, t rel.Type) *rel.Expr {
	defer located(at)
	from := e.Type.Kind
	if !builtin.Converts(from, t.Kind) && !builtin.Converts(t.Kind, from) && t.Kind != rel.Text {
		at.Fail("the function is declared to return %s, but gives %s", t.Kind, from)
	}
	return builtin.Assign(e, t.Kind)
}

func (b *Binder) callOwnTable(f *function, call syntax.Node, s *scope) (table *rel.Node) {
	args, tables := b.arguments(f, call, s)
	values := slices.DeleteFunc(slices.Clone(args), func(e *rel.Expr) bool { return e == nil })
	forbid(call, "FROM", values...)
	switch {
	case f.routine == nil:
		b.inline(f, call, args, tables, func(inner *scope) { table = b.untyped(f.body, inner) })
		if len(table.Exprs) != len(f.columns) {
			f.body.Fail("the function declares %d columns, but gives %d", len(f.columns), len(table.Exprs))
		}
		exprs := make([]*rel.Expr, len(f.columns))
		for i, column := range f.columns {
			exprs[i] = returned(f.body, table.Exprs[i], column.Type)
		}
		return project(table.Inputs[0].Where(f.allKnown(args)), exprs, namesOf(f.columns))
	case len(tables) > 0:
		return pipe(f, call, args, tables)
	}
	rows := onlyIf(f.allKnown(args), b.routineCall(f, rel.Of(rel.Rows), args, call))
	return rel.Unit(call.Pos()).Then(rel.Expand, rel.Fresh(f.columns), []*rel.Expr{rows})
}

// pipe is a call of a Python function that takes a table.
func pipe(f *function, call syntax.Node, args []*rel.Expr, tables map[string]*rel.Node) *rel.Node {
	var table *rel.Node
	written := make([]string, len(args))
	for i, arg := range args {
		switch {
		case arg == nil && len(tables) == 1 && len(tables[f.parameters[i].name].Free()) == 0:
			table, written[i] = distinctlyNamed(tables[f.parameters[i].name], call), "table"
		case arg == nil:
			call.Refuse("a Python function of several tables, or of one that depends on an outer query,")
		default:
			written[i] = udf.Literal(plainValue(arg, call))
		}
	}
	routine := *f.routine
	if len(args) > 1 {
		routine.Source = fmt.Sprintf("lambda table: %s(%s)", routine.Source, strings.Join(written, ", "))
	}
	piped := table.Then(rel.Pipe, rel.Fresh(f.columns), nil)
	piped.Routine, piped.At = &routine, call.Pos()
	return piped
}

// plainValue is the value of a constant that Python can spell.
func plainValue(e *rel.Expr, at syntax.Node) any {
	if e.Type.Kind == rel.Numeric && !e.Type.Whole() {
		e = builtin.Cast(e, rel.Of(rel.Float))
	}
	if e.Op != rel.Constant || e.Value != nil && udf.Literal(e.Value) == udf.Literal(nil) {
		at.Fail("expected a constant that is a number, a text or a boolean")
	}
	return e.Value
}

func (b *Binder) createAggregate(n syntax.Node) {
	declared := &function{name: lastName(n, "defnames")}
	if b.functions[declared.name] != nil || b.aggregates[declared.name] != nil && !n.Flag("replace") {
		n.Fail("function %q already exists, and overloads are not supported", declared.name)
	}
	if args := n.List("args"); len(args) != 2 || args[1].Int("ival") != -1 {
		n.Refuse("this form of CREATE AGGREGATE")
	}
	declared.declare(n.List("args")[0].List("items"))
	fold := &udf.Fold{Name: declared.name, Takes: rel.Map(declared.parameters, func(p parameter) rel.Type {
		return p.t
	})}
	python := func(option syntax.Node, parameters int) *function {
		f := b.functions[append(option.Get("arg").Names("names"), option.Get("arg").Text("sval"))[0]]
		if f == nil || f.routine == nil || f.routine.Remote || f.columns != nil || len(f.parameters) != parameters {
			option.Fail("%s must name a Python function of %d arguments that this file creates", option.Text("defname"),
				parameters)
		}
		b.use("function " + f.name)
		return f
	}
	var state rel.Type
	initial := rel.Null(rel.Type{})
	for _, option := range n.List("definition") {
		switch arg := option.Get("arg"); option.Text("defname") {
		case "sfunc":
			step := python(option, len(fold.Takes)+1)
			fold.Step, fold.StrictStep = step.routine, step.strict
		case "finalfunc":
			final := python(option, 1)
			fold.Final, fold.StrictFinal, fold.Returns = final.routine, final.strict, final.returns
		case "stype":
			state = declaredType(arg)
		case "initcond":
			written := arg.Text("sval") + arg.Text("fval")
			if arg.Kind == "Integer" {
				written = strconv.Itoa(arg.Int("ival"))
			}
			initial = rel.Const(written, rel.Type{})
		default:
			option.Refuse("the option " + option.Text("defname"))
		}
	}
	if fold.Final == nil {
		fold.Returns = state
	}
	if fold.Step == nil || state.Kind == rel.Unknown || fold.Returns.Kind == rel.Rows {
		n.Fail("an aggregate needs SFUNC and STYPE, and a FINALFUNC if its state is internal")
	}
	fold.Initial = plainValue(builtin.Cast(initial, state), n)
	b.define("function "+fold.Name, n, b.using)
	b.aggregates[fold.Name] = fold
}
