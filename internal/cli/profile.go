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
	"vitro/internal/roofline"
	"vitro/internal/settings"
	"vitro/internal/spawn"
)

type profileFlags struct {
	start    startFlags
	filter   filterFlags
	counters bool
	hardware bool
	output   outputFlags
	logFile  string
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
bandwidth and FLOP rate against the card's peaks, cache hit rates, and occupancy with what limits it.

In a file name, %p is a process id and %r an MPI rank: each gets a file of its own.`,
		Example: `  vitro profile ./solver --steps 100
  vitro profile --json profile.json -- pytest tests/
  vitro profile --counters --html profile.html ./solver
  vitro profile --device gpu --hardware ./solver
  vitro profile --kernel-name '^gemm' --launch-skip 10 --launch-count 5 ./solver
  vitro profile --log-file rank%r.txt mpirun -n 4 ./solver`,
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args, exit) },
	}
	f.output.add(cmd)
	cmd.Flags().StringVar(&f.logFile, "log-file", "", "write the report to `FILE` instead of standard error")
	cmd.Flags().BoolVar(&f.counters, "counters", false, "count memory accesses, branches and more on each line, and say what to fix")
	cmd.Flags().BoolVar(&f.hardware, "hardware", false, "read a GPU's own counters: bandwidth, FLOP rate, cache hits and occupancy")
	f.filter.add(cmd)
	f.start.add(cmd)
	return cmd
}

func (f *profileFlags) outputs(self report.Process) ([]output[*report.Profile], error) {
	// The text goes last, so that the files are saved even if standard error is a closed pipe.
	outputs := append(f.output.outputs(), output[*report.Profile]{report.Pattern(f.logFile), (*report.Profile).WriteText, (*report.Profile).WriteText})
	return outputs, makeWritable(outputs, self)
}

func (f *profileFlags) run(args []string, exit *spawn.Exit) error {
	self := report.CurrentProcess(os.Getenv)
	outputs, err := f.outputs(self)
	if err != nil {
		return err
	}
	if err := errors.Join(f.filter.export(), exportSwitch(settings.Counters.Row, f.counters), exportSwitch(settings.Hardware.Row, f.hardware)); err != nil {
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
	records, err := record(program, exit, settings.ProfileDir.Row, profile.Collect)
	if exit.PID == 0 {
		return err
	}
	if len(records) == 0 {
		self.PID = exit.PID
		records = []profile.Record{{Process: self}}
	}
	if dir, err := os.Getwd(); err == nil { // the program may have removed it
		profile.NameSources(records, dir)
	}
	profiles := profilesOf(args, records)
	if f.hardware || f.output.html != "" || f.output.json != "" { // a saved profile may become a page later
		addRoofs(profiles, f.start.chosen)
	}
	for _, o := range outputs {
		err = errors.Join(err, o.save(profiles, report.Merge))
	}
	return err
}

// profilesOf returns a profile for each record. It leaves out a process that only listed the
// devices while others used them, as mpirun does.
func profilesOf(command []string, records []profile.Record) (profiles []*report.Profile) {
	for _, r := range records {
		p := r.Profile(command)
		p.Vitro = version()
		profiles = append(profiles, p)
	}
	if !slices.ContainsFunc(profiles, func(p *report.Profile) bool { return len(p.Devices) > 0 }) {
		return profiles
	}
	return slices.DeleteFunc(profiles, func(p *report.Profile) bool { return len(p.Devices) == 0 && p.Processes[0].Rank == nil })
}

// addRoofs gives each counted or measured profile the roof of the device.
func addRoofs(profiles []*report.Profile, d device.Device) {
	users := slices.DeleteFunc(slices.Clone(profiles), func(p *report.Profile) bool {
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
