package grouped

import (
	"maps"
	"slices"
	"strconv"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// Split is a function of a group in two stages: columns and their aggregates, which can be computed for all groups
// at once, and the rest, which gets each group's aggregates as single values.
type Split struct {
	// Function is a FunctionDef or a Lambda.
	Function python.Node
	Param    *python.Param
	// Columns are the statements of the first stage.
	Columns []python.Stmt
	Parts   []*Part
	// Steps are the calls in the first stage that read other rows of the group, and so go through each.
	Steps []*python.Call
	// Records are the returned calls of pandas.Series, which give way to their dicts.
	Records []*python.Call
	// Each and Finish are free names for the new parameter and for the second stage.
	Each, Finish string
	// Wide is set when it takes the extremes of times, or a group may be empty.
	Wide bool
}

// Part is a value that the second stage is given.
type Part struct {
	Name string
	// How is the method that aggregates Of, "size", "first" or "last" for a cell, or "group" for the group itself.
	How string
	Of  python.Expr
	// Uses are the pieces of code that Name replaces.
	Uses []python.Expr
}

type splitter struct {
	*Group
	Split
	// bound counts the bindings of each name in the function, and taken holds every name that it mentions.
	bound map[string]int
	taken words.Set
	// columns holds the parameter and the variables of the first stage.
	columns map[string]*column
	// misused is a name from columns that the second stage needs as it is for one group.
	misused string
	// resorts is the first statement, if that puts the sorted group in the place of the parameter.
	resorts python.Stmt
}

// partsOf gives a FunctionDef or a Lambda as parameters and statements.
func partsOf(function python.Node) ([]*python.Param, []python.Stmt) {
	switch f := function.(type) {
	case *python.FunctionDef:
		return f.Params, f.Body
	case *python.Lambda:
		return f.Params, []python.Stmt{&python.Return{Value: f.Body}}
	}
	return nil, nil
}

func namesIn(function python.Node, param *python.Param) words.Set {
	names := words.Set{param.Name: true}
	python.Walk(function, func(n python.Node) bool {
		if name, ok := n.(*python.Name); ok {
			names[name.ID] = true
		}
		return true
	})
	return names
}

// resorting finds a first statement such as g = g.sort_values("day").
func resorting(body []python.Stmt, param string) python.Stmt {
	for _, stmt := range body {
		if assign, ok := stmt.(*python.Assign); ok && isNamed(assign.Targets[0], param) {
			if receiver := sortedFrame(assign.Value); isNamed(receiver, param) {
				return stmt
			}
		}
		if !IsDocstring(stmt) {
			break
		}
	}
	return nil
}

// Split parts a function that has no effects, or says why it cannot. scalar tells that it returns single values.
func (g *Group) Split(function python.Node, scalar bool) (split *Split, why string) {
	params, body := partsOf(function)
	param := parameter(params)
	s := &splitter{Group: g, bound: map[string]int{param: 1}}
	if g.Series == nil {
		if s.resorts = resorting(body, param); s.resorts != nil {
			s.bound[param] = 0
		}
	}
	var returned []python.Expr
	if param == "" || !s.survey(body, &returned) || s.bound[param] > 1 || s.bound[g.Len] > 0 || !alwaysReturns(body) {
		return nil, "it does more than assign, branch and return"
	}
	records := s.records(returned)
	if records == nil && !scalar {
		return nil, "it returns neither a single value nor a Series of named ones"
	}
	// A variable that the second stage needs whole goes there too.
	for late := (words.Set{}); ; late[s.misused] = true {
		s.Split, s.misused = Split{Function: function, Param: params[0], Records: records}, ""
		if s.part(body, late); s.misused == "" {
			break
		} else if s.misused == param {
			return nil, "it uses the group as a whole"
		}
	}
	isFast := func(p *Part) bool { return words.In(p.How, "size count nunique min max sum first last") }
	if !slices.ContainsFunc(s.Parts, isFast) {
		return nil, "none of its aggregates can be computed faster to the last digit"
	}
	s.Each, s.Finish = s.freeName("each"), s.freeName("finish")
	return &s.Split, ""
}

// survey counts the bindings in some statements and lists what they return. It fails on any that could change a table.
func (s *splitter) survey(body []python.Stmt, returned *[]python.Expr) bool {
	return !slices.ContainsFunc(body, func(stmt python.Stmt) bool {
		switch stmt := stmt.(type) {
		case *python.Assign:
			name, ok := stmt.Targets[0].(*python.Name)
			if !ok || len(stmt.Targets) > 1 {
				return true
			}
			s.bound[name.ID]++
			return !isTame(stmt.Value)
		case *python.If:
			return !isTame(stmt.Test) || !s.survey(stmt.Body, returned) || !s.survey(stmt.Else, returned)
		case *python.Return:
			*returned = append(*returned, stmt.Value)
			return stmt.Value == nil || !isTame(stmt.Value)
		}
		return !IsDocstring(stmt)
	})
}

// IsDocstring reports whether a statement is a bare constant.
func IsDocstring(stmt python.Stmt) bool {
	bare, ok := stmt.(*python.ExprStmt)
	if ok {
		_, ok = bare.Value.(*python.Constant)
	}
	return ok
}

func isTame(code python.Expr) bool {
	return !contains(code, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.NamedExpr, *python.Yield, *python.Await:
			return true
		case *python.Call:
			_, name, _ := method(n)
			return changesInPlace(n) || words.In(name, "pop insert update sort fill put query eval")
		}
		return false
	})
}

