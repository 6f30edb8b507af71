package tables

import (
	"slices"

	"magicpush/frontend/python/frameworks"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// This file hands tables to the frameworks that see all of them but their labels.

const (
	learnerName = "scikit-learn"
	// matrixName names what a transformer gives. It holds the tables whose labels it may have.
	matrixName = "a matrix from scikit-learn"
)

func allButLabels() pipeline.Required {
	required := Everything()
	required.Labels = pipeline.Seen{}
	return required
}

// isPlain reports whether a value is surely a frame or a Series.
func (tr *Tracker) isPlain(v interp.Value) bool {
	t, ok := v.(*Table)
	return ok && t.State.Value != nil && t.Pending == nil && !t.Optional && tr.RefreshView(t).Kind <= Series
}

// showRows is Reveal for code that reads no labels.
func (tr *Tracker) showRows(v interp.Value, by string) {
	if matrix, ok := v.(*interp.Unknown); ok && matrix.Name == matrixName {
		for _, held := range matrix.Holds {
			tr.showRows(held, by)
		}
	} else if tr.isPlain(v) {
		whole := tr.Materialize(tr.ConsumeView(v.(*Table)))
		tr.Add(&ops.Output{Name: by, Reads: []pipeline.Required{allButLabels()}}, whole)
		tr.Py.Gap(by + " is not part of a plan")
	} else {
		tr.Py.Reveal(v, by)
	}
}

// Receive stores the result of a dbt model.
func (tr *Tracker) Receive(f *interp.Function, result interp.Value) bool {
	stored := frameworks.IsStoredByDbt(f) && tr.isPlain(result) && tr.RefreshView(result.(*Table)).Kind == Frame
	if stored {
		tr.showRows(result, "dbt")
	}
	return stored
}

// CallLearner makes a call of scikit-learn that reads no labels, or returns nil.
func (tr *Tracker) CallLearner(callee interp.Value, c *interp.Call) interp.Value {
	learner := frameworks.LearnerOf(callee, c)
	if learner == 0 || learner == frameworks.Makes && !tr.Py.PlainArguments(c) ||
		slices.ContainsFunc(c.Values(), interp.IsCallable) {
		return nil
	}
	if learner == frameworks.Splits {
		return tr.splitRows(c)
	}
	result := &interp.Unknown{Tame: true, Name: "a result of " + learnerName}
	for _, v := range c.Values() {
		tr.showRows(v, learnerName)
	}
	switch learner {
	case frameworks.Makes, frameworks.Fits:
		result.Name = frameworks.Estimator
	case frameworks.Transforms:
		result.Name, result.Holds = matrixName, c.Values()
	}
	tr.Py.RunUnknown(learnerName)
	return result
}

// splitRows is train_test_split of tables, whose parts keep their labels, or nil.
func (tr *Tracker) splitRows(c *interp.Call) interp.Value {
	if len(c.Positional) == 0 ||
		slices.ContainsFunc(c.Positional, func(arg interp.Argument) bool { return !tr.isPlain(arg.Value) }) {
		return nil
	}
	for _, option := range c.Keywords {
		tr.showRows(option.Value, learnerName)
	}
	var parts []interp.Value
	for _, arg := range c.Positional {
		whole := tr.Materialize(tr.ConsumeView(arg.Value.(*Table)))
		for range 2 {
			step := &ops.Method{Name: "train_test_split", Reads: []pipeline.Required{allButLabels()}, Passes: true}
			parts = append(parts, tr.NewTable(ViewOf(tr.Add(step, whole))))
		}
	}
	tr.Py.RunUnknown(learnerName)
	return tr.Py.NewList("list", parts...)
}
