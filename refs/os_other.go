//go:build !unix

package refs

import "os"

// owned leaves the question of ownership to git.
func owned(string) bool { return false }

// busy takes no lock: rivals then settle their races by retrying.
func busy(*os.File) bool { return false }
