package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"vitro/internal/debugger/adapter"
	"vitro/internal/debugger/terminal"
	"vitro/internal/settings"
	"vitro/internal/spawn"
)

type debugFlags struct {
	startFlags
	filter filterFlags
	script string
	dap    bool
	check  bool
	pid    int

	scratch string // the checker's folder, to remove
}

func debugCommand(exit *spawn.Exit) *cobra.Command {
	var f debugFlags
	cmd := &cobra.Command{
		Use:   "debug [flags] [--] PROGRAM [ARGS...]",
		Short: "Stop in a kernel, step through it, and look at its work-items",
		Long: `Debugs the kernels of a program, and of its children, on the CPU device. The commands are gdb's;
"help" lists them. The program needs no rebuild. When a script ends, the program runs on.`,
		Example: `  vitro debug ./solver --steps 100
  vitro debug --script commands.txt -- python3 model.py
  vitro debug --check ./solver
  vitro debug --pid 4242
  vitro debug --dap`,
		RunE: func(_ *cobra.Command, args []string) (err error) {
			defer func() { err = errors.Join(err, os.RemoveAll(f.scratch)) }()
			switch {
			case f.pid != 0 && (len(args) > 0 || f.check):
				return usagef("--pid takes a process as it is, so it goes with neither a program nor --check")
			case f.dap && f.script != "":
				return usagef("--dap and --script exclude each other")
			case f.dap:
				return f.serve(args)
			}
			*exit, err = f.converse(args)
			return err
		},
	}
	f.add(cmd)
	f.filter.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.script, "script", "", "take the commands from `FILE`")
	flags.BoolVar(&f.dap, "dap", false, "speak the Debug Adapter Protocol on standard input and output")
	flags.BoolVar(&f.check, "check", false, "also stop at each finding of 'vitro check'")
	flags.IntVar(&f.pid, "pid", 0, "attach to process `PID`, which has "+settings.ZetDebugging.Name+"=1")
	return cmd
}

func (f *debugFlags) converse(args []string) (_ spawn.Exit, err error) {
	config := terminal.Config{PID: f.pid}
	if f.pid == 0 {
		if config.Program, err = f.prepareToDebug(args); err != nil {
			return spawn.Exit{}, err
		}
	}
	if f.script != "" {
		if config.Script, err = os.Open(f.script); err != nil {
			return spawn.Exit{}, err
		}
		defer func() { _ = config.Script.Close() }()
	}
	return terminal.Run(config)
}

// serve lets the flags and arguments stand for what a launch request leaves out.
func (f *debugFlags) serve(args []string) error {
	prepare := func(l adapter.Launch) (*spawn.Program, error) {
		if err := os.Chdir(cmp.Or(l.Cwd, ".")); err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(l.Env)) {
			if err := os.Setenv(name, l.Env[name]); err != nil {
				return nil, fmt.Errorf("%q: %w", name, err)
			}
		}
		f.check = f.check || l.Check
		f.filter = filterFlags{cmp.Or(l.KernelName, f.filter.kernelName), cmp.Or(l.LaunchSkip, f.filter.skip), cmp.Or(l.LaunchCount, f.filter.count)}
		if l.Program == "" {
			return f.prepareToDebug(args)
		}
		return f.prepareToDebug(append([]string{l.Program}, l.Args...))
	}
	return adapter.Serve(adapter.Config{In: os.Stdin, Out: os.Stdout, Signals: spawn.Signals(), Prepare: prepare, PID: f.pid})
}

func (f *debugFlags) prepareToDebug(args []string) (*spawn.Program, error) {
	if choice, err := settings.Device.Parse(f.device); err == nil && choice.Type == "gpu" {
		return nil, usagef("kernels cannot be stopped on a GPU. Use the CPU device, or save the launch with\n" +
			"'vitro capture --device gpu -o FILE PROGRAM' and debug it with 'vitro debug vitro replay FILE'")
	}
	program, err := f.prepare(args)
	if err != nil {
		return nil, err
	}
	if f.check && f.scratch == "" {
		if f.scratch, err = os.MkdirTemp("", "vitro-check-"); err != nil {
			return nil, err
		}
	}
	return program, errors.Join(f.filter.export(), exportFolder(settings.CheckDir, f.scratch))
}
