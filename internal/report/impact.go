package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/cost"
	"magicpush/search/rules"
)

// Impact says whether a finding is worth a person's attention.
type Impact string

// The impacts.
const (
	High Impact = "high"
	Low  Impact = "low"
	// Advice is a slow step that cannot be rewritten. It never fails a run.
	Advice Impact = "advice"
)

// A fix is of high impact if it saves both highShare and highSeconds, or else longSeconds.
// Where the size of the data is not known, it must save blindShare.
const (
	highShare   = 0.1
	highSeconds = 0.2
	longSeconds = 5
	blindShare  = 0.2
)

// Estimate is the time that a fix saves, or that the step of a piece of advice takes.
type Estimate struct {
	Impact Impact `json:"impact"`
	// Share is a part of the script's time, from 0 to 1.
	Share float64 `json:"share"`
	// Seconds is nil unless the size of the data is known.
	Seconds *float64 `json:"seconds"`
	// Steps are where that time is spent, the slowest first.
	Steps []Line `json:"steps"`

	// time is in seconds, with a nominal size for data that is not seen.
	time float64
}

// Line is a line of a script or of a notebook's cell.
type Line struct {
	Path string `json:"path"`
	Cell int    `json:"cell,omitempty"`
	Line int    `json:"line"`
}

// Worth puts the estimate in words. It is empty for a finding that is not about time.
func (e Estimate) Worth() string {
	if len(e.Steps) == 0 {
		return ""
	}
	verb, share := "saves", fmt.Sprintf("about %.0f%%", 100*e.Share)
	if e.Impact == Advice {
		verb = "takes"
	}
	if e.Share < 0.01 {
		share = "under 1%"
	}
	switch text := verb + " " + share + " of the script's time"; {
	case e.Seconds == nil:
		return text
	case *e.Seconds < 0.01:
		return text + ", under 0.01 s on this data"
	default:
		return text + ", or " + strconv.FormatFloat(*e.Seconds, 'f', -1, 64) + " s on this data"
	}
}

// ByImpact puts the findings that matter most first.
func ByImpact(a, b Diagnostic) int {
	order := []Impact{High, Low, Advice}
	return cmp.Or(slices.Index(order, a.Impact)-slices.Index(order, b.Impact),
		min(len(a.Steps), 1)-min(len(b.Steps), 1), cmp.Compare(b.time, a.time)) // a wrong result before any time
}

// Scale weighs the findings of one script.
type Scale struct {
	*cost.Forecast
	script       *session.Script
	hasSmallData func() bool
}

// NewScale looks up the sizes of the script's data.
func NewScale(script *session.Script) *Scale {
	return &Scale{cost.NewForecast(script.Analysis.Plan, script.RowsOf), script,
		sync.OnceValue(script.HasOnlySmallData)}
}

// The part of a step's time that a change saves, where nothing more is known.
const (
	usualSaving = 0.6
	// A CSV reader still splits every line into its fields.
	savingOfText = 0.6
	// unknownColumns is the part of a source's columns that is taken to be unused.
	unknownColumns = 0.3
)

var savings = map[rules.Kind]float64{
	rules.DeadColumn: 1, rules.LateLimit: 1, rules.ColumnFunction: 0.95, rules.GroupBuiltin: 0.95,
	rules.GroupParts: 0.8,
	rules.RowApply:   0.8, rules.Iterrows: 0.9, rules.IndexLoop: 0.9, rules.SeriesOfCell: 0.95, rules.RepeatedValues: 0.7,
	rules.LookupPerRow: 0.7, rules.ConcatInLoop: 0.9, rules.EarlyCount: 0.4,
}

func ofWrongResult() Estimate { return Estimate{Impact: High, Steps: []Line{}} }

// Of estimates what a change saves.
func (s *Scale) Of(d *rules.Decision) Estimate {
	if d.Kind.IsStale() {
		return ofWrongResult()
	}
	part := cmp.Or(savings[d.Kind], usualSaving)
	steps := slices.Concat(d.Spares, slices.DeleteFunc(slices.Clone(d.Places), func(n *pipeline.Node) bool {
		return !rules.IsReader(n)
	}))
	if len(steps) == 0 {
		steps = []*pipeline.Node{d.Node}
	}
	original := cmp.Or(s.Step(d.Node), d.Node)
	switch filter, isFilter := original.Op.(*ops.Filter); {
	case isFilter && (d.Kind == rules.LateFilter || d.Kind == rules.ReaderFilter):
		part = 1 - cost.Kept(filter.Mask())
	case d.Kind == rules.UnreadRows:
		part = 1 - cost.Kept(d.Rows)
	case d.Kind == rules.UnusedColumns || d.Kind == rules.SpentColumns:
		if part = unknownColumns; d.Total > 0 {
			part = float64(d.Dropped) / float64(d.Total)
		}
		if read, ok := original.Op.(*ops.Read); ok && read.ChecksLines {
			part *= savingOfText
		}
	case d.Kind == rules.GroupBuiltin && s.Seconds(d.Node) > 0:
		part *= s.OfGroupFunctions(original, func(f ops.GroupFunction) bool {
			return f.Builtin != ""
		}) / s.Seconds(d.Node)
	}
	e := s.estimate(steps, part)
	_, blind := s.Size(steps[0])
	// Without its columns, it is a guess that a reader has any to leave out.
	blind = blind && (d.Kind != rules.UnusedColumns || d.Total > 0)
	if e.Impact = Low; blind && e.Share >= blindShare && !s.hasSmallData() ||
		e.Seconds != nil && (e.time >= longSeconds || e.time >= highSeconds && e.Share >= highShare) {
		e.Impact = High
	}
	return e
}

// OfAdvice estimates what a step that stays takes.
func (s *Scale) OfAdvice(advice rules.Advice) Estimate {
	e := s.OfSteps(advice.Node)
	e.Impact = Advice
	return e
}

// OfSteps estimates what some steps take.
func (s *Scale) OfSteps(steps ...*pipeline.Node) Estimate { return s.estimate(steps, 1) }

func (s *Scale) estimate(steps []*pipeline.Node, part float64) (e Estimate) {
	steps = slices.SortedFunc(slices.Values(steps), func(a, b *pipeline.Node) int {
		return cmp.Or(cmp.Compare(s.Seconds(b), s.Seconds(a)), a.ID-b.ID)
	})
	sized := true
	for _, n := range slices.CompactFunc(steps, func(a, b *pipeline.Node) bool { return a.ID == b.ID }) {
		known, _ := s.Size(n)
		e.time, sized = e.time+part*s.Seconds(n), sized && known
		e.Steps = pipeline.Union(e.Steps, Line{cmp.Or(session.Relative(n.Pos.File), s.script.Path), n.Pos.Cell,
			n.Pos.Line})
	}
	if e.time = min(e.time, part*s.Total); e.time > 0 {
		e.Share = rounded(min(1, e.time/s.Total))
	}
	if sized {
		e.Seconds = new(rounded(e.time))
	}
	return e
}

// rounded keeps two digits, which is more than an estimate deserves.
func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(math.Round(x*1e6)/1e6, 'g', 2, 64), 64) // it has just been formatted
	return x
}
