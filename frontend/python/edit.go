package python

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Edit replaces a span of Document.Text. An empty span inserts.
type Edit struct {
	Span Span
	Text string
}

// Apply returns the file's bytes after the edits; it does not parse the result. Insertions at one
// offset keep their order and come before a replacement that starts there. Edits must not overlap
// or run from one cell into the next. An insertion at the end of a cell belongs to that cell.
func (d *Document) Apply(edits []Edit) ([]byte, error) {
	if len(edits) == 0 {
		return d.data, nil
	}
	if d.Notebook {
		patches, err := d.JSONEdits(edits)
		if err != nil {
			return nil, err
		}
		return patched(d.data, patches), nil
	}
	edits, err := d.sorted(edits)
	if err != nil {
		return nil, err
	}
	// Some legacy encodings spell a character in two ways, and the encoder knows only one.
	if same, err := d.encoding.encode(d.Text); err != nil || !bytes.Equal(same, d.data) {
		return nil, fmt.Errorf("%s: writing it as %s would change bytes outside the edits", d.Name, d.encoding.name)
	}
	return d.encoding.encode(d.splice(Span{0, len(d.Text)}, edits))
}

// Edited parses the code as Apply would leave it. For a notebook that spares a copy of its outputs,
// and the result has no file: it serves for reading the code, and takes no edits.
func (d *Document) Edited(edits []Edit) (*Document, error) {
	if d.Notebook {
		return d.editedNotebook(edits)
	}
	data, err := d.Apply(edits)
	if err != nil {
		return nil, err
	}
	return Parse(d.Name, data)
}

func (d *Document) sorted(edits []Edit) ([]Edit, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Span.End, b.Span.End))
	})
	return edits, d.checkEdits(edits)
}

func (d *Document) checkEdits(sorted []Edit) error {
	end := 0
	for _, edit := range sorted {
		switch span := edit.Span; {
		case span.Start > span.End || !d.isBoundary(span.Start) || !d.isBoundary(span.End):
			return d.editError(edit, "does not span whole characters of the text")
		case span.Start < end:
			return d.editError(edit, "overlaps another")
		case !d.CanEncode(edit.Text):
			return d.editError(edit, "has text that the file's encoding cannot hold")
		}
		end = edit.Span.End
	}
	return nil
}

func (d *Document) isBoundary(offset int) bool {
	return offset == len(d.Text) || 0 <= offset && offset < len(d.Text) && utf8.RuneStart(d.Text[offset])
}

func (d *Document) editError(edit Edit, problem string) error {
	return fmt.Errorf("%s:%s: an edit %s", d.Name, d.Position(edit.Span.Start), problem)
}

// splice returns the text of within after the sorted edits. What they cover past its end is ignored.
func (d *Document) splice(within Span, edits []Edit) string {
	var out strings.Builder
	for _, edit := range edits {
		out.WriteString(d.Text[within.Start:edit.Span.Start])
		out.WriteString(edit.Text)
		within.Start = min(edit.Span.End, within.End)
	}
	out.WriteString(d.Slice(within))
	return out.String()
}
