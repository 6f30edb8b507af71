package session

import (
	"regexp"
	"strings"
	"testing"

	"magicpush/internal/testenv"
	"magicpush/smt"
)

func rewritten(t *testing.T, path, source string, options Options) string {
	t.Helper()
	t.Setenv("MAGICPUSH_Z3", testenv.Z3(t))
	solver := &smt.Solver{}
	defer solver.Close()
	outcome, err := Rewrite(path, []byte(source), solver, options)
	if err != nil {
		t.Fatal(err)
	}
	return outcome.last().Doc.Text
}

var keptColumn = regexp.MustCompile(`'([kxyz])'`)

// columnsRead lists the columns that a rewrite of readsTable names, or is "all" if it names none.
func columnsRead(text string) (columns string) {
	head := regexp.MustCompile(`(?s)pd\.read_parquet\(.*?# read`).FindString(text)
	for _, match := range keptColumn.FindAllStringSubmatch(head, -1) {
		columns += match[1]
	}
	if columns == "" {
		return "all"
	}
	return columns
}

const (
	declaredTable = "schemas:\n  - path: a.parquet\n    columns: {k: text, x: float, y: float, z: float}\n"
	readsTable    = "df = pd.read_parquet('a.parquet')  # read\n"
)

// The tests' Python is too old to run these as cases.
func TestNewSyntaxKeepsTheColumnsThatItUses(t *testing.T) {
	enter(t, files{"magicpush.yaml": declaredTable, "names.py": "NAME = 'y'\n"})
	const sum = "\nprint(df['x'].sum())"
	for source, want := range map[string]string{
		readsTable + "show(t'{df}')" + sum:                                       "all",
		readsTable + "later = t'{[df]!r}'" + sum:                                 "all",
		readsTable + "show(t'{df.y.max():{df.z.max()}}')" + sum:                  "xyz",
		readsTable + "print(pd.concat([*p for p in [[df.x], [df.y]]]))":          "xy",
		readsTable + "print(pd.concat(list(*p for p in [[df], [df]]))['x'])":     "x",
		readsTable + "print([*p for p in [[df]]])" + sum:                         "all",
		readsTable + "df.columns = [*c for c in df.columns]" + sum:               "all",
		readsTable + "print(df.groupby('k').agg({**p for p in [{'z': 'sum'}]}))": "kz",
		readsTable + "print({**p for p in [{1: df}]})" + sum:                     "all",
		readsTable + "try: f()\nexcept OSError, ImportError: pass" + sum:         "x",
		"lazy from names import NAME\n" + readsTable + "print(df[NAME])":         "all",
		"lazy import names\n" + readsTable + "print(df[names.NAME])":             "all",
		"lazy import names, numpy\n" + readsTable + sum:                          "x",

		"import names\nlazy from names import NAME\nnames.NAME = 'z'\n" + readsTable + "print(df[NAME])": "all",
		"__lazy_modules__ = ['names']\nfrom names import NAME\n" + readsTable + "print(df[NAME])":        "all",
		"class A:\n  a: len(df.columns)\n" + readsTable + "print(A.__annotations__)" + sum:               "all",
		"type A = len(df.columns)\n" + readsTable + "print(A.__value__)" + sum:                           "all",
		readsTable + "class A:\n  a: df\nprint(A.__annotations__)" + sum:                                 "all",
	} {
		got := rewritten(t, "s.py", "lazy import pandas as pd\n"+source, Options{})
		if columnsRead(got) != want {
			t.Errorf("want the columns %s in\n%s", want, got)
		}
	}
}

func TestMagicsWithoutPercent(t *testing.T) {
	enter(t, files{"magicpush.yaml": declaredTable})
	for cells, want := range map[string]string{
		"whos": "all", "who_ls": "all", "whos DataFrame": "all", "%%time\nwhos": "all", "run other.py": "all",
		"run /jobs/other": "all", "time df.y": "all", "time(df.x)": "all", "store df": "all", "ls {df.y}": "all",
		"history": "all", "pip install x": "x", "ls -l": "x", "pwd": "x", "cat a.txt": "x", "cd data": "x",

		"whos = 1|whos":                        "x",
		"whos = 1|del whos|whos":               "all",
		"if f(): whos = 1|whos":                "all",
		"def run(d): print(d.y.sum())|run(df)": "xy",
		"from numpy import *|whos":             "all",
		"%load_ext inspector|inspector":        "all",
		"%alias_magic w whos|w":                "all",
		"help(len)":                            "x",
	} {
		all := strings.Split("import pandas as pd\n"+readsTable+"|"+cells+"|print(df['x'].sum())", "|")
		if got := rewritten(t, "n.ipynb", notebook(all...), Options{}); columnsRead(got) != want {
			t.Errorf("want the columns %s in\n%s", want, got)
		}
	}
}

func TestAMagicMayPutAnotherFileInThePlaceOfTheData(t *testing.T) {
	enter(t, files{"magicpush.yaml": declaredTable})
	for cell, known := range map[string]bool{
		"pwd": true, "cat a.parquet": true, "cd data": false, "cd": false, "cd {folder}": false, "pushd data": false,
		"cp b.parquet a.parquet": false, "!mv b.parquet a.parquet": false,
	} {
		script, err := Load("n.ipynb", []byte(notebook("import pandas as pd", cell, readsTable)), Options{})
		if err != nil || (len(script.Sources) > 0) != known {
			t.Errorf("after %q: got %v, %v", cell, script.Sources, err)
		}
	}
}

func TestACellThatMayBeAMagicKeepsItsOneLine(t *testing.T) {
	enter(t, files{"a.csv": "k,x\na,1\n"})
	// The semicolons leave no other place for the filter.
	const late = "df['u'] = df['k'].str.upper(); print(df[df['x'] > 1])"
	for first, changes := range map[string]bool{"": false, "def pwd(d): pass": true} {
		cells := []string{"import pandas as pd", first, "df = pd.read_csv('a.csv'); pass", "pwd(df)", late}
		got := rewritten(t, "n.ipynb", notebook(cells...), Options{})
		if (got != strings.Join(cells, "\n")) != changes {
			t.Errorf("got\n%s", got)
		}
	}
}
