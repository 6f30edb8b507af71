package session

import (
	"strings"
	"testing"

	"magicpush/internal/testenv"
	"magicpush/smt"
)

const learning = `import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import FunctionTransformer, StandardScaler

df = pd.read_csv("orders.csv").merge(pd.read_csv("shops.csv"), on="shop")
df = df[df["town"] == "Ely"]
X, X_test, y, y_test = train_test_split(df[["amount"]], df["id"], random_state=0)
`

const dbtModel = `import pandas as pd


def health(g):
    return pd.Series({"n": len(g), "total": g["amount"].sum()})


def model(dbt, session):
    df = dbt.ref("orders").df()
    df["tag"] = df["note"].apply(lambda note: note.title())
    df = df.reset_index(drop=True)
    return df[df["shop"] == "a"]
`

const twoTests = `import pandas as pd


def tag(df: pd.DataFrame):
    df = df.copy()
    df["tag"] = df["note"].apply(lambda note: note.title())
    df["bot"] = df["agent"].str.contains("bot")
    df["day"] = df["at"].dt.date
    df = df[~df["bot"]]
    return df[df["shop"] == "a"]
`

const twoParts = `import pandas as pd

a, b = pd.read_csv("orders.csv"), pd.read_csv("shops.csv")
both = pd.concat([a.merge(b, on="shop"), a.merge(b, on="shop")])
print(both[both["amount"] > 5].to_csv(index=False))
`

func TestHowOftenARewriteHasAText(t *testing.T) {
	solver := &smt.Solver{Path: testenv.Z3(t)}
	defer solver.Close()
	const late, mark = `df = df[df["town"] == "Ely"]`, "# magicpush: derived"
	const fit = learning + "print(LogisticRegression().fit(StandardScaler().fit_transform(X), y).score(X_test, y_test))\n"
	grouped := strings.Replace(dbtModel, `df[df["shop"] == "a"]`, `df.groupby("shop").apply(health)`, 1)
	for name, c := range map[string]struct {
		script, other, text string
		want                int
	}{
		"scikit-learn reads no labels": {fit, "", late, 0},
		"a part is printed":            {fit + "print(y_test)", "", late, 1},
		"a matrix is printed":          {fit + "print(StandardScaler().fit_transform(X))", "", late, 1},
		"another transformer":          {fit + "print(FunctionTransformer().fit(X))", "", late, 1},
		"dbt reads no labels":          {dbtModel, "", mark, 1},
		"BigQuery may":                 {strings.Replace(dbtModel, ".df()", ".df()  # bigframes", 1), "", mark, 0},
		"another caller may":           {dbtModel, "from s import model", mark, 0},
		"a function that none takes":   {grouped, "import_module('s').model(a, b)", "def health(g, each)", 1},
		"one that another file takes":  {grouped, "import_module('s').health(a)", "def health(g, each)", 0},
		"one guarded filter":           {twoTests, "", mark, 1},
		"one comment for two parts":    {twoParts, "", "# A few other rows stay", 1},
	} {
		enter(t, files{"magicpush.yaml": staleTables, "s.py": c.script, "other.py": c.other})
		outcome, err := Rewrite("s.py", []byte(c.script), solver, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Count(string(outcome.Output()), c.text); got != c.want {
			t.Errorf("%s: %q stands %d times in\n%s", name, c.text, got, outcome.Output())
		}
	}
}
