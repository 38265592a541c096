// Package extension lists what the platform and its devices advertise. The C
// front's copy is generated from here.
package extension

import (
	"slices"
	"strings"
)

// Named is an extension, a feature or a language, with its version.
type Named struct {
	Name    string
	Version uint32
}

// Version packs a version as cl_version does.
func Version(major, minor uint32) uint32 { return major<<22 | minor<<12 }

// ofAPI are the extensions that leave OpenCL C as it is.
var ofAPI = []string{
	"cl_khr_icd", "cl_khr_extended_versioning", "cl_khr_create_command_queue", "cl_khr_il_program",
	"cl_arm_shared_virtual_memory", "cl_intel_unified_shared_memory", "cl_intel_required_subgroup_size",
}

// Split returns the extensions and the OpenCL C features of a device whose
// compiler is given the names in language.
func Split(language []string) (extensions, features []Named) {
	for _, name := range slices.Concat(ofAPI, language) {
		switch e := (Named{name, Version(1, 0)}); {
		case strings.HasPrefix(name, "__opencl_c_"):
			features = append(features, Named{name, Version(3, 0)})
		case !slices.Contains(extensions, e):
			extensions = append(extensions, e)
		}
	}
	return extensions, features
}
