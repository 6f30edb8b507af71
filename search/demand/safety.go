package demand

import (
	"slices"

	"magicpush/pipeline"
)

// HoldsNaN reports whether a test may give NaN or None. & takes those for false, but a mask that holds one raises.
func HoldsNaN(test *pipeline.Expr, schema *pipeline.Schema) bool {
	if test.IsTextTest() {
		return !test.TypeIn(schema).NotNull
	}
	if test.IsComparison() || slices.ContainsFunc([]string{"~", "|", "isin", "isna", "notna"}, test.Is) {
		return false
	}
	t := test.TypeIn(schema)
	return t.Kind != pipeline.Bool || !t.NotNull && t.Logic != pipeline.NALogic
}

// negatesNaN reports whether a mask negates an & or | of a test that may give NaN, for which De Morgan's laws fail.
func negatesNaN(mask *pipeline.Expr, schema *pipeline.Schema) bool {
	return mask.Any(func(part *pipeline.Expr) bool {
		return part.Is("~") && (part.Args[0].Is("&") || part.Args[0].Is("|")) && slices.ContainsFunc(pipeline.Literals(part), func(literal *pipeline.Expr) bool {
			test, _ := pipeline.Atom(literal)
			return HoldsNaN(test, schema)
		})
	})
}

// withoutNaN writes a text test or a bare column so that it gives an answer for a missing value.
func withoutNaN(literal *pipeline.Expr, schema *pipeline.Schema) *pipeline.Expr {
	switch test, negated := pipeline.Atom(literal); {
	case !HoldsNaN(test, schema):
	case test.Form == pipeline.ColumnRef:
		return pipeline.Fn("==", test, pipeline.Const(!negated))
	case !test.IsTextTest() || test.Arg("na") != nil:
	case negated:
		return pipeline.Not(test.WithKeyword("na", pipeline.False))
	default:
		return test.WithKeyword("na", pipeline.False)
	}
	return literal
}

// Exposed returns a form of a test that is safe on rows that the script never showed to it, or true.
func Exposed(literal *pipeline.Expr, schema *pipeline.Schema) *pipeline.Expr {
	literal = withoutNaN(literal, schema)
	test, _ := pipeline.Atom(literal)
	if test.TypeIn(schema).Kind != pipeline.Bool || !tolerant(test, schema) && test.Form != pipeline.ColumnRef || !test.SteadyIn(schema) {
		return pipeline.True
	}
	return literal
}

// IsPlainTest reports whether a literal only compares a bare column or looks for its nulls.
func IsPlainTest(literal *pipeline.Expr) bool {
	test, _ := pipeline.Atom(literal)
	return (test.IsComparison() || slices.ContainsFunc([]string{"isin", "isna", "notna"}, test.Is)) &&
		test.Oriented().Args[0].Form == pipeline.ColumnRef
}

// tolerant reports whether e is safe on any row, a padded one too.
func tolerant(e *pipeline.Expr, schema *pipeline.Schema) bool {
	return e.SafetyIn(schema) != pipeline.Unsafe && !e.Any(func(part *pipeline.Expr) bool {
		if part.Is("&") || part.Is("|") {
			return pipeline.MixesBackends(part, schema, false)
		}
		bare := part == e
		if part.Is("~") {
			part, bare = part.Args[0], true
		}
		isMask := part.IsTextTest() || bare && part.Form == pipeline.ColumnRef && part.TypeIn(schema).Kind == pipeline.Bool
		return isMask && !part.TypeIn(schema).NotNull
	})
}

// safeAnywhere reports whether e is safe even when the script does not go on to evaluate it.
func safeAnywhere(e *pipeline.Expr, schema *pipeline.Schema) bool {
	known := e.Rewrite(func(part *pipeline.Expr) *pipeline.Expr {
		switch {
		case part.IsComparison():
			t := part.Args[0].TypeIn(schema)
			if _, ok := pipeline.Instant(part.Args[1]); ok && t.Kind == pipeline.Time && t.Zone == "" {
				return pipeline.Fn("notna", part.Args[0])
			}
		case part.Is("isin") && part.Args[1].Form == pipeline.Members && part.Args[1].Node.Schema.Has(pipeline.Name(part.Args[1].Name)):
			return pipeline.Fn("notna", part.Args[0])
		}
		return part
	})
	return known.SafetyIn(schema) == pipeline.Safe && tolerant(e, schema)
}
