package pandas

import (
	"path"
	"strings"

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
				return in.fresh(sortOther)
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
		return in.newData("list", sortOther)
	case strings.HasPrefix(name, "write") || name == "open":
		in.facts.written[path.Clean(string(p))] = true
	}
	return in.callTame("."+name, c, false)
}
