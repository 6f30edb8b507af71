package pandas_test

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pandas"
	"magicpush/frontend/python"
	"magicpush/internal/testenv"
	"magicpush/pipeline"
	"magicpush/search"
	"magicpush/smt"
)

// oneFile knows the columns of d.csv and nothing else, so that no input can make a test open a file.
type oneFile struct{}

func (oneFile) Describe(source catalog.Source) (*catalog.Table, error) {
	if source.Path != "d.csv" {
		return nil, nil
	}
	return &catalog.Table{Columns: []catalog.Column{
		{Name: "k", Kind: pipeline.Number}, {Name: "x", Kind: pipeline.Number}, {Name: "unit price", Kind: pipeline.Number},
		{Name: "note", Kind: pipeline.Text}, {Name: "flag", Kind: pipeline.Bool},
	}}, nil
}

func (oneFile) Module(string) *python.Document                  { return nil }
func (oneFile) Parameter(string, string) (*catalog.Table, bool) { return nil, false }

func newSolver(f *testing.F) *smt.Solver {
	solver := &smt.Solver{Path: testenv.Z3(f)}
	f.Cleanup(solver.Close)
	return solver
}

// rewriteOnce demands that a script's changes can be written, and that the result parses.
func rewriteOnce(t *testing.T, doc *python.Document, solver *smt.Solver) *python.Document {
	analysis := pandas.Analyze(doc, pandas.Options{Surroundings: oneFile{}, Path: "/script.py"})
	if refusal := analysis.Refusal; refusal != nil {
		if refusal.Pos.Line < 1 || refusal.Text == "" {
			t.Fatalf("a refusal without a place or a cause: %+v", refusal)
		}
		return doc
	}
	for range analysis.Plan.Size + 1 {
		result, err := search.Optimize(analysis.Plan, solver, search.Options{})
		if err != nil {
			t.Fatal(err)
		}
		edits, refused := analysis.Edits(result.Plan)
		if refused != nil {
			for _, n := range refused {
				n.Frozen = true
			}
			continue
		}
		output, err := doc.Apply(edits)
		if err != nil {
			t.Fatal(err)
		}
		rewritten, err := python.Parse(doc.Name, output)
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return rewritten
	}
	t.Fatal("the changes cannot be written, however many steps are frozen")
	return nil
}

func FuzzRewrite(f *testing.F) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(), "testdata", "cases", "*", "*.txtar")) // the pattern is well formed
	if len(paths) == 0 {
		f.Fatal("no cases to start from")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			if file.Name == "script.py" {
				f.Add(string(file.Data))
			}
		}
	}
	solver := newSolver(f)
	f.Fuzz(func(t *testing.T, source string) {
		if doc, err := python.Parse("script.py", []byte(source)); err == nil {
			rewriteOnce(t, doc, solver)
		}
	})
}

func FuzzQuery(f *testing.F) {
	for _, query := range []string{
		"x > 1", "1 < x <= 5 & k != 2 | ~flag", "`unit price` * 2 >= @limit", "note == 'a&b' or note in ['@c', \"`\"]",
		"k not in @keys and not flag", "note.str.startswith('a')", "x.isna() | x.between(1, 2)", "index > 0", "k == [1, 2]",
		"x ** 2 // 3 % 4 > -inf", "x > x.mean()", "x > @keys[0]", "y = x + 1", "`", "@", "x >\n1", "größe > 1e400", "+x in [1]",
	} {
		f.Add(query)
	}
	solver := newSolver(f)
	f.Fuzz(func(t *testing.T, query string) {
		if !utf8.ValidString(query) {
			return
		}
		const output = `df[["loud"]].to_csv("out.csv", index=False)` + "\n"
		doc, err := python.Parse("script.py", []byte(`import pandas as pd
limit, keys = 3, [1, 2]
df = pd.read_csv("d.csv")
df["loud"] = df["note"].str.upper()
df = df.query(`+python.Quote(query, '"')+")\n"+output))
		if err != nil {
			t.Fatal(err)
		}
		// Whatever the query holds stays text: it brings no statement but a filter and its guard.
		rewritten := rewriteOnce(t, doc, solver)
		for _, statement := range rewritten.Module.Body[1 : len(rewritten.Module.Body)-1] {
			switch statement.(type) {
			case *python.Assign, *python.If:
			default:
				t.Fatalf("a stray statement:\n%s", rewritten.Text)
			}
		}
		if !strings.HasSuffix(rewritten.Text, output) {
			t.Fatalf("the output is gone:\n%s", rewritten.Text)
		}
	})
}
