// Package session drives one script through analysis, search and editing.
//
// It supplies what lies around the script: its data files, its magicpush.yaml, the modules that it
// imports and the files that import it. It never runs the script, and writes no file.
package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"magicpush/frontend/helperfile"
	"magicpush/frontend/pandas"
	"magicpush/frontend/pandas/derived"
	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/frontend/python/layout"
	"magicpush/internal/config"
	"magicpush/pipeline"
	"magicpush/search"
	"magicpush/search/rules"
	"magicpush/smt"
)

// Displays is the member of Allowances that the front end handles. The others are pipeline properties.
const Displays = "displays"

// Allowances lists what the user can let a rewrite change.
var Allowances = []string{
	Displays, string(pipeline.Labels), string(pipeline.Order), string(pipeline.Dtypes), string(pipeline.Rounding), string(pipeline.Errors),
}

// Options are the user's choices. They add to those of magicpush.yaml.
type Options struct {
	// Selection chooses among the codes.
	rules.Selection
	// Keep lists variables that count as outputs.
	Keep []string
	// Allow holds members of Allowances.
	Allow []string
	// Engine is one of config.Engines, or empty for that of magicpush.yaml.
	Engine string
	// Helpers is the path of the module for the helpers, or empty for that of magicpush.yaml.
	Helpers string
	// AllRegions makes every region that is exact, whether or not it pays on the data that is here.
	AllRegions bool
	// OwnEngine, if set, gives the engine for each form of a script, and Engine is ignored.
	OwnEngine func(*Script) pipeline.Engine
	// AsPlan takes the script as it is today, for a plan that stands by itself. Its constants then have no names.
	AsPlan bool
	// Explain is as in search.Options.
	Explain bool
	// WithCallers reads a module as the programs of its project use it. Its plan is empty if those are not known.
	WithCallers bool
	// Connect lets a SQL query ask PostgreSQL for the columns of its tables.
	Connect bool
	// Workspace shares what is read from disk among the scripts of one run. It may be nil.
	Workspace *Workspace

	onlyPushdown, onlyMends, onlyPandas bool
	// mended is set once the user's stale filters are gone, and marksProved for a text that a round has just proved.
	mended, marksProved bool
	// withoutImporters reads the script as if no other file used it.
	withoutImporters bool
	// probes is set for a reading in which marked filters are plain steps.
	probes *probes
}

// Validate rejects a choice that would silently have no effect.
func (o Options) Validate() error {
	for _, allowance := range o.Allow {
		if !slices.Contains(Allowances, allowance) {
			return fmt.Errorf("--allow takes %s, not %q", strings.Join(Allowances, ", "), allowance)
		}
	}
	if o.Engine != "" && !slices.Contains(config.Engines, o.Engine) {
		return fmt.Errorf("--engine takes %s, not %q", strings.Join(config.Engines, " or "), o.Engine)
	}
	if o.Helpers != "" {
		if err := helperfile.CheckName(o.Helpers); err != nil {
			return err
		}
	}
	for _, name := range o.Keep {
		if !python.IsIdentifier(name) {
			return fmt.Errorf("--keep takes the name of a variable, not %q", name)
		}
	}
	return o.Selection.Validate()
}

// Script is a script or notebook with its plan.
type Script struct {
	// Path is as the user gave it.
	Path     string
	Data     []byte
	Doc      *python.Document
	Analysis *pandas.Analysis
	Config   *config.Config
	// Allow is what the flags and magicpush.yaml allow together.
	Allow []string
	// Selection is what they choose together.
	Selection rules.Selection
	// Sources are the reader calls whose paths the analysis could work out.
	Sources []Source
	// Notes are what the user may want to know, in the order of the file.
	Notes []pandas.Note

	options   Options
	ignores   ignores
	surveying bool
	style     layout.Style
	// marks are those of its derived filters, and standings is nil until they are judged.
	marks     []*derived.Mark
	standings []standing
	// strays are the marks that stand above no filter.
	strays []python.Span
	around *surroundings
}

