// Package pycode writes expressions as Python. Names and literals always come out as text.
package pycode

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// Precedence is how tightly a piece of code binds.
type Precedence int

// Python's levels, from the loosest.
const (
	Loosest Precedence = iota
	Comparison
	Or
	And
	Sum
	Product
	Unary
	Power
	Atom
)

// Code is Python source.
type Code struct {
	Text  string
	Binds Precedence
}

func atom(text string) Code { return Code{text, Atom} }

// At is the text as an operand that must bind at least as tightly as level.
func (c Code) At(level Precedence) string {
	if c.Binds < level {
		return "(" + c.Text + ")"
	}
	return c.Text
}

// Printer writes expressions over one table.
type Printer struct {
	// Frame is code that gives the table, and binds as an atom.
	Frame  string
	Schema *pipeline.Schema
	// Quote writes a text literal. Nil uses double quotes.
	Quote func(string) string
	// AsAttribute, if set, says which columns to write as attributes.
	AsAttribute func(pipeline.Name) bool
	// Spell, if set, may write any part of an expression its own way. It must for variables,
	// results of other steps and user functions.
	Spell func(*pipeline.Expr) (Code, bool)
	// SpellLabels, if set, may write a label or a list of labels its own way.
	SpellLabels func(names []pipeline.Name, asList bool) (string, bool)
	// Library gives the code for a dotted name such as "numpy.log", or "". Nil uses pd, np and plain modules.
	Library func(dotted string) string
	// Err is the first part that could not be written.
	Err error
}

// Fail records that something cannot be written.
func (p *Printer) Fail(what string) Code {
	if p.Err == nil {
		p.Err = fmt.Errorf("%s cannot be written here", what)
	}
	return atom("None")
}

// Text writes a text literal.
func (p *Printer) Text(text string) string {
	if p.Quote != nil {
		return p.Quote(text)
	}
	return python.Quote(text, '"')
}

// Label writes a column's label.
func (p *Printer) Label(name pipeline.Name) string {
	if p.SpellLabels != nil {
		if code, ok := p.SpellLabels([]pipeline.Name{name}, false); ok {
			return code
		}
	}
	return p.literal(name)
}

func (p *Printer) literal(name pipeline.Name) string {
	if number, ok := name.Number(); ok {
		return strconv.Itoa(number)
	}
	if level, ok := name.Level(); ok && p.Schema != nil && level < len(p.Schema.Index) {
		name = p.Schema.Index[level].Name
	}
	if !name.IsText() {
		return p.Fail(name.String()).Text
	}
	return p.Text(string(name))
}

// Labels writes each label.
func (p *Printer) Labels(names []pipeline.Name) []string {
	labels := make([]string, len(names))
	for i, name := range names {
		labels[i] = p.Label(name)
	}
	return labels
}

// List writes a list of labels.
func (p *Printer) List(names []pipeline.Name) string {
	if p.SpellLabels != nil {
		if code, ok := p.SpellLabels(names, true); ok {
			return code
		}
	}
	return "[" + strings.Join(p.Labels(names), ", ") + "]"
}

// Literals writes each label as it is, whatever name the script has for it.
func (p *Printer) Literals(names []pipeline.Name) []string {
	labels := make([]string, len(names))
	for i, name := range names {
		labels[i] = p.literal(name)
	}
	return labels
}

// FileLabels writes a list of labels that come from a file's header, and not from the script.
func (p *Printer) FileLabels(names []pipeline.Name) string {
	return "[" + strings.Join(p.Literals(names), ", ") + "]"
}

// Name writes a dotted library name.
func (p *Printer) Name(dotted string) string {
	if p.Library != nil {
		if text := p.Library(dotted); text != "" {
			return text
		}
		return p.Fail(dotted).Text
	}
	root, rest, _ := strings.Cut(dotted, ".")
	if alias, ok := map[string]string{"pandas": "pd.", "numpy": "np.", "builtins": ""}[root]; ok {
		return strings.TrimSuffix(alias+rest, ".")
	}
	return dotted
}

