package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"vitro/internal/compiler/counters"
	"vitro/internal/report"
	"vitro/internal/report/profiles"
)

// baselineFlags are those that make the report command compare profiles.
type baselineFlags struct {
	paths     []string
	failAbove string
	gated     bool // --fail-above was given; an empty one is a mistake, lest an unset variable open the gate
	only      []string

	gate profiles.Gate // once the flags are checked
}

func (f *baselineFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.paths, "baseline", nil, "compare counters with those in `FILE`; repeat it for the files of several ranks")
	flags.StringVar(&f.failAbove, "fail-above", "", "exit with 1 if a kernel's counter has risen by more than `PERCENT`")
	flags.StringSliceVar(&f.only, "only", nil, "compare only these `COUNTERS`, joined by commas")
	flags.BoolVar(&f.gate.PerLaunch, "per-launch", false, "compare the means of a launch instead of the totals")
}

func (f *baselineFlags) check() (err error) {
	if len(f.paths) == 0 && (f.gated || f.gate.PerLaunch || f.only != nil) {
		return usagef("--fail-above, --only and --per-launch need --baseline")
	}
	if f.gated {
		if f.gate.Percent, err = profiles.ParsePercent(f.failAbove); err != nil {
			return usagef("--fail-above: %w", err)
		}
	}
	names := counterNames()
	for _, name := range f.only {
		c := slices.Index(names, name)
		if c < 0 {
			return usagef("--only: %q is not one of %s", name, strings.Join(names, ", "))
		}
		f.gate.Counters = append(f.gate.Counters, counters.Counter(c))
	}
	return nil
}

func counterNames() (names []string) {
	for c := range counters.NumCounters {
		names = append(names, c.String())
	}
	return names
}

// compare writes how p, which was read from paths, differs from the baseline. It is an error if p does not pass the gate.
func (f *baselineFlags) compare(baseline, p *profiles.Profile, paths []string, text io.Writer) error {
	if err := errors.Join(needCounters(p, paths), needCounters(baseline, f.paths)); err != nil {
		return err
	}
	warnOfCompilers("the baseline", baseline, "the profile", p)
	comparison := profiles.Compare(baseline, p, f.gate)
	if err := comparison.WriteText(text); err != nil || comparison.Failures() == 0 {
		return err
	}
	return fmt.Errorf("%s did not stay within %s%% of the baseline",
		report.Plural(comparison.Failures(), "kernel"), strings.TrimSuffix(f.failAbove, "%"))
}

func needCounters(p *profiles.Profile, paths []string) error {
	if p.HasCounters() {
		return nil
	}
	return fmt.Errorf("there are no counters to compare in %s: run kernels under 'vitro profile --counters'", strings.Join(paths, ", "))
}

func warnOfCompilers(name string, p *profiles.Profile, otherName string, other *profiles.Profile) {
	if p.Compiler != other.Compiler || p.Vitro != other.Vitro {
		fmt.Fprintf(os.Stderr, "vitro: warning: %s is from %s and %s from %s: counters can differ between compilers\n",
			name, compilersOf(p), otherName, compilersOf(other))
	}
}

// compilersOf names the two things that decide what code is counted: the front end and Vitro.
func compilersOf(p *profiles.Profile) string {
	return report.Printable(cmp.Or(p.Compiler, "an unknown compiler") + " with Vitro " + cmp.Or(p.Vitro, "of an unknown version"))
}
