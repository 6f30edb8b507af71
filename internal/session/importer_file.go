package session

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// importer is a file that may import a script. Every one is scanned for its words, which is several
// times faster than a parse, and only those that mention a module are parsed.
type importer struct {
	path  string
	words wordFilter

	parsed sync.Once
	// byPart holds each reference under each of its parts.
	byPart map[string][]reference
}

func (f *importer) scan() {
	data, _ := os.ReadFile(f.path) // the user cannot run what they cannot read
	f.words = make(wordFilter, min(len(data)/bytesPerSlot+minSlots, maxSlots))
	eachWord(data, f.words.add)
	eachWord([]byte(filepath.Dir(f.path)), f.words.add) // a relative import does not spell its package
}

func (f *importer) parse() {
	f.parsed.Do(func() {
		data, _ := os.ReadFile(f.path) // as in scan
		f.byPart = map[string][]reference{}
		for _, ref := range referencesIn(f.path, data) {
			for _, part := range ref.parts {
				f.byPart[part] = append(f.byPart[part], ref)
			}
		}
	})
}

// query holds the hashes of words. A file that refers to a name has all those of some one list.
type query [][]uint64

func queryFor(name string) (q query) {
	spellings := []string{name}
	if name == anyModule {
		spellings = importingLoaders
	}
	for _, spelling := range spellings {
		var hashes []uint64
		// A notebook's JSON or another encoding may spell other characters differently, so any file may match.
		if !strings.ContainsFunc(spelling, func(r rune) bool { return r >= utf8.RuneSelf }) {
			eachWord([]byte(spelling), func(hash uint64) { hashes = append(hashes, hash) })
		}
		q = append(q, hashes)
	}
	return q
}

func (f *importer) mayMention(q query) bool { return slices.ContainsFunc(q, f.words.mayHaveAll) }

// wordFilter is a Bloom filter, in which a word sets three bits of one slot.
type wordFilter []uint64

// Code has a new word in about 30 bytes, which leaves each some 16 bits.
const (
	bytesPerSlot = 128
	minSlots     = 8
	maxSlots     = 1 << 13
)

func (f wordFilter) place(hash uint64) (slot *uint64, bits uint64) {
	return &f[uint32(hash>>14)%uint32(len(f))], 1<<(hash>>58) | 1<<(hash>>52&63) | 1<<(hash>>46&63)
}

func (f wordFilter) add(hash uint64) {
	slot, bits := f.place(hash)
	*slot |= bits
}

func (f wordFilter) mayHaveAll(hashes []uint64) bool {
	return !slices.ContainsFunc(hashes, func(hash uint64) bool {
		slot, bits := f.place(hash)
		return *slot&bits != bits
	})
}

var isWordByte = func() (table [256]bool) {
	for _, c := range []byte("_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") {
		table[c] = true
	}
	return table
}()

// eachWord hashes the runs of ASCII letters, digits and underscores. One after a backslash also counts
// without its first letter, which may end an escape.
func eachWord(text []byte, visit func(hash uint64)) {
	const multiplier = 0x9E3779B97F4A7C15
	for i := 0; i < len(text); i++ {
		start, hash := i, uint64(0)
		for ; i < len(text) && isWordByte[text[i]]; i++ {
			hash = (hash + uint64(text[i])) * multiplier
		}
		if i > start {
			visit(hash)
			if start > 0 && text[start-1] == '\\' {
				eachWord(text[start+1:i], visit)
			}
		}
	}
}