// Print writes e.
func (p *Printer) Print(e *pipeline.Expr) Code {
	if p.Spell != nil {
		if code, ok := p.Spell(e); ok {
			return code
		}
	}
	switch e.Form {
	case pipeline.Constant:
		if e.IsNamed() && p.Spell != nil {
			return p.Fail("the name of a constant")
		}
		return p.constant(e.Value)
	case pipeline.ColumnRef:
		if label, ok := e.Origin.(*pipeline.Expr); ok {
			return atom(p.Frame + "[" + p.Print(label).Text + "]")
		}
		return p.column(pipeline.Name(e.Name))
	case pipeline.Symbol:
		return atom(p.Name(e.Name))
	case pipeline.Collection:
		if e.MayGrow() && p.Spell != nil {
			return p.Fail("the name of a list")
		}
		return p.collection(e)
	case pipeline.Scalar:
		return atom(p.Name(e.Name) + "(" + p.Arguments(e, 0) + ")")
	case pipeline.Python:
		return p.python(e)
	case pipeline.Call:
		return p.call(e)
	case pipeline.Window:
		return p.window(e)
	case pipeline.Whole:
		if e.Name != "" {
			return p.method(e, e.Name)
		}
	}
	return p.Fail("a value that only the running script knows")
}

func (p *Printer) constant(value any) Code {
	text := "None"
	switch value := value.(type) {
	case bool:
		text = map[bool]string{true: "True", false: "False"}[value]
	case int64:
		text = strconv.FormatInt(value, 10)
	case string:
		return atom(p.Text(value))
	case float64:
		text = python.FormatFloat(value)
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return atom(p.Name("builtins.float") + "(" + p.Text(text) + ")")
		}
	}
	if strings.HasPrefix(text, "-") {
		return Code{text, Unary}
	}
	return atom(text)
}

func (p *Printer) column(name pipeline.Name) Code {
	level, isLevel := name.Level()
	switch {
	case name == pipeline.Values:
		return atom(p.Frame)
	case isLevel && len(p.Schema.Index) == 1:
		return atom(p.Frame + ".index")
	case isLevel:
		return atom(p.Frame + ".index.get_level_values(" + strconv.Itoa(level) + ")")
	case p.AsAttribute != nil && p.AsAttribute(name):
		return atom(p.Frame + "." + string(name))
	}
	return atom(p.Frame + "[" + p.literal(name) + "]")
}

func (p *Printer) each(exprs []*pipeline.Expr) []string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = p.Print(e).Text
	}
	return texts
}

func (p *Printer) collection(e *pipeline.Expr) Code {
	items := p.each(e.Args)
	switch {
	case e.Name == "dict":
		var pairs []string
		for pair := range slices.Chunk(items, 2) {
			pairs = append(pairs, strings.Join(pair, ": "))
		}
		return atom("{" + strings.Join(pairs, ", ") + "}")
	case e.Name == "set" && len(items) > 0:
		return atom("{" + strings.Join(items, ", ") + "}")
	case e.Name == "tuple" && len(items) == 1:
		return atom("(" + items[0] + ",)")
	case e.Name == "tuple":
		return atom("(" + strings.Join(items, ", ") + ")")
	}
	return atom("[" + strings.Join(items, ", ") + "]")
}

// Arguments writes the arguments of e from the given one on.
func (p *Printer) Arguments(e *pipeline.Expr, from int) string {
	texts := p.each(e.Args[from:])
	for i, keyword := range e.Keywords {
		texts[len(texts)-len(e.Keywords)+i] = keyword + "=" + texts[len(texts)-len(e.Keywords)+i]
	}
	return strings.Join(texts, ", ")
}

var levels = map[string]Precedence{
	"==": Comparison, "!=": Comparison, "<": Comparison, "<=": Comparison, ">": Comparison, ">=": Comparison, "in": Comparison,
	"+": Sum, "-": Sum, "*": Product, "/": Product, "//": Product, "%": Product, "**": Power,
}

func (p *Printer) binary(e *pipeline.Expr) Code {
	level := levels[e.Name]
	left, right := level, level+1
	if level == Comparison || level == Power {
		left++
	}
	return Code{p.operand(e.Args[0], e).At(left) + " " + e.Name + " " + p.operand(e.Args[1], e).At(right), level}
}

// operand makes a Series of the index, except for the tests that an Index has too.
func (p *Printer) operand(arg, of *pipeline.Expr) Code {
	code := p.Print(arg)
	if name, ok := arg.Column(); ok && name.IsLevel() && !of.IsComparison() && !slices.Contains([]string{"isin", "isna", "notna"}, of.Name) {
		return atom(p.Name("pandas.Series") + "(" + code.Text + ", index=" + p.Frame + ".index)")
	}
	return code
}

