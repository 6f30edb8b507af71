package lsp

import (
	"context"
	"errors"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"magicpush/frontend/python"
	"magicpush/internal/report"
	"magicpush/internal/session"
	"magicpush/smt"
)

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	document := params.TextDocument
	// A notebook's cell has a scheme of its own, and says nothing without the other cells.
	if path := document.URI.FsPath(); document.URI.IsFile() && !session.IsNotebook(path) {
		s.update(&buffer{uri: document.URI, path: path, version: document.Version, text: document.Text, options: s.fromDisk()})
	}
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	b := s.buffers[params.TextDocument.URI]
	for _, change := range params.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok && b != nil {
			s.update(&buffer{uri: b.uri, path: b.path, version: params.TextDocument.Version, text: whole.Text, options: b.options})
		}
	}
	return nil
}

// DidSave checks every buffer again, since any may import the file or be imported by it.
func (s *server) DidSave(_ context.Context, _ *protocol.DidSaveTextDocumentParams) error {
	options := s.fromDisk()
	for _, b := range s.buffers {
		s.update(&buffer{uri: b.uri, path: b.path, version: b.version, text: b.text, options: options})
	}
	return nil
}

func (s *server) DidClose(ctx context.Context, params *protocol.DidCloseTextDocumentParams) error {
	address := params.TextDocument.URI
	s.outdate(address)
	delete(s.buffers, address)
	// In its turn, so that it follows a search that is about to publish.
	return s.search(ctx, func(*smt.Solver) error {
		return s.client.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{URI: address, Diagnostics: []protocol.Diagnostic{}})
	})
}

func (s *server) outdate(address uri.URI) {
	if old := s.buffers[address]; old != nil {
		old.outdate()
	}
}

// update cancels the search on the buffer's older text, and starts one on the new.
func (s *server) update(b *buffer) {
	s.outdate(b.uri)
	b.current, b.outdate = context.WithCancel(s.running)
	s.buffers[b.uri] = b
	go func() {
		// What fails is in the diagnostics, unless it is the connection.
		_ = s.search(b.current, func(solver *smt.Solver) error {
			diagnostics, err := b.diagnose(solver)
			if b.current.Err() != nil {
				return nil
			}
			published := &protocol.PublishDiagnosticsParams{URI: b.uri, Version: protocol.NewOptional(b.version), Diagnostics: diagnostics}
			return errors.Join(err, s.client.PublishDiagnostics(s.running, published))
		})
	}()
}

// diagnose shows what stops the check on the first line. A syntax error is for the Python server to show.
func (b *buffer) diagnose(solver *smt.Solver) ([]protocol.Diagnostic, error) {
	diagnostics := []protocol.Diagnostic{}
	file, err := b.inspect(b.options, solver)
	if isSyntaxError(err) {
		return diagnostics, nil
	} else if err != nil {
		return append(diagnostics, protocol.Diagnostic{
			Severity: protocol.DiagnosticSeverityError, Source: protocol.NewOptional(name), Message: protocol.String(err.Error()),
		}), err
	}
	b.findings, b.isDiagnosed = file.Findings, true
	for _, finding := range file.Findings {
		diagnostics = append(diagnostics, b.diagnostic(file, finding))
	}
	return diagnostics, nil
}

// inspect finds nothing in a file that magicpush.yaml excludes.
func (b *buffer) inspect(options session.Options, solver *smt.Solver) (*report.File, error) {
	if options.Workspace.Excludes(b.path) {
		return &report.File{}, nil
	}
	data, err := b.data()
	if err != nil {
		return nil, err
	}
	return report.Inspect(b.path, data, options, solver)
}

var severities = map[report.Impact]protocol.DiagnosticSeverity{
	report.High:   protocol.DiagnosticSeverityWarning,
	report.Low:    protocol.DiagnosticSeverityInformation,
	report.Advice: protocol.DiagnosticSeverityHint,
}

func (b *buffer) diagnostic(file *report.File, finding report.Diagnostic) protocol.Diagnostic {
	return protocol.Diagnostic{
		Range: b.locate(file.Doc(), finding.Location), Severity: severities[finding.Impact],
		Code: protocol.String(finding.Code), Source: protocol.NewOptional(name), Message: protocol.String(finding.Described()),
	}
}

func isSyntaxError(err error) bool {
	_, is := errors.AsType[*python.SyntaxError](err)
	return is
}
