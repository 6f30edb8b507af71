package symexec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"magicpush/internal/plantest"
	"magicpush/pipeline"
	"magicpush/smt"
)

const (
	someInts   = "0, 1, -1, 2, 3, 9007199254740991, 9007199254740992, 9007199254740993, -9007199254740993, 9223372036854775807, -9223372036854775808"
	someFloats = "0.0, -0.0, 1.0, 0.1, 2.5, -2.5, 3.0, inf, -inf, 1e308, 5e-324, 9007199254740992.0, 9007199254740994.0, -9007199254740992.0"
	someTexts  = "'', 'a', 'A', 'ab', 'b', 'ba', ' a ', '1', 'nan', 'é', 'ß'"
)

// pools holds the awkward values of each sort of column.
var pools = map[string]struct{ dtype, values string }{
	"int": {"int64", someInts}, "float": {"float64", someFloats + ", nan"}, "bool": {"bool", "True, False"},
	"csv int": {"number", someInts}, "csv float": {"number", someFloats + ", nan"}, "csv text": {"text", someTexts + ", nan"},
	"str": {"str", someTexts + ", nan, None"}, "string": {"string", someTexts + ", NA"}, "category": {"category", "'a', 'b', 'ab', nan"},
	"Int": {"Int64", someInts + ", NA"}, "Float": {"Float64", someFloats + ", NA"}, "boolean": {"boolean", "True, False, NA"},
	"float32": {"float32", "0.0, 0.1, 1.0, 2.5, 16777216.0, inf, nan"}, "int8": {"int8", "0, 1, -128, 127"},
	"uint": {"uint64", "0, 1, 9007199254740993, 9223372036854775807"}, "arrow": {"int64[pyarrow]", "0, 1, 3, 9007199254740993, NA"},
	"object": {"object", "1, 1.0, True, 0, 2.5, 'a', '1', None, nan, NA"},
	"uint8":  {"uint8", "0, 1, 200, 255"}, "duration": {"timedelta64[ns]", "'1 day', '-3 hours', '0s', None"},
	"zoned": {"datetime64[ns,UTC]", "'2020-01-01', '2020-06-30 23:30', None"},
	"time":  {"datetime64[ns]", "'2020-01-01', '2020-01-02', '2020-01-01 12:00', None"},
}

// family is expressions over the columns a and b, for each of some pairs of pools.
type family struct {
	pools string
	exprs []string
	// exact is set when the model must give pandas' value and no other.
	exact bool
}

func list(text string) []string { return strings.Split(text, "; ") }

// compared puts each comparison in place of the ? in each template.
func compared(templates string) (exprs []string) {
	for _, template := range list(templates) {
		for _, operator := range []string{"==", "!=", "<", "<=", ">", ">="} {
			exprs = append(exprs, strings.ReplaceAll(template, "?", operator))
		}
	}
	return exprs
}

// inPython runs each body on the cells of a, or with b on each row.
func inPython(bodies []string) (exprs []string) {
	for _, body := range bodies {
		if strings.Contains(body, "$") {
			exprs = append(exprs, "rows(lambda a, b: "+strings.ReplaceAll(body, "$", "b")+")")
		} else {
			exprs = append(exprs, "a.apply(lambda a: "+body+")")
		}
	}
	return exprs
}

const (
	plainNumbers = "int+float; float+int; float+float; int+int; csv int+csv float; csv float+csv int; csv int+csv int"
	otherNumbers = "Int+float; Int+Int; Float+Int; Float+Float; float32+float; float32+int; int8+int; uint+int; uint8+int; arrow+int; bool+int; object+object"
	allTexts     = "csv text+csv text; str+str; string+str; string+string"
)

