package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"vitro/internal/probe"
	"vitro/internal/report"
	"vitro/internal/settings"
	"vitro/internal/spawn"
)

// probeFlags are those that make the run command probe its program.
type probeFlags struct {
	file, json, logFile string
	records             int
	filter              filterFlags
}

func (f *probeFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.file, "probe", "", "inline the OpenCL C functions of `FILE` into each kernel, and report what they gather")
	flags.IntVar(&f.records, "probe-records", probe.DefaultRecords, "keep the probe's first `N` records in each process")
	flags.StringVar(&f.json, "json", "", "save the probe's results as JSON in `FILE`")
	flags.StringVar(&f.logFile, "log-file", "", "write the probe's report to `FILE` instead of standard error")
	f.filter.add(cmd)
}

// checkUnused refuses the flags that mean nothing without a probe.
func (*probeFlags) checkUnused(cmd *cobra.Command) error {
	for _, name := range []string{"probe", "probe-records", "json", "log-file", "kernel-name", "launch-skip", "launch-count"} {
		if cmd.Flags().Changed(name) {
			return usagef("--%s needs --probe FILE", name)
		}
	}
	return nil
}

func (f *probeFlags) outputs(self report.Process) (outputs []output[*report.Probed], err error) {
	if sameFile(f.file, f.json) || sameFile(f.file, f.logFile) {
		return nil, usagef("the results would overwrite the probe %s", f.file)
	}
	if f.json != "" {
		outputs = append(outputs, output[*report.Probed]{report.Pattern(f.json), (*report.Probed).WriteJSON, (*report.Probed).WriteJSON})
	}
	outputs = append(outputs, output[*report.Probed]{report.Pattern(f.logFile), (*report.Probed).WriteText, (*report.Probed).WriteText})
	return outputs, makeWritable(outputs, self)
}

// export compiles the probe, so that a mistake in it stops the run before it starts.
func (f *probeFlags) export(start *startFlags) error {
	records := strconv.Itoa(f.records)
	if _, err := settings.ProbeRecords.Parse(records); err != nil {
		return usagef("--probe-records: %w", err)
	}
	if err := f.filter.export(); err != nil {
		return err
	}
	path, err := filepath.Abs(f.file)
	if err != nil {
		return err
	}
	p, err := probe.Load(start.chosen.Compiler(), path)
	if err != nil {
		return err
	}
	fmt.Fprint(os.Stderr, p.Log)
	return errors.Join(export(settings.Probe.Row, path), export(settings.ProbeRecords.Row, records))
}

func (f *probeFlags) run(start *startFlags, args []string, exit *spawn.Exit) error {
	self := report.CurrentProcess(os.Getenv)
	outputs, err := f.outputs(self)
	if err != nil {
		return err
	}
	program, err := start.prepare(args)
	if err != nil {
		return err
	}
	if err := f.export(start); err != nil {
		return err
	}
	results, err := record(program, exit, settings.ProbeDir.Row, probe.Collect)
	if exit.PID == 0 {
		return err
	}
	// A process that launched nothing, such as mpirun, gets no file of its own.
	results = slices.DeleteFunc(results, func(p *report.Probed) bool { return len(p.Kernels) == 0 && p.FirstProcess().Rank == nil })
	if len(results) == 0 {
		self.PID = exit.PID
		results = []*report.Probed{{Processes: []report.Process{self}}}
	}
	for _, p := range results {
		p.Command, p.Probe = args, f.file
	}
	for _, o := range outputs {
		err = errors.Join(err, o.save(results, report.MergeProbed))
	}
	return err
}

// showProbed is the report command for the saved results of one probe.
func (f *reportFlags) showProbed(paths []string) error {
	if f.output.html != "" || f.output.pprof != "" || len(f.baselines) > 0 {
		return usagef("--html, --pprof and --baseline are for profiles, not for a probe's results")
	}
	var results []*report.Probed
	for _, path := range paths {
		p, err := report.ReadProbed(path)
		if err != nil {
			return err
		}
		results = append(results, p)
	}
	first := slices.IndexFunc(results, func(p *report.Probed) bool { return len(p.Kernels) > 0 })
	for i, p := range results {
		if len(p.Kernels) > 0 && (!slices.Equal(p.Columns, results[first].Columns) || !slices.Equal(p.Fields, results[first].Fields)) {
			return fmt.Errorf("%s and %s cannot be merged: they are from different probes", paths[first], paths[i])
		}
	}
	var outputs []output[*report.Probed]
	if f.output.json != "" {
		outputs = append(outputs, output[*report.Probed]{file: report.Pattern(f.output.json), write: (*report.Probed).WriteJSON})
	}
	text, err := saveAll(outputs, results, report.MergeProbed, paths)
	if err != nil {
		return err
	}
	return report.MergeProbed(results...).WriteText(text)
}
