package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
)

func writeConfig(t *testing.T, dir, content string) string {
	t.Helper()
	path := filepath.Join(dir, FileName)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func loadConfig(t *testing.T, dir, content string) *Config {
	t.Helper()
	config, err := Load(writeConfig(t, dir, content))
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestNearestFileWins(t *testing.T) {
	root := t.TempDir()
	if config, err := Find(root); err != nil || !reflect.DeepEqual(config, &Config{}) {
		t.Fatalf("without a file: got %+v, %v", config, err)
	}
	writeConfig(t, root, "keep: [outer]\nallow: [order]\n")
	inner := writeConfig(t, filepath.Join(root, "a"), "\ufeffkeep: [inner]\r\npure:\r\n  geo.distance: float\r\n")
	config, err := Find(filepath.Join(root, "a", "b", "c"))
	if err != nil || config.Path != inner || !slices.Equal(config.Keep, []string{"inner"}) || config.Allow != nil ||
		config.Pure["geo.distance"] != pipeline.Float {
		t.Errorf("got %+v, %v", config, err)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	const entry = "schemas:\n  - path: a.csv\n"
	for content, want := range map[string]string{
		"keep: []\nalow: [order]":                     `2: unknown key "alow"; choose from allow, engine,`,
		"future: 1\nversion: 2":                       "2: version 2 needs a newer magicpush",
		"version: one":                                "1: expected a whole number",
		"allow:\n  - order\n  - rows":                 `3: cannot allow "rows"`,
		"keep: result":                                "1: expected a list",
		"keep: []\nkeep: []":                          `2: "keep" is given twice`,
		"keep: []\n---\nkeep: []":                     "2: a second YAML document",
		"keep: []\nallow: a: b":                       "2: mapping values are not allowed",
		"- keep":                                      `1: expected "key: value" pairs`,
		"exclude: ['[a']":                             `1: "[a" is not a valid pattern`,
		"exclude:\n  - !kept.py":                      "2: the item is empty",
		"keep: []\npandas: '>=3.1,<4'":                `2: pandas takes only a lower bound, such as ">=3.1", not`,
		"pandas: '==3.1'":                             "1: pandas takes only a lower bound",
		"pandas: 3.1":                                 "1: pandas takes only a lower bound",
		"pandas:":                                     "1: pandas takes only a lower bound",
		"exclude: [*_old.py]":                         `1: a value that starts with * needs quotes, as in "*_old.py"`,
		"exclude: ['*.a', *old]":                      `1: a value that starts with * needs quotes, as in "*old"`,
		"exclude:\n  - a.py\n  - **/b.py # old":       `3: a value that starts with * needs quotes, as in "**/b.py"`,
		"exclude: [@tmp]":                             `1: a value that starts with @ needs quotes, as in "@tmp"`,
		"pandas: >=3.1":                               "1: a value that starts with > or | needs quotes",
		"keep: []\npandas: >=3.1":                     "2: a value that starts with > or | needs quotes",
		"pure: {f: string}":                           `1: unknown kind "string"; choose from unknown, number,`,
		"parameters: {f: {df: {a: int}}}":             `1: unknown key "a"`,
		"schemas: [{columns: {}}]":                    "1: the entry needs a path",
		entry:                                         `2: expected "columns"`,
		entry + "    format: json":                    `3: unknown format "json"`,
		entry + "    columns: {a: {type: int}}":       `3: unknown key "type"`,
		entry + "    columns: {a: {required: 2}}":     "3: expected true or false",
		entry + "    columns:\n      - a: int":        `4: expected "name: kind" without a dash`,
		entry + "    options: &o {a: *o}":             "3: the value is nested too deeply",
		entry + "    query: q\n    columns: {}":       "2: an entry with options or a query needs a format",
		"schemas:\n- &e {path: a, columns: {}}\n- *e": "3: an earlier entry describes the same call",
	} {
		if _, err := parse(FileName, []byte(content)); err == nil || !strings.HasPrefix(err.Error(), FileName+":"+want) {
			t.Errorf("%q: got %v, want line %s", content, err, want)
		}
	}
}

func TestSchemaPrefersTheEntryForTheVeryCall(t *testing.T) {
	dir := t.TempDir()
	config := loadConfig(t, dir, `
schemas:
  - path: ./data/a.csv
    columns: &any {2024: int, no: text}
  - path: data/a.csv
    format: csv
    options: {sep: ";"}
    columns: {exact: number}
  - path: s3://bucket//a.csv
    columns: *any
parameters:
  clean:
    orders: {columns: *any}
`)
	general := []catalog.Column{{Name: "2024", Kind: pipeline.Int, Drifts: true}, {Name: "no", Kind: pipeline.Text}}
	exact := []catalog.Column{{Name: "exact", Kind: pipeline.Number}}
	local := filepath.Join(dir, "data", "a.csv")
	for _, c := range []struct {
		path    string
		options map[string]any
		want    []catalog.Column
	}{
		{local, map[string]any{"sep": ";", "memory_map": true}, exact},
		{local, map[string]any{"sep": ","}, general},
		{"s3://bucket//a.csv", nil, general},
		{"s3://bucket/a.csv", nil, nil},
		{filepath.Join(dir, "a.csv"), nil, nil},
	} {
		table, err := config.Schema(catalog.Source{Format: catalog.CSV, Path: c.path, Options: c.options})
		if ok := err == nil; ok != (c.want != nil) || ok && !slices.Equal(table.Columns, c.want) {
			t.Errorf("%s %v: got %+v, want %+v", c.path, c.options, table, c.want)
		}
	}
	if table, ok := config.Parameter("clean", "orders"); !ok || !slices.Equal(table.Columns, general) {
		t.Errorf("got parameter %+v", table)
	}
	if table, ok := config.Parameter("clean", "other"); ok {
		t.Errorf("got undeclared parameter %+v", table)
	}
}

func TestExcludesFollowsGitignore(t *testing.T) {
	dir := t.TempDir()
	config := loadConfig(t, dir, `exclude: [vendor/, "*_old.py", "!keep_old.py", /top.py, docs/**/draft*, "gen/**", "!gen/a.py", "v[!0-9].py"]`)
	if err := os.Mkdir(filepath.Join(dir, "vendor"), 0o700); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		"vendor": true, "a/vendor/b.py": true, "a/vendor": false, "vendor/keep_old.py": true,
		"a/b_old.py": true, "a/keep_old.py": false, "top.py": true, "a/top.py": false,
		"docs/draft.py": true, "docs/a/b/drafts/c.py": true, "a/docs/draft.py": false,
		"gen": false, "gen/a.py": false, "gen/b/c.py": true, "va.py": true, "v1.py": false,
		"../b_old.py": false, ".": false,
	} {
		if got := config.Excludes(filepath.Join(dir, path)); got != want {
			t.Errorf("%s: got %t", path, got)
		}
	}
}

func TestDocumentedExamplesLoad(t *testing.T) {
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := strings.Split(string(page), "```yaml")[1:]
	if len(examples) == 0 {
		t.Fatal("the page has no examples")
	}
	for _, example := range examples {
		example, _, _ = strings.Cut(example, "```")
		if _, err := parse(FileName, []byte(example)); err != nil {
			t.Errorf("%v in\n%s", err, example)
		}
	}
}

func TestMistakesShowTheirLine(t *testing.T) {
	for content, want := range map[string]string{
		"keep:\r\n  - a\r\n\t- b\r\nallow: []\r\n":                     "3: .*`<tab>- b`",
		"schemas:\n  - path: a.csv\n\u00a0\u00a0\u00a0\u00a0rows: 3\n": "3: the line starts with an invisible",
		"version: 1\n\u200bkeep: []\n":                                 "2: the line starts with an invisible",
		"\tkeep: []":                                                   "1: .*`<tab>keep: ..`",
		"version: 1\nkeep:\u00a0[a]\nallow: []\n":                      "2: .*`keep:<no-break space>.a.`",
		"\ufeffkeep\u200b: []\n":                                       "1: unknown key .*`keep<U.200B>: ..`",
		"version: 1\nkeep: [\xe9]\nallow: []\n":                        "2: .*<not UTF-8>",
		"version: 1\n\nkeep: [a\n\nallow: []\n":                        "3: .*`keep: .a`",
		"schemas:\n  - path: a\n    columns: {}\n   x: 1\nkeep:\n":     "4: .*`   x: 1`",
		"url: postgresql://me:secret@db/shop\n":                        `1: .*me:\*\*\*@db`,
	} {
		_, err := parse(FileName, []byte(content))
		if err == nil || !regexp.MustCompile("^"+FileName+":"+want).MatchString(err.Error()) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}
