// Package lsp is the language server: the findings of check, and the reasons of explain, on unsaved text.
package lsp

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"magicpush/internal/session"
	"magicpush/smt"
)

const name = "magicpush"

// server handles notifications in their order, on the goroutine that reads them. Only searches run beside it.
type server struct {
	protocol.UnimplementedServer
	// running ends with the server.
	running context.Context
	client  protocol.Client
	version string
	options session.Options
	folders []string
	buffers map[uri.URI]*buffer

	// searching lets one search run at a time, so that all share a solver and the proofs that it remembers.
	searching sync.Mutex
	solver    *smt.Solver

	isShutDown bool
	exited     chan error
}

// Serve answers one editor until it says exit or hangs up.
func Serve(ctx context.Context, editor io.ReadWriteCloser, version string, options session.Options) error {
	ctx, cancel := context.WithCancel(ctx)
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(editor), jsonrpc2.WithCodec(codec{}))
	s := &server{
		running: ctx, client: protocol.ClientDispatcher(conn), version: version, options: options,
		buffers: map[uri.URI]*buffer{}, solver: &smt.Solver{}, exited: make(chan error, 1),
	}
	defer func() {
		cancel()
		s.searching.Lock()
		s.solver.Close()
	}()
	// Not protocol.NewServer, which would handle an edit and the request after it in any order.
	handle := protocol.CancelHandler(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler))
	conn.Go(ctx, func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		// The library reuses a request's context once it is answered, and panics if one derived from it still waits.
		return handle(context.WithoutCancel(ctx), request)
	})
	select {
	case err := <-s.exited:
		return err
	case <-conn.Done():
		return conn.Err()
	}
}

// codec is the JSON of the protocol's union types.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	folders, _ := params.WorkspaceFolders.Get()
	for _, folder := range folders {
		if folder.URI.IsFile() {
			s.folders = append(s.folders, folder.URI.FsPath())
		}
	}
	// Data is also sought from the working directory, which some editors leave where they were started.
	if len(s.folders) > 0 {
		_ = os.Chdir(s.folders[0]) // a folder that is gone holds no data
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: name, Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: protocol.Boolean(true),
			},
			HoverProvider: protocol.Boolean(true),
			CodeActionProvider: &protocol.CodeActionOptions{
				CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, rewriteKind},
			},
		},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.isShutDown = true
	return nil
}

func (s *server) Exit(context.Context) error {
	var err error
	if !s.isShutDown {
		err = errors.New("the editor said exit without shutdown")
	}
	select {
	case s.exited <- err:
	default:
	}
	return nil
}

// fromDisk gives options that remember nothing of the data, the settings and the other modules.
func (s *server) fromDisk() session.Options {
	options := s.options
	options.Workspace = session.NewWorkspace()
	for _, folder := range s.folders {
		options.Workspace.Include(folder)
	}
	return options
}

// search runs work with the solver, and stops it when ctx ends.
func (s *server) search(ctx context.Context, work func(*smt.Solver) error) error {
	s.searching.Lock()
	defer s.searching.Unlock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.solver.Cancel = ctx.Done()
	err := work(s.solver)
	// A solver gives up for good, and the user may yet install Z3 or change the code that was too hard.
	if s.solver.Failure() != nil || errors.Is(err, smt.ErrNoZ3) {
		s.solver.Close()
		s.solver = &smt.Solver{}
	}
	return errors.Join(ctx.Err(), err)
}

// answer runs the search for a request beside later messages, and stops it when the buffer changes.
func (s *server) answer(ctx context.Context, b *buffer, work func(*smt.Solver) error) error {
	jsonrpc2.Async(ctx)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(b.current, cancel)()
	err := s.search(ctx, work)
	switch {
	case b.current.Err() != nil:
		return protocol.ErrContentModified
	case ctx.Err() != nil:
		return protocol.ErrRequestCancelled
	case isSyntaxError(err):
		return nil
	}
	return err
}
