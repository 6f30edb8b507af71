package explain

import (
	"fmt"
	"slices"

	"magicpush/pipeline"
)

// Plans is a script's plan before and after one round.
type Plans struct {
	Before []Step `json:"before"`
	After  []Step `json:"after"`
}

// ShownPlans is what people see of one round. It has no After if nothing has changed, and in later rounds no Before.
type ShownPlans struct {
	Title string
	Plans
}

// minFolded is the shortest run of steps that is folded.
const minFolded = 3

// Shown lists the plans for reading, with the steps folded that lie away from every change, filter and reader.
func (e *Explanation) Shown() (shown []ShownPlans) {
	for i, plans := range append([]Plans{e.Plans}, e.Later...) {
		near := map[int]bool{}
		for row, step := range plans.After {
			if step.Status != "" {
				for _, other := range plans.After[max(0, row-1):min(row+2, len(plans.After))] {
					near[other.ID] = true
				}
			}
		}
		stays := func(step Step) bool { return e.Unfolded || near[step.ID] || step.landmark && i == 0 }
		switch before, after := folded(plans.Before, stays), folded(plans.After, stays); {
		case i == 0 && len(near) == 0:
			shown = append(shown, ShownPlans{"Plan", Plans{Before: before}})
		case i == 0:
			shown = append(shown, ShownPlans{"Plan", Plans{before, after}})
		case len(near) > 0:
			shown = append(shown, ShownPlans{fmt.Sprint("Plan after round ", i+1), Plans{After: after}})
		}
	}
	return shown
}

// folded puts one step in the place of each long run of those that need not stay.
func folded(steps []Step, stays func(Step) bool) (shown []Step) {
	shownAs := map[int]int{}
	for len(steps) > 0 {
		length := slices.IndexFunc(steps, stays)
		if length < 0 {
			length = len(steps)
		}
		step := steps[0]
		if length < minFolded {
			length = 1
		} else {
			step = Step{ID: step.ID, Folded: length, Title: fmt.Sprintf("… %d unchanged steps", length)}
		}
		step.Inputs = nil
		for _, part := range steps[:length] {
			shownAs[part.ID] = step.ID
			for _, input := range part.Inputs {
				if shownAs[input] != step.ID {
					step.Inputs = pipeline.Union(step.Inputs, shownAs[input])
				}
			}
		}
		shown, steps = append(shown, step), steps[length:]
	}
	return shown
}