// Load parses a script and works out its plan. The path need not exist: it places the script among its files.
func Load(path string, data []byte, options Options) (*Script, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if options.Workspace == nil {
		options.Workspace = NewWorkspace()
	}
	s := &Script{Path: path, Data: data, options: options}
	if err := s.Shielded(s.load); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Script) load() (err error) {
	if s.Doc, err = python.Parse(s.Path, s.Data); err != nil {
		return err
	}
	return s.analyze()
}

func (s *Script) analyze() error {
	space := s.options.Workspace
	absolute, err := filepath.Abs(s.Path)
	if err != nil {
		return err
	}
	if s.Config, err = space.Config(filepath.Dir(absolute)); err != nil {
		return err
	}
	s.Allow = slices.Concat(s.options.Allow, s.Config.Allow)
	s.Selection = s.options.Over(s.Config.Selection)
	around := &surroundings{script: s, space: space, folder: filepath.Dir(absolute), path: space.importPathOf(absolute)}
	s.around = around
	around.path.probes, s.style = s.options.probes, space.Style(around.folder).Of(s.Doc)
	s.marks = derived.Find(s.Doc)
	s.strays = derived.Strays(s.Doc, s.marks)
	if why := s.whyUnread(); why != "" {
		gap := pipeline.Gap{Pos: pipeline.Position(s.Doc.Position(0)), Why: why}
		s.Analysis = &pandas.Analysis{Plan: &pipeline.Plan{Gaps: []pipeline.Gap{gap}}}
		return nil
	}
	s.ignores, s.Notes = findIgnores(s.Doc)
	if err := s.Config.ProjectError; err != nil {
		s.note(fmt.Sprintf("no lowest pandas is known: %v", err))
	}
	wanted := space.importsOf(absolute)
	if s.options.withoutImporters {
		wanted = imports{}
	} else if wanted.unsearched != "" {
		s.note(wanted.unsearched)
	}
	options := pandas.Options{
		Surroundings: around, Path: absolute, Package: around.path.pkg, Pure: s.Config.Pure,
		Keep: slices.Concat(s.options.Keep, s.Config.Keep, wanted.names), Imported: wanted.imported, KeepAll: wanted.all,
		LooseDisplays: slices.Contains(s.Allow, Displays), LowestPandas: s.Config.LowestPandas, CopiesConstants: s.options.AsPlan,
	}
	_, onEngine := s.RegionRequest()
	options.ThroughRegions = s.options.probes != nil
	options.FindsPassages = onEngine && !options.ThroughRegions
	if !s.options.WithCallers {
		s.Analysis = pandas.Analyze(s.Doc, options)
	} else if s.Analysis = s.analyzeWithCallers(absolute, around, options); s.Analysis == nil {
		s.note("no program of its project imports it in a way that magicpush can follow")
		s.Analysis = &pandas.Analysis{Plan: &pipeline.Plan{}}
	}
	s.Notes = append(s.Notes, s.Analysis.Notes...)
	if refusal := s.Analysis.Refusal; refusal != nil {
		s.Notes = append(s.Notes, pandas.Note{Pos: refusal.Pos, Text: "left as it is: " + refusal.Text})
	}
	for _, name := range s.options.Keep {
		if !mentionsName(s.Doc.Module, name) {
			s.note(fmt.Sprintf("--keep %s has no effect: the script has no such variable", name))
		}
	}
	slices.SortStableFunc(s.Notes, func(a, b pandas.Note) int { return a.Pos.Compare(b.Pos) })
	return nil
}

// whyUnread says why the script needs no analysis, or is "".
func (s *Script) whyUnread() string {
	switch {
	case helperfile.IsModule(s.Doc):
		return "it holds the helpers that magicpush has written"
	case !s.options.WithCallers && len(s.marks)+len(s.strays) == 0 && !s.around.mayUsePandas():
		return "the script does not use pandas"
	}
	return ""
}

// note adds a note about the file as a whole.
func (s *Script) note(text string) {
	if note := (pandas.Note{Text: text}); !slices.Contains(s.Notes, note) {
		s.Notes = append(s.Notes, note)
	}
}

