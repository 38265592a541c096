package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"vitro/internal/compiler"
	"vitro/internal/device"
	"vitro/internal/platform"
	"vitro/internal/settings"
	"vitro/internal/spawn"
)

// startFlags are those of every command that starts a program. They reach the driver, in the program
// and its children, as settings in the environment.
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
		export(settings.Device.Row, f.device),
		export(settings.BuildOptions.Row, f.buildOptions),
		exportFolder(settings.SourceDir.Row, cmp.Or(settings.SourceDir.Get(), ".")),
		exportFolder(settings.Dump.Row, f.dump),
		exportFolder(settings.Inject.Row, f.inject),
	)
}

func (f *startFlags) check() error {
	choice, err := settings.Device.Parse(f.device)
	if err != nil {
		return usagef("--device %s: %w", f.device, err)
	}
	if f.chosen, err = platform.Choose(allDevices(), choice); err != nil {
		return usagef("--device %s: %w", f.device, err)
	}
	if err := compiler.CheckOptions(f.buildOptions); err != nil {
		return usagef("--build-options: %w", err)
	}
	return nil
}

// record runs the program with a setting that names a new folder, sets exit if it started, and
// returns what its processes left there.
func record[R any](program *spawn.Program, exit *spawn.Exit, setting settings.Row, collect func(folder string) ([]R, error)) ([]R, error) {
	return recordWatched(program, exit, setting, func(string) {}, collect)
}

// lookInterval is how long a record may wait to be looked at.
const lookInterval = 200 * time.Millisecond

// recordWatched is record for a tool that also looks into the folder while the program runs. That
// happens on a goroutine which has ended before collect is called.
func recordWatched[R any](program *spawn.Program, exit *spawn.Exit, setting settings.Row,
	look func(folder string), collect func(folder string) ([]R, error),
) (records []R, err error) {
	folder, err := os.MkdirTemp("", "vitro-records-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	if err := exportFolder(setting, folder); err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		for {
			select {
			case ended <- struct{}{}:
				return
			case <-time.After(lookInterval):
				look(folder)
			}
		}
	}()
	*exit, err = runWithProgress(program)
	if <-ended; err != nil {
		return nil, err
	}
	return collect(folder)
}

// export sets a setting, unless its flag was left out.
func export(setting settings.Row, value string) error {
	if value == "" {
		return nil
	}
	return os.Setenv(setting.Name, value)
}

// exportSwitch sets a setting either way, since the environment may have it from an outer command.
func exportSwitch(setting settings.Row, on bool) error {
	if on {
		return export(setting, "1")
	}
	return export(setting, "0")
}

// exportFolder exports a folder by a path that holds in any working folder.
func exportFolder(setting settings.Row, path string) error {
	if path == "" {
		return nil
	}
	if _, err := os.Stat(path + "/"); err != nil {
		return err
	}
	path, err := filepath.Abs(path)
	return errors.Join(err, export(setting, path))
}

// filterFlags confine a tool to some launches.
type filterFlags struct {
	kernelName  string
	skip, count int
}

func (f *filterFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.kernelName, "kernel-name", "", "only kernels in whose names `REGEX` finds a match")
	flags.IntVar(&f.skip, "launch-skip", 0, "pass over the first `N` launches of those kernels, in each process")
	flags.IntVar(&f.count, "launch-count", 0, "only `N` launches after that (default all)")
}

func (f *filterFlags) export() error {
	if _, err := kernelPattern(f.kernelName); err != nil {
		return err
	}
	if f.skip < 0 || f.count < 0 {
		return usagef("--launch-skip and --launch-count cannot be negative")
	}
	return errors.Join(
		os.Setenv(settings.KernelName.Name, f.kernelName),
		os.Setenv(settings.LaunchSkip.Name, strconv.Itoa(f.skip)),
		os.Setenv(settings.LaunchCount.Name, strconv.Itoa(f.count)),
	)
}

func kernelPattern(flag string) (*regexp.Regexp, error) {
	pattern, err := settings.KernelName.Parse(flag)
	if err != nil {
		return nil, usagef("--kernel-name: %w", err)
	}
	return pattern, nil
}
