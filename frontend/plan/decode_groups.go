package plan

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

const groupingKeys = "input by sort dropna observed "

func init() {
	operators["aggregate"] = operator{keys: groupingKeys + "as_index columns series all together any_order", build: (*step).aggregate}
	operators["group_apply"] = operator{keys: groupingKeys + "function columns column", build: (*step).groupApply}
	operators["group_filter"] = operator{keys: groupingKeys + "function", build: (*step).groupFilter}
	operators["value_counts"] = operator{keys: "input", build: func(s *step) pipeline.Op {
		s.series()
		return &ops.ValueCounts{}
	}}
}

func (v *value) aggregate() string { return v.choice(pipeline.OfGroups.Names()...) }

// observed is nil where pandas' default holds, which differs between its versions.
func (v *value) observed() *bool {
	if v.get("observed") == nil {
		return nil
	}
	return new(v.get("observed").flag())
}

func (s *step) grouping() pipeline.Grouping {
	g := pipeline.Grouping{
		Keys: s.need("by").groupKeys(s.in()), Unsorted: !s.get("sort").flagOr(true),
		KeepsNulls: !s.get("dropna").flagOr(true), Flat: !s.get("as_index").flagOr(true), Observed: s.observed(),
	}
	if g.Flat && slices.ContainsFunc(g.Keys, pipeline.Name.IsLevel) {
		s.get("as_index").fail("a level of the index can only be a key in the index")
	}
	if slices.ContainsFunc(g.Keys, func(key pipeline.Name) bool { return !key.IsLevel() }) {
		checkNamedLevels(s.get("by"), g.Keys, s.in())
	}
	return g
}

func (s *step) aggregate() pipeline.Op {
	op := &ops.Aggregate{Grouping: s.grouping(), Method: "agg", AnyOrder: s.get("any_order").flag()}
	if s.get("together").flag() {
		op.Method = ""
	}
	switch all, series := s.get("all"), s.get("series"); {
	case all != nil:
		s.without(`with "all"`, "columns", "series")
		if op.Rest = all.aggregate(); op.Rest == "size" {
			all.fail(`size gives one column; use "columns" or "series"`)
		}
		s.frame()
	case series != nil:
		s.without(`with "series"`, "columns")
		if op.Flat {
			s.get("as_index").fail("a Series has its keys in the index")
		}
		output := s.aggregation(series)
		name := output.Input
		switch {
		case series.get("name") != nil:
			name = series.get("name").title()
		case name == pipeline.Values && s.in().SeriesName == nil:
			series.fail(`"name" is missing, and the input's is not known`)
		case name == pipeline.Values:
			name = *s.in().SeriesName
		}
		output.Name = pipeline.Values
		op.Outputs, op.SeriesName = []pipeline.Aggregation{output}, &name
	default:
		if len(s.need("columns").some().list()) > MaxColumns {
			s.get("columns").fail("a table may have at most %d columns", MaxColumns)
		}
		for _, item := range s.get("columns").list() {
			output := s.aggregation(item)
			if output.Name = output.Input; item.get("name") != nil || !output.Name.IsText() || output.Name == "" {
				output.Name = item.need("name").newName()
			}
			op.Outputs = append(op.Outputs, output)
		}
	}
	return op
}

func (s *step) aggregation(v *value) (output pipeline.Aggregation) {
	v.only("name", "column", "aggregate", "function")
	function := v.get("function")
	if function == nil {
		output.Function = v.need("aggregate").aggregate()
	}
	switch {
	case v.get("column") != nil || output.Function != "size" && !s.in().Series:
		output.Input = v.need("column").column(s.in())
	case s.in().Series:
		output.Input = pipeline.Values
	}
	if function != nil {
		v.without(`with "function"`, "aggregate")
		output.Func, _ = s.function(function, functionUse{Over: "series", Input: s.in(), Given: []pipeline.Name{output.Input}})
		if output.Value = output.Func.Result; output.Value == nil {
			function.fail("the function must return a single value")
		}
	}
	return output
}

// groupApply is the operator that fits what the function returns.
func (s *step) groupApply() pipeline.Op {
	in, g := s.in(), s.grouping()
	use := functionUse{Over: "frame", Input: in, Given: s.get("columns").some().columns(in)}
	if column := s.get("column"); column != nil || in.Series {
		s.without(`with "column", or for a Series`, "columns")
		use.Over, use.Given = "series", []pipeline.Name{pipeline.Values}
		if column != nil {
			use.Given[0] = column.column(in)
		}
	}
	if use.Given == nil {
		// pandas 2 gives the function the keys too, and pandas 3 does not.
		use.Input = in.Clone()
		use.Input.Columns = slices.Clone(in.Columns)
		for i, column := range in.Columns {
			if slices.Contains(g.Keys, column.Name) {
				use.Input.Columns[i] = &pipeline.Column{Name: column.Name, Type: column.Type, Unsure: true}
			}
		}
	}
	f, _ := s.function(s.need("function"), use)
	op := &ops.Aggregate{Grouping: g, Method: "apply", Selected: use.Given}
	switch {
	case f.Table != nil && use.Given != nil && f.Table.Schema.Series == (use.Over == "series"):
		return &ops.GroupApply{Grouping: g, Func: f, Selected: use.Given, Series: use.Over == "series"}
	case f.Fields != nil && use.Over == "frame":
		for _, field := range f.Fields {
			op.Outputs = append(op.Outputs, pipeline.Aggregation{Name: field.Name, Func: f, Value: field.Value})
		}
	case f.Result != nil && use.Over == "frame":
		op.Outputs, op.SeriesName = []pipeline.Aggregation{{Name: pipeline.Values, Func: f, Value: f.Result}}, new(pipeline.Name)
	case f.Result != nil && (!in.Series || in.SeriesName != nil):
		op.Outputs, op.SeriesName = []pipeline.Aggregation{{Name: pipeline.Values, Input: use.Given[0], Func: f, Value: f.Result}}, &use.Given[0]
		if in.Series {
			op.SeriesName = in.SeriesName
		}
	default:
		s.get("function").fail(`the shape of the result is not known: return a single value, pd.Series({...}) for a frame, or a table like the one that "columns" or "column" selects`)
	}
	return op
}

func (s *step) groupFilter() pipeline.Op {
	op := &ops.GroupFilter{Grouping: s.grouping()}
	op.Func, _ = s.function(s.need("function"), functionUse{Over: "frame", Input: s.frame()})
	if op.Func.Result == nil {
		s.get("function").fail("the function must return a single value")
	}
	return op
}
