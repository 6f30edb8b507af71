package polars_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"magicpush/internal/engine"
	"magicpush/internal/session"
	"magicpush/internal/testenv"
	"magicpush/smt"
)

func compare(t *testing.T, python, folder string, scripts ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), python,
		append([]string{"-B", "testdata/compare.py", folder}, scripts...)...)
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", python, err, out)
	}
}

func rewrite(t *testing.T, solver *smt.Solver, path, script string, options session.Options) string {
	t.Helper()
	outcome, err := session.Rewrite(path, []byte(script), solver, options)
	if err != nil {
		t.Fatal(err)
	}
	return string(outcome.Output())
}

// withReaders puts a reader before a script for each table that it names.
func withReaders(body string) string {
	script := "import datetime\nimport numpy as np\nimport pandas as pd\n\n"
	for _, table := range []string{"sales", "shops", "people", "zoned"} {
		if regexp.MustCompile(`\b` + table + `\b[^.]|\b` + table + `\.[^pc]`).MatchString(body) {
			script += fmt.Sprintf("%s = pd.read_parquet(\"%s.parquet\")\n", table, table)
		}
	}
	return script + body + "\n"
}

var regionCode = regexp.MustCompile(`(?s)def \w+_on_polars.*?\n *try:`)

const joinAndSum = `import pandas as pd


def main(least=2):
	sales = pd.read_parquet("sales.parquet")
	rates = pd.read_csv("sales.csv")  # it runs before the region
	shops = pd.read_parquet("shops.parquet")
	df = sales.merge(shops, on="shop")
	df = df[df["qty"] > least]
	print(df.groupby("size")["price"].sum(), rates)


main()
`

