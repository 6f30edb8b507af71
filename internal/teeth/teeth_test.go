// Package teeth shows that the acceptance cases would notice the loss of each hazard, and of each other safety check.
//
// It builds a mutant of the tool with a switch for each, from patched copies of the source.
// testdata/trials.txt names the case on which real pandas then finds the mutant wrong.
package teeth

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"magicpush/internal/testenv"
)

const trialsFile = "testdata/trials.txt"

var pythons = map[string]func(testing.TB) string{
	"pandas2": testenv.Python2, "pandas30": testenv.Python30, "pandas3": testenv.Python3, "numexpr": testenv.PythonWithNumexpr,
}

// trial names a case that is right with a switch on, and wrong with it off.
type trial struct {
	Env, Case, Switch string
	// Bait is off in both runs.
	Bait string
}

var trialLine = regexp.MustCompile(`^(\S+) +(\S+/\S+) +(.+)$`)

func readTrials(t *testing.T) (trials []trial) {
	text, err := os.ReadFile(trialsFile)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		switch fields := trialLine.FindStringSubmatch(line); {
		case line == "" || line[0] == '#':
		case fields == nil || pythons[fields[1]] == nil:
			t.Errorf("%s: want one of %v, a case and a switch: %s", trialsFile, slices.Sorted(maps.Keys(pythons)), line)
		default:
			trials = append(trials, trial{fields[1], fields[2], fields[3], baits[fields[3]].name})
		}
	}
	return trials
}

func TestEachLossIsCaught(t *testing.T) {
	m, trials := parseTool(t), readTrials(t)
	switches := map[string]bool{}
	needsTrial := func(name, place string) {
		switches[name] = true
		if !slices.ContainsFunc(trials, func(trial trial) bool { return trial.Switch == name }) {
			t.Errorf("%s: no case is known to need this. Write one in testdata/cases/hazards that goes wrong without it,\n"+
				"and add it to internal/teeth/%s with the pandas that shows it:\n\n\tpandas3 hazards/NAME %s\n", place, trialsFile, name)
		}
	}
	for _, site := range m.switchHazards(t) {
		needsTrial(site.name, site.at.String())
	}
	for _, c := range conditions {
		m.switchCondition(t, c)
		needsTrial(c.name, c.in)
	}
	for _, name := range slices.Sorted(maps.Keys(baits)) {
		m.switchCondition(t, baits[name])
	}
	for _, trial := range trials {
		if !switches[trial.Switch] {
			t.Errorf("%s: the tool has no %q. If its function or reason was renamed, rename it here too", trialsFile, trial.Switch)
		}
	}
	if t.Failed() {
		return
	}
	tool := m.build(t)
	for env, python := range pythons {
		t.Run(env, func(t *testing.T) {
			t.Parallel()
			bite(t, python(t), tool, slices.DeleteFunc(slices.Clone(trials), func(trial trial) bool { return trial.Env != env }))
		})
	}
}

// bite judges all the trials of one pandas in one process.
func bite(t *testing.T, python, tool string, trials []trial) {
	list, err := json.Marshal(trials)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), python, "-B", "testdata/bite.py", tool)
	command.Env = append(os.Environ(), "MAGICPUSH_Z3="+testenv.Z3(t), "PYTHONPATH="+filepath.Join(testenv.Root(), "testdata"))
	command.Stdin = bytes.NewReader(list)
	if report, err := command.CombinedOutput(); err != nil {
		t.Errorf("bite.py: %v\n%s", err, report)
	}
}
