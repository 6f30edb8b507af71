package engine

import (
	"regexp"
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// lineMap finds the line of the user's own file from which a place in its rewrite comes.
type lineMap struct {
	original, rewritten *python.Document
	changes             []udiff.Edit
	// file is empty for the script itself.
	file string
}

func newLineMap(original, rewritten *python.Document, file string) *lineMap {
	return &lineMap{original, rewritten, udiff.Lines(original.Text, rewritten.Text), file}
}

// isHelper reports whether the rewrite has added a function to the top of the file.
func (m *lineMap) isHelper(f *python.FunctionDef) bool {
	return slices.Contains(m.rewritten.Module.Body, python.Stmt(f)) &&
		!slices.ContainsFunc(m.original.Module.Body, func(stmt python.Stmt) bool {
			own, ok := stmt.(*python.FunctionDef)
			return ok && own.Name == f.Name
		})
}

// offsetOf finds the start of a line of the rewrite.
func (m *lineMap) offsetOf(at pipeline.Position) int {
	return sort.Search(len(m.rewritten.Text), func(offset int) bool {
		here := m.rewritten.Position(offset)
		return here.Cell > at.Cell || here.Cell == at.Cell && here.Line >= at.Line
	})
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

// where names the line of an offset into the rewrite.
func (m *lineMap) where(offset int) string {
	at := pipeline.Position(m.original.Position(m.originOf(offset)))
	at.File = m.file
	return at.Where()
}

// originOf takes, for a line that has changed, the one that shares most words with it.
func (m *lineMap) originOf(offset int) int {
	growth := 0
	for _, change := range m.changes {
		if offset < change.Start+growth {
			break
		}
		if offset < change.Start+growth+len(change.New) {
			return m.mostAlike(m.rewritten.Slice(m.rewritten.Line(offset)), change.Start)
		}
		growth += len(change.New) - (change.End - change.Start)
	}
	return offset - growth
}

// mostAlike finds the original line that shares most words with a text, and among equals the nearest to an offset.
func (m *lineMap) mostAlike(text string, near int) (best int) {
	wanted, most := word.FindAllString(text, -1), -1.0
	for start := 0; start < len(m.original.Text); {
		line := m.original.Line(start)
		found := word.FindAllString(m.original.Slice(line), -1)
		count := len(found)
		shared := float64(len(slices.DeleteFunc(found, func(w string) bool { return !slices.Contains(wanted, w) })))
		score := shared * shared / float64(max(count, 1))
		if score > most || score == most && start-near < near-best {
			best, most = start, score
		}
		start = max(line.End, start) + 1
	}
	return best
}
