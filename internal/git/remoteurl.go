package git

// RemoteURL returns the URL from which git fetches a remote, after url.*.insteadOf.
// It may hold a password.
func (r *Repo) RemoteURL(remote string) (string, error) {
	return r.git.Line("ls-remote", "--get-url", "--", remote)
}
