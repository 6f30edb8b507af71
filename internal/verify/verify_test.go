//go:build linux

package verify

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"magicpush/internal/testenv"
	"magicpush/internal/verify/sandbox"
)

func notebook(sources ...string) string {
	var cells []map[string]string
	for _, source := range sources {
		cells = append(cells, map[string]string{"cell_type": "code", "source": source})
	}
	return string(must(json.Marshal(map[string]any{"cells": cells})))
}

func compare(t *testing.T, script, original, rewritten string) (*Result, error) {
	t.Helper()
	python := testenv.Python3(t)
	enter(t, userFiles(t))
	request := Request{Script: script, Original: []byte(original), Rewritten: []byte(rewritten), Python: python}
	return Run(t.Context(), request)
}

// compareDigits compares a script in which DIGIT is 1 with one in which it is 2.
func compareDigits(t *testing.T, script string) *Result {
	t.Helper()
	with := func(digit string) string { return strings.ReplaceAll(script, "DIGIT", digit) }
	return must(compare(t, "script.py", with("1"), with("2")))
}

const everyOutput = `import gzip, os, warnings, zipfile
import matplotlib.pyplot as plt, pandas as pd
df = pd.read_csv("in.csv")
df["v"] *= FACTOR
print(object(), "first")
print(df["v"].sum())
df.to_parquet("out.parquet", row_group_size=STAMP)
df.to_csv("out.csv.gz", compression={"method": "gzip", "mtime": STAMP})
df.to_csv("out.tar.gz")
with pd.ExcelWriter("out.xlsx") as book:
    book.book.properties.created = pd.Timestamp(2000 + STAMP, 1, 1).to_pydatetime()
    df.to_excel(book)
left_open = open("out.txt", "w")
left_open.write(str(FACTOR))
df.plot()
plt.savefig("out.pdf")
plt.savefig("out.svg")
plt.show()
if FACTOR > 1:
    warnings.warn("doubled")
    os.remove("notes.txt")
    df.to_csv("extra.csv")
`

func everyOutputWith(factor, stamp string) string {
	return strings.NewReplacer("FACTOR", factor, "STAMP", stamp).Replace(everyOutput)
}

func TestTimeStampsAreNoDifference(t *testing.T) {
	got := must(compare(t, "script.py", everyOutputWith("1", "1"), everyOutputWith("1", "2")))
	if !got.Same() || got.PrintedLines != 2 || len(got.Files) != 7 || got.Figures != 1 || got.Rewritten.PeakBytes == 0 {
		t.Errorf("got %+v", got)
	}
}

func TestEveryKindOfDifferenceIsFound(t *testing.T) {
	got := must(compare(t, "script.py", everyOutputWith("1", "1"), everyOutputWith("2", "1")))
	want := []string{
		"standard output differs at line 2\n  original:  \"6\"\n  rewritten: \"12\"",
		"only the rewrite writes extra.csv", "only the rewrite deletes notes.txt", "out.csv.gz differs",
		"out.parquet differs", "out.pdf differs", "out.svg differs", "out.tar.gz differs", "out.txt differs",
		"out.xlsx differs", "figure 1 differs", "only the rewrite warns: UserWarning: doubled",
	}
	if !slices.Equal(got.Differences, want) || got.Unrepeatable {
		t.Errorf("got %+v\nwant %q", got, want)
	}
}

func TestOrdinaryLibrariesGiveTheSameOutput(t *testing.T) {
	script := string(must(os.ReadFile("testdata/libraries.py")))
	python := testenv.PythonWithLibraries(t)
	enter(t, userFiles(t))
	got := must(Run(t.Context(), scriptRequest(python, sandbox.Overlay, script)))
	want := []string{"chart.html", "figure.pdf", "loguru.log", "run.log", "styled.html", "warehouse.duckdb"}
	if !got.Same() || !slices.Equal(got.Files, want) || got.PrintedLines != 4 {
		t.Errorf("got %+v", got)
	}
}

func TestDataThatLooksLikeAStampIsCompared(t *testing.T) {
	const script = `import zipfile, pandas as pd
print("2024-01-01 12:00:00,10DIGIT INFO paid")
open("a.html", "w").write("<td>LOT_1234DIGIT</td>")
open("a.svg", "w").write("<text>p123456789DIGIT</text>")
with zipfile.ZipFile("a.zip", "w") as archive:
    archive.writestr("meta.xml", "<rows>DIGIT</rows>")
pd.DataFrame({"a": [pd.Series([DIGIT if i == 50 else 0 for i in range(99)]).to_numpy() / 1e12 + 1]}).to_pickle("a.pkl")
import pyarrow as pa, pyarrow.parquet as pq
pq.write_table(pa.table({"id": [2**60 + DIGIT, None]}), "a.parquet")`
	got := compareDigits(t, script)
	want := []string{"a.html differs", "a.parquet differs", "a.pkl differs", "a.svg differs", "a.zip differs"}
	if !got.Differs() || !strings.HasPrefix(got.Differences[0], "standard output") ||
		!slices.Equal(got.Differences[1:], want) {
		t.Errorf("got %+v", got)
	}
}

