//go:build !linux && !darwin

package engine

import "math"

func processLimit() uint64 { return math.MaxInt64 }
