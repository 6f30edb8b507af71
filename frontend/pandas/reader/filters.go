package reader

import (
	"slices"

	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// alternatives reads filters= as a list of lists of tuples.
func alternatives(e *pipeline.Expr) ([][]*pipeline.Expr, bool) {
	isTest := func(e *pipeline.Expr) bool {
		return e.Form == pipeline.Collection && len(e.Args) == 3 && e.Args[0].PyTypes == pipeline.PyText && e.Args[0].Form == pipeline.Constant
	}
	if e.Form != pipeline.Collection || e.Name != "list" || len(e.Args) == 0 {
		return nil, false
	}
	lists := e.Args
	if isTest(e.Args[0]) {
		lists = []*pipeline.Expr{e}
	}
	var all [][]*pipeline.Expr
	for _, tests := range lists {
		if tests.Form != pipeline.Collection || slices.ContainsFunc(tests.Args, func(test *pipeline.Expr) bool { return !isTest(test) }) {
			return nil, false
		}
		all = append(all, tests.Args)
	}
	return all, true
}

func (l *loader) filters(e *pipeline.Expr) bool {
	lists, ok := alternatives(e)
	if !ok {
		l.read.NoFiltering = "magicpush cannot add to its filters argument"
		return true
	}
	var masks []*pipeline.Expr
	for _, tests := range lists {
		mask := pipeline.True
		for _, test := range tests {
			mask = pipeline.And(mask, l.maskOf(test.Args[0], test.Args[1], test.Args[2]))
		}
		masks = append(masks, mask)
	}
	l.read.Applies = pipeline.Or(masks...)
	return true
}

// maskOf is a mask that all rows pass which one of the reader's tests keeps.
func (l *loader) maskOf(column, operator, value *pipeline.Expr) *pipeline.Expr {
	name, _ := Label(column)
	text, _ := operator.Text()
	stored := l.read.Stored[name]
	if !stored.Filterable && !value.Equal(pipeline.ListOf(scalar.None)) || !value.Fixed() {
		return pipeline.True
	}
	if stored.Compared == pipeline.Text {
		value = ops.WithoutEncoding(value)
	}
	if value.IsPy(".tz_convert") && ops.IsZonedInstant(value.Args[0]) && len(value.Args) == 2 && value.Args[1].Value != nil {
		value = value.Args[0]
	} else if zone := value.Keyword("tz"); value.Name == "pandas.Timestamp" && zone != nil && zone.Value == l.schema.Type(name).Zone && len(value.Args) == 2 {
		value = value.Args[0]
	}
	if text == "=" {
		text = "=="
	}
	switch {
	case text == "in" && value.Equal(pipeline.ListOf(scalar.None)):
		return pipeline.Fn("isna", pipeline.Col(name))
	case text == "in":
		return pipeline.Fn("isin", pipeline.Col(name), value)
	case text == "not in" && value.Form == pipeline.Collection && !value.MayGrow() && len(value.Args) == 1 && l.schema.Type(name).Logic == pipeline.NaNLogic:
		return pipeline.Fn("!=", pipeline.Col(name), value.Args[0])
	case text == "not in":
		return pipeline.Not(pipeline.Fn("isin", pipeline.Col(name), value))
	case text == "==" || text == "!=" || pipeline.Mirrored[text] != "" && l.schema.Type(name).Kind != pipeline.Category:
		return pipeline.Fn(text, pipeline.Col(name), value)
	}
	return pipeline.True
}
