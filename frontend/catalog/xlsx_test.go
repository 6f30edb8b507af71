package catalog

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestSharedStringsAreFoundByPosition(t *testing.T) {
	const odd = `<si/><!-- <si> --><x:si xmlns:x="main"><x:t>a&lt;si&gt;</x:t></x:si><?note <si>?>` +
		"<si\n><t><![CDATA[<si>]]></t><size/></si><si><r><t>b</t></r><rPh><t>hint</t></rPh></si>"
	want := []string{"", "a<si>", "<si>", "b"}
	// Each offset within the odd items comes to lie at the end of a chunk.
	for cut := range len(odd) {
		const frame = "<sst><si><t>%s</t></si>"
		filler := strings.Repeat(".", stringsChunk-cut-len(frame)+len("%s"))
		book := &workbook{strings: &sharedStrings{rest: strings.NewReader(fmt.Sprintf(frame, filler) + odd + "</sst>")}}
		for i, text := range want {
			if got, err := book.sharedString(strconv.Itoa(i + 1)); got != text || err != nil {
				t.Fatalf("item %d, cut at %d: got %q, %v", i+1, cut, got, err)
			}
		}
		if got, err := book.sharedString(strconv.Itoa(len(want) + 1)); err == nil {
			t.Fatalf("past the end: got %q", got)
		}
	}
}

func TestATableIsUnpackedOnceForItsContent(t *testing.T) {
	first := reused(&sharedStrings{packed: []byte("a")})
	if reused(&sharedStrings{packed: []byte("b")}) == first || reused(&sharedStrings{packed: []byte("a")}) != first {
		t.Error("tables are not told apart by their content")
	}
}