func (p *Printer) python(e *pipeline.Expr) Code {
	switch {
	case levels[e.Name] != 0:
		return p.binary(e)
	case e.Name == "neg":
		return Code{"-" + p.Print(e.Args[0]).At(Unary), Unary}
	case e.Name == "not":
		return Code{"not " + p.Print(e.Args[0]).At(Comparison), Loosest}
	case e.Name == "if":
		return Code{p.Print(e.Args[1]).At(Comparison) + " if " + p.Print(e.Args[0]).At(Comparison) + " else " + p.Print(e.Args[2]).At(Comparison), Loosest}
	case e.Name == "is None":
		return Code{p.Print(e.Args[0]).At(Or) + " is None", Comparison}
	case e.Name == "truth":
		return atom(p.Name("builtins.bool") + "(" + p.Arguments(e, 0) + ")")
	case e.Name == "isna":
		return atom(p.Name("pandas.isna") + "(" + p.Arguments(e, 0) + ")")
	case e.Name == "[]":
		return atom(p.Print(e.Args[0]).At(Atom) + "[" + p.Arguments(e, 1) + "]")
	case strings.HasPrefix(e.Name, "@"):
		return atom("(" + p.Print(e.Args[0]).Text + ")." + e.Name[1:])
	case strings.HasPrefix(e.Name, "."):
		receiver := p.Print(e.Args[0])
		if _, isNumber := e.Args[0].Number(); isNumber {
			receiver.Binds = Loosest
		}
		return atom(receiver.At(Atom) + e.Name + "(" + p.Arguments(e, 1) + ")")
	}
	return atom(p.Name("builtins."+e.Name) + "(" + p.Arguments(e, 0) + ")")
}

func (p *Printer) method(e *pipeline.Expr, name string) Code {
	return atom(p.operand(e.Args[0], e).At(Atom) + "." + name + "(" + p.Arguments(e, 1) + ")")
}

func (p *Printer) call(e *pipeline.Expr) Code {
	receiver := func() string { return p.operand(e.Args[0], e).At(Atom) }
	switch {
	case e.Is("&"):
		return Code{strings.Join(p.Terms(e), " & "), And}
	case e.Is("|") && len(p.listed(e.Args)) == 1:
		return p.Print(p.listed(e.Args)[0])
	case e.Is("|"):
		return Code{strings.Join(p.Terms(e), " | "), Or}
	case e.Is("~"):
		return Code{"~" + p.Print(e.Args[0]).At(Unary), Unary}
	case e.Is("neg"):
		return Code{"-" + receiver(), Unary}
	case e.Is("cast"):
		return p.Print(e.Args[0])
	case e.Is(">=") && e.Args[0].Is("abs") && e.Args[1].Value == int64(pipeline.ExactLimit):
		return p.largeKeys(e.Args[0].Args[0])
	case levels[e.Name] != 0:
		return p.binary(e)
	case e.Is("str.extract"):
		return atom(receiver() + ".str.extract(" + p.Print(e.Arg("pat")).Text + ").iloc[:, " + p.Print(e.Arg("group")).Text + "]")
	case e.Is("str.get"):
		return atom(receiver() + ".str[" + p.Print(e.Arg("i")).Text + "]")
	case e.IsSQL():
		return atom(e.Name + "(" + p.Arguments(e, 0) + ")")
	case e.Is("store"):
		return p.Fail("a masked store")
	case pipeline.Functions[e.Name].Property:
		return atom(receiver() + "." + e.Name)
	case strings.HasPrefix(e.Name, "numpy."), strings.HasPrefix(e.Name, "pandas."):
		first := p.operand(e.Args[0], e).Text
		return atom(p.Name(e.Name) + "(" + strings.TrimSuffix(first+", "+p.Arguments(e, 1), ", ") + ")")
	}
	return p.method(e, e.Name)
}

