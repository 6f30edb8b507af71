package edit

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// Statement is the source of a pipeline.Statement.
type Statement struct {
	At   Place
	Stmt python.Stmt
	// Head is the start of Stmt's chain of calls, if that is all that is meant.
	Head python.Expr
	// Values is the code of each variable, field or item that it reads and that holds no table.
	Values []string
}

func statementOf(s *pipeline.Statement) *Statement { return s.Origin.(*Statement) }

var regionCall = regexp.MustCompile(`_on_(polars|dask)[_\d]*$`)

// RegionOf gives the name of the function that a statement tries, if that is the call of a region.
func RegionOf(stmt python.Stmt) (try *python.Try, function string) {
	try, ok := stmt.(*python.Try)
	if !ok || len(try.Body) != 1 || len(try.Handlers) != 1 || len(try.Finally) > 0 {
		return nil, ""
	}
	if assign, ok := try.Body[0].(*python.Assign); ok {
		if call, ok := assign.Value.(*python.Call); ok && python.IsName(call.Func) {
			function = call.Func.(*python.Name).ID
		}
	}
	if !regionCall.MatchString(function) {
		return nil, ""
	}
	return try, function
}

// Fallbacks finds the statements that try the regions of an earlier rewrite.
func Fallbacks(doc *python.Document) (spans []python.Span) {
	python.Walk(doc.Module, func(n python.Node) bool {
		if stmt, ok := n.(python.Stmt); ok {
			if try, _ := RegionOf(stmt); try != nil {
				spans = append(spans, try.Span)
			}
		}
		_, isExpr := n.(python.Expr)
		return !isExpr
	})
	return spans
}

// WithoutRegion gives the edits that leave to pandas the region whose statements hold an offset, or nil.
func WithoutRegion(doc *python.Document, offset int) (edits []python.Edit) {
	var previous *python.FunctionDef
	python.Walk(doc.Module, func(n python.Node) bool {
		stmt, _ := n.(python.Stmt)
		if function, defines := n.(*python.FunctionDef); defines && regionCall.MatchString(function.Name) {
			previous = function
		} else if try, name := RegionOf(stmt); try != nil && try.Start <= offset && offset < try.End {
			body := try.Handlers[0].Body
			first, indent := body[0].Range().Start, doc.Indent(try.Start)
			lines := splitLines(doc.Text[first:try.End])
			for i, line := range lines {
				if rest, ok := strings.CutPrefix(line, doc.Indent(first)); ok && i > 0 {
					lines[i] = indent + rest
				}
			}
			// The comment that marks the first statement stays with it.
			above := doc.Slice(doc.Line(doc.Line(first).Start - len(doc.Newline(first))))
			if strings.Contains(above, "magicpush:") {
				lines = slices.Concat([]string{strings.TrimSpace(above), indent + lines[0]}, lines[1:])
			}
			span := try.Span
			if previous != nil && previous.Name == name && strings.TrimSpace(doc.Text[previous.End:try.Start]) == "" {
				span.Start = previous.Start
			}
			edits = []python.Edit{{Span: span, Text: strings.Join(lines, doc.Newline(first))}}
		}
		_, isExpr := n.(python.Expr)
		return !isExpr
	})
	return edits
}

// RefusesRegion says why a region cannot be written into the script, or gives nil.
func (s *Script) RefusesRegion(r *pipeline.Region) *pipeline.Refusal {
	_, refusal := s.newWriter(s.Plan).regionBody(r)
	return refusal
}

// regionScope is a pycode.RegionScope that notes which of the script's code it has handed out.
type regionScope struct {
	w      *writer
	region *pipeline.Region
	// spelt holds that code, by the statement for which it was asked.
	spelt map[*pipeline.Statement][]string
	// hidden is set when the script hides a builtin that a helper needs.
	hidden bool
}

func (s *regionScope) owner(n *pipeline.Node) *pipeline.Statement {
	all := s.region.Statements
	return all[max(slices.IndexFunc(all, func(own *pipeline.Statement) bool {
		return slices.Contains(own.Steps, n)
	}), 0)]
}

func (s *regionScope) Printer(n *pipeline.Node) *pycode.Printer {
	owner := s.owner(n)
	printer := s.w.printer(statementOf(owner).At, "", n.Schema)
	spell := printer.Spell
	printer.SpellLabels, printer.Spell = nil, func(e *pipeline.Expr) (pycode.Code, bool) {
		code, ok := spell(e)
		if ok {
			s.spelt[owner] = append(s.spelt[owner], code.Text)
		}
		return code, ok
	}
	return printer
}

