package python

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"magicpush/internal/testenv"
)

// asksIPython prints, for each cell and then for each magic's bare name, the magic that a new shell runs.
const asksIPython = `
import ast, json, re, sys, IPython
shell = IPython.InteractiveShell.instance()
answers = {}
for cell in json.loads(sys.argv[1]) + list(shell.magics_manager.magics["line"]):
    call = re.fullmatch(r"get_ipython\(\)\.run_line_magic(\(.*\))\n", shell.transform_cell(cell))
    answers[cell] = "|".join(ast.literal_eval(call[1])).strip() if call else ""
print(json.dumps(answers))
`

func TestAutomagicsFollowIPython(t *testing.T) {
	cells, err := json.Marshal([]string{
		"whos DataFrame", "\n\n  whos\r\n", "whos # all", "whos\nwhos", "# all\nwhos", "run other.py", "run /jobs/a.py",
		"run -i a.py", "run(df)", "run = 1", "run, a = 1, 2", "run == 1", "run.py", "time df.x", "time\t(df.x)",
		"time.x", "time: float = 1", "n: int = 1", "ls -l", "ls *.csv", "ls*2", "cd ..", "cd..", "env['a']",
		"env += 1", "pwd; a", "pip install x", "dir", "print(a)", "a = ls", "if a: whos", "lazy import a", "Out[1]",
	})
	if err != nil {
		t.Fatal(err)
	}
	shell := exec.CommandContext(t.Context(), testenv.Python30(t), "-c", asksIPython, string(cells))
	shell.Env = append(shell.Environ(), "IPYTHONDIR="+t.TempDir())
	output, err := shell.Output()
	var answers map[string]string
	if err != nil || json.Unmarshal(output, &answers) != nil || answers["who_ls"] != "who_ls|" {
		t.Fatalf("IPython answers %s: %v", output, err)
	}
	for cell, want := range answers {
		doc := mustParse(t, "n.ipynb", notebookOf(cell))
		magic, isMagic := doc.Module.Body[0].(*Magic)
		if !isMagic {
			magic = doc.Cells[0].Automagic
		}
		got := ""
		if magic != nil && magic.Standard() {
			got = magic.Name + "|" + magic.Args
		}
		if got != strings.TrimSpace(want) {
			t.Errorf("%q: got %q, want %q", cell, got, want)
		}
	}
}
