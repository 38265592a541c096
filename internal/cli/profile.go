package cli

import (
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"vitro/internal/profile"
	"vitro/internal/report"
	"vitro/internal/settings"
	"vitro/internal/spawn"
)

type profileFlags struct {
	start         startFlags
	filter        filterFlags
	counters      bool
	json, logFile string
}

func profileCommand(exit *spawn.Exit) *cobra.Command {
	var f profileFlags
	cmd := &cobra.Command{
		Use:   "profile [flags] [--] PROGRAM [ARGS...]",
		Short: "Run a program, and report the time of each kernel",
		Long: `Runs a program on Vitro, and reports the launches and time of each kernel and launch shape,
then the time of builds and transfers. Child processes are included, and so is all that
happened before a crash.

In a file name, %p is a process id and %r an MPI rank: each gets a file of its own.`,
		Example: `  vitro profile ./solver --steps 100
  vitro profile --json profile.json -- pytest tests/
  vitro profile --counters ./solver
  vitro profile --kernel-name '^gemm' --launch-skip 10 --launch-count 5 ./solver
  vitro profile --log-file rank%r.txt mpirun -n 4 ./solver`,
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args, exit) },
	}
	cmd.Flags().StringVar(&f.json, "json", "", "also save the profile as JSON in `FILE`")
	cmd.Flags().StringVar(&f.logFile, "log-file", "", "write the report to `FILE` instead of standard error")
	cmd.Flags().BoolVar(&f.counters, "counters", false, "count memory accesses, branches and more on each line, and say what to fix")
	f.filter.add(cmd)
	f.start.add(cmd)
	return cmd
}

// An output is a view of the profile, and where it goes.
type output struct {
	file  report.Pattern // standard error, if empty
	write func(*report.Profile, io.Writer) error
}

func (f *profileFlags) outputs(self report.Process) ([]output, error) {
	outputs := []output{{report.Pattern(f.logFile), (*report.Profile).WriteText}}
	if f.json != "" {
		// It goes first, so that it is saved even if standard error is a closed pipe.
		outputs = slices.Insert(outputs, 0, output{report.Pattern(f.json), (*report.Profile).WriteJSON})
	}
	for i, o := range outputs {
		if o.file != "" {
			outputs[i].file = o.file.ApartFromOtherRanks(self)
			if err := outputs[i].file.Check(self); err != nil {
				return nil, err
			}
		}
	}
	return outputs, nil
}

func (f *profileFlags) run(args []string, exit *spawn.Exit) error {
	self := report.CurrentProcess(os.Getenv)
	outputs, err := f.outputs(self)
	if err != nil {
		return err
	}
	if err := errors.Join(f.filter.export(), exportSwitch(settings.Counters.Row, f.counters)); err != nil {
		return err
	}
	program, err := f.start.prepare(args)
	if err != nil {
		return err
	}
	records, err := record(program, exit)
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
	for _, o := range outputs {
		err = errors.Join(err, o.save(args, records))
	}
	return err
}

// record runs the program, sets exit if it started, and returns what its processes left.
func record(program *spawn.Program, exit *spawn.Exit) (records []profile.Record, err error) {
	folder, err := os.MkdirTemp("", "vitro-profile-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	if err := exportFolder(settings.ProfileDir.Row, folder); err != nil {
		return nil, err
	}
	if *exit, err = program.Run(); err != nil {
		return nil, err
	}
	return profile.Collect(folder)
}

// save writes, to each file that the pattern gives, the profile of the processes that share it. A
// profile that cannot be saved goes to standard error, so that it is not lost.
func (o output) save(command []string, records []profile.Record) (err error) {
	if o.file == "" {
		return o.write(profile.Merge(command, records), os.Stderr)
	}
	shares := map[string][]profile.Record{}
	for _, r := range records {
		path := o.file.For(r.Process)
		shares[path] = append(shares[path], r)
	}
	for _, path := range slices.Sorted(maps.Keys(shares)) {
		p := profile.Merge(command, shares[path])
		if failure := report.WriteFile(path, func(w io.Writer) error { return o.write(p, w) }); failure != nil {
			err = errors.Join(err, failure, o.write(p, os.Stderr))
		}
	}
	return err
}