func alwaysReturns(body []python.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	if last, ok := body[len(body)-1].(*python.If); ok {
		return alwaysReturns(last.Body) && alwaysReturns(last.Else)
	}
	_, ok := body[len(body)-1].(*python.Return)
	return ok
}

// records returns the values if all are pandas.Series({...}) with the same texts for keys.
func (s *splitter) records(returned []python.Expr) (calls []*python.Call) {
	var first []string
	for _, value := range returned {
		call, ok := value.(*python.Call)
		if !ok || s.Series != nil || s.Doc.Slice(call.Func.Range()) != s.NewSeries ||
			len(call.Args) != 1 || len(call.Keywords) > 0 {
			return nil
		}
		mapping, ok := call.Args[0].(*python.Dict)
		if !ok || len(mapping.Keys) == 0 {
			return nil
		}
		var keys []string
		for _, key := range mapping.Keys {
			text, ok := key.(*python.Constant)
			if !ok || text.Kind != python.TextConstant {
				return nil
			}
			keys = append(keys, text.Text)
		}
		if calls != nil && !slices.Equal(keys, first) {
			return nil
		}
		first, calls = keys, append(calls, call)
	}
	return calls
}

// part gives each statement its stage. The variables in late belong to the second.
func (s *splitter) part(body []python.Stmt, late words.Set) {
	s.taken = namesIn(s.Function, s.Param)
	s.columns = map[string]*column{s.Param.Name: {frame: true, name: "group"}}
	if s.Series != nil {
		s.columns[s.Param.Name] = columnOfType(s.Param.Name, *s.Series)
	}
	always := true
	for _, stmt := range body {
		if assign, ok := stmt.(*python.Assign); ok && always {
			name := assign.Targets[0].(*python.Name).ID
			if of := s.columnOf(assign.Value); of != nil && s.bound[name] == 1 && !late[name] {
				of.name, s.columns[name], s.Columns = name, of, append(s.Columns, stmt)
				if stmt == s.resorts {
					of.name = "group"
				}
				s.noteSteps(assign.Value)
				continue
			}
		}
		s.visit(stmt, always)
		always = always && !contains(stmt, func(n python.Node) bool {
			_, returns := n.(*python.Return)
			return returns
		})
	}
}

func (s *splitter) noteSteps(code python.Expr) {
	python.Walk(code, func(n python.Node) bool {
		if call, ok := n.(*python.Call); ok {
			if _, name := bareMethod(call); acrossRows[name] || sortedFrame(call) != nil {
				s.Steps = append(s.Steps, call)
			}
		}
		return true
	})
}

