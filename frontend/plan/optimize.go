package plan

import (
	"fmt"

	"magicpush/search"
	"magicpush/smt"
)

// maxRounds bounds the searches of one Optimize. One change can make room for another, but seldom for a third.
const maxRounds = 8

// Optimize returns the JSON plan in data with every change that can be proved, and with their decisions
// after those that it has. It searches until nothing changes. The error is an *Error or smt.ErrNoZ3.
func Optimize(name string, data []byte, solver *smt.Solver, options search.Options) ([]byte, error) {
	p, decisions, err := decode(name, data)
	if err != nil {
		return nil, err
	}
	for round := 1; ; round++ {
		result, err := search.Optimize(p, solver, options)
		if err != nil {
			return nil, err
		}
		if len(result.Decisions) == 0 || round > maxRounds {
			return encode(p, decisions, nil)
		}
		if data, err = encode(result.Plan, decisions, result.Decisions); err != nil {
			return nil, err
		}
		if p, decisions, err = decode("the optimized plan", data); err != nil {
			return nil, fmt.Errorf("%s: cannot be optimized: %w", name, err)
		}
	}
}
