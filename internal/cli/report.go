package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"vitro/internal/compiler/counters"
	"vitro/internal/report"
)

type reportFlags struct {
	output    outputFlags
	baselines []string
	failAbove string
	only      []string
	perLaunch bool
	sarif     string
}

func reportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report FILE... [flags]",
		Short: "Show saved profiles or findings, merge them, or compare profiles",
		Long: `Shows the sum of profiles that 'vitro profile --json' saved, with each kernel's spread over
their ranks or processes. Given the files of 'vitro check --json', it shows each bug once,
and given those of 'vitro run --probe', their sum.

With --baseline it shows instead which counters have changed, and on which lines. Counters do
not vary from run to run, so --fail-above makes a performance test that has no noise.`,
		Example: `  vitro report profile.json --html profile.html
  vitro report profile.rank*.json
  vitro report new.json --baseline old.json --fail-above 5%`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(args, cmd.Flags().Changed("fail-above")) },
	}
	f.output.add(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.baselines, "baseline", nil, "compare counters with those in `FILE`; repeat it for the files of several ranks")
	flags.StringVar(&f.failAbove, "fail-above", "", "exit with 1 if a kernel's counter has risen by more than `PERCENT`")
	flags.StringSliceVar(&f.only, "only", nil, "compare only these `COUNTERS`, joined by commas")
	flags.BoolVar(&f.perLaunch, "per-launch", false, "compare the means of a launch instead of the totals")
	flags.StringVar(&f.sarif, "sarif", "", "save findings as SARIF in `FILE`")
	return cmd
}

func (f *reportFlags) run(paths []string, gated bool) error {
	if len(paths) == 0 {
		return usagef("name a profile that 'vitro profile --json' saved")
	}
	gate, err := f.gate(gated)
	if err != nil {
		return err
	}
	have := func(field string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return report.HasField(path, field) })
	}
	switch {
	case f.sarif != "" || have("findings"):
		return f.showFindings(paths)
	case have("probe"):
		return f.showProbed(paths)
	}
	profiles, err := readProfiles(paths)
	baselines, baselineErr := readProfiles(f.baselines)
	if err := errors.Join(err, baselineErr); err != nil {
		return err
	}
	text, err := saveAll(f.output.outputs(), profiles, report.Merge, slices.Concat(paths, f.baselines))
	if err != nil {
		return err
	}
	p := report.Merge(profiles...)
	if len(baselines) == 0 {
		return p.WriteText(text)
	}

	baseline := report.Merge(baselines...)
	if err := errors.Join(needCounters(p, paths), needCounters(baseline, f.baselines)); err != nil {
		return err
	}
	warnOfCompilers("the baseline", baseline, "the profile", p)
	comparison := report.Compare(baseline, p, gate)
	if err := comparison.WriteText(text); err != nil || comparison.Failures() == 0 {
		return err
	}
	return fmt.Errorf("%s did not stay within %s%% of the baseline",
		report.Plural(comparison.Failures(), "kernel"), strings.TrimSuffix(f.failAbove, "%"))
}

// gate reads the flags of a comparison. An empty --fail-above is a mistake, lest an unset variable open the gate.
func (f *reportFlags) gate(gated bool) (gate report.Gate, err error) {
	if len(f.baselines) == 0 && (gated || f.perLaunch || f.only != nil) {
		return gate, usagef("--fail-above, --only and --per-launch need --baseline")
	}
	if gated {
		if gate.Percent, err = report.ParsePercent(f.failAbove); err != nil {
			return gate, usagef("--fail-above: %w", err)
		}
	}
	names := counterNames()
	for _, name := range f.only {
		c := slices.Index(names, name)
		if c < 0 {
			return gate, usagef("--only: %q is not one of %s", name, strings.Join(names, ", "))
		}
		gate.Counters = append(gate.Counters, counters.Counter(c))
	}
	gate.PerLaunch = f.perLaunch
	return gate, nil
}

func counterNames() (names []string) {
	for c := range counters.NumCounters {
		names = append(names, c.String())
	}
	return names
}

// readProfiles reads profiles that can be summed up.
func readProfiles(paths []string) (profiles []*report.Profile, err error) {
	for _, path := range paths {
		p, readErr := report.ReadProfile(path)
		profiles, err = append(profiles, p), errors.Join(err, readErr)
	}
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(profiles, func(p *report.Profile) bool { return len(p.Kernels) > 0 })
	for i, p := range profiles {
		if len(p.Kernels) == 0 {
			continue
		}
		if p.Counted != profiles[first].Counted {
			return nil, fmt.Errorf("%s and %s cannot be merged: only one was made with --counters", paths[first], paths[i])
		}
		warnOfCompilers(paths[first], profiles[first], paths[i], p)
	}
	return profiles, nil
}

func warnOfCompilers(name string, p *report.Profile, otherName string, other *report.Profile) {
	if p.Compiler != other.Compiler || p.Vitro != other.Vitro {
		fmt.Fprintf(os.Stderr, "vitro: warning: %s is from %s and %s from %s: counters can differ between compilers\n",
			name, compilersOf(p), otherName, compilersOf(other))
	}
}

// compilersOf names the two things that decide what code is counted: the front end and Vitro.
func compilersOf(p *report.Profile) string {
	return report.Printable(cmp.Or(p.Compiler, "an unknown compiler") + " with Vitro " + cmp.Or(p.Vitro, "of an unknown version"))
}

func needCounters(p *report.Profile, paths []string) error {
	if p.HasCounters() {
		return nil
	}
	return fmt.Errorf("there are no counters to compare in %s: run kernels under 'vitro profile --counters'", strings.Join(paths, ", "))
}

// saveAll writes the outputs, unless one is among the inputs. It returns where
// the text is to go: standard output, if no file has taken it.
func saveAll[R result](outputs []output[R], results []R, merge func(...R) R, inputs []string) (text *os.File, err error) {
	text = os.Stdout
	for _, o := range outputs {
		for _, path := range slices.Sorted(maps.Keys(o.shares(results))) {
			if slices.ContainsFunc(inputs, func(input string) bool { return sameFile(input, path) }) {
				return nil, usagef("%s is one of the files to read, and would be overwritten", path)
			}
			if report.StandardStream(path) == os.Stdout {
				text = os.Stderr
			}
		}
	}
	for _, o := range outputs {
		o.spare = nil // the inputs are still there
		err = errors.Join(err, o.save(results, merge))
	}
	return text, err
}
