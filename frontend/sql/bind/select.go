package bind

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"magicpush/frontend/sql/builtin"
	"magicpush/frontend/sql/rel"
	"magicpush/frontend/sql/syntax"
)

// query binds a SELECT, VALUES or set operation. Its top is a Project.
func (b *Binder) query(n syntax.Node, outer *scope) *rel.Node {
	defer located(n)
	query := b.untyped(n, outer)
	return project(query.Inputs[0], rel.Map(query.Exprs, builtin.Storable), namesOf(query.Columns))
}

func namesOf(columns []*rel.Column) []string {
	return rel.Map(columns, func(c *rel.Column) string { return c.Name })
}

// untyped is query, except that a NULL or a quoted literal among the results has no type yet.
func (b *Binder) untyped(n syntax.Node, outer *scope) *rel.Node {
	if n.Kind != "" && n.Kind != "SelectStmt" {
		n.Refuse("a statement that changes a table")
	}
	n.RefuseFields("intoClause", "SELECT INTO", "lockingClause", "a lock")
	if with := n.Get("withClause"); n.Has("withClause") {
		with.RefuseFields("recursive", "WITH RECURSIVE")
		outer = &scope{outer: outer, tables: map[string]*rel.Node{}}
		for _, cte := range with.List("ctes") {
			if outer.tables[cte.Text("ctename")] != nil {
				cte.Fail("WITH query name %q specified more than once", cte.Text("ctename"))
			}
			outer.tables[cte.Text("ctename")] = renamed(b.query(cte.Get("ctequery"), outer), cte.Names("aliascolnames"),
				cte)
		}
	}
	q := &selection{Binder: b, n: n}
	switch {
	case n.Has("larg"):
		q.whole(b.setOperation(n, outer), outer)
	case n.Has("valuesLists"):
		q.whole(b.values(n, outer), outer)
	default:
		q.clauses(outer)
	}
	return q.finish()
}

// selection is one SELECT on its way to a relation.
type selection struct {
	*Binder
	n     syntax.Node
	scope *scope
	input *rel.Node
	// titles are those of the results, which are the first of exprs. The keys of ORDER BY and of DISTINCT ON follow.
	titles []string
	exprs  []*rel.Expr
	order  []rel.Direction
}

// whole selects all columns of a relation.
func (q *selection) whole(input *rel.Node, outer *scope) {
	q.input, q.scope = input, outer.with(fieldsOf("", input.Output()))
	q.titles, q.exprs = namesOf(input.Output()), rel.Refs(input.Output())
	q.orderBy()
	forbid(q.n, "this ORDER BY", q.exprs...)
}

func (q *selection) clauses(outer *scope) {
	var fields []field
	q.input = rel.Unit(q.n.Pos())
	for _, item := range q.n.List("fromClause") {
		q.input, fields = q.crossed(q.input, fields, item, outer)
	}
	q.scope = outer.with(fields)
	q.scope.windows = map[string]syntax.Node{}
	for _, window := range q.n.List("windowClause") {
		q.scope.windows[window.Text("name")] = window
	}
	if where := q.n.Get("whereClause"); q.n.Has("whereClause") {
		test := q.condition(where, q.scope, "WHERE")
		forbid(where, "WHERE", test)
		q.input = q.input.Where(test)
	}
	q.targets()
	q.orderBy()
	for _, key := range q.n.List("distinctClause") {
		if key.Kind != "" {
			q.exprs = append(q.exprs, builtin.Storable(q.resultOr(key, "DISTINCT ON")))
		}
	}
	q.groupBy()
	q.input = windowed(q.input, q.exprs)
}

func (q *selection) targets() {
	for _, target := range q.n.List("targetList") {
		value := target.Get("val")
		if parts := value.List("fields"); value.Kind != "ColumnRef" || parts[len(parts)-1].Kind != "A_Star" {
			e := q.expr(value, q.scope)
			title, _ := titleOf(value, e)
			q.titles, q.exprs = append(q.titles, cmp.Or(target.Text("name"), title)), append(q.exprs, e)
			continue
		}
		table, _ := qualified(value)
		fields := visible(q.scope.fields, table)
		for level := q.scope.outer; level != nil && table != "" && len(fields) == 0; level = level.outer {
			fields = visible(level.fields, table)
		}
		if len(fields) == 0 {
			value.Fail("this * stands for no table in FROM")
		}
		for _, f := range fields {
			q.titles, q.exprs = append(q.titles, f.name), append(q.exprs, f.value(value))
		}
	}
}

