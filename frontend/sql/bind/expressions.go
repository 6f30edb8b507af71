package bind

import (
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/sql/builtin"
	"magicpush/frontend/sql/rel"
	"magicpush/frontend/sql/syntax"
)

// located is deferred, and gives a failure of package builtin the place of a node.
func located(n syntax.Node) {
	switch cause := recover().(type) {
	case nil:
	case builtin.Failure:
		n.Fail("%s", string(cause))
	default:
		panic(cause)
	}
}

// maxExprSize bounds an expression with its shared parts written out, as BETWEEN and functions repeat them.
const maxExprSize = 20_000

func (b *Binder) expr(n syntax.Node, s *scope) *rel.Expr {
	defer located(n)
	e := b.meaning(n, s)
	if e.At.Line == 0 && len(e.Args) > 0 {
		e.At = n.Pos()
	}
	if size := 0; e.Has(func(*rel.Expr) bool { size++; return size > maxExprSize }) {
		n.Fail("the expression is too large")
	}
	return e
}

func (b *Binder) exprs(nodes []syntax.Node, s *scope) []*rel.Expr {
	return rel.Map(nodes, func(n syntax.Node) *rel.Expr { return b.expr(n, s) })
}

func (b *Binder) condition(n syntax.Node, s *scope, where string) *rel.Expr {
	defer located(n)
	return builtin.Condition(b.expr(n, s), where)
}

// forbid rejects aggregates and window functions in a clause.
func forbid(at syntax.Node, clause string, exprs ...*rel.Expr) {
	for _, e := range exprs {
		if e.HasOp(rel.Aggregation) {
			at.Fail("aggregate functions are not allowed in %s", clause)
		}
		if e.HasOp(rel.WindowCall) {
			at.Fail("window functions are not allowed in %s", clause)
		}
	}
}

var foreignExpressions = map[string]string{
	"A_ArrayExpr": "an array", "A_Indirection": "a subscript or a field", "RowExpr": "a row as a value",
	"GroupingFunc": "GROUPING", "GroupingSet": "ROLLUP, CUBE or GROUPING SETS", "NamedArgExpr": "a named argument here",
}

func (b *Binder) meaning(n syntax.Node, s *scope) *rel.Expr {
	switch n.Kind {
	case "A_Const":
		return constant(n)
	case "ColumnRef":
		return s.column(n)
	case "ParamRef":
		for level := s; level != nil; level = level.outer {
			if number := n.Int("number"); number >= 1 && number <= len(level.arguments) &&
				level.arguments[number-1] != nil {
				return level.arguments[number-1]
			}
		}
		n.Fail("there is no parameter $%d", n.Int("number"))
	case "A_Expr":
		return b.operation(n, s)
	case "BoolExpr":
		word := strings.TrimSuffix(n.Text("boolop"), "_EXPR")
		tests := rel.Map(n.List("args"), func(arg syntax.Node) *rel.Expr { return b.condition(arg, s, word) })
		if word == "NOT" {
			return rel.Negate(tests[0])
		}
		return map[string]func(...*rel.Expr) *rel.Expr{"AND": rel.All, "OR": rel.Either}[word](tests...)
	case "NullTest":
		return negatedIf(n.Text("nulltesttype") != "IS_NULL",
			rel.Test(rel.IsNull, builtin.Storable(b.expr(n.Get("arg"), s))))
	case "BooleanTest":
		kind, test := n.Text("booltesttype"), b.condition(n.Get("arg"), s, "IS")
		op := rel.IsTrue
		if strings.HasSuffix(kind, "UNKNOWN") {
			op = rel.IsNull
		}
		return negatedIf(strings.Contains(kind, "_NOT_"),
			rel.Test(op, negatedIf(strings.HasSuffix(kind, "FALSE"), test)))
	case "CaseExpr":
		return b.cases(n, s)
	case "CoalesceExpr":
		return builtin.Coalesce(b.exprs(n.List("args"), s)...)
	case "MinMaxExpr":
		return builtin.Extreme(strings.ToLower(strings.TrimPrefix(n.Text("op"), "IS_")), b.exprs(n.List("args"), s)...)
	case "TypeCast":
		return b.cast(b.expr(n.Get("arg"), s), n.Get("typeName"))
	case "CollateClause":
		if names := n.Names("collname"); !slices.Contains([]string{"C", "POSIX"}, names[len(names)-1]) {
			n.Refuse(`a collation other than "C"`)
		}
		return b.expr(n.Get("arg"), s)
	case "SQLValueFunction":
		switch n.Text("op") {
		case "SVFOP_CURRENT_DATE":
			return builtin.Cast(builtin.Now(), rel.Of(rel.Date))
		case "SVFOP_CURRENT_TIMESTAMP", "SVFOP_LOCALTIMESTAMP":
			return builtin.Now()
		}
	case "FuncCall":
		return b.call(n, s)
	case "SubLink":
		return b.subquery(n, s)
	}
	if what := foreignExpressions[n.Kind]; what != "" {
		n.Refuse(what)
	}
	n.Refuse("this expression")
	return nil
}

