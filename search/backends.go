package search

import (
	"slices"
	"strings"

	"magicpush/pipeline"
)

// A "boolean" mask and an Arrow mask with a missing entry raise when joined, unless an Arrow mask comes first.

// backend tells apart the tests whose masks may be of those two dtypes.
type backend struct {
	column pipeline.Type
	// name is set if nothing is known of the column.
	name pipeline.Name
	// masked is set for a .str test or count. Of a "string" column these are "boolean", and a comparison is Arrow.
	masked bool
}

func backendsOf(mask *pipeline.Expr, schema *pipeline.Schema) (found []backend) {
	for _, literal := range pipeline.Literals(mask) {
		masked := literal.Any(func(part *pipeline.Expr) bool {
			return part.Form == pipeline.Call && strings.HasPrefix(part.Name, "str.") && part.TypeIn(schema).Kind != pipeline.Text
		})
		for _, name := range literal.Columns() {
			switch t := schema.Type(name); {
			case t.Logic == pipeline.NaNLogic:
			case t.Kind == pipeline.Unknown:
				found = union(found, backend{t, name, masked})
			default:
				found = union(found, backend{t, "", masked})
			}
		}
	}
	return found
}

// mixesBackends reports whether a mask joins tests of columns that are nullable, or may be and were tested apart.
func (pl *placer) mixesBackends(mask *pipeline.Expr, schema *pipeline.Schema, testedApart bool) bool {
	found := backendsOf(mask, schema)
	return len(found) > 1 && (testedApart || pl.nullable || slices.ContainsFunc(found, func(b backend) bool { return b.column.Logic == pipeline.NALogic }))
}

// joinsBadly is mixesBackends for a slot that would get one more test.
func (pl *placer) joinsBadly(schema *pipeline.Schema, mask *pipeline.Expr, c conjunct, placed []conjunct) bool {
	origins := c.origins
	for _, other := range placed {
		origins, mask = union(origins, other.origins...), pipeline.And(mask, other.mask)
	}
	return pl.mixesBackends(mask, schema, len(origins) > 1)
}

func readsNullable(n *pipeline.Node) bool {
	read, ok := n.Op.(*pipeline.Read)
	return ok && slices.ContainsFunc(read.Args, func(arg pipeline.Parameter) bool { return arg.Name == "dtype_backend" })
}
