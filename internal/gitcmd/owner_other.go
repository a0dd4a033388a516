//go:build !unix

package gitcmd

// owned leaves the question of ownership to git.
func owned(string) bool { return false }
