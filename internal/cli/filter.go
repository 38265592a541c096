package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	"vitro/internal/settings"
)

// filterFlags confine a tool to some launches.
type filterFlags struct {
	kernelName  string
	skip, count int
}

func (f *filterFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	addKernelNameFlag(cmd, &f.kernelName)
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

// warnOfNone is for a run in which the tool saw no launch, which a slip in the flags would explain.
func (f *filterFlags) warnOfNone() {
	if f.kernelName != "" || f.skip > 0 {
		fmt.Fprintln(os.Stderr, "vitro: warning: no launch was among those that --kernel-name and --launch-skip choose")
	}
}

func addKernelNameFlag(cmd *cobra.Command, pattern *string) {
	cmd.Flags().StringVar(pattern, "kernel-name", "", "only kernels in whose names `REGEX` finds a match")
}

func kernelPattern(flag string) (*regexp.Regexp, error) {
	pattern, err := settings.KernelName.Parse(flag)
	if err != nil {
		return nil, usagef("--kernel-name: %w", err)
	}
	return pattern, nil
}
