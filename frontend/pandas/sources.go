package pandas

import (
	"path"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/reader"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Files is a part of Surroundings that can also look at files which no modelled reader names.
type Files interface {
	// DescribeMatches takes the path for a glob pattern, and gives its catalog.Common or nil.
	DescribeMatches(source catalog.Source) *catalog.Table
	IsPickledFrame(path string) bool
}

// files is nil if what lies under a name may be something else once the script has come here.
func (an *analyzer) files(name string) Files {
	files, _ := an.Surroundings.(Files)
	if an.CopiesConstants || an.Py.Files().MayBeUnpacked(name) || an.Py.Files().MayHaveMoved && !path.IsAbs(name) {
		return nil
	}
	return files
}

// matched looks at the files of a reader whose path comes from glob or the like.
func (an *analyzer) matched(r *reader.Call) *catalog.Table {
	source, _ := r.Source()
	pattern, ok := an.Py.Files().Pattern(r.Args[r.Ordered[0]])
	if !ok || r.Format == catalog.SQLite || an.files(pattern) == nil {
		return nil
	}
	source.Path = pattern
	sameInGo := !strings.Contains(pattern, "**") && !strings.ContainsAny(pattern, `[\`)
	if r.Format != catalog.CSV && (!sameInGo || an.Py.Files().MayHaveWrittenLike(pattern)) {
		return nil
	}
	return r.Match(an.files(pattern).DescribeMatches(source))
}

// unpickled is the frame that a pickle holds, or nil.
func (an *analyzer) unpickled(function string, file interp.Value, c *interp.Call) interp.Value {
	name, ok := interp.FileName(file)
	if !ok || len(c.Values()) != 1 || an.files(name) == nil || an.Py.Files().MayHaveWritten(name) ||
		!an.files(name).IsPickledFrame(name) {
		return nil
	}
	an.Py.CallTame(function, c, false)
	schema := &pipeline.Schema{Open: true, Rest: pipeline.Type{NoCategory: true}, Index: []*pipeline.Column{{}}}
	return an.TableOf(&ops.Method{Name: function, Result: schema})
}

// chunks is a CSV reader that gives its rows in parts.
type chunks struct {
	read *ops.Read
	site *edit.Reader
	// steps stand for its parts. They cannot be edited once other code may get a part too.
	steps   []*pipeline.Node
	exposed bool
}

func (*chunks) Parts() []interp.Value { return nil }

// EntersAsItself lets a with statement name it.
func (*chunks) EntersAsItself() {}

func (c *chunks) expose() {
	c.exposed = true
	for _, n := range c.steps {
		n.Frozen = true
	}
}

func (c *chunks) iterate(an *analyzer) *interp.Sequence {
	site := *c.site
	site.Loop, _ = an.Py.Statement().Node.(*python.For)
	editable := site.Loop != nil && site.Call != nil && an.Py.File() == an.Doc && an.Here().Sees(site.At)
	return &interp.Sequence{Next: func() interp.Value {
		an.Py.NoteEffect() // it moves on in the file
		n := an.Add(c.read)
		if c.steps = append(c.steps, n); editable && !c.exposed {
			n.Origin = &site
		}
		return an.NewTable(tables.ViewOf(n))
	}}
}
