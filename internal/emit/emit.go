// Package emit writes a whole plan as a Python program, for pandas or for Dask.
// It knows nothing of the script's text or of the solver, and runs nothing.
//
// The pandas program gives the bytes that the script gives. The Dask program runs the same pandas
// code on partitions where that gives the same table, and on the gathered rows where it may not.
package emit

import (
	"fmt"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Refusal says which step of a plan cannot be written, and why.
type Refusal struct {
	Pos pipeline.Position
	Why string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s: cannot be emitted: %s", r.Pos, r.Why) }

// Pandas writes a plan, optimized or not, as a pandas program. Any error is a *Refusal.
func Pandas(plan *pipeline.Plan) (string, error) {
	w := newWriter(plan)
	var body []string
	placed, query := "", isQuery(w.steps)
	for _, n := range w.steps {
		if query && place(n) != placed {
			placed = place(n)
			body = append(body, placed)
		}
		body = append(body, w.support.before(n)...)
		body = append(body, w.pandasStep(n)...)
	}
	if w.refusal != nil {
		return "", w.refusal
	}
	return sections(w.preamble(), strings.Join(body, "\n")), nil
}

// preamble is the imports, and the definitions that can come first.
func (w *writer) preamble() string {
	imports, definitions := w.imports(), []string(nil)
	for i, statement := range w.support.hoisted {
		// What a statement does to sys.path must come before the imports that follow it.
		if isImport(statement) && !strings.Contains(strings.Join(w.support.hoisted[:i], "\n"), "sys.path") {
			imports = append(imports, statement)
		} else {
			definitions = append(definitions, statement)
		}
	}
	if w.sqlName != "" {
		definitions = append(definitions, w.sqlHelpers()...)
	}
	if w.mergeName != "" {
		definitions = append(definitions, strings.ReplaceAll(strings.Join(w.merges.Lines(w.mergeName), "\n"), "\t", "    "))
	}
	return strings.TrimSuffix(sections(strings.Join(imports, "\n"), spaced(definitions)), "\n")
}

func isImport(statement string) bool {
	return strings.HasPrefix(statement, "import ") || strings.HasPrefix(statement, "from ")
}

// sections joins the top-level parts of a program.
func sections(parts ...string) string {
	var program strings.Builder
	for _, part := range parts {
		if part = strings.Trim(part, "\n"); part != "" {
			program.WriteString(part + "\n\n\n")
		}
	}
	return strings.TrimRight(program.String(), "\n") + "\n"
}

// mergeHelper names the function that does a join without its accidents, and has the preamble define it.
func (w *writer) mergeHelper(join *ops.Join) string {
	if w.merges = w.merges.With(join); w.mergeName == "" {
		w.mergeName = w.fresh(pycode.MergeHelperName)
	}
	for _, builtin := range pycode.MergeHelperBuiltins {
		if w.support.binders[builtin] != nil {
			w.refuse("the script gives another meaning to " + builtin)
		}
	}
	return w.mergeName
}
