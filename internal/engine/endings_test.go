//go:build linux

package engine_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"magicpush/internal/testenv"
)

func TestBatchSurvivesFiftyKills(t *testing.T) {
	const outputs = `best = towns.head(3)
best.to_csv("history.csv", mode="a", header=False, index=False)
pd.read_csv("history.csv").to_csv("all.csv")
best.to_sql("best", sqlite3.connect("shop.db"), if_exists="append")
shops.assign(odd=shops["shop"] % 2).to_parquet("by_parity", partition_cols=["odd"])
sales.to_csv("copy.csv")
`
	script := "import sqlite3\n" + sumSales + outputs
	f := newFolder(t, map[string]string{"script.py": script, "history.csv": "town,total,best,score\n"})
	// Each output is there already, from yesterday's data.
	f.ends(0, f.python("-c", strings.Replace(makeSales, "rng(0)", "rng(1)", 1)+script+makeSales))
	f.ends(0, f.command(testenv.Binary(t), "emit", "--engine=dask", "script.py", "-o", "program.py"))
	t.Log(f.ends(0, f.python(filepath.Join(testenv.Root(), "internal/engine/testdata/kills.py"), "program.py", "50")))
}

func TestOnlyAFinishedRunAppends(t *testing.T) {
	f := newFolder(t, map[string]string{"in.csv": "n\n1\n", "log.csv": "n\n0\n", "script.py": `import pandas as pd
pd.read_csv("in.csv").to_csv("log.csv", mode="a", header=False, index=False)
pd.read_csv("log.csv").to_json("log.json", orient="values")
pd.read_json("log.json").to_csv("reports/all.csv", header=False, index=False)
`})
	f.ends(1, f.run("script.py", "--mode=batch"))
	if err := os.Mkdir(filepath.Join(f.dir, "reports"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"0\n1\n", "0\n1\n1\n"} {
		f.ends(0, f.run("script.py", "--mode=batch"))
		if f.read("log.csv") != "n\n"+want || f.read("reports/all.csv") != want {
			t.Fatalf("want the rows %q, got %q and %q", want, f.read("log.csv"), f.read("reports/all.csv"))
		}
	}
}

// calling makes a script that applies work, from a library that magicpush does not read, to ones and then zeros.
func calling(t *testing.T, library string) (f folder, run func(args ...string) *exec.Cmd) {
	f = newFolder(t, map[string]string{
		"in.csv":         "n\n" + strings.Repeat("1\n", 40) + strings.Repeat("0\n", 40),
		"magicpush.yaml": "pure: {library.work: int}\n",
		"script.py": `import pandas as pd
import library
df = pd.read_csv("in.csv")
df.to_csv("first.csv")
df["m"] = df["n"].apply(lambda n: library.work(n))
df.to_csv("out.csv")
`})
	elsewhere := folder{t, t.TempDir()}
	elsewhere.write("library.py", "import os, re, threading, time\n"+library)
	return f, func(args ...string) *exec.Cmd {
		command := f.run(append([]string{"script.py"}, args...)...)
		command.Env = append(command.Env, "PYTHONPATH="+elsewhere.dir)
		return command
	}
}

func TestAStageThatReadsASideFileRunsAgain(t *testing.T) {
	f, run := calling(t, "def work(n):\n    with open('rate.txt') as file:\n        return int(file.read())\n")
	for _, rate := range []string{"2", "3"} {
		f.write("rate.txt", rate)
		f.matches(f.ends(0, run("--mode=batch")), `line 5: .* is never resumed, since no key covers what \w+ may read`)
		f.matches(f.read("out.csv"), `79,0,`+rate+`\n$`)
	}
}

func TestSigtermEndsARunInTheMiddleOfATask(t *testing.T) {
	for name, c := range map[string]struct{ mode, body string }{
		"batch":       {"batch", "time.sleep(3600)"},
		"distributed": {"distributed", "time.sleep(3600)"},
		"inside C":    {"batch", "re.match('(a+)+b', 'a' * 99)"},
	} {
		t.Run(name, func(t *testing.T) {
			f, command := calling(t, "def work(n):\n    os.write(2, b'working\\n')\n    "+c.body+"\n")
			run := command("--workers=1", "--mode", c.mode)
			progress := f.startUntil(run, "working")
			if err := run.Process.Signal(syscall.SIGTERM); err != nil {
				t.Fatal(err)
			}
			rest, _ := io.ReadAll(progress) // the pipe closes when the workers have ended too
			_ = run.Wait()
			if _, err := os.Stat(filepath.Join(f.dir, "first.csv")); err == nil || run.ProcessState.ExitCode() != 143 {
				t.Errorf("%v, and first.csv: %v\n%s", run.ProcessState, err, rest)
			}
		})
	}
}

func TestAFailureDoesNotWaitForOtherTasks(t *testing.T) {
	f, run := calling(t, `SLEEPING = threading.Event()
def work(n):
    if n == 0:
        return SLEEPING.wait() / n
    SLEEPING.set()
    time.sleep(3600)
`)
	f.matches(f.ends(1, run("--mode=batch", "--workers=4", "--partition-size=64")), `ZeroDivisionError`)
}

// A limit on the size of files stands in for a full disk. The stages fit, and a shuffle, which adds
// to each row, does not.
func TestBatchFailsWhenItsShuffleCannotBeWritten(t *testing.T) {
	f := newFolder(t, map[string]string{
		"in.csv":    "k,v\n" + strings.Repeat("1,1\n2,2\n3,3\n4,4\n5,5\n6,6\n7,7\n", 9000),
		"script.py": "import pandas as pd\npd.read_csv('in.csv').drop_duplicates().to_csv('out.csv')\n",
		"capped":    "#!/bin/sh\nulimit -f 800\nexec '" + testenv.Python3(t) + "' \"$@\"\n",
	})
	output := f.ends(1, f.run("script.py", "--mode=batch", "--partition-size=100kB", "--python=./capped"))
	f.matches(output, `stage 2, .*\nscript.py: line 2: drop_duplicates: OSError: .*File too large\n$`)
	if left, _ := filepath.Glob(filepath.Join(f.dir, ".magicpush", "*", "scratch-*")); left != nil {
		t.Errorf("the run left %v", left)
	}
}

func TestARunEndsNearTheMemoryLimit(t *testing.T) {
	f, want := salesFolder(t)
	// Linux does not enforce this limit. Dask reads it, as it does a container's.
	f.write("capped", "#!/bin/sh\nulimit -m 50000\nexec '"+testenv.Python3(t)+"' \"$@\"\n")
	f.ends(0, f.run("script.py", "--mode=batch", "--partition-size=24kB", "--python=./capped"))
	if f.take("out.csv") != want {
		t.Error("the batch run gave another output")
	}
	address, _ := f.cluster(1, "--memory-limit=50MB")
	output := f.ends(1, f.run("script.py", "--mode=distributed", "--scheduler", address, "--quiet"))
	f.matches(output, `^script.py: line \d: .*MemoryError: a worker has paused at its memory limit.*\n$`)
}

// killedAt makes a folder for a script that appends, whose run ends at once at the first audit event for which
// the Python condition holds.
func killedAt(t *testing.T, condition, outputs string) folder {
	f := newFolder(t, map[string]string{
		"in.csv":    "n\n1\n2\n",
		"script.py": "import sqlite3\nimport pandas as pd\ndf = pd.read_csv('in.csv')\n" + outputs + "df.to_csv('last.csv')\n",
	})
	f.ends(9, f.audited(f.run("script.py", "--mode=batch"), condition))
	return f
}

func TestAResumedRunRepeatsNoCompressedAppend(t *testing.T) {
	f := killedAt(t, "event == 'os.rename' and args[1].endswith('last.csv')",
		`df.to_csv("log.csv.gz", mode="a", header=False, index=False)
df.to_csv("log.dat", mode="a", header=False, index=False, compression="gzip")
df.to_csv("log.csv.bz2", mode="a", header=False, index=False)
`)
	time.Sleep(time.Second) // gzip records the time
	f.ends(0, f.run("script.py", "--mode=batch"))
	got := f.ends(0, f.python("-c", `import bz2, gzip
print(gzip.open("log.csv.gz").read(), gzip.open("log.dat").read(), bz2.open("log.csv.bz2").read())`))
	if want := `b'1\n2\n' b'1\n2\n' b'1\n2\n'` + "\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The killed run has noted its rows and published none. The next must not take its own first append for them.
func TestAResumedRunKeepsRowsThatItAppendsTwice(t *testing.T) {
	const noted = "event == 'os.rename' and args[1].endswith('journal') and not os.link(*args[:2])"
	for name, c := range map[string]struct{ write, read string }{
		"file":  {`df.to_csv("log.csv", mode="a", header=False, index=False)`, `pd.read_csv("log.csv", names=["n"])`},
		"table": {`df.to_sql("log", db, if_exists="append", index=False)`, `pd.read_sql("select n from log", db)`},
	} {
		t.Run(name, func(t *testing.T) {
			const connect = "db = sqlite3.connect('shop.db')\n"
			f := killedAt(t, noted, connect+strings.Repeat(c.write+"\n", 2))
			f.ends(0, f.run("script.py", "--mode=batch"))
			got := f.ends(0, f.python("-c", "import sqlite3, pandas as pd\n"+connect+"print(*"+c.read+".n)"))
			if got != "1 2 1 2\n" {
				t.Errorf("got the rows %s", got)
			}
		})
	}
}

func TestAModuleThatSetsUpFromTheArgumentsIsFollowed(t *testing.T) {
	f, run := calling(t, `import decimal, sys
decimal.getcontext().prec = int(sys.argv[1])
def work(n):
    return int(decimal.Decimal(n + 1) / 3 * 1000)
`)
	for _, c := range []struct{ mode, digits, want string }{
		{"batch", "1", "300"}, {"batch", "2", "330"}, {"distributed", "3", "333"},
	} {
		f.ends(0, run("--mode", c.mode, "--workers=1", "--", c.digits))
		f.matches(f.read("out.csv"), `79,0,`+c.want+`\n$`)
	}
}

func TestAFunctionInsideALibrarysObjectIsFollowed(t *testing.T) {
	for name, inner := range map[string]string{
		"own": "lambda name: len(open(name).read())", "of a library": "os.path.getsize",
	} {
		t.Run(name, func(t *testing.T) {
			f, run := calling(t, "import numpy as np\nsize = np.vectorize("+inner+")\ndef work(n):\n    return int(size('side.txt'))\n")
			for _, c := range [][2]string{{"ab", "2"}, {"abc", "3"}} {
				f.write("side.txt", c[0])
				f.ends(0, run("--mode=batch"))
				f.matches(f.read("out.csv"), `79,0,`+c[1]+`\n$`)
			}
		})
	}
}
