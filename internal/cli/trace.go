package cli

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strings"
	"time"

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
	output, logFile string
	text            bool
}

func traceCommand(exit *spawn.Exit) *cobra.Command {
	var f traceFlags
	cmd := &cobra.Command{
		Use:   "trace [flags] [--] PROGRAM [ARGS...]",
		Short: "Run a program, and save a timeline of its calls, transfers and kernels",
		Long: `Runs a program on Vitro, and saves a timeline that https://ui.perfetto.dev opens: API calls by
thread, builds, and each queue's transfers and kernels, with an arrow from the call that enqueued
them. Child processes are included, and so is all that happened before a crash.

In a file name, %p is a process id and %r an MPI rank: each gets a file of its own.`,
		Example: `  vitro trace -o solver.json ./solver --steps 100
  vitro trace --text ./solver
  vitro trace --text --log-file calls%r.txt mpirun -n 4 ./solver`,
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args, exit) },
	}
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "save the timeline in `FILE` (default "+defaultTimeline+", or none with --text)")
	cmd.Flags().BoolVar(&f.text, "text", false, "print each call, with its arguments and result, when it returns")
	cmd.Flags().StringVar(&f.logFile, "log-file", "", "write the text and the summary to `FILE` instead of standard error")
	f.filter.add(cmd)
	f.start.add(cmd)
	return cmd
}

// A tracing is one run of the command. A set of files without a pattern is not wanted.
type tracing struct {
	self      report.Process
	timelines trace.Files[*trace.Timeline]
	logs      trace.Files[trace.Log]
}

func (f *traceFlags) run(args []string, exit *spawn.Exit) error {
	t, err := f.plan(args)
	if err != nil {
		return err
	}
	if err := errors.Join(f.filter.export(), os.Setenv(settings.Trace.Name, f.setting())); err != nil {
		return err
	}
	program, err := f.start.prepare(args)
	if err != nil {
		return err
	}
	err = t.record(program, exit)
	if exit.PID == 0 {
		return err
	}
	t.self.PID = exit.PID
	return errors.Join(err, t.finish())
}

// plan checks that the files can be written.
func (f *traceFlags) plan(args []string) (*tracing, error) {
	if !f.text {
		f.output = cmp.Or(f.output, defaultTimeline)
	}
	if f.output != "" && f.output == f.logFile {
		return nil, usagef("the timeline and --log-file need different files")
	}
	t, origin := &tracing{self: report.CurrentProcess(os.Getenv)}, device.Now()
	t.timelines.Open = func(w io.Writer) *trace.Timeline { return trace.NewTimeline(w, args, origin) }
	t.logs.Open = trace.NewLog
	var errs [2]error
	t.timelines.Pattern, errs[0] = writablePattern(f.output, t.self)
	t.logs.Pattern, errs[1] = writablePattern(f.logFile, t.self)
	return t, errors.Join(errs[:]...)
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

// record runs the program, sets exit if it started, and writes its events as they come.
func (t *tracing) record(program *spawn.Program, exit *spawn.Exit) (err error) {
	folder, err := os.MkdirTemp("", "vitro-trace-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	if err := exportFolder(settings.TraceDir.Row, folder); err != nil {
		return err
	}
	ended, followed := make(chan struct{}), make(chan error)
	go func() { followed <- t.follow(trace.NewFollower(folder), ended) }() // ends before record does
	*exit, err = runWithProgress(program)
	close(ended)
	return errors.Join(err, <-followed)
}

// follow polls until the program has ended, and once more.
func (t *tracing) follow(follower *trace.Follower, ended <-chan struct{}) (err error) {
	const period = 100 * time.Millisecond
	for running := true; running; {
		select {
		case <-ended:
			running = false
		case <-time.After(period):
		}
		err = errors.Join(err, follower.Poll(t.add))
		t.timelines.Flush()
		t.logs.Flush()
	}
	return err
}

func (t *tracing) add(p report.Process, e *trace.Event) {
	if e.Kind != trace.Line && t.timelines.Pattern != "" {
		t.timelines.Add(p, e)
	} else if e.Kind == trace.Line && t.logs.Pattern != "" {
		t.logs.Add(p, e)
	}
}

// finish completes the files, and says what each timeline holds.
func (t *tracing) finish() (err error) {
	if t.timelines.Pattern != "" {
		err = t.timelines.Close(t.self, func(path string, timeline *trace.Timeline) {
			if summary := timeline.Summary(path); t.logs.Pattern != "" {
				t.logs.Add(cmp.Or(timeline.First, t.self), &trace.Event{Kind: trace.Line, Name: summary})
			} else {
				_, _ = io.WriteString(os.Stderr, summary+"\n")
			}
		})
	}
	if t.logs.Pattern != "" {
		err = errors.Join(err, t.logs.Close(t.self, func(string, trace.Log) {}))
	}
	return err
}
