// Package cli is the vitro command: its subcommands, their flags and their help.
package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"vitro/internal/cli/manual"
	"vitro/internal/spawn"
)

// The exit statuses of the command's own failures.
const (
	statusFailure = 1
	statusUsage   = 2
)

// Main runs the command with the given arguments, and returns its exit status. If the command ran a
// program that died of a signal, this process dies of it too.
func Main(args []string) int {
	var exit spawn.Exit // of the program, if one is run as a child
	root := rootCommand(&exit)
	root.SetArgs(args)

	cmd, err := root.ExecuteC()
	status := explain(cmd, err)
	if exit.Status != 0 {
		return exit.Imitate()
	}
	return status
}

func rootCommand(exit *spawn.Exit) *cobra.Command {
	root := &cobra.Command{
		Use:   "vitro",
		Short: "Run OpenCL, Level Zero and SYCL programs, and see what their kernels did",
		Long: `Vitro is a compute driver that you can see into. An unmodified OpenCL, Level Zero or SYCL program
runs on it, on the CPU or an NVIDIA GPU, and one command shows what its kernels did, line by line.

A command that runs a program exits as the program does, or with 127 if it is missing and 126 if it
cannot be run. A mistake in the command line gives 2, and any other failure 1.`,
		Example: `  vitro doctor
  vitro profile --counters ./solver --steps 100
  vitro check ./solver --steps 2
  vitro compile kernels.cl -DN=64`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	addGroup(root, "Commands that start a program:", runCommand(exit), profileCommand(exit), checkCommand(exit), debugCommand(exit), traceCommand(exit), captureCommand(exit))
	addGroup(root, "Commands that read files:", reportCommand(), replayCommand(), compileCommand())
	root.AddCommand(devicesCommand(), doctorCommand(), manualCommand())
	addCompletion(root)
	addHelp(root)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, c := range commands {
		c.GroupID = title
	}
	root.AddCommand(commands...)
}

// addHelp adds cobra's help command, which by itself would exit with 0 for a command that does not exist.
func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // it has just been added
	help.Long, help.Example = "Shows what a command does, its flags, and examples.", "  vitro help profile"
	help.Args = func(_ *cobra.Command, args []string) error {
		if _, _, err := root.Find(args); err != nil {
			return usageError{err}
		}
		return nil
	}
}

// manualCommand serves 'make install'.
func manualCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "manual DIR",
		Short:   "Write a manual page for each command",
		Example: "  vitro manual ~/.local/share/man/man1",
		Hidden:  true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usagef("name one folder")
			}
			return manual.Write(cmd.Root(), args[0])
		},
	}
}

// A usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// explain tells the user of an error, if there is one, and returns the exit status for it.
func explain(cmd *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "vitro:", err)
	if notStarted, ok := errors.AsType[*spawn.StartError](err); ok {
		return notStarted.ExitCode()
	}
	if _, ok := errors.AsType[usageError](err); ok || !cmd.Runnable() {
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", cmd.CommandPath())
		return statusUsage
	}
	return statusFailure
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}
