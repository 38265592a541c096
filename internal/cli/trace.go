package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"vitro/internal/device"
	"vitro/internal/report"
	"vitro/internal/settings"
	"vitro/internal/spawn"
	"vitro/internal/trace"
)

const defaultTimeline = "vitro-trace.json"

type traceFlags struct {
	start           startFlags
	filter          filterFlags
	output, logFile report.Pattern
	text            bool
}

func traceCommand(exit *spawn.Exit) *cobra.Command {
	var f traceFlags
	cmd := &cobra.Command{
		Use:   "trace [flags] [--] PROGRAM [ARGS...]",
		Short: "Run a program, and save a timeline of its calls, transfers and kernels",
		Long: `Runs a program on Vitro, and saves a timeline that https://ui.perfetto.dev opens: API calls by
thread, builds, and each queue's transfers and kernels, with an arrow from the call that enqueued
them. Child processes are included, and so is all that happened before a crash.` + fileNamesHelp,
		Example: `  vitro trace -o solver.json ./solver --steps 100
  vitro trace --text ./solver
  vitro trace --text --log-file calls%r.txt mpirun -n 4 ./solver`,
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args, exit) },
	}
	cmd.Flags().StringVarP((*string)(&f.output), "output", "o", "", "save the timeline in `FILE` (default "+defaultTimeline+", or none with --text)")
	cmd.Flags().BoolVar(&f.text, "text", false, "print each call, with its arguments and result, when it returns")
	addLogFlag(cmd, &f.logFile, "the text and the summary")
	f.filter.add(cmd)
	f.start.add(cmd)
	return cmd
}

func (f *traceFlags) run(args []string, exit *spawn.Exit) error {
	if !f.text {
		f.output = cmp.Or(f.output, defaultTimeline)
	}
	if err := claimFiles(inputs{}, &f.output, &f.logFile); err != nil {
		return err
	}
	if err := errors.Join(f.filter.export(), export(settings.Trace, f.setting())); err != nil {
		return err
	}
	program, err := f.start.prepare(args)
	if err != nil {
		return err
	}
	t := f.begin(args)
	return recording{setting: settings.TraceDir, watch: t.poll, finish: func(folder string) error {
		t.poll(folder)
		return t.finish(standIn(*exit))
	}}.run(program, exit)
}

// setting says what the program's processes are to record.
func (f *traceFlags) setting() string {
	var words []string
	if f.output != "" {
		words = append(words, trace.WantTimeline)
	}
	if f.text && f.logFile != "" {
		words = append(words, trace.WantLog)
	} else if f.text {
		words = append(words, trace.WantText)
	}
	return strings.Join(words, ",")
}

// A tracing writes a program's events as they come.
type tracing struct {
	follower  trace.Follower
	timelines *report.Files[*trace.Timeline] // which are not wanted if they have no pattern
	logs      *report.Files[*bufio.Writer]
	err       error
}

func (f *traceFlags) begin(command []string) *tracing {
	origin := device.Now()
	t := &tracing{logs: newLogs(f.logFile), timelines: &report.Files[*trace.Timeline]{
		Pattern: f.output, Spare: io.Discard,
		Start: func(w io.Writer) *trace.Timeline { return trace.NewTimeline(w, command, origin) },
	}}
	heading := "Vitro trace on " + report.Printable(f.start.chosen.Info().Name)
	if f.text && f.logFile == "" {
		fmt.Fprintln(os.Stderr, heading) // the processes write the rest themselves
	} else if f.text {
		t.logs.Start = func(w io.Writer) *bufio.Writer {
			log := bufio.NewWriter(w)
			fmt.Fprintln(log, heading)
			return log
		}
	}
	return t
}

// poll writes the events that have come since it was last called. A file's error comes again when it is closed.
func (t *tracing) poll(folder string) {
	t.err = errors.Join(t.err, t.follower.Poll(folder, func(p report.Process, e *trace.Event) {
		if e.Kind == trace.Line {
			fmt.Fprintln(t.logs.For(p), e.Name)
		} else if t.timelines.Pattern != "" {
			t.timelines.For(p).Add(p, e)
		}
	}))
	for _, timeline := range t.timelines.All() {
		_ = timeline.Flush()
	}
	for _, log := range t.logs.All() {
		_ = log.Flush()
	}
}

// finish completes the files, and says what each timeline holds. Without any event, they are those of the program.
func (t *tracing) finish(program report.Process) error {
	if t.timelines.Pattern != "" && t.timelines.Len() == 0 {
		t.timelines.For(program)
	}
	whole, err := t.timelines.Close((*trace.Timeline).Close)
	for _, path := range whole {
		timeline := t.timelines.At(path)
		fmt.Fprintln(t.logs.For(cmp.Or(timeline.First, program)), timeline.Summary(path))
	}
	if t.logs.Len() == 0 {
		t.logs.For(program)
	}
	_, logErr := t.logs.Close((*bufio.Writer).Flush)
	return errors.Join(t.err, err, logErr)
}
