package lsp

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"magicpush/internal/session"
	"magicpush/internal/testenv"
)

const script = `import pandas as pd

orders = pd.read_csv("orders.csv")
customers = pd.read_csv("customers.csv")
sales = orders.merge(customers, on="customer")
sales = sales[sales["größe"] > 250]
sales.to_csv("out.csv", index=False)
`

// project makes a folder with the data, and a script that has no finding as it is saved.
func project(t *testing.T) (path string) {
	folder := t.TempDir()
	t.Setenv("MAGICPUSH_Z3", testenv.Z3(t))
	for name, text := range map[string]string{
		"orders.csv": "customer,größe\n1,300\n", "customers.csv": "customer,region\n1,EU\n", "a b.py": "import pandas as pd\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, "a b.py")
}

type editor struct {
	protocol.Server
	document  protocol.TextDocumentIdentifier
	published chan *protocol.PublishDiagnosticsParams
}

type listener struct {
	protocol.UnimplementedClient
	published chan *protocol.PublishDiagnosticsParams
}

func (l listener) PublishDiagnostics(_ context.Context, params *protocol.PublishDiagnosticsParams) error {
	l.published <- params
	return nil
}

func open(t *testing.T, path, text string) *editor {
	ours, theirs := net.Pipe()
	e := &editor{document: protocol.TextDocumentIdentifier{URI: uri.File(path)}, published: make(chan *protocol.PublishDiagnosticsParams, 100)}
	served := make(chan error)
	go func() { served <- Serve(context.Background(), theirs, "test", session.Options{}) }()
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(ours), jsonrpc2.WithCodec(codec{}))
	conn.Go(context.Background(), protocol.ClientHandler(listener{published: e.published}, jsonrpc2.MethodNotFoundHandler))
	e.Server = protocol.ServerDispatcher(conn)
	t.Cleanup(func() {
		for _, err := range []error{e.Shutdown(context.Background()), e.Exit(context.Background()), <-served} {
			must(t, err)
		}
	})
	_, err := e.Initialize(t.Context(), &protocol.InitializeParams{})
	must(t, err)
	must(t, e.DidOpen(t.Context(), &protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{URI: e.document.URI, Text: text}}))
	return e
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (e *editor) replace(t *testing.T, version int32, text string) {
	must(t, e.DidChange(t.Context(), &protocol.DidChangeTextDocumentParams{
		TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: e.document, Version: version},
		ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}},
	}))
}

// next describes the next diagnostics.
func (e *editor) next() string {
	params := <-e.published
	version, _ := params.Version.Get()
	shown := fmt.Sprint("version ", version)
	for _, d := range params.Diagnostics {
		shown += fmt.Sprintf("; %v on %d: %v", d.Code, d.Range.Start.Line+1, d.Message)
	}
	return shown
}

func wantMatch(t *testing.T, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("got %q, want %s", got, pattern)
	}
}

func TestDiagnosticsFollowTheBuffer(t *testing.T) {
	path := project(t)
	e := open(t, path, script)
	wantMatch(t, e.next(), `^version 0; late-filter on 6`)
	e.replace(t, 1, script+"sales[")
	wantMatch(t, e.next(), `^version 1$`)
	e.replace(t, 2, "# coding: latin-1\r\n"+strings.ReplaceAll(script, "\n", "\r\n"))
	wantMatch(t, e.next(), `^version 2; late-filter on 7`)

	must(t, os.WriteFile(filepath.Join(filepath.Dir(path), "magicpush.yaml"), []byte("exclude:\n\t- x\n"), 0o666))
	must(t, e.DidSave(t.Context(), &protocol.DidSaveTextDocumentParams{TextDocument: e.document}))
	wantMatch(t, e.next(), `magicpush.yaml:2: .*<tab>- x`)
	must(t, os.WriteFile(filepath.Join(filepath.Dir(path), "magicpush.yaml"), []byte("exclude: ['a *']\n"), 0o666))
	must(t, e.DidSave(t.Context(), &protocol.DidSaveTextDocumentParams{TextDocument: e.document}))
	wantMatch(t, e.next(), `^version 2$`)
}

