// Package symexec runs operators and user functions on symbolic rows, and states what must be
// valid for a filter to move. It knows nothing of how pandas code is spelt.
//
// Its law: every real run of pandas is one of the runs that the encoding allows. So whatever is
// not modelled exactly is an uninterpreted function, and a claim that Z3 proves holds in pandas.
package symexec

import (
	"math"
	"math/big"
	"strconv"

	"magicpush/pipeline"
	"magicpush/smt"
)

// cell is one symbolic value. Bools are 0 and 1, and texts are ordered Reals.
type cell struct {
	value *smt.Term
	// null is set for any missing value, none when that is None, and na when the column's nulls are pd.NA.
	null, none, na *smt.Term
	// dtype is that of the column. form also tells apart values that are equal, such as 0.0 and -0.0.
	dtype, form *smt.Term
	// murky is set for a mask entry that pandas 2 holds as NaN.
	murky *smt.Term
	t     pipeline.Type
}

// truthy is whether a mask keeps the row.
func (c cell) truthy() *smt.Term {
	return smt.And(smt.Not(c.null), smt.Not(smt.Eq(c.value, smt.Zero)))
}

func (c cell) falsy() *smt.Term { return smt.And(smt.Not(c.null), smt.Eq(c.value, smt.Zero)) }

// identity lists all that a function can tell about the cell.
func (c cell) identity() []*smt.Term {
	return []*smt.Term{smt.Ite(c.null, smt.Zero, c.value), c.null, c.none, c.form}
}

func identical(a, b cell) *smt.Term {
	return smt.And(smt.Eq(a.null, b.null), smt.Eq(a.none, b.none), smt.Eq(a.form, b.form), smt.Or(a.null, smt.Eq(a.value, b.value)))
}

func known(value *smt.Term, t pipeline.Type) cell {
	dtype := smt.Text(t.Dtype + " " + t.Kind.String())
	return cell{value: value, null: smt.False, none: smt.False, na: smt.False, dtype: dtype, form: dtype, murky: smt.False, t: t}
}

func boolCell(holds *smt.Term) cell {
	return known(smt.Ite(holds, smt.One, smt.Zero), pipeline.TypeOf(pipeline.Bool))
}

func pick(condition *smt.Term, a, b cell) cell {
	t := pipeline.Common(a.t, b.t)
	if t.Kind == pipeline.Float && a.t.Kind != b.t.Kind {
		t.Kind, t.Dtype = pipeline.Number, "" // an int is not rounded until it is stored
	}
	return cell{
		value: smt.Ite(condition, a.value, b.value), null: smt.Ite(condition, a.null, b.null),
		none: smt.Ite(condition, a.none, b.none), na: smt.Ite(condition, a.na, b.na),
		dtype: smt.Ite(condition, a.dtype, b.dtype), form: smt.Ite(condition, a.form, b.form),
		murky: smt.Ite(condition, a.murky, b.murky), t: t,
	}
}

// infinity lies beyond every finite float.
var infinity = smt.Rat(new(big.Rat).SetInt(new(big.Int).Lsh(big.NewInt(1), 1024)))

var exactLimit = smt.Int(pipeline.ExactLimit)

func constant(e *pipeline.Expr) cell {
	c := known(smt.Zero, pipeline.ScalarType(e))
	switch value := e.Value.(type) {
	case bool:
		c = boolCell(smt.Bool(value))
	case int64:
		c.value = smt.Int(value)
	case string:
		c.value = smt.Text(value)
	case float64:
		switch {
		case math.IsNaN(value):
			c.null = smt.True
		case math.IsInf(value, 1):
			c.value = infinity
		case math.IsInf(value, -1):
			c.value = smt.Neg(infinity)
		default:
			c.value = smt.Rat(new(big.Rat).SetFloat64(value))
		}
	default:
		c.null, c.none = smt.True, smt.True
	}
	if id := "setting " + strconv.Itoa(e.ID); e.IsNamed() {
		c.value = column(id, id, c.t).value
		if number, ok := e.Number(); ok && math.Abs(number) < pipeline.ExactLimit {
			c.value = smt.Ite(smt.Less(smt.Abs(c.value), exactLimit), c.value, smt.Zero) // it stays one that a float can hold
		}
	}
	return c
}

// run holds the symbols and axioms of one claim.
type run struct {
	axioms  []*smt.Term
	rounded [][2]*smt.Term
	count   int
	// groupKeys is set when all rows of the claim are in one group, and so share its aggregates.
	groupKeys []pipeline.Name
}

func (r *run) name(prefix string) string {
	r.count++
	return prefix + strconv.Itoa(r.count)
}

func (r *run) assume(fact *smt.Term) { r.axioms = append(r.axioms, fact) }

// claim is the goal under all that the run assumes.
func (r *run) claim(goal *smt.Term) *smt.Term { return smt.Implies(smt.And(r.axioms...), goal) }

// column is an arbitrary cell. Cells with one column name share their dtype.
func column(id, columnName string, t pipeline.Type) cell {
	c := known(smt.Real(id), t)
	if t.Dtype == "" || t.Kind == pipeline.Category {
		c.dtype = smt.Real("dtype " + columnName)
		c.form = c.dtype
	}
	if t.Kind == pipeline.Bool {
		c.value = smt.Ite(smt.Flag(id), smt.One, smt.Zero)
	}
	switch t.Logic {
	case pipeline.NALogic:
		c.na = smt.True
	case pipeline.EitherLogic:
		c.na = smt.Flag("na " + columnName)
	}
	if !t.NotNull {
		c.null = smt.Flag("null " + id)
		if !t.NeverNone && (!t.Kind.Numeric() && t.Kind != pipeline.Time || !t.Plain) {
			c.none = smt.And(c.null, smt.Flag("none "+id))
		}
	}
	if !t.Plain && t.Kind != pipeline.Category {
		c.form = smt.Real("form " + id) // an object column holds values of any type
	}
	return c
}

