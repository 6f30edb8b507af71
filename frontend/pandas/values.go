package pandas

import (
	"slices"

	"magicpush/frontend/pandas/reader"
	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// value is what an expression may give: a *pipeline.Expr for a single immutable value, or one of the types below.
type value any

// library is a dotted name in a module that is not the user's.
type library string

// filePath is a pathlib path that is known.
type filePath string

// workingPath is a path under the working directory. It can be opened, but its text is not known.
type workingPath string

// connection is an open SQLite database.
type connection struct{ path string }

// unknown is an object that nothing is known of.
type unknown struct {
	// tame is set for what comes from a library that does not change its arguments.
	tame bool
	// holds are the objects that it may refer to.
	holds []value
	name  string
}

// either is one of several values of different types. They escape only if it is read.
type either struct {
	values []value
	read   bool
}

// list is a list, tuple or set. Its cell holds items.
type list struct {
	// appended is the content that the last append made, whose spare room the next may use.
	appended *items
	kind     string
	content  *cell
	escaped  bool
	// growing counts the run-time loops that change it, and peeked is set once one of them has read it.
	growing   int
	readEarly bool
	// lazy is set for a range or a zip, which only behaves as a tuple in a loop, and once for one that a loop uses up.
	lazy, once bool
	// shows is the dict of which it is the keys, values or items.
	shows *dict
	// named is set once it has been read through a name, which makes settings of its constants.
	// calls and home are as in setting, and spelling is how it was last read.
	named    bool
	calls    []*activation
	home     *variable
	spelling *written
}

// items is the content of a list. When open, it holds any number of each of the values, in any order.
type items struct {
	values []value
	open   bool
}

// dict has constant keys. Its cell holds entries, or nil once they are unknown.
type dict struct {
	content *cell
	escaped bool
	// named is as in list.
	named bool
}

type entries struct {
	keys   []*pipeline.Expr
	values []value
	// open is set when there may be other entries, and these may have changed.
	open bool
}

func (e *entries) find(key *pipeline.Expr) int {
	key = key.Today()
	return slices.IndexFunc(e.keys, func(other *pipeline.Expr) bool { return other.Today().Equal(key) })
}

// data is a plain container or other object of the standard library, whose content is unknown and holds no table.
type data struct {
	// kind is "list", "set", "dict", "pattern", "match", "url" or, for any plain value, "".
	kind string
	// item describes what it holds: a scalar's types, or a container.
	item  pipeline.PyTypes
	inner *data
	// born is when it was made. Changing it is an effect for any function that began later.
	born int
	// changedAt is when it last changed. 0 is never.
	changedAt int
	// once is set for an iterator.
	once bool
	// whole is the container that it is a part of.
	whole *data
	// expr computes it, while it is unchanged.
	expr *pipeline.Expr
}

// instance is the result of argparse, or an instance of one of the script's classes.
type instance struct {
	class   *class
	fields  map[string]*cell
	born    int
	escaped bool
}

type class struct {
	scope  *scope
	parent *class
	// fields are those of a dataclass, in order.
	fields []string
	// defaults are the fields' values as the class was defined.
	defaults map[string]value
}

// module is a file beside the script.
type module struct {
	scope *scope
	// loaded is when it finished running.
	loaded int
}

// function is one of the user's functions.
type function struct {
	node     python.Node
	name     string
	params   []*python.Param
	defaults []value
	body     []python.Stmt
	result   python.Expr
	scope    *scope
	// decorator is "staticmethod", "classmethod", "property" or "".
	decorator string
	// opaque is set for generators and coroutines, whose bodies do not run when called.
	opaque                                             bool
	called, decorated, exposed, deferred, ranForOthers bool
	running                                            int
}

// method is an attribute of an object, waiting to be called.
type method struct {
	receiver value
	name     string
	// site is the code of the receiver.
	site python.Expr
}

// boundFunction is a function with its first arguments given.
type boundFunction struct {
	function value
	args     []argument
	keywords []argument
}

type sliceValue struct{ lower, upper, step value }

// shape is a table's shape, of which only the part that is taken counts as read.
type shape struct{ of *table }

// shapes of a table object.
type viewKind uint8

const (
	frameView viewKind = iota
	seriesView
	// arrayView is a numpy array or an Index with one entry for each row of the node.
	arrayView
	// otherView is some result of pandas that is not modelled.
	otherView
)

// view is the content of a table at one time: a node, or for a Series an expression over a node's rows.
type view struct {
	kind viewKind
	node *pipeline.Node
	expr *pipeline.Expr
	// name is as Schema.SeriesName.
	name *pipeline.Name
}

// table is a DataFrame, a Series or an array. Its cell holds a view.
type table struct {
	state *cell
	// escaped is set once unknown code may hold it, and epoch is when its content was last known.
	escaped bool
	epoch   int
	// base is the table whose memory it may share, and column the one that it shows.
	base   *table
	column pipeline.Name
	// takenAt is what base was when the column was taken.
	takenAt *pipeline.Node
	// selection is the step that picked its columns, once it has been changed in place.
	selection *pipeline.Node
	// slice is the step that may have made it a slice of another table, once it has been changed in place.
	slice *pipeline.Node
	// twins may be the same object.
	twins []*table
	// leaked are the columns whose memory unknown code may hold.
	leaked []pipeline.Name
	// rolled is set for a grouped rolling result that is not in the plan yet.
	rolled *rolled
	// takenFrom are the tables that it may be.
	takenFrom []*table
	// changedAt is when it was last changed in place. 0 is never.
	changedAt int
	// optional is set when the variable that holds it may hold None.
	optional bool
	// used is set once a Series has gone into a step or another Series.
	used bool
	// byAttribute is set for a column that was written as an attribute.
	byAttribute bool
	// attribute is the name under which it was taken from a table that is not modelled.
	attribute string
	// labelsOf is the table whose index it is.
	labelsOf *table
	// listsLabels is set for a Series of row labels that is not modelled.
	listsLabels bool
}

// argument is an evaluated expression with its source, which is nil for one that has none of its own.
type argument struct {
	name    string
	value   value
	node    python.Expr
	written *written
}

// written is how a value was spelt, and what that spelling read.
type written struct {
	node  python.Expr
	text  string
	scope *scope
	reads []read
	// began is when its evaluation did.
	began int
	// before is how the value was spelt when it was stored.
	before *written
	// of is the container whose content the value is.
	of *data
	// list is the list that the value is, and setting is set for a named constant.
	list    *list
	setting *setting
	// passedTo is the run of a helper that was given the value as a literal.
	passedTo *activation
}

// read is one look at a cell.
type read struct {
	cell  *cell
	value value
	// name is set for a variable.
	name string
}

func constantText(v value) (string, bool) {
	if path, ok := v.(filePath); ok {
		return string(path), true
	}
	e, _ := v.(*pipeline.Expr)
	return e.Text()
}

// label returns the column that a constant names.
func label(v value) (pipeline.Name, bool) {
	e, _ := v.(*pipeline.Expr)
	return reader.Label(e)
}

// known returns the items of a list whose content is certain.
func (in *interpreter) known(v value) ([]value, bool) {
	l, ok := v.(*list)
	if !ok {
		return nil, false
	}
	content := in.items(l)
	return content.values, !content.open
}

func (in *interpreter) items(l *list) *items {
	content, _ := in.get(l.content).(*items)
	if content == nil || l.escaped && l.kind != "tuple" {
		return &items{values: []value{&unknown{}}, open: true}
	}
	return content
}

func (in *interpreter) entries(d *dict) *entries {
	content, _ := in.get(d.content).(*entries)
	if content == nil || d.escaped {
		return &entries{values: []value{&unknown{}}, keys: []*pipeline.Expr{scalar.None}, open: true}
	}
	return content
}

// labels returns the distinct columns that a constant or a list of constants names.
func (in *interpreter) labels(v value) ([]pipeline.Name, bool) {
	if name, ok := label(v); ok {
		in.noteLabels(v, name)
		return []pipeline.Name{name}, true
	}
	values, ok := in.known(v)
	if !ok || v.(*list).kind != "list" {
		return nil, false
	}
	names := []pipeline.Name{}
	for _, item := range values {
		name, ok := label(item)
		if !ok || slices.Contains(names, name) {
			return nil, false
		}
		names = append(names, name)
	}
	in.noteLabels(v, names...)
	return names, true
}

func (in *interpreter) newList(kind string, values ...value) *list {
	return in.listOf(kind, &items{values: values})
}

func (in *interpreter) openList(kind string, values ...value) *list {
	return in.listOf(kind, &items{values: values, open: true})
}

func (in *interpreter) listOf(kind string, content *items) *list {
	in.steps += len(content.values)
	l := &list{kind: kind, content: in.newCell(content)}
	l.content.list = l
	return l
}

func (in *interpreter) newDict(content *entries) *dict { return &dict{content: in.newCell(content)} }

// fresh is a single value that is not known.
func (in *interpreter) fresh(pyTypes pipeline.PyTypes) *pipeline.Expr {
	form := pipeline.Variable
	if in.udf != nil {
		form = pipeline.Opaque
	}
	return pipeline.New(pipeline.Expr{Form: form, ID: in.nextID(), PyTypes: pyTypes})
}

func (in *interpreter) newData(kind string, item pipeline.PyTypes) *data {
	return &data{kind: kind, item: item, born: in.now()}
}

// parts lists the objects that v refers to.
func (in *interpreter) parts(v value) []value {
	switch v := v.(type) {
	case *list:
		if content, ok := v.content.value.(*items); ok {
			return content.values
		}
	case *dict:
		if content, ok := v.content.value.(*entries); ok {
			return content.values
		}
	case *instance:
		var values []value
		for _, name := range sortedKeys(v.fields) {
			values = append(values, v.fields[name].value)
		}
		return values
	case *either:
		return v.values
	case *unknown:
		return v.holds
	case *method:
		return []value{v.receiver}
	case *boundFunction:
		values := []value{v.function}
		for _, arg := range slices.Concat(v.args, v.keywords) {
			values = append(values, arg.value)
		}
		return values
	case *sliceValue:
		return []value{v.lower, v.upper, v.step}
	case *shape:
		return []value{v.of}
	case holder:
		return v.held()
	}
	return nil
}

// holder is a helper object of pandas, such as a groupby, that refers to tables.
type holder interface{ held() []value }
