package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// Place is a moment of the run at which new code could stand. It knows what the script calls a value there.
type Place interface {
	// Name finds code that gives a value there.
	Name(e *pipeline.Expr) (Name, bool)
	// Library writes a dotted name through the script's own imports, or returns "".
	Library(dotted string) string
	// Labels lists the settings that name columns.
	Labels() []LabelSetting
	// Sees reports whether code there can read a variable that is set at another place.
	Sees(other Place) bool
}

// Name is how the script can write a value.
type Name struct {
	// Code needs no parentheses. If Column is set, Code is a frame and the value is that column of it.
	Code   string
	Column *pipeline.Name
	// Import is the statement that must import Code too, or nil.
	Import *python.ImportFrom
	// HidesParameter is set, with or without Code, when only a parameter's name would do and none is known.
	HidesParameter bool
}

// LabelSetting is a setting that names columns: one label, or a list of them.
type LabelSetting struct {
	Value  *pipeline.Expr
	Labels []pipeline.Name
	// IsParameter is set when a caller outside the script may pass other labels to the running function.
	// IsVariable is set when the labels stand in a variable, and so are code. A constant's name is in capitals.
	IsParameter, IsVariable bool
	// IsImported is set when another file defines it.
	IsImported bool
	// AfterNewColumns is set when it may come to name a column that the script has made.
	AfterNewColumns bool
	// Others are the columns that it may come to name, and Renamed the names that those have in their files.
	Others, Renamed []pipeline.Name
}

// printer writes expressions over the table that frame gives, in the script's own style.
func (w *writer) printer(at Place, frame string, schema *pipeline.Schema) *pycode.Printer {
	printer := &pycode.Printer{Frame: frame, Schema: schema, Quote: w.quote, Library: at.Library}
	printer.Spell = func(e *pipeline.Expr) (pycode.Code, bool) {
		if !e.Fixed() {
			return pycode.Code{}, false
		}
		return w.spell(at, printer, e)
	}
	printer.SpellLabels = func(labels []pipeline.Name, asList bool) (string, bool) {
		return w.spellLabels(at, printer, labels, asList)
	}
	printer.AsAttribute = func(name pipeline.Name) bool { return w.AsAttribute(string(name)) && schema.Has(name) }
	return printer
}

// spell writes a value as the script does.
func (w *writer) spell(at Place, printer *pycode.Printer, e *pipeline.Expr) (pycode.Code, bool) {
	name, ok := at.Name(e)
	switch {
	case name.HidesParameter:
		return printer.Fail("the name of a parameter"), true
	case !ok:
		return pycode.Code{}, false
	case name.Import != nil:
		w.preamble.imports[name.Import] = pipeline.Union(w.preamble.imports[name.Import], name.Code)
	case name.Column != nil:
		name.Code += "[" + printer.Label(*name.Column) + "]"
	}
	return pycode.Code{Text: name.Code, Binds: pycode.Atom}, true
}

// spellLabels writes a label, or a list of them, by the setting that the script has for just those.
func (w *writer) spellLabels(at Place, printer *pycode.Printer, labels []pipeline.Name, asList bool) (string, bool) {
	for _, use := range at.Labels() {
		isList := use.Value.Form == pipeline.Collection && use.Value.Name == "list"
		if slices.Equal(use.Labels, labels) && asList == isList {
			if code, ok := w.spell(at, printer, use.Value); ok {
				return code.Text, true
			}
		}
	}
	return "", false
}

func (w *writer) quote(text string) string {
	mark, other := byte('"'), byte('\'')
	if w.SingleQuotes {
		mark, other = other, mark
	}
	if strings.Count(text, string(mark)) > strings.Count(text, string(other)) {
		mark = other
	}
	if !w.Doc.CanEncode(text) {
		return python.QuoteASCII(text, mark)
	}
	return python.Quote(text, mark)
}

// loopVariable is a name for a column in new code, which hides no setting.
func (w *writer) loopVariable() string {
	name := "c"
	for w.SettingNames[name] {
		name += "_"
	}
	return name
}
