package engine

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"magicpush/frontend/python"
	"magicpush/internal/emit"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/smt"
)

// rewrites gives the script and the other files that it runs, each rewritten for one process.
func (s *Source) rewrites(solver *smt.Solver) (outcomes []*session.Outcome, err error) {
	if s.outcomes == nil {
		s.outcomes, err = session.RewriteProgram(s.Path, s.Script.Data, solver, s.given)
	}
	return s.outcomes, err
}

// leastBytes is the data for which a region is made, unless partitions are smaller.
const leastBytes = 4 * megabyte

// withRegions is rewrites, with regions on Dask.
func (s *Source) withRegions(partitionSize string, solver *smt.Solver) ([]*session.Outcome, error) {
	least := uint64(leastBytes)
	if partition, err := humanize.ParseBytes(partitionSize); err == nil {
		least = min(least, partition)
	}
	options := s.given
	options.OwnEngine = func(script *session.Script) pipeline.Engine {
		lines := sync.OnceValue(func() *lineMap {
			if script.Path == s.Path {
				return newLineMap(s.Script.Doc, script.Doc, "")
			}
			data, _ := session.ReadFile(script.Path) // it has been read and parsed
			original, _ := python.Parse(script.Path, data)
			return newLineMap(cmp.Or(original, script.Doc), script.Doc, script.Path)
		})
		where := func(at pipeline.Position) string { return lines().where(lines().offsetOf(at)) }
		return emit.DaskEngine{LeastBytes: float64(least), Where: where}
	}
	return session.RewriteProgram(s.Path, s.Script.Data, solver, options)
}

// asWritten is the program that runs the script's own text. In a Dask mode, that offers Dask its costly parts.
func (s *Source) asWritten(request Request, solver *smt.Solver) (_ *Program, err error) {
	var outcomes []*session.Outcome
	onDask := request.Mode != Central
	if onDask {
		outcomes, err = s.withRegions(request.PartitionSize, solver)
	} else {
		outcomes, err = s.rewrites(solver)
	}
	if err != nil {
		return nil, err
	}
	program := &Program{Modules: map[string][]byte{}}
	for i, outcome := range outcomes {
		code, file := outcome.Output(), ""
		if i > 0 {
			file = outcome.Script.Path
		}
		doc, err := python.Parse(outcome.Script.Path, code)
		if err == nil && doc.Notebook {
			if doc, err = asScript(doc); err == nil {
				code = []byte(doc.Text)
			}
		}
		if err != nil {
			return nil, err
		}
		if edits := hookEdits(doc, newLineMap(outcome.Script.Doc, doc, file)); onDask &&
			(len(edits) > 0 || strings.Contains(doc.Text, hook)) {
			// A label may not fit a legacy encoding. The file then offers no call.
			if hooked, err := doc.Apply(append(edits, hookAsGlobal(doc)...)); err == nil {
				code = hooked
			}
			program.Runtime = emit.ScriptRuntime()
		}
		if i == 0 {
			program.Code, program.Notebook = code, outcome.Script.Doc.Notebook
		} else if !slices.Equal(code, outcome.Script.Data) {
			program.Modules[file] = code
		}
	}
	return program, nil
}

// spliced applies edits that do not overlap. Those at one place keep their order.
func spliced(text string, edits []python.Edit) string {
	slices.SortStableFunc(edits, func(a, b python.Edit) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	var out strings.Builder
	done := 0
	for _, edit := range edits {
		out.WriteString(text[done:edit.Span.Start] + edit.Text)
		done = edit.Span.End
	}
	return out.String() + text[done:]
}
