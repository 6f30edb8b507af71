package explain

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas"
	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/internal/report"
	"magicpush/pipeline"
	"magicpush/search/cost"
	"magicpush/search/rules"
)

// The names by which the syntax alone tells a reader, a test of rows and a costly step.
var (
	readerNames = words.Of("read_csv read_table read_fwf read_parquet read_feather read_orc read_excel read_json " +
		"read_html read_xml read_sql read_sql_query read_sql_table read_pickle read_hdf read_stata " +
		"read_sas read_spss " +
		"read_clipboard read_gbq read_iceberg")
	testNames = words.Of("isin isna isnull notna notnull between duplicated contains startswith endswith match " +
		"fullmatch eq ne lt le gt ge any all isdigit isnumeric isalpha")
	costlyNames = words.Of("apply map applymap iterrows itertuples merge merge_asof groupby pivot " +
		"pivot_table crosstab melt " +
		"explode sort_values drop_duplicates to_datetime")
)

// addUnfollowed gives an item to each filter, reader and costly step that is in the text but not in the plan.
func (x *explainer) addUnfollowed() {
	masks := map[string]bool{}
	var functions []*python.FunctionDef
	python.Walk(x.Doc.Module, func(n python.Node) bool {
		if f, ok := n.(*python.FunctionDef); ok {
			functions = append(functions, f)
		}
		if assign, ok := n.(*python.Assign); ok && isTest(assign.Value, masks) && python.IsName(assign.Targets[0]) {
			masks[rootName(assign.Targets[0])] = true
		}
		return true
	})
	stored, statement := map[python.Node]bool{}, python.Stmt(nil)
	python.Walk(x.Doc.Module, func(n python.Node) bool {
		if s, ok := n.(python.Stmt); ok {
			statement = s
		}
		switch n := n.(type) {
		case *python.FunctionDef:
			return pandas.HelperOf(x.Doc, n) == nil
		case *python.Assign:
			for _, target := range n.Targets {
				stored[target] = true
			}
		case *python.For:
			x.addRowLoop(n)
		case *python.AugAssign:
			stored[n.Target] = true
		}
		if subject, offset := siteOf(n, masks); subject != "" && !stored[n] {
			x.addSite(n.(python.Expr), subject, offset, statement, functions)
		}
		return true
	})
}

// siteOf says what a piece of code looks like, and where its own part starts, after the table that it works on.
func siteOf(code python.Node, masks map[string]bool) (subject string, offset int) {
	switch code := code.(type) {
	case *python.Call:
		name := lastName(code.Func)
		switch offset = code.Func.Range().End - len(name); {
		case readerNames[name]:
			return reader, offset
		case python.IsName(code.Func):
		case name == "query" || name == "dropna":
			return filter, offset
		case costlyNames[name]:
			return name, offset
		}
	case *python.Subscript:
		rows := code.Index
		if pair, ok := rows.(*python.Tuple); ok && len(pair.Elts) > 0 {
			rows = pair.Elts[0]
		}
		// df[df["flag"]] and df[df.flag]
		ownColumn := !python.IsName(rows) && python.Repeatable(rows) && rootName(rows) != "" &&
			rootName(rows) == rootName(code.Value) && !words.In(lastName(rows), "columns index") &&
			(python.IsName(code.Value) || lastName(code.Value) == "loc")
		if ownColumn || isTest(rows, masks) {
			if lastName(code.Value) == "loc" {
				return filter, code.Value.Range().End - len("loc")
			}
			return filter, code.Value.Outer().End
		}
	}
	return "", 0
}

func isTest(code python.Expr, masks map[string]bool) bool {
	switch code := code.(type) {
	case *python.Compare:
		return true
	case *python.UnaryOp:
		return code.Op == "~"
	case *python.BinOp:
		return words.In(code.Op, "& | ^")
	case *python.Lambda:
		return true
	case *python.Call:
		return !python.IsName(code.Func) && (testNames[lastName(code.Func)] ||
			words.In(lastName(code.Func), "fillna astype") && isTest(code.Func.(*python.Attribute).Value, masks))
	case *python.Name:
		return masks[code.ID]
	}
	return false
}

func lastName(code python.Expr) string {
	switch code := code.(type) {
	case *python.Name:
		return code.ID
	case *python.Attribute:
		return code.Attr
	}
	return ""
}

// rootName is the variable with which a chain of attributes, subscripts and calls starts, or "".
func rootName(code python.Expr) string {
	switch code := code.(type) {
	case *python.Attribute:
		return rootName(code.Value)
	case *python.Subscript:
		return rootName(code.Value)
	case *python.Call:
		return rootName(code.Func)
	}
	return lastName(code)
}

