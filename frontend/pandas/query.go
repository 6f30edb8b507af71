package pandas

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// In a query, these prefixes stand for @ and for a name in backticks.
const (
	localPrefix  = "__local_"
	quotedPrefix = "__quoted_"
)

var (
	localName  = regexp.MustCompile(`@\s*([\pL_][\pL\pN_]*)`)
	queryToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`" + `|@\s*|[&|]`)
)

// queryVariables lists the variables that a text would read if it were a query.
func queryVariables(text string) (names []string) {
	if !strings.Contains(text, "@") {
		return nil
	}
	for _, match := range localName.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// parseQuery reads pandas' dialect, in which & and | bind as loosely as and and or.
func parseQuery(text string) python.Expr {
	if strings.Contains(text, "__") || strings.ContainsAny(strings.TrimSpace(text), "\n\r#") || strings.Contains(text, "``") {
		return nil
	}
	source := queryToken.ReplaceAllStringFunc(strings.TrimSpace(text), func(token string) string {
		switch token[0] {
		case '@':
			return localPrefix
		case '`':
			return quotedPrefix + hex.EncodeToString([]byte(strings.Trim(token, "`")))
		case '&':
			return " and "
		case '|':
			return " or "
		}
		return token
	})
	e, err := python.ParseExpr(source)
	if err != nil {
		return nil
	}
	plain := true
	python.Walk(e, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Name, *python.Constant, *python.BoolOp, *python.UnaryOp, *python.Compare, *python.BinOp, *python.List, *python.Tuple,
			*python.Attribute, *python.Keyword, *python.Subscript:
		case *python.Call:
			_, isMethod := n.Func.(*python.Attribute)
			plain = plain && isMethod
		default:
			plain = false
		}
		return plain
	})
	if !plain {
		return nil
	}
	return e
}

func (in *interpreter) queryName(name string) value {
	if local, ok := strings.CutPrefix(name, localPrefix); ok {
		return in.lookup(local)
	}
	if quoted, ok := strings.CutPrefix(name, quotedPrefix); ok {
		text, _ := hex.DecodeString(quoted)
		name = string(text)
	}
	schema := in.refreshView(in.query).node.Schema
	special := words.In(name, "index columns ilevel_0 ilevel_1 inf Inf Timestamp datetime list tuple")
	switch resolved, ok := schema.Resolve(pipeline.Name(name)); {
	case !ok || special && !schema.Has(resolved):
		// It may be a level of the index, or one of pandas' own names.
		in.reveal(in.query, "a query")
		return in.newTable(view{kind: seriesView, node: in.cachedView(in.query).node, expr: in.opaqueColumn()})
	case resolved.IsLevel():
		return in.newTable(view{kind: seriesView, node: in.cachedView(in.query).node, expr: pipeline.Col(resolved)})
	default:
		return in.columnOf(in.query, resolved)
	}
}

// queryTime covers a comparison with a value that a query, unlike a mask, turns into a Timestamp beside a column of times.
func (in *interpreter) queryTime(left, right argument) (value, bool) {
	if !isTable(left.value) {
		left, right = right, left
	}
	t, ok := left.value.(*table)
	single, isScalar := right.value.(*pipeline.Expr)
	if !ok || !isScalar || in.refreshView(t).expr == nil || single.PyTypes.Within(pipeline.PyText|pipeline.PyBool|pipeline.PyTime) {
		return nil, false
	}
	number, isNumber := single.Number()
	column := in.cachedView(t).columnType()
	// No number under 1000 reads as a date.
	if column.Kind != pipeline.Time && (column.Kind != pipeline.Unknown || column.Guessed || isNumber && number < 1000) {
		return nil, false
	}
	return in.sameLabels(t, "between", callWith(single)), true
}

