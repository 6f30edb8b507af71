package plan

import (
	"errors"
	"fmt"

	"magicpush/search"
	"magicpush/smt"
)

// MaxRounds bounds the searches of one Optimize. One change can make room for another, but seldom for a third.
const MaxRounds = 8

// ErrUnsettled comes with a plan that is right, but that another Optimize would change again.
var ErrUnsettled = errors.New("the plan does not settle: optimizing it again will make more changes")

// Optimize returns the JSON plan in data with every change that can be proved, and with their decisions
// after those that it has. It searches until nothing changes. An error is or wraps an *Error, smt.ErrNoZ3
// or ErrUnsettled, unless the result is past the limits.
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
		if len(result.Decisions) == 0 {
			return encode(p, decisions, nil)
		}
		if round > MaxRounds {
			return data, ErrUnsettled
		}
		if data, err = encode(result.Plan, decisions, result.Decisions); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if p, decisions, err = decode("the optimized plan", data); err != nil {
			return nil, fmt.Errorf("%s: cannot be optimized: %w", name, err)
		}
	}
}
