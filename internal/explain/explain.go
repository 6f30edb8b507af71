// Package explain says, for every filter, reader and costly step of a script, what changed or what blocks it.
//
// What it says of an --allow option it learns by searching again with that option.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/words"
	"magicpush/internal/console"
	"magicpush/internal/counterexample"
	"magicpush/internal/report"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search"
	"magicpush/search/cost"
	"magicpush/search/rules"
	"magicpush/smt"
)

// Explanation is all that the formats show.
type Explanation struct {
	// Version changes when a field is removed or changes its meaning.
	Version int    `json:"version"`
	Path    string `json:"path"`
	Summary string `json:"summary"`
	// Rounds counts the searches that changed the script. Every line number is one of the original.
	Rounds int    `json:"rounds"`
	Items  []Item `json:"items"`
	// Plans are those of the first round, and Later those of the others.
	Plans
	Later []Plans `json:"later_rounds,omitempty"`
	Diff  string  `json:"diff"`
	// Unfolded has text and HTML show every step of a plan.
	Unfolded bool `json:"-"`
}

// Item is a filter, a reader, or another step that is costly or has changed.
type Item struct {
	report.Location
	Subject string   `json:"subject"`
	Excerpt string   `json:"excerpt"`
	Changes []Change `json:"changes"`
	Blocks  []Block  `json:"blocks"`
	// Remedies are what the user could do to let it go further.
	Remedies []Remedy `json:"remedies"`

	// InModule is set for a step that stands at a call, because its code is in another of the project's files.
	InModule bool `json:"-"`

	// node is nil for code that no step of the plan stands for.
	node *pipeline.Node
	// addedIn is the round that wrote its code, or 0.
	addedIn int
}

// Change is what was done about an item.
type Change struct {
	Code   rules.Kind    `json:"code"`
	Impact report.Impact `json:"impact"`
	Text   string        `json:"text"`
	Round  int           `json:"round"`
	// Invariant is what the proof of a fold rests on.
	Invariant []string `json:"invariant,omitempty"`
}

// Block is why an item stays, or goes no further.
type Block struct {
	Text string `json:"text"`
	// At is the step that blocks, and SeenBy the one that would see a difference.
	At             *report.Location        `json:"at,omitempty"`
	SeenBy         *report.Location        `json:"seen_by,omitempty"`
	Property       pipeline.Property       `json:"property,omitempty"`
	Counterexample *counterexample.Example `json:"counterexample,omitempty"`

	test *pipeline.Expr
}

// Remedy is a way to lift a block.
type Remedy struct {
	// Allow is the argument of --allow, if that is the way.
	Allow []string `json:"allow,omitempty"`
	Text  string   `json:"text"`
}

// Formats writes an explanation in each format.
var Formats = map[string]func(*Explanation, *console.Console){
	"text": (*Explanation).writeText, "html": (*Explanation).writeHTML, "dot": (*Explanation).writeDOT,
	"json": func(e *Explanation, out *console.Console) { report.WriteJSON(out, e) },
}

// Explain describes a finished rewrite. It gives the steps of later rounds their places in the original.
func Explain(outcome *session.Outcome, solver *smt.Solver) (*Explanation, error) {
	return explain(outcome, func(x *explainer) error { return x.addAllowances(solver) })
}

// WithoutAllowances is Explain without the searches that find what --allow would do.
func WithoutAllowances(outcome *session.Outcome) (*Explanation, error) {
	return explain(outcome, func(*explainer) error { return nil })
}

func explain(outcome *session.Outcome, addHints func(*explainer) error) (*Explanation, error) {
	script := outcome.Script
	e := &Explanation{Version: 1, Path: script.Path, Summary: outcome.Summary(), Diff: outcome.TextDiff()}
	if outcome.Changed() {
		e.Rounds = len(outcome.Rounds)
	}
	err := script.Shielded(func() error {
		x := &explainer{Script: script}
		for i := range outcome.Rounds {
			r := newRound(outcome.Rounds, i)
			if x.rounds = append(x.rounds, r); i == 0 {
				e.Plans = r.plans()
			} else {
				e.Later = append(e.Later, r.plans())
			}
			x.addRound(r)
		}
		if err := addHints(x); err != nil {
			return err
		}
		x.addUnfollowed()
		for _, doubt := range script.Doubts() {
			x.newItem(doubt.Pos, "mark").why(doubt.Text)
		}
		e.Items = x.finish()
		return nil
	})
	return e, err
}

// The subjects of which every place has an item. Other steps have one for each line.
const (
	filter = "filter"
	reader = "reader"
)

