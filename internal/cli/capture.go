package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"vitro/internal/capture"
	"vitro/internal/capture/archive"
	"vitro/internal/report"
	"vitro/internal/settings"
	"vitro/internal/spawn"
)

type captureFlags struct {
	start         startFlags
	filter        filterFlags
	file, maxSize string
}

func captureCommand(exit *spawn.Exit) *cobra.Command {
	var f captureFlags
	cmd := &cobra.Command{
		Use:   "capture [flags] [--] PROGRAM [ARGS...]",
		Short: "Run a program, and save launches that can be replayed without it",
		Long: `Runs a program on Vitro, and saves launches in one file: the kernel's program, its arguments, and
all the memory that it can reach, before and after. 'vitro replay' runs them on any device, under any
tool. A launch that faults, hangs or kills the program is saved too.

In a file name, %p is a process id and %r an MPI rank: each gets a file of its own.`,
		Example: `  vitro capture -o step.capture ./solver --steps 1
  vitro capture --device gpu --kernel-name '^advect$' --launch-skip 5000 --launch-count 1 ./solver`,
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args, exit) },
	}
	cmd.Flags().StringVarP(&f.file, "output", "o", "vitro.capture", "save the launches in `FILE`")
	cmd.Flags().StringVar(&f.maxSize, "max-size", settings.CaptureSize.Default, "stop capturing in a process that has saved `SIZE`, such as 500M")
	f.filter.add(cmd)
	f.start.add(cmd)
	return cmd
}

func (f *captureFlags) run(args []string, exit *spawn.Exit) error {
	if _, err := settings.CaptureSize.Parse(f.maxSize); err != nil {
		return usagef("--max-size: %w", err)
	}
	if f.file == "" {
		return usagef("-o needs the name of a file")
	}
	file, err := writablePattern(f.file, report.CurrentProcess(os.Getenv))
	if err != nil {
		return err
	}
	if err := errors.Join(f.filter.export(), export(settings.CaptureSize.Row, f.maxSize)); err != nil {
		return err
	}
	program, err := f.start.prepare(args)
	if err != nil {
		return err
	}
	// The launches refer to files in the folder, so they are packed before that goes.
	_, err = record(program, exit, settings.CaptureDir.Row, func(folder string) ([]capture.Spooled, error) {
		launches, err := capture.Collect(folder)
		return launches, errors.Join(err, f.pack(file, archive.Header{Vitro: version(), Command: args}, folder, launches))
	})
	return err
}

func (f *captureFlags) pack(file report.Pattern, header archive.Header, folder string, launches []capture.Spooled) (err error) {
	device := report.Printable(f.start.chosen.Info().Name)
	if len(launches) == 0 {
		return fmt.Errorf("no launch was captured on %s, and no file is written", device)
	}
	shares := output[capture.Spooled]{file: file}.shares(launches)
	for _, path := range slices.Sorted(maps.Keys(shares)) {
		failure := report.WriteFile(path, func(w io.Writer) error { return archive.Write(w, header, folder, shares[path]) })
		if err = errors.Join(err, failure); failure == nil {
			fmt.Fprintf(os.Stderr, "vitro: captured %s on %s in %s\n", report.Launches(uint64(len(shares[path]))), device, path)
		}
	}
	return err
}
