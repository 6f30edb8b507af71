package report

import (
	"errors"
	"fmt"
	"slices"

	"magicpush/frontend/python"
	"magicpush/internal/session"
	"magicpush/search"
	"magicpush/search/rules"
	"magicpush/smt"
)

// Ignoring gives the edits that silence some findings of the file by comments.
func (f *File) Ignoring(findings ...Diagnostic) []python.Edit {
	codes := map[int][]rules.Kind{}
	for _, d := range findings {
		offset := f.Doc().Offset(python.Position(d.position()))
		codes[offset] = append(codes[offset], d.Code)
	}
	return session.IgnoreEdits(f.Doc(), codes)
}

// Silence returns a file with comments that leave it no findings but stale ones, and how many they cover.
// It repeats, since one change that is ruled out can make room for another.
func Silence(path string, data []byte, options session.Options, solver *smt.Solver) (silent []byte, count int, err error) {
	options.Ignore = append(slices.Clip(options.Ignore), rules.StaleCodes...)
	var last Diagnostic
	err = search.Settle(func() (bool, error) {
		file, err := Inspect(path, data, options, solver)
		if err != nil || len(file.Findings) == 0 {
			return false, err
		}
		count, last = count+len(file.Findings), file.Findings[0]
		data, err = file.Doc().Apply(file.Ignoring(file.Findings...))
		return true, err
	})
	if errors.Is(err, search.ErrUnsettled) {
		err = fmt.Errorf("%s: no comment silences %s here", last.Location, last.Code)
	}
	return data, count, err
}
