package dirty

import "golang.org/x/sys/unix"

// toSearch opens a folder to find files in it.
const toSearch = unix.O_RDONLY
