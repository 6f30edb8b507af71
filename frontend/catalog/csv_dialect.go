package catalog

import (
	"regexp"
	"slices"
	"strings"
)

// engine is one of the parsers behind read_csv. They split the same bytes differently.
type engine uint8

const (
	cEngine engine = iota
	pythonEngine
	arrowEngine
)

// dialect is how text splits into rows and fields. A zero byte is a character that is not in use.
type dialect struct {
	engine engine
	// Fields are parted by one of delimiter, runs of blanks and pattern.
	delimiter byte
	blanks    bool
	pattern   *regexp.Regexp

	quote, escape, comment, terminator byte
	doubleQuote                        bool
	skipInitialSpace                   bool
	skipBlankLines                     bool
	// quotingTypes is set when quotes decide what is a number.
	quotingTypes bool
}

// The values of csv.QUOTE_*.
const (
	quoteMinimal int64 = iota
	quoteAll
	quoteNonNumeric
	quoteNone
)

// readDialect picks the engine as pandas does: the one named, else C unless an option needs Python.
func readDialect(o *options, needsPython bool) dialect {
	d := dialect{
		quote:            o.character("quotechar", '"'),
		escape:           o.character("escapechar", 0),
		comment:          o.character("comment", 0),
		terminator:       o.character("lineterminator", 0),
		doubleQuote:      o.flag("doublequote", true),
		skipInitialSpace: o.flag("skipinitialspace", false),
		skipBlankLines:   o.flag("skip_blank_lines", true),
	}
	switch o.only("quoting", quoteMinimal, quoteAll, quoteNonNumeric, quoteNone) {
	case quoteNone:
		d.quote = 0
	case quoteNonNumeric:
		d.quotingTypes = true
	}
	o.only("dialect")
	named := o.only("engine", "c", "python", "pyarrow")
	if named == "pyarrow" {
		d.engine = arrowEngine
	} else if named == "python" || needsPython {
		d.engine = pythonEngine
	}
	d.readSeparator(o)
	if d.terminator != 0 && d.engine != cEngine {
		o.refuse("lineterminator", string(d.terminator))
	}
	d.refuseSharedCharacters(o)
	return d
}

func (d *dialect) readSeparator(o *options) {
	name := "sep"
	value, given := o.take(name)
	if alias, ok := o.take("delimiter"); ok && (alias != nil || !given) {
		name, value, given = "delimiter", alias, true
	}
	if o.flag("delim_whitespace", false) {
		value, given = `\s+`, true
	}
	separator, _ := value.(string)
	switch {
	case !given:
		d.delimiter = ','
	case len(separator) == 1 && separator != "\x00":
		d.delimiter = separator[0]
	case separator == `\s+` && d.engine == cEngine:
		d.blanks = true
	default:
		d.pattern = separatorPattern(separator)
		if d.pattern == nil || d.engine == arrowEngine {
			o.refuse(name, value)
		}
		d.engine = pythonEngine
	}
}

// separatorPattern compiles the patterns that mean the same to Python's re.split, on ASCII blanks.
// A group would add fields, and the two disagree on empty matches, {,n} and [[:classes:]].
func separatorPattern(separator string) *regexp.Regexp {
	if len([]rune(separator)) < 2 {
		return nil
	}
	for i := 0; i < len(separator); i++ {
		rest := separator[i:]
		if rest[0] == '\\' && len(rest) > 1 {
			if i++; isWordByte(rest[1]) && rest[1] != 's' && rest[1] != 't' {
				return nil
			}
		} else if rest[0] == '^' || rest[0] == '$' || strings.HasPrefix(rest, "{,") || strings.HasPrefix(rest, "[:") && strings.Contains(separator[:i], "[") {
			return nil
		}
	}
	pattern, err := regexp.Compile(separator)
	if err != nil || pattern.NumSubexp() > 0 || pattern.MatchString("") {
		return nil
	}
	return pattern
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// refuseSharedCharacters refuses a character with two jobs: which one wins varies with the parser's state.
func (d *dialect) refuseSharedCharacters(o *options) {
	used := []byte{'\n', '\r'}
	if d.terminator != 0 {
		used = nil
	}
	claim := func(name string, c byte) {
		if c != 0 && (slices.Contains(used, c) || name != "sep" && isBlank(c)) {
			o.refuse(name, string(c))
		}
		used = append(used, c)
	}
	claim("sep", d.delimiter)
	claim("lineterminator", d.terminator)
	claim("quotechar", d.quote)
	claim("escapechar", d.escape)
	claim("comment", d.comment)
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
