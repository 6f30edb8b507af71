package catalog

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"magicpush/internal/testenv"
	"magicpush/pipeline"
)

var randomCases = flag.Int("random", 400, "how many random CSV files to compare with pandas")

// pandasCase is a reader call, the answer we want, and what pandas loaded unless it raised.
type pandasCase struct {
	Name   string
	Source Source
	Want   string
	Loaded *struct {
		Columns, Index []loadedColumn
		RangeName      string
		// Misprunes is set when usecols changes the column that it keeps.
		Misprunes bool
	}
}

type loadedColumn struct {
	Name, Kind, Dtype, Zone, Element string
	Numbered, Nulls                  bool
}

func TestDescribeAgreesWithPandas(t *testing.T) {
	for version, python := range map[string]string{"pandas2": testenv.Python2(t), "pandas3": testenv.Python3(t)} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			cases := pandasCases(t, python)
			readable, described := 0, 0
			for _, c := range cases {
				table, err := Describe(c.Source)
				for _, mistake := range c.mistakes(table, err) {
					t.Errorf("%s, %s: %s", c.Source.Format, c.Name, mistake)
				}
				if c.Want == "" && c.Loaded != nil {
					readable++
					if err == nil {
						described++
					}
				}
			}
			t.Logf("described %d of the %d random files that pandas reads", described, readable)
			if described < readable*8/10 {
				t.Error("too many random files are refused")
			}
			t.Run("damaged", func(t *testing.T) { checkDamagedCopies(t, cases) })
		})
	}
}

func pandasCases(t *testing.T, python string) []pandasCase {
	command := exec.Command(python, "-B", "testdata/catalog_cases.py", t.TempDir(), strconv.Itoa(*randomCases))
	var complaints bytes.Buffer
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &complaints)
	}
	var cases []pandasCase
	if err := json.Unmarshal(output, &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		withInts(c.Source.Options)
	}
	return cases
}

// withInts undoes JSON's floats. No case has a fractional option.
func withInts(value any) any {
	switch value := value.(type) {
	case float64:
		return int64(value)
	case []any:
		for i := range value {
			value[i] = withInts(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = withInts(value[key])
		}
	}
	return value
}

// summary lists the kinds, marked ! if required, ~ if drifting and / if a partition key, then the table's traits.
func summary(table *Table) string {
	var words []string
	when := func(set bool, text string) string {
		if set {
			return text
		}
		return ""
	}
	for _, c := range table.Columns {
		words = append(words, c.Kind.String()+when(c.Required, "!")+when(c.Drifts, "~")+when(c.Partition, "/"))
	}
	for _, level := range table.Index {
		words = append(words, "index"+when(level.Field != "", ":"+level.Field))
	}
	return strings.Join(words, " ") + when(table.Irregular != "", " irregular") + when(table.Strict, " strict")
}

func (c pandasCase) mistakes(table *Table, err error) []string {
	if cause, refused := strings.CutPrefix(c.Want, "error: "); refused || err != nil {
		if c.Want == "" || refused && err != nil && strings.Contains(err.Error(), cause) {
			return nil
		}
		return []string{fmt.Sprintf("got error %v, want %s", err, c.Want)}
	}
	var found []string
	if got := summary(table); c.Want != "" && got != c.Want {
		found = append(found, fmt.Sprintf("got %s, want %s", got, c.Want))
	}
	if c.Loaded == nil {
		return found
	}
	if !slices.EqualFunc(table.Columns, c.Loaded.Columns, isTrueOf) {
		found = append(found, fmt.Sprintf("got columns %+v, pandas has %+v", table.Columns, c.Loaded.Columns))
	}
	if c.Loaded.Misprunes && table.Irregular == "" {
		found = append(found, "usecols misreads the file, yet it is not irregular")
	}
	// Of an irregular file, pandas may make any number of index levels, or a range.
	if table.Irregular == "" && !slices.EqualFunc(table.Index, c.Loaded.Index, isTrueOf) || table.RangeName != c.Loaded.RangeName {
		found = append(found, fmt.Sprintf("got index %+v %q, pandas has %+v %q", table.Index, table.RangeName, c.Loaded.Index, c.Loaded.RangeName))
	}
	return found
}

func isTrueOf(claim Column, loaded loadedColumn) bool {
	switch {
	case claim.Name != loaded.Name || claim.Numbered != loaded.Numbered || claim.Required && loaded.Nulls:
		return false
	case claim.Kind == pipeline.Unknown || claim.Drifts && loaded.Nulls:
		return true
	case claim.Kind == pipeline.Number:
		return loaded.Kind == "int" || loaded.Kind == "float"
	}
	return claim.Kind.String() == loaded.Kind && claim.Zone == loaded.Zone && claim.Element.String() == loaded.Element &&
		(claim.Dtype == "" || claim.Dtype == loaded.Dtype)
}

// checkDamagedCopies cuts and garbles one file of each type. Surviving a garbled file is the test:
// a panic, or an allocation of the size that the file claims, ends the process.
func checkDamagedCopies(t *testing.T, cases []pandasCase) {
	tried, folder := map[string]bool{"": true, ".csv": true}, t.TempDir()
	for _, c := range cases {
		source, extension := c.Source, filepath.Ext(c.Source.Path)
		if tried[extension] {
			continue
		}
		tried[extension] = true
		intact, err := os.ReadFile(source.Path)
		if err != nil {
			t.Fatal(err)
		}
		source.Path = filepath.Join(folder, "damaged"+extension)
		writeFile(t, source.Path, string(intact[:len(intact)/8]))
		if table, err := Describe(source); err == nil {
			t.Errorf("a cut %s file gives %s", extension, summary(table))
		}
		for at := 0; at < len(intact); at += len(intact)/150 + 1 {
			garbled := slices.Clone(intact)
			copy(garbled[at:], "\xfc\xff\xff\xff\x07")
			writeFile(t, source.Path, string(garbled))
			if table, err := Describe(source); (table == nil) == (err == nil) {
				t.Errorf("a %s file garbled at %d gives %v and %v", extension, at, table, err)
			}
		}
	}
}
