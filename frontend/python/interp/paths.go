package interp

import (
	"path"
	"slices"
	"strings"

	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// JoinPath is folder / name.
func JoinPath(folder, name string) FilePath {
	if path.IsAbs(name) || folder == "." || folder == "" {
		return FilePath(name)
	}
	return FilePath(strings.TrimSuffix(folder, "/") + "/" + name)
}

func (p WorkingPath) attribute(name string) Value {
	if name == "parent" {
		return WorkingPath(JoinPath(string(p), ".."))
	}
	return &Unknown{Tame: true, Name: name}
}

// FileName is the text under which a value opens a file.
func FileName(v Value) (string, bool) {
	if p, ok := v.(WorkingPath); ok {
		return path.Clean(string(p)), true
	}
	return ConstantText(v)
}

func pathAttribute(p FilePath, name string) Value {
	base := path.Base(string(p))
	switch name {
	case "parent":
		if base == ".." {
			return nil
		}
		return FilePath(path.Dir(string(p)))
	case "name":
		return pipeline.Const(base)
	case "stem":
		return pipeline.Const(strings.TrimSuffix(base, path.Ext(base)))
	case "suffix":
		return pipeline.Const(path.Ext(base))
	}
	return nil
}

// fileWriters are the library functions that may replace a file which an argument names.
var fileWriters = words.Of(`ExcelWriter ParquetWriter write_table write_to_dataset write_dataset write_feather write_csv savetxt
	replace rename renames symlink link system urlretrieve`)

// unpackers gives the parameters of the calls that unpack an archive, up to the one that names the folder.
var unpackers = map[string][]string{"extractall": {"path"}, "extract": {"member", "path"}, "unpack_archive": {"filename", "extract_dir"}}

// noteFiles records what a call of a library's function may do to files, and to the working directory.
func (in *Interpreter) noteFiles(name string, c *Call) {
	root, _, _ := strings.Cut(name, ".")
	if _, last := SplitDotted(name); fileWriters[last] || root == "shutil" || root == "subprocess" {
		in.NoteWritten(c.Values()...)
	}
	in.noteUnpacked(name, c)
	in.facts.movedAway = in.facts.movedAway || name == "os.chdir"
}

func (in *Interpreter) noteUnpacked(name string, c *Call) {
	_, last := SplitDotted(name)
	parameters := unpackers[last]
	if parameters == nil {
		return
	}
	target := c.Keyword(parameters[len(parameters)-1])
	if len(c.Positional) >= len(parameters) {
		target = c.Positional[len(parameters)-1].Value
	}
	folder, _ := FileName(target)
	in.facts.unpacked = append(in.facts.unpacked, path.Base(path.Clean(folder)))
}

// MayBeUnpacked goes by a folder's last name, which its absolute and its relative path share.
func (in *Interpreter) MayBeUnpacked(file string) bool {
	return slices.ContainsFunc(in.facts.unpacked, func(folder string) bool {
		return folder == "." || folder == ".." || folder == "/" || slices.Contains(strings.Split(file, "/"), folder)
	})
}

// NoteWritten records the files that values may name, also as words of a command.
func (in *Interpreter) NoteWritten(values ...Value) {
	for _, v := range values {
		if file, ok := in.Usual(v); ok {
			for _, name := range append(strings.Fields(file), file) {
				in.facts.written[path.Clean(name)] = true
			}
		} else if database, ok := v.(*Connection); ok {
			in.facts.written[database.Path] = true
		} else if command, ok := v.(*List); ok {
			in.NoteWritten(slices.DeleteFunc(slices.Clone(in.Parts(command)), IsContainer)...)
		}
	}
}

// MayHaveWritten reports whether the script has written a file, by its absolute or its relative path.
func (in *Interpreter) MayHaveWritten(file string) bool {
	file = path.Clean(file)
	endsIn := func(whole, end string) bool { return path.IsAbs(whole) && strings.HasSuffix(whole, "/"+end) }
	for written := range in.facts.written {
		if written == file || endsIn(written, file) || endsIn(file, written) {
			return true
		}
	}
	return false
}

// MayHaveMoved reports whether the script may have changed its working directory.
func (in *Interpreter) MayHaveMoved() bool { return in.facts.movedAway }
