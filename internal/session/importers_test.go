package session

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"magicpush/frontend/python"
)

const none, all = "imported=false all=false []", "imported=true all=true []"

func some(names string) string { return "imported=true all=false [" + names + "]" }

func taken(space *Workspace, script string) string {
	found := space.importsOf(script)
	if found.all {
		found.names = nil
	}
	return fmt.Sprintf("imported=%t all=%t %v", found.imported, found.all, found.names)
}

func TestWhatImportersTake(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{
		{"jobs/b.py", "import other\nprint('etl')", none},
		{"jobs/b.py", "from sklearn.etl import df", none},
		{"jobs/b.py", "import etl", some("")},
		{"jobs/b.py", "from etl import (\n  df,\n  clean as c)", some("clean df")},
		{"jobs/b.py", "import etl as e\ndef f():\n  return e.df.head(), e.load().x", some("df load")},
		{"jobs/b.py", "from . import etl\netl.df", some("df")},
		{"jobs/b.py", "from .etl import df", some("df")},
		{"jobs/b.py", "from etl import *", all},
		{"jobs/b.py", "import etl\nprint(vars(etl))", all},
		{"jobs/b.py", "import etl\netl.__dict__", all},
		{"jobs/b.py", "import importlib\nimportlib.import_module('etl')", all},
		{"jobs/b.py", "import importlib\nimportlib.import_module('jobs.etl').load().x", some("load")},
		{"jobs/b.py", "import importlib\nimportlib.import_module('etl').__dict__", all},
		{"jobs/b.py", "exec(open('../jobs/etl.py').read())", all},
		{"jobs/b.py", "exec(open('../jobs/etl.py').read(), {'__name__': '__main__', 'found': found})", all},
		{"jobs/b.py", "exec(open('../jobs/etl.py').read(), scope)", all},
		{"jobs/b.py", "import etl\nprint 'a syntax that we do not know'", all},
		{"jobs/b.ipynb", notebook("%run -i ./etl.py --fast"), all},
		{"jobs/b.ipynb", notebook("%%capture out\nfrom etl import df"), all},
		{"jobs/b.ipynb", notebook("import etl as e\n%time e.df.sum()"), all},
		{"jobs/b.ipynb", notebook("from etl import df"), some("df")},
		{"main.py", "import jobs.etl\njobs.etl.df", some("df")},
		{"main.py", "from jobs import etl\netl.df", some("df")},
		{"jobs/tests/unit/test_etl.py", "from etl import df", some("df")},
		{"jobs/.venv/b.py", "from etl import df", none},
		{"far/a/b/c/d/e/f.py", "from jobs.etl import df", some("df")},
		{"far/b.py", "from .etl import df", none},
		{"far/b.py", "lazy from jobs.etl import df", some("df")},
		{"far/b.py", "from jobs import *\netl.df", some("df")},
		{"far/b.py", "import jobs\ngetattr(jobs, 'etl')", all},
		{"far/b.py", "import sys\nsys.modules['jobs.etl']", all},
		{"far/b.py", "from importlib import import_module as load\nload('jobs.etl')", all},
		{"far/b.py", "for name in ['jobs.etl']: __import__(name)", all},
		{"far/b.py", "import_module(f'jobs.{name}')", all},
		{"far/b.py", "for path in glob('jobs/*.py'): runpy.run_path(path)", all},
		{"far/b.py", "import jobs\nfor m in iter_modules(jobs.__path__): import_module(m.name)", all},
		{"far/b.py", "import_module(f'plugins.{name}')", none},
		{"jobs/b.py", "import_module(sys.argv[1])", all},
		{"jobs/b.py", "import_module('other')", none},
		{"far/b.py", "from jobs import (\r\n  other,\r\n  etl)\r\nprint 'old'", all},
		{"far/b.py", strings.Repeat("#\n", python.MaxCodeBytes/2+1) + "from jobs.etl import df", all},
		{"far/b.ipynb", notebook("run ../jobs/etl.py"), all},
		{"far/b.ipynb", notebook("run /jobs/etl"), all},
		{"far/b.ipynb", notebook("from jobs import (\netl)\netl.df"), some("df")},
		{"far/b.qmd", "Some text.\n```{python}\nfrom jobs.etl import df\n```", all},
		{"setup.py", "setup(entry_points={'console_scripts': ['go = jobs.etl:main']})", some("main")},
		{"setup.cfg", "[options.entry_points]\r\nconsole_scripts =\r\n  go = jobs.etl:main\r\n", some("main")},
		{"pyproject.toml", "[project.scripts]\ngo = 'jobs.etl:cli.main'\nrun = \"etl:run [fast]\"", some("cli run")},
		{"pyproject.toml", "[project.entry-points.pytest11]\ngo = 'jobs.etl'", all},
		{"pyproject.toml", "[project]\nname = 'etl'", none},
	} {
		folder := enter(t, files{"jobs/etl.py": "import etl", c.file: c.source})
		// The second time, the file has been asked about another script before.
		for _, earlier := range []string{"etl.py", "unknown.py"} {
			space := NewWorkspace()
			space.importsOf(filepath.Join(folder, "jobs", earlier))
			if got := taken(space, filepath.Join(folder, "jobs", "etl.py")); got != c.want {
				t.Errorf("%s with %.200q: got %s, want %s", c.file, c.source, got, c.want)
			}
		}
	}
}

