package builtin

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"magicpush/frontend/sql/rel"
	"magicpush/frontend/words"
)

var spanUnits = words.Table(map[rel.Span]string{
	{Months: 12}: "year years y", {Months: 1}: "month months mon mons", {Micros: 7 * rel.Day}: "week weeks w",
	{Micros: rel.Day}: "day days d", {Micros: 3600e6}: "hour hours h hr hrs",
	{Micros: 60e6}: "minute minutes min mins m",
	{Micros: 1e6}:  "second seconds sec secs s", {Micros: 1e3}: "millisecond milliseconds ms",
	{Micros: 1}: "microsecond microseconds us",
})

var spanPart = regexp.MustCompile(`^\s*([-+]?)\s*(?:(\d{1,6}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?|` +
	`(\d{1,9}(?:\.\d+)?)\s*([a-z]+))`)

// Span reads the text of an interval. unit is the word that follows its quotes, if there is one.
func Span(written, unit string) *rel.Expr {
	if _, err := strconv.Atoi(written); unit != "" && err != nil {
		fail("an interval with a unit after it must be a whole number")
	}
	var span rel.Span
	var days int64
	for rest := strings.ToLower(written + unit); ; {
		parts := spanPart.FindStringSubmatch(rest)
		number := func(i int) float64 {
			value, _ := strconv.ParseFloat(parts[1]+parts[i], 64)
			return value
		}
		if parts == nil || parts[6] != "" && spanUnits[parts[6]] == (rel.Span{}) {
			fail("%q is no interval of the form '1 year 2 days 03:00:00'", written)
		}
		span = scaled(spanUnits[parts[6]], number(5), span)
		if unit := spanUnits[parts[6]]; unit.Micros >= rel.Day {
			days += scaled(unit, number(5), rel.Span{}).Micros
		}
		span.Micros += int64(math.Round((number(2)*3600 + number(3)*60 + number(4)) * 1e6))
		if rest = rest[len(parts[0]):]; rest == "" {
			return rel.Const(span, writtenForm(span.Micros, span.Micros-days))
		}
	}
}

// scaled is span * factor + base.
func scaled(span rel.Span, factor float64, base rel.Span) rel.Span {
	months, micros := float64(span.Months)*factor, math.Round(float64(span.Micros)*factor)
	if months != math.Trunc(months) || math.Abs(months) > 1e5 || !(math.Abs(micros) < 9e15) {
		fail("an interval must have whole months, and be within 285 years")
	}
	return rel.Span{Months: base.Months + int64(months), Micros: base.Micros + int64(micros)}
}

// timeOperator is arithmetic on dates, timestamps and intervals, or nil.
func timeOperator(name string, a, b *rel.Expr) *rel.Expr {
	x, y := a.Type.Kind, b.Type.Kind
	adds := name == "+" || name == "-"
	switch {
	case name == "+" && y.IsTime() && !x.IsTime(), name == "*" && y == rel.Interval && x.IsNumber():
		return timeOperator(name, b, a)
	case name == "-" && (x.IsTime() && Converts(y, rel.Timestamp) || y.IsTime() && x == rel.Unknown):
		pair := Unify(a, b)
		span := strict("sql.between", interval, pair...)
		if pair[0].Type == date {
			return strict("sql.extract", integer, span, rel.Word("day"))
		}
		return span
	case adds && x == rel.Date && (y == rel.Int || y == rel.BigInt):
		return retypedTime(timeOperator(name, a, timeOperator("*", rel.Const(rel.Span{Micros: rel.Day}, interval), b)),
			date)
	case adds && (x == rel.Timestamp && y == rel.Unknown || (x.IsTime() || x == rel.Interval) && y == rel.Interval):
		if b = Assign(b, rel.Interval); name == "-" {
			b = Minus(b)
		}
		return shifted(a, b)
	case x == rel.Interval && y.IsNumber() && name == "/":
		return timeOperator("*", a, Operator("/", rel.Const(1.0, double), b))
	case x == rel.Interval && y.IsNumber() && name == "*":
		span, fixed := a.Value.(rel.Span)
		if factor, known := Cast(b, double).Value.(float64); fixed && known {
			return rel.Const(scaled(span, factor, rel.Span{}), productForm(a, b))
		}
		return strict("sql.stretch", productForm(a, b), Storable(a), b)
	}
	return nil
}

func retypedTime(e *rel.Expr, t rel.Type) *rel.Expr {
	if e.Op == rel.Constant {
		return rel.Const(e.Value, t)
	}
	return retyped(e, t)
}

// shifted adds an interval to a time or to another interval.
func shifted(a, b *rel.Expr) *rel.Expr {
	span, fixed := b.Value.(rel.Span)
	switch start := a.Value.(type) {
	case rel.Span:
		if fixed {
			return rel.Const(scaled(span, 1, start), sumForm(a, b))
		}
	case time.Time:
		if fixed {
			moved := start.AddDate(0, int(span.Months), 0)
			if moved.Day() != start.Day() { // the month is too short, and its last day stands in
				moved = moved.AddDate(0, 0, -moved.Day())
			}
			if moved = time.UnixMicro(moved.UnixMicro() + span.Micros).UTC(); moved.Year() < 1 || moved.Year() > 9999 {
				fail("the date is out of range")
			}
			return rel.Const(moved, timestamp)
		}
	}
	if a.Type.Kind == rel.Interval {
		return strict("sql.add", sumForm(a, b), Storable(a), Storable(b))
	}
	if span.Months != 0 {
		a, b = strict("sql.add_months", timestamp, a, rel.Integer(span.Months)),
			rel.Const(rel.Span{Micros: span.Micros}, interval)
		if span.Micros == 0 {
			return a
		}
	}
	return strict("sql.shift", timestamp, a, b)
}

