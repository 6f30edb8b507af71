// Package query runs the text that query and eval are given, in which a name is a column of a frame.
package query

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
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

// VariablesIn lists the variables that a text would read if it were a query.
func VariablesIn(text string) (names []string) {
	if !strings.Contains(text, "@") {
		return nil
	}
	for _, match := range localName.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// Parse reads pandas' dialect, in which & and | bind as loosely as and and or.
func Parse(text string) python.Expr {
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

// Methods are the calls that pandas makes for a query.
type Methods struct {
	// SeriesCall calls a modelled method of a Series, and Unmodelled one of any table.
	SeriesCall, Unmodelled func(t *tables.Table, name string, c *interp.Call) interp.Value
	// SameLabels calls one that is not modelled, and whose result lines up with its Series.
	SameLabels func(t *tables.Table, name string, c *interp.Call) *tables.Table
}

// dialect is the interp.Dialect of one frame.
type dialect struct {
	*tables.Tracker
	Methods
	of *tables.Table
}

// Run gives the value of the code that Parse has made of a text.
func Run(tr *tables.Tracker, methods Methods, of *tables.Table, code python.Expr, text interp.Argument) interp.Value {
	q := dialect{tr, methods, of}
	return q.withSettings(tr.Py.EvalIn(q, code), text)
}

func (dialect) Variable(name string) string {
	if local, ok := strings.CutPrefix(name, localPrefix); ok {
		return local
	}
	return ""
}

func (q dialect) Eval(e python.Expr) interp.Value {
	switch e := e.(type) {
	case *python.Name:
		return q.queryName(e.ID)
	case *python.BoolOp:
		operator, result := "&", q.Py.Eval(e.Values[0])
		if e.Op == "or" {
			operator = "|"
		}
		for _, operand := range e.Values[1:] {
			result = q.Py.Binary(operator, interp.Argument{Value: result}, q.Py.Argument(operand))
		}
		return result
	case *python.UnaryOp:
		operand := q.Py.Eval(e.Operand)
		if e.Op == "not" && interp.IsTable(operand) {
			return q.Py.Unary("~", operand)
		}
		return q.Py.Unary(e.Op, operand)
	case *python.Compare:
		return q.chain(q.Py.Argument(e.Left), e.Ops, e.Comparators)
	}
	return nil
}

// chain is a < b < c, of which all parts are computed.
func (q dialect) chain(left interp.Argument, operators []string, operands []python.Expr) interp.Value {
	release := q.Py.KeepAlive(left.Value)
	right := q.Py.Argument(operands[0])
	release()
	result := q.test(operators[0], left, right)
	if len(operators) == 1 {
		return result
	}
	return q.Py.Binary("&", interp.Argument{Value: result}, interp.Argument{Value: q.chain(right, operators[1:], operands[1:])})
}

func (q dialect) test(operator string, left, right interp.Argument) interp.Value {
	switch operator {
	case "is", "is not":
	case "in", "not in":
		if t, ok := left.Value.(*tables.Table); ok {
			return q.queryMembership(operator == "not in", t, right)
		}
	default:
		if result, ok := q.queryTime(left, right); ok {
			return result
		}
		if result, ok := q.queryEquality(operator, left, right); ok {
			return result
		}
	}
	return q.Py.Compare(operator, left, right)
}

// queryMembership is `t in values`, which a query turns into isin.
func (q dialect) queryMembership(negated bool, t *tables.Table, values interp.Argument) (found interp.Value) {
	if c := (&interp.Call{Positional: []interp.Argument{values}}); q.RefreshView(t).Expr == nil {
		found = q.Unmodelled(t, "isin", c)
	} else {
		found = q.SeriesCall(t, "isin", c)
	}
	if negated {
		return q.Py.Unary("~", found)
	}
	return found
}

func (q dialect) queryName(name string) interp.Value {
	if local := q.Variable(name); local != "" {
		return q.Py.Lookup(local)
	}
	if quoted, ok := strings.CutPrefix(name, quotedPrefix); ok {
		text, _ := hex.DecodeString(quoted)
		name = string(text)
	}
	schema := q.RefreshView(q.of).Node.Schema
	special := words.In(name, "index columns ilevel_0 ilevel_1 inf Inf Timestamp datetime list tuple")
	special = special || strings.IndexAny(name, "-0123456789") == 0
	switch resolved, ok := schema.Resolve(pipeline.Name(name)); {
	case !ok || special && !schema.Has(resolved):
		// It may be a level of the index, one of pandas' own names, or the text of a label that is a number or a date.
		q.Py.Reveal(q.of, "a query")
		return q.NewTable(tables.View{Kind: tables.Series, Node: q.CachedView(q.of).Node, Expr: q.OpaqueColumn()})
	case resolved.IsLevel():
		return q.NewTable(tables.View{Kind: tables.Series, Node: q.CachedView(q.of).Node, Expr: pipeline.Col(resolved)})
	default:
		return q.ColumnOf(q.of, resolved)
	}
}

// queryTime covers a comparison with a value that a query, unlike a mask, turns into a Timestamp beside a column of times.
func (q dialect) queryTime(left, right interp.Argument) (interp.Value, bool) {
	if !interp.IsTable(left.Value) {
		left, right = right, left
	}
	t, ok := left.Value.(*tables.Table)
	single, isScalar := right.Value.(*pipeline.Expr)
	if !ok || !isScalar || q.RefreshView(t).Expr == nil || single.PyTypes.Within(pipeline.PyText|pipeline.PyBool|pipeline.PyTime) {
		return nil, false
	}
	number, isNumber := single.Number()
	column := q.CachedView(t).ColumnType()
	// No number under 1000 reads as a date.
	if column.Kind != pipeline.Time && (column.Kind != pipeline.Unknown || column.Guessed || isNumber && number < 1000) {
		return nil, false
	}
	return q.SameLabels(t, "between", interp.CallWith(single)), true
}

// queryEquality covers == and != with a list or a text, which a query turns into isin.
func (q dialect) queryEquality(operator string, left, right interp.Argument) (interp.Value, bool) {
	if !interp.IsTable(left.Value) {
		left, right = right, left
	}
	t, ok := left.Value.(*tables.Table)
	if !ok || operator != "==" && operator != "!=" || interp.IsTable(right.Value) || q.RefreshView(t).Expr == nil {
		return nil, false
	}
	column := q.CachedView(t).ColumnType()
	if single, ok := right.Value.(*pipeline.Expr); ok {
		sameAsMask := column.Logic == pipeline.NaNLogic && (column.Kind == pipeline.Text || column.Guessed && column.Kind != pipeline.Time)
		if sameAsMask || single.PyTypes.Within(pipeline.PyNumeric|pipeline.PyBool|pipeline.PyTime) {
			return nil, false
		}
		if single.PyTypes != pipeline.PyText {
			return q.SameLabels(t, "isin", interp.CallWith(single)), true
		}
		right = interp.Argument{Value: q.Py.NewList("list", single)}
	} else if l, isList := right.Value.(*interp.List); !isList || l.Kind != "list" {
		return q.SameLabels(t, "isin", interp.CallWith(right.Value)), true
	}
	return q.queryMembership(operator == "!=", t, right), true
}

// withSettings marks the constants that a query's text has from settings, as in f"amount > {limit}".
// If a setting is more of the text than one constant, the query may come to be any other.
func (q dialect) withSettings(result interp.Value, text interp.Argument) interp.Value {
	s := interp.SettingOf(text.Value)
	t, isTable := result.(*tables.Table)
	if s == nil || !isTable || q.RefreshView(t).Expr == nil {
		return result
	}
	e, whole := q.CachedView(t).Expr, s.Parts == nil
	spells := func(part, constant *pipeline.Expr) bool {
		return part != nil && constant.Form == pipeline.Constant && constant.Equal(part.Today())
	}
	for _, part := range s.Parts {
		count := 0
		e.Rewrite(func(constant *pipeline.Expr) *pipeline.Expr {
			if spells(part, constant) {
				count++
			}
			return constant
		})
		whole = whole || count != 1
	}
	if whole {
		q.Py.Reveal(q.of, "a query")
		return q.NewTable(q.ConsumeView(t).With(q.OpaqueColumn()))
	}
	e = e.Rewrite(func(constant *pipeline.Expr) *pipeline.Expr {
		i := slices.IndexFunc(s.Parts, func(part *pipeline.Expr) bool { return spells(part, constant) })
		if i < 0 || constant.IsNamed() {
			return constant
		}
		return interp.WithSetting(s.Parts[i], func(part *interp.Setting) { part.Calls = interp.WithCalls(part.Calls, s.Calls) })
	})
	return q.NewTable(q.ConsumeView(t).With(e))
}