var families = []family{
	{"int+int; float+float; csv int+int; csv float+int; Int+Int; Float+Float", append(compared("a ? 1; 2.5 ? a; ~(a ? -0.0)"), list(
		"a.isna(); a.notna(); a.isin([1, 2.5]); ~a.isin([0]); a.isin([]); (a > 0) & (b > 0); (a > 0) | (b > 0); ~((a > 0) & ~(b > 0)); ~((a > 0) | (b > 0))")...), true},
	{"int+int; float+float; Int+Int", compared("a ? b"), true},
	{"float+float", append(compared("a ? inf; a ? nan"), list("-a; a.abs(); np.abs(a); a.fillna(0.5); a.fillna(b); a.where(a > 0, b); a.mask(b > 0, 1.0); np.where(a > b, a, b); a.map({1: 2.0, 2.5: 3.0})")...), true},
	{plainNumbers + "; " + otherNumbers, append(compared("a ? b; a ? 0.1; a ? 16777217; a ? 9007199254740993; a ? 9007199254740992.0; a ? -inf; a ? nan; a ? True"), list(
		"a == None; a != None; a == 'a'; a != '1'; a.isin([nan]); a.isin([None, 1]); a.isin([9007199254740993]); a.isin([0.1]); a.isin([True]); a.isin(['1']); a.isin([1, 0]); "+
			"-a; a.abs(); a + b; a - b; a * b; a / b; a // b; a % b; a * 0.1; 1 / a; a % 2; a ** 2; a.round(); np.floor(a); np.sign(a); np.log(a); a.clip(0, 2); "+
			"a.fillna(0); a.fillna(0.5); a.fillna(b); a.where(a > 0, b); a.where(b > 0, nan); a.mask(b > 0, 0.5); np.where(a > 1, a, b); np.where(b > 1, a, 0.5); np.where(b > 1, a, -1); "+
			"a.map({1: 'x', 0: 'y'}); a.map({1: 5, 9007199254740993: 6}); a.astype('float64'); a.astype('str'); a.replace(1, 2); ~a; a & b; (a / b).isna(); (a / b > 0) | (a / b <= 0)")...), false},
	{"bool+bool; boolean+boolean; boolean+bool", list("a & b; a | b; ~a; ~(a & b); a == True; a != b; a.isna()"), true},
	{"bool+bool; boolean+boolean; boolean+bool", list("a == 1; a + b; -a; a * 2.5; a.fillna(False); a.isin([1]); np.where(a, 1, 0); b.where(a, False); b.mask(a, False); a.map({1: 'x'})"), false},
	{allTexts, append(compared("a ? 'ab'; a ? b"), list("a.isna(); a.isin(['a', 'é']); ~a.isin(['nan']); a.fillna('x') == 'x'")...), true},
	{allTexts + "; category+category; object+str", append(compared("a ? 'ab'"), list(
		"a == None; a != nan; a == 1; a.isin([nan]); a.isin([None]); a.isin(['a', 1]); a.fillna('a'); a.fillna(b); a.where(b == 'a', 'b'); a.mask(a == 'a', b); "+
			"np.where(a == 'a', 'x', 'y'); np.where(b == 'a', a, 'y'); a.map({'a': 'x', 'b': 'y'}); a.map({'a': 1}); a + b; a.str.lower(); a.str.len(); a.str.strip() == 'a'; a.astype('str'); "+
			"a.str.contains('a', na=False); a.str.contains('a', regex=False, na=True); a.str.startswith('a', na=False); ~a.str.endswith('a', na=False); "+
			"a.str.contains('a') | (b == 'a'); (b == 'a') | a.str.contains('a'); a.str.startswith('a') & (b != 'a'); a.str.contains('a') == False; a.str.contains('a') != True; "+
			"a.str.contains('a').fillna(True); a.str.contains('a').isna(); a.str.contains('a').isin([False]); b.where(a.str.contains('a'), 'x'); np.where(a.str.contains('a'), 1, 0)")...), false},
	{"time+time", append(compared("a ? '2020-01-01'; a ? '2020-01-01 12:00'; a ? b"), "a.isna()"), true},
	{"zoned+zoned", list("a.dt.tz_convert('Europe/Paris').isna(); a.dt.tz_convert('Europe/Paris').dt.day > 1; a.dt.tz_convert('Asia/Tokyo') < b"), false},
	{"time+time", list("a.dt.year; a.dt.day > 1; a.isin(['2020-01-01']); a == nan; a.fillna(b)"), false},

	// Of these the model knows only where they are missing.
	{"float+float; int+int; Int+Int; Float+Float", list("np.round(a); np.ceil(a); np.log1p(a); np.log2(a); np.log10(a); np.exp(a); np.sqrt(a); np.sin(a); np.cos(a); np.tan(a); " +
		"np.expm1(a); np.arcsin(a); np.arccos(a); np.arctan(a); np.deg2rad(a); np.rad2deg(a); np.arctan2(a, b); np.hypot(a, b); " +
		"np.radians(a); np.degrees(a); a.clip(nan, 2); pd.to_numeric(a); pd.cut(a, [0, 1, 3]); pd.cut(a, [0, 1, 3], labels=['x', 'y']) == 'x'; a.astype('category')"), false},
	{allTexts + "; category+category", list("a.str.upper(); a.str.title(); a.str.capitalize(); a.str.casefold(); a.str.swapcase(); a.str.lstrip(); a.str.rstrip('a'); " +
		"a.str.replace('a', ''); a.str.removeprefix('a'); a.str.removesuffix('a'); a.str.zfill(3); a.str.ljust(3); a.str.rjust(3); a.str.center(3); a.str.pad(3); " +
		"a.str.normalize('NFKD'); a.str.slice(1); a.str.get(1); a.str.split('a'); a.str.rsplit('a'); a.str.findall('a'); a.str.count('a'); a.str.find('a'); a.str.rfind('a'); " +
		"a.str.isdigit(); a.str.isnumeric(); a.str.isalpha(); a.str.isalnum(); a.str.isupper(); a.str.islower(); a.str.isspace(); a.str.istitle(); a.str.match('a') == True; a.str.fullmatch('a', na=True); " +
		"pd.to_numeric(a, errors='coerce'); pd.to_datetime(a, errors='coerce', format='%d'); pd.Categorical(a)"), false},
	{"time+time", list("a.dt.month; a.dt.hour; a.dt.minute; a.dt.second; a.dt.quarter; a.dt.dayofweek; a.dt.weekday; a.dt.day_of_week; a.dt.dayofyear; a.dt.day_of_year; " +
		"a.dt.is_month_start; a.dt.is_month_end; a.dt.is_quarter_start; a.dt.is_quarter_end; a.dt.is_year_start; a.dt.is_year_end; a.dt.tz_localize('UTC').isna(); " +
		"a.dt.isocalendar().year; a.dt.isocalendar().week; a.dt.isocalendar().day; a.dt.days_in_month; a.dt.date; a.dt.day_name(); a.dt.month_name(); a.dt.strftime('%Y'); a.dt.to_period('M'); a.dt.floor('D'); a.dt.ceil('D'); a.dt.normalize(); a - b"), false},
	{"duration+duration", append(compared("a ? b"), list("a.dt.days; a.dt.seconds; a.dt.total_seconds(); a / b; a // b; a.abs()")...), false},

	{"int+int; float+float; csv int+int; csv float+int", inPython(append(compared("a ? 1; a ? 9007199254740993; a ? 9007199254740992.0; a ? inf; a ? nan"), list(
		"not a; bool(a); a is None; pd.isna(a); a in [1, 2.5]; 'p' if a > 0 and a < 3 else 'q'; 1.0 if a < 0 or a > 2 else 0.0; a == None; (a > 0) + 1 > 1")...)), true},
	{"float+float", inPython(list("-a; abs(a); float(a); max(a, 1.0); max(1.0, a); min(a, 1.0); min(1.0, a); a or 2.0; max(a, $); min(a, $); a > $")), true},
	{plainNumbers + "; Int+Int; Float+int; float32+float32; uint+int; int8+int8; bool+bool", inPython(append(compared("a ? $; a ? 0.1; $ ? 9007199254740992.0"), list(
		"-a; abs(a); float(a); int(a > 1); a + 1; a - 0.5; a * 0.1; a / 2; a + $; a - $; a * $; a * 0.1 + $; max(a, $); min(a, 0); a if a > 0 else 0.5; "+
			"(a > 0) + ($ > 0); -(a > 0); abs(-(a > 0)); 1 - (a > 0); a == 'a'; a in [nan]; a in [9007199254740993, 1]; isinstance(a, str); str(a); a if a > 1 else None; a if a else $")...)), false},
	{"str+str; csv text+csv text", inPython(list("a == 'a'; a != 'a'; not a; a is None; pd.isna(a); a in ['a', 'b']; a == $; a != $; 'p' if a else 'q'")), true},
	{allTexts + "; category+category; object+object", inPython(list(
		"isinstance(a, str); isinstance(a, str) and a > 'a'; isinstance(a, str) and a.startswith('a'); isinstance(a, str) and a.endswith('a'); isinstance(a, str) and 'a' in a; " +
			"str(a); a or 'x'; a is None; a == None; a in [None]; a == 1; pd.isna(a); a if a == 'a' else None")), false},
}

