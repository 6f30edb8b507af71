package catalog

import (
	"strings"
	"testing"
)

func TestFineTimes(t *testing.T) {
	for cells, want := range map[string]bool{
		"2024-01-02 10:00|2024-01-03|":                 false,
		"2024-01-02T10:00:00Z|2024-01-03T10:00:00.25Z": false,
		"2024-01-02T10:00:00.123456":                   false,
		"2024-01-02T10:00:00.1234567":                  true,
		"2024-01-02T10:00:00Z|2024-01-02T10:00:00":     true,
		"2024-01-02 10:00 UTC|2024-01-02 10:00 CET":    true,
		"2024-01-02T10:00:00Z|2024-01-02":              true,
		"2024-01-02T10:00:00Z|NaT":                     false,
		"20240102T100000+0100":                         true,
		"2024-01-02T10:00:00+01:00":                    true,
		"1/2/2024 10:00 PM -0500":                      true,
		"Jan 2 2024 10:00:00 GMT+1":                    true,
	} {
		var rows [][]string
		for cell := range strings.SplitSeq(cells, "|") {
			rows = append(rows, []string{cell})
		}
		if got := holdsFineTimes(rows, 0, func(cell string) string { return cell }); got != want {
			t.Errorf("%q: got %v, want %v", cells, got, want)
		}
	}
}
