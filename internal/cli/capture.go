package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"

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
	file, logFile report.Pattern
	maxSize       string
}

func captureCommand(exit *spawn.Exit) *cobra.Command {
	var f captureFlags
	cmd := &cobra.Command{
		Use:   "capture [flags] [--] PROGRAM [ARGS...]",
		Short: "Run a program, and save launches that can be replayed without it",
		Long: `Runs a program on Vitro, and saves launches in one file: the kernel's program, its arguments, and
all the memory that it can reach, before and after. 'vitro replay' runs them on any device, under any
tool. A launch that faults, hangs or kills the program is saved too.` + fileNamesHelp,
		Example: `  vitro capture -o step.capture ./solver --steps 1
  vitro capture --device gpu --kernel-name '^advect$' --launch-skip 5000 --launch-count 1 ./solver`,
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args, exit) },
	}
	cmd.Flags().StringVarP((*string)(&f.file), "output", "o", "vitro.capture", "save the launches in `FILE`")
	cmd.Flags().StringVar(&f.maxSize, "max-size", settings.CaptureSize.Default, "stop capturing in a process that has saved `SIZE`, such as 500M")
	addLogFlag(cmd, &f.logFile, "the summary")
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
	if err := claimFiles(inputs{}, &f.file, &f.logFile); err != nil {
		return err
	}
	if err := errors.Join(f.filter.export(), export(settings.CaptureSize, f.maxSize)); err != nil {
		return err
	}
	program, err := f.start.prepare(args)
	if err != nil {
		return err
	}
	return recording{setting: settings.CaptureDir, finish: func(folder string) error {
		launches, err := capture.Collect(folder)
		return errors.Join(err, f.pack(archive.Header{Vitro: version(), Command: args}, folder, launches))
	}}.run(program, exit)
}

// pack saves launches, which refer to files in the folder, and says where.
func (f *captureFlags) pack(header archive.Header, folder string, launches []capture.Spooled) (err error) {
	device := report.Printable(f.start.chosen.Info().Name)
	if len(launches) == 0 {
		f.filter.warnOfNone()
		return fmt.Errorf("no launch was captured on %s, and no file is written", device)
	}
	logs := newLogs(f.logFile)
	paths, shares := byFile(f.file, launches)
	for _, path := range paths {
		share := shares[path]
		failure := report.WriteFile(path, func(w io.Writer) error { return archive.Write(w, header, folder, share) })
		if err = errors.Join(err, failure); failure == nil {
			fmt.Fprintf(logs.For(share[0].FirstProcess()), "vitro: captured %s on %s in %s\n", report.Launches(uint64(len(share))), device, path)
		}
	}
	_, failure := logs.Close((*bufio.Writer).Flush)
	return errors.Join(err, failure)
}
