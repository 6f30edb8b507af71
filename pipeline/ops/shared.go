// Package ops holds the operators, one in each file, and the quirks of pandas that span several steps.
package ops

import (
	"slices"
	"strings"

	"magicpush/pipeline"
)

// blame names n as the cause of all that it sees. Ordered stands in for a node that does not exist yet.
func blame(reads []pipeline.Required, n *pipeline.Node) []pipeline.Required {
	requirements := make([]pipeline.Required, len(reads))
	for i, required := range reads {
		requirements[i] = required.Map(func(seen pipeline.Seen) pipeline.Seen { return pipeline.Seen{Use: seen.Use, By: n} })
		if required.Order != nil {
			requirements[i].Order = n
		}
	}
	return requirements
}

// Ordered is the value of Required.Order in the Reads of a Method or Output.
var Ordered = &pipeline.Node{}

// crossRowClass is the class of a step whose expression looks beyond its own row, or else nil.
func crossRowClass(e *pipeline.Expr, schema *pipeline.Schema, cell func(pipeline.Name) *pipeline.Expr, keepsAll bool) pipeline.Class {
	var barrier pipeline.Barrier
	var keys []pipeline.Name
	grouped := false
	e.Each(func(part *pipeline.Expr) {
		switch {
		case part.Func != nil && !part.Func.Pure:
			barrier = impure(part.Func)
		case part.Form == pipeline.Whole && part.Name == "":
			barrier.Why = "it uses a value that magicpush cannot follow"
		case part.Form == pipeline.Whole:
			barrier.Why = part.Name + " looks at other rows"
		case part.Form == pipeline.Window && grouped:
			keys = slices.DeleteFunc(slices.Clone(keys), func(key pipeline.Name) bool { return !slices.Contains(part.Keys, key) })
		case part.Form == pipeline.Window:
			keys, grouped = part.Keys, true
		}
	})
	switch {
	case barrier.Why != "":
		return barrier
	case !grouped:
		return nil
	case slices.ContainsFunc(keys, func(key pipeline.Name) bool { return schema.Type(key).Kind == pipeline.Category }):
		return pipeline.Barrier{Why: unobservedCategories}
	case slices.ContainsFunc(keys, func(key pipeline.Name) bool { return !schema.IsColumnOrLevel(key) }):
		return pipeline.Barrier{Why: "its key may be a level of the labels"}
	}
	return pipeline.PerGroup{Keys: keys, Cell: cell, KeepsAll: keepsAll}
}

func impure(f *pipeline.Func) pipeline.Barrier {
	return pipeline.Barrier{Why: f.Name + " may keep state, draw random numbers or print", Property: pipeline.Purity}
}

// eachRow is the class of an operator that keeps every row.
func eachRow(cell func(pipeline.Name) *pipeline.Expr) pipeline.Class {
	return pipeline.RowLocal{Cases: []pipeline.Case{{Cell: cell}}}
}

func renumbers(out pipeline.Required, what string) []pipeline.Hazard {
	if out.Labels.Use&pipeline.UseValue == 0 {
		return nil
	}
	return []pipeline.Hazard{{Property: pipeline.Labels, Why: what + " numbers its rows afresh", SeenBy: out.Labels.By, Input: pipeline.AnyInput}}
}

// free is embedded by operators that cost nothing worth sparing.
type free struct{}

func (free) Cost() int { return 0 }

// steady is embedded by operators in which dropped rows decide nothing.
type steady struct{}

func (steady) Hazards(*pipeline.Node, pipeline.Required) []pipeline.Hazard { return nil }

// storedType is the type of a column that an expression fills.
func storedType(e *pipeline.Expr, in *pipeline.Schema) pipeline.Type {
	t := e.TypeIn(in)
	keepsKinds := e.Form == pipeline.ColumnRef || strings.HasPrefix(e.Name, "str.") || strings.HasPrefix(e.Name, "dt.") ||
		slices.ContainsFunc([]string{"+", "-", "*", "/", "//", "%"}, e.Is)
	t.MayBeObjects = t.MayBeObjects || t.Kind == pipeline.Unknown && !t.Plain && !keepsKinds
	return t
}

// unite describes the columns that any of the schemas has. absent adjusts the type of one that some lack.
func unite(in []*pipeline.Schema, absent func(pipeline.Type) pipeline.Type) *pipeline.Schema {
	out := &pipeline.Schema{Series: in[0].Series, SeriesName: in[0].SeriesName, Index: in[0].Index, Rest: in[0].Rest}
	seen := map[pipeline.Name]bool{}
	for _, schema := range in {
		out.Open = out.Open || schema.Open
		if schema.Rest != out.Rest {
			out.Rest = pipeline.Type{}
		}
		if out.SeriesName != nil && (schema.SeriesName == nil || *schema.SeriesName != *out.SeriesName) {
			out.SeriesName = nil
		}
		out.Index = uniteIndex(out.Index, schema.Index)
		for _, column := range schema.Columns {
			if seen[column.Name] {
				continue
			}
			seen[column.Name] = true
			united := &pipeline.Column{Name: column.Name, Type: column.Type, Unsure: true}
			for _, other := range in {
				united.Unsure = united.Unsure && !other.Has(column.Name)
				if t := other.Type(column.Name); other.MayHave(column.Name) && (t != united.Type || t.Kind == pipeline.Category) {
					united.Type = pipeline.Common(united.Type, t)
				}
				if !other.Has(column.Name) {
					united.Type = absent(united.Type)
				}
			}
			out.Columns = append(out.Columns, united)
		}
	}
	return out
}

func uniteIndex(a, b []*pipeline.Column) []*pipeline.Column {
	if len(a) != len(b) {
		return nil
	}
	var index []*pipeline.Column
	for i := range a {
		if a[i].Name != b[i].Name {
			return nil
		}
		index = append(index, &pipeline.Column{Name: a[i].Name, Type: pipeline.Common(a[i].Type, b[i].Type)})
	}
	return index
}

// Sets of traits that many operators have.
const (
	// byName looks only at the columns that it names.
	byName = pipeline.IgnoresOtherValues | pipeline.IgnoresOtherNames | pipeline.SkipsOtherColumns
	// tame also takes any rows.
	tame = byName | pipeline.AcceptsNewRows
	// inPlace also leaves each row where it is.
	inPlace = tame | pipeline.KeepsOrder | pipeline.NoRepeats
	// copying also cannot fail, and makes no value.
	copying = inPlace | pipeline.NeverRaises | pipeline.CopiesCells
)

// noExprs is embedded by operators that hold no expression.
type noExprs struct{}

func (noExprs) Exprs() []*pipeline.Expr { return nil }

// present leaves out the expressions that are nil.
func present(exprs ...*pipeline.Expr) []*pipeline.Expr {
	return slices.DeleteFunc(exprs, func(e *pipeline.Expr) bool { return e == nil })
}

func valuesOf(args []pipeline.Parameter) (values []*pipeline.Expr) {
	for _, arg := range args {
		values = append(values, arg.Value)
	}
	return present(values...)
}
