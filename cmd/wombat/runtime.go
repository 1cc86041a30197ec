package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"
)

// prepareProcess begins a gateway's life, and returns a context that a signal ends once listening is closed.
func prepareProcess(parent context.Context) (ctx context.Context, listening <-chan struct{}) {
	shedCode()
	ctx, stop := context.WithCancel(parent)
	ready, signals := make(chan struct{}), make(chan os.Signal, 1)
	go func() { // each signal takes a round trip to another thread
		signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a client that has gone is an error to handle
		close(ready)
		<-signals
		stop()
	}()
	return ctx, ready
}

// settleTime keeps tuning, which stops every goroutine for a moment, out of the way of the handshake.
const settleTime = 10 * time.Millisecond

// ballast is never touched, so it takes no memory. It leaves about 4 MiB between collections
// while the heap is small, without the larger growth that would let big messages double it.
var ballast []byte //nolint:unused // only the collector reads it

// tuneRuntime suits the process to a gateway's work: short steps between pipes, for hours, with little to keep.
func tuneRuntime(servers int) {
	time.AfterFunc(settleTime, func() {
		// Whoever waits to read the client or a server keeps a processor for up to 20 ms,
		// so one must be spare. More would only give the collector threads to wake.
		runtime.GOMAXPROCS(servers + 2)
		if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
			ballast = make([]byte, 20<<20)
			debug.SetGCPercent(20)
		}
		shedProgram()
	})
}
