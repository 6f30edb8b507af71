package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"magicpush/internal/report"
	"magicpush/internal/session"
	"magicpush/smt"
)

// rewriteKind is not source.fixAll, which many editors run on every save.
const rewriteKind protocol.CodeActionKind = "refactor.rewrite.magicpush"

// CodeAction offers the fix and an ignore for each finding on the lines, and the rewrite of the whole file.
func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) (actions []protocol.CommandOrCodeAction, _ error) {
	b := s.buffers[params.TextDocument.URI]
	if b == nil {
		return nil, nil
	}
	isChosen := func(d report.Diagnostic) bool {
		return int(params.Range.Start.Line) < d.Line && d.Line <= int(params.Range.End.Line)+1
	}
	isWanted := func(kind protocol.CodeActionKind) bool {
		return len(params.Context.Only) == 0 || slices.ContainsFunc(params.Context.Only, func(only protocol.CodeActionKind) bool {
			return strings.HasPrefix(string(kind+"."), string(only+"."))
		})
	}
	// A fix is proved against the files as they are now, since another module may have come to need a column.
	options := s.fromDisk()
	err := s.answer(ctx, b, func(solver *smt.Solver) error {
		// Editors ask whenever the cursor moves, and most lines have no finding.
		if b.isDiagnosed && !slices.ContainsFunc(b.findings, isChosen) {
			return nil
		}
		file, err := b.inspect(options, solver)
		if err != nil {
			return err
		}
		if file.Findings = slices.DeleteFunc(file.Findings, func(d report.Diagnostic) bool { return !isChosen(d) }); len(file.Findings) == 0 {
			return nil
		}
		if isWanted(protocol.CodeActionKindQuickFix) {
			if actions, err = b.quickFixes(file); err != nil {
				return err
			}
		}
		if isWanted(rewriteKind) {
			outcome, err := b.rewrite(options, solver)
			if err != nil || !outcome.Changed() {
				return err
			}
			actions = append(actions, &protocol.CodeAction{
				Title: "magicpush: rewrite the whole file", Kind: new(rewriteKind), Edit: b.becoming(outcome.Code()),
			})
		}
		return nil
	})
	return actions, err
}

func (b *buffer) quickFixes(file *report.File) (fixes []protocol.CommandOrCodeAction, _ error) {
	if err := file.FindFixes(); err != nil {
		return nil, err
	}
	var ignores []protocol.CommandOrCodeAction
	for _, finding := range file.Findings {
		action := func(title string, edit *protocol.WorkspaceEdit) *protocol.CodeAction {
			return &protocol.CodeAction{
				Title: fmt.Sprintf(title, finding.Code), Kind: new(protocol.CodeActionKindQuickFix), Edit: edit,
				Diagnostics: []protocol.Diagnostic{b.diagnostic(file, finding)},
			}
		}
		if fix := finding.Fix; fix != nil && fix.Shared {
			fixes = append(fixes, action("magicpush: fix %s, with the other changes that it needs", b.becoming(fix.Text)))
		} else if fix != nil {
			fixes = append(fixes, action("magicpush: fix %s", b.becoming(fix.Text)))
		}
		if finding.Fix != nil || !finding.IsStale() { // a mark that cannot be checked is deleted, not ignored
			ignores = append(ignores, action("magicpush: ignore %s here", b.changing(file.Ignoring(finding))))
		}
	}
	return append(fixes, ignores...), nil
}

func (b *buffer) rewrite(options session.Options, solver *smt.Solver) (*session.Outcome, error) {
	data, err := b.data()
	if err != nil {
		return nil, err
	}
	return session.Rewrite(b.path, data, solver, options)
}
