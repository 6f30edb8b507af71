package pandas_test

import (
	"fmt"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"magicpush/frontend/python"
	"magicpush/internal/testenv"
	"magicpush/smt"
)

// knownNames lists the words in the lists and keys of the model, which include each call that it treats specially.
func knownNames(t *testing.T) []string {
	paths := []string{"../../pipeline/functions.go", "../../pipeline/accessors.go", "../../pipeline/conversions.go",
		"../../pipeline/aggregates.go", "../../pipeline/windows.go"}
	for _, pattern := range []string{"*.go", "*/*.go", "../python/*/*.go"} {
		more, _ := filepath.Glob(pattern) // the pattern is well formed
		paths = append(paths, more...)
	}
	word, names := regexp.MustCompile(`[A-Za-z_]\w+`), map[string]bool{}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			if kind == token.STRING && !strings.HasSuffix(path, "_test.go") {
				for _, name := range word.FindAllString(text, -1) {
					names[name] = true
				}
			}
		}
	}
	// Each of these stands in a list of several words only.
	for _, name := range []string{"wide_to_long", "hexdigest", "most_common", "cummax"} {
		if !names[name] {
			t.Fatalf("the list that holds %s is not read", name)
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// place finds the lines of the product in a stack trace.
var place = regexp.MustCompile(`(frontend|pipeline|search|symexec)/([a-z]+/)*[a-z]+(_[^t]\w+)?\.go:\d+`)

// misuses gives every known call too few arguments, too many and the wrong kinds, and every operator each sort of operand.
func misuses(t *testing.T) (expressions []string) {
	receivers := []string{
		"", "pd.", "np.", "df.", "df.x.", "(+df.x).", "df.x.values.", "df.index.", "df.note.str.", "df.x.dt.",
		"df.groupby('k').", "df.groupby('k').x.", "'a'.", "[1].",
	}
	for _, name := range knownNames(t) {
		for _, receiver := range receivers {
			for _, arguments := range []string{"()", "([])", "('x')", "(df)", "(df.x)", "(lambda: 0)", "(-1, None, {})"} {
				expressions = append(expressions, receiver+name+arguments)
			}
		}
	}
	operands := strings.Fields("x (+x) x.values x.sum() x.str x.T nope index df 1 'a' None [] [1,x] (x>1) [x][0]")
	for _, operator := range []string{"+", "**", "//", "==", "!=", "<", "in", "not in", "&", "|", "and", "is", "[", "@"} {
		for _, left := range operands {
			for _, right := range operands {
				e := left + " " + operator + " " + right + map[string]string{"[": "]"}[operator]
				query := python.Quote(strings.ReplaceAll(e, "df", "@df"), '"')
				expressions = append(expressions, "df["+e+"]", "df.query("+query+")", "df.assign(y=df.eval("+query+"))",
					"df[df.x.apply(lambda x: "+e+")]")
			}
		}
	}
	return expressions
}

// Most of these scripts raise when they run, but a half-written script must not stop the tool.
func TestMisuseDoesNotCrash(t *testing.T) {
	solver := &smt.Solver{Path: testenv.Z3(t)}
	defer solver.Close()
	reported := map[string]bool{}
	for _, e := range misuses(t) {
		doc, err := python.Parse("script.py", []byte("import pandas as pd, numpy as np\ndf = pd.read_csv('d.csv')\nx = df.x\nprint("+e+")\n"))
		if err != nil {
			continue // the name is a keyword
		}
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					_, stack, _ := strings.Cut(string(debug.Stack()), "panic(")
					if where := place.FindAllString(stack, 2); !reported[fmt.Sprint(where)] {
						reported[fmt.Sprint(where)] = true
						t.Errorf("%s: %v, at %v", e, cause, where)
					}
				}
			}()
			rewriteOnce(t, doc, solver)
		}()
	}
}