// sample is one table, and the expressions to compute on it.
type sample struct {
	Columns     string
	Rows, Exprs []string
	name        string
	exact       bool
}

// samples holds each value of the first pool at least once, beside seeded choices from the second.
func samples() (all []sample) {
	random := rand.New(rand.NewPCG(6, 2023))
	for _, f := range families {
		for _, pair := range list(f.pools) {
			first, second, _ := strings.Cut(pair, "+")
			a, b := pools[first], pools[second]
			s := sample{Columns: "a:" + a.dtype + " b:" + b.dtype, Exprs: f.exprs, name: pair, exact: f.exact}
			others := strings.Split(b.values, ", ")
			for value := range strings.SplitSeq(a.values, ", ") {
				// Large values must meet, or no cast would show.
				near := others[random.IntN(len(others))]
				for _, other := range others {
					if len(value) > 15 && strings.HasPrefix(other, value[:15]) && other != value {
						near = other
					}
				}
				s.Rows = append(s.Rows, value+", "+near, value+", "+others[len(others)-1-random.IntN(2)])
			}
			all = append(all, s)
		}
	}
	return all
}

// decode reads a cell as the oracle writes it. It returns nil for a type that the model has no constant of.
func decode(encoded string) *pipeline.Expr {
	switch kind, text, _ := strings.Cut(encoded, ":"); kind {
	case "None":
		return pipeline.Const(nil)
	case "NA":
		return pipeline.Missing
	case "bool":
		return pipeline.Const(text == "True")
	case "str":
		return pipeline.Const(text)
	case "int":
		if value, err := strconv.ParseInt(text, 10, 64); err == nil {
			return pipeline.Const(value)
		}
	case "float":
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			return pipeline.Const(value)
		}
	}
	return nil
}

