// Package pandas reads a script into a pipeline by abstract interpretation, and turns a
// rewritten pipeline into edits of that script. It knows nothing of the solver.
//
// Names bind to objects, so aliases and changes in place are seen. Calls to the script's own
// functions are followed, and both arms of a branch that only the running script decides are joined.
// Whatever is not modelled demands all of the tables that it can touch, and only those.
// The hazards that it answers for are aliases, mutation, alignment, views, escapes and caught errors.
package pandas

import (
	"fmt"
	"slices"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Limits on one script. Past the first two it is left as it is; past the others one value is unknown.
const (
	MaxSteps     = 1_000_000
	MaxNodes     = 50_000
	MaxColumns   = 10_000
	MaxCallDepth = 40
	MaxUnrolled  = 256

	maxLoopPasses = 6
)

// Surroundings is what lies around a script.
type Surroundings interface {
	// Describe gives the columns of a source whose path is as the script spells it, or nil and perhaps a cause.
	Describe(source catalog.Source) (*catalog.Table, error)
	// Module returns the file beside the script that an import names, or nil.
	Module(name string) *python.Document
	// Parameter returns the frame that is declared for a parameter of a function.
	Parameter(function, name string) (*catalog.Table, bool)
}

// Options are what the user and the neighbouring files say about a script.
type Options struct {
	Surroundings Surroundings
	// Path is the value of __file__.
	Path string
	// Keep lists the names that are outputs. With Imported, other files import the script; with KeepAll, they may use any name.
	Keep              []string
	Imported, KeepAll bool
	// Pure gives the result kinds of functions that are declared to have no effects.
	Pure map[string]pipeline.Kind
	// LooseDisplays lets head(), shape and the like show something else.
	LooseDisplays bool
	// CopiesConstants takes named constants for their values, as a plan that stands by itself does.
	CopiesConstants bool
	// LowestPandas is the oldest release under which the edits must be right.
	LowestPandas pipeline.Version
}

// Note is something that the user may want to know about a line.
type Note struct {
	Pos  pipeline.Position
	Text string
}

// Analysis is a script as a plan.
type Analysis struct {
	Plan  *pipeline.Plan
	Notes []Note
	// Refusal is set, and Plan is empty, when the script as a whole cannot be followed.
	Refusal *Note

	script *edit.Script
}

// Accepts reports whether the source of one step can be edited to give its form in a rewrite of a.Plan.
func (a *Analysis) Accepts(rewritten *pipeline.Plan, before, after *pipeline.Node) bool {
	return a.script != nil && a.script.Accepts(rewritten, before, after)
}

// Edits writes a rewrite of a.Plan as edits of the script, or lists the steps for which it cannot.
func (a *Analysis) Edits(rewritten *pipeline.Plan) (edits []python.Edit, refused []*pipeline.Node) {
	if a.script == nil {
		return nil, nil
	}
	return a.script.Edits(rewritten)
}

// refusal ends the analysis.
type refusal struct{ Note }

// interpreter is the state of one analysis.
type interpreter struct {
	Options
	memory
	doc  *python.Document
	plan *pipeline.Plan
	main *scope
	// at is the innermost piece of the script that is running, and statement the innermost statement.
	at        python.Node
	statement *statementRun
	frame     *activation
	modules   map[string]*module
	functions []*function
	notes     []Note
	// escapes holds when each list or dict was made that has escaped. Undoing does not take that back.
	escapes []int
	// lent are the lists and dicts that plain data may refer to.
	lent []value
	// executed lists each run of a piece of source that could be edited.
	executed []python.Node
	// atEnd fills in what a site says of the rest of the run.
	atEnd []func()
	// unseen are the pieces of source that may also run in ways that are not followed.
	unseen []python.Span

	steps, ids int
	// effects counts what a pure function must not do, and epoch the calls of unknown code.
	effects, epoch int
	// raises counts the places where the script may end.
	branch, stretch, raises int
	// region is when the innermost run-time branch or loop began.
	region                    int
	guarded, repeated, frozen int
	// callee is the name of the method or library function that is being called.
	callee string
	// listing counts the comprehensions whose conditions are running.
	listing    int
	displaying python.Node
	udf        *udfRun
	query      *table
	// generic is set while a function runs for callers that are not in the script.
	generic bool
	facts   scriptFacts
}

// scriptFacts is what the script as a whole has done so far.
type scriptFacts struct {
	written                    words.Set
	movedAway                  bool
	byAttribute, bySubscript   int
	doubleQuotes, singleQuotes int
	locals                     map[python.Node]*bindings
	changedNames               words.Set
	// unpacked lists the folders whose files an archive may have replaced.
	unpacked []string
	// unordered is set once a reader gives columns whose order is not known.
	unordered bool
	// handedOver is set once unknown code that may change a frame is given one.
	handedOver bool
	// readsNames is set once a library may find tables by name, and showsAll when every bare expression is shown.
	readsNames, showsAll bool
	// importsAnything is set once an import may find another file than the one beside the script.
	importsAnything bool
	// listsNames is set when the script may list its variables, and so would show a new one.
	listsNames bool
	// sliced marks the steps from whose result rows or columns were picked that the script then changed in place.
	sliced map[*pipeline.Node]bool
	// mergeHelper is the one that the script defines at its top level, or nil.
	mergeHelper *edit.MergeHelper
	// settings gives the ID of each setting, and today the outcome of each test of settings, by its key.
	settings map[settingKey]int
	today    map[uint64]bool
	// assignments counts those of each name in a file.
	assignments map[*python.Document]map[string]int
	namedLabels []namedLabels
	// settingNames are the variables that have held a constant or a list.
	settingNames words.Set
	// imports are the top-level statements that import names from the user's modules.
	imports []*fromImport
}

func newInterpreter(doc *python.Document, options Options, plan *pipeline.Plan) *interpreter {
	in := &interpreter{Options: options, doc: doc, plan: plan, modules: map[string]*module{}, at: doc.Module}
	in.facts = scriptFacts{
		written: words.Set{}, locals: map[python.Node]*bindings{}, sliced: map[*pipeline.Node]bool{}, settings: map[settingKey]int{},
		today: map[uint64]bool{}, assignments: map[*python.Document]map[string]int{}, settingNames: words.Set{},
	}
	in.main = in.moduleScope(doc)
	in.frame = &activation{scope: in.main}
	return in
}

// follow runs code, and returns why it could not be followed to its end, or nil.
func (in *interpreter) follow(code func()) (refused *Note) {
	defer func() {
		switch stopped := recover().(type) {
		case nil:
		case refusal:
			refused = &stopped.Note
		default:
			panic(stopped)
		}
	}()
	code()
	return nil
}

// Analyze interprets a script.
func Analyze(doc *python.Document, options Options) *Analysis {
	in := newInterpreter(doc, options, &pipeline.Plan{})
	if refused := in.follow(func() { in.noteInteractivity(); in.noteLineNumbers(doc); in.block(doc.Module.Body); in.finish() }); refused != nil {
		return &Analysis{Plan: &pipeline.Plan{Gaps: []pipeline.Gap{{Pos: refused.Pos, Why: refused.Text}}}, Refusal: refused}
	}
	return &Analysis{Plan: in.plan, Notes: in.notes, script: in.forEditor()}
}

// finish adds the outputs that the end of the script brings, and runs the functions that others may call.
func (in *interpreter) finish() {
	in.statement = &statementRun{}
	for _, name := range in.main.names() {
		c := in.main.cells[name]
		if t, ok := c.value.(*table); ok && !t.used && in.cachedView(t).expr != nil && !in.cachedView(t).whole() {
			in.reveal(t, "a result that nothing reads")
		}
		if in.KeepAll || slices.Contains(in.Keep, name) {
			in.escape(c.value, "the kept name "+name)
		}
	}
	gaps := len(in.plan.Gaps)
	in.generic = true
	for slices.ContainsFunc(in.functions, (*function).awaitsOthers) {
		for _, f := range slices.Backward(in.functions) {
			in.runForOthers(f)
		}
	}
	in.plan.Gaps = in.plan.Gaps[:gaps]
	in.dropUnusedPlaces()
	in.markChangingKeys()
}

// forEditor completes the sites, and gathers what else the editor needs.
func (in *interpreter) forEditor() *edit.Script {
	for _, complete := range in.atEnd {
		complete()
	}
	prefersAttributes := in.facts.byAttribute > in.facts.bySubscript
	script := &edit.Script{
		Doc: in.doc, Plan: in.plan, Runs: map[python.Node]int{}, Unseen: in.unseen, TopLevel: in.here(),
		MergeHelper: in.facts.mergeHelper, SettingNames: in.facts.settingNames, LowestPandas: in.LowestPandas,
		Imported: in.Imported, ListsNames: in.facts.listsNames, HandsOverFrames: in.facts.handedOver,
		SingleQuotes: in.facts.singleQuotes > in.facts.doubleQuotes,
		AsAttribute: func(name string) bool {
			return prefersAttributes && python.IsIdentifier(name) && python.IsASCII(name) && !isAttribute(name)
		},
	}
	for _, node := range in.executed {
		script.Runs[node]++
	}
	script.Freeze()
	return script
}

// dropUnusedPlaces removes the slots and joins of branches that nothing reads, so that a table
// with no consumer really is one that nothing reads.
func (in *interpreter) dropUnusedPlaces() {
	used := make([]bool, in.plan.Size)
	walked := map[*pipeline.Func]bool{}
	var sweep func([]*pipeline.Node) []*pipeline.Node
	sweep = func(nodes []*pipeline.Node) []*pipeline.Node {
		var kept []*pipeline.Node
		for _, n := range slices.Backward(nodes) {
			switch n.Op.(type) {
			case *ops.Slot, *ops.Choice:
				if !used[n.ID] {
					continue
				}
			}
			kept = append(kept, n)
			for _, input := range n.Inputs {
				used[input.ID] = true
			}
			for _, f := range n.Funcs() {
				if f.Table != nil {
					used[f.Table.ID] = true
				}
				if !walked[f] {
					walked[f], f.Body = true, sweep(f.Body)
				}
			}
		}
		slices.Reverse(kept)
		return kept
	}
	in.plan.Nodes = sweep(in.plan.Nodes)
}

func (in *interpreter) position() pipeline.Position {
	return pipeline.Position(in.doc.Position(in.at.Range().Start))
}

func (in *interpreter) refuse(format string, args ...any) {
	panic(refusal{Note{in.position(), fmt.Sprintf(format, args...)}})
}

func (in *interpreter) note(text string) {
	if note := (Note{in.position(), text}); !slices.Contains(in.notes, note) {
		in.notes = append(in.notes, note)
	}
}

// gap records that the plan is not the whole script.
func (in *interpreter) gap(why string) {
	if len(in.plan.Gaps) < MaxUnrolled {
		in.plan.Gaps = append(in.plan.Gaps, pipeline.Gap{Pos: in.position(), Why: why})
	}
}

func (in *interpreter) nextID() int {
	in.ids++
	return in.ids
}

func (in *interpreter) tick() {
	if in.steps++; in.steps > MaxSteps {
		in.refuse("following the script takes more than %d steps", MaxSteps)
	}
}

// add appends a step to the plan.
func (in *interpreter) add(op pipeline.Op, inputs ...*pipeline.Node) *pipeline.Node {
	if in.plan.Size >= MaxNodes {
		in.refuse("the script has more than %d table operations", MaxNodes)
	}
	n := in.plan.Add(op, inputs...)
	if n.Schema != nil && len(n.Schema.Columns) > MaxColumns {
		in.refuse("a table has more than %d columns", MaxColumns)
	}
	n.Pos, n.Branch, n.Stretch = in.position(), in.branch, in.stretch
	n.Guarded, n.Repeated, n.Frozen = in.guarded > 0, in.repeated > 0, !in.editable()
	return n
}

// editable reports whether the running code is the script's own, and may be changed.
func (in *interpreter) editable() bool {
	return in.frozen == 0 && in.udf == nil && in.frame.scope.doc == in.doc
}
