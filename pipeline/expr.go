package pipeline

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Name is a column label. Index levels, int labels and the values of a Series have names
// that no text label can have.
type Name string

// Values is the one column of a Series.
const Values Name = "\x00values"

// Level names the i-th level of the row labels.
func Level(i int) Name { return Name("\x00level" + strconv.Itoa(i)) }

// Numbered names the column whose label is the int n.
func Numbered(n int) Name { return Name("\x00#" + strconv.Itoa(n)) }

func (n Name) numberAfter(prefix string) (int, bool) {
	digits, ok := strings.CutPrefix(string(n), prefix)
	if !ok {
		return 0, false
	}
	number, err := strconv.Atoi(digits)
	return number, err == nil
}

// Level is the inverse of the function Level.
func (n Name) Level() (int, bool) { return n.numberAfter("\x00level") }

// Number is the inverse of Numbered.
func (n Name) Number() (int, bool) { return n.numberAfter("\x00#") }

// IsLevel reports whether n names row labels.
func (n Name) IsLevel() bool { return strings.HasPrefix(string(n), "\x00level") }

// IsText reports whether n is an ordinary text label.
func (n Name) IsText() bool { return !strings.HasPrefix(string(n), "\x00") }

// IsLabel reports whether n is a text or an int label.
func (n Name) IsLabel() bool {
	_, numbered := n.Number()
	return numbered || n.IsText()
}

// Label is the literal by which a script names the column.
func (n Name) Label() *Expr {
	if number, ok := n.Number(); ok {
		return Const(int64(number))
	}
	return Const(string(n))
}

func (n Name) String() string {
	if number, ok := n.Number(); ok {
		return strconv.Itoa(number)
	}
	if n.IsLevel() {
		return "the index"
	}
	if !n.IsText() {
		return "the values"
	}
	return strconv.Quote(string(n))
}

// Form is the sort of an expression node.
type Form uint8

// The forms. Those after Whole appear only in the bodies of user functions, where Python's own
// rules hold and not pandas'.
const (
	Constant   Form = iota // Value: nil, bool, int64, float64 or string; see Named for its ID
	ColumnRef              // Name
	Symbol                 // Name is a dotted library name, such as "numpy.int64"
	Collection             // Name is "list", "tuple", "set" or "dict" (keys and values alternate); see MayGrow for its ID
	Variable               // a value that only the running script knows, by ID
	Result                 // the value that Node computes
	Members                // the set of values in the column Name of Node
	Scalar                 // Name applied to Args that are the same for every row
	Call                   // Name, from Functions, applied to each row by itself
	Apply                  // Func applied to Args[0] or, when Name is Rows, to each row
	Window                 // Name applied to Args[0] within the groups of Keys
	Whole                  // Name applied to whole columns; with no Name, code that is not modelled
	Argument               // the ID-th cell that a function is given
	State                  // the ID-th variable of Fold, before a step
	Folded                 // the ID-th variable of Fold, after the last row
	Python                 // Name applied to Args
	Opaque                 // some pure function, by ID, of all that the function is given
)

// Expr is an immutable expression. Build one with the functions of this package, or with New.
type Expr struct {
	Form  Form
	Name  string
	Value any
	Args  []*Expr
	// Keywords names the last len(Keywords) of Args.
	Keywords []string
	Keys     []Name
	// Observed is as in Grouping, for the groups of a Window.
	Observed *bool
	ID       int
	Func     *Func
	Node     *Node
	Fold     *Fold
	// PyTypes is what Python may find in a value that is not a column.
	PyTypes PyTypes
	// Overridable is set for a named constant that a caller may replace with a value of any type.
	Overridable bool
	// Origin is the front end's note of where this was written. It takes no part in equality.
	Origin any

	hash uint64
	size int
}

// MaxExprSize bounds the tree size of a predicate that may move.
const MaxExprSize = 2000

// New completes an expression.
func New(e Expr) *Expr {
	h := mix(hashText(uint64(e.Form)+1, e.Name), uint64(e.ID))
	switch value := e.Value.(type) {
	case bool:
		h = hashText(mix(h, 1), strconv.FormatBool(value))
	case int64:
		h = mix(mix(h, 2), uint64(value))
	case float64:
		if math.IsNaN(value) {
			value = math.NaN()
		}
		h = mix(mix(h, 3), math.Float64bits(value))
	case string:
		h = hashText(mix(h, 4), value)
	}
	for _, keyword := range e.Keywords {
		h = hashText(mix(h, 5), keyword)
	}
	for _, key := range e.Keys {
		h = hashText(mix(h, 6), string(key))
	}
	if e.Observed != nil {
		h = hashText(mix(h, 6), "observed="+strconv.FormatBool(*e.Observed))
	}
	if e.Func != nil {
		h = mix(mix(h, 7), uint64(e.Func.ID))
	}
	if e.Node != nil {
		h = mix(mix(h, 8), uint64(e.Node.ID))
	}
	if e.Fold != nil {
		h = mix(mix(h, 9), uint64(e.Fold.ID))
	}
	e.hash, e.size = h, 1
	for _, arg := range e.Args {
		e.hash = mix(e.hash, arg.hash)
		e.size = min(e.size+arg.size, math.MaxInt32)
	}
	return &e
}

