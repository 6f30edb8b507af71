// Package interp runs a Python script abstractly. It knows nothing of pandas: each library, and each object that
// one makes, is reached through a [Host], which records what the script does with them.
//
// Names bind to objects, so aliases and changes in place are seen. Calls to the script's own functions are
// followed, loops over constants are unrolled, and both arms of a branch that only the running script decides
// are joined. Whatever is not followed escapes: it may be read or changed whenever unknown code runs.
// A single value is a pipeline.Expr, and each one remembers how the script spelt it.
package interp

import (
	"fmt"
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/filelog"
	"magicpush/frontend/python/heap"
	"magicpush/frontend/python/symtable"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// Limits on one script. Past MaxSteps it is refused; past the others one value is unknown.
const (
	MaxSteps      = 1_000_000
	MaxCallDepth  = 40
	MaxUnrolled   = 256
	maxLoopPasses = 6
)

// Options are what the user and the neighbouring files say about a script.
type Options struct {
	// Module returns the file beside the script that an import names, or nil.
	Module func(name string) *python.Document
	// Path is the value of __file__, and Package the one in which relative imports start.
	Path, Package string
	// Keep lists the names that are outputs. With Imported, other files import the script; with KeepAll, they may use any name.
	Keep              []string
	Imported, KeepAll bool
	// Pure gives the result kinds of functions that are declared to have no effects.
	Pure map[string]pipeline.Kind
	// CopiesConstants takes named constants for their values, so that none is a setting.
	CopiesConstants bool
	// ReadOnly is set for code that no edit may change.
	ReadOnly bool
	// LastID is the highest ID that expressions from elsewhere may have.
	LastID int
	// Watch, if set, is given each call that the source spells out. It must make the call, once, by invoke.
	Watch func(code *python.Call, callee Value, c *Call, invoke func() Value) Value
}

// Interpreter is the state of one run of a script.
type Interpreter struct {
	heap.Memory[Notes]
	options Options
	host    Host
	doc     *python.Document
	// main is the scope of the file that Python has started from, and own one of the script.
	main, own *Scope
	// project is nil when the script runs by itself.
	project *project
	calls   []CallSite
	symbols *symtable.Cache
	// at is the innermost piece of the script that is running, and statement the innermost statement.
	at        python.Node
	statement *Statement
	frame     *Frame
	modules   map[string]*module
	functions []*Function
	gaps      []pipeline.Gap
	// escapes holds when each list or dict was made that has escaped. Undoing does not take that back.
	escapes []int
	// lent are the lists and dicts that plain data may refer to.
	lent []Value
	// executed lists each run of a piece of source that could be edited.
	executed []python.Node
	// unseen are the pieces of source that may also run in ways that are not followed.
	unseen []python.Span

	steps, ids, walks int
	// effects counts what a pure function must not do, and epoch the calls of unknown code.
	effects, epoch int
	// branch, stretch, guarded and repeated are as in Context. raises counts the places where the script may end.
	branch, stretch, guarded, repeated, raises int
	// catcher names the innermost code that makes guarded positive.
	catcher string
	// region is when the innermost run-time branch or loop began.
	region int
	// nestTurns is the product of the known lengths of the running for loops, up to just past MaxUnrolled.
	nestTurns int
	// frozen counts the enclosing pieces of code that must not be edited.
	frozen int
	// callee is the name of the method or library function that is being called.
	callee string
	// listing counts the comprehensions whose conditions are running.
	listing int
	// pins is what Setting.pins points to.
	pins int
	// filters is the reader's argument of that name, while it is being evaluated.
	filters python.Expr
	// displaying is the argument of print that is being evaluated.
	displaying python.Node
	callback   *Callback
	dialect    Dialect
	// generic is set while a function runs for callers that are not in the script.
	generic bool
	facts   scriptFacts
}

// scriptFacts is what the script as a whole has done so far.
type scriptFacts struct {
	files                      filelog.Log
	doubleQuotes, singleQuotes int
	changedNames               map[*python.Document]words.Set
	// readsNames is set once a library may find tables by name, and showsAll when every bare expression is shown.
	readsNames, showsAll bool
	// importsAnything is set once an import may find another file than the one beside the script.
	importsAnything bool
	// listsNames is set when the script may list its variables, and so would show a new one.
	listsNames bool
	// settings gives the ID of each setting, and today the outcome of each test of settings, by its key.
	settings map[settingKey]int
	today    map[uint64]bool
	// texts holds the code that has given a setting, without its layout.
	texts map[python.Expr]string
	// assignments counts those of each name in a file.
	assignments map[*python.Document]map[string]int
	// settingNames are the variables that have held a constant or a list.
	settingNames words.Set
	// imports are the top-level statements that import names from the user's modules.
	imports []*FromImport
}

// New prepares a run of a script.
func New(doc *python.Document, host Host, options Options) *Interpreter {
	in := &Interpreter{options: options, host: host, doc: doc, modules: map[string]*module{}, at: doc.Module, ids: options.LastID}
	in.facts = scriptFacts{
		settings: map[settingKey]int{}, texts: map[python.Expr]string{},
		today: map[uint64]bool{}, assignments: map[*python.Document]map[string]int{}, settingNames: words.Set{},
		changedNames: map[*python.Document]words.Set{},
	}
	in.main, in.symbols = in.moduleScope(doc), symtable.NewCache(host.VariablesIn)
	in.frame, in.main.pkg = &Frame{scope: in.main}, options.Package
	return in
}

// RunScript runs the whole script, and then the functions that others may call.
func (in *Interpreter) RunScript() {
	in.runMain()
	in.runRest()
}

func (in *Interpreter) runMain() {
	in.noteInteractivity()
	in.noteLineNumbers(in.main.Doc)
	in.block(in.main.Doc.Module.Body)
	in.statement = &Statement{}
	for _, name := range in.main.names() {
		c := in.main.cells[name]
		if t, ok := c.Value.(Table); ok && t.IsUnread() {
			in.Reveal(t, "a result that nothing reads")
		}
		if in.isKept(name) {
			in.Escape(c.Value, "the kept name "+name)
		}
	}
}

func (in *Interpreter) runRest() {
	gaps := len(in.gaps)
	in.generic = true
	for slices.ContainsFunc(in.functions, in.awaitsOthers) {
		for _, f := range slices.Backward(in.functions) {
			in.runForOthers(f)
		}
	}
	in.gaps = in.gaps[:gaps]
}

// EvalAfter runs some statements, and gives the value of the one that follows them.
func (in *Interpreter) EvalAfter(body []python.Stmt, last *python.ExprStmt) Value {
	in.block(body)
	in.statement = &Statement{Node: last}
	return in.Eval(last.Value)
}

func (in *Interpreter) isKept(name string) bool {
	return in.options.KeepAll || slices.Contains(in.options.Keep, name)
}

// Summary is what a finished run says of the script as a whole.
type Summary struct {
	// Gaps are the parts of the script that the host's steps do not hold.
	Gaps []pipeline.Gap
	// Runs counts the runs of each statement, call and subscript, and Unseen is the code that may also run in
	// ways that were not followed.
	Runs   map[python.Node]int
	Unseen []python.Span
	// SettingNames are the variables that have held a constant or a list.
	SettingNames words.Set
	// ListsNames is set when the script may list its variables, and SingleQuotes when it mostly uses those.
	ListsNames, SingleQuotes bool
}

// Summary describes the run so far.
func (in *Interpreter) Summary() Summary {
	runs := map[python.Node]int{}
	for _, node := range in.executed {
		runs[node]++
	}
	return Summary{in.gaps, runs, in.unseen, in.facts.settingNames, in.facts.listsNames, in.facts.singleQuotes > in.facts.doubleQuotes}
}

// Context says under which conditions the running code runs.
type Context struct {
	// Branch differs between two moments if one may be reached without the other, and Stretch if unknown code
	// runs between them, which may end the script.
	Branch, Stretch int
	// Guarded is set when the script can catch an error, and Repeated within a loop that is not unrolled.
	Guarded, Repeated bool
	// Since is when the innermost run-time branch or loop began.
	Since int
}

// Context describes the running code.
func (in *Interpreter) Context() Context {
	return Context{in.branch, in.stretch, in.guarded > 0, in.repeated > 0, in.region}
}

// Catcher names what may catch an error of the running code, if it is Guarded.
func (in *Interpreter) Catcher() string { return in.catcher }

// Statement is the innermost running statement.
func (in *Interpreter) Statement() *Statement { return in.statement }

// Frame is the running function or module.
func (in *Interpreter) Frame() *Frame { return in.frame }

// File holds the running code.
func (in *Interpreter) File() *python.Document { return in.frame.scope.Doc }

// InClassBody reports whether the running code defines a class.
func (in *Interpreter) InClassBody() bool { return in.frame.scope.isClass }

// Callee is the name of the method or library function that is being called.
func (in *Interpreter) Callee() string { return in.callee }

// Effects counts what has happened so far that a pure function must not do.
func (in *Interpreter) Effects() int { return in.effects }

// NoteEffect adds one to Effects.
func (in *Interpreter) NoteEffect() { in.effects++ }

// Epoch counts the calls of unknown code so far, each of which may change what has escaped.
func (in *Interpreter) Epoch() int { return in.epoch }

// NoteUnknownCode adds one to Effects and to Epoch.
func (in *Interpreter) NoteUnknownCode() { in.effects, in.epoch = in.effects+1, in.epoch+1 }

// refusal ends the run.
type refusal pipeline.Gap

// Follow runs code, and returns why it could not be followed to its end, or nil.
func (in *Interpreter) Follow(code func()) (refused *pipeline.Gap) {
	defer func() {
		switch stopped := recover().(type) {
		case nil:
		case refusal:
			refused = (*pipeline.Gap)(&stopped)
		default:
			panic(stopped)
		}
	}()
	code()
	return nil
}

// Position is that of the running code, or of the script's own code that has led to it.
func (in *Interpreter) Position() pipeline.Position {
	if other, ok := in.at.(elsewhere); ok {
		position := pipeline.Position(other.doc.Position(other.Range().Start))
		position.File = other.doc.Name
		return position
	}
	return pipeline.Position(in.doc.Position(in.at.Range().Start))
}

// Refuse ends the run, so that the script is left as it is.
func (in *Interpreter) Refuse(format string, args ...any) {
	panic(refusal{Pos: in.Position(), Why: fmt.Sprintf(format, args...)})
}

// Gap records that the plan is not the whole script.
func (in *Interpreter) Gap(why string) {
	if len(in.gaps) < MaxUnrolled {
		in.gaps = append(in.gaps, pipeline.Gap{Pos: in.Position(), Why: why})
	}
}

// NextID is a number that no expression has yet.
func (in *Interpreter) NextID() int {
	in.ids++
	return in.ids
}

// Tick counts one step towards MaxSteps.
func (in *Interpreter) Tick() {
	if in.steps++; in.steps > MaxSteps {
		in.Refuse("following the script takes more than %d steps", MaxSteps)
	}
}

// Editable reports whether the running code is the script's own, and may be changed.
func (in *Interpreter) Editable() bool {
	return !in.options.ReadOnly && in.frozen == 0 && in.callback == nil && in.frame.scope.Doc == in.doc
}

// IsQuiet reports whether the running statement has so far only computed values.
func (in *Interpreter) IsQuiet() bool {
	run := in.statement
	if in.effects != run.effects {
		return false
	}
	for _, c := range in.Log[min(run.Start, in.Now()):] {
		if c.Born < run.Start {
			return false
		}
	}
	return true
}
