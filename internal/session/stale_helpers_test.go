package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"magicpush/internal/testenv"
	"magicpush/search/rules"
	"magicpush/smt"
)

// Each script is rewritten to call the helper that it is named after, and then edited.
var helpedScripts = map[string]string{
	"apply_rows": `def fee(row):
    return row["note"] + str(row["amount"])


df["fee"] = df.apply(fee, axis=1)
`,
	"iter_rows": `for _, row in df.iterrows():
    print(row["note"])
`,
	"per_distinct": `def tag(note):
    return note.title()


df["tag"] = df["note"].apply(tag)
`,
	"per_period": `df["day"] = df["placed"].dt.strftime("%Y-%m-%d")
`,
}

func TestStaleHelpers(t *testing.T) {
	folder, solver := t.TempDir(), &smt.Solver{Path: testenv.Z3(t)}
	defer solver.Close()
	const tables = "schemas:\n  - path: orders.parquet\n    columns: {note: text, amount: float, placed: time}\n"
	if err := os.WriteFile(filepath.Join(folder, "magicpush.yaml"), []byte(tables), 0o644); err != nil {
		t.Fatal(err)
	}
	rewrite := func(source string, codes ...string) string {
		outcome, err := Rewrite(filepath.Join(folder, "s.py"), []byte(source), solver,
			Options{Selection: rules.Selection{Select: codes}})
		if err != nil {
			t.Fatal(err)
		}
		return string(outcome.Output())
	}
	const rows, step = "df.apply(fee, axis=1)", "s.apply(tag)"
	// plain is what stands in place of a stale call, and is empty where the edit does no harm.
	for _, c := range []struct{ helper, old, new, plain string }{
		{"apply_rows", `row["amount"]`, "row.amount", rows},
		{"apply_rows", `row["amount"]`, "row.name", rows},
		{"apply_rows", `row["amount"]`, `row.get("amount")`, rows},
		{"apply_rows", `row["amount"]`, `"amount" in row`, rows},
		{"apply_rows", `row["amount"]`, "row", rows},
		{"apply_rows", `row["amount"]`, `row["placed"]`, ""},
		{"apply_rows", "(df, fee)", "(df, fee, rate=2)", "df.apply(fee, axis=1, rate=2)"},
		{"apply_rows", "apply_rows(df, fee)", "df.pipe(apply_rows, fee)", ""},
		{"apply_rows", "apply_rows(df, fee)", "df.pipe(apply_rows, lambda r: r.note)",
			"df.apply(lambda r: r.note, axis=1)"},
		{"apply_rows", "(df, fee)", "(df + df, lambda r: r.note)", "(df + df).apply(lambda r: r.note, axis=1)"},
		{"apply_rows", "(df, fee)", "(df,  # why\n lambda r: r.note)", "# why"},
		{"iter_rows", `row["note"]`, "row.note", "in df.iterrows():"},
		{"iter_rows", `row["note"]`, "row.to_dict()", "in df.iterrows():"},
		{"iter_rows", `row["note"]`, "row", "in df.iterrows():"},
		{"iter_rows", `row["note"]`, `row.name, row["amount"]`, ""},
		{"per_distinct", step, "s.cumsum()", `= df["note"].cumsum()`},
		{"per_distinct", step, step + ".rank()", `= df["note"].apply(tag).rank()`},
		{"per_distinct", step, "s + s.max()", `= df["note"].pipe(lambda s: s + s.max())`},
		{"per_distinct", step, "s.apply(lambda v: v + s.max())", `= df["note"].pipe(lambda s: s.apply(`},
		{"per_distinct", "return note", "print(note)\n    return note", `= df["note"].apply(tag)`},
		{"per_distinct", "note.title()", "note.upper()", ""},
		{"per_distinct", step, step + `.str.strip().fillna("")`, ""},
		{"per_distinct", step, "s.map(lambda s: s.lower())", ""},
		{"per_period", "%d", "%d %H:%M", `= df["placed"].dt.strftime("%Y-%m-%d %H:%M")`},
		{"per_period", "%d", "%d %H", `= df["placed"].dt.strftime("%Y-%m-%d %H")`},
		{"per_period", "-%d", "", ""},
		{"per_period", `"D"`, `"h"`, ""},
	} {
		fresh := rewrite("import pandas as pd\n\ndf = pd.read_parquet(\"orders.parquet\")\n\n\n"+
			helpedScripts[c.helper]+"df.to_csv(\"out.csv\")\n", "row-apply", "iterrows", "repeated-values")
		at := strings.LastIndex(fresh, c.old)
		if !strings.Contains(fresh, "def "+c.helper) || at < 0 {
			t.Errorf("%s is not called, or there is no %q:\n%s", c.helper, c.old, fresh)
			continue
		}
		edited := fresh[:at] + c.new + fresh[at+len(c.old):]
		mended := rewrite(edited, "stale-helper")
		if c.plain == "" && mended != edited {
			t.Errorf("%s with %q counts as stale:\n%s", c.helper, c.new, mended)
		} else if c.plain != "" && (!strings.Contains(mended, c.plain) || strings.Contains(mended, c.helper)) {
			t.Errorf("%s with %q does not become %q:\n%s", c.helper, c.new, c.plain, mended)
		}
		if whole := rewrite(edited); rewrite(whole) != whole || rewrite(whole, "stale-helper") != whole {
			t.Errorf("%s with %q does not settle:\n%s", c.helper, c.new, whole)
		}
	}
}
