//go:build unix

package sql_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"magicpush/frontend/catalog"
	"magicpush/frontend/plan"
	"magicpush/frontend/sql"
	"magicpush/frontend/sql/source"
	"magicpush/internal/testenv"
)

type project struct {
	*testing.T
	folder      string
	environment []string
}

func newProject(t *testing.T, files string) *project {
	p := &project{t, t.TempDir(), []string{"PATH=" + os.Getenv("PATH"), "MAGICPUSH_Z3=" + testenv.Z3(t)}}
	if cache, err := os.UserCacheDir(); err == nil {
		p.environment = append(p.environment, "XDG_CACHE_HOME="+cache)
	}
	if err := txtar.Write(txtar.Parse([]byte(files)), p.folder); err != nil {
		t.Fatal(err)
	}
	return p
}

func archived(t *testing.T, name string) *project {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return newProject(t, string(data))
}

func (p *project) try(args ...string) (string, error) {
	command := exec.CommandContext(p.Context(), testenv.Binary(p), args...)
	command.Dir, command.Env = p.folder, p.environment
	out, err := command.CombinedOutput()
	return string(out), err
}

func (p *project) tool(args ...string) string {
	p.Helper()
	out, err := p.try(args...)
	if err != nil {
		p.Fatalf("%v: %v\n%s", args, err, out)
	}
	return out
}

func (p *project) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.folder, name))
	return string(data)
}

func (p *project) expect(got, want string) {
	p.Helper()
	if strings.TrimSpace(got) != strings.TrimSpace(want) {
		p.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestExampleOfTheManual(t *testing.T) {
	t.Parallel()
	manual, _ := os.ReadFile("../../docs/sql.md")
	blocks := regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	p := newProject(t, "-- orders.csv --\n"+blocks[0][2]+"-- report.sql --\n"+blocks[1][2])
	p.expect(p.tool("run", "-q", "--python", testenv.Python2(t), "report.sql"), blocks[2][2])
	if said := p.tool("explain", "report.sql"); !strings.Contains(said, "unused-columns") {
		t.Error(said)
	}
}

func TestFunctions(t *testing.T) {
	for _, flags := range []string{"--mode=central", "--mode=batch", "--engine=polars"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			p, query := archived(t, "testdata/functions.txtar"), "query.sql"
			if flags == "--mode=batch" {
				query = "plan.json"
				if err := os.WriteFile(filepath.Join(p.folder, query), []byte(p.tool("plan", "query.sql")),
					0o600); err != nil {
					t.Fatal(err)
				}
			}
			p.expect(p.tool("run", "-q", "--python", testenv.Python3(t), flags, query), p.read("expected"))
		})
	}
}

// PostgreSQL 15 gives the expected values, in the locale C.UTF-8.
func TestValuesThatAreEasilyMissed(t *testing.T) {
	t.Parallel()
	p := archived(t, "testdata/values.txtar")
	p.expect(p.tool("run", "-q", "--python", testenv.Python3(t), "query.sql"), p.read("expected"))
}

func TestCSVKeepsItsText(t *testing.T) {
	t.Parallel()
	p := newProject(t, "-- k1.csv --\na\n1\n-- k2.csv --\na\n007\n-- codes.csv --\na,b,c\n2E3,+47123,1e-05\n"+
		"-- blank.csv --\nid,,\n4,x,\n-- parted.csv --\na;b\n1;2\n"+
		"-- mac.csv --\na,b\r1,x\r2,y\r3,z\n-- late.csv --\na\n"+strings.Repeat("1\n", 20_000)+"007\n"+`-- good.sql --
copy (select * from read_csv('k?.csv')) to stdout (format csv);
copy (select a, b, c * 2 from codes) to stdout (format csv);
copy (select sum(a) from mac) to stdout (format csv);
copy (select max(a) from read_csv('late.csv', types => 'a bigint')) to stdout (format csv);
copy (select * from blank) to stdout (format csv, header);
-- parted.sql --
select * from parted;
-- late.sql --
select max(a) from late;
-- wide.sql --
select (a * 10)::numeric(3,2) from mac;
`)
	p.expect(p.tool("run", "-q", "--python", testenv.Python2(t), "good.sql"), "1\n007\n2E3,+47123,2e-05\n6\n7\n"+
		"id,column2,column3\n4,x,")
	for query, want := range map[string]string{
		"late.sql": "'007' looks like a code", "wide.sql": "field overflow", "parted.sql": "parted by ';'",
	} {
		if out, err := p.try("run", "-q", "--python", testenv.Python3(t), query); err == nil ||
			!strings.Contains(out, want) {
			t.Errorf("%s: got %s, want %s", query, out, want)
		}
	}
}

