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
	"cl_khr_command_buffer", "cl_khr_device_uuid", "cl_khr_suggested_local_work_size",
	"cl_khr_spirv_linkonce_odr", "cl_khr_spirv_no_integer_wrap_decoration",
	"cl_arm_shared_virtual_memory", "cl_intel_unified_shared_memory", "cl_intel_required_subgroup_size",
}

// versionOf returns the version of an extension's specification that Vitro follows.
func versionOf(name string) uint32 {
	switch name {
	case "cl_khr_command_buffer":
		return Version(0, 9) | 8
	case "cl_khr_integer_dot_product":
		return Version(2, 0)
	}
	return Version(1, 0)
}

// Split returns the extensions and the OpenCL C features of a device whose
// compiler is given the names in language.
func Split(language []string) (extensions, features []Named) {
	for _, name := range slices.Concat(ofAPI, language) {
		switch e := (Named{name, versionOf(name)}); {
		case strings.HasPrefix(name, "__opencl_c_"):
			features = append(features, Named{name, Version(3, 0)})
		case !slices.Contains(extensions, e):
			extensions = append(extensions, e)
		}
	}
	return extensions, features
}
