package udf

import (
	"fmt"
	"strings"

	"magicpush/frontend/sql/rel"
	"magicpush/pipeline"
)

// An aggregate's function gets one cell for each row of a group. A packed cell is a tuple of whether the row
// counts, its place in the order, and the arguments.
const unpacked = "[cell[2:] for cell in sorted(cells, key=lambda cell: cell[1]) if cell[0]]"

// Fold is what CREATE AGGREGATE declares.
type Fold struct {
	Name  string
	Takes []rel.Type
	// Final is nil if the last state is the result.
	Step, Final             *rel.Routine
	StrictStep, StrictFinal bool
	// Initial is a value for Literal.
	Initial any
	Returns rel.Type
}

// Aggregate writes a fold as a loop over a group, as a script would. Unless packed, it takes one double.
func (n *Names) Aggregate(f *Fold, packed bool) *rel.Routine {
	var values, known []string
	for i := range f.Takes {
		values, known = append(values, fmt.Sprint("value", i+1)), append(known, fmt.Sprintf("value%d is not None", i+1))
	}
	arguments := strings.Join(values, ", ")
	lines := []string{"state = " + Literal(f.Initial), "fresh = " + Literal(f.Initial == nil)}
	switch {
	case packed:
		lines = append(lines, "for ["+arguments+"] in "+unpacked+":")
	case f.StrictStep:
		lines, known[0] = append(lines, "for value1 in cells:"), "value1 == value1"
	default:
		lines, arguments = append(lines, "for value1 in cells:"), "value1 if value1 == value1 else None"
	}
	for i, t := range f.Takes {
		if t.Kind == rel.Date {
			lines = append(lines, fmt.Sprintf("    %s = %[1]s and %[1]s.date()", values[i]))
		}
	}
	step := "state = " + f.Step.Source + "(state, " + arguments + ")"
	switch {
	case !f.StrictStep:
		lines = append(lines, "    "+step)
	case f.Initial == nil && values != nil:
		lines = append(lines, "    if "+strings.Join(known, " and ")+":", "        if fresh:",
			"            state, fresh = value1, False", "        elif state is not None:", "            "+step)
	default:
		lines = append(lines, "    if "+strings.Join(append(known, "state is not None"), " and ")+":", "        "+step)
	}
	routine := &rel.Routine{Name: f.Name, Immutable: f.Step.Immutable, Support: f.Step.Support}
	finished := func(state string) string { return state }
	if f.Final != nil {
		routine.Immutable = routine.Immutable && f.Final.Immutable
		routine.Support = pipeline.Union(routine.Support, f.Final.Support...)
		finished = func(state string) string {
			if f.StrictFinal {
				return "None if " + state + " is None else " + f.Final.Source + "(" + state + ")"
			}
			return f.Final.Source + "(" + state + ")"
		}
		lines = append(lines, "state = "+finished("state"))
	}
	if f.Initial != nil || f.Final != nil && !f.StrictFinal {
		empty := *routine
		empty.Source = "lambda: " + strings.Replace(finished(Literal(f.Initial)),
			"None if "+Literal(f.Initial)+" is None else ", "", 1)
		routine.Empty = &empty
	}
	return n.define(routine, f.Returns, lines...)
}

// define completes a function of a group, whose lines leave its result in state.
func (n *Names) define(routine *rel.Routine, returns rel.Type, lines ...string) *rel.Routine {
	result := "state"
	switch returns.Stored() {
	case "double":
		result = `float("nan") if state is None else float(state)`
	case "bigint":
		result = "state if state is None or abs(state) < 2**53 else str(state)  # beside a null it would be rounded"
	}
	routine.Source = n.fresh(routine.Name + "_of_group")
	code := "def " + routine.Source + "(cells):\n    " + strings.Join(append(lines, "return "+result), "\n    ")
	routine.Support = pipeline.Union(routine.Support, code)
	return routine
}

// ordered gives the built-in aggregates that see the order of their rows, as code over those whose first argument
// is not null. For a percentile that is the ordered value, and the second is the fraction.
var ordered = map[string][]string{
	"string_agg": {`state = rows[0][0] + "".join((mark or "") + text for text, mark in rows[1:]) if rows else None`},
	"percentile_cont": {
		"low, part = divmod(rows[0][1] * (len(rows) - 1), 1) if rows else (0, 0)",
		"state = rows[int(low)][0] if rows else None",
		"state = state + (rows[int(low) + 1][0] - state) * part if part else state",
	},
	"percentile_disc": {"state = rows[max(-int(-rows[0][1] * len(rows) // 1), 1) - 1][0] if rows else None"},
}

// IsOrdered reports whether Ordered knows an aggregate.
func IsOrdered(name string) bool { return ordered[name] != nil }

// Ordered writes a built-in aggregate of packed cells.
func (n *Names) Ordered(name string, returns rel.Type) *rel.Routine {
	lines := append([]string{"rows = [row for row in " + unpacked + " if row[0] is not None]"}, ordered[name]...)
	return n.define(&rel.Routine{Name: name, Immutable: true}, returns, lines...)
}
