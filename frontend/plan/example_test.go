package plan_test

import (
	"fmt"
	"log"

	"magicpush/frontend/plan"
	"magicpush/search"
	"magicpush/smt"
)

const report = `{
  "version": 1,
  "functions": {"band": "lambda price: 'high' if price > 100 else 'low'"},
  "steps": [
    {"id": "orders", "op": "read", "path": "orders.csv", "columns": {"city": "text", "price": "number", "note": "text"}},
    {"id": "banded", "op": "compute", "name": "band", "value": {"apply": "band", "to": {"col": "price"}}},
    {"id": "high", "op": "filter", "where": {"==": [{"col": "band"}, "high"]}},
    {"op": "select", "columns": ["city", "band"]},
    {"op": "write", "path": "high.csv"}
  ]
}`

// A filter on a function's result becomes a filter on its argument, and the reader skips a column.
func Example() {
	decoded, err := plan.Decode("report.json", []byte(report))
	if err != nil {
		log.Fatal(err)
	}
	solver := &smt.Solver{}
	defer solver.Close()
	result, err := search.Optimize(decoded, solver, search.Options{})
	if err != nil {
		log.Panic(err)
	}
	optimized, err := plan.Encode(result.Plan, result.Decisions...)
	if err != nil {
		log.Panic(err)
	}
	fmt.Print(string(optimized))
	// Output:
	// {
	//   "version": 1,
	//   "functions": {
	//     "band": {"source": "lambda price: 'high' if price > 100 else 'low'"}
	//   },
	//   "steps": [
	//     {
	//       "id": "orders",
	//       "op": "read",
	//       "path": "orders.csv",
	//       "keep": ["city", "price"],
	//       "columns": [
	//         {"name": "city", "kind": "text"},
	//         {"name": "price", "kind": "number"},
	//         {"name": "note", "kind": "text"}
	//       ]
	//     },
	//     {"id": "filter_1", "op": "filter", "input": "orders", "where": {">": [{"col": "price"}, 100]}},
	//     {
	//       "id": "banded",
	//       "op": "compute",
	//       "input": "filter_1",
	//       "name": "band",
	//       "value": {"apply": "band", "to": {"col": "price"}}
	//     },
	//     {"id": "select_1", "op": "select", "input": "banded", "columns": ["city", "band"]},
	//     {"id": "write_1", "op": "write", "input": "select_1", "path": "high.csv"}
	//   ],
	//   "decisions": [
	//     {"kind": "unused-columns", "step": "orders", "dropped": 1, "total": 3},
	//     {"kind": "late-filter", "step": "high", "places": ["filter_1"], "spares": ["banded"], "exact": true}
	//   ]
	// }
}

func ExampleError() {
	_, err := plan.Decode("typo.json", []byte(`{"version": 1, "steps": [
  {"op": "read", "path": "orders.csv", "columns": ["city", "price"]},
  {"op": "filter", "where": {">": [{"col": "prize"}, 100]}}
]}`))
	fmt.Println(err)
	// Output: typo.json:3:44: $.steps[1].where[">"][0].col: unknown column "prize"; the input has "city", "price"
}
