// Package profile puts the measured time of a script's statements beside what check and explain say of them.
package profile

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/internal/console"
	"magicpush/internal/explain"
	"magicpush/internal/report"
	"magicpush/internal/session"
	"magicpush/internal/verify"
	"magicpush/pipeline"
	"magicpush/smt"
)

// Profile is all that the formats show.
type Profile struct {
	// Version changes when a field is removed or changes its meaning.
	Version int    `json:"version"`
	Path    string `json:"path"`
	// Seconds leaves out ImportSeconds.
	Seconds       float64 `json:"seconds"`
	ImportSeconds float64 `json:"import_seconds"`
	PeakBytes     int64   `json:"peak_bytes"`
	// Failure is the error with which the script has ended.
	Failure string `json:"failure,omitempty"`
	// Steps starts with the slowest.
	Steps []Step `json:"steps"`
}

// Step is one measured statement.
type Step struct {
	Path        string  `json:"path"`
	Cell        int     `json:"cell,omitempty"`
	Line        int     `json:"line"`
	EndLine     int     `json:"end_line"`
	SlowestLine int     `json:"slowest_line"`
	Code        string  `json:"code"`
	Seconds     float64 `json:"seconds"`
	Share       float64 `json:"share"`
	// Runs, RowsIn, RowsOut and MemoryBytes are as in verify.Statement.
	Runs        int    `json:"runs,omitempty"`
	RowsIn      *int64 `json:"rows_in"`
	RowsOut     *int64 `json:"rows_out"`
	MemoryBytes int64  `json:"memory_bytes"`
	// Findings are those of check that save some of its time. Without any, Reasons says why.
	Findings []report.Diagnostic `json:"findings"`
	Reasons  []string            `json:"reasons"`
	Hints    []string            `json:"hints"`
}

// Formats writes a profile in each format.
var Formats = map[string]func(*Profile, *console.Console){
	"text": (*Profile).writeText, "html": (*Profile).writeHTML,
	"json": func(p *Profile, out *console.Console) { report.WriteJSON(out, p) },
}

// file is what is known of one of the user's files without running it.
type file struct {
	doc      *python.Document
	findings []report.Diagnostic
	items    []explain.Item
	// failure says why there are no findings and items.
	failure error
}

// New describes the slowest statements of a run. A file that cannot be analysed only lacks its fixes.
func New(script string, run *verify.Measurement, top int, options session.Options, solver *smt.Solver) *Profile {
	p := &Profile{
		Version: 1, Path: script, Seconds: max(0, run.Time.Seconds()-run.ImportSeconds),
		ImportSeconds: run.ImportSeconds,
		PeakBytes:     run.PeakBytes, Failure: run.Failure, Steps: []Step{},
	}
	statements := slices.SortedStableFunc(slices.Values(run.Statements), func(a, b verify.Statement) int {
		return cmp.Compare(b.Seconds, a.Seconds)
	})
	files := map[string]*file{}
	var findings []report.Diagnostic
	for _, s := range statements {
		// A finding in any file that has run may spare a step in another.
		if path := session.Relative(s.File); files[path] == nil {
			files[path] = study(path, options, solver)
			findings = append(findings, files[path].findings...)
		}
	}
	slices.SortStableFunc(findings, report.ByImpact)
	for _, s := range statements[:min(top, len(statements))] {
		step := Step{
			Path: session.Relative(s.File), Cell: s.Cell, Line: s.Line, EndLine: s.EndLine, Seconds: s.Seconds,
			Runs:  s.Runs,
			Share: min(1, s.Seconds/max(p.Seconds, 1e-9)), RowsIn: s.RowsIn, RowsOut: s.RowsOut,
			MemoryBytes: s.GrownBytes,
			SlowestLine: s.SlowestLine, Findings: []report.Diagnostic{}, Reasons: []string{}, Hints: []string{},
		}
		step.describe(files[step.Path], findings)
		p.Steps = append(p.Steps, step)
	}
	return p
}

func study(path string, options session.Options, solver *smt.Solver) *file {
	f := &file{}
	f.failure = func() error {
		data, err := session.ReadFile(path)
		if err != nil {
			return err
		}
		if f.doc, err = python.Parse(path, data); err != nil {
			return err
		}
		checked, err := report.Inspect(path, data, options, solver)
		if err != nil {
			return err
		}
		err, f.findings = checked.FindFixes(), checked.Findings
		options.Explain, options.WithCallers = true, checked.WithCallers
		outcome, rewriteErr := session.Rewrite(path, data, solver, options)
		if err = errors.Join(err, rewriteErr); err != nil {
			return err
		}
		explained, err := explain.Explain(outcome, solver)
		f.items = explained.Items
		return err
	}()
	return f
}

func (s *Step) covers(path string, cell, line int) bool {
	return sameFile(path, s.Path) && cell == s.Cell && s.Line <= line && line <= s.EndLine
}

func sameFile(a, b string) bool {
	a, _ = filepath.Abs(a) // without a working directory, the script has not run
	b, _ = filepath.Abs(b)
	return a == b
}

func (s *Step) describe(f *file, findings []report.Diagnostic) {
	if f.doc != nil {
		first := f.doc.Line(f.doc.Offset(python.Position{Cell: s.Cell, Line: s.Line, Col: 1}))
		last := f.doc.Line(f.doc.Offset(python.Position{Cell: s.Cell, Line: s.EndLine, Col: 1}))
		s.Code = dedented(f.doc.Slice(python.Span{Start: first.Start, End: max(first.End, last.End)}))
	}
	for _, d := range findings {
		spares := slices.ContainsFunc(d.Steps, func(at report.Line) bool { return s.covers(at.Path, at.Cell, at.Line) })
		if (spares || s.covers(d.Path, d.Cell, d.Line)) && d.Impact != report.Advice {
			s.Findings = append(s.Findings, d)
		}
	}
	for _, item := range f.items {
		if item.InModule || !s.covers(item.Path, item.Cell, item.Line) {
			continue
		}
		for _, change := range item.Changes {
			if len(s.Findings) == 0 {
				s.Reasons = pipeline.Union(s.Reasons,
					"`magicpush rewrite` gets to it after other changes: "+change.Text)
			}
		}
		for _, block := range item.Blocks {
			if len(s.Findings) == 0 || strings.Contains(block.Text, "cannot be rewritten") {
				s.Reasons = pipeline.Union(s.Reasons, block.Text)
			}
		}
		for _, remedy := range item.Remedies {
			s.Hints = pipeline.Union(s.Hints, remedy.Text)
		}
	}
	switch {
	case len(s.Findings)+len(s.Reasons) > 0:
	case f.failure != nil:
		s.Reasons = append(s.Reasons, "magicpush cannot look for a fix: "+f.failure.Error())
	case s.RowsIn == nil && s.RowsOut == nil:
		s.Reasons = append(s.Reasons, "it was not seen to read or make a pandas table, and "+
			"magicpush rewrites only those")
	default:
		s.Reasons = append(s.Reasons, "magicpush knows no faster form of it that gives exactly the same")
	}
}

// dedented takes the indent of the first line off every line.
func dedented(code string) string {
	code = strings.ReplaceAll(code, "\r\n", "\n")
	indent := code[:len(code)-len(strings.TrimLeft(code, " \t"))]
	return strings.TrimSpace(strings.ReplaceAll(code, "\n"+indent, "\n"))
}
