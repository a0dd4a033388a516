// Package environ reads an environment that was passed in, in the form that
// [os.Environ] gives.
package environ

import (
	"slices"
	"strings"
)

// Get returns a variable's value, or "". As for a process, the last setting wins.
func Get(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
