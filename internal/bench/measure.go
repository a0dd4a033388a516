package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A job is a process to time, with the outcome that shows it did the work.
type job struct {
	dir   string
	argv  []string
	stdin func() []byte // may be nil
	setUp func()        // runs before each timing; may be nil
	want  string        // is in its output
	quiet bool          // it prints nothing
}

func (b *bench) revParse(dir string) job {
	return job{dir: dir, argv: []string{"git", "rev-parse", "HEAD"}}
}

func (b *bench) command(dir, want string, args ...string) job {
	return job{dir: dir, argv: append([]string{b.byleave}, args...), want: want}
}

// execute runs a job under a prefix, and returns how long it took and its output.
func (b *bench) execute(j job, prefix ...string) (time.Duration, string) {
	if j.setUp != nil {
		j.setUp()
	}
	argv := append(prefix, j.argv...)
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = j.dir
	cmd.Env = b.env
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if j.stdin != nil {
		cmd.Stdin = bytes.NewReader(j.stdin())
	}
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if err != nil || !strings.Contains(stdout.String(), j.want) || j.quiet && stdout.Len() > 0 && prefix == nil {
		panic(fmt.Sprintf("%v did not do what is measured: %v\n%.2000s%.2000s", argv, err, &stdout, &stderr))
	}
	return took, strings.TrimSpace(stdout.String())
}

// medians runs the jobs in turn, after one round to warm up.
func (b *bench) medians(rounds int, jobs ...job) []time.Duration {
	times := make([][]time.Duration, len(jobs))
	for range rounds + 1 {
		for i, j := range jobs {
			took, _ := b.execute(j)
			times[i] = append(times[i], took)
		}
	}
	medians := make([]time.Duration, len(jobs))
	for i := range jobs {
		medians[i] = slices.Sorted(slices.Values(times[i][1:]))[rounds/2]
	}
	return medians
}

// compare times a job against git rev-parse HEAD in the same repository.
func (b *bench) compare(name string, rounds int, j job, limit float64) {
	t := b.medians(rounds, j, b.revParse(j.dir))
	row(name, fmt.Sprintf("%s, %.0f MiB; git %s", ms(t[0]), b.peak(j), ms(t[1])), ratio(t[0], t[1]), atMost, limit)
}

// The sides of a target.
const (
	atMost  = "at most"
	atLeast = "at least"
)

// row prints a figure beside its target, if the limit is not zero.
func row(name, detail string, value float64, side string, limit float64) {
	target := ""
	if limit > 0 {
		target = fmt.Sprintf("%s %g", side, limit)
		if side == atMost && value > limit || side == atLeast && value < limit {
			target += " MISSED"
		}
	}
	fmt.Printf("  %-52s %8.2f  %-20s %s\n", name, value, target, detail)
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", ratio(d, time.Millisecond)) }

// peakCommand has this program run another and print its peak memory. A child
// starts out with its parent's peak, so the parent must be a fresh, small one.
const peakCommand = "peak"

// peak returns a job's peak resident memory in MiB.
func (b *bench) peak(j job) float64 {
	_, out := b.execute(j, must(os.Executable()), peakCommand)
	return must(strconv.ParseFloat(out[strings.LastIndexByte(out, '\n')+1:], 64))
}

func reportPeak(argv []string) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	check(cmd.Run())
	fmt.Printf("\n%f\n", peakMiB(cmd.ProcessState))
}
