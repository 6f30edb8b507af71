// Package pandas reads a script into a pipeline by abstract interpretation, and turns a
// rewritten pipeline into edits of that script. It knows nothing of the solver.
//
// Package interp runs the Python, and asks this package, in host.go, what each use of pandas means. The answers are
// steps of the plan, which package tables adds, and records of their source, from which package edit writes.
// Whatever is not modelled demands all of the tables that it can touch, and only those.
// The hazards that it answers for are aliases, mutation, alignment, views, escapes and caught errors.
package pandas

import (
	"slices"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/helpercalls"
	"magicpush/frontend/pandas/passages"
	"magicpush/frontend/pandas/spots"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/frameworks"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/layout"
	"magicpush/pipeline"
)

// MaxNodes bounds the steps of one script. Past it the script is left as it is.
const MaxNodes = tables.MaxNodes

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
	// Path is the value of __file__, and Package the one in which relative imports start.
	Path, Package string
	// Programs, if set, are all the files that use the script, and itself. They then decide what is an output.
	Programs []interp.Program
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
	// FindsPassages has Analysis.Passages filled in.
	FindsPassages bool
	// ThroughRegions takes each region for its statements of pandas. No edit may rest on such a plan, since the
	// engine gives only what was required when the region was made.
	ThroughRegions bool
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
	// RefusedIn is then the one of the programs that was running.
	RefusedIn *python.Document
	// Calls are those of the script's functions by the programs, and Runs counts the runs of every call.
	Calls []interp.CallSite
	Runs  map[python.Node]int
	// Passages are the statements from which regions can be made.
	Passages []*pipeline.Passage
	// HasRegions is set when an earlier rewrite has made some.
	HasRegions bool
	// Catchers names, by the ID of each Guarded step, what may catch its errors.
	Catchers map[int]string
	// StaleCalls are those of helpers that no longer fit the code which they run.
	StaleCalls []*helpercalls.Stale

	// Editing says how its edits are written.
	Editing *edit.Options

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

// analyzer models pandas' calls for one script. It is the host of the interpreter that runs the script.
type analyzer struct {
	Options
	*tables.Tracker
	notes []Note
	// groupParam stands for the group of the innermost function of groups.
	groupParam *pipeline.Node
	// lastGroupFunc is the function of groups that has run last.
	lastGroupFunc *pipeline.Func
	ofEveryColumn *wholeAggregate
	// columnSetBy holds the column that a statement has set, if it did only that.
	columnSetBy map[*interp.Statement]*pipeline.Node
	// byAttribute and bySubscript count the two ways to write a column.
	byAttribute, bySubscript int
	// opened holds the path that each call of open was last given.
	opened map[*python.Call]interp.Value
	// workbooks holds the path of each open one.
	workbooks map[interp.Value]interp.Value
	// receivers holds the tables that each call of a method, and each subscript, was made on.
	receivers map[python.Node][]tables.View
	// ofValues marks the functions that read all cells of a row, but not its label.
	ofValues map[*pipeline.Func]bool
	// twoLevels holds the labels of each aggregate whose columns have two levels.
	twoLevels map[*pipeline.Node][][2]string
	// unordered is set once a reader gives columns whose order is not known.
	unordered bool
	// mergeHelper is the one that the script defines at its top level, or nil.
	mergeHelper *edit.MergeHelper
	// helpers are the others that it defines there.
	helpers map[*pycode.Helper]*python.FunctionDef
	// spots finds the code that works value by value.
	spots      spots.Finder
	frameworks *frameworks.Model
	// passages is nil unless they are asked for.
	passages *passages.Recorder
}

func newAnalyzer(doc *python.Document, options Options, plan *pipeline.Plan) *analyzer {
	return &analyzer{
		ofValues: map[*pipeline.Func]bool{}, twoLevels: map[*pipeline.Node][][2]string{},
		opened:  map[*python.Call]interp.Value{},
		Options: options, Tracker: tables.NewTracker(doc, plan), receivers: map[python.Node][]tables.View{},
		columnSetBy: map[*interp.Statement]*pipeline.Node{}, helpers: map[*pycode.Helper]*python.FunctionDef{},
		workbooks: map[interp.Value]interp.Value{}, frameworks: frameworks.New(),
	}
}

