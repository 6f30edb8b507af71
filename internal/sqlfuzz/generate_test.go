package sqlfuzz

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// A kind is one letter: int, float, numeric, text, bool or date. Floats are multiples of a power of two, so that
// no order of additions decides a comparison.
const kinds = "iiiifnttbd"

type column struct {
	name string
	kind byte
}

var (
	tables = []string{"t1", "t1", "t2", "t2", "t3", "t3", "t3", "t1", "t2", "t1", "t2", "t1", "t3", "t1", "t0"}
	stored = []column{{"id", 'i'}, {"a", 'i'}, {"b", 'i'}, {"x", 'f'}, {"m", 'n'}, {"s", 't'}, {"u", 't'}, {"p", 'b'},
		{"d", 'd'}}
	values = map[byte][]string{
		'i': {"0", "1", "1", "2", "2", "3", "-1", "-4", "7"},
		'f': {"0", "0.5", "1", "-2.25", "2.5", "3"},
		'n': {"0.10", "0.20", "0.30", "1.00", "-2.55", "2.50"},
		't': {"", "a", "a", "ab", "B", "b a", " a%", "é_", "12"},
		'b': {"true", "false"},
		'd': {"2020-01-31", "2020-02-29", "2021-01-03", "1999-12-31"},
	}
	typeNames = map[byte]string{'i': "bigint", 'f': "float8", 'n': "numeric(10,2)", 't': "text", 'b': "boolean",
		'd': "date"}
)

// In a form, $i is an expression of that kind, $k one of the form's own, #i a constant, and {a,b} a choice.
var forms = map[byte][]string{
	'i': {"$i {+,-,*} $i", "$i {/,%} nullif($i, 0)", "$i {/,%} {2,-3}", "- $i", "abs($i)", "length($t)",
		"strpos($t, $t)",
		"$d - $d", "{$f,$n}::bigint", "$b::int", "extract({year,month,day,dow,doy,quarter,week} from $d)::int",
		"twice($i)", "case $i when #i then $i when $i then $i end"},
	'f': {"$f {+,-,*} {$f,$i}", "$f / 4", "{abs,floor,ceil,round,trunc,sign}($f)", "$i::float8"},
	'n': {"$n {+,-} {$n,$i}", "$n * {$i,#n}", "{round,trunc}($n, 1)", "{abs,floor,ceil,round}($n)", "$i * 0.1"},
	't': {"$t || {$t,$i,$d}", "{upper,lower}(translate($t, 'é', 'e'))", "{trim,ltrim,rtrim,reverse,md5}($t)",
		"substr($t, $i::int{,; 2})", "{left,right}($t, $i::int)", "replace($t, $t, $t)", "concat($t, $i, $b)",
		"{$i,$b,$d}::text",
		"concat_ws('-', $t, $t)", "{lpad,rpad}($t, 3, 'xy')", "split_part($t, ' ', {1,2,-1})", "to_char($d, 'YYYY/MM')",
		"regexp_replace($t, '[ab]', 'z'{,; 'g'})", "substring($t from 'a.')"},
	'b': {"$c", "$c", "$c", "$c", "$b {and,or} $b", "$b {and,or} $b", "not $b", "{$i,$t,$f,$b,$d} is {,not} null",
		"$b is {,not} {true,false,unknown}", "$i {,not} in (#i, {#i,$i,null})", "$t {,not} in (#t, {#t,null})",
		"$i {,not} between {,symmetric} $i and $i", "$t {,not} {like,ilike} {'a%','%a','_','%b%','%\\%','a_%',''}",
		"$t like $t", "$t {~,!~} '^a|2$'", "($i, $t) {=,<>,<} ($i, $t)", "small($i)", "$i {<,=} {$f,$n}"},
	'd': {"$d {+,-} $i::int", "($d + interval '{1 month,-1 year,36 hours}')::date",
		"date_trunc('{month,year,week}', $d::timestamp)::date"},
}

const functions = `create function twice(v bigint) returns bigint language sql immutable as 'select v * 2';
create function small(v bigint) returns boolean language sql immutable as 'select v is null or v < 2';
`

