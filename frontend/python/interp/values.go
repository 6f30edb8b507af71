package interp

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/heap"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// IsTable reports whether v is one of the host's tables.
func IsTable(v Value) bool {
	_, ok := v.(Table)
	return ok
}

func isObject(v Value) bool {
	_, ok := v.(Object)
	return ok
}

// SameValue reports whether two values are one object, or equal scalars.
func SameValue(a, b Value) bool {
	x, xIsScalar := a.(*pipeline.Expr)
	y, yIsScalar := b.(*pipeline.Expr)
	return a == b || xIsScalar && yIsScalar && x.Equal(y)
}

// EqualToday is SameValue for the settings as they are.
func EqualToday(a, b Value) bool {
	x, y := scalar.AsConstant(a), scalar.AsConstant(b)
	return SameValue(a, b) || x != nil && y != nil && x.Today().Equal(y.Today())
}

// All reports whether each value has the type T.
func All[T any](values []Value) bool {
	return !slices.ContainsFunc(values, func(v Value) bool { _, ok := v.(T); return !ok })
}

// Value is what an expression may give: a *pipeline.Expr for a single immutable value, or one of the types below.
type Value = any

// Cell is one changeable place: a variable, a field, or the content of a list or table.
type Cell = heap.Cell[Notes]

// Read is one look at a cell.
type Read = heap.Read[Notes]

// Notes are what is known of a cell beside its value.
type Notes struct {
	// List is the list whose content it is.
	List *List
	// Calls are the runs of functions whose parameters its value came from.
	Calls []*Frame
}

// Library is a dotted name in a module that is not the user's.
type Library string

// FilePath is a pathlib path that is known.
type FilePath string

// WorkingPath is a path under the working directory. It can be opened, but its text is not known.
type WorkingPath string

// Connection is an open SQLite database or, with Server, an engine or a connection of another library.
type Connection struct {
	Path string
	// Server is the host's note of where it was opened.
	Server any
}

// IsDatabaseFile reports whether a value is an open SQLite database.
func IsDatabaseFile(v Value) bool {
	connection, ok := v.(*Connection)
	return ok && connection.Server == nil
}

// Unknown is an object that nothing is known of.
type Unknown struct {
	// Tame is set for what comes from a library that does not change its arguments.
	Tame bool
	// Holds are the objects that it may refer to.
	Holds []Value
	// Of is the name of the object of which it is an attribute, or of the decorator that has made it.
	Name, Of string
	// Decorated is the function of which that decorator has made it.
	Decorated *Function
	// fixed are the attributes that no code can change.
	fixed map[string]Value
	mark
}

// Either is one of several values of different types. They escape only if it is read.
type Either struct {
	Values []Value
	read   bool
	mark
}

// Lazy is a value that counts as read only if its variable is.
type Lazy struct {
	Force func() Value
	// Of is the host's note of what the value is made of, or nil.
	Of Value
}

// List is a list, tuple or set. Its cell holds items.
type List struct {
	// appended is the content that the last append made, whose spare room the next may use.
	appended *Items
	Kind     string
	Content  *Cell
	Escaped  bool
	// Growing counts the run-time loops that change it, and readEarly is set once one of them has read it.
	Growing   int
	readEarly bool
	// Lazy is set for a range or a zip, which only behaves as a tuple in a loop, and Once for one that a loop uses up.
	Lazy, Once bool
	// Shows is the dict of which it is the keys, values or items.
	Shows *Dict
	// Named is set once it has been read through a name, which makes settings of its constants.
	// Calls and Home are as in Setting, and Spelling is how it was last read.
	Named    bool
	Calls    []*Frame
	Home     *Variable
	Spelling *Spelling
	mark
}

// Items is the content of a list. When open, it holds any number of each of the values, in any order.
type Items struct {
	Values []Value
	Open   bool
	// Grown is set when the last change has added an item.
	Grown bool
}

// Dict has constant keys. Its cell holds entries, or nil once they are unknown.
type Dict struct {
	Content *Cell
	Escaped bool
	// Named is as in List.
	Named bool
	mark
}

// Entries is the content of a dict.
type Entries struct {
	Keys   []*pipeline.Expr
	Values []Value
	// Open is set when there may be other entries, and these may have changed.
	Open bool
	// Grown is set when the last change has stored an entry.
	Grown bool
}

func (e *Entries) find(key *pipeline.Expr) int {
	key = key.Today()
	return slices.IndexFunc(e.Keys, func(other *pipeline.Expr) bool { return other.Today().Equal(key) })
}

// Data is a plain container or other object of the standard library, whose content is unknown and holds no table.
type Data struct {
	// Kind is "list", "set", "dict", "pattern", "match", "url" or, for any plain value, "".
	Kind string
	// Item describes what it holds: a scalar's types, or a container.
	Item  pipeline.PyTypes
	Inner *Data
	// Each is set for an array, and describes what a loop over it gives. A subscript of it may be another array.
	Each pipeline.PyTypes
	// Born is when it was made. Changing it is an effect for any function that began later.
	Born int
	// ChangedAt is when it last changed. 0 is never.
	ChangedAt int
	// pattern is a glob pattern that its items match, or "".
	pattern string
	// Once is set for an iterator.
	Once bool
	// Whole is the container that it is a part of.
	Whole *Data
	// Expr computes it, while it is unchanged.
	Expr *pipeline.Expr
	// Fields is not nil for a file of settings or a part of one, and holds the entries that have been read.
	Fields map[uint64]*Data
}

