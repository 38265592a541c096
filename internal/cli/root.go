// Package cli is the vitro command: its subcommands, their flags and their help.
package cli

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// Main runs the command with the given arguments, and returns its exit status.
func Main(args []string) int {
	root := &cobra.Command{
		Use:           "vitro",
		Short:         "Vitro is a compute driver that you can see into",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetArgs(args)
	if err := root.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "vitro:", err)
		return 1
	}
	return 0
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}
