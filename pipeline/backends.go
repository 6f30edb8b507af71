package pipeline

import (
	"slices"
	"strings"
)

// A "boolean" mask and an Arrow mask with a missing entry raise when joined, unless an Arrow mask comes first.

// backend tells apart the tests whose masks may be of those two dtypes.
type backend struct {
	column Type
	// name is set if nothing is known of the column.
	name Name
	// masked is set for a .str test or count. Of a "string" column these are "boolean", and a comparison is Arrow.
	masked bool
}

func backendsOf(mask *Expr, schema *Schema) (found []backend) {
	seen := map[*Expr]bool{}
	for waiting := []*Expr{mask}; len(waiting) > 0; waiting = waiting[1:] {
		test := waiting[0]
		if seen[test] {
			continue
		}
		if seen[test] = true; test.Is("&") || test.Is("|") || test.Is("~") {
			waiting = append(waiting, test.Args...)
			continue
		}
		masked := test.Any(func(part *Expr) bool {
			return part.Form == Call && strings.HasPrefix(part.Name, "str.") && part.TypeIn(schema).Kind != Text
		})
		for _, name := range test.Columns() {
			switch t := schema.Type(name); {
			case t.Logic == NaNLogic:
			case t.Kind == Unknown:
				found = Union(found, backend{t, name, masked})
			default:
				found = Union(found, backend{t, "", masked})
			}
		}
	}
	return found
}

// MixesBackends reports whether a mask joins tests of columns that are nullable. With suspect set, a column of
// unknown dtype counts as one.
func MixesBackends(mask *Expr, schema *Schema, suspect bool) bool {
	found := backendsOf(mask, schema)
	return len(found) > 1 && (suspect || slices.ContainsFunc(found, func(b backend) bool { return b.column.Logic == NALogic }))
}