func TestAStoredNumericStaysExact(t *testing.T) {
	t.Parallel()
	p := newProject(t, `-- store.sql --
create table prices as select n, coalesce(n, 0) as m from (values (0.10::numeric(12,2)), (0.20), (null)) t (n);
-- sum.sql --
copy (select sum(n), sum(m) = 0.3 from prices) to stdout (format csv);
`)
	p.tool("run", "-q", "--python", testenv.Python3(t), "store.sql")
	p.expect(p.tool("run", "-q", "--python", testenv.Python3(t), "sum.sql"), "0.30,t")
}

func TestAFunctionThatOnlyAFilterReadsIsNotCalled(t *testing.T) {
	t.Parallel()
	p := newProject(t, `-- t.csv --
a,b
1,x
-- q.sql --
create function band(a bigint) returns text language python as 'return "high" if a is not None and a > 5 else "low"';
create function loud(b text) returns text language python as 'return b and b.upper()';
select shown from (select loud(b) as shown, band(a) as band from t) q where band = 'high';
`)
	if program := p.tool("emit", "q.sql"); strings.Contains(program, "(band_udf,") ||
		!strings.Contains(program, "call_pure(loud_udf,") {
		t.Error(program)
	}
}

func TestTypesOfPostgreSQL(t *testing.T) {
	t.Parallel()
	const id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
	finder := &source.Finder{
		Entries: map[string]source.Entry{"k": {Format: "postgresql", Location: "URL", Table: []string{"k"}}},
	}
	finder.Connect = func(string, []string) ([]catalog.DeclaredColumn, int64, error) {
		return []catalog.DeclaredColumn{{Name: "u", Type: "uuid"}, {Name: "e", Type: "enum mood"},
			{Name: "j", Type: "jsonb"}}, 1, nil
	}
	for query, want := range map[string]string{
		"select u from k where u = '" + strings.ToUpper(id) + "'":    `"` + id + `"`,
		"select u from k where u in ('" + strings.ToUpper(id) + "')": `"` + id + `"`,
		"select e from k where e = 'ok' order by e::text, u":         `"ok"`,
		"select e from k order by e":                                 "1:26: the order of the enum mood",
		"select e from k where e > 'ok'":                             "1:25: the order of the enum mood",
		"select max(e) from k":                                       "1:8: the order of the enum mood",
		"select u from k where u = e::text":                          "types uuid and text cannot be matched",
		"select * from k":                                            "has the type jsonb",
	} {
		var got []byte
		read, err := sql.Read("q.sql", []byte(query), finder)
		if err == nil {
			got, err = plan.Encode(read)
		}
		if said := fmt.Sprint(string(got), err); !strings.Contains(said, want) {
			t.Errorf("%s: got %s, want %s", query, said, want)
		}
	}
}