func TestKeystrokeCancelsTheOldSearch(t *testing.T) {
	path := project(t)
	// This solver tells when the first search has reached it, and holds that search until the test has typed.
	gate := filepath.Join(t.TempDir(), "gate")
	shell := exec.CommandContext(t.Context(), "sh", "-c", `mkfifo "$0" && printf '#!/bin/sh\ncat "%s" >/dev/null\ntee "%s.log" | "%s" "$@"\n' "$0" "$0" "$MAGICPUSH_Z3" > "$0.sh" && chmod +x "$0.sh"`, gate)
	must(t, shell.Run())
	t.Setenv("MAGICPUSH_Z3", gate+".sh")
	var filters strings.Builder
	for i := range 30 {
		fmt.Fprintf(&filters, "sales = sales.merge(customers[['customer']], on='customer', how='left')\nsales = sales[sales['größe'] != %d]\n", i)
	}
	e := open(t, path, strings.Replace(script, "sales.to_csv", filters.String()+"sales.to_csv", 1))
	held, err := os.OpenFile(gate, os.O_WRONLY, 0)
	must(t, err)
	e.replace(t, 1, "import pandas\n")
	_, err = e.Hover(t.Context(), &protocol.HoverParams{}) // answered once the edit has been taken in
	must(t, err)
	must(t, held.Close())
	wantMatch(t, e.next(), `^version 1$`)
	log, err := os.ReadFile(gate + ".log")
	if claims := strings.Count(string(log), ":rlimit 0"); err != nil || claims > 1 {
		t.Errorf("the old search went on to %d claims: %v", claims, err)
	}
}

func TestHoverGivesTheReason(t *testing.T) {
	e := open(t, project(t), strings.Replace(script, `sales.to_csv("out.csv", index=False)`, "print(sales)", 1))
	params := &protocol.HoverParams{}
	params.TextDocument, params.Position.Line = e.document, 5
	hover, err := e.Hover(t.Context(), params)
	if err != nil || hover == nil {
		t.Fatal(hover, err)
	}
	wantMatch(t, hover.Contents.(*protocol.MarkupContent).Value, `(?s)why: .*row labels.*hint: .*--allow labels`)
	params.Position.Line = 0
	if hover, err := e.Hover(t.Context(), params); err != nil || hover != nil && hover.Contents != nil {
		t.Error(hover, err)
	}
}

func TestFixKnowsOfANewImporter(t *testing.T) {
	path := filepath.Join(filepath.Dir(project(t)), "etl.py")
	e := open(t, path, script)
	wantMatch(t, e.next(), `late-filter`)
	filtersOrders := func() (found bool) {
		line := protocol.Position{Line: 5}
		actions, err := e.CodeAction(t.Context(), &protocol.CodeActionParams{TextDocument: e.document, Range: protocol.Range{Start: line, End: line}})
		must(t, err)
		for _, action := range actions {
			for _, edit := range action.(*protocol.CodeAction).Edit.Changes[e.document.URI] {
				found = found || strings.Contains(edit.NewText, "orders = orders[")
			}
		}
		return found
	}
	if !filtersOrders() {
		t.Error("no fix filters orders")
	}
	must(t, os.WriteFile(filepath.Join(filepath.Dir(path), "other.py"), []byte("from etl import orders\nprint(orders)\n"), 0o666))
	if filtersOrders() {
		t.Error("a fix drops rows that other.py prints")
	}
}

// TestNeovim uses the set-up that docs/editors.md gives.
func TestNeovim(t *testing.T) {
	path := project(t)
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "editors.md"))
	must(t, err)
	home := t.TempDir()
	setUp := filepath.Join(home, "init.lua")
	must(t, os.WriteFile(setUp, regexp.MustCompile("(?s)```lua\n(.*?)```").FindSubmatch(page)[1], 0o666))
	steps, err := filepath.Abs("testdata/session.lua")
	must(t, err)
	neovim := exec.CommandContext(t.Context(), testenv.Neovim(t), "--headless", "-n", "-i", "NONE", "-u", setUp, path, "-c", "luafile "+steps)
	neovim.Env = append(os.Environ(), "HOME="+home, "TYPED="+script,
		"PATH="+filepath.Dir(testenv.Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	shown, err := neovim.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, shown)
	}
	wantMatch(t, string(shown), `finding: late-filter on line 6`)
	wantMatch(t, string(shown), `ignored: # magicpush: ignore\[late-filter\]`)
	saved, err := os.ReadFile(path)
	must(t, err)
	wantMatch(t, string(saved), `(?s)orders\[orders\["größe"\] > 250\].*on="customer"\)\nsales.to_csv`)
}