// listed turns several alternatives that compare one text column with literals into one isin.
func (p *Printer) listed(alternatives []*pipeline.Expr) []*pipeline.Expr {
	texts := func(e *pipeline.Expr) []*pipeline.Expr {
		if p.Schema == nil || !e.Is("==") && !e.Is("isin") || e.Args[0].Form != pipeline.ColumnRef {
			return nil
		}
		items := e.Args[1:]
		if e.Is("isin") {
			items = e.Args[1].Args
		}
		if t := e.Args[0].TypeIn(p.Schema); t.Kind != pipeline.Text || t.Logic != pipeline.NaNLogic || !e.Args[1].Literal() || e.Args[1].Name == "dict" ||
			slices.ContainsFunc(items, func(item *pipeline.Expr) bool { return item.PyTypes != pipeline.PyText || item.IsNamed() }) {
			return nil
		}
		return items
	}
	var merged []*pipeline.Expr
	for _, e := range alternatives {
		i := slices.IndexFunc(merged, func(other *pipeline.Expr) bool {
			return texts(e) != nil && texts(other) != nil && other.Args[0].Equal(e.Args[0])
		})
		if i < 0 {
			merged = append(merged, e)
			continue
		}
		items := slices.Clone(texts(merged[i]))
		for _, item := range texts(e) {
			if !slices.ContainsFunc(items, item.Equal) {
				items = append(items, item)
			}
		}
		merged[i] = pipeline.Fn("isin", e.Args[0], pipeline.ListOf(items...))
	}
	return merged
}

// largeKeys tests for numbers that a float cannot hold. A column of a text file may turn out to be text, and one
// of Arrow's without values holds None, which abs rejects and a product makes NaN.
func (p *Printer) largeKeys(column *pipeline.Expr) Code {
	numbers := p.Print(column).At(Atom)
	switch {
	case p.Schema == nil:
	case column.TypeIn(p.Schema).Guessed:
		numbers = p.Name("pandas.to_numeric") + "(" + numbers + ", errors=" + p.Text("coerce") + ")"
	case !column.TypeIn(p.Schema).NotNull:
		numbers = "(" + numbers + " * 1.0)"
	}
	return Code{numbers + ".abs() >= 2**53", Comparison}
}

// Terms writes the operands of & or |, each ready to be joined. Two bounds on one column become between.
func (p *Printer) Terms(e *pipeline.Expr) []string {
	var terms []string
	if e.Is("|") {
		e = e.WithArgs(p.listed(e.Args)...)
	}
	for i := 0; i < len(e.Args); i++ {
		if arg := e.Args[i]; e.Is("&") && i+1 < len(e.Args) && arg.Is(">=") && e.Args[i+1].Is("<=") && arg.Args[0].Equal(e.Args[i+1].Args[0]) && !arg.Args[0].Fixed() {
			terms = append(terms, p.method(pipeline.Fn("between", arg.Args[0], arg.Args[1], e.Args[i+1].Args[1]), "between").Text)
			i++
			continue
		}
		terms = append(terms, p.Print(e.Args[i]).At(Sum))
	}
	return terms
}

func (p *Printer) window(e *pipeline.Expr) Code {
	keys := p.List(e.Keys)
	if len(e.Keys) == 1 {
		keys = p.Label(e.Keys[0])
	}
	if e.SharesKey() {
		matches := p.Frame + ".loc[" + p.Print(e.Args[0]).Text + ", " + keys + "]"
		return atom(p.column(e.Keys[0]).Text + ".isin(" + matches + ")")
	}
	if e.Observed != nil {
		keys += ", observed=" + p.Print(pipeline.Const(*e.Observed)).Text
	}
	name, bare := e.Args[0].Column()
	if !bare || e.Func != nil {
		return p.Fail("a grouped function")
	}
	groups := p.Frame + ".groupby(" + keys + ")[" + p.Label(name) + "]"
	if function, ok := strings.CutPrefix(e.Name, "transform."); ok {
		return atom(groups + ".transform(" + p.Text(function) + ")")
	}
	if function, ok := strings.CutPrefix(e.Name, "rolling."); ok {
		levels := make([]string, len(e.Keys))
		for i := range levels {
			levels[i] = strconv.Itoa(i)
		}
		return atom(groups + ".rolling(" + p.Arguments(e, 1) + ")." + function + "().droplevel([" + strings.Join(levels, ", ") + "])")
	}
	return atom(groups + "." + e.Name + "(" + p.Arguments(e, 1) + ")")
}
