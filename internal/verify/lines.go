package verify

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Looking like a time stamp or an address is not enough to be masked, since data can look like that too.
// The value must also be one that this very run could have got from its clock or its memory.
var (
	// A log line starts with its time, perhaps after a colour, a level or a bracket, and goes on with a message.
	logLine = regexp.MustCompile(`^((?:\x1b\[[\d;]*m|[[(]|[A-Z]+[]:]*[ |-]+)*)` +
		`(?:(\d{4}[-/]\d\d[-/]\d\d)[ T])?(\d\d:\d\d:\d\d)(?:[.,]\d+)?((?:Z|[-+][\d:]+)?(?:\x1b\[0m|[]):])*[ \t]+\S)`)
	address = regexp.MustCompile(` at 0x[0-9a-fA-F]+\b`)
)

// The objects of one process lie within this many bytes of each other, at a place that chance picks.
const heapSpan = 1 << 34

func sameLine(first *outcome, a string, second *outcome, b string) bool {
	return a == b || first.mask(a) == second.mask(b)
}

func (o *outcome) mask(line string) string {
	if parts := logLine.FindStringSubmatch(line); parts != nil && o.ranAt(parts[2], parts[3]) {
		line = parts[1] + "TIME" + parts[4] + line[len(parts[0]):]
	}
	return address.ReplaceAllStringFunc(line, func(text string) string {
		value, err := strconv.ParseUint(strings.TrimPrefix(text, " at 0x"), 16, 64)
		if err != nil || max(value, o.Heap)-min(value, o.Heap) > heapSpan {
			return text
		}
		return " at ADDRESS"
	})
}

// ranAt reports whether the run was under way at a time, local or universal, whose date may be missing.
func (o *outcome) ranAt(date, clock string) bool {
	for _, zone := range []*time.Location{time.Local, time.UTC} {
		for _, edge := range []time.Time{o.start, o.end} {
			day := cmp.Or(strings.ReplaceAll(date, "/", "-"), edge.In(zone).Format(time.DateOnly))
			at, err := time.ParseInLocation(time.DateTime, day+" "+clock, zone)
			if err == nil && !at.Before(o.start.Truncate(time.Second)) && !at.After(o.end) {
				return true
			}
		}
	}
	return false
}

// sameText compares two files line by line, like printed text.
func sameText(first *outcome, a string, second *outcome, b string) (bool, error) {
	var readers [2]*bufio.Reader
	for i, path := range []string{a, b} {
		file, err := os.Open(path)
		if err != nil {
			return false, err
		}
		defer func() { _ = file.Close() }()
		readers[i] = bufio.NewReader(file)
	}
	for {
		lineA, errA := readers[0].ReadString('\n')
		lineB, errB := readers[1].ReadString('\n')
		if err := cmp.Or(errA, errB); err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		if !sameLine(first, lineA, second, lineB) {
			return false, nil
		}
		if errA != nil || errB != nil {
			return errA == errB, nil
		}
	}
}
