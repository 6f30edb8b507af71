// Package filelog records what a script may have done to files, since a file that it replaces is not the one that we see.
package filelog

import (
	"path"
	"slices"
	"strings"

	"magicpush/frontend/words"
)

// Writers are the library functions that may replace a file which an argument names.
var Writers = words.Of(`ExcelWriter ParquetWriter write_table write_to_dataset write_dataset write_feather write_csv savetxt
	replace rename renames symlink link system urlretrieve`)

// Unpackers gives the parameters of the calls that unpack an archive, up to the one that names the folder.
var Unpackers = map[string][]string{
	"extractall": {"path"}, "extract": {"member", "path"}, "unpack_archive": {"filename", "extract_dir"},
}

// Log holds the effects so far. Its zero has none.
type Log struct {
	// usual and patterns hold, by the key of a value, its default and the glob pattern that it matches.
	usual, patterns map[uint64]string

	// MayHaveMoved is set once the working directory may be another.
	MayHaveMoved bool
	written      words.Set
	unpacked     []string
}

// NoteWritten records a file, or a database.
func (l *Log) NoteWritten(file string) {
	if l.written == nil {
		l.written = words.Set{}
	}
	l.written[path.Clean(file)] = true
}

// MayHaveWritten reports whether the script has written a file, by its absolute or its relative path.
func (l *Log) MayHaveWritten(file string) bool {
	file = path.Clean(file)
	endsIn := func(whole, end string) bool { return path.IsAbs(whole) && strings.HasSuffix(whole, "/"+end) }
	for written := range l.written {
		if written == file || endsIn(written, file) || endsIn(file, written) {
			return true
		}
	}
	return false
}

// MayHaveWrittenLike reports whether the script has written a file whose name fits a pattern.
func (l *Log) MayHaveWrittenLike(pattern string) bool {
	for written := range l.written {
		if matches, err := path.Match(path.Base(pattern), path.Base(written)); matches || err != nil {
			return true
		}
	}
	return false
}

// NoteUnpacked records a folder whose files an archive may have replaced.
func (l *Log) NoteUnpacked(folder string) {
	l.unpacked = append(l.unpacked, path.Base(path.Clean(folder)))
}

// MayBeUnpacked goes by a folder's last name, which its absolute and its relative path share.
func (l *Log) MayBeUnpacked(file string) bool {
	return slices.ContainsFunc(l.unpacked, func(folder string) bool {
		return folder == "." || folder == ".." || folder == "/" || slices.Contains(strings.Split(file, "/"), folder)
	})
}
