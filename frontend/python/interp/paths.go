package interp

import (
	"path"
	"slices"
	"strings"

	"magicpush/frontend/python/filelog"
)

// JoinPath is folder / name.
func JoinPath(folder, name string) FilePath { return FilePath(filelog.Join(folder, name)) }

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

// Files is what the script may have done to files so far.
func (in *Interpreter) Files() *filelog.Log { return &in.facts.files }

// noteFiles records what a call of a library's function may do to files, and to the working directory.
func (in *Interpreter) noteFiles(name string, c *Call) {
	root, _, _ := strings.Cut(name, ".")
	if _, last := SplitDotted(name); filelog.Writers[last] || root == "shutil" || root == "subprocess" {
		in.NoteWritten(c.Values()...)
	}
	in.noteUnpacked(name, c)
	in.Files().MayHaveMoved = in.Files().MayHaveMoved || name == "os.chdir"
}

func (in *Interpreter) noteUnpacked(name string, c *Call) {
	_, last := SplitDotted(name)
	parameters := filelog.Unpackers[last]
	if parameters == nil {
		return
	}
	target := c.Keyword(parameters[len(parameters)-1])
	if len(c.Positional) >= len(parameters) {
		target = c.Positional[len(parameters)-1].Value
	}
	folder, _ := FileName(target)
	in.Files().NoteUnpacked(folder)
}

// NoteWritten records the files that values may name, also as words of a command.
func (in *Interpreter) NoteWritten(values ...Value) {
	for _, v := range values {
		if file, ok := in.Usual(v); ok {
			for _, name := range append(strings.Fields(file), file) {
				in.Files().NoteWritten(name)
			}
		} else if database, ok := v.(*Connection); ok {
			in.Files().NoteWritten(database.Path)
		} else if command, ok := v.(*List); ok {
			in.NoteWritten(slices.DeleteFunc(slices.Clone(in.Parts(command)), IsContainer)...)
		}
	}
}
