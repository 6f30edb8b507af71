package emit

import (
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/pandas/reader"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/layout"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// WithRegions is Pandas, with the regions on their engine that find picks among the program's statements.
func WithRegions(plan *pipeline.Plan, find func(*pipeline.Passage) []*pipeline.Region) (string, error) {
	w := newWriter(plan)
	passage := &pipeline.Passage{Source: w.source}
	query := isQuery(w.steps)
	for _, n := range w.steps {
		var comments []string
		if query {
			comments = []string{place(n)}
		}
		passage.Statements = append(passage.Statements, w.statement(n, comments))
	}
	if w.refusal != nil {
		return "", w.refusal
	}
	passage.Live = func(after *pipeline.Statement, name string) bool {
		for _, later := range passage.Statements[slices.Index(passage.Statements, after)+1:] {
			if reads := slices.Contains(later.Reads, name); reads || later.Binds == name {
				return reads
			}
		}
		return false
	}
	passage.Refuses = func(r *pipeline.Region) *pipeline.Refusal {
		_, refusal := r.Engine.(pycode.RegionWriter).Write(r, &regionScope{w: w})
		return refusal
	}
	plain := []string{w.preamble(), strings.Join(linesOf(passage.Statements), "\n")}
	scope, rest := &regionScope{w: w}, passage.Statements
	var body []string
	for _, r := range find(passage) {
		start := slices.Index(rest, r.Statements[0])
		code, _ := r.Engine.(pycode.RegionWriter).Write(r, scope) // Refuses has let it pass
		body = slices.Concat(body, linesOf(rest[:start]), linesOf(r.Earlier), []string{""},
			pycode.RegionLines(r, w.fresh(pycode.RegionFunction(r)), code, indentation),
			mapped(linesOf(r.Statements), indent))
		rest = rest[start+len(r.Statements)+len(r.Earlier):]
	}
	helpers := mapped(scope.helpers, func(h *pycode.Helper) string {
		return strings.ReplaceAll(strings.Join(h.Lines(scope.Helper(h), false), "\n"), "\t", indentation)
	})
	helpers = append(helpers, strings.Join(append(body, linesOf(rest)...), "\n"))
	return laidOut(sections(append([]string{w.preamble()}, helpers...)...), sections(plain...)), nil
}

// laidOut breaks the long lines of the code that a program has beside some other code.
func laidOut(program, other string) string {
	before, err := python.Parse("before.py", []byte(other))
	if err != nil {
		return program
	}
	after, err := python.Parse("after.py", []byte(program))
	if err != nil {
		return program
	}
	if tidy, err := after.Apply(layout.Tidy(before, after, layout.Default)); err == nil {
		return string(tidy)
	}
	return program
}

func linesOf(statements []*pipeline.Statement) (lines []string) {
	for _, s := range statements {
		lines = append(lines, s.Origin.([]string)...)
	}
	return lines
}

// statement writes a step in pandas, and describes that code.
func (w *writer) statement(n *pipeline.Node, comments []string) *pipeline.Statement {
	s := &pipeline.Statement{Steps: []*pipeline.Node{n}, Frames: map[string]*pipeline.Node{}}
	w.at = n
	for _, used := range w.uses(n) {
		name := w.name(used)
		if s.Reads = append(s.Reads, name); isTable(used) && !used.Schema.Series {
			s.Frames[name] = used
		} else if isTable(used) {
			s.Views = append(s.Views, name)
		}
	}
	support := w.support.before(n)
	s.Origin = slices.Concat(comments, support, w.pandasStep(n))
	if s.Binds = w.names[n.ID]; isTable(n) && !n.Schema.Series {
		s.Result = n
	}
	// A step that may set a second variable, or calls a user's function, keeps its place.
	read, reads := n.Op.(*ops.Read)
	_, shows := n.Op.(*ops.Output)
	shows = shows || n.Is(pipeline.JustRows)
	_, calls := n.Op.(*ops.Method)
	s.Plain = s.Binds != "" && !shows && !calls && support == nil && len(n.Funcs()) == 0
	s.Moves = s.Plain && n.Pure() && (!reads || !read.SQL()) && !hasRepairs(n)
	return s
}

func hasRepairs(n *pipeline.Node) bool {
	slot, ok := n.Op.(*ops.Slot)
	return ok && len(slot.Repairs) > 0
}

func isTable(n *pipeline.Node) bool {
	switch n.Op.(type) {
	case *ops.Reduce, *ops.Output, *ops.Sink:
		return false
	}
	return true
}

// regionScope is the pycode.RegionScope of a whole program.
type regionScope struct {
	w       *writer
	helpers []*pycode.Helper
}

func (s *regionScope) Printer(n *pipeline.Node) *pycode.Printer {
	return s.w.printer(n, "None").Printer
}

func (s *regionScope) Reader(n *pipeline.Node) (map[string]*pipeline.Expr, string) {
	read := n.Op.(*ops.Read)
	given, err := reader.NewCall(read.Function, read.Args)
	if err != nil {
		return nil, ""
	}
	return given.Args, s.Printer(n).Print(given.Args[given.Ordered[0]]).Text
}

func (s *regionScope) Helper(helper *pycode.Helper) string {
	s.helpers = pipeline.Union(s.helpers, helper)
	return s.Fresh(helper.Name)
}

func (s *regionScope) Fresh(wish string) string {
	name := wish
	for i := 2; s.w.taken[name] || s.w.support.mentioned[name]; i++ {
		name = wish + "_" + strconv.Itoa(i)
	}
	return name
}

// Argument gives no code, since a plan has no source text.
func (*regionScope) Argument(*pipeline.Node, string) string { return "" }
