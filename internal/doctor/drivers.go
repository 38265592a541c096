package doctor

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"vitro/internal/doctor/loaders"
	"vitro/internal/spawn"
)

// An Asker has a new process, with that environment, call loaders.Ask. It also returns what the
// drivers said on standard error.
type Asker func(api loaders.API, environment []string) (answer loaders.Answer, said string, err error)

const reinstall = "Install Vitro again: libvitro.so and libvitro-core.so of one build belong beside the command."

// reach tries a loader as a program under 'vitro run' would. If it is missing, the finding is the one given.
func reach(ask Asker, api loaders.API, missing Finding) (loaders.Answer, Finding) {
	if err := spawn.ShowOnlyVitro(); err != nil {
		return loaders.Answer{}, Finding{Broken, err.Error(), reinstall}
	}
	answer, said, err := ask(api, os.Environ())
	switch {
	case err != nil:
		return answer, Finding{missing.Grade, fmt.Sprintf("%s does not work: %v\n%s", api, err, said), missing.Remedy}
	case answer.Missing:
		return answer, missing
	case answer.Devices == 0:
		return answer, Finding{missing.Grade, fmt.Sprintf("%s finds no device of Vitro's\n%s", api, said), reinstall}
	}
	return answer, fine("%s reaches Vitro", api)
}

func tryOpenCL(ask Asker) Finding {
	_, finding := reach(ask, loaders.OpenCL, Finding{Broken, fmt.Sprint(loaders.OpenCL, " does not load"),
		"Install the loader: sudo apt install ocl-icd-libopencl1"})
	return finding
}

func tryLevelZero(ask Asker) Finding {
	answer, finding := reach(ask, loaders.LevelZero, Finding{Limited, fmt.Sprint(loaders.LevelZero, " does not load, and Level Zero programs need it"),
		"Install the loader: sudo apt install libze1"})
	if library := os.Getenv("ZE_ENABLE_ALT_DRIVERS"); finding.Grade != Fine && !answer.Missing && strings.Contains(library, ",") {
		return Finding{Limited, fmt.Sprintf("%s cuts the path %s at its comma", loaders.LevelZero, library), "Move Vitro to a folder whose path has none."}
	}
	if finding.Grade == Fine && answer.Old {
		return Finding{Limited, finding.Text + ", but is older than Level Zero 1.10",
			"For SYCL, put a current loader on LD_LIBRARY_PATH, such as conda-forge's level-zero."}
	}
	return finding
}

// tryRegistration tells what an OpenCL program finds when the user starts it without the command.
func tryRegistration(ask Asker, environment []string) Finding {
	answer, said, err := ask(loaders.OpenCL, environment)
	if err != nil {
		return Finding{Limited, fmt.Sprintf("listing the machine's OpenCL drivers fails: %v\n%s", err, said),
			"Take the files out of /etc/OpenCL/vendors one by one to find the driver at fault. Vitro's commands load none of them."}
	}
	list := "without the command, programs find " + strings.Join(answer.Platforms, ", then ")
	switch place := slices.Index(answer.Platforms, loaders.Vitro); {
	case place < 0:
		return fine("Vitro is not registered, so programs find it only under its commands")
	case place == 0 && slices.ContainsFunc(answer.Platforms, func(name string) bool { return name != loaders.Vitro }):
		return Finding{Limited, list + "; many take the first",
			"To keep them on their driver, remove vitro.icd from the loader's folder. Vitro's commands do not need it."}
	}
	return fine("%s", list)
}