func constantText(e *rel.Expr, what string) string {
	written, ok := e.Value.(string)
	if !ok {
		fail("%s must be a constant", what)
	}
	return written
}

func unitOf(e *rel.Expr) string {
	return strings.TrimSuffix(strings.ToLower(constantText(e, "the unit")), "s")
}

func extract(args []*rel.Expr) *rel.Expr {
	part, value := unitOf(args[0]), Storable(args[1])
	parts := "day hour minute"
	if value.Type.Kind != rel.Interval {
		parts += " year quarter month week dow isodow doy isoyear"
	}
	switch {
	case part != "epoch" && value.Type == spanOf(rel.AnyForm):
		failForm()
	case part == "hour" && value.Type == spanOf(rel.HoursOnly):
		part = "hours"
	case part == "day" && value.Type == spanOf(rel.HoursOnly):
		return Operator("*", strict("sql.extract", whole, value, rel.Word(part)), rel.Integer(0))
	case part == "epoch" || part == "second":
		return strict("sql.seconds", rel.Decimals(6), value, rel.Word(part))
	case !words.In(part, parts):
		fail("the unit %q of %s is not supported", part, value.Type.Kind)
	}
	return strict("sql.extract", whole, value, rel.Word(part))
}

func truncated(args []*rel.Expr) *rel.Expr {
	unit := unitOf(args[0])
	if !words.In(unit, "year quarter month week day hour minute second") {
		fail("the unit %q is not supported", unit)
	}
	return strict("sql.date_trunc", timestamp, args[1], rel.Word(unit))
}

const layoutWords = "YYYY|IYYY|HH24|HH12|MONTH|DAY|MON|DY|DDD|MM|DD|YY|MI|SS|HH|IW|WW|AM|PM|Q"

var (
	layoutPart = regexp.MustCompile(`"[^"\\]*"|(?:FM|fm)?(?:Month|Day|Mon|Dy|` + layoutWords + `|` +
		strings.ToLower(layoutWords) + `)|US|us|MS|ms|.`)
	// Beyond strftime, the runtime knows %q, %L and its own %W, and flags: = pads a name, ^ gives capitals, _ gives
	// none, and - drops leading zeros.
	directives = map[string]string{
		"YYYY": "%Y", "IYYY": "%G", "HH24": "%H", "HH12": "%I", "HH": "%I", "Month": "%=B", "Day": "%=A", "Mon": "%b",
		"Dy": "%a", "DDD": "%j", "MM": "%m", "DD": "%d", "YY": "%y", "MI": "%M", "SS": "%S", "US": "%f", "IW": "%V",
		"AM": "%p", "PM": "%p", "MONTH": "%=^B", "DAY": "%=^A", "MON": "%^b", "DY": "%^a", "Q": "%q",
		"month": "%=_B", "day": "%=_A", "mon": "%_b", "dy": "%_a", "am": "%_p", "pm": "%_p", "MS": "%L", "WW": "%W",
	}
)

// layout translates a pattern of to_char into strftime's. PostgreSQL reads some parts otherwise than Python does.
func layout(pattern *rel.Expr, unreadable ...string) *rel.Expr {
	written := constantText(pattern, "the pattern")
	if strings.Contains(strings.ToUpper(written), "SSSS") {
		fail("SSSS in a pattern is not supported")
	}
	return rel.Word(layoutPart.ReplaceAllStringFunc(written, func(part string) string {
		name := strings.TrimPrefix(strings.TrimPrefix(part, "FM"), "fm")
		compact := name != part
		if directives[name] == "" {
			name = strings.ToUpper(name)
		}
		switch directive := directives[name]; {
		case len(part) > 1 && part[0] == '"', strings.Contains(" -/:.,T_", part):
			return strings.ReplaceAll(strings.Trim(part, `"`), "%", "%%")
		case directive == "" || slices.Contains(unreadable, name):
		case unreadable != nil:
			return "%" + directive[len(directive)-1:]
		case compact:
			return "%-" + strings.TrimLeft(directive, "%=")
		default:
			return directive
		}
		fail("%q in a pattern is not supported", part)
		return ""
	}))
}

func parsedTime(args []*rel.Expr) *rel.Expr {
	if !strings.Contains(strings.ToUpper(constantText(args[1], "the pattern")), "YYYY") {
		fail("the pattern must have YYYY")
	}
	return strict("sql.to_timestamp", timestamp, args[0], layout(args[1], "YY", "IYYY", "IW", "WW", "MS", "Q"))
}

// Now is the time in UTC at which the program starts.
func Now() *rel.Expr { return rel.Apply("sql.now", timestamp, rel.True) }
