package frameworks

import (
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
)

// This file lists the code that takes a table's rows by their places, and never reads their labels.

// IsStoredByDbt reports whether a function is a dbt model whose adapter stores the result without its labels, as
// those for DuckDB, Snowflake and Spark do. BigQuery DataFrames may keep them. It shares to_pandas with Snowflake.
func IsStoredByDbt(f *interp.Function) bool {
	definition, ok := f.Node.(*python.FunctionDef)
	if !ok || f.Decorated || f.Name != "model" {
		return false
	}
	doc, params := f.Scope.Doc, f.ParameterNames()
	code := doc.Slice(definition.Span)
	mayBeBigQuery := doc.Mentions("bigframes") || doc.Mentions("to_pandas") && !doc.Mentions("snowflake")
	return len(params) == 2 && params[0] == "dbt" && params[1] == "session" && !mayBeBigQuery &&
		(strings.Contains(code, "dbt.ref(") || strings.Contains(code, "dbt.source("))
}

// Learner is what a callee of scikit-learn does with the tables that it is given.
type Learner uint8

// The learners. Zero is any other callee.
const (
	// Makes gives a new estimator, and Fits the one that it is a method of.
	Makes Learner = iota + 1
	Fits
	// Scores gives new numbers.
	Scores
	// Transforms gives a matrix, which an option can turn into a frame with the labels of the argument.
	Transforms
	// Splits gives two sets of rows of each table.
	Splits
)

// Estimator names the objects that Makes and Fits give.
const Estimator = "a scikit-learn estimator"

var (
	// learners turn their arguments into arrays first, and keep no view of them.
	learners = words.Table(map[Learner]string{
		Makes: `StandardScaler MinMaxScaler RobustScaler LogisticRegression LinearRegression Ridge Lasso KMeans
			DecisionTreeClassifier DecisionTreeRegressor RandomForestClassifier RandomForestRegressor
			GradientBoostingClassifier GradientBoostingRegressor`,
		Scores: `roc_auc_score accuracy_score f1_score precision_score recall_score log_loss confusion_matrix
			classification_report mean_squared_error mean_absolute_error r2_score`,
		Splits: "train_test_split",
	})
	estimatorMethods = words.Table(map[Learner]string{
		Fits: "fit", Scores: "predict predict_proba decision_function score", Transforms: "transform fit_transform",
	})
)

// LearnerOf says what a call does, if it is one of those.
func LearnerOf(callee interp.Value, c *interp.Call) Learner {
	for _, arg := range c.Keywords {
		if strings.HasPrefix(arg.Name, "copy") {
			return 0 // it may write into its argument
		}
	}
	if len(c.Spread) > 0 {
		return 0
	}
	switch callee := callee.(type) {
	case interp.Library:
		if module, name := interp.SplitDotted(string(callee)); strings.HasPrefix(module, "sklearn.") {
			return learners[name]
		}
	case *interp.Unknown:
		if callee.Of == Estimator && len(callee.Holds) == 0 {
			return estimatorMethods[callee.Name]
		}
	}
	return 0
}