// Analyze interprets a script.
func Analyze(doc *python.Document, options Options) *Analysis {
	return analyze(doc, options, frameworks.New())
}

func analyze(doc *python.Document, options Options, model *frameworks.Model) *Analysis {
	an := newAnalyzer(doc, options, &pipeline.Plan{})
	an.frameworks = model
	an.Py = interp.New(doc, an, interp.Options{
		Module: options.Surroundings.Module, Path: options.Path, Pure: options.Pure, CopiesConstants: options.CopiesConstants,
		Keep: options.Keep, Imported: options.Imported, KeepAll: options.KeepAll, Watch: an.watchSpots(),
		Package: options.Package,
	})
	if options.FindsPassages {
		an.passages = passages.NewRecorder(an.Tracker, isHelper, func(name string) bool {
			return options.KeepAll || slices.Contains(options.Keep, name)
		})
	}
	repeats := an.findRepeats(nil) != nil
	run := an.Py.RunScript
	if options.Programs != nil {
		run = func() { an.Py.RunProject(options.Programs) }
	}
	if refused := an.Py.Follow(run); refused != nil {
		plan := &pipeline.Plan{Gaps: []pipeline.Gap{*refused}}
		return &Analysis{Plan: plan, Refusal: &Note{refused.Pos, refused.Why}, RefusedIn: an.Py.Running()}
	}
	if again := model.Again(); again != nil {
		return analyze(doc, options, again)
	}
	an.Plan.Gaps = an.Py.Summary().Gaps
	an.Finish()
	an.spots.Finish()
	if !options.CopiesConstants {
		an.addRowLoops()
	}
	script := an.forEditor()
	if repeats {
		an.addRepeats(script.Unseen)
	}
	return &Analysis{
		Plan: an.Plan, Notes: an.notes, Calls: an.Py.Calls(), Runs: script.Runs, script: script, Catchers: an.Catchers,
		Editing: script.Options, StaleCalls: helpercalls.FindStale(&an.spots, an.rowFacts(), an.othersMayName),
		Passages: an.passages.Finish(script), HasRegions: options.FindsPassages && edit.Fallbacks(doc) != nil,
	}
}

// othersMayName reports whether another file may use a name of the script. Of a project, all such files are known.
func (an *analyzer) othersMayName(name string) bool {
	if an.Programs == nil {
		return an.KeepAll || slices.Contains(an.Keep, name)
	}
	return slices.ContainsFunc(an.Programs, func(p interp.Program) bool {
		return p.KeepAll || slices.Contains(p.Keep, name) || p.Doc != an.Doc && p.Doc.Mentions(name)
	})
}

// forEditor gathers what the editor needs beside the sites.
func (an *analyzer) forEditor() *edit.Script {
	run, prefersAttributes := an.Py.Summary(), an.byAttribute > an.bySubscript
	script := &edit.Script{
		Options: &edit.Options{Style: layout.Default},
		Doc:     an.Doc, Plan: an.Plan, Runs: run.Runs, Unseen: run.Unseen, TopLevel: an.Here(),
		MergeHelper: an.mergeHelper, Helpers: an.helpers, PdFrom: func() int { return tables.PdFrom(an.Doc) },
		SettingNames: run.SettingNames, LowestPandas: an.LowestPandas,
		Imported: an.Imported, ListsNames: run.ListsNames, HandsOverFrames: an.HandedOver,
		SingleQuotes: run.SingleQuotes, OthersMayName: an.othersMayName,
		AsAttribute: func(name string) bool {
			return prefersAttributes && python.IsIdentifier(name) && python.IsASCII(name) && !isAttribute(name)
		},
	}

	script.Freeze()
	return script
}

func (an *analyzer) note(text string) {
	if note := (Note{an.Py.Position(), text}); !slices.Contains(an.notes, note) {
		an.notes = append(an.notes, note)
	}
}
