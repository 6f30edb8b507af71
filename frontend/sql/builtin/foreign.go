package builtin

import (
	"cmp"
	"regexp"
	"strings"

	"magicpush/frontend/sql/rel"
)

// A uuid and an enum of a PostgreSQL table are held as their text. A uuid sorts as that does, and an enum does not.

func commonText(exprs []*rel.Expr) rel.Type {
	var t rel.Type
	for _, e := range exprs {
		switch {
		case e.Type.Kind == rel.Unknown:
		case t.Kind == rel.Unknown:
			t = e.Type
		case e.Type != t:
			fail("types %s and %s cannot be matched; cast both to text", cmp.Or(t.Foreign, "text"),
				cmp.Or(e.Type.Foreign, "text"))
		}
	}
	return cmp.Or(t, text)
}

// Ordered checks that values can be sorted.
func Ordered(exprs ...*rel.Expr) {
	for _, e := range exprs {
		if strings.HasPrefix(e.Type.Foreign, rel.Enum) {
			fail("the order of the %s is not supported; cast it to text, or rank it with CASE", e.Type.Foreign)
		}
	}
}

var uuidLiteral = regexp.MustCompile(`^(?:[0-9a-f]{4}-?){7}[0-9a-f]{4}$`)

func uuidText(written string) string {
	digits := strings.ToLower(written)
	if strings.HasPrefix(digits, "{") && strings.HasSuffix(digits, "}") {
		digits = digits[1 : len(digits)-1]
	}
	if !uuidLiteral.MatchString(digits) {
		fail("invalid input syntax for type uuid: %q", written)
	}
	digits = strings.ReplaceAll(digits, "-", "")
	return strings.Join([]string{digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]}, "-")
}