// merge has an item beside that of the other steps of its line.
const merge = "merge"

func isMerge(subject string) bool { return subject == merge || strings.HasSuffix(subject, " "+merge) }

func isFilter(n *pipeline.Node) bool { return n.Is(pipeline.Filters) && !n.Is(pipeline.HoldsFilter) }

func subjectOf(n *pipeline.Node) string {
	switch call := ops.GroupCallOf(n); {
	case cost.Loads(n):
		return reader
	case isFilter(n), uncertainMask(n) != nil:
		return filter
	case n.Is(pipeline.HoldsFilter):
		return "place for a filter"
	case call != nil:
		return "groupby." + call.Method
	}
	if _, computes := n.Op.(*ops.Compute); computes && len(n.Funcs()) == 0 {
		return "computed column"
	}
	return strings.TrimPrefix(rules.Title(n), "pandas.")
}

// samePlace is true of the steps that one piece of code gives each time that it runs.
func samePlace(a, b *pipeline.Node) bool { return a.Pos == b.Pos && subjectOf(a) == subjectOf(b) }

// key tells items apart.
type key struct {
	at      pipeline.Position
	subject string
}

func keyOf(at pipeline.Position, subject string) key {
	if isMerge(subject) {
		at.Col, subject = 0, merge
	} else if isLoop(subject) {
		at.Col, subject = 0, rowLoop
	} else if subject != filter && subject != reader {
		at.Col, subject = 0, ""
	}
	return key{at, subject}
}

func keyOfStep(n *pipeline.Node) key { return keyOf(n.Pos, subjectOf(n)) }

// explainer gathers the items of one script.
type explainer struct {
	*session.Script
	rounds []*round
	items  []*Item
	byKey  map[key]*Item
}

// item finds or makes the item of a place in the original.
func (x *explainer) item(at pipeline.Position, subject string) *Item {
	if x.byKey == nil {
		x.byKey = map[key]*Item{}
	}
	if x.byKey[keyOf(at, subject)] == nil {
		x.byKey[keyOf(at, subject)] = x.newItem(at, subject)
	}
	return x.byKey[keyOf(at, subject)]
}

func (x *explainer) newItem(at pipeline.Position, subject string) *Item {
	item := &Item{Subject: subject, Changes: []Change{}, Blocks: []Block{}, Remedies: []Remedy{}}
	item.Location, item.Excerpt = report.Locate(x.Doc, at)
	x.items = append(x.items, item)
	return item
}

func (x *explainer) itemOf(n *pipeline.Node) *Item {
	item := x.item(n.Pos, subjectOf(n))
	item.node = cmp.Or(item.node, n)
	return item
}

// addRound adds what one search has changed. Its reasons replace the earlier ones of what it has taken further.
func (x *explainer) addRound(r *round) {
	items := map[key]*Item{}
	if r.number == 1 {
		for _, n := range slices.Concat(r.original.Spots, r.original.Nodes) {
			if x.makerOf(n).Pos.Line != n.Pos.Line {
				n = x.makerOf(n)
			}
			if subject := subjectOf(n); n.Pos.File == "" && (subject == filter || subject == reader || r.isCostly(n)) {
				items[keyOfStep(n)] = x.itemOf(n)
			}
		}
	}
	for _, group := range session.Distinct(r.Decisions) {
		d := report.Merge(group)
		if d.Kind == rules.StaleFilter && r.number == 1 {
			d.Node = new(*d.Node)
			d.Node.Pos = x.StepOfMark(d.Node.Pos)
		}
		item := items[keyOfStep(d.Node)]
		if item == nil {
			item = x.continued(r, d.Node)
			items[keyOfStep(d.Node)] = item
		}
		item.change(Change{Code: d.Kind, Impact: r.scale.Of(d).Impact, Text: d.Kind.Info().Outcome(d), Round: r.number,
			Invariant: d.Invariant})
		x.addSpared(r, d)
	}
	for _, stop := range r.Stops {
		if item := items[keyOfStep(stop.Node)]; item != nil && !reachesSource(stop) {
			x.addStop(r, item, stop)
		}
	}
}