// mix folds a word into a hash, with the finalizer of SplitMix64. Unlike maphash, it is the same in every run.
func mix(h, word uint64) uint64 {
	h = h*0x9E3779B97F4A7C15 + word
	h = (h ^ h>>30) * 0xBF58476D1CE4E5B9
	h = (h ^ h>>27) * 0x94D049BB133111EB
	return h ^ h>>31
}

func hashText(h uint64, text string) uint64 {
	for i := range len(text) {
		h = mix(h, uint64(text[i]))
	}
	return mix(h, uint64(len(text)))
}

// The two trivial predicates, and the null.
var (
	True  = Const(true)
	False = Const(false)
	// Missing is the NaN that pandas pads with.
	Missing = Const(math.NaN())
)

// Const is a literal.
func Const(value any) *Expr {
	return New(Expr{Form: Constant, Value: value, PyTypes: pyTypesOfConstant(value)})
}

// Named is a constant that the script reads through a name. Only its type may be relied on, since it may be
// edited or passed anew. Those with one ID are one value.
func (e *Expr) Named(id int, overridable bool) *Expr {
	return New(Expr{Form: Constant, Value: e.Value, PyTypes: e.PyTypes, ID: id, Overridable: overridable})
}

// IsNamed reports whether e is a named constant.
func (e *Expr) IsNamed() bool { return e.Form == Constant && e.ID != 0 }

// MayGrow reports whether e is a named list, set or dict. An edit may give it more items, even if it has none today.
func (e *Expr) MayGrow() bool { return e.Form == Collection && e.ID != 0 }

// HasSetting reports whether any part of e is a named constant or collection.
func (e *Expr) HasSetting() bool {
	return e.Any(func(part *Expr) bool { return part.IsNamed() || part.MayGrow() })
}

// Today is e with each named constant or collection replaced by its present value.
func (e *Expr) Today() *Expr {
	if len(e.Args) == 0 && e.ID == 0 {
		return e
	}
	return e.Rewrite(func(part *Expr) *Expr {
		if part.IsNamed() {
			return Const(part.Value)
		}
		if part.MayGrow() {
			fixed := *part
			fixed.ID = 0
			return New(fixed)
		}
		return part
	})
}

// IsBool reports whether e is a constant, named or not, that is the given bool.
func (e *Expr) IsBool(value bool) bool { return e != nil && e.Value == value }

// Truth returns the value of a bool that is not named.
func (e *Expr) Truth() (value, ok bool) {
	value, ok = e.Value.(bool)
	return value, ok && !e.IsNamed()
}

// Col refers to a column of the operator's input.
func Col(name Name) *Expr { return New(Expr{Form: ColumnRef, Name: string(name)}) }

// Cols is Col for each name.
func Cols(names []Name) []*Expr {
	columns := make([]*Expr, len(names))
	for i, name := range names {
		columns[i] = Col(name)
	}
	return columns
}

// Fn applies one of Functions.
func Fn(name string, args ...*Expr) *Expr { return New(Expr{Form: Call, Name: name, Args: args}) }

// ListOf is a list display.
func ListOf(items ...*Expr) *Expr {
	return New(Expr{Form: Collection, Name: "list", Args: items, PyTypes: PyList})
}

// Key identifies the structure of e.
func (e *Expr) Key() uint64 { return e.hash }

// Size counts the nodes of e written out as a tree.
func (e *Expr) Size() int { return e.size }

// Equal reports whether e and other have the same structure.
func (e *Expr) Equal(other *Expr) bool { return e.hash == other.hash && e.size == other.size }

// Is reports whether e calls the named row-local function.
func (e *Expr) Is(function string) bool { return e.Form == Call && e.Name == function }

// Rows is the Name of an Apply whose function gets each row.
const Rows = "rows"

// OfRows reports whether e applies a function to each row.
func (e *Expr) OfRows() bool { return e.Form == Apply && e.Name == Rows }

// Column returns the name that e refers to, if it is a bare column.
func (e *Expr) Column() (Name, bool) { return Name(e.Name), e.Form == ColumnRef }

