package pandas

import (
	"magicpush/frontend/pandas/spots"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
)

func init() {
	for _, helper := range append([]*pycode.Helper{pycode.PerDistinctRow, pycode.PerPeriod}, pycode.PerDistinct[1:]...) {
		helperCalls[helper] = func(an *analyzer, c *interp.Call) interp.Value { return an.spots.CallHelper(helper, c) }
	}
}

// watchSpots starts the search for spots. A plan that stands by itself has no source, and so none.
func (an *analyzer) watchSpots() func(*python.Call, interp.Value, *interp.Call, func() interp.Value) interp.Value {
	if an.spots = (spots.Finder{Tracker: an.Tracker, Probe: an.probeFunction}); an.CopiesConstants {
		return nil
	}
	return an.spots.Watch
}

// probeFunction runs the function of an apply that is not modelled, on a single value of unknown type.
func (an *analyzer) probeFunction(function interp.Value, rest *interp.Call) (*pipeline.Func, interp.Value) {
	extra := an.extraArguments(rest.Without("na_action"))
	if extra == nil || len(rest.Positional) > 0 {
		return nil, nil
	}
	f, result := an.cellFunction(function, extra, pipeline.Type{})
	an.keepBodies(f)
	return f, result
}

// Checkpoint also takes back the spots.
func (an *analyzer) Checkpoint() (restore func()) {
	steps, found := an.Tracker.Checkpoint(), an.spots.Checkpoint()
	return func() { steps(); found() }
}

// Freeze also leaves the spots alone.
func (an *analyzer) Freeze(firstStep int) {
	an.Tracker.Freeze(firstStep)
	an.spots.Freeze(firstStep)
}
