package plan

import (
	"errors"
	"fmt"

	"magicpush/search"
	"magicpush/smt"
)

// Optimize returns the JSON plan in data with every change that can be proved, and with their decisions
// after those that it has. It searches until nothing changes. An error is or wraps an *Error, smt.ErrNoZ3
// or search.ErrUnsettled, which comes with a plan that is right, unless the result is past the limits.
func Optimize(name string, data []byte, solver *smt.Solver, options search.Options) ([]byte, error) {
	p, decisions, err := decode(name, data)
	if err != nil {
		return nil, err
	}
	err = search.Settle(func() (bool, error) {
		result, err := search.Optimize(p, solver, options)
		if err != nil || len(result.Decisions) == 0 {
			return false, err
		}
		if data, err = encode(result.Plan, decisions, result.Decisions); err != nil {
			return false, fmt.Errorf("%s: %w", name, err)
		}
		if p, decisions, err = decode("the optimized plan", data); err != nil {
			return false, fmt.Errorf("%s: cannot be optimized: %w", name, err)
		}
		return true, nil
	})
	switch {
	case errors.Is(err, search.ErrUnsettled):
		return data, fmt.Errorf("%s: %w", name, err)
	case err != nil:
		return nil, err
	}
	return encode(p, decisions, nil)
}
