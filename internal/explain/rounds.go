package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/python"
	"magicpush/internal/report"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search"
	"magicpush/search/rules"
)

// round is one search, with every position turned into one of the original file.
type round struct {
	*search.Result
	// number counts from 1.
	number   int
	script   *session.Script
	original *pipeline.Plan
	scale    *report.Scale
	earlier  []*session.Round
	changes  bool
	// added holds the steps whose code an earlier round has written.
	added map[*pipeline.Node]addition
}

type addition struct {
	round int
	line  string
}

func newRound(all []*session.Round, i int) *round {
	script := all[i].Script
	r := &round{
		Result: all[i].Result, number: i + 1, script: script, original: script.Analysis.Plan, earlier: all[:i],
		scale: report.NewScale(script), changes: len(all[i].Edits) > 0, added: map[*pipeline.Node]addition{},
	}
	// A region may be refused as a whole, which a note on the script tells.
	r.Stops = slices.DeleteFunc(r.Stops, func(stop rules.Block) bool { return stop.Node == nil })
	if i > 0 {
		r.relocate()
	}
	return r
}

func (r *round) plans() Plans {
	after := r.original
	if r.changes {
		after = r.Plan
	}
	return Plans{stepsOf(r.original, nil), stepsOf(after, r.original)}
}

func (r *round) relocate() {
	nodes := slices.Concat(r.original.Nodes, r.original.Spots, r.Plan.Nodes, r.Plan.Spots)
	for _, stop := range r.Stops {
		nodes = append(nodes, stop.At, stop.SeenBy)
	}
	moved := map[*pipeline.Node]bool{nil: true, ops.Ordered: true}
	for _, n := range nodes {
		if moved[n] || n.Pos.File != "" || n.Pos.Line == 0 {
			continue
		}
		moved[n] = true
		at, addedIn := r.inOriginal(n.Pos)
		if addedIn > 0 {
			_, line := report.Locate(r.script.Doc, n.Pos)
			r.added[n] = addition{addedIn, line}
		}
		n.Pos = at
	}
}

// inOriginal undoes the earlier rounds for one position. It also gives the last round that wrote the code there, or 0.
func (r *round) inOriginal(at pipeline.Position) (_ pipeline.Position, addedIn int) {
	doc := r.script.Doc
	offset := doc.Offset(python.Position(at))
	for i, earlier := range slices.Backward(r.earlier) {
		var isNew bool
		doc = earlier.Script.Doc
		if offset, isNew = before(doc, earlier.Edits, offset); isNew {
			addedIn = cmp.Or(addedIn, i+1)
		}
	}
	return pipeline.Position(doc.Position(offset)), addedIn
}

var lineInText = regexp.MustCompile(`line (\d+)(?: of cell (\d+))?$`)

// relocatedText is for words that end in a line of this round's script.
func (r *round) relocatedText(text string) string {
	return lineInText.ReplaceAllStringFunc(text, func(where string) string {
		parts := lineInText.FindStringSubmatch(where)
		line, _ := strconv.Atoi(parts[1])
		cell, _ := strconv.Atoi(parts[2]) // 0 outside notebooks
		at, _ := r.inOriginal(pipeline.Position{Cell: cell, Line: line, Col: 1})
		return at.Where()
	})
}

// Code that an edit has moved or wrapped is known by so many of its first bytes, within its line.
const landmarkBytes = 10

// before is where an offset of the edited text was in doc.
func before(doc *python.Document, edits []python.Edit, offset int) (_ int, isNew bool) {
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), func(a, b python.Edit) int {
		return cmp.Or(a.Span.Start-b.Span.Start, a.Span.End-b.Span.End)
	}) {
		within := offset - edit.Span.Start
		if within < 0 {
			break
		} else if within >= len(edit.Text) {
			offset += edit.Span.End - edit.Span.Start - len(edit.Text)
			continue
		}
		landmark, _, _ := strings.Cut(edit.Text[within:min(len(edit.Text), within+landmarkBytes)], "\n")
		found := strings.Index(doc.Slice(edit.Span), landmark)
		return edit.Span.Start + max(found, 0), found < 0
	}
	return offset, false
}