func negatedIf(negated bool, test *rel.Expr) *rel.Expr {
	if negated {
		return rel.Negate(test)
	}
	return test
}

func constant(n syntax.Node) *rel.Expr {
	switch {
	case n.Has("ival"):
		return builtin.Number(strconv.Itoa(n.Get("ival").Int("ival")))
	case n.Has("fval"):
		return builtin.Number(n.Get("fval").Text("fval"))
	case n.Has("boolval"):
		return rel.Const(n.Get("boolval").Flag("boolval"), rel.Of(rel.Bool))
	case n.Has("sval"):
		return rel.Const(n.Get("sval").Text("sval"), rel.Type{})
	case n.Has("bsval"):
		n.Refuse("a bit string")
	}
	return rel.Null(rel.Type{})
}

// row binds the items of (a, b), or a single value.
func (b *Binder) row(n syntax.Node, s *scope) []*rel.Expr {
	if n.Kind == "RowExpr" {
		return b.exprs(n.List("args"), s)
	}
	return []*rel.Expr{b.expr(n, s)}
}

// rowsOrdered compares two rows by their first items that differ.
func rowsOrdered(at syntax.Node, operator string, a, b []*rel.Expr) *rel.Expr {
	if len(a) != len(b) || len(a) == 0 {
		at.Fail("unequal number of entries in row expressions")
	}
	if len(a) == 1 {
		return builtin.Operator(operator, a[0], b[0])
	}
	tied := rel.All(builtin.Operator("=", a[0], b[0]), rowsOrdered(at, operator, a[1:], b[1:]))
	return rel.Either(builtin.Operator(operator[:1], a[0], b[0]), tied)
}

// rowsEqual compares two rows item by item.
func rowsEqual(at syntax.Node, a, b []*rel.Expr) *rel.Expr {
	if len(a) != len(b) {
		at.Fail("unequal number of entries in row expressions")
	}
	tests := make([]*rel.Expr, len(a))
	for i := range a {
		tests[i] = builtin.Operator("=", a[i], b[i])
	}
	return rel.All(tests...)
}

func lastName(n syntax.Node, list string) string {
	names := n.Names(list)
	if len(names) > 1 && names[0] != "pg_catalog" {
		n.Refuse("a name with a schema")
	}
	return names[len(names)-1]
}

