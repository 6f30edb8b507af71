package pandas

import (
	"strings"
	"testing"

	"magicpush/pipeline/ops"
)

// Each entry is a script, below a line with what it should give: "once", "none", or words of the reason why not.
const repeatCases = `
== once
for k in df.k.unique(): print(df[df.k == k])
== once
def report(table, keys, out):
    seen = {}
    for k in keys:
        part = table[table["k"] == k]
        part["n"] = 1
        seen[k] = part
== once
class Report:
    def run(self, column):
        for k in self.df[column].unique():
            self.show(self.df.loc[self.df[column] == k, ["a", "b"]])
    def show(self, part):
        print(part)
== once
for k in keys: lib.draw(df[df["k"] == k])
== once
for i, row in other.iterrows():
    other.loc[i, "v"] = other[other["k"] == row["parent"]]["v"].sum()
== once
def rate(key, table): return table[table["k"] == key]["v"].sum()
def main():
    other["v"] = other["k"].apply(rate, args=(df,))
== none
for k in [1, 2, 3]: print(df[df.k == k])
== none
for k in keys: print(df[df.k == 1])
== none
for k in keys:
    df = df[df.k == k]
== none
later = (df[df.k == k] for k in keys)
== runs code that may change
for k in keys: lib.draw(other[other["k"] == k])
== may change the table
for k in keys:
    print(df[df.k == k])
    lib.touch(df)
== may change the table
lib.keep(df)
for k in keys:
    print(df[df.k == k])
    lib.refresh()
== may change the table
column = other["k"]
for k in keys:
    print(other[other.k == k])
    column["a"] = k
== may change the table
def bump(table): table["k"] += 1
for k in keys:
    print(other[other.k == k])
    bump(other)
== may change the table
def turns():
    for k in keys:
        yield k
        other.sort_values("v", inplace=True)
steps = turns()
for k in steps: print(other[other.k == k])
== may change the table
def parts(table):
    for k in keys:
        yield table[table.k == k]
== may change the table
for k in keys:
    print(other[other.k == k])
    other.columns = ["v", "k"]
== may change the table
def report(table, step):
    for k in keys:
        table[table.k == k].pipe(step)
== stores into
for k in keys: df.loc[df.k == k, "v"] = 0
== may not have the table's rows
for k in keys: print(df[(df.k == k) & other.flag])
== no place for the edit
for k in keys: print(f"{df[df['k'] == k]=}")
== write it as a mask
for k in keys: print(df.query("k == @k"))
== may run at any time
def rate(key): return df[df["k"] == key]["v"].sum()
other["v"] = other["k"].apply(rate)
lib.register(rate)
== may run at any time
sizes = lambda: [len(df[df.k == k]) for k in keys]
== may change a part
last = df.copy()
for a in keys:
    for b in keys:
        df = pd.concat([df, pd.read_csv(b)])
        last["v"] = b
    last = df
== once
def load(name):
    part = pd.read_csv(name)
    part["name"] = name
    return part
for name in keys:
    lib.log(name)
    df = pd.concat([df, load(name)])
== once
for a in keys:
    for b in keys:
        part = pd.read_csv(a + b)
        if len(part):
            df = pd.concat((df, part), axis=0, ignore_index=True)
== may change a part
part = pd.read_csv("b.csv")
for k in keys:
    part["k"] = k
    df = pd.concat([df, part])
== may change a part
for k in keys:
    part = pd.read_csv(k)
    df = pd.concat([df, part])
    part["v"] = 0
== may change a part
for k in keys:
    df = pd.concat([df, lib.load(k)])
== may change a part
start = df
for k in keys:
    df = pd.concat([df, pd.read_csv(k)])
    start["v"] = 0
== uses df while it grows
def progress(): print(len(df))
for k in keys:
    df = pd.concat([df, pd.read_csv(k)])
    progress()
== may catch an error
try:
    for k in keys:
        df = pd.concat([df, pd.read_csv(k)])
except OSError:
    pass
== may not be set
if keys: whole = df
for k in keys:
    whole = pd.concat([whole, pd.read_csv(k)])
== adds columns
for k in keys:
    df = pd.concat([df, pd.read_csv(k)], axis=1)
== once
a = pd.read_excel("b.xlsx", "a").dropna()
a.to_csv("a.csv")
b = pd.read_excel('b.xlsx', "b")
== once
book = pd.ExcelFile("b.xlsx")
for sheet in book.sheet_names:
    print(pd.read_excel("b.xlsx", sheet))
== none
a = pd.read_excel("b.xlsx", "a")
a.to_excel(keys)
b = pd.read_excel("b.xlsx", "b")
== none
a = pd.read_excel("b.xlsx", "a", engine="calamine")
b = pd.read_excel("b.xlsx", "b")
== none
path = "a.xlsx"
a = pd.read_excel(path)
path = "b.xlsx"
b = pd.read_excel(path)
== need not exist
for sheet in keys:
    print(pd.read_excel("b.xlsx", sheet))
`

func TestWhichRepeatedWorkIsDoneOnce(t *testing.T) {
	const start = "import pandas as pd\nimport lib\nkeys, other = lib.load()\ndf = pd.read_csv('a.csv')\n"
	for _, entry := range strings.Split(repeatCases, "\n== ")[1:] {
		want, code, _ := strings.Cut(entry, "\n")
		got := "none"
		for _, n := range planOf(t, start+code+"\n", Options{}).Nodes {
			if repeat, ok := n.Op.(*ops.Repeat); ok && repeat.Why == "" {
				got = "once"
			} else if ok {
				got = repeat.Why
			}
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s\ngives %q, want %q", code, got, want)
		}
	}
}
