package spawn

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const libraryName = "libvitro.so"

// ShowOnlyVitro sets this process's environment so that the programs that it starts find no driver
// but the one that lies beside this executable.
func ShowOnlyVitro() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	library := filepath.Join(filepath.Dir(self), libraryName)
	if _, err := os.Stat(library); err != nil {
		return fmt.Errorf("the driver has to lie beside the command: %w", err)
	}
	return errors.Join(
		// ocl-icd takes a library here. The Khronos loader takes only a folder, so it finds nothing,
		os.Setenv("OCL_ICD_VENDORS", library),
		// and then adds the libraries named here.
		os.Setenv("OCL_ICD_FILENAMES", library),
		os.Setenv("ZE_ENABLE_ALT_DRIVERS", library),
		os.Setenv("SYCL_DEVICE_ALLOWLIST", ""),
	)
}

// SelectorHidesVitro reports whether SYCL would pass over Vitro's device under this value of
// ONEAPI_DEVICE_SELECTOR, which is a list such as "opencl:cpu,gpu;!cuda:*".
func SelectorHidesVitro(selector string) bool {
	return selectorHides(selector, "opencl", "cpu") && selectorHides(selector, "level_zero", "gpu")
}

// selectorHides reports whether a selector hides the first device of a back end, which is of that type.
func selectorHides(selector, ownBackend, ownType string) bool {
	restricted, chosen := false, false
	for term := range strings.SplitSeq(strings.ToLower(selector), ";") {
		term, discards := strings.CutPrefix(strings.TrimSpace(term), "!")
		backend, devices, _ := strings.Cut(term, ":")
		matches := (backend == "*" || backend == ownBackend) &&
			slices.ContainsFunc(strings.Split(devices, ","), func(device string) bool {
				device, _, _ = strings.Cut(device, ".") // what follows names sub-devices
				return device == "*" || device == ownType || device == "0"
			})
		switch {
		case discards && matches:
			return true
		case !discards && term != "":
			restricted, chosen = true, chosen || matches
		}
	}
	return restricted && !chosen
}