// queryEquality covers == and != with a list or a text, which a query turns into isin.
func (in *interpreter) queryEquality(operator string, left, right argument) (value, bool) {
	if !isTable(left.value) {
		left, right = right, left
	}
	t, ok := left.value.(*table)
	if !ok || operator != "==" && operator != "!=" || isTable(right.value) || in.refreshView(t).expr == nil {
		return nil, false
	}
	column := in.cachedView(t).columnType()
	if single, ok := right.value.(*pipeline.Expr); ok {
		sameAsMask := column.Logic == pipeline.NaNLogic && (column.Kind == pipeline.Text || column.Guessed && column.Kind != pipeline.Time)
		if sameAsMask || single.PyTypes.Within(pipeline.PyNumeric|pipeline.PyBool|pipeline.PyTime) {
			return nil, false
		}
		if single.PyTypes != pipeline.PyText {
			return in.sameLabels(t, "isin", callWith(single)), true
		}
		right = argument{value: in.newList("list", single)}
	} else if l, isList := right.value.(*list); !isList || l.kind != "list" {
		return in.sameLabels(t, "isin", callWith(right.value)), true
	}
	return in.membership(operator == "!=", left, right), true
}

// evaluated is the value of the text that query or eval is given, or nil.
func (tc *tableCall) evaluated() value {
	o := tc.options("expr * engine")
	o.choice("engine", "python numexpr")
	text, isText := constantText(o.value("expr"))
	if e := parseQuery(text); o.ok && isText && e != nil && tc.isFrame() {
		outer := tc.query
		tc.query = tc.t
		defer func() { tc.query = outer }()
		return tc.withQuerySettings(tc.eval(e), o.arguments["expr"])
	}
	// It can read any variable that it names or, if it is not known, any at all.
	names := queryVariables(text)
	if !isText || len(tc.keywords) > 0 {
		tc.here().variables(func(name string, _ value) bool { names = append(names, name); return false })
	}
	for _, name := range names {
		if v := tc.frame.scope.cell(name).value; isText || !isCallable(v) {
			tc.reveal(v, "a query")
		}
	}
	return nil
}

func (tc *tableCall) queryRows() *table {
	mask := tc.evaluated()
	if mask == nil || !tc.isMask(mask) {
		tc.reveal(mask, "a query")
		return nil
	}
	result := tc.filter(tc.t, argument{value: mask}, nil)
	tc.removable(tc.cachedView(result).node, result)
	return result
}

func (tc *tableCall) evalColumn() *table {
	result := tc.evaluated()
	if t, ok := result.(*table); ok && !tc.inPlace && tc.refreshView(t).kind == seriesView {
		v := tc.consumeView(t)
		v.name = nil
		return tc.newTable(v).sharing(t.base)
	}
	tc.reveal(result, "eval")
	return nil
}

// withQuerySettings marks the constants that a query's text has from settings, as in f"amount > {limit}".
// If a setting is more of the text than one constant, no part of the query can be written elsewhere.
func (in *interpreter) withQuerySettings(result value, text argument) value {
	s := settingOf(text.value)
	t, isTable := result.(*table)
	if s == nil || !isTable || in.refreshView(t).expr == nil {
		return result
	}
	e, whole := in.cachedView(t).expr, s.parts == nil
	spells := func(part, constant *pipeline.Expr) bool {
		return part != nil && constant.Form == pipeline.Constant && constant.Equal(part.Today())
	}
	for _, part := range s.parts {
		count := 0
		e.Rewrite(func(constant *pipeline.Expr) *pipeline.Expr {
			if spells(part, constant) {
				count++
			}
			return constant
		})
		whole = whole || count != 1
	}
	unspelt := func(constant *pipeline.Expr) *pipeline.Expr {
		return named(constant, in.settingID(text.value.(*pipeline.Expr).ID, constant.Key()), setting{calls: s.calls})
	}
	e = e.Rewrite(func(constant *pipeline.Expr) *pipeline.Expr {
		switch name, isColumn := constant.Column(); {
		case whole && isColumn && name.IsLabel():
			return in.namedColumn(name, unspelt(name.Label()))
		case constant.Form != pipeline.Constant || constant.IsNamed():
		case whole:
			return unspelt(constant)
		default:
			if i := slices.IndexFunc(s.parts, func(part *pipeline.Expr) bool { return spells(part, constant) }); i >= 0 {
				return withSetting(s.parts[i], func(part *setting) { part.calls = withCalls(part.calls, s.calls) })
			}
		}
		return constant
	})
	return in.newTable(in.consumeView(t).with(e))
}
