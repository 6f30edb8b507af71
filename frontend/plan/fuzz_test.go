package plan

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"magicpush/frontend/python"
	"magicpush/internal/emit"
	"magicpush/pipeline"
	"magicpush/search"
	"magicpush/smt"
)

// checkAnyInput demands an *Error, or else a plan that round-trips, can be optimized, and is emitted as Python.
func checkAnyInput(t *testing.T, solver *smt.Solver, data []byte) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Logf("%s", data)
			panic(cause)
		}
	}()
	p, err := Decode("fuzz.json", data)
	if err != nil {
		if fault, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(fault.Path, "$") || fault.Pos.Line < 1 {
			t.Fatalf("the error has no place: %v", err)
		}
		return
	}
	once := rewritten(t, "fuzz.json", data)
	if twice := rewritten(t, "once.json", once); !bytes.Equal(once, twice) {
		t.Fatalf("no round trip:\n%s\n%s", once, twice)
	}
	if _, err := Optimize("fuzz.json", data, solver, search.Options{}); err != nil {
		t.Fatalf("%v\n%s", err, once)
	}
	if program, err := emit.Pandas(p); err == nil {
		if _, err := python.Parse("program.py", []byte(program)); err != nil {
			t.Fatalf("%v\n%s", err, program)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, plan := range releasedPlans(f) {
		f.Add(plan)
	}
	for _, test := range faults {
		f.Add([]byte(test.plan()))
	}
	solver := newSolver(f)
	f.Fuzz(func(t *testing.T, data []byte) { checkAnyInput(t, solver, data) })
}

// FuzzEdits changes whole values of valid plans, and so gets past the syntax far more often than FuzzDecode.
func FuzzEdits(f *testing.F) {
	plans := releasedPlans(f)
	for seed := range uint64(400) {
		f.Add(seed)
	}
	solver, names := newSolver(f), slices.Sorted(maps.Keys(plans))
	functions, ops := slices.Sorted(maps.Keys(pipeline.Functions)), slices.Sorted(maps.Keys(operators))
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		root := parse("", plans[names[random.IntN(len(names))]])
		// A shorter plan is valid more often, and quicker.
		steps := root.get("steps")
		steps.items = steps.items[:min(len(steps.items), 8+random.IntN(len(steps.items)))]
		values := descendants(steps)
		for range 1 + random.IntN(2) {
			target, source := values[random.IntN(len(values))], values[random.IntN(len(values))]
			switch _, isFunction := pipeline.Functions[target.key]; {
			case isFunction:
				target.key = functions[random.IntN(len(functions))]
			case target.key == "op":
				target.scalar = ops[random.IntN(len(ops))]
			case random.IntN(4) == 0:
				target.parent.items = slices.DeleteFunc(slices.Clone(target.parent.items), func(v *value) bool { return v == target })
			default:
				for tries := 0; tries < 50 && source.key != target.key; tries++ {
					source = values[random.IntN(len(values))]
				}
				data := []byte("null")
				var copied layout
				if copied.write(unparsed(source), 0); random.IntN(20) > 0 {
					data = copied.Bytes()
				}
				replacement := parse("", data)
				target.scalar, target.opens, target.items = replacement.scalar, replacement.opens, replacement.items
			}
		}
		var edited layout
		edited.write(unparsed(root), 0)
		checkAnyInput(t, solver, edited.Bytes())
	})
}

func descendants(v *value) (all []*value) {
	for _, item := range v.items {
		all = append(append(all, item), descendants(item)...)
	}
	return all
}

func unparsed(v *value) any {
	switch {
	case v.isArray():
		return each(v.items, unparsed)
	case v.isObject():
		members := object{}
		for _, item := range v.items {
			members = members.with(item.key, unparsed(item))
		}
		return members
	}
	return v.scalar
}
