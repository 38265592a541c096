package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"vitro/internal/report"
	"vitro/internal/report/findings"
	"vitro/internal/settings"
	"vitro/internal/spawn"
)

type checkFlags struct {
	start     startFlags
	filter    filterFlags
	checks    string
	suppress  []string
	errorCode int

	json, sarif, logFile report.Pattern
}

func checkCommand(exit *spawn.Exit) *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [flags] [--] PROGRAM [ARGS...]",
		Short: "Run a program, and find memory errors and races in its kernels",
		Long: `Runs a program on Vitro with its kernels checked. Each bug is shown once, as soon as it is found,
with its source line, work-item and launch. A bad access is skipped, and the run goes on.
With a finding, a program that would have exited with 0 exits with 1.

API calls that fail and objects that are never released are notes, which leave the status alone.

The checks: ` + strings.Join(findings.CheckNames(), ", ") + `.` + fileNamesHelp,
		Example: `  vitro check ./solver --steps 2
  vitro check --checks out-of-bounds,misaligned -- python3 model.py
  vitro check --checks no-leak --suppress known.txt --sarif findings.sarif -- pytest tests/`,
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args, exit) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.checks, "checks", "all", "look for these `KINDS`, joined by commas; no-KIND leaves one out")
	flags.StringArrayVar(&f.suppress, "suppress", nil, "pass over the findings that the rules in `FILE` match; may be repeated")
	addFileFlag(cmd, &f.json, "json", "save the findings as JSON in `FILE`")
	addFileFlag(cmd, &f.sarif, "sarif", "save the findings as SARIF in `FILE`")
	addLogFlag(cmd, &f.logFile, "the report")
	flags.IntVar(&f.errorCode, "error-exitcode", statusFailure, "exit with `STATUS` after a finding")
	f.filter.add(cmd)
	f.start.add(cmd)
	return cmd
}

func (f *checkFlags) run(args []string, exit *spawn.Exit) error {
	run, err := f.plan(args)
	if err != nil {
		return err
	}
	program, err := f.start.prepare(args)
	if err != nil {
		return err
	}
	run.device = f.start.chosen.Info().Name
	return recording{setting: settings.CheckDir, watch: run.showNew, finish: func(folder string) error {
		reports, err := run.collect(folder, *exit)
		err = errors.Join(err, save(findingsOutputs(f.json, f.sarif), reports, findings.Merge))
		sum := findings.Merge(reports...)
		if sum.Launches == 0 {
			defer f.filter.warnOfNone()
		}
		if exit.Status == 0 && len(sum.Findings) > 0 {
			exit.Status = syscall.WaitStatus(f.errorCode << 8)
		}
		return errors.Join(err, run.showRest(reports))
	}}.run(program, exit)
}

func findingsOutputs(json, sarif report.Pattern) []output[*findings.Report] {
	return named(
		output[*findings.Report]{file: json, write: (*findings.Report).WriteJSON},
		output[*findings.Report]{file: sarif, write: (*findings.Report).WriteSARIF},
	)
}

// plan checks the flags, and exports those that the driver needs.
func (f *checkFlags) plan(args []string) (*checkRun, error) {
	checks, err := findings.ParseChecks(f.checks)
	if err != nil {
		return nil, usagef("--checks: %w", err)
	}
	if f.errorCode < 0 || f.errorCode > 255 {
		return nil, usagef("--error-exitcode must be from 0 to 255")
	}
	suppressions, err := readSuppressions(f.suppress)
	if err != nil {
		return nil, err
	}
	if err := claimFiles(inputs{"the suppressions", f.suppress}, &f.json, &f.sarif, &f.logFile); err != nil {
		return nil, err
	}
	return newCheckRun(args, checks, suppressions, f.logFile), errors.Join(f.filter.export(), os.Setenv(settings.Checks.Name, f.checks), unpoolSYCL())
}

// unpoolSYCL stops DPC++ from carving its buffers out of large allocations of Level Zero's, in which
// neither their ends nor their release could be seen. The user's own choice stands.
func unpoolSYCL() error {
	const variable = "UR_L0_DISABLE_USM_ALLOCATOR"
	return os.Setenv(variable, cmp.Or(os.Getenv(variable), "1"))
}

func readSuppressions(paths []string) (all findings.Suppressions, err error) {
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("--suppress: %w", err)
		}
		rules, err := findings.ParseSuppressions(path, string(text))
		if err != nil {
			return nil, err
		}
		all = append(all, rules...)
	}
	return all, nil
}