// visit finds the parts in code of the second stage. always tells that the code runs for every group.
func (s *splitter) visit(code python.Node, always bool) {
	python.Walk(code, func(n python.Node) bool {
		if e, ok := n.(python.Expr); ok && (s.aggregate(e, always) || s.readsGroup(e)) {
			return false
		}
		switch n := n.(type) {
		case *python.Name:
			if s.columns[n.ID] != nil && (s.misused == "" || s.misused == s.Param.Name) {
				s.misused = n.ID
			}
		case *python.Lambda, *python.Comprehension, *python.JoinedStr:
			// A name may mean something else there, or its text be shown.
			for _, name := range slices.Sorted(maps.Keys(s.columns)) {
				if mentions(n, name) && (s.misused == "" || s.misused == s.Param.Name) {
					s.misused = name
				}
			}
			return false
		case *python.If:
			s.visit(n.Test, always)
			for _, stmt := range slices.Concat(n.Body, n.Else) {
				s.visit(stmt, false)
			}
			return false
		case *python.IfExp:
			s.visitInTurn(always, n.Test, n.Body, n.Else)
			return false
		case *python.BoolOp:
			s.visitInTurn(always, n.Values...)
			return false
		case *python.Compare:
			s.visit(n.Left, always)
			s.visitInTurn(always, n.Comparators...)
			return false
		}
		return true
	})
}

// visitInTurn visits operands of which the first decides whether the others run.
func (s *splitter) visitInTurn(always bool, operands ...python.Expr) {
	for i, operand := range operands {
		s.visit(operand, always && i == 0)
	}
}

// aggregate makes a part of code that aggregates a column, and reports whether it did.
func (s *splitter) aggregate(code python.Expr, always bool) bool {
	operand, how := s.counted(code), "size"
	if operand == nil {
		operand, how = s.end(code)
	}
	if operand == nil {
		if operand, how = bareMethod(code); !aggregates[how] && how != "any" && how != "all" {
			return false
		}
	}
	of := s.columnOf(operand)
	isEnd, isExtreme := how == "first" || how == "last", how == "min" || how == "max"
	if of == nil || of.frame && how != "size" || of.signed && isExtreme || of.masked && isEnd {
		return false
	}
	// What ran for some groups only must not raise or warn on the others.
	exists := python.IsName(operand) || python.IsName(container(operand)) && of.numbers
	harmless := isEnd || how == "size" || how == "count" || of.numbers && words.In(how, "sum min max mean nunique")
	if !always && (!exists || !harmless) {
		return false
	}
	s.add(of.name+"_"+how, how, operand, code)
	s.Wide = s.Wide || isExtreme && of.times
	return true
}

// end finds x in x.iloc[0] and x.iloc[-1], and says which it is.
func (s *splitter) end(code python.Expr) (of python.Expr, how string) {
	if item, ok := code.(*python.Subscript); ok {
		how = map[string]string{"0": "first", "-1": "last"}[s.Doc.Slice(item.Index.Range())]
		if indexer, ok := item.Value.(*python.Attribute); ok && how != "" && words.In(indexer.Attr, "iloc iat") {
			return indexer.Value, how
		}
	}
	return nil, ""
}

// readsGroup gives the second stage the group itself, for code that reads columns of it by name.
func (s *splitter) readsGroup(code python.Expr) bool {
	group := container(code)
	if !isNamed(group, s.Param.Name) || s.resorts != nil {
		return false
	}
	attribute, isAttribute := code.(*python.Attribute)
	if _, isColumn := s.Column(code); !isColumn && (!s.Selected || isAttribute && attribute.Attr == "name") {
		return false
	}
	s.add(s.Param.Name, "group", group, group)
	if subscript, ok := code.(*python.Subscript); ok {
		s.visit(subscript.Index, false)
	}
	return true
}

func (s *splitter) add(wish, how string, of, use python.Expr) {
	for _, part := range s.Parts {
		if part.How == how && s.Doc.Slice(part.Of.Range()) == s.Doc.Slice(of.Range()) {
			part.Uses = append(part.Uses, use)
			return
		}
	}
	if !python.IsIdentifier(wish) || !python.IsASCII(wish) {
		wish = "column_" + how
	}
	part := &Part{Name: s.Param.Name, How: how, Of: of, Uses: []python.Expr{use}}
	if how != "group" {
		part.Name = s.freeName(wish)
	}
	s.Parts = append(s.Parts, part)
	s.noteSteps(of)
}

func (s *splitter) freeName(wish string) string {
	name := wish
	for i := 2; s.taken[name]; i++ {
		name = wish + strconv.Itoa(i)
	}
	s.taken[name] = true
	return name
}
