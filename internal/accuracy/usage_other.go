//go:build !linux

package main

import "time"

// usage is measured only on Linux.
func usage() (cpu time.Duration, peak int64) { return 0, 0 }
