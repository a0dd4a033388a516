//go:build !unix

package refs

import "os"

// tryLock takes no lock: rivals then settle their races by retrying.
func tryLock(*os.File) (held, busy bool) { return false, false }