func (x *explainer) addSite(code python.Expr, subject string, offset int, in python.Stmt,
	functions []*python.FunctionDef) {
	own, start := pipeline.Position(x.Doc.Position(offset)), pipeline.Position(x.Doc.Position(code.Range().Start))
	// A step stands at the name of its method, or at the start or the bracket of its subscript.
	places := []pipeline.Position{own}
	if subscript, ok := code.(*python.Subscript); ok {
		places = append(places, start, pipeline.Position(x.Doc.Position(subscript.Value.Outer().End)))
	}
	// A call within the value of a column is part of the step of its statement.
	if subject != filter && subject != reader {
		places = append(places, pipeline.Position(x.Doc.Position(in.Range().Start)))
	}
	isHere := func(n *pipeline.Node) bool {
		return slices.ContainsFunc(places, func(at pipeline.Position) bool {
			return keyOf(at, subject) == keyOf(n.Pos, subject) && isMerge(subject) == isMerge(subjectOf(n))
		})
	}
	for _, at := range places {
		if x.byKey[keyOf(at, subject)] != nil {
			return
		}
	}
	// The step of a reader of chunks stands at the loop over them.
	for _, item := range x.items {
		if item.node != nil && item.Subject == reader && subject == reader {
			if site, ok := item.node.Origin.(*edit.Reader); ok && python.Expr(site.Call) == code {
				item.Location, item.Excerpt = report.Locate(x.Doc, own)
				return
			}
		}
	}
	if subject == "groupby" && (x.hasItemBelow(own) || x.byKey[keyOf(own, loopsOverGroups)] != nil) {
		return
	}
	if _, subscripts := code.(*python.Subscript); subscripts && own.Line == start.Line {
		own = start
	}
	item, plan := x.item(own, subject), x.Analysis.Plan
	var within *python.FunctionDef
	for _, f := range functions {
		if f.Contains(code.Range()) {
			within = f
		}
	}
	caller := slices.IndexFunc(plan.Nodes, func(n *pipeline.Node) bool {
		return slices.ContainsFunc(n.Funcs(), func(f *pipeline.Func) bool {
			return slices.ContainsFunc(f.Body, isHere) || within != nil && f.Name == within.Name
		})
	})
	switch at := slices.IndexFunc(plan.Nodes, func(n *pipeline.Node) bool {
		return isHere(n) && !n.Is(pipeline.HoldsFilter)
	}); {
	case x.Analysis.Refusal != nil:
		item.why("stays, as does the whole script: " + x.Analysis.Refusal.Text)
	case caller >= 0:
		item.why("stays: it is part of a function that " + rules.Step(plan.Nodes[caller]) +
			" runs for each row or group")
	case at >= 0 && subject == filter:
		item.why(whyUnmodelled(plan.Nodes[at]))
	case at >= 0 && subject != reader:
		item.node = plan.Nodes[at]
	case subject == reader:
		item.why("loads everything: magicpush does not follow this call with these arguments, or does not see it run")
	default:
		item.why("stays: " + x.whyUnknown(code, within))
	}
}

// hasItemBelow reports whether the call on a grouping that follows on the next line of its chain has the item.
func (x *explainer) hasItemBelow(at pipeline.Position) bool {
	at.Line++
	item := x.byKey[keyOf(at, "")]
	return item != nil && strings.HasPrefix(strings.TrimSpace(item.Excerpt), ".")
}

// whyUnmodelled is for a filter that the plan holds as some other step.
func whyUnmodelled(n *pipeline.Node) string {
	var first *pipeline.Node
	for above := n; len(above.Inputs) > 0; {
		if above = above.Inputs[0]; isUnmodelled(above) && !cost.Loads(above) && above.Pos.Line != n.Pos.Line {
			first = above
		} else if first != nil && !above.Is(pipeline.HoldsFilter) {
			break
		}
	}
	if first != nil {
		return "stays: its table comes from " + rules.Step(first) + ", whose rows and columns magicpush does not follow"
	}
	return "stays: magicpush does not model this way to pick rows, or a value in its test"
}

// whyUnknown is for code that has given no step at all.
func (x *explainer) whyUnknown(code python.Expr, within *python.FunctionDef) string {
	name, last := rootName(code), python.Node(nil)
	var scope python.Node = x.Doc.Module
	if within != nil {
		scope = within
	}
	python.Walk(scope, func(n python.Node) bool {
		assign, ok := n.(*python.Assign)
		if ok && assign.End <= code.Range().Start && python.IsName(assign.Targets[0]) &&
			rootName(assign.Targets[0]) == name && rootName(assign.Value) != name {
			last = assign
		}
		return true
	})
	switch {
	case last != nil:
		at := pipeline.Position(x.Doc.Position(last.Range().Start))
		return "magicpush does not see it run on a table that it follows; `" + name + "` comes from " + at.Where()
	case within != nil:
		return "magicpush does not see " + within.Name + " run it on a table that it follows"
	}
	return "magicpush does not see it run on a table that it follows"
}
