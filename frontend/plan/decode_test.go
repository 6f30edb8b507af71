package plan

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"magicpush/frontend/python"
	"magicpush/internal/emit"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

const orders = `{"id": "orders", "op": "read", "path": "o.csv", "columns": {"city": "text", "price": "number", "note": "text"}}`

// planOf is a plan whose steps follow a reader, on line 2.
func planOf(functions, steps string) string {
	return `{"version": 1, "functions": {` + functions + `}, "steps": [` + orders + ",\n" + steps + "]}"
}

// fault is a bad plan: all of it, its steps after the reader, or the value of a computed column.
type fault struct{ whole, functions, steps, value, want string }

func (f fault) plan() string {
	switch {
	case f.steps != "":
		return planOf(f.functions, f.steps)
	case f.value != "":
		return planOf(f.functions, `{"op": "compute", "name": "x", "value": `+f.value+`}`)
	}
	return f.whole
}

var faults = []fault{
	{whole: ``, want: `1:1: $: the JSON ends too early`},
	{whole: `import pandas`, want: `1:1: $: bad JSON`},
	{whole: `[]`, want: `$: expected an object`},
	{whole: "{\"version\": 1,\n \"steps\": [{\"op\": }]}", want: `2:19: $.steps[0].op: bad JSON`},
	{whole: `{"version": 1, "steps": []} {}`, want: `1:29: $: there is more text`},
	{whole: "{\"version\": 1, \"steps\": [\"\xff\"]}", want: `1:27: $.steps[0]: bad JSON: invalid UTF-8`},
	{whole: `{"steps": []}`, want: `$: "version" is missing`},
	{whole: `{"new": 0, "version": 2}`, want: `$.version: the plan has version 2, but this magicpush reads up to version 1`},
	{whole: `{"version": "1", "steps": []}`, want: `$.version: expected an integer`},
	{whole: `{"version": 1, "version": 1}`, want: `1:16: $: the key "version" is given twice`},
	{whole: `{"version": 1, "step": []}`, want: `$.step: unknown key`},
	{whole: `{"version": 1, "steps": [{"op": "stack"}]}`, want: `$.steps[0]: "input" is missing`},
	{steps: `{"op": "fliter"}`, want: `2:8: $.steps[1].op: unknown operator "fliter"`},
	{steps: `{"op": "filter", "when": true}`, want: `$.steps[1].when: unknown key; choose from input, where`},
	{steps: `{"op": "copy", "id": "orders"}`, want: `$.steps[1].id: $.steps[0] has this id too`},
	{steps: `{"op": "copy", "input": "other"}`, want: `$.steps[1].input: no step has the id "other"`},
	{steps: `{"id": "a", "op": "copy", "input": "b"}, {"id": "b", "op": "concat", "inputs": ["orders", "a"]}`, want: `$.steps[2].inputs[1]: the steps form a cycle: "a" needs "b" needs "a"`},
	{steps: `{"id": "a", "op": "filter", "where": {">": [{"col": "price"}, {"result": "b"}]}}, {"id": "b", "op": "reduce", "aggregate": "len"}`, want: `$.steps[2]: the steps form a cycle`},
	{steps: `{"id": "a", "op": "print"}, {"op": "copy", "input": "a"}`, want: `$.steps[2].input: "a" is an output`},
	{steps: `{"id": "a", "op": "reduce", "aggregate": "len"}, {"op": "copy", "input": "a"}`, want: `"a" gives a single value`},
	{steps: `{"op": "method", "name": "groupby", "args": ["city"]}, {"op": "head", "count": 1}`, want: `$.steps[2]: $.steps[1] is not known to give a table`},
	{steps: `{"op": "select", "columns": "city"}, {"op": "sort", "by": ["city", "price"]}`, want: `$.steps[2].by[1]: unknown column "price"; the input has "city"`},
	{steps: `{"op": "select", "columns": ["city", "city"]}`, want: `$.steps[1].columns[1]: "city" is listed twice`},
	{steps: `{"op": "rename", "columns": {"city": "price"}}`, want: `$.steps[1]: the result would have two columns named "price"`},
	{steps: `{"op": "sort", "by": []}`, want: `$.steps[1].by: the list cannot be empty`},
	{steps: `{"op": "sort", "by": {"level": 1}}`, want: `$.steps[1].by: the input's index has no level 1`},
	{steps: `{"op": "join", "left": "orders", "right": "orders", "left_on": ["city", "price"], "right_on": "city"}`, want: `2 keys, and the right one 1`},
	{steps: `{"op": "join", "left": "orders", "right": "orders", "how": "anti"}`, want: `$.steps[1].how: unknown value "anti"`},
	{steps: `{"op": "unstack"}`, want: `$.steps[1]: unstack needs a Series`},
	{steps: `{"op": "melt", "ids": ["city", "price", "note"]}`, want: `no column is left to melt`},
	{steps: `{"op": "filter", "where": {"str.len": {"col": "city"}}, "guards": 1}`, want: `$.steps[1].where: the condition must be true or false`},
	{steps: `{"op": "compute", "name": "\u0000values", "value": 1}`, want: `$.steps[1].name: a name cannot start with a NUL`},
	{steps: `{"op": "read", "path": "o.dat"}`, want: `$.steps[1]: "reader" is missing`},
	{steps: `{"op": "read", "path": "o.csv", "columns": {"a": "integer"}}`, want: `$.steps[1].columns.a: unknown value "integer"`},
	{steps: `{"op": "read", "path": "o.csv", "columns": ["a"], "where": {"isna": {"col": "a"}}}`, want: `$.steps[1].where: the reader cannot filter`},
	{steps: `{"op": "method", "name": "pop", "args": ["city"]}`, want: `$.steps[1].name: a step cannot change a table in place`},
	{steps: `{"op": "method", "name": "dropna", "options": {"inplace": true}}`, want: `options.inplace: a step cannot change a table in place`},
	{value: `{"upper": {"col": "city"}}`, want: `$.steps[1].value.upper: unknown function "upper"`},
	{value: `{">": [{"col": "price"}]}`, want: `$.steps[1].value[">"]: > takes 2 operands, not 1`},
	{value: `{"~": [{"col": "price"}, 1]}`, want: `~ takes 1 operand, not 2`},
	{value: `{"str.extract": [{"col": "city"}, "(a)"]}`, want: `str.extract needs group`},
	{value: `{"str.upper": "city"}`, want: `str.upper must read a column`},
	{value: `{"round": {"col": "price"}, "options": {"digits": 1}}`, want: `options.digits: unknown option of round; choose from decimals`},
	{value: `{"clip": [{"col": "price"}, {"col": "price"}]}`, want: `clip[1]: expected a single value`},
	{value: `{"==": [{"col": "price"}, [1, 2]]}`, want: `not a collection`},
	{value: `{"+": [{"col": "price"}, {"result": "orders"}]}`, want: `"orders" does not give a single value`},
	{value: `{"python": "if", "args": [1]}`, want: `args: if takes 3 operands, not 1`},
	{value: `{"call": "random.random"}`, want: `$.steps[1].value: this call is not known to give one value and to have no effects`},
	{value: `99999999999999999999`, want: `at most 64 bits`},
	{value: `1e999`, want: `a number that a float can hold`},
	{value: `"\ud800"`, want: `invalid surrogate pair`},
	{value: `{"apply": "f", "to": {"col": "price"}}`, want: `$.steps[1].value.apply: "functions" has no entry "f"`},
	{functions: `"f": "def f(x): pass"`, value: `1`, want: `$.functions.f: expected one Python expression`},
	{functions: `"f": {"source": "f", "support": ["def f(:"]}`, value: `1`, want: `$.functions.f.support[0]: the code:1:`},

	// Where Python wants a name, no other text may pass.
	{functions: `"f": "abs), (abs"`, value: `1`, want: `$.functions.f: expected one Python expression`},
	{value: `{"symbol": "numpy.int64; x"}`, want: `is not a Python name`},
	{value: `{"call": "math.sqrt(2) or math.sqrt"}`, want: `is not a Python name`},
	{value: `{"python": ".upper().lower", "args": ["a"]}`, want: `is not a Python name`},
	{value: `{"python": "exec", "args": ["a"]}`, want: `unknown Python operation`},
	{value: `{"whole": "rank(),x", "args": [{"col": "price"}]}`, want: `is not a Python name`},
	{value: `{"window": "transform.a b", "column": "price", "by": "city"}`, want: `unknown window`},
	{steps: `{"op": "print", "options": {"end='',sep": ""}}`, want: `is not a Python name`},
	{steps: `{"op": "method", "name": "@T\nx"}`, want: `is not a Python name`},
	{steps: `{"op": "write", "writer": "to_csv()#"}`, want: `is not a Python name`},
	{steps: `{"op": "read", "path": "a", "reader": "read_csv or f"}`, want: `is not a Python name`},
	{steps: `{"op": "aggregate", "by": "city", "all": "sum()#"}`, want: `unknown value`},
}

