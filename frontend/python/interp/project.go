package interp

import (
	"magicpush/frontend/python"
)

// Program is a file from which Python may start, and that uses the script as a module.
type Program struct {
	Doc *python.Document
	// Of the options, only those that place the file and keep its names count.
	Options
	// IsModule is set when running it does no more than importing it does.
	IsModule bool
	// IsTest is set when its calls say nothing of how others use a function.
	IsTest bool

	main    *Scope
	modules map[string]*module
}

// project is the state of a run of several programs, each with modules of its own.
type project struct {
	running *Program
	// files are those of the programs, and loaded those that have been imported.
	files, loaded map[*python.Document]bool
	// called holds the definitions that some program calls.
	called map[python.Node]bool
}

// RunProject runs every program that uses the script, and then the functions that none of them calls.
// Source that several of them reach runs once for each, so an edit of it must suit all.
func (in *Interpreter) RunProject(programs []Program) {
	in.project = &project{
		files: map[*python.Document]bool{}, loaded: map[*python.Document]bool{}, called: map[python.Node]bool{},
	}
	for _, p := range programs {
		in.project.files[p.Doc] = true
	}
	for _, p := range programs {
		if !p.IsModule || !in.project.loaded[p.Doc] {
			p.main, p.modules = in.moduleScope(p.Doc), map[string]*module{}
			p.main.pkg, in.branch = p.Package, in.NextID()
			in.enter(&p)
			in.runMain()
		}
	}
	in.runRest()
	in.frame = &Frame{scope: in.own}
}

func (in *Interpreter) enter(p *Program) {
	if p != nil {
		o := &in.options
		o.Module, o.Path, o.Keep, o.Imported, o.KeepAll = p.Module, p.Path, p.Keep, p.Imported, p.KeepAll
		in.project.running, in.main, in.modules, in.frame = p, p.main, p.modules, &Frame{scope: p.main}
	}
}

// Running is the file of the program that is running, or nil outside a project.
func (in *Interpreter) Running() *python.Document {
	if in.project == nil {
		return nil
	}
	return in.project.running.Doc
}

// mayMissCallers ends the run of a project, in which every use of the script must be seen.
func (in *Interpreter) mayMissCallers() {
	if in.project != nil {
		in.Refuse("an import is not followed")
	}
}

// elsewhere is code in another file, which no code of the script has led to.
type elsewhere struct {
	python.Node
	doc *python.Document
}

func (in *Interpreter) isElsewhere() bool {
	for frame := in.frame; frame != nil && in.project != nil; frame = frame.caller {
		if frame.scope.Doc == in.doc {
			return false
		}
	}
	return in.project != nil
}

// CallSite is one call of a function of the script, in any file of its project.
type CallSite struct {
	Function *Function
	*Call
	Doc *python.Document
	At  Place
	// The steps that it has made have the IDs from First up to End.
	First, End int
}

// Calls lists those so far.
func (in *Interpreter) Calls() []CallSite { return in.calls }

// noteCall returns a function to run when the call has returned.
func (in *Interpreter) noteCall(f *Function, c *Call) (end func()) {
	if in.project == nil || f.Scope.Doc != in.doc || !f.topLevel() {
		return func() {}
	}
	site := CallSite{Function: f, Call: c, Doc: in.File(), At: in.Here(), First: in.host.Steps()}
	return func() {
		site.End = in.host.Steps()
		in.calls = append(in.calls, site)
	}
}
