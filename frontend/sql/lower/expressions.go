package lower

import (
	"math/big"
	"slices"
	"strings"
	"time"

	"magicpush/frontend/sql/rel"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// maxInline is the size from which a value gets a column, so that repeating it cannot double at each level.
const maxInline = 60

func constant(e *rel.Expr) *pipeline.Expr {
	call := pipeline.Expr{Form: pipeline.Scalar}
	switch value := e.Value.(type) {
	case *big.Rat:
		nearest, _ := value.Float64()
		return pipeline.Const(nearest)
	case time.Time:
		written := strings.TrimSuffix(value.Format("2006-01-02 15:04:05.999999"), " 00:00:00")
		call.Name, call.PyTypes, call.Args = "pandas.Timestamp", pipeline.PyTime,
			[]*pipeline.Expr{pipeline.Const(written)}
	case rel.Span:
		call.Name, call.PyTypes = "pandas.Timedelta", pipeline.PyDuration
		call.Args, call.Keywords = []*pipeline.Expr{pipeline.Const(value.Micros)}, []string{"microseconds"}
	default:
		return pipeline.Const(value)
	}
	return pipeline.New(call)
}

func (b *builder) remember(e *rel.Expr, value *pipeline.Expr) {
	if b.lowered == nil {
		b.lowered = map[*rel.Expr]*pipeline.Expr{}
	}
	b.lowered[e] = value
}

// inColumn is a value as a bare column.
func (b *builder) inColumn(value *pipeline.Expr, t rel.Type) *pipeline.Expr {
	return pipeline.Col(b.stored("value", spread(value, t)))
}

// value is an expression over the frame, which may get columns for its parts. It is Fixed only for a constant.
func (b *builder) value(e *rel.Expr) *pipeline.Expr {
	if b.lowered[e] == nil {
		value := b.valueOf(e)
		if value.Size() > maxInline {
			value = b.inColumn(value, e.Type)
		}
		b.remember(e, value)
	}
	return b.lowered[e]
}

var null = pipeline.Const(nil)

// takingNulls are the functions that do not give null for a null.
var takingNulls = []string{rel.Coalesce, "sql.greatest", "sql.least", "sql.row", "sql.series", "sql.months", "sql.split",
	"sql.single"}

func (b *builder) valueOf(e *rel.Expr) *pipeline.Expr {
	switch {
	case e.Op == rel.Constant:
		return constant(e)
	case e.Op == rel.Reference:
		return pipeline.Col(b.names[e.Column])
	case e.Op == rel.Same:
		return b.value(e.Args[0])
	case e.Op == rel.Call:
		return pipeline.Col(b.call(e.Routine.Name, e))
	case e.Op == rel.Case:
		return b.choice(e)
	case isTest(e):
		return b.truth(e)
	}
	args, name := rel.Map(e.Args, b.value), e.Op
	if name == rel.Coalesce {
		name = "sql.coalesce"
	}
	for i, arg := range args {
		if arg.IsNull() && !slices.Contains(takingNulls, e.Op) {
			return null
		} else if arg.IsNull() {
			args[i] = b.inColumn(arg, e.Args[i].Type)
		}
	}
	if pipeline.ListOf(args...).Fixed() {
		args[0] = b.inColumn(args[0], e.Args[0].Type)
	}
	return pipeline.Fn(name, args...)
}

func (b *builder) choice(e *rel.Expr) *pipeline.Expr {
	mask := b.short(b.mask(e.Args[0], true))
	switch holds, decided := mask.Truth(); {
	case decided && holds:
		return b.value(e.Args[1])
	case decided:
		return b.value(e.Args[2])
	}
	switch then, otherwise := b.value(e.Args[1]), b.value(e.Args[2]); {
	case then.IsNull() && otherwise.IsNull():
		return null
	case then.Form == pipeline.ColumnRef && e.Type.Kind == rel.Rows:
		return then // a guarded function gives no rows where it is not called
	case otherwise.IsNull():
		return pipeline.Fn("sql.when", mask, then)
	case then.IsNull():
		return pipeline.Fn("sql.when", b.not(mask), otherwise)
	default:
		return pipeline.Fn("sql.case", mask, then, otherwise)
	}
}

var opposites = map[string]string{"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

// textTests gives the options of the functions that give a mask, which is false for a null.
var textTests = map[string][]string{
	"str.startswith": {"na"}, "str.endswith": {"na"}, "str.contains": {"na", "regex"}, "sql.like": {},
	"sql.matches": {},
}

func isTest(e *rel.Expr) bool {
	return opposites[e.Op] != "" || textTests[e.Op] != nil ||
		slices.Contains([]string{rel.And, rel.Or, rel.Not, rel.IsNull, rel.IsTrue, rel.NotDistinct, rel.In, rel.Member},
			e.Op)
}

// truth is the value of a test, which may be null.
func (b *builder) truth(e *rel.Expr) *pipeline.Expr {
	holds, fails := b.mask(e, true), b.mask(e, false)
	switch {
	case holds.Equal(pipeline.True):
		return pipeline.True
	case fails.Equal(pipeline.True):
		return pipeline.False
	case holds.Fixed() && fails.Fixed():
		return null
	case b.typeOf(holds) == pipeline.TypeOf(pipeline.Bool) && pipeline.Not(holds).Equal(fails):
		return holds
	}
	return pipeline.Fn("sql.truth", holds, fails)
}

// short is a mask that is cheap to repeat.
func (b *builder) short(mask *pipeline.Expr) *pipeline.Expr {
	if mask.Size() <= maxInline {
		return mask
	}
	return pipeline.Fn("==", pipeline.Col(b.stored("test", pipeline.Fn("sql.holds", mask))), pipeline.True)
}

// not is the mask of all other rows. A mask over masked columns has nulls of its own.
func (b *builder) not(mask *pipeline.Expr) *pipeline.Expr {
	if !mask.Fixed() && !b.typeOf(mask).NotNull {
		mask = pipeline.Fn("sql.holds", mask)
	}
	return pipeline.Not(mask)
}

// known is the mask of the rows in which a value is not null.
func (b *builder) known(value *pipeline.Expr) *pipeline.Expr {
	if value.Fixed() || b.typeOf(value).NotNull {
		return pipeline.Const(!value.IsNull())
	}
	return pipeline.Fn("notna", value)
}

// operands are the values of a test's arguments, the first of which is no constant. They are nil if one is null.
// With repeated, each is cheap to write once more.
func (b *builder) operands(args []*rel.Expr, repeated bool) []*pipeline.Expr {
	values := rel.Map(args, b.value)
	if slices.ContainsFunc(values, (*pipeline.Expr).IsNull) {
		return nil
	}
	for i, value := range values {
		if value.Fixed() && i == 0 || repeated && !value.Fixed() && !b.typeOf(value).NotNull {
			values[i] = b.inColumn(value, args[i].Type)
		}
	}
	return values
}

// mask picks the rows in which a test is true, or those in which it is false.
func (b *builder) mask(e *rel.Expr, truth bool) *pipeline.Expr {
	switch e.Op {
	case rel.Not:
		return b.mask(e.Args[0], !truth)
	case rel.And, rel.Or:
		masks := rel.Map(e.Args, func(arg *rel.Expr) *pipeline.Expr { return b.mask(arg, truth) })
		if truth == (e.Op == rel.And) {
			return pipeline.And(masks...)
		}
		return pipeline.Or(masks...)
	case rel.IsNull:
		if truth {
			return pipeline.Not(b.known(b.value(e.Args[0])))
		}
		return b.known(b.value(e.Args[0]))
	case rel.IsTrue:
		if truth {
			return b.short(b.mask(e.Args[0], true))
		}
		return b.not(b.short(b.mask(e.Args[0], true)))
	case rel.NotDistinct:
		x, y := rel.Test(rel.IsNull, e.Args[0]), rel.Test(rel.IsNull, e.Args[1])
		return b.mask(rel.Either(rel.Test(rel.IsTrue, rel.Test("==", e.Args...)), rel.All(x, y)), truth)
	case rel.Member:
		return b.member(e, truth)
	}
	if opposites[e.Op] != "" {
		return b.comparison(e, truth)
	}
	if !isTest(e) {
		if value := b.value(e); !value.Fixed() {
			return pipeline.Fn("==", value, pipeline.Const(truth))
		}
		return pipeline.Const(b.value(e).Value == truth)
	}
	args := b.operands(e.Args, !truth)
	if args == nil {
		return pipeline.False
	}
	test := pipeline.Fn("isin", args[0], pipeline.ListOf(args[1:]...))
	if e.Op != rel.In {
		test = pipeline.Fn(e.Op, args...)
	}
	for _, option := range textTests[e.Op] {
		test = test.WithKeyword(option, pipeline.False)
	}
	if truth {
		return test
	}
	return pipeline.And(append(rel.Map(args, b.known), pipeline.Not(test))...)
}

// comparison relies on a null failing every comparison but pandas' !=.
func (b *builder) comparison(e *rel.Expr, truth bool) *pipeline.Expr {
	operator, args := e.Op, e.Args
	if !truth {
		operator = opposites[operator]
	}
	if b.value(args[0]).Fixed() {
		operator, args = pipeline.Mirrored[operator], []*rel.Expr{args[1], args[0]}
	}
	keepsNulls := operator == "!=" && !args[0].Type.Whole() && args[0].Type.Kind != rel.Bool
	values := b.operands(args, keepsNulls)
	switch {
	case values == nil:
		return pipeline.False
	case keepsNulls:
		return pipeline.And(pipeline.Fn(operator, values...), b.known(values[0]), b.known(values[1]))
	}
	return pipeline.Fn(operator, values...)
}

func (b *builder) member(e *rel.Expr, truth bool) *pipeline.Expr {
	value := b.value(e.Args[0])
	if value.Fixed() {
		value = b.inColumn(value, e.Args[0].Type)
	}
	set := b.frames[e.Query]
	name := set.names[e.Query.Output()[0]]
	// This step holds the demand on the set. One without an origin would be the search's own proposal.
	b.add(&ops.Reduce{Function: "values", Expr: pipeline.Col(name)}, set.node)
	test := pipeline.Fn("isin", value, pipeline.MembersOf(set.node, name).WithOrigin(e))
	if truth {
		return test
	}
	return pipeline.Not(test)
}
