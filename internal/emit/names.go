package emit

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// builtins are those that a script or a table might hide.
var builtins = strings.Fields(`abs all any ascii bin bool bytes callable chr complex dict dir divmod enumerate filter float format
	frozenset getattr hasattr hash hex id input int isinstance iter len list map max min next object oct open ord pow print range
	repr reversed round set slice sorted str sum super tuple type vars zip eval exec globals`)

// reserved are the names that a table must not have.
var reserved = append(strings.Fields("pd np plt sys os math datetime sqlite3 builtins name"), builtins...)

var aliases = map[string]string{"pandas": "pd", "numpy": "np", "matplotlib.pyplot": "plt", "seaborn": "sns"}

// lazyPackages do not load their submodules unless asked.
var lazyPackages = strings.Fields("matplotlib urllib scipy sklearn dateutil IPython plotly xml")

// fresh returns a name like hint that nothing else in the program has.
func (w *writer) fresh(hint string) string {
	name := hint
	for i := 2; w.taken[name] || w.support.mentioned[name] || slices.Contains(reserved, name) ||
		w.region != nil && w.region.scope.Fresh(name) != name || !python.IsIdentifier(name); i++ {
		name = hint + "_" + strconv.Itoa(i)
	}
	w.taken[name] = true
	return name
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// slug makes a variable's name of any text.
func slug(text, fallback string) string {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "_"), "_")
	if name == "" || name[0] <= '9' || len(name) > 32 {
		return fallback
	}
	return name
}

// hint suggests a name for the result of a step.
func hint(n *pipeline.Node) string {
	switch op := n.Op.(type) {
	case *ops.Read:
		if op.SQL() {
			return "rows"
		}
		if op.Scan.InDatabase() {
			return slug(op.Path, "rows")
		}
		stem, _, _ := strings.Cut(path.Base(op.Path), ".")
		return slug(stem, "table")
	case *ops.Join:
		return "joined"
	case *ops.Concat:
		return "stacked"
	case *ops.Aggregate, *ops.GroupApply:
		return "groups"
	case *ops.Filter, *ops.Slot:
		return "selected"
	case *ops.ToSeries:
		return "series"
	case *ops.Reduce:
		if op.Function == guessFormat {
			return "date_format"
		}
		if op.Expr != nil && op.Expr.Form == pipeline.ColumnRef {
			return slug(op.Function+" "+op.Expr.Name, "value")
		}
		if op.Expr == nil {
			return "row_count"
		}
		return slug(op.Function+" value", "value")
	case *ops.Method:
		return "result"
	}
	return "table"
}

// library imports what a dotted name needs, and spells it.
func (w *writer) library(dotted string) string {
	parts := strings.Split(dotted, ".")
	if slices.ContainsFunc(parts, func(part string) bool { return !python.IsIdentifier(part) }) {
		return ""
	}
	if parts[0] == "builtins" && len(parts) > 1 && w.support.binders[parts[1]] == nil {
		return strings.Join(parts[1:], ".")
	}
	depth := 1
	if slices.Contains(lazyPackages, parts[0]) && (len(parts) > 2 || aliases[dotted] != "") {
		depth = 2
	}
	module := strings.Join(parts[:depth], ".")
	if w.modules[module] == "" {
		alias := aliases[module]
		if alias == "" {
			alias = parts[depth-1]
		}
		statement := importOf(module, alias)
		if w.taken[alias] || slices.ContainsFunc(w.support.binders[alias], func(binder string) bool { return binder != statement }) {
			alias = w.fresh(alias + "_module")
		}
		w.modules[module], w.taken[alias] = alias, true
	}
	return strings.Join(append([]string{w.modules[module]}, parts[depth:]...), ".")
}

func importOf(module, alias string) string {
	if module == alias {
		return "import " + module
	}
	return "import " + module + " as " + alias
}

// imports lists the imports that the steps need beyond those of the user's functions.
func (w *writer) imports() (statements []string) {
	for _, module := range slices.Sorted(maps.Keys(w.modules)) {
		if statement := importOf(module, w.modules[module]); !slices.Contains(w.support.hoisted, statement) {
			statements = append(statements, statement)
		}
	}
	return statements
}
