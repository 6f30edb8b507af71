package pycode

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Witness writes the mask of the rows that a KeepDistinct repair keeps.
func (p *Printer) Witness(repair *pipeline.Repair) string {
	exprs := repair.Exprs
	columns := func(of func(*pipeline.Expr) *pipeline.Expr) (names []pipeline.Name) {
		for _, e := range exprs {
			if e = of(e); e == nil || e.Form != pipeline.ColumnRef || pipeline.Name(e.Name).IsLevel() || pipeline.Name(e.Name) == pipeline.Values {
				return nil
			}
			names = append(names, pipeline.Name(e.Name))
		}
		return names
	}
	nullsOf := columns(func(e *pipeline.Expr) *pipeline.Expr {
		if !e.Is("isna") {
			return nil
		}
		return e.Args[0]
	})
	// With no rows, pandas 2 gives a frame's duplicated default labels, which do not line up with a MultiIndex.
	unlabelled := ""
	if len(p.Schema.Index) != 1 {
		unlabelled = ".to_numpy()"
	}
	switch names := columns(func(e *pipeline.Expr) *pipeline.Expr { return e }); {
	case repair.Leading > 0:
		return p.Frame + ".index.isin(" + p.Frame + ".index[:" + strconv.Itoa(repair.Leading) + "])"
	case len(exprs) == 0:
		return "~" + p.Frame + ".isna().duplicated()" + unlabelled
	case len(names) == 1:
		return "~" + p.Frame + ".duplicated(" + p.Label(names[0]) + ")" + unlabelled
	case names != nil:
		return "~" + p.Frame + ".duplicated(" + p.List(names) + ")" + unlabelled
	case len(nullsOf) > 1:
		return "~" + p.Frame + "[" + p.List(nullsOf) + "].isna().duplicated()" + unlabelled
	case len(exprs) == 1 && (exprs[0].Form == pipeline.ColumnRef || !slices.ContainsFunc(exprs[0].Columns(), pipeline.Name.IsLevel)):
		return "~" + p.Print(exprs[0]).At(Atom) + ".duplicated()"
	}
	return "~" + p.Name("pandas.MultiIndex") + ".from_arrays([" + strings.Join(p.each(exprs), ", ") + "]).duplicated()"
}

// witnessesOf joins those of a slot that ask for nulls. The first row with a null in one column is also the first
// with its pattern of nulls in several.
func witnessesOf(slot *ops.Slot) (witnesses []*pipeline.Repair) {
	var ofNulls *pipeline.Repair
	isOther := func(e *pipeline.Expr) bool {
		if !e.Is("isna") {
			return true
		}
		name, isColumn := e.Args[0].Column()
		return !isColumn || name.IsLevel() || name == pipeline.Values
	}
	for _, repair := range slot.Repairs {
		switch {
		case repair.Kind != pipeline.KeepDistinct:
		case repair.Leading > 0 || len(repair.Exprs) == 0 || slices.ContainsFunc(repair.Exprs, isOther):
			witnesses = append(witnesses, repair)
		case ofNulls == nil:
			ofNulls = &pipeline.Repair{Kind: repair.Kind, Exprs: slices.Clone(repair.Exprs)}
			witnesses = append(witnesses, ofNulls)
		default:
			for _, e := range repair.Exprs {
				if !slices.ContainsFunc(ofNulls.Exprs, e.Equal) {
					ofNulls.Exprs = append(ofNulls.Exprs, e)
				}
			}
		}
	}
	return witnesses
}

// SlotMask writes a slot's filter with its witnesses, as terms and the operator that joins them.
func (p *Printer) SlotMask(slot *ops.Slot) (terms []string, operator string) {
	for _, repair := range witnessesOf(slot) {
		terms = append(terms, p.Witness(repair))
	}
	switch mask := slot.Filter; {
	case terms != nil:
		return append([]string{p.Print(mask).At(Sum)}, terms...), "|"
	case mask.Is("&"), mask.Is("|") && len(p.listed(mask.Args)) > 1:
		return p.Terms(mask), mask.Name
	default:
		return []string{p.Print(mask).Text}, ""
	}
}

// KindConditions writes the conditions under which a slot's mask can be evaluated.
func (p *Printer) KindConditions(slot *ops.Slot) (conditions []string) {
	for _, repair := range slot.Repairs {
		for _, column := range repair.Exprs {
			if repair.Kind != pipeline.CheckKinds {
				continue
			}
			switch code := p.Print(column).At(Atom); {
			case repair.Asks == pipeline.Complete:
				conditions = pipeline.Union(conditions, code+".notna().all()")
			case repair.Asks == pipeline.Unmixed && !column.TypeIn(p.Schema).Kind.Numeric():
				found := p.Name("pandas.api.types.infer_dtype") + "(" + code + ")"
				conditions = pipeline.Union(conditions, p.Text("mixed")+" not in "+found)
			case slot.Asks(pipeline.OfFloats, column):
				conditions = pipeline.Union(conditions, code+".dtype.kind == "+p.Text("f"))
			case repair.Unmixed:
				conditions = pipeline.Union(conditions, "("+code+".dtype != "+p.Text("object")+" or "+p.isOfKind(column)+")")
			default:
				conditions = pipeline.Union(conditions, p.isOfKind(column))
			}
		}
	}
	return conditions
}

