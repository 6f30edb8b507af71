package console

import (
	"strings"
	"testing"
	"time"
)

func TestUsersTextCannotSteerTheTerminal(t *testing.T) {
	const text, want = "é\t\x1b[2J\n\u202e\xff", "é\t" + `\x1b[2J\n\u202e` + "\ufffd"
	if got := (&Console{}).Paint(Red, text); got != want {
		t.Errorf("got %q", got)
	}
	if got := (&Console{Colour: true}).Paint(Red, text); got != "\x1b[31m"+want+"\x1b[0m" {
		t.Errorf("got %q in colour", got)
	}
}

func TestProgressShowsOnTerminalsOnceARunIsLong(t *testing.T) {
	for _, c := range []struct {
		terminal bool
		perFile  time.Duration
		want     string
	}{
		{true, 300 * time.Millisecond, "\r[====================          ] 2/3 files\r[==============================] 3/3 files\r\x1b[K"},
		{true, time.Millisecond, ""},
		{false, time.Second, ""},
	} {
		var out strings.Builder
		var now time.Time
		advance, finish := (&Console{Out: &out, Terminal: c.terminal}).progress(func() time.Time { return now })
		for done := 1; done <= 3; done++ {
			now = now.Add(c.perFile)
			advance(done, 3)
		}
		if finish(); out.String() != c.want {
			t.Errorf("%+v: got %q", c, out.String())
		}
	}
}