// Instance is the result of argparse, or an instance of one of the script's classes.
type Instance struct {
	class   *class
	Fields  map[string]*Cell
	Born    int
	Escaped bool
}

type class struct {
	scope  *Scope
	parent *class
	// fields are those of a dataclass, in order.
	fields []string
	// defaults are the fields' values as the class was defined.
	defaults map[string]Value
}

// module is a file beside the script.
type module struct {
	scope *Scope
	// loaded is when it finished running.
	loaded int
}

// Function is one of the user's functions.
type Function struct {
	Node     python.Node
	Name     string
	params   []*python.Param
	defaults []Value
	Body     []python.Stmt
	result   python.Expr
	Scope    *Scope
	// decorator is "staticmethod", "classmethod", "property" or "".
	decorator string
	// opaque is set for generators and coroutines, whose bodies do not run when called.
	opaque                                                      bool
	called, Decorated, exposed, reached, deferred, ranForOthers bool
	running                                                     int
	// Wrapper is the decorator through which its calls go, and Wraps the function whose name it has taken.
	Wrapper Wrapper
	Wraps   Value
	// program is the one of a project in which it was defined.
	program *Program
	// Sealed is set when its result outlives the script's variables, so that no new code in it may read them.
	Sealed bool
}

// Method is an attribute of an object, waiting to be called.
type Method struct {
	Receiver Value
	Name     string
	// Site is the code of the receiver.
	Site python.Expr
}

// BoundFunction is a function with its first arguments given.
type BoundFunction struct {
	Function Value
	Args     []Argument
	Keywords []Argument
}

// SliceValue is lower:upper:step.
type SliceValue struct{ Lower, Upper, Step Value }

// ConstantText returns the text of a constant or of a known path.
func ConstantText(v Value) (string, bool) {
	if path, ok := v.(FilePath); ok {
		return string(path), true
	}
	e, _ := v.(*pipeline.Expr)
	return e.Text()
}

// KnownItems returns the items of a list whose content is certain. Those of a named list are settings.
func (in *Interpreter) KnownItems(v Value) ([]Value, bool) {
	l, ok := v.(*List)
	if !ok {
		return nil, false
	}
	content := in.Items(l)
	return in.SettingsIn(l, content.Values), !content.Open
}

// Items reads the content of a list.
func (in *Interpreter) Items(l *List) *Items {
	content, _ := in.Get(l.Content).(*Items)
	if content == nil || l.Escaped && l.Kind != "tuple" {
		return &Items{Values: []Value{&Unknown{}}, Open: true}
	}
	return content
}

// Entries reads the content of a dict.
func (in *Interpreter) Entries(d *Dict) *Entries {
	content, _ := in.Get(d.Content).(*Entries)
	if content == nil || d.Escaped {
		return &Entries{Values: []Value{&Unknown{}}, Keys: []*pipeline.Expr{scalar.None}, Open: true}
	}
	return content
}

// NewList makes a "list", "tuple" or "set".
func (in *Interpreter) NewList(kind string, values ...Value) *List {
	return in.listOf(kind, &Items{Values: values})
}

// OpenList makes one that holds any number of each of the values.
func (in *Interpreter) OpenList(kind string, values ...Value) *List {
	return in.listOf(kind, &Items{Values: values, Open: true})
}

func (in *Interpreter) listOf(kind string, content *Items) *List {
	in.steps += len(content.Values)
	l := &List{Kind: kind, Content: in.NewCell(content)}
	l.Content.Notes.List = l
	return l
}

// NewDict makes a dict.
func (in *Interpreter) NewDict(content *Entries) *Dict { return &Dict{Content: in.NewCell(content)} }

// Fresh is a single value that is not known.
func (in *Interpreter) Fresh(pyTypes pipeline.PyTypes) *pipeline.Expr {
	form := pipeline.Variable
	if in.callback != nil {
		form = pipeline.Opaque
	}
	return pipeline.New(pipeline.Expr{Form: form, ID: in.NextID(), PyTypes: pyTypes})
}

// NewData makes plain data of a kind, whose items have the given types.
func (in *Interpreter) NewData(kind string, item pipeline.PyTypes) *Data {
	return &Data{Kind: kind, Item: item, Born: in.Now()}
}

// Parts lists the objects that v refers to.
func (in *Interpreter) Parts(v Value) []Value {
	switch v := v.(type) {
	case *List:
		if content, ok := v.Content.Value.(*Items); ok {
			return content.Values
		}
	case *Dict:
		if content, ok := v.Content.Value.(*Entries); ok {
			return content.Values
		}
	case *Instance:
		var values []Value
		for _, name := range sortedKeys(v.Fields) {
			values = append(values, v.Fields[name].Value)
		}
		return values
	case *Either:
		return v.Values
	case *Unknown:
		return v.Holds
	case *Method:
		return []Value{v.Receiver}
	case *BoundFunction:
		values := []Value{v.Function}
		for _, arg := range slices.Concat(v.Args, v.Keywords) {
			values = append(values, arg.Value)
		}
		return values
	case *SliceValue:
		return []Value{v.Lower, v.Upper, v.Step}
	case *parentView:
		return []Value{v.self}
	case *Sequence:
		values := slices.Clone(v.Values)
		for _, r := range v.Rows {
			values = append(values, r.Table())
		}
		return values
	case Object:
		return v.Parts()
	}
	return nil
}

// OptionalText is ConstantText, or "".
func OptionalText(v Value) string {
	text, _ := ConstantText(v)
	return text
}
