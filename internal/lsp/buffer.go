package lsp

import (
	"context"
	"strings"
	"unicode/utf16"

	"github.com/aymanbagabas/go-udiff"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"magicpush/frontend/python"
	"magicpush/internal/explain"
	"magicpush/internal/report"
	"magicpush/internal/session"
)

// buffer is one version of a script's text in the editor.
type buffer struct {
	uri     uri.URI
	path    string
	version int32
	text    string
	// current ends when a newer version comes, or the buffer is closed.
	current context.Context
	outdate context.CancelFunc
	// options remember what was read from disk, from one keystroke to the next.
	options session.Options
	// Only a search touches the rest.
	isDiagnosed bool
	findings    []report.Diagnostic
	explained   *explain.Explanation
}

// data is the file as it would be saved.
func (b *buffer) data() ([]byte, error) { return python.Saved(b.text) }

// code is the text that a Document's offsets count in.
func (b *buffer) code() string { return strings.TrimPrefix(b.text, "\uFEFF") }

// position counts UTF-16 units, and ends a line at LF, CRLF or CR, as the protocol does.
func (b *buffer) position(offset int) protocol.Position {
	before := b.text[:len(b.text)-len(b.code())+offset]
	line := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	last := before[strings.LastIndexAny(before, "\r\n")+1:]
	return protocol.Position{Line: uint32(line), Character: uint32(len(utf16.Encode([]rune(last))))}
}

func (b *buffer) rangeOf(span python.Span) protocol.Range {
	return protocol.Range{Start: b.position(span.Start), End: b.position(span.End)}
}

func (b *buffer) locate(doc *python.Document, at report.Location) protocol.Range {
	offset := func(column int) int { return doc.Offset(python.Position{Line: at.Line, Col: column}) }
	return b.rangeOf(python.Span{Start: offset(at.Column), End: offset(max(at.Column, at.EndColumn))})
}

// changing is the edit that makes some edits of the code.
func (b *buffer) changing(edits []python.Edit) *protocol.WorkspaceEdit {
	var changes []protocol.TextEdit
	for _, edit := range edits {
		changes = append(changes, protocol.TextEdit{Range: b.rangeOf(edit.Span), NewText: edit.Text})
	}
	return &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{b.uri: changes}}
}

// becoming is the edit that turns the code into another. It leaves equal lines alone, and with them the cursor.
func (b *buffer) becoming(code string) *protocol.WorkspaceEdit {
	var edits []python.Edit
	for _, change := range udiff.Lines(b.code(), code) {
		edits = append(edits, python.Edit{Span: python.Span{Start: change.Start, End: change.End}, Text: change.New})
	}
	return b.changing(edits)
}
