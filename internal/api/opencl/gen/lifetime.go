package main

import (
	"fmt"
	"regexp"
	"strings"

	"vitro/internal/api/gluegen"
)

var (
	makesValue = regexp.MustCompile(`^cl(Create|Clone|Link)|Alloc(ARM|INTEL)?$`)
	freesLast  = regexp.MustCompile(`^cl(SVM|Mem|MemBlocking)Free`)
)

// lifetime follows the specification's naming of the calls that make, retain and release objects.
func lifetime(e gluegen.Signature) string {
	last := len(e.Params) - 1
	switch {
	case strings.HasPrefix(e.Name, "clRetain"):
		return ".Retains(a0)"
	case strings.HasPrefix(e.Name, "clRelease"):
		return ".Releases(a0)"
	case freesLast.MatchString(e.Name):
		return fmt.Sprintf(".Releases(a%d)", last)
	case strings.HasPrefix(e.Name, "clEnqueueSVMFree"):
		return fmt.Sprintf(".ReleasesAll(a1, a2).Makes(a%d)", last)
	case e.Params[last] == "order" || e.Params[last] == "cl_event*":
		return fmt.Sprintf(".Makes(a%d)", last)
	case e.ReturnsValue && makesValue.MatchString(e.Name):
		return ".ReturnsNew()"
	}
	return ""
}
