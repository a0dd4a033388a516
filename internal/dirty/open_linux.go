package dirty

import "golang.org/x/sys/unix"

// toSearch opens a folder only to find files in it, which spares the file system all work.
const toSearch = unix.O_PATH
