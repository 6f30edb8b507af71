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

	"magicpush/frontend/pandas"
	"magicpush/frontend/python"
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
	// Keep lists variables that count as outputs.
	Keep []string
	// Allow holds members of Allowances.
	Allow []string
	// AsPlan takes the script as it is today, for a plan that stands by itself. Its constants then have no names.
	AsPlan bool
	// Explain is as in search.Options.
	Explain bool
	// WithCallers reads a module as the programs of its project use it. Its plan is empty if those are not known.
	WithCallers bool
	// Workspace shares what is read from disk among the scripts of one run. It may be nil.
	Workspace *Workspace

	onlyPushdown bool
}

// Validate rejects a choice that would silently have no effect.
func (o Options) Validate() error {
	for _, allowance := range o.Allow {
		if !slices.Contains(Allowances, allowance) {
			return fmt.Errorf("--allow takes %s, not %q", strings.Join(Allowances, ", "), allowance)
		}
	}
	for _, name := range o.Keep {
		if !python.IsIdentifier(name) {
			return fmt.Errorf("--keep takes the name of a variable, not %q", name)
		}
	}
	return nil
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
	// Sources are the reader calls whose paths the analysis could work out.
	Sources []Source
	// Notes are what the user may want to know, in the order of the file.
	Notes []pandas.Note

	options Options
	ignores ignores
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
	space := s.options.Workspace
	if s.Doc, err = python.Parse(s.Path, s.Data); err != nil {
		return err
	}
	absolute, err := filepath.Abs(s.Path)
	if err != nil {
		return err
	}
	if s.Config, err = space.Config(filepath.Dir(absolute)); err != nil {
		return err
	}
	s.Allow = slices.Concat(s.options.Allow, s.Config.Allow)
	around := &surroundings{script: s, space: space, folder: filepath.Dir(absolute), path: space.importPathOf(absolute)}
	if !s.options.WithCallers && !around.mayUsePandas() {
		gap := pipeline.Gap{Pos: pipeline.Position(s.Doc.Position(0)), Why: "the script does not use pandas"}
		s.Analysis = &pandas.Analysis{Plan: &pipeline.Plan{Gaps: []pipeline.Gap{gap}}}
		return nil
	}
	s.ignores, s.Notes = findIgnores(s.Doc)
	if err := s.Config.ProjectError; err != nil {
		s.note(fmt.Sprintf("no lowest pandas is known: %v", err))
	}
	wanted := space.importsOf(absolute)
	if wanted.unsearched != "" {
		s.note(wanted.unsearched)
	}
	options := pandas.Options{
		Surroundings: around, Path: absolute, Package: around.path.pkg, Pure: s.Config.Pure,
		Keep: slices.Concat(s.options.Keep, s.Config.Keep, wanted.names), Imported: wanted.imported, KeepAll: wanted.all,
		LooseDisplays: slices.Contains(s.Allow, Displays), LowestPandas: s.Config.LowestPandas, CopiesConstants: s.options.AsPlan,
	}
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
	Result *search.Result
	Edits  []python.Edit
	// Doc is the code after the edits.
	Doc *python.Document
}

// SearchOptions are the options under which the script is searched.
func (s *Script) SearchOptions() search.Options {
	options := search.Options{Explain: s.options.Explain, Skip: s.Ignores, LowestPandas: s.Config.LowestPandas}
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
	if s.options.onlyPushdown && !isPushdown(kind) {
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

// OptimizeExcept is Optimize without the changes that skip, which may be nil, rules out.
func (s *Script) OptimizeExcept(solver *smt.Solver, skip func(rules.Kind, *pipeline.Node) bool) (*Round, error) {
	plan, options := s.Analysis.Plan, s.SearchOptions()
	round := s.unchanged()
	if len(plan.Nodes) == 0 || s.options.WithCallers && !slices.ContainsFunc(plan.Nodes, func(n *pipeline.Node) bool {
		return !n.Frozen
	}) {
		return round, nil
	}
	if skip != nil {
		options.Skip = func(kind rules.Kind, n *pipeline.Node) bool { return skip(kind, n) || s.Ignores(kind, n) }
	}
	err := s.Shielded(func() (err error) {
		target := &textTarget{Analysis: s.Analysis}
		if round.Result, err = search.OptimizeFor(target, plan, solver, options); err != nil {
			return err
		}
		round.Edits = target.edits
		return s.apply(round)
	})
	if err != nil {
		return nil, err
	}
	return round, nil
}

func (s *Script) unchanged() *Round {
	return &Round{Result: &search.Result{Plan: s.Analysis.Plan}, Doc: s.Doc}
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
	*pandas.Analysis
	// edits are those of the last plan, if it could be written.
	edits []python.Edit
}

func (t *textTarget) Refuses(rewritten *pipeline.Plan) (refused []*pipeline.Node) {
	t.edits, refused = t.Edits(rewritten)
	return refused
}
