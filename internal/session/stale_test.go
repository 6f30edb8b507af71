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

const staleTables = `schemas:
  - path: orders.csv
    columns: {id: int, shop: text, note: text, amount: float}
  - path: shops.csv
    columns: {shop: text, town: text}
  - path: orders.parquet
    columns: {id: int, shop: text, note: text, amount: float}
  - path: visits.parquet
    columns: {person: int, shop: text, day: int}
`

// Each script is rewritten, and then edited below its derived filter.
var staleScripts = map[string]string{
	"guard": `df = pd.read_csv("orders.csv")
df["tag"] = df["note"].apply(lambda note: note.title())
kept = df[df["amount"] > 250]
kept.to_parquet("out.parquet", index=False)
`,
	"key set": `df = pd.read_csv("orders.csv")
shops = pd.read_csv("shops.csv")
shops = shops[shops["town"] == "Ely"]
df["tag"] = df["note"].apply(lambda note: note.title())
df.merge(shops, on="shop").to_csv("out.csv", index=False)
`,
	"own keys": `df = pd.read_parquet("visits.parquet")
shops = pd.read_csv("shops.csv")
shops = shops[shops["town"] == "Ely"]
first = df.groupby("person", as_index=False)["day"].min()
near = df.merge(shops, on="shop")
near.merge(first, on="person").to_csv("out.csv", index=False)
`,
	"witness": `df = pd.read_csv("orders.csv")
sizes = pd.read_parquet("visits.parquet")
df["tag"] = df["note"].apply(lambda note: note.title())
both = df.merge(sizes, left_on="id", right_on="person", how="left")
both[both["amount"] > 250].to_csv("out.csv", index=False)
`,
	"reader": `df = pd.read_parquet("orders.parquet")
kept = df[df["amount"] > 250]
kept.to_csv("out.csv", index=False)
`,
	"column": `df = pd.read_csv("orders.csv")
df["tag"] = df["note"].apply(lambda note: note.title())
print(df["id"].sum())
kept = df[df["amount"] > 250]
kept.to_csv("out.csv")
`,
	"function": `def tag(df: pd.DataFrame):
    df = df.copy()
    df["tag"] = df["note"].apply(lambda note: note.title())
    return df[df["amount"] > 250]
`,
	"operand": `df = pd.read_csv("orders.csv")
print(df["id"].sum())
out = df.assign(tag=lambda d: d["note"].apply(lambda note: note.title())).query("amount > 250")
out.to_parquet("out.parquet", index=False)
`,
}

func TestStaleFilters(t *testing.T) {
	folder, solver := t.TempDir(), &smt.Solver{Path: testenv.Z3(t)}
	defer solver.Close()
	if err := os.WriteFile(filepath.Join(folder, "magicpush.yaml"), []byte(staleTables), 0o644); err != nil {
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
	const consumer = `df.to_csv("all.csv")` + "\n"
	for _, c := range []struct {
		script, old, new string
		stale            bool
	}{
		{"guard", "> 250]", "> 100]", true},
		{"guard", "> 250]", "> 300]", false},
		{"guard", `kept = df[df["amount"] > 250]`, "kept = df", true},
		{"guard", `df[df["amount"] > 250]`, `df[df["id"] > 250]`, true},
		{"guard", `df[df["amount"] > 250]`, `df[(df["amount"] > 250) | (df["id"] == 1)]`, true},
		{"guard", `df[df["amount"] > 250]`, `df[(df["amount"] > 250) & (df["id"] == 1)]`, false},
		{"guard", "kept = ", consumer + "kept = ", true},
		{"guard", "kept = ", "print(len(df))\nkept = ", true},
		{"guard", "kept = ", `df["share"] = df["amount"] / df["amount"].sum()` + "\nkept = ", true},
		{"guard", "kept = ", `df["twice"] = df["amount"] * 2` + "\nkept = ", false},
		{"guard", "kept = ", `df["amount"] = df["amount"] * 2` + "\nkept = ", true},
		{"key set", `on="shop"`, `on="shop", how="left"`, true},
		{"key set", `"Ely"`, `"Rye"`, false},
		{"key set", `shops = shops[shops["town"] == "Ely"]`, "", false},
		{"key set", "index=False)\n", "index=False)\n" + consumer, true},
		{"own keys", `on="shop"`, `on="shop", how="left"`, true},
		{"own keys", `on="person")`, `on="person", how="outer")`, true},
		{"own keys", "near = df.merge(shops, on=\"shop\")", "near = df", true},
		{"own keys", "near = ", "print(len(first))\nnear = ", true},
		{"own keys", `on="person")`, `on="person", how="inner")`, false},
		{"own keys", `"Ely"`, `"Rye"`, false},
		{"witness", `left_on="id"`, `left_on="amount"`, true},
		{"witness", `right_on="person"`, `right_on="day"`, false},
		{"reader", "> 250]", "> 100]", true},
		{"reader", "> 250]", "> 300]", false},
		{"reader", ", index=False", "", true},
		{"column", "> 250]", "> 100]", true},
		{"column", "> 250]", "> 300]", false},
		{"column", "kept = ", consumer + "kept = ", true},
		{"column", "kept = ", "print(len(df))\nkept = ", false},
		{"function", "> 250]", "> 100]", true},
		{"function", "> 250]", "> 250].head()", false},
		{"operand", "amount > 250", "amount > 100", true},
		{"operand", "amount > 250", "amount > 300", false},
	} {
		original := "import pandas as pd\n\n" + staleScripts[c.script]
		fresh := rewrite(original, "late-filter", "reader-filter", "key-set", "unread-rows", "repeated-values")
		at := strings.LastIndex(fresh, c.old)
		if !strings.Contains(fresh, "# magicpush: derived") || at < 0 {
			t.Errorf("%s has no derived filter, or no %q:\n%s", c.script, c.old, fresh)
			continue
		}
		edited := fresh[:at] + c.new + fresh[at+len(c.old):]
		mended := rewrite(edited, "stale-filter")
		if isStale := mended != edited; isStale != c.stale {
			t.Errorf("%s with %q: stale is %v:\n%s", c.script, c.new, isStale, edited)
		}
		for _, trace := range []string{"magicpush: derived", "keep =", "needed", "filters=", ".isin(",
			"lambda d: d[" + `"amount"`} {
			if c.stale && strings.Contains(mended, trace) {
				t.Errorf("%s with %q keeps %q:\n%s", c.script, c.new, trace, mended)
			}
		}
		if whole := rewrite(edited); rewrite(whole) != whole {
			t.Errorf("%s with %q does not settle:\n%s", c.script, c.new, whole)
		}
	}
}
