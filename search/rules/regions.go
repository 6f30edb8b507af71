package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/search/cost"
	"magicpush/search/demand"
	"magicpush/search/regions"
)

// EngineRegion is a part of a script that runs on another engine.
const EngineRegion Kind = "engine-region"

var regionInfo = &Info{
	Kind: EngineRegion, Short: "Another engine would run these steps faster",
	Full:    "The engine that was asked for gives exactly the tables of these steps, in less time than pandas.",
	Summary: [3]string{"gave", "region", " to another engine"},
	Finding: func(d *Decision) string { return "another engine could run " + Steps(d.Spares) },
	Outcome: func(d *Decision) string { return "now runs on " + d.Engine },
}

// Regions is the rule that offers the regions which pay. It is not among All, since it needs a settled plan.
func Regions(request regions.Request) Rule {
	return Rule{Reports: []*Info{regionInfo}, Propose: func(a *Analysis) {
		regions.Find(regions.Search{
			Request: request, Plan: a.Plan, Estimate: cost.Of(a.Plan, request.Size), Required: a.Required,
			Rounds: slices.Contains(a.Allow, pipeline.Rounding),
			Stays:  func(n *pipeline.Node) bool { return a.context.Fixed(n) || a.Skips(EngineRegion, n) },
			Stop: func(refusal pipeline.Refusal) {
				a.Stop(EngineRegion, demand.Stop{Node: refusal.At, At: refusal.At, Why: refusal.Why})
			},
			Offer: func(r *pipeline.Region) bool {
				// A step that only looks at a key set is no line of the user's.
				first := slices.IndexFunc(r.Steps, func(n *pipeline.Node) bool { return !n.Is(pipeline.ListsValues) })
				decision := &Decision{Kind: EngineRegion, Node: r.Steps[max(first, 0)], Spares: slices.Clone(r.Steps)}
				decision.Engine = r.Engine.Name()
				return a.Offer(Change{Decisions: []*Decision{decision}, Region: r})
			},
		})
	}}
}

// WhyNoRegion sums up the stops of a search that has made no region.
func WhyNoRegion(engine pipeline.Engine, stops []Block) string {
	text := "nothing runs on " + engine.Name()
	if i := slices.IndexFunc(stops, func(stop Block) bool { return stop.Why == regions.TooSmall }); i >= 0 {
		return text + ": " + regions.TooSmall
	}
	for _, stop := range stops {
		if stop.At != nil && !IsReader(stop.At) || len(stops) == 1 {
			return text + ": " + stop.Why
		}
	}
	if len(stops) > 0 {
		return text + ": " + stops[len(stops)-1].Why
	}
	return text + ": no statement has a step that it takes"
}