func TestErrorsNameTheirPlace(t *testing.T) {
	for _, test := range faults {
		if _, err := Decode("p.json", []byte(test.plan())); err == nil || !strings.HasPrefix(err.Error(), "p.json:") || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s\ngot  %v\nwant %s", test.plan(), err, test.want)
		}
	}
}

func TestLimits(t *testing.T) {
	doubling := `{"id": "0", "op": "copy"}`
	for i := range 20 {
		doubling += fmt.Sprintf(`, {"id": "%d", "op": "join", "how": "cross", "left": "%d", "right": "%[2]d"}`, i+1, i)
	}
	for _, test := range []fault{
		{whole: strings.Repeat(" ", MaxBytes+1), want: "at most 16777216 bytes"},
		{whole: strings.Repeat("[", 1<<20), want: "nest at most 300 deep"},
		{steps: strings.Repeat(`{"op": "copy"}, `, MaxSteps) + `{"op": "print"}`, want: "at most 5000 steps"},
		{steps: doubling, want: "at most 10000 columns"},
		{value: `{"isin": [{"col": "price"}, [` + strings.Repeat("1, ", MaxExprSize) + `1]]}`, want: "at most 50000 parts"},
	} {
		if _, err := Decode("p.json", []byte(test.plan())); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %.200v, want %s", err, test.want)
		}
	}
}