func (s *regionScope) Reader(n *pipeline.Node) (map[string]*pipeline.Expr, string) {
	site, ok := n.Origin.(*Reader)
	if !ok || site.Loop != nil || site.Written[site.Reader.Ordered[0]] == nil {
		return nil, ""
	}
	path := s.w.Doc.Slice(site.Written[site.Reader.Ordered[0]].Outer())
	// The engine's code would read the whole of a list of which the filters pick a part.
	picks := false
	python.Walk(site.Call, func(part python.Node) bool {
		switch part := part.(type) {
		case *python.Slice, *python.Comprehension:
			picks = true
		case *python.BoolOp:
			switch s.w.Doc.EncodedList(part).(type) {
			case *python.Name, *python.Attribute:
				return false
			}
		}
		return true
	})
	if picks || strings.ContainsAny(path, "\r\n") {
		return nil, ""
	}
	s.spelt[s.owner(n)] = append(s.spelt[s.owner(n)], path)
	return site.Reader.Args, path
}

func (s *regionScope) Argument(n *pipeline.Node, parameter string) string {
	site := n.Origin.(*Reader)
	if site.Written[parameter] == nil || !site.Quiet {
		return ""
	}
	code := s.w.Doc.Slice(site.Written[parameter].Outer())
	s.spelt[s.owner(n)] = append(s.spelt[s.owner(n)], code)
	return code
}

func (s *regionScope) Helper(helper *pycode.Helper) string {
	name, ok := s.w.useHelper(helper, statementOf(s.region.Statements[0]).Stmt)
	s.hidden = s.hidden || !ok
	return name
}

// Fresh lets a name stand in text, since only code could mean the variable.
func (s *regionScope) Fresh(wish string) string {
	name := wish
	for i := 2; s.w.Variables()[name]; i++ {
		name = wish + "_" + strconv.Itoa(i)
	}
	return name
}

// Variables are the names that stand anywhere in the script's code.
func (s *Script) Variables() map[string]bool {
	if s.variables == nil {
		s.variables = map[string]bool{}
		python.Walk(s.Doc.Module, func(n python.Node) bool {
			if name, ok := n.(*python.Name); ok {
				s.variables[name.ID] = true
			}
			return true
		})
	}
	return s.variables
}

func (w *writer) regionBody(r *pipeline.Region) ([]string, *pipeline.Refusal) {
	scope := &regionScope{w: w, region: r, spelt: map[*pipeline.Statement][]string{}}
	body, refusal := r.Engine.(pycode.RegionWriter).Write(r, scope)
	switch {
	case refusal != nil:
		return nil, refusal
	case scope.hidden || statementOf(r.Statements[0]).At.Library("builtins.Exception") == "":
		return nil, &pipeline.Refusal{Why: "the script hides a builtin"}
	}
	return body, cmp.Or(scope.checkValues(), checkMessages(r), w.checkStores(r))
}

// checkStores keeps a store into a slice of an input out of the handler. The error still holds the input there, and
// pandas 2 warns of a change to a slice of a table that is alive.
func (w *writer) checkStores(r *pipeline.Region) *pipeline.Refusal {
	if _, hasNoHandler := r.Engine.(pipeline.PandasEngine); hasNoHandler || w.LowestPandas.AtLeast(3, 0) {
		return nil
	}
	replaced := false
	for _, s := range r.Statements {
		assign, assigns := statementOf(s).Stmt.(*python.Assign)
		if !assigns || python.IsName(assign.Targets[0]) || len(s.Steps) == 0 {
			replaced = replaced || slices.ContainsFunc(r.Inputs, func(in pipeline.Port) bool { return in.Name == s.Binds })
		} else if replaced {
			return &pipeline.Refusal{At: s.Steps[0], Why: "pandas 2 could warn of this store if the engine declines"}
		}
	}
	return nil
}

// checkMessages makes sure that each message reads the same once the whole region has run. Written any earlier,
// it could report a success that does not come.
func checkMessages(r *pipeline.Region) *pipeline.Refusal {
	for _, message := range r.Earlier {
		for _, other := range slices.Concat(r.Statements, r.Earlier) {
			later := statementOf(other).Stmt.Range().Start > statementOf(message).Stmt.Range().Start
			if message.Logs && later && slices.Contains(message.Reads, other.Binds) {
				return &pipeline.Refusal{Why: other.Binds + " would hold another value"}
			}
		}
	}
	return nil
}

var textLiteral = regexp.MustCompile(`(^|[^fF])("[^"{]*"|'[^'{]*')`)

