package python

import (
	"fmt"
	"math"
	"reflect"
	"strings"
)

// anyWord stands in a dump for what one side does not know.
const anyWord = "?"

// dumper spells a tree as words, in the form of testdata/dump_ast.py.
type dumper struct {
	doc   *Document // nil leaves the spans out
	words []string
}

func dump(doc *Document, n Node) []string {
	d := dumper{doc: doc}
	d.value(reflect.ValueOf(n))
	return d.words
}

func (d *dumper) add(words ...string) { d.words = append(d.words, words...) }

func (d *dumper) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		d.add(fmt.Sprint(v.Int()))
	case v.CanUint():
		d.add(fmt.Sprint(v.Uint()))
	case kind == reflect.Bool:
		d.add(bit(v.Bool()))
	case v.IsZero():
		d.add("-")
	case kind == reflect.String:
		d.add("'" + strings.ReplaceAll(v.String(), " ", "_"))
	case kind == reflect.Slice:
		d.add("[")
		for i := range v.Len() {
			d.value(v.Index(i))
		}
		d.add("]")
	default:
		d.node(v.Interface().(Node))
	}
}

func (d *dumper) node(n Node) {
	fields := reflect.ValueOf(n).Elem()
	d.add(fields.Type().Name())
	if d.doc != nil {
		d.add(d.place(n.Range().Start) + "-" + d.place(n.Range().End))
	}
	if c, ok := n.(*Constant); ok {
		d.add(constantWord(c))
		return
	}
	for i := 1; i < fields.NumField(); i++ {
		d.value(fields.Field(i))
	}
}

// place counts columns in bytes from 0, as CPython does.
func (d *dumper) place(offset int) string {
	return fmt.Sprintf("%d:%d", d.doc.FileLine(offset), offset-d.doc.Line(offset).Start)
}

func constantWord(c *Constant) string {
	if c.Inexact {
		return anyWord
	}
	switch c.Kind {
	case BoolConstant:
		return "bool:" + bit(c.Bool)
	case IntConstant:
		return fmt.Sprintf("int:%x", c.Int)
	case FloatConstant:
		return fmt.Sprintf("float:%016x", math.Float64bits(c.Float))
	case ImaginaryConstant:
		return fmt.Sprintf("imaginary:%016x", math.Float64bits(c.Float))
	case TextConstant:
		return fmt.Sprintf("text:%x", c.Text)
	case BytesConstant:
		return fmt.Sprintf("bytes:%x", c.Text)
	case EllipsisConstant:
		return "Ellipsis"
	}
	return "None"
}

func bit(b bool) string {
	if b {
		return "1"
	}
	return "0"
}

// difference shows where two dumps first differ, or is empty.
func difference(got, want []string) string {
	for i := range max(len(got), len(want)) {
		if i < len(got) && i < len(want) && (got[i] == want[i] || got[i] == anyWord || want[i] == anyWord) {
			continue
		}
		around := func(words []string) []string { return words[max(0, i-6):min(len(words), i+4)] }
		return fmt.Sprintf("got  %.70s\nwant %.70s", around(got), around(want))
	}
	return ""
}