func (p *Printer) isOfKind(column *pipeline.Expr) string {
	code := p.Print(column).At(Atom)
	switch kind := column.TypeIn(p.Schema).Kind; {
	case kind.Numeric():
		return code + ".dtype.kind in " + p.Text("if")
	case kind == pipeline.Time:
		return code + ".dtype.kind == " + p.Text("M")
	case kind == pipeline.Bool:
		return code + ".dtype.kind == " + p.Text("b")
	}
	return p.Name("pandas.api.types.infer_dtype") + "(" + code + ") == " + p.Text("string")
}

// Guard writes the condition under which a slot filters, given the name of its mask, or "" if it always does.
func (p *Printer) Guard(slot *ops.Slot, keep string) string {
	var conditions, implied []string
	for _, repair := range slot.Repairs {
		if repair.Kind != pipeline.KeepAny {
			continue
		}
		terms := []string{keep}
		for _, e := range repair.Exprs {
			if !slices.ContainsFunc(pipeline.Conjuncts(slot.Filter), func(test *pipeline.Expr) bool { return evidentlyImplies(test, e) }) || !slot.HasNoWitness() {
				terms = append(terms, p.Print(e).At(Sum))
			}
		}
		rows := strings.Join(terms, " & ")
		condition := keep + ".any()"
		if len(terms) > 1 {
			condition, implied = "("+rows+").any()", append(implied, condition)
		}
		switch sums := repair.Sums; {
		case sums != nil && sums.Keys == nil:
			for _, value := range sums.Values {
				code := p.Print(value).At(Atom)
				if conditions = append(conditions, code+".dtype.kind == "+p.Text("i")); sums.Small {
					conditions = append(conditions, code+".between(-"+pipeline.SmallInt+", "+pipeline.SmallInt+").all()")
				}
			}
		case sums != nil:
			conditions, implied = append(conditions, "not "+p.keysOf(sums.Keys, rows)+".is_monotonic_increasing"), append(implied, condition)
		default:
			conditions = append(conditions, condition)
		}
	}
	var needed []string
	for _, condition := range conditions {
		if !slices.Contains(implied, condition) && !slices.Contains(needed, condition) {
			needed = append(needed, condition)
		}
	}
	return strings.Join(needed, " and ")
}

// WholeGuard is Guard behind the KindConditions, for a mask that is written out within it.
func (p *Printer) WholeGuard(slot *ops.Slot, mask string) string {
	conditions := p.KindConditions(slot)
	if guard := p.Guard(slot, mask); guard != "" {
		conditions = append(conditions, guard)
	}
	return strings.Join(conditions, " and ")
}

