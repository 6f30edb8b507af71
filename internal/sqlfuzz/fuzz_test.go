//go:build unix

package sqlfuzz

import (
	"cmp"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"magicpush/frontend/catalog"
	"magicpush/frontend/plan"
	"magicpush/frontend/sql"
	"magicpush/frontend/sql/source"
	"magicpush/frontend/sql/syntax"
	"magicpush/internal/emit"
	"magicpush/internal/engine"
	"magicpush/internal/session"
	"magicpush/internal/testenv"
	"magicpush/pipeline"
	"magicpush/search"
	"magicpush/smt"
)

var (
	queries = flag.Int("queries", 200, "how many queries to compare")
	first   = flag.Uint64("seed", 0, "the seed of the first query")
	onDask  = flag.Uint64("dask", 75, "run one in so many queries on Dask")
	keep    = flag.String("keep", "", "a folder in which to leave the tables and programs")
)

// Queries whose seeds are in one round have the same tables, and one start of psql and of Python.
const round = 1000

func TestQueriesGiveWhatPostgreSQLGives(t *testing.T) {
	f := &fuzzer{T: t, sockets: testenv.StartPostgreSQL(t), solver: &smt.Solver{}, tally: map[string]int{}}
	f.spent = map[string]time.Duration{}
	t.Setenv("MAGICPUSH_Z3", testenv.Z3(t))
	defer f.solver.Close()
	for seed, end := *first, *first+uint64(*queries); seed < end; seed = (seed/round + 1) * round {
		f.folder = cmp.Or(*keep, t.TempDir())
		f.compare(seed, min(end, (seed/round+1)*round))
	}
	t.Log(f.tally, f.spent)
	if f.tally["refused"]*20 > *queries || f.tally["invalid"]*10 > *queries {
		t.Error("too few queries were compared")
	}
}

type fuzzer struct {
	*testing.T
	sockets, folder string
	solver          *smt.Solver
	tally           map[string]int
	spent           map[string]time.Duration
}

func (f *fuzzer) write(name, text string) {
	if err := os.WriteFile(filepath.Join(f.folder, name), []byte(text), 0o600); err != nil {
		f.Fatal(err)
	}
}

func (f *fuzzer) read(name string) (string, bool) {
	data, err := os.ReadFile(filepath.Join(f.folder, name))
	return string(data), err == nil
}

