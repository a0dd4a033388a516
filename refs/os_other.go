//go:build !unix

package refs

import "os"

// owned leaves the question of ownership to git.
func owned(string) bool { return false }

// tryLock takes no lock: rivals then settle their races by retrying.
func tryLock(*os.File) (held, busy bool) { return false, false }