func (b *Binder) operation(n syntax.Node, s *scope) *rel.Expr {
	kind, name, lexpr, rexpr := n.Text("kind"), lastName(n, "name"), n.Get("lexpr"), n.Get("rexpr")
	switch {
	case !n.Has("lexpr") && name == "-":
		return builtin.Minus(b.expr(rexpr, s))
	case !n.Has("lexpr") && name == "+":
		return builtin.Operator("*", b.expr(rexpr, s), builtin.Number("1"))
	case !n.Has("lexpr"):
		n.Refuse("the prefix operator " + name)
	case lexpr.Kind == "RowExpr" && (kind == "AEXPR_OP" || kind == "AEXPR_IN") && (name == "=" || name == "<>"):
		others := []syntax.Node{rexpr}
		if kind == "AEXPR_IN" {
			others = n.List("rexpr")
		}
		own := b.row(lexpr, s)
		tests := rel.Map(others, func(other syntax.Node) *rel.Expr { return rowsEqual(n, own, b.row(other, s)) })
		return negatedIf(name == "<>", rel.Either(tests...))
	case lexpr.Kind == "RowExpr" && kind == "AEXPR_OP" && slices.Contains([]string{"<", "<=", ">", ">="}, name):
		return rowsOrdered(n, name, b.row(lexpr, s), b.row(rexpr, s))
	}
	left := b.expr(lexpr, s)
	switch kind {
	case "AEXPR_OP", "AEXPR_LIKE", "AEXPR_ILIKE":
		return builtin.Operator(name, left, b.expr(rexpr, s))
	case "AEXPR_DISTINCT", "AEXPR_NOT_DISTINCT":
		return negatedIf(kind == "AEXPR_DISTINCT", builtin.NotDistinct(left, b.expr(rexpr, s)))
	case "AEXPR_NULLIF":
		right := b.expr(rexpr, s)
		equal := builtin.Operator("=", left, right)
		// It has the type in which it is compared. Ints, and times, are compared as they are.
		if t := builtin.Common(left, right); left.Type.Kind == rel.Unknown || t.Kind == rel.Numeric ||
			t.Kind == rel.Float {
			left = builtin.Assign(left, t.Kind)
		}
		left = builtin.Storable(left)
		return builtin.Choose(equal, rel.Null(left.Type), left)
	case "AEXPR_IN":
		return negatedIf(name == "<>", builtin.In(left, b.exprs(n.List("rexpr"), s)))
	case "AEXPR_OP_ANY", "AEXPR_OP_ALL":
		if rexpr.Kind != "A_ArrayExpr" {
			rexpr.Refuse("an array that is not written out as ARRAY[...]")
		}
		tests := rel.Map(b.exprs(rexpr.List("elements"), s), func(item *rel.Expr) *rel.Expr {
			return negatedIf(kind == "AEXPR_OP_ALL", builtin.Condition(builtin.Operator(name, left, item), "ANY"))
		})
		return negatedIf(kind == "AEXPR_OP_ALL", rel.Either(tests...))
	case "AEXPR_SIMILAR":
		n.Refuse("SIMILAR TO")
	}
	bounds := b.exprs(n.List("rexpr"), s)
	between := func(low, high *rel.Expr) *rel.Expr {
		return rel.All(builtin.Operator(">=", left, low), builtin.Operator("<=", left, high))
	}
	test := between(bounds[0], bounds[1])
	if strings.HasSuffix(kind, "_SYM") {
		test = rel.Either(test, between(bounds[1], bounds[0]))
	}
	return negatedIf(strings.Contains(kind, "_NOT_"), test)
}

func (b *Binder) cases(n syntax.Node, s *scope) *rel.Expr {
	var subject *rel.Expr
	if n.Has("arg") {
		subject = b.expr(n.Get("arg"), s)
	}
	var conditions, values []*rel.Expr
	for _, when := range n.List("args") {
		if subject != nil {
			conditions = append(conditions, builtin.Operator("=", subject, b.expr(when.Get("expr"), s)))
		} else {
			conditions = append(conditions, b.condition(when.Get("expr"), s, "CASE/WHEN"))
		}
		values = append(values, b.expr(when.Get("result"), s))
	}
	result := rel.Null(rel.Type{})
	if n.Has("defresult") {
		result = b.expr(n.Get("defresult"), s)
	}
	values = builtin.Unify(append(values, result)...)
	result = values[len(conditions)]
	for i, condition := range slices.Backward(conditions) {
		result = builtin.Choose(condition, values[i], result)
	}
	return result
}

// intervalUnits gives the word after the quotes of an interval, by the mask of datetime.h.
var intervalUnits = map[int]string{4: "year", 2: "month", 8: "day", 1024: "hour", 2048: "minute", 4096: "second"}