// mentions reports whether some code reads a variable, or a field or item of one.
func mentions(codes []string, value string) bool {
	word := regexp.MustCompile(`(^|[^\pL\pN_.])` + regexp.QuoteMeta(value) + `($|[^\pL\pN_])`)
	return slices.ContainsFunc(codes, func(code string) bool {
		if !strings.Contains(code, value) {
			return false
		}
		if python.IsIdentifier(value) {
			code = textLiteral.ReplaceAllString(code, "$1")
		}
		return word.MatchString(code)
	})
}

// checkValues makes sure that the engine's code reads each value that the statements read, and finds it the same.
func (s *regionScope) checkValues() *pipeline.Refusal {
	var all []string
	for _, codes := range s.spelt {
		all = append(all, codes...)
	}
	refuse := func(own *pipeline.Statement, why string) *pipeline.Refusal {
		if len(own.Steps) == 0 {
			return &pipeline.Refusal{Why: why}
		}
		return &pipeline.Refusal{At: own.Steps[0], Why: why}
	}
	inRegion := map[string]bool{}
	for _, own := range s.region.Statements {
		for _, value := range statementOf(own).Values {
			if !inRegion[value] && !mentions(all, value) {
				return refuse(own, "the engine's code could not follow a change of "+value)
			}
		}
		inRegion[own.Binds] = true
		if s.spelt[own] == nil {
			continue
		}
		for _, other := range slices.Concat(s.region.Statements, s.region.Earlier) {
			ranBefore := slices.Contains(s.region.Earlier, other) &&
				statementOf(other).Stmt.Range().Start < statementOf(own).Stmt.Range().Start
			if !ranBefore && other.Binds != "" && mentions(s.spelt[own], other.Binds) {
				return refuse(own, other.Binds+" would hold another value")
			}
		}
	}
	return nil
}

// regionEdits puts the statements of a region into the handler of a call of the engine.
func (w *writer) regionEdits(r *pipeline.Region) ([]python.Edit, *pipeline.Refusal) {
	body, refusal := w.regionBody(r)
	if refusal != nil {
		return nil, refusal
	}
	statements := slices.SortedFunc(slices.Values(slices.Concat(r.Statements, r.Earlier)),
		func(a, b *pipeline.Statement) int {
			return statementOf(a).Stmt.Range().Start - statementOf(b).Stmt.Range().Start
		})
	first := statementOf(statements[0]).Stmt.Range().Start
	start, indent, newline, step := w.Doc.Line(first).Start, w.Doc.Indent(first), w.Doc.Newline(first), w.step(first)
	var before, fallback, messages, after []string
	end := start
	for _, s := range statements {
		source := statementOf(s)
		span, from := source.Stmt.Range(), end
		// A statement takes along the comments above it.
		lines := func(to int) []string { return splitLines(w.Doc.Text[from:to])[min(from-start, 1):] }
		switch end = w.Doc.Line(span.End).End; {
		case s.Logs:
			fallback, messages = append(fallback, lines(end)...), append(messages, lines(end)...)
		case slices.Contains(r.Earlier, s):
			before = append(before, lines(end)...)
		case source.Head == nil:
			fallback = append(fallback, lines(end)...)
		default:
			head, above := source.Head.Range(), lines(span.Start)
			code := w.Doc.Slice(head)
			if strings.ContainsAny(code, "\r\n") {
				code = "(" + code + ")"
			}
			fallback = slices.Concat(fallback, above[:len(above)-1], splitLines(indent+s.Binds+" = "+code))
			after = splitLines(indent + w.Doc.Text[span.Start:head.Start] + s.Binds + w.Doc.Text[head.End:end])
		}
	}
	name := w.variableFor(statementOf(statements[0]).Stmt, pycode.RegionFunction(r))
	text := append(before, "")
	for _, line := range pycode.RegionLines(r, name, body, step) {
		text = append(text, strings.TrimRight(indent+line, " \t"))
	}
	nest := func(lines []string) {
		for _, line := range lines {
			if strings.TrimSpace(line) != "" {
				line = indent + step + strings.TrimPrefix(line, indent)
			}
			text = append(text, line)
		}
	}
	if nest(fallback); messages != nil {
		text = append(text, indent+"else:")
		nest(messages)
	}
	if len(before) == 0 {
		text = text[1:]
	}
	return []python.Edit{{Span: python.Span{Start: start, End: end},
		Text: strings.Join(append(text, after...), newline)}}, nil
}

var lineBreak = regexp.MustCompile(`\r\n|\r|\n`)

func splitLines(text string) []string { return lineBreak.Split(text, -1) }
