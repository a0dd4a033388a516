package lang

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
)

// Digest returns a short string that stands for a list of strings. It is empty
// if they all are.
func Digest(parts ...string) string {
	if !slices.ContainsFunc(parts, func(part string) bool { return part != "" }) {
		return ""
	}
	data := make([]byte, 0, 256)
	for _, part := range parts {
		data = binary.AppendUvarint(data, uint64(len(part)))
		data = append(data, part...)
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Abridge returns tokens as they are if they are few, and else their digest. It
// is for those that many declarations share, which would take quadratic room.
func Abridge(tokens string) string {
	const longest = 256
	if len(tokens) <= longest {
		return tokens
	}
	return Digest(tokens) + " "
}
