package main

import (
	"syscall"
	"time"
)

// usage returns the CPU time and the peak resident bytes of this process.
func usage() (cpu time.Duration, peak int64) {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u)                               // it fails only on bad arguments
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()), int64(u.Maxrss) << 10 //nolint:unconvert // it is narrower on some ports
}
