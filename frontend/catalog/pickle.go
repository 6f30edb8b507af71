package catalog

import (
	"bytes"
	"regexp"
	"slices"
)

var (
	// pickledFrame is the start of a pickle whose object is a DataFrame, and no subclass of it.
	pickledFrame = regexp.MustCompile(`(?s)^.{0,13}pandas(\.core\.frame)?.{1,3}DataFrame\W`)
	// plainAxes is its end, if the columns have one level and the rows are numbered.
	plainAxes = regexp.MustCompile(`(?s)[\x05\n]Index\W.*RangeIndex`)
)

// IsPickledFrame reports whether a file holds a frame with one level of columns, numbered rows and no categories.
// Nothing is unpickled: the names of the classes tell.
func IsPickledFrame(path string) bool {
	const headBytes, tailBytes = 64, 64 << 10
	file, err := openData(path)
	if err != nil {
		return false
	}
	defer file.release()
	head, err := file.section(0, min(file.size, headBytes))
	if err != nil || !pickledFrame.Match(asASCII(head)) {
		return false
	}
	tail, err := file.section(max(file.size-tailBytes, 0), min(file.size, tailBytes))
	return err == nil && plainAxes.Match(asASCII(tail)) && !mayMention(file, "MultiIndex", "Categorical")
}

// mayMention reports whether a file holds one of some words, or is too large to tell.
func mayMention(file *dataFile, names ...string) bool {
	const blockBytes, overlap, mostBytes = 1 << 20, 32, 2 << 30
	for offset := int64(0); offset < file.size; offset += blockBytes {
		block, err := file.section(offset, min(file.size-offset, blockBytes+overlap))
		if err != nil || file.size > mostBytes || slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(block, []byte(name)) }) {
			return true
		}
	}
	return false
}

// asASCII replaces the bytes that a pattern would read as UTF-8.
func asASCII(data []byte) []byte {
	for i, b := range data {
		if b >= 0x80 {
			data[i] = 0
		}
	}
	return data
}
