package codec

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"magicpush/internal/testenv"
)

// listsCodecs prints, for each of Python's text codecs, its names and every character that it has, as text and
// as bytes. Spaces part the characters, and those for private use and hangulFiller are left out.
const listsCodecs = `
import base64, encodings, encodings.aliases, json, pkgutil
characters = " ".join(chr(n) for n in range(0x21, 0xFFFD) if not 0xD800 <= n < 0xF900 and n != 0x3164)
found = []
for module in pkgutil.iter_modules(encodings.__path__):
    if module.name in ("idna", "punycode", "undefined") or "escape" in module.name:
        continue
    try:
        data = characters.encode(module.name, "ignore")
        text = data.decode(module.name)
    except (LookupError, UnicodeError):
        continue
    aliases = [alias for alias, name in encodings.aliases.aliases.items() if name == module.name]
    found.append({"names": [module.name, *aliases], "data": base64.b64encode(data).decode(), "text": text})
print(json.dumps(found))
`

func TestCodecsReadAsPythonDoes(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), testenv.Python3(t), "-c", listsCodecs).Output()
	var python []struct {
		Names []string
		Data  []byte
		Text  string
	}
	if err != nil || json.Unmarshal(output, &python) != nil {
		t.Fatal(err)
	}
	compared := map[*Codec]bool{}
	for _, theirs := range python {
		ours := Lookup(theirs.Names[0])
		for _, alias := range theirs.Names {
			// Python 3.15 gives the other names of euc_kr to its superset.
			if found := Lookup(alias); found != ours && found != Lookup("euc_kr") && !strings.HasPrefix(alias, "x_mac") {
				t.Errorf("%s is not found as %s is", alias, theirs.Names[0])
			}
		}
		if ours == nil {
			continue
		}
		compared[ours] = true
		text, err := ours.Decode(theirs.Data)
		got, want := strings.Split(text, " "), strings.Split(theirs.Text, " ")
		if err != nil || len(got) != len(want) {
			t.Fatalf("%s: got %d characters, want %d: %v", theirs.Names[0], len(got), len(want), err)
		}
		for i := range got {
			if got[i] != want[i] && ours.Exact(got[i]) {
				t.Errorf("%s: got %q, want %q", theirs.Names[0], got[i], want[i])
			}
		}
	}
	for _, c := range codecs {
		if !compared[c] {
			t.Errorf("%s was not compared", c.names)
		}
	}
}

func TestSwappedCharactersAreWrittenBack(t *testing.T) {
	for name, want := range map[string]string{"Shift-JIS": "〜", "MS932": "～"} {
		text, _ := Lookup(name).Decode([]byte("\x81\x60"))
		if data, err := Lookup(name).Encode(text); text != want || string(data) != "\x81\x60" || err != nil {
			t.Errorf("%s: got %q and %q, %v", name, text, data, err)
		}
	}
}
