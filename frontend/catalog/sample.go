package catalog

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"magicpush/pipeline"
)

// cellClass is a set of the things that sampled cells turn into.
type cellClass uint8

const (
	nullCell cellClass = 1 << iota
	numberCell
	boolCell
	textCell
	timeCell
	// doubtfulCell is text that only some engines or versions convert, such as "1e999" or "tRue".
	doubtfulCell
	// foreignCell is a value that stays what it is beside text, as a number cell in a sheet does.
	foreignCell
)

// kind is what a column of such cells loads as. One word keeps the whole column as text.
func (c cellClass) kind() pipeline.Kind {
	values := c &^ (nullCell | foreignCell)
	switch {
	case c&textCell != 0 && c&foreignCell == 0:
		return pipeline.Text
	case values == numberCell:
		return pipeline.Number
	case values == timeCell:
		return pipeline.Time
	case values == boolCell && c&nullCell == 0:
		return pipeline.Bool
	}
	return pipeline.Unknown
}

var (
	defaultNulls = []string{"", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND",
		"1.#QNAN", "<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"}
	defaultBools = []string{"True", "TRUE", "true", "False", "FALSE", "false"}
)

var (
	fineTime = regexp.MustCompile(`(?i)(\d:\d\d|\dT\d{4,6})(\.\d{7}|(\.\d+)?( ?[ap]m)? ?(utc|gmt)?[+-]\d)`)
	utcTime  = regexp.MustCompile(`(?i)(\d:\d\d|\dT\d{4,6})(\.\d+)?( ?[ap]m)? ?(z|utc|gmt)\b`)
)

// holdsFineTimes reports whether a column shows UTC offsets, nanoseconds, or times both in UTC and without a zone.
func holdsFineTimes[Cell any](rows [][]Cell, position int, text func(Cell) string) bool {
	var inUTC, local bool
	for _, row := range rows {
		if position >= len(row) {
			continue
		}
		switch cell := text(row[position]); {
		case !strings.ContainsAny(cell, "0123456789"):
		case !strings.ContainsAny(cell, ":T"):
			local = true
		case fineTime.MatchString(cell):
			return true
		case utcTime.MatchString(cell):
			inUTC = true
		default:
			local = true
		}
	}
	return inUTC && local
}

// spelling is how a call reads numbers, truth values and nulls from text.
type spelling struct {
	decimal, thousands string
	bools              []string
	nulls              []string
	nullsByColumn      map[string][]string
	// unknown is set when an option is not modelled, so that no kind can be told.
	unknown bool
}

func readSpelling(o *options) spelling {
	s := spelling{nullsByColumn: map[string][]string{}}
	s.decimal = s.mark(o.optional("decimal"), ".")
	s.thousands = s.mark(o.optional("thousands"), "")
	s.unknown = s.unknown || s.decimal == s.thousands
	s.bools = slices.Concat(defaultBools, s.words(o.optional("true_values")), s.words(o.optional("false_values")))
	if s.enabled(o, "keep_default_na") {
		s.nulls = defaultNulls
	}
	nulls := o.optional("na_values")
	if byColumn, ok := nulls.(map[string]any); ok {
		for name, words := range byColumn {
			s.nullsByColumn[name] = s.words(words)
			if _, err := strconv.Atoi(name); err == nil {
				s.unknown = true // it may be a position
			}
		}
	} else {
		s.nulls = slices.Concat(s.nulls, s.words(nulls))
	}
	if !s.enabled(o, "na_filter") {
		s.nulls, s.nullsByColumn = nil, nil
	}
	return s
}

func (s *spelling) enabled(o *options, name string) bool {
	value, given := o.take(name)
	s.unknown = s.unknown || given && value != true && value != false
	return value != false
}

func (s *spelling) mark(value any, byDefault string) string {
	if mark, ok := value.(string); ok && len(mark) == 1 && strings.Contains(".,' _", mark) {
		return mark
	}
	s.unknown = s.unknown || value != nil
	return byDefault
}

func (s *spelling) words(value any) []string {
	switch value := value.(type) {
	case nil:
	case string:
		return []string{value}
	case int64, float64:
		// As a null it could only empty a cell that is a number anyway.
		return []string{spell(value)}
	case []any:
		var words []string
		for _, item := range value {
			s.unknown = s.unknown || item == nil
			words = append(words, s.words(item)...)
		}
		return words
	default:
		s.unknown = true
	}
	return nil
}

func (s *spelling) classify(column, cell string) cellClass {
	switch {
	case s.unknown:
		return doubtfulCell
	case slices.Contains(s.nulls, cell) || slices.Contains(s.nullsByColumn[column], cell):
		return nullCell
	}
	trimmed := strings.Trim(cell, " \t")
	number, truth := s.isNumber(trimmed), slices.Contains(s.bools, cell)
	switch {
	case number && truth:
		return doubtfulCell
	case number || cell == "inf" || cell == "-inf":
		return numberCell
	case truth:
		return boolCell
	case cell != "" && s.resemblesValue(strings.TrimSpace(cell)):
		return doubtfulCell
	}
	return textCell
}

// isNumber accepts what every engine reads as a number. An int past 64 bits may load as an object.
func (s *spelling) isNumber(cell string) bool {
	mantissa := withoutSign(cell)
	if at := strings.IndexAny(mantissa, "eE"); at >= 0 {
		exponent := withoutSign(mantissa[at+1:])
		if exponent == "" || len(exponent) > 2 || !allDigits(exponent) {
			return false
		}
		mantissa = mantissa[:at]
	}
	whole, fraction, _ := strings.Cut(mantissa, s.decimal)
	if s.thousands != "" && strings.Contains(whole, s.thousands) {
		groups := strings.Split(whole, s.thousands)
		if slices.Contains(groups, "") {
			return false
		}
		whole = strings.Join(groups, "")
	}
	fits := len(whole) < 19 || len(whole) == 19 && whole <= "9223372036854775807"
	return fits && len(whole)+len(fraction) > 0 && allDigits(whole) && allDigits(fraction)
}

func (s *spelling) resemblesValue(cell string) bool {
	if cell == "" || strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false") ||
		strings.ContainsRune(cell, utf8.RuneError) || strings.ContainsRune(cell, 0) {
		return true
	}
	if s.thousands != "" {
		cell = strings.ReplaceAll(cell, s.thousands, "")
	}
	cell = strings.ToLower(withoutSign(strings.ReplaceAll(cell, s.decimal, ".")))
	if cell == "nan" || cell == "inf" || cell == "infinity" {
		return true
	}
	mantissa, exponent, _ := strings.Cut(cell, "e")
	if strings.Trim(mantissa, "0123456789.") != "" || !allDigits(withoutSign(strings.TrimSpace(exponent))) {
		return false
	}
	_, err := strconv.ParseFloat(mantissa, 64)
	return !errors.Is(err, strconv.ErrSyntax)
}

func withoutSign(text string) string {
	if text != "" && (text[0] == '+' || text[0] == '-') {
		return text[1:]
	}
	return text
}

func allDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}
