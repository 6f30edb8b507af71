package stdlib

import (
	"path"
	"strings"

	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

func pathFunction(in *interp.Interpreter, name string, c *interp.Call) interp.Value {
	var texts []string
	working := words.In(name, "pathlib.Path.cwd os.getcwd os.path.abspath os.path.realpath")
	for i, v := range c.Values() {
		text, ok := interp.ConstantText(v)
		if folder, isWorking := v.(interp.WorkingPath); isWorking && i == 0 {
			text, ok, working = string(folder), true, true
		}
		if !ok {
			if strings.HasPrefix(name, "pathlib.") && strings.HasSuffix(name, "Path") && in.PlainArguments(c) {
				return usualPath(in, c)
			}
			return nil
		}
		texts = append(texts, text)
	}
	joined := interp.FilePath(".")
	for _, text := range texts {
		joined = interp.JoinPath(string(joined), text)
	}
	if working && !path.IsAbs(string(joined)) {
		switch name {
		case "os.path.dirname":
			return interp.WorkingPath(interp.JoinPath(string(joined), ".."))
		case "pathlib.Path", "pathlib.Path.cwd", "os.path.join", "os.fspath", "os.getcwd", "os.path.abspath", "os.path.realpath":
			return interp.WorkingPath(joined)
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

func pathMethod(in *interp.Interpreter, p interp.FilePath, name string, c *interp.Call) interp.Value {
	switch text, isText := interp.ConstantText(c.First()); {
	case (name == "resolve" || name == "absolute") && path.IsAbs(string(p)):
		return p
	case name == "resolve" || name == "absolute":
		return interp.WorkingPath(p)
	case name == "as_posix":
		return pipeline.Const(string(p))
	case name == "joinpath":
		c.Positional = append([]interp.Argument{{Value: p}}, c.Positional...)
		if joined := pathFunction(in, "pathlib.Path", c); joined != nil {
			return joined
		}
	case name == "with_name" && isText:
		return interp.JoinPath(path.Dir(string(p)), text)
	case name == "with_suffix" && isText:
		return interp.FilePath(strings.TrimSuffix(string(p), path.Ext(string(p))) + text)
	case words.In(name, "glob rglob iterdir"):
		in.RunUnknown("." + name)
		pattern := map[string]string{"glob": text, "rglob": "**" + text, "iterdir": "*"}[name]
		if !isText && name != "iterdir" || len(c.Keywords) > 0 || strings.ContainsAny(string(p), "*?[") {
			return in.NewData("list", pipeline.PyOther)
		}
		return in.Listing(string(interp.JoinPath(string(p), pattern)), pipeline.PyOther)
	case name == "read_text":
		in.CallTame("."+name, c, false)
		return in.Fresh(pipeline.PyText)
	case strings.HasPrefix(name, "write") || name == "open":
		in.NoteWritten(p)
	}
	return in.CallTame("."+name, c, false)
}

// usualPath is a path of which some part is known only to the running script.
func usualPath(in *interp.Interpreter, c *interp.Call) *pipeline.Expr {
	result, joined := in.Fresh(pipeline.PyOther), interp.FilePath(".")
	for _, v := range c.Values() {
		part, ok := in.Usual(v)
		if !ok {
			return result
		}
		joined = interp.JoinPath(string(joined), part)
	}
	return in.NoteUsual(result, string(joined))
}

// PathAttribute is a property of a known path, or nil.
func PathAttribute(p interp.FilePath, name string) interp.Value {
	base := path.Base(string(p))
	switch name {
	case "parent":
		if base == ".." {
			return nil
		}
		return interp.FilePath(path.Dir(string(p)))
	case "name":
		return pipeline.Const(base)
	case "stem":
		return pipeline.Const(strings.TrimSuffix(base, path.Ext(base)))
	case "suffix":
		return pipeline.Const(path.Ext(base))
	}
	return nil
}
