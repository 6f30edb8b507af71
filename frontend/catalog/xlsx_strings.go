package catalog

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// sharedStrings unpacks a workbook's string table only as far as some sample refers to it, and gives
// only the items that are asked for to the slow XML decoder.
type sharedStrings struct {
	// packed is the table as the archive holds it, so that it outlives the open file.
	packed []byte

	mutex sync.Mutex
	rest  io.Reader
	text  bytes.Buffer
	// starts holds the offset of each item in text.
	starts []int
	// err is why no more text comes.
	err error
}

const (
	stringsChunk     = 128 << 10
	maxRecentStrings = 4
)

// recentStrings holds the tables that were opened last. A later sheet's strings lie behind those of
// all earlier ones, which each call on a workbook would otherwise unpack again.
var recentStrings struct {
	sync.Mutex
	tables []*sharedStrings
}

func (b *workbook) openStrings() (*sharedStrings, error) {
	at := slices.IndexFunc(b.archive.File, func(part *zip.File) bool { return part.Name == b.stringsPart })
	if at < 0 {
		return nil, fs.ErrNotExist
	}
	content, err := b.archive.File[at].OpenRaw()
	if err != nil {
		return nil, err
	}
	packed, err := io.ReadAll(io.LimitReader(content, maxPartBytes))
	if err != nil {
		return nil, err
	}
	if content = bytes.NewReader(packed); b.archive.File[at].Method != zip.Store {
		content = flate.NewReader(content)
	}
	return reused(&sharedStrings{packed: packed, rest: io.LimitReader(content, maxPartBytes)}), nil
}

// reused returns a recent table of the same content in place of a new one.
func reused(table *sharedStrings) *sharedStrings {
	recentStrings.Lock()
	defer recentStrings.Unlock()
	recent := recentStrings.tables
	for _, known := range recent {
		if bytes.Equal(known.packed, table.packed) {
			return known
		}
	}
	recentStrings.tables = append([]*sharedStrings{table}, recent[:min(len(recent), maxRecentStrings-1)]...)
	return table
}

func (b *workbook) sharedString(reference string) (string, error) {
	var text richText
	position, err := strconv.ParseUint(reference, 10, 31)
	if err == nil && b.strings == nil {
		b.strings, err = b.openStrings()
	}
	if err == nil {
		err = b.strings.decode(int(position), &text)
	}
	if err != nil {
		return "", fmt.Errorf("shared string %s is out of reach: %w", reference, err)
	}
	// openpyxl undoes this one escape, and leaves _x000D_ and the others in the text.
	return strings.ReplaceAll(text.String(), "x005F_", ""), nil
}

func (s *sharedStrings) decode(position int, into *richText) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	// An item is whole once the next has started.
	for s.err == nil && len(s.starts) <= position+1 {
		_, s.err = io.CopyN(&s.text, s.rest, stringsChunk)
		s.starts = withItemStarts(s.starts, s.text.Bytes())
	}
	if position >= len(s.starts) {
		return s.err
	}
	return xml.Unmarshal(s.text.Bytes()[s.starts[position]:], into)
}

// unparsed lists the opening and the closing of each kind of XML in which a "<" starts no tag.
var unparsed = [][2]string{{"!--", "-->"}, {"![CDATA[", "]]>"}, {"?", "?>"}}

// withItemStarts adds the offsets of the <si> tags that follow the last one known.
func withItemStarts(starts []int, text []byte) []int {
	rest := text
	if len(starts) > 0 {
		rest = text[starts[len(starts)-1]+1:]
	}
	for {
		_, rest, _ = bytes.Cut(rest, []byte("<"))
		end := bytes.IndexAny(rest, "/> \t\r\n")
		if end < 0 {
			return starts
		}
		if name := rest[:end]; string(name[bytes.IndexByte(name, ':')+1:]) == "si" && name[0] != '!' {
			starts = append(starts, len(text)-len(rest)-1)
		}
		for _, marks := range unparsed {
			if inside, ok := bytes.CutPrefix(rest, []byte(marks[0])); ok {
				_, rest, _ = bytes.Cut(inside, []byte(marks[1]))
				break
			}
		}
	}
}