// Allowing loads the script again, with more things that may change.
func (s *Script) Allowing(allowances ...string) (*Script, error) {
	options := s.options
	options.Allow = slices.Concat(options.Allow, allowances)
	return Load(s.Path, s.Data, options)
}

// Round is one search and the edits that carry it out.
type Round struct {
	// Script is what was searched.
	Script *Script
	Result *search.Result
	Edits  []python.Edit
	// Doc is the code after the edits.
	Doc *python.Document
}

// SearchOptions are the options under which the script is searched.
func (s *Script) SearchOptions() search.Options {
	options := search.Options{Selection: s.Selection, Explain: s.options.Explain, Skip: s.Ignores, LowestPandas: s.Config.LowestPandas}
	for _, allowance := range s.Allow {
		if allowance != Displays {
			options.Allow = append(options.Allow, pipeline.Property(allowance))
		}
	}
	return options
}

// Ignores reports whether a comment, or the stage of a project's rewrite, rules out a kind of change for a step.
func (s *Script) Ignores(kind rules.Kind, n *pipeline.Node) bool {
	at := n.Pos
	mayTakeDerived := kind == rules.StaleFilter || kind == rules.EngineRegion
	if s.options.onlyPushdown && !isPushdown(kind) || !mayTakeDerived && s.IsDerived(n) {
		return true
	} else if at.File == "" {
		return s.ignores.cover(kind, at)
	}
	doc, _ := s.options.Workspace.module(at.File) // it has been read
	other, _ := findIgnores(doc)
	at.File = ""
	return other.cover(kind, at)
}

// Optimize finds the changes that can be proved and written. The error is smt.ErrNoZ3 when there is no solver.
func (s *Script) Optimize(solver *smt.Solver) (*Round, error) { return s.OptimizeExcept(solver, nil) }

// Survey is Optimize for a caller that reads only the decisions. It spares the proofs of the marks in the edits.
func (s *Script) Survey(solver *smt.Solver) (*Round, error) {
	s.surveying = true
	defer func() { s.surveying = false }()
	return s.Optimize(solver)
}

// OptimizeExcept is Optimize without the changes that skip, which may be nil, rules out.
// only is as in search.Options.
func (s *Script) OptimizeExcept(
	solver *smt.Solver, skip func(rules.Kind, *pipeline.Node) bool, only ...rules.Kind,
) (*Round, error) {
	plan, options := s.Analysis.Plan, s.SearchOptions()
	options.Only = only
	if skip != nil {
		options.Skip = func(kind rules.Kind, n *pipeline.Node) bool { return skip(kind, n) || s.Ignores(kind, n) }
	}
	var round *Round
	err := s.Shielded(func() (err error) {
		if round, err = s.mend(solver, options.Skip); round == nil && err == nil {
			round, err = s.mendHelpers(options.Skip)
		}
		return err
	})
	if round != nil || err != nil {
		return round, err
	}
	if round = s.unchanged(); len(plan.Nodes) == 0 || s.options.onlyMends || s.options.WithCallers && !slices.ContainsFunc(plan.Nodes, func(n *pipeline.Node) bool {
		return !n.Frozen
	}) {
		return round, nil
	}
	err = s.Shielded(func() (err error) {
		target := &textTarget{Script: s, solver: solver}
		*s.Analysis.Editing = edit.Options{Style: s.style, Plain: s.Selection.Plain, Mark: derived.Comment(s.options.Allow)}
		if round.Result, err = search.OptimizeFor(target, plan, solver, options); err != nil {
			return err
		}
		round.Edits = target.edits
		if err := s.apply(round); err != nil || s.surveying {
			return err
		}
		return s.withProvedMarks(round, solver)
	})
	if err != nil {
		return nil, err
	}
	if ignored := s.ignoredForCaller(round); ignored != nil {
		return s.OptimizeExcept(solver, func(kind rules.Kind, n *pipeline.Node) bool {
			return kind == ignored.Kind && n.Pos == ignored.Node.Pos || skip != nil && skip(kind, n)
		})
	}
	return round, nil
}