var (
	anyKind = []string{"coalesce($k, $k)", "nullif($k, $k)", "case when $b then $k {else $k,} end",
		"{greatest,least}($k, $k)"}
	choice = regexp.MustCompile(`\{[^{}]*\}`)
	hole   = regexp.MustCompile(`[$#][ifntbdkc]`)
)

type generator struct {
	*rand.Rand
	names int
	// budget is how many more subqueries and joins there may be, and common the tables of WITH.
	budget int
	common []relation
}

type relation struct {
	text    string
	columns []column
}

func pick[T any](g *generator, from []T) T   { return from[g.IntN(len(from))] }
func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }
func (g *generator) kind() byte              { return kinds[g.IntN(len(kinds))] }

func (g *generator) spends(percent int) bool {
	if g.budget == 0 || !g.chance(percent) {
		return false
	}
	g.budget--
	return true
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("r", g.names)
}

// choose settles the choices of a form. A semicolon in one stands for a comma.
func (g *generator) choose(form string) string {
	return choice.ReplaceAllStringFunc(form, func(options string) string {
		return strings.ReplaceAll(pick(g, strings.Split(options[1:len(options)-1], ",")), ";", ",")
	})
}

func (g *generator) fill(form string, kind byte, scope []column, depth int) string {
	return hole.ReplaceAllStringFunc(g.choose(form), func(found string) string {
		switch {
		case found == "$k":
			return g.expression(kind, scope, depth)
		case found == "$c":
			return g.fill("$k {=,=,<>,<,<=,>,>=,is distinct from,is not distinct from} $k", g.kind(), scope, depth)
		case found[0] == '#':
			return g.constant(found[1])
		}
		return g.expression(found[1], scope, depth)
	})
}

func (g *generator) constant(kind byte) string {
	value := pick(g, values[kind])
	if kind == 'i' || kind == 'n' || kind == 'b' {
		return "(" + value + ")"
	}
	return "'" + value + "'::" + typeNames[kind]
}

func (g *generator) expression(kind byte, scope []column, depth int) string {
	own := slices.DeleteFunc(slices.Clone(scope), func(c column) bool { return c.kind != kind })
	switch {
	case depth > 0 && kind == 'b' && g.spends(22):
		if g.chance(40) {
			return g.choose("({,not} exists (") + g.query([]byte{g.kind()}, scope).text + "))"
		}
		compared := g.kind()
		return "(" + g.fill("$k {in,in,not in,not in,< any,>= all,= all,<> any} (", compared, scope, 0) +
			g.query([]byte{compared}, scope).text + "))"
	case depth > 0 && g.spends(6):
		from, inner := g.from(scope)
		where := g.where(inner, scope)
		if g.chance(30) {
			return "(select " + g.expression(kind, inner, 0) + from + where + " order by 1 limit 1)"
		}
		return "(select " + g.aggregate(kind, inner, "") + from + where + ")"
	case depth > 0 && kind == 'i' && len(own) > 0 && g.chance(4):
		return fmt.Sprintf("(case when %s <> 0 then 7 / %[1]s end)", pick(g, own).name)
	case depth > 0 && g.chance(15):
		return "(" + g.fill(pick(g, anyKind), kind, scope, depth-1) + ")"
	case depth > 0 && (kind == 'b' || g.chance(55)):
		return "(" + g.fill(pick(g, forms[kind]), kind, scope, depth-1) + ")"
	case len(own) > 0 && g.chance(88):
		return pick(g, own).name
	case g.chance(8):
		return "null::" + typeNames[kind]
	}
	return g.constant(kind)
}