func modifiers(typeName syntax.Node) []int {
	return rel.Map(typeName.List("typmods"), func(n syntax.Node) int { return n.Get("ival").Int("ival") })
}

func typeOf(typeName syntax.Node) rel.Type {
	name, given := lastName(typeName, "names"), modifiers(typeName)
	t := rel.ParseType(name)
	switch {
	case typeName.Has("arrayBounds"):
		typeName.Refuse("an array")
	case t.Kind == rel.Unknown:
		typeName.Refuse("the type " + name)
	case t.Kind == rel.Numeric && len(given) > 0 && append(given, 0)[1] >= 0:
		return rel.Decimals(append(given, 0)[1])
	case len(given) > 0 && t.Kind != rel.Text:
		typeName.Refuse("this precision")
	}
	return t
}

func (b *Binder) cast(e *rel.Expr, typeName syntax.Node) *rel.Expr {
	name, given := lastName(typeName, "names"), modifiers(typeName)
	if written, ok := e.Value.(string); ok && name == "interval" && len(given) == 1 && intervalUnits[given[0]] != "" {
		return builtin.Span(strings.TrimSpace(written), intervalUnits[given[0]])
	}
	switch t := typeOf(typeName); {
	case name == "float4":
		typeName.Fail("a cast to real is not supported; cast to double precision")
	case len(given) == 0:
		return builtin.Assign(e, t.Kind)
	case t.Kind == rel.Text:
		return builtin.Function("left", builtin.Cast(e, t), rel.Integer(int64(given[0])))
	}
	return builtin.Bounded(builtin.Cast(e, typeOf(typeName)), given[0]-append(given, 0)[1])
}

var opposites = map[string]string{"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

func (b *Binder) subquery(n syntax.Node, s *scope) *rel.Expr {
	query, kind := b.query(n.Get("subselect"), s), n.Text("subLinkType")
	switch kind {
	case "EXISTS_SUBLINK":
		return &rel.Expr{Op: rel.Exists, Type: rel.Of(rel.Bool), Query: query, At: n.Pos()}
	case "EXPR_SUBLINK":
		return scalar(query, n)
	case "ANY_SUBLINK", "ALL_SUBLINK":
	default:
		n.Refuse("this kind of subquery")
	}
	operator, values := "=", b.row(n.Get("testexpr"), s)
	if n.Has("operName") {
		operator = lastName(n, "operName")
	}
	if kind == "ALL_SUBLINK" {
		operator = opposites[operator]
	}
	switch {
	case len(values) != len(query.Output()):
		n.Fail("the subquery has %d columns, and is compared with %d", len(query.Output()), len(values))
	case !builtin.IsComparison(operator) || len(values) > 1 && operator != "=":
		n.Refuse("this operator before a subquery")
	}
	members := rel.Refs(query.Output())
	if operator != "=" && operator != "<>" {
		builtin.Ordered(values[0], members[0])
	}
	for i := range values {
		pair := builtin.Comparable(values[i], members[i])
		values[i], members[i] = pair[0], pair[1]
	}
	test := rel.Test(rel.Any, values...)
	test.Name, test.Query = operator, project(query, members, nil)
	return negatedIf(kind == "ALL_SUBLINK", test)
}

func scalar(query *rel.Node, at syntax.Node) *rel.Expr {
	if len(query.Output()) != 1 {
		at.Fail("subquery must return only one column")
	}
	return &rel.Expr{Op: rel.Scalar, Type: query.Output()[0].Type, Query: query, At: at.Pos()}
}

// project gives one column for each expression. One without a name keeps that of the column that it reads.
func project(input *rel.Node, exprs []*rel.Expr, names []string) *rel.Node {
	columns := make([]*rel.Column, len(exprs))
	for i, e := range exprs {
		columns[i] = &rel.Column{Name: "value", Type: e.Type}
		if names != nil {
			columns[i].Name = names[i]
		} else if read := rel.Reads(e); read != nil {
			columns[i].Name = read[0].Name
		}
	}
	return input.Then(rel.Project, columns, exprs)
}
