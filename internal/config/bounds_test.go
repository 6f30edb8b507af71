package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeProject(t *testing.T, dir, content string) {
	t.Helper()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, ProjectFileName), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func lowestIn(t *testing.T, dir string) string {
	t.Helper()
	config, err := Find(dir)
	if err != nil || config.ProjectError != nil {
		t.Fatalf("got %+v, %v", config, err)
	}
	return fmt.Sprintf("%d.%d", config.LowestPandas.Major, config.LowestPandas.Minor)
}

func TestLowestPandasOfAProject(t *testing.T) {
	needs := func(list string) string { return "[project]\ndependencies = [" + list + "]\n" }
	const poetry = "[tool.poetry.dependencies]\n"
	const none = "0.0"
	for _, c := range []struct{ content, want string }{
		{needs(`"numpy>=9", "pandas>=3.1"`), "3.1"},
		{needs(`" Pandas [parquet, excel] (<4, >= 3.1.2, != 3.2.0)"`), "3.1"},
		{needs(`"pandas>3.0"`), "3.0"},
		{needs(`"pandas>=3"`), "3.0"},
		{needs(`"pandas==3.1.*"`), "3.1"},
		{needs(`"pandas==3.*"`), "3.0"},
		{needs(`"pandas~=3.10.1"`), "3.10"},
		{needs(`"pandas>=2.2,>=3.0"`), "3.0"},
		{needs(`"pandas>=3.1.0rc1"`), "3.0"},
		{needs(`"pandas>=3.0.dev0"`), "2.0"},
		{needs(`"pandas>=3.1.1rc1"`), "3.1"},
		{needs(`"pandas>=3.1; python_version >= '3.12'", "pandas>=2.3; python_version < '3.12'"`), "2.3"},
		{needs(`"pandas>=3.1; os_name == 'nt'", "pandas ; python_version >= '3.11'"`), none},
		{needs(`"pandas<4,!=3.1"`), none},
		{needs(`"pandas-stubs>=3.1", "geopandas>=3.1", "pandas2>=3.1"`), none},
		{needs(`"pandas>=3.1", "pandas @ file:///wheels/pandas-3.1.0.whl"`), none},
		{needs(`"pandas>=3.1 or so"`), none},
		{needs(`"pandas>=3.1"`) + "[tool.uv]\noverride-dependencies = ['pandas==2.3.3']", "2.3"},
		{"\ufeff[project]\r\ndependencies = [\r\n  'pandas>=3.1', # new\r\n]\r\n", "3.1"},
		{"[project.optional-dependencies]\nfast = ['pandas>=3.1']", none},
		{"[dependency-groups]\ndev = ['pandas>=3.1']", none},
		{poetry + `pandas = "^3.1"`, "3.1"},
		{poetry + `Pandas = "3.1.2"`, "3.1"},
		{poetry + `pandas = ">= 3.1 < 4"`, "3.1"},
		{poetry + `pandas = "*"`, none},
		{poetry + `pandas = "^3.1 || ~2.3"`, "2.3"},
		{poetry + `pandas = {version = "~3.1", extras = ["excel"]}`, "3.1"},
		{poetry + `pandas = {version = "^3.1", optional = true}`, none},
		{poetry + `pandas = {path = "../pandas"}`, none},
		{poetry + `pandas = [{version = "^3.1", python = ">=3.12"}, {version = "^3.0", python = "<3.12"}]`, "3.0"},
	} {
		dir := t.TempDir()
		writeProject(t, dir, c.content)
		if got := lowestIn(t, dir); got != c.want {
			t.Errorf("%q: got %s, want %s", c.content, got, c.want)
		}
	}
}

func TestLowestPandasComesFromTheNearestFiles(t *testing.T) {
	root := t.TempDir()
	writeConfig(t, root, "keep: [a]\n")
	writeProject(t, root, "project.dependencies = ['pandas>=3.1']")
	writeProject(t, filepath.Join(root, "older"), "project.dependencies = ['pandas>=3.0']")
	writeProject(t, filepath.Join(root, "silent"), "project.name = 'silent'")
	writeConfig(t, filepath.Join(root, "stated"), `pandas: ">= 2.3"`)
	for folder, want := range map[string]string{"a/b": "3.1", "older/a": "3.0", "silent": "0.0", "stated/a": "2.3"} {
		if got := lowestIn(t, filepath.Join(root, folder)); got != want {
			t.Errorf("%s: got %s, want %s", folder, got, want)
		}
	}
}

func TestBrokenProjectGivesNoBound(t *testing.T) {
	dir := t.TempDir()
	writeProject(t, dir, "project.dependencies = ['pandas>=3.1']\n{% if docs %}\n")
	config, err := Find(dir)
	if err != nil || config.LowestPandas.AtLeast(3, 0) ||
		!strings.Contains(fmt.Sprint(config.ProjectError), ProjectFileName+":2: ") {
		t.Errorf("got %+v, %v", config, err)
	}
}