// titleOf is the name that PostgreSQL gives a result. A weak one yields to that of a cast or CASE around it.
func titleOf(n syntax.Node, e *rel.Expr) (title string, strong bool) {
	last := func(n syntax.Node, list string) string { return n.Names(list)[len(n.Names(list))-1] }
	switch n.Kind {
	case "ColumnRef":
		return last(n, "fields"), true
	case "FuncCall":
		return last(n, "funcname"), true
	case "CoalesceExpr":
		return "coalesce", true
	case "MinMaxExpr", "SQLValueFunction":
		_, word, _ := strings.Cut(n.Text("op"), "_")
		return strings.ToLower(word), true
	case "CollateClause":
		return titleOf(n.Get("arg"), e)
	case "TypeCast":
		if title, strong = titleOf(n.Get("arg"), e); !strong {
			title = last(n.Get("typeName"), "names")
		}
		return title, strong
	case "CaseExpr":
		if title, strong = titleOf(n.Get("defresult"), rel.True); !strong {
			title = "case"
		}
		return title, strong
	}
	switch {
	case n.Text("kind") == "AEXPR_NULLIF":
		return "nullif", true
	case n.Text("subLinkType") == "EXISTS_SUBLINK":
		return "exists", true
	case n.Text("subLinkType") == "EXPR_SUBLINK" && e.Query != nil:
		return e.Query.Output()[0].Name, true
	}
	return "?column?", false
}

// resultOr binds a key that may be the number or the name of a result. In GROUP BY a column of FROM comes first.
func (q *selection) resultOr(key syntax.Node, clause string) *rel.Expr {
	if key.Kind == "A_Const" {
		position := key.Get("ival").Int("ival")
		if position < 1 || position > len(q.titles) {
			key.Fail("this constant is no position in the select list, as %s needs", clause)
		}
		return q.exprs[position-1]
	}
	var found *rel.Expr
	if names := key.Names("fields"); len(names) == 1 &&
		(clause != "GROUP BY" || len(named(visible(q.scope.fields, ""), names[0])) == 0) {
		for i, title := range q.titles {
			if title == names[0] && found != nil && !found.Equal(q.exprs[i]) {
				key.Fail("%s %q is ambiguous", clause, title)
			} else if title == names[0] {
				found = q.exprs[i]
			}
		}
	}
	if found != nil {
		return found
	}
	return q.expr(key, q.scope)
}

func (q *selection) orderBy() {
	keys, order := q.sortKeys(q.n.List("sortClause"), func(key syntax.Node) *rel.Expr {
		return q.resultOr(key, "ORDER BY")
	})
	q.exprs, q.order = append(q.exprs, keys...), order
}

// groupBy puts an Aggregate on the input if the query has one, and restates the expressions over it.
func (q *selection) groupBy() {
	having, clause := rel.True, q.n.Get("havingClause")
	if q.n.Has("havingClause") {
		if having = q.condition(clause, q.scope, "HAVING"); hasWindow(having) {
			clause.Fail("window functions are not allowed in HAVING")
		}
	} else if !q.n.Has("groupClause") && !q.scope.aggregates {
		return
	}
	ungrouped := q.input.Output()
	var keys, calls []*rel.Expr
	var keyColumns, results []*rel.Column
	for _, item := range q.n.List("groupClause") {
		items := []syntax.Node{item}
		if item.Kind == "RowExpr" {
			items = item.List("args")
		}
		for _, item := range items {
			key := builtin.Storable(q.resultOr(item, "GROUP BY"))
			forbid(item, "GROUP BY", key)
			var column *rel.Column
			q.input, column = q.input.Compute("key", key)
			keys, keyColumns = append(keys, key), append(keyColumns, column)
		}
	}
	restate := func(part *rel.Expr) *rel.Expr {
		if i := slices.IndexFunc(keys, part.Equal); i >= 0 && part.Op != rel.Constant {
			return rel.Ref(keyColumns[i])
		}
		if part.Op != rel.Aggregation {
			return nil
		}
		at := slices.IndexFunc(calls, part.Equal)
		if at < 0 {
			at, calls, results = len(calls), append(calls, part),
				append(results, &rel.Column{Name: part.Name, Type: part.Type})
		}
		return rel.Ref(results[at])
	}
	having = having.Replace(restate)
	q.exprs = rel.Map(q.exprs, func(e *rel.Expr) *rel.Expr { return e.Replace(restate) })
	for i, e := range append(slices.Clip(q.exprs), having) {
		if loose := rel.Outside(rel.Among(rel.Reads(e), ungrouped), keyColumns); len(loose) > 0 {
			at := q.n
			if targets := q.n.List("targetList"); targets != nil {
				at = targets[min(i, len(targets)-1)]
			}
			syntax.Fail(cmp.Or(e.At, at.Pos()),
				"column %q must appear in the GROUP BY clause or be used in an aggregate function", loose[0].Name)
		}
	}
	calls = rel.Map(calls, func(call *rel.Expr) *rel.Expr { return withinGroups(call, keyColumns) })
	group := windowed(q.input, calls).Group(keyColumns)
	group.Columns, group.Exprs = results, calls
	if clause := q.n.List("groupClause"); clause != nil {
		group.At = clause[0].Pos()
	}
	q.input = group.Where(having)
}

