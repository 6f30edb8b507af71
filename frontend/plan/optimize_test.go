package plan

import (
	"slices"
	"testing"
)

// TestOptimize pairs each move with a plan in which a fact that is derived again must block it.
func TestOptimize(t *testing.T) {
	const (
		applied  = `{"op": "compute", "name": "x", "value": {"apply": "f", "to": {"col": "price"}}}, `
		filtered = `{"op": "filter", "where": {"==": [{"col": "x"}, "high"]}}, `
		joined   = `{"id": "b", "op": "read", "path": "b.csv", "columns": {"city": "text", "size": "number"}},
			{"op": "join", "left": "orders", "right": "b", "on": "city"}, {"op": "filter", "where": {">": [{"col": "price"}, 1]}}, `
		unlabelled = `{"op": "write", "path": "out.csv", "options": {"index": false}}`
		reader     = `"f": {"source": "lambda p: 'high' if p > LIMITS[0] else 'low'", "support": ["LIMITS = [100]"]}`
	)
	for name, test := range map[string]struct {
		functions, steps string
		want             []string
	}{
		"a function is read from its source": {reader, applied + filtered + unlabelled, []string{"late-filter"}},
		"a function that prints":             {`"f": "lambda p: print(p) or ('high' if p > 100 else 'low')"`, applied + filtered + unlabelled, nil},
		"a constant that another function changes": {
			reader + `, "g": {"source": "lambda p: LIMITS.insert(0, p)", "support": ["LIMITS = [100]"]}`,
			`{"op": "compute", "name": "y", "value": {"apply": "g", "to": {"col": "price"}}}, ` + applied + filtered + unlabelled, nil,
		},
		"labels that are not written": {"", joined + unlabelled, []string{"late-filter"}},
		"labels that are written":     {"", joined + `{"op": "write", "path": "out.csv"}`, nil},
		"a fork whose other arm needs all rows": {"", joined + unlabelled + `, {"op": "print", "args": [{"result": "orders"}]},
			{"op": "print", "args": [{"result": "b"}]}`, []string{"late-filter"}},
		"a table that nothing reads is an output": {reader, applied + `{"op": "copy"}`, nil},
		"a dead column":                       {reader, applied + `{"op": "select", "columns": "city"}`, []string{"dead-column", "unused-columns"}},
		"a method that passes its columns on": {"", `{"op": "method", "name": "tail"}, {"op": "select", "columns": "city"}`, []string{"unused-columns"}},
		"a method of a Series that ignores its labels": {"", joined + `{"op": "series", "value": {"col": "size"}}, {"op": "method", "name": "tolist"}, {"op": "print"}`,
			[]string{"late-filter", "unused-columns"}},
		"a method that is not known": {"", `{"op": "method", "name": "mystery", "gives": "frame"}, {"op": "select", "columns": "city"}`, nil},
	} {
		t.Run(name, func(t *testing.T) {
			once := optimized(t, planOf(test.functions, test.steps))
			_, decisions, err := decode("once.json", []byte(once))
			var kinds []string
			for _, d := range decisions {
				if d.kind != "key-set" {
					kinds = append(kinds, d.kind)
				}
			}
			if slices.Sort(kinds); err != nil || !slices.Equal(kinds, test.want) {
				t.Errorf("got %v, %v; want %v\n%s", kinds, err, test.want, once)
			}
			if twice := optimized(t, once); twice != once {
				t.Errorf("a second search changes\n%s\nto\n%s", once, twice)
			}
		})
	}
}
