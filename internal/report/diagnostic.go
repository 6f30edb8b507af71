// Package report turns the changes that a script allows into findings, and writes them for people and for CI.
//
// Every format is made from the same Diagnostic. A finding's fix is proved by a search of its own,
// so it is right when it is the only one applied.
package report

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"magicpush/frontend/python"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search"
	"magicpush/search/rules"
	"magicpush/smt"
)

// Location is a range within one line. Columns count characters from 1, and EndColumn is past the last.
type Location struct {
	Path string `json:"path"`
	// Cell is 0 outside notebooks. In a notebook, Line counts within the cell and FileLine within the JSON.
	Cell      int `json:"cell,omitempty"`
	Line      int `json:"line"`
	Column    int `json:"column"`
	EndColumn int `json:"end_column,omitempty"`
	FileLine  int `json:"file_line"`
}

func (l Location) position() pipeline.Position {
	return pipeline.Position{Cell: l.Cell, Line: l.Line, Col: l.Column}
}

func (l Location) String() string { return l.Path + ":" + l.position().String() }

// Diagnostic is one finding.
type Diagnostic struct {
	Location
	Code rules.Kind `json:"code"`
	Estimate
	Message string `json:"message"`
	// Excerpt is the line of code.
	Excerpt string `json:"excerpt"`
	// Fix is nil if none is known to be right, and past the first MaxFixes findings of a file.
	Fix *Fix `json:"fix"`

	search func() (*Fix, error)
}

// IsStale reports whether the finding is of a filter or a helper that may give a wrong result.
func (d Diagnostic) IsStale() bool { return d.Code.IsStale() }

// FindFix fills in Fix, which takes a search of its own. Advice has none.
func (d *Diagnostic) FindFix() (err error) {
	if d.search == nil {
		return nil
	}
	if d.Fix, err = d.search(); err == nil && d.Code == rules.DeadColumn && d.Fix.Shared {
		d.Message = "once the filters have moved, " + d.Message
	}
	d.search = nil // it holds on to the whole analysis
	return err
}

// Fix is a change to the file as it is now. Two fixes of one file cannot be combined.
type Fix struct {
	// Shared is set when the fix also makes other findings' changes, without which this one is not possible.
	Shared bool   `json:"shared"`
	Diff   string `json:"diff"`
	Edits  []Edit `json:"edits"`
	// Text is all the code after the fix.
	Text string `json:"-"`
}

// Edit replaces a range of the file, which for a notebook is its JSON. Lines end at "\n".
type Edit struct {
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
	Text      string `json:"text"`
}

// findingsOf lists a script's findings in the order of the file, without their fixes.
func findingsOf(script *session.Script, solver *smt.Solver) (findings []Diagnostic, err error) {
	whole, err := script.Survey(solver)
	if err != nil {
		return nil, err
	}
	for _, doubt := range script.Doubts() {
		finding := Diagnostic{Code: rules.StaleFilter, Estimate: ofWrongResult(), Message: doubt.Text}
		finding.Location, finding.Excerpt = Locate(script.Doc, doubt.Pos)
		findings = append(findings, finding)
	}
	if len(whole.Result.Decisions)+len(whole.Result.Advice) == 0 {
		return findings, nil
	}
	groups := session.Distinct(whole.Result.Decisions)
	slices.SortStableFunc(groups, func(a, b []*rules.Decision) int { return a[0].Node.Pos.Compare(b[0].Node.Pos) })
	err = script.Shielded(func() error {
		scale := NewScale(script)
		findings = append(findings, adviceOf(script, whole.Result, scale)...)
		for _, group := range groups {
			decision := Merge(group)
			finding := Diagnostic{Code: decision.Kind, Estimate: scale.Of(decision)}
			finding.Message = decision.Kind.Info().Finding(decision)
			finding.Location, finding.Excerpt = Locate(script.Doc, session.PlaceOf(decision))
			if at := decision.Node.Pos; at.File != "" {
				finding.Message = "for " + at.Where() + ": " + finding.Message
			}
			finding.search = func() (*Fix, error) { return fixFor(scale, solver, decision, whole) }
			findings = append(findings, finding)
		}
		return nil
	})
	slices.SortStableFunc(findings, func(a, b Diagnostic) int {
		return cmp.Or(a.position().Compare(b.position()), ByImpact(a, b))
	})
	return findings, err
}

// adviceOf has one entry for each place and code.
func adviceOf(script *session.Script, result *search.Result, scale *Scale) (found []Diagnostic) {
	for _, advice := range result.Advice {
		if advice.Node.Pos.File != "" {
			continue // the check of that file gives it
		}
		d := Diagnostic{Code: advice.Kind, Estimate: scale.OfAdvice(advice), Message: advice.Message()}
		d.Location, d.Excerpt = Locate(script.Doc, advice.Node.Pos)
		if !slices.ContainsFunc(found, func(other Diagnostic) bool { return other.Location == d.Location && other.Code == d.Code }) {
			found = append(found, d)
		}
	}
	return found
}

// Merge joins the decisions about one place.
func Merge(group []*rules.Decision) *rules.Decision {
	merged := *group[0]
	for _, d := range group[1:] {
		merged.Places, merged.Spares = slices.Concat(merged.Places, d.Places), slices.Concat(merged.Spares, d.Spares)
		merged.Exact = merged.Exact && d.Exact
	}
	return &merged
}

