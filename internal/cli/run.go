package cli

import "github.com/spf13/cobra"

func runCommand() *cobra.Command {
	var f startFlags
	cmd := &cobra.Command{
		Use:   "run [flags] [--] PROGRAM [ARGS...]",
		Short: "Run a program with Vitro as its only driver",
		Long: `Runs a program, and its children, with Vitro as the only driver. The chosen device answers
a request for any type of device, so a program that insists on a GPU runs too.`,
		Example: `  vitro run ./solver --steps 100
  vitro run --dump kernels -- python3 model.py
  vitro run --inject kernels --build-options -DCHECKS=1 -- python3 model.py`,
		RunE: func(_ *cobra.Command, args []string) error {
			program, err := f.prepare(args)
			if err != nil {
				return err
			}
			return program.Exec()
		},
	}
	f.add(cmd)
	return cmd
}
