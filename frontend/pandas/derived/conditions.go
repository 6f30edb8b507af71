package derived

import (
	"regexp"
	"strconv"
	"strings"

	"magicpush/frontend/python"
)

// rowsName is what the mask of a condition calls the table.
const rowsName = "_loaded"

// condition reads a WHERE clause of package pycode back into the mask that it came from.
type condition struct {
	// parameters holds the Python code of each.
	parameters map[string]string
	rest       string
	failed     bool
}

func token(pattern string) *regexp.Regexp { return regexp.MustCompile(`^\s*(?:` + pattern + `)`) }

const (
	quotedName = `"((?:[^"]|"")*)"`
	parameter  = `CAST\((?:%\((\w+)\)s|:(\w+)) AS [\w\[\]]+\)`
)

var (
	whereClause = regexp.MustCompile(`(?s) FROM loaded\s+WHERE (.*?)(?:\n\s*-- The first row of each pattern.*)?$`)

	orToken, andToken, comma = token(`OR `), token(`AND `), token(`,`)
	opening, closing         = token(`\(`), token(`\)`)
	negation                 = token(`IS NOT (?:1|TRUE)\b`)
	switchedOff              = token(parameter + ` IS NULL\s+OR `)
	largeKey                 = token(`abs\(CAST\(` + quotedName + ` AS float8\)\) >= 2\^53`)
	column                   = token(`(?:timezone\('UTC', ` + quotedName + `\)|(?:\+|NULLIF\(|CAST\()*` + quotedName +
		`(?: AS \w+\))?(?:, 'NaN'\))?)(?: COLLATE (?:BINARY|"C"))?`)
	operator = token(`(IS NULL|IS NOT NULL|IS NOT|IS DISTINCT FROM|IN|= ANY|[<>]=?|=)`)
	batches  = `\(SELECT CAST\(json_array_elements_text.*\s+FROM unnest\(ARRAY\(SELECT unnest\(` + parameter + `\)+ AS batch\)`
	bound    = token(batches + `|\(` + parameter + `\)|` + parameter)
	text     = token(`(TIMESTAMP |E)?'((?:[^']|'')*)'`)
	quotient = token(`\((-?\d+) / ([\d.]+)\)`)
	atom     = token(`(true|false|-?\d[\d.]*(?:e[-+]?\d+)?)`)
)

func (c *condition) take(token *regexp.Regexp) []string {
	match := token.FindStringSubmatch(c.rest)
	if match != nil {
		c.rest = c.rest[len(match[0]):]
	}
	return match
}

// expect is take, with empty groups for what is missing.
func (c *condition) expect(token *regexp.Regexp) []string {
	if match := c.take(token); match != nil {
		return match
	}
	c.failed, c.rest = true, ""
	return make([]string, token.NumSubexp()+1)
}

func (c *condition) mask(sql string) (mask string, ok bool) {
	match := whereClause.FindStringSubmatch(sql)
	if match == nil {
		return "", false
	}
	c.rest = match[1]
	mask = c.alternatives()
	return mask, !c.failed && strings.TrimSpace(c.rest) == ""
}

// alternatives relies on & binding tighter than |, as AND does than OR.
func (c *condition) alternatives() string {
	c.take(switchedOff)
	mask := c.test()
	for {
		switch {
		case c.take(andToken) != nil:
			mask += " & " + c.test()
		case c.take(orToken) != nil:
			mask += " | " + c.test()
		default:
			return mask
		}
	}
}

func columnNamed(quoted string) string {
	return rowsName + "[" + python.QuoteASCII(strings.ReplaceAll(quoted, `""`, `"`), '"') + "]"
}

func (c *condition) test() string {
	if c.take(opening) != nil {
		inner := "(" + c.alternatives() + ")"
		if c.expect(closing); c.take(negation) != nil {
			return "~" + inner
		}
		return inner
	}
	if match := c.take(largeKey); match != nil {
		return "(" + columnNamed(match[1]) + ".abs() >= 2**53)"
	}
	left := columnNamed(strings.Join(c.expect(column)[1:], ""))
	switch sign := c.expect(operator)[1]; sign {
	case "IS NULL":
		return left + ".isna()"
	case "IS NOT NULL":
		return left + ".notna()"
	case "IN", "= ANY":
		return left + ".isin(" + c.value() + ")"
	case "IS NOT", "IS DISTINCT FROM":
		return "(" + left + " != " + c.value() + ")"
	case "=":
		return "(" + left + " == " + c.value() + ")"
	default:
		return "(" + left + " " + sign + " " + c.value() + ")"
	}
}

func (c *condition) value() string {
	if match := c.take(bound); match != nil {
		code, known := c.parameters[strings.Join(match[1:], "")]
		c.failed = c.failed || !known
		return code
	}
	if match := c.take(text); match != nil {
		value := strings.ReplaceAll(match[2], "''", "'")
		if match[1] == "E" {
			var err error
			value, err = strconv.Unquote(`"` + value + `"`)
			c.failed = c.failed || err != nil
		}
		return python.QuoteASCII(value, '"')
	}
	if match := c.take(quotient); match != nil {
		digits, _ := strconv.ParseFloat(match[1], 64) // the pattern has checked both
		scale, _ := strconv.ParseFloat(match[2], 64)
		return python.FormatFloat(digits / scale)
	}
	if c.take(opening) == nil {
		return strings.NewReplacer("true", "True", "false", "False").Replace(c.expect(atom)[1])
	}
	items := []string{c.value()}
	for c.take(comma) != nil {
		items = append(items, c.value())
	}
	c.expect(closing)
	return "[" + strings.Join(items, ", ") + "]"
}
