package demand

import (
	"slices"

	"magicpush/pipeline"
)

// caution is how closely a candidate follows the branches of computed columns and user functions.
type caution uint8

const (
	exact caution = iota
	// inclusive writes >= for > between two columns, which Python and numpy round differently.
	inclusive
	// constantsOnly leaves out tests between two columns.
	constantsOnly
	// verbatim follows no branches.
	verbatim
)

// restate writes a mask over a step's input, with true for each test that cannot be made there.
// With exposes set, it will also meet rows that the step drops.
func restate(mask *pipeline.Expr, cell func(pipeline.Name) *pipeline.Expr, schema *pipeline.Schema, care caution, exposes bool) *pipeline.Expr {
	b := &brancher{schema: schema, care: care, budget: maxBranches}
	return pipeline.MapLiterals(mask, func(literal *pipeline.Expr) *pipeline.Expr {
		if literal = literal.Substitute(cell); literal == nil || literal.Size() > pipeline.MaxExprSize {
			return pipeline.True
		}
		literal = pipeline.Simplify(withoutCasts(literal))
		expanded := b.expand(literal)
		if care != verbatim && !expanded.Equal(literal) {
			exposes = true // a branch's tests are now made on the rows of the other branches too
		}
		return pipeline.MapLiterals(expanded, func(test *pipeline.Expr) *pipeline.Expr {
			if !Writable(test) && (!keepsLargeKeys(test) || !mask.Any(Proposed)) {
				return pipeline.True
			}
			if exposes {
				return Exposed(test, schema)
			}
			return test
		})
	})
}

func withoutCasts(e *pipeline.Expr) *pipeline.Expr {
	return e.Rewrite(func(part *pipeline.Expr) *pipeline.Expr {
		if part.Is("cast") || part.Is("sql.nullable") || part.Is("sql.constant") && !part.Args[0].IsNull() {
			return part.Args[0]
		}
		return part
	})
}

// Writable reports whether e can be written again elsewhere, as a Series, without calling a user's function twice.
func Writable(e *pipeline.Expr) bool {
	return !e.Fixed() && !e.Any(func(part *pipeline.Expr) bool {
		switch part.Form {
		case pipeline.Call:
			guesses := part.Name == "pandas.to_datetime" && part.Arg("format") == nil
			noReceiver := part.Args[0].Fixed() && !isOperator(part) && !part.IsSQL() || part.Fixed()
			indexLacks := part.Name == "abs" && slices.ContainsFunc(part.Columns(), pipeline.Name.IsLevel)
			return guesses || noReceiver || indexLacks || slices.Contains([]string{"numpy.where", "store", "pandas.Categorical", "str.extract", pipeline.Across}, part.Name)
		case pipeline.Window:
			return part.Func != nil
		}
		return part.Form == pipeline.Apply || part.Form == pipeline.Whole || part.Form == pipeline.Opaque || part.Form == pipeline.Folded
	})
}

func isOperator(e *pipeline.Expr) bool {
	return e.IsComparison() || slices.Contains([]string{"+", "-", "*", "/", "//", "%", "**"}, e.Name)
}

// maxBranches bounds the cases that one test is split into.
const maxBranches = 400

// brancher turns a test of a value that is chosen by branches into a test of the branches' conditions.
type brancher struct {
	schema *pipeline.Schema
	care   caution
	budget int
}

func (b *brancher) expand(mask *pipeline.Expr) *pipeline.Expr {
	if b.care == verbatim {
		return mask
	}
	return pipeline.MapLiterals(pipeline.Simplify(mask), func(literal *pipeline.Expr) *pipeline.Expr {
		var branching *pipeline.Expr
		literal.Any(func(part *pipeline.Expr) bool {
			_, _, _, chooses := part.Choice()
			if chooses || part.Is("fillna") || part.Form == pipeline.Apply || part.Is("map") && isSpeltOut(part.Args[1]) || part.Is("pandas.Categorical") {
				branching = part
			}
			return branching != nil
		})
		if branching == nil {
			return literal
		}
		if b.budget--; b.budget < 0 {
			return pipeline.True
		}
		return b.split(literal, branching)
	})
}

func (b *brancher) split(literal, branching *pipeline.Expr) *pipeline.Expr {
	given := func(value *pipeline.Expr) *pipeline.Expr {
		return b.expand(literal.Rewrite(func(part *pipeline.Expr) *pipeline.Expr {
			switch {
			case part.Equal(branching):
				return value
			case part.IsComparison() && part.Args[0].Fixed() && !part.Args[1].Fixed():
				return pipeline.Fn(pipeline.Mirrored[part.Name], part.Args[1], part.Args[0])
			}
			return part
		}))
	}
	on := func(mask, then, otherwise *pipeline.Expr) *pipeline.Expr {
		return branch(b.expand(mask), b.expand(pipeline.Not(mask)), then, otherwise)
	}
	if len(branching.Args) == 0 {
		return pipeline.True
	}
	first := branching.Args[0]
	if mask, then, otherwise, ok := branching.Choice(); ok {
		return on(mask, given(then), given(otherwise))
	}
	switch {
	case branching.Is("fillna"):
		filled, kept := given(branching.Args[1]), given(first)
		if filled.Equal(pipeline.False) && !literal.Is("~") && !literal.Is("!=") {
			return kept
		}
		return on(pipeline.Fn("isna", first), filled, kept)
	case branching.Is("pandas.Categorical"):
		return given(first)
	case branching.Is("map"):
		return b.lookups(first, branching.Args[1], given)
	case branching.Func.Result == nil:
		return pipeline.True
	}
	return newVectorizer(branching.Args, b.schema, b.care).paths(branching.Func.Result, given)
}

// isSpeltOut reports whether the keys of a dict can be listed anew.
func isSpeltOut(table *pipeline.Expr) bool {
	return table.Form == pipeline.Collection && !table.HasSetting()
}

// lookups lists the keys of a dict whose values pass.
func (b *brancher) lookups(column, table *pipeline.Expr, given func(*pipeline.Expr) *pipeline.Expr) *pipeline.Expr {
	var passing, failing []*pipeline.Expr
	for i := 0; i+1 < len(table.Args); i += 2 {
		if given(table.Args[i+1]).Equal(pipeline.False) {
			failing = append(failing, table.Args[i])
		} else {
			passing = append(passing, table.Args[i])
		}
	}
	if given(pipeline.Missing).Equal(pipeline.False) {
		return b.expand(pipeline.Fn("isin", column, pipeline.ListOf(passing...)))
	}
	return b.expand(pipeline.Not(pipeline.Fn("isin", column, pipeline.ListOf(failing...))))
}

// branch is a mask for `then if condition else otherwise`, given masks that hold when the condition does and does not.
func branch(holds, fails, then, otherwise *pipeline.Expr) *pipeline.Expr {
	switch {
	case then.Equal(otherwise):
		return then
	case then.Equal(pipeline.True):
		return pipeline.Or(holds, otherwise)
	case otherwise.Equal(pipeline.True):
		return pipeline.Or(fails, then)
	}
	mask := pipeline.Or(pipeline.And(holds, then), pipeline.And(fails, otherwise))
	if mask.Size() > pipeline.MaxExprSize {
		return pipeline.True
	}
	return mask
}
