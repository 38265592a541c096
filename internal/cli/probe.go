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
	"vitro/internal/report/probed"
	"vitro/internal/settings"
	"vitro/internal/spawn"
)

// probeFlags are those that make the run command probe its program.
type probeFlags struct {
	file          string
	json, logFile report.Pattern
	records       int
	filter        filterFlags
}

func (f *probeFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.file, "probe", "", "inline the OpenCL C functions of `FILE` into each kernel, and report what they gather")
	flags.IntVar(&f.records, "probe-records", probe.DefaultRecords, "keep the probe's first `N` records in each process")
	addFileFlag(cmd, &f.json, "json", "save the probe's results as JSON in `FILE`")
	addLogFlag(cmd, &f.logFile, "the probe's report")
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
	return errors.Join(export(settings.Probe, path), export(settings.ProbeRecords, records))
}

func (f *probeFlags) run(start *startFlags, args []string, exit *spawn.Exit) error {
	if err := claimFiles(inputs{"the probe", []string{f.file}}, &f.json, &f.logFile); err != nil {
		return err
	}
	program, err := start.prepare(args)
	if err != nil {
		return err
	}
	if err := f.export(start); err != nil {
		return err
	}
	return recording{setting: settings.ProbeDir, finish: func(folder string) error {
		results, err := f.collect(folder, args, *exit)
		if !slices.ContainsFunc(results, func(p *probed.Results) bool { return len(p.Kernels) > 0 }) {
			defer f.filter.warnOfNone()
		}
		text := output[*probed.Results]{f.logFile, (*probed.Results).WriteText, true}
		return errors.Join(err, save(append(probedOutputs(f.json), text), results, probed.Merge))
	}}.run(program, exit)
}

// collect leaves out a process that is no rank and launched nothing, such as mpirun.
func (f *probeFlags) collect(folder string, command []string, exit spawn.Exit) ([]*probed.Results, error) {
	results, err := probe.Collect(folder)
	results = slices.DeleteFunc(results, func(p *probed.Results) bool { return len(p.Kernels) == 0 && p.FirstProcess().Rank == nil })
	if len(results) == 0 {
		results = []*probed.Results{{Processes: []report.Process{standIn(exit)}}}
	}
	for _, p := range results {
		p.Command, p.Probe = command, f.file
	}
	return results, err
}

func probedOutputs(json report.Pattern) []output[*probed.Results] {
	return named(output[*probed.Results]{json, (*probed.Results).WriteJSON, true})
}
