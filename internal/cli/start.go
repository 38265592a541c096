package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"vitro/internal/compiler"
	"vitro/internal/device"
	"vitro/internal/settings"
	"vitro/internal/spawn"
)

// startFlags are those of every command that starts a program.
type startFlags struct {
	device, dump, inject, buildOptions string

	chosen device.Device // once the flags are checked
}

func (f *startFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SetInterspersed(false) // what follows the program's name is its own
	flags.StringVar(&f.device, "device", "cpu", "run kernels on `DEVICE`, as 'vitro devices' calls it")
	flags.StringVar(&f.dump, "dump", "", "save each source, its options and its build log in `DIR`")
	flags.StringVar(&f.inject, "inject", "", "compile the copies in `DIR`, from --dump, in place of the program's sources")
	flags.StringVar(&f.buildOptions, "build-options", "", "add `OPTIONS` to each compilation")
}

// prepare checks the flags, sets the environment, and finds the program.
func (f *startFlags) prepare(args []string) (*spawn.Program, error) {
	if len(args) == 0 {
		return nil, usagef("name a program to run")
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	program, err := spawn.Find(args)
	if err != nil {
		return nil, err
	}
	if f.dump != "" {
		if err := os.MkdirAll(f.dump, 0o777); err != nil {
			return nil, err
		}
	}
	if selector := os.Getenv("ONEAPI_DEVICE_SELECTOR"); spawn.SelectorHidesVitro(selector) {
		fmt.Fprintf(os.Stderr, "vitro: warning: ONEAPI_DEVICE_SELECTOR=%q hides Vitro from SYCL programs\n", selector)
	}
	return program, errors.Join(
		spawn.ShowOnlyVitro(),
		export(settings.Device, f.device),
		export(settings.BuildOptions, f.buildOptions),
		exportFolder(settings.SourceDir, cmp.Or(settings.SourceDir.Get(), ".")),
		exportFolder(settings.Dump, f.dump),
		exportFolder(settings.Inject, f.inject),
	)
}

func (f *startFlags) check() (err error) {
	if f.chosen, err = chooseDevice(f.device); err != nil {
		return err
	}
	if err := compiler.CheckOptions(f.buildOptions); err != nil {
		return usagef("--build-options: %w", err)
	}
	return nil
}
