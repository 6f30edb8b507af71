package builtin

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	"magicpush/frontend/sql/rel"
)

func concatenated(a, b *rel.Expr) *rel.Expr {
	x, known := a.Value.(string)
	if y, also := b.Value.(string); known && also {
		return rel.Word(x + y)
	}
	return strict("sql.concat", text, a, b)
}

// shown is a value as concat writes it.
func shown(e *rel.Expr) *rel.Expr {
	if e.Type == boolean {
		return strict("sql.left", text, Cast(e, text), rel.Integer(1))
	}
	return Cast(e, text)
}

func concat(args []*rel.Expr) *rel.Expr {
	result := rel.Word("")
	for _, arg := range args {
		result = concatenated(result, Coalesce(shown(arg), rel.Word("")))
	}
	return result
}

func concatWith(args []*rel.Expr) *rel.Expr {
	separator := Cast(args[0], text)
	joined := concat(rel.Map(args[1:], func(arg *rel.Expr) *rel.Expr { return concatenated(separator, shown(arg)) }))
	return Function("substr", joined, Operator("+", Function("length", separator), rel.Integer(1)))
}

func substr(args []*rel.Expr) *rel.Expr {
	args = append(args, rel.Integer(math.MaxUint32))
	start, fixed := args[1].Value.(int64)
	if count, known := args[2].Value.(int64); fixed && known && count >= 0 &&
		max(start, -start, count) <= math.MaxUint32 {
		return strict("sql.slice", text, args[0], rel.Integer(max(start-1, 0)), rel.Integer(max(start-1+count, 0)))
	}
	return strict("sql.substr", text, args[:3]...)
}

// match is LIKE, ILIKE or a test by a regular expression, in the operators that stand for them.
func match(operator string, value, pattern *rel.Expr) *rel.Expr {
	if positive, negated := strings.CutPrefix(operator, "!"); negated {
		if test := match(positive, value, pattern); test != nil {
			return rel.Negate(test)
		}
		return nil
	}
	operator, anyCase := strings.CutSuffix(operator, "*")
	written, fixed := pattern.Value.(string)
	plain := fixed && !anyCase && !strings.ContainsAny(strings.Trim(written, "%"), `%_\`)
	switch inner := rel.Word(strings.Trim(written, "%")); {
	case pattern.IsNull():
		return rel.Null(boolean)
	case operator == "~":
		return strict("sql.matches", boolean, value, regular(pattern, false), rel.Const(anyCase, boolean))
	case operator != "~~":
		return nil
	case (len(written)-len(strings.TrimRight(written, `\`)))%2 == 1:
		fail("LIKE pattern must not end with escape character")
	case !plain:
	case !strings.Contains(written, "%"):
		return Operator("=", value, inner)
	case written[0] != '%':
		return strict("str.startswith", boolean, value, inner)
	case !strings.HasSuffix(written, "%"):
		return strict("str.endswith", boolean, value, inner)
	default:
		return strict("str.contains", boolean, value, inner)
	}
	return strict("sql.like", boolean, value, pattern, rel.Const(anyCase, boolean))
}

// escaped is a pattern of LIKE ... ESCAPE, with a backslash as its escape character.
func escaped(args []*rel.Expr) *rel.Expr {
	escape := []rune(constantText(args[1], "the escape character"))
	if len(escape) > 1 {
		fail("invalid escape string")
	}
	var pattern strings.Builder
	quoting := false
	for _, letter := range constantText(args[0], "a pattern with ESCAPE") {
		switch starts := !quoting && len(escape) == 1 && letter == escape[0]; {
		case starts:
			letter, quoting = '\\', true
		case letter == '\\' && !quoting:
			pattern.WriteRune(letter)
		default:
			quoting = false
		}
		pattern.WriteRune(letter)
	}
	return rel.Word(pattern.String())
}

var (
	// foreignSyntax means something else, or nothing, to PostgreSQL, Python or Arrow.
	foreignSyntax = regexp.MustCompile(`^(?:[^\\]|\\.)*?(\\[^dswDSWnt\W]|\(\?[^:]|\[[:.=]\w*[:.=]\]|\{,)`)
	// PostgreSQL takes the longest match, and Python the first.
	ambiguousSyntax = regexp.MustCompile(`^(?:[^\\]|\\.)*?(\||[*+?}]\?|\)[*?{])`)
)

// regular checks that a regular expression means the same to all who run it. With located, where it matches counts.
func regular(pattern *rel.Expr, located bool) *rel.Expr {
	written := constantText(pattern, "a regular expression")
	if _, err := regexp.Compile(written); err != nil {
		fail("this regular expression is invalid or not supported")
	}
	found := foreignSyntax.FindStringSubmatch(written)
	if found == nil && located {
		found = ambiguousSyntax.FindStringSubmatch(written)
	}
	if found != nil {
		fail("%s in this regular expression is not supported", found[1])
	}
	if written = withClasses(written, located); !located {
		return rel.Word(written)
	}
	if strings.HasSuffix(written, "$") && !strings.HasSuffix(written, `\$`) {
		written = written[:len(written)-1] + `\Z` // Python's $ also matches before a last line break
	}
	return rel.Word("(?s)" + written)
}

var patternPart = regexp.MustCompile(`(?s)\\.|\[\^?\]?(?:\\.|[^]\\])*\]`)

// withClasses spells out \d, \s and \w as PostgreSQL has them in a UTF-8 locale. Arrow's know only ASCII, and
// Python's know more digits and spaces.
func withClasses(pattern string, forPython bool) string {
	members := map[string]string{
		`\d`: "0-9", `\s`: ` \t-\r` + "\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000",
		`\w`: map[bool]string{true: `\w`, false: `\pL\p{Nd}\p{Nl}_`}[forPython],
	}
	return patternPart.ReplaceAllStringFunc(pattern, func(part string) string {
		switch lower := strings.ToLower(part); {
		case members[part] != "":
			return "[" + members[part] + "]"
		case members[lower] != "":
			return "[^" + members[lower] + "]"
		case strings.Contains(part, `\s`) && strings.Contains(part, `\S`):
			return part // together they are all characters
		}
		return backslashed.ReplaceAllStringFunc(part, func(escape string) string {
			if escape == `\W` && !forPython {
				fail(`\W inside brackets is not supported`)
			}
			return cmp.Or(members[escape], escape)
		})
	})
}

var backslashed = regexp.MustCompile(`(?s)\\.?`)

func regexpReplace(args []*rel.Expr) *rel.Expr {
	flags := constantText(append(args, rel.Word(""))[3], "the flags")
	if strings.Trim(flags, "gi") != "" {
		fail("only the flags g and i are supported")
	}
	pattern, count := regular(args[1], true), rel.Integer(1)
	if strings.Contains(flags, "i") {
		pattern = rel.Word("(?i)" + pattern.Value.(string))
	}
	if strings.Contains(flags, "g") {
		count = rel.Integer(0)
	}
	replacement := backslashed.ReplaceAllStringFunc(constantText(args[2], "the replacement"), func(part string) string {
		switch {
		case part == `\&`:
			return `\g<0>`
		case part >= `\1` && part <= `\9`:
			return `\g<` + part[1:] + `>`
		case part == `\\`:
			return part
		}
		return `\` + part
	})
	return strict("sql.regexp_replace", text, args[0], pattern, rel.Word(replacement), count)
}
