package derived

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
)

// readerFilters reads filters=, a list of tuples or of such lists.
func (f *finder) readerFilters(outer python.Node, keyword *python.Keyword) bool {
	call, isCall := outer.(*python.Call)
	list, isList := keyword.Value.(*python.List)
	if bounded := f.BoundedFilters(keyword.Value); bounded != nil {
		list, isList = bounded, true
	}
	if !isCall || !isList || len(list.Elts) == 0 {
		return false
	}
	f.Mark.Comments = slices.DeleteFunc(slices.Clone(f.Document.Comments), func(comment python.Span) bool {
		return !list.Contains(comment) || !IsComment(f.Slice(comment))
	})
	alternatives := list.Elts
	if _, nested := alternatives[0].(*python.List); !nested {
		alternatives = []python.Expr{list}
	}
	var own, derived []string
	for _, alternative := range alternatives {
		tests, ok := alternative.(*python.List)
		if !ok {
			return false
		}
		first := slices.IndexFunc(tests.Elts, func(test python.Expr) bool {
			return slices.ContainsFunc(f.Mark.Comments, func(comment python.Span) bool {
				return comment.Start < test.Range().Start && (tests.Contains(comment) ||
					comment.Start < list.Elts[0].Range().Start)
			})
		})
		if first < 0 {
			first = len(tests.Elts)
		}
		f.Tuples = append(f.Tuples, tests.Elts[first:]...)
		own, derived = append(own, f.joined(tests.Elts[:first], ", ")), append(derived, f.joined(tests.Elts[first:],
			", "))
	}
	f.Step, f.InReader = stepOf(call), true
	f.probe = []python.Edit{{Span: keyword.Value.Range(), Text: filtersOf(derived)}}
	if f.Removal = []python.Edit{{Span: keyword.Value.Range(), Text: filtersOf(own)}}; slices.Contains(own, "") {
		f.Removal = []python.Edit{withoutKeyword(call, keyword)}
	}
	return f.Tuples != nil && !slices.Contains(derived, "")
}

func filtersOf(alternatives []string) string {
	var lists []string
	for _, tests := range alternatives {
		if !slices.Contains(lists, "["+tests+"]") {
			lists = append(lists, "["+tests+"]")
		}
	}
	if len(lists) == 1 {
		return lists[0]
	}
	return "[" + strings.Join(lists, ", ") + "]"
}

// withoutKeyword deletes an argument with the comma before it or, if it is the first, behind it.
func withoutKeyword(call *python.Call, keyword *python.Keyword) python.Edit {
	i := slices.Index(call.Keywords, keyword)
	switch {
	case i > 0:
		return replacement(call.Keywords[i-1].End, keyword.End, "")
	case len(call.Args) > 0:
		return replacement(call.Args[len(call.Args)-1].Outer().End, keyword.End, "")
	case len(call.Keywords) > 1:
		return replacement(keyword.Start, call.Keywords[1].Start, "")
	}
	return replacement(keyword.Start, call.End-1, "")
}

func keywordOf(call *python.Call, name string) *python.Keyword {
	if i := slices.IndexFunc(call.Keywords, func(k *python.Keyword) bool { return k.Name == name }); i >= 0 {
		return call.Keywords[i]
	}
	return nil
}

// query reads the SQL that stands around a reader's own query or table. The wrapper goes as a whole.
func (f *finder) query(around []python.Node) bool {
	var call *python.Call
	for _, n := range around {
		if found, ok := n.(*python.Call); ok && call == nil && strings.Contains(f.code(found.Func), "read_") {
			call = found
		}
	}
	if call == nil {
		return false
	}
	sql := f.unwrap(call)
	where := &condition{parameters: map[string]string{}}
	if params := keywordOf(call, "params"); params != nil {
		where.parameters = f.unbind(call, params, sql)
	}
	mask, ok := where.mask(sql)
	f.Step, f.InReader, f.HasWitness = stepOf(call), true, true
	f.probe = append([]python.Edit{replacement(call.End, call.End, ".loc[lambda "+rowsName+": "+mask+"]")},
		f.Removal...)
	f.at = len(".loc")
	return ok
}

// unwrap adds the edits that leave a call its own query, and returns the SQL that has the condition.
func (f *finder) unwrap(call *python.Call) (sql string) {
	comment := f.Mark.Comments[0]
	if query := keywordOf(call, "query"); query != nil && query.Start == f.Start {
		text, isText := query.Value.(*python.Constant)
		if !isText || !strings.Contains(f.Text, "import pandas as pd") {
			return ""
		}
		f.Removal = []python.Edit{{Span: call.Func.Range(), Text: "pd.read_sql_table"}, withoutKeyword(call, query)}
		if dates := keywordOf(call, "parse_dates"); dates != nil {
			f.Removal = append(f.Removal, withoutKeyword(call, dates))
		}
		return text.Text
	}
	python.Walk(call, func(n python.Node) bool {
		if sum, ok := n.(*python.BinOp); ok && sum.Start == f.Start && sql == "" {
			parts := terms(sum, "+")
			if suffix, ok := parts[len(parts)-1].(*python.Constant); ok && len(parts) == 3 {
				sql = suffix.Text
				f.Removal = []python.Edit{
					replacement(comment.Start, parts[1].Outer().Start, ""), replacement(parts[1].Outer().End,
						sum.End, ""),
				}
			}
		}
		return true
	})
	return sql
}

// unbind adds the edit that removes the parameters of the wrapper, and returns the script's code for each.
func (f *finder) unbind(call *python.Call, params *python.Keyword, sql string) map[string]string {
	values := map[string]string{}
	dict, ok := params.Value.(*python.Dict)
	if !ok {
		return values
	}
	var own []string
	for i, key := range dict.Keys {
		name, isText := key.(*python.Constant)
		conversion, isCall := dict.Values[i].(*python.Call)
		switch {
		case key == nil:
			own = append(own, "**"+f.code(dict.Values[i]))
		case isText && isCall && len(conversion.Args) > 0 && strings.Contains(f.code(conversion.Func), "sql_") &&
			(strings.Contains(sql, "%("+name.Text+")s") || strings.Contains(sql, ":"+name.Text+" ")):
			values[name.Text] = "(" + f.code(conversion.Args[0]) + ")"
		default:
			own = append(own, f.code(key)+": "+f.code(dict.Values[i]))
		}
	}
	switch {
	case len(values) == 0:
	case own == nil:
		f.Removal = append(f.Removal, withoutKeyword(call, params))
	case len(own) == 1 && dict.Keys[0] == nil:
		f.Removal = append(f.Removal, python.Edit{Span: dict.Span, Text: own[0][len("**"):]})
	default:
		f.Removal = append(f.Removal, python.Edit{Span: dict.Span, Text: "{" + strings.Join(own, ", ") + "}"})
	}
	return values
}
