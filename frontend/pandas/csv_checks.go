package pandas

import (
	"regexp"
	"slices"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// csvChecks works out how a CSV reader can leave out columns and still reject a malformed file.
func (l *loader) csvChecks() {
	if l.format != catalog.CSV || isConstant(l.args["engine"], "pyarrow") {
		return // Arrow counts the fields of a line whatever it loads
	}
	read, dtype := l.read, l.args["dtype"]
	read.ChecksLines, read.ListsAlready = true, l.given("usecols")
	read.SkipsBadLines = l.given("on_bad_lines") && !isConstant(l.args["on_bad_lines"], "error")
	read.CanSkip = l.usesCEngine() && !l.given("dtype_backend")
	switch {
	case !l.given("dtype"):
	case dtype.Form != pipeline.Collection:
		read.OneDtype, read.CanSkip = true, read.CanSkip && takesAnyText(dtype)
	default:
		for pair := range slices.Chunk(dtype.Args, 2) {
			name, _ := label(pair[0])
			if last := pair[len(pair)-1]; last.Value == ops.SkipDtype {
				read.Skipped = append(read.Skipped, name)
			} else if !takesAnyText(last) {
				read.Validated = append(read.Validated, name)
			}
		}
	}
	// The repeats of a name take its dtype.
	for _, name := range l.schema.Names() {
		if match := repeatedName.FindStringSubmatch(string(name)); match != nil && l.schema.Has(pipeline.Name(match[1])) {
			if read.Repeats == nil {
				read.Repeats = map[pipeline.Name]pipeline.Name{}
			}
			read.Repeats[name] = pipeline.Name(match[1])
		}
	}
}

var repeatedName = regexp.MustCompile(`(?s)^(.*)\.\d+$`)

func takesAnyText(dtype *pipeline.Expr) bool {
	kind := pipeline.TypeOfDtype(pipeline.DtypeOf(dtype)).Kind
	return kind == pipeline.Text || kind == pipeline.Category || isObjectDtype(dtype)
}

func isObjectDtype(dtype *pipeline.Expr) bool {
	return dtype.Name == "builtins.object" || dtype.Value == "object"
}

// usesCEngine reports whether pandas is sure not to fall back on its Python engine, which cannot cut text to a byte.
func (l *loader) usesCEngine() bool {
	oneByte := func(parameter string) bool {
		text, _ := l.args[parameter].Text()
		return l.args[parameter] == nil || len(text) == 1 || text == `\s+`
	}
	return (!l.given("engine") || isConstant(l.args["engine"], "c")) &&
		(!l.given("skipfooter") || isConstant(l.args["skipfooter"], int64(0))) &&
		oneByte("sep") && oneByte("delimiter") && oneByte("quotechar") && !l.given("dialect")
}