// withinGroups divides the windows that stand for an aggregate's DISTINCT and ORDER BY by the keys of its groups.
func withinGroups(call *rel.Expr, keys []*rel.Column) *rel.Expr {
	return call.Replace(func(part *rel.Expr) *rel.Expr {
		if part.Op != rel.WindowCall {
			return nil
		}
		own := part.Window.Partition
		return rel.Ranking(part.Name, append(rel.Refs(keys), part.Args[:own]...), part.Args[own:], part.Window.Order)
	})
}

// finish applies DISTINCT, ORDER BY and LIMIT. A result that they do not need is computed last, on the fewest rows.
func (q *selection) finish() *rel.Node {
	count, sorted := len(q.titles), len(q.titles)+len(q.order)
	distinct := q.n.Has("distinctClause") && len(q.exprs) == sorted
	original := slices.Clone(q.exprs)
	for i, e := range original {
		early := distinct || slices.ContainsFunc(original[count:], e.Equal) || e.Has((*rel.Expr).IsSubquery)
		first := slices.IndexFunc(original, func(other *rel.Expr) bool {
			return builtin.Storable(other).Equal(builtin.Storable(e))
		})
		switch {
		case distinct && first >= count:
			q.n.List("sortClause")[i-count].Get("node").
				Fail("for SELECT DISTINCT, ORDER BY expressions must appear in select list")
		case first < i && q.exprs[first].Op == rel.Reference:
			q.exprs[i] = q.exprs[first]
		case early:
			var column *rel.Column
			q.input, column = q.input.Compute(append(q.titles, "key")[min(i, count)], builtin.Storable(e))
			q.exprs[i] = rel.Ref(column)
		}
	}
	keys := q.exprs[count:sorted]
	if distinct {
		q.input = q.input.Group(rel.Reads(q.exprs...))
	} else if on := q.exprs[sorted:]; len(on) > 0 {
		q.input = ranked(q.input, rel.Ranking("row_number", on, keys, q.order), "<=", 1)
	}
	limit, offset := q.rowCount("limitCount", rel.Unlimited), q.rowCount("limitOffset", 0)
	number := rel.Ranking("row_number", nil, keys, q.order)
	if q.n.Text("limitOption") == "LIMIT_OPTION_WITH_TIES" && limit > 0 {
		q.input, limit = ranked(q.input, rel.Ranking("rank", nil, keys, q.order), "<=", offset+limit), rel.Unlimited
	}
	if offset > 0 {
		q.input = ranked(q.input, number, ">", offset)
	}
	if len(keys) > 0 || limit != rel.Unlimited {
		q.input = q.input.Then(rel.Sort, nil, keys)
		q.input.Order, q.input.Count = q.order, limit
	}
	for i, e := range original[:count] {
		if e.Type.Kind == rel.Unknown && !distinct {
			q.exprs[i] = e
		}
	}
	return project(q.input, q.exprs[:count], q.titles)
}

// ranked keeps the rows whose rank compares so with a number.
func ranked(input *rel.Node, ranking *rel.Expr, operator string, number int64) *rel.Node {
	input, rank := input.Compute(ranking.Name, ranking)
	return input.Where(builtin.Operator(operator, rel.Ref(rank), rel.Integer(number)))
}

func (q *selection) rowCount(clause string, absent int64) int64 {
	if !q.n.Has(clause) {
		return absent
	}
	n := q.n.Get(clause)
	defer located(n)
	e := builtin.Cast(q.expr(n, q.scope.outer), rel.Of(rel.BigInt))
	count, known := e.Value.(int64)
	switch {
	case e.IsNull():
		return absent
	case !known:
		n.Refuse("a LIMIT or OFFSET that is not constant")
	case count < 0:
		n.Fail("LIMIT and OFFSET must not be negative")
	}
	return min(count, math.MaxInt64/4)
}
