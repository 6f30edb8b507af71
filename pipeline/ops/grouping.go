package ops

import (
	"slices"

	"magicpush/pipeline"
)

const unobservedCategories = "a category with no rows is a group too, unless observed=True"

// keyed is the schema of a table with one row for each group and no other columns yet.
func keyed(g *pipeline.Grouping, in *pipeline.Schema) *pipeline.Schema {
	var keys []*pipeline.Column
	for _, key := range g.Keys {
		column := in.KeyColumn(key)
		column.Type.NotNull = column.Type.NotNull || !g.KeepsNulls
		keys = append(keys, column)
	}
	out := &pipeline.Schema{Index: keys, UniqueLabels: true}
	if g.Flat {
		out.Index, out.Columns = pipeline.Positions(), keys
	}
	return out
}

// keyCell maps the result's key columns or levels back to the input.
func keyCell(g *pipeline.Grouping, in *pipeline.Schema) func(pipeline.Name) *pipeline.Expr {
	return func(name pipeline.Name) *pipeline.Expr {
		for i, key := range g.Keys {
			if g.Flat && name == in.KeyColumn(key).Name || !g.Flat && name == pipeline.Level(i) {
				if g.KeepsNulls {
					return levelOf(key, in)
				}
				return pipeline.Col(key)
			}
		}
		return nil
	}
}

func seeKeys(g *pipeline.Grouping, n *pipeline.Node, out pipeline.Required, required *pipeline.Required) {
	pipeline.ObserveKeys(g.Keys, n.In(), n, required)
	for _, key := range g.Keys {
		seen := out.Labels.Only(pipeline.UseAll)
		if g.Flat {
			seen = out.Of(n.In().KeyColumn(key).Name)
		}
		if !g.KeepsNulls {
			seen = seen.Only(^pipeline.UseForm) // no null is left to have a form
		}
		required.Add(key, seen)
	}
	if g.Unsorted && (out.Order != nil || g.Flat && out.Labels.Use != 0) {
		required.SeeOrder(n)
	}
}

// listsUnobserved reports whether a group may exist that has no row.
func listsUnobserved(g *pipeline.Grouping, in *pipeline.Schema) bool {
	return (g.Observed == nil || !*g.Observed) && slices.ContainsFunc(g.Keys, func(key pipeline.Name) bool {
		t := in.Type(key)
		return t.Kind == pipeline.Category || t.MayBeCategory() && t.Logic != pipeline.NaNLogic
	})
}

func groupingHazards(g *pipeline.Grouping, n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	hazards := numberedGroups(g, out)
	seen := out.Labels
	if g.Flat {
		seen = out.Any()
	}
	hazards = append(hazards, inferredLevels(g.Keys, n.In(), seen)...)
	if g.KeepsNulls {
		hazards = append(hazards, pipeline.DtypeHazard(seen, pipeline.UseClass|pipeline.UseKind|pipeline.UseDtype, "a null key alone has another dtype", pipeline.Witness(pipeline.NullTests("isna", g.Keys)...))...)
	}
	const why = "with no group, the result has other dtypes"
	return append(hazards, pipeline.DtypeHazard(out.Any().Plus(out.Labels), pipeline.UseDtype, why, pipeline.Guard(g.Grouped(n.In())...))...)
}

// numberedGroups is the hazard of a result that is labelled by position, and not by its keys.
func numberedGroups(g *pipeline.Grouping, out pipeline.Required) []pipeline.Hazard {
	if !g.Flat {
		return nil
	}
	return renumbers(out, "groupby with as_index=False")
}
