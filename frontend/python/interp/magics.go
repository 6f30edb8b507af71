package interp

import (
	"regexp"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

var (
	// harmlessMagics neither read nor set variables.
	harmlessMagics = words.Of(`matplotlib config load_ext reload_ext autoreload pip conda mamba micromamba uv pwd time
		precision xmode lsmagic autosave env watermark ls ll lf lk lx ldir ddir`)
	// shellAliases are short for the shell command of that name.
	shellAliases = words.Of("cat cp mv rm mkdir rmdir echo copy ren")
	// copyingCommands put another file in the place of one that they name.
	copyingCommands = words.Of("cp mv copy ren")
	// sourceMagics show, save or repeat the text of earlier cells.
	sourceMagics = words.Of("history hist save notebook pastebin logstart macro rerun recall rep")
	// textCells are cell magics whose body never runs in the notebook's own Python.
	textCells = words.Of("html markdown latex javascript js svg")

	dottedName    = regexp.MustCompile(`^[A-Za-z_][\w.]*$`)
	changesFolder = regexp.MustCompile(`\b(cd|pushd|popd|chdir)\b`)
	definesMagics = regexp.MustCompile(`load_ext|alias|_magic|rehashx`)
)

// executeOrMagic runs a statement. IPython takes a cell of one line for a magic unless its first word is a variable.
func (in *Interpreter) executeOrMagic(stmt python.Stmt) bool {
	var magic *python.Magic
	if cell := in.main.Doc.CellAt(stmt.Range().Start); cell != nil && in.frame.scope == in.main {
		magic = cell.Automagic
	}
	if magic == nil || !magic.Contains(stmt.Range()) || in.main.Cell(magic.Name).SurelyAt(in.Now()) != nil {
		return in.execute(stmt)
	}
	variable := in.main.Cell(magic.Name)
	mayBeVariable := variable.Value != nil || variable.Volatile || in.main.open || in.main.Shadowed != nil
	if mayBeVariable && !magic.Standard() && !definesMagics.MatchString(in.main.Doc.Text) {
		return in.execute(stmt)
	}
	// A second line would make Python of the cell, so nothing is written in it.
	in.unseen = append(in.unseen, magic.Span)
	if !mayBeVariable {
		in.magic(magic)
		return true
	}
	asMagic := func() bool { in.magic(magic); return true }
	return in.branches(in.Fresh(pipeline.PyBool), asMagic, func() bool { return in.execute(stmt) })
}

func (in *Interpreter) magic(s *python.Magic) {
	isLine, interpolates := s.Prefix == "%", strings.ContainsAny(s.Args, "{$")
	switch {
	case isLine && sourceMagics[s.Name]:
		in.Refuse("%%%s uses the text of the notebook's cells", s.Name)
	case isLine && s.Name == "time" && s.Args != "":
		in.unknownMagic(s)
	case isLine && harmlessMagics[s.Name] && !interpolates, s.Prefix == "%%" && (s.Name == "time" || textCells[s.Name]):
	case s.RunsInPlace():
		in.Gap("%%" + s.Name + " is not part of a plan")
	case s.Prefix == "?" && dottedName.MatchString(s.Args):
		name, _, _ := strings.Cut(s.Args, ".")
		in.CallUnknown("a request for help", CallWith(in.Lookup(name)))
	case isLine && s.Name == "cd" && !interpolates:
		in.Files().MayHaveMoved = true
	case (s.Prefix == "!" || isLine && shellAliases[s.Name]) && !interpolates:
		in.shellCommand(strings.Fields(s.Name + " " + s.Args))
	default:
		in.unknownMagic(s)
	}
	for _, target := range s.Targets {
		in.assign(target, Argument{Value: &Unknown{}})
	}
}

func (in *Interpreter) shellCommand(command []string) {
	if len(command) > 0 && copyingCommands[command[0]] {
		for _, file := range command[1:] {
			in.NoteWritten(pipeline.Const(strings.Trim(file, `"'`)))
		}
	}
	in.RunUnknown("a shell command")
}

// unknownMagic may read, set or list any variable.
func (in *Interpreter) unknownMagic(s *python.Magic) {
	what := "magic " + s.Prefix + s.Name
	if s.Name == "" {
		what = "a cell or line that is not Python 3"
	}
	in.exposeAll(in.frame.scope, what)
	in.facts.listsNames = true
	in.Files().MayHaveMoved = in.Files().MayHaveMoved || s.Prefix != "!" && changesFolder.MatchString(in.File().Slice(s.Span))
	if s.Name == "run" || s.Name == "pylab" || s.Name == "" && s.Prefix == "%%" {
		in.main.Shadowed = func(name string) bool { return s.Name != "pylab" || numericNames[name] }
	}
}
