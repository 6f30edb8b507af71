package rules

import (
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// GroupBuiltin is a lambda that spells out a built-in method of groups.
const GroupBuiltin Kind = "group-builtin"

// groupBuiltins names the built-in in place of such a lambda.
var groupBuiltins = Rule{Propose: nameBuiltins, Reports: []*Info{{
	Kind: GroupBuiltin, Short: "A lambda spells out a built-in of groupby",
	Full:    "pandas calls this lambda once for each group. Its built-in does the same for all groups at once.",
	Summary: [3]string{"used built-ins in", "call", " on groups"},
	Finding: func(d *Decision) string {
		return "this " + ops.GroupCallOf(d.Node).Method +
			" calls a lambda for each group, where groupby has a built-in" + forFunctions(d)
	},
	Outcome: func(d *Decision) string { return "now uses the built-in" + forFunctions(d) },
}}}

func forFunctions(d *Decision) string {
	if len(d.Functions) == 0 {
		return ""
	}
	return " for " + strings.Join(d.Functions, " and ")
}

// worthAHelper is the share of the time from which a function of groups justifies a helper, or advice.
const worthAHelper = 0.05

// groupCalls visits the calls on groups that are still as they were written.
func groupCalls(a *Analysis, visit func(*pipeline.Node, *ops.GroupCall)) {
	for _, n := range a.Plan.Nodes {
		if _, asWritten := n.Op.(*ops.Touch); asWritten && ops.GroupCallOf(n) != nil {
			visit(n, ops.GroupCallOf(n))
		}
	}
}

// respell offers other spellings of a call. They may leave out work that raises.
func respell(a *Analysis, kind Kind, n *pipeline.Node, spellings ...ops.Spelling) bool {
	decision := &Decision{Kind: kind, Node: n}
	for i, f := range ops.GroupCallOf(n).Functions {
		if f.Label != "" && i < len(spellings) && spellings[i] != ops.AsWritten {
			decision.Functions = append(decision.Functions, f.Label)
		}
	}
	return a.Offer(Change{
		Decisions: []*Decision{decision},
		Replace:   []Replacement{{n, &ops.Respelled{Spellings: spellings}}},
		Disturbs:  Effects{At: n, Errors: true},
	})
}

func isSlow(a *Analysis, n *pipeline.Node, f ops.GroupFunction) bool {
	return a.Cost().ShareOfGroupFunction(n.Inputs[0], f.Func) >= worthAHelper
}

func nameBuiltins(a *Analysis) {
	groupCalls(a, func(n *pipeline.Node, call *ops.GroupCall) {
		spellings, plain := make([]ops.Spelling, len(call.Functions)), make([]ops.Spelling, len(call.Functions))
		for i, f := range call.Functions {
			switch {
			case f.Builtin == "" || whyNotBuiltin(call, f) != "":
			case call.Method == "filter" || builtinIsUnseen(a, call, i):
				spellings[i], plain[i] = ops.AsBuiltin, ops.AsBuiltin
			case isSlow(a, n, f):
				spellings[i] = ops.AsGuardedBuiltin
			}
		}
		if slices.Contains(spellings, ops.AsGuardedBuiltin) && respell(a, GroupBuiltin, n, spellings...) {
			return
		}
		if slices.Contains(plain, ops.AsBuiltin) {
			respell(a, GroupBuiltin, n, plain...)
		}
	})
}

// isPlain reports whether a column has one of numpy's default dtypes, as far as it is known.
func isPlain(t pipeline.Type) bool {
	return t.Plain && t.Logic == pipeline.NaNLogic && !t.Narrow && !t.MayBeObjects && !t.MayBeNones
}

// holdsNumbers reports whether a column is sure to be int64 or float64.
func holdsNumbers(t pipeline.Type) bool { return isPlain(t) && t.Kind.Numeric() && !t.Guessed }

// addsExactly reports whether the order of adding up a column cannot matter.
func addsExactly(t pipeline.Type) bool {
	return (t.Kind == pipeline.Int || t.Kind == pipeline.Bool && t.NotNull) && isPlain(t) && !t.Guessed
}

// whyNotBuiltin says why a lambda and its built-in differ on the usual dtypes of its column, or is "".
func whyNotBuiltin(call *ops.GroupCall, f ops.GroupFunction) string {
	t, counts := f.Input, pipeline.Aggregates[f.Builtin].Counts
	switch {
	case f.Builtin == "sum" || f.Builtin == "cumsum":
		if !addsExactly(t) {
			return whyNotAdded(f)
		}
	case slices.Contains([]string{"mean", "std", "var", "sem", "prod", "cumprod"}, f.Builtin):
		return "the built-in " + f.Builtin + " differs from it in the last digits"
	}
	switch {
	case t.Narrow || t.Logic == pipeline.NALogic || t.Kind == pipeline.Category,
		!counts && t.Kind != pipeline.Unknown && !t.Kind.Numeric() && !takesItsKind(call, f):
		return "the built-in " + f.Builtin + " may give another dtype for this column"
	case call.Method == "filter" && (!isPlain(t) || !counts && !holdsNumbers(t)):
		return "the built-in " + f.Builtin + " may differ on the dtypes that this column can have"
	}
	return ""
}

// whyNotAdded is for a sum of a column that is not sure to add up exactly.
func whyNotAdded(f ops.GroupFunction) string {
	floats := "the built-in " + f.Builtin + " adds floats in another way, which changes the last digits"
	switch t := f.Input; {
	case t.Kind == pipeline.Float:
		return floats
	case t.Kind == pipeline.Unknown || t.Kind == pipeline.Number || t.Kind == pipeline.Int && t.Guessed:
		return "the column could hold floats, in later data if not today, and " + floats
	}
	return "the built-in " + f.Builtin + " may differ on the dtypes that this column can have"
}

// takesItsKind reports whether a built-in is exact on a column of bools or times.
func takesItsKind(call *ops.GroupCall, f ops.GroupFunction) bool {
	extreme := f.Builtin == "min" || f.Builtin == "max"
	return f.Input.Kind == pipeline.Bool && f.Builtin == "sum" ||
		f.Input.Kind == pipeline.Time && extreme && call.Method != "transform"
}

// builtinIsUnseen reports whether nothing can tell the built-in from the i-th function, with no guard.
// They differ in dtype where there is no group, or the column holds objects.
func builtinIsUnseen(a *Analysis, call *ops.GroupCall, i int) bool {
	f := call.Functions[i]
	extreme := f.Builtin == "min" || f.Builtin == "max"
	result, name := resultOf(a, call, i)
	var differs pipeline.Use
	switch _, isAggregate := pipeline.Aggregates[f.Builtin]; {
	case mayPickAZero(f):
		return false
	case call.ListsUnobserved || !isPlain(f.Input) || !isAggregate || slices.Contains(pipeline.Windows, f.Builtin):
		return false
	case holdsNumbers(f.Input) && (extreme || f.Builtin == "sum") && call.Method != "transform":
		return true
	case holdsNumbers(f.Input), f.Input.Kind == pipeline.Time && extreme && !f.Input.Guessed:
		differs = pipeline.UseDtype
	case f.Input.Kind.Numeric() && extreme:
		differs = pipeline.UseForm | pipeline.UseClass | pipeline.UseKind | pipeline.UseDtype
	default:
		return false
	}
	return result != nil && a.Required(result).Of(name).Use&differs == 0
}

// resultOf finds the step and column that hold what the i-th function gives, or nil.
func resultOf(a *Analysis, call *ops.GroupCall, i int) (*pipeline.Node, pipeline.Name) {
	if call.Result != nil {
		return a.Node(call.Result.ID), call.Result.Op.(*ops.Aggregate).Outputs[i].Name
	}
	// With no group, transform gives a lambda's result no rows. Only setting a column hides that.
	f := call.Functions[i].Func
	users := slices.DeleteFunc(slices.Clone(a.Plan.Nodes), func(n *pipeline.Node) bool {
		return !slices.Contains(n.Funcs(), f)
	})
	if len(users) == 1 {
		if compute, ok := users[0].Op.(*ops.Compute); ok && compute.Expr.Func == f {
			return users[0], compute.Name
		}
	}
	return nil, ""
}

// mayPickAZero reports whether the built-in may give -0.0 where the lambda gives 0.0.
func mayPickAZero(f ops.GroupFunction) bool {
	return f.Input.Kind.Numeric() && (f.Input.Kind != pipeline.Int || f.Input.Guessed) && !pipeline.Aggregates[f.Builtin].Counts
}
