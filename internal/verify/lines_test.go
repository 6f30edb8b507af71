package verify

import (
	"testing"
	"time"
)

func TestOnlyARunsOwnClockAndAddressesAreMasked(t *testing.T) {
	run := func(minute int, heap uint64) *outcome {
		start := time.Date(2025, 3, 4, 10, minute, 0, 5e8, time.UTC)
		return &outcome{report: report{Heap: heap}, start: start, end: start.Add(10 * time.Second)}
	}
	first, second := run(1, 0x7f1000000000), run(2, 0x7f9000000000)
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"2025-03-04 10:01:00,700 INFO done", "2025-03-04 10:02:05,100 INFO done", true},
		{"[10:01:03] done", "[10:02:04] done", true},
		{"INFO 2025-03-04T10:01:03.1Z done", "INFO 2025-03-04T10:02:03.2Z done", true},
		{"\x1b[32m2025/03/04 10:01:03\x1b[0m | done", "\x1b[32m2025/03/04 10:02:03\x1b[0m | done", true},
		{"10:01:03 in both", "10:01:03 in both", true},
		{"[10:01:03] 5 rows", "[10:02:04] 6 rows", false},
		{"2024-03-04 10:01:03,100 paid", "2024-03-04 10:02:03,100 paid", false},
		{"2025-03-04 10:01:03 paid", "2025-03-04 10:01:04 paid", false},
		{"2025-03-04 10:01:03,102\n", "2025-03-04 10:02:03,100\n", false},
		{"<Line2D object at 0x7f1000123450>", "<Line2D object at 0x7f8fff543210>", true},
		{"<Line2D object at 0x7f1000123450>", "<Line2D object at 0x7f1000123460>", false},
		{"<Wallet at 0x000000000066>", "<Wallet at 0x000000000064>", false},
		{"wallet 0x7f1000123450", "wallet 0x7f9000123450", false},
	} {
		if got := sameLine(first, c.a, second, c.b); got != c.same {
			t.Errorf("%q and %q: same is %v", c.a, c.b, got)
		}
	}
}