func (g *generator) aggregate(kind byte, scope []column, over string) string {
	// An aggregate of outer columns alone would belong to the outer query, so the scope has none.
	form := map[byte]string{
		'i': "{count(*),count(@$i),count(@$t),sum(@$i),min($i),max($i)}", 'f': "{sum,min,max}(@$f)",
		'n': "{sum,min,max}(@$n)", 't': "{min,max}($t)", 'd': "{min,max}($d)", 'b': "{bool_and,bool_or}($b)",
	}[kind]
	distinct := ""
	if over == "" && g.chance(20) {
		distinct = "distinct "
	}
	if g.chance(15) {
		form += " filter (where $b)"
	}
	call := g.plain(func() string { return g.fill(strings.ReplaceAll(form, "@", distinct), kind, scope, 1) }) + over
	if kind == 'i' {
		return call + "::bigint" // PostgreSQL's sum is numeric, which divides otherwise
	}
	return call
}

// plain writes something without subqueries.
func (g *generator) plain(write func() string) string {
	defer func(budget int) { g.budget = budget }(g.budget)
	g.budget = 0
	return write()
}

func (g *generator) window(kind byte, scope []column) string {
	over := " over (" + g.fill("{,partition by $i,partition by $t,partition by $b; $i}", kind, scope, 0)
	peers := " order by " + pick(g, scope).name + g.choose(" {,desc} {,nulls first,nulls last}")
	total := peers
	for _, c := range scope {
		total += ", " + c.name
	}
	switch {
	case kind == 'i' && g.chance(40):
		return g.choose("{rank(),dense_rank()}") + over + peers + ")"
	case kind == 'i' && g.chance(30):
		return g.choose("{row_number(),ntile(3)}") + over + total + ")"
	case g.chance(30):
		form := "{lag($k),lead($k; 2),lag($k; 1; $k),first_value($k),last_value($k),nth_value($k; 2)}"
		return g.fill(form, kind, scope, 0) + over + total + ")"
	case g.chance(40):
		frame := g.choose(" rows between {unbounded preceding,2 preceding,1 preceding} and " +
			"{1 preceding,current row,1 following,unbounded following})")
		return g.aggregate(kind, scope, over+total+frame)
	}
	return g.aggregate(kind, scope, over+pick(g, []string{"", peers})+")")
}

func (g *generator) table(outer []column) (string, []column) {
	source := relation{pick(g, tables), stored}
	switch {
	case g.spends(20):
		source = g.query([]byte{'i', g.kind(), g.kind()}, outer)
		source.text = "(" + source.text + ")"
	case len(g.common) > 0 && g.chance(50):
		source = pick(g, g.common)
	}
	alias, columns := g.name(), slices.Clone(source.columns)
	for i := range columns {
		columns[i].name = alias + "." + columns[i].name
	}
	return source.text + " " + alias, columns
}

func (g *generator) link(left, right []column) string {
	kind := pick(g, []byte("iiiiitdf"))
	if !slices.ContainsFunc(right, func(c column) bool { return c.kind == kind }) {
		kind = 'i'
	}
	return g.expression(kind, left, 0) + g.choose(" {=,=,=,=,=,=,<,<>,is not distinct from} ") +
		g.expression(kind, right, 0)
}

func (g *generator) from(outer []column) (string, []column) {
	text, scope := g.table(outer)
	for g.spends(35) {
		how := g.choose("{inner,inner,left,left,right,full,cross}")
		visible, lateral := outer, (how == "inner" || how == "left") && g.chance(25)
		if lateral {
			visible = slices.Concat(outer, scope)
		}
		other, columns := g.table(visible)
		if lateral && other[0] == '(' {
			other = "lateral " + other
		}
		text += " " + how + " join " + other
		both := slices.Concat(scope, columns)
		if how == "full" {
			text += " on " + scope[g.IntN(2)*len(scope)/len(stored)].name + "::text = " + columns[0].name + "::text"
		} else if how != "cross" {
			text += " on " + g.link(scope, columns)
		}
		if how != "cross" && g.chance(35) {
			text += " and " + g.plain(func() string { return g.expression('b', both, 1) })
		}
		scope = both
	}
	return " from " + text, scope
}

