package teeth

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"magicpush/internal/testenv"
)

// mutant is the tool's source, with the text to insert into it.
type mutant struct {
	files     *token.FileSet
	functions []function
	inserts   map[*token.File][]insert
}

// function is a declaration at the top of a file: a function, or a variable that may hold one.
type function struct {
	// name is "Type.method" for a method.
	name, folder string
	ast.Decl
}

type insert struct {
	offset int
	text   string
}

// parseTool reads every file of the module that is built into the tool.
func parseTool(t *testing.T) *mutant {
	const eachFile = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`
	m := &mutant{files: token.NewFileSet(), inserts: map[*token.File][]insert{}}
	for path := range strings.Lines(goCommand(t, "list", "-deps", "-f", eachFile, "./cmd/magicpush")) {
		if path = strings.TrimSpace(path); path != "" {
			m.parse(t, path, nil)
		}
	}
	return m
}

// parse adds a file, which it reads if source is nil.
func (m *mutant) parse(t *testing.T, path string, source any) {
	file, err := parser.ParseFile(m.files, path, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for _, decl := range file.Decls {
		m.functions = append(m.functions, function{declaredName(decl), filepath.Dir(path), decl})
	}
	m.inserts[m.files.File(file.Pos())] = nil
	m.insert(file.Name.End(), `; import switches "magicpush/internal/teeth/testdata/switches"`)
}

func declaredName(decl ast.Decl) string {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv != nil {
			return lastName(decl.Recv.List[0].Type) + "." + decl.Name.Name
		}
		return decl.Name.Name
	case *ast.GenDecl:
		if decl.Tok == token.VAR && len(decl.Specs) > 0 {
			return decl.Specs[0].(*ast.ValueSpec).Names[0].Name
		}
	}
	return ""
}

// lastName is the name in x, *x and pkg.x, or "".
func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.StarExpr:
		return lastName(e.X)
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// insert must not be given a newline, so that the compiler's line numbers are those of the real source.
func (m *mutant) insert(at token.Pos, text string) {
	file := m.files.File(at)
	m.inserts[file] = append(m.inserts[file], insert{file.Offset(at), text})
}

// wrap makes e the last argument of the call that begins with start.
func (m *mutant) wrap(e ast.Expr, start string) {
	m.insert(e.Pos(), start)
	m.insert(e.End(), ")")
}

// build returns a magicpush that leaves out what SWITCHED_OFF names.
func (m *mutant) build(t *testing.T) string {
	folder := t.TempDir()
	write := func(name string, data []byte) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
		return path
	}
	replace := map[string]string{}
	for file, inserts := range m.inserts {
		if len(inserts) == 1 {
			continue // it has only the import
		}
		text, err := os.ReadFile(file.Name())
		if err != nil {
			t.Fatal(err)
		}
		slices.SortStableFunc(inserts, func(a, b insert) int { return cmp.Compare(a.offset, b.offset) })
		for _, insert := range slices.Backward(inserts) {
			text = slices.Insert(text, insert.offset, []byte(insert.text)...)
		}
		replace[file.Name()] = write(fmt.Sprint(len(replace), "_", filepath.Base(file.Name())), text)
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		t.Fatal(err)
	}
	tool := filepath.Join(folder, "magicpush")
	goCommand(t, "build", "-trimpath", "-overlay", write("overlay.json", overlay), "-ldflags=-s -w", "-o", tool, "./cmd/magicpush")
	return tool
}

func goCommand(t *testing.T, args ...string) string {
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir, command.Stderr = testenv.Root(), &complaints
	out, err := command.Output()
	if err != nil {
		t.Fatalf("go %s of the mutant: %v\n%s", args[0], err, &complaints)
	}
	return string(out)
}
