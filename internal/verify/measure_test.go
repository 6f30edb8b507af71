//go:build linux

package verify

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"magicpush/internal/testenv"
)

// Each assertion fails if a probe changes what the code means.
const everyConstruct = `"""A docstring."""
from __future__ import annotations
import asyncio, dataclasses, enum, multiprocessing, threading
import pandas as pd
import helper

@dataclasses.dataclass
class Row:
    size: Unknown = len("ab")

class Colour(enum.Enum):
    RED = enum.auto()

class Touchy:
    def __getattribute__(self, name): raise SystemExit("looked at")

def parts(df):
    sent = yield df
    yield sent

async def first(df):
    return await asyncio.sleep(0, df.head(1))

df = pd.DataFrame({"v": range(7)}); least = 4
kept = df.query("v >= @least")
threading.Thread(target=helper.top, args=(df,)).run()
touchy = [Touchy()]
turns = parts(df)
assert next(turns) is df and turns.send(5) == 5 and len(asyncio.run(first(df))) == 1
text = f"{(n := Row().size)=}"
assert text == "(n := Row().size)=2" and __doc__ == "A docstring." and list(Colour) == [Colour.RED]
with multiprocessing.get_context("fork").Pool(1) as pool:
    lengths = pool.map(helper.top, [df])
kept.to_csv("out.csv")
`

func TestMeasuringChangesNeitherMeaningNorFiles(t *testing.T) {
	python := testenv.Python3(t)
	for _, view := range views {
		root := userFiles(t)
		helper := filepath.Join(root, "project", "helper.py")
		must(0, os.WriteFile(helper, []byte("def top(df):\n\treturn df.head(2)\n"), 0o644))
		enter(t, root)
		source := "\ufeff" + strings.ReplaceAll(everyConstruct, "\n", "\r\n")
		got := must(Measure(t.Context(), Request{Script: "script.py", Original: []byte(source), Python: python,
			view: view}))
		if _, err := os.Stat("out.csv"); got.Failure != "" || err == nil {
			t.Fatalf("view %v: failure %q, and out.csv gives %v", view, got.Failure, err)
		}
		for _, want := range []struct {
			file            string
			line            int
			rowsIn, rowsOut int64
		}{{"script.py", 25, 7, 3}, {helper, 2, 7, 2}} {
			if !slices.ContainsFunc(got.Statements, func(s Statement) bool {
				return s.File == want.file && s.Line == want.line && s.RowsIn != nil && *s.RowsIn == want.rowsIn &&
					s.RowsOut != nil && *s.RowsOut == want.rowsOut
			}) {
				t.Errorf("view %v: %+v is not among %+v", view, want, got.Statements)
			}
		}
	}
}
