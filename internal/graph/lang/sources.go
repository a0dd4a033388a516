package lang

// Sources is the part of a [Project] that takes no parsing.
type Sources interface {
	Files() []string
	Manifests() []string
	Read(path string) ([]byte, error)
}