// Text returns the value of a text literal.
func (e *Expr) Text() (string, bool) {
	if e == nil {
		return "", false
	}
	text, ok := e.Value.(string)
	return text, ok
}

// Number returns the value of an int or float literal.
func (e *Expr) Number() (float64, bool) {
	switch value := e.Value.(type) {
	case int64:
		return float64(value), true
	case float64:
		return value, true
	}
	return 0, false
}

// IsNull reports whether e is the literal None or NaN, or one of pandas' own missing values.
func (e *Expr) IsNull() bool {
	number, ok := e.Value.(float64)
	return e.Form == Constant && (e.Value == nil || ok && math.IsNaN(number)) ||
		e.Form == Symbol && (e.Name == "pandas.NA" || e.Name == "pandas.NaT")
}

// Positional returns the arguments that have no keyword.
func (e *Expr) Positional() []*Expr { return e.Args[:len(e.Args)-len(e.Keywords)] }

// Keyword returns the named argument, or nil.
func (e *Expr) Keyword(name string) *Expr {
	if i := slices.Index(e.Keywords, name); i >= 0 {
		return e.Args[len(e.Args)-len(e.Keywords)+i]
	}
	return nil
}

// WithArgs is e applied to other arguments.
func (e *Expr) WithArgs(args ...*Expr) *Expr {
	changed := *e
	changed.Args = args
	return New(changed)
}

// WithKeyword is e with one more named argument.
func (e *Expr) WithKeyword(name string, value *Expr) *Expr {
	changed := *e
	changed.Keywords = append(slices.Clip(e.Keywords), name)
	return changed.WithArgs(append(slices.Clip(e.Args), value)...)
}

// WithOrigin is e as written in another place.
func (e *Expr) WithOrigin(origin any) *Expr {
	changed := *e
	changed.Origin = origin
	return &changed
}

// Any reports whether test holds for e or any part of it. It does not enter user functions.
func (e *Expr) Any(test func(*Expr) bool) bool {
	var seen map[uint64]bool
	if e.size > 64 {
		seen = map[uint64]bool{}
	}
	var search func(*Expr) bool
	search = func(part *Expr) bool {
		if seen != nil {
			if seen[part.hash] {
				return false
			}
			seen[part.hash] = true
		}
		return test(part) || slices.ContainsFunc(part.Args, search)
	}
	return search(e)
}

// Each visits e and all its parts.
func (e *Expr) Each(visit func(*Expr)) {
	e.Any(func(part *Expr) bool { visit(part); return false })
}

// Has reports whether any part of e has one of the forms.
func (e *Expr) Has(forms ...Form) bool {
	return e.Any(func(part *Expr) bool { return slices.Contains(forms, part.Form) })
}

// Fixed reports whether e has one value for all rows.
func (e *Expr) Fixed() bool {
	return !e.Has(ColumnRef, Apply, Window, Whole, Argument, State, Folded, Opaque)
}

// Columns lists the columns that e names, in order of appearance.
func (e *Expr) Columns() []Name {
	var names []Name
	e.Each(func(part *Expr) {
		for _, name := range part.Keys {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if name, ok := part.Column(); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	})
	return names
}

// Rewrite rebuilds e from the leaves up. Where change returns nil, so does Rewrite.
func (e *Expr) Rewrite(change func(*Expr) *Expr) *Expr {
	done := map[*Expr]*Expr{}
	var visit func(*Expr) *Expr
	visit = func(part *Expr) *Expr {
		if result, ok := done[part]; ok {
			return result
		}
		result := part
		args := make([]*Expr, len(part.Args))
		for i, arg := range part.Args {
			if args[i] = visit(arg); args[i] == nil {
				done[part] = nil
				return nil
			}
		}
		if !slices.Equal(args, part.Args) {
			result = part.WithArgs(args...)
		}
		done[part] = change(result)
		return done[part]
	}
	return visit(e)
}

// Substitute replaces each column of e by what cell gives for it, or returns nil if cell does.
func (e *Expr) Substitute(cell func(Name) *Expr) *Expr {
	return e.Rewrite(func(part *Expr) *Expr {
		name, ok := part.Column()
		if !ok {
			return part
		}
		source := cell(name)
		if source != nil && source.Equal(part) {
			return part
		}
		return source
	})
}

// Parameter is one argument of a call, by keyword if it has a name.
type Parameter struct {
	Name  string
	Value *Expr
}

// MembersOf is the set of values in a column of n.
func MembersOf(n *Node, column Name) *Expr {
	return New(Expr{Form: Members, Node: n, Name: string(column), PyTypes: PyList})
}
