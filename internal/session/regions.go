package session

import (
	"cmp"

	"magicpush/frontend/catalog"
	"magicpush/frontend/polars"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search"
	"magicpush/search/regions"
	"magicpush/search/rules"
	"magicpush/smt"
)

// RegionRequest is the engine that the options ask for, or else byDefault, if that is not pandas.
func (o Options) RegionRequest(byDefault string) (regions.Request, bool) {
	request := regions.Request{Engine: polars.Engine{}, All: o.AllRegions, Size: func(n *pipeline.Node) float64 {
		if read, ok := n.Op.(*ops.Read); ok && read.Described != nil {
			return float64(read.Described.(*catalog.Table).Rows)
		}
		return 0
	}}
	return request, cmp.Or(o.Engine, byDefault) == request.Engine.Name() && o.makesRegions()
}

func (o Options) makesRegions() bool { return !o.onlyPandas && !o.onlyPushdown && !o.onlyMends }

// RegionRequest is the engine that the flags or magicpush.yaml ask for, if that is not pandas.
func (s *Script) RegionRequest() (regions.Request, bool) {
	request, wanted := s.options.RegionRequest(s.Config.Engine)
	if s.options.OwnEngine != nil {
		request.Engine, wanted = s.options.OwnEngine(s), s.options.makesRegions()
	}
	return request, wanted
}

func (o *Outcome) takesRegions() bool {
	if o == nil {
		return false
	}
	_, wanted := o.Script.RegionRequest()
	return wanted
}

// withRegions follows a round that has changed nothing. If no region is made, the original script gets a note.
func (s *Script) withRegions(settled *Round, original *Script, solver *smt.Solver) (*Round, error) {
	request, wanted := s.RegionRequest()
	if !wanted || len(s.Analysis.Plan.Nodes) == 0 {
		return settled, nil
	}
	round := s.unchanged()
	request.Passages = s.Analysis.Passages
	err := s.Shielded(func() error {
		round.Result = search.Regions(s.Analysis.Plan, request, s.SearchOptions())
		round.Edits, _ = s.Analysis.Edits(round.Result.Plan) // with a refusal there are none
		if err := s.apply(round); err != nil {
			return err
		}
		return s.withProvedMarks(round, solver)
	})
	if err != nil || len(round.Edits) > 0 {
		return round, err
	}
	if !s.Analysis.HasRegions {
		original.note(rules.WhyNoRegion(request.Engine, round.Result.Stops))
	}
	return settled, nil
}
