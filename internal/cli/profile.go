package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"vitro/internal/device"
	"vitro/internal/profile"
	"vitro/internal/report"
	"vitro/internal/report/profiles"
	"vitro/internal/report/profiles/html"
	"vitro/internal/report/profiles/pprof"
	"vitro/internal/roofline"
	"vitro/internal/settings"
	"vitro/internal/spawn"
)

type profileFlags struct {
	start    startFlags
	filter   filterFlags
	counters bool
	hardware bool
	files    profileFiles
	logFile  report.Pattern
}

// profileFiles name the files for a profile's views.
type profileFiles struct{ json, html, pprof report.Pattern }

func (f *profileFiles) add(cmd *cobra.Command, what string) {
	addFileFlag(cmd, &f.json, "json", "save "+what+" as JSON in `FILE`")
	addFileFlag(cmd, &f.html, "html", "save the report as one web page in `FILE`")
	addFileFlag(cmd, &f.pprof, "pprof", "save the profile for 'go tool pprof' in `FILE`")
}

func (f *profileFiles) outputs() []output[*profiles.Profile] {
	return named(
		output[*profiles.Profile]{f.json, (*profiles.Profile).WriteJSON, true},
		output[*profiles.Profile]{file: f.html, write: html.Write},
		output[*profiles.Profile]{file: f.pprof, write: pprof.Write},
	)
}

func profileCommand(exit *spawn.Exit) *cobra.Command {
	var f profileFlags
	cmd := &cobra.Command{
		Use:   "profile [flags] [--] PROGRAM [ARGS...]",
		Short: "Run a program, and report each kernel's time and the lines to fix",
		Long: `Runs a program on Vitro, and reports the launches and time of each kernel and launch shape,
then the time of API calls, waits, transfers and builds. Child processes are included, and so
is all that happened before a crash.

With --counters, kernels also count exactly what each line of their source does, and the
report names the lines to fix. Counted kernels run slower.

With --hardware, on a GPU, each launch runs alone under the card's own counters. The report gives
bandwidth and FLOP rate against the card's peaks, cache hit rates, and occupancy with what limits it.` + fileNamesHelp,
		Example: `  vitro profile ./solver --steps 100
  vitro profile --json profile.json -- pytest tests/
  vitro profile --counters --html profile.html ./solver
  vitro profile --device gpu --hardware ./solver
  vitro profile --kernel-name '^gemm' --launch-skip 10 --launch-count 5 ./solver
  vitro profile --log-file rank%r.txt mpirun -n 4 ./solver`,
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args, exit) },
	}
	f.files.add(cmd, "the profile")
	addLogFlag(cmd, &f.logFile, "the report")
	cmd.Flags().BoolVar(&f.counters, "counters", false, "count memory accesses, branches and more on each line, and say what to fix")
	cmd.Flags().BoolVar(&f.hardware, "hardware", false, "read a GPU's own counters: bandwidth, FLOP rate, cache hits and occupancy")
	f.filter.add(cmd)
	f.start.add(cmd)
	return cmd
}

func (f *profileFlags) run(args []string, exit *spawn.Exit) error {
	if err := claimFiles(inputs{}, &f.files.json, &f.files.html, &f.files.pprof, &f.logFile); err != nil {
		return err
	}
	if err := errors.Join(f.filter.export(), exportSwitch(settings.Counters, f.counters), exportSwitch(settings.Hardware, f.hardware)); err != nil {
		return err
	}
	program, err := f.start.prepare(args)
	if err != nil {
		return err
	}
	if f.hardware {
		if err := profile.CheckHardware(f.start.chosen); err != nil {
			return usagef("--hardware on --device %s: %w", f.start.device, err)
		}
	}
	return recording{setting: settings.ProfileDir, finish: func(folder string) error {
		all, err := collectProfiles(folder, args, *exit)
		if !slices.ContainsFunc(all, func(p *profiles.Profile) bool { return len(p.Kernels) > 0 }) {
			defer f.filter.warnOfNone()
		}
		if f.hardware || f.files.html != "" || f.files.json != "" { // a saved profile may become a page later
			addRoofs(all, f.start.chosen)
		}
		text := output[*profiles.Profile]{f.logFile, (*profiles.Profile).WriteText, true}
		return errors.Join(err, save(append(f.files.outputs(), text), all, profiles.Merge))
	}}.run(program, exit)
}

// collectProfiles returns a profile for each process of a program that has ended. It leaves out one
// that is no rank and only listed the devices while others used them, as mpirun does.
func collectProfiles(folder string, command []string, exit spawn.Exit) (all []*profiles.Profile, err error) {
	records, err := profile.Collect(folder)
	if len(records) == 0 {
		records = []profile.Record{{Process: standIn(exit)}}
	}
	if dir, err := os.Getwd(); err == nil { // the program may have removed it
		profile.NameSources(records, dir)
	}
	for _, r := range records {
		p := r.Profile(command)
		p.Vitro = version()
		all = append(all, p)
	}
	if slices.ContainsFunc(all, func(p *profiles.Profile) bool { return len(p.Devices) > 0 }) {
		all = slices.DeleteFunc(all, func(p *profiles.Profile) bool { return len(p.Devices) == 0 && p.FirstProcess().Rank == nil })
	}
	return all, err
}

// addRoofs gives each counted or measured profile the roof of the device.
func addRoofs(all []*profiles.Profile, d device.Device) {
	users := slices.DeleteFunc(slices.Clone(all), func(p *profiles.Profile) bool {
		return !p.HasCounters() && !p.HasHardware() || !slices.Contains(p.Devices, d.Info().Name)
	})
	if len(users) == 0 {
		return
	}
	roof, err := roofline.Of(d)
	if err != nil {
		fmt.Fprintln(os.Stderr, "vitro: warning: there will be no roofline:", err)
		return
	}
	for _, p := range users {
		p.Roofs = append(p.Roofs, roof)
	}
}
