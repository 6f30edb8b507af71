package atomicfile

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// swapping is held for reading while a temporary file exists.
var swapping sync.RWMutex

// holdInterrupts keeps an interrupt from ending the process until release.
func holdInterrupts() (release func()) {
	watchInterrupts()
	swapping.RLock()
	return swapping.RUnlock
}

var watchInterrupts = sync.OnceFunc(func() {
	signals := make(chan os.Signal, 1)
	for _, each := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(each) { // as under nohup
			signal.Notify(signals, each)
		}
	}
	go func() {
		received := <-signals
		swapping.Lock()
		// A shell leaves its loop only if the signal itself ends the process. Windows cannot send one.
		signal.Reset(received)
		if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(received) != nil {
			os.Exit(128 + int(received.(syscall.Signal)))
		}
	}()
})
