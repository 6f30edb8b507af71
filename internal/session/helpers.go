package session

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"magicpush/frontend/helperfile"
	"magicpush/frontend/python"
	"magicpush/smt"
)

// HelperModule is a file in which scripts share their helpers.
type HelperModule struct {
	// Path is absolute, and has no links.
	Path string
	// Before is nil for a new file.
	Before, After []byte
}

// Diff is a unified diff that patch can apply.
func (m *HelperModule) Diff() string {
	path := Relative(m.Path)
	if m.Before == nil {
		return udiff.Unified("/dev/null", path, "", string(m.After))
	}
	return udiff.Unified(path, path, string(m.Before), string(m.After))
}

// HelperModules moves the helpers of rewritten files to the modules that the user has named. It takes one file at a
// time, once all are rewritten.
type HelperModules struct {
	// Changed lists those that must be written before any of the files.
	Changed []*HelperModule
}

// helperModulePath is that of the flag or of magicpush.yaml, or "".
func (s *Script) helperModulePath() string {
	path := cmp.Or(s.options.Helpers, s.Config.Helpers)
	if path == "" {
		return ""
	}
	return resolved(filepath.Join(canonical(filepath.Dir(path)), filepath.Base(path)))
}

// HasHelpersToShare reports whether the rewritten file defines helpers although the user has named a module for them.
func (o *Outcome) HasHelpersToShare() bool {
	doc := o.last().Doc
	return o.Script.helperModulePath() != "" && !helperfile.IsModule(doc) && helperfile.Definitions(doc) != nil
}

// ShareableLines counts the lines of helpers that the rewrite has added, and that a module beside the file could take.
func (o *Outcome) ShareableLines() (lines int) {
	s, after := o.Script, o.last().Doc
	if !o.Changed() || s.helperModulePath() != "" || s.whyAlone(after) != "" {
		return 0
	}
	for sign, doc := range map[int]*python.Document{-1: s.Doc, 1: after} {
		for _, definition := range helperfile.Definitions(doc) {
			lines += sign * (strings.Count(doc.Slice(definition.Span), "\n") + 1)
		}
	}
	return lines
}

// KeepHelpers tells the user why the helpers are not in their module.
func (o *Outcome) KeepHelpers(why string) {
	if o.HasHelpersToShare() && (o.Changed() || o.Script.options.Helpers != "") {
		o.Script.note("the helpers stay in this file, since " + why)
	}
}

// Share has a rewritten file import its helpers, or else notes why it cannot. The error is about the module.
func (all *HelperModules) Share(o *Outcome, solver *smt.Solver) error {
	if !o.HasHelpersToShare() {
		return nil
	}
	s, doc := o.Script, o.last().Doc
	module, err := all.open(s)
	if err != nil {
		return err
	}
	definitions := helperfile.Definitions(doc)
	in, why := s.importOf(module.Path, doc, definitions[0].Start)
	if why != "" {
		o.KeepHelpers(why)
		return nil
	}
	grown, err := s.grownModule(module, definitions)
	if err != nil {
		o.KeepHelpers(fmt.Sprintf("%s cannot take them: %v", Relative(module.Path), err))
		return nil
	}
	return s.Shielded(func() error {
		round := &Round{Script: o.last().Script, Result: s.unchanged().Result}
		if round.Doc, err = helperfile.Importing(doc, definitions, in, s.style); err != nil {
			return s.fault(fmt.Sprintf("the helpers cannot be imported (%v)", err))
		}
		output, err := withText(doc, round.Doc.Text)
		if err != nil {
			return err
		}
		space := s.options.Workspace
		if space.edit(module.Path, grown); !s.isSettled(o.output, output, solver) {
			space.edit(module.Path, module.After)
			o.KeepHelpers("magicpush could not follow them into " + Relative(module.Path))
			return nil
		}
		if !slices.Contains(all.Changed, module) && !bytes.Equal(grown, module.Before) {
			all.Changed = append(all.Changed, module)
		}
		module.After, o.output, o.Rounds = grown, output, append(o.Rounds, round)
		o.shared = Relative(module.Path)
		return nil
	})
}

// withText is the content of a file with other code, in its own encoding.
func withText(doc *python.Document, text string) ([]byte, error) {
	return doc.Apply([]python.Edit{{Span: python.Span{End: len(doc.Text)}, Text: text}})
}

var errNotOurs = errors.New("this file was not made by magicpush; name a new one for the helpers")

// open finds the module of a script, as it is by now.
func (all *HelperModules) open(s *Script) (*HelperModule, error) {
	path := s.helperModulePath()
	if at := slices.IndexFunc(all.Changed, func(m *HelperModule) bool { return m.Path == path }); at >= 0 {
		return all.Changed[at], nil
	}
	if !exists(path) {
		return &HelperModule{Path: path, After: helperfile.NewModule(s.options.Workspace.Style(filepath.Dir(path)))}, nil
	}
	data, err := ReadFile(Relative(path))
	if err != nil {
		return nil, err
	}
	doc, err := python.Parse(Relative(path), data)
	if err == nil && !helperfile.IsModule(doc) {
		err = &FileError{Path: Relative(path), Err: errNotOurs}
	}
	return &HelperModule{Path: path, Before: data, After: data}, err
}

func (s *Script) grownModule(module *HelperModule, definitions []helperfile.Definition) ([]byte, error) {
	doc, err := python.Parse(module.Path, module.After)
	if err != nil {
		return nil, err
	}
	grown, err := helperfile.With(doc, definitions, s.options.Workspace.Style(filepath.Dir(module.Path)))
	if err != nil {
		return nil, err
	}
	return withText(doc, grown.Text)
}

// isSettled reports whether a later run finds nothing to change in the form that imports its helpers, and no new
// doubt. So its marks are still proved.
func (s *Script) isSettled(inline, importing []byte, solver *smt.Solver) bool {
	options := s.options
	for _, options.WithCallers = range slices.Compact([]bool{false, options.Workspace.IsProjectModule(s.Path)}) {
		after, err := Rewrite(s.Path, importing, solver, options)
		if err != nil || after.Changed() {
			return false
		}
		if doubts := len(after.Script.Doubts()); doubts > 0 {
			if before, err := Rewrite(s.Path, inline, solver, options); err != nil || len(before.Script.Doubts()) < doubts {
				return false
			}
		}
	}
	return true
}