func TestRegionInAFunction(t *testing.T) {
	t.Setenv("MAGICPUSH_Z3", testenv.Z3(t))
	folder, solver := t.TempDir(), &smt.Solver{}
	defer solver.Close()
	compare(t, testenv.Python3(t), folder)
	path, all := filepath.Join(folder, "script.py"), session.Options{Engine: "polars", AllRegions: true}
	rewritten := rewrite(t, solver, path, joinAndSum, all)
	for _, want := range []string{"\t\timport polars as pl\n", "checked(least, int, float)",
		"\n\trates = pd.read_csv"} {
		if !strings.Contains(rewritten, want) {
			t.Errorf("it lacks %q:\n%s", want, rewritten)
		}
	}
	crlf := strings.NewReplacer("\n", "\r\n")
	if got := rewrite(t, solver, path, crlf.Replace(joinAndSum), all); got != crlf.Replace(rewritten) {
		t.Errorf("with CRLF:\n%s", got)
	}
	for _, options := range []session.Options{all, {}} {
		if again := rewrite(t, solver, path, rewritten, options); again != rewritten {
			t.Errorf("a second rewrite with %q changes it:\n%s", options.Engine, again)
		}
	}
	if small := rewrite(t, solver, path, joinAndSum, session.Options{Engine: "polars"}); strings.Contains(small,
		"polars") {
		t.Errorf("eight rows get a region:\n%s", small)
	}
	if err := os.WriteFile(filepath.Join(folder, "magicpush.yaml"), []byte("engine: polars\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := rewrite(t, solver, path, joinAndSum, session.Options{AllRegions: true}); got != rewritten {
		t.Errorf("magicpush.yaml gives:\n%s", got)
	}
}

func TestAStaleFilterLeavesPolarsToo(t *testing.T) {
	t.Setenv("MAGICPUSH_Z3", testenv.Z3(t))
	folder, solver := t.TempDir(), &smt.Solver{}
	defer solver.Close()
	compare(t, testenv.Python3(t), folder)
	path, all := filepath.Join(folder, "script.py"), session.Options{Engine: "polars", AllRegions: true}
	script := withReaders(`sales["half"] = sales["price"] / 2
sales[(sales["tag"] == "a") | (sales["tag"] == "b") & (sales["half"] / 3 > 1)][["half"]].to_csv("o", index=False)`)
	rewritten := rewrite(t, solver, path, script, all)
	if !strings.Contains(regionCode.FindString(rewritten), `"a"`) {
		t.Fatalf("the filter is not in a region:\n%s", rewritten)
	}
	// The user now asks for other rows, below the region.
	at := strings.LastIndex(rewritten, `== "a"`)
	edited := rewritten[:at] + `== "z"` + rewritten[at+len(`== "a"`):]
	for _, options := range []session.Options{all, {}} {
		mended := rewrite(t, solver, path, edited, options)
		if strings.Contains(mended, `"a"`) || strings.Count(mended, "def scan_parquet") != 1 {
			t.Errorf("with %q, the old filter or a second helper is there:\n%s", options.Engine, mended)
		}
	}
}

func TestQueriesAndPlansRunOnPolars(t *testing.T) {
	t.Setenv("MAGICPUSH_Z3", testenv.Z3(t))
	folder, solver := t.TempDir(), &smt.Solver{}
	defer solver.Close()
	compare(t, testenv.Python3(t), folder)
	t.Chdir(folder)
	for name, text := range map[string]string{
		"query.sql": `select size, count(*) as n, sum(case when sales.tag like 's%' then 1 else 0 end) as special
			from sales left join shops on sales.shop = shops.shop where qty <> 2 group by size order by size`,
		"whole.py": withReaders(`print(sales[sales["qty"] > 1].merge(shops, on="shop", how="left"))`),
	} {
		var printed [2]string
		for i, on := range []string{"pandas", "polars"} {
			source, err := engine.Load(name, []byte(text), session.Options{Engine: on, AllRegions: true})
			if err != nil {
				t.Fatal(err)
			}
			program, err := source.Program(source.Central, solver)
			if err != nil || strings.Contains(regionCode.FindString(program), ".join(") != (on == "polars") {
				t.Fatalf("%s on %s: %v\n%s", name, on, err, program)
			}
			// Without its handler, a region must run on Polars.
			program = strings.ReplaceAll(program, "\nexcept Exception:", "\nexcept ():")
			out, err := exec.CommandContext(t.Context(), testenv.Python3(t), "-c", program).CombinedOutput()
			if printed[i] = string(out); err != nil {
				t.Fatalf("%s on %s: %v\n%s", name, on, err, out)
			}
		}
		if printed[0] != printed[1] {
			t.Errorf("%s prints\n%s\nand not\n%s", name, printed[1], printed[0])
		}
	}
}

func TestRegionsGiveWhatPandasGives(t *testing.T) {
	t.Setenv("MAGICPUSH_Z3", testenv.Z3(t))
	folder, solver := t.TempDir(), &smt.Solver{}
	defer solver.Close()
	compare(t, testenv.Python3(t), folder)
	list, err := os.ReadFile("testdata/scripts.txt")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	files := map[string]string{}
	for i, paragraph := range strings.Split(strings.TrimSpace(string(list)), "\n\n")[1:] {
		word, body, _ := strings.Cut(paragraph, "\n")
		name, script := fmt.Sprintf("script%d.py", i+1), withReaders(body)
		options := session.Options{Engine: "polars", AllRegions: true}
		rewritten := rewrite(t, solver, filepath.Join(folder, name), script, options)
		code := strings.Join(regionCode.FindAllString(rewritten, -1), "")
		if word, unwanted := strings.CutPrefix(word, "!"); strings.Contains(code, word) == unwanted {
			t.Errorf("%s: Polars is given %s: %v\n%s\n%s", name, word, unwanted, body, code)
		}
		if again := rewrite(t, solver, filepath.Join(folder, name), rewritten, options); again != rewritten {
			t.Errorf("%s: a second rewrite changes it:\n%s", name, again)
		}
		names, files[name], files["rewritten_"+name] = append(names, name), script, rewritten
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	compare(t, testenv.Python2(t), folder, names...)
	compare(t, testenv.Python3(t), folder, names...)
}