func TestAPackageIsSearchedWhole(t *testing.T) {
	folder := enter(t, files{
		"shop/__init__.py": "", "shop/etl/__init__.py": "", "shop/etl/load.py": "",
		"shop/api/views.py":  "from ..etl.load import orders",
		"tests/test_load.py": "from shop.etl import load, VERSION\nload.clean",
		"shop/etl/sub/x.py":  "from .. import totals",
	})
	for script, want := range map[string]string{"load.py": "[clean orders]", "__init__.py": "[VERSION load totals]"} {
		if got := fmt.Sprint(NewWorkspace().importsOf(filepath.Join(folder, "shop", "etl", script)).names); got != want {
			t.Errorf("%s: got %s, want %s", script, got, want)
		}
	}
}

func TestAModuleIsFollowedThroughTheFilesThatHoldIt(t *testing.T) {
	for _, c := range []struct{ holder, user, want string }{
		{"from shop.etl import df", "from api import df", some("df")},
		{"from shop import etl", "from api import etl\netl.df", some("df")},
		{"import shop.etl", "import api\napi.shop.etl.df", some("df")},
		{"import shop.etl as e", "from api import e as f\nf.df", some("df")},
		{"import shop.etl as e", "from api import *\ne.df", some("df")},
		{"import shop.etl as e", "from second import f\nf.df", some("df")},
		{"import shop.etl as e", "import api\nshow(api.e)", all},
		{"import shop.etl as e", "import math\nshow(math.e)", some("")},
	} {
		folder := enter(t, files{"src/api.py": c.holder, "src/second.py": "from api import e as f", "t/a.py": c.user})
		if got := taken(NewWorkspace(), filepath.Join(folder, "src", "shop", "etl.py")); got != c.want {
			t.Errorf("%q and %q: got %s, want %s", c.holder, c.user, got, c.want)
		}
	}
}

func TestHowFarTheProjectReaches(t *testing.T) {
	const far = "top/far/away/b.py"
	for name, c := range map[string]struct {
		markers               []string
		importer, from, named string
		want                  string
	}{
		"nothing says":    {nil, far, "other", "", none},
		"where it runs":   {nil, far, "top", "", some("df")},
		"a named folder":  {nil, far, "other", "top/far", some("df")},
		"magicpush.yaml":  {[]string{"top/magicpush.yaml"}, far, "other", "", some("df")},
		"outer pyproject": {[]string{"top/pyproject.toml", "top/a/pyproject.toml"}, far, "other", "", some("df")},
		"a repository":    {[]string{"top/.git/HEAD", "top/a/magicpush.yaml"}, far, "other", "", some("df")},
		"hidden folders":  {[]string{"top/.git/HEAD"}, "top/.github/b.py", "other", "", some("df")},
		"environments":    {[]string{"top/.git/HEAD", "top/far/pyvenv.cfg"}, far, "other", "", none},
		"a submodule":     {[]string{"top/.git/HEAD", "top/.gitmodules", "top/a/.git"}, far, "other", "", some("df")},
		"no submodule":    {[]string{"top/.git/HEAD", "top/a/.git/HEAD"}, far, "top", "", none},
	} {
		content := files{c.importer: "from etl import df", "other/a": "", "top/a/src/jobs/etl.py": ""}
		for _, marker := range c.markers {
			content[marker] = ""
		}
		folder, space := enter(t, content), NewWorkspace()
		t.Chdir(filepath.Join(folder, c.from))
		if c.named != "" {
			space.Include(filepath.Join(folder, c.named))
		}
		if got := taken(space, filepath.Join(folder, "top/a/src/jobs/etl.py")); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestLinksAndProgramsImportToo(t *testing.T) {
	folder := enter(t, files{
		"lib/etl.py": "", "app/a.py": "from alias import a", "app/b.py": "from shared.etl import b",
		"bin/go": "#!/usr/bin/env python3\nfrom etl import c", "bin/notes": "from etl import d",
	})
	err := errors.Join(os.Symlink("../lib/etl.py", "app/alias.py"), os.Symlink("../lib", "app/shared"),
		os.Chmod("bin/go", 0o755))
	if got := taken(NewWorkspace(), filepath.Join(folder, "lib", "etl.py")); got != some("a b c") || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestPastTheLimitGitListsTheFilesOrEveryNameIsKept(t *testing.T) {
	folder := enter(t, files{"etl.py": "", "a/b/c/d.py": "from etl import df"})
	for _, want := range []string{all, some("df")} {
		space := &Workspace{maxFolders: 2}
		script := filepath.Join(folder, "etl.py")
		if got := taken(space, script); got != want || (space.importsOf(script).unsearched != "") != (want == all) {
			t.Errorf("got %s, want %s", got, want)
		}
		if err := exec.CommandContext(t.Context(), "git", "init", "--quiet").Run(); err != nil {
			t.Fatal(err)
		}
	}
}
