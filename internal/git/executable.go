package git

// TracksModes reports whether git takes a file's run bit from the disk. On Windows it does not.
func (r *Repo) TracksModes() (bool, error) {
	value, err := r.git.Line("config", "--type=bool", "--default=true", "core.fileMode")
	return value == "true", err
}

// StageExecutable stages files, by their paths from the root, with the run bit.
func (r *Repo) StageExecutable(paths ...string) error {
	_, err := r.git.Output(append([]string{"update-index", "--add", "--chmod=+x", "--"}, paths...)...)
	return err
}
