package text

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Day is the largest unit of a duration.
const Day = 24 * time.Hour

// ParseDuration reads a duration such as 90s, 2h, 7d or 1d12h.
func ParseDuration(s string) (time.Duration, error) {
	bad := fmt.Errorf("%q is not a duration; write it like 90s, 2h or 7d", s)
	var total time.Duration
	rest := strings.ToLower(strings.TrimSpace(s))
	if days, after, ok := strings.Cut(rest, "d"); ok {
		n, err := strconv.ParseUint(days, 10, 15)
		if err != nil {
			return 0, bad
		}
		total = time.Duration(n) * Day
		rest = after
		if rest == "" {
			return total, nil
		}
	}
	d, err := time.ParseDuration(rest)
	if err != nil || d < 0 || total+d < 0 {
		return 0, bad
	}
	return total + d, nil
}

// Span says roughly how long d is: "40 seconds", "2 hours", "7 days".
func Span(d time.Duration) string {
	d = d.Abs()
	in := func(unit time.Duration, name string) string { return Count(int(d.Round(unit)/unit), name) }
	switch {
	case d >= 2*Day:
		return in(Day, "day")
	case d >= time.Hour:
		return in(time.Hour, "hour")
	case d >= time.Minute:
		return in(time.Minute, "minute")
	}
	return in(time.Second, "second")
}