// fixFor searches again with just this change, and then with more of the others until the change is made in full.
func fixFor(scale *Scale, solver *smt.Solver, wanted *rules.Decision, whole *session.Round) (*Fix, error) {
	script := scale.script
	isWanted := func(d *rules.Decision) bool { return d.Kind == wanted.Kind && d.Node.Pos == wanted.Node.Pos }
	// Filters on both arms of a fork can only move together, and a column is unused once its last use is gone.
	supports := func(d *rules.Decision) bool {
		return isWanted(d) || wanted.Kind == rules.UnusedColumns && d.Kind == rules.DeadColumn ||
			slices.ContainsFunc(d.Places, func(place *pipeline.Node) bool { return slices.Contains(wanted.Places, place) })
	}
	// A key set comes from a filter, and a column can die when a filter moves.
	movesRows := func(d *rules.Decision) bool { return supports(d) || len(d.Places) > 0 && d.Kind != rules.KeySet }
	chosen, tried := whole, 0
	for _, choose := range []func(*rules.Decision) bool{isWanted, supports, movesRows} {
		allowed := slices.DeleteFunc(slices.Clone(whole.Result.Decisions), func(d *rules.Decision) bool { return !choose(d) })
		if len(allowed) == tried || len(allowed) == len(whole.Result.Decisions) {
			continue
		}
		tried = len(allowed)
		var kinds []rules.Kind
		for _, d := range allowed {
			kinds = append(kinds, d.Kind)
		}
		round, err := script.OptimizeExcept(solver, func(kind rules.Kind, n *pipeline.Node) bool {
			_, reads := n.Op.(*ops.Read)
			return !slices.ContainsFunc(allowed, func(d *rules.Decision) bool {
				return d.Kind == kind && (d.Node.Pos == n.Pos || reads && kind == rules.ReaderFilter)
			})
		}, kinds...)
		if err != nil {
			return nil, err
		}
		made := slices.DeleteFunc(slices.Clone(round.Result.Decisions), func(d *rules.Decision) bool { return !isWanted(d) })
		if len(made) > 0 && made[0].Dropped >= wanted.Dropped && 2*scale.Of(Merge(made)).time >= scale.Of(wanted).time {
			chosen = round
			break
		}
	}
	if chosen == whole { // whose edits lack their marks
		var err error
		if chosen, err = script.Optimize(solver); err != nil {
			return nil, err
		}
	}
	edits, err := fileEdits(script, chosen)
	return &Fix{
		Shared: slices.ContainsFunc(chosen.Result.Decisions, func(d *rules.Decision) bool { return !isWanted(d) }),
		Diff:   session.TextDiff(script.Doc, chosen.Doc, 1), Edits: edits, Text: chosen.Doc.Text,
	}, err
}

// fileEdits lists the lines that a round changes. Of a notebook it compares only the cells' sources,
// since its outputs may be a thousand times as long.
func fileEdits(script *session.Script, round *session.Round) (edits []Edit, err error) {
	doc := script.Doc
	if !doc.Notebook {
		return lineEdits([]byte(doc.Text), python.Edit{Span: doc.Module.Span, Text: round.Doc.Text}), nil
	}
	patches, err := doc.JSONEdits(round.Edits)
	for _, patch := range patches {
		edits = append(edits, lineEdits(script.Data, patch)...)
	}
	return edits, err
}

func lineEdits(file []byte, patch python.Edit) (edits []Edit) {
	at := func(offset int) (line, column int) {
		before := file[:patch.Span.Start+offset]
		// utf8.RuneCount would copy the line, which may be the whole notebook.
		for _, b := range before[bytes.LastIndexByte(before, '\n')+1:] {
			if utf8.RuneStart(b) {
				column++
			}
		}
		return bytes.Count(before, []byte("\n")) + 1, column + 1
	}
	for _, change := range udiff.Lines(string(file[patch.Span.Start:patch.Span.End]), patch.Text) {
		edit := Edit{Text: change.New}
		edit.Line, edit.Column = at(change.Start)
		edit.EndLine, edit.EndColumn = at(change.End)
		edits = append(edits, edit)
	}
	return edits
}

// Locate finds the line at a position, and in it the innermost call, subscript or statement.
func Locate(doc *python.Document, at pipeline.Position) (Location, string) {
	if at.File != "" {
		return Location{Path: session.Relative(at.File), Cell: at.Cell, Line: at.Line, Column: at.Col,
			FileLine: at.Line}, ""
	}
	offset := doc.Offset(python.Position(at))
	line := doc.Line(offset)
	end := line.End
	python.Walk(doc.Module, func(n python.Node) bool {
		span := n.Range()
		if offset < span.Start || offset >= span.End {
			return false
		}
		switch n.(type) {
		case *python.Call, *python.Subscript, python.Stmt:
			end = min(end, span.End)
		}
		return true
	})
	return Location{
		Path: doc.Name, Cell: at.Cell, Line: at.Line, Column: at.Col,
		EndColumn: at.Col + utf8.RuneCountInString(doc.Text[offset:max(offset, end)]), FileLine: doc.FileLine(offset),
	}, strings.Clone(doc.Slice(line))
}

// Problem is a file that could not be checked. Path is empty when the error does not say which.
type Problem struct {
	Location
	Message string `json:"message"`
}

// ProblemOf splits an error into its place and its cause.
func ProblemOf(err error) Problem {
	if syntax, ok := errors.AsType[*python.SyntaxError](err); ok {
		at := Location{Path: syntax.File, Cell: syntax.Pos.Cell, Line: syntax.Pos.Line, Column: syntax.Pos.Col, FileLine: syntax.Pos.Line}
		if at.Cell > 0 {
			at.FileLine = 1
		}
		return Problem{at, syntax.Msg}
	}
	if file, ok := errors.AsType[*session.FileError](err); ok {
		return Problem{Location{Path: file.Path, Line: 1, Column: 1, FileLine: 1}, file.Err.Error()}
	}
	return Problem{Message: err.Error()}
}
