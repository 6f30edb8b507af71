package ops

import (
	"slices"

	"magicpush/pipeline"
)

// resultHazards are those of the dtype that pandas infers from what a function gives for all groups.
func (a *Aggregate) resultHazards(
	n *pipeline.Node, output pipeline.Aggregation, seen pipeline.Seen, why string,
) []pipeline.Hazard {
	pyTypes, outcomes := output.Value.PyTypes, output.Func.Outcomes
	drift := pipeline.ResultDrift(pyTypes)
	if output.Value != output.Func.Result || outcomes == nil && pyTypes.Kind() != pipeline.Text {
		return pipeline.DtypeHazard(seen, drift, why, nil)
	}
	var hazards []pipeline.Hazard
	ofNulls := drift &^ pipeline.UseDigits
	if drift&pipeline.UseDigits != 0 {
		hazards = pipeline.DtypeHazard(seen, pipeline.UseDtype, why, nil)
		hazards = append(hazards, digitHazards(n, output, seen, why)...)
		ofNulls &^= pipeline.UseDtype
	}
	// Nones alone are objects, which compare as missing numbers do. agg may cast them to the dtype of another input.
	if outcomes != nil && (a.Method == "apply" || n.In().Type(output.Input).Kind.Numeric()) {
		ofNulls &^= pipeline.UseClass
	}
	for _, hazard := range pipeline.DtypeHazard(seen, ofNulls, "if no group gives a value, the result has another dtype", nil) {
		hazard.OfNoValue = true
		hazards = append(hazards, hazard)
	}
	return hazards
}

// digitHazards covers ints, which turn into floats if any other group gives a float or nothing.
func digitHazards(n *pipeline.Node, output pipeline.Aggregation, seen pipeline.Seen, why string) []pipeline.Hazard {
	outcomes := output.Func.Outcomes
	var hazards []pipeline.Hazard
	if pipeline.ResultDrift(outcomes.Others)&pipeline.UseDigits != 0 {
		// A guard helps where floats are likely. A column that is not a guess holds ints, until one is missing.
		unlikely := func(name pipeline.Name) bool { return !n.In().Type(name).Guessed }
		if outcomes.Columns == nil || slices.ContainsFunc(outcomes.Columns, unlikely) {
			return pipeline.DtypeHazard(seen, pipeline.UseDigits, why, nil)
		}
		guard := &pipeline.Repair{Kind: pipeline.CheckKinds, Asks: pipeline.OfFloats, Exprs: pipeline.Cols(outcomes.Columns)}
		hazards = pipeline.DtypeHazard(seen, pipeline.UseDigits, why, guard)
	}
	// A group that gives none of the constants has the column's widest type itself.
	var tests []*pipeline.Expr
	for _, constant := range outcomes.Ints {
		tests = append(tests, pipeline.Fn("!=", pipeline.Col(output.Name), constant))
	}
	for _, hazard := range pipeline.DtypeHazard(seen, pipeline.UseDigits, why, nil) {
		if hazard.Unless = pipeline.And(tests...); tests != nil {
			hazards = append(hazards, hazard)
		}
	}
	return hazards
}
