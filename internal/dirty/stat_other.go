//go:build !linux && !darwin

package dirty

import (
	"errors"
	"time"
)

// On Windows git gets a folder's metadata in one call, and a stat of each file would be slower.
const canSurvey = false

type handle int

const workingFolder handle = 0

func (handle) open(string) (handle, error) { return 0, errors.ErrUnsupported }

func (handle) close() {}

func (handle) stat(string, time.Time) (m meta, isFolder bool) { return meta{stamp: unsettled}, false }
