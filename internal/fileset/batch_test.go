package fileset

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"magicpush/frontend/python"
	"magicpush/internal/session"
	"magicpush/smt"
)

// enter makes a folder with the files, and makes it the working directory.
func enter(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", os.Getenv("HOME"))
	write(t, files)
}

func write(t *testing.T, files map[string]string) {
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func git(t *testing.T, args ...string) []string {
	author := []string{"-c", "user.name=a", "-c", "user.email=a"}
	command := exec.CommandContext(t.Context(), "git", append(author, args...)...)
	output, err := command.Output()
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 })
}

func TestFoldersGiveTheFilesThatGitDoesNotIgnore(t *testing.T) {
	files := map[string]string{
		".gitignore": strings.Join([]string{
			"\ufeff*_old.py", "# comment.py", "!keep_old.py", "/top.py", "build/", "!build/back.py", "docs/**/draft.py", "gen/**", "!gen/main.py",
			`\#hash.py`, `\!bang.py`, "spaced.py  ", "v[0-9].py", "w[!0-9].py", "q?.py", "**/cache", "file.py/", "[broken.py", "é*.py",
			"n[[:digit:]].py", "a[_-]b.py", "x[]].py", "u?.py", "**/deep/er.py", `back\\.py`,
		}, "\r\n"),
		"jobs/.gitignore": "!wanted_old.py\n/local.py\nsub/*.py\n",
	}
	for name := range strings.SplitSeq("a.py,a_old.py,keep_old.py,# comment.py,top.py,jobs/top.py,build/back.py,jobs/build/x.py,docs/draft.py,docs/a/b/draft.py,"+
		"jobs/docs/draft.py,gen/main.py,gen/x.py,gen/a/main.py,#hash.py,!bang.py,spaced.py,v1.py,vx.py,w1.py,wx.py,q1.py,q12.py,jobs/cache/x.py,file.py,"+
		"n1.py,nx.py,a-b.py,x].py,ué.py,uu.py,deep/deep/er.py,back\\.py,"+
		"[broken.py,été.py,jobs/wanted_old.py,jobs/b_old.py,jobs/local.py,jobs/sub/x.py,jobs/sub/deep/local.py,private.py,jobs/private.py", ",") {
		files[name] = ""
	}
	enter(t, files)
	git(t, "init", "--quiet")
	if err := errors.Join(os.MkdirAll(".git/info", 0o777), os.WriteFile(".git/info/exclude", []byte("private.py\n"), 0o666)); err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{".", "jobs", "jobs/sub"} {
		want := git(t, "ls-files", "-z", "--others", "--exclude-standard", "--", folder+"/*.py")
		// Without git on the path, our own patterns must give the same.
		for _, path := range []string{"", os.Getenv("PATH")} {
			t.Setenv("PATH", path)
			got := Find(session.NewWorkspace(), []string{folder}, true).Paths
			if slices.Sort(got); !slices.Equal(got, want) || len(got) == 0 {
				t.Errorf("in %s with PATH=%s\n got %q\nwant %q", folder, path, got, want)
			}
		}
	}
}

func TestWhatOnlyGitKnows(t *testing.T) {
	enter(t, map[string]string{
		"main/.gitignore": "gen*\n/build/\n", "main/a.py": "", "main/gen_tracked.py": "", "main/gen_other.py": "",
		"main/gen/tracked.py": "", "main/gen/other.py": "", "main/new/global.py": "", "main/new/b.py": "",
		"main/build/deep/c.py": "", "main/sub/gen_own.py": "", "main/sub/d.py": "", "main/sub/.gitignore": "d.py\n",
		"main/private.py": "",
	})
	write(t, map[string]string{filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "git", "ignore"): "global.py\n"})
	for _, command := range []string{
		"main/sub init", "main/sub add gen_own.py", "main/sub commit -m a", "main init",
		"main add -f .gitignore a.py gen_tracked.py gen/tracked.py sub", "main commit -m a", "main worktree add ../tree",
	} {
		git(t, strings.Fields("-C "+command)...)
	}
	write(t, map[string]string{"main/.git/info/exclude": "private.py\n", "tree/private.py": ""})
	t.Setenv("GIT_INDEX_FILE", "as a hook sets it")
	for folder, want := range map[string]string{
		"main":            "a.py gen/tracked.py gen_tracked.py new/b.py sub/gen_own.py",
		"main/new":        "b.py",
		"main/build":      "deep/c.py",
		"main/build/deep": "c.py",
		"tree":            "a.py gen/tracked.py gen_tracked.py",
	} {
		found := Find(session.NewWorkspace(), []string{folder}, true)
		got := strings.ReplaceAll(strings.Join(found.Paths, " "), folder+"/", "")
		if got != want || found.Errors != nil {
			t.Errorf("%s: got %s, %v, want %s", folder, got, found.Errors, want)
		}
	}
}

func TestFind(t *testing.T) {
	enter(t, map[string]string{
		"magicpush.yaml": "exclude: [vendor/]\n", ".gitignore": "ignored.py\n",
		"a.py": "", "b.ipynb": "", "notes.txt": "", "ignored.py": "", "vendor/v.py": "", "::c.py": "",
		"env/pyvenv.cfg": "", "env/x.py": "", ".ipynb_checkpoints/b.ipynb": "",
	})
	if err := errors.Join(os.Symlink("a.py", "link.py"), os.Symlink(".", "loop")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		arguments string
		notebooks bool
		want      string
	}{
		{".", true, "{[./::c.py a.py b.ipynb] [] 0 []}"},
		{".", false, "{[./::c.py a.py] [] 1 []}"},
		{"b.ipynb ignored.py notes.txt", false, "{[b.ipynb ignored.py notes.txt] [] 0 []}"},
		{"link.py a.py ./a.py", true, "{[link.py] [] 0 []}"},
		{"vendor/v.py vendor", true, "{[] [vendor/v.py vendor] 0 []}"},
		{"gone.py a.py", true, "{[a.py] [] 0 [gone.py:1:1: cannot read: no such file or directory]}"},
	} {
		if got := fmt.Sprint(Find(session.NewWorkspace(), strings.Fields(c.arguments), c.notebooks)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.arguments, got, c.want)
		}
	}
}

func TestRunKeepsTheOrderAndGoesOnAfterErrors(t *testing.T) {
	enter(t, map[string]string{"a": "1", "b": "bad", "c": "2", "d": "bad", "e": "r", "f": "3"})
	calls := 0
	results, err := Run([]string{"a", "b", "c", "d", "e", "gone", "f"}, func(done, _ int) { calls = done }, func(_ string, data []byte, _ *smt.Solver) (string, error) {
		return string(data), map[string]error{"bad": errors.New("bad"), "r": python.ErrNotPython}[string(data)]
	})
	const want = "{[1 2 3] [bad gone:1:1: cannot read: no such file or directory] <nil>}"
	if got := fmt.Sprint(results); got != want || err != nil || calls != 7 {
		t.Errorf("got %s, %v after %d files", got, err, calls)
	}
}