// continued is the item of a step that a round has changed, without the reasons that this outdates.
func (x *explainer) continued(r *round, n *pipeline.Node) *Item {
	added, isAdded := r.added[n]
	if !isAdded {
		item := x.itemOf(n)
		if item.Subject == reader || item.Subject == filter {
			item.Blocks = []Block{}
		}
		return item
	}
	// An added filter carries on for the one whose tests it repeats.
	tests := testsOf(n)
	repeats := func(test string) bool { return slices.Contains(tests, test) }
	for _, item := range x.items {
		if item.Subject == filter && len(item.Changes) > 0 && slices.ContainsFunc(testsOf(item.node), repeats) {
			item.Blocks = slices.DeleteFunc(item.Blocks, func(b Block) bool {
				return b.test != nil && repeats(maskText(b.test))
			})
			return item
		}
	}
	item := x.newItem(n.Pos, subjectOf(n))
	item.node, item.Excerpt, item.addedIn = n, added.line, added.round
	return item
}

func testsOf(n *pipeline.Node) (texts []string) {
	if isFilter(n) {
		for _, test := range pipeline.Conjuncts(pipeline.And(n.Op.Exprs()...)) {
			texts = append(texts, maskText(test))
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == unwritten })
}

func (item *Item) change(change Change) {
	if !slices.ContainsFunc(item.Changes, func(c Change) bool {
		return c.Code == change.Code && c.Text == change.Text
	}) {
		item.Changes = append(item.Changes, change)
	}
}

func (item *Item) has(code rules.Kind) bool {
	return slices.ContainsFunc(item.Changes, func(c Change) bool { return c.Code == code })
}

func (item *Item) why(text string) {
	if !slices.ContainsFunc(item.Blocks, func(other Block) bool { return other.Text == text }) {
		item.Blocks = append(item.Blocks, Block{Text: text})
	}
}

func (item *Item) remedy(text string) {
	if !slices.ContainsFunc(item.Remedies, func(other Remedy) bool { return other.Text == text }) {
		item.Remedies = append(item.Remedies, Remedy{Text: text})
	}
}

// addAllowances says what --allow would do for each filter and reader that something still blocks.
func (x *explainer) addAllowances(solver *smt.Solver) error {
	w := &whatIf{script: x.Script, solver: solver, results: map[string]*search.Result{"": x.rounds[0].Result}}
	for _, item := range x.items {
		laterChanged := slices.ContainsFunc(item.Changes, func(c Change) bool { return c.Round > 1 })
		if item.Subject != filter && item.Subject != reader || laterChanged && len(item.Blocks) == 0 {
			continue
		}
		allowing, err := w.remedies(item.node)
		if err != nil {
			return err
		}
		item.Remedies = append(allowing, item.Remedies...)
	}
	return nil
}

// finish leaves no item without a change or a reason, and puts them in the order of the file.
func (x *explainer) finish() []Item {
	for _, advice := range x.rounds[0].Advice {
		if advice.Node.Pos.File == "" {
			x.itemOf(advice.Node).why(advice.Message())
		}
	}
	for _, item := range x.items {
		if item.node != nil && item.Subject == reader {
			x.describeData(item)
		}
		if item.node != nil && len(item.Changes)+len(item.Blocks) == 0 && (item.Subject == filter ||
			item.Subject == reader) {
			item.why(x.stillness(item.node))
		}
	}
	items := []Item{}
	for _, item := range x.items {
		if item.node != nil && item.Subject != filter && item.Subject != reader && len(item.Changes) == 0 {
			x.explainCostly(item)
		}
		if item.node != nil {
			x.pointToModule(item)
		}
		items = append(items, *item)
	}
	slices.SortStableFunc(items, func(a, b Item) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Cell-b.Cell, a.Line-b.Line, a.Column-b.Column)
	})
	return items
}

// Heading is the item's place and what it is.
func (item Item) Heading() string {
	where := pipeline.Position{Cell: item.Cell, Line: item.Line}.Where()
	subject := item.Subject
	if article, _, _ := strings.Cut(subject, " "); subject != filter && subject != reader && !words.In(article,
		"a an the") {
		subject = "the " + strings.TrimPrefix(subject, "@") // a name in code keeps its case
	}
	subject = strings.ToUpper(subject[:1]) + subject[1:]
	if item.node != nil {
		if item.node.Pos.File != "" {
			where = item.node.Pos.Where()
		}
		if read, ok := item.node.Op.(*ops.Read); ok && hasPath(read) {
			subject += " of " + shortened(session.Relative(read.Path), maxDetail)
		}
	}
	if item.addedIn > 0 {
		return fmt.Sprintf("%s that round %d adds at %s", subject, item.addedIn, where)
	}
	return subject + " on " + where
}

// Label is the code of a change, with its round if that is not the first.
func (c Change) Label() string {
	if c.Round > 1 {
		return fmt.Sprintf("%s (round %d)", c.Code, c.Round)
	}
	return string(c.Code)
}