// concrete is a row that holds the i-th cell of each column.
func concrete(schema *pipeline.Schema, columns map[string][]string, i int) *row {
	return newRow(schema, func(name pipeline.Name) cell {
		encoded := columns[string(name)][i]
		value, c := constant(decode(encoded)), column(fmt.Sprint(name, i), string(name), schema.Type(name))
		c.null, c.none = value.null, value.none
		if value.null == smt.False {
			c.value = value.value
		}
		if encoded == "float:-0.0" {
			c.form = smt.Real("other zero", c.form)
		}
		return c
	})
}

// holds says that a cell has the value that pandas gave.
func holds(c cell, encoded string) *smt.Term {
	value := decode(encoded)
	switch {
	case value == nil:
		return smt.Not(c.null)
	case value.IsNull():
		return c.null
	}
	return smt.And(smt.Not(c.null), smt.Eq(c.value, constant(value).value))
}

// agreement says that the model gives pandas' cells for some expressions and rows.
func (s sample) agreement(answer map[string][]string, exprs []string, from, to int) (*run, *smt.Term) {
	r, schema := &run{}, plantest.Schema(s.Columns)
	var parsed []*pipeline.Expr
	for _, source := range exprs {
		parsed = append(parsed, plantest.Expr(schema, source))
	}
	var all []*smt.Term
	for i := from; i < to; i++ {
		w := concrete(schema, answer, i)
		for j, e := range parsed {
			all = append(all, holds(r.eval(e, w), answer[exprs[j]][i]))
		}
	}
	return r, smt.And(all...)
}

func (s sample) agrees(p *Prover, answer map[string][]string, exprs []string, from, to int) bool {
	r, same := s.agreement(answer, exprs, from, to)
	if s.exact {
		return p.Solver.Prove("", r.claim(same)).Verdict == smt.Proved && p.Solver.Prove("", r.claim(smt.False)).Verdict == smt.Refuted
	}
	return p.Solver.Prove("", r.claim(smt.Not(same))).Verdict == smt.Refuted
}

// One choice of the uninterpreted functions must explain all expressions on a row, as a proof assumes.
func TestModelAllowsWhatPandasGives(t *testing.T) {
	all := samples()
	plantest.AskPandas(t, "values", all, func(t *testing.T, answers []map[string][]string) {
		p, cells, asked := newProver(t), 0, 0
		for i, s := range all {
			var ran []string
			for _, source := range s.Exprs {
				if answers[i][source] != nil {
					ran = append(ran, source)
				} else if s.exact {
					t.Errorf("%s: %s raises", s.name, source)
				}
			}
			cells, asked = cells+len(ran)*len(s.Rows), asked+len(s.Exprs)*len(s.Rows)
			s.check(t, p, answers[i], ran)
		}
		t.Logf("%d of %d cells were computed and checked", cells, asked)
		if cells < asked*4/5 {
			t.Error("too many expressions raise")
		}
	})
}

