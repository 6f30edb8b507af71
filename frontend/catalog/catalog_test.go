package catalog

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAbsentDataIsMissing(t *testing.T) {
	file := writeFile(t, filepath.Join(t.TempDir(), "a.csv"), "a\n")
	for format := range describers {
		for _, path := range []string{file + ".gone", filepath.Join(file, "below"), "file://" + file} {
			if _, err := Describe(Source{Format: format, Path: path}); !errors.Is(err, ErrMissing) {
				t.Errorf("%s %s: got %v", format, path, err)
			}
		}
	}
}

func TestOptionsKnownOnlyAtRunTime(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "a.csv"), "a,b\n1,x\n")
	for want, names := range map[string]string{
		"error": "sep delimiter header names skiprows comment quotechar quoting escapechar doublequote skipinitialspace " +
			"skip_blank_lines lineterminator encoding compression engine skipfooter dialect an_option_of_the_future",
		"unknown unknown": "decimal thousands na_values keep_default_na na_filter true_values false_values nrows on_bad_lines",
		"number unknown":  "chunksize iterator",
		"number text":     "low_memory memory_map float_precision storage_options dayfirst date_format",
	} {
		for name := range strings.FieldsSeq(names) {
			table, err := Describe(Source{Format: CSV, Path: path, Options: map[string]any{name: Unknown{}}})
			if err != nil && (want != "error" || !strings.HasPrefix(err.Error(), name+"=")) {
				t.Errorf("%s: got error %q, want %s", name, err, want)
			} else if err == nil && summary(table) != want {
				t.Errorf("%s: got %s, want %s", name, summary(table), want)
			}
		}
	}
}

func TestRowsAreEstimatedFromTheSize(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "a.csv"), "a,b\n"+strings.Repeat("1,xyz\n234,x\n", 50_000))
	table, err := Describe(Source{Format: CSV, Path: path})
	if err != nil || table.Rows < 95_000 || table.Rows > 105_000 {
		t.Errorf("got %+v, %v, want about 100000 rows", table, err)
	}
}

func TestOversizedParquetFootersAreRefused(t *testing.T) {
	for name, footer := range map[string]string{
		"two billion columns": "\x29\xfc\xff\xff\xff\xff\x07",
		"endless structs":     strings.Repeat("\x1c", 2*maxThriftItems),
		"endless lists":       strings.Repeat("\x19", 2*maxThriftItems),
	} {
		content := string(binary.LittleEndian.AppendUint32([]byte("PAR1"+footer), uint32(len(footer)))) + "PAR1"
		path := writeFile(t, filepath.Join(t.TempDir(), "a.parquet"), content)
		if _, err := Describe(Source{Format: Parquet, Path: path}); !errors.Is(err, errThriftShape) {
			t.Errorf("%s: got %.200v", name, err)
		}
	}
}

func folderContent(t *testing.T, folder string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	content := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		content[entry.Name()] = string(data)
	}
	return content
}

func TestSQLiteIsNeitherChangedNorRun(t *testing.T) {
	live := t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(live, "a.db"))
	if err == nil {
		_, err = db.Exec("PRAGMA journal_mode = WAL; CREATE TABLE t (a REAL); INSERT INTO t VALUES (1), (2)")
	}
	if err != nil {
		t.Fatal(err)
	}
	// The copy is what a writer that never closed leaves behind: the table is only in the log.
	abandoned := t.TempDir()
	for name, content := range folderContent(t, live) {
		writeFile(t, filepath.Join(abandoned, name), content)
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT a FROM t, n ORDER BY i DESC"
	for state, folder := range map[string]string{"closed": live, "abandoned": abandoned} {
		before := folderContent(t, folder)
		table, err := Describe(Source{Format: SQLite, Path: filepath.Join(folder, "a.db"), Query: endless})
		if err != nil || table.Columns[0].Name != "a" {
			t.Errorf("%s: got %+v, %v", state, table, err)
		}
		if !maps.Equal(before, folderContent(t, folder)) {
			t.Errorf("%s: the folder has changed", state)
		}
	}
}
