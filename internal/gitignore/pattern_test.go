package gitignore

import (
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var patterns = flag.Int("patterns", 150, "how many random patterns to compare with git")

// unsettled is stars after a literal start, on which releases of git differ, and a range that ends in a class.
var unsettled = regexp.MustCompile(`[^/]\*\*|-\[:`)

func TestRandomPatternsMatchAsInGit(t *testing.T) {
	root := t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("XDG_CONFIG_HOME", root)
	names := strings.Fields(`b ab 1 - ] é * ! \ a/b a/1 a/a/b a/a/ab`)
	err := exec.CommandContext(t.Context(), "git", "init", "--quiet", root).Run()
	for _, name := range names {
		path := filepath.Join(root, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666))
	}
	if err != nil {
		t.Fatal(err)
	}
	pieces := append(strings.Fields(`a b a/ / * **/ /** ? [ ] [! [^ - \ é [:digit:] [a-c] [!b] []] [b-a] 1`), " ")
	random, matched := rand.New(rand.NewPCG(1, 2)), 0
	for range *patterns {
		glob := ""
		for range 1 + random.IntN(4) {
			glob += pieces[random.IntN(len(pieces))]
		}
		if unsettled.MatchString(glob) {
			continue
		}
		if err := os.WriteFile(filepath.Join(root, ".gitignore"), []byte(glob+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		theirs, ours := For(root), fromFiles(root)
		for _, name := range names {
			want := hides(theirs, root, name)
			if hides(ours, root, name) != want || theirs.ignored == nil {
				t.Errorf("%q: git ignores %s: %t", glob, name, want)
			} else if want {
				matched++
			}
		}
	}
	if matched < *patterns/10 {
		t.Errorf("only %d names were ignored", matched)
	}
}

func hides(rules Rules, root, name string) bool {
	for part := name; part != "."; part = filepath.Dir(part) {
		if rules.Ignores(filepath.Join(root, part), part != name) {
			return true
		}
	}
	return false
}
