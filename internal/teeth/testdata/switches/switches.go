// Package switches is linked into the mutant only. SWITCHED_OFF names, one a line, what it leaves out.
package switches

import (
	"os"
	"reflect"
	"slices"
	"strings"
)

var off = strings.Split(os.Getenv("SWITCHED_OFF"), "\n")

// Off reports whether a hazard or condition is switched off.
func Off(name string) bool { return slices.Contains(off, name) }

// Pick is mutated if name is switched off, and else real.
func Pick[T any](name string, mutated, real T) T {
	if Off(name) {
		return mutated
	}
	return real
}

const mark = "\x00switched off"

// Reason marks a hazard that is switched off. It is only removed by Heeded, since its maker may go on to edit it.
func Reason(name, why string) string { return Pick(name, mark, why) }

// Heeded removes the marked hazards. It cannot name their type, whose package imports this one.
func Heeded[Hazard any](hazards []Hazard) []Hazard {
	return slices.DeleteFunc(hazards, func(h Hazard) bool {
		return strings.Contains(reflect.ValueOf(h).FieldByName("Why").String(), mark)
	})
}
