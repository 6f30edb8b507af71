package main

import (
	"magicpush/internal/fileset"
	"magicpush/internal/report"
	"magicpush/search/rules"
	"magicpush/smt"
)

// silence writes only once all files are analysed, since one may import another.
func (f *checkFlags) silence(files fileset.Files) error {
	type silenced struct {
		rewrittenFile
		stale []report.Diagnostic
	}
	results, err := runBatch(files, func(path string, data []byte, solver *smt.Solver) (file silenced, _ error) {
		silent, count, err := report.Silence(path, data, *f.Options, solver)
		if err != nil {
			return file, err
		} else if count > 0 {
			file.rewrittenFile = rewrittenFile{path: path, summary: "silenced " + rules.Count(count, "finding"),
				before: data, after: silent}
		}
		left, err := report.Stale(path, silent, *f.Options, solver)
		if err == nil {
			file.stale = left.Findings
		}
		return file, err
	})
	if err != nil {
		return err
	}
	left := &report.Report{FailOn: *f.failOn, Notebooks: f.notebooks}
	for _, file := range results.Values {
		if err := (rewrittenGroup{files: []rewrittenFile{file.rewrittenFile}}).write(); err != nil {
			results.Errors = append(results.Errors, err)
		} else if file.after != nil {
			stderr.Say("%s: %s", file.path, file.summary)
		}
		for _, d := range file.stale {
			stderr.Say("%s: %s is not silenced: %s", d.Location, d.Code, d.Message)
		}
		left.Findings = append(left.Findings, file.stale...)
	}
	status := printErrors(results.Errors)
	if status == nil && left.Failed() {
		return exitFindings
	}
	return status
}