func TestWhatAFileSaysBesideItsContentIsCompared(t *testing.T) {
	got := compareDigits(t, `import tarfile, zipfile, pandas as pd, pyarrow as pa, pyarrow.parquet as pq
with zipfile.ZipFile("comment.zip", "w") as archive:
    archive.comment = b"DIGIT"
with zipfile.ZipFile("twice.zip", "w") as archive:
    archive.writestr("a", "DIGIT")
    archive.writestr("a", "last")
with tarfile.open("mode.tar", "w") as archive:
    member = tarfile.TarInfo("a")
    member.mode = 0o60DIGIT
    archive.addfile(member)
pq.write_table(pa.table({"a": [0]}, metadata={"rows": "DIGIT"}), "notes.parquet")
pd.DataFrame({"a": [0]}).to_stata("labels.dta", variable_labels={"a": "DIGIT"})
pd.DataFrame({"a": [0]}).to_stata("same.dta", time_stamp=pd.Timestamp(200DIGIT, 1, 1))
pd.DataFrame({"a": range(9)}).to_feather("same.feather", chunksize=DIGIT)`)
	want := []string{
		"comment.zip differs", "labels.dta differs", "mode.tar differs", "notes.parquet differs", "twice.zip differs",
	}
	if !slices.Equal(got.Differences, want) {
		t.Errorf("got %q", got.Differences)
	}
}

func TestTheScriptsOwnWarningsAreComparedInFull(t *testing.T) {
	got := compareDigits(t, `import warnings, numpy as np
def check():
    warnings.warn("the number of orders that have no customer is DIGIT")
check()
np.ones(1) / (DIGIT - 1)  # a rewrite may spare a library its warning`)
	const text = " warns: UserWarning: the number of orders that have no customer is "
	if !slices.Equal(got.Differences, []string{"only the original" + text + "1", "only the rewrite" + text + "2"}) {
		t.Errorf("got %q", got.Differences)
	}
}

func TestWorkersRunTheFormUnderTest(t *testing.T) {
	const script = "import multiprocessing as m\ndef work(): print(DIGIT)\n" +
		"if __name__ == '__main__': (p := m.get_context('forkserver').Process(target=work)).start(); p.join()"
	got := compareDigits(t, script)
	want := []string{"standard output differs at line 1\n  original:  \"1\"\n  rewritten: \"2\""}
	if !slices.Equal(got.Differences, want) {
		t.Errorf("got %q", got.Differences)
	}
}

func TestPickleOfTheUsersClassIsNotLoadedOutsideTheView(t *testing.T) {
	modules := t.TempDir()
	must(0, os.WriteFile(modules+"/mine.py", []byte("open('imported', 'w')\nclass Row: pass"), 0o644))
	t.Setenv("PYTHONPATH", modules)
	const script = "import mine, pickle\npickle.dump([mine.Row(), DIGIT], open('a.pkl', 'wb'))"
	got := compareDigits(t, script)
	if !slices.Equal(got.Differences, []string{"a.pkl differs"}) {
		t.Errorf("got %q", got.Differences)
	}
}

func TestNotebookComparesWhatOnlyHTMLShows(t *testing.T) {
	cells := func(value string) string {
		return notebook("import pandas as pd\npd.DataFrame({'a': [" + value + "]}).style")
	}
	if got := must(compare(t, "script.ipynb", cells("1"), cells("2"))); !got.Differs() ||
		!slices.Equal(got.Differences, []string{"rich display 1 differs"}) {
		t.Errorf("got %+v", got)
	}
}

func TestNotebookDisplaysLastExpressions(t *testing.T) {
	cells := func(hidden, shown string) string {
		return notebook("%matplotlib inline\nx = (7\n% 4)", hidden+";", "%%capture\nx += 0", "%%time\nx + "+shown)
	}
	got := must(compare(t, "script.ipynb", cells("1", "1"), cells("2", "2")))
	want := []string{"standard output differs at line 1\n  original:  \"4\"\n  rewritten: \"5\""}
	if !slices.Equal(got.Differences, want) {
		t.Errorf("got %q", got.Differences)
	}
}

func TestUnrepeatableScriptIsNotBlamedOnTheRewrite(t *testing.T) {
	const script = "import uuid\nprint(uuid.uuid4())"
	if got := must(compare(t, "script.py", script, script)); !got.Unrepeatable {
		t.Errorf("got %+v", got)
	}
}

func TestFailures(t *testing.T) {
	_, err := compare(t, "script.py", "\n1 / 0", "")
	if want := "the original script fails: script.py:2: ZeroDivisionError: division by zero"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	got := must(compare(t, "script.py", "raise SystemExit(0)", "raise SystemExit(3)"))
	if want := []string{"the rewrite fails: script.py:1: SystemExit: 3"}; !slices.Equal(got.Differences, want) {
		t.Errorf("got %q", got.Differences)
	}
	if _, err := Run(t.Context(), Request{Python: "./no-such-python"}); err == nil || !strings.Contains(err.Error(), "cannot find Python") {
		t.Errorf("a missing Python: %v", err)
	}
}

func TestRender(t *testing.T) {
	var got strings.Builder
	result := Result{Original: Cost{3 * time.Second, 400e6}, Rewritten: Cost{time.Second / 2, 200e6}, PrintedLines: 1, Files: []string{"out.csv"}}
	result.Render(&got)
	const want = `Same output: 1 printed line, 1 file (out.csv), 0 figures.

                original    rewritten    ratio
time              3.00 s       0.50 s     6.0x
peak memory       400 MB       200 MB     2.0x
`
	if got.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", got.String(), want)
	}
}
