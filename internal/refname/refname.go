// Package refname names byleave's logs, and says where a remote keeps them.
//
// A prefix is the policy's remote_refs, such as refs/byleave. A log's name
// follows it after a slash.
package refname

import (
	"slices"
	"strings"
)

// The logs that all targets share.
const (
	Board    = "board"    // tasks and declarations
	Requests = "requests" // requests for pins, and their refusals
	// Blobs holds the content that pins name. It is large and seldom needed, so a
	// remote keeps it under [BlobsPrefix], where no sync looks.
	Blobs = "blobs"
)

// Notes is where a clone keeps byleave's notes, and by default a remote too.
const Notes = "refs/notes/byleave"

const (
	grantsFolder = "grants"
	landedFolder = "landed"
)

// Grants returns the name of a target's log of grants.
func Grants(target string) string { return grantsFolder + "/" + escape(target) }

// Landed returns the name of a target's log of ratifications.
func Landed(target string) string { return landedFolder + "/" + escape(target) }

func escape(target string) string {
	return strings.ReplaceAll(strings.ReplaceAll(target, "%", "%25"), "/", "%2F")
}

// IsLog reports whether name is that of a log which every sync carries. Whatever
// else lives under a prefix, such as a person's branch byleave/try, is none.
func IsLog(name string) bool {
	folder, target, nested := strings.Cut(name, "/")
	if !nested {
		return name == Board || name == Requests
	}
	return (folder == grantsFolder || folder == landedFolder) && !strings.Contains(target, "/")
}

// BlobsPrefix returns the prefix of [Blobs] on a remote whose other logs are
// under prefix.
func BlobsPrefix(prefix string) string { return prefix + "-pins" }

// RemoteNotes returns where a remote that has its logs under prefix has the
// notes. A host that takes only branches would refuse [Notes] too.
func RemoteNotes(prefix string) string {
	if strings.HasPrefix(prefix, "refs/heads/") {
		return prefix + "/notes"
	}
	return Notes
}

// IsOurs reports whether byleave writes ref on a remote whose logs are under
// prefix. Such a ref only moves forward, and is nobody's branch.
func IsOurs(prefix, ref string) bool {
	log, below := strings.CutPrefix(ref, prefix+"/")
	return below && IsLog(log) || ref == BlobsPrefix(prefix)+"/"+Blobs || ref == RemoteNotes(prefix)
}

// Obstructs reports whether ref would keep one of ours from being made. To git, no
// name can be both a ref and a folder of refs.
func Obstructs(prefix, ref string) bool {
	for i := range ref {
		if ref[i] == '/' && IsOurs(prefix, ref[:i]) {
			return true
		}
	}
	ours := []string{prefix + "/" + Grants(""), prefix + "/" + Landed(""), BlobsPrefix(prefix) + "/", RemoteNotes(prefix)}
	return slices.ContainsFunc(ours, func(name string) bool { return strings.HasPrefix(name, ref+"/") })
}
