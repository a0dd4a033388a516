//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func peakMiB(p *os.ProcessState) float64 {
	peak := float64(p.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts in bytes
		return peak / 1024
	}
	return peak
}
