// Package acceptance tests the built tool as a whole, with real pandas as the judge.
package acceptance

import (
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"magicpush/internal/testenv"
)

var testdata = filepath.Join(testenv.Root(), "testdata")

func TestCases(t *testing.T) {
	t.Parallel()
	underEachPandas(t, filepath.Join(testdata, "oracle.py"), "--tool", testenv.Binary(t), filepath.Join(testdata, "cases"))
}

// TestAssumedUnderPandas30 runs the cases of changing data under the one release that has both new dtypes and old faults.
func TestAssumedUnderPandas30(t *testing.T) {
	t.Parallel()
	runPython(t, testenv.Python30(t), filepath.Join(testdata, "oracle.py"), "--tool", testenv.Binary(t),
		filepath.Join(testdata, "cases", "assumed"), filepath.Join(testdata, "cases", "later"))
}

// TestNumexpr runs the cases that go wrong only where numexpr is installed. The self-check shows that it is.
func TestNumexpr(t *testing.T) {
	t.Parallel()
	oracle, cases := filepath.Join(testdata, "oracle.py"), filepath.Join(testdata, "cases", "numexpr")
	runPython(t, testenv.PythonWithNumexpr(t), oracle, "--self-check", cases)
	runPython(t, testenv.PythonWithNumexpr(t), oracle, "--tool", testenv.Binary(t), cases)
}

func TestSources(t *testing.T) {
	t.Parallel()
	underEachPandas(t, "testdata/sources.py", testenv.Binary(t))
}

// TestRandomPrograms is a short run of what `make fuzz` does at length.
func TestRandomPrograms(t *testing.T) {
	t.Parallel()
	const programs = 100
	report := runPython(t, testenv.Python3(t), filepath.Join(testdata, "fuzz", "fuzz.py"), "--tool", testenv.Binary(t),
		"--python", testenv.Python2(t), "--python", testenv.Python3(t), "--seed", "0", "--count", strconv.Itoa(programs),
		"--jobs", "1", "--shrink", "0", "--out", filepath.Join(testenv.Root(), "build", "fuzz"))
	t.Log(report)
	// A tool that changes nothing would pass the fuzzer.
	rewritten := regexp.MustCompile(`(?m)^rewritten +(\d+) of`).FindStringSubmatch(report)
	if rewritten == nil {
		t.Fatal("the report does not say how many programs were rewritten")
	}
	if count, _ := strconv.Atoi(rewritten[1]); 2*count < programs {
		t.Errorf("only %d of %d programs were rewritten", count, programs)
	}
}