// uninterpreted is some function of args.
func uninterpreted(name string, t pipeline.Type, args []*smt.Term, dtypes []*smt.Term) cell {
	c := known(smt.Real(name, args...), t)
	if t.Kind == pipeline.Bool {
		c.value = smt.Ite(smt.Flag(name, args...), smt.One, smt.Zero)
	}
	if !t.NotNull {
		c.null = smt.Flag("null "+name, args...)
		c.none = smt.And(c.null, smt.Flag("none "+name, args...))
	}
	if t.Dtype == "" || t.Kind == pipeline.Category {
		c.dtype = smt.Real("dtype "+name, dtypes...)
	}
	c.form = smt.Real("form "+name, args...)
	if t.Kind == pipeline.Text || t.Kind == pipeline.Bool || t.Kind == pipeline.Int {
		c.form = c.dtype
	}
	switch t.Logic {
	case pipeline.NALogic:
		c.na = smt.True
	case pipeline.EitherLogic:
		c.na = smt.Flag("na "+name, dtypes...)
	}
	return c
}

// toFloat is the nearest float: monotone, and exact up to 2**53.
func (r *run) toFloat(c cell) *smt.Term {
	for _, pair := range r.rounded {
		if smt.Same(pair[0], c.value) {
			return pair[1]
		}
	}
	result := c.value
	if c.t.Kind != pipeline.Float {
		above, below := smt.Less(exactLimit, c.value), smt.Less(c.value, smt.Neg(exactLimit))
		result = smt.Ite(smt.Or(above, below), smt.Real("to float", c.value), c.value)
		r.assume(smt.Implies(above, smt.AtMost(exactLimit, result)))
		r.assume(smt.Implies(below, smt.AtMost(result, smt.Neg(exactLimit))))
	}
	for _, pair := range r.rounded[max(0, len(r.rounded)-maxMonotonePairs):] {
		r.assume(smt.Implies(smt.AtMost(pair[0], c.value), smt.AtMost(pair[1], result)))
		r.assume(smt.Implies(smt.AtMost(c.value, pair[0]), smt.AtMost(result, pair[1])))
	}
	r.rounded = append(r.rounded, [2]*smt.Term{c.value, result})
	return result
}

// maxMonotonePairs keeps the axioms about rounding from growing with the square of a long formula.
const maxMonotonePairs = 6

// cast is c in a column whose dtype may differ, and may have made floats of ints.
func (r *run) cast(c cell, target string, t pipeline.Type) cell {
	if pipeline.SameDtype(c.t, t) && t.Kind != pipeline.Category {
		return c
	}
	out := column("", target, t)
	out.value, out.null, out.none = c.value, c.null, smt.And(c.null, smt.Flag("stays none "+target, c.none))
	if c.t.Kind != pipeline.Float && (c.t.Kind.Numeric() || c.t.Kind == pipeline.Unknown) {
		out.value = smt.Ite(smt.Flag("floats "+target), r.toFloat(c), c.value)
	}
	out.form = smt.Real("cast form", out.dtype, c.form)
	return out
}

// row is one symbolic row, whose cells are made when first read.
type row struct {
	// exists is cleared by a filter that the row fails.
	exists *smt.Term
	schema *pipeline.Schema
	make   func(pipeline.Name) cell
	cells  map[pipeline.Name]cell
	values map[*pipeline.Expr]cell
}

func newRow(schema *pipeline.Schema, build func(pipeline.Name) cell) *row {
	return &row{exists: smt.True, schema: schema, make: build}
}

func (w *row) cell(name pipeline.Name) cell {
	c, ok := w.cells[name]
	if !ok {
		if w.cells == nil {
			w.cells = map[pipeline.Name]cell{}
		}
		c = w.make(name)
		w.cells[name] = c
	}
	return c
}

func columnID(n *pipeline.Node, name pipeline.Name) string {
	return strconv.Itoa(n.ID) + " " + string(name)
}

// anyRow is an arbitrary row of a node's result.
func (r *run) anyRow(n *pipeline.Node) *row {
	id := r.name("row")
	return newRow(n.Schema, func(name pipeline.Name) cell {
		return column(id+" "+string(name), columnID(n, name), n.Schema.Type(name))
	})
}

// mapped is the row of n that an input row gives. Where source knows no cell, it is arbitrary.
func (r *run) mapped(n *pipeline.Node, input *row, source func(pipeline.Name) *pipeline.Expr) *row {
	free := r.anyRow(n)
	out := newRow(n.Schema, func(name pipeline.Name) cell {
		switch e := source(name); {
		case e == nil:
			return free.cell(name)
		case e.Is("cast"):
			c := r.cast(r.eval(e.Args[0], input), columnID(n, name), n.Schema.Type(name))
			c.none = smt.And(c.null, smt.Flag("stays none "+columnID(n, name), c.none)) // even within one dtype
			return c
		case e.Form == pipeline.Constant && e.PyTypes != pipeline.PyText && n.Schema.Type(name) != pipeline.ScalarType(e):
			return r.cast(constant(e), columnID(n, name), n.Schema.Type(name))
		default:
			return r.eval(e, input)
		}
	})
	out.exists = input.exists
	return out
}
