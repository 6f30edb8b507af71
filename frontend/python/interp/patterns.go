package interp

import (
	"strings"

	"magicpush/pipeline"
)

// Listing makes the list of names that a look at the file system gives. They match a pattern, unless that is "".
func (in *Interpreter) Listing(pattern string, item pipeline.PyTypes) *Data {
	return &Data{Kind: "list", Item: item, Born: in.Now(), pattern: pattern}
}

// ListingOf has a list that holds the items of another keep their pattern.
func (d *Data) ListingOf(source *Data) *Data {
	if source.changedAt == 0 {
		d.pattern = source.pattern
	}
	return d
}

// listed records that a name comes from a list.
func (in *Interpreter) listed(name *pipeline.Expr, d *Data) *pipeline.Expr {
	if d.pattern != "" && d.changedAt == 0 {
		if in.patterns == nil {
			in.patterns = map[uint64]string{}
		}
		in.patterns[name.Key()] = d.pattern
	}
	return name
}

// Pattern is a glob pattern that a path matches.
func (in *Interpreter) Pattern(e *pipeline.Expr) (string, bool) {
	if text, ok := e.Text(); ok || e.Size() > pipeline.MaxExprSize {
		return text, ok && !strings.ContainsAny(text, "*?[")
	}
	if pattern, ok := in.patterns[e.Key()]; ok || len(e.Args) == 0 || len(e.Args) > 2 {
		return pattern, ok
	}
	first, known := in.Pattern(e.Args[0])
	if len(e.Args) == 1 {
		return first, known && (e.IsPy("format") || e.IsPy("str"))
	}
	second, alsoKnown := in.Pattern(e.Args[1])
	if e.IsPy("+") {
		return first + second, known && alsoKnown
	}
	return string(JoinPath(first, second)), known && alsoKnown && (e.IsPy("/") || e.Name == "os.path.join")
}
