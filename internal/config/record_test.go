package config

import (
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
)

func csvEntry(dir, name string, columns ...catalog.Column) Entry {
	source := catalog.Source{Format: catalog.CSV, Path: filepath.Join(dir, name)}
	return Entry{Source: source, Table: &catalog.Table{Columns: columns}}
}

func number(name string) catalog.Column { return catalog.Column{Name: name, Kind: pipeline.Number} }

func text(name string) catalog.Column { return catalog.Column{Name: name, Kind: pipeline.Text} }

// The tables are drawn by reflection, so a new field fails here until it is recorded.
func TestEveryFieldRoundTrips(t *testing.T) {
	odd := []string{"", "1", "007", "1e3", "yes", "null", "~", "true", "<<", "2024-05-01", `"`, "'", "a\nb", "\n", " a ", "a: b",
		"# c", "- d", "\t", "\r", "\u2028", "\ufeffa", "\xff", "kind", "[", "*a", strings.Repeat("long name ", 30)}
	texts := rapid.OneOf(rapid.SampledFrom(odd), rapid.String())
	tables := rapid.MakeCustom[catalog.Table](rapid.MakeConfig{Types: map[reflect.Type]*rapid.Generator[any]{
		reflect.TypeFor[string]():        texts.AsAny(),
		reflect.TypeFor[int64]():         rapid.Int64Min(0).AsAny(),
		reflect.TypeFor[pipeline.Kind](): rapid.Map(rapid.IntRange(0, int(pipeline.List)), func(k int) pipeline.Kind { return pipeline.Kind(k) }).AsAny(),
	}})
	values := []any{nil, true, int64(1), 1.0, 1e21, math.NaN(), math.Inf(-1), "1", catalog.Unknown{}, []any{},
		[]any{int64(0), catalog.Unknown{}}, map[string]any{"1": []any{"?"}}}
	path := filepath.Join(t.TempDir(), FileName)
	rapid.Check(t, func(t *rapid.T) {
		var found []Entry
		format := rapid.SampledFrom([]catalog.Format{catalog.CSV, catalog.Parquet}).Draw(t, "format")
		for _, value := range values {
			table := tables.Draw(t, "table")
			source := catalog.Source{Format: format, Path: filepath.Join(path, "../../a b.csv"), Query: texts.Draw(t, "query")}
			source.Options = map[string]any{"na_values": value, "sep": texts.Draw(t, "sep")}
			found = append(found, Entry{Source: source, Table: &table})
		}
		content, err := Record(path, found)
		if err != nil {
			t.Fatal(err)
		}
		config, err := parse(path, content)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range found {
			want := *entry.Table
			want.Columns, want.Index = append([]catalog.Column(nil), want.Columns...), append([]catalog.Column(nil), want.Index...)
			if got, _ := config.Schema(entry.Source); !reflect.DeepEqual(got, &want) {
				t.Fatalf("got %+v, want %+v", got, want)
			}
		}
		if drift := config.Drift(found); drift != nil {
			t.Fatalf("drift right after recording: %q", drift)
		}
	})
}

func TestRecordKeepsWhatTheUserWrote(t *testing.T) {
	const before = `# Our settings.

keep:   [result]   # aligned

schemas: # refreshed nightly
  # From the shop.
  - path: data/a.csv # exported
    format: csv
    columns: # as of May
      # In euros.
      price: number # net
      gone: text # to be dropped
  - path: other.csv
    columns: {x: int} # by hand

# What may change.
allow: [order]
`
	const want = `# Our settings.

keep:   [result]   # aligned

schemas: # refreshed nightly
  # From the shop.
  - path: data/a.csv # exported
    format: csv
    # to be dropped
    columns: # as of May
      "yes": text
      # In euros.
      price: text # net
  - path: other.csv
    columns: {x: int} # by hand
  - path: https://example.com/b.parquet
    format: parquet
    rows: 7
    columns:
      id: {kind: int, dtype: int64}

# What may change.
allow: [order]
`
	dir := t.TempDir()
	found := []Entry{csvEntry(dir, "data/a.csv", text("yes"), text("price")), {
		Source: catalog.Source{
			Format: catalog.Parquet, Path: "https://example.com/b.parquet",
			Options: map[string]any{"storage_options": "private"},
		},
		Table: &catalog.Table{Rows: 7, Columns: []catalog.Column{
			{Name: "id", Kind: pipeline.Int, Dtype: "int64", Drifts: true},
		}},
	}}
	found = append(found, found[1])
	for _, lineEnd := range []string{"\n", "\r\n"} {
		for _, start := range []string{before, want} {
			got, err := Record(writeConfig(t, dir, strings.ReplaceAll(start, "\n", lineEnd)), found)
			if err != nil || string(got) != strings.ReplaceAll(want, "\n", lineEnd) {
				t.Errorf("with line end %q: got %v\n%s", lineEnd, err, got)
			}
		}
	}
}