// keysOf writes the keys of the rows that a mask keeps, as something that knows whether it is sorted.
func (p *Printer) keysOf(keys []*pipeline.Expr, rows string) string {
	var names []pipeline.Name
	for _, key := range keys {
		if name, ok := key.Column(); ok && name != pipeline.Values && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	switch {
	case len(keys) == 1:
		return p.Print(keys[0]).At(Atom) + "[" + rows + "]"
	case len(names) == len(keys):
		return p.Frame + "[" + rows + "].set_index(" + p.List(names) + ").index"
	}
	return p.Name("pandas.MultiIndex") + ".from_arrays([" + strings.Join(p.each(keys), ", ") + "])[" + rows + "]"
}

// evidentlyImplies covers a test itself, and notna of a column that a test compares.
func evidentlyImplies(test, needed *pipeline.Expr) bool {
	return test.Equal(needed) || needed.Is("notna") && (test.IsComparison() && !test.Is("!=") || listsValues(test)) && test.Args[0].Equal(needed.Args[0])
}

func listsValues(test *pipeline.Expr) bool {
	return test.Is("isin") && test.Args[1].Literal() && !test.Args[1].Any((*pipeline.Expr).IsNull)
}

// GuessFormat writes the statements that set variable to the format that a to_datetime call would guess.
func (p *Printer) GuessFormat(repair *pipeline.Repair, variable string) []string {
	var skipped []string
	for _, word := range append(slices.Clone(pipeline.NotATime), "now", "today") {
		skipped = append(skipped, p.Text(word))
	}
	options := ""
	if dayFirst := repair.Call.Arg("dayfirst"); dayFirst != nil {
		options = ", dayfirst=" + p.Print(dayFirst).Text
	}
	guess := p.Name("pandas.tseries.api.guess_datetime_format")
	return []string{
		variable + " = " + p.Print(repair.Exprs[0]).At(Atom) + ".dropna()",
		variable + " = " + variable + "[~" + variable + ".isin([" + strings.Join(skipped, ", ") + "])]",
		variable + " = " + p.Name("builtins.next") + "(" + p.Name("builtins.iter") + "(" + variable + "), None)",
		variable + " = " + p.Name("builtins.isinstance") + "(" + variable + ", " + p.Name("builtins.str") + ") and " +
			guess + "(" + variable + options + ") or " + p.Text("mixed"),
	}
}

// ParquetFilters writes the alternatives of a reader's filters, each as its tuples.
func (p *Printer) ParquetFilters(read *ops.Read) [][]string {
	var alternatives [][]string
	for _, tests := range pipeline.DNF(read.Filter, 1<<10) {
		var tuples []string
		for _, literal := range tests {
			if tuple := p.parquetTuple(read, literal); !slices.Contains(tuples, tuple) {
				tuples = append(tuples, tuple)
			}
		}
		alternatives = append(alternatives, tuples)
	}
	return alternatives
}

// BoundChecks writes the conditions under which a reader's filters are exact. python.BoundedFilters reads them.
func (p *Printer) BoundChecks(read *ops.Read) (checks []string) {
	for _, bound := range read.OpenBounds(read.Filter) {
		code, abs := p.Print(bound.Value).Text, p.Name("builtins.abs")
		if bound.Value.Form == pipeline.Collection {
			sizes := p.Name("builtins.map") + "(" + abs + ", " + code + ")"
			checks = pipeline.Union(checks, p.Name("builtins.max")+"("+sizes+", default=0) < 2**53")
			continue
		}
		if bound.Value.Overridable { // a caller may pass None
			types := "is " + p.Name("builtins.int")
			if bound.Compared == pipeline.Float {
				types = "in (" + p.Name("builtins.int") + ", " + p.Name("builtins.float") + ")"
			}
			checks = pipeline.Union(checks, p.Name("builtins.type")+"("+code+") "+types)
		}
		checks = pipeline.Union(checks, abs+"("+code+") < 2**53")
	}
	return checks
}

func (p *Printer) parquetTuple(read *ops.Read, literal *pipeline.Expr) string {
	test, negated := pipeline.Atom(literal)
	name := pipeline.Name(test.Args[0].Name)
	t := read.Loads.Type(name)
	if test.Is("isna") {
		test = pipeline.Fn("isin", test.Args[0], pipeline.ListOf(pipeline.Const(nil)))
	}
	operator, value := test.Name, p.Print(test.Args[1]).Text
	if ListsBytes(read, test) {
		value = p.encoded(test.Args[1])
	}
	switch _, isText := test.Args[1].Text(); {
	case test.Is("isin") && negated:
		operator = "not in"
	case test.Is("isin"):
		operator = "in"
	case test.Is("!=") && t.Logic != pipeline.NALogic && !t.NotNull:
		operator, value = "not in", "["+value+"]" // the reader's != drops nulls
	case t.Kind == pipeline.Time && isText && t.Zone != "":
		value = p.Name("pandas.Timestamp") + "(" + value + ", tz=" + p.Text(t.Zone) + ")"
	case t.Kind == pipeline.Time && ops.IsZonedInstant(test.Args[1]):
		if zone := test.Args[1].Keyword("tz"); zone.IsNamed() || zone.Value != t.Zone {
			value = p.Print(test.Args[1]).At(Atom) + ".tz_convert(" + p.Text(t.Zone) + ")" // pyarrow raises on another zone
		}
	case t.Kind == pipeline.Time && isText:
		value = p.Name("pandas.Timestamp") + "(" + value + ")"
	}
	label := p.Text(string(name))
	if named, ok := test.Args[0].Origin.(*pipeline.Expr); ok {
		label = p.Print(named).Text
	}
	return "(" + label + ", " + p.Text(operator) + ", " + value + ")"
}

// ListsBytes reports whether a reader's test is written with a list of bytes. Those match text, and unlike a list
// of text they do not raise on a column without values, which has Arrow's null type. They also give a list that the
// user may empty an item that matches nothing.
func ListsBytes(read *ops.Read, test *pipeline.Expr) bool {
	name := pipeline.Name(test.Args[0].Name)
	t := read.Loads.Type(name)
	if read.Stored[name].Compared != pipeline.Text {
		return false
	}
	if test.Is("isin") {
		return !t.NotNull || test.Args[1].MayGrow()
	}
	return !t.NotNull && test.Is("!=") && t.Logic != pipeline.NALogic
}

// encoded writes a text, or each of a list, as bytes.
func (p *Printer) encoded(e *pipeline.Expr) string {
	code := p.Print(e)
	text, isText := e.Text()
	switch {
	case isText && code.Text == p.Text(text) && !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }):
		return "b" + code.Text
	case e.Form != pipeline.Collection:
		return code.At(Atom) + ".encode()"
	case e.HasSetting():
		// The list may come to hold None, or to be empty, on which the reader would raise.
		return "[text and text.encode() for text in " + code.Text + "] or [b" + p.Text("")[:1] + `\xff` + p.Text("")[:1] + "]"
	}
	items := make([]string, len(e.Args))
	for i, item := range e.Args {
		items[i] = p.encoded(item)
	}
	return "[" + strings.Join(items, ", ") + "]"
}
