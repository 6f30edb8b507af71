package spots

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Finish adds a spot to the plan for each longest chain of links.
func (f *Finder) Finish() {
	if len(f.links) == 0 {
		return
	}
	s := &survey{Finder: f, runs: map[*python.Call][]*link{}, stores: map[python.Expr]python.Expr{}}
	for _, l := range f.links {
		s.runs[l.code] = append(s.runs[l.code], l)
	}
	summary := f.Py.Summary()
	for code, runs := range s.runs {
		unseen := slices.ContainsFunc(summary.Unseen, func(span python.Span) bool { return span.Contains(code.Span) })
		if unseen || len(runs) != summary.Runs[code] || slices.ContainsFunc(runs, func(l *link) bool {
			return l.frozen || l.ofRows != runs[0].ofRows || l.step != runs[0].step
		}) {
			delete(s.runs, code)
		}
	}
	python.Walk(f.Doc.Module, s.visit)
}

// survey is the search for chains in the source.
type survey struct {
	*Finder
	// runs has the calls of which every run is known, and may be edited.
	runs map[*python.Call][]*link
	// stores gives the frame in which a value becomes a column.
	stores map[python.Expr]python.Expr
}

// part is a link of a chain with all its runs. An item, as in .str[0], has none.
type part struct {
	code, source python.Expr
	step         string
	runs         []*link
}

func (s *survey) visit(n python.Node) bool {
	switch n := n.(type) {
	case *python.JoinedStr:
		return false
	case *python.Assign:
		if column, ok := n.Targets[0].(*python.Subscript); ok && len(n.Targets) == 1 {
			s.stores[n.Value] = column.Value
		}
	case *python.Call:
		if method, ok := n.Func.(*python.Attribute); ok && method.Attr == "assign" {
			for _, keyword := range n.Keywords {
				s.stores[keyword.Value] = method.Value
			}
		}
	}
	if n, ok := n.(python.Expr); ok {
		if chain := s.chainTo(n); chain != nil {
			s.add(chain)
			python.Walk(chain[0].source, s.visit)
			return false
		}
	}
	return true
}

// partAt is the link that some code ends in, or nil.
func (s *survey) partAt(code python.Expr) *part {
	switch code := code.(type) {
	case *python.Call:
		if runs := s.runs[code]; runs != nil {
			return &part{code, runs[0].source, runs[0].step, runs}
		}
	case *python.Subscript:
		if accessor, ok := code.Value.(*python.Attribute); ok && accessor.Attr == "str" && isLiteralIndex(code.Index) {
			if _, slices := code.Index.(*python.Slice); slices {
				return &part{code: code, source: accessor.Value, step: "str.slice"}
			}
			return &part{code: code, source: accessor.Value, step: "str.get"}
		}
	}
	return nil
}

// chainTo lists the links that lead up to some code, from the first to the last, or is nil if it has no call.
// Only .str steps go on from an earlier link, and only from one of text.
func (s *survey) chainTo(code python.Expr) (chain []*part) {
	for p := s.partAt(code); p != nil; p = s.partAt(p.source) {
		isText := strings.HasPrefix(p.step, "str.")
		if chain != nil && (!isText && p.step != "dt.strftime" || p.code.Outer() != p.code.Range()) {
			break
		}
		if chain = slices.Insert(chain, 0, p); !isText {
			break
		}
	}
	if !slices.ContainsFunc(chain, func(p *part) bool { return p.runs != nil }) {
		return nil
	}
	return chain
}

func (s *survey) add(chain []*part) {
	spot := &ops.Spot{}
	var first, last []*link
	for _, p := range chain {
		spot.Steps = append(spot.Steps, p.step)
		spot.Containers = spot.Containers && p.step == "str.slice"
		for _, l := range p.runs {
			spot.Containers, spot.Measured = spot.Containers || l.containers, spot.Measured || l.measured
			if l.obstacle != "" {
				spot.Obstacle = l.obstacle
			}
		}
		if p.runs != nil {
			if last = p.runs; first == nil {
				first = p.runs
			}
		}
	}
	if len(first) != len(last) {
		return
	}
	site := &edit.Spot{Whole: chain[len(chain)-1].code, Source: chain[0].source, Call: first[0].code}
	site.InPlace, site.ByCall = true, true
	site.Period = period(site.Call, chain[0].step)
	n := &pipeline.Node{ID: s.Plan.Size, Op: spot, Pos: first[0].pos, Origin: site}
	for i, l := range last {
		run := first[i].run
		if run.Call = l.run.Call; run.Call != nil {
			run.Over = l.run.Over
		}
		inPlace, byCall := l.arithmetic()
		site.InPlace, site.ByCall = site.InPlace && inPlace, site.ByCall && byCall
		spot.Runs, site.At, n.Guarded = append(spot.Runs, run), append(site.At, l.at), n.Guarded || l.guarded
	}
	spot.OfRows = first[0].ofRows
	spot.Stored = s.readsFrom(s.stores[site.Whole], site.Source, spot.OfRows)
	n.Derive()
	s.Plan.Size++
	s.Plan.Spots = append(s.Plan.Spots, n)
}

// readsFrom reports whether source is a frame, if ofRows is set, or else one of its columns. frame may be nil.
func (s *survey) readsFrom(frame, source python.Expr, ofRows bool) bool {
	if item, ok := source.(*python.Subscript); ok && !ofRows {
		source = item.Value
	} else if attribute, ok := source.(*python.Attribute); ok && !ofRows {
		source = attribute.Value
	}
	return frame != nil && python.IsDotted(frame) && s.Doc.Slice(frame.Range()) == s.Doc.Slice(source.Range())
}

func isLiteralIndex(index python.Expr) bool {
	ok := true
	python.Walk(index, func(n python.Node) bool {
		switch n.(type) {
		case *python.Constant, *python.Slice, *python.UnaryOp:
		default:
			ok = false
		}
		return ok
	})
	return ok
}

// grouping lists the methods after which apply is given more than one value at a time.
var grouping = words.Of("groupby rolling expanding resample ewm")

// looksLikeColumn reports whether code of unknown value is likely to give a Series. Nothing but speed rests on it.
func looksLikeColumn(code python.Expr) bool {
	var owner python.Expr
	switch code := code.(type) {
	case *python.Subscript:
		switch index := code.Index.(type) {
		case *python.Constant, *python.Name:
			owner = code.Value
		case *python.Tuple:
			if len(index.Elts) == 2 && isTextLiteral(index.Elts[1]) {
				owner = code.Value
			}
		}
	case *python.Attribute:
		if !words.In(code.Attr, "columns index style values T") {
			owner = code.Value
		}
	case *python.Call:
		method, ok := code.Func.(*python.Attribute)
		return ok && !grouping[method.Attr] && looksLikeColumn(method.Value)
	}
	if call, ok := owner.(*python.Call); ok {
		method, ok := call.Func.(*python.Attribute)
		return !ok || !grouping[method.Attr]
	}
	return owner != nil
}

func isTextLiteral(code python.Expr) bool {
	constant, ok := code.(*python.Constant)
	return ok && constant.Kind == python.TextConstant
}
