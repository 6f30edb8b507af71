//go:build linux || darwin

package engine

import (
	"math"
	"syscall"
)

// processLimit is the lower of `ulimit -v` and `ulimit -d`.
func processLimit() uint64 {
	least := uint64(math.MaxInt64)
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			least = min(least, limit.Cur)
		}
	}
	return least
}
