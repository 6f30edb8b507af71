package lsp

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

func TestPositionsAreTheProtocols(t *testing.T) {
	for text, want := range map[string]protocol.Position{
		"a\nb = X":           {Line: 1, Character: 4},
		"a\r\n\r\né X":       {Line: 2, Character: 2},
		"a\rX":               {Line: 1},
		"'\U0001F600' + X":   {Character: 7},
		"\uFEFFa = X":        {Character: 5},
		"\uFEFFa\n\u2028b X": {Line: 1, Character: 3},
	} {
		b := &buffer{text: text}
		if got := b.position(strings.Index(b.code(), "X")); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