func (f *fuzzer) run(program string, args ...string) string {
	command := exec.CommandContext(f.Context(), program, args...)
	command.Dir, command.Env = f.folder, []string{"PATH=" + os.Getenv("PATH"), "OMP_NUM_THREADS=1",
		"POLARS_MAX_THREADS=1",
		"PGCLIENTENCODING=UTF8"}
	out, err := command.CombinedOutput()
	f.spent[filepath.Base(program)] += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	if err != nil {
		f.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

func (f *fuzzer) python(python string, names ...string) string {
	return f.run(python, append([]string{filepath.Join(testenv.Root(), "internal/sqlfuzz/testdata/worker.py")},
		names...)...)
}

// tables writes the tables of a round, and returns the statements that give them to PostgreSQL.
func (f *fuzzer) tables(seed uint64) (script string, finder *source.Finder) {
	var declared, listed []string
	entry := source.Entry{Location: filepath.Join(f.folder, "t3.csv"), Null: "NULL"}
	for _, c := range stored {
		declared = append(declared, c.name+" "+typeNames[c.kind])
		listed = append(listed, fmt.Sprintf("%s: %q", c.name, typeNames[c.kind]))
		entry.Columns = append(entry.Columns, catalog.DeclaredColumn{Name: c.name, Type: typeNames[c.kind]})
	}
	script = "set client_min_messages = error; drop schema public cascade; create schema public;\n" + functions
	for i, rows := range []int{0, 11, 7, 5} {
		f.write(fmt.Sprintf("t%d.csv", i), contents(seed/round, rows))
		script += fmt.Sprintf("create table t%d (%s);\n"+
			"\\copy t%[1]d from t%[1]d.csv (format csv, header, null 'NULL')\n",
			i, strings.Join(declared, ", "))
	}
	f.write("magicpush.yaml", `tables: {t3: {path: t3.csv, "null": "NULL", columns: {`+strings.Join(listed, ", ")+"}}}")
	f.python(testenv.Python3(f), "t0.csv", "t1.csv", "t2.csv")
	return script, &source.Finder{Folder: f.folder, Entries: map[string]source.Entry{"t3": entry}}
}

func (f *fuzzer) compare(from, to uint64) {
	script, finder := f.tables(from)
	programs := map[string][]string{}
	faults := map[uint64]error{}
	for seed := from; seed < to; seed++ {
		query, _ := statement(seed)
		script += fmt.Sprintf("copy (%s) to stdout (format csv, header, null 'NULL') \\g %d.want\n"+
			"\\if :ERROR\n\\o %[2]d.invalid\n\\qecho :LAST_ERROR_MESSAGE\n\\o\n\\endif\n", query, seed)
		program, err := f.translate(seed, query, finder)
		if faults[seed] = err; err == nil {
			python := testenv.Python3(f)
			if seed%4 == 3 && seed%*onDask != 0 {
				python = testenv.Python2(f)
			}
			f.write(fmt.Sprint(seed, ".py"), program)
			programs[python] = append(programs[python], fmt.Sprint(seed, ".py"))
		}
	}
	f.write("script.psql", script)
	f.run(filepath.Join(testenv.PostgreSQL(f), "psql"), "-Xq", "-h", f.sockets, "-U", "postgres", "-f", "script.psql")
	for python, names := range programs {
		if said := f.python(python, names...); said != "" {
			f.Log(said)
		}
	}
	for seed := from; seed < to; seed++ {
		f.tally[f.judge(seed, faults[seed])]++
	}
}

// translate optimizes a query, some of them by way of JSON, and writes its program.
func (f *fuzzer) translate(seed uint64, query string, finder *source.Finder) (program string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	text := fmt.Sprintf("%scopy (%s) to '%s/%d.got' (format csv, header, null 'NULL')", functions, query, f.folder,
		seed)
	f.write(fmt.Sprint(seed, ".sql"), text)
	if seed%4 == 1 && seed%*onDask != 0 {
		options := session.Options{Engine: "polars", AllRegions: true}
		loaded, err := engine.Load(filepath.Join(f.folder, "query.sql"), []byte(text), options)
		if err != nil {
			return "", err
		}
		return loaded.Program(loaded.Central, f.solver)
	}
	written, err := sql.Read("query.sql", []byte(text), finder)
	if err == nil && seed%3 == 0 {
		var encoded []byte
		if encoded, err = plan.Encode(written); err == nil {
			written, err = plan.Decode("plan.json", encoded)
		}
	}
	if err != nil {
		return "", err
	}
	result, err := search.Optimize(written, f.solver, search.Options{Allow: []pipeline.Property{pipeline.Rounding}})
	if err != nil {
		return "", err
	}
	if seed%*onDask == 0 {
		return emit.Dask(result.Plan)
	}
	return emit.Pandas(result.Plan)
}

func (f *fuzzer) judge(seed uint64, fault error) string {
	query, ordered := statement(seed)
	want, _ := f.read(fmt.Sprint(seed, ".want"))
	got, _ := f.read(fmt.Sprint(seed, ".got"))
	if _, invalid := f.read(fmt.Sprint(seed, ".invalid")); invalid {
		return "invalid" // such as a division by zero, which hangs on the order of work
	}
	if _, refused := errors.AsType[*syntax.Error](fault); refused {
		f.Logf("seed %d is refused: %v", seed, fault)
		return "refused"
	}
	if raised, ok := f.read(fmt.Sprint(seed, ".error")); ok {
		fault = errors.New(raised)
	}
	if fault == nil && !slices.EqualFunc(rowsOf(want, ordered), rowsOf(got, ordered), sameRow) {
		fault = fmt.Errorf("PostgreSQL gives %.300q\nand we give      %.300q", rowsOf(want, ordered),
			rowsOf(got, ordered))
	}
	if fault != nil {
		f.Errorf("seed %d: %s\n%.1500s", seed, query, fault)
		return "wrong"
	}
	if len(rowsOf(want, true)) == 1 {
		return "equal, no rows"
	}
	return "equal"
}

// rowsOf reads CSV, and spells equal numbers alike.
func rowsOf(text string, ordered bool) [][]string {
	// A mark before each line keeps those that are empty.
	rows, _ := csv.NewReader(strings.NewReader(strings.TrimSuffix(strings.ReplaceAll("\n"+text, "\n", "\n.,"),
		".,"))).ReadAll()
	for _, row := range rows {
		for i, cell := range row {
			if number, err := strconv.ParseFloat(cell, 64); err == nil && len(cell) < 30 &&
				strings.TrimSpace(cell) == cell {
				row[i] = strconv.FormatFloat(number+0, 'g', -1, 64)
			}
		}
	}
	if !ordered && len(rows) > 0 {
		slices.SortFunc(rows[1:], slices.Compare)
	}
	return rows
}

func sameRow(a, b []string) bool {
	return slices.EqualFunc(a, b, func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return a == b || errX == nil && errY == nil && math.Abs(x-y) <= 1e-12*max(1, math.Abs(x))
	})
}