func TestEachFunctionIsInTheModelTest(t *testing.T) {
	// These have no spelling of their own.
	tested := map[string]bool{"cast": true, "store": true, "str.extract": true, pipeline.OnRows: true, pipeline.Across: true}
	for _, s := range samples() {
		for _, source := range s.Exprs {
			plantest.Expr(plantest.Schema(s.Columns), source).Each(func(part *pipeline.Expr) {
				tested[part.Name] = tested[part.Name] || part.Form == pipeline.Call
			})
		}
	}
	for name := range pipeline.Functions {
		// Those with SQL's meaning are no part of pandas. internal/sqlfuzz holds them to PostgreSQL.
		if !tested[name] && !pipeline.Fn(name).IsSQL() {
			t.Errorf("no family has %s", name)
		}
	}
}

func (s sample) check(t *testing.T, p *Prover, answer map[string][]string, exprs []string) {
	reported := map[string]bool{}
	for i := range s.Rows {
		if s.agrees(p, answer, exprs, i, i+1) {
			continue
		}
		blamed := false
		for _, source := range exprs {
			if !s.agrees(p, answer, []string{source}, i, i+1) {
				if blamed = true; !reported[source] {
					t.Errorf("%s: %s on (%s) is %s", s.name, source, s.Rows[i], answer[source][i])
				}
				reported[source] = true
			}
		}
		if !blamed {
			t.Errorf("%s: no one run of the model gives all values on (%s)", s.name, s.Rows[i])
		}
	}
}

// The folded value stands for a column that is filled with the constant, as melt's variable is.
func TestFoldedConstantsAreWhatPandasGives(t *testing.T) {
	numbers := append(compared("a ? 1; a ? -0.0; a ? 9007199254740993; a ? 9007199254740992.0; a ? inf; a ? nan; a ? True; a ? 'a'"),
		list("a.isna(); a.notna(); a.isin([1, 2.5]); a.isin([nan]); a.isin([9007199254740992.0]); a.isin(['1']); a == None; ~(a > 1) | (a == 3)")...)
	texts := append(compared("a ? 'ab'; a ? 1"), list(
		"a.isin(['a', nan]); a.isna(); a.str.lower(); a.str.upper(); a.str.strip(); a.str.strip('a'); a.str.len(); a.str.startswith('a'); a.str.endswith('b', na=False); "+
			"a.str.contains('b'); a.str.contains('.'); a.str.contains('A', case=False); a.str.contains('.', regex=False); a.str.removeprefix('a'); a.str.removesuffix('a'); "+
			"a.str.replace('a', 'xy'); a.str.replace('a', '', 1); a.str.replace('', '-'); a.str.slice(1); a.str.slice(-3, -1); a.str.slice(2, 1); a.str.slice(0, 4, 2); "+
			"a.str.split('_').str.get(0); a.str.split('_').str.get(-1); a.str.split().str.get(1); a.str.split('_', n=1).str.get(1); a.str.split('__').str.get(1)")...)
	random := rand.New(rand.NewPCG(6, 2023))
	words := strings.Split(someTexts+", nan, None", ", ")
	for range 60 {
		word := make([]byte, random.IntN(7))
		for i := range word {
			word[i] = "aAb_ .1"[random.IntN(7)]
		}
		words = append(words, strconv.Quote(string(word)))
	}
	all := []sample{{Columns: "a:str", Rows: words, Exprs: texts}}
	for _, name := range []string{"int", "float", "bool"} {
		all = append(all, sample{Columns: "a:" + pools[name].dtype, Rows: strings.Split(pools[name].values, ", "), Exprs: numbers})
	}
	plantest.AskPandas(t, "values", all, func(t *testing.T, answers []map[string][]string) {
		folded := 0
		for i, s := range all {
			for _, source := range s.Exprs {
				for j, want := range answers[i][source] {
					given := decode(answers[i]["a"][j])
					got := pipeline.Simplify(plantest.Expr(nil, source).Substitute(func(pipeline.Name) *pipeline.Expr { return given }))
					if got.Form != pipeline.Constant {
						continue
					}
					if folded++; !sameConstant(got, decode(want)) {
						t.Errorf("%s on %s folds to %v, but is %s", source, s.Rows[j], got.Value, want)
					}
				}
			}
		}
		if t.Logf("%d values were folded", folded); folded < 2500 {
			t.Error("too few")
		}
	})
}

// sameConstant lets a length be a float, as it is beside a missing text.
func sameConstant(got, want *pipeline.Expr) bool {
	length, isInt := got.Value.(int64)
	return got.Equal(want) || isInt && math.Abs(float64(length)) < pipeline.ExactLimit && want.Value == float64(length)
}
