package ops

import (
	"magicpush/pipeline"
)

// levelOf is a column's cell as a level of labels, which has one kind of null.
func levelOf(name pipeline.Name, in *pipeline.Schema) *pipeline.Expr {
	if in.Type(name).MayHoldNone() {
		return pipeline.Fn("cast", pipeline.Col(name))
	}
	return pipeline.Col(name)
}

// inferredLevels are the hazards of making labels of columns that may hold objects of several kinds, or two zeros.
func inferredLevels(names []pipeline.Name, in *pipeline.Schema, seen pipeline.Seen) (hazards []pipeline.Hazard) {
	for _, name := range names {
		switch t := in.Type(name); {
		case t.Kind == pipeline.Unknown && !t.Plain && t.Logic != pipeline.NaNLogic:
			guard := pipeline.Guard(pipeline.NullTests("notna", names)...)
			for _, repair := range []*pipeline.Repair{pipeline.TypeCheck(pipeline.Col(name), true), guard} {
				hazards = append(hazards, pipeline.DtypeHazard(seen, pipeline.UseRepresentation,
					"pandas infers the dtype of the labels from their values", repair)...)
			}
		case t.Rounded && t.Kind != pipeline.Int:
			hazards = append(hazards, pipeline.DtypeHazard(seen, pipeline.UseDigits, "of 0.0 and -0.0, the first stands for both", pipeline.Witness(pipeline.Col(name)))...)
		}
	}
	return hazards
}

// nestedLabels is the hazard of making plain labels a level. In pandas 2, None turns into NaN only for some sets of labels.
func nestedLabels(labels []*pipeline.Column, seen pipeline.Seen) []pipeline.Hazard {
	if len(labels) != 1 || !labels[0].Type.MayHoldNone() {
		return nil
	}
	return pipeline.DtypeHazard(seen, pipeline.UseForm, "the other labels decide whether a missing one is None or NaN", nil)
}