func TestByteOrderMarkAndLineEnds(t *testing.T) {
	for name, plan := range releasedPlans(t) {
		windows := append([]byte("\uFEFF"), bytes.ReplaceAll(plan, []byte("\n"), []byte("\r\n"))...)
		if !bytes.Equal(rewritten(t, name, windows), rewritten(t, name, plan)) {
			t.Errorf("%s means something else with a BOM and CRLF", name)
		}
	}
}

func TestConstantsRoundTrip(t *testing.T) {
	for _, constant := range []any{
		nil, true, "", "<\u2028\x00\uFFFD\\ud800😀>", int64(1), 1.0, 0.1, 1e22, 5e-324, int64(math.MinInt64), int64(1<<53 + 1),
		math.NaN(), math.Inf(-1), math.Copysign(0, -1),
	} {
		var written layout
		written.write(constantJSON(constant), 0)
		p, err := Decode("p.json", []byte(fault{value: written.String()}.plan()))
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Nodes[len(p.Nodes)-1].Op.(*ops.Compute).Expr; !got.Equal(pipeline.Const(constant)) {
			t.Errorf("%#v was written as %s and read as %#v", constant, written.String(), got.Value)
		}
	}
}

// Every function of every arity must give an error or a plan that the search survives.
func TestEveryCall(t *testing.T) {
	solver := newSolver(t)
	for name, function := range pipeline.Functions {
		accepted := !isFunction(name)
		for _, operand := range []string{`"a"`, `{"dict": {"a": 1}}`, `{"notna": {"col": "city"}}`} {
			for count := range len(function.Params) + 2 {
				value := fmt.Sprintf(`{%q: [{"notna": {"col": "note"}}%s]}`, name, strings.Repeat(", "+operand, count))
				plan := planOf("", `{"op": "compute", "name": "x", "value": `+value+`}, {"op": "filter", "where": {"==": [{"col": "x"}, 1]}}`)
				_, err := Decode("p.json", []byte(plan))
				accepted = accepted || err == nil
				checkAnyInput(t, solver, []byte(plan))
			}
		}
		if !accepted {
			t.Errorf("no call of %s is accepted", name)
		}
	}
}

func TestStepThatBreaksTheRulesBecomesAGap(t *testing.T) {
	p := &pipeline.Plan{}
	table := p.Add(&ops.Param{Name: "t", Schema: &pipeline.Schema{Columns: []*pipeline.Column{{Name: "a"}}}})
	p.Add(&ops.Copy{}, p.Add(&ops.Select{Names: []pipeline.Name{"typo"}}, table))
	data, err := Encode(p)
	if err != nil {
		t.Fatal(err)
	}
	if p, err = Decode("p.json", data); err != nil || len(p.Gaps) != 1 || !strings.Contains(p.Gaps[0].Why, `unknown column "typo"`) {
		t.Errorf("%v\n%s", err, data)
	}
}

func TestTextStaysText(t *testing.T) {
	const text = `"\"')\nescaped() #\\"`
	steps := strings.ReplaceAll(`{"id": TEXT, "op": "read", "path": TEXT, "reader": "read_csv", "note": TEXT},
		{"op": "compute", "name": TEXT, "value": TEXT},
		{"op": "filter", "where": {"==": [{"col": TEXT}, TEXT]}, "guards": [{"why": TEXT}]},
		{"op": "join", "left": TEXT, "right": "orders", "on": "city", "suffixes": [TEXT, ""]},
		{"op": "aggregate", "by": "city", "columns": [{"name": TEXT, "aggregate": "size"}]},
		{"op": "print"}`, "TEXT", text)
	p, err := Decode("p.json", []byte(optimized(t, planOf("", steps))))
	if err != nil {
		t.Fatal(err)
	}
	program, err := emit.Pandas(p)
	if err != nil {
		t.Fatal(err)
	}
	doc, err := python.Parse("program.py", []byte(program))
	if err != nil {
		t.Fatalf("%v\n%s", err, program)
	}
	python.Walk(doc.Module, func(n python.Node) bool {
		if call, ok := n.(*python.Call); ok && doc.Slice(call.Func.Range()) == "escaped" {
			t.Errorf("text became code:\n%s", program)
		}
		return true
	})
}
