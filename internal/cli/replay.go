package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"vitro/internal/capture"
	"vitro/internal/capture/archive"
	"vitro/internal/capture/replay"
	"vitro/internal/compiler"
	"vitro/internal/filter"
	"vitro/internal/platform"
	"vitro/internal/report"
	"vitro/internal/settings"
	"vitro/internal/tools"
)

type replayFlags struct {
	device, kernelName, source, untyped string
	numbers                             []int
	list                                bool
	options                             replay.Options
}

func replayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay FILE [flags]",
		Short: "Run captured launches again, and compare their results",
		Long: `Runs each launch that 'vitro capture' saved, from the memory that it had then, and compares all that
memory afterwards. It exits with 1 if a launch fails or its results differ.

It is a program like any other to the commands that start one, and uses their device.`,
		Example: `  vitro replay vitro.capture --list
  vitro replay vitro.capture --device gpu --relative 1e-6
  vitro debug -- vitro replay vitro.capture --launch 5001
  vitro check -- vitro replay vitro.capture --source fixed.cl`,
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.device, "device", "", "run kernels on `DEVICE` (default that of an enclosing command, or cpu)")
	flags.BoolVar(&f.list, "list", false, "show the launches and their arguments, and run nothing")
	flags.IntSliceVar(&f.numbers, "launch", nil, "only the launches with these `NUMBERS`, joined by commas")
	addKernelNameFlag(cmd, &f.kernelName)
	flags.StringVar(&f.source, "source", "", "build the OpenCL C in `FILE` in place of the captured program")
	flags.Float64Var(&f.options.Absolute, "absolute", 0, "allow floating-point results this `ERROR`")
	flags.Float64Var(&f.options.Relative, "relative", 0, "allow them this `FRACTION` of the captured value too")
	flags.StringVar(&f.untyped, "type", "", "compare memory that has no known type as `TYPE`, such as float")
	return cmd
}

func (f *replayFlags) run(args []string) error {
	if len(args) != 1 {
		return usagef("name one file that 'vitro capture' saved")
	}
	wanted, err := f.check()
	if err != nil {
		return err
	}
	saved, err := os.Open(args[0])
	if err != nil {
		return err
	}
	defer func() { _ = saved.Close() }()
	choice, err := chooseLaunches(saved, wanted)
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	if f.list {
		return choice.each(func(l *capture.Launch, title string) error { return writeItem(os.Stdout, title, replay.Contents(l)) })
	}
	return f.play(choice)
}

// check reads the flags, and returns the test for the launches that they ask for.
func (f *replayFlags) check() (wanted func(*capture.Launch) bool, err error) {
	if !(f.options.Absolute >= 0 && f.options.Relative >= 0) {
		return nil, usagef("--absolute and --relative cannot be negative")
	}
	if f.untyped != "" {
		if f.options.Untyped, err = replay.ParseElement(f.untyped); err != nil {
			return nil, usagef("--type: %w", err)
		}
	}
	if f.source != "" {
		text, err := os.ReadFile(f.source)
		if err != nil {
			return nil, err
		}
		f.options.Source = &compiler.Source{Name: filepath.Clean(f.source), Text: string(text)}
	}
	pattern, err := kernelPattern(f.kernelName)
	names := filter.New(pattern, 0, 0)
	return func(l *capture.Launch) bool {
		return names.Matches(l.Kernel) && (f.numbers == nil || slices.Contains(f.numbers, int(l.Number)))
	}, err
}

// A replayChoice is some of a file's launches.
type replayChoice struct {
	file      *archive.File
	indices   []int
	device    string // of the first
	processes bool   // whether they are from several
}

func chooseLaunches(saved *os.File, wanted func(*capture.Launch) bool) (c replayChoice, err error) {
	size, err := saved.Seek(0, io.SeekEnd)
	if err != nil {
		return c, err
	}
	if c.file, err = archive.Open(saved, size); err != nil {
		return c, err
	}
	var first *capture.Launch
	for i := range c.file.Launches {
		l, err := c.file.Launch(i)
		if err != nil {
			return c, err
		}
		if wanted(l) {
			first, c.indices = cmp.Or(first, l), append(c.indices, i)
			c.device, c.processes = first.Device, c.processes || l.Process.Compare(first.Process) != 0
		}
	}
	if first == nil {
		return c, fmt.Errorf("it has %s, and none is among those asked for", report.Launches(uint64(c.file.Launches)))
	}
	return c, nil
}

func (c *replayChoice) each(visit func(l *capture.Launch, title string) error) error {
	for _, i := range c.indices {
		l, err := c.file.Launch(i)
		if err == nil {
			err = visit(l, replay.Title(l, c.processes))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeItem writes a line, and others under it.
func writeItem(w io.Writer, title string, lines []string) error {
	page := report.NewPage(w)
	page.Line(report.Plain, title)
	for _, line := range lines {
		page.Line(report.Plain, "  "+line)
	}
	return page.Flush()
}

func (f *replayFlags) play(c replayChoice) error {
	chosen, err := chooseDevice(cmp.Or(f.device, os.Getenv(settings.Device.Name), "cpu"))
	if err != nil {
		return err
	}
	rt := platform.Open()
	rt.Stdout = os.Stdout
	tools.Attach(rt)
	player, err := replay.NewPlayer(rt, chosen, c.file, f.options)
	if err != nil {
		return err
	}
	defer player.Close()

	all, bad := report.Launches(uint64(len(c.indices))), 0
	err = writeItem(os.Stderr, fmt.Sprintf("Replay on %s of %s from %s", chosen.Info().Name, all, c.device), nil)
	err = errors.Join(err, c.each(func(l *capture.Launch, title string) error {
		outcome, err := player.Play(l)
		verdict, lines := outcome.Describe(l)
		if err != nil {
			verdict, lines = "NOT RUN", strings.Split(strings.TrimSpace(err.Error()), "\n")
		}
		if err != nil || outcome.Fault != nil || len(outcome.Differences) > 0 {
			bad++
		}
		return writeItem(os.Stderr, title+": "+verdict, lines)
	}))
	if bad > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %s failed or differed", bad, all))
	}
	return err
}