func (s *Script) unchanged() *Round {
	return &Round{Script: s, Result: &search.Result{Plan: s.Analysis.Plan}, Doc: s.Doc}
}

func (s *Script) apply(round *Round) (err error) {
	if len(round.Edits) == 0 {
		round.Result.Decisions = nil
		return nil
	}
	round.Doc, err = s.Doc.Edited(round.Edits)
	if _, unparsable := errors.AsType[*python.SyntaxError](err); unparsable {
		if debugging() {
			output, _ := s.Doc.Apply(round.Edits) // Edited got past this
			_, _ = os.Stderr.Write(output)
		}
		return s.fault(fmt.Sprintf("the rewrite does not parse (%v)", err))
	} else if err != nil {
		return err
	}
	if unparsedCells(round.Doc) > unparsedCells(s.Doc) {
		return s.fault("a rewritten cell does not parse")
	}
	return s.revise(round, layout.Tidy(s.Doc, round.Doc, s.style))
}

// revise makes further edits to the code that a round gives.
func (s *Script) revise(round *Round, edits []python.Edit) (err error) {
	if len(edits) == 0 {
		return nil
	}
	if round.Doc, err = round.Doc.Edited(edits); err != nil {
		return s.fault(fmt.Sprintf("the rewrite cannot be laid out (%v)", err))
	}
	if round.Edits = nil; !s.Doc.Notebook {
		round.Edits = []python.Edit{{Span: s.Doc.Module.Span, Text: round.Doc.Text}}
	}
	for i, cell := range s.Doc.Cells {
		round.Edits = append(round.Edits, python.Edit{Span: cell.Span, Text: round.Doc.Slice(round.Doc.Cells[i].Span)})
	}
	return nil
}

// unparsedCells counts the cells that are not Python, for which a notebook gives no syntax error.
func unparsedCells(doc *python.Document) (count int) {
	for _, statement := range doc.Module.Body {
		if magic, ok := statement.(*python.Magic); ok && magic.Prefix == "%%" && magic.Name == "" {
			count++
		}
	}
	return count
}

// ErrInternal is wrapped by the error for a fault in magicpush itself.
var ErrInternal = errors.New("this is a bug in magicpush, and the file is unchanged")

func (s *Script) fault(cause string) error {
	return &FileError{Path: s.Path, Err: fmt.Errorf("%s; %w", cause, ErrInternal)}
}

// Shielded runs work on the script, and turns a panic into an error about this file alone.
// With MAGICPUSH_DEBUG=1 the panic goes through.
func (s *Script) Shielded(work func() error) (err error) {
	if !debugging() {
		defer func() {
			if cause := recover(); cause != nil {
				err = s.fault(fmt.Sprintf("%v (MAGICPUSH_DEBUG=1 shows where)", cause))
			}
		}()
	}
	return work()
}

func debugging() bool { return os.Getenv("MAGICPUSH_DEBUG") == "1" }

func mentionsName(code python.Node, name string) (found bool) {
	python.Walk(code, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Name:
			found = found || n.ID == name
		case *python.FunctionDef:
			found = found || n.Name == name
		case *python.ClassDef:
			found = found || n.Name == name
		case *python.Alias:
			found = found || n.Name == name || n.As == name
		}
		return !found
	})
	return found
}

// textTarget writes a plan back as edits of the script.
type textTarget struct {
	*Script
	solver *smt.Solver
	// edits are those of the last plan, if it could be written.
	edits []python.Edit
}

func (t *textTarget) Accepts(rewritten *pipeline.Plan, before, after *pipeline.Node) bool {
	return t.Analysis.Accepts(rewritten, before, after)
}

func (t *textTarget) Refuses(rewritten *pipeline.Plan) (refused []*pipeline.Node) {
	if editing := t.Analysis.Editing; !t.options.AsPlan && !t.surveying {
		editing.IsDerived = rules.Derived(t.Analysis.Plan, rewritten, t.solver, t.SearchOptions())
		defer func() { editing.IsDerived = nil }()
	}
	t.edits, refused = t.Analysis.Edits(rewritten)
	return refused
}
