package derived

import (
	"regexp"
	"strings"

	"magicpush/frontend/python"
)

// The words of a mark, and those that follow them above the mask of a column.
const (
	markWords = "from the code below"
	OfColumn  = ", which reads only these rows"
)

// Comment is the mark of a filter that was proved with some allowances.
func Comment(allow []string) string {
	list := ""
	if len(allow) > 0 {
		list = "[" + strings.Join(allow, ",") + "]"
	}
	return "# magicpush: derived" + list + " " + markWords
}

// Unchecked takes the place of a mark whose filter is right, but cannot be proved again from the rewritten text.
const Unchecked = "# The code below uses no other rows. Keep the two in step."

// Copies ends the line of a filter whose assign() would otherwise be a puzzle.
const Copies = "# like .copy(), but keeps the memory layout"

var (
	markPattern = regexp.MustCompile(`^#\s*magicpush\s*:\s*derived\b(?:\[([^\]]*)\])?`)
	anyMark     = regexp.MustCompile(`magicpush\s*:\s*derived\b`)
	// ourRemark is how package edit starts a sentence on a guard or a witness. An ignore goes with its filter too.
	ourRemark = regexp.MustCompile(`^# (Filter only (if|full|floats)|Check for words among|Check the dtype first|` +
		`A few other rows stay|With no |Keep the keys that can|From 2\*\*53 on)|^#\s*magicpush\s*:`)
)

// IsComment reports whether a comment is a mark.
func IsComment(text string) bool { return markPattern.MatchString(text) }

// MayBeIn reports whether the bytes of a script or notebook may hold a mark.
func MayBeIn(data []byte) bool { return anyMark.Match(data) }

// WholeComment is a mark with the further lines into which a narrow layout has broken it.
func WholeComment(doc *python.Document, mark python.Span) python.Span {
	words := markPattern.ReplaceAllString(doc.Slice(mark), "")
	for _, next := range doc.Comments {
		if next.Start < mark.End {
			continue
		}
		words += doc.Slice(next)[len("#"):]
		if strings.TrimSpace(doc.Text[mark.End:next.Start]) != "" || !strings.HasPrefix(" "+markWords+OfColumn, words) {
			break
		}
		mark.End = next.End
	}
	return mark
}

// usersComments lists the comments in a span that no rewrite has written.
func usersComments(doc *python.Document, span python.Span) (texts []string) {
	inRemark := false
	for _, comment := range doc.Comments {
		switch text := doc.Slice(comment); {
		case !span.Contains(comment), text == Copies:
		case inRemark || ourRemark.MatchString(text):
			inRemark = !strings.HasSuffix(text, ".") && !strings.Contains(text, "magicpush")
		default:
			texts = append(texts, text)
		}
	}
	return texts
}
