//go:build linux

package acceptance

import (
	"path/filepath"
	"strings"
	"testing"

	"magicpush/internal/testenv"
)

// wantOnly demands that a folder holds the script with this text, its data and no temporary file.
func wantOnly(t *testing.T, folder, text string) {
	t.Helper()
	if got := string(read(t, filepath.Join(folder, "script.py"))); got != text {
		t.Errorf("the script is now:\n%s", got)
	}
	if files := glob(t, folder, "*"); len(files) != 2 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestWriteThatRunsOutOfRoom(t *testing.T) {
	t.Parallel()
	script := opening + bystander + strings.Repeat("# longer than the room that is left\n", 100)
	folder := folderWith(t, map[string]string{"script.py": script, "d.csv": limitsData})
	got := run(t, folder, "sh", "-c", `ulimit -f 1 && exec "$0" rewrite -w script.py`, testenv.Binary(t))
	if got.status != 2 || !strings.Contains(got.stderr, "script.py:1:1: cannot write: file too large") {
		t.Errorf("exit status %d: %s", got.status, got.stderr)
	}
	wantOnly(t, folder, script)
}

func TestWriteAfterTheFileChanged(t *testing.T) {
	t.Parallel()
	const script, edit = opening + bystander, "# saved meanwhile"
	folder := folderWith(t, map[string]string{"script.py": script, "d.csv": limitsData})
	// The solver starts after the script is read and before it is written, so that is when the edit lands.
	const solver = "#!/bin/sh\necho '" + edit + "' >> script.py\nexec \"$REAL_Z3\" \"$@\"\n"
	// The shell writes it: a program that this process had open for writing could be busy in a concurrent fork.
	got := run(t, folder, "sh", "-c", `printf %s "$2" > "$1" && chmod +x "$1" && REAL_Z3="$MAGICPUSH_Z3" MAGICPUSH_Z3="$1" "$0" rewrite -w script.py`,
		testenv.Binary(t), filepath.Join(t.TempDir(), "z3"), solver)
	if got.status != 2 || !strings.Contains(got.stderr, "script.py:1:1: cannot write: the file changed after it was read") {
		t.Errorf("exit status %d: %s", got.status, got.stderr)
	}
	wantOnly(t, folder, script+edit+"\n")
}