func TestRecordOpensTheSchemasKey(t *testing.T) {
	const entry = "\n  - path: a.csv\n    format: csv\n    columns:\n      a: number\n"
	dir := t.TempDir()
	found := []Entry{csvEntry(dir, "a.csv", number("a"))}
	for before, want := range map[string]string{
		"":                         "schemas:" + entry,
		"# Only a comment.":        "# Only a comment.\n\nschemas:" + entry,
		"keep: [a]\n":              "keep: [a]\n\nschemas:" + entry,
		"schemas: [] # none yet\n": "schemas: # none yet" + entry,
		"schemas:\nkeep: [a]\n":    "schemas:" + entry + "keep: [a]\n",
		"\ufeffschemas:\n":         "schemas:" + entry,
	} {
		if got, err := Record(writeConfig(t, dir, before), found); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v", before, got, err)
		}
	}
	if got, err := Record(writeConfig(t, dir, "{keep: [a],\n schemas: []}"), found); err == nil {
		t.Errorf("a file in flow style gives %q", got)
	}
}

func TestDrift(t *testing.T) {
	dir := t.TempDir()
	config := loadConfig(t, dir, `
schemas:
  - {path: a.csv, format: csv, rows: 5, columns: {a: number, b: text}}
  - {path: hand.csv, columns: {a: int, b: text}}
`)
	irregular := csvEntry(dir, "a.csv", number("a"), text("b"))
	irregular.Table.Irregular = "long rows"
	otherOptions := csvEntry(dir, "a.csv", text("a,b"))
	otherOptions.Source.Options = map[string]any{"sep": ";"}
	required := catalog.Column{Name: "b", Kind: pipeline.Text, Required: true}
	for _, c := range []struct {
		found Entry
		want  []string
	}{
		{csvEntry(dir, "a.csv", number("a"), text("b")), nil},
		{csvEntry(dir, "a.csv", text("b"), number("a")), []string{"a.csv: the columns are in another order"}},
		{csvEntry(dir, "a.csv", text("a"), text("c")), []string{
			`a.csv: column "a" was number and is now text`, `a.csv: column "b" is gone`, `a.csv: column "c" is new`}},
		{csvEntry(dir, "a.csv", number("a"), required), []string{`a.csv: column "b" was {kind: text} and is now {kind: text, required: true}`}},
		{irregular, []string{"a.csv: it is now irregular: long rows"}},
		{otherOptions, []string{"a.csv {sep: ;}: no schema is recorded"}},
		{csvEntry(dir, "hand.csv", number("a"), catalog.Column{Name: "b"}), nil},
		{csvEntry(dir, "hand.csv", text("a"), text("b")), []string{`hand.csv: column "a" was int and is now text`}},
	} {
		if got := config.Drift([]Entry{c.found, c.found}); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

// A new field of the catalog fails here until it is written, read back and compared.
func TestEveryFieldIsRecordedAndCanDrift(t *testing.T) {
	dir := t.TempDir()
	plain := func() Entry { return csvEntry(dir, "a.csv", catalog.Column{Name: "a"}) }
	content, err := Record(filepath.Join(dir, FileName), []Entry{plain()})
	if err != nil {
		t.Fatal(err)
	}
	before := loadConfig(t, dir, string(content))
	for _, part := range []func(*catalog.Table) any{
		func(table *catalog.Table) any { return table },
		func(table *catalog.Table) any { return &table.Columns[0] },
	} {
		for field := range reflect.TypeOf(part(plain().Table)).Elem().Fields() {
			changed := plain()
			setNonZero(reflect.ValueOf(part(changed.Table)).Elem().FieldByIndex(field.Index))
			if got, err := Record(before.Path, []Entry{changed}); err != nil || slices.Equal(got, content) {
				t.Errorf("%s is not recorded: %v", field.Name, err)
			}
			if drifts := before.Drift([]Entry{changed}) != nil; drifts != (field.Name != "Rows") {
				t.Errorf("a change of %s is drift: %t", field.Name, drifts)
			}
		}
	}
}

// setNonZero panics for a type that it does not know.
func setNonZero(field reflect.Value) {
	switch {
	case field.Kind() == reflect.Bool:
		field.SetBool(true)
	case field.Kind() == reflect.String:
		field.SetString("other")
	case field.Kind() == reflect.Map:
		field.Set(reflect.ValueOf(map[string]string{"a": "other"}))
	case field.CanInt():
		field.SetInt(1)
	case field.CanUint():
		field.SetUint(1)
	default:
		field.Set(reflect.MakeSlice(field.Type(), 2, 2))
	}
}

func TestHandWrittenColumnsServeDataThatIsUnreadable(t *testing.T) {
	dir := t.TempDir()
	const unreadable = "schemas:\n  - {path: a.xls, format: excel, unreadable: it is too old}\n"
	source := catalog.Source{Format: catalog.Excel, Path: filepath.Join(dir, "a.xls")}
	if table, err := loadConfig(t, dir, unreadable).Schema(source); err == nil || err.Error() != "it is too old" {
		t.Errorf("got %v, %v", table, err)
	}
	config := loadConfig(t, dir, unreadable+"  - {path: a.xls, columns: {a: text}}\n")
	if table, err := config.Schema(source); err != nil || !slices.Equal(table.Columns, []catalog.Column{text("a")}) {
		t.Errorf("got %v, %v", table, err)
	}
}
