package pipeline

import "testing"

func TestAtLeast(t *testing.T) {
	for _, c := range []struct {
		lowest, wanted Version
		want           bool
	}{
		{Version{}, Version{2, 3}, true},
		{Version{}, Version{3, 0}, false},
		{Version{1, 5}, Version{2, 3}, true},
		{Version{3, 0}, Version{3, 1}, false},
		{Version{3, 1}, Version{3, 1}, true},
		{Version{3, 10}, Version{3, 2}, true},
		{Version{4, 0}, Version{3, 1}, true},
	} {
		if got := c.lowest.AtLeast(c.wanted.Major, c.wanted.Minor); got != c.want {
			t.Errorf("%v at least %v: got %t", c.lowest, c.wanted, got)
		}
	}
}