func (g *generator) where(scope, outer []column) string {
	var tests []string
	if len(outer) > 0 && g.chance(70) {
		tests = append(tests, g.link(scope, outer))
	}
	if g.chance(55) {
		visible := scope
		if g.chance(30) {
			visible = slices.Concat(scope, outer)
		}
		test := g.expression('b', visible, 2)
		// Most random tests pass no row.
		tests = append(tests, fmt.Sprintf(g.choose("{%s,%s,not %s,%s is not true}"), test))
	}
	if tests == nil {
		return ""
	}
	return " where " + strings.Join(tests, " and ")
}

func (g *generator) order(count int) string {
	keys := make([]string, count)
	for i, position := range g.Perm(count) {
		keys[i] = fmt.Sprint(position+1, g.choose("{,, desc}{,,, nulls first, nulls last}"))
	}
	return " order by " + strings.Join(keys, ", ")
}

func (g *generator) query(wanted []byte, outer []column) (result relation) {
	for i, kind := range wanted {
		result.columns = append(result.columns, column{fmt.Sprint("c", i), kind})
	}
	if g.spends(10) {
		result.text = "(" + g.query(wanted, outer).text + g.choose(") {union,intersect,except} {,all} (") +
			g.query(wanted, outer).text + ")"
	} else {
		result.text = g.selection(result.columns, outer)
	}
	if g.chance(12) {
		result.text += g.order(len(wanted)) +
			g.choose(" {limit 1,limit 3,limit 4 offset 2,offset 1,limit 5,limit 2,limit 0}")
	}
	return result
}

func (g *generator) selection(columns, outer []column) string {
	from, scope := g.from(outer)
	rest := g.where(scope, outer)
	if g.chance(30) {
		var groups []column
		var keys []string
		for range g.IntN(3) {
			key := pick(g, scope)
			groups, keys = append(groups, key), append(keys, key.name)
		}
		if keys != nil {
			rest += " group by " + strings.Join(keys, ", ")
		}
		for _, c := range append(columns[:len(columns):len(columns)], column{kind: 'i'}) {
			groups = append(groups, column{g.aggregate(c.kind, scope, ""), c.kind})
		}
		scope = groups
		// An outer query's aggregates would be in the scope of a subquery.
		defer func(budget int) { g.budget = budget }(g.budget)
		g.budget = 0
		if g.chance(35) {
			rest += " having " + g.expression('b', scope, 1)
		}
	}
	var items []string
	windowed := false
	for _, c := range columns {
		item := g.expression(c.kind, scope, g.IntN(3))
		if !windowed && g.chance(10) { // two could number equal rows differently
			item, windowed = g.window(c.kind, scope), true
		}
		items = append(items, item+" as "+c.name)
	}
	return g.choose("select {,,,,,distinct }") + strings.Join(items, ", ") + from + rest
}

// statement is the query of a seed, and whether it fixes the order of its rows.
func statement(seed uint64) (text string, ordered bool) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), budget: 3}
	if g.spends(15) {
		common := g.query([]byte{'i', g.kind(), g.kind()}, nil)
		text, g.common = "with w as ("+common.text+") ", []relation{{"w", common.columns}}
	}
	wanted := []byte{g.kind(), g.kind(), g.kind()}[:1+g.IntN(3)]
	query := g.query(wanted, nil)
	switch {
	case g.chance(8) && wanted[0] == 'i':
		return text + g.choose("select {avg,stddev,var_pop,variance}(c0), sum(c0) / 3.0 from (") + query.text + ") q",
			true
	case g.chance(30):
		return text + "select * from (" + query.text + ") q" + g.order(len(wanted)), true
	}
	return text + query.text, false
}

// contents is a table as CSV, with nulls and repeated rows. Its first column has no null.
func contents(seed uint64, rows int) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(rows)))}
	lines := []string{"id,a,b,x,m,s,u,p,d"}
	for len(lines) <= rows {
		cells := []string{fmt.Sprint(g.IntN(rows))}
		for _, c := range stored[1:] {
			cell := pick(g, values[c.kind])
			if g.chance(20) {
				cell = "NULL"
			}
			cells = append(cells, cell)
		}
		lines = append(lines, slices.Repeat([]string{strings.Join(cells, ",")}, 1+g.IntN(5)/4)...)
	}
	return strings.Join(lines, "\n") + "\n"
}
