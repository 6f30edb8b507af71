package rewrite

import (
	"regexp"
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
		readsTable + "print(df[[*part for part in [['x'], ['y']]]])":             "xy",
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
