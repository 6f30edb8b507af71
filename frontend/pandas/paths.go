package pandas

import (
	"path"
	"slices"
	"strings"

	"magicpush/frontend/words"
	"magicpush/pipeline"
)

func joinPath(folder, name string) filePath {
	if path.IsAbs(name) || folder == "." || folder == "" {
		return filePath(name)
	}
	return filePath(strings.TrimSuffix(folder, "/") + "/" + name)
}

func (p workingPath) attribute(_ *interpreter, name string) value {
	if name == "parent" {
		return workingPath(joinPath(string(p), ".."))
	}
	return &unknown{tame: true, name: name}
}

// fileName is the text under which a value opens a file.
func fileName(v value) (string, bool) {
	if p, ok := v.(workingPath); ok {
		return path.Clean(string(p)), true
	}
	return constantText(v)
}

func pathAttribute(p filePath, name string) value {
	base := path.Base(string(p))
	switch name {
	case "parent":
		if base == ".." {
			return nil
		}
		return filePath(path.Dir(string(p)))
	case "name":
		return pipeline.Const(base)
	case "stem":
		return pipeline.Const(strings.TrimSuffix(base, path.Ext(base)))
	case "suffix":
		return pipeline.Const(path.Ext(base))
	}
	return nil
}

func (in *interpreter) pathFunction(name string, c *call) value {
	var texts []string
	working := name == "pathlib.Path.cwd" || name == "os.getcwd" || name == "os.path.abspath" || name == "os.path.realpath"
	for i, v := range c.values() {
		text, ok := constantText(v)
		if folder, isWorking := v.(workingPath); isWorking && i == 0 {
			text, ok, working = string(folder), true, true
		}
		if !ok {
			if strings.HasPrefix(name, "pathlib.") && strings.HasSuffix(name, "Path") && in.plainArguments(c) {
				return in.fresh(pipeline.PyOther)
			}
			return nil
		}
		texts = append(texts, text)
	}
	joined := filePath(".")
	for _, text := range texts {
		joined = joinPath(string(joined), text)
	}
	if working && !path.IsAbs(string(joined)) {
		switch name {
		case "os.path.dirname":
			return workingPath(joinPath(string(joined), ".."))
		case "pathlib.Path", "pathlib.Path.cwd", "os.path.join", "os.fspath", "os.getcwd", "os.path.abspath", "os.path.realpath":
			return workingPath(joined)
		}
		return nil
	}
	switch name {
	case "pathlib.Path", "pathlib.PurePath":
		return joined
	case "os.path.join", "os.fspath":
		return pipeline.Const(string(joined))
	case "os.path.abspath", "os.path.realpath":
		return pipeline.Const(path.Clean(string(joined)))
	case "os.path.dirname":
		if slash := strings.LastIndexByte(string(joined), '/'); slash > 0 {
			return pipeline.Const(string(joined[:slash]))
		}
	case "os.path.basename":
		if !strings.HasSuffix(string(joined), "/") && joined != "." {
			return pipeline.Const(path.Base(string(joined)))
		}
	}
	return nil
}

func (in *interpreter) pathMethod(p filePath, name string, c *call) value {
	switch text, isText := constantText(append(c.values(), nil)[0]); {
	case (name == "resolve" || name == "absolute") && path.IsAbs(string(p)):
		return p
	case name == "resolve" || name == "absolute":
		return workingPath(p)
	case name == "as_posix":
		return pipeline.Const(string(p))
	case name == "joinpath":
		c.positional = append([]argument{{value: p}}, c.positional...)
		if joined := in.pathFunction("pathlib.Path", c); joined != nil {
			return joined
		}
	case name == "with_name" && isText:
		return joinPath(path.Dir(string(p)), text)
	case name == "with_suffix" && isText:
		return filePath(strings.TrimSuffix(string(p), path.Ext(string(p))) + text)
	case name == "glob" || name == "rglob" || name == "iterdir":
		in.runUnknown("." + name)
		return in.newData("list", pipeline.PyOther)
	case strings.HasPrefix(name, "write") || name == "open":
		in.noteWritten(p)
	}
	return in.callTame("."+name, c, false)
}

// fileWriters are the library functions that may replace a file which an argument names.
var fileWriters = words.Of(`ExcelWriter ParquetWriter write_table write_to_dataset write_dataset write_feather write_csv savetxt
	replace rename renames symlink link system urlretrieve`)

// unpackers gives the parameters of the calls that unpack an archive, up to the one that names the folder.
var unpackers = map[string][]string{"extractall": {"path"}, "extract": {"member", "path"}, "unpack_archive": {"filename", "extract_dir"}}

func (in *interpreter) noteUnpacked(name string, c *call) {
	_, last := splitDotted(name)
	parameters := unpackers[last]
	if parameters == nil {
		return
	}
	target := c.keyword(parameters[len(parameters)-1])
	if len(c.positional) >= len(parameters) {
		target = c.positional[len(parameters)-1].value
	}
	folder, _ := fileName(target)
	in.facts.unpacked = append(in.facts.unpacked, path.Base(path.Clean(folder)))
}

// mayBeUnpacked goes by a folder's last name, which its absolute and its relative path share.
func (in *interpreter) mayBeUnpacked(file string) bool {
	return slices.ContainsFunc(in.facts.unpacked, func(folder string) bool {
		return folder == "." || folder == ".." || folder == "/" || slices.Contains(strings.Split(file, "/"), folder)
	})
}

// noteWritten records the files that values may name, also as words of a command.
func (in *interpreter) noteWritten(values ...value) {
	for _, v := range values {
		if file, ok := fileName(v); ok {
			for _, name := range append(strings.Fields(file), file) {
				in.facts.written[path.Clean(name)] = true
			}
		} else if database, ok := v.(*connection); ok {
			in.facts.written[database.path] = true
		} else if command, ok := v.(*list); ok {
			in.noteWritten(slices.DeleteFunc(slices.Clone(in.parts(command)), isContainer)...)
		}
	}
}

// mayHaveWritten reports whether the script has written a file, by its absolute or its relative path.
func (in *interpreter) mayHaveWritten(file string) bool {
	file = path.Clean(file)
	endsIn := func(whole, end string) bool { return path.IsAbs(whole) && strings.HasSuffix(whole, "/"+end) }
	for written := range in.facts.written {
		if written == file || endsIn(written, file) || endsIn(file, written) {
			return true
		}
	}
	return false
}
