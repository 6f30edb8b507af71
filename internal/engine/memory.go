package engine

import (
	"math"
	"os"
	"regexp"
	"runtime"
	"strconv"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Machine is what a run has at hand.
type Machine struct {
	// Limit is the most memory that the machine, the container and ulimit allow. Free leaves out what others hold now.
	Limit, Free int64
	Cores       int
}

const (
	megabyte = 1 << 20
	// pythonBytes is what Python holds once it has imported pandas, pyarrow and Dask, and started their threads.
	pythonBytes = 300 * megabyte
	// partitionsHeld is how many times the size of a partition one task may need, as for a merge that multiplies rows.
	partitionsHeld                   = 12
	leastPartition, largestPartition = 2 * megabyte, 64 * megabyte
)

var memAvailable = regexp.MustCompile(`MemAvailable:\s*(\d+) kB`)

// ThisMachine looks at the one on which magicpush runs.
func ThisMachine() Machine {
	limit := processLimit()
	for _, find := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := find(); err == nil {
			limit = min(limit, bytes)
		}
	}
	m := Machine{Limit: int64(min(limit, math.MaxInt64)), Cores: runtime.GOMAXPROCS(0)}
	m.Free = m.Limit
	info, _ := os.ReadFile("/proc/meminfo") // only Linux has it
	if match := memAvailable.FindSubmatch(info); match != nil {
		kilobytes, _ := strconv.ParseInt(string(match[1]), 10, 64)
		m.Free = min(m.Free, kilobytes<<10)
	}
	return m
}

// Fit gives a batch run threads and a partition size that keep it within the limit. workers is 0 if any will do.
// It does not go by the free memory, since a resumed run must cut its tables alike.
func (m Machine) Fit(workers int) (threads int, partition int64) {
	partitions := (m.Limit - pythonBytes) / partitionsHeld
	if threads = workers; workers == 0 {
		threads = int(max(min(int64(m.Cores), partitions/leastPartition), 1))
	}
	for partition = largestPartition; partition > leastPartition && partition*int64(threads) > partitions; {
		partition /= 2
	}
	return threads, partition
}
