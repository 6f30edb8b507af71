package lsp

import (
	"cmp"
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"magicpush/internal/explain"
	"magicpush/smt"
)

// Hover gives the findings on a line, and why its step moves no further.
func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	b := s.buffers[params.TextDocument.URI]
	if b == nil {
		return nil, nil
	}
	line := int(params.Position.Line) + 1
	var paragraphs []string
	err := s.answer(ctx, b, func(solver *smt.Solver) error {
		if err := b.explain(solver); err != nil {
			return err
		}
		for _, finding := range b.findings {
			if finding.Line == line {
				paragraphs = append(paragraphs, string(finding.Code)+": "+finding.Message+".\n"+finding.Code.Info().Full)
			}
		}
		for _, item := range b.explained.Items {
			if item.Line == line {
				paragraphs = append(paragraphs, reasons(item)...)
			}
		}
		return nil
	})
	if len(paragraphs) == 0 {
		return nil, err
	}
	// Plain text, since Markdown would take a user's names and strings for markup.
	text := "magicpush\n\n" + strings.Join(paragraphs, "\n\n")
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: text}}, err
}

func (b *buffer) explain(solver *smt.Solver) error {
	if b.explained != nil {
		return nil
	}
	options := b.options
	options.Explain = true
	outcome, err := b.rewrite(options, solver)
	if err != nil {
		return err
	}
	explained, err := explain.Explain(outcome, solver)
	if err == nil && solver.Err() == nil {
		b.explained = explained
	}
	return cmp.Or(err, solver.Err())
}

func reasons(item explain.Item) (lines []string) {
	for _, block := range item.Blocks {
		lines = append(lines, "why: "+block.Text)
	}
	for _, remedy := range item.Remedies {
		lines = append(lines, "hint: "+remedy.Text)
	}
	return lines
}