func TestThreeSourcesAServerAndTwoFiles(t *testing.T) {
	t.Parallel()
	p, python := archived(t, "testdata/joined.txtar"), testenv.PythonWithDrivers(t)
	sockets := testenv.StartPostgreSQL(t, p.read("users.psql"))
	var lock sync.Mutex
	var requests int
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lock.Lock()
		defer lock.Unlock()
		var request struct{ Calls [][]string }
		err := json.NewDecoder(r.Body).Decode(&request)
		if requests++; requests == 1 || err != nil || r.Header.Get("Authorization") != "Bearer hunter2" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		var replies []int
		for _, call := range request.Calls {
			asked, replies = append(asked, call[0]), append(replies, len(call[0]))
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"replies": replies})
	}))
	defer server.Close()
	p.environment = append(p.environment, "SCORE_URL="+server.URL, "SCORE_TOKEN=hunter2",
		"USERS=postgresql://postgres:hunter2@/postgres?host="+sockets)

	p.tool("run", "--python", python, "make.sql")
	said := p.tool("run", "--python", python, "query.sql")
	p.expect(p.read("lines.csv"), p.read("expected lines"))
	p.expect(p.tool("run", "-q", "--python", python, "show.sql"), p.read("expected totals"))
	if requests != 2 || len(asked) != 2 {
		t.Errorf("%d requests asked for %q; want a retry, and each name that passes the filter once", requests, asked)
	}
	if out, err := p.try("plan", "query.sql"); err == nil || !strings.Contains(out, "--connect") {
		t.Errorf("plan has connected unasked: %s", out)
	}
	for _, command := range []string{"plan", "emit", "explain"} {
		said += p.tool(command, "--connect", "query.sql")
	}
	if strings.Contains(said, "hunter2") || strings.Contains(said, sockets) {
		t.Errorf("a credential is shown or stored:\n%s", said)
	}
}

func TestErrorsNameTheirPlace(t *testing.T) {
	t.Parallel()
	finder := &source.Finder{Folder: newProject(t, "-- t.csv --\na,b\n1,x\n-- semi.csv --\na;b\n1;2,5\n"+
		"-- wide.csv --\n\xff\xfea\x00\n").folder}
	for query, want := range map[string]string{
		"select a,\n  from t":       "2:3: syntax error",
		"select 'é', c from t":      `1:13: column "c" does not exist`,
		"select * from nowhere":     `1:15: relation "nowhere" does not exist`,
		"select a + b from t":       "1:10: operator does not exist",
		"select b, count(*) from t": "1:8: column",
		"select array[a] from t":    "1:8: an array is not supported",
		"\ndelete from t":           "2:1: this statement is not supported",
		"table semi": "1:7: " + filepath.Join(finder.Folder, "semi.csv") +
			": record on line 2: wrong number of fields; the fields seem to be parted by ';'",
		"table wide": "1:7: " + filepath.Join(finder.Folder, "wide.csv") + ": the file is in UTF-16",
		"select extract(day from sum(now() - date '2024-01-01'))": "1:8: how this interval divides",

		"create view v as select 1; create view w as table v;\ncreate or replace view v as select 2": "2:1: relation v",
		"create function f() returns int return 1; create view w as select f();\n" +
			"create or replace function f() returns int return 2": "2:1: function f cannot be replaced",

		"create function f() returns int language sql\nas 'select c'; select f()": `2:12: column "c" does not exist`,

		"create function f() returns int language remote\nas 'http://me:hunter2@localhost'": "2:1: a URL with a user",
	} {
		_, err := sql.Read("q.sql", []byte(query), finder)
		if err == nil || !strings.HasPrefix(err.Error(), "q.sql:"+want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", query, err, want)
		}
	}
}

func TestACountBelowARegionNeedsNoColumnOfIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, `-- store.sql --
create table t as select * from (values (1, date '2024-01-05'), (9, null), (7, date '2024-01-02')) v (a, d);
-- count.sql --
copy (select sum(case when not exists (select from t where
    (a not between symmetric extract(day from d)::int and null::bigint) is not true) then 1 else a end) from t) to stdout (format csv);
`)
	p.tool("run", "-q", "--python", testenv.Python3(t), "store.sql")
	p.expect(p.tool("run", "-q", "--python", testenv.Python3(t), "--engine=polars", "--all-regions", "count.sql"), "17")
}
