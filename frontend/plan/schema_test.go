package plan

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"magicpush/internal/testenv"
	"magicpush/pipeline"
)

// refused lists the plans in a folder that plan.schema.json refuses, one a line.
func refused(t *testing.T, folder string) string {
	t.Helper()
	plans, _ := filepath.Glob(filepath.Join(folder, "*.json"))
	out, err := exec.CommandContext(t.Context(), testenv.Python3(t), append([]string{"testdata/validate.py", "plan.schema.json"}, plans...)...).CombinedOutput()
	if err != nil || len(plans) == 0 {
		t.Fatalf("validate.py on %d plans: %v\n%s", len(plans), err, out)
	}
	return string(out)
}

func TestSchemaRefusesBadPlans(t *testing.T) {
	folder := t.TempDir()
	bad := map[string]fault{
		"version": {whole: `{"version": 2, "steps": []}`}, "operator": {steps: `{"op": "fliter"}`}, "key": {steps: `{"op": "copy", "where": true}`},
		"missing": {steps: `{"op": "filter"}`}, "type": {steps: `{"op": "sort", "by": "city", "stable": 1}`},
		"form": {value: `{">": [{"col": "price", "of": 1}, 1]}`}, "calls": {value: `{"abs": 1, "neg": 1}`},
	}
	for name, test := range bad {
		if err := os.WriteFile(filepath.Join(folder, name+".json"), []byte(test.plan()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if lines := refused(t, folder); strings.Count(lines, "\n") != len(bad) {
		t.Errorf("want %d refusals, got\n%s", len(bad), lines)
	}
}

func TestSchemaAndManualListWhatIsDecoded(t *testing.T) {
	var schema struct {
		Defs map[string]struct{ Properties, DependentSchemas map[string]any } `json:"$defs"`
	}
	data, _ := os.ReadFile("plan.schema.json")
	manual, _ := os.ReadFile("../../docs/plans.md")
	if err := json.Unmarshal(data, &schema); err != nil {
		t.Fatal(err)
	}
	agree := func(what string, inSchema map[string]any, decoded []string) {
		if got := slices.Sorted(maps.Keys(inSchema)); !slices.Equal(got, slices.Sorted(slices.Values(decoded))) {
			t.Errorf("%s: the schema has %v, and the decoder %v", what, got, decoded)
		}
		for _, word := range decoded {
			if !strings.Contains(string(manual), "`"+word+"`") && !strings.Contains(string(manual), `"`+word+`"`) {
				t.Errorf("%s: docs/plans.md lacks %s", what, word)
			}
		}
	}
	for name, op := range operators {
		agree(name, schema.Defs["op_"+name].Properties, strings.Fields(op.keys))
	}
	agree("every step", schema.Defs["step"].Properties, commonKeys)
	agree("expressions", schema.Defs["expression"].DependentSchemas, slices.Collect(maps.Keys(forms)))
}

// unspelt are the operators that no whole plan holds: a removed step, marks on a script's source, and a gap.
var unspelt = []string{"Identity", "Once", "Repeat", "RowLoop", "Spot", "CommonestFirst", "Reorder"}

// A new operator needs a spelling, and a new spelling needs a released plan.
func TestReleasedPlansHoldEveryOperator(t *testing.T) {
	decoded, spelt := map[string]bool{}, map[string]bool{}
	for name, data := range releasedPlans(t) {
		p, err := Decode(name, data)
		if err != nil {
			t.Fatal(err)
		}
		for _, n := range p.Nodes {
			decoded[reflect.TypeOf(n.Op).Elem().Name()] = true
		}
		for _, v := range descendants(parse(name, data)) {
			if spelt[v.key] = true; v.key == "op" {
				spelt["op "+v.text()] = true
			}
		}
	}
	sources, _ := filepath.Glob("../../pipeline/ops/*.go")
	if sources == nil {
		t.Fatal("the operators have moved")
	}
	for _, source := range sources {
		file, err := parser.ParseFile(token.NewFileSet(), source, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if method, ok := declaration.(*ast.FuncDecl); ok && method.Name.Name == "Title" {
				if name := method.Recv.List[0].Type.(*ast.StarExpr).X.(*ast.Ident).Name; !decoded[name] && !slices.Contains(unspelt, name) {
					t.Errorf("no plan in testdata/v1 gives a pipeline.%s", name)
				}
			}
		}
	}
	for name := range operators {
		if !spelt["op "+name] {
			t.Errorf("no plan in testdata/v1 has the operator %s", name)
		}
	}
	for name := range forms {
		if !spelt[name] {
			t.Errorf("no plan in testdata/v1 has the form %s", name)
		}
	}
}

// The manual's list is the released one, so a function cannot be renamed in package pipeline alone.
func TestFunctionsOfTheManualExist(t *testing.T) {
	manual, _ := os.ReadFile("../../docs/plans.md")
	_, section, _ := strings.Cut(string(manual), "### Column functions")
	section, _, _ = strings.Cut(section, "\n#")
	count := 0
	for line := range strings.Lines(section) {
		if cell, _, isRow := strings.Cut(strings.TrimPrefix(line, "| "), " | "); isRow && strings.HasPrefix(cell, "`") {
			for name := range strings.FieldsSeq(strings.NewReplacer("`", "", `\`, "").Replace(cell)) {
				if count++; pipeline.Functions[name] == nil {
					t.Errorf("the function %s is gone", name)
				}
			}
		}
	}
	if count < 100 {
		t.Errorf("found only %d functions in the manual", count)
	}
}
