package derived

import (
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// indexed is the table of table[...] or table.loc[...].
func indexed(s *python.Subscript) python.Expr {
	if loc, ok := s.Value.(*python.Attribute); ok && loc.Attr == "loc" {
		return loc.Value
	}
	return s.Value
}

// terms lists the operands of a run of one operator.
func terms(e python.Expr, operator string) []python.Expr {
	if both, ok := e.(*python.BinOp); ok && both.Op == operator {
		return append(terms(both.Left, operator), both.Right)
	}
	return []python.Expr{e}
}

func (f *finder) joined(parts []python.Expr, separator string) string {
	var codes []string
	for _, part := range parts {
		codes = append(codes, f.code(part))
	}
	return strings.Join(codes, separator)
}

var witness = regexp.MustCompile(`(?s)^~.*\.duplicated\(|^\w+\.index\.isin\(\s*\w+\.index\[:`)

// witnessed is what one witness keeps a row for: each value of some columns, or only each pattern of their nulls.
type witnessed struct {
	// texts are all in its code. With none, it is about any column.
	texts     []string
	onlyNulls bool
}

func (f *finder) witnessOf(code python.Expr) (w witnessed) {
	python.Walk(code, func(n python.Node) bool {
		if text, ok := n.(*python.Constant); ok && text.Kind == python.TextConstant {
			w.texts = append(w.texts, text.Text)
		}
		return true
	})
	w.onlyNulls = strings.Contains(python.WithoutLayout(f.code(code)), ".isna().duplicated(")
	return w
}

// Witnesses reports whether it keeps a row for each value of a column or, without byValue, for something about it.
func (m *Mark) Witnesses(column string, byValue bool) bool {
	// The witness of a query is about all that it loads.
	return m.HasWitness && m.witnesses == nil || slices.ContainsFunc(m.witnesses, func(w witnessed) bool {
		return (w.texts == nil || slices.Contains(w.texts, column)) && (!byValue || !w.onlyNulls)
	})
}

// largeKeys matches the spellings of abs that are safe for a key which has turned into text or None.
var largeKeys = regexp.MustCompile(
	`(?:\w+\.to_numeric\(\s*([^()]+?),\s*errors=["']coerce["'],?|\(\s*([^()]+?)\s*\* 1\.0)\s*\)\s*\.abs\(\)`)

// withoutWitnesses writes a mask less the alternatives that keep rows for their effect.
func (f *finder) withoutWitnesses(mask python.Expr) string {
	alternatives := terms(mask, "|")
	for len(alternatives) > 1 && witness.MatchString(f.code(alternatives[len(alternatives)-1])) {
		f.witnesses = append(f.witnesses, f.witnessOf(alternatives[len(alternatives)-1]))
		alternatives, f.HasWitness = alternatives[:len(alternatives)-1], true
	}
	return largeKeys.ReplaceAllString(f.joined(alternatives, " | "), "$1$2.abs()")
}

// inPlaceOf has the probe put a plain filter in place of the link of a chain.
func (f *finder) inPlaceOf(receiver python.Expr, end int, index string) {
	f.probe, f.at = []python.Edit{replacement(receiver.Outer().End, end, ".loc["+index+"]")}, len(".loc")
	f.Removal = []python.Edit{replacement(receiver.Outer().End, end, "")}
}

// subscript reads table[mask] or table.loc[lambda d: mask], of whose tests the last ones or all are derived.
func (f *finder) subscript(s *python.Subscript) bool {
	mask, lambda := s.Index, ""
	if function, ok := mask.(*python.Lambda); ok && len(function.Params) == 1 {
		mask, lambda = function.Body, "lambda "+function.Params[0].Name+": "
	}
	tests := terms(mask, "&")
	first := slices.IndexFunc(tests, func(test python.Expr) bool { return test.Outer().Start >= f.Start })
	if _, picksColumns := mask.(*python.Tuple); picksColumns || first < 0 || f.Start < s.Value.Outer().End {
		return false
	}
	if f.Step = stepOf(s); first == 0 {
		f.inPlaceOf(indexed(s), s.End, lambda+"("+f.withoutWitnesses(mask)+")")
		return true
	}
	f.inPlaceOf(indexed(s), s.End, lambda+"("+f.joined(tests[first:], " & ")+")")
	rest := f.joined(tests[:first], " & ")
	_, compares := tests[0].(*python.Compare)
	if _, name := method(tests[0]); first == 1 && (compares || words.In(name, "isin isna notna between")) {
		rest = f.Slice(tests[0].Range())
	} else if first == 1 {
		rest += " & True" // beside another test a missing value counts as false, and alone it raises
	}
	f.Removal = []python.Edit{{Span: mask.Range(), Text: rest}}
	return true
}

// guardedPipe reads table.pipe(lambda d: d[mask] if guard else d).
func (f *finder) guardedPipe(call *python.Call) bool {
	receiver, name := method(call)
	if name != "pipe" || len(call.Args) != 1 || call.Args[0].Outer().Start != f.Start {
		return false
	}
	lambda, ok := call.Args[0].(*python.Lambda)
	if !ok || len(lambda.Params) != 1 {
		return false
	}
	choice, ok := lambda.Body.(*python.IfExp)
	if !ok {
		return false
	}
	filter, ok := choice.Body.(*python.Subscript)
	if ok {
		f.inPlaceOf(receiver, call.End, "lambda "+lambda.Params[0].Name+": ("+f.withoutWitnesses(filter.Index)+")")
		f.Step, f.HasCheck, f.HasGuard = stepOf(filter), true, true
	}
	return ok && f.isSameName(filter.Value, choice.Else)
}
