package reader

import (
	"regexp"
	"slices"

	"magicpush/frontend/catalog"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// csvChecks works out how a CSV reader can leave out columns and still reject a malformed file.
func (l *loader) csvChecks() {
	if l.Format != catalog.CSV || scalar.Is(l.Args["engine"], "pyarrow") {
		return // Arrow counts the fields of a line whatever it loads
	}
	read, dtype := l.read, l.Args["dtype"]
	read.ChecksLines, read.ListsAlready = true, l.Given("usecols")
	read.SkipsBadLines = l.Given("on_bad_lines") && !scalar.Is(l.Args["on_bad_lines"], "error")
	read.CanSkip = l.usesCEngine() && !l.Given("dtype_backend")
	switch {
	case !l.Given("dtype"):
	case dtype.Form != pipeline.Collection:
		read.OneDtype, read.CanSkip = true, read.CanSkip && takesAnyText(dtype)
	default:
		for pair := range slices.Chunk(dtype.Args, 2) {
			name, _ := Label(pair[0])
			if last := pair[len(pair)-1]; last.Value == ops.SkipDtype {
				read.Skipped = append(read.Skipped, name)
			} else if !takesAnyText(last) {
				read.Validated = append(read.Validated, name)
			}
		}
	}
	// The repeats of a name take its dtype.
	for _, name := range l.schema.Names() {
		if match := repeatedName.FindStringSubmatch(string(name)); match != nil && l.schema.Find(pipeline.Name(match[1])) != nil {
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
		text, _ := l.Args[parameter].Text()
		return l.Args[parameter] == nil || len(text) == 1 || text == `\s+`
	}
	skipsFooter := l.Given("skipfooter") && !scalar.Is(l.Args["skipfooter"], int64(0))
	plainMarks := oneByte("sep") && oneByte("delimiter") && oneByte("quotechar")
	return l.usesEngine("c") && !skipsFooter && plainMarks && !l.Given("dialect")
}
