package cli

import (
	"github.com/spf13/cobra"

	"vitro/internal/spawn"
)

func runCommand(exit *spawn.Exit) *cobra.Command {
	var f startFlags
	var probing probeFlags
	cmd := &cobra.Command{
		Use:   "run [flags] [--] PROGRAM [ARGS...]",
		Short: "Run a program with Vitro as its only driver",
		Long: `Runs a program, and its children, with Vitro as the only driver. The chosen device answers
a request for any type of device, so a program that insists on a GPU runs too.

With --probe, functions that you write in OpenCL C are inlined at the entry, exit, blocks,
accesses, branches and barriers of each kernel, and what they gather is reported by source line.`,
		Example: `  vitro run ./solver --steps 100
  vitro run --dump kernels -- python3 model.py
  vitro run --inject kernels --build-options -DCHECKS=1 -- python3 model.py
  vitro run --probe first-nan.cl --kernel-name softmax ./solver`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if probing.file != "" {
				return probing.run(&f, args, exit)
			}
			if err := probing.checkUnused(cmd); err != nil {
				return err
			}
			program, err := f.prepare(args)
			if err != nil {
				return err
			}
			return program.Exec()
		},
	}
	f.add(cmd)
	probing.add(cmd)
	return cmd
}
